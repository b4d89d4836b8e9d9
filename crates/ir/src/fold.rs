//! Constant folding and identities, applied to each operation as it is built.

use crate::{BinaryOp, Builder, Memory, Op, Type, UnaryOp, Value, arithmetic};

pub(crate) enum Folded {
    Known(Value),
    Needed(Op),
    /// A constant that is, or comes from, a NaN or an infinity that traces must show being made.
    Unfolded(Op),
}

const ONE: u32 = 1.0f32.to_bits();
const MINUS_ONE: u32 = (-1.0f32).to_bits();
const MINUS_ZERO: u32 = (-0.0f32).to_bits();

pub(crate) fn simplify(b: &Builder, op: Op, ty: Type) -> Folded {
    let op = in_canonical_order(b, op);
    match on_constants(b, &op, ty) {
        Some(value) => Folded::Known(value),
        // No identity may apply: without traces `infinity * 0` would have been folded to NaN, not to 0.
        None if b.detail().traces && has_only_constants(b, &op) => Folded::Unfolded(op),
        None => identity(b, &op, ty).map_or(Folded::Needed(op), Folded::Known),
    }
}

fn has_only_constants(b: &Builder, op: &Op) -> bool {
    matches!(op, Op::Unary(..) | Op::Binary(..) | Op::Fma(..))
        && op.operands().into_iter().all(|operand| b.constant(operand).is_some() || b.is_unfolded(operand))
}

/// Constants go second, except in a float minimum or maximum, where the first operand wins over NaN.
fn in_canonical_order(b: &Builder, op: Op) -> Op {
    let rank = |value: Value| (b.constant(value).is_some(), value);
    match op {
        Op::Binary(op @ (BinaryOp::Min | BinaryOp::Max), x, y) if is_number(b, y) && !is_number(b, x) => {
            Op::Binary(op, y, x)
        }
        Op::Binary(op, x, y) if op.is_commutative() && rank(x) > rank(y) => Op::Binary(op, y, x),
        Op::Fma(x, y, z) if rank(x) > rank(y) => Op::Fma(y, x, z),
        op => op,
    }
}

fn is_number(b: &Builder, value: Value) -> bool {
    b.constant(value).is_some_and(|bits| !f32::from_bits(bits).is_nan())
}

fn on_constants(b: &Builder, op: &Op, ty: Type) -> Option<Value> {
    let bits = match *op {
        Op::Unary(op, x) => op.apply(b.constant(x)?),
        Op::Binary(op, x, y) => op.apply(b.constant(x)?, b.constant(y)?),
        Op::Fma(x, y, z) => arithmetic::fma(b.constant(x)?, b.constant(y)?, b.constant(z)?),
        Op::Load(Memory::Table(table), index) => b.table_word(table, b.constant(index)?),
        _ => return None,
    };
    let is_fault = ty == Type::Float && !f32::from_bits(bits).is_finite();
    (!(is_fault && b.detail().traces)).then(|| b.bits(ty, bits))
}

fn identity(b: &Builder, op: &Op, ty: Type) -> Option<Value> {
    match *op {
        Op::Unary(op, x) => unary(b, op, x),
        Op::Binary(op, x, y) if ty == Type::Bool => logical(b, op, x, y),
        Op::Binary(op, x, y) if ty == Type::Float => float(b, op, x, y),
        Op::Binary(op, x, y) => int(b, op, x, y),
        Op::Fma(x, y, z) => fma(b, x, y, z),
        Op::Select(condition, then, otherwise) => select(b, condition, then, otherwise, ty),
        Op::Derivative(_, x) if matches!(b.op_of(x), Op::Const(_) | Op::Uniform(_)) => Some(b.float(0.0)),
        Op::Load(Memory::Uniforms { first, count }, index) => {
            Some(b.uniform(first + b.constant(index)?.min(count - 1), ty))
        }
        Op::Opaque(x) if !b.detail().marks => Some(x),
        Op::Unset if !b.detail().traces => Some(b.bits(ty, 0)),
        _ => None,
    }
}

fn unary(b: &Builder, op: UnaryOp, x: Value) -> Option<Value> {
    use UnaryOp::*;
    let Op::Unary(inner, y) = b.op_of(x) else { return None };
    match (op, inner) {
        (Neg, Neg) | (Not, Not) | (FloatBits, BitsToFloat) | (BitsToFloat, FloatBits) => Some(y),
        (Abs, Neg | Abs) => Some(b.unary(Abs, y)),
        (Floor | Ceil | Trunc | Round, Floor | Ceil | Trunc | Round | IntToFloat) => Some(x),
        _ => None,
    }
}

