//! Reads what a scene names, each file once and only when asked.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use shadeloom_source::{Diagnostic, Result, SCENE_BYTES, SHADER_BYTES, Source};

use crate::{Document, External, Project, Properties, Resource, Value, Variant, parser, unsupported};

pub struct Files {
    project: Project,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    resources: FxHashMap<PathBuf, Arc<Resource>>,
    read: BTreeSet<PathBuf>,
}

impl Files {
    /// For the project that holds `path`.
    pub fn around(path: &Path) -> Result<Self> {
        let project = Project::find(path)?;
        let values = project.shader_globals()?.into_iter().filter_map(|global| global.value);
        let textures = values
            .filter_map(|value| project.resolve(value.text().ok()?, path))
            .filter(|path| path.is_file());
        let read = project.file.iter().cloned().chain(textures).collect();
        Ok(Self { project, state: Mutex::new(State { read, ..State::default() }) })
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Every file read so far, and those that these name. None of them may be overwritten.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.state().read.iter().cloned().collect()
    }

    pub fn mark_read(&self, path: &Path) {
        self.state().read.insert(path.to_owned());
    }

    /// The resource that a property holds.
    pub fn resource(&self, properties: &Properties, key: &str) -> Result<Option<Arc<Resource>>> {
        properties.get(key).map_or(Ok(None), |value| self.resolve(value))
    }

    /// The resource that a value holds. A string is a path, as in the project's settings.
    pub fn resolve(&self, value: &Value) -> Result<Option<Arc<Resource>>> {
        match (&value.variant, &value.location) {
            (Variant::Null, _) => Ok(None),
            (Variant::Text(path), _) if path.is_empty() => Ok(None),
            (Variant::Resource(resource), _) => Ok(Some(resource.clone())),
            (Variant::External(external), _) => self.external(external).map(Some),
            (Variant::Text(path), Some(location)) => self
                .external(&External { path: path.clone(), uid: None, location: location.clone() })
                .map(Some),
            _ => Err(value.mismatch("a resource").into()),
        }
    }

    fn external(&self, external: &External) -> Result<Arc<Resource>> {
        let path = self.project.locate(external)?;
        if let Some(known) = self.state().resources.get(&path) {
            return Ok(known.clone());
        }
        let resource = self.open(&path, external).map_err(|error| error.at(&external.location))?;
        Ok(self.state().resources.entry(path).or_insert(resource).clone())
    }

    fn open(&self, path: &Path, external: &External) -> Result<Arc<Resource>> {
        let class = match crate::ending(path).as_str() {
            "tres" => {
                let resource = self.document(path)?.resource().cloned();
                let fault =
                    || Diagnostic::error("bad-resource", format!("`{}` holds a scene", external.path));
                return Ok(resource.ok_or_else(fault)?);
            }
            "gdshader" | "shader" => "Shader",
            "png" | "jpg" | "jpeg" | "webp" | "exr" | "hdr" | "svg" | "tga" | "bmp" => "CompressedTexture2D",
            "obj" => "ArrayMesh",
            "tscn" | "escn" | "gltf" | "glb" => "PackedScene",
            "gd" | "cs" => "Script",
            "res" | "scn" | "material" | "mesh" | "multimesh" | "tex" | "mtl" | "shd" => {
                let fault = unsupported(&format!("the binary resource `{}`", external.path));
                return Err(fault.with_help("save it from Godot as `.tres` or `.tscn`").into());
            }
            _ => return Err(unsupported(&format!("`{}`, a file of this kind,", external.path)).into()),
        };
        let location = Some(external.location.clone());
        Ok(Arc::new(Resource { location, ..Resource::of_file(class, path.to_owned()) }))
    }

    pub fn document(&self, path: &Path) -> Result<Document> {
        self.mark_read(path);
        let document = Document::parse(&Source::read(path, SCENE_BYTES)?)?;
        let named =
            document.externals.iter().filter_map(|external| self.project.resolve(&external.path, path));
        named.for_each(|named| self.mark_read(&named));
        Ok(document)
    }

    /// The code of a `Shader`, from its own file or from the text that holds it.
    pub fn shader_source(&self, shader: &Resource) -> Result<Arc<Source>> {
        if !matches!(&*shader.class, "Shader" | "VisualShader") {
            return Err(shader.error(format!("expected a shader, found a {}", shader.class)).into());
        }
        match (&shader.file, shader.get("code")) {
            (Some(path), _) => {
                self.mark_read(path);
                Ok(Source::read(path, SHADER_BYTES).map_err(|fault| fault.at(shader.location.clone()))?)
            }
            (None, Some(code)) => Ok(code.source()?),
            (None, None) => Err(shader.unsupported(&format!("a {} with no saved code", shader.class)).into()),
        }
    }

    /// The settings in the `.import` file beside an image or a model.
    pub(crate) fn import_settings(&self, path: &Path) -> Result<Properties> {
        let path = path.with_added_extension("import");
        if !path.is_file() {
            return Ok(Properties::default());
        }
        self.mark_read(&path);
        Ok(parser::settings(&Source::read(&path, SCENE_BYTES)?)?)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
