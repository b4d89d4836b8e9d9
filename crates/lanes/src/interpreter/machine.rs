//! The interpreter's main loop: plain Rust over whole cache lines, compiled once for each vector unit.

use std::cell::Cell;

use fearless_simd::{Level, Simd, dispatch};
use shadeloom_ir::{LOOP_FUEL, OutOfFuel};

use super::{Instruction, Interpreter, Place};
use crate::engine::{Draw, Run};
use crate::graph::{Op, SIGN, read};
use crate::words::{LINE, Line};

pub(super) type Lanes = [u32; LINE];

pub(super) fn run(
    interpreter: &Interpreter,
    draw: &Draw<'_>,
    frame: &mut [Line],
    mut run: Run<'_, '_>,
) -> Result<(), OutOfFuel> {
    for &(line, op) in &interpreter.leaves {
        frame[line] = match op {
            Op::Pool(slot) => Line([draw.pool[slot as usize]; LINE]),
            Op::Shared(slot) => bytemuck::cast([run.shared[slot as usize]; LINE / 4]),
            _ => unreachable!("{op:?} is not the same for a whole run"),
        };
    }
    for first in (0..run.lanes).step_by(interpreter.group * LINE) {
        frame[..interpreter.array_lines].fill(Line([0; LINE]));
        let frame = Cell::from_mut(&mut *frame).as_slice_of_cells();
        let lines = interpreter.group.min((run.lanes - first) / LINE);
        let machine = Machine { interpreter, draw, frame, first, lines };
        dispatch!(Level::new(), simd => machine.run(simd, &mut run))?;
    }
    Ok(())
}

#[inline(always)]
pub(super) fn each_lane(make: impl Fn(usize) -> u32) -> Lanes {
    let mut line = [0; LINE];
    for (lane, word) in line.iter_mut().enumerate() {
        *word = make(lane);
    }
    line
}

/// One group of lanes being run.
#[derive(Clone, Copy)]
pub(super) struct Machine<'a> {
    interpreter: &'a Interpreter,
    draw: &'a Draw<'a>,
    pub frame: &'a [Cell<Line>],
    /// The lane of the run that the group starts at.
    first: usize,
    lines: usize,
}

impl<'a> Machine<'a> {
    #[inline(always)]
    pub fn lines_of(self, place: Place) -> &'a [Cell<Line>] {
        &self.frame[place.line as usize..][..if place.is_wide { self.lines } else { 1 }]
    }

    #[inline(always)]
    fn get(self, place: Place, line: usize) -> Lanes {
        self.frame[place.line as usize + if place.is_wide { line } else { 0 }].get().0
    }

    #[inline(always)]
    fn fill(self, place: Place, make: impl Fn(usize) -> Lanes) {
        for (line, cell) in self.lines_of(place).iter().enumerate() {
            cell.set(Line(make(line)));
        }
    }

    #[inline(always)]
    fn run(self, simd: impl Simd, run: &mut Run<'_, '_>) -> Result<(), OutOfFuel> {
        let (mut next, mut fuel, mut any_lane) = (0, LOOP_FUEL.most, false);
        while let Some(instruction) = self.interpreter.instructions.get(next) {
            next += 1;
            if self.arithmetic(simd, instruction) {
                continue;
            }
            let (result, operand) = (instruction.result, instruction.operands[0]);
            match instruction.op {
                Op::Test => any_lane = self.any(operand),
                Op::Begin(after) if !any_lane => next = after as usize,
                Op::End(start) if any_lane => {
                    fuel = fuel.checked_sub(1).ok_or(OutOfFuel(instruction.site))?;
                    next = start as usize;
                }
                Op::Begin(_) | Op::End(_) => {}
                Op::Copy => self.fill(result, |line| self.get(operand, line)),
                Op::Input(slot) => self.fetch(result, &run.inputs[slot as usize * self.interpreter.stride..]),
                Op::Previous(output) => self.fetch(result, run.outputs[output as usize]),
                Op::Output(output) => {
                    let lines =
                        &mut run.outputs[output as usize][self.first..].as_chunks_mut().0[..self.lines];
                    lines.iter_mut().enumerate().for_each(|(line, words)| *words = self.get(operand, line));
                }
                Op::Load(source) => self.load(instruction, &self.draw.memories[source as usize]),
                Op::ArrayLoad(start) => self.array_load(instruction, start as usize),
                Op::ArrayStore(start) => self.array_store(instruction, start as usize),
                op => unreachable!("{op:?} is not an instruction"),
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn any(self, mask: Place) -> bool {
        let holds = |line: &Cell<Line>| line.get().0.iter().fold(0, |all, word| all | word) & SIGN != 0;
        self.lines_of(mask).iter().any(holds)
    }

    #[inline(always)]
    fn fetch(self, result: Place, words: &[u32]) {
        let lines = words[self.first..].as_chunks().0;
        self.fill(result, |line| lines[line]);
    }

    #[inline(always)]
    fn load(self, instruction: &Instruction, words: &[u32]) {
        self.fill(instruction.result, |line| {
            let indices = self.get(instruction.operands[0], line);
            each_lane(|lane| read(words, indices[lane]))
        });
    }

    #[inline(always)]
    fn element(self, instruction: &Instruction, start: usize, index: u32, line: usize) -> &'a Cell<Line> {
        &self.frame[start + index.min(instruction.last) as usize * self.interpreter.group + line]
    }

    #[inline(always)]
    fn array_load(self, instruction: &Instruction, start: usize) {
        self.fill(instruction.result, |line| {
            let indices = self.get(instruction.operands[0], line);
            let element = |lane: usize| self.element(instruction, start, indices[lane], line).get().0;
            if instruction.is_uniform { element(0) } else { each_lane(|lane| element(lane)[lane]) }
        });
    }

    #[inline(always)]
    fn array_store(self, instruction: &Instruction, start: usize) {
        for line in 0..self.lines {
            let [indices, words, mask] = instruction.operands.map(|operand| self.get(operand, line));
            let element = |lane: usize| self.element(instruction, start, indices[lane], line);
            if instruction.is_uniform {
                let old = element(0).get().0;
                element(0)
                    .set(Line(each_lane(|lane| Op::Select.apply([mask[lane], words[lane], old[lane]]))));
                continue;
            }
            for lane in (0..LINE).filter(|&lane| mask[lane] & SIGN != 0) {
                let mut changed = element(lane).get();
                changed.0[lane] = words[lane];
                element(lane).set(changed);
            }
        }
    }
}
