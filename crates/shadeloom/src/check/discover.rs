//! Which files under a folder are checked.

use std::path::{Path, PathBuf};

use shadeloom_source::Diagnostic;
use walkdir::{DirEntry, WalkDir};

use crate::engine::ending;

pub struct File {
    pub path: PathBuf,
    /// It was named, not found in a folder.
    pub is_asked_for: bool,
}

/// The files in the order of `paths` and then of their names, and the folders that could not be read.
pub fn files(paths: &[impl AsRef<Path>]) -> (Vec<File>, Vec<Diagnostic>) {
    let (mut files, mut faults) = (Vec::new(), Vec::new());
    for root in paths.iter().map(AsRef::as_ref) {
        if !root.is_dir() {
            files.push(File { path: root.to_owned(), is_asked_for: true });
            continue;
        }
        for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_searched) {
            match entry {
                Ok(entry) if may_hold_a_shader(entry.path()) => {
                    let path = entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned();
                    files.push(File { path, is_asked_for: false });
                }
                Ok(_) => {}
                Err(cause) => {
                    faults.push(Diagnostic::error("unreadable-file", cause.to_string()).in_file(root))
                }
            }
        }
    }
    (files, faults)
}

/// Not what Godot ignores, nor the folder where Unity keeps other people's packages.
fn is_searched(entry: &DirEntry) -> bool {
    let is_ignored = || {
        entry.path().join(".gdignore").exists()
            || entry.file_name() == "Library" && entry.path().with_file_name("ProjectSettings").is_dir()
    };
    let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
    entry.depth() == 0 || !(is_hidden || entry.file_type().is_dir() && is_ignored())
}

fn may_hold_a_shader(path: &Path) -> bool {
    let kinds = ["gdshader", "tscn", "tres", "shader", "frag", "fs", "fsh", "glsl", "vert", "vs"];
    kinds.contains(&ending(path).as_str()) && path.is_file()
}

pub fn is_resource(kind: &str) -> bool {
    matches!(kind, "tscn" | "tres")
}

/// A library of GLSL is checked where it is included. `#[` starts a Godot compute or raw GLSL file.
pub fn holds_a_shader(kind: &str, text: &str) -> bool {
    match kind {
        "gdshader" | "shader" | "frag" | "vert" => true,
        _ if is_resource(kind) => text.contains("Shader"),
        _ => {
            let has_entry = |line: &str| {
                let mut words =
                    line.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
                words.next() == Some("void") && matches!(words.next(), Some("main" | "mainImage"))
            };
            text.lines().any(has_entry) && !text.lines().any(|line| line.starts_with("#["))
        }
    }
}
