//! Built-in functions that work on each component by itself.

use std::f32::consts::PI;

use shadeloom_ir::{self as ir, Float, Int, UnaryOp, Value};
use shadeloom_lang::tree::{BinaryOp, Intrinsic, Scalar};

use super::bits;
use crate::operator;
use crate::rounding::{Rounding, known};

/// `scalar` is the type of the first argument.
pub(super) fn apply(
    rounding: &Rounding<'_>,
    intrinsic: Intrinsic,
    scalar: Scalar,
    arguments: &[Value],
) -> Value {
    use Intrinsic::*;
    let b = rounding.b;
    let operate = |op| operator::scalar(b, op, scalar, arguments[0], arguments[1]);
    let [min, max] = match scalar {
        Scalar::Float => [ir::BinaryOp::Min, ir::BinaryOp::Max],
        Scalar::Uint => [ir::BinaryOp::UintMin, ir::BinaryOp::UintMax],
        Scalar::Int | Scalar::Bool => [ir::BinaryOp::IntMin, ir::BinaryOp::IntMax],
    };
    match intrinsic {
        LessThan => operate(BinaryOp::Less),
        LessThanEqual => operate(BinaryOp::LessEqual),
        GreaterThan => operate(BinaryOp::Greater),
        GreaterThanEqual => operate(BinaryOp::GreaterEqual),
        Equal => operate(BinaryOp::Equal),
        NotEqual => operate(BinaryOp::NotEqual),
        Mod => operate(BinaryOp::Modulo),
        MatrixCompMult => operate(BinaryOp::MultiplyComponents),
        Not => b.unary(UnaryOp::Not, arguments[0]),
        Min => b.binary(min, arguments[0], arguments[1]),
        Max => b.binary(max, arguments[0], arguments[1]),
        // In this order NaN gives the lower bound.
        Clamp => b.binary(min, arguments[2], b.binary(max, arguments[1], arguments[0])),
        Mix if b.type_of(arguments[2]) == ir::Type::Bool => {
            b.select(arguments[2], arguments[1], arguments[0])
        }
        _ if scalar == Scalar::Float => of_floats(rounding, intrinsic, arguments),
        _ => bits::of_ints(b, intrinsic, scalar, arguments).value,
    }
}

fn single_operation(intrinsic: Intrinsic) -> Option<UnaryOp> {
    use Intrinsic::*;
    Some(match intrinsic {
        Sin => UnaryOp::Sin,
        Cos => UnaryOp::Cos,
        Tan => UnaryOp::Tan,
        Asin => UnaryOp::Asin,
        Acos => UnaryOp::Acos,
        Atan => UnaryOp::Atan,
        Tanh => UnaryOp::Tanh,
        Exp => UnaryOp::Exp,
        Log => UnaryOp::Log,
        Exp2 => UnaryOp::Exp2,
        Log2 => UnaryOp::Log2,
        Sqrt => UnaryOp::Sqrt,
        InverseSqrt => UnaryOp::InverseSqrt,
        Abs => UnaryOp::Abs,
        Floor => UnaryOp::Floor,
        Trunc => UnaryOp::Trunc,
        Round | RoundEven => UnaryOp::Round,
        Ceil => UnaryOp::Ceil,
        Fract => UnaryOp::Fract,
        FloatBitsToInt | FloatBitsToUint => UnaryOp::FloatBits,
        _ => return None,
    })
}

