//! Errors and warnings for files, folders and projects, with nothing drawn.

mod discover;
pub(crate) mod formats;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use shadeloom_lang::{Checked, godot, lint};
use shadeloom_lower::Usage;
use shadeloom_scene::Options;
use shadeloom_source::{Diagnostic, SCENE_BYTES, SHADER_BYTES, Source, with_deep_stack};

use crate::engine::{Engine, ending};
use crate::shape::cull_warnings;

/// What [`check`] found.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// How many files were checked, not counting those that they include.
    pub files: usize,
    /// File by file. A file's first error is the one that its engine would give.
    pub diagnostics: Vec<Diagnostic>,
}

/// Checks files, and the shaders, materials and scenes under folders, in parallel.
///
/// Of the options, only `include_folders` and `defines` count.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let shader = "shader_type canvas_item;\nvoid fragment() { COLOR.r = 1; }";
/// std::fs::write(folder.path().join("red.gdshader"), shader)?;
///
/// let report = shadeloom::check(&[folder.path()], &shadeloom::Options::default());
/// let error = &report.diagnostics[0];
/// assert_eq!((error.code(), error.location().unwrap().line()), ("type-mismatch", 2));
/// assert_eq!(error.replacement(), Some("1.0"));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn check(paths: &[impl AsRef<Path>], options: &Options) -> Report {
    let (files, mut diagnostics) = discover::files(paths);
    let check_each = || files.par_iter().filter_map(|file| check_file(file, options)).collect();
    let results: Vec<Vec<Diagnostic>> = with_deep_stack(check_each);
    let files = results.len();
    diagnostics.extend(results.into_iter().flatten());
    // A shader or an include that several files use is met several times.
    let mut seen = HashSet::new();
    diagnostics.retain(|found| {
        let file = found.file().map(|file| file.canonicalize().unwrap_or_else(|_| file.to_owned()));
        seen.insert((file, found.location().map(|location| location.range()), found.message().to_owned()))
    });
    Report { files, diagnostics }
}

/// `None` for a file found in a folder that turns out to hold no shader.
fn check_file(file: &discover::File, options: &Options) -> Option<Vec<Diagnostic>> {
    let kind = ending(&file.path);
    let source =
        match Source::read(&file.path, if discover::is_resource(&kind) { SCENE_BYTES } else { SHADER_BYTES })
        {
            Ok(source) => source,
            Err(fault) => return Some(vec![fault.in_file(&file.path)]),
        };
    if !file.is_asked_for && !discover::holds_a_shader(&kind, source.text()) {
        return None;
    }
    let results = check_source(&source, options);
    let mut diagnostics: Vec<_> = results.iter().flat_map(lint::diagnostics).collect();
    if kind == "tscn" && !diagnostics.iter().any(Diagnostic::is_error) && results.iter().any(moves_vertices) {
        diagnostics.extend(cull_warnings(&file.path).into_iter().filter(|found| !lint::is_silenced(found)));
    }
    Some(diagnostics)
}

/// Only then is a scene worth loading, which costs far more than checking it.
fn moves_vertices(checked: &Checked) -> bool {
    let module = &checked.module;
    let vertex = module.function_named("vertex").filter(|_| module.shader_type.as_deref() == Some("spatial"));
    vertex.is_some_and(|vertex| Usage::of(module, vertex).writes(module, "VERTEX"))
}

/// Checks text that need not have been saved.
pub(crate) fn check_source(source: &Arc<Source>, options: &Options) -> Vec<Checked> {
    let engine = if godot::is_include(source.path()) { Some(Engine::Godot) } else { Engine::of(source) };
    engine.map_or_else(
        || {
            let fault = Engine::unknown_kind(source.path()).in_file(source.path());
            vec![Checked { diagnostics: vec![fault], ..Checked::default() }]
        },
        |engine| engine.check(source, options),
    )
}
