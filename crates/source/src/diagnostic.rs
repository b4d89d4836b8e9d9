use std::fmt;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::Location;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// One thing to tell the user.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
struct Details {
    severity: Severity,
    code: &'static str,
    message: String,
    file: Option<PathBuf>,
    location: Option<Location>,
    help: Option<String>,
    replacement: Option<String>,
}

impl Diagnostic {
    /// `code` is stable and in kebab case. `message` starts in lower case and has no full stop.
    pub fn new(severity: Severity, code: &'static str, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details {
            severity,
            code,
            message,
            file: None,
            location: None,
            help: None,
            replacement: None,
        }))
    }

    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    pub fn note(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, message)
    }

    /// Says where the fault is, unless that is already known.
    #[must_use]
    pub fn at(mut self, location: impl Into<Option<Location>>) -> Self {
        if self.0.location.is_none() {
            self.0.location = location.into();
        }
        self
    }

    /// Names the file, for a fault that has no line.
    #[must_use]
    pub fn in_file(mut self, path: &Path) -> Self {
        self.0.file.get_or_insert_with(|| path.to_owned());
        self
    }

    #[must_use]
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Offers text to put in place of the location's.
    #[must_use]
    pub fn with_replacement(mut self, text: impl Into<String>) -> Self {
        let text = text.into();
        self.0.help.get_or_insert_with(|| format!("write `{text}`"));
        self.0.replacement = Some(text);
        self
    }

    /// Asks "did you mean" when one of `known` is near `name`.
    #[must_use]
    pub fn suggesting<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(name, known) {
            Some(near) => self.with_help(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    pub fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    pub fn code(&self) -> &'static str {
        self.0.code
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    pub fn file(&self) -> Option<&Path> {
        self.location().map(Location::path).or(self.0.file.as_deref())
    }

    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    pub fn replacement(&self) -> Option<&str> {
        self.0.replacement.as_deref()
    }

    /// The message, its place and its source line, with terminal colours if `styled`.
    pub fn render(&self, styled: bool) -> String {
        let level = match self.severity() {
            Severity::Note => Level::NOTE,
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let mut group = Group::with_title(level.primary_title(on_one_line(self.message())).id(self.code()));
        let path = self.file().map(|path| on_one_line(&path.to_string_lossy()));
        match (self.location(), path) {
            (Some(location), Some(path)) if is_worth_quoting(location) => {
                let line = location.source().line_range(location.line());
                let marked =
                    location.range().start - line.start..location.range().end.min(line.end) - line.start;
                group = group.element(
                    Snippet::source(&location.source().text()[line])
                        .line_start(location.line())
                        .path(path)
                        .annotation(AnnotationKind::Primary.span(marked)),
                );
            }
            (Some(location), Some(path)) => {
                group =
                    group.element(Origin::path(path).line(location.line()).char_column(location.column()));
            }
            (_, Some(path)) => group = group.element(Origin::path(path)),
            (_, None) => {}
        }
        if let Some(help) = self.help() {
            group = group.element(Level::HELP.message(on_one_line(help)));
        }
        let renderer = if styled { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }
}

/// Keeps a name from starting a line of its own, which a CI runner could take for a command.
pub fn on_one_line(text: &str) -> String {
    text.chars()
        .map(|letter| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() })
        .collect()
}

/// A line of megabytes would take long to lay out and tell nothing.
fn is_worth_quoting(location: &Location) -> bool {
    location.source().line_range(location.line()).len() <= 4096
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}

/// Why something could not be done: one diagnostic, or all the errors of a file.
#[derive(Clone, PartialEq)]
pub struct Error(Vec<Diagnostic>);

impl Error {
    /// Fails with the errors among `diagnostics`, if there are any.
    pub fn check<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Result<()> {
        let errors: Vec<_> = diagnostics.into_iter().filter(|found| found.is_error()).cloned().collect();
        if errors.is_empty() { Ok(()) } else { Err(Self(errors)) }
    }

    /// Never empty.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }

    /// Gives a place to each diagnostic that has none.
    #[must_use]
    pub fn at(self, location: &Location) -> Self {
        Self(self.0.into_iter().map(|found| found.at(location.clone())).collect())
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// The known name that `name` is most likely a slip for, if any is close.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let reach = name.len().div_ceil(3).min(4);
    known
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= reach && candidate.len() <= 256)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= reach && distance < name.len())
        .min()
        .map(|(_, candidate)| candidate)
}
