//! Kernels that fill the rows of a picture.

mod layout;

use std::ops::Range;

use shadeloom_ir::{OutOfFuel, Program, Quad};
use shadeloom_source::Result;
use smallvec::SmallVec;

use crate::engine::{BoundEngine, Draw, Engine, Run, WIDEST};
use crate::graph::Rate;
use crate::interpreter::Interpreter;
use crate::lower::{self, Form};
use crate::plan::{Plan, Planner};
use crate::prologue::Prologue;
use crate::words::Words;
use crate::{Backend, Scratch};
use layout::{Layout, Shape};

/// A multiple of every engine's width.
const STRIP_UNIT: usize = 192;

/// How many words of column values stay in cache while the rows of a strip are drawn.
const CACHED_WORDS: usize = 16 << 10;

/// Bounds the memory of the column and row tables. A program that needs more does without them.
const MOST_TABLE_VALUES: usize = 1024;

/// A program compiled to run once for each pixel of a picture.
///
/// Inputs 0 and 1 are the pixel's centre. Output `k` goes to plane `k`, and input `2 + k` is what that plane
/// held. A discarded pixel is left as it was.
pub struct GridKernel {
    prologue: Prologue,
    columns: Table,
    rows: Table,
    engine: Engine,
    layout: Layout,
    reads_planes: bool,
}

/// The work that depends on one coordinate alone.
struct Table {
    interpreter: Interpreter,
    values: usize,
}

impl Table {
    fn new(plan: &Plan) -> Self {
        Self { interpreter: Interpreter::new(plan), values: plan.outputs() }
    }

    /// Computes each value for `lanes` lanes, into arrays that are `stride` words apart.
    fn fill(
        &self,
        draw: &Draw<'_>,
        frame: &mut Words,
        words: &mut [u32],
        [lanes, stride]: [usize; 2],
        pixel_of: impl Fn(usize) -> usize,
    ) {
        let centres: Vec<_> = (0..lanes).map(|lane| (pixel_of(lane) as i32 as f32 + 0.5).to_bits()).collect();
        let mut outputs: Vec<_> = words.chunks_mut(stride).take(self.values).collect();
        let run = Run { lanes, shared: &[], inputs: &centres, outputs: &mut outputs };
        self.interpreter.run(draw, frame, run).expect("hoisted work has no loops");
    }
}

impl GridKernel {
    pub fn new(program: &Program, backend: Backend) -> Result<Self> {
        Self::compile(program, backend, true)
    }

    fn compile(program: &Program, backend: Backend, hoists: bool) -> Result<Self> {
        let shape = Shape::of(program);
        let graph = lower::lower(program, Form::Grid { has_several_rows: shape != Shape::Flat, hoists })?;
        let mut planner = Planner::new(&graph);
        let mut body = planner.body();
        if planner.table_values() > MOST_TABLE_VALUES {
            return Self::compile(program, backend, false);
        }
        let [columns, rows] = [Rate::COLUMN, Rate::ROW].map(|rate| Table::new(&planner.table(rate)));
        let units = (CACHED_WORDS / STRIP_UNIT / columns.values.max(1)).clamp(2, 20);
        let layout = Layout { shape, strip: units * STRIP_UNIT };
        body.stride = layout.stride();
        Ok(Self {
            reads_planes: body.reads_outputs(),
            engine: Engine::new(body, backend)?,
            prologue: planner.prologue(),
            columns,
            rows,
            layout,
        })
    }

