//! Draws Godot 2's 3D shader materials, on its test cube under one white sun.
//!
//! As in Godot 2's default set-up, colours are lit and blended as they are stored, with no sRGB conversion.

mod material;
mod mesh;
mod program;
mod scene;
mod uniforms;

use std::path::Path;
use std::sync::Arc;

use shadeloom_godot_files::{Document, Files};
use shadeloom_lang::Checked;
use shadeloom_scene::{Options, Scene};
use shadeloom_source::{Result, Severity, Source};

pub fn load(path: &Path, options: &Options) -> Result<Box<dyn Scene>> {
    Ok(Box::new(scene::Godot2Scene::new(path, options)?))
}

/// Checks the three stages of a file's material. What cannot be drawn is a warning.
pub fn check(source: &Arc<Source>, _options: &Options) -> Vec<Checked> {
    let stages = || -> Result<_> {
        let (document, files) = (Document::parse(source)?, Files::around(source.path())?);
        let Some(resource) = document.resource().filter(|resource| resource.class.contains("Shader")) else {
            return Ok(Vec::new());
        };
        Ok(material::check_stages(&*material::shader_of(resource, &files)?)?.into())
    };
    stages().unwrap_or_else(|error| {
        let severity =
            if shadeloom_godot_files::is_unsupported(&error) { Severity::Warning } else { Severity::Error };
        let diagnostics =
            error.diagnostics().iter().map(|found| found.clone().with_severity(severity)).collect();
        vec![Checked { diagnostics, ..Checked::default() }]
    })
}
