//! The grammar of expressions.

use shadeloom_source::Diagnostic;

use super::{Checker, Dialect, NESTING, Parsed, operators};
use crate::lex::{TokenKind, sym};
use crate::tree::{Expr, ExprKind, Literal, Span, Type, UnaryOp};

impl<D: Dialect> Checker<D> {
    /// Reads an expression, with commas if the language has that operator.
    pub fn expression(&mut self) -> Parsed<Expr> {
        if D::HAS_COMMA_OPERATOR { self.sequence(Self::value) } else { self.value() }
    }

    pub fn sequence(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let first = item(self)?;
        if !self.at(sym::COMMA) {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(sym::COMMA) {
            items.push(item(self)?);
        }
        let (ty, span) = (items[items.len() - 1].ty.clone(), self.since(items[0].span));
        Ok(Expr::new(ExprKind::Sequence(items), ty, span))
    }

    /// Reads an expression up to a comma.
    pub fn value(&mut self) -> Parsed<Expr> {
        let mark = self.deferred.len();
        let result = self.assignment();
        if self.deferred.len() > mark {
            for (span, diagnostic) in self.deferred.split_off(mark) {
                self.report(span, diagnostic);
            }
        }
        Ok(D::finish_expression(self, result?))
    }

    pub fn condition(&mut self) -> Parsed<Expr> {
        let condition = self.expression()?;
        Ok(self.coerce(condition, &Type::BOOL))
    }

    /// Converts a value to the type that its place needs, or reports that it cannot be.
    pub fn coerce(&mut self, expr: Expr, to: &Type) -> Expr {
        self.try_coerce(expr, to).unwrap_or_else(|(span, fault)| self.report(span, fault))
    }

    pub(super) fn try_coerce(&mut self, expr: Expr, to: &Type) -> Result<Expr, (Span, Diagnostic)> {
        if expr.ty == *to || expr.ty.is_unknown() || to.is_unknown() {
            Ok(expr)
        } else if self.dialect.conversion_cost(&expr, to).is_some() {
            Ok(D::convert(self, expr, to))
        } else {
            Err(self.mismatch(&expr, to))
        }
    }

    pub fn mismatch(&self, expr: &Expr, to: &Type) -> (Span, Diagnostic) {
        let message = format!("expected `{}`, found `{}`", D::spell(to), D::spell(&expr.ty));
        let fault = Diagnostic::error("type-mismatch", message);
        let fault = match self.float_spelling(expr).filter(|_| *to == Type::FLOAT) {
            Some(text) => fault.with_replacement(text),
            None if to.size().is_some() && (expr.ty.size() == to.size() || expr.ty.size() == Some(1)) => {
                fault.with_help(format!("convert it with `{}(...)`", D::spell(to)))
            }
            None => fault,
        };
        (expr.span, fault)
    }

    /// `1.0`, for an expression written as `1`.
    pub fn float_spelling(&self, expr: &Expr) -> Option<String> {
        let location = self.module.location(expr.span);
        (expr.ty == Type::INT && location.text().parse::<i32>().is_ok())
            .then(|| format!("{}.0", location.text()))
    }

    fn assignment(&mut self) -> Parsed<Expr> {
        let left = self.binary_chain(0)?;
        if self.eat(sym::QUESTION) {
            let then = self.nested(Self::expression)?;
            self.expect(sym::COLON)?;
            let otherwise = self.nested(Self::value)?;
            if [&left, &then, &otherwise].iter().any(|operand| operand.ty.is_unknown()) {
                return Ok(Expr::invalid(self.since(left.span)));
            }
            return Ok(D::conditional(self, left, then, otherwise));
        }
        if !(sym::ASSIGN..=sym::SHIFT_RIGHT_ASSIGN).contains(&self.peek().symbol) {
            return Ok(left);
        }
        let op = self.advance().symbol;
        let right = self.nested(Self::assignment)?;
        Ok(known_pair(left, right, |left, right| D::assign(self, op, left, right)))
    }

    /// Reads operands joined by operators that bind at least as tightly as `least`.
    fn binary_chain(&mut self, least: u8) -> Parsed<Expr> {
        self.chain(D::operand, |checker, left| {
            let op = checker.peek().symbol;
            let Some(strength) = operators::strength(op).filter(|&strength| strength >= least) else {
                return Ok(Err(left));
            };
            checker.advance();
            let right = checker.binary_chain(strength + 1)?;
            Ok(Ok(known_pair(left, right, |left, right| D::binary(checker, op, left, right))))
        })
    }

    /// Reads `first`, then wraps it for as long as `wrap` gives `Ok`. The tree grows deeper with no
    /// recursion here, so its depth is counted apart.
    fn chain(
        &mut self,
        first: impl FnOnce(&mut Self) -> Parsed<Expr>,
        mut wrap: impl FnMut(&mut Self, Expr) -> Parsed<Result<Expr, Expr>>,
    ) -> Parsed<Expr> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        let mut expr = first(self)?;
        loop {
            match wrap(self, expr)? {
                Ok(wrapped) => expr = wrapped,
                Err(whole) => {
                    self.deepest = self.deepest.max(outer);
                    return Ok(whole);
                }
            }
            self.deepest += 1;
            self.within(NESTING, self.deepest)?;
        }
    }

