//! The integer expressions of `#if`.

use shadeloom_source::Diagnostic;

use super::{MACRO_NESTING, Outcome};
use crate::lex::{Symbol, Symbols, Token, TokenKind, sym};

/// `tokens` have had their macros expanded. A name that is left counts as 0.
pub(super) fn evaluate(tokens: &[Token], symbols: &Symbols) -> Outcome<bool> {
    let mut reader = Reader { rest: tokens, symbols, depth: 0 };
    let value = reader.conditional()?;
    if !reader.rest.is_empty() {
        return Err(reader.expected("an operator"));
    }
    value
        .map(|value| value != 0)
        .ok_or_else(|| Diagnostic::error("preprocessor", "this condition divides by zero"))
}

pub(super) fn integer(text: &str) -> Option<i64> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&digits[2..], 16),
        [b'0', _, ..] => (digits, 8),
        _ => (digits, 10),
    };
    i64::from_str_radix(digits, radix).ok()
}

/// `None` comes of dividing by zero, which is a fault only if the value is needed.
type Number = Option<i64>;

struct Reader<'a> {
    rest: &'a [Token],
    symbols: &'a Symbols,
    depth: usize,
}

impl Reader<'_> {
    fn expected(&self, what: &str) -> Diagnostic {
        let found =
            self.rest.first().map_or("its end".into(), |token| format!("`{}`", &self.symbols[token.symbol]));
        Diagnostic::error("preprocessor", format!("expected {what} in this condition, but found {found}"))
    }

    fn take(&mut self, symbol: Symbol) -> bool {
        self.rest.first().is_some_and(|token| token.symbol == symbol) && self.rest.split_off_first().is_some()
    }

    fn expect(&mut self, symbol: Symbol) -> Outcome {
        if self.take(symbol) { Ok(()) } else { Err(self.expected(&format!("`{}`", &self.symbols[symbol]))) }
    }

    fn nested(&mut self, read: fn(&mut Self) -> Outcome<Number>) -> Outcome<Number> {
        self.depth += 1;
        MACRO_NESTING.check(self.depth)?;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn conditional(&mut self) -> Outcome<Number> {
        let condition = self.binary(0)?;
        if !self.take(sym::QUESTION) {
            return Ok(condition);
        }
        let then = self.nested(Self::conditional)?;
        self.expect(sym::COLON)?;
        let otherwise = self.nested(Self::conditional)?;
        Ok(condition.and_then(|holds| if holds != 0 { then } else { otherwise }))
    }

    fn binary(&mut self, loosest: usize) -> Outcome<Number> {
        let mut left = self.unary()?;
        while let Some(&Token { symbol, .. }) = self.rest.first()
            && let Some(level) = PRECEDENCE.iter().position(|operators| operators.contains(&symbol))
            && level >= loosest
        {
            self.take(symbol);
            let right = self.binary(level + 1)?;
            left = left.and_then(|left| apply(symbol, left, right));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Outcome<Number> {
        let Some(&token) = self.rest.first() else { return Err(self.expected("a whole number")) };
        let text = &self.symbols[token.symbol];
        let change: fn(i64) -> i64 = match token.symbol {
            sym::PLUS => |value| value,
            sym::MINUS => i64::wrapping_neg,
            sym::TILDE => |value| !value,
            sym::BANG => |value| (value == 0).into(),
            sym::LEFT_PAREN => {
                self.take(sym::LEFT_PAREN);
                let value = self.nested(Self::conditional)?;
                return self.expect(sym::RIGHT_PAREN).map(|()| value);
            }
            _ => {
                let value = if token.kind == TokenKind::Word { Some(0) } else { integer(text) };
                let value = value.ok_or_else(|| self.expected("a whole number"))?;
                self.take(token.symbol);
                return Ok(Some(value));
            }
        };
        self.take(token.symbol);
        Ok(self.nested(Self::unary)?.map(change))
    }
}

/// Loosest first.
const PRECEDENCE: [&[Symbol]; 10] = [
    &[sym::OR_OR],
    &[sym::AND_AND],
    &[sym::OR],
    &[sym::CARET],
    &[sym::AND],
    &[sym::EQUAL, sym::NOT_EQUAL],
    &[sym::LESS, sym::LESS_EQUAL, sym::GREATER, sym::GREATER_EQUAL],
    &[sym::SHIFT_LEFT, sym::SHIFT_RIGHT],
    &[sym::PLUS, sym::MINUS],
    &[sym::STAR, sym::SLASH, sym::PERCENT],
];

fn apply(operator: Symbol, left: i64, right: Number) -> Number {
    Some(match operator {
        sym::OR_OR => (left != 0 || right? != 0).into(),
        sym::AND_AND => (left != 0 && right? != 0).into(),
        sym::OR => left | right?,
        sym::CARET => left ^ right?,
        sym::AND => left & right?,
        sym::EQUAL => (left == right?).into(),
        sym::NOT_EQUAL => (left != right?).into(),
        sym::LESS => (left < right?).into(),
        sym::LESS_EQUAL => (left <= right?).into(),
        sym::GREATER => (left > right?).into(),
        sym::GREATER_EQUAL => (left >= right?).into(),
        sym::SHIFT_LEFT => left.wrapping_shl(right? as u32),
        sym::SHIFT_RIGHT => left.wrapping_shr(right? as u32),
        sym::PLUS => left.wrapping_add(right?),
        sym::MINUS => left.wrapping_sub(right?),
        sym::STAR => left.wrapping_mul(right?),
        sym::SLASH => left.checked_div(right?)?,
        _ => left.checked_rem(right?)?,
    })
}
