//! The compound operations, written once in terms of the primitive ones.
//!
//! The CPU back ends compile these formulas, and constant folding and the evaluator run them, so all
//! agree bit for bit. A GPU uses its own.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, LN_2, LOG2_E, PI};
use std::sync::OnceLock;

use crate::{BinaryOp, Builder, Float, Int, Op, Program, Type, UnaryOp, Value, evaluate};

/// Builds a compound operation from primitive ones. `None` for any other operation.
pub fn expand(b: &Builder, op: &Op) -> Option<Value> {
    match *op {
        Op::Unary(op, a) if op.is_compound() => Some(unary(b, op, a)),
        Op::Binary(op, x, y) if op.is_compound() => Some(binary(b, op, x, y)),
        _ => None,
    }
}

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
        UnaryOp::Sin => sine(x, 0.0),
        UnaryOp::Cos => sine(x, 0.5),
        UnaryOp::Tan => sine(x, 0.0) / sine(x, 0.5),
        UnaryOp::Asin => atan2(x, ((1.0 - x) * (1.0 + x)).sqrt()),
        UnaryOp::Acos => atan2(((1.0 - x) * (1.0 + x)).sqrt(), x),
        UnaryOp::Atan => atan2(x, Float::constant(b, 1.0)),
        UnaryOp::Tanh => tanh(x),
        UnaryOp::Exp => exp2(x * LOG2_E),
        UnaryOp::Exp2 => exp2(x),
        UnaryOp::Log => log2(x) * LN_2,
        UnaryOp::Log2 => log2(x),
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
        BinaryOp::Pow => x.equals(0.0).select(0.0, exp2(y * log2_of_nonzero(x))).value,
        BinaryOp::Atan2 => atan2(x, y).value,
        primitive => b.binary(primitive, left, right),
    }
}

/// Horner's rule, highest power first.
fn polynomial<'b>(x: Float<'b>, coefficients: &[f32]) -> Float<'b> {
    let highest = Float::constant(x.builder, coefficients[0]);
    coefficients[1..].iter().fold(highest, |sum, &coefficient| sum.mul_add(x, coefficient))
}

/// sin(x + `phase` half turns).
fn sine(x: Float<'_>, phase: f32) -> Float<'_> {
    // Pi in three parts keeps the remainder exact for the large arguments of hashes.
    const PI_PARTS: [f32; 3] = [PI, -8.742_278e-8, -3.430_249e-15];
    let half_turns = x.mul_add(FRAC_1_PI, phase).round();
    let removed = half_turns - phase;
    let r = PI_PARTS.iter().fold(x, |rest, &part| removed.mul_add(-part, rest));
    let r2 = r * r;
    let series = polynomial(r2, &[2.608_316e-6, -1.981_069_1e-4, 8.333_079e-3, -0.166_666_6]);
    // Beyond 10^7 the remainder means little. Adding `r - r` brings back the NaN that the clamp drops.
    let magnitude = (r * r2).mul_add(series, r).clamp(-1.0, 1.0) + (r - r);
    (magnitude.to_bits() ^ (half_turns.to_int() << 31)).bits_to_float()
}

fn exp2(x: Float<'_>) -> Float<'_> {
    let bounded = x.clamp(-127.0, 128.0);
    let whole = bounded.round();
    let coefficients =
        [1.535_336_2e-4, 1.339_887_4e-3, 9.618_437e-3, 5.550_332_5e-2, 0.240_226_48, LN_2, 1.0];
    let scale = ((whole.to_int() + 127) << 23).bits_to_float();
    x.differs(x).select(x, polynomial(bounded - whole, &coefficients) * scale)
}

fn log2(x: Float<'_>) -> Float<'_> {
    x.equals(0.0).select(f32::NEG_INFINITY, log2_of_nonzero(x))
}

fn log2_of_nonzero(x: Float<'_>) -> Float<'_> {
    // Split so that the mantissa lies between sqrt(1/2) and sqrt(2), where the atanh series is short.
    let exponent = (x.to_bits() - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = (x.to_bits() - (exponent << 23)).bits_to_float();
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    let series = polynomial(t * t, &[0.431_717_7, 0.576_715_2, 0.961_798_8, 2.0 * LOG2_E]);
    let finite = x.less(f32::INFINITY).select(t.mul_add(series, exponent.to_float()), x);
    x.less(0.0).select(f32::NAN, finite)
}

fn tanh(x: Float<'_>) -> Float<'_> {
    let growth = exp2(x.abs() * (-2.0 * LOG2_E));
    let near_zero = (x * x * x).mul_add(-1.0 / 3.0, x);
    x.abs().less(0.03).select(near_zero, with_sign_of((1.0 - growth) / (1.0 + growth), x))
}

fn atan2<'b>(y: Float<'b>, x: Float<'b>) -> Float<'b> {
    let is_steep = x.abs().less(y.abs());
    let (small, large) = (is_steep.select(x.abs(), y.abs()), is_steep.select(y.abs(), x.abs()));
    let t = small / large.equals(0.0).select(1.0, large);
    let coefficients = [
        2.823_639e-3,
        -1.595_690_3e-2,
        4.250_499e-2,
        -7.489_009e-2,
        0.106_347_93,
        -0.142_027_36,
        0.199_926_96,
        -0.333_331_02,
    ];
    let octant = (t * t * t).mul_add(polynomial(t * t, &coefficients), t);
    let quadrant = is_steep.select(FRAC_PI_2 - octant, octant);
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
    let builder = Builder::default();
    let result = build(&builder, builder.input(0, operands), builder.input(1, operands));
    builder.finish(&[result])
}
