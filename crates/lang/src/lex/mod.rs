//! The lexer that every dialect shares. It knows no keywords and gives numbers no value.

mod symbol;

pub use symbol::{Symbol, Symbols, sym};

use crate::tree::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or a keyword.
    Word,
    /// C's preprocessing number, which may turn out to be malformed.
    Number,
    /// With its quotes.
    String,
    Punctuation,
    /// A character that starts no token, or a comment or string that never ends.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub symbol: Symbol,
    pub span: Span,
    /// It is the first of its line. A continuation or a block comment does not end a line.
    pub starts_line: bool,
    /// A space, a comment or a line's end comes just before it.
    pub after_space: bool,
}

/// All the tokens of `text`, then an `End`. `source` is its place in [`crate::tree::Module::sources`].
pub fn lex(text: &str, source: u32, symbols: &mut Symbols) -> Vec<Token> {
    lex_with(Lines::Joined, text, source, symbols)
}

/// What ends a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lines {
    /// As in C: not a newline after a backslash or inside a block comment.
    Joined,
    /// As in Godot: every newline. A backslash is a stray token.
    Physical,
}

pub fn lex_with(lines: Lines, text: &str, source: u32, symbols: &mut Symbols) -> Vec<Token> {
    let mut lexer = Lexer { text, at: 0, joins: lines == Lines::Joined };
    let mut tokens = Vec::with_capacity(text.len() / 4 + 1);
    loop {
        let before = lexer.at;
        let starts_line = lexer.skip_space() || tokens.is_empty();
        let start = lexer.at;
        let (kind, known) = lexer.token();
        let symbol = known.unwrap_or_else(|| symbols.intern(&text[start..lexer.at]));
        let span = Span { source, start: start as u32, end: lexer.at as u32 };
        let starts_line = starts_line || kind == TokenKind::End;
        tokens.push(Token { kind, symbol, span, starts_line, after_space: start > before });
        if kind == TokenKind::End {
            return tokens;
        }
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    joins: bool,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Returns whether a line ended.
    fn skip_space(&mut self) -> bool {
        let mut ended_line = false;
        loop {
            self.at += match self.rest() {
                [b'\n', ..] => {
                    ended_line = true;
                    1
                }
                [b' ' | b'\t' | b'\r' | 0x0b | 0x0c, ..] => 1,
                [b'\\', b'\n', ..] if self.joins => 2,
                rest @ [b'/', b'/', ..] => {
                    let ends = |at: usize| rest[at] == b'\n' && !(self.joins && rest[at - 1] == b'\\');
                    (2..rest.len()).find(|&at| ends(at)).unwrap_or(rest.len())
                }
                [b'/', b'*', ..] => match self.text[self.at + 2..].find("*/") {
                    Some(length) => {
                        ended_line |= !self.joins && self.rest()[..length + 4].contains(&b'\n');
                        length + 4
                    }
                    None => return ended_line,
                },
                _ => return ended_line,
            };
        }
    }

    fn token(&mut self) -> (TokenKind, Option<Symbol>) {
        let rest = self.rest();
        let (kind, length, symbol) = match rest {
            [] => (TokenKind::End, 0, Some(sym::NOTHING)),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number_length(rest), None),
            [first, ..] if is_word_byte(*first) => {
                (TokenKind::Word, rest.iter().take_while(|&&byte| is_word_byte(byte)).count(), None)
            }
            [b'"', ..] => {
                let (kind, length) = string(rest);
                (kind, length, None)
            }
            [b'/', b'*', ..] => (TokenKind::Stray, rest.len(), None),
            _ => match punctuation(rest) {
                Some((symbol, length)) => (TokenKind::Punctuation, length, Some(symbol)),
                None => (TokenKind::Stray, self.text.ceil_char_boundary(self.at + 1) - self.at, None),
            },
        };
        self.at += length;
        (kind, symbol)
    }
}

