//! The 3D picture, as Godot's Forward+ renderer draws it.
//!
//! [`load`] reads the scene's nodes once. Each frame, [`render`] orders the passes, and [`painter`] and
//! [`sky`] compile the user's shaders together with the lighting in glsl/. Whatever cannot change while
//! the scene is open is compiled in, so a material pays only for the features and lights that it has.

mod camera;
mod kit;
mod light;
mod lists;
mod load;
mod modes;
mod painter;
mod post;
mod program;
mod render;
mod settings;
mod shadow;
mod sky;
mod space;
mod surface;

use glam::Vec3;
use shadeloom_frame::{Bounds, Step, Target};
use shadeloom_godot_files::Node;
use shadeloom_scene::{Orbit, View};
use shadeloom_source::Result;

use crate::context::Context;
use camera::Camera;
use load::World;
use render::{Renderer, Shot};

/// For a sky with nothing under it: a wide view, a little above the horizon.
const SKY_ORBIT: Orbit = Orbit { yaw: 0.0, pitch: -20.0, distance: 1.0, target: Vec3::ZERO };
const SKY_FIELD_OF_VIEW: f32 = 75.0;

pub struct Spatial {
    world: World,
    renderer: Renderer,
    /// Where the scene's own camera is, or else the view that frames it.
    orbit: Orbit,
}

impl Spatial {
    /// `None` if the scene shows nothing in 3D.
    pub fn load(root: &Node, context: &mut Context) -> Result<Option<Self>> {
        let Some(world) = World::load(root, context)? else { return Ok(None) };
        let seen = world.instances.iter().filter(|instance| instance.is_seen());
        let extent = seen.map(|instance| instance.extent).fold(Bounds::EMPTY, Bounds::union);
        let orbit = match &world.camera {
            Some(camera) => Orbit::of_camera(
                camera.to_world,
                if extent.is_empty() { Vec3::ZERO } else { extent.centre() },
            ),
            None if extent.is_empty() => SKY_ORBIT,
            None => Orbit::framing(extent),
        };
        Ok(Some(Self { renderer: Renderer::new(&world, context)?, world, orbit }))
    }

    pub fn orbit(&self) -> Option<Orbit> {
        Some(self.orbit)
    }

    pub fn forget_frames(&mut self) {
        self.renderer.forget_frames();
    }

    pub fn succeed(&mut self, earlier: Self) {
        self.renderer.succeed(earlier.renderer);
    }

    /// The steps that fill `picture`, in sRGB.
    pub fn steps(&mut self, context: &Context, view: &View, picture: &Target) -> Result<Vec<Step>> {
        let field_of_view =
            if self.world.instances.is_empty() { SKY_FIELD_OF_VIEW } else { Orbit::FIELD_OF_VIEW };
        let camera = match (self.world.camera, view.orbit) {
            (Some(camera), None) => camera,
            (Some(camera), Some(orbit)) => camera.moved(self.orbit, orbit),
            (None, orbit) => Camera::on_orbit(orbit.unwrap_or(self.orbit), field_of_view),
        };
        let shot =
            Shot { eye: camera.eye(view.aspect()), layers: camera.layers, time: view.time as f32, picture };
        self.renderer.steps(&self.world, context, &shot)
    }
}
