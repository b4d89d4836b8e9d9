//! Godot projects, resources, scene trees, meshes and textures.
//!
//! [`Files`] is the way in. It reads a file only when something asks for its content, so a scene's sounds,
//! scripts and hidden parts cost nothing and may be missing.

mod files;
mod instancing;
mod mesh;
mod node;
mod parser;
mod project;
mod properties;
mod resource;
mod texture;
mod value;

pub use shadeloom_source::ending;
use shadeloom_source::{Diagnostic, Error};

pub use files::Files;
pub use mesh::{MeshData, MultiMesh, Surface};
pub use node::{Family, Node};
pub use project::{Project, ShaderGlobal};
pub use properties::Properties;
pub use resource::{Document, Resource};
pub use texture::{Gradient, Sprite, TextureData};
pub use value::{External, Value, Variant};

const UNSUPPORTED: &str = "unsupported";

/// The error for something valid that cannot be drawn, which the user may choose to skip.
pub fn unsupported(what: &str) -> Diagnostic {
    Diagnostic::error(UNSUPPORTED, format!("{what} cannot be drawn"))
}

pub fn is_unsupported(error: &Error) -> bool {
    error.diagnostics().iter().all(|found| found.code() == UNSUPPORTED)
}
