//! Draws Godot 4 shaders, materials and scenes.

mod canvas;
mod check;
mod context;
mod input;
mod material;
mod omissions;
mod scene;
mod spatial;

use std::path::Path;

use shadeloom_scene::{Options, Scene};
use shadeloom_source::Result;

pub use check::check;

/// Loads a `.gdshader`, `.tres` or `.tscn` file.
pub fn load(path: &Path, options: &Options) -> Result<Box<dyn Scene>> {
    Ok(Box::new(scene::GodotScene::load(path, options)?))
}
