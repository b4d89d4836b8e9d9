//! The 3D picture.

use shadeloom_frame::{Step, Target};
use shadeloom_godot_files::Node;
use shadeloom_scene::{Orbit, View};
use shadeloom_source::Result;

use crate::context::Context;

pub struct Spatial;

impl Spatial {
    pub fn load(_: &Node, _: &mut Context) -> Result<Option<Self>> {
        Ok(None)
    }

    pub fn orbit(&self) -> Option<Orbit> {
        None
    }

    pub fn steps(&mut self, _: &Context, _: &View, _: &Target) -> Result<Vec<Step>> {
        Ok(Vec::new())
    }
}
