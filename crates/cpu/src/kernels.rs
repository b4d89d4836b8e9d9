//! Compiles a draw's programs together with its samplers, blending and pixel format, and keeps the result.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shadeloom_frame::{Draw, FragmentInput, Geometry, Id, Interpolation, Pass, Pipeline, Rect, VertexInput};
use shadeloom_ir::{Builder, Float, Int, OutOfFuel, Program, Rewriter, Type, Value};
use shadeloom_lanes::{Backend, Batch, Kernel};
use shadeloom_source::{Error, Result};

use crate::full_frame::Grid;
use crate::pixel::{Color, Merger};
use crate::sampling::{Sampling, TextureKind};
use crate::storage::words_in;

thread_local! {
    /// Borrowed only by work that starts no other task, so never twice at once.
    pub(crate) static BATCH: RefCell<Batch> = RefCell::default();
}

/// All that a draw's kernels are specialised for.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    pipeline: Id,
    textures: Vec<TextureKind>,
    /// `None` where no colour is written.
    merger: Option<Merger>,
    samples: u32,
    alpha_to_coverage: bool,
    is_grid: bool,
    /// Whether inputs that only traces read are needed too.
    is_watched: bool,
}

pub(crate) enum Kernels {
    /// For a draw that covers every pixel with no test.
    Grid(Box<Grid>),
    Raster(Box<Raster>),
}

pub(crate) struct Raster {
    /// `None` for a full-frame draw.
    pub vertex: Option<Stage<Kernel>>,
    /// `None` where only depth and stencil are drawn.
    pub fragment: Option<Fragment>,
}

pub(crate) struct Stage<K> {
    pub kernel: K,
    pub program: Program,
    /// The slots that it reads.
    pub inputs: Vec<u32>,
}

/// Its outputs are the words of the pixel, then those named here.
pub(crate) struct Fragment {
    pub stage: Stage<Kernel>,
    /// The input slot that takes what the first plane holds; the other planes follow. If there is one,
    /// the outputs have a word for each plane. If not, all samples share them.
    pub first_destination: Option<u32>,
    pub color_words: usize,
    pub depth: Option<usize>,
    /// A bit for each sample that alpha lets through.
    pub coverage: Option<usize>,
    pub discarded: Option<usize>,
    /// The inputs that it reads, other than varyings, with their slots.
    pub built_ins: Vec<(u32, FragmentInput)>,
    /// The perspective, screen and flat varyings that it reads: each one's slot, and its place among a
    /// vertex's outputs.
    pub varyings: [Vec<(u32, usize)>; 3],
}

impl Key {
    fn of(pass: &Pass, draw: &Draw, is_watched: bool) -> Self {
        let state = &draw.state;
        let color = pass.color.as_ref().filter(|_| state.color_write.contains(&true));
        let merger = color.map(|color| Merger {
            format: color.target.shape().format,
            blend: state.blend,
            write: state.color_write,
        });
        let samples = samples_of(pass);
        let [width, height] = pass.size();
        let is_whole =
            |area: Option<Rect>| area.is_none_or(|area| area == Rect { x: 0, y: 0, width, height });
        let is_grid = (matches!(draw.geometry, Geometry::FullFrame) && !is_watched)
            && (merger.is_some() && samples == 1 && !state.alpha_to_coverage)
            && (is_whole(draw.viewport) && is_whole(draw.scissor))
            && (pass.depth.is_none() || !crate::raster::uses_depth(state));
        let textures = draw.textures.iter().map(TextureKind::of).collect();
        let alpha_to_coverage = state.alpha_to_coverage;
        Self {
            pipeline: draw.pipeline.id(),
            textures,
            merger,
            samples,
            alpha_to_coverage,
            is_grid,
            is_watched,
        }
    }
}

pub(crate) fn samples_of(pass: &Pass) -> u32 {
    pass.color.as_ref().or(pass.depth.as_ref()).map_or(1, |attachment| attachment.target.shape().samples)
}

pub(crate) struct KernelCache {
    pub backend: Backend,
    known: FxHashMap<Key, (Weak<Pipeline>, Kernels)>,
}

impl KernelCache {
    pub fn new(backend: Backend) -> Self {
        Self { backend, known: FxHashMap::default() }
    }

    /// Compiles, side by side, what these passes need. Forgets the pipelines that nobody holds.
    pub fn prepare<'a>(&mut self, passes: impl Iterator<Item = &'a Pass>, is_watched: bool) -> Result<()> {
        self.known.retain(|_, (pipeline, _)| pipeline.strong_count() > 0);
        let missing: FxHashMap<_, _> = passes
            .flat_map(|pass| {
                pass.draws.iter().map(move |draw| (Key::of(pass, draw, is_watched), &draw.pipeline))
            })
            .filter(|(key, _)| !self.known.contains_key(key))
            .collect();
        let compiled = Vec::from_iter(missing).into_par_iter().with_max_len(1).map(|(key, pipeline)| {
            let kernels = compile(pipeline, &key, self.backend)?;
            Ok((key, (Arc::downgrade(pipeline), kernels)))
        });
        let compiled: Vec<_> = compiled.collect::<Result<_>>()?;
        self.known.extend(compiled);
        Ok(())
    }

    pub fn get(&self, pass: &Pass, draw: &Draw, is_watched: bool) -> &Kernels {
        &self.known[&Key::of(pass, draw, is_watched)].1
    }
}