fn of_floats(rounding: &Rounding<'_>, intrinsic: Intrinsic, arguments: &[Value]) -> Value {
    use Intrinsic::*;
    let b = rounding.b;
    if let Some(op) = single_operation(intrinsic) {
        return b.unary(if rounding.is_fused() { op } else { op.like_mesa() }, arguments[0]);
    }
    let [x, y, z] = [0, 1, 2].map(|place| Float::new(b, *arguments.get(place).unwrap_or(&arguments[0])));
    let result = match intrinsic {
        IsNan => return x.differs(x).value,
        IsInf => return x.abs().equals(f32::INFINITY).value,
        Radians => x * (PI / 180.0),
        Degrees => x * (180.0 / PI),
        Atan2 => x.atan2(y),
        Sinh => (x.exp() - (-x).exp()) * 0.5,
        Cosh => (x.exp() + (-x).exp()) * 0.5,
        Asinh => sign(x) * (x.abs() + x.mul_add(x, 1.0).sqrt()).log(),
        Acosh => (x + x.mul_add(x, -1.0).sqrt()).log(),
        Atanh => ((1.0 + x) / (1.0 - x)).log() * 0.5,
        Pow => power(rounding, x, y),
        Sign => sign(x),
        Mix => mix(rounding, x, y, z),
        Step => y.at_least(x).select(1.0, 0.0),
        Smoothstep => {
            let share = if rounding.is_fused() { (z - x) * (1.0 / (y - x)) } else { (z - x) / (y - x) };
            let share = share.clamp(0.0, 1.0);
            share * (share * share.mul_add(-2.0, 3.0))
        }
        Fma => x.mul_add(y, z),
        Ldexp => scale_by_power_of_two(x, Int::new(b, y.value)),
        _ => unreachable!("{intrinsic:?} takes no floats"),
    };
    result.value
}

pub(super) fn sign(x: Float<'_>) -> Float<'_> {
    x.greater(0.0).select(1.0, x.less(0.0).select(-1.0, 0.0))
}

fn mix<'b>(rounding: &Rounding<'b>, from: Float<'b>, to: Float<'b>, share: Float<'b>) -> Float<'b> {
    match [from, to].map(scaled_down) {
        _ if from.value == to.value => from,
        // Value noise scales each of its hashes by a power of two. Doing that once gives the same bits.
        [Some((from, scale)), Some((to, other))] if scale == other => mix(rounding, from, to, share) * scale,
        _ if rounding.regroups() && are_close_constants(from, to) => from + (to - from) * share,
        // Unlike the last, this is exact at both ends.
        _ => to.mul_add(share, from * (1.0 - share)),
    }
}

/// The two factors of a product with a constant power of two that is below one.
fn scaled_down(x: Float<'_>) -> Option<(Float<'_>, f32)> {
    let ir::Op::Binary(ir::BinaryOp::Mul, factor, scale) = x.builder.op_of(x.value) else { return None };
    let scale = known(Float::new(x.builder, scale))
        .filter(|scale| scale.to_bits() << 9 == 0 && (1e-12..1.0).contains(scale))?;
    Some((Float::new(x.builder, factor), scale))
}

/// Whether their difference keeps most of the bits of both.
fn are_close_constants(x: Float<'_>, y: Float<'_>) -> bool {
    known(x).zip(known(y)).is_some_and(|(x, y)| (1.0 / 2048.0..=2048.0).contains(&(x / y).abs()))
}

/// Drivers multiply out small whole powers, so shaders rely on those working for a negative base.
fn power<'b>(rounding: &Rounding<'b>, base: Float<'b>, exponent: Float<'b>) -> Float<'b> {
    let b = rounding.b;
    let (exp2, pow) = if rounding.is_fused() {
        (UnaryOp::Exp2, ir::BinaryOp::Pow)
    } else {
        (UnaryOp::MesaExp2, ir::BinaryOp::MesaPow)
    };
    let general = || Float::new(b, b.binary(pow, base.value, exponent.value));
    let product = match (known(base), known(exponent)) {
        (_, Some(1.0)) => base,
        (_, Some(2.0)) => base * base,
        (_, Some(3.0)) => base * base * base,
        (_, Some(4.0)) => (base * base) * (base * base),
        (Some(2.0), _) => return Float::new(b, b.unary(exp2, exponent.value)),
        _ => return general(),
    };
    if !b.detail().traces {
        return product;
    }
    // The NaN loses the maximum, so the value is the same, but the debugger sees it depend on a bad power.
    base.less(0.0).select(product.max(general()), product)
}

/// In two steps, since the factor itself may be too large or small for a float.
fn scale_by_power_of_two<'b>(x: Float<'b>, exponent: Int<'b>) -> Float<'b> {
    let exponent = exponent.max(-252).min(254);
    let factor = |exponent: Int<'b>| ((exponent + 127) << 23).bits_to_float();
    x * factor(exponent >> 1) * factor(exponent - (exponent >> 1))
}
