//! Which samples a triangle covers, and how values vary across it.
//!
//! Coverage is exact in fixed point. A sample on an edge belongs to the triangle if the edge is on its
//! left or top.

use std::ops::Range;

use super::clip::{Corner, SUBPIXELS};
use crate::storage::BAND_ROWS;

/// A sample's place in its pixel, in [`SUBPIXELS`].
pub(super) type SamplePosition = [i32; 2];

/// The standard positions of Direct3D and Vulkan.
pub(super) fn sample_positions(samples: u32) -> &'static [SamplePosition] {
    match samples {
        2 => &[[192, 192], [64, 64]],
        4 => &[[96, 32], [224, 96], [32, 160], [160, 224]],
        8 => &[[144, 80], [112, 176], [208, 144], [80, 48], [48, 208], [16, 112], [176, 240], [240, 16]],
        _ => &[[128, 128]],
    }
}

/// Columns and rows of pixels.
pub(super) type Area = [Range<i32>; 2];

#[derive(Clone, Copy)]
pub(super) struct Triangle(pub [Corner; 3]);

/// A value that is linear across the screen.
#[derive(Clone, Copy, Default)]
pub(super) struct Plane {
    /// At the centre of the origin pixel.
    pub value: f32,
    /// For one pixel right, and one down.
    pub slope: [f32; 2],
}

/// For each row of a band, the columns that are covered.
pub(super) struct Spans {
    starts: [i32; BAND_ROWS],
    ends: [i32; BAND_ROWS],
}

/// The first pixel whose sample at `offset` is at or past `position`.
fn first_pixel(position: i32, offset: i32) -> i32 {
    (position - offset + SUBPIXELS - 1) >> SUBPIXELS.ilog2()
}

impl Triangle {
    /// Positive where the corners run clockwise.
    pub fn doubled_area(&self) -> i64 {
        let [a, b, c] = self.0.map(|corner| [i64::from(corner.x), i64::from(corner.y)]);
        (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])
    }

    /// The pixels of `within` that it may cover.
    pub fn bounds(&self, within: &Area, is_multisampled: bool) -> Area {
        let (first, last) = if is_multisampled { (0, SUBPIXELS - 1) } else { (SUBPIXELS / 2, SUBPIXELS / 2) };
        let range = |[a, b, c]: [i32; 3], within: &Range<i32>| {
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            first_pixel(low, last).max(within.start)..first_pixel(high, first).min(within.end)
        };
        [range(self.0.map(|corner| corner.x), &within[0]), range(self.0.map(|corner| corner.y), &within[1])]
    }

    /// `area` lies within one band.
    pub fn spans(&self, [columns, rows]: &Area, sample: SamplePosition) -> Spans {
        let mut spans = Spans { starts: [0; BAND_ROWS], ends: [0; BAND_ROWS] };
        let is_clockwise = self.doubled_area() > 0;
        for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (&self.0[from], &self.0[to])) {
            let runs_down = from.y < to.y;
            let (top, bottom) = if runs_down { (from, to) } else { (to, from) };
            let first = first_pixel(top.y, sample[1]).max(rows.start);
            let end = first_pixel(bottom.y, sample[1]).min(rows.end);
            if first < end {
                let side = if runs_down == is_clockwise { &mut spans.ends } else { &mut spans.starts };
                let crossings = &mut side[first as usize % BAND_ROWS..][..(end - first) as usize];
                walk_edge([top, bottom], first, sample, columns, crossings);
            }
        }
        spans
    }

    /// Makes planes about the pixel `origin` from values at the corners.
    pub fn planes(&self, origin: [i32; 2]) -> impl Fn([f32; 3]) -> Plane + use<> {
        let [a, b, c] = self.0.map(|corner| [f64::from(corner.x), f64::from(corner.y)]);
        let (second, third) = ([b[0] - a[0], b[1] - a[1]], [c[0] - a[0], c[1] - a[1]]);
        let scale = f64::from(SUBPIXELS) / self.doubled_area() as f64;
        let away = [0, 1].map(|axis| f64::from(origin[axis]) + 0.5 - a[axis] / f64::from(SUBPIXELS));
        move |values| {
            let [first, to_second, to_third] = values.map(f64::from);
            let (to_second, to_third) = (to_second - first, to_third - first);
            let right = (to_second * third[1] - to_third * second[1]) * scale;
            let down = (to_third * second[0] - to_second * third[0]) * scale;
            Plane {
                value: (first + right * away[0] + down * away[1]) as f32,
                slope: [right as f32, down as f32],
            }
        }
    }
}

/// For each row from `first_row` on, finds the first pixel whose sample is on or right of the edge.
fn walk_edge(
    [top, bottom]: [&Corner; 2],
    first_row: i32,
    sample: SamplePosition,
    columns: &Range<i32>,
    crossings: &mut [i32],
) {
    let (width, height) = (i64::from(bottom.x - top.x), i64::from(bottom.y - top.y));
    let down = i64::from(first_row * SUBPIXELS + sample[1] - top.y);
    // The crossing is `across / height` pixels, rounded up.
    let across = (i64::from(top.x - sample[0]) * height + width * down + i64::from(SUBPIXELS - 1))
        >> SUBPIXELS.ilog2();
    let divide = |amount: i64| (amount.div_euclid(height), amount.rem_euclid(height));
    let ((mut column, mut rest), (step, step_rest)) = (divide(across + height - 1), divide(width));
    for crossing in crossings {
        *crossing = column.max(columns.start.into()).min(columns.end.into()) as i32;
        let carries = rest + step_rest >= height;
        rest += step_rest - if carries { height } else { 0 };
        column += step + i64::from(carries);
    }
}

impl Spans {
    /// `row` counts from the top of the band.
    pub fn get(&self, row: usize) -> Range<usize> {
        self.starts[row] as usize..self.ends[row] as usize
    }
}

impl Plane {
    /// The value in the origin's column, `down` pixels below it.
    pub fn on_row(&self, down: f32) -> f32 {
        self.value + self.slope[1] * down
    }
}
