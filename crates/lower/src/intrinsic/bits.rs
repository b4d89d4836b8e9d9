//! Built-in functions of ints and of the bits of floats.

use shadeloom_ir::{Builder, Float, Int, UnaryOp, Value};
use shadeloom_lang::tree::{Intrinsic, Scalar};

use crate::Values;

/// One component of a function whose first argument is an int or a uint.
pub(super) fn of_ints<'b>(
    b: &'b Builder,
    intrinsic: Intrinsic,
    scalar: Scalar,
    arguments: &[Value],
) -> Int<'b> {
    use Intrinsic::*;
    let argument = |place: usize| Int::new(b, arguments[place]);
    let (x, is_signed) = (argument(0), scalar == Scalar::Int);
    match intrinsic {
        Abs if is_signed => x.max(0 - x),
        Abs => x,
        Sign if is_signed => x.min(1).max(-1),
        Sign => x.min_unsigned(1),
        IntBitsToFloat | UintBitsToFloat => Int::new(b, x.bits_to_float().value),
        BitfieldExtract => {
            let (offset, count) = (argument(1), argument(2));
            let at_top = x << (32 - offset - count);
            let field =
                if is_signed { at_top >> (32 - count) } else { at_top.shift_right_unsigned(32 - count) };
            count.equals(0).select_int(0, field)
        }
        BitfieldInsert => {
            let (offset, count) = (argument(2), argument(3));
            let mask = count.less(32).select_int((1 << count) - 1, -1) << offset;
            x ^ ((x ^ (argument(1) << offset)) & mask)
        }
        BitfieldReverse => HALVES
            .into_iter()
            .fold(x, |x, (width, low)| (x.shift_right_unsigned(width) & low) | ((x & low) << width)),
        BitCount => count_ones(x),
        FindLsb => x.equals(0).select_int(-1, count_ones((x & (0 - x)) - 1)),
        FindMsb => {
            let x = if is_signed { x ^ (x >> 31) } else { x };
            count_ones(HALVES.into_iter().fold(x, |x, (width, _)| x | x.shift_right_unsigned(width))) - 1
        }
        _ => unreachable!("{intrinsic:?} takes no ints"),
    }
}

/// A width, and the mask of the low half of each group of twice that many bits.
const HALVES: [(i32, i32); 5] =
    [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];

fn count_ones(x: Int<'_>) -> Int<'_> {
    HALVES.into_iter().fold(x, |x, (width, low)| (x & low) + (x.shift_right_unsigned(width) & low))
}

/// The type of what [`two_results`] gives second.
pub(super) fn second_scalar(intrinsic: Intrinsic) -> Scalar {
    if intrinsic == Intrinsic::Modf { Scalar::Float } else { Scalar::Int }
}

/// One component of a function that has `out` arguments.
pub(super) fn two_results(b: &Builder, intrinsic: Intrinsic, arguments: &[Value]) -> (Value, Value) {
    use Intrinsic::*;
    if let [x] = *arguments {
        let x = Float::new(b, x);
        if intrinsic == Modf {
            return ((x - x.trunc()).value, x.trunc().value);
        }
        let exponent = x.to_bits().shift_right_unsigned(23) & 0xff;
        let mantissa = ((x.to_bits() & !0x7f80_0000) | 0x3f00_0000).bits_to_float();
        let is_zero = exponent.equals(0);
        return (is_zero.select(0.0, mantissa).value, is_zero.select_int(0, exponent - 126).value);
    }
    let (x, y) = (Int::new(b, arguments[0]), Int::new(b, arguments[1]));
    let (first, second) = match intrinsic {
        UaddCarry => (x + y, (x + y).less_unsigned(x).select_int(1, 0)),
        UsubBorrow => (x - y, x.less_unsigned(y).select_int(1, 0)),
        UmulExtended => (high_product(x, y), x * y),
        _ => (high_product(x, y) - ((x >> 31) & y) - ((y >> 31) & x), x * y),
    };
    (first.value, second.value)
}

/// The top 32 bits of an unsigned product.
fn high_product<'b>(x: Int<'b>, y: Int<'b>) -> Int<'b> {
    let high = |x: Int<'b>| x.shift_right_unsigned(16);
    let first = high(x) * (y & 0xffff) + high((x & 0xffff) * (y & 0xffff));
    let second = (x & 0xffff) * high(y) + (first & 0xffff);
    high(x) * high(y) + high(first) + high(second)
}

#[derive(Clone, Copy)]
enum Packing {
    Half,
    Unorm,
    Snorm,
}

/// The `pack` and `unpack` functions. `None` for any other.
pub(super) fn pack(b: &Builder, intrinsic: Intrinsic, argument: &[Value]) -> Option<Values> {
    use Intrinsic::*;
    let (packing, width) = match intrinsic {
        PackHalf2x16 | UnpackHalf2x16 => (Packing::Half, 16),
        PackUnorm2x16 | UnpackUnorm2x16 => (Packing::Unorm, 16),
        PackSnorm2x16 | UnpackSnorm2x16 => (Packing::Snorm, 16),
        PackUnorm4x8 | UnpackUnorm4x8 => (Packing::Unorm, 8),
        PackSnorm4x8 | UnpackSnorm4x8 => (Packing::Snorm, 8),
        _ => return None,
    };
    let mask = (1 << width) - 1;
    let shifts = (0..32).step_by(width as usize);
    if let [word] = *argument {
        let word = Int::new(b, word);
        let unpacked = |shift: i32| match packing {
            Packing::Half => (word.shift_right_unsigned(shift) & mask).half_to_float(),
            Packing::Unorm => (word.shift_right_unsigned(shift) & mask).to_float() / mask as f32,
            Packing::Snorm => {
                (((word << (32 - width - shift)) >> (32 - width)).to_float() / (mask / 2) as f32).max(-1.0)
            }
        };
        return Some(shifts.map(|shift| unpacked(shift).value).collect());
    }
    let packed = |value: Value| match packing {
        Packing::Half => Int::new(b, b.unary(UnaryOp::FloatToHalf, value)),
        Packing::Unorm => (Float::new(b, value).clamp(0.0, 1.0) * mask as f32).round().to_int(),
        Packing::Snorm => (Float::new(b, value).clamp(-1.0, 1.0) * (mask / 2) as f32).round().to_int() & mask,
    };
    let word = argument
        .iter()
        .zip(shifts)
        .fold(Int::constant(b, 0), |word, (&value, shift)| word | (packed(value) << shift));
    Some([word.value].into())
}
