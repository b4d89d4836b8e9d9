//! `#if`, which Godot evaluates as an expression of its scripting language: typed, with `and`, `or` and
//! `not`, with no short cuts, and with no value for an unknown name.

use super::{Outcome, Preprocessor};
use crate::check::{NESTING, constant, operators};
use crate::lex::{Symbol, Symbols, Token, TokenKind, sym};
use crate::tree::{BinaryOp, Span};

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, tokens: &[Token], span: Span) -> Outcome<bool> {
        let count = |symbol| tokens.iter().filter(|token| token.symbol == symbol).count();
        if count(sym::LEFT_PAREN) != count(sym::RIGHT_PAREN) {
            return Err(self.error(span, "the parentheses of this condition do not pair up"));
        }
        if count(sym::QUESTION) > 0 {
            return Err(self.error(span, "Godot has no `?:` in conditions"));
        }
        let is_defined = |token: &Token| self.text(*token) == "defined";
        if matches!(tokens, [before @ .., last, _] if is_defined(last) && before.iter().any(is_defined)) {
            return Err(
                self.error(span, "Godot's editor needs parentheses on the last of several `defined`s")
            );
        }
        let mut tokens = self.replace_defined(tokens).ok_or_else(|| {
            self.error(span, "`defined` takes a macro's name, and only `&&` or `||` can follow it")
        })?;
        self.expand(&mut tokens)?;
        let mut reader = Reader { tokens: &tokens, symbols: &self.out.symbols, depth: 0 };
        reader.expression(0).map(Value::is_true).map_err(|cause| self.error(span, cause))
    }

    fn replace_defined(&self, mut tokens: &[Token]) -> Option<Vec<Token>> {
        let mut replaced = Vec::new();
        while let [first, rest @ ..] = tokens {
            tokens = rest;
            if self.text(*first) != "defined" {
                replaced.push(*first);
                continue;
            }
            let name;
            (name, tokens) = match rest {
                [
                    Token { symbol: sym::LEFT_PAREN, .. },
                    name,
                    Token { symbol: sym::RIGHT_PAREN, .. },
                    rest @ ..,
                ]
                | [name, rest @ ..] => (name, rest),
                [] => return None,
            };
            let next = tokens.iter().find(|token| token.symbol != sym::RIGHT_PAREN);
            let is_name = matches!(name.kind, TokenKind::Word | TokenKind::Number);
            if !is_name || next.is_some_and(|&next| !self.text(next).starts_with(['&', '|'])) {
                return None;
            }
            let symbol = if self.macros.contains_key(&name.symbol) { sym::TRUE } else { sym::FALSE };
            replaced.push(Token { symbol, ..*first });
        }
        Some(replaced)
    }
}

#[derive(Clone, Copy)]
enum Value {
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Symbol),
}

impl Value {
    fn is_true(self) -> bool {
        !matches!(self, Self::Bool(false)) && self.number() != Some(0.0)
    }

    fn number(self) -> Option<f64> {
        match self {
            Self::Int(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }
}

const NOT_STRENGTH: u8 = 3;
const SIGN_STRENGTH: u8 = 12;

struct Reader<'a> {
    tokens: &'a [Token],
    symbols: &'a Symbols,
    depth: usize,
}

impl Reader<'_> {
    fn expression(&mut self, least: u8) -> Result<Value, String> {
        self.depth += 1;
        NESTING.check(self.depth).map_err(|refusal| refusal.message().to_owned())?;
        let mut left = self.operand()?;
        while let Some((op, strength)) = self.operator().filter(|&(_, strength)| strength >= least) {
            self.tokens = &self.tokens[1..];
            let right = self.expression(strength + 1)?;
            left = apply(op, left, right).ok_or("Godot cannot apply an operator here to these values")?;
        }
        self.depth -= 1;
        Ok(left)
    }

    /// Comparisons bind less tightly than the operators on bits, unlike in C.
    fn operator(&self) -> Option<(BinaryOp, u8)> {
        let symbol = self.tokens.first()?.symbol;
        let strength = match &self.symbols[symbol] {
            "or" | "||" => return Some((BinaryOp::LogicalOr, 1)),
            "and" | "&&" => return Some((BinaryOp::LogicalAnd, 2)),
            "==" | "!=" | "<" | "<=" | ">" | ">=" => 4,
            "|" => 5,
            "^" => 6,
            "&" => 7,
            _ => operators::strength(symbol)?,
        };
        Some((operators::operation(symbol, BinaryOp::Remainder)?, strength))
    }

    fn operand(&mut self) -> Result<Value, String> {
        let token = self.tokens.split_off_first().ok_or("this condition lacks a value")?;
        let text = &self.symbols[token.symbol];
        let value = match text {
            "(" => {
                let inner = self.expression(0)?;
                self.tokens.split_off_first().filter(|close| close.symbol == sym::RIGHT_PAREN).map(|_| inner)
            }
            "!" | "not" => Some(Value::Bool(!self.expression(NOT_STRENGTH)?.is_true())),
            "-" => apply(BinaryOp::Subtract, Value::Int(0), self.expression(SIGN_STRENGTH)?),
            "~" => apply(BinaryOp::BitXor, Value::Int(-1), self.expression(SIGN_STRENGTH)?),
            "true" | "false" => Some(Value::Bool(text == "true")),
            "PI" => Some(Value::Float(std::f64::consts::PI)),
            "TAU" => Some(Value::Float(std::f64::consts::TAU)),
            _ if token.kind == TokenKind::String => Some(Value::String(token.symbol)),
            _ if token.kind == TokenKind::Number => number(text),
            _ if token.kind == TokenKind::Word => return Err(format!("`{text:.60}` is not defined")),
            _ => None,
        };
        value.ok_or_else(|| format!("Godot cannot evaluate this condition at `{text:.60}`"))
    }
}

/// A suffix ends the condition for Godot, which ignores what is left.
fn number(text: &str) -> Option<Value> {
    if let Some(digits) = text.strip_prefix("0x") {
        return i64::from_str_radix(digits, 16).ok().map(Value::Int);
    }
    let text = text.trim_end_matches(['u', 'U', 'f', 'F']);
    text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::Float)).ok()
}

fn apply(op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    let order = || match (left, right) {
        (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(&b)),
        (Value::String(a), Value::String(b)) => Some(a.cmp(&b)),
        _ => left.number()?.partial_cmp(&right.number()?),
    };
    Some(Value::Bool(match op {
        BinaryOp::LogicalAnd => left.is_true() && right.is_true(),
        BinaryOp::LogicalOr => left.is_true() || right.is_true(),
        BinaryOp::Equal => order()?.is_eq(),
        BinaryOp::NotEqual => order()?.is_ne(),
        BinaryOp::Less => order()?.is_lt(),
        BinaryOp::LessEqual => order()?.is_le(),
        BinaryOp::Greater => order()?.is_gt(),
        BinaryOp::GreaterEqual => order()?.is_ge(),
        _ => match (left, right) {
            (Value::Int(a), Value::Int(b)) => return constant::integer(op, a, b).map(Value::Int),
            _ => return constant::real(op, left.number()?, right.number()?).map(Value::Float),
        },
    }))
}
