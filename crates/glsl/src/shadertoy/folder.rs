//! Tabs saved as files: `image.glsl`, `common.glsl`, `buffer-a.glsl` and so on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shadeloom_source::{Diagnostic, SHADER_BYTES, Source};

use super::{BUFFERS, COMMON, IMAGE, Tab, Tabs, tab_name};
use crate::channel::{Channel, Feed};
use crate::{ending, file_name, folder_of, is_image};

fn tab_of(path: &Path) -> Option<&'static str> {
    let name = file_name(path);
    tab_name(name.split('.').next()?)
        .filter(|_| matches!(ending(path).as_str(), "glsl" | "frag" | "fs" | "fsh" | "txt"))
}

fn files_in(folder: &Path) -> Result<BTreeMap<&'static str, PathBuf>, Diagnostic> {
    let unreadable =
        |cause| Diagnostic::error("unreadable-file", format!("cannot read {}: {cause}", folder.display()));
    let mut files = BTreeMap::new();
    for entry in std::fs::read_dir(folder.join(".")).map_err(unreadable)? {
        let path = folder.join(entry.map_err(unreadable)?.file_name());
        if let Some(tab) = tab_of(&path)
            && let Some(other) = files.insert(tab, path.clone())
        {
            let message = format!("{} and {} both look like the {tab} tab", other.display(), path.display());
            return Err(Diagnostic::error("ambiguous-tabs", message));
        }
    }
    Ok(files)
}

/// Whether a folder holds an Image tab and some other.
pub fn holds_tabs(folder: &Path) -> bool {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let tabs: Vec<_> = entries.filter_map(|entry| tab_of(&entry.path())).collect();
    tabs.contains(&IMAGE) && tabs.iter().any(|&tab| tab != IMAGE)
}

/// Whether a file is a Common tab, and not just a library of that name.
pub fn is_common(path: &Path) -> bool {
    tab_of(path) == Some(COMMON) && files_in(folder_of(path)).is_ok_and(|files| files.contains_key(IMAGE))
}

/// The Common tab that goes before this file, if the file is a tab and there is one.
pub fn common_of(path: &Path) -> Result<Option<Arc<Source>>, Diagnostic> {
    if tab_of(path).is_none() {
        return Ok(None);
    }
    files_in(folder_of(path))?.get(COMMON).map(|common| Source::read(common, SHADER_BYTES)).transpose()
}

/// The shader that shows `code` as its picture.
pub fn around(code: &Arc<Source>) -> Result<Tabs, Diagnostic> {
    let path = code.path();
    let files = if tab_of(path).is_some() { files_in(folder_of(path))? } else { BTreeMap::new() };
    let buffers: Vec<_> = BUFFERS.into_iter().filter(|name| files.contains_key(name)).collect();
    let mut passes = Vec::new();
    for &name in &buffers {
        passes.push(tab(name, Source::read(&files[name], SHADER_BYTES)?, &buffers));
    }
    passes.push(tab(IMAGE, code.clone(), &buffers));
    Ok(Tabs { path: path.to_owned(), common: common_of(path)?, passes, notes: Vec::new() })
}

impl Tabs {
    pub fn in_folder(folder: &Path) -> Result<Self, Diagnostic> {
        let image = files_in(folder)?.remove(IMAGE).ok_or_else(|| {
            Diagnostic::error("no-image-tab", format!("{} holds no Shadertoy Image tab", folder.display()))
                .with_help("name the tabs image.glsl, common.glsl, buffer-a.glsl and so on")
        })?;
        around(&Source::read(&image, SHADER_BYTES)?)
    }
}

/// The files do not say what their channels read, unless in comments. Channel 0 is then taken to be
/// Buffer A, channel 1 Buffer B and so on, which is how most shaders have them.
fn tab(name: &'static str, code: Arc<Source>, buffers: &[&str]) -> Tab {
    let buffer = |name: &str| buffers.iter().position(|&buffer| buffer == name).map(Feed::Pass);
    let channels = std::array::from_fn(|number| {
        let feed = |text: &str| match tab_name(text) {
            _ if text == "self" => buffer(name),
            Some(tab) => buffer(tab),
            // With spaces and no such file, it is prose.
            None => is_image(text.as_ref())
                .then(|| Feed::beside(code.path(), text))
                .filter(|feed| matches!(feed, Feed::File(_)) || !text.contains(' ')),
        };
        let named = commented_bindings(&code, number)
            .filter_map(feed)
            .min_by_key(|feed| matches!(feed, Feed::Absent(_)));
        named
            .map(Channel::new)
            .or_else(|| Some(Channel { is_guess: true, ..Channel::new(buffer(BUFFERS[number])?) }))
    });
    Tab { name, code, channels }
}

/// From lines such as `// iChannel0: Buffer A`.
fn commented_bindings(code: &Source, channel: usize) -> impl Iterator<Item = &str> {
    let name = format!("iChannel{channel}");
    code.text().lines().filter_map(move |line| {
        let rest = line.trim_start().strip_prefix("//")?.trim_start().strip_prefix(&name)?;
        Some(rest.trim_start().strip_prefix([':', '='])?.trim())
    })
}
