//! Finding what there is to draw, and naming its stored pictures.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use shadeloom_scene::Options;
use shadeloom_source::{Diagnostic, Result, SCENE_BYTES, Source};
use walkdir::{DirEntry, WalkDir};

use super::Case;
use super::settings::{Recipe, Settings};
use crate::engine::{Engine, ending};

/// Beside each input. Godot and Unity import nothing from a folder whose name starts with a dot.
const PICTURES_FOLDER: &str = ".shadeloom";

/// The cases at or under `path`, in the order of their names.
pub fn discover(path: &Path) -> Result<Vec<Case>> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        Diagnostic::error("unreadable-file", format!("cannot read {}: {cause}", path.display()))
    };
    let root = path.canonicalize().map_err(|cause| unreadable(&cause))?;
    let settings = Settings::nearest(&root)?;
    let mut recipes: Vec<_> = settings.named_cases().collect();
    for recipe in &mut recipes {
        let input = &mut recipe.scene.input;
        let missing =
            |cause| Diagnostic::error("bad-settings", format!("cannot read {}: {cause}", input.display()));
        *input = input.canonicalize().map_err(|cause| missing(cause).at(recipe.location.clone()))?;
    }
    recipes.retain(|recipe| recipe.scene.input.starts_with(&root));
    let named: HashSet<_> = recipes.iter().map(|recipe| recipe.scene.input.clone()).collect();

    let is_searched = |entry: &DirEntry| {
        let is_hidden =
            entry.file_name().as_encoded_bytes().starts_with(b".") || entry.path().join(".gdignore").exists();
        entry.depth() == 0 || !(is_hidden || settings.excludes(entry.path()))
    };
    let mut walk = WalkDir::new(&root).follow_links(true).into_iter().filter_entry(is_searched);
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Err(cause)
                if cause.loop_ancestor().is_some() || cause.path().is_some_and(|link| !link.exists()) =>
            {
                continue;
            }
            other => other.map_err(|cause| unreadable(&cause))?,
        };
        let is_tabs = entry.file_type().is_dir() && shadeloom_glsl::holds_tabs(entry.path());
        if is_tabs {
            walk.skip_current_dir();
        }
        let is_asked_for = entry.depth() == 0 && entry.path().is_file();
        if (is_tabs || is_asked_for || has_a_picture(entry.path())) && !named.contains(entry.path()) {
            recipes.push(settings.default_case(entry.path()));
        }
    }

    let mut stored = HashSet::new();
    let mut cases = Vec::new();
    for recipe in &recipes {
        for case in cases_of(recipe, &root, path) {
            if !stored.insert(case.stored.to_string_lossy().to_lowercase()) {
                let message = format!("two cases would share the picture {}", case.stored.display());
                return Err(Diagnostic::error("bad-settings", message)
                    .at(recipe.location.clone())
                    .with_help("give each its own `name`")
                    .into());
            }
            cases.push(case);
        }
    }
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(cases)
}

/// `root` is `given`, made absolute.
fn cases_of<'a>(recipe: &'a Recipe, root: &Path, given: &Path) -> impl Iterator<Item = Case> + use<'a> {
    let input = &recipe.scene.input;
    let shown: PathBuf = given.join(input.strip_prefix(root).unwrap_or(input)).components().collect();
    let shown =
        shown.strip_prefix(".").ok().filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(&shown).to_owned();
    recipe.views.iter().map(move |view| {
        let name = recipe.name.as_ref().map(|name| format!(".{name}")).unwrap_or_default();
        let suffix = if recipe.views.len() > 1 { format!("{name}@{}", view.time) } else { name };
        let mut file = input.file_name().unwrap_or_default().to_owned();
        file.push(
            suffix.replace(|letter: char| !letter.is_alphanumeric() && !".@-".contains(letter), "_") + ".png",
        );
        Case {
            name: format!("{}{suffix}", shown.display()).replace(std::path::MAIN_SEPARATOR, "/"),
            scene: crate::commands::arguments::SceneArguments {
                input: shown.clone(),
                ..recipe.scene.clone()
            },
            view: view.clone(),
            tolerance: recipe.tolerance,
            stored: input.with_file_name(PICTURES_FOLDER).join(file),
        }
    })
}

/// Includes, resources that are no material, and particle and fog shaders have none.
fn has_a_picture(path: &Path) -> bool {
    let kind = ending(path);
    if !path.is_file() || !matches!(kind.as_str(), "fs" | "glsl" | "gdshader" | "tres") {
        return path.is_file() && matches!(kind.as_str(), "tscn" | "shader" | "frag");
    }
    // A file that cannot be read is kept, so that its test says why.
    let Ok(source) = Source::read(path, SCENE_BYTES) else { return true };
    let modules = || {
        Engine::of(&source)
            .into_iter()
            .flat_map(|engine| engine.check(&source, &Options::default()))
            .map(|checked| checked.module)
    };
    let draws_surfaces =
        || modules().all(|module| !matches!(module.shader_type.as_deref(), Some("particles" | "fog")));
    match kind.as_str() {
        "gdshader" => draws_surfaces(),
        "tres" => {
            let header = source.text().lines().find(|line| line.starts_with('[')).unwrap_or_default();
            header.contains("Material")
                && !["Physics", "Particle", "Fog"].iter().any(|other| header.contains(other))
                && draws_surfaces()
        }
        // By words, so that a shader whose entry point no longer compiles keeps its test.
        _ => {
            let words: Vec<_> = source
                .text()
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                .filter(|word| !word.is_empty())
                .collect();
            words.windows(2).any(|pair| matches!(pair, ["void", "main" | "mainImage"]))
                && !words.contains(&"gl_Position")
        }
    }
}