fn float(b: &Builder, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
    use BinaryOp::*;
    match (op, b.constant(x), b.constant(y)) {
        (Add | Sub, _, Some(0 | MINUS_ZERO)) | (Mul | Div, _, Some(ONE)) => Some(x),
        (Sub, Some(0 | MINUS_ZERO), _) => Some(b.unary(UnaryOp::Neg, y)),
        (Mul, _, Some(0 | MINUS_ZERO)) => Some(b.float(0.0)),
        (Mul, _, Some(MINUS_ONE)) => Some(b.unary(UnaryOp::Neg, x)),
        (Div, _, Some(bits)) if is_power_of_two(bits) => {
            Some(b.binary(Mul, x, b.float(1.0 / f32::from_bits(bits))))
        }
        (Min | Max, ..) if x == y => Some(x),
        (Add, ..) => match (b.op_of(x), b.op_of(y)) {
            (_, Op::Unary(UnaryOp::Neg, y)) => Some(b.binary(Sub, x, y)),
            (Op::Unary(UnaryOp::Neg, x), _) => Some(b.binary(Sub, y, x)),
            _ => None,
        },
        _ => None,
    }
}

/// Only then is a division exactly a multiplication.
fn is_power_of_two(bits: u32) -> bool {
    let x = f32::from_bits(bits);
    bits << 9 == 0 && x.is_normal() && x.recip().is_normal()
}

fn fma(b: &Builder, x: Value, y: Value, z: Value) -> Option<Value> {
    match (b.constant(x), b.constant(y), b.constant(z)) {
        (_, Some(0 | MINUS_ZERO), _) | (Some(0 | MINUS_ZERO), ..) => Some(z),
        (_, Some(ONE), _) => Some(b.binary(BinaryOp::Add, x, z)),
        (_, Some(MINUS_ONE), _) => Some(b.binary(BinaryOp::Sub, z, x)),
        (.., Some(0 | MINUS_ZERO)) => Some(b.binary(BinaryOp::Mul, x, y)),
        (Some(p), Some(q), None) => {
            let (p, q) = (f32::from_bits(p), f32::from_bits(q));
            (f64::from(p) * f64::from(q) == f64::from(p * q))
                .then(|| b.binary(BinaryOp::Add, z, b.float(p * q)))
        }
        _ => None,
    }
}

fn int(b: &Builder, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
    use BinaryOp::*;
    match (op, b.constant(y)) {
        (
            IntAdd | IntSub | Or | Xor | ShiftLeft | ShiftRightSigned | ShiftRightUnsigned | UintMax,
            Some(0),
        ) => Some(x),
        (IntMul | IntDiv | UintDiv, Some(1)) | (And, Some(u32::MAX)) => Some(x),
        (IntMul | And | UintMin, Some(0)) => Some(y),
        (IntMul, Some(n)) if n.is_power_of_two() => Some(b.binary(ShiftLeft, x, b.int(n.ilog2() as i32))),
        (UintDiv, Some(n)) if n.is_power_of_two() => {
            Some(b.binary(ShiftRightUnsigned, x, b.int(n.ilog2() as i32)))
        }
        (UintRem, Some(n)) if n.is_power_of_two() => Some(b.binary(And, x, b.bits(Type::Int, n - 1))),
        (And | Or | IntMin | IntMax | UintMin | UintMax, _) if x == y => Some(x),
        (IntSub | Xor, _) if x == y => Some(b.int(0)),
        _ => None,
    }
}

fn logical(b: &Builder, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
    use BinaryOp::*;
    match (op, b.constant(y)) {
        (And, Some(1)) | (Or | Xor, Some(0)) => Some(x),
        (And, Some(0)) | (Or, Some(1)) => Some(y),
        (Xor, Some(1)) => Some(b.unary(UnaryOp::Not, x)),
        (And | Or, _) if x == y => Some(x),
        (IntEqual | IntLess | UintLess, _) if x == y => Some(b.bool(op == IntEqual)),
        // A `Bool` that went through memory, or `int(flag) == 1`.
        (IntEqual, Some(_)) => match b.op_of(x) {
            Op::Select(condition, p, q) if b.constant(p).is_some() && b.constant(q).is_some() => {
                Some(b.select(condition, b.binary(op, p, y), b.binary(op, q, y)))
            }
            _ => None,
        },
        _ => None,
    }
}

fn select(b: &Builder, condition: Value, then: Value, otherwise: Value, ty: Type) -> Option<Value> {
    if let Some(holds) = b.constant(condition) {
        return Some(if holds == 1 { then } else { otherwise });
    }
    if then == otherwise {
        return Some(then);
    }
    if let Op::Unary(UnaryOp::Not, opposite) = b.op_of(condition) {
        return Some(b.select(opposite, otherwise, then));
    }
    if ty != Type::Bool {
        return None;
    }
    let fails = || b.unary(UnaryOp::Not, condition);
    match (b.constant(then), b.constant(otherwise)) {
        (Some(1), _) => Some(b.binary(BinaryOp::Or, condition, otherwise)),
        (_, Some(0)) => Some(b.binary(BinaryOp::And, condition, then)),
        (Some(_), _) => Some(b.binary(BinaryOp::And, fails(), otherwise)),
        (_, Some(_)) => Some(b.binary(BinaryOp::Or, fails(), then)),
        (None, None) => None,
    }
}
