//! Draws Book of Shaders, glslViewer and Shadertoy files.
//!
//! Each convention turns its files into a [`plan::Plan`]: passes of checked shaders, and what feeds each
//! sampler. The rest of the crate draws plans, and does not know which convention made them.

mod channel;
mod compile;
mod inputs;
mod model;
mod outline;
mod plan;
mod program;
mod scene;
mod shadertoy;
mod uniforms;
mod viewer;

use std::path::Path;
use std::sync::Arc;

use shadeloom_lang::Checked;
use shadeloom_scene::{MeshChoice, Options, Scene};
use shadeloom_source::{Diagnostic, Result, SHADER_BYTES, Source, ending};

pub use shadertoy::holds_tabs;

/// Loads a fragment or vertex shader, a folder of Shadertoy tabs, or a Shadertoy's JSON export.
pub fn load(path: &Path, options: &Options) -> Result<Box<dyn Scene>> {
    refuse_other_options(options)?;
    let plan = if path.is_dir() {
        shadertoy::Tabs::in_folder(path)?.plan(options)?
    } else {
        let source = Source::read(path, SHADER_BYTES)?;
        match shadertoy::Tabs::of(&source)? {
            Some(tabs) => tabs.plan(options)?,
            None => viewer::plan(&source, options)?,
        }
    };
    Ok(Box::new(scene::GlslScene::new(plan, options)?))
}

/// Checks a file once for each pass that it holds.
pub fn check(source: &Arc<Source>, options: &Options) -> Vec<Checked> {
    let checked = shadertoy::check(source, options)
        .and_then(|toy| toy.map_or_else(|| viewer::check(source, options), Ok));
    checked.unwrap_or_else(|fault| vec![Checked { diagnostics: vec![fault], ..Checked::default() }])
}

fn refuse_other_options(options: &Options) -> Result<(), Diagnostic> {
    let message = if options.camera.is_some() || options.node.is_some() {
        "a GLSL shader has no nodes or named cameras"
    } else if options.subdivide.is_some() && !matches!(options.mesh, Some(MeshChoice::Named(_))) {
        "--subdivide needs a built-in mesh, such as --mesh plane"
    } else {
        return Ok(());
    };
    Err(Diagnostic::error("bad-option", message))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn is_image(path: &Path) -> bool {
    matches!(
        ending(path).as_str(),
        "png" | "jpg" | "jpeg" | "gif" | "bmp" | "tga" | "webp" | "hdr" | "exr" | "svg"
    )
}
