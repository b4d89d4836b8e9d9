//! The operators, on values.

use shadeloom_ir::{self as ir, Bool, Builder, Float, Int, Value};
use shadeloom_lang::tree::{BinaryOp, Scalar, Type, UnaryOp};

use crate::Values;
use crate::rounding::Rounding;
use crate::types::{component, scalar_of};

#[derive(Clone, Copy)]
pub(crate) struct Operand<'v> {
    /// Gives the shape.
    pub ty: &'v Type,
    pub scalar: Scalar,
    pub values: &'v [Value],
}

impl<'v> Operand<'v> {
    pub fn new(ty: &'v Type, values: &'v [Value]) -> Self {
        Self { ty, scalar: scalar_of(ty), values }
    }
}

/// One side of a sum of floats.
pub(crate) enum Term {
    Plain(Values),
    Product(Values, Values),
}

impl Term {
    fn get<'b>(&self, b: &'b Builder, place: usize) -> Float<'b> {
        let part = |values: &Values| Float::new(b, component(values, place));
        match self {
            Self::Plain(values) => part(values),
            Self::Product(x, y) => part(x) * part(y),
        }
    }
}

pub(crate) fn is_float_sum(op: BinaryOp, ty: &Type) -> bool {
    matches!(op, BinaryOp::Add | BinaryOp::Subtract) && scalar_of(ty) == Scalar::Float
}

pub(crate) fn is_matrix_product(op: BinaryOp, left: &Type, right: &Type) -> bool {
    use Type::{Matrix, Vector};
    op == BinaryOp::Multiply
        && matches!((left, right), (Matrix { .. }, Matrix { .. } | Vector(..)) | (Vector(..), Matrix { .. }))
}

/// Adds or subtracts, fusing with a product on either side.
pub(crate) fn sum(b: &Builder, op: BinaryOp, left: Term, right: Term, size: usize) -> Values {
    let signed = |value| if op == BinaryOp::Subtract { b.unary(ir::UnaryOp::Neg, value) } else { value };
    let one = |place| match (&left, &right) {
        (_, Term::Product(x, y)) => {
            let (x, y) = (component(x, place), component(y, place));
            // Negating a constant is free.
            let (x, y) = if b.constant(y).is_some() { (y, x) } else { (x, y) };
            b.fma(signed(x), y, left.get(b, place).value)
        }
        (Term::Product(x, y), _) => {
            b.fma(component(x, place), component(y, place), signed(right.get(b, place).value))
        }
        _ => scalar(b, op, Scalar::Float, left.get(b, place).value, right.get(b, place).value),
    };
    (0..size).map(one).collect()
}

pub(crate) fn unary(b: &Builder, op: UnaryOp, scalar: Scalar, value: Value) -> Value {
    match (op, scalar) {
        (_, Scalar::Bool) => b.unary(ir::UnaryOp::Not, value),
        (_, Scalar::Float) => b.unary(ir::UnaryOp::Neg, value),
        (UnaryOp::Negate, _) => (0 - Int::new(b, value)).value,
        _ => (Int::new(b, value) ^ -1).value,
    }
}

/// `size` is the number of scalars in the result.
pub(crate) fn binary(
    rounding: &mut Rounding<'_>,
    op: BinaryOp,
    left: Operand<'_>,
    right: Operand<'_>,
    size: usize,
) -> Values {
    let b = rounding.b;
    if is_matrix_product(op, left.ty, right.ty) {
        return matrix_product(rounding, left, right);
    }
    if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) && size == 1 {
        let length = left.values.len().max(right.values.len());
        let same =
            |place| Bool::new(b, equal(b, component(left.values, place), component(right.values, place)));
        let all = (0..length).map(same).fold(Bool::constant(b, true), |all, one| all & one);
        return [if op == BinaryOp::Equal { all.value } else { (!all).value }].into();
    }
    for (repeated, other) in [(left.values, right.values), (right.values, left.values)] {
        if repeated.len() == 1 && other.iter().any(|&value| value != other[0]) {
            rounding.share(repeated);
        }
    }
    let one = |place| {
        let [x, y] = [left, right].map(|side| Float::new(b, component(side.values, place)));
        match (op, left.scalar) {
            (BinaryOp::Add, Scalar::Float) => rounding.add(x, y).value,
            (BinaryOp::Subtract, Scalar::Float) => rounding.subtract(x, y).value,
            (BinaryOp::Multiply, Scalar::Float) => rounding.mul(x, y).value,
            _ => scalar(b, op, left.scalar, x.value, y.value),
        }
    };
    (0..size).map(one).collect()
}

