//! Moving through the tokens, and finding a place to resume after a fault of syntax.

use shadeloom_source::Diagnostic;

use super::{Checker, Dialect, Parsed, Stop};
use crate::lex::{Symbol, Token, TokenKind, sym};
use crate::tree::Span;

pub(super) struct Cursor {
    tokens: Vec<Token>,
    at: usize,
    last_fault: Option<usize>,
}

impl Cursor {
    pub fn new(tokens: Vec<Token>) -> Self {
        Self { tokens, at: 0, last_fault: None }
    }

    /// Drops every token that has not been read, but for the end.
    pub fn cut_short(&mut self) {
        self.tokens.drain(self.at..self.tokens.len() - 1);
    }

    fn get(&self, position: usize) -> Token {
        self.tokens[position.min(self.tokens.len() - 1)]
    }

    /// Skips the rest of what began at `start`: past a `;` or a block, or up to an enclosing `}`.
    fn skip_statement(&mut self, start: usize) {
        let start = start.min(self.at);
        let count =
            |symbol| self.tokens[start..self.at].iter().filter(|token| token.symbol == symbol).count();
        let mut braces = count(sym::LEFT_BRACE).saturating_sub(count(sym::RIGHT_BRACE));
        let in_for = self.get(start).symbol == sym::FOR;
        let mut header_semicolons = if in_for { 2usize.saturating_sub(count(sym::SEMICOLON)) } else { 0 };
        while self.at + 1 < self.tokens.len() {
            let token = self.tokens[self.at];
            if token.symbol == sym::RIGHT_BRACE && braces == 0 && self.at > start {
                return;
            }
            self.at += 1;
            match token.symbol {
                sym::LEFT_BRACE => braces += 1,
                sym::RIGHT_BRACE if braces > 1 => braces -= 1,
                sym::RIGHT_BRACE if matches!(self.get(self.at).symbol, sym::SEMICOLON | sym::ELSE) => {
                    braces = 0
                }
                sym::RIGHT_BRACE => return,
                sym::SEMICOLON if header_semicolons > 0 => header_semicolons -= 1,
                sym::SEMICOLON if braces == 0 && self.get(self.at).symbol != sym::ELSE => return,
                _ => {}
            }
        }
    }
}

impl<D: Dialect> Checker<D> {
    pub fn peek(&self) -> Token {
        self.peek_at(0)
    }

    pub fn peek_at(&self, ahead: usize) -> Token {
        self.cursor.get(self.cursor.at + ahead)
    }

    /// The last token read.
    pub fn previous(&self) -> Token {
        self.cursor.get(self.cursor.at.saturating_sub(1))
    }

    pub fn position(&self) -> usize {
        self.cursor.at
    }

    pub fn text(&self, token: Token) -> &str {
        &self.symbols[token.symbol]
    }

    pub fn at(&self, symbol: Symbol) -> bool {
        self.peek().symbol == symbol
    }

    pub fn at_end(&self) -> bool {
        self.peek().kind == TokenKind::End
    }

    pub fn advance(&mut self) -> Token {
        let token = self.peek();
        self.cursor.at += usize::from(token.kind != TokenKind::End);
        token
    }

    pub fn eat(&mut self, symbol: Symbol) -> bool {
        let found = self.at(symbol);
        if found {
            self.cursor.at += 1;
        }
        found
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.text(self.peek()) == word && self.eat(self.peek().symbol)
    }

    pub fn expect(&mut self, symbol: Symbol) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{}`", &self.symbols[symbol]))) }
    }

    /// Expects a `;`. If that was only left off the end of a line, nothing is skipped.
    pub fn semicolon(&mut self) -> Parsed<()> {
        self.expect(sym::SEMICOLON).or_else(|stop| if self.peek().starts_line { Ok(()) } else { Err(stop) })
    }

    /// From `start` to the last token read.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.previous().span)
    }

    /// Reports that the next token is not `what`.
    pub fn expected(&mut self, what: &str) -> Stop {
        let found = self.peek();
        let text = self.text(found);
        let message = match found.kind {
            TokenKind::End => format!("expected {what}, but the file ends"),
            TokenKind::Stray if text.starts_with("/*") => "this comment is never closed".into(),
            TokenKind::Stray if text.starts_with('"') => "this string is never closed".into(),
            TokenKind::Stray => {
                let code = text.chars().next().map_or(0, u32::from);
                format!("the character U+{code:04X} cannot be used outside a comment")
            }
            TokenKind::Word if self.is_keyword(found) => {
                format!("expected {what}, found the keyword `{text}`")
            }
            _ => format!("expected {what}, found `{text:.60}`"),
        };
        let mut diagnostic = Diagnostic::error("syntax", message);
        if what == "`;`" && found.starts_line {
            let line = self.module.location(self.previous().span).line();
            diagnostic = diagnostic.with_help(format!("add `;` to the end of line {line}"));
        }
        self.refuse_next(diagnostic)
    }

    /// Reports a fault at the next token, unless that already has one.
    pub fn refuse_next(&mut self, diagnostic: Diagnostic) -> Stop {
        if self.cursor.last_fault.replace(self.cursor.at) != Some(self.cursor.at) {
            self.report_exactly(self.peek().span, diagnostic);
        }
        Stop
    }

    /// Moves past the broken statement or declaration that began at the position `start`.
    pub fn recover(&mut self, start: usize) {
        if !self.at_end() {
            self.cursor.skip_statement(start);
        }
    }

    pub fn is_keyword(&self, token: Token) -> bool {
        let word = self.text(token);
        (sym::IF..=sym::INOUT).contains(&token.symbol)
            || self.dialect.is_reserved(word)
            || self.dialect.built_in_type(word).is_some()
    }

    pub fn is_name(&self, token: Token) -> bool {
        token.kind == TokenKind::Word && !self.is_keyword(token)
    }

    pub fn name(&mut self) -> Parsed<Token> {
        if self.is_name(self.peek()) { Ok(self.advance()) } else { Err(self.expected("a name")) }
    }

    /// Reads one or more items with commas between them, then `close`.
    pub fn list<T>(&mut self, close: Symbol, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while !self.eat(close) {
            if !self.eat(sym::COMMA) {
                return Err(self.expected(&format!("`,` or `{}`", &self.symbols[close])));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}
