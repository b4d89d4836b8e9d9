//! Texture resources.

use std::sync::Arc;

use shadeloom_frame::Texture;
use shadeloom_source::Result;

use crate::{Files, Properties};

impl Files {
    pub fn texture(&self, properties: &Properties, key: &str) -> Result<Option<Arc<Texture>>> {
        let Some(resource) = self.resource(properties, key)? else { return Ok(None) };
        Ok(Some(resource.texture.get().cloned().ok_or_else(|| resource.unsupported(&resource.class))?))
    }
}