fn matrix_product(rounding: &Rounding<'_>, left: Operand<'_>, right: Operand<'_>) -> Values {
    let Type::Matrix { rows, .. } = *left.ty else {
        return right
            .values
            .chunks(left.values.len())
            .map(|column| rounding.dot(left.values, column).value)
            .collect();
    };
    let rows = usize::from(rows);
    let entry = |row: usize, column: &[Value]| {
        let row = left.values[row..].iter().step_by(rows).copied();
        rounding.sum_of_products(row.zip(column.iter().copied())).value
    };
    let columns = right.values.chunks(left.values.len() / rows);
    columns.flat_map(|column| (0..rows).map(move |row| entry(row, column))).collect()
}

fn equal(b: &Builder, x: Value, y: Value) -> Value {
    match b.type_of(x) {
        ir::Type::Float => b.binary(ir::BinaryOp::Equal, x, y),
        ir::Type::Bool => b.unary(ir::UnaryOp::Not, b.binary(ir::BinaryOp::Xor, x, y)),
        _ => b.binary(ir::BinaryOp::IntEqual, x, y),
    }
}

/// One operation on two scalars of the type `ty`.
pub(crate) fn scalar(b: &Builder, op: BinaryOp, ty: Scalar, x: Value, y: Value) -> Value {
    use BinaryOp::*;
    use ir::BinaryOp as Ir;
    let by_type = |float, int, uint| match ty {
        Scalar::Float => b.binary(float, x, y),
        Scalar::Uint => b.binary(uint, x, y),
        Scalar::Int | Scalar::Bool => b.binary(int, b.word(x), b.word(y)),
    };
    let not = |value| b.unary(ir::UnaryOp::Not, value);
    match (op, ty) {
        (Add, _) => by_type(Ir::Add, Ir::IntAdd, Ir::IntAdd),
        (Subtract, _) => by_type(Ir::Sub, Ir::IntSub, Ir::IntSub),
        (Multiply | MultiplyComponents, _) => by_type(Ir::Mul, Ir::IntMul, Ir::IntMul),
        (Divide, _) => by_type(Ir::Div, Ir::IntDiv, Ir::UintDiv),
        (Remainder | Modulo, Scalar::Float) => {
            let (x, y) = (Float::new(b, x), Float::new(b, y));
            (x - y * if op == Modulo { (x / y).floor() } else { (x / y).trunc() }).value
        }
        (Remainder | Modulo, Scalar::Uint) => b.binary(Ir::UintRem, x, y),
        (Remainder, _) => b.binary(Ir::IntRem, x, y),
        (Modulo, _) => modulo(Int::new(b, x), Int::new(b, y)).value,
        (Less, _) => by_type(Ir::Less, Ir::IntLess, Ir::UintLess),
        (LessEqual, Scalar::Float) => b.binary(Ir::LessEqual, x, y),
        (LessEqual, _) => not(scalar(b, Less, ty, y, x)),
        (Greater, _) => scalar(b, Less, ty, y, x),
        (GreaterEqual, _) => scalar(b, LessEqual, ty, y, x),
        (Equal, _) => equal(b, x, y),
        (NotEqual, Scalar::Float) => b.binary(Ir::NotEqual, x, y),
        (NotEqual, _) => not(equal(b, x, y)),
        (LogicalAnd | BitAnd, _) => b.binary(Ir::And, x, y),
        (LogicalOr | BitOr, _) => b.binary(Ir::Or, x, y),
        (BitXor, _) => b.binary(Ir::Xor, x, y),
        (ShiftLeft, _) => b.binary(Ir::ShiftLeft, x, y),
        (ShiftRight, Scalar::Uint) => b.binary(Ir::ShiftRightUnsigned, x, y),
        (ShiftRight, _) => b.binary(Ir::ShiftRightSigned, x, y),
    }
}

/// The remainder that has the sign of `y`.
fn modulo<'b>(x: Int<'b>, y: Int<'b>) -> Int<'b> {
    let b = x.builder;
    // The debugger reports a remainder of a negative number, so it must see one.
    if !b.detail().traces && b.constant(y.value).is_some_and(|y| y.is_power_of_two() && y as i32 > 0) {
        return x & (y - 1);
    }
    let remainder = Int::new(b, b.binary(ir::BinaryOp::IntRem, x.value, y.value));
    (!remainder.equals(0) & (remainder ^ y).less(0)).select_int(remainder + y, remainder)
}
