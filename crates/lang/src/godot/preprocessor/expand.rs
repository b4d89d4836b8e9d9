//! Macro expansion. In each pass Godot expands the first use of each macro, in the order of their names.

use shadeloom_source::{Diagnostic, Limit};

use super::{Macro, Outcome, Preprocessor};
use crate::check::MOST_WARNINGS;
use crate::cpp::EXPANDED_TOKENS;
use crate::lex::{Lines, Symbol, Token, TokenKind, lex_with, sym};
use crate::tree::Span;

pub const SEARCHED_TOKENS: Limit = Limit::new("tokens searched again for a gdshader's macros", 1 << 27);

/// Godot's own bound, which also bounds the uses of one macro on one line.
const PASSES: usize = 50;

#[derive(Default)]
pub struct Budget {
    pub included_bytes: usize,
    made: usize,
    searched: usize,
}

impl Preprocessor<'_> {
    pub(super) fn expand_output(&mut self, start: usize) -> Outcome {
        if self.next_use(&self.out.tokens[start..], None).is_some() {
            let mut tokens = self.out.tokens.split_off(start);
            self.expand(&mut tokens)?;
            self.out.tokens.append(&mut tokens);
        }
        Ok(())
    }

    pub(super) fn expand(&mut self, tokens: &mut Vec<Token>) -> Outcome {
        for pass in 1.. {
            let mut last = None;
            while let Some(at) = self.next_use(tokens, last) {
                let name = tokens[at];
                if pass == PASSES {
                    let message =
                        format!("`{}` expands more than {} times on this line", self.text(name), PASSES - 1);
                    return Err(self.error(name.span, message));
                }
                self.budget.searched += tokens.len();
                SEARCHED_TOKENS.check(self.budget.searched).map_err(|fault| self.locate(fault, name.span))?;
                self.expand_use(tokens, at)?;
                last = Some(name.symbol);
            }
            if last.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// The first use of the macro whose name comes next after `last`.
    fn next_use(&self, tokens: &[Token], last: Option<Symbol>) -> Option<usize> {
        let last = last.map_or("", |last| &self.out.symbols[last]);
        let is_use = |token: &Token| token.kind == TokenKind::Word && self.macros.contains_key(&token.symbol);
        let uses = tokens.iter().enumerate().filter(|(_, token)| is_use(token));
        uses.map(|(at, &token)| (self.text(token), at))
            .filter(|&(name, _)| name > last)
            .min()
            .map(|(_, at)| at)
    }

    fn expand_use(&mut self, tokens: &mut Vec<Token>, at: usize) -> Outcome {
        let name = tokens[at];
        let definition = self.macros[&name.symbol].clone();
        let (arguments, length) = match definition.parameters.len() {
            0 => (Vec::new(), 0),
            count => arguments(&tokens[at + 1..])
                .filter(|(arguments, _)| arguments.len() == count)
                .ok_or_else(|| {
                    self.error(
                        name.span,
                        format!("`{}` takes {count} argument(s), all on its line", self.text(name)),
                    )
                })?,
        };
        self.check_argument_names(name, &definition, &arguments);
        let span = name.span.to(tokens[at + length].span);
        let made = self.substitute(&definition, &arguments, span)?;
        let end = at + made.len();
        tokens.splice(at..=at + length, made);
        for edge in [at, end] {
            tokens.get_mut(edge).into_iter().for_each(|token| token.after_space = true);
        }
        Ok(())
    }

    fn substitute(&mut self, definition: &Macro, arguments: &[&[Token]], span: Span) -> Outcome<Vec<Token>> {
        let mut made: Vec<Token> = Vec::with_capacity(definition.body.len());
        let mut pastes = false;
        for token in &definition.body {
            if token.symbol == sym::HASH_HASH {
                pastes = true;
                continue;
            }
            let own = [Token { span, starts_line: false, ..*token }];
            let place = definition.parameters.iter().position(|&parameter| parameter == token.symbol);
            let mut part = place.map_or(&own[..], |place| arguments[place]);
            if std::mem::take(&mut pastes)
                && let Some(left) = made.pop()
            {
                made.extend(self.pasted(left, part[0], span));
                part = &part[1..];
            }
            made.extend(part);
            self.budget.made += part.len();
            EXPANDED_TOKENS.check(self.budget.made).map_err(|fault| self.locate(fault, span))?;
        }
        Ok(made)
    }

    fn pasted(&mut self, left: Token, right: Token, span: Span) -> Vec<Token> {
        let text = format!("{}{}", self.text(left), self.text(right));
        self.budget.made += text.len();
        let mut tokens = lex_with(Lines::Physical, &text, span.source, &mut self.out.symbols);
        tokens.pop();
        tokens.into_iter().map(|token| Token { span, starts_line: false, ..token }).collect()
    }

    /// Godot puts in one argument after another, so a later parameter's name is replaced inside an
    /// earlier argument too. We put them all in at once.
    fn check_argument_names(&mut self, name: Token, definition: &Macro, arguments: &[&[Token]]) {
        if self.out.diagnostics.len() >= MOST_WARNINGS {
            return;
        }
        let clash = arguments.iter().enumerate().find_map(|(place, argument)| {
            let is_replaced = |token: &&Token| {
                (place + 1..arguments.len()).any(|later| {
                    definition.parameters[later] == token.symbol
                        && !matches!(arguments[later], [only] if only.symbol == token.symbol)
                })
            };
            let is_used = || definition.body.iter().any(|token| token.symbol == definition.parameters[place]);
            argument.iter().find(is_replaced).filter(|_| is_used())
        });
        if let Some(&token) = clash {
            let (word, name) = (self.text(token), self.text(name));
            let message = format!("Godot 4.6 takes this `{word}` for the parameter `{word}` of `{name}`");
            let warning =
                Diagnostic::warning("macro-argument", message).with_help("rename the macro's parameter");
            self.out.diagnostics.push(self.locate(warning, token.span));
        }
    }
}

/// The arguments in the next parentheses, none empty, and the number of tokens up to the closing one.
fn arguments(tokens: &[Token]) -> Option<(Vec<&[Token]>, usize)> {
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, token) in tokens.iter().enumerate() {
        match token.symbol {
            sym::LEFT_PAREN => {
                depth += 1;
                start = if depth == 1 { at + 1 } else { start };
            }
            sym::COMMA | sym::RIGHT_PAREN if depth == 1 => {
                arguments.push(Some(&tokens[start..at]).filter(|argument| !argument.is_empty())?);
                start = at + 1;
                if token.symbol == sym::RIGHT_PAREN {
                    return Some((arguments, start));
                }
            }
            sym::RIGHT_PAREN => depth -= 1,
            _ => {}
        }
    }
    None
}
