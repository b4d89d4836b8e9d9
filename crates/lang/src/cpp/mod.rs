//! The C preprocessor, for GLSL and HLSL.
//!
//! Every token that comes out of a macro has the span of the macro's use. `#line` changes `__LINE__`
//! and `__FILE__` only: diagnostics always name the real file and line.

mod condition;
mod directive;
mod expand;
mod include;
mod macros;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use shadeloom_source::{Diagnostic, Limit, Source};

pub use include::read_include;

use self::directive::Conditional;
use self::expand::Pending;
use self::macros::Macro;
use crate::lex::{Symbol, Symbols, Token, TokenKind, lex, sym};
use crate::tree::{Name, Span};

pub const EXPANDED_TOKENS: Limit = Limit::new("tokens made by macros and includes", 1 << 22);
pub const MACRO_NESTING: Limit =
    Limit::new("levels of nesting in macro arguments and `#if` conditions", 1000);
pub const INCLUDE_NESTING: Limit = Limit::new("levels of nested includes", 100);
pub const INCLUDED_BYTES: Limit = Limit::new("bytes of included files", 64 << 20);

const MOST_DIAGNOSTICS: usize = 100;

/// Finds an included file, given its name and the file that names it. If it fails with less than an
/// error, the file is skipped.
pub type Resolver<'a> = dyn Fn(&str, &Source) -> Result<Arc<Source>, Diagnostic> + 'a;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub dialect: Dialect,
    /// Names and bodies. A name may have parameters: `F(x)`.
    pub defines: &'a [(String, String)],
    pub resolver: &'a Resolver<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// With the version of a file that has no `#version`. Each file is included once only.
    Glsl(Version),
    Hlsl,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub number: u32,
    pub is_es: bool,
}

#[derive(Clone, Debug)]
pub struct Pragma {
    /// What follows `#pragma`, without comments and with macros unexpanded.
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Preprocessed {
    /// Ends with an `End`. After a limit was passed, that is all.
    pub tokens: Vec<Token>,
    pub symbols: Symbols,
    /// The roots, then the included files.
    pub sources: Vec<Arc<Source>>,
    pub pragmas: Vec<Pragma>,
    /// From `#version`.
    pub version: Option<Version>,
    pub diagnostics: Vec<Diagnostic>,
    /// Where each macro was defined.
    pub macros: Vec<(Name, Span)>,
    /// The macros that conditions ask after but nothing defines, each where it is first asked after.
    pub switches: Vec<(Name, Span)>,
    defined: FxHashSet<Symbol>,
}

impl Preprocessed {
    /// Whether a macro was defined at the end.
    pub fn is_defined(&self, name: &str) -> bool {
        self.symbols.find(name).is_some_and(|symbol| self.defined.contains(&symbol))
    }
}

/// Reads `roots`, of which there is at least one, as one text.
pub fn preprocess(roots: &[Arc<Source>], options: Options<'_>) -> Preprocessed {
    let mut out = Preprocessed { sources: roots.to_vec(), ..Preprocessed::default() };
    let [defined, line, file] = ["defined", "__LINE__", "__FILE__"].map(|word| out.symbols.intern(word));
    let mut preprocessor = Preprocessor {
        options,
        out,
        words: Words { defined, line, file },
        files: Vec::new(),
        known_files: FxHashMap::default(),
        once: FxHashSet::default(),
        macros: FxHashMap::default(),
        pending: Vec::new(),
        is_in_condition: false,
        depth: 0,
        expanded: 0,
        included_bytes: 0,
    };
    let outcome = preprocessor.run(roots);
    let Preprocessor { mut out, macros, .. } = preprocessor;
    if let Err(refusal) = outcome {
        out.diagnostics.push(refusal);
        out.tokens.clear();
    }
    let mut settled: FxHashSet<_> = out.macros.iter().map(|(name, _)| name.clone()).collect();
    out.switches.retain(|(name, _)| settled.insert(name.clone()));
    let end = roots.last().map_or(0, |root| root.text().len() as u32);
    out.tokens.push(end_token(Span { source: roots.len() as u32 - 1, start: end, end }));
    Preprocessed { defined: macros.into_keys().collect(), ..out }
}

fn end_token(span: Span) -> Token {
    Token { kind: TokenKind::End, symbol: sym::NOTHING, span, starts_line: true, after_space: true }
}

/// An `Err` ends preprocessing. Lesser faults are reported and passed over.
type Outcome<T = ()> = Result<T, Diagnostic>;

struct Preprocessor<'a> {
    options: Options<'a>,
    out: Preprocessed,
    words: Words,
    /// Those being read, innermost last.
    files: Vec<File>,
    /// The tokens of each file, by its canonical path.
    known_files: FxHashMap<PathBuf, Rc<Vec<Token>>>,
    /// The sources that are not to be included again.
    once: FxHashSet<u32>,
    macros: FxHashMap<Symbol, Macro>,
    /// What comes before the rest of the file, next item last.
    pending: Vec<Pending>,
    is_in_condition: bool,
    depth: usize,
    expanded: usize,
    included_bytes: usize,
}

