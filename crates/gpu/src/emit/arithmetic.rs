//! Unary and binary operations. An IR int is a naga `u32`.

use shadeloom_ir::{BinaryOp, UnaryOp};
use wgpu::naga::ScalarKind::{Float, Sint, Uint};
use wgpu::naga::{BinaryOperator as Naga, Expression, MathFunction as Math, UnaryOperator};

use super::Expr;
use super::writer::Writer;

const SIGN_BIT: u32 = 1 << 31;
const TWO_TO_31: f32 = 2_147_483_648.0;
/// From here on `tanh` is 1 in 32 bits. Some drivers overflow to NaN not far beyond.
const TANH_SATURATES: f32 = 10.0;
const SMALLEST_HALF: f32 = 1.0 / (1 << 24) as f32;
const SMALLEST_NORMAL_HALF: f32 = 1.0 / (1 << 14) as f32;
const HALF_INFINITY: u32 = 0x7c00;
const HALF_NAN: u32 = 0x7e00;
/// How many more bits a float's mantissa has than a half's.
const DROPPED_BITS: u32 = 13;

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
        UnaryOp::HalfToFloat => return w.part(w.math(Math::Unpack2x16float, &[a]), 0),
        UnaryOp::FloatToHalf => return float_to_half(w, a, false),
        UnaryOp::FloatToHalfTruncated => return float_to_half(w, a, true),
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
        UnaryOp::Sin | UnaryOp::MesaSin => Math::Sin,
        UnaryOp::Cos | UnaryOp::MesaCos => Math::Cos,
        UnaryOp::Tan => Math::Tan,
        UnaryOp::Asin => Math::Asin,
        UnaryOp::Acos => Math::Acos,
        UnaryOp::Atan => Math::Atan,
        UnaryOp::Exp | UnaryOp::MesaExp => Math::Exp,
        UnaryOp::Exp2 | UnaryOp::MesaExp2 => Math::Exp2,
        UnaryOp::Log | UnaryOp::MesaLog => Math::Log,
        UnaryOp::Log2 | UnaryOp::MesaLog2 => Math::Log2,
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
        BinaryOp::Pow | BinaryOp::MesaPow => return w.math(Math::Pow, &[a, b]),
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

/// Worked out on the bits, since drivers round as they like when they pack.
fn float_to_half(w: &Writer, x: Expr, truncates: bool) -> Expr {
    let bits = w.bitcast(x, Uint);
    let magnitude = w.by(Naga::And, bits, !SIGN_BIT);
    let mut rebiased = w.by(Naga::Subtract, magnitude, (127 - 15) << 23);
    let mut denormal = w.binary(Naga::Multiply, w.math(Math::Abs, &[x]), w.float(SMALLEST_HALF.recip()));
    if !truncates {
        let is_odd = w.by(Naga::And, w.by(Naga::ShiftRight, magnitude, DROPPED_BITS), 1);
        rebiased = w.binary(Naga::Add, w.by(Naga::Add, rebiased, (1 << (DROPPED_BITS - 1)) - 1), is_odd);
        denormal = w.math(Math::Round, &[denormal]);
    }
    let largest = w.uint(HALF_INFINITY - u32::from(truncates));
    let normal = w.math(Math::Min, &[w.by(Naga::ShiftRight, rebiased, DROPPED_BITS), largest]);
    let special_cases = [
        (Naga::Less, SMALLEST_NORMAL_HALF, w.convert(denormal, Uint)),
        (Naga::Equal, f32::INFINITY, w.uint(HALF_INFINITY)),
        (Naga::Greater, f32::INFINITY, w.uint(HALF_NAN)),
    ];
    let unsigned = special_cases.into_iter().fold(normal, |otherwise, (test, edge, half)| {
        w.select(w.by(test, magnitude, edge.to_bits()), half, otherwise)
    });
    w.binary(Naga::InclusiveOr, unsigned, w.by(Naga::ShiftRight, w.by(Naga::And, bits, SIGN_BIT), 16))
}
