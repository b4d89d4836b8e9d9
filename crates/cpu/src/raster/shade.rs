//! Packs quads from many triangles into full batches, shades them and writes the results.

use std::ops::Range;

use shadeloom_frame::FragmentInput;
use shadeloom_lanes::{BATCH, Batch};
use shadeloom_source::Result;

use super::depth::{LateTest, Test};
use super::interpolate::{Interpolator, Places};
use super::job::Prepared;
use super::quads::{self, Coverage, Run, Shaded};
use crate::kernels::Fragment;
use crate::storage::Band;
use crate::{Fragments, ShadedQuad};

const QUADS: usize = BATCH / 4;

pub(super) struct Shader<'a, 'b> {
    batch: &'a mut Batch,
    top: usize,
    color: Option<&'a mut Band<'b>>,
    pub depth: Option<&'a mut Band<'b>>,
    /// The draw that the waiting runs belong to.
    draw: Option<&'a Prepared<'a>>,
    runs: Vec<Run>,
    coverage: [Coverage; QUADS],
    places: Places,
    /// How many of the waiting quads have their inputs.
    filled: usize,
}

impl<'a, 'b> Shader<'a, 'b> {
    pub fn new(
        batch: &'a mut Batch,
        top: usize,
        color: Option<&'a mut Band<'b>>,
        depth: Option<&'a mut Band<'b>>,
    ) -> Self {
        let runs = Vec::with_capacity(QUADS);
        Self {
            batch,
            top,
            color,
            depth,
            draw: None,
            runs,
            coverage: [0; QUADS],
            places: Places::new(),
            filled: 0,
        }
    }

    pub fn mark_drawn(&mut self, columns: Range<usize>) {
        self.color.iter_mut().chain(&mut self.depth).for_each(|band| band.mark_drawn(columns.clone()));
    }

    fn waiting(&self) -> usize {
        self.runs.last().map_or(0, |run| run.quads.end)
    }

    /// Queues quads of one triangle, starting at quad `across` of the band's `row`. Call
    /// [`fill`](Self::fill) after the triangle's last.
    pub fn add(
        &mut self,
        draw: &'a Prepared<'a>,
        interpolator: &Interpolator<'_>,
        [mut across, row]: [usize; 2],
        mut coverage: &[Coverage],
    ) -> Result<()> {
        let Some((fragment, _)) = draw.fragment else { return Ok(()) };
        let is_same_draw = self.draw.is_some_and(|waiting| std::ptr::eq(waiting, draw));
        // Blending must see what an earlier fragment leaves in the same sample.
        if !is_same_draw || (fragment.first_destination.is_some() && self.overlaps(across, row, coverage)) {
            self.fill(interpolator);
            self.flush()?;
        }
        self.draw = Some(draw);
        while !coverage.is_empty() {
            let first = self.waiting();
            let (now, later) = coverage.split_at(coverage.len().min(QUADS - first));
            let quads = first..first + now.len();
            self.coverage[quads.clone()].copy_from_slice(now);
            let origin = interpolator.source.origin;
            self.places
                .set(quads.clone(), [2 * across as i32 - origin[0], (self.top + row) as i32 - origin[1]]);
            self.runs.push(Run { column: 2 * across, row, quads, source: interpolator.source });
            (across, coverage) = (across + now.len(), later);
            if self.waiting() == QUADS {
                self.fill(interpolator);
                self.flush()?;
            }
        }
        Ok(())
    }

    /// Works out the inputs of the quads queued since the last call, which are all of this triangle.
    pub fn fill(&mut self, interpolator: &Interpolator<'_>) {
        let quads = self.filled..self.waiting();
        if let Some((fragment, _)) =
            self.draw.and_then(|draw| draw.fragment.as_ref()).filter(|_| !quads.is_empty())
        {
            self.filled = quads.end;
            interpolator.fill(fragment, self.batch, &mut self.places, quads);
        }
    }

    fn overlaps(&self, across: usize, row: usize, coverage: &[Coverage]) -> bool {
        self.runs.iter().filter(|run| run.row == row).any(|run| {
            let first = run.column / 2;
            let mut shared = across.max(first)..(across + coverage.len()).min(first + run.quads.len());
            shared.any(|quad| coverage[quad - across] & self.coverage[run.quads.start + quad - first] != 0)
        })
    }

