//! Godot's three ideas of a constant: a literal, a value that it can work out, and a `const` name.

use super::Godot;
use crate::check::{Access, Checker, constant};
use crate::tree::{Expr, ExprKind, Literal, Scalar, Storage, Type, UnaryOp};

/// The scalars of a literal, or of a scalar, vector or matrix made of literals alone.
pub fn literal_values(expr: &Expr) -> Option<Vec<Literal>> {
    match &expr.kind {
        ExprKind::Literal(value) => Some(vec![*value]),
        ExprKind::Construct(parts) if parts.iter().all(|part| part.ty.scalar() == expr.ty.scalar()) => {
            let count = expr.ty.scalar().map(|_| expr.ty.scalar_count())?;
            let values = parts.iter().map(literal_values).collect::<Option<Vec<_>>>()?.concat();
            if values.len() == 1 {
                Some(values.repeat(count))
            } else {
                (values.len() == count).then_some(values)
            }
        }
        _ => None,
    }
}

/// A whole expression that negates a literal becomes a literal. Inside a sum it does not.
pub fn fold_negation(expr: Expr) -> Expr {
    match expr.kind {
        ExprKind::Unary(UnaryOp::Negate, operand) if is_signed_literal(&operand) => {
            Expr { span: expr.span, ..negated(fold_negation(*operand)) }
        }
        _ => expr,
    }
}

fn is_signed_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary(UnaryOp::Negate, operand) => is_signed_literal(operand),
        _ => literal_values(expr).is_some(),
    }
}

fn negated(expr: Expr) -> Expr {
    let kind = match expr.kind {
        ExprKind::Literal(value) => {
            ExprKind::Literal(constant::unary(UnaryOp::Negate, value).unwrap_or(value))
        }
        ExprKind::Construct(parts) => ExprKind::Construct(parts.into_iter().map(negated).collect()),
        other => other,
    };
    Expr { kind, ..expr }
}

/// Godot's one conversion: an integer literal, as an argument or a uniform's default.
pub fn literal_cost(expr: &Expr, to: &Type) -> Option<u32> {
    let fits = match (&expr.kind, to) {
        (ExprKind::Literal(Literal::Int(_) | Literal::Uint(_)), Type::Scalar(Scalar::Float)) => true,
        (ExprKind::Literal(Literal::Int(value)), Type::Scalar(Scalar::Uint)) => *value >= 0,
        (ExprKind::Literal(Literal::Uint(value)), Type::Scalar(Scalar::Int)) => i32::try_from(*value).is_ok(),
        _ => expr.ty == *to,
    };
    fits.then_some(0)
}

impl Checker<Godot> {
    /// What Godot can work out: literals, named constants, and binary operators on those.
    pub(super) fn values(&self, expr: &Expr) -> Option<Vec<Literal>> {
        match &expr.kind {
            ExprKind::Global(_) | ExprKind::Local(_) => self.known_value(expr),
            ExprKind::Binary(op, left, right) if left.ty.size().is_some() && right.ty.size().is_some() => {
                let right = self.values(right)?;
                constant::by_component(*op, &self.values(left)?, &right)
            }
            _ => literal_values(expr),
        }
    }

    /// Whether it is a variable declared `const`, or a built-in that cannot be written.
    pub(super) fn is_const(&self, expr: &Expr) -> bool {
        self.variable(expr).is_some_and(|(_, access)| *access != Access::Writable) && !self.is_uniform(expr)
    }

    pub(super) fn is_uniform(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Global(id) if matches!(self.module[id].storage, Storage::Uniform(_)))
    }

    /// A constant may be one call of a built-in function, whose arguments Godot looks at again and
    /// more strictly.
    pub(super) fn check_constant_call(&mut self, value: &Expr) {
        if let ExprKind::Intrinsic(_, arguments) = &value.kind
            && let Some(argument) = arguments.iter().find(|argument| !is_plain_constant(argument))
        {
            let message = "in a constant's call, Godot takes no swizzle, field or computed constructor";
            self.error("not-constant", argument.span, message);
        }
    }
}

fn is_plain_constant(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Swizzle(..) | ExprKind::Field(..) => false,
        ExprKind::Construct(_) => literal_values(expr).is_some(),
        _ => {
            let mut is_plain = true;
            expr.each_operand(|operand| is_plain &= is_plain_constant(operand));
            is_plain
        }
    }
}
