//! A graph put in order: the list of steps that an engine runs.

mod liveness;
mod placement;
mod planner;

use shadeloom_ir::Site;

use crate::graph::{Kind, Op};

pub(crate) use liveness::NEVER;
pub(crate) use liveness::OVERWRITTEN;
pub(crate) use planner::Planner;

/// A value is named by the place of the step that makes it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub op: Op,
    pub args: [u32; 3],
    pub kind: Kind,
    /// The bits of a [`Op::Pool`] word that is known now.
    pub constant: Option<u32>,
    /// Where each operand is next needed: a later step, [`OVERWRITTEN`] or [`NEVER`].
    pub next_uses: [u32; 3],
    /// Where the result, or the variable that is assigned, is first needed.
    pub first_use: u32,
}

impl Step {
    /// Which of its operands it reads.
    pub fn read_places(&self) -> std::ops::Range<usize> {
        (if self.op == Op::Assign { 1 } else { 0 })..self.op.arity()
    }

    pub fn operands(&self) -> &[u32] {
        &self.args[..self.op.arity()]
    }
}

/// A guard or a loop.
#[derive(Clone, Debug, Default)]
pub(crate) struct Span {
    pub begin: u32,
    pub end: u32,
    /// Where a loop was written.
    pub site: Option<Site>,
    pub variables: Vec<u32>,
    /// Values that are not needed after its end: a loop's variables, and what it uses from outside.
    pub expiring: Vec<u32>,
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub steps: Vec<Step>,
    /// By the number in [`Op::Begin`] and [`Op::End`].
    pub spans: Vec<Span>,
    /// The length of each array.
    pub arrays: Vec<u32>,
    /// The words from one input's lanes to the next's.
    pub stride: usize,
}

impl Plan {
    fn ops(&self) -> impl Iterator<Item = Op> {
        self.steps.iter().map(|step| step.op)
    }

    /// Puts the steps in a new order, which lists their old places. Only arithmetic and loads may move, or
    /// be left out where nothing uses them.
    pub fn reorder(&mut self, order: &[u32]) {
        let mut places = vec![0; self.steps.len()];
        order.iter().zip(0..).for_each(|(&old, new)| places[old as usize] = new);
        let moved = |step: Step| Step { args: step.args.map(|old| places[old as usize]), ..step };
        self.steps = order.iter().map(|&old| moved(self.steps[old as usize])).collect();
        for Span { begin, end, variables, expiring, .. } in &mut self.spans {
            variables.iter_mut().chain([begin, end]).for_each(|place| *place = places[*place as usize]);
            expiring.clear();
        }
        liveness::annotate(self);
    }

    /// The input slots that are read.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.ops().filter_map(|op| if let Op::Input(slot) = op { Some(slot as usize) } else { None })
    }

    pub fn outputs(&self) -> usize {
        self.ops().filter(|op| matches!(op, Op::Output(_))).count()
    }

    pub fn reads_outputs(&self) -> bool {
        self.ops().any(|op| matches!(op, Op::Previous(_)))
    }

    pub fn has_derivatives(&self) -> bool {
        self.ops().any(|op| matches!(op, Op::Derivative(_)))
    }

    /// Where each array starts when all are laid end to end, and then their whole length.
    pub fn array_starts(&self) -> Vec<usize> {
        let mut starts = vec![0];
        self.arrays.iter().for_each(|&length| starts.push(starts[starts.len() - 1] + length as usize));
        starts
    }
}
