//! Mesh resources.

mod array;
mod model;
mod multi;
mod octahedron;
mod primitive;

use std::sync::Arc;

use shadeloom_frame::{Bounds, Mesh};
use shadeloom_source::Result;

pub use multi::MultiMesh;

use crate::{Files, Properties, Resource, Value};

/// Front faces are clockwise.
#[derive(Clone, Debug, Default)]
pub struct MeshData {
    pub surfaces: Vec<Surface>,
    pub custom_aabb: Option<Bounds>,
}

#[derive(Clone, Debug)]
pub struct Surface {
    pub mesh: Arc<Mesh>,
    /// For [`Files::resolve`]. It is not read if the node overrides it.
    pub material: Option<Value>,
}

impl MeshData {
    /// One surface with no material, and with normals and tangents as coarse as Godot stores them.
    pub fn single(mesh: &Mesh) -> Self {
        Self {
            surfaces: vec![Surface { mesh: Arc::new(octahedron::stored(mesh)), material: None }],
            custom_aabb: None,
        }
    }
}

impl Files {
    pub fn mesh(&self, properties: &Properties, key: &str) -> Result<Option<Arc<MeshData>>> {
        let Some(resource) = self.resource(properties, key)? else { return Ok(None) };
        if let Some(known) = resource.mesh.get() {
            return Ok(Some(known.clone()));
        }
        let surfaces = self.surfaces(&resource).map_err(|error| resource.locate(error))?;
        let mesh = MeshData { surfaces, custom_aabb: resource.aabb("custom_aabb")? };
        Ok(Some(resource.mesh.get_or_init(|| Arc::new(mesh)).clone()))
    }

    fn surfaces(&self, mesh: &Resource) -> Result<Vec<Surface>> {
        match (&*mesh.class, &mesh.file) {
            ("ArrayMesh", Some(file)) => self.model_surfaces(file),
            ("ArrayMesh", None) => Ok(array::surfaces(mesh)?),
            // Scripts fill these.
            ("ImmediateMesh" | "PlaceholderMesh", _) => Ok(Vec::new()),
            _ => Ok(vec![Surface {
                mesh: Arc::new(self.primitive_mesh(mesh)?),
                material: mesh.get("material").cloned(),
            }]),
        }
    }
}
