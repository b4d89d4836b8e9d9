//! Draws that cover every pixel with no test, whose kernel writes straight into the target.

use std::cell::RefCell;
use std::ops::Range;

use rayon::prelude::*;
use shadeloom_frame::{Dimension, Draw, FragmentInput};
use shadeloom_ir::{Builder, Level, Op, Program, Rewriter, Sample, UnaryOp, Value};
use shadeloom_lanes::{Backend, BoundGrid, GridKernel, Scratch};
use shadeloom_source::Result;
use smallvec::SmallVec;

use crate::images::Images;
use crate::kernels::{Stage, plane_inputs};
use crate::pixel::{Color, Merger};
use crate::sampling::{Sampling, TextureKind};
use crate::storage::{BAND_ROWS, Band, Storage, hull, words_in};
use crate::tasks::deal;

/// The fewest that a kernel allows, so that many threads finish together.
const TASK_ROWS: usize = 4;
/// A kernel is fastest on whole vectors.
const COLUMN_STEP: usize = 32;
/// The input slots before it are the pixel's centre.
const FIRST_PLANE: u32 = 2;

pub(crate) struct Grid {
    stage: Stage<GridKernel>,
    /// If a pixel's place matters only for fetching that same pixel of some textures, their slots.
    pointwise_in: Option<Vec<u32>>,
}

impl Grid {
    pub fn new(source: &Program, textures: &[TextureKind], merger: Merger, backend: Backend) -> Result<Self> {
        let stage =
            Stage::new(program(source, textures, merger), |program| GridKernel::new(program, backend))?;
        Ok(Self { stage, pointwise_in: pointwise_in(source) })
    }

    pub fn draw(&self, draw: &Draw, images: &Images, size: [u32; 2], bands: &mut [Band<'_>]) -> Result<()> {
        let buffers = images.buffers(&draw.textures);
        let bound = self.stage.kernel.bind(&draw.uniforms, &buffers, size[0], size[1]);
        if self.stage.inputs.iter().any(|&slot| slot >= FIRST_PLANE) || self.stage.program.discards() {
            bands.par_iter_mut().for_each(Band::settle);
            return self.draw_whole(&bound, size, bands);
        }
        let source = |&slot: &u32| {
            images.target_of(&draw.textures[slot as usize]).filter(|source| source.shape.size == size)
        };
        match self
            .pointwise_in
            .as_ref()
            .and_then(|slots| slots.iter().map(source).collect::<Option<Vec<_>>>())
        {
            Some(sources) => (bands.par_iter_mut().with_max_len(1).enumerate())
                .try_for_each(|(number, band)| self.draw_pointwise(&bound, &sources, number, band)),
            None => self.draw_whole(&bound, size, bands),
        }
    }

    fn draw_whole(&self, bound: &BoundGrid<'_>, size: [u32; 2], bands: &mut [Band<'_>]) -> Result<()> {
        let [width, height] = size.map(|side| side as usize);
        let mut tasks: Vec<SmallVec<&mut [u32], 4>> = Vec::new();
        tasks.resize_with(height.div_ceil(TASK_ROWS), SmallVec::new);
        for (band, tasks) in bands.iter_mut().zip(tasks.chunks_mut(BAND_ROWS / TASK_ROWS)) {
            band.mark_replaced();
            for plane in &mut band.planes {
                tasks
                    .iter_mut()
                    .zip(plane.chunks_mut(TASK_ROWS * width))
                    .for_each(|(task, rows)| task.push(rows));
            }
        }
        deal(&mut tasks, |number, planes| self.run(bound, number * TASK_ROWS, 0..width, planes))
    }

