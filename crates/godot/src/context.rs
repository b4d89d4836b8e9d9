//! What the 3D world and the canvas share: files, options, materials and notes.

use std::ops::Index;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use shadeloom_godot_files::{Files, Node, Properties, Resource, is_unsupported};
use shadeloom_lang::tree::Module;
use shadeloom_scene::Options;
use shadeloom_source::{Diagnostic, Error, Result, Severity, Source};

use crate::check;
use crate::material::{Material, MaterialId, Shader};

/// Prefixes of a `ShaderMaterial`'s values, oldest first.
const PARAMETER_PREFIXES: [&str; 4] = ["param/", "shader_param/", "shader_uniform/", "shader_parameter/"];

pub struct Context {
    pub files: Files,
    pub options: Options,
    pub materials: Vec<Material>,
    pub notes: Vec<Diagnostic>,
    /// The user's shaders.
    pub modules: Vec<Arc<Module>>,
    shaders: FxHashMap<Identity, Arc<Shader>>,
    generated: FxHashMap<String, Arc<Shader>>,
    plain: FxHashMap<String, MaterialId>,
    ids: FxHashMap<Identity, MaterialId>,
    noted: FxHashSet<String>,
}

/// Tells resources apart by where they are held, and keeps them there.
struct Identity(Arc<Resource>);

impl Context {
    pub fn new(path: &Path, options: &Options) -> Result<Self> {
        let (materials, notes, modules, shaders, generated, plain, ids, noted) = Default::default();
        let (files, options) = (Files::around(path)?, options.clone());
        Ok(Self { files, options, materials, notes, modules, shaders, generated, plain, ids, noted })
    }

    /// A `ShaderMaterial`, with the textures that it reads. `None` if it has no shader.
    pub fn shader_material(&mut self, resource: &Arc<Resource>) -> Result<Option<MaterialId>> {
        if let Some(&known) = self.ids.get(&Identity(resource.clone())) {
            return Ok(Some(known));
        }
        let Some(shader) = self.files.resource(resource, "shader")? else { return Ok(None) };
        let values = PARAMETER_PREFIXES.iter().flat_map(|prefix| resource.under(prefix));
        let values = values.map(|(name, value)| (name.into(), value.clone())).collect();
        let shader = self.shader(&shader)?;
        let id = self.add(shader, &values, true)?;
        self.ids.insert(Identity(resource.clone()), id);
        Ok(Some(id))
    }

    /// One of Godot's own materials, written as a shader. `values` are by the names of its uniforms.
    pub fn generated_material(&mut self, name: &str, code: &str, values: Properties) -> Result<MaterialId> {
        if !self.generated.contains_key(code) {
            let shader = self.compile(&Source::new(format!("<{}>", name.trim_matches(['<', '>'])), code))?;
            self.generated.insert(code.to_owned(), shader);
        }
        self.add(self.generated[code].clone(), &values, false)
    }

    /// As [`generated_material`](Self::generated_material) with no values, so that all its users share one.
    pub fn plain_material(&mut self, name: &str, code: &str) -> Result<MaterialId> {
        if let Some(&known) = self.plain.get(code) {
            return Ok(known);
        }
        let id = self.generated_material(name, code, Properties::default())?;
        self.plain.insert(code.to_owned(), id);
        Ok(id)
    }

    fn shader(&mut self, resource: &Arc<Resource>) -> Result<Arc<Shader>> {
        if let Some(known) = self.shaders.get(&Identity(resource.clone())) {
            return Ok(known.clone());
        }
        let shader = self.compile(&self.files.shader_source(resource)?)?;
        shader
            .module
            .sources
            .iter()
            .filter(|source| source.path().is_file())
            .for_each(|source| self.files.mark_read(source.path()));
        self.modules.push(shader.module.clone());
        self.shaders.insert(Identity(resource.clone()), shader.clone());
        Ok(shader)
    }

    fn compile(&self, source: &Arc<Source>) -> Result<Arc<Shader>> {
        let checked = check::shader(source, self.files.project(), &self.options);
        Error::check(&checked.diagnostics)?;
        Ok(Arc::new(Shader::new(checked.module)))
    }

    fn add(&mut self, shader: Arc<Shader>, values: &Properties, is_users: bool) -> Result<MaterialId> {
        let mut notes = Vec::new();
        let is_live = is_users && self.options.live_parameters;
        self.materials.push(Material::new(shader, values, &self.files, is_users, is_live, &mut notes)?);
        notes.into_iter().for_each(|note| self.note(note));
        Ok(MaterialId(self.materials.len() - 1))
    }

    /// Passes on what was made for `node`. If the node cannot be drawn, the error names it, or becomes a
    /// note and `None` where the user has asked to skip such nodes.
    pub fn tolerate<T>(&mut self, node: &Node, made: Result<T>) -> Result<Option<T>> {
        let error = match made {
            Ok(made) => return Ok(Some(made)),
            Err(error) if is_unsupported(&error) => error,
            Err(error) => return Err(node.location.iter().fold(error, Error::at)),
        };
        let cause = &error.diagnostics()[0];
        let about = |severity, lead: &str| {
            let message = format!("{lead} `{}`: {}", node.path, cause.message());
            Diagnostic::new(severity, cause.code(), message)
                .at(cause.location().or(node.location.as_ref()).cloned())
        };
        if self.options.skip_unsupported {
            self.note(about(Severity::Note, "skipped in the node"));
            return Ok(None);
        }
        let remedy = cause.help().map(|help| format!("{help}, or ")).unwrap_or_default();
        Err(about(Severity::Error, "in the node")
            .with_help(remedy + "leave it out with --skip-unsupported")
            .into())
    }

    /// Tells the user, once.
    pub fn note(&mut self, note: Diagnostic) {
        if self.noted.insert(format!("{:?} {}", note.location(), note.message())) {
            self.notes.push(note);
        }
    }
}

impl Index<MaterialId> for Context {
    type Output = Material;

    fn index(&self, id: MaterialId) -> &Material {
        &self.materials[id.0]
    }
}

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Identity {}

impl std::hash::Hash for Identity {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}
