//! Unary and binary operations. An IR int is a naga `u32`.

use shadeloom_ir::{BinaryOp, UnaryOp};
use wgpu::naga::ScalarKind::{Float, Sint, Uint};
use wgpu::naga::{BinaryOperator as Naga, Expression, MathFunction as Math, Scalar, UnaryOperator};

use super::Expr;
use super::writer::Writer;

const SIGN_BIT: u32 = 1 << 31;
const TWO_TO_31: f32 = 2_147_483_648.0;
/// From here on `tanh` is 1 in 32 bits. Some drivers overflow to NaN not far beyond.
const TANH_SATURATES: f32 = 10.0;
/// What the half float after the largest would be, were it not infinity.
const PAST_LARGEST_HALF: f32 = 65536.0;

pub fn unary(w: &Writer, op: UnaryOp, a: Expr) -> Expr {
    let function = match op {
        UnaryOp::Neg => return w.add(Expression::Unary { op: UnaryOperator::Negate, expr: a }),
        UnaryOp::Not => return w.not(a),
        UnaryOp::FloatToInt => return float_to_int(w, a),
        UnaryOp::FloatToUint => return float_to_uint(w, a),
        UnaryOp::IntToFloat => return w.convert(w.bitcast(a, Sint), Float),
        UnaryOp::UintToFloat => return w.convert(a, Float),
        UnaryOp::FloatBits => return w.bitcast(a, Uint),
        UnaryOp::BitsToFloat => return w.bitcast(a, Float),
        UnaryOp::HalfToFloat => return half_to_float(w, a),
        UnaryOp::FloatToHalf => return nearest_half(w, a),
        UnaryOp::FloatToHalfTruncated => return truncated_half(w, a),
        UnaryOp::Tanh => {
            let bounded = w.math(Math::Clamp, &[a, w.float(-TANH_SATURATES), w.float(TANH_SATURATES)]);
            return w.math(Math::Tanh, &[bounded]);
        }
        UnaryOp::Abs => Math::Abs,
        UnaryOp::Floor => Math::Floor,
        UnaryOp::Ceil => Math::Ceil,
        UnaryOp::Trunc => Math::Trunc,
        UnaryOp::Round => Math::Round,
        UnaryOp::Sqrt => Math::Sqrt,
        UnaryOp::Fract => Math::Fract,
        UnaryOp::InverseSqrt => Math::InverseSqrt,
        UnaryOp::Sin => Math::Sin,
        UnaryOp::Cos => Math::Cos,
        UnaryOp::Tan => Math::Tan,
        UnaryOp::Asin => Math::Asin,
        UnaryOp::Acos => Math::Acos,
        UnaryOp::Atan => Math::Atan,
        UnaryOp::Exp => Math::Exp,
        UnaryOp::Exp2 => Math::Exp2,
        UnaryOp::Log => Math::Log,
        UnaryOp::Log2 => Math::Log2,
    };
    w.math(function, &[a])
}

pub fn binary(w: &Writer, op: BinaryOp, a: Expr, b: Expr, of_bools: bool) -> Expr {
    let signed = || [a, b].map(|side| w.bitcast(side, Sint));
    let shift = || w.by(Naga::And, b, 31);
    let remainder = |quotient| w.binary(Naga::Subtract, a, w.binary(Naga::Multiply, quotient, b));
    let operator = match op {
        BinaryOp::Min | BinaryOp::UintMin => return w.math(Math::Min, &[a, b]),
        BinaryOp::Max | BinaryOp::UintMax => return w.math(Math::Max, &[a, b]),
        BinaryOp::IntMin => return w.bitcast(w.math(Math::Min, &signed()), Uint),
        BinaryOp::IntMax => return w.bitcast(w.math(Math::Max, &signed()), Uint),
        BinaryOp::Pow => return w.math(Math::Pow, &[a, b]),
        BinaryOp::Atan2 => return w.math(Math::Atan2, &[a, b]),
        // naga's own "not equal" is false for NaN.
        BinaryOp::NotEqual => return w.not(w.binary(Naga::Equal, a, b)),
        BinaryOp::IntLess => return w.binary(Naga::Less, w.bitcast(a, Sint), w.bitcast(b, Sint)),
        BinaryOp::IntDiv => return signed_quotient(w, a, b),
        BinaryOp::UintDiv => return unsigned_quotient(w, a, b),
        BinaryOp::IntRem => return remainder(signed_quotient(w, a, b)),
        BinaryOp::UintRem => return remainder(unsigned_quotient(w, a, b)),
        BinaryOp::ShiftLeft => return w.binary(Naga::ShiftLeft, a, shift()),
        BinaryOp::ShiftRightUnsigned => return w.binary(Naga::ShiftRight, a, shift()),
        BinaryOp::ShiftRightSigned => {
            return w.bitcast(w.binary(Naga::ShiftRight, w.bitcast(a, Sint), shift()), Uint);
        }
        BinaryOp::Add | BinaryOp::IntAdd => Naga::Add,
        BinaryOp::Sub | BinaryOp::IntSub => Naga::Subtract,
        BinaryOp::Mul | BinaryOp::IntMul => Naga::Multiply,
        BinaryOp::Div => Naga::Divide,
        BinaryOp::Less | BinaryOp::UintLess => Naga::Less,
        BinaryOp::LessEqual => Naga::LessEqual,
        BinaryOp::Equal | BinaryOp::IntEqual => Naga::Equal,
        BinaryOp::And if of_bools => Naga::LogicalAnd,
        BinaryOp::Or if of_bools => Naga::LogicalOr,
        BinaryOp::Xor if of_bools => Naga::NotEqual,
        BinaryOp::And => Naga::And,
        BinaryOp::Or => Naga::InclusiveOr,
        BinaryOp::Xor => Naga::ExclusiveOr,
    };
    w.binary(operator, a, b)
}

