//! Interval arithmetic over the IR's operations.
//!
//! Rounding to nearest never reverses an order, so running an exactly rounded operation on the ends of its
//! operands bounds what it gives between them. Approximated functions get a margin.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use shadeloom_ir::{BinaryOp, Type, UnaryOp};

/// Every value that a float, a signed int or a bool (0 or 1) can have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
    pub may_be_nan: bool,
}

/// Above the error, absolute and relative, of every function in [`shadeloom_ir::maths`].
const APPROXIMATION: f64 = 2e-5;

impl Interval {
    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high, may_be_nan: false }
    }

    pub fn any(ty: Type) -> Self {
        match ty {
            Type::Bool => Self::new(0.0, 1.0),
            Type::Int => Self::new(i32::MIN.into(), i32::MAX.into()),
            Type::Float | Type::Texel => {
                Self { low: f64::NEG_INFINITY, high: f64::INFINITY, may_be_nan: true }
            }
        }
    }

    pub fn exactly(bits: u32, ty: Type) -> Self {
        let value = if ty == Type::Float { f32::from_bits(bits).into() } else { f64::from(bits as i32) };
        if value.is_nan() { Self::any(ty) } else { Self::new(value, value) }
    }

    /// The one value, if there is only one.
    pub fn bits(self, ty: Type) -> Option<u32> {
        let bits = if ty == Type::Float { (self.low as f32).to_bits() } else { self.low as i32 as u32 };
        (self.low == self.high && !self.may_be_nan).then_some(bits)
    }

    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            may_be_nan: self.may_be_nan || other.may_be_nan,
        }
    }

    fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    fn is_finite(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    fn or_nan(self, may_be_nan: bool) -> Self {
        Self { may_be_nan: self.may_be_nan || may_be_nan, ..self }
    }

    fn around(values: impl IntoIterator<Item = f64>) -> Self {
        let point =
            |value: f64| if value.is_nan() { Self::any(Type::Float) } else { Self::new(value, value) };
        values.into_iter().map(point).reduce(Self::hull).expect("there are values")
    }

    /// For a function that only rises or only falls.
    fn ends(self, function: impl Fn(f64) -> f64) -> Self {
        Self::around([function(self.low), function(self.high)]).or_nan(self.may_be_nan)
    }

    /// For a function that only rises or only falls in each operand.
    fn corners(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        self.ends(|x| function(x, other.low))
            .hull(self.ends(|x| function(x, other.high)))
            .or_nan(other.may_be_nan)
    }

    /// The part inside a function's domain; the rest makes NaN.
    fn within(self, low: f64, high: f64) -> Self {
        Self::new(self.low.clamp(low, high), self.high.clamp(low, high))
            .or_nan(self.may_be_nan || self.low < low || self.high > high)
    }

    fn with_margin(self) -> Self {
        let margin = |end: f64| if end.is_finite() { APPROXIMATION * (1.0 + end.abs()) } else { 0.0 };
        Self { low: self.low - margin(self.low), high: self.high + margin(self.high), ..self }
    }

    /// As [`with_margin`](Self::with_margin), for a function that is never negative.
    fn with_relative_margin(self) -> Self {
        let low = if self.low < 1e-37 { 0.0 } else { self.low.min(1e38) * (1.0 - 8.0 * APPROXIMATION) };
        Self {
            low,
            high: if self.high > 1e38 { f64::INFINITY } else { self.high * (1.0 + 8.0 * APPROXIMATION) },
            ..self
        }
    }

    /// Floats round to 32 bits, and an int that overflows can be anything.
    fn stored_as(self, ty: Type) -> Self {
        match ty {
            Type::Int if self.low < i32::MIN.into() || self.high > i32::MAX.into() || self.may_be_nan => {
                Self::any(ty)
            }
            Type::Float => self.ends(|end| f64::from(end as f32)),
            _ => self,
        }
    }

    fn abs(self) -> Self {
        let ends = self.ends(f64::abs);
        if self.contains(0.0) { Self { low: 0.0, ..ends } } else { ends }
    }

    fn times(self, other: Self) -> Self {
        let makes_nan = |a: Self, b: Self| a.contains(0.0) && !b.is_finite();
        self.corners(other, |x, y| x * y).or_nan(makes_nan(self, other) || makes_nan(other, self))
    }

    fn sine(self, phase: f64) -> Self {
        // Far out, the CPU's reduction loses the angle, and only the range is known.
        if !(self.high - self.low < TAU && self.abs().high < 1e6) {
            return Self::new(-1.0, 1.0).with_margin().or_nan(self.may_be_nan || !self.is_finite());
        }
        let reaches = |peak: f64| {
            ((self.low + phase - peak) / TAU).ceil() <= ((self.high + phase - peak) / TAU).floor()
        };
        let ends = self.ends(|x| libm::sin(x + phase));
        let (low, high) = (
            if reaches(-FRAC_PI_2) { -1.0 } else { ends.low },
            if reaches(FRAC_PI_2) { 1.0 } else { ends.high },
        );
        Self { low, high, ..ends }.with_margin()
    }

    fn truth(is_certain: bool, is_possible: bool) -> Self {
        Self::new(is_certain.into(), is_possible.into())
    }
}

