//! `project.godot`, and the paths that start from it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use shadeloom_source::{Diagnostic, SCENE_BYTES, Source, find_file, tidy};
use walkdir::WalkDir;

use crate::{External, Properties, Value, parser};

/// The project that a file belongs to. A file outside any has Godot's default settings.
#[derive(Debug, Default)]
pub struct Project {
    /// By their full names, such as `rendering/limits/time/time_rollover_secs`.
    pub settings: Properties,
    /// Its `project.godot`.
    pub file: Option<PathBuf>,
    /// What `res://` may mean: the project's folder, or with no project each folder above the file.
    roots: Vec<PathBuf>,
    /// Files by their uids, and images by the hashes in the names of their imported copies.
    aliases: OnceLock<FxHashMap<String, PathBuf>>,
}

/// A `global uniform` as the project declares it.
pub struct ShaderGlobal {
    pub name: String,
    /// The shader's spelling, or `color`, `rect2`, `rect2i`, `transform_2d` or `transform`.
    pub type_name: String,
    /// For a sampler, the texture's path.
    pub value: Option<Value>,
}

impl Project {
    /// Finds the nearest `project.godot`, or Godot 2's `engine.cfg`, above `path`.
    pub fn find(path: &Path) -> Result<Self, Diagnostic> {
        let folders = folders_above(path);
        let is_root = |folder: &&PathBuf| {
            ["project.godot", "engine.cfg"].iter().any(|name| folder.join(name).is_file())
        };
        let Some(root) = folders.iter().find(is_root) else {
            return Ok(Self { roots: folders, ..Self::default() });
        };
        let file = Some(root.join("project.godot")).filter(|file| file.is_file());
        let settings =
            file.as_ref().map(|file| parser::settings(&Source::read(file, SCENE_BYTES)?)).transpose()?;
        Ok(Self {
            settings: settings.unwrap_or_default(),
            file,
            roots: vec![root.clone()],
            aliases: OnceLock::new(),
        })
    }

    pub fn shader_globals(&self) -> Result<Vec<ShaderGlobal>, Diagnostic> {
        let global = |(name, declaration): (&str, &Value)| {
            let declaration = declaration.dictionary()?;
            let type_name = declaration.text("type", "")?.to_owned();
            Ok(ShaderGlobal { name: name.to_owned(), type_name, value: declaration.get("value").cloned() })
        };
        self.settings.under("shader_globals/").map(global).collect()
    }

    /// The file that `path` names when it is written in the file `from`, if there is one.
    pub fn resolve(&self, path: &str, from: &Path) -> Option<PathBuf> {
        if let Some(alias) = import_hash(path).or(path.starts_with("uid://").then_some(path)) {
            return self.aliases.get_or_init(|| self.scan_aliases()).get(alias).cloned();
        }
        let path = path.replace('\\', "/");
        match path.strip_prefix("res://") {
            Some(rest) => self.roots.iter().find_map(|root| find_file(root, rest.trim_start_matches('/'))),
            None => find_file(from.parent()?, &path),
        }
    }

    /// As in Godot, a known uid wins over the path. The project is searched only when the two disagree.
    pub(crate) fn locate(&self, external: &External) -> Result<PathBuf, Diagnostic> {
        let from = external.location.path();
        let by_path = self.resolve(&external.path, from);
        let agrees =
            |uid: &str| by_path.as_deref().is_some_and(|path| uid_of(path).is_none_or(|own| own == uid));
        let by_uid =
            external.uid.as_deref().filter(|uid| !agrees(uid)).and_then(|uid| self.resolve(uid, from));
        by_uid.or(by_path).ok_or_else(|| {
            let fault = Diagnostic::error("missing-resource", format!("`{}` does not exist", external.path));
            let fault = fault.at(external.location.clone());
            if self.file.is_some() {
                fault
            } else {
                fault.with_help("no folder above this file has a project.godot")
            }
        })
    }

    fn scan_aliases(&self) -> FxHashMap<String, PathBuf> {
        let Some(root) = self.roots.first().filter(|_| self.file.is_some()) else {
            return FxHashMap::default();
        };
        let is_seen = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        WalkDir::new(root.join("."))
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_seen)
            .flatten()
            .filter_map(|entry| {
                let path = tidy(entry.path());
                let owner = match crate::ending(&path).as_str() {
                    "uid" | "import" => path.with_extension(""),
                    "tres" | "tscn" => path.clone(),
                    _ => return None,
                };
                let head = head_of(&path)?;
                let aliases = [uid_in(&head), head.split('"').find_map(import_hash)];
                Some(aliases.map(|alias| Some((alias?.to_owned(), owner.clone()))))
            })
            .flatten()
            .flatten()
            .collect()
    }
}

/// Nearest first, and relative to the working folder where they lie inside it, for short messages.
fn folders_above(path: &Path) -> Vec<PathBuf> {
    let absolute = tidy(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    let here = std::env::current_dir().ok().filter(|_| path.is_relative());
    let shortened = |folder: &Path| {
        here.as_ref().and_then(|here| folder.strip_prefix(here).ok()).unwrap_or(folder).to_owned()
    };
    absolute.ancestors().skip(1).map(shortened).collect()
}

fn uid_of(file: &Path) -> Option<String> {
    let head = match crate::ending(file).as_str() {
        "tres" | "tscn" => head_of(file),
        _ => ["import", "uid"].iter().find_map(|ending| head_of(&file.with_added_extension(ending))),
    };
    uid_in(&head?).map(str::to_owned)
}

/// The first section of a text resource, an `.import` file or a `.uid` file.
fn head_of(path: &Path) -> Option<String> {
    let mut start = Vec::new();
    File::open(Some(path).filter(|path| path.is_file())?).ok()?.take(1024).read_to_end(&mut start).ok()?;
    String::from_utf8_lossy(&start).split("\n[").next().map(str::to_owned)
}

fn uid_in(head: &str) -> Option<&str> {
    head[head.find("uid://")?..].split(['"', '\r', '\n', ' ']).next()
}

/// The hash in a path such as `res://.godot/imported/icon.svg-218a8f2b.s3tc.ctex`.
fn import_hash(path: &str) -> Option<&str> {
    path.strip_prefix("res://.godot/imported/")?.rsplit('-').next()?.split('.').next()
}
