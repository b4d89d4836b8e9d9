//! Finds the faults that reach the outputs of one program.

use std::cell::RefCell;

use shadeloom_cpu::Watched;
use shadeloom_ir::Program;
use shadeloom_lanes::{Backend, Batch, Kernel};
use shadeloom_source::Result;

use super::blame::{self, NO_BLAME, Slots};
use super::origin::{Origin, Witness, spell};
use super::{Cause, Fault};
use crate::Number;
use crate::run::Invocation;

/// Stands for a fault that starts outside the user's code.
pub(super) const OUTSIDE: u32 = NO_BLAME - 1;

/// A program, and the kernel that works out the blame of its outputs.
pub(super) struct Stage {
    pub program: Program,
    blamed: Program,
    kernel: Kernel,
    pub slots: Slots,
    first_number: u32,
    pub origins: Vec<Origin>,
}

/// A fault that reaches an output of a lane.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub lane: usize,
    pub output: usize,
    pub number: u32,
}

impl Stage {
    pub fn new(program: Program, slots: Slots, first_number: u32, backend: Backend) -> Result<Self> {
        let blame::Blamed { program: blamed, origins } = blame::rewrite(&program, slots, first_number);
        Ok(Self { kernel: Kernel::new(&blamed, backend)?, program, blamed, slots, first_number, origins })
    }

    /// `inherit` sets the blame of the inputs, for a floor. The output after the program's own is its discards.
    pub fn hits(
        &self,
        draw: &Watched<'_>,
        inputs: &[Vec<u32>],
        lanes: usize,
        inherit: impl Fn(&mut Batch, u32),
    ) -> Result<Vec<Hit>> {
        thread_local!(static SPARE: RefCell<Batch> = RefCell::default());
        let bound = self.kernel.bind(&draw.draw.uniforms, draw.buffers);
        let outputs = self.program.outputs.len();
        let (mut hits, mut floor) = (Vec::new(), 0);
        SPARE.with_borrow_mut(|batch| {
            inputs
                .iter()
                .zip(0..)
                .for_each(|(words, slot)| batch.input(slot)[..words.len()].copy_from_slice(words));
            loop {
                batch.input(self.slots.floor).fill(floor);
                inherit(batch, floor);
                bound.run(batch, lanes).map_err(|fault| self.blamed.endless_loop(fault.0))?;
                let all = || (0..=outputs).flat_map(|output| (0..lanes).map(move |lane| (output, lane)));
                let found =
                    || all().map(|(output, lane)| Hit { lane, output, number: batch.output(output)[lane] });
                if floor == 0 {
                    let is_unexplained = |hit: &Hit| {
                        hit.output < outputs
                            && hit.number == NO_BLAME
                            && batch.output(outputs + 1 + hit.output)[hit.lane] != 0
                    };
                    hits.extend(found().filter(is_unexplained).map(|hit| Hit { number: OUTSIDE, ..hit }));
                }
                let Some(lowest) = found().map(|hit| hit.number).min().filter(|&number| number < OUTSIDE)
                else {
                    return Ok(hits);
                };
                hits.extend(found().filter(|hit| hit.number == lowest));
                floor = lowest + 1;
            }
        })
    }

    pub fn origin(&self, number: u32) -> Option<&Origin> {
        self.origins.get(number.checked_sub(self.first_number)? as usize)
    }

    pub fn describe(&self, draw: &Watched<'_>, origin: &Origin, invocation: &Invocation) -> Result<Fault> {
        let fault = Fault {
            location: self.program.location(origin.site).cloned(),
            cause: origin.cause,
            ..outside(draw)
        };
        if origin.cause == Cause::Unset {
            return Ok(Fault { operation: origin.name.as_deref().unwrap_or_default().into(), ..fault });
        }
        let mut witness = Witness { program: &self.program, origin, lane: invocation.lane, seen: None };
        // A derivative can bring the fault from another pixel of the quad.
        for lane in (0..4).map(|other| invocation.lane ^ other) {
            witness.lane = lane;
            invocation.observe(draw, &self.program, &mut witness)?;
            if let Some((operands, result)) = witness.seen {
                let is_infinite = matches!(result, Number::Float(result) if result.is_infinite());
                let cause =
                    if is_infinite && origin.cause == Cause::Nan { Cause::Infinity } else { origin.cause };
                return Ok(Fault {
                    operation: spell(&self.program[origin.value].op, &operands),
                    operands,
                    cause,
                    ..fault
                });
            }
        }
        Ok(fault)
    }
}

pub(super) fn outside(draw: &Watched<'_>) -> Fault {
    Fault {
        location: None,
        subject: draw.draw.subject.as_ref().map_or(draw.pass.label.into(), |subject| subject.name.clone()),
        cause: Cause::Nan,
        operation: String::new(),
        operands: Vec::new(),
        pixels: 0,
        pixel: None,
        vertices: 0,
        vertex: None,
    }
}
