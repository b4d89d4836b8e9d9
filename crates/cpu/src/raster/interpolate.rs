//! Works out the inputs of a fragment kernel.
//!
//! Only plain multiplies, adds and divides are used, so every processor gives the same bits.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use shadeloom_frame::FragmentInput;
use shadeloom_lanes::{BATCH, Batch};

use super::band::Claim;
use super::job::Job;
use super::triangle::Plane;
use crate::kernels::Fragment;

/// A float for each lane of a batch.
type Lanes = [f32; BATCH];

/// What must be known of a triangle after its fragments are shaded.
#[derive(Clone, Copy)]
pub(super) struct Source {
    /// The pixel that its planes are made about.
    pub origin: [i32; 2],
    pub depth: Plane,
    /// Numbered among all the draw's instances.
    pub vertices: [u32; 3],
}

/// The values across one triangle.
pub(super) struct Interpolator<'a> {
    pub source: Source,
    inverse_w: Plane,
    /// The shares of the second and third vertices, each over w.
    shares: [Plane; 2],
    is_front: bool,
    /// The outputs of each vertex.
    vertices: [&'a [u32]; 3],
}

/// Where the lanes of a batch lie.
pub(super) struct Places {
    /// Pixels right of and below the origin of the lane's triangle.
    offsets: [Lanes; 2],
    /// Of the second and third vertices.
    shares: [Lanes; 2],
}

impl Places {
    pub fn new() -> Self {
        Self { offsets: [[0.0; BATCH]; 2], shares: [[0.0; BATCH]; 2] }
    }

    /// Lays quads side by side, the first at this offset from its triangle's origin.
    #[inline]
    pub fn set(&mut self, quads: Range<usize>, offset: [i32; 2]) {
        let [right, down] = offset.map(|pixels| pixels as f32);
        let mut columns = [right, right + 1.0, right, right + 1.0];
        let [rights, downs] =
            self.offsets.each_mut().map(|lanes| &mut lanes.as_chunks_mut().0[quads.clone()]);
        for (rights, downs) in rights.iter_mut().zip(downs) {
            (*rights, *downs) = (columns, [down, down, down + 1.0, down + 1.0]);
            columns = columns.map(|column| column + 2.0);
        }
    }
}

impl<'a> Interpolator<'a> {
    pub fn new(job: &'a Job<'_>, claim: &Claim) -> Self {
        let (corners, plane) = (claim.triangle.0, claim.triangle.planes(claim.origin));
        let vertices = claim.primitive.map(|vertex| vertex.wrapping_add(job.first_vertex()));
        Self {
            source: Source { origin: claim.origin, depth: claim.depth, vertices },
            inverse_w: plane(corners.map(|corner| corner.inverse_w)),
            shares: [0, 1]
                .map(|vertex| plane(corners.map(|corner| corner.shares[vertex] * corner.inverse_w))),
            is_front: claim.is_front,
            vertices: claim.primitive.map(|vertex| job.outputs(vertex)),
        }
    }

    /// Fills these quads of the batch. It may spoil the quad after them.
    pub fn fill(&self, fragment: &Fragment, batch: &mut Batch, places: &mut Places, quads: Range<usize>) {
        let lanes = 4 * quads.start..4 * quads.end;
        dispatch!(Level::new(), simd => self.fill_lanes(simd, fragment, batch, places, &lanes));
    }

