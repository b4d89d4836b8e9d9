//! Runs the blame programs beside the renderer, and follows faults from vertices to pixels.

use std::sync::Mutex;

use rustc_hash::FxHashMap;
use shadeloom_cpu::{CpuRenderer, Fragments, Listener, Watched, Watcher};
use shadeloom_frame::{FragmentInput, Frame, Interpolation, VertexInput};
use shadeloom_ir::Statement;
use shadeloom_lanes::{BATCH, Backend, Batch};
use shadeloom_source::{Location, Result};

use super::blame::{NO_BLAME, Slots};
use super::stage::{Hit, OUTSIDE, Stage, outside};
use super::tally::{Place, Tally};
use super::{Cause, Fault};
use crate::run::{Invocation, vertex_inputs};

/// Every fault that reaches a pixel or a vertex's position, by file and line. `frame` is drawn on `renderer`.
pub fn find_faults(renderer: &mut CpuRenderer, frame: &Frame) -> Result<Vec<Fault>> {
    let search = Search { backend: Backend::chosen()?, tallies: Mutex::default() };
    renderer.watch(&frame.steps, &search)?;
    let tallies = search.tallies.into_inner().expect("no listener panicked");
    let mut faults: Vec<_> = tallies.into_values().filter_map(Tally::finish).collect();
    let order = |fault: &Fault| {
        (
            fault.location.as_ref().map(|place| (place.path().to_owned(), place.range().start)),
            fault.cause.code(),
        )
    };
    faults.sort_by_cached_key(order);
    Ok(faults)
}

struct Search {
    backend: Backend,
    /// By the place, and the cause that its origins have. A vector's components share one.
    tallies: Mutex<FxHashMap<(String, Cause), Tally>>,
}

/// The search within one draw.
struct Inquiry<'a> {
    search: &'a Search,
    draw: Watched<'a>,
    vertex: Option<Stage>,
    fragment: Stage,
    /// For each vertex with a faulty varying: the varying, and the fault's number.
    varyings: FxHashMap<u32, Vec<(usize, u32)>>,
}

impl Watcher for Search {
    fn begin<'a>(&'a self, draw: Watched<'a>) -> Result<Option<Listener<'a>>> {
        let pipeline = &draw.draw.pipeline;
        // Buffers and viewports have no subject, but the user's code in them is still worth searching.
        let mut is_users = draw.draw.subject.is_some();
        pipeline.fragment.walk(|statement| is_users |= matches!(statement, Statement::Trace(_)));
        if !is_users || draw.pass.color.is_none() {
            return Ok(None);
        }
        let vertex = pipeline.vertex.as_ref().map(|program| {
            let floor =
                program.inputs().map(|(slot, _)| slot + 1).fold(VertexInput::InstanceIndex.slot(), u32::max);
            Stage::new(draw.runnable(program), Slots { floor, first_blame: None }, 0, self.backend)
        });
        let vertex = vertex.transpose()?;
        let floor = FragmentInput::Varying(pipeline.varyings.len() as u32).slot();
        let slots = Slots { floor, first_blame: vertex.is_some().then_some(floor + 1) };
        let first_number = vertex.as_ref().map_or(0, |stage| stage.origins.len() as u32);
        let fragment = Stage::new(draw.runnable(&pipeline.fragment), slots, first_number, self.backend)?;
        let mut inquiry = Inquiry { search: self, draw, vertex, fragment, varyings: FxHashMap::default() };
        inquiry.search_vertices()?;
        Ok(Some(Box::new(move |fragments| inquiry.search_fragments(fragments))))
    }
}

