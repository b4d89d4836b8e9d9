use std::fmt;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::{Diagnostic, Limit, ending};

pub const SHADER_BYTES: Limit = Limit::new("bytes in a shader file", 16 << 20);
pub const SCENE_BYTES: Limit = Limit::new("bytes in a scene, mesh or image file", 1 << 30);

/// Of GLSL and HLSL files. Only these are included, so that a stranger's shader cannot have other files
/// quoted in its error messages.
pub const SHADER_ENDINGS: [&str; 15] = [
    "glsl", "frag", "vert", "fs", "vs", "fsh", "vsh", "glslinc", "cginc", "hlsl", "hlsli", "cg", "fxh",
    "inc", "h",
];

/// Reads a regular file. Devices and pipes are refused, since they may never end.
pub fn read_bytes(path: &Path, limit: Limit) -> Result<Vec<u8>, Diagnostic> {
    let unreadable = |cause: &dyn fmt::Display| {
        Diagnostic::error("unreadable-file", format!("cannot read {}: {cause}", path.display()))
    };
    let metadata = fs::metadata(path).map_err(|cause| unreadable(&cause))?;
    if !metadata.is_file() {
        return Err(unreadable(&"it is not a regular file"));
    }
    limit.check(metadata.len()).map_err(|refusal| refusal.in_file(path))?;
    fs::read(path).map_err(|cause| unreadable(&cause))
}

/// Errors quote their source, so a link must not pass off some other file as a shader or a scene.
fn refuse_disguise(path: &Path) -> Result<(), Diagnostic> {
    const ENGINE_ENDINGS: [&str; 5] = ["gdshader", "gdshaderinc", "shader", "tres", "tscn"];
    let real = path.canonicalize().map_or_else(|_| ending(path), |real| ending(&real));
    if real == ending(path) || SHADER_ENDINGS.iter().chain(&ENGINE_ENDINGS).any(|&known| known == real) {
        return Ok(());
    }
    let message = format!("cannot read {}: it is a link to a file of another kind", path.display());
    Err(Diagnostic::error("unreadable-file", message))
}

/// A text with `\n` line ends: a whole file, or a piece embedded in one.
pub struct Source {
    path: PathBuf,
    text: String,
    host: Option<Host>,
    line_starts: OnceLock<Vec<usize>>,
}

struct Host {
    source: Arc<Source>,
    anchors: Vec<(usize, usize)>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        let mut text: String = text.into();
        if text.contains('\r') {
            text = text.replace("\r\n", "\n");
        }
        Arc::new(Self { path: path.into(), text, host: None, line_starts: OnceLock::new() })
    }

    pub fn read(path: &Path, limit: Limit) -> Result<Arc<Self>, Diagnostic> {
        refuse_disguise(path)?;
        let bytes = read_bytes(path, limit)?;
        Ok(Self::new(path, encoding_rs::UTF_8.decode(&bytes).0))
    }

    /// Text taken out of `host`, such as a shader in a scene's string. Its locations point into `host`.
    ///
    /// Each anchor pairs an offset in `text` with the same place in `host`. They ascend, the first is
    /// at 0, and a new one is needed wherever the two fall out of step, as after an escape.
    pub fn embedded(host: &Arc<Source>, text: String, anchors: Vec<(usize, usize)>) -> Arc<Self> {
        let path = host.path.clone();
        let host = Some(Host { source: host.clone(), anchors });
        Arc::new(Self { path, text, host, line_starts: OnceLock::new() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is our own text, and not the user's. Such text has a path that starts with `<`.
    pub fn is_built_in(&self) -> bool {
        self.path.as_os_str().as_encoded_bytes().starts_with(b"<")
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        })
    }

    /// The line, counted from 1, that holds a byte offset.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The bytes of a line counted from 1, without its end. Empty past the last line.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let starts = self.line_starts();
        let start = starts.get(line.saturating_sub(1)).copied().unwrap_or(self.text.len());
        start..starts.get(line.max(1)).map_or(self.text.len(), |next| next - 1)
    }

    /// The place of these bytes in the real file.
    pub fn location(self: &Arc<Self>, range: Range<usize>) -> Location {
        let Some(host) = &self.host else {
            let start = self.text.floor_char_boundary(range.start);
            return Location {
                source: self.clone(),
                range: start..self.text.ceil_char_boundary(range.end.max(start)),
            };
        };
        let in_host = |offset: usize| {
            let after = host.anchors.partition_point(|&(own, _)| own <= offset);
            host.anchors[..after].last().map_or(offset, |&(own, theirs)| theirs + (offset - own))
        };
        host.source.location(in_host(range.start)..in_host(range.end))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({})", self.path.display())
    }
}

/// A stretch of a real file.
#[derive(Clone)]
pub struct Location {
    source: Arc<Source>,
    range: Range<usize>,
}

impl Location {
    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    pub fn path(&self) -> &Path {
        self.source.path()
    }

    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.source.line_of(self.range.start)
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> usize {
        let line_start = self.source.line_range(self.line()).start;
        self.source.text[line_start..self.range.start].chars().count() + 1
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range()]
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.range == other.range && self.path() == other.path()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.path().display(), self.line(), self.column())
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
