//! Notices saves. It watches folders, since an editor that saves by renaming replaces the file itself.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use shadeloom_source::Diagnostic;

pub struct Watch {
    watcher: RecommendedWatcher,
    folders: HashSet<PathBuf>,
    files: HashSet<PathBuf>,
}

fn failure(cause: notify::Error) -> Diagnostic {
    Diagnostic::error("cannot-watch", format!("cannot watch for saves: {cause}"))
}

impl Watch {
    /// `changed` gets the paths of every change in the watched folders.
    pub fn new(changed: impl Fn(Vec<PathBuf>) + Send + 'static) -> Result<Self, Diagnostic> {
        let handle = move |event: notify::Result<notify::Event>| match event {
            // Our own reading of the files is an access too.
            Ok(event)
                if !event.kind.is_access()
                    || event.kind == EventKind::Access(AccessKind::Close(AccessMode::Write)) =>
            {
                changed(event.paths);
            }
            _ => {}
        };
        let watcher = notify::recommended_watcher(handle).map_err(failure)?;
        Ok(Self { watcher, folders: HashSet::new(), files: HashSet::new() })
    }

    /// Watches `path` too, and where it leads if it is a link. It need not exist.
    pub fn add(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let as_named =
            folder.canonicalize().ok().zip(path.file_name()).map(|(folder, name)| folder.join(name));
        for file in as_named.into_iter().chain(path.canonicalize()) {
            let folder = if file.is_dir() { &file } else { file.parent().unwrap_or(&file) };
            if self.folders.insert(folder.to_owned()) {
                self.watcher.watch(folder, RecursiveMode::NonRecursive).map_err(failure)?;
            }
            self.files.insert(file);
        }
        Ok(())
    }

    /// Whether `changed` is a watched file, or lies in a folder that is itself the input.
    pub fn concerns(&self, changed: &Path) -> bool {
        changed.ancestors().take(2).any(|path| self.files.contains(path))
    }
}