pub fn unary(op: UnaryOp, x: Interval) -> Interval {
    use UnaryOp::*;
    let (from, to) = op.signature();
    if let Some(bits) = x.bits(from) {
        return Interval::exactly(op.apply(bits), to);
    }
    let positive = || x.within(0.0, f64::INFINITY);
    let result = match op.plain() {
        Neg => x.ends(|x| -x),
        Abs => x.abs(),
        Floor => x.ends(f64::floor),
        Ceil => x.ends(f64::ceil),
        Trunc | FloatToInt => x.ends(f64::trunc),
        FloatToUint if x.low >= 0.0 => x.ends(f64::trunc),
        Round => x.ends(f64::round_ties_even),
        Sqrt => positive().ends(f64::sqrt),
        InverseSqrt => positive().ends(|x| x.sqrt().recip()).with_relative_margin(),
        IntToFloat => x,
        UintToFloat if x.low >= 0.0 => x,
        UintToFloat => Interval::new(0.0, 4_294_967_296.0),
        Fract if x.low.floor() == x.high.floor() => x.ends(|x| x - x.floor()),
        Fract => Interval::new(0.0, 1.0).or_nan(x.may_be_nan || !x.is_finite()),
        Sin => x.sine(0.0),
        Cos => x.sine(FRAC_PI_2),
        Tan => binary(BinaryOp::Div, x.sine(0.0), x.sine(FRAC_PI_2), Type::Float),
        Asin => x.within(-1.0, 1.0).ends(libm::asin).with_margin(),
        Acos => x.within(-1.0, 1.0).ends(libm::acos).with_margin(),
        Atan => x.ends(libm::atan).with_margin(),
        Tanh => x.ends(libm::tanh).with_margin(),
        Exp => x.ends(libm::exp).with_relative_margin(),
        Exp2 => x.ends(libm::exp2).with_relative_margin(),
        Log => positive().ends(libm::log).with_margin(),
        Log2 => positive().ends(libm::log2).with_margin(),
        _ => Interval::any(to),
    };
    result.stored_as(to)
}

/// `ty` is the type of the operands.
pub fn binary(op: BinaryOp, x: Interval, y: Interval, ty: Type) -> Interval {
    use BinaryOp::*;
    let to = op.signature(ty).1;
    if let (Some(a), Some(b)) = (x.bits(ty), y.bits(ty)) {
        return Interval::exactly(op.apply(a, b), to);
    }
    let has_no_nan = !x.may_be_nan && !y.may_be_nan;
    let are_natural = x.low >= 0.0 && y.low >= 0.0;
    let overlap = x.low <= y.high && y.low <= x.high;
    // With NaN on its right, a minimum or maximum is its left.
    let extreme = |pick: fn(f64, f64) -> f64| {
        let usual = Interval { may_be_nan: x.may_be_nan, ..x.corners(y, pick) };
        if y.may_be_nan { usual.hull(x) } else { usual }
    };
    let result = match op.plain() {
        Add | IntAdd => x.corners(y, |x, y| x + y),
        Sub | IntSub => x.corners(y, |x, y| x - y),
        Mul | IntMul => x.times(y),
        Div if !y.contains(0.0) => x.corners(y, |x, y| x / y),
        IntDiv if !y.contains(0.0) => x.corners(y, |x, y| (x / y).trunc()),
        IntRem | UintRem if are_natural && y.low > 0.0 => Interval::new(0.0, x.high.min(y.high - 1.0)),
        Min | IntMin => extreme(f64::min),
        Max | IntMax => extreme(f64::max),
        UintMin if are_natural => extreme(f64::min),
        UintMin if y.low >= 0.0 => Interval::new(0.0, y.high),
        Less | IntLess => Interval::truth(has_no_nan && x.high < y.low, x.low < y.high),
        LessEqual => Interval::truth(has_no_nan && x.high <= y.low, x.low <= y.high),
        Equal | IntEqual => Interval::truth(false, overlap),
        NotEqual => Interval::truth(!overlap, true),
        And if ty == Type::Bool => x.corners(y, f64::min),
        Or if ty == Type::Bool => x.corners(y, f64::max),
        And if x.low >= 0.0 || y.low >= 0.0 => Interval::new(
            0.0,
            [x, y].iter().filter(|side| side.low >= 0.0).map(|side| side.high).fold(f64::MAX, f64::min),
        ),
        ShiftLeft | ShiftRightSigned | ShiftRightUnsigned if y.low == y.high => {
            shift(op, x, y.low as i32 & 31)
        }
        Pow => {
            let base = x.within(0.0, f64::INFINITY);
            // The CPU takes an infinite base for the largest finite one.
            let capped = base.corners(y, |x, y| libm::pow(x.min(f32::MAX.into()), y));
            let powers = base.corners(y, libm::pow).hull(capped).with_relative_margin();
            let powers = powers.or_nan(base.contains(1.0) && !y.is_finite());
            if base.low == 0.0 { Interval { low: 0.0, ..powers } } else { powers }
        }
        Atan2 => {
            let is_unbroken = y.low > 0.0 || !x.contains(0.0);
            let angles = if is_unbroken { x.corners(y, libm::atan2) } else { Interval::new(-PI, PI) };
            // The CPU divides one by the other.
            angles.with_margin().or_nan(!has_no_nan || !(x.is_finite() || y.is_finite()))
        }
        _ => Interval::any(to),
    };
    result.stored_as(to)
}

