//! Mesh resources.

use std::path::Path;
use std::sync::Arc;

use shadeloom_frame::{Bounds, Mesh};
use shadeloom_source::Result;

use crate::instancing::Template;
use crate::{Files, Properties, Value};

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

#[derive(Clone, Debug)]
pub struct MultiMesh {
    pub mesh: Arc<MeshData>,
    pub count: u32,
    /// For each instance: three rows of its transform, its colour and its custom data, four floats each.
    pub data: Arc<[f32]>,
}

impl Files {
    pub fn mesh(&self, properties: &Properties, key: &str) -> Result<Option<Arc<MeshData>>> {
        let Some(resource) = self.resource(properties, key)? else { return Ok(None) };
        Ok(Some(resource.mesh.get().cloned().ok_or_else(|| resource.unsupported(&resource.class))?))
    }

    pub fn multimesh(&self, properties: &Properties, key: &str) -> Result<Option<MultiMesh>> {
        self.resource(properties, key)?
            .map_or(Ok(None), |resource| Err(resource.unsupported(&resource.class).into()))
    }

    pub(crate) fn model_scene(&self, path: &Path) -> Result<Template> {
        self.import_settings(path)?;
        Err(crate::unsupported("a model").into())
    }
}