    pub fn common_operand(&mut self) -> Parsed<Expr> {
        let token = self.peek();
        let op = match token.symbol {
            sym::MINUS => Some(UnaryOp::Negate),
            sym::BANG => Some(UnaryOp::Not),
            sym::TILDE => Some(UnaryOp::Complement),
            sym::PLUS | sym::PLUS_PLUS | sym::MINUS_MINUS => None,
            _ => return self.chain(|checker| checker.nested(D::primary), Self::postfix),
        };
        self.advance();
        let operand = self.nested(D::operand)?;
        let span = self.since(token.span);
        Ok(match op {
            _ if operand.ty.is_unknown() || token.symbol == sym::PLUS => operand,
            Some(op) => D::unary(self, op, operand, span),
            None => self.increment(token.symbol, operand, false, span),
        })
    }

    fn postfix(&mut self, base: Expr) -> Parsed<Result<Expr, Expr>> {
        let start = base.span;
        let mut expr = match self.peek().symbol {
            sym::DOT => {
                self.advance();
                if self.peek().kind != TokenKind::Word {
                    return Err(self.expected("a member's name"));
                }
                let name = self.advance();
                if base.ty.is_unknown() { self.skip_call(base)? } else { D::member(self, base, name)? }
            }
            sym::LEFT_BRACKET => {
                self.advance();
                let index = self.nested(Self::expression)?;
                let element = known_pair(base, index, |base, index| D::index(self, base, index));
                self.expect(sym::RIGHT_BRACKET)?;
                element
            }
            op @ (sym::PLUS_PLUS | sym::MINUS_MINUS) => {
                self.advance();
                if base.ty.is_unknown() { base } else { self.increment(op, base, true, self.since(start)) }
            }
            _ => return Ok(Err(base)),
        };
        expr.span = self.since(start);
        Ok(Ok(expr))
    }

    fn skip_call(&mut self, invalid: Expr) -> Parsed<Expr> {
        if self.at(sym::LEFT_PAREN) {
            self.nested(Self::arguments)?;
        }
        Ok(invalid)
    }

    pub fn common_primary(&mut self) -> Parsed<Expr> {
        let token = self.peek();
        match (token.kind, token.symbol) {
            (TokenKind::Number, _) => Ok(self.number()),
            (_, sym::TRUE | sym::FALSE) => {
                Ok(Expr::literal(Literal::Bool(token.symbol == sym::TRUE), self.advance().span))
            }
            (_, sym::LEFT_PAREN) => {
                self.advance();
                let inner = self.expression()?;
                self.expect(sym::RIGHT_PAREN)?;
                Ok(Expr { span: self.since(token.span), ..inner })
            }
            (TokenKind::Word, _) if self.type_of_word(token).is_some() => self.constructor(),
            (TokenKind::Word, _) if self.binding(token.symbol).is_some() || self.is_name(token) => {
                self.advance();
                if !self.at(sym::LEFT_PAREN) {
                    return Ok(self.look_up(token));
                }
                let arguments = self.arguments()?;
                let span = self.since(token.span);
                Ok(known_list(arguments, span, |arguments| D::call(self, token, arguments, span)))
            }
            _ => Err(self.expected("an expression")),
        }
    }

    pub fn number(&mut self) -> Expr {
        let token = self.advance();
        match D::number(self, token) {
            Some(value) => Expr::literal(value, token.span),
            None => self.error(
                "invalid-number",
                token.span,
                format!("`{:.60}` is not a number", self.text(token)),
            ),
        }
    }

    fn constructor(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let ty = D::type_specifier(self)?;
        let arguments = self.arguments()?;
        let span = self.since(start);
        Ok(known_list(arguments, span, |arguments| D::construct(self, ty, arguments, span)))
    }

    /// Reads a call's parentheses.
    pub fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        self.expect(sym::LEFT_PAREN)?;
        if self.eat(sym::RIGHT_PAREN) { Ok(Vec::new()) } else { self.list(sym::RIGHT_PAREN, Self::value) }
    }
}

/// Applies `rule`, unless an operand has already had an error.
fn known_pair(left: Expr, right: Expr, rule: impl FnOnce(Expr, Expr) -> Expr) -> Expr {
    if left.ty.is_unknown() || right.ty.is_unknown() {
        Expr::invalid(left.span.to(right.span))
    } else {
        rule(left, right)
    }
}

fn known_list(operands: Vec<Expr>, span: Span, rule: impl FnOnce(Vec<Expr>) -> Expr) -> Expr {
    if operands.iter().any(|operand| operand.ty.is_unknown()) { Expr::invalid(span) } else { rule(operands) }
}
