//! 2D: Godot's canvas items, laid out for a size of picture and drawn in order.
//!
//! Colours are drawn and blended as they are written, with no conversion from sRGB.

mod camera;
mod container;
mod content;
mod control;
mod draw;
mod item;
mod light;
mod painter;
mod polygon;
mod program;
mod screen;
mod shading;
mod sprite;
mod style;
mod tree;

use glam::Vec2;
use shadeloom_frame::{Step, Target};
use shadeloom_godot_files::Node;
use shadeloom_scene::View;
use shadeloom_source::{Diagnostic, Result};

pub use camera::placement;

use crate::context::Context;
use item::Layer;
use painter::Painter;

/// The size for which a scene is first laid out, to find its materials and its faults.
const NOMINAL_SIZE: Vec2 = Vec2::splat(512.0);

pub struct Canvas {
    root: Node,
    /// The path of the `Camera2D` that the user has picked.
    camera: Option<String>,
    /// In pixels of the final picture.
    size: Vec2,
    /// Back to front.
    layers: Vec<Layer>,
    painter: Painter,
}

impl Canvas {
    pub fn load(root: Node, camera: Option<String>, context: &mut Context) -> Result<Self> {
        let layers = tree::layers(&root, camera.as_deref(), NOMINAL_SIZE, context)?;
        let is_hdr = context.files.project().settings.bool("rendering/viewport/hdr_2d", false)?;
        if is_hdr && layers.iter().any(|layer| !layer.items.is_empty()) {
            context.note(Diagnostic::warning(
                "hdr-2d",
                "2D is drawn in 8-bit sRGB, although the project turns on `hdr_2d`",
            ));
        }
        Ok(Self { root, camera, size: NOMINAL_SIZE, layers, painter: Painter::default() })
    }

    /// Draws over `picture` if it `is_filled` with the 3D world, or else over the clear colour.
    pub fn steps(
        &mut self,
        context: &mut Context,
        view: &View,
        picture: &Target,
        is_filled: bool,
    ) -> Result<Vec<Step>> {
        let size = Vec2::from(view.size.map(|side| side as f32)) / view.supersample as f32;
        if size != self.size {
            self.layers = tree::layers(&self.root, self.camera.as_deref(), size, context)?;
            self.size = size;
        }
        self.painter.steps(&self.layers, context, view, picture, is_filled)
    }
}
