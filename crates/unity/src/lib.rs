//! Draws Unity shaders of the built-in pipeline.
//!
//! The scene is that of a new project: one object under the default sun and sky, rendered forward in
//! gamma colour space. Programs see Unity's OpenGL conventions. `include/` holds our own versions of
//! Unity's include files.

mod compile;
mod effects;
mod eye;
mod library;
mod material;
mod mesh;
mod plan;
mod pragmas;
mod program;
mod scene;
mod shaderlab;
mod sky;
mod state;
mod textures;
mod world;

use std::path::Path;
use std::ptr;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use shadeloom_lang::Checked;
use shadeloom_scene::{Options, Scene};
use shadeloom_source::{Diagnostic, Result, SHADER_BYTES, Severity, Source};

use compile::{Compiler, Purpose};
use material::Material;
use program::Program;
use shaderlab::{Pass, Shader, SubShader};
use world::World;

pub fn load(path: &Path, options: &Options) -> Result<Box<dyn Scene>> {
    let shader = shaderlab::parse(&Source::read(path, SHADER_BYTES)?)?;
    Ok(Box::new(scene::UnityScene::new(path, shader, options)?))
}

/// Checks every program, with the keywords that a new material has. What this crate cannot draw is an
/// error, or a warning if the picture can be made without that pass.
pub fn check(source: &Arc<Source>, options: &Options) -> Vec<Checked> {
    let shader = match shaderlab::parse(source) {
        Ok(shader) => shader,
        Err(fault) => return vec![only(fault)],
    };
    let material = Material::new(&shader.properties);
    let needed: FxHashSet<_> = plan::needed_passes(&shader).into_iter().map(ptr::from_ref).collect();
    let mut results = Vec::new();
    for subshader in &shader.subshaders {
        results.extend(subshader.passes.iter().filter_map(|pass| {
            check_pass(&shader, subshader, pass, &material, options).unwrap_or_else(|fault| {
                let is_harmless = shaderlab::is_unsupported(&fault) && !needed.contains(&ptr::from_ref(pass));
                Some(only(if is_harmless { fault.with_severity(Severity::Warning) } else { fault }))
            })
        }));
    }
    // Passes share code, and so its faults.
    let mut seen = FxHashSet::default();
    for checked in &mut results {
        checked.diagnostics.retain(|found| {
            let place = found.location().map(|location| (location.path().to_owned(), location.range()));
            seen.insert((place, found.is_error(), found.message().to_owned()))
        });
    }
    results
}

fn check_pass(
    shader: &Shader,
    subshader: &SubShader,
    pass: &Pass,
    material: &Material,
    options: &Options,
) -> Result<Option<Checked>, Diagnostic> {
    plan::require_built_in_pipeline(subshader)?;
    let Some(program) = Program::of(shader, pass)? else { return Ok(None) };
    let mut checked = program.check(&program.macros(material, options, true), options);
    if let Some(refusal) = checked.diagnostics.iter().find(|found| shaderlab::is_unsupported(found)) {
        return Err(refusal.clone());
    }
    if !checked.diagnostics.iter().any(Diagnostic::is_error) {
        let world = World::default();
        let compiler = Compiler { material, world: &world, options };
        let compiled = compiler.program(&program, &checked.module, Purpose::Picture { is_opaque: false });
        checked.diagnostics.extend(compiled.err());
    }
    Ok(Some(checked))
}

fn only(fault: Diagnostic) -> Checked {
    Checked { diagnostics: vec![fault], ..Checked::default() }
}