    /// Does the work that is the same for a whole draw, column or row.
    pub fn bind<'a>(
        &'a self,
        uniforms: &[u32],
        buffers: &[&'a [u32]],
        width: u32,
        height: u32,
    ) -> BoundGrid<'a> {
        let (width, height) = (width as usize, height as usize);
        let draw = self.prologue.run(uniforms, buffers);
        let frame = &mut Words::default();
        let strips = self.strips(&draw, frame, width);
        let lines = self.lines(&draw, frame, height);
        BoundGrid { kernel: self, engine: self.engine.bind(draw), width, strips, lines }
    }

    fn strips(&self, draw: &Draw<'_>, frame: &mut Words, width: usize) -> Vec<Words> {
        let layout = self.layout;
        let parity = usize::from(layout.shape == Shape::Square);
        let padded_width = width + (width & parity);
        let all_lanes = padded_width * layout.shape.rows();
        let strip = |first: usize| {
            let mut words = Words::zeroed(self.columns.values * layout.stride());
            let lanes = (all_lanes - first).next_multiple_of(WIDEST).min(layout.strip) + WIDEST;
            // Spare lanes repeat real pixels, since made-up ones might never leave a loop.
            let column_of = |lane| match layout.shape.column_of(first + lane) {
                column if column < padded_width => column,
                spare => padded_width - 1 - parity + (spare & parity),
            };
            self.columns.fill(draw, frame, &mut words, [lanes, layout.stride()], column_of);
            words
        };
        (0..all_lanes).step_by(layout.strip).map(strip).collect()
    }

    fn lines(&self, draw: &Draw<'_>, frame: &mut Words, height: usize) -> Vec<Quad> {
        let (shape, values) = (self.layout.shape, self.rows.values);
        let (count, lanes_each) = (height.div_ceil(shape.rows()), if shape == Shape::Flat { 1 } else { 4 });
        let row_of =
            |lane: usize| if shape == Shape::Square { lane / 2 } else { lane.min(height.saturating_sub(1)) };
        let lanes = (count * lanes_each).next_multiple_of(WIDEST).max(WIDEST);
        let mut words = vec![0; values * lanes];
        self.rows.fill(draw, frame, &mut words, [lanes, lanes], row_of);
        let mut quads = vec![[0; 4]; count * values];
        for (value, words) in words.chunks(lanes).enumerate() {
            for (quad, line) in
                quads.iter_mut().skip(value).step_by(values).zip(words.chunks_exact(lanes_each))
            {
                *quad = line.first_chunk().copied().unwrap_or([line[0]; 4]);
            }
        }
        quads
    }
}

/// A [`GridKernel`] with the uniforms, buffers and size of one draw.
pub struct BoundGrid<'a> {
    kernel: &'a GridKernel,
    engine: BoundEngine<'a>,
    width: usize,
    /// The column values of each strip.
    strips: Vec<Words>,
    /// The row values of each line in turn.
    lines: Vec<Quad>,
}

/// One line of one strip.
struct Piece<'a> {
    shared: &'a [Quad],
    inputs: &'a [u32],
    /// The place in each plane of the top left pixel.
    start: usize,
    columns: usize,
}

