//! Runs a plan on any processor, one step for many lanes at a time.

mod arithmetic;
mod machine;

use shadeloom_ir::{OutOfFuel, Site};

use crate::engine::{Draw, Run};
use crate::graph::Op;
use crate::plan::{NEVER, Plan, Step};
use crate::words::{LINE, Words};

/// How many lines of lanes run together: enough to hide the cost of choosing the next step, and few enough
/// that values stay in the first cache. Lanes that may part ways run in smaller groups.
const STRAIGHT_GROUP: usize = 24;
const BRANCHING_GROUP: usize = 12;

/// Where a value is in the frame.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Place {
    line: u32,
    /// False if one line stands for all of them.
    is_wide: bool,
}

struct Instruction {
    /// The number in a `Begin` or an `End` is the instruction to jump to. In an array operation it is the
    /// array's first line.
    op: Op,
    result: Place,
    operands: [Place; 3],
    /// Whether the first operand is the same in every lane.
    is_uniform: bool,
    /// The last index of an array.
    last: u32,
    site: Site,
}

#[derive(Default)]
pub(crate) struct Interpreter {
    /// The lines to fill before a run, with the word of the pool or the shared words that each takes.
    leaves: Vec<(usize, Op)>,
    instructions: Vec<Instruction>,
    /// The lines in a wide value.
    group: usize,
    /// Arrays come first in the frame.
    array_lines: usize,
    lines: usize,
    stride: usize,
}

impl Interpreter {
    pub fn new(plan: &Plan) -> Self {
        let group = if plan.spans.is_empty() { STRAIGHT_GROUP } else { BRANCHING_GROUP };
        let array_starts = plan.array_starts();
        let array_lines = array_starts[plan.arrays.len()] * group;
        let mut assembler = Assembler {
            plan,
            array_starts,
            interpreter: Self {
                group,
                array_lines,
                lines: array_lines,
                stride: plan.stride,
                ..Self::default()
            },
            places: vec![Place::default(); plan.steps.len()],
            free: Default::default(),
            begins: Vec::new(),
        };
        plan.steps.iter().enumerate().for_each(|(value, step)| assembler.step(value, step));
        assembler.interpreter
    }

    /// The lanes of a run are a multiple of [`LINE`].
    pub fn run(&self, draw: &Draw<'_>, frame: &mut Words, run: Run<'_, '_>) -> Result<(), OutOfFuel> {
        frame.grow(self.lines.max(1) * LINE);
        machine::run(self, draw, frame.lines(), run)
    }
}

/// Gives each value a place, and resolves jumps.
struct Assembler<'p> {
    plan: &'p Plan,
    array_starts: Vec<usize>,
    interpreter: Interpreter,
    places: Vec<Place>,
    /// Narrow places, and wide ones.
    free: [Vec<Place>; 2],
    /// The first instruction of each open span.
    begins: Vec<usize>,
}

impl Assembler<'_> {
    fn fresh(&mut self, is_wide: bool) -> Place {
        let line = self.interpreter.lines as u32;
        self.interpreter.lines += if is_wide { self.interpreter.group } else { 1 };
        Place { line, is_wide }
    }

    fn free(&mut self, is_wide: bool) -> &mut Vec<Place> {
        &mut self.free[if is_wide { 1 } else { 0 }]
    }

    fn release(&mut self, value: u32) {
        let place = self.places[value as usize];
        if !matches!(self.plan.steps[value as usize].op, Op::Undefined | Op::Pool(_) | Op::Shared(_)) {
            self.free(place.is_wide).push(place);
        }
    }

    fn step(&mut self, value: usize, step: &Step) {
        match step.op {
            Op::Undefined => {}
            Op::Pool(_) | Op::Shared(_) => {
                self.places[value] = self.fresh(false);
                self.interpreter.leaves.push((self.places[value].line as usize, step.op));
            }
            Op::Begin(span) => {
                if self.plan.spans[span as usize].site.is_none() {
                    self.emit(step.op, Place::default(), step);
                }
                self.begins.push(self.interpreter.instructions.len());
            }
            Op::End(span) => self.end(span as usize, step),
            _ => self.operation(value, step),
        }
    }

    fn end(&mut self, span: usize, step: &Step) {
        let (span, first) = (&self.plan.spans[span], self.begins.pop().expect("a span is open"));
        let after = self.interpreter.instructions.len() as u32;
        match span.site {
            Some(site) => self.emit(Op::End(first as u32), Place::default(), step).site = site,
            None => self.interpreter.instructions[first - 1].op = Op::Begin(after),
        }
        span.expiring.iter().for_each(|&value| self.release(value));
    }

    fn operation(&mut self, value: usize, step: &Step) {
        // Every instruction reads a line before it writes that line, so a result may replace an operand.
        for place in step.read_places() {
            if step.next_uses[place] == NEVER && !step.args[..place].contains(&step.args[place]) {
                self.release(step.args[place]);
            }
        }
        if step.op.has_result() {
            let is_wide = match step.op {
                Op::Input(_) | Op::Previous(_) | Op::ArrayLoad(_) => true,
                Op::Declare => step.kind.varies,
                _ => step.operands().iter().any(|&operand| self.places[operand as usize].is_wide),
            };
            self.places[value] = self.free(is_wide).pop().unwrap_or_else(|| self.fresh(is_wide));
        }
        match step.op {
            Op::Declare => self.copy(value, step.args[0], step),
            Op::Assign => self.copy(step.args[0] as usize, step.args[1], step),
            op => _ = self.emit(op, self.places[value], step),
        }
    }

    fn copy(&mut self, variable: usize, source: u32, step: &Step) {
        let is_defined = self.plan.steps[source as usize].op != Op::Undefined;
        if is_defined && self.places[source as usize] != self.places[variable] {
            self.emit(Op::Copy, self.places[variable], &Step { args: [source; 3], ..*step });
        }
    }

    fn emit(&mut self, op: Op, result: Place, step: &Step) -> &mut Instruction {
        let line_of = |array: u32| (self.array_starts[array as usize] * self.interpreter.group) as u32;
        let (op, last) = match op {
            Op::ArrayLoad(array) => (Op::ArrayLoad(line_of(array)), self.plan.arrays[array as usize] - 1),
            Op::ArrayStore(array) => (Op::ArrayStore(line_of(array)), self.plan.arrays[array as usize] - 1),
            op => (op, 0),
        };
        let operands = step.args.map(|operand| self.places[operand as usize]);
        let is_uniform = !self.plan.steps[step.args[0] as usize].kind.varies;
        let instruction = Instruction { op, result, operands, is_uniform, last, site: Site::default() };
        self.interpreter.instructions.push_mut(instruction)
    }
}
