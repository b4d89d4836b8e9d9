//! Lines that start with `#`.

use shadeloom_source::Diagnostic;

use super::condition::{self, integer};
use super::expand::Item;
use super::{Dialect, Outcome, Pragma, Preprocessor, Version};
use crate::lex::{Token, TokenKind};
use crate::tree::Span;

const DIRECTIVES: [&str; 15] = [
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "define",
    "undef",
    "include",
    "pragma",
    "line",
    "error",
    "warning",
    "version",
    "extension",
];

/// An `#if` whose `#endif` is still to come.
pub(super) struct Conditional {
    pub span: Span,
    progress: Progress,
    has_else: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    /// No condition has held yet.
    Seeking,
    Active,
    /// A part was taken, or all of it is in skipped code.
    Done,
}

impl Conditional {
    pub fn is_active(&self) -> bool {
        self.progress == Progress::Active
    }
}

impl Preprocessor<'_> {
    /// `line` starts with the `#`.
    pub(super) fn directive(&mut self, line: &[Token]) -> Outcome {
        let [hash, name, rest @ ..] = line else { return Ok(()) };
        let span = Span { end: rest.last().unwrap_or(name).span.end, ..hash.span };
        let name = self.out.symbols.name(name.symbol);
        let is_skipping = self.file().is_skipping();
        match &*name {
            "if" | "ifdef" | "ifndef" => {
                let progress = if is_skipping { Progress::Done } else { self.test(&name, rest, span)? };
                self.file().conditionals.push(Conditional { span, progress, has_else: false });
            }
            "elif" | "else" | "endif" => self.next_part(&name, rest, span)?,
            _ if is_skipping => {}
            "define" => self.define(rest, span, false),
            "undef" => {
                if let Some(name) = self.macro_name("undef", rest, span) {
                    self.macros.remove(&name.symbol);
                }
            }
            "include" => self.include(rest, span)?,
            "pragma" => self.pragma(rest, span)?,
            "line" => self.line(rest, span)?,
            "error" => self.error(span, format!("#error {}", self.spell(rest.iter().copied()))),
            "warning" => {
                let message = format!("#warning {}", self.spell(rest.iter().copied()));
                self.report(Diagnostic::warning("preprocessor", message), span);
            }
            "version" if self.options.dialect != Dialect::Hlsl => self.version(rest, span),
            // What an extension adds is either always there or reported where it is used.
            "extension" if self.options.dialect != Dialect::Hlsl => {}
            _ => {
                let unknown = Diagnostic::error("preprocessor", format!("there is no directive `#{name}`"));
                self.report(unknown.suggesting(&name, DIRECTIVES), span);
            }
        }
        Ok(())
    }

    fn macro_name(&mut self, directive: &str, rest: &[Token], span: Span) -> Option<Token> {
        let name = rest.first().copied().filter(|name| name.kind == TokenKind::Word);
        if name.is_none() {
            self.error(span, format!("`#{directive}` takes a macro's name"));
        }
        name
    }

    fn test(&mut self, directive: &str, rest: &[Token], span: Span) -> Outcome<Progress> {
        let holds = if let "if" | "elif" = directive {
            self.is_in_condition = true;
            let tokens = self.expand_line(rest, span)?;
            self.is_in_condition = false;
            condition::evaluate(&tokens, &self.out.symbols).unwrap_or_else(|fault| {
                self.report(fault, span);
                false
            })
        } else {
            self.macro_name(directive, rest, span)
                .is_some_and(|name| self.ask_after(name) == (directive == "ifdef"))
        };
        Ok(if holds { Progress::Active } else { Progress::Seeking })
    }

    fn next_part(&mut self, directive: &str, rest: &[Token], span: Span) -> Outcome {
        let Some(mut open) = self.file().conditionals.pop() else {
            self.error(span, format!("this `#{directive}` has no `#if`"));
            return Ok(());
        };
        if directive == "endif" {
            return Ok(());
        }
        if open.has_else {
            self.error(span, format!("`#{directive}` cannot come after `#else`"));
        }
        open.has_else |= directive == "else";
        open.progress = match open.progress {
            Progress::Seeking if directive == "else" => Progress::Active,
            Progress::Seeking => self.test(directive, rest, span)?,
            Progress::Active | Progress::Done => Progress::Done,
        };
        self.file().conditionals.push(open);
        Ok(())
    }

    pub(super) fn expand_line(&mut self, line: &[Token], span: Span) -> Outcome<Vec<Token>> {
        let items: Vec<_> = line.iter().copied().map(Item::from).collect();
        Ok(self.expand_alone(&items, span)?.into_iter().map(|item| item.token).collect())
    }

    fn pragma(&mut self, rest: &[Token], span: Span) -> Outcome {
        match rest.first().map(|&first| self.text(first)) {
            Some("once") => _ = self.once.insert(span.source),
            Some("include") if self.options.dialect != Dialect::Hlsl => self.include(&rest[1..], span)?,
            _ => self.out.pragmas.push(Pragma { text: self.spell(rest.iter().copied()), span }),
        }
        Ok(())
    }

    fn line(&mut self, rest: &[Token], span: Span) -> Outcome {
        let tokens = self.expand_line(rest, span)?;
        let number = |place: usize| {
            integer(self.text(*tokens.get(place)?)).filter(|&number| number <= i32::MAX.into())
        };
        let (Some(line), file) = (number(0), number(1)) else {
            self.error(span, "`#line` takes a line number");
            return Ok(());
        };
        self.file().line_shift = line - (self.line_of(span) + 1);
        self.file().number = file.unwrap_or(self.file().number);
        Ok(())
    }

    fn version(&mut self, rest: &[Token], span: Span) {
        let words: Vec<_> = rest.iter().map(|&token| self.text(token)).collect();
        let is_es = match words[..] {
            ["100"] | ["300" | "310" | "320", "es"] => Some(true),
            ["110" | "120" | "130" | "140"] => Some(false),
            ["150" | "330" | "400" | "410" | "420" | "430" | "440" | "450" | "460", ref profile @ ..] => {
                matches!(profile, [] | ["core" | "compatibility"]).then_some(false)
            }
            _ => None,
        };
        let Some((is_es, number)) = is_es.zip(words.first().and_then(|number| number.parse().ok())) else {
            let unknown =
                Diagnostic::error("preprocessor", format!("there is no GLSL version `{}`", words.join(" ")));
            return self
                .report(unknown.with_help("the usual ones are `100`, `300 es`, `120` and `330`"), span);
        };
        if self.out.version.is_some() {
            return self.error(span, "a shader has one `#version` only");
        }
        self.out.version = Some(Version { number, is_es });
        self.define_version(Version { number, is_es });
    }
}