impl<K> Stage<K> {
    pub fn new(program: Program, compile: impl FnOnce(&Program) -> Result<K>) -> Result<Self> {
        let inputs = program.inputs().map(|(slot, _)| slot).collect();
        Ok(Self { kernel: compile(&program)?, program, inputs })
    }

    pub fn endless_loop(&self, OutOfFuel(site): OutOfFuel) -> Error {
        self.program.endless_loop(site).into()
    }
}

impl Stage<Kernel> {
    pub fn of(program: Program, backend: Backend) -> Result<Self> {
        Self::new(program, |program| Kernel::new(program, backend))
    }

    pub fn vertex_inputs(&self) -> impl Iterator<Item = (u32, VertexInput)> {
        self.inputs.iter().map(|&slot| (slot, VertexInput::from_slot(slot)))
    }
}

impl Fragment {
    /// Whether only the kernel can tell which samples a fragment reaches.
    pub fn decides_coverage(&self) -> bool {
        self.depth.or(self.coverage).or(self.discarded).is_some()
    }
}

fn compile(pipeline: &Pipeline, key: &Key, backend: Backend) -> Result<Kernels> {
    if let (true, Some(merger)) = (key.is_grid, key.merger) {
        return Ok(Kernels::Grid(Grid::new(&pipeline.fragment, &key.textures, merger, backend)?.into()));
    }
    let is_shaded = key.merger.is_some()
        || key.alpha_to_coverage
        || pipeline.writes_depth()
        || pipeline.fragment.discards();
    let vertex = |source: &Program| {
        let outputs = if is_shaded { source.outputs.len() } else { 4 };
        Stage::of(without_samples(source, &key.textures, outputs), backend)
    };
    let (vertex, fragment) = rayon::join(
        || pipeline.vertex.as_ref().map(vertex).transpose(),
        || is_shaded.then(|| compile_fragment(pipeline, key, backend)).transpose(),
    );
    Ok(Kernels::Raster(Raster { vertex: vertex?, fragment: fragment? }.into()))
}

/// The program with its first `outputs` outputs, reading its textures from buffers.
pub(crate) fn without_samples(source: &Program, textures: &[TextureKind], outputs: usize) -> Program {
    let b = Builder::default();
    let all = Rewriter::new(source, &b).copy_with(&mut Sampling::new(textures));
    b.finish(&all[..outputs])
}

pub(crate) fn plane_inputs(b: &Builder, first: u32, count: usize) -> Vec<Int<'_>> {
    (first..).take(count).map(|slot| Int::new(b, b.input(slot, Type::Int))).collect()
}

fn compile_fragment(pipeline: &Pipeline, key: &Key, backend: Backend) -> Result<Fragment> {
    let b = Builder::default();
    let shaded = Rewriter::new(&pipeline.fragment, &b).copy_with(&mut Sampling::new(&key.textures));
    let color = Color::new(&b, &shaded);
    let first_destination = FragmentInput::Varying(pipeline.varyings.len() as u32).slot();
    let mut outputs = key.merger.map_or(Vec::new(), |merger| {
        let words = words_in(merger.format);
        let held = plane_inputs(&b, first_destination, words * key.samples as usize);
        let merge = |old| merger.apply(color, old).iter().map(|word| word.value).collect();
        let mut samples: Vec<Vec<Value>> = held.chunks(words).map(merge).collect();
        samples.dedup();
        samples.concat()
    });
    let color_words = outputs.len();
    let mut add = |value: Value| {
        outputs.push(value);
        outputs.len() - 1
    };
    let depth = shaded.get(4).map(|&depth| add(Float::new(&b, depth).clamp(0.0, 1.0).value));
    let coverage = key.alpha_to_coverage.then(|| add(alpha_coverage(color[3], key.samples).value));
    let stage = Stage::of(b.finish(&outputs), backend)?;
    let reader = if key.is_watched { &pipeline.fragment } else { &stage.program };
    let inputs = || reader.inputs().map(|(slot, _)| (slot, FragmentInput::from_slot(slot)));
    let varyings = [Interpolation::Perspective, Interpolation::Screen, Interpolation::Flat].map(|kind| {
        let of_kind = |(slot, input)| {
            let FragmentInput::Varying(number) = input else { return None };
            (pipeline.varyings.get(number as usize) == Some(&kind)).then_some((slot, 4 + number as usize))
        };
        inputs().filter_map(of_kind).collect()
    });
    Ok(Fragment {
        first_destination: stage
            .inputs
            .iter()
            .any(|&slot| slot >= first_destination)
            .then_some(first_destination),
        color_words,
        depth,
        coverage,
        discarded: stage.program.discards().then_some(outputs.len()),
        built_ins: inputs().filter(|(_, input)| !matches!(input, FragmentInput::Varying(_))).collect(),
        varyings,
        stage,
    })
}

/// The thresholds are Mesa's.
fn alpha_coverage(alpha: Float<'_>, samples: u32) -> Int<'_> {
    let threshold = |sample| if samples == 1 { 0.5 } else { sample as f32 / samples as f32 };
    (0..samples).fold(Int::constant(alpha.builder, 0), |mask, sample| {
        mask | alpha.greater(threshold(sample)).select_int(1 << sample, 0)
    })
}
