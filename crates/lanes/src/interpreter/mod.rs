//! Runs a plan on any processor, one step for many lanes at a time.

mod machine;

use shadeloom_ir::{OutOfFuel, Site};

use crate::engine::{Draw, Run};
use crate::graph::Op;
use crate::plan::{NEVER, Plan, Step};
use crate::words::{LINE, Words};

/// The lanes that run together: enough to hide the cost of choosing the next step, and few enough that
/// values stay in the first cache.
pub(crate) const WIDTH: usize = 128;
const LINES: usize = WIDTH / LINE;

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

pub(crate) struct Interpreter {
    /// The lines to fill before a run, with the word of the pool or the shared words that each takes.
    narrow: Vec<(usize, Op)>,
    instructions: Vec<Instruction>,
    /// Arrays come first in the frame.
    array_lines: usize,
    lines: usize,
    stride: usize,
}

impl Interpreter {
    pub fn new(plan: &Plan) -> Self {
        let array_starts = plan.array_starts();
        let array_lines = array_starts[plan.arrays.len()] * LINES;
        let mut assembler = Assembler {
            plan,
            array_starts,
            interpreter: Self {
                narrow: Vec::new(),
                instructions: Vec::new(),
                array_lines,
                lines: array_lines,
                stride: plan.stride,
            },
            places: vec![Place::default(); plan.steps.len()],
            free: Vec::new(),
            begins: Vec::new(),
        };
        plan.steps.iter().enumerate().for_each(|(value, step)| assembler.step(value, step));
        assembler.interpreter
    }

    pub fn run(&self, draw: &Draw<'_>, frame: &mut Words, run: Run<'_, '_>) -> Result<(), OutOfFuel> {
        // A narrow value is viewed as a wide one, so spare lines follow the last.
        frame.grow((self.lines + LINES) * LINE);
        machine::run(self, draw, frame.lines(), run)
    }
}

/// Gives each value a place, and resolves jumps.
struct Assembler<'p> {
    plan: &'p Plan,
    array_starts: Vec<usize>,
    interpreter: Interpreter,
    places: Vec<Place>,
    free: Vec<Place>,
    /// The first instruction of each open span.
    begins: Vec<usize>,
}

impl Assembler<'_> {
    fn fresh(&mut self, is_wide: bool) -> Place {
        let line = self.interpreter.lines as u32;
        self.interpreter.lines += if is_wide { LINES } else { 1 };
        Place { line, is_wide }
    }

    fn release(&mut self, value: u32) {
        let place = self.places[value as usize];
        if place.is_wide {
            self.free.push(place);
        }
    }

    fn step(&mut self, value: usize, step: &Step) {
        match step.op {
            Op::Undefined => {}
            Op::Pool(_) | Op::Shared(_) => {
                self.places[value] = self.fresh(false);
                self.interpreter.narrow.push((self.places[value].line as usize, step.op));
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
        match span.site {
            Some(site) => self.emit(Op::End(first as u32), Place::default(), step).site = site,
            None => {
                self.interpreter.instructions[first - 1].op =
                    Op::Begin(self.interpreter.instructions.len() as u32)
            }
        }
        span.expiring.iter().for_each(|&value| self.release(value));
    }

    fn operation(&mut self, value: usize, step: &Step) {
        // Every instruction reads a line before it writes that line, so a result may replace an operand.
        let operands = step.operands().iter().zip(step.next_uses).enumerate();
        for (place, (&operand, next_use)) in operands.skip(usize::from(step.op == Op::Assign)) {
            if next_use == NEVER && !step.args[..place].contains(&operand) {
                self.release(operand);
            }
        }
        if step.op.has_result() {
            self.places[value] = self.free.pop().unwrap_or_else(|| self.fresh(true));
        }
        let (result, source) = match step.op {
            Op::Declare => (value, step.args[0]),
            Op::Assign => (step.args[0] as usize, step.args[1]),
            op => {
                self.emit(op, self.places[value], step);
                return;
            }
        };
        let is_defined = self.plan.steps[source as usize].op != Op::Undefined;
        if is_defined && self.places[source as usize] != self.places[result] {
            self.emit(Op::Copy, self.places[result], &Step { args: [source; 3], ..*step });
        }
    }

    fn emit(&mut self, op: Op, result: Place, step: &Step) -> &mut Instruction {
        let line_of = |array: u32| (self.array_starts[array as usize] * LINES) as u32;
        let (op, last) = match op {
            Op::ArrayLoad(array) => (Op::ArrayLoad(line_of(array)), self.plan.arrays[array as usize] - 1),
            Op::ArrayStore(array) => (Op::ArrayStore(line_of(array)), self.plan.arrays[array as usize] - 1),
            op => (op, 0),
        };
        let operands = step.args.map(|operand| self.places[operand as usize]);
        let is_uniform = !self.plan.steps[step.args[0] as usize].kind.varies;
        self.interpreter.instructions.push_mut(Instruction {
            op,
            result,
            operands,
            is_uniform,
            last,
            site: Site::default(),
        })
    }
}
