//! Works out the inputs of a fragment kernel.
//!
//! Only plain multiplies, adds and divides are used, so every processor gives the same bits.

use std::array;

use shadeloom_frame::FragmentInput;
use shadeloom_lanes::{BATCH, Batch};

use super::band::Claim;
use super::job::Job;
use super::triangle::Plane;
use crate::kernels::Fragment;

type Quad = [f32; 4];
const RIGHT: Quad = [0.0, 1.0, 0.0, 1.0];
const DOWN: Quad = [0.0, 0.0, 1.0, 1.0];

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

/// Room for the shares of the second and third vertices in each lane of a run.
pub(super) type Shares = [[Quad; 2]; BATCH / 4];

impl<'a> Interpolator<'a> {
    pub fn new(job: &'a Job<'_>, claim: &Claim) -> Self {
        let (corners, plane) = (claim.triangle.0, claim.triangle.planes(claim.origin));
        Self {
            source: Source {
                origin: claim.origin,
                depth: claim.depth,
                vertices: claim.primitive.map(|vertex| vertex.wrapping_add(job.first_vertex())),
            },
            inverse_w: plane(corners.map(|corner| corner.inverse_w)),
            shares: [0, 1]
                .map(|vertex| plane(corners.map(|corner| corner.shares[vertex] * corner.inverse_w))),
            is_front: claim.is_front,
            vertices: claim.primitive.map(|vertex| job.outputs(vertex)),
        }
    }

    /// Fills the batch, from quad `first` on, for as many quads as `shares` has, starting at `pixel`.
    pub fn fill(
        &self,
        fragment: &Fragment,
        batch: &mut Batch,
        first: usize,
        pixel: [i32; 2],
        shares: &mut [[Quad; 2]],
    ) {
        let count = shares.len();
        let [right, down] = [0, 1].map(|axis| (pixel[axis] - self.source.origin[axis]) as f32);
        let walk = |plane: &Plane| Walk::new(plane, right, down);
        for &(slot, input) in &fragment.built_ins {
            let quads = quads_of(batch, slot, first, count);
            match input {
                FragmentInput::X => {
                    Walk::new(&Plane { value: 0.5, slope: [1.0, 0.0] }, pixel[0] as f32, 0.0).fill(quads)
                }
                FragmentInput::Y => quads.fill(DOWN.map(|down| pixel[1] as f32 + down + 0.5)),
                FragmentInput::Depth => {
                    walk(&self.source.depth).fill(quads);
                    quads.as_flattened_mut().iter_mut().for_each(|depth| *depth = depth.clamp(0.0, 1.0));
                }
                FragmentInput::InverseW => walk(&self.inverse_w).fill(quads),
                _ => quads.fill([f32::from_bits(self.is_front.into()); 4]),
            }
        }
        let [perspective, screen, flat] = &fragment.varyings;
        let walks = self.shares.each_ref().map(walk);
        if !perspective.is_empty() {
            let inverse_w = walk(&self.inverse_w);
            for (quad, shares) in shares.iter_mut().enumerate() {
                let w = inverse_w.at(quad).map(|inverse| 1.0 / inverse);
                *shares = [0, 1].map(|vertex| product(walks[vertex].at(quad), w));
            }
            self.mix(perspective, shares, batch, first);
        }
        if !screen.is_empty() {
            let w = [1, 2].map(|vertex| [f32::from_bits(self.vertices[vertex][3]); 4]);
            for (quad, shares) in shares.iter_mut().enumerate() {
                *shares = [0, 1].map(|vertex| product(walks[vertex].at(quad), w[vertex]));
            }
            self.mix(screen, shares, batch, first);
        }
        for &(slot, output) in flat {
            quads_of(batch, slot, first, count).fill([f32::from_bits(self.vertices[0][output]); 4]);
        }
    }

    fn mix(&self, varyings: &[(u32, usize)], shares: &[[Quad; 2]], batch: &mut Batch, first: usize) {
        for &(slot, output) in varyings {
            let [a, b, c] = self.vertices.map(|vertex| f32::from_bits(vertex[output]));
            for (quad, [second, third]) in quads_of(batch, slot, first, shares.len()).iter_mut().zip(shares) {
                *quad = array::from_fn(|lane| a + second[lane] * (b - a) + third[lane] * (c - a));
            }
        }
    }
}

fn quads_of(batch: &mut Batch, slot: u32, first: usize, count: usize) -> &mut [Quad] {
    &mut bytemuck::cast_slice_mut(&mut batch.input(slot)[..])[first..][..count]
}

fn product(a: Quad, b: Quad) -> Quad {
    array::from_fn(|lane| a[lane] * b[lane])
}

/// A plane's values along a run of quads.
struct Walk {
    on_rows: Quad,
    slope: f32,
    right: Quad,
}

impl Walk {
    fn new(plane: &Plane, right: f32, down: f32) -> Self {
        Self {
            on_rows: DOWN.map(|lane| plane.on_row(down + lane)),
            slope: plane.slope[0],
            right: RIGHT.map(|lane| right + lane),
        }
    }

    fn at(&self, quad: usize) -> Quad {
        let step = (2 * quad as i32) as f32;
        array::from_fn(|lane| self.on_rows[lane] + self.slope * (self.right[lane] + step))
    }

    fn fill(&self, quads: &mut [Quad]) {
        quads.iter_mut().enumerate().for_each(|(number, quad)| *quad = self.at(number));
    }
}
