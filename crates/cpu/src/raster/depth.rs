//! The depth and stencil tests.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x8, mask32x8, u32x4, u32x8};
use shadeloom_frame::{Compare, Format, Pass, State, Stencil, StencilOperation};

use super::clip::SUBPIXELS;
use super::quads::{self, Coverage, Run};
use super::triangle::{Plane, SamplePosition, Spans};
use crate::kernels::Fragment;
use crate::storage::Band;

/// Pixels tested at once.
pub(super) const VECTOR: usize = 8;

/// Whether a draw reads or writes its pass's depth attachment.
pub(crate) fn uses_depth(state: &State) -> bool {
    state.depth_test != Compare::Always || state.depth_write || state.stencil.is_some()
}

#[derive(Clone, Copy)]
pub(super) struct Test {
    outcomes: [bool; 3],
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
        let test = Test { outcomes: outcomes(state.depth_test), write: state.depth_write, stencil };
        let has_effect = test.write || stencil.is_some();
        match fragment {
            Some(fragment) if fragment.depth.is_some() => Self { early: None, late: Some(test) },
            Some(fragment) if fragment.decides_coverage() && has_effect => {
                // What fails against the depth so far also fails once the waiting fragments are written.
                let can_reject = stencil.is_none() && state.depth_test != Compare::NotEqual;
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

/// Whether a comparison holds for a new value that is less, equal and greater.
#[inline(always)]
fn outcomes(compare: Compare) -> [bool; 3] {
    use Compare::*;
    [
        matches!(compare, Less | LessEqual | NotEqual | Always),
        matches!(compare, Equal | LessEqual | GreaterEqual | Always),
        matches!(compare, Greater | GreaterEqual | NotEqual | Always),
    ]
}

fn holds<T: PartialOrd>(outcomes: [bool; 3], new: T, old: T) -> bool {
    new.partial_cmp(&old).is_some_and(|order| outcomes[(order as i8 + 1) as usize])
}

/// As the end of [`DepthRow::at`].
#[inline(always)]
fn bounded<S: Simd, V: SimdFloat<S, Element = f32>>(simd: S, depths: V) -> V {
    let (zero, one) = (V::splat(simd, 0.0), V::splat(simd, 1.0));
    let depths = depths.simd_gt(zero).select(depths, zero);
    depths.simd_lt(one).select(depths, one)
}

impl Test {
    #[inline(always)]
    fn holds_for<S: Simd, V: SimdFloat<S>>(&self, simd: S, new: V, old: V) -> V::Mask {
        let [if_less, if_equal, if_greater] = self.outcomes;
        new.simd_lt(old) & V::Mask::splat(simd, if_less)
            | new.simd_eq(old) & V::Mask::splat(simd, if_equal)
            | new.simd_gt(old) & V::Mask::splat(simd, if_greater)
    }

    /// Tests one sample. `index` counts pixels from the start of the band.
    pub fn apply(&self, band: &mut Band<'_>, sample: usize, index: usize, depth: f32) -> bool {
        let first = sample * band.words;
        let mut passes = holds(self.outcomes, depth, f32::from_bits(band.planes[first][index]));
        if let Some(stencil) = &self.stencil {
            passes = apply_stencil(stencil, &mut band.planes[first + 1][index], passes);
        }
        if passes && self.write {
            band.planes[first][index] = depth.to_bits();
        }
        passes
    }
}

/// One sample of a triangle, within one band.
pub(super) struct Claimant {
    pub spans: Spans,
    /// Counted from `top`, the band's first row.
    pub rows: Range<usize>,
    pub top: usize,
    pub sample: usize,
    pub position: SamplePosition,
    pub origin: [i32; 2],
    pub depth: Plane,
    pub owner: u32,
}

impl Claimant {
    /// Puts its number in `owners` wherever it passes. Returns a bit for each row where it did.
    pub fn claim(&self, test: Option<(&Test, &mut Band<'_>)>, owners: &mut [u32], stride: usize) -> u32 {
        let Some((test, band)) = test else {
            self.rows.clone().for_each(|row| {
                _ = owners[row * stride..].get_mut(self.spans.get(row)).map(|span| span.fill(self.owner))
            });
            return !0;
        };
        dispatch!(Level::new(), simd => self.test_rows(simd, test, band, owners, stride))
    }

    #[inline(always)]
    fn test_rows<S: Simd>(
        &self,
        simd: S,
        test: &Test,
        band: &mut Band<'_>,
        owners: &mut [u32],
        stride: usize,
    ) -> u32 {
        let mut passed = 0;
        for row in self.rows.clone() {
            let (mut columns, start) = (self.spans.get(row), row * band.width);
            let depths = DepthRow::new(&self.depth, self.origin, self.top + row, self.position);
            let owners = &mut owners[row * stride..];
            let mut any = false;
            if test.stencil.is_none() {
                let held = &mut band.planes[self.sample * band.words][start..];
                any = self.test_vectors(simd, test, depths, &mut columns, [held, owners]);
            }
            for column in columns {
                if test.apply(band, self.sample, start + column, depths.at(column as i32)) {
                    (owners[column], any) = (self.owner, true);
                }
            }
            passed |= u32::from(any) << row;
        }
        passed
    }

    /// As [`DepthRow::at`] and [`Test::apply`]. Leaves the columns that are too near the end of the band.
    #[inline(always)]
    fn test_vectors<S: Simd>(
        &self,
        simd: S,
        test: &Test,
        depths: DepthRow,
        columns: &mut Range<usize>,
        [held, owners]: [&mut [u32]; 2],
    ) -> bool {
        let end = (columns.end as i32 - depths.origin) as f32;
        let mut rights = f32x8::from_slice(simd, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])
            + (columns.start as i32 - depths.origin) as f32;
        let mut any = mask32x8::splat(simd, false);
        while columns.start < columns.end
            && let Some(held) = held.get_mut(columns.start..columns.start + VECTOR)
        {
            let (held, owners) = (bytemuck::cast_slice_mut(held), &mut owners[columns.start..][..VECTOR]);
            let (old, new) = (f32x8::from_slice(simd, held), rights * depths.slope + depths.value);
            let new = bounded(simd, new);
            let passes = test.holds_for(simd, new, old) & rights.simd_lt(end);
            if test.write {
                passes.select(new, old).store_slice(held);
            }
            passes
                .select(u32x8::splat(simd, self.owner), u32x8::from_slice(simd, owners))
                .store_slice(owners);
            (any, rights, columns.start) = (any | passes, rights + VECTOR as f32, columns.start + VECTOR);
        }
        any.any_true()
    }
}

/// The test of one sample of shaded quads.
pub(super) struct LateTest<'a> {
    pub test: &'a Test,
    /// The band's first row.
    pub top: usize,
    pub sample: usize,
    pub position: SamplePosition,
    /// The depth of each lane, if the shader chose it.
    pub chosen: Option<&'a [u32]>,
}

impl LateTest<'_> {
    /// Uncovers the samples that fail.
    pub fn apply(&self, runs: &[Run], band: &mut Band<'_>, coverage: &mut [Coverage]) {
        for run in runs {
            let row = |down| {
                DepthRow::new(&run.source.depth, run.source.origin, self.top + run.row + down, self.position)
            };
            let rows = [row(0), row(1)];
            if self.test.stencil.is_none()
                && dispatch!(Level::new(), simd => self.by_quads(simd, run, rows, band, coverage))
            {
                continue;
            }
            for lane in run.lanes() {
                let ([column, row], bit) = (run.pixel(lane), quads::bit_of(lane, self.sample));
                let depth = self
                    .chosen
                    .map_or_else(|| rows[row % 2].at(column as i32), |words| f32::from_bits(words[lane]));
                if coverage[lane / 4] & bit != 0
                    && !self.test.apply(band, self.sample, row * band.width + column, depth)
                {
                    coverage[lane / 4] &= !bit;
                }
            }
        }
    }

    /// Returns false, having done nothing, for a run that hangs over the edge of the target.
    #[inline(always)]
    fn by_quads<S: Simd>(
        &self,
        simd: S,
        run: &Run,
        [upper, lower]: [DepthRow; 2],
        band: &mut Band<'_>,
        coverage: &mut [Coverage],
    ) -> bool {
        let Some(halves) = run.halves(band.planes[self.sample * band.words], band.width) else {
            return false;
        };
        let values = f32x4::load_array(simd, [upper.value, upper.value, lower.value, lower.value]);
        let mut rights =
            f32x4::load_array(simd, [0.0, 1.0, 0.0, 1.0]) + (run.column as i32 - upper.origin) as f32;
        let bits = quads::bits_of(simd, self.sample);
        for (quad, halves) in run.quads.clone().zip(halves) {
            let new = match self.chosen {
                Some(words) => u32x4::from_slice(simd, &words[4 * quad..][..4]).bitcast(),
                None => bounded(simd, rights * upper.slope + values),
            };
            let old: f32x4<S> = quads::load(simd, &halves).bitcast();
            let passes = self.test.holds_for(simd, new, old) & quads::covered(coverage[quad], bits);
            if self.test.write {
                quads::store(passes.select(new, old).bitcast::<u32x4<S>>().to_array(), halves);
            }
            coverage[quad] &= !passes.select(u32x4::splat(simd, 0), bits).reduce_sum();
            rights += 2.0;
        }
        true
    }
}

fn apply_stencil(stencil: &Stencil, word: &mut u32, depth_passes: bool) -> bool {
    let old = *word as u8;
    let passes =
        holds(outcomes(stencil.test), stencil.reference & stencil.read_mask, old & stencil.read_mask);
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
