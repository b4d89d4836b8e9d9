//! The interpreter's inner loops: one for each operation, and for each choice of which operands are wide.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};
use half::f16;
use half::slice::HalfFloatSliceExt;
use shadeloom_ir::{Axis, BinaryOp, UnaryOp};

use super::Instruction;
use super::machine::{Lanes, Machine, each_lane};
use crate::graph::{Op, SIGN};
use crate::words::{LINE, Line};

/// Runs an operation that is a constant here, so that the compiler can vectorise it.
macro_rules! lanewise {
    ($machine:ident.$method:ident($instruction:ident, $op:expr)) => {
        $machine.$method(
            $instruction,
            #[inline(always)]
            |[a, b, c]| {
                each_lane(
                    #[inline(always)]
                    |lane| $op.apply([a[lane], b[lane], c[lane]]),
                )
            },
        )
    };
}

/// Matches the `op` of an instruction: first against the written arms, then against each listed operation.
macro_rules! choose {
    ($machine:ident, $instruction:ident, {$($arms:tt)*} $($method:ident $family:ident($kind:ident: $($name:ident)*))*) => {
        match $instruction.op {
            $($arms)*
            $($(Op::$family($kind::$name) => lanewise!($machine.$method($instruction, Op::$family($kind::$name))),)*)*
            _ => return false,
        }
    };
}

const fn fma(negate_product: bool, negate_term: bool) -> Op {
    Op::Fma { negate_product, negate_term }
}

impl Machine<'_> {
    /// Returns false if the instruction is of another kind.
    #[inline(always)]
    pub fn arithmetic(self, simd: impl Simd, instruction: &Instruction) -> bool {
        choose!(self, instruction, {
                Op::AndNot => lanewise!(self.binary(instruction, Op::AndNot)),
                Op::Select => lanewise!(self.ternary(instruction, Op::Select)),
                Op::Fma { negate_product, negate_term } => match (negate_product, negate_term) {
                    (false, false) => lanewise!(self.ternary(instruction, const { fma(false, false) })),
                    (false, true) => lanewise!(self.ternary(instruction, const { fma(false, true) })),
                    (true, false) => lanewise!(self.ternary(instruction, const { fma(true, false) })),
                    (true, true) => lanewise!(self.ternary(instruction, const { fma(true, true) })),
                },
                Op::Derivative(Axis::X) => self.unary(instruction, #[inline(always)] |[a, ..]| derivative::<1>(a)),
                Op::Derivative(Axis::Y) => self.unary(instruction, #[inline(always)] |[a, ..]| derivative::<2>(a)),
                Op::Unary(UnaryOp::FloatToInt) => self.unary(instruction, #[inline(always)] |[a, ..]| to_int(simd, a)),
                Op::Unary(UnaryOp::HalfToFloat) => self.unary(instruction, |[a, ..]| from_halves(a)),
                Op::Unary(UnaryOp::FloatToHalf) => self.unary(instruction, |[a, ..]| to_halves(a)),
                Op::Unary(UnaryOp::FloatToHalfTruncated) => self.unary(instruction, |[a, ..]| to_truncated_halves(a)),
            }
            unary Unary(UnaryOp: Floor Ceil Trunc Round Sqrt IntToFloat)
            binary Binary(BinaryOp: Add Sub Mul Div Min Max IntAdd IntSub IntMul IntMin IntMax UintMin UintMax)
            binary Binary(BinaryOp: And Or Xor ShiftLeft ShiftRightSigned ShiftRightUnsigned)
            binary Compare(BinaryOp: Less LessEqual Equal NotEqual IntLess IntEqual)
        );
        true
    }

    #[inline(always)]
    fn unary(self, instruction: &Instruction, apply: impl Fn([Lanes; 3]) -> Lanes) {
        self.map::<0b001>(instruction, apply);
    }

    #[inline(always)]
    fn binary(self, instruction: &Instruction, apply: impl Fn([Lanes; 3]) -> Lanes) {
        match [instruction.operands[0].is_wide, instruction.operands[1].is_wide] {
            [true, true] => self.map::<0b011>(instruction, apply),
            [false, true] => self.map::<0b010>(instruction, apply),
            [_, false] => self.map::<0b001>(instruction, apply),
        }
    }

    #[inline(always)]
    fn ternary(self, instruction: &Instruction, apply: impl Fn([Lanes; 3]) -> Lanes) {
        let [a, b, c] = instruction.operands;
        match [a.is_wide, b.is_wide, c.is_wide] {
            [true, true, true] => self.map::<0b111>(instruction, apply),
            [false, true, true] => self.map::<0b110>(instruction, apply),
            [true, false, true] => self.map::<0b101>(instruction, apply),
            [false, false, true] => self.map::<0b100>(instruction, apply),
            [true, true, false] => self.map::<0b011>(instruction, apply),
            [false, true, false] => self.map::<0b010>(instruction, apply),
            [_, false, false] => self.map::<0b001>(instruction, apply),
        }
    }

    /// `LONG` has a bit for each operand with as many lines as the result. The others stay in registers.
    #[inline(always)]
    fn map<const LONG: u8>(self, instruction: &Instruction, apply: impl Fn([Lanes; 3]) -> Lanes) {
        let results = self.lines_of(instruction.result);
        let lines = |place: usize| {
            let count = if LONG >> place & 1 == 1 { results.len() } else { 1 };
            &self.frame[instruction.operands[place].line as usize..][..count]
        };
        let operands = [lines(0), lines(1), lines(2)];
        let first =
            |place: usize| if LONG >> place & 1 == 1 { [0; LINE] } else { operands[place][0].get().0 };
        let held = [first(0), first(1), first(2)];
        for (line, result) in results.iter().enumerate() {
            let get = |place: usize| {
                if LONG >> place & 1 == 1 { operands[place][line].get().0 } else { held[place] }
            };
            result.set(Line(apply([get(0), get(1), get(2)])));
        }
    }
}

#[inline(always)]
fn derivative<const STEP: usize>(words: Lanes) -> Lanes {
    each_lane(|lane| BinaryOp::Sub.apply(words[lane | STEP], words[lane & !STEP]))
}

/// The compiler does not vectorise Rust's own conversion.
#[inline(always)]
fn to_int<S: Simd>(simd: S, words: Lanes) -> Lanes {
    let ints: i32x16<S> = f32x16::load_array(simd, bytemuck::cast(words)).to_int();
    let ints = ints.to_array();
    each_lane(|lane| if f32::from_bits(words[lane]).abs() < SIGN as f32 { ints[lane] as u32 } else { SIGN })
}

fn from_halves(words: Lanes) -> Lanes {
    let mut floats = [0.0; LINE];
    words.map(|word| f16::from_bits(word as u16)).convert_to_f32_slice(&mut floats);
    bytemuck::cast(floats)
}

fn to_halves(words: Lanes) -> Lanes {
    let mut halves = [f16::ZERO; LINE];
    halves.convert_from_f32_slice(bytemuck::cast_slice(&words));
    halves.map(|half| half.to_bits().into())
}

fn to_truncated_halves(words: Lanes) -> Lanes {
    let nearest = to_halves(words);
    let [exact, rounded] =
        [words, from_halves(nearest)].map(|line| line.map(|word| f32::from_bits(word).abs()));
    each_lane(|lane| if rounded[lane] > exact[lane] { nearest[lane] - 1 } else { nearest[lane] })
}
