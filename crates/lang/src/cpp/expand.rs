//! Expanding macros.

use super::macros::Definition;
use super::{MACRO_NESTING, Outcome, Preprocessor};
use crate::lex::{Symbol, Token, TokenKind, sym};
use crate::tree::Span;

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub token: Token,
    /// It was met inside its own macro, so it is never expanded.
    is_final: bool,
}

impl From<Token> for Item {
    fn from(token: Token) -> Self {
        Self { token, is_final: false }
    }
}

pub(super) enum Pending {
    Item(Item),
    EndOfMacro(Symbol),
    /// The end of tokens that are expanded by themselves.
    Barrier,
}

impl Preprocessor<'_> {
    /// `None` at a barrier or at the root's end.
    fn next_unexpanded(&mut self) -> Outcome<Option<Item>> {
        loop {
            match self.pending.pop() {
                Some(Pending::Item(mut item)) => {
                    item.is_final |=
                        self.macros.get(&item.token.symbol).is_some_and(|found| found.is_expanding);
                    return Ok(Some(item));
                }
                Some(Pending::EndOfMacro(name)) => self.set_expanding(name, false),
                Some(Pending::Barrier) => {
                    self.pending.push(Pending::Barrier);
                    return Ok(None);
                }
                None => return Ok(self.next_in_file()?.map(Item::from)),
            }
        }
    }

    fn set_expanding(&mut self, name: Symbol, is_expanding: bool) {
        self.macros.entry(name).and_modify(|found| found.is_expanding = is_expanding);
    }

    fn next_if(&mut self, is_wanted: impl Fn(Token) -> bool) -> Outcome<Option<Token>> {
        match self.next_unexpanded()? {
            Some(item) if is_wanted(item.token) => return Ok(Some(item.token)),
            other => self.pending.extend(other.map(Pending::Item)),
        }
        Ok(None)
    }

    pub(super) fn next_expanded(&mut self) -> Outcome<Option<Item>> {
        while let Some(item) = self.next_unexpanded()? {
            let Item { token, is_final } = item;
            if token.kind != TokenKind::Word || is_final {
                return Ok(Some(item));
            }
            let Some(definition) = self.macros.get(&token.symbol).map(|found| found.definition.clone())
            else {
                return Ok(Some(self.built_in(token)?.into()));
            };
            if definition.parameters.is_none() {
                self.replace(token, token.span, &definition, &[])?;
            } else if self.next_if(|next| next.symbol == sym::LEFT_PAREN)?.is_none() {
                return Ok(Some(item));
            } else if let Some((arguments, span)) = self.arguments(token, &definition)? {
                self.replace(token, span, &definition, &arguments)?;
            }
        }
        Ok(None)
    }

    /// The value of `__LINE__`, `__FILE__` or `defined`. Any other word is itself.
    fn built_in(&mut self, word: Token) -> Outcome<Token> {
        let value = if word.symbol == self.words.line {
            self.line_of(word.span) + self.file().line_shift
        } else if word.symbol == self.words.file {
            self.file().number
        } else if word.symbol == self.words.defined && self.is_in_condition {
            let is_open = self.next_if(|next| next.symbol == sym::LEFT_PAREN)?.is_some();
            let name = self.next_if(|next| next.kind == TokenKind::Word)?;
            if name.is_none() || (is_open && self.next_if(|next| next.symbol == sym::RIGHT_PAREN)?.is_none())
            {
                self.error(word.span, "`defined` takes a macro's name");
            }
            name.is_some_and(|name| self.ask_after(name)).into()
        } else {
            return Ok(word);
        };
        Ok(Token { kind: TokenKind::Number, symbol: self.out.symbols.intern(&value.to_string()), ..word })
    }

    pub(super) fn line_of(&self, span: Span) -> i64 {
        self.out.sources[span.source as usize].line_of(span.start as usize) as i64
    }

    /// Reads up to the closing parenthesis. Gives the span of the whole use too.
    fn arguments(&mut self, name: Token, definition: &Definition) -> Outcome<Option<(Vec<Vec<Item>>, Span)>> {
        let wanted = definition.parameters.unwrap_or(0);
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
        let close = loop {
            let Some(item) = self.next_unexpanded()? else {
                self.error(
                    name.span,
                    format!("the arguments of the macro `{}` have no closing `)`", self.text(name)),
                );
                return Ok(None);
            };
            self.grow(1, name.span)?;
            match item.token.symbol {
                sym::RIGHT_PAREN if depth == 0 => break item.token.span,
                sym::COMMA if depth == 0 && !(definition.is_variadic && arguments.len() + 1 == wanted) => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                sym::LEFT_PAREN => depth += 1,
                sym::RIGHT_PAREN => depth -= 1,
                _ => {}
            }
            argument.push(item);
        };
        if wanted > 0 || !arguments.is_empty() || !argument.is_empty() {
            arguments.push(argument);
        }
        if definition.is_variadic && arguments.len() + 1 == wanted {
            arguments.push(Vec::new());
        }
        let end = if close.source == name.span.source { close.end.max(name.span.end) } else { name.span.end };
        let span = Span { end, ..name.span };
        if arguments.len() != wanted {
            let noun = if wanted == 1 { "argument" } else { "arguments" };
            self.error(
                span,
                format!("the macro `{}` takes {wanted} {noun}, not {}", self.text(name), arguments.len()),
            );
            arguments.resize(wanted, Vec::new());
        }
        Ok(Some((arguments, span)))
    }

    /// Expands tokens without reading past them.
    pub(super) fn expand_alone(&mut self, items: &[Item], span: Span) -> Outcome<Vec<Item>> {
        self.depth += 1;
        self.check(MACRO_NESTING, self.depth, span)?;
        self.pending.push(Pending::Barrier);
        self.pending.extend(items.iter().rev().copied().map(Pending::Item));
        let mut expanded = Vec::new();
        while let Some(item) = self.next_expanded()? {
            expanded.push(item);
        }
        self.pending.pop();
        self.depth -= 1;
        Ok(expanded)
    }

    /// Puts a macro's body, with its arguments filled in, next in line.
    fn replace(
        &mut self,
        name: Token,
        span: Span,
        definition: &Definition,
        arguments: &[Vec<Item>],
    ) -> Outcome {
        let mut expanded: Vec<Option<Vec<Item>>> = vec![None; arguments.len()];
        let mut result: Vec<Item> = Vec::new();
        // Where the left operand of a `##` starts. An empty argument has no token to paste.
        let (mut operand, mut is_pasting) = (0, false);
        let mut rest = &definition.body[..];
        while let Some(&(token, parameter)) = rest.split_off_first() {
            let start = result.len();
            let next = rest.first();
            match (parameter, next) {
                _ if token.symbol == sym::HASH_HASH => {
                    is_pasting = true;
                    continue;
                }
                (None, Some(&(_, Some(number)))) if token.symbol == sym::HASH => {
                    rest = &rest[1..];
                    result.push(self.quoted(&arguments[number], token)?.into());
                }
                (None, _) => result.push(token.into()),
                (Some(number), _)
                    if is_pasting || next.is_some_and(|(next, _)| next.symbol == sym::HASH_HASH) =>
                {
                    result.extend(&arguments[number]);
                }
                (Some(number), _) => {
                    if expanded[number].is_none() {
                        expanded[number] = Some(self.expand_alone(&arguments[number], span)?);
                    }
                    result.extend(expanded[number].iter().flatten());
                }
            }
            self.grow(1.max(result.len() - start), span)?;
            if !std::mem::take(&mut is_pasting) {
                operand = start;
            } else if operand < start && start < result.len() {
                let pasted = self.pasted(result[start - 1].token, result[start].token, span)?;
                result.splice(start - 1..=start, pasted.into_iter().map(Item::from));
            }
        }
        self.push_expansion(name, span, result);
        Ok(())
    }

    fn push_expansion(&mut self, name: Token, span: Span, mut items: Vec<Item>) {
        items.iter_mut().for_each(|item| item.token.span = span);
        if let Some(first) = items.first_mut() {
            first.token.after_space = name.after_space;
        }
        self.set_expanding(name.symbol, true);
        self.pending.push(Pending::EndOfMacro(name.symbol));
        self.pending.extend(items.into_iter().rev().map(Pending::Item));
    }

    /// Two tokens that do not make one stay two, as shader compilers let them.
    fn pasted(&mut self, left: Token, right: Token, span: Span) -> Outcome<Vec<Token>> {
        let text = [self.text(left), self.text(right)].concat();
        self.grow(text.len() / 8, span)?;
        Ok(self.tokens_of(&text, span))
    }

    fn quoted(&mut self, argument: &[Item], hash: Token) -> Outcome<Token> {
        self.grow(argument.iter().map(|item| self.text(item.token).len()).sum(), hash.span)?;
        let text =
            self.spell(argument.iter().map(|item| item.token)).replace('\\', "\\\\").replace('"', "\\\"");
        Ok(Token { kind: TokenKind::String, symbol: self.out.symbols.intern(&format!("\"{text}\"")), ..hash })
    }
}