fn number_length(text: &[u8]) -> usize {
    let is_hex = matches!(text, [b'0', b'x' | b'X', ..]);
    let goes_on = |at: usize| match text[at] {
        b'+' | b'-' => !is_hex && matches!(text[at - 1], b'e' | b'E'),
        byte => byte == b'.' || is_word_byte(byte),
    };
    (1..text.len()).find(|&at| !goes_on(at)).unwrap_or(text.len())
}

fn string(text: &[u8]) -> (TokenKind, usize) {
    let mut at = 1;
    loop {
        match &text[at..] {
            [b'"', ..] => return (TokenKind::String, at + 1),
            [] | [b'\n', ..] => return (TokenKind::Stray, at),
            [b'\\', b'"' | b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
}

fn punctuation(text: &[u8]) -> Option<(Symbol, usize)> {
    Some(match text {
        [b'<', b'<', b'=', ..] => (sym::SHIFT_LEFT_ASSIGN, 3),
        [b'>', b'>', b'=', ..] => (sym::SHIFT_RIGHT_ASSIGN, 3),
        [b'.', b'.', b'.', ..] => (sym::ELLIPSIS, 3),
        [b'<', b'<', ..] => (sym::SHIFT_LEFT, 2),
        [b'>', b'>', ..] => (sym::SHIFT_RIGHT, 2),
        [b'+', b'+', ..] => (sym::PLUS_PLUS, 2),
        [b'-', b'-', ..] => (sym::MINUS_MINUS, 2),
        [b'&', b'&', ..] => (sym::AND_AND, 2),
        [b'|', b'|', ..] => (sym::OR_OR, 2),
        [b'^', b'^', ..] => (sym::CARET_CARET, 2),
        [b'#', b'#', ..] => (sym::HASH_HASH, 2),
        [b'<', b'=', ..] => (sym::LESS_EQUAL, 2),
        [b'>', b'=', ..] => (sym::GREATER_EQUAL, 2),
        [b'=', b'=', ..] => (sym::EQUAL, 2),
        [b'!', b'=', ..] => (sym::NOT_EQUAL, 2),
        [b'+', b'=', ..] => (sym::PLUS_ASSIGN, 2),
        [b'-', b'=', ..] => (sym::MINUS_ASSIGN, 2),
        [b'*', b'=', ..] => (sym::STAR_ASSIGN, 2),
        [b'/', b'=', ..] => (sym::SLASH_ASSIGN, 2),
        [b'%', b'=', ..] => (sym::PERCENT_ASSIGN, 2),
        [b'&', b'=', ..] => (sym::AND_ASSIGN, 2),
        [b'|', b'=', ..] => (sym::OR_ASSIGN, 2),
        [b'^', b'=', ..] => (sym::CARET_ASSIGN, 2),
        _ => (single_punctuation(*text.first()?)?, 1),
    })
}

fn single_punctuation(byte: u8) -> Option<Symbol> {
    Some(match byte {
        b'(' => sym::LEFT_PAREN,
        b')' => sym::RIGHT_PAREN,
        b'[' => sym::LEFT_BRACKET,
        b']' => sym::RIGHT_BRACKET,
        b'{' => sym::LEFT_BRACE,
        b'}' => sym::RIGHT_BRACE,
        b',' => sym::COMMA,
        b';' => sym::SEMICOLON,
        b':' => sym::COLON,
        b'?' => sym::QUESTION,
        b'.' => sym::DOT,
        b'#' => sym::HASH,
        b'+' => sym::PLUS,
        b'-' => sym::MINUS,
        b'*' => sym::STAR,
        b'/' => sym::SLASH,
        b'%' => sym::PERCENT,
        b'&' => sym::AND,
        b'|' => sym::OR,
        b'^' => sym::CARET,
        b'~' => sym::TILDE,
        b'!' => sym::BANG,
        b'<' => sym::LESS,
        b'>' => sym::GREATER,
        b'=' => sym::ASSIGN,
        _ => return None,
    })
}
