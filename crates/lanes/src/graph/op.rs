use std::sync::Arc;

use shadeloom_ir::{Axis, BinaryOp, UnaryOp};

/// A mask is this in the lanes where it holds, and zero in the rest.
pub(crate) const TRUE: u32 = u32::MAX;
pub(crate) const SIGN: u32 = 1 << 31;

/// An operation on words or masks. Its operands are held beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Const(u32),
    /// Anything: no active lane will use it.
    Undefined,
    Uniform(u32),
    /// A word left by the prologue.
    Pool(u32),
    /// Four words that every quad of a run has in common.
    Shared(u32),
    Input(u32),
    /// What an output held before the run.
    Previous(u32),
    /// The same bits, as a word or a mask.
    Copy,
    /// Rounding, square root or conversion.
    Unary(UnaryOp),
    /// Any primitive operation but a comparison or an integer division.
    Binary(BinaryOp),
    Compare(BinaryOp),
    /// `!a & b`.
    AndNot,
    /// Any function of three bits, by its truth table. Like the next, it is only in plans for AVX-512.
    Logic(u8),
    /// The mask of `a & b == 0`.
    NoCommonBits,
    Fma {
        negate_product: bool,
        negate_term: bool,
    },
    /// Mask, word if true, word if false.
    Select,
    Derivative(Axis),
    /// From a [`Source`], by its number.
    Load(u32),
    /// As `Load`, and also fetches the next word. Like the next two, it is only in plans for the JIT.
    LoadPair(u32),
    /// Index, stride. As `LoadPair`, and also fetches the pair that is a stride further on.
    LoadSquare(u32),
    /// The second, third or fourth word that its operand fetched, counted from 0.
    Companion(u8),
    ArrayLoad(u32),
    /// Index, word, mask.
    ArrayStore(u32),
    Output(u32),
    /// Notes whether any lane of a mask holds, for the guard that follows or the loop that is ending.
    /// Only `Declare`s and `Assign`s come between.
    Test,
    /// Makes a variable for the region that follows, and gives it its first value.
    Declare,
    /// Variable, value. Only at the end of the variable's region.
    Assign,
    /// What a variable holds now. Plans use the variable itself.
    Read,
    /// Runs a region. Plans follow it with the region's contents and an `End`.
    Begin(u32),
    End(u32),
}

/// Words that a draw can load from.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    Table(Arc<[u32]>),
    Uniforms { first: u32, count: u32 },
    Buffer(u32),
}

#[inline(always)]
pub(crate) fn read(words: &[u32], index: u32) -> u32 {
    words[(index as usize).min(words.len() - 1)]
}

impl Op {
    pub const FMA: Self = Self::Fma { negate_product: false, negate_term: false };

    pub fn arity(self) -> usize {
        use Op::*;
        match self {
            Const(_) | Undefined | Uniform(_) | Pool(_) | Shared(_) | Input(_) | Previous(_) => 0,
            Begin(_) | End(_) => 0,
            Copy | Unary(_) | Derivative(_) | Load(_) | ArrayLoad(_) | Output(_) | Test | Declare | Read => 1,
            LoadPair(_) | Companion(_) => 1,
            Binary(_) | Compare(_) | AndNot | NoCommonBits | LoadSquare(_) | Assign => 2,
            Fma { .. } | Select | Logic(_) | ArrayStore(_) => 3,
        }
    }

    pub fn has_result(self) -> bool {
        use Op::*;
        !matches!(self, ArrayStore(_) | Output(_) | Test | Assign | Begin(_) | End(_))
    }

    /// The [`Source`] that it loads from.
    pub fn source(self) -> Option<u32> {
        let (Self::Load(source) | Self::LoadPair(source) | Self::LoadSquare(source)) = self else {
            return None;
        };
        Some(source)
    }

    /// Whether the result follows from the same lane of the operands.
    pub fn is_arithmetic(self) -> bool {
        use Op::*;
        matches!(
            self,
            Copy | Unary(_) | Binary(_) | Compare(_) | AndNot | Logic(_) | NoCommonBits | Fma { .. } | Select
        )
    }

    /// Roughly how many simple instructions it is worth.
    pub fn cost(self) -> usize {
        match self {
            Self::Load(_) | Self::ArrayLoad(_) | Self::ArrayStore(_) => 16,
            Self::Binary(BinaryOp::Div) | Self::Unary(UnaryOp::Sqrt) => 6,
            _ => self.arity().min(1),
        }
    }

    /// The result of a constant or of arithmetic, for one lane.
    #[inline(always)]
    pub fn apply(self, [a, b, c]: [u32; 3]) -> u32 {
        match self {
            Self::Const(bits) => bits,
            Self::Undefined => 0,
            Self::Copy => a,
            Self::Unary(op) => op.apply(a),
            Self::Binary(op) => op.apply(a, b),
            Self::Compare(op) => op.apply(a, b).wrapping_neg(),
            Self::AndNot => !a & b,
            Self::Fma { negate_product, negate_term } => {
                let [a, b, c] = [f32::from_bits(a), f32::from_bits(b), f32::from_bits(c)];
                (if negate_product { -a } else { a }).mul_add(b, if negate_term { -c } else { c }).to_bits()
            }
            Self::Select => {
                if a & SIGN != 0 {
                    b
                } else {
                    c
                }
            }
            _ => unreachable!("only arithmetic is applied"),
        }
    }
}
