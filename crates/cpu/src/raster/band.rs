//! Draws the primitives that touch one band.
//!
//! Each triangle first claims the samples where it passes the early tests, by writing its number into
//! a plane of owners. It is then shaded where it is still the owner. Opaque triangles wait for that
//! until all their neighbours in the pass have claimed theirs, so a hidden one is never shaded.

use std::cell::RefCell;
use std::ops::Range;

use shadeloom_lanes::Batch;
use shadeloom_source::Result;

use super::depth::{Claimant, VECTOR};
use super::interpolate::Interpolator;
use super::job::{Job, Primitive, is_empty, overlap};
use super::quads::{Coverage, find_owned};
use super::shade::Shader;
use super::triangle::{Area, Plane, Triangle};
use crate::kernels::BATCH;
use crate::storage::{BAND_ROWS, Band, hull};

/// Bounds the memory of triangles that wait to be shaded.
const MOST_WAITING: usize = 1 << 16;

/// A triangle that has claimed samples.
pub(super) struct Claim {
    job: usize,
    owner: u32,
    /// Its part of [`Workspace::strips`].
    strips: Range<usize>,
    pub primitive: Primitive,
    pub triangle: Triangle,
    pub is_front: bool,
    /// The pixel that its planes are made about.
    pub origin: [i32; 2],
    pub depth: Plane,
}

/// Quads side by side.
pub(super) struct Strip {
    /// The upper row, counted from the top of the band.
    pub row: usize,
    pub quads: Range<usize>,
}

/// What a thread keeps from band to band.
#[derive(Default)]
struct Workspace {
    /// By sample, row and column. Numbers only grow, so it is never cleared between bands.
    owners: Vec<u32>,
    last_owner: u32,
    claims: Vec<Claim>,
    strips: Vec<Strip>,
    coverage: Vec<[Coverage; 4]>,
}

struct Painter<'a, 'b> {
    work: &'a mut Workspace,
    jobs: &'a [Job<'a>],
    shader: Shader<'a, 'b>,
    /// Of a row of owners: whole quads, and room for a vector that starts in the last column.
    stride: usize,
    area: Area,
}

pub(super) fn draw<'b>(
    number: usize,
    jobs: &[Job<'_>],
    mut color: Option<&mut Band<'b>>,
    mut depth: Option<&mut Band<'b>>,
) -> Result<()> {
    thread_local!(static WORKSPACE: RefCell<Workspace> = RefCell::default());
    color.iter_mut().for_each(|band| band.settle());
    depth.iter_mut().for_each(|band| band.settle());
    let width = color.as_ref().or(depth.as_ref()).map_or(0, |band| band.width);
    let top = number * BAND_ROWS;
    let paint = |work: &mut Workspace, batch: &mut Batch| {
        let stride = (width + VECTOR).next_multiple_of(2);
        work.begin(stride * BAND_ROWS * jobs[0].prepared.samples.len());
        let shader = Shader::new(batch, top, color, depth);
        let area = [0..width as i32, top as i32..(top + BAND_ROWS) as i32];
        Painter { work, jobs, shader, stride, area }.paint(number)
    };
    WORKSPACE.with_borrow_mut(|work| BATCH.with_borrow_mut(|batch| paint(work, batch)))
}

impl Workspace {
    fn begin(&mut self, samples: usize) {
        if self.last_owner > u32::MAX / 2 {
            self.owners.clear();
            self.last_owner = 0;
        }
        self.owners.resize(samples.max(self.owners.len()), 0);
        self.claims.clear();
        self.strips.clear();
    }
}

