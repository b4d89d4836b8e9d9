//! Which pixel each lane draws.

use shadeloom_ir::{Op, Program};

use crate::engine::WIDEST;
use crate::lower::Workload;
use crate::words::LINE;

/// Four rows save about a fifth of the work in uneven loops, and add about eight operations to each texel.
const UNEVEN_OPERATIONS_PER_TEXEL: f32 = 40.0;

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
            return Self::Square;
        }
        let Workload { uneven, texels } = Workload::of(program);
        if uneven > texels * UNEVEN_OPERATIONS_PER_TEXEL { Self::Upright } else { Self::Flat }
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

#[cfg(test)]
mod tests {
    use shadeloom_ir::{Builder, Float, Int, Memory, Type};

    use super::*;

    /// Of a program that sums some texels, and then counts up to a bound.
    fn rows(texels: i32, bound_varies: bool) -> usize {
        let b = Builder::default();
        let x = Float::new(&b, b.input(0, Type::Float));
        let texel = |offset| Int::new(&b, b.load(Memory::Buffer(0), (x.to_int() + offset).value, Type::Int));
        let sum = (0..texels).map(texel).fold(x.to_int(), |sum, texel| sum + texel);
        let bound = if bound_varies { x } else { Float::new(&b, b.uniform(0, Type::Float)) };
        let count = Float::new(&b, b.begin_loop(&[b.float(0.0)])[0]);
        b.exit_if(bound.less(count).value, &[count.value]);
        let counted = b.end_loop(&[(count + 1.0).value])[0];
        let outputs = [sum.value, counted];
        Shape::of(&b.finish(&outputs)).rows()
    }

    #[test]
    fn pixels_run_in_blocks_only_where_uneven_loops_outweigh_texture_reads() {
        assert_eq!([rows(0, true), rows(25, true), rows(0, false)], [4, 1, 1]);
    }
}
