//! Values that are needed while checking: sizes, labels and hints. Pictures never use these.

use super::{Access, Checker, Dialect};
use crate::tree::{BinaryOp, Expr, ExprKind, Intrinsic, Literal, Scalar, Type, UnaryOp};

/// Gives the scalars of a variable, if they are known.
pub type Variables<'a> = &'a dyn Fn(&Expr) -> Option<Vec<Literal>>;

impl<D: Dialect> Checker<D> {
    pub fn evaluate(&self, expr: &Expr) -> Option<Vec<Literal>> {
        evaluate(expr, &|variable| self.known_value(variable))
    }

    pub fn known_value(&self, variable: &Expr) -> Option<Vec<Literal>> {
        match self.variable(variable)? {
            (_, Access::Known(value)) => Some(value.clone()),
            _ => None,
        }
    }
}

/// The scalars of a constant scalar or vector.
pub fn evaluate(expr: &Expr, variables: Variables) -> Option<Vec<Literal>> {
    let (size, scalar) = (usize::from(expr.ty.size()?), expr.ty.scalar()?);
    let value = |operand: &Expr| evaluate(operand, variables);
    let values = |operands: &[Expr]| operands.iter().map(value).collect::<Option<Vec<_>>>();
    match &expr.kind {
        ExprKind::Literal(literal) => Some(vec![*literal]),
        ExprKind::Global(_) | ExprKind::Local(_) => variables(expr),
        ExprKind::Swizzle(base, places) => {
            let base = value(base)?;
            places.iter().map(|&place| base.get(usize::from(place)).copied()).collect()
        }
        ExprKind::Index(base, index) => Some(vec![*value(base)?.get(value(index)?[0].number() as usize)?]),
        ExprKind::Construct(parts) => {
            let parts = values(parts)?.concat();
            Some((0..size).map(|place| component(&parts, place).to(scalar)).collect())
        }
        ExprKind::Unary(op, operand) => {
            value(operand)?.into_iter().map(|operand| unary(*op, operand)).collect()
        }
        ExprKind::Binary(op, left, right) if expr.ty != Type::BOOL || left.ty.size() == Some(1) => {
            by_component(*op, &value(left)?, &value(right)?)
        }
        ExprKind::Conditional { condition, then, otherwise } if condition.ty == Type::BOOL => {
            value(if value(condition)?[0] == Literal::Bool(true) { then } else { otherwise })
        }
        ExprKind::Intrinsic(intrinsic, arguments) => {
            let arguments = values(arguments)?;
            let at = |place| arguments.iter().map(|argument| component(argument, place).number()).collect();
            (0..size).map(|place| Some(literal(exact_function(*intrinsic, at(place))?, scalar))).collect()
        }
        _ => None,
    }
}

/// A scalar stands for each component.
fn component(value: &[Literal], place: usize) -> Literal {
    value[place.min(value.len() - 1)]
}

pub fn by_component(op: BinaryOp, left: &[Literal], right: &[Literal]) -> Option<Vec<Literal>> {
    (0..left.len().max(right.len())).map(|at| binary(op, component(left, at), component(right, at))).collect()
}

fn literal(number: f64, scalar: Scalar) -> Literal {
    match scalar {
        Scalar::Float => Literal::Float(number as f32),
        _ => wrapped(number as i64, scalar),
    }
}

fn wrapped(number: i64, scalar: Scalar) -> Literal {
    Literal::Int(number as i32).to(scalar)
}

pub fn unary(op: UnaryOp, operand: Literal) -> Option<Literal> {
    match (op, operand) {
        (UnaryOp::Not, _) => Some(Literal::Bool(operand.number() == 0.0)),
        (UnaryOp::Negate, _) => Some(literal(-operand.number(), operand.scalar())),
        (UnaryOp::Complement, Literal::Float(_)) => None,
        (UnaryOp::Complement, _) => Some(wrapped(!(operand.number() as i64), operand.scalar())),
    }
}

fn binary(op: BinaryOp, left: Literal, right: Literal) -> Option<Literal> {
    let (a, b) = (left.number(), right.number());
    let truth = match op {
        BinaryOp::Less => a < b,
        BinaryOp::LessEqual => a <= b,
        BinaryOp::Greater => a > b,
        BinaryOp::GreaterEqual => a >= b,
        BinaryOp::Equal => a == b,
        BinaryOp::NotEqual => a != b,
        BinaryOp::LogicalAnd => a != 0.0 && b != 0.0,
        BinaryOp::LogicalOr => a != 0.0 || b != 0.0,
        _ if left.scalar() == Scalar::Float => return Some(Literal::Float(real(op, a, b)? as f32)),
        _ => return Some(wrapped(integer(op, a as i64, b as i64)?, left.scalar())),
    };
    Some(Literal::Bool(truth))
}

pub fn real(op: BinaryOp, a: f64, b: f64) -> Option<f64> {
    match op {
        BinaryOp::Add => Some(a + b),
        BinaryOp::Subtract => Some(a - b),
        BinaryOp::Multiply | BinaryOp::MultiplyComponents => Some(a * b),
        BinaryOp::Divide => Some(a / b),
        _ => None,
    }
}

pub fn integer(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    match op {
        BinaryOp::Add => Some(a.wrapping_add(b)),
        BinaryOp::Subtract => Some(a.wrapping_sub(b)),
        BinaryOp::Multiply | BinaryOp::MultiplyComponents => Some(a.wrapping_mul(b)),
        BinaryOp::Divide => a.checked_div(b),
        BinaryOp::Remainder | BinaryOp::Modulo => a.checked_rem(b),
        BinaryOp::BitAnd => Some(a & b),
        BinaryOp::BitOr => Some(a | b),
        BinaryOp::BitXor => Some(a ^ b),
        BinaryOp::ShiftLeft => Some(a << (b & 31)),
        BinaryOp::ShiftRight => Some(a >> (b & 31)),
        _ => None,
    }
}

/// The functions whose result is the same on every machine.
fn exact_function(intrinsic: Intrinsic, arguments: Vec<f64>) -> Option<f64> {
    Some(match (intrinsic, &arguments[..]) {
        (Intrinsic::Abs, [x]) => x.abs(),
        (Intrinsic::Floor, [x]) => x.floor(),
        (Intrinsic::Ceil, [x]) => x.ceil(),
        (Intrinsic::Trunc, [x]) => x.trunc(),
        (Intrinsic::Round | Intrinsic::RoundEven, [x]) => x.round_ties_even(),
        (Intrinsic::Sqrt, [x]) => x.sqrt(),
        (Intrinsic::Min, [x, y]) => x.min(*y),
        (Intrinsic::Max, [x, y]) => x.max(*y),
        (Intrinsic::Clamp, [x, low, high]) => x.max(*low).min(*high),
        (Intrinsic::Pow, [x, y]) if y.fract() == 0.0 && (0.0..32.0).contains(y) => {
            (0..*y as u32).map(|_| x).product()
        }
        _ => return None,
    })
}
