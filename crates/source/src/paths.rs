//! Files as other files name them.

use std::fs;
use std::path::{Component, Path, PathBuf};

/// A file's ending, in lower case and without the dot.
pub fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Without `.` and `..`, which Godot removes by their spelling alone.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => _ = tidied.pop(),
            _ => tidied.push(part),
        }
    }
    tidied
}

/// `relative` under `folder`, if it exists. Projects made on Windows or macOS often name files in
/// another letter case.
pub fn find_file(folder: &Path, relative: &str) -> Option<PathBuf> {
    let exact = tidy(&folder.join(relative));
    if exact.exists() {
        return Some(exact);
    }
    relative.split('/').try_fold(folder.to_owned(), |folder, part| {
        let (exact, wanted) = (tidy(&folder.join(part)), part.to_lowercase());
        if exact.join(".").exists() || exact.exists() {
            return Some(exact);
        }
        let names = fs::read_dir(folder.join(".")).ok()?.flatten().map(|entry| entry.file_name());
        names
            .filter(|name| name.to_string_lossy().to_lowercase() == wanted)
            .min()
            .map(|name| folder.join(name))
    })
}
