//! Compiles a plan to AVX2 or AVX-512 machine code. [`layout`] has the contract of that code.
//!
//! Each value that varies is held in several vectors, whose instructions alternate: one chain of
//! arithmetic alone would leave the processor waiting for results.

mod arithmetic;
mod assembler;
mod combine;
mod compiler;
mod control;
mod executable;
mod gather;
mod layout;
mod memory;
mod neighbours;
mod registers;
mod schedule;
mod square;
mod transfer;

use shadeloom_ir::{OutOfFuel, Site};
use shadeloom_source::{Diagnostic, Result};
use smallvec::SmallVec;

use crate::Backend;
use crate::engine::{Draw, Run};
use crate::graph::Op;
use crate::plan::Plan;
use crate::words::Words;
use executable::Executable;
use layout::Layout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Isa {
    Avx2,
    Avx512,
}

impl Isa {
    /// The instruction set of a back end, if it has one and this processor runs it.
    pub fn of(backend: Backend) -> Option<Self> {
        use std::arch::is_x86_feature_detected as has;
        let has_avx2 = has!("avx2") && has!("fma") && has!("f16c");
        match backend {
            Backend::Avx2 if has_avx2 => Some(Self::Avx2),
            Backend::Avx512 if has_avx2 && has!("avx512f") => Some(Self::Avx512),
            _ => None,
        }
    }

    /// The lanes in a vector.
    fn lanes(self) -> usize {
        match self {
            Self::Avx2 => 8,
            Self::Avx512 => 16,
        }
    }
}

pub(crate) struct Jit {
    code: Executable,
    layout: Layout,
    frame_words: usize,
    /// The site of each span that is a loop.
    sites: Vec<Option<Site>>,
    /// How many slots of each kind the code touches.
    inputs: usize,
    shared: usize,
    outputs: usize,
}

impl Jit {
    /// `isa` comes from [`Isa::of`].
    pub fn new(mut plan: Plan, isa: Isa) -> Result<Self> {
        if isa == Isa::Avx512 {
            combine::combine(&mut plan);
        }
        let copies = schedule::copies(&plan, isa);
        neighbours::join(&mut plan);
        schedule::overlap_chains(&mut plan, isa, copies);
        let plan = &plan;
        let layout = Layout::new(plan, isa, copies);
        let (bytes, frame_words) = compiler::compile(plan, &layout);
        let code = Executable::new(&bytes).map_err(|error| {
            Diagnostic::error("cpu-backend", format!("cannot make memory for compiled code: {error}"))
                .with_help("set SHADELOOM_CPU=interpreter where the system forbids it")
        })?;
        let slots = |slot_of: fn(Op) -> Option<u32>| {
            plan.steps.iter().filter_map(|step| slot_of(step.op)).max().map_or(0, |last| last as usize + 1)
        };
        Ok(Self {
            code,
            layout,
            frame_words,
            sites: plan.spans.iter().map(|span| span.site).collect(),
            inputs: slots(|op| if let Op::Input(slot) = op { Some(slot) } else { None }),
            shared: slots(|op| if let Op::Shared(slot) = op { Some(slot) } else { None }),
            outputs: slots(
                |op| if let Op::Output(slot) | Op::Previous(slot) = op { Some(slot) } else { None },
            ),
        })
    }

    pub fn bind<'a>(&'a self, draw: Draw<'a>) -> BoundJit<'a> {
        BoundJit { jit: self, pool: self.layout.pool(&draw), _draw: draw }
    }
}

pub(crate) struct BoundJit<'a> {
    jit: &'a Jit,
    pool: Words,
    /// Owns or borrows the memories that the pool points to.
    _draw: Draw<'a>,
}

impl BoundJit<'_> {
    pub fn width(&self) -> usize {
        self.jit.layout.width()
    }

    #[expect(unsafe_code, reason = "machine code is entered here")]
    pub fn run(&self, frame: &mut Words, run: Run<'_, '_>) -> Result<(), OutOfFuel> {
        let (jit, lanes) = (self.jit, run.lanes);
        if lanes == 0 {
            return Ok(());
        }
        let input_words = jit.inputs.checked_sub(1).map_or(0, |last| last * jit.layout.stride + lanes);
        assert!(lanes.is_multiple_of(self.width()) && run.inputs.len() >= input_words);
        assert!(run.shared.len() >= jit.shared && run.outputs.len() >= jit.outputs);
        let outputs: SmallVec<*mut u32, 16> =
            run.outputs[..jit.outputs].iter_mut().map(|output| output[..lanes].as_mut_ptr()).collect();
        frame.grow(jit.frame_words);
        // SAFETY: the processor has the instruction set, and the code keeps to the contract in `layout`.
        // The lengths that it relies on were just checked, and `_draw` keeps the pool's pointers valid.
        let status = unsafe {
            let (frame, pool) = (frame.as_mut_ptr(), self.pool.as_ptr());
            jit.code.entry()(
                frame,
                pool,
                run.inputs.as_ptr(),
                run.shared.as_ptr(),
                outputs.as_ptr(),
                4 * lanes,
            )
        };
        match (status as usize).checked_sub(1) {
            Some(span) => Err(OutOfFuel(jit.sites[span].unwrap_or_default())),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use shadeloom_random::{Recipe, program};

    use super::*;
    use crate::lower::{Form, lower};
    use crate::plan::Planner;

    /// The encoder refuses operands that do not fit their instruction, so this needs no such processor.
    #[test]
    fn random_programs_encode_for_both_instruction_sets() {
        for seed in 0..100 {
            let graph = lower(&program(seed, Recipe::default()), Form::Lanes).unwrap();
            let mut plan = Planner::new(&graph).body();
            neighbours::join(&mut plan);
            for isa in [Isa::Avx2, Isa::Avx512] {
                if isa == Isa::Avx512 {
                    combine::combine(&mut plan);
                }
                let (code, _) = compiler::compile(&plan, &Layout::new(&plan, isa, 1 + seed as usize % 4));
                assert!(code.len() > plan.steps.len(), "seed {seed}, {isa:?}");
            }
        }
    }
}