impl Inquiry<'_> {
    fn search_vertices(&mut self) -> Result<()> {
        let Some(stage) = &self.vertex else { return Ok(()) };
        let count = self.draw.vertex_count();
        for first in (0..count).step_by(BATCH) {
            let lanes = BATCH.min(count - first);
            let inputs = vertex_inputs(&self.draw, &stage.program, first, lanes);
            let mut positions = Vec::new();
            for hit in stage.hits(&self.draw, &inputs, lanes, |_, _| {})? {
                let vertex = (first + hit.lane) as u32;
                match hit.output.checked_sub(4) {
                    None => positions.push((hit.number, Place::Vertex(vertex), hit.lane)),
                    Some(varying) if hit.number != OUTSIDE => {
                        self.varyings.entry(vertex).or_default().push((varying, hit.number))
                    }
                    Some(_) => {}
                }
            }
            self.count(positions, |number, lane| self.describe_vertex(number, (first + lane) as u32))?;
        }
        Ok(())
    }

    fn search_fragments(&self, fragments: &Fragments) -> Result<()> {
        let quads = &fragments.quads;
        let inherit = |batch: &mut Batch, floor: u32| {
            let Some(first) = self.fragment.slots.first_blame else { return };
            (0..self.fragment.slots.floor).for_each(|slot| batch.input(first + slot).fill(NO_BLAME));
            for (place, quad) in quads.iter().enumerate() {
                for (_, varying, number) in self.inherited(quad.vertices).filter(|found| found.2 >= floor) {
                    let blames = batch.input(first + FragmentInput::Varying(varying as u32).slot());
                    blames[4 * place..][..4].iter_mut().for_each(|blame| *blame = number.min(*blame));
                }
            }
        };
        let discards = self.fragment.program.outputs.len();
        let reached = |Hit { lane, output, number }| {
            let quad = &quads[lane / 4];
            let [x, y] = quad.pixel_of(lane % 4);
            let lanes = if output == discards { quad.covered } else { quad.landed };
            (lanes >> (lane % 4) & 1 == 1).then_some((number, Place::Pixel { y, x }, lane))
        };
        let hits = self.fragment.hits(&self.draw, &fragments.inputs, 4 * quads.len(), inherit)?;
        self.count(hits.into_iter().filter_map(reached).collect(), |number, lane| {
            if let Some(origin) = self.fragment.origin(number) {
                return self.fragment.describe(
                    &self.draw,
                    origin,
                    &Invocation::of_lane(&fragments.inputs, lane),
                );
            }
            let source = self.inherited(quads[lane / 4].vertices).find(|found| found.2 == number);
            source.map_or(Ok(outside(&self.draw)), |(vertex, ..)| self.describe_vertex(number, vertex))
        })
    }

    /// The vertex, varying and number of each fault that a primitive's pixels get from its vertices.
    fn inherited(&self, vertices: [u32; 3]) -> impl Iterator<Item = (u32, usize, u32)> {
        vertices.into_iter().enumerate().flat_map(move |(corner, vertex)| {
            let is_used = move |varying: usize| {
                corner == 0 || self.draw.draw.pipeline.varyings[varying] != Interpolation::Flat
            };
            let faults = self.varyings.get(&vertex).into_iter().flatten();
            faults
                .filter(move |found| is_used(found.0))
                .map(move |&(varying, number)| (vertex, varying, number))
        })
    }

    fn describe_vertex(&self, number: u32, vertex: u32) -> Result<Fault> {
        let fault = match self.vertex.as_ref().and_then(|stage| Some((stage, stage.origin(number)?))) {
            Some((stage, origin)) => stage.describe(
                &self.draw,
                origin,
                &Invocation::of_vertex(&self.draw, &stage.program, vertex as usize),
            )?,
            None => outside(&self.draw),
        };
        Ok(Fault { vertex: Some(vertex), ..fault })
    }

    /// Takes each fault's number, what it reached, and the lane that `describe` would be asked about.
    fn count(
        &self,
        mut reached: Vec<(u32, Place, usize)>,
        describe: impl Fn(u32, usize) -> Result<Fault>,
    ) -> Result<()> {
        reached.sort_unstable();
        for same in reached.chunk_by(|a, b| a.0 == b.0) {
            let (number, place, lane) = same[0];
            let mut stages = self.vertex.iter().chain([&self.fragment]);
            let start = stages.find_map(|stage| {
                stage.origin(number).map(|origin| (stage.program.location(origin.site), origin.cause))
            });
            let (location, cause) = start.unwrap_or((None, Cause::Nan));
            let key = (location.map_or_else(|| outside(&self.draw).subject, Location::to_string), cause);
            let mut tallies = self.search.tallies.lock().expect("no listener panicked");
            let tally = tallies.entry(key).or_default();
            same.iter().for_each(|&(_, place, _)| tally.add(place, &self.draw));
            if tally.example.as_ref().is_none_or(|(known, _)| place < *known) {
                tally.example = Some((place, describe(number, lane)?));
            }
        }
        Ok(())
    }
}
