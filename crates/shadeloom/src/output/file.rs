use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use shadeloom_source::{Diagnostic, Result};
use tempfile::TempPath;

/// Temporary files that an interrupt must not leave behind.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For an interrupt handler. No new file can be started while the result is held.
pub fn remove_unfinished_files() -> impl Sized {
    let paths = unfinished();
    paths.iter().for_each(|path| _ = fs::remove_file(path));
    paths
}

pub fn unwritable(path: &Path, cause: impl Display) -> Diagnostic {
    Diagnostic::error("unwritable-file", format!("cannot write {}: {cause}", path.display()))
}

/// A name that the user did not choose replaces only what shadeloom itself wrote.
pub fn keep_unless_ours(path: &Path, is_ours: bool) -> Result<()> {
    if path.exists() && !is_ours {
        let refusal = unwritable(path, "it is already there, and shadeloom did not make it");
        return Err(refusal.with_help("remove it, or name another output with -o").into());
    }
    Ok(())
}

/// Creates output files, refusing any that is an input.
#[derive(Clone, Default)]
pub struct Outputs {
    inputs: Vec<PathBuf>,
}

impl Outputs {
    pub fn protecting(inputs: &[PathBuf]) -> Self {
        Self { inputs: inputs.iter().filter_map(|input| input.canonicalize().ok()).collect() }
    }

    /// Refuses a path that leads to an input.
    pub fn allows(&self, path: &Path) -> Result<()> {
        if path.canonicalize().is_ok_and(|real| self.inputs.contains(&real)) {
            return Err(unwritable(path, "it is one of the inputs")
                .with_help("choose another name with -o")
                .into());
        }
        Ok(())
    }

    pub fn create(&self, path: &Path) -> Result<OutputFile> {
        self.allows(path)?;
        // Following a link first keeps it a link.
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        OutputFile::create(path, real).map_err(|cause| unwritable(path, cause).into())
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let output = self.create(path)?;
        output.file().write_all(bytes).map_err(|cause| unwritable(path, cause))?;
        output.finish()
    }

    pub fn create_folder(&self, path: &Path) -> Result<()> {
        fs::create_dir_all(path).map_err(|cause| unwritable(path, cause).into())
    }
}

/// A file that takes its name only on [`finish`](Self::finish). Dropped before that, it leaves nothing.
pub struct OutputFile {
    file: File,
    shown: PathBuf,
    real: PathBuf,
    /// `None` for a device or a pipe, which is written directly.
    temporary: Option<TempPath>,
}

impl OutputFile {
    fn create(shown: &Path, real: PathBuf) -> io::Result<Self> {
        let shown = shown.to_owned();
        let existing = fs::metadata(&real).ok();
        match &existing {
            Some(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
            Some(old) if !old.is_file() => {
                return Ok(Self { file: File::create(&real)?, shown, real, temporary: None });
            }
            _ => {}
        }
        let folder = real.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut paths = unfinished();
        let mut builder = tempfile::Builder::new();
        let (file, temporary) =
            builder.prefix(".shadeloom-").make_in(folder, |path| File::create_new(path))?.into_parts();
        paths.push(temporary.to_path_buf());
        existing.map(|old| file.set_permissions(old.permissions())).transpose()?;
        Ok(Self { file, shown, real, temporary: Some(temporary) })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Where another program can write the contents.
    pub fn working_path(&self) -> &Path {
        self.temporary.as_deref().unwrap_or(&self.real)
    }

    pub fn fault(&self, cause: impl Display) -> Diagnostic {
        unwritable(&self.shown, cause)
    }

    pub fn finish(mut self) -> Result<()> {
        let Some(temporary) = self.temporary.take() else { return Ok(()) };
        let mut paths = unfinished();
        paths.retain(|path| **path != *temporary);
        temporary.persist(&self.real).map_err(|failure| self.fault(failure.error).into())
    }
}

impl Drop for OutputFile {
    fn drop(&mut self) {
        if let Some(temporary) = self.temporary.take() {
            unfinished().retain(|path| **path != *temporary);
        }
    }
}
