//! Godot's preprocessor. Unlike C's it works a line at a time, and stops at its first error.

mod condition;
mod directives;
mod expand;

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use shadeloom_source::{Diagnostic, Source};

use super::Options;
use crate::lex::{Lines, Symbol, Symbols, Token, TokenKind, lex_with, sym};
use crate::tree::{Name, Span};

#[derive(Clone, Default)]
pub struct Preprocessed {
    pub tokens: Vec<Token>,
    pub symbols: Symbols,
    pub sources: Vec<Arc<Source>>,
    pub macros: Vec<(Name, Span)>,
    pub diagnostics: Vec<Diagnostic>,
}

/// We judge as Forward+ does.
const BUILT_IN_MACROS: [(&str, &str); 4] = [
    ("CURRENT_RENDERER", "2"),
    ("RENDERER_COMPATIBILITY", "0"),
    ("RENDERER_MOBILE", "1"),
    ("RENDERER_FORWARD_PLUS", "2"),
];

pub fn preprocess(source: &Arc<Source>, options: &Options) -> Preprocessed {
    let mut preprocessor = Preprocessor {
        options,
        out: Preprocessed::default(),
        macros: FxHashMap::default(),
        included: FxHashSet::default(),
        open_files: Vec::new(),
        is_disabled: false,
        budget: expand::Budget::default(),
    };
    let defines = options.defines.iter().map(|(name, body)| (name.as_str(), body.as_str()));
    for (name, body) in BUILT_IN_MACROS.into_iter().chain(defines) {
        let mut body = lex_with(Lines::Physical, body, 0, &mut preprocessor.out.symbols);
        body.pop();
        let name = preprocessor.out.symbols.intern(name);
        preprocessor.macros.insert(name, Rc::new(Macro { parameters: Vec::new(), body }));
    }
    let outcome = preprocessor.file(source.clone());
    let mut out = preprocessor.out;
    match outcome {
        Ok(end) => out.tokens.push(end),
        Err(fault) => out.diagnostics.insert(0, fault),
    }
    if out.sources.iter().any(|source| source.text().contains("dus_")) {
        rename_dus(&mut out);
    }
    out
}

/// Godot reads `dus_` in a name as `_`.
fn rename_dus(out: &mut Preprocessed) {
    for token in out.tokens.iter_mut().filter(|token| token.kind == TokenKind::Word) {
        if out.symbols[token.symbol].contains("dus_") {
            token.symbol = out.symbols.intern(&out.symbols[token.symbol].replace("dus_", "_"));
        }
    }
}

type Outcome<T = ()> = Result<T, Diagnostic>;

struct Macro {
    parameters: Vec<Symbol>,
    body: Vec<Token>,
}

struct Preprocessor<'a> {
    options: &'a Options<'a>,
    out: Preprocessed,
    macros: FxHashMap<Symbol, Rc<Macro>>,
    included: FxHashSet<PathBuf>,
    /// The sources being read, outermost first.
    open_files: Vec<Arc<Source>>,
    is_disabled: bool,
    budget: expand::Budget,
}

struct File {
    source: Arc<Source>,
    tokens: Vec<Token>,
    at: usize,
    branches: Vec<directives::Branch>,
}

impl File {
    fn peek(&self) -> Token {
        self.tokens[self.at]
    }

    fn line(&mut self) -> &[Token] {
        let start = self.at;
        self.at += 1 + self.tokens[start + 1..].iter().take_while(|token| !token.starts_line).count();
        &self.tokens[start..self.at]
    }

    /// A directive's line and those that backslashes join to it, without the backslashes.
    fn directive(&mut self) -> Vec<Token> {
        let mut tokens = self.line().to_vec();
        while tokens
            .pop_if(|last| self.source.text()[last.span.start as usize..].starts_with("\\\n"))
            .is_some()
            && self.peek().kind != TokenKind::End
            && !self.follows_blank_line()
        {
            tokens.extend(self.line());
        }
        tokens
    }

    fn follows_blank_line(&self) -> bool {
        let between = self.tokens[self.at - 1].span.end as usize..self.peek().span.start as usize;
        self.source.text()[between].matches('\n').nth(1).is_some()
    }
}

impl Preprocessor<'_> {
    /// Adds a file's tokens to the output, and returns its `End`.
    fn file(&mut self, source: Arc<Source>) -> Outcome<Token> {
        let tokens =
            lex_with(Lines::Physical, source.text(), self.out.sources.len() as u32, &mut self.out.symbols);
        self.out.sources.push(source.clone());
        self.out.tokens.reserve(tokens.len());
        self.check_comments(&source, &tokens)?;
        self.check_strings(&tokens)?;
        self.open_files.push(source.clone());
        let mut file = File { source, tokens, at: 0, branches: Vec::new() };
        // Macros are expanded at the end of each plain line, in all the text since the last one. So a
        // `#define` straight after an `#include` applies to the included text.
        let mut expanded = self.out.tokens.len();
        while file.peek().kind != TokenKind::End {
            if self.is_disabled {
                self.out.tokens.extend(file.line());
                continue;
            }
            if file.peek().symbol == sym::HASH {
                self.directive(&mut file)?;
                if !file.follows_blank_line() && file.peek().kind != TokenKind::End {
                    continue;
                }
            } else {
                self.plain_line(file.line())?;
            }
            self.expand_output(expanded)?;
            expanded = self.out.tokens.len();
        }
        if !file.branches.is_empty() && !self.is_disabled {
            return Err(self.error(file.peek().span, "an `#if` has no `#endif`"));
        }
        self.open_files.pop();
        Ok(file.peek())
    }

    fn check_comments(&self, source: &Source, tokens: &[Token]) -> Outcome {
        for token in tokens.iter().filter(|token| token.symbol == sym::STAR || token.kind == TokenKind::Stray)
        {
            match &source.text().as_bytes()[token.span.start as usize..] {
                [b'*', b'/', ..] => {
                    return Err(
                        self.error(token.span, "Godot's editor rejects a `*/` that closes no comment")
                    );
                }
                [b'/', b'*', ..] => {
                    return Err(
                        self.error(token.span, "Godot's editor rejects a comment that is never closed")
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// When it removes comments, Godot takes every quote, even after a backslash, for an end of a string.
    fn check_strings(&self, tokens: &[Token]) -> Outcome {
        let mut is_inside = false;
        for &token in tokens.iter().filter(|token| token.kind == TokenKind::String) {
            for piece in self.text(token).split('"').skip(1) {
                is_inside = !is_inside;
                if !is_inside && piece.contains("//") {
                    let message =
                        r#"Godot takes a `//` in a string for a comment once a `\"` has gone before"#;
                    return Err(self.error(token.span, message));
                }
            }
        }
        Ok(())
    }

    fn has_hash(&self, token: Token) -> bool {
        matches!(token.symbol, sym::HASH | sym::HASH_HASH)
            || token.kind == TokenKind::String && self.text(token).contains('#')
    }

    fn plain_line(&mut self, line: &[Token]) -> Outcome {
        if let Some(hash) = line.iter().find(|&&token| self.has_hash(token)) {
            return Err(self.error(hash.span, "Godot's editor takes `#` only at the start of a directive"));
        }
        self.out.tokens.extend(line);
        Ok(())
    }

    fn text(&self, token: Token) -> &str {
        &self.out.symbols[token.symbol]
    }

    fn locate(&self, diagnostic: Diagnostic, span: Span) -> Diagnostic {
        diagnostic.at(self.out.sources[span.source as usize].location(span.start as usize..span.end as usize))
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::error("preprocessor", message), span)
    }
}