fn shift(op: BinaryOp, x: Interval, count: i32) -> Interval {
    let factor = f64::from(1u32 << count);
    match op {
        BinaryOp::ShiftLeft => x.ends(|x| x * factor),
        BinaryOp::ShiftRightUnsigned if x.low < 0.0 => {
            Interval::new(0.0, (f64::from(u32::MAX) / factor).floor())
        }
        _ => x.ends(|x| (x / factor).floor()),
    }
}

/// `x * y + z`. `is_square` says that `x` and `y` are one value.
pub fn multiply_add(x: Interval, y: Interval, z: Interval, is_square: bool) -> Interval {
    let product = if is_square { x.abs().ends(|x| x * x) } else { x.times(y) };
    let sum = product.corners(z, |product, z| product + z);
    match [x, y, z].map(|operand| operand.bits(Type::Float).map(f32::from_bits)) {
        [Some(x), Some(y), Some(z)] => Interval::exactly(x.mul_add(y, z).to_bits(), Type::Float),
        // The sum was rounded to 64 bits on the way, which can move an end by one step of a float.
        _ => {
            let step = |end: f64| if end.is_finite() { end.abs() * 1e-15 } else { 0.0 };
            Interval { low: sum.low - step(sum.low), high: sum.high + step(sum.high), ..sum }
                .stored_as(Type::Float)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::RngExt;
    use proptest::test_runner::{RngAlgorithm, TestRng};

    use super::*;

    /// An interval, and the bits of a value in it.
    fn operand(random: &mut TestRng, ty: Type) -> (Interval, u32) {
        let special =
            [0.0, 1.0, -1.0, 2.0, 0.5, 31.0, 3e9, -3e9, 1e30, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
        let scale = 10f32.powi(random.random_range(-2..4));
        let mut bits = || {
            let float = special
                .get(random.random_range(0..60))
                .copied()
                .unwrap_or(random.random_range(-scale..scale));
            match ty {
                Type::Float => float.to_bits(),
                Type::Int => float as i32 as u32,
                _ => u32::from(float > 0.0),
            }
        };
        let three = [bits(), bits(), bits()];
        let count = random.random_range(1..=3);
        (
            three[..count].iter().map(|&bits| Interval::exactly(bits, ty)).reduce(Interval::hull).unwrap(),
            three[0],
        )
    }

    fn holds(interval: Interval, bits: u32, ty: Type) -> bool {
        let point = Interval::exactly(bits, ty);
        if point.may_be_nan { interval.may_be_nan } else { interval.contains(point.low) }
    }

    #[test]
    fn every_result_is_inside_its_interval() {
        let random = &mut TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
        for round in 0..5000 {
            for op in shadeloom_random::unary_operations() {
                let (x, a) = operand(random, op.signature().0);
                assert!(holds(unary(op, x), op.apply(a), op.signature().1), "{op:?} of {a:#x} in {x:?}");
            }
            for op in shadeloom_random::binary_operations() {
                let (from, to) = op.signature(if round % 2 == 0 { Type::Bool } else { Type::Int });
                let ((x, a), (y, b)) = (operand(random, from), operand(random, from));
                assert!(
                    holds(binary(op, x, y, from), op.apply(a, b), to),
                    "{op:?} of {a:#x} in {x:?} and {b:#x} in {y:?}"
                );
            }
            let [(x, a), (y, b), (z, c)] = [(); 3].map(|()| operand(random, Type::Float));
            let fused = f32::from_bits(a).mul_add(f32::from_bits(b), f32::from_bits(c));
            assert!(holds(multiply_add(x, y, z, false), fused.to_bits(), Type::Float), "{x:?} {y:?} {z:?}");
        }
    }
}
