//! The compound operations against double precision.

use shadeloom_ir::BinaryOp::{self, Atan2, MesaPow, Pow};
use shadeloom_ir::UnaryOp::{self, *};

const SAMPLES: u32 = 4000;

fn unary(op: UnaryOp, x: f32) -> f32 {
    f32::from_bits(op.apply(x.to_bits()))
}

fn binary(op: BinaryOp, x: f32, y: f32) -> f32 {
    f32::from_bits(op.apply(x.to_bits(), y.to_bits()))
}

/// Both ends, and points that spread evenly between them without falling into step with any period.
fn points(from: f64, to: f64) -> impl Iterator<Item = f32> {
    let shares = (0..SAMPLES).map(|n| (f64::from(n) * 0.618_033_988_749_895).fract());
    shares.chain([1.0]).map(move |share| (from + (to - from) * share) as f32)
}

/// The error is absolute where the true value is below `scale`, and relative above it.
fn assert_close(name: &str, found: f32, exact: f64, scale: f64, bound: f64) {
    let error = (f64::from(found) - exact).abs() / exact.abs().max(scale);
    assert!(error <= bound, "{name} is {found}, not {exact}: off by {error:e}");
}

fn check(op: UnaryOp, exact: fn(f64) -> f64, inputs: impl Iterator<Item = f32>, scale: f64, bound: f64) {
    inputs.for_each(|x| assert_close(&format!("{op:?}({x})"), unary(op, x), exact(x.into()), scale, bound));
}

#[test]
fn sines_and_cosines_stay_accurate_at_the_arguments_of_hashes() {
    for (reach, bound) in [(7.0, 2e-7), (1e3, 2e-7), (1e6, 2e-7), (1e7, 3e-5)] {
        for (sin, cos) in [(Sin, Cos), (MesaSin, MesaCos)] {
            check(sin, f64::sin, points(-reach, reach), 1.0, bound);
            check(cos, f64::cos, points(-reach, reach), 1.0, bound);
        }
    }
    check(Sin, f64::sin, points(-0.01, 0.01), 1e-30, 1e-7);
    check(Tan, f64::tan, points(-1.5, 1.5), 1e-30, 2e-6);
}

#[test]
fn sines_and_cosines_never_pass_one() {
    for x in points(1.57, 1.572).chain(points(0.0, 127.0).map(f32::exp2)) {
        assert!(
            [Sin, Cos, MesaSin, MesaCos]
                .iter()
                .all(|&op| unary(op, x).abs() <= 1.0 && unary(op, -x).abs() <= 1.0),
            "at {x}"
        );
    }
}

#[test]
fn inverse_trigonometry() {
    check(Asin, f64::asin, points(-1.0, 1.0), 1.0, 4e-7);
    check(Acos, f64::acos, points(-1.0, 1.0), 1.0, 4e-7);
    check(Atan, f64::atan, points(-2.0, 2.0).chain(points(-1e4, 1e4)), 1.0, 3e-7);
    for angle in points(-3.1, 3.1) {
        let (y, x) = (5.0 * angle.sin(), 5.0 * angle.cos());
        assert_close(
            &format!("atan({y}, {x})"),
            binary(Atan2, y, x),
            f64::from(y).atan2(x.into()),
            1.0,
            3e-7,
        );
    }
}

#[test]
fn exponentials_and_logarithms() {
    for (exp2, exp, log2) in [(Exp2, Exp, Log2), (MesaExp2, MesaExp, MesaLog2)] {
        check(exp2, f64::exp2, points(-125.0, 127.0), 0.0, 3e-7);
        check(exp, f64::exp, points(-10.0, 10.0), 0.0, 1e-6);
        check(log2, f64::log2, points(0.5, 2.0).chain(points(-125.0, 127.0).map(f32::exp2)), 1.0, 2e-7);
    }
    check(Log, f64::ln, points(0.9, 1.1), 1e-30, 1e-6);
    check(Tanh, f64::tanh, points(-0.1, 0.1).chain(points(-100.0, 100.0)), 1e-30, 5e-6);
    for (x, y) in points(0.001, 4.0).zip(points(-8.0, 8.0).skip(17)) {
        for op in [Pow, MesaPow] {
            assert_close(
                &format!("{op:?}({x}, {y})"),
                binary(op, x, y),
                f64::from(x).powf(y.into()),
                0.0,
                5e-6,
            );
        }
    }
}

#[test]
fn landmarks_are_exact() {
    const INFINITY: f32 = f32::INFINITY;
    let landmarks = [
        (Sin, 0.0, 0.0),
        (Cos, 0.0, 1.0),
        (Asin, 0.0, 0.0),
        (Acos, 1.0, 0.0),
        (Atan, 0.0, 0.0),
        (Exp2, 5.0, 32.0),
        (Exp2, -INFINITY, 0.0),
        (Exp2, 200.0, INFINITY),
        (Log2, 0.125, -3.0),
        (Log2, 0.0, -INFINITY),
        (Log2, INFINITY, INFINITY),
        (Tanh, -INFINITY, -1.0),
    ];
    for (op, x, exact) in landmarks {
        assert_eq!([op, op.like_mesa()].map(|op| unary(op, x)), [exact; 2], "{op:?}({x})");
    }
    assert_eq!([binary(Pow, 0.0, 0.01), binary(Pow, 2.0, 10.0), binary(Atan2, 0.0, 0.0)], [0.0, 1024.0, 0.0]);
}

#[test]
fn what_has_no_value_is_nan() {
    let of_nan = [Sin, Cos, Tan, Asin, Acos, Atan, Tanh, Exp, Exp2, Log, Log2].map(|op| (op, f32::NAN));
    for (op, x) in of_nan.into_iter().chain([(Sin, f32::INFINITY), (Asin, 1.01), (Acos, -2.0), (Log, -1.0)]) {
        assert!(unary(op, x).is_nan() && unary(op.like_mesa(), x).is_nan(), "{op:?}({x})");
    }
    for (op, x, y) in [
        (Pow, -2.0, 0.5),
        (MesaPow, -2.0, 0.5),
        (Pow, 2.0, f32::NAN),
        (Atan2, f32::NAN, 1.0),
        (Atan2, 1.0, f32::NAN),
    ] {
        assert!(binary(op, x, y).is_nan(), "{op:?}({x}, {y})");
    }
}