    #[inline(always)]
    fn fill_lanes<S: Simd>(
        &self,
        simd: S,
        fragment: &Fragment,
        batch: &mut Batch,
        places: &mut Places,
        lanes: &Range<usize>,
    ) {
        let Places { offsets, shares } = places;
        let centre = self.source.origin.map(|pixel| pixel as f32 + 0.5);
        for &(slot, input) in &fragment.built_ins {
            let plane = match input {
                FragmentInput::X => Plane { value: centre[0], slope: [1.0, 0.0] },
                FragmentInput::Y => Plane { value: centre[1], slope: [0.0, 1.0] },
                FragmentInput::Depth => self.source.depth,
                FragmentInput::InverseW => self.inverse_w,
                _ => {
                    batch.input(slot)[lanes.clone()].fill(self.is_front.into());
                    continue;
                }
            };
            let values = floats(batch, slot);
            evaluate(simd, plane, offsets, values, lanes);
            if input == FragmentInput::Depth {
                values[lanes.clone()].iter_mut().for_each(|depth| *depth = depth.clamp(0.0, 1.0));
            }
        }
        let [perspective, screen, flat] = &fragment.varyings;
        if !perspective.is_empty() {
            for at in vectors(lanes) {
                let offsets = [load(simd, &offsets[0], at), load(simd, &offsets[1], at)];
                let w = f32x8::splat(simd, 1.0) / value_at(self.inverse_w, offsets);
                store(value_at(self.shares[0], offsets) * w, &mut shares[0], at);
                store(value_at(self.shares[1], offsets) * w, &mut shares[1], at);
            }
            self.mix(simd, perspective, shares, batch, lanes);
        }
        if !screen.is_empty() {
            for (vertex, shares) in shares.iter_mut().enumerate() {
                let (Plane { value, slope }, w) =
                    (self.shares[vertex], f32::from_bits(self.vertices[1 + vertex][3]));
                evaluate(
                    simd,
                    Plane { value: value * w, slope: slope.map(|slope| slope * w) },
                    offsets,
                    shares,
                    lanes,
                );
            }
            self.mix(simd, screen, shares, batch, lanes);
        }
        for &(slot, output) in flat {
            batch.input(slot)[lanes.clone()].fill(self.vertices[0][output]);
        }
    }

    #[inline(always)]
    fn mix<S: Simd>(
        &self,
        simd: S,
        varyings: &[(u32, usize)],
        shares: &[Lanes; 2],
        batch: &mut Batch,
        lanes: &Range<usize>,
    ) {
        for &(slot, output) in varyings {
            let corner = |vertex: usize| f32::from_bits(self.vertices[vertex][output]);
            let plane = Plane { value: corner(0), slope: [corner(1) - corner(0), corner(2) - corner(0)] };
            evaluate(simd, plane, shares, floats(batch, slot), lanes);
        }
    }
}

#[inline(always)]
fn floats(batch: &mut Batch, slot: u32) -> &mut Lanes {
    bytemuck::cast_mut(batch.input(slot))
}

/// The vectors of eight lanes that hold `lanes`. The first and last may hold a quad besides.
#[inline(always)]
fn vectors(lanes: &Range<usize>) -> Range<usize> {
    lanes.start / 8..lanes.end.div_ceil(8).min(BATCH / 8)
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes, vector: usize) -> f32x8<S> {
    f32x8::load_array(simd, lanes.as_chunks().0[vector])
}

#[inline(always)]
fn store<S: Simd>(values: f32x8<S>, lanes: &mut Lanes, vector: usize) {
    values.store_array(&mut lanes.as_chunks_mut().0[vector]);
}

#[inline(always)]
fn value_at<S: Simd>(plane: Plane, [first, second]: [f32x8<S>; 2]) -> f32x8<S> {
    second * plane.slope[1] + plane.value + first * plane.slope[0]
}

/// Leaves the lanes before `lanes` as they were.
#[inline(always)]
fn evaluate<S: Simd>(simd: S, plane: Plane, axes: &[Lanes; 2], values: &mut Lanes, lanes: &Range<usize>) {
    let first_quad = vectors(lanes).start * 2;
    let kept: [f32; 4] = values.as_chunks().0[first_quad];
    for at in vectors(lanes) {
        store(value_at(plane, [load(simd, &axes[0], at), load(simd, &axes[1], at)]), values, at);
    }
    if 4 * first_quad < lanes.start {
        values.as_chunks_mut().0[first_quad] = kept;
    }
}
