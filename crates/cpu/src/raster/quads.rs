//! Moves words between the rows of a band and the quads of a batch.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask32x4, u32x4, u32x8};

use super::interpolate::Source;

/// A byte for each pixel of a quad, with a bit for each sample.
pub(super) type Coverage = u32;
/// The bit of the first sample in each pixel.
const FIRST_SAMPLES: [Coverage; 4] = [1, 1 << 8, 1 << 16, 1 << 24];

pub(super) fn bit_of(lane: usize, sample: usize) -> Coverage {
    FIRST_SAMPLES[lane % 4] << sample
}

/// Quads of one triangle that lie side by side, both in the band and in the batch.
pub(super) struct Run {
    /// Of the first pixel, within the band.
    pub column: usize,
    pub row: usize,
    pub quads: Range<usize>,
    pub source: Source,
}

impl Run {
    pub fn lanes(&self) -> Range<usize> {
        4 * self.quads.start..4 * self.quads.end
    }

    /// The column and row of a lane of the batch.
    pub fn pixel(&self, lane: usize) -> [usize; 2] {
        [self.column + 2 * (lane / 4 - self.quads.start) + lane % 2, self.row + lane / 2 % 2]
    }

    /// The upper and lower half of each quad in a plane. `None` if one hangs over the edge of the target.
    #[inline(always)]
    pub fn halves<'p>(
        &self,
        plane: &'p mut [u32],
        width: usize,
    ) -> Option<impl Iterator<Item = Halves<'p>> + use<'p>> {
        let (upper, lower) = plane.get_mut(self.row * width..(self.row + 2) * width)?.split_at_mut(width);
        let columns = self.column..self.column + 2 * self.quads.len();
        let upper = upper.get_mut(columns.clone())?.as_chunks_mut().0;
        Some(upper.iter_mut().zip(lower.get_mut(columns)?.as_chunks_mut().0))
    }
}

type Halves<'p> = (&'p mut [u32; 2], &'p mut [u32; 2]);

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, (upper, lower): &Halves<'_>) -> u32x4<S> {
    u32x4::load_array(simd, bytemuck::cast([bytemuck::cast::<_, u64>(**upper), bytemuck::cast(**lower)]))
}

#[inline(always)]
pub(super) fn store(quad: [u32; 4], (upper, lower): Halves<'_>) {
    [*upper, *lower] = bytemuck::cast(quad);
}

/// The bit of a sample in each pixel.
#[inline(always)]
pub(super) fn bits_of<S: Simd>(simd: S, sample: usize) -> u32x4<S> {
    u32x4::load_array(simd, FIRST_SAMPLES) << sample as u32
}

#[inline(always)]
pub(super) fn covered<S: Simd>(coverage: Coverage, bits: u32x4<S>) -> mask32x4<S> {
    (bits & coverage).simd_eq(bits)
}

pub(super) fn read(runs: &[Run], plane: &mut [u32], width: usize, lanes: &mut [u32]) {
    for run in runs {
        if let Some(halves) = run.halves(plane, width) {
            for (quad, (upper, lower)) in lanes[run.lanes()].as_chunks_mut().0.iter_mut().zip(halves) {
                *quad = bytemuck::cast::<_, [u32; 4]>([*upper, *lower]);
            }
            continue;
        }
        for lane in run.lanes() {
            let [column, row] = run.pixel(lane);
            lanes[lane] = plane.get(row * width + column).copied().unwrap_or(0);
        }
    }
}

/// What a batch leaves in one plane.
pub(super) struct Shaded<'a> {
    pub runs: &'a [Run],
    pub lanes: &'a [u32],
    pub coverage: &'a [Coverage],
    pub sample: usize,
}

impl Shaded<'_> {
    pub fn write(&self, plane: &mut [u32], width: usize) {
        dispatch!(Level::new(), simd => self.write_with(simd, plane, width));
    }

    #[inline(always)]
    fn write_with<S: Simd>(&self, simd: S, plane: &mut [u32], width: usize) {
        let bits = bits_of(simd, self.sample);
        for run in self.runs {
            if let Some(halves) = run.halves(plane, width) {
                let shaded =
                    self.lanes[run.lanes()].as_chunks().0.iter().zip(&self.coverage[run.quads.clone()]);
                for ((&new, &coverage), halves) in shaded.zip(halves) {
                    let merged =
                        covered(coverage, bits).select(u32x4::load_array(simd, new), load(simd, &halves));
                    store(merged.to_array(), halves);
                }
                continue;
            }
            for lane in run.lanes().filter(|&lane| self.coverage[lane / 4] & bit_of(lane, self.sample) != 0) {
                let [column, row] = run.pixel(lane);
                plane[row * width + column] = self.lanes[lane];
            }
        }
    }
}

/// Adds a sample's bit for each pixel that `owner` holds in two rows, four quads at a time.
pub(super) fn find_owned(coverage: &mut [[Coverage; 4]], rows: [&[u32]; 2], owner: u32, sample: usize) {
    #[inline(always)]
    fn find<S: Simd>(
        simd: S,
        coverage: &mut [[Coverage; 4]],
        [upper, lower]: [&[u32]; 2],
        owner: u32,
        sample: usize,
    ) {
        let [left, right, ..] = FIRST_SAMPLES;
        let upper_bits =
            u32x8::block_splat(u32x4::load_array(simd, [left, right, left, right])) << sample as u32;
        let (lower_bits, none) = (upper_bits << 16, u32x8::splat(simd, 0));
        for ((quads, &upper), &lower) in coverage.iter_mut().zip(upper.as_chunks().0).zip(lower.as_chunks().0)
        {
            let upper = u32x8::load_array(simd, upper).simd_eq(owner).select(upper_bits, none);
            let lower = u32x8::load_array(simd, lower).simd_eq(owner).select(lower_bits, none);
            let (first, second) = (upper | lower).split();
            *quads = (first.unzip_low(second) | first.unzip_high(second) | u32x4::load_array(simd, *quads))
                .to_array();
        }
    }
    dispatch!(Level::new(), simd => find(simd, coverage, rows, owner, sample));
}
