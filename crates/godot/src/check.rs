//! Checks a shader in its project, and the shaders and materials of a scene or resource.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use shadeloom_godot_files::{Document, Files, Project, Resource, Value, ending, is_unsupported};
use shadeloom_lang::check::MOST_WARNINGS;
use shadeloom_lang::tree::{Global, Module, Storage, Type, UniformScope};
use shadeloom_lang::{Checked, godot};
use shadeloom_scene::Options;
use shadeloom_source::{Diagnostic, Result, Source};

/// One result for each shader that the file is, holds or uses.
pub fn check(source: &Arc<Source>, options: &Options) -> Vec<Checked> {
    let checked = Files::around(source.path()).and_then(|files| match ending(source.path()).as_str() {
        "tscn" | "tres" | "res" | "scn" | "material" => document(source, &files, options),
        _ => Ok(vec![shader(source, files.project(), options)]),
    });
    checked.unwrap_or_else(|error| vec![only(error.diagnostics())])
}

pub(crate) fn shader(source: &Arc<Source>, project: &Project, options: &Options) -> Checked {
    let globals = match project.file.as_ref().map(|_| global_types(project)).transpose() {
        Ok(globals) => globals,
        Err(fault) => return only(&[fault]),
    };
    let resolve = |name: &str, from: &Path| {
        let in_folders =
            || options.include_folders.iter().map(|folder| folder.join(name)).find(|path| path.exists());
        project.resolve(name, from).or_else(in_folders)
    };
    godot::check(
        source,
        &godot::Options { globals: globals.as_deref(), resolve: &resolve, defines: &options.defines },
    )
}

fn only(diagnostics: &[Diagnostic]) -> Checked {
    Checked { diagnostics: diagnostics.to_vec(), ..Checked::default() }
}

fn global_types(project: &Project) -> Result<Vec<(String, Type)>, Diagnostic> {
    let typed = project.shader_globals()?.into_iter().filter_map(|global| {
        let name = match global.type_name.as_str() {
            "color" | "rect2" => "vec4",
            "rect2i" => "ivec4",
            "transform_2d" => "mat3",
            "transform" => "mat4",
            same => same,
        };
        Some((global.name, Type::named(name)?))
    });
    Ok(typed.collect())
}

/// Tells shaders apart: by file, or by where they start in the document.
type ShaderKey = (Option<PathBuf>, Option<usize>);

fn document(source: &Arc<Source>, files: &Files, options: &Options) -> Result<Vec<Checked>> {
    let mut results: Vec<Checked> = Vec::new();
    let mut places = FxHashMap::<ShaderKey, usize>::default();
    for resource in &Document::parse(source)?.resources {
        let own = match &*resource.class {
            "Shader" => Ok(Some(resource.clone())),
            "ShaderMaterial" => files.resource(resource, "shader"),
            _ => continue,
        };
        let code = own.and_then(|own| {
            let own = own
                .filter(|own| &*own.class == "Shader" && (own.file.is_some() || own.get("code").is_some()));
            own.map(|own| Ok((key(&own), files.shader_source(&own)?))).transpose()
        });
        match code {
            Ok(Some((key, code))) => {
                let place = *places.entry(key).or_insert_with(|| {
                    results.push(shader(&code, files.project(), options));
                    results.len() - 1
                });
                let Checked { module, diagnostics } = &mut results[place];
                if !diagnostics.iter().any(Diagnostic::is_error) {
                    diagnostics.extend(unknown_parameters(resource, module));
                }
            }
            Ok(None) => {}
            Err(error) if is_unsupported(&error) => {
                let note = Diagnostic::note("not-checked", "this material's shader is in a binary file");
                results.push(only(&[note.at(resource.location.clone())]));
            }
            Err(error) => results.push(only(error.diagnostics())),
        }
    }
    Ok(results)
}

fn key(shader: &Resource) -> ShaderKey {
    match (&shader.file, &shader.location) {
        (None, Some(location)) => (Some(location.path().to_owned()), Some(location.range().start)),
        (file, _) => (file.clone(), None),
    }
}

fn unknown_parameters(material: &Resource, module: &Module) -> Vec<Diagnostic> {
    let is_parameter = |global: &&Global| matches!(&global.storage, Storage::Uniform(own) if own.scope == UniformScope::Material);
    let known: FxHashSet<_> =
        module.globals.iter().filter(is_parameter).map(|global| &*global.name).collect();
    let unknown =
        material.under("shader_parameter/").filter(|(name, value)| !value.is_null() && !known.contains(name));
    let warning = |(name, value): (&str, &Value)| {
        Diagnostic::warning(
            "unknown-parameter",
            format!("the material sets `{name}`, which its shader lacks"),
        )
        .suggesting(name, known.iter().copied())
        .at(value.location.clone())
    };
    unknown.take(MOST_WARNINGS).map(warning).collect()
}
