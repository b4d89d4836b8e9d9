//! Makes independent chains of arithmetic overlap. A processor does that itself, but looks only a few dozen
//! instructions ahead.

use shadeloom_ir::{BinaryOp, UnaryOp};

use super::Isa;
use crate::graph::Op;
use crate::plan::Plan;

/// How many steps ahead to look for one that can start.
const WINDOW: usize = 48;

/// A guess at the length of a loop.
const USUAL_TURNS: f64 = 16.0;

/// In cycles, on recent x86 processors.
fn latency(op: Op) -> u32 {
    use BinaryOp::*;
    match op {
        Op::Load(_) => 16,
        Op::Binary(Div) | Op::Unary(UnaryOp::Sqrt) => 12,
        Op::Binary(Add | Sub | Mul | IntMul) | Op::Fma { .. } | Op::Unary(_) | Op::Derivative(_) => 4,
        _ => 1,
    }
}

fn is_movable(op: Op) -> bool {
    op.is_arithmetic() && op != Op::Copy || matches!(op, Op::Load(_) | Op::Derivative(_))
}

const UNSCHEDULED: u32 = u32::MAX;

struct Scheduler<'p> {
    plan: &'p Plan,
    /// How many values may be live before no new chain is started.
    registers: usize,
    /// What a step takes to start. All times are in quarters of a cycle.
    step_time: u32,
    order: Vec<u32>,
    /// When each value can be used.
    ready_at: Vec<u32>,
    /// How many steps of this stretch still use each value that was made in it.
    uses: Vec<u32>,
    live: usize,
    clock: u32,
}

/// How many vectors to interleave. Long chains need many to keep the processor busy, but each copy takes
/// registers and room in the instruction cache. The thresholds were measured on Zen 3 and Sapphire Rapids.
pub(super) fn copies(plan: &Plan) -> usize {
    match (steps_per_cycle(plan), plan.steps.len()) {
        (..0.55, ..2500) => 4,
        (..0.92, ..2500) => 3,
        _ => 2,
    }
}

/// The pace of one vector on a processor with endless units, mostly in the innermost loops.
fn steps_per_cycle(plan: &Plan) -> f64 {
    let (mut steps, mut cycles, mut weight) = (0.0, 0.0, 1.0);
    let (mut stretch_start, mut latest) = (0, 0);
    let mut ready_at = vec![0; plan.steps.len()];
    for (place, step) in plan.steps.iter().enumerate() {
        if let Op::Begin(span) | Op::End(span) = step.op {
            stretch_start = latest;
            let turns = if plan.spans[span as usize].site.is_some() { USUAL_TURNS } else { 1.0 };
            weight *= if step.op == Op::Begin(span) { turns } else { turns.recip() };
        } else if step.kind.varies && is_movable(step.op) {
            // Steps that are far apart do not overlap, whatever they depend on.
            let horizon = place.checked_sub(WINDOW).map_or(0, |earlier| ready_at[earlier]);
            let operands = step.operands().iter().map(|&operand| ready_at[operand as usize]);
            ready_at[place] = operands.fold(stretch_start.max(horizon), u32::max) + latency(step.op);
            steps += weight;
            cycles += weight * f64::from(ready_at[place].saturating_sub(latest));
            latest = latest.max(ready_at[place]);
        }
    }
    steps / cycles
}

pub(super) fn overlap_chains(plan: &mut Plan, isa: Isa, copies: usize) {
    let (ready_at, uses) = (vec![UNSCHEDULED; plan.steps.len()], vec![0; plan.steps.len()]);
    // Values that wait a long time are cheap to spill, so more than fit may be live.
    let registers = if isa == Isa::Avx2 { 28 } else { 36 } / copies;
    let step_time = copies as u32 + 2;
    let mut scheduler =
        Scheduler { plan, registers, step_time, order: Vec::new(), ready_at, uses, live: 0, clock: 0 };
    for stretch in plan.steps.chunk_by(|a, b| is_movable(a.op) && is_movable(b.op)) {
        scheduler.stretch(stretch.len() as u32);
    }
    let order = scheduler.order;
    plan.reorder(&order);
}

impl Scheduler<'_> {
    fn stretch(&mut self, length: u32) {
        let first = self.order.len() as u32;
        if length == 1 {
            self.ready_at[first as usize] = 0;
            return self.order.push(first);
        }
        for step in &self.plan.steps[first as usize..][..length as usize] {
            for &operand in step.operands().iter().filter(|&&operand| operand >= first) {
                self.uses[operand as usize] += 1;
            }
        }
        let mut waiting = first..first + length;
        let mut window: Vec<u32> = waiting.by_ref().take(WINDOW).collect();
        while !window.is_empty() {
            let value = window.remove(self.choose(&window));
            self.issue(value);
            window.extend(waiting.next());
        }
    }

    fn start_of(&self, value: u32) -> u32 {
        let operands = self.plan.steps[value as usize].operands().iter();
        operands.fold(self.clock, |start, &operand| start.max(self.ready_at[operand as usize]))
    }

    /// The first step that can start soonest, without running out of registers.
    fn choose(&self, window: &[u32]) -> usize {
        let mut best = (self.start_of(window[0]), 0);
        for (place, &value) in window.iter().enumerate().skip(1) {
            if best.0 == self.clock {
                break;
            }
            let frees_a_register = || {
                self.plan.steps[value as usize]
                    .operands()
                    .iter()
                    .any(|&operand| self.uses[operand as usize] == 1)
            };
            let start = self.start_of(value);
            if start < best.0 && (self.live < self.registers || frees_a_register()) {
                best = (start, place);
            }
        }
        best.1
    }

    fn issue(&mut self, value: u32) {
        let step = &self.plan.steps[value as usize];
        let start = self.start_of(value);
        self.ready_at[value as usize] = start + 4 * latency(step.op);
        self.clock = start + self.step_time;
        for &operand in step.operands() {
            let uses = &mut self.uses[operand as usize];
            if *uses == 1 {
                self.live -= 1;
            }
            *uses = uses.saturating_sub(1);
        }
        self.live += usize::from(self.uses[value as usize] > 0);
        self.order.push(value);
    }
}