fn unsigned_quotient(w: &Writer, a: Expr, b: Expr) -> Expr {
    let quotient = w.binary(Naga::Divide, a, w.math(Math::Max, &[b, w.uint(1)]));
    w.select(w.by(Naga::Equal, b, 0), w.uint(0), quotient)
}

fn signed_quotient(w: &Writer, a: Expr, b: Expr) -> Expr {
    // Dividing by 0 or -1 can trap, and multiplying by them gives the defined result.
    let is_awkward = w.by(Naga::Less, w.by(Naga::Add, b, 1), 2);
    let divisor = w.select(is_awkward, w.uint(1), b);
    let quotient = w.binary(Naga::Divide, w.bitcast(a, Sint), w.bitcast(divisor, Sint));
    w.select(is_awkward, w.binary(Naga::Multiply, a, b), w.bitcast(quotient, Uint))
}

fn float_to_int(w: &Writer, x: Expr) -> Expr {
    let fits = w.binary(Naga::Less, w.math(Math::Abs, &[x]), w.float(TWO_TO_31));
    w.select(fits, w.bitcast(w.convert(x, Sint), Uint), w.uint(SIGN_BIT))
}

fn float_to_uint(w: &Writer, x: Expr) -> Expr {
    let high = float_to_int(w, w.binary(Naga::Subtract, x, w.float(TWO_TO_31)));
    let is_high = w.binary(Naga::GreaterEqual, x, w.float(TWO_TO_31));
    w.select(is_high, w.by(Naga::ExclusiveOr, high, SIGN_BIT), float_to_int(w, x))
}

fn half_to_float(w: &Writer, half: Expr) -> Expr {
    w.part(w.math(Math::Unpack2x16float, &[half]), 0)
}

fn half_magnitude(w: &Writer, half: Expr) -> Expr {
    w.math(Math::Abs, &[half_to_float(w, half)])
}

/// Drivers may round either way when they pack.
fn truncated_half(w: &Writer, x: Expr) -> Expr {
    let packed = w.math(Math::Pack2x16float, &[w.vector(Scalar::F32, &[x, w.float(0.0)])]);
    let went_up = w.binary(Naga::Greater, half_magnitude(w, packed), w.math(Math::Abs, &[x]));
    w.select(went_up, w.by(Naga::Subtract, packed, 1), packed)
}

fn nearest_half(w: &Writer, x: Expr) -> Expr {
    let below = truncated_half(w, x);
    let above = w.by(Naga::Add, below, 1);
    let upper = w.math(Math::Min, &[half_magnitude(w, above), w.float(PAST_LARGEST_HALF)]);
    let middle = w.binary(Naga::Multiply, w.binary(Naga::Add, half_magnitude(w, below), upper), w.float(0.5));
    let magnitude = w.math(Math::Abs, &[x]);
    let is_odd = w.by(Naga::Equal, w.by(Naga::And, below, 1), 1);
    let [is_past, is_at] = [Naga::Greater, Naga::GreaterEqual].map(|test| w.binary(test, magnitude, middle));
    let is_finite = w.by(Naga::Less, w.by(Naga::And, below, 0x7fff), 0x7c00);
    w.select(w.all([is_finite, w.select(is_odd, is_at, is_past)]), above, below)
}
