//! The derivative of each arithmetic operation.

use std::f32::consts::{LN_2, LOG2_E};

use shadeloom_ir::{BinaryOp, Bool, Float, Op, UnaryOp, Value};

/// The slope of `result`, which `op` gave. `value` and `slope` look up an operand.
pub fn slope<'b>(
    op: &Op,
    result: Float<'b>,
    value: impl Fn(Value) -> Float<'b>,
    slope: impl Fn(Value) -> Float<'b>,
) -> Float<'b> {
    match *op {
        Op::Unary(op, x) => unary(op, result, value(x), slope(x)),
        Op::Binary(op, x, y) => binary(op, result, [value(x), value(y)], [slope(x), slope(y)]),
        Op::Fma(x, y, z) => slope(x) * value(y) + value(x) * slope(y) + slope(z),
        Op::Select(condition, x, y) => {
            Bool::new(result.builder, value(condition).value).select(slope(x), slope(y))
        }
        Op::Derivative(axis, x) => slope(x).derivative(axis),
        Op::Opaque(x) => slope(x),
        _ => Float::constant(result.builder, 0.0),
    }
}

fn is_zero(x: Float<'_>) -> bool {
    x.builder.constant(x.value) == Some(0)
}

/// Zero where the slope has no value, as at the tip of `length(p)`.
fn over<'b>(top: Float<'b>, bottom: Float<'b>) -> Float<'b> {
    if is_zero(top) { top } else { bottom.equals(0.0).select(0.0, top / bottom) }
}

fn unary<'b>(op: UnaryOp, result: Float<'b>, x: Float<'b>, dx: Float<'b>) -> Float<'b> {
    match op.plain() {
        _ if is_zero(dx) => dx,
        UnaryOp::Neg => -dx,
        UnaryOp::Abs => x.less(0.0).select(-dx, dx),
        UnaryOp::Fract => dx,
        UnaryOp::Sqrt => over(dx * 0.5, result),
        UnaryOp::InverseSqrt => result * dx * -0.5 / x,
        UnaryOp::Sin => x.cos() * dx,
        UnaryOp::Cos => -x.sin() * dx,
        UnaryOp::Tan => result.mul_add(result, 1.0) * dx,
        UnaryOp::Asin => over(dx, (1.0 - x * x).sqrt()),
        UnaryOp::Acos => -over(dx, (1.0 - x * x).sqrt()),
        UnaryOp::Atan => dx / x.mul_add(x, 1.0),
        UnaryOp::Tanh => (1.0 - result * result) * dx,
        UnaryOp::Exp => result * dx,
        UnaryOp::Exp2 => result * LN_2 * dx,
        UnaryOp::Log => dx / x,
        UnaryOp::Log2 => dx * LOG2_E / x,
        _ => Float::constant(x.builder, 0.0),
    }
}

fn binary<'b>(
    op: BinaryOp,
    result: Float<'b>,
    [x, y]: [Float<'b>; 2],
    [dx, dy]: [Float<'b>; 2],
) -> Float<'b> {
    match op.plain() {
        _ if is_zero(dx) && is_zero(dy) => dx,
        BinaryOp::Add => dx + dy,
        BinaryOp::Sub => dx - dy,
        BinaryOp::Mul if x.value == y.value => x * dx * 2.0,
        BinaryOp::Mul => dx * y + x * dy,
        BinaryOp::Div => (dx - result * dy) / y,
        BinaryOp::Min => y.less(x).select(dy, dx),
        BinaryOp::Max => y.greater(x).select(dy, dx),
        BinaryOp::Pow => over(y * result * dx, x) + x.equals(0.0).select(0.0, result * x.log() * dy),
        BinaryOp::Atan2 => over(y * dx - x * dy, x * x + y * y),
        _ => Float::constant(x.builder, 0.0),
    }
}
