//! Defining macros.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use shadeloom_source::Diagnostic;

use super::{Preprocessor, Version};
use crate::lex::{Symbol, Token, TokenKind, sym};
use crate::tree::Span;

pub(super) struct Macro {
    pub definition: Rc<Definition>,
    /// While it is, its own name is left alone.
    pub is_expanding: bool,
    is_predefined: bool,
}

pub(super) struct Definition {
    /// `None` for a macro with no parentheses.
    pub parameters: Option<usize>,
    /// Whether the last parameter is `...`.
    pub is_variadic: bool,
    /// Each token, with its number if it is a parameter.
    pub body: Vec<(Token, Option<usize>)>,
}

impl Definition {
    fn is_same_as(&self, other: &Self) -> bool {
        let text = |&(token, parameter): &(Token, Option<usize>)| (token.symbol, parameter);
        self.parameters == other.parameters && self.body.iter().map(text).eq(other.body.iter().map(text))
    }
}

impl Preprocessor<'_> {
    /// `line` is what follows `#define`.
    pub(super) fn define(&mut self, line: &[Token], span: Span, is_predefined: bool) {
        let Some((name, rest)) = line.split_first().filter(|(name, _)| name.kind == TokenKind::Word) else {
            return self.error(span, "a macro needs a name");
        };
        let Some(definition) = self.definition(rest) else {
            return self
                .error(span, "a macro's parameters are different names, with commas between, then `)`");
        };
        let is_paste =
            |end: Option<&(Token, _)>| end.is_some_and(|(token, _)| token.symbol == sym::HASH_HASH);
        if is_paste(definition.body.first()) || is_paste(definition.body.last()) {
            return self.error(span, "`##` needs something on both sides");
        }
        if self
            .macros
            .get(&name.symbol)
            .is_some_and(|old| !old.is_predefined && !old.definition.is_same_as(&definition))
        {
            let message = format!("the macro `{}` is defined again, differently", self.text(*name));
            self.report(
                Diagnostic::warning("macro-redefined", message).with_help("`#undef` it first"),
                name.span,
            );
        }
        if !is_predefined {
            self.out.macros.push((self.out.symbols.name(name.symbol), name.span));
        }
        self.macros.insert(
            name.symbol,
            Macro { definition: Rc::new(definition), is_expanding: false, is_predefined },
        );
    }

    fn definition(&mut self, tokens: &[Token]) -> Option<Definition> {
        if !tokens.first().is_some_and(|first| first.symbol == sym::LEFT_PAREN && !first.after_space) {
            let body = tokens.iter().map(|&token| (token, None)).collect();
            return Some(Definition { parameters: None, is_variadic: false, body });
        }
        let close = tokens.iter().position(|token| token.symbol == sym::RIGHT_PAREN)?;
        let (mut numbers, mut is_variadic): (FxHashMap<Symbol, usize>, _) = (FxHashMap::default(), false);
        for parameter in tokens[1..close].split(|token| token.symbol == sym::COMMA).filter(|_| close > 1) {
            let name = match parameter {
                _ if is_variadic => return None,
                [name] if name.kind == TokenKind::Word => name.symbol,
                [dots] if dots.symbol == sym::ELLIPSIS => {
                    is_variadic = true;
                    self.out.symbols.intern("__VA_ARGS__")
                }
                _ => return None,
            };
            if numbers.insert(name, numbers.len()).is_some() {
                return None;
            }
        }
        let body =
            tokens[close + 1..].iter().map(|&token| (token, numbers.get(&token.symbol).copied())).collect();
        Some(Definition { parameters: Some(numbers.len()), is_variadic, body })
    }

    pub(super) fn predefine(&mut self, name: &str, body: &str) {
        let line = self.tokens_of(&format!("{name} {body}"), Span::default());
        self.define(&line, Span::default(), true);
    }

    pub(super) fn define_version(&mut self, Version { number, is_es }: Version) {
        let is_first_es = is_es && number == 100;
        self.predefine("__VERSION__", &number.to_string());
        for (name, is_defined) in [
            ("GL_ES", is_es),
            ("GL_FRAGMENT_PRECISION_HIGH", is_es || number >= 130),
            ("GL_core_profile", !is_es && number >= 150),
            ("GL_OES_standard_derivatives", is_first_es),
            ("GL_EXT_shader_texture_lod", is_first_es),
            ("GL_EXT_frag_depth", is_first_es),
        ] {
            if is_defined {
                self.predefine(name, "1");
            } else if let Some(symbol) = self.out.symbols.find(name) {
                self.macros.remove(&symbol);
            }
        }
    }

    /// Answers `defined` and `#ifdef`.
    pub(super) fn ask_after(&mut self, Token { symbol, span, .. }: Token) -> bool {
        let is_defined =
            self.macros.contains_key(&symbol) || symbol == self.words.line || symbol == self.words.file;
        if !is_defined {
            self.out.switches.push((self.out.symbols.name(symbol), span));
        }
        is_defined
    }
}