impl BoundGrid<'_> {
    /// Draws these columns of as many rows as the planes hold. The planes start at `first_row` and have
    /// whole rows, tightly packed. The first column is even, and the first row a multiple of four.
    pub fn run(
        &self,
        scratch: &mut Scratch,
        first_row: u32,
        columns: Range<u32>,
        planes: &mut [&mut [u32]],
    ) -> Result<(), OutOfFuel> {
        let (layout, values) = (self.kernel.layout, self.kernel.rows.values);
        let rows = planes.first().map_or(0, |plane| plane.len() / self.width.max(1));
        let strip_width = layout.strip / layout.shape.rows();
        for (strip, edge) in self.strips.iter().zip((0..).step_by(strip_width)) {
            let left = edge.max(columns.start as usize);
            let right = (edge + strip_width).min(columns.end as usize).min(self.width);
            if left >= right {
                continue;
            }
            let inputs = strip.get((left - edge) * layout.shape.rows()..).unwrap_or_default();
            for row in (0..rows).step_by(layout.shape.rows()) {
                let shared =
                    &self.lines[(first_row as usize + row) / layout.shape.rows() * values..][..values];
                let piece = Piece { shared, inputs, start: row * self.width + left, columns: right - left };
                self.draw(scratch, planes, piece)?;
            }
        }
        Ok(())
    }

    fn draw(
        &self,
        scratch: &mut Scratch,
        planes: &mut [&mut [u32]],
        piece: Piece<'_>,
    ) -> Result<(), OutOfFuel> {
        let Piece { shared, inputs, start, columns } = piece;
        let layout = self.kernel.layout;
        let lanes = if layout.shape == Shape::Flat { columns - columns % self.engine.width() } else { 0 };
        if lanes > 0 {
            let mut outputs: SmallVec<_, 4> = planes.iter_mut().map(|plane| &mut plane[start..]).collect();
            let run = Run { lanes, shared, inputs, outputs: &mut outputs };
            self.engine.run(&mut scratch.frame, run)?;
        }
        if lanes == columns {
            return Ok(());
        }
        let inputs = inputs.get(lanes..).unwrap_or_default();
        self.draw_staged(
            scratch,
            planes,
            Piece { shared, inputs, start: start + lanes, columns: columns - lanes },
        )
    }

    /// Draws pixels that are not side by side, or are too few to fill the engine, by way of a copy.
    fn draw_staged(
        &self,
        scratch: &mut Scratch,
        planes: &mut [&mut [u32]],
        piece: Piece<'_>,
    ) -> Result<(), OutOfFuel> {
        let (layout, stride) = (self.kernel.layout, self.kernel.layout.stride());
        let lanes = (piece.columns * layout.shape.rows()).next_multiple_of(self.engine.width());
        scratch.staging.grow(planes.len() * stride);
        let mut outputs: SmallVec<_, 4> = scratch
            .staging
            .chunks_mut(stride)
            .take(planes.len())
            .map(|staged| &mut staged[..lanes])
            .collect();
        if self.kernel.reads_planes {
            outputs.iter_mut().for_each(|staged| staged.fill(0));
            self.pair_up(planes, &mut outputs, &piece, |pixel, lane| *lane = *pixel);
        }
        let run = Run { lanes, shared: piece.shared, inputs: piece.inputs, outputs: &mut outputs };
        self.engine.run(&mut scratch.frame, run)?;
        self.pair_up(planes, &mut outputs, &piece, |pixel, lane| *pixel = *lane);
        Ok(())
    }

    /// Calls `copy` on each pixel of the piece and its lane.
    fn pair_up(
        &self,
        planes: &mut [&mut [u32]],
        staged: &mut [&mut [u32]],
        piece: &Piece<'_>,
        copy: impl Fn(&mut u32, &mut u32),
    ) {
        let shape = self.kernel.layout.shape;
        for (plane, lanes) in planes.iter_mut().zip(staged) {
            for (row, pixels) in plane[piece.start..].chunks_mut(self.width).take(shape.rows()).enumerate() {
                let pixels = &mut pixels[..piece.columns];
                if shape == Shape::Upright {
                    let columns = lanes.as_chunks_mut::<4>().0;
                    pixels
                        .iter_mut()
                        .zip(columns)
                        .for_each(|(pixel, column)| copy(pixel, &mut column[row & 3]));
                    continue;
                }
                if shape == Shape::Flat {
                    pixels.iter_mut().zip(lanes.iter_mut()).for_each(|(pixel, lane)| copy(pixel, lane));
                    continue;
                }
                let (pairs, odd) = pixels.as_chunks_mut::<2>();
                let quads = lanes.as_chunks_mut::<2>().0.as_chunks_mut::<2>().0;
                for ([left, right], quad) in pairs.iter_mut().zip(quads.iter_mut()) {
                    copy(left, &mut quad[row & 1][0]);
                    copy(right, &mut quad[row & 1][1]);
                }
                if let [last] = odd {
                    copy(last, &mut quads[pairs.len()][row][0]);
                }
            }
        }
    }
}
