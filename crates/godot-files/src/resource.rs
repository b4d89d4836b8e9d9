//! Resources, and the text files that declare them.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use shadeloom_source::{Diagnostic, Error, Location, Source};

use crate::parser::{Parser, Section, id_of};
use crate::{External, MeshData, Properties, TextureData, Value, Variant};

#[derive(Debug, Default)]
pub struct Resource {
    /// Godot's name for its type: `ShaderMaterial`, `PlaneMesh`.
    pub class: Arc<str>,
    /// Where it is declared or, for a file that is not a text resource, first named.
    pub location: Option<Location>,
    pub properties: Properties,
    /// The shader, image, mesh or scene file that it stands for.
    pub file: Option<PathBuf>,
    pub(crate) texture: OnceLock<TextureData>,
    pub(crate) mesh: OnceLock<Arc<MeshData>>,
}

impl Resource {
    pub fn new(class: &str, properties: Properties) -> Self {
        Self { class: class.into(), properties, ..Self::default() }
    }

    pub fn of_file(class: &str, file: PathBuf) -> Self {
        Self { class: class.into(), file: Some(file), ..Self::default() }
    }

    pub fn of_texture(texture: TextureData) -> Self {
        Self { class: "ImageTexture".into(), texture: texture.into(), ..Self::default() }
    }

    pub fn of_mesh(mesh: Arc<MeshData>) -> Self {
        Self { class: "ArrayMesh".into(), mesh: mesh.into(), ..Self::default() }
    }

    /// An error at its declaration.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error("bad-resource", message).at(self.location.clone())
    }

    /// Puts at its declaration whatever in `error` has no place yet.
    pub fn locate(&self, error: Error) -> Error {
        self.location.iter().fold(error, Error::at)
    }

    /// The error for something about it that cannot be drawn.
    pub fn unsupported(&self, what: &str) -> Diagnostic {
        crate::unsupported(what).at(self.location.clone())
    }
}

impl Deref for Resource {
    type Target = Properties;

    fn deref(&self) -> &Properties {
        &self.properties
    }
}

/// One parsed `.tres` or `.tscn` file. Nothing that it names in other files has been read.
pub struct Document {
    /// 1 for Godot 2, 2 for Godot 3, and 3 or 4 for Godot 4.
    pub format: i64,
    /// Of the first line.
    pub location: Location,
    /// The sub-resources in their order, and last a `.tres` file's own resource.
    pub resources: Vec<Arc<Resource>>,
    pub is_scene: bool,
    pub(crate) nodes: Vec<Section>,
    pub(crate) externals: Vec<Arc<External>>,
}

impl Document {
    pub fn parse(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        let mut parser = Parser::new(source);
        let header = Self::header(source, &mut parser)?;
        let (format, is_scene) = (header.attributes.int("format", 1)?, header.name == "gd_scene");
        let mut document = Self {
            format,
            location: header.location.clone(),
            resources: vec![],
            is_scene,
            nodes: vec![],
            externals: vec![],
        };
        let mut is_whole = false;
        while let Some(section) = parser.section()? {
            match (section.name.as_str(), is_scene) {
                ("ext_resource", _) => {
                    let external = external(&section)?;
                    document.externals.push(external.clone());
                    parser.externals.insert(id_of(section.required("id")?)?, Variant::External(external));
                }
                ("sub_resource", _) => {
                    let resource = document.declare(section.required("type")?, &section)?;
                    parser.sub_resources.insert(id_of(section.required("id")?)?, resource.into());
                }
                ("resource", false) => {
                    document.declare(header.required("type")?, &section)?;
                    is_whole = true;
                    break;
                }
                ("node", true) => {
                    document.nodes.push(section);
                    is_whole = true;
                }
                ("connection" | "editable", true) => {}
                (name, _) => return Err(section.error(format!("a `[{name}]` section does not belong here"))),
            }
        }
        if !is_whole {
            let (end, missing) = (source.text().trim_end().len(), if is_scene { "node" } else { "resource" });
            let fault =
                Diagnostic::error("scene-syntax", format!("the file ends with no `[{missing}]` section"));
            return Err(fault.at(source.location(end..end)));
        }
        Ok(document)
    }

    /// A `.tres` file's own resource.
    pub fn resource(&self) -> Option<&Arc<Resource>> {
        self.resources.last().filter(|_| !self.is_scene)
    }

    fn header(source: &Arc<Source>, parser: &mut Parser<'_>) -> Result<Section, Diagnostic> {
        let is_meaningful = |line: &&str| !line.is_empty() && !line.starts_with(';');
        let first_line = source.text().lines().map(str::trim).find(is_meaningful).unwrap_or_default();
        let header = if first_line.starts_with("[gd_") { parser.section()? } else { None };
        let header =
            header.filter(|header| matches!(&*header.name, "gd_scene" | "gd_resource")).ok_or_else(|| {
                let message =
                    "this is not a Godot text file, which starts with `[gd_scene` or `[gd_resource`";
                Diagnostic::error("scene-syntax", message).at(source.location(0..0))
            })?;
        match header.attributes.int("format", 1)? {
            1..=4 => Ok(header),
            format => {
                Err(header.error(format!("format {format} is unknown; Godot 4 writes formats 3 and 4")))
            }
        }
    }

    fn declare(&mut self, class: &Value, section: &Section) -> Result<Arc<Resource>, Diagnostic> {
        let location = Some(section.location.clone());
        let resource =
            Arc::new(Resource { location, ..Resource::new(class.text()?, section.properties.clone()) });
        self.resources.push(resource.clone());
        Ok(resource)
    }
}

fn external(section: &Section) -> Result<Arc<External>, Diagnostic> {
    let uid = section.attributes.get("uid");
    let path = section.required("path").or_else(|fault| uid.ok_or(fault))?;
    Ok(Arc::new(External {
        path: path.text()?.into(),
        uid: uid.map(Value::text).transpose()?.map(Into::into),
        location: path.location.clone().unwrap_or_else(|| section.location.clone()),
    }))
}

impl Section {
    pub fn required(&self, key: &str) -> Result<&Value, Diagnostic> {
        self.attributes.get(key).ok_or_else(|| self.error(format!("this `[{}]` has no `{key}`", self.name)))
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error("scene-syntax", message).at(self.location.clone())
    }
}
