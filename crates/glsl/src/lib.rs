//! Draws Book of Shaders, glslViewer and Shadertoy files.

use std::path::Path;
use std::sync::Arc;

use shadeloom_lang::Checked;
use shadeloom_scene::{Options, Scene};
use shadeloom_source::{Diagnostic, Result, Source};

pub fn load(path: &Path, _options: &Options) -> Result<Box<dyn Scene>> {
    Err(Diagnostic::error("unsupported", "this kind of file cannot be drawn yet").in_file(path).into())
}

pub fn check(source: &Arc<Source>, _options: &Options) -> Vec<Checked> {
    let refusal =
        Diagnostic::error("unsupported", "this kind of file cannot be checked yet").in_file(source.path());
    vec![Checked { diagnostics: vec![refusal], ..Checked::default() }]
}