struct Words {
    defined: Symbol,
    line: Symbol,
    file: Symbol,
}

struct File {
    tokens: Rc<Vec<Token>>,
    at: usize,
    conditionals: Vec<Conditional>,
    /// What `#line` has added to `__LINE__`, and made of `__FILE__`.
    line_shift: i64,
    number: i64,
}

impl File {
    fn new(tokens: Rc<Vec<Token>>) -> Self {
        Self { tokens, at: 0, conditionals: Vec::new(), line_shift: 0, number: 0 }
    }

    fn is_skipping(&self) -> bool {
        self.conditionals.last().is_some_and(|innermost| !innermost.is_active())
    }
}

impl Preprocessor<'_> {
    fn run(&mut self, roots: &[Arc<Source>]) -> Outcome {
        if let Dialect::Glsl(version) = self.options.dialect {
            self.define_version(version);
        }
        self.options.defines.iter().for_each(|(name, body)| self.predefine(name, body));
        for (root, number) in roots.iter().zip(0..) {
            let tokens = Rc::new(lex(root.text(), number, &mut self.out.symbols));
            self.out.tokens.reserve(tokens.len());
            self.remember(root, &tokens);
            self.files = vec![File::new(tokens)];
            while let Some(item) = self.next_expanded()? {
                self.out.tokens.push(item.token);
            }
        }
        Ok(())
    }

    /// The next token of live code, once the directives before it are obeyed. `None` at the root's end.
    fn next_in_file(&mut self) -> Outcome<Option<Token>> {
        while let Some(file) = self.files.last_mut() {
            let token = file.tokens[file.at];
            if token.kind == TokenKind::End {
                for open in std::mem::take(&mut file.conditionals) {
                    self.error(open.span, "this `#if` has no `#endif`");
                }
                if self.files.len() == 1 {
                    break;
                }
                self.files.pop();
            } else if token.symbol == sym::HASH && token.starts_line {
                let (tokens, start) = (file.tokens.clone(), file.at);
                let end = (start + 1..tokens.len()).find(|&at| tokens[at].starts_line).unwrap_or(start + 1);
                file.at = end;
                self.directive(&tokens[start..end])?;
            } else {
                file.at += 1;
                if !file.is_skipping() {
                    return Ok(Some(token));
                }
            }
        }
        Ok(None)
    }

    fn file(&mut self) -> &mut File {
        self.files.last_mut().expect("the root stays open")
    }

    fn text(&self, token: Token) -> &str {
        &self.out.symbols[token.symbol]
    }

    /// With one space wherever the source had any.
    fn spell(&self, tokens: impl IntoIterator<Item = Token>) -> String {
        tokens.into_iter().fold(String::new(), |text, token| {
            let space = if token.after_space && !text.is_empty() { " " } else { "" };
            text + space + self.text(token)
        })
    }

    /// The tokens of text that is in no file.
    fn tokens_of(&mut self, text: &str, span: Span) -> Vec<Token> {
        let mut tokens = lex(text, span.source, &mut self.out.symbols);
        tokens.pop();
        tokens.iter_mut().for_each(|token| (token.span, token.starts_line) = (span, false));
        tokens
    }

    fn locate(&self, diagnostic: Diagnostic, span: Span) -> Diagnostic {
        diagnostic.at(self.out.sources[span.source as usize].location(span.start as usize..span.end as usize))
    }

    fn check(&self, limit: Limit, count: usize, span: Span) -> Outcome {
        limit.check(count).map_err(|refusal| self.locate(refusal, span))
    }

    fn grow(&mut self, tokens: usize, span: Span) -> Outcome {
        self.expanded += tokens;
        self.check(EXPANDED_TOKENS, self.expanded, span)
    }

    fn report(&mut self, diagnostic: Diagnostic, span: Span) {
        let is_first_error =
            || diagnostic.is_error() && !self.out.diagnostics.iter().any(Diagnostic::is_error);
        if self.out.diagnostics.len() < MOST_DIAGNOSTICS || is_first_error() {
            self.out.diagnostics.push(self.locate(diagnostic, span));
        }
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error("preprocessor", message), span);
    }
}
