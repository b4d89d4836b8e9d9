//! Operators, casts, constructors and members.

use shadeloom_source::Diagnostic;

use super::conversions::{common_type, convert, cost, flags_of, operand};
use super::{Hlsl, type_name};
use crate::check::{Checker, Dialect, Parsed, operators};
use crate::lex::{Symbol, Token, TokenKind, sym};
use crate::tree::{BinaryOp, Expr, ExprKind, Literal, Scalar, Span, Type, UnaryOp};

pub fn binary(op: BinaryOp, left: Expr, right: Expr, ty: Type) -> Expr {
    let span = left.span.to(right.span);
    Expr::new(ExprKind::Binary(op, Box::new(left), Box::new(right)), ty, span)
}

/// An operator's operation, and the type that it works in.
fn operation(op: Symbol, left: &Type, right: &Type) -> Option<(BinaryOp, Type)> {
    use BinaryOp::*;
    let numbers = common_type(left, right, Scalar::Int)?;
    let flags = || numbers.size().map(|size| Type::of(Scalar::Bool, size));
    Some(match operators::operation(op, Remainder).filter(|_| op != sym::CARET_CARET)? {
        // Both sides are always run.
        LogicalAnd => (BitAnd, flags()?),
        LogicalOr => (BitOr, flags()?),
        Multiply => (MultiplyComponents, numbers),
        BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight if !operators::is_integer(&numbers) => return None,
        shift @ (ShiftLeft | ShiftRight) => (shift, numbers.with_scalar(left.scalar()?.max(Scalar::Int))),
        other => (other, numbers),
    })
}

fn choice(condition: Expr, then: Expr, otherwise: Expr, span: Span) -> Expr {
    let ty = then.ty.clone();
    let [condition, then, otherwise] = [condition, then, otherwise].map(Box::new);
    Expr::new(ExprKind::Conditional { condition, then, otherwise }, ty, span)
}

fn has_effects(expr: &Expr) -> bool {
    let mut found = false;
    expr.walk(&mut |part| {
        found |=
            matches!(part.kind, ExprKind::Assign { .. } | ExprKind::Increment { .. } | ExprKind::Call(..))
    });
    found
}

