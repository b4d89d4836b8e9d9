//! The compound operations, written once in terms of the primitive ones.
//!
//! The CPU back ends compile these formulas, and constant folding and the evaluator run them, so all
//! agree bit for bit. A GPU uses its own.

mod mesa;

use std::f32::consts::{FRAC_1_PI, FRAC_1_SQRT_2, FRAC_PI_2, LN_2, LOG2_E, PI};
use std::sync::OnceLock;

use crate::{BinaryOp, Builder, Detail, Float, Int, Op, Program, Type, UnaryOp, Value, evaluate};

/// Adding this to a float rounds it to a whole number, which is then in the low bits of the sum.
const ROUNDER: f32 = 12_582_912.0;

fn unary(b: &Builder, op: UnaryOp, a: Value) -> Value {
    let x = Float::new(b, a);
    let result = match op {
        UnaryOp::FloatToUint => {
            let is_high = x.at_least(2_147_483_648.0);
            return is_high.select_int((x - 2_147_483_648.0).to_int() ^ i32::MIN, x.to_int()).value;
        }
        UnaryOp::UintToFloat => {
            let n = Int::new(b, a);
            n.shift_right_unsigned(16).to_float().mul_add(65536.0, (n & 0xffff).to_float())
        }
        UnaryOp::Fract => x - x.floor(),
        UnaryOp::InverseSqrt => 1.0 / x.sqrt(),
        UnaryOp::Sin => sine(x),
        UnaryOp::Cos => cosine(x),
        UnaryOp::Tan => sine(x) / cosine(x),
        UnaryOp::Asin => with_sign_of(FRAC_PI_2 - acos_of_magnitude(x), x),
        UnaryOp::Acos => x.less(0.0).select(PI - acos_of_magnitude(x), acos_of_magnitude(x)),
        UnaryOp::Atan => atan2(x, bound(x, 1.0)),
        UnaryOp::Tanh => tanh(x),
        UnaryOp::Exp => exp2(x * LOG2_E),
        UnaryOp::Exp2 => exp2(x),
        UnaryOp::Log => log2(x, log2_of_finite) * LN_2,
        UnaryOp::Log2 => log2(x, log2_of_finite),
        UnaryOp::MesaSin => mesa::sine(x),
        UnaryOp::MesaCos => mesa::cosine(x),
        UnaryOp::MesaExp => mesa::exp2(x * LOG2_E),
        UnaryOp::MesaExp2 => mesa::exp2(x),
        UnaryOp::MesaLog => log2(x, mesa::log2_of_finite) * LN_2,
        UnaryOp::MesaLog2 => log2(x, mesa::log2_of_finite),
        primitive => return b.unary(primitive, a),
    };
    result.value
}

fn binary(b: &Builder, op: BinaryOp, left: Value, right: Value) -> Value {
    let (x, y) = (Float::new(b, left), Float::new(b, right));
    let (i, j) = (Int::new(b, left), Int::new(b, right));
    match op {
        BinaryOp::UintLess => (i ^ i32::MIN).less(j ^ i32::MIN).value,
        BinaryOp::IntRem => (i - i / j * j).value,
        BinaryOp::UintRem => (i - Int::new(b, b.binary(BinaryOp::UintDiv, left, right)) * j).value,
        BinaryOp::Pow => x.equals(0.0).select(0.0, exp2(y * log2_of_finite(x))).value,
        BinaryOp::MesaPow => x.equals(0.0).select(0.0, mesa::exp2(y * mesa::log2_of_finite(x))).value,
        BinaryOp::Atan2 => atan2(x, y).value,
        primitive => b.binary(primitive, left, right),
    }
}

/// Horner's rule, highest power first.
fn polynomial<'b>(x: Float<'b>, coefficients: &[f32]) -> Float<'b> {
    let highest = Float::constant(x.builder, coefficients[0]);
    coefficients[1..].iter().fold(highest, |sum, &coefficient| sum.mul_add(x, coefficient))
}