    /// Where the sources hold only their background, one pixel is worked out and the rest are cleared to it.
    fn draw_pointwise(
        &self,
        bound: &BoundGrid<'_>,
        sources: &[&Storage],
        number: usize,
        band: &mut Band<'_>,
    ) -> Result<()> {
        let drawn = sources.iter().fold(0..0, |all, source| hull(&all, source.drawn_in(number)));
        let columns =
            drawn.start / COLUMN_STEP * COLUMN_STEP..drawn.end.next_multiple_of(COLUMN_STEP).min(band.width);
        let (top, plain) = (number * BAND_ROWS, if columns.start > 0 { 0 } else { columns.end });
        let mut background = [0; 4];
        if plain < band.width {
            let mut first_rows: SmallVec<_, 4> =
                band.planes.iter_mut().map(|plane| &mut plane[..band.width]).collect();
            self.run(bound, top, plain..plain + 1, &mut first_rows)?;
            background.iter_mut().zip(first_rows).for_each(|(word, row)| *word = row[plain]);
        }
        band.clear_around(background, columns.clone());
        self.run(bound, top, columns, &mut band.planes)
    }

    fn run(
        &self,
        bound: &BoundGrid<'_>,
        top: usize,
        columns: Range<usize>,
        planes: &mut [&mut [u32]],
    ) -> Result<()> {
        thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
        let columns = columns.start as u32..columns.end as u32;
        let outcome = SCRATCH.with_borrow_mut(|scratch| bound.run(scratch, top as u32, columns, planes));
        outcome.map_err(|fault| self.stage.endless_loop(fault))
    }
}

fn program(source: &Program, textures: &[TextureKind], merger: Merger) -> Program {
    let b = Builder::default();
    let mut rewriter = Rewriter::new(source, &b);
    for (value, definition) in source.definitions() {
        let Op::Input(slot) = definition.op else { continue };
        let known = match FragmentInput::from_slot(slot) {
            FragmentInput::X | FragmentInput::Y => continue,
            FragmentInput::InverseW => 1.0f32.to_bits(),
            FragmentInput::FrontFacing => 1,
            FragmentInput::Depth | FragmentInput::Varying(_) => 0,
        };
        rewriter.replace(value, b.bits(definition.ty, known));
    }
    let color = Color::new(&b, &rewriter.copy_with(&mut Sampling::new(textures)));
    let words = merger.apply(color, &plane_inputs(&b, FIRST_PLANE, words_in(merger.format)));
    let outputs: Vec<_> = words.iter().map(|word| word.value).collect();
    b.finish(&outputs)
}

/// Stands a uniform in for each fetch of the pixel itself, and sees if the pixel's place is still used.
fn pointwise_in(source: &Program) -> Option<Vec<u32>> {
    let own_fetch = |texel: Value| match &source[texel].op {
        Op::Sample(sample) if fetches_own_pixel(source, sample) => Some(sample.slot),
        _ => None,
    };
    let channels = source.definitions().filter_map(|(value, definition)| match definition.op {
        Op::Channel(texel, _) => Some((value, own_fetch(texel)?)),
        _ => None,
    });
    let (channels, mut slots): (Vec<_>, Vec<_>) = channels.unzip();
    if slots.is_empty() {
        return None;
    }
    let b = Builder::default();
    let mut rewriter = Rewriter::new(source, &b);
    channels
        .iter()
        .zip((0..u32::MAX).rev())
        .for_each(|(&value, slot)| rewriter.replace(value, b.uniform(slot, source[value].ty)));
    let outputs = rewriter.copy();
    let uses_place = |op: &Op| match op {
        Op::Input(..FIRST_PLANE) | Op::Derivative(..) => true,
        Op::Sample(sample) => matches!(sample.level, Level::Automatic { .. }),
        _ => false,
    };
    slots.dedup();
    (!b.finish(&outputs).values.iter().any(|definition| uses_place(&definition.op))).then_some(slots)
}

fn fetches_own_pixel(program: &Program, sample: &Sample) -> bool {
    let is_own = |(&coordinate, axis): (&Value, FragmentInput)| matches!(program[coordinate].op, Op::Unary(UnaryOp::FloatToInt, centre) if program[centre].op == Op::Input(axis.slot()));
    matches!(sample.level, Level::Fetch(level) if program.constant(level) == Some(0))
        && (sample.dimension, sample.offset) == (Dimension::D2, [0; 3])
        && sample.coordinates.iter().zip([FragmentInput::X, FragmentInput::Y]).all(is_own)
}
