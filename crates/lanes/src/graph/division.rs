//! Exact integer division from float estimates, since vector units have none.

use shadeloom_ir::BinaryOp::*;
use shadeloom_ir::UnaryOp::{FloatToInt, IntToFloat};

use super::{Graph, Id, SIGN};

/// Keeps an estimate below the true quotient in spite of four roundings.
const JUST_UNDER_ONE: f32 = 1.0 - 1.0 / (1 << 20) as f32;

impl Graph {
    pub(super) fn divide_signed(&mut self, a: Id, b: Id) -> Id {
        let [sign_a, sign_b] = [a, b].map(|id| self.binary_with(ShiftRightSigned, id, 31));
        let (a, b) = (self.negated_where(sign_a, a), self.negated_where(sign_b, b));
        let quotient = self.divide_unsigned(a, b);
        let sign = self.binary(Xor, sign_a, sign_b);
        self.negated_where(sign, quotient)
    }

    /// `sign` is 0 or -1.
    fn negated_where(&mut self, sign: Id, a: Id) -> Id {
        let inverted = self.binary(Xor, a, sign);
        self.binary(IntSub, inverted, sign)
    }

    /// The first estimate is short by a few thousand at most, and with the second by one at most.
    pub(super) fn divide_unsigned(&mut self, a: Id, b: Id) -> Id {
        if let Some(divisor) = self.constant(b).filter(|divisor| divisor.is_power_of_two()) {
            return self.binary_with(ShiftRightUnsigned, a, divisor.ilog2());
        }
        let (scale, divisor) = (self.word(JUST_UNDER_ONE.to_bits()), self.unsigned_to_float(b));
        let reciprocal = self.binary(Div, scale, divisor);

        // Halving both keeps the conversions within the signed range.
        let half = self.binary_with(ShiftRightUnsigned, a, 1);
        let half = self.unary(IntToFloat, half);
        let half_quotient = self.whole_product(half, reciprocal);
        let coarse = self.binary(IntAdd, half_quotient, half_quotient);
        let rest = self.remainder(a, coarse, b);

        let rest_as_float = self.unsigned_to_float(rest);
        let fine = self.whole_product(rest_as_float, reciprocal);
        let rest = self.remainder(rest, fine, b);
        let estimate = self.binary(IntAdd, coarse, fine);

        let [signed_rest, signed_divisor] = [rest, b].map(|id| self.binary_with(Xor, id, SIGN));
        let is_exact = self.binary(IntLess, signed_rest, signed_divisor);
        let one_more = self.binary_with(IntAdd, estimate, 1);
        let quotient = self.select(is_exact, estimate, one_more);
        let (is_by_zero, zero) = (self.binary_with(IntEqual, b, 0), self.word(0));
        self.select(is_by_zero, zero, quotient)
    }

    fn unsigned_to_float(&mut self, a: Id) -> Id {
        let halves = [self.binary_with(ShiftRightUnsigned, a, 16), self.binary_with(And, a, 0xffff)];
        let [high, low] = halves.map(|half| self.unary(IntToFloat, half));
        let weight = self.word(65536f32.to_bits());
        self.fma(high, weight, low)
    }

    fn whole_product(&mut self, a: Id, b: Id) -> Id {
        let product = self.binary(Mul, a, b);
        self.unary(FloatToInt, product)
    }

    fn remainder(&mut self, dividend: Id, quotient: Id, divisor: Id) -> Id {
        let taken = self.binary(IntMul, quotient, divisor);
        self.binary(IntSub, dividend, taken)
    }
}
