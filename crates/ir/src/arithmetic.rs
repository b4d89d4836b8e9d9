//! The result of each operation on plain bits: the definition that every back end must match.

use half::f16;

use crate::{BinaryOp, UnaryOp, maths};

impl UnaryOp {
    #[inline(always)]
    pub fn apply(self, bits: u32) -> u32 {
        let x = f32::from_bits(bits);
        match self {
            Self::Neg => bits ^ 0x8000_0000,
            Self::Abs => bits & 0x7fff_ffff,
            Self::Floor => x.floor().to_bits(),
            Self::Ceil => x.ceil().to_bits(),
            Self::Trunc => x.trunc().to_bits(),
            Self::Round => x.round_ties_even().to_bits(),
            Self::Sqrt => x.sqrt().to_bits(),
            Self::Not => bits ^ 1,
            Self::FloatToInt => (if x.abs() < 2_147_483_648.0 { x as i32 } else { i32::MIN }) as u32,
            Self::IntToFloat => (bits as i32 as f32).to_bits(),
            Self::FloatBits | Self::BitsToFloat => bits,
            Self::HalfToFloat => f16::from_bits(bits as u16).to_f32().to_bits(),
            Self::FloatToHalf => f16::from_f32(x).to_bits().into(),
            Self::FloatToHalfTruncated => {
                let nearest = f16::from_f32(x);
                u32::from(nearest.to_bits()) - u32::from(nearest.to_f32().abs() > x.abs())
            }
            compound => maths::apply_unary(compound, bits),
        }
    }
}

impl BinaryOp {
    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> u32 {
        let (x, y) = (f32::from_bits(a), f32::from_bits(b));
        let (i, j) = (a as i32, b as i32);
        match self {
            Self::Add => (x + y).to_bits(),
            Self::Sub => (x - y).to_bits(),
            Self::Mul => (x * y).to_bits(),
            Self::Div => (x / y).to_bits(),
            Self::Min => {
                if y < x {
                    b
                } else {
                    a
                }
            }
            Self::Max => {
                if y > x {
                    b
                } else {
                    a
                }
            }
            Self::Less => (x < y).into(),
            Self::LessEqual => (x <= y).into(),
            Self::Equal => (x == y).into(),
            Self::NotEqual => (x != y).into(),
            Self::IntAdd => a.wrapping_add(b),
            Self::IntSub => a.wrapping_sub(b),
            Self::IntMul => a.wrapping_mul(b),
            Self::IntDiv => {
                if j == 0 {
                    0
                } else {
                    i.wrapping_div(j) as u32
                }
            }
            Self::UintDiv => a.checked_div(b).unwrap_or(0),
            Self::IntMin => i.min(j) as u32,
            Self::IntMax => i.max(j) as u32,
            Self::UintMin => a.min(b),
            Self::UintMax => a.max(b),
            Self::IntLess => (i < j).into(),
            Self::IntEqual => (a == b).into(),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.wrapping_shl(b),
            Self::ShiftRightSigned => i.wrapping_shr(b) as u32,
            Self::ShiftRightUnsigned => a.wrapping_shr(b),
            compound => maths::apply_binary(compound, a, b),
        }
    }
}

pub(crate) fn fma(a: u32, b: u32, c: u32) -> u32 {
    f32::from_bits(a).mul_add(f32::from_bits(b), f32::from_bits(c)).to_bits()
}