impl Painter<'_, '_> {
    fn paint(&mut self, band: usize) -> Result<()> {
        for (number, job) in self.jobs.iter().enumerate() {
            let fragment = job.prepared.fragment.as_ref().map(|(fragment, _)| fragment);
            let is_opaque = fragment
                .is_some_and(|fragment| fragment.first_destination.is_none() && !fragment.decides_coverage());
            let within = overlap(&job.prepared.scissor, &self.area);
            let mut outcome = Ok(());
            for &primitive in job.primitives_in(band) {
                job.each_triangle(primitive, |triangle, is_front| {
                    if outcome.is_ok() && (!is_opaque || self.work.claims.len() >= MOST_WAITING) {
                        outcome = self.shade_claims();
                    }
                    self.claim(number, primitive, triangle, is_front, &within);
                });
            }
            outcome?;
            // The next draw's early tests must see the depth that this one writes late.
            if !is_opaque {
                self.shade_claims()?;
                self.shader.flush()?;
            }
        }
        self.shade_claims()?;
        self.shader.flush()
    }

    fn claim(
        &mut self,
        job: usize,
        primitive: Primitive,
        triangle: &Triangle,
        is_front: bool,
        within: &Area,
    ) {
        let prepared = self.jobs[job].prepared;
        let in_view = prepared.bounds(triangle, &prepared.view);
        let area = overlap(&in_view, within);
        if is_empty(&area) {
            return;
        }
        let origin = [in_view[0].start, in_view[1].start];
        let depth = triangle.planes(origin)(triangle.0.map(|corner| corner.depth));
        let top = self.area[1].start as usize;
        let rows = area[1].start as usize - top..area[1].end as usize - top;
        self.work.last_owner += 1;
        let owner = self.work.last_owner;
        let mut reached = [const { 0..0 }; BAND_ROWS / 2];
        for (sample, &position) in prepared.samples.iter().enumerate() {
            let claimant = Claimant {
                spans: triangle.spans(&area, position),
                rows: rows.clone(),
                top,
                sample,
                position,
                origin,
                depth,
                owner,
            };
            let owners = &mut self.work.owners[sample * BAND_ROWS * self.stride..][..BAND_ROWS * self.stride];
            let passed = claimant.claim(
                prepared.tests.early.as_ref().zip(self.shader.depth.as_deref_mut()),
                owners,
                self.stride,
            );
            for row in rows.clone().filter(|row| passed >> row & 1 == 1) {
                reached[row / 2] = hull(&reached[row / 2], &claimant.spans.get(row));
            }
        }
        self.shader.mark_drawn(area[0].start as usize..area[0].end as usize);
        if prepared.fragment.is_none() {
            return;
        }
        let first = self.work.strips.len();
        for (pair, columns) in reached.iter().enumerate().filter(|(_, columns)| !columns.is_empty()) {
            self.work.strips.push(Strip { row: 2 * pair, quads: columns.start / 2..columns.end.div_ceil(2) });
        }
        let strips = first..self.work.strips.len();
        if !strips.is_empty() {
            self.work.claims.push(Claim {
                job,
                owner,
                strips,
                primitive,
                triangle: *triangle,
                is_front,
                origin,
                depth,
            });
        }
    }

    /// Hands the shader every quad that a waiting triangle still owns a sample of.
    fn shade_claims(&mut self) -> Result<()> {
        let Workspace { owners, claims, strips, coverage, .. } = self.work;
        for claim in claims.drain(..) {
            let job = &self.jobs[claim.job];
            let mut interpolator = None;
            for strip in &strips[claim.strips.clone()] {
                coverage.clear();
                coverage.resize(strip.quads.len().div_ceil(4), [0; 4]);
                for sample in 0..job.prepared.samples.len() {
                    let rows =
                        &owners[(sample * BAND_ROWS + strip.row) * self.stride + 2 * strip.quads.start..];
                    find_owned(coverage, [rows, &rows[self.stride..]], claim.owner, sample);
                }
                let mut first = strip.quads.start;
                for run in coverage.as_flattened()[..strip.quads.len()].split(|&quad| quad == 0) {
                    if !run.is_empty() {
                        let interpolator = interpolator.get_or_insert_with(|| Interpolator::new(job, &claim));
                        self.shader.add(job.prepared, interpolator, [first, strip.row], run)?;
                    }
                    first += run.len() + 1;
                }
            }
            interpolator.inspect(|interpolator| self.shader.fill(interpolator));
        }
        strips.clear();
        Ok(())
    }
}
