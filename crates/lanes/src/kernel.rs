//! Kernels over arrays of lanes.

use shadeloom_ir::{OutOfFuel, Program};
use shadeloom_source::Result;
use smallvec::SmallVec;

use crate::Backend;
use crate::engine::{BoundEngine, Engine, Run};
use crate::lower::{self, Form};
use crate::plan::{Plan, Planner};
use crate::prologue::Prologue;
use crate::words::Words;

/// The most lanes in one run.
pub const BATCH: usize = 256;

/// Leaves room to round a run up to any engine's width.
const STRIDE: usize = BATCH + 48;

/// A program compiled to run on arrays of lanes.
pub struct Kernel {
    prologue: Prologue,
    engine: Engine,
    /// The slots that are read.
    inputs: Vec<usize>,
    outputs: usize,
    uses_quads: bool,
}

impl Kernel {
    /// If the program discards, the kernel has one more output, which is not zero where it did.
    pub fn new(program: &Program, backend: Backend) -> Result<Self> {
        let graph = lower::lower(program, Form::Lanes)?;
        let mut planner = Planner::new(&graph);
        let plan = Plan { stride: STRIDE, ..planner.body() };
        Ok(Self {
            inputs: plan.inputs().collect(),
            outputs: plan.outputs(),
            uses_quads: plan.has_derivatives(),
            prologue: planner.prologue(),
            engine: Engine::new(plan, backend)?,
        })
    }

    /// Whether lanes look at the rest of their quad. If not, any invocations may run side by side.
    pub fn uses_quads(&self) -> bool {
        self.uses_quads
    }

    /// Does the work that is the same for a whole draw. A uniform or buffer that is missing reads as zero.
    pub fn bind<'a>(&'a self, uniforms: &[u32], buffers: &[&'a [u32]]) -> Bound<'a> {
        Bound { kernel: self, engine: self.engine.bind(self.prologue.run(uniforms, buffers)) }
    }
}

/// A [`Kernel`] with the uniforms and buffers of one draw.
pub struct Bound<'a> {
    kernel: &'a Kernel,
    engine: BoundEngine<'a>,
}

impl Bound<'_> {
    /// Runs the first `lanes` lanes of the batch. Inputs and outputs beyond those lanes may be overwritten.
    pub fn run(&self, batch: &mut Batch, lanes: usize) -> Result<(), OutOfFuel> {
        assert!(lanes <= BATCH, "a batch holds {BATCH} lanes");
        let kernel = self.kernel;
        let padded = lanes.next_multiple_of(self.engine.width());
        for &slot in &kernel.inputs {
            batch.inputs.grow((slot + 1) * STRIDE);
            repeat_start(&mut batch.inputs[slot * STRIDE..][..padded], lanes);
        }
        batch.outputs.grow(kernel.outputs * STRIDE);
        let mut outputs: SmallVec<_, 16> = batch.outputs.chunks_mut(STRIDE).take(kernel.outputs).collect();
        let run = Run { lanes: padded, shared: &[], inputs: &batch.inputs, outputs: &mut outputs };
        self.engine.run(&mut batch.frame, run)
    }
}

/// Pads with real invocations, since made-up ones might never leave a loop.
fn repeat_start(words: &mut [u32], mut filled: usize) {
    while filled < words.len() {
        let count = filled.min(words.len() - filled);
        words.copy_within(..count, filled);
        filled += count;
    }
}

/// One thread's inputs, outputs and working memory. It serves any kernel.
#[derive(Default)]
pub struct Batch {
    inputs: Words,
    outputs: Words,
    frame: Words,
}

impl Batch {
    #[inline]
    pub fn input(&mut self, slot: u32) -> &mut [u32; BATCH] {
        let start = slot as usize * STRIDE;
        self.inputs.grow(start + STRIDE);
        self.inputs[start..].first_chunk_mut().expect("room was just made")
    }

    /// An output of the last run.
    #[inline]
    pub fn output(&self, index: usize) -> &[u32; BATCH] {
        self.outputs[index * STRIDE..].first_chunk().expect("the kernel has this output")
    }
}
