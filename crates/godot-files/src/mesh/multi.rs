//! `MultiMesh`.

use std::sync::Arc;

use shadeloom_frame::Bounds;
use shadeloom_source::Result;

use super::MeshData;
use crate::{Files, Properties};

#[derive(Clone, Debug)]
pub struct MultiMesh {
    pub mesh: Arc<MeshData>,
    pub count: u32,
    /// For each instance: three rows of its transform, its colour and its custom data, four floats each.
    pub data: Arc<[f32]>,
    pub custom_aabb: Option<Bounds>,
}

impl MultiMesh {
    pub const FLOATS: usize = 20;
}

impl Files {
    /// `None` also for one with no saved instances, which a script would fill.
    pub fn multimesh(&self, properties: &Properties, key: &str) -> Result<Option<MultiMesh>> {
        let Some(resource) = self.resource(properties, key)? else { return Ok(None) };
        let (buffer, saved) = (resource.floats("buffer")?, resource.count("instance_count", 0)? as usize);
        let count = usize::try_from(resource.int("visible_instance_count", -1)?)
            .map_or(saved, |shown| shown.min(saved));
        if count == 0 || buffer.is_empty() {
            return Ok(None);
        }
        let Some(mesh) = self.mesh(&resource, "mesh")? else { return Ok(None) };
        let is_3d = resource.choice("transform_format", 0, &[false, true])?;
        let is_saved = [
            true,
            true,
            is_3d,
            resource.bool("use_colors", false)?,
            resource.bool("use_custom_data", false)?,
        ];
        let stride = 4 * is_saved.iter().filter(|&&is_saved| is_saved).count();
        if buffer.len() != stride * saved {
            let message = format!(
                "{saved} instances need a buffer of {} numbers, not {}",
                stride * saved,
                buffer.len()
            );
            return Err(resource.error(message).into());
        }
        let defaults = [[0.0; 4], [0.0; 4], [0.0, 0.0, 1.0, 0.0], [1.0; 4], [0.0; 4]];
        let mut rows = buffer.as_chunks::<4>().0.iter().copied();
        let wanted = is_saved.into_iter().zip(defaults).cycle().take(count * defaults.len());
        let data =
            wanted.flat_map(|(is_saved, default)| is_saved.then(|| rows.next()).flatten().unwrap_or(default));
        Ok(Some(MultiMesh {
            mesh,
            count: count as u32,
            data: data.collect(),
            custom_aabb: resource.aabb("custom_aabb")?,
        }))
    }
}
