//! The depth and stencil tests.

use std::ops::Range;

use shadeloom_frame::{Compare, Format, Pass, State, Stencil, StencilOperation};

use super::clip::SUBPIXELS;
use super::triangle::{Plane, SamplePosition};
use crate::kernels::Fragment;
use crate::storage::Band;

/// Whether a draw reads or writes its pass's depth attachment.
pub(crate) fn uses_depth(state: &State) -> bool {
    state.depth_test != Compare::Always || state.depth_write || state.stencil.is_some()
}

#[derive(Clone, Copy)]
pub(super) struct Test {
    compare: Compare,
    write: bool,
    stencil: Option<Stencil>,
}

/// What is tested before a fragment is shaded, and what has to wait until after.
pub(super) struct Tests {
    pub early: Option<Test>,
    pub late: Option<Test>,
}

impl Tests {
    pub fn new(pass: &Pass, state: &State, fragment: Option<&Fragment>) -> Self {
        let Some(attachment) = pass.depth.as_ref().filter(|_| uses_depth(state)) else {
            return Self { early: None, late: None };
        };
        let stencil = state.stencil.filter(|_| attachment.target.shape().format == Format::DepthStencil);
        let test = Test { compare: state.depth_test, write: state.depth_write, stencil };
        let has_effect = test.write || stencil.is_some();
        match fragment {
            Some(fragment) if fragment.depth.is_some() => Self { early: None, late: Some(test) },
            Some(fragment) if fragment.decides_coverage() && has_effect => {
                // What fails against the depth so far also fails once the waiting fragments are written.
                let can_reject = stencil.is_none() && test.compare != Compare::NotEqual;
                Self { early: can_reject.then_some(Test { write: false, ..test }), late: Some(test) }
            }
            _ => Self { early: Some(test), late: None },
        }
    }
}

/// A triangle's depth along one row of samples.
#[derive(Clone, Copy)]
pub(super) struct DepthRow {
    origin: i32,
    value: f32,
    slope: f32,
}

impl DepthRow {
    pub fn new(plane: &Plane, origin: [i32; 2], row: usize, sample: SamplePosition) -> Self {
        let [right, down] = sample.map(|steps| (steps - SUBPIXELS / 2) as f32 / SUBPIXELS as f32);
        let value = plane.on_row((row as i32 - origin[1]) as f32 + down) + plane.slope[0] * right;
        Self { origin: origin[0], value, slope: plane.slope[0] }
    }

    #[inline(always)]
    pub fn at(&self, column: i32) -> f32 {
        let depth = self.value + self.slope * (column - self.origin) as f32;
        let depth = if depth > 0.0 { depth } else { 0.0 };
        if depth < 1.0 { depth } else { 1.0 }
    }
}

#[inline(always)]
fn holds<T: PartialOrd>(compare: Compare, new: T, old: T) -> bool {
    use Compare::*;
    (matches!(compare, Less | LessEqual | NotEqual | Always) & (new < old))
        | (matches!(compare, Equal | LessEqual | GreaterEqual | Always) & (new == old))
        | (matches!(compare, Greater | GreaterEqual | NotEqual | Always) & (new > old))
}

impl Test {
    /// Tests one sample. `index` counts pixels from the start of the band.
    pub fn apply(&self, band: &mut Band<'_>, sample: usize, index: usize, depth: f32) -> bool {
        let first = sample * band.words;
        let mut passes = holds(self.compare, depth, f32::from_bits(band.planes[first][index]));
        if let Some(stencil) = &self.stencil {
            passes = apply_stencil(stencil, &mut band.planes[first + 1][index], passes);
        }
        if passes && self.write {
            band.planes[first][index] = depth.to_bits();
        }
        passes
    }

    /// Tests a span of the band's `row`, and puts `owner` in `owners` where it passes. Says if any did.
    #[inline(always)]
    pub fn apply_to_span(
        &self,
        band: &mut Band<'_>,
        (sample, row, columns): (usize, usize, Range<usize>),
        depths: DepthRow,
        (owners, owner): (&mut [u32], u32),
    ) -> bool {
        let start = row * band.width;
        let mut any = false;
        if self.stencil.is_some() {
            for column in columns {
                if self.apply(band, sample, start + column, depths.at(column as i32)) {
                    (owners[column], any) = (owner, true);
                }
            }
            return any;
        }
        let held = &mut band.planes[sample * band.words][start..][columns.clone()];
        for (step, (held, place)) in held.iter_mut().zip(&mut owners[columns.clone()]).enumerate() {
            let depth = depths.at(columns.start as i32 + step as i32);
            let passes = holds(self.compare, depth, f32::from_bits(*held));
            *held = if passes & self.write { depth.to_bits() } else { *held };
            *place = if passes { owner } else { *place };
            any |= passes;
        }
        any
    }
}

fn apply_stencil(stencil: &Stencil, word: &mut u32, depth_passes: bool) -> bool {
    let old = *word as u8;
    let passes = holds(stencil.test, stencil.reference & stencil.read_mask, old & stencil.read_mask);
    let operation = match (passes, depth_passes) {
        (false, _) => stencil.on_fail,
        (true, false) => stencil.on_depth_fail,
        (true, true) => stencil.on_pass,
    };
    let new = match operation {
        StencilOperation::Keep => old,
        StencilOperation::Zero => 0,
        StencilOperation::Replace => stencil.reference,
        StencilOperation::Invert => !old,
        StencilOperation::IncrementClamp => old.saturating_add(1),
        StencilOperation::DecrementClamp => old.saturating_sub(1),
        StencilOperation::IncrementWrap => old.wrapping_add(1),
        StencilOperation::DecrementWrap => old.wrapping_sub(1),
    };
    *word = (new & stencil.write_mask | old & !stencil.write_mask).into();
    passes && depth_passes
}
