//! The functions that Mesa's llvmpipe and lavapipe compute, with their constants and order of rounding.

use std::f32::consts::FRAC_2_PI;

use super::{ROUNDER, bound, polynomial};
use crate::{Float, Int};

pub(super) fn sine(x: Float<'_>) -> Float<'_> {
    let (quadrant, [sine, cosine]) = by_quadrant(x.abs());
    signed((quadrant & 1).equals(0).select(sine, cosine), (quadrant << 30) ^ x.to_bits())
}

pub(super) fn cosine(x: Float<'_>) -> Float<'_> {
    let (quadrant, [sine, cosine]) = by_quadrant(x.abs());
    signed((quadrant & 1).equals(0).select(cosine, sine), (quadrant + 1) << 30)
}

fn signed<'b>(value: Float<'b>, flip_in_top_bit: Int<'b>) -> Float<'b> {
    (value.to_bits() ^ (flip_in_top_bit & i32::MIN)).bits_to_float()
}

/// The nearest number of quarter turns, in its low bits, and the sine and cosine of the rest of the angle.
/// The polynomials are those of Cephes.
fn by_quadrant(angle: Float<'_>) -> (Int<'_>, [Float<'_>; 2]) {
    const POSITIVE_ROUNDER: f32 = 8_388_608.0;
    const QUARTER_TURN: [f32; 2] = [6_588_397.0 / 4_194_304.0, 7.549_79e-8];
    let rounded = angle.mul_add(FRAC_2_PI, POSITIVE_ROUNDER);
    let turns = rounded - POSITIVE_ROUNDER;
    let rest = QUARTER_TURN.into_iter().fold(angle, |rest, part| turns.mul_add(-part, rest));
    // Only an angle too large to reduce gets this far.
    let rest = rest.max(bound(angle, -1.3)).min(bound(angle, 1.3));
    let square = rest * rest;
    let odd = polynomial(square, &[-1.951_529_6e-4, 8.332_161e-3, -0.166_666_55]) * square;
    let even = polynomial(square, &[2.443_315_7e-5, -1.388_731_6e-3, 4.166_664_6e-2]) * square * square;
    (rounded.to_bits(), [odd.mul_add(rest, rest), square.mul_add(-0.5, even) + 1.0])
}

pub(super) fn exp2(x: Float<'_>) -> Float<'_> {
    let bounded = x.max(bound(x, -127.0)).min(bound(x, 128.0));
    let whole = bounded.floor();
    let scale = ((whole + (ROUNDER + 127.0)).to_bits() << 23).bits_to_float();
    let even = [8.989_34e-3, 0.240_153_61, 1.0];
    by_parity(bounded - whole, &even, &[1.877_576_7e-3, 5.582_631_8e-2, 0.693_153_1]) * scale
}

pub(super) fn log2_of_finite(x: Float<'_>) -> Float<'_> {
    let exponent = ((x.to_bits() >> 23) - 127).to_float();
    let mantissa = ((x.to_bits() & 0x7f_ffff) | 1.0f32.to_bits() as i32).bits_to_float();
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    let series = by_parity(t * t, &[0.406_718_05, 0.577_440_3, 2.885_39], &[0.403_343_86, 0.961_791_6]);
    x.at_least(0.0).select(t.mul_add(series, exponent), f32::NAN)
}

/// A polynomial from the coefficients of its even and its odd powers, highest first.
fn by_parity<'b>(x: Float<'b>, even: &[f32], odd: &[f32]) -> Float<'b> {
    polynomial(x * x, odd).mul_add(x, polynomial(x * x, even))
}