impl Checker<Hlsl> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Expr, span: Span) -> Expr {
        match (op, operand.ty.size(), operand.ty.scalar()) {
            (UnaryOp::Not, Some(size), _) => {
                let ty = Type::of(Scalar::Bool, size);
                Expr::new(ExprKind::Unary(op, Box::new(operand.converted(&ty))), ty, span)
            }
            (_, Some(size), Some(Scalar::Bool)) => {
                self.common_unary(op, operand.converted(&Type::of(Scalar::Int, size)), span)
            }
            _ => self.common_unary(op, operand, span),
        }
    }

    pub(super) fn binary(&mut self, op: Symbol, left: Expr, right: Expr) -> Expr {
        let Some((operation, ty)) = operation(op, &left.ty, &right.ty) else {
            return self.invalid_operands(op, &left, &right);
        };
        let is_comparison = matches!(operators::strength(op), Some(7 | 8));
        let result = if is_comparison { flags_of(&ty) } else { ty.clone() };
        binary(operation, operand(left, &ty), operand(right, &ty), result)
    }

    pub(super) fn compound_assign(&mut self, op: Symbol, target: Expr, value: Expr) -> Expr {
        if let Some(fault) = Hlsl::write_fault(self, &target) {
            return self.defer(target.span, fault);
        }
        let fitting = operation(op, &target.ty, &value.ty).filter(|(_, ty)| cost(ty, &target.ty).is_some());
        let Some((operation, Some(scalar))) = fitting.map(|(operation, ty)| (operation, ty.scalar())) else {
            return self.invalid_operands(op, &target, &value);
        };
        let (ty, span) = (target.ty.clone(), target.span.to(value.span));
        let value = Box::new(operand(value, &ty.with_scalar(scalar)));
        Expr::new(ExprKind::Assign { op: Some(operation), target: Box::new(target), value }, ty, span)
    }

    /// Chooses by component, and runs both sides.
    pub(super) fn conditional(&mut self, condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        let sides = common_type(&then.ty, &otherwise.ty, Scalar::Bool);
        let Some((ty, size)) = sides.zip(condition.ty.size()).and_then(|(sides, size)| {
            let ty = common_type(&sides, &Type::of(Scalar::Bool, size), Scalar::Bool)?;
            Some((ty.clone(), if size == 1 { 1 } else { ty.size()? }))
        }) else {
            return self.common_conditional(condition, then, otherwise);
        };
        let span = condition.span.to(otherwise.span);
        let [then, otherwise] = [then, otherwise].map(|side| convert(side, &ty));
        let condition = condition.converted(&Type::of(Scalar::Bool, size));
        // Only a vector condition runs both sides, so a scalar choice is made as the first of two.
        if size == 1 && ty.size().is_some() && (has_effects(&then) || has_effects(&otherwise)) {
            let wide = Type::of(ty.scalar().unwrap_or(Scalar::Float), ty.size().unwrap_or(2).max(2));
            let [then, otherwise] = [then, otherwise].map(|side| side.converted(&wide));
            return choice(condition.converted(&flags_of(&wide)), then, otherwise, span).converted(&ty);
        }
        choice(condition, then, otherwise, span)
    }

    pub(super) fn at_cast(&self) -> bool {
        let is_plain_type = || {
            self.type_of_word(self.peek_at(1)).is_some()
                && matches!(self.peek_at(2).symbol, sym::RIGHT_PAREN | sym::LEFT_BRACKET)
        };
        self.at(sym::LEFT_PAREN)
            && (matches!(self.text(self.peek_at(1)), "const" | "unsigned") || is_plain_type())
    }

    pub(super) fn cast(&mut self) -> Parsed<Expr> {
        let start = self.advance().span;
        self.eat(sym::CONST);
        let ty = self.type_specifier()?;
        self.expect(sym::RIGHT_PAREN)?;
        let value = self.nested(Hlsl::operand)?;
        let (given, span) = (value.ty.scalar_count(), self.since(start));
        let is_aggregate = |ty: &Type| matches!(ty, Type::Struct(_) | Type::Array(_, 1..));
        let is_flattened = (is_aggregate(&ty) && (is_aggregate(&value.ty) || value.ty.scalar().is_some())
            || is_aggregate(&value.ty) && ty.scalar().is_some())
            && (value.ty.size() == Some(1) || given >= ty.scalar_count());
        Ok(if value.ty.is_unknown() || ty.is_unknown() {
            Expr::invalid(span)
        } else if is_flattened || cost(&value.ty, &ty).is_some() {
            Expr { span, ..convert(value, &ty) }
        } else {
            self.error(
                "invalid-cast",
                span,
                format!("`{}` cannot be cast to `{}`", type_name(&value.ty), type_name(&ty)),
            )
        })
    }

    /// Reads `1.xxx`, which the lexer takes for one number.
    pub(super) fn swizzled_number(&mut self) -> Option<Expr> {
        let token = Some(self.peek()).filter(|token| token.kind == TokenKind::Number)?;
        let text = self.symbols.name(token.symbol);
        let (digits, swizzles) =
            text.split_at([".x", ".r"].iter().filter_map(|start| text.find(start)).min()?);
        // Any more than a few swizzles are left in the last, which is then an error.
        let parts = [digits].into_iter().chain(swizzles[1..].splitn(4, '.'));
        let parts: Vec<_> = parts.map(|part| Token { symbol: self.symbols.intern(part), ..token }).collect();
        let number = Expr::literal(<Hlsl as Dialect>::number(self, parts[0])?, self.advance().span);
        Some(parts[1..].iter().fold(number, |base, &letters| self.swizzle(base, letters)))
    }

    pub(super) fn index(&mut self, base: Expr, index: Expr) -> Expr {
        if let Type::Sampler(_) = base.ty {
            let span = base.span.to(index.span);
            let symbol = self.symbols.intern("_Texture_Texel");
            return self.common_call(Token { symbol, span, ..self.previous() }, &[], vec![base, index], span);
        }
        let index = if index.ty == Type::UINT { index } else { self.coerce(index, &Type::INT) };
        match (&base.ty, &index.kind) {
            _ if index.ty.is_unknown() => index,
            // A `float1` is held as a scalar.
            (Type::Scalar(_), ExprKind::Literal(Literal::Int(0))) => base,
            _ => self.common_index(base, index),
        }
    }

    pub(super) fn construct(&mut self, ty: Type, mut arguments: Vec<Expr>, span: Span) -> Expr {
        let given: Option<usize> =
            arguments.iter().map(|argument| argument.ty.scalar().map(|_| argument.ty.scalar_count())).sum();
        match &arguments[..] {
            [only] if ty.scalar().is_some() && cost(&only.ty, &ty).is_some() => {
                if given != Some(ty.scalar_count()) {
                    let message = format!(
                        "only old Cg compilers make a `{}` from one `{}`",
                        type_name(&ty),
                        type_name(&only.ty)
                    );
                    let help = format!("write a cast: `({})value`", type_name(&ty));
                    self.report_exactly(
                        span,
                        Diagnostic::warning("loose-constructor", message).with_help(help),
                    );
                }
                Expr { span, ..convert(arguments.remove(0), &ty) }
            }
            [_, _, ..] if ty.scalar().is_some() && given == Some(ty.scalar_count()) => {
                Expr::new(ExprKind::Construct(arguments), ty, span)
            }
            _ => self.invalid_constructor(&ty, &arguments, span),
        }
    }

    /// `._m00_m11` counts rows and columns from 0, and `._11_22` from 1.
    pub(super) fn matrix_swizzle(&mut self, base: Expr, name: Token) -> Expr {
        let Type::Matrix { columns: rows, rows: columns } = base.ty else {
            return self.common_member(base, name);
        };
        let place = |element: &str| {
            let (row, column) = match *element.as_bytes() {
                [b'm', row @ b'0'..=b'3', column @ b'0'..=b'3'] => (row - b'0', column - b'0'),
                [row @ b'1'..=b'4', column @ b'1'..=b'4'] => (row - b'1', column - b'1'),
                _ => return None,
            };
            (row < rows && column < columns).then_some(row * columns + column)
        };
        let places: Option<Vec<u8>> =
            self.text(name).strip_prefix('_').and_then(|text| text.split('_').map(place).collect());
        let Some(places) = places.filter(|places| places.len() <= 4) else {
            return self.common_member(base, name);
        };
        let (ty, span) = (Type::of(Scalar::Float, places.len() as u8), base.span.to(name.span));
        Expr::new(ExprKind::Swizzle(Box::new(base), places), ty, span)
    }

    /// `texture.Name(...)` calls the function `_Texture_Name` of `intrinsics.hlsl`.
    pub(super) fn texture_method(&mut self, texture: Expr, name: Token) -> Parsed<Expr> {
        let start = texture.span;
        let arguments = [vec![texture], self.nested(Self::arguments)?].concat();
        let function = self.symbols.find(&format!("_Texture_{}", self.text(name)));
        let Some(symbol) = function.filter(|&symbol| !self.overloads(symbol).is_empty()) else {
            return Ok(self.error(
                "unsupported",
                name.span,
                format!("the texture method `{:.60}` is not supported", self.text(name)),
            ));
        };
        if arguments.iter().any(|argument| argument.ty.is_unknown()) {
            return Ok(Expr::invalid(start));
        }
        Ok(self.common_call(Token { symbol, ..name }, &[], arguments, self.since(start)))
    }
}
