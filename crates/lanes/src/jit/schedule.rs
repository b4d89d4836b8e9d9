//! Makes independent chains of arithmetic overlap. A processor does that itself, but looks only a few dozen
//! instructions ahead.

use std::ops::Range;

use shadeloom_ir::{BinaryOp, UnaryOp};

use super::Isa;
use crate::graph::Op;
use crate::plan::Plan;

/// Steps that are further apart do not overlap, whatever they depend on.
const HORIZON: usize = 48;

/// Measured on Zen 3 for AVX2, and on Emerald Rapids for AVX-512.
#[derive(Clone, Copy)]
struct Tuning {
    /// How many steps ahead to look for one that can start.
    window: usize,
    /// How many vectors may be live before no new chain is started. Values that wait a long time are cheap
    /// to spill, so this is more than fit.
    live_vectors: usize,
    /// How many other steps can run while the divider is busy with one.
    divider_steps: u32,
    /// How many steps earlier a division may be started.
    advance: usize,
}

impl Tuning {
    fn of(isa: Isa) -> Self {
        match isa {
            Isa::Avx2 => Self { window: 48, live_vectors: 28, divider_steps: 0, advance: 0 },
            Isa::Avx512 => Self { window: 96, live_vectors: 48, divider_steps: 10, advance: 96 },
        }
    }
}

/// A guess at the length of a loop.
const USUAL_TURNS: f64 = 16.0;

/// What a load's checks and shuffles are worth.
const LOAD_STEPS: f64 = 6.0;

/// In cycles, on recent x86 processors.
fn latency(op: Op, isa: Isa) -> u32 {
    use BinaryOp::*;
    let by_isa = match op {
        _ if op.source().is_some() => [16, 32],
        _ if divides(op) => [12, 19],
        Op::Binary(IntMul) => [4, 10],
        Op::Unary(UnaryOp::Floor) => [4, 8],
        Op::Binary(Add | Sub | Mul) | Op::Fma { .. } | Op::Unary(_) | Op::Derivative(_) | Op::Compare(_) => {
            [4, 4]
        }
        Op::Binary(Min | Max) => [1, 4],
        _ => [1, 1],
    };
    by_isa[isa as usize]
}

fn divides(op: Op) -> bool {
    matches!(op, Op::Binary(BinaryOp::Div) | Op::Unary(UnaryOp::Sqrt))
}

fn is_movable(op: Op) -> bool {
    op.is_arithmetic() && op != Op::Copy
        || op.source().is_some()
        || matches!(op, Op::Companion(_) | Op::Derivative(_))
}

const UNSCHEDULED: u32 = u32::MAX;

struct Scheduler<'p> {
    plan: &'p Plan,
    isa: Isa,
    tuning: Tuning,
    /// How many values may be live.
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
    divider_free_at: u32,
}

/// How many vectors to interleave. Long chains need many to keep the processor busy, but each copy takes
/// registers and room in the instruction cache.
pub(super) fn copies(plan: &Plan, isa: Isa) -> usize {
    match (steps_per_cycle(plan, isa), plan.steps.len()) {
        (..0.55, ..2500) => 4,
        (..0.92, ..2500) => 3,
        _ => 2,
    }
}

/// The pace of one vector on a processor with endless units, mostly in the innermost loops.
fn steps_per_cycle(plan: &Plan, isa: Isa) -> f64 {
    let (mut steps, mut cycles, mut weight) = (0.0, 0.0, 1.0);
    let (mut stretch_start, mut latest) = (0, 0);
    let mut ready_at = vec![0; plan.steps.len()];
    for (place, step) in plan.steps.iter().enumerate() {
        if let Op::Begin(span) | Op::End(span) = step.op {
            stretch_start = latest;
            let turns = if plan.spans[span as usize].site.is_some() { USUAL_TURNS } else { 1.0 };
            weight *= if step.op == Op::Begin(span) { turns } else { turns.recip() };
        } else if step.kind.varies && is_movable(step.op) {
            let horizon = place.checked_sub(HORIZON).map_or(0, |earlier| ready_at[earlier]);
            let operands = step.operands().iter().map(|&operand| ready_at[operand as usize]);
            ready_at[place] = operands.fold(stretch_start.max(horizon), u32::max) + latency(step.op, isa);
            steps += weight * if step.op.source().is_some() { LOAD_STEPS } else { 1.0 };
            cycles += weight * f64::from(ready_at[place].saturating_sub(latest));
            latest = latest.max(ready_at[place]);
        }
    }
    steps / cycles
}

pub(super) fn overlap_chains(plan: &mut Plan, isa: Isa, copies: usize) {
    let (ready_at, uses) = (vec![UNSCHEDULED; plan.steps.len()], vec![0; plan.steps.len()]);
    let tuning = Tuning::of(isa);
    let mut scheduler = Scheduler {
        plan,
        isa,
        tuning,
        registers: tuning.live_vectors / copies,
        step_time: copies as u32 + 2,
        order: Vec::new(),
        ready_at,
        uses,
        live: 0,
        clock: 0,
        divider_free_at: 0,
    };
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
        let mut waiting = self.with_divisions_early(first..first + length).into_iter();
        let mut window: Vec<u32> = waiting.by_ref().take(self.tuning.window).collect();
        while !window.is_empty() {
            let value = window.remove(self.choose(&window));
            self.issue(value);
            window.extend(waiting.next());
        }
    }

    /// The steps, with divisions and what they need brought forward, so that the divider works all along.
    fn with_divisions_early(&self, stretch: Range<u32>) -> Vec<u32> {
        let steps = &self.plan.steps[stretch.start as usize..stretch.end as usize];
        if self.tuning.advance == 0 {
            return stretch.collect();
        }
        let divisions = steps.iter().filter(|step| divides(step.op)).count();
        let (mut later, mut deadlines) = (divisions, Vec::from_iter(0..steps.len() as i32));
        for (place, step) in steps.iter().enumerate().rev() {
            if divides(step.op) {
                later -= 1;
                let even =
                    (later * steps.len() / (divisions + 1)).max(place.saturating_sub(self.tuning.advance));
                deadlines[place] = deadlines[place].min(even as i32);
            }
            for operand in step.operands().iter().filter_map(|operand| operand.checked_sub(stretch.start)) {
                deadlines[operand as usize] = deadlines[operand as usize].min(deadlines[place] - 1);
            }
        }
        let mut order = Vec::from_iter(stretch.clone());
        order.sort_by_key(|&value| deadlines[(value - stretch.start) as usize]);
        order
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
        let mut begun = start;
        if divides(step.op) && self.tuning.divider_steps > 0 {
            self.divider_free_at =
                self.divider_free_at.max(start) + self.tuning.divider_steps * self.step_time;
            begun = self.divider_free_at;
        }
        self.ready_at[value as usize] = begun + 4 * latency(step.op, self.isa);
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
