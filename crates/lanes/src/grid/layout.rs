//! Which pixel each lane draws.

use shadeloom_ir::{Op, Program};

use crate::engine::WIDEST;
use crate::lower;
use crate::words::LINE;

/// How pixels are dealt to lanes. The picture is cut into upright strips, and a run is one line of a strip.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub shape: Shape,
    /// The lanes across a strip.
    pub strip: usize,
}

/// The pixels of four lanes in a row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// Side by side, so that a kernel writes straight into the picture.
    Flat,
    /// Two by two, for derivatives.
    Square,
    /// One under another. The pixels that run together are then close, and leave a loop at nearly the same turn.
    Upright,
}

impl Shape {
    pub fn of(program: &Program) -> Self {
        if program.values.iter().any(|definition| matches!(definition.op, Op::Derivative(..))) {
            Self::Square
        } else if lower::has_uneven_loop(program) {
            Self::Upright
        } else {
            Self::Flat
        }
    }

    /// In a line.
    pub fn rows(self) -> usize {
        match self {
            Self::Flat => 1,
            Self::Square => 2,
            Self::Upright => 4,
        }
    }

    pub fn column_of(self, lane: usize) -> usize {
        match self {
            Self::Flat => lane,
            Self::Square => lane / 4 * 2 + lane % 2,
            Self::Upright => lane / 4,
        }
    }
}

impl Layout {
    /// With room for a run that starts anywhere to be rounded up, and so that the arrays of a strip fall
    /// in different cache sets.
    pub fn stride(self) -> usize {
        self.strip + WIDEST + LINE
    }
}