/// A bound that NaN gets past. The builder would let a plain constant win over NaN.
fn bound(x: Float<'_>, constant: f32) -> Float<'_> {
    Float::new(x.builder, x.builder.emit(Op::Opaque(x.builder.float(constant)), Type::Float))
}

/// The angle less the nearest multiple of pi, and a sign bit that is set if that multiple is odd.
fn within_quarter_turn(x: Float<'_>) -> (Float<'_>, Int<'_>) {
    // Pi in two parts keeps the rest accurate for the large arguments of hashes.
    const PI_LOW: f32 = -8.742_278e-8;
    let rounded = x.mul_add(FRAC_1_PI, ROUNDER);
    let half_turns = rounded - ROUNDER;
    (half_turns.mul_add(-PI_LOW, half_turns.mul_add(-PI, x)), rounded.to_bits() << 31)
}

/// Beyond 10^7 the angle cannot be reduced, and the result is only bounded.
fn sine(x: Float<'_>) -> Float<'_> {
    let (rest, sign) = within_quarter_turn(x);
    let (signed, square) = ((rest.to_bits() ^ sign).bits_to_float(), rest * rest);
    let series = polynomial(square, &[2.588_174_5e-6, -1.980_106_6e-4, 8.332_938e-3, -0.166_666_54]);
    (signed * square).mul_add(series, signed).max(bound(x, -1.0)).min(bound(x, 1.0))
}

fn cosine(x: Float<'_>) -> Float<'_> {
    let (rest, sign) = within_quarter_turn(x);
    let coefficients = [-2.611_144_8e-7, 2.476_529_5e-5, -1.388_850_9e-3, 4.166_665_3e-2, -0.5, 1.0];
    (polynomial((rest * rest).min(bound(x, 9.0)), &coefficients).to_bits() ^ sign).bits_to_float()
}

fn acos_of_magnitude(x: Float<'_>) -> Float<'_> {
    let coefficients =
        [2.723_039e-3, -1.233_056e-2, 2.812_813_8e-2, -4.938_988e-2, 8.888_399e-2, -0.214_596_03, FRAC_PI_2];
    (1.0 - x.abs()).sqrt() * polynomial(x.abs(), &coefficients)
}

fn exp2(x: Float<'_>) -> Float<'_> {
    const BIASED_ROUNDER: f32 = ROUNDER + 127.0;
    let bounded = x.max(bound(x, -127.0)).min(bound(x, 128.0));
    let rounded = bounded + BIASED_ROUNDER;
    #[expect(clippy::approx_constant, reason = "the coefficients are fitted together")]
    let coefficients = [1.326_940_5e-3, 9.671_294e-3, 5.550_711_2e-2, 0.240_222_47, 0.693_147, 1.0];
    polynomial(bounded - (rounded - BIASED_ROUNDER), &coefficients)
        * (rounded.to_bits() << 23).bits_to_float()
}

fn log2(x: Float<'_>, of_finite: fn(Float<'_>) -> Float<'_>) -> Float<'_> {
    x.equals(0.0).select(f32::NEG_INFINITY, x.equals(f32::INFINITY).select(x, of_finite(x)))
}

/// Zero counts as 2^-127, and infinity as 2^128.
fn log2_of_finite(x: Float<'_>) -> Float<'_> {
    // Split so that the mantissa lies between sqrt(1/2) and sqrt(2), where the atanh series is short.
    let exponent = (x.to_bits() - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = (x.to_bits() - (exponent << 23)).bits_to_float();
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    let series = polynomial(t * t, &[0.598_841_25, 0.961_476_45, 2.885_391_2]);
    x.at_least(0.0).select(t.mul_add(series, exponent.to_float()), f32::NAN)
}

fn tanh(x: Float<'_>) -> Float<'_> {
    let growth = exp2(x.abs() * (-2.0 * LOG2_E));
    let near_zero = (x * x * x).mul_add(-1.0 / 3.0, x);
    x.abs().less(0.03).select(near_zero, with_sign_of((1.0 - growth) / (1.0 + growth), x))
}

fn atan2<'b>(y: Float<'b>, x: Float<'b>) -> Float<'b> {
    // In this order, NaN in either reaches the quotient.
    let (small, large) = (x.abs().min(y.abs()), y.abs().max(x.abs()));
    let t = small / large.max(bound(x, f32::MIN_POSITIVE));
    let coefficients = [
        -4.355_461e-3,
        2.304_039_2e-2,
        -5.777_405_6e-2,
        9.794_277e-2,
        -0.139_766_02,
        0.199_627_09,
        -0.333_316_6,
    ];
    let octant = (t * t * t).mul_add(polynomial(t * t, &coefficients), t);
    let quadrant = x.abs().less(y.abs()).select(FRAC_PI_2 - octant, octant);
    with_sign_of(x.less(0.0).select(PI - quadrant, quadrant), y)
}

fn with_sign_of<'b>(magnitude: Float<'b>, sign: Float<'b>) -> Float<'b> {
    (magnitude.to_bits() ^ (sign.to_bits() & i32::MIN)).bits_to_float()
}

const MOST_OPERATIONS: usize = 40;

/// A compound operation as straight-line code, with its operands as inputs. `None` for any other operation.
pub fn formula(op: &Op) -> Option<&'static Program> {
    match *op {
        Op::Unary(op, _) if op.is_compound() => Some(unary_formula(op)),
        Op::Binary(op, ..) if op.is_compound() => Some(binary_formula(op)),
        _ => None,
    }
}

fn unary_formula(op: UnaryOp) -> &'static Program {
    static FORMULAS: [OnceLock<Program>; MOST_OPERATIONS] = [const { OnceLock::new() }; MOST_OPERATIONS];
    FORMULAS[op as usize].get_or_init(|| record(op.signature().0, |b, x, _| unary(b, op, x)))
}

fn binary_formula(op: BinaryOp) -> &'static Program {
    static FORMULAS: [OnceLock<Program>; MOST_OPERATIONS] = [const { OnceLock::new() }; MOST_OPERATIONS];
    FORMULAS[op as usize].get_or_init(|| record(op.signature(Type::Int).0, |b, x, y| binary(b, op, x, y)))
}

pub(crate) fn apply_unary(op: UnaryOp, a: u32) -> u32 {
    evaluate::straight_line(unary_formula(op), [a, 0])
}

pub(crate) fn apply_binary(op: BinaryOp, a: u32, b: u32) -> u32 {
    evaluate::straight_line(binary_formula(op), [a, b])
}

fn record(operands: Type, build: impl Fn(&Builder, Value, Value) -> Value) -> Program {
    // Only a builder that keeps marks keeps a `bound`.
    let builder = Builder::new(Detail { marks: true, ..Detail::default() });
    let result = build(&builder, builder.input(0, operands), builder.input(1, operands));
    builder.finish(&[result])
}