    /// Shades and writes the waiting quads.
    pub fn flush(&mut self) -> Result<()> {
        let (Some(draw), lanes @ 1..) = (self.draw, 4 * self.waiting()) else { return Ok(()) };
        let Some((fragment, bound)) = &draw.fragment else { return Ok(()) };
        if let (Some(first), Some(color)) = (fragment.first_destination, &mut self.color) {
            for (plane, slot) in color.planes.iter_mut().zip(first..) {
                quads::read(&self.runs, plane, color.width, self.batch.input(slot));
            }
        }
        bound.run(self.batch, lanes).map_err(|fault| fragment.stage.endless_loop(fault))?;
        let covered = self.coverage;
        self.drop_rejected(fragment, lanes);
        if let Some(test) = &draw.tests.late {
            self.test_late(test, draw, fragment);
        }
        if let Some(listener) = &draw.listener {
            listener(&self.fragments(draw, fragment, &covered))?;
        }
        if let Some(color) = self.color.as_mut().filter(|_| fragment.color_words > 0) {
            for (number, plane) in color.planes.iter_mut().enumerate() {
                let (lanes, sample) =
                    (self.batch.output(number % fragment.color_words), number / color.words);
                Shaded { runs: &self.runs, lanes, coverage: &self.coverage, sample }
                    .write(plane, color.width);
            }
        }
        self.runs.clear();
        self.filled = 0;
        Ok(())
    }

    fn fragments(&mut self, draw: &Prepared<'_>, fragment: &Fragment, covered: &[Coverage]) -> Fragments {
        let lanes_of =
            |coverage: Coverage| (0..4).map(|lane| u8::from(coverage.to_le_bytes()[lane] != 0) << lane).sum();
        let quad = |run: &Run, quad: usize| {
            let [column, row] = run.pixel(4 * quad);
            ShadedQuad {
                pixel: [column as u32, (self.top + row) as u32],
                vertices: run.source.vertices,
                covered: lanes_of(covered[quad]),
                landed: lanes_of(self.coverage[quad]),
            }
        };
        let quads: Vec<_> =
            self.runs.iter().flat_map(|run| run.quads.clone().map(|number| quad(run, number))).collect();
        let slots = 0..FragmentInput::Varying(draw.draw.pipeline.varyings.len() as u32).slot();
        let inputs = slots.map(|slot| self.batch.input(slot)[..4 * quads.len()].to_vec()).collect();
        Fragments {
            quads,
            inputs,
            is_opaque: fragment.first_destination.is_none() && draw.samples.len() == 1,
        }
    }

    /// Uncovers what was discarded, and the samples that alpha does not reach.
    fn drop_rejected(&mut self, fragment: &Fragment, lanes: usize) {
        let coverage = &mut self.coverage[..lanes / 4];
        if let Some(output) = fragment.discarded {
            keep_samples(
                coverage,
                self.batch.output(output),
                |discarded| if discarded == 0 { !0 } else { 0 },
            );
        }
        if let Some(output) = fragment.coverage {
            keep_samples(coverage, self.batch.output(output), |samples| samples as u8);
        }
    }

    fn test_late(&mut self, test: &Test, draw: &Prepared<'_>, fragment: &Fragment) {
        let Some(band) = &mut self.depth else { return };
        let chosen = fragment.depth.map(|output| &self.batch.output(output)[..]);
        for (sample, &position) in draw.samples.iter().enumerate() {
            LateTest { test, top: self.top, sample, position, chosen }.apply(
                &self.runs,
                band,
                &mut self.coverage,
            );
        }
    }
}

fn keep_samples(coverage: &mut [Coverage], lanes: &[u32], kept: impl Fn(u32) -> u8) {
    for (coverage, &[a, b, c, d]) in coverage.iter_mut().zip(lanes.as_chunks().0) {
        *coverage &= Coverage::from_le_bytes([kept(a), kept(b), kept(c), kept(d)]);
    }
}
