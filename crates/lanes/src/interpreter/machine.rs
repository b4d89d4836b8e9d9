//! The interpreter's inner loop: plain Rust over whole cache lines, compiled once for each vector unit.

use std::cell::Cell;

use fearless_simd::{Level, dispatch};
use shadeloom_ir::{Axis, BinaryOp, LOOP_FUEL, OutOfFuel, UnaryOp};

use super::{Instruction, Interpreter, LINES, Place, WIDTH};
use crate::engine::{Draw, Run};
use crate::graph::{Op, SIGN, read};
use crate::words::{LINE, Line};

pub(super) fn run(
    interpreter: &Interpreter,
    draw: &Draw<'_>,
    frame: &mut [Line],
    mut run: Run<'_, '_>,
) -> Result<(), OutOfFuel> {
    for &(line, op) in &interpreter.narrow {
        frame[line] = match op {
            Op::Pool(slot) => Line([draw.pool[slot as usize]; LINE]),
            Op::Shared(slot) => bytemuck::cast([run.shared[slot as usize]; LINE / 4]),
            _ => unreachable!("{op:?} is wide"),
        };
    }
    for first in (0..run.lanes).step_by(WIDTH) {
        frame[..interpreter.array_lines].fill(Line([0; LINE]));
        let machine = Machine {
            frame: Cell::from_mut(&mut *frame).as_slice_of_cells(),
            draw,
            first,
            stride: interpreter.stride,
        };
        dispatch!(Level::new(), _ => machine.run(&interpreter.instructions, &mut run))?;
    }
    Ok(())
}

/// The lines of one value.
#[derive(Clone, Copy)]
struct View<'a> {
    lines: &'a [Cell<Line>; LINES],
    /// Zero for a narrow value.
    index_mask: usize,
}

impl View<'_> {
    #[inline(always)]
    fn get(self, line: usize) -> [u32; LINE] {
        self.lines[line & self.index_mask].get().0
    }

    #[inline(always)]
    fn fill(self, make: impl Fn(usize) -> [u32; LINE]) {
        for line in 0..LINES {
            self.lines[line].set(Line(make(line)));
        }
    }
}

#[inline(always)]
fn each_lane(make: impl Fn(usize) -> u32) -> [u32; LINE] {
    let mut line = [0; LINE];
    for (lane, word) in line.iter_mut().enumerate() {
        *word = make(lane);
    }
    line
}

#[derive(Clone, Copy)]
struct Machine<'a> {
    frame: &'a [Cell<Line>],
    draw: &'a Draw<'a>,
    /// The lane of the run that this group starts at.
    first: usize,
    stride: usize,
}

/// Gives each listed operation a loop of its own, in which it is a constant.
macro_rules! specialise {
    ($machine:ident, $instruction:ident, $($op:pat => $constant:expr,)*; $($family:ident($kind:ident: $($name:ident)*))*) => {
        match $instruction.op {
            $($op => $machine.map($instruction, #[inline(always)] |words| $constant.apply(words)),)*
            $($(Op::$family($kind::$name) => {
                $machine.map($instruction, #[inline(always)] |words| Op::$family($kind::$name).apply(words))
            })*)*
            _ => false,
        }
    };
}

impl<'a> Machine<'a> {
    #[inline(always)]
    fn view(self, place: Place) -> View<'a> {
        let lines = self.frame[place.line as usize..].first_chunk().expect("the frame holds every value");
        View { lines, index_mask: if place.is_wide { LINES - 1 } else { 0 } }
    }

    #[inline(always)]
    fn run(self, instructions: &[Instruction], run: &mut Run<'_, '_>) -> Result<(), OutOfFuel> {
        let (mut next, mut fuel, mut any_lane) = (0, LOOP_FUEL.most, false);
        while let Some(instruction) = instructions.get(next) {
            next += 1;
            if self.arithmetic(instruction) {
                continue;
            }
            let (result, operand) = (self.view(instruction.result), self.view(instruction.operands[0]));
            match instruction.op {
                Op::Test => any_lane = any(operand),
                Op::Begin(after) if !any_lane => next = after as usize,
                Op::End(start) if any_lane => {
                    fuel = fuel.checked_sub(1).ok_or(OutOfFuel(instruction.site))?;
                    next = start as usize;
                }
                Op::Begin(_) | Op::End(_) => {}
                Op::Input(slot) => self.fetch(result, &run.inputs[slot as usize * self.stride..]),
                Op::Previous(output) => self.fetch(result, run.outputs[output as usize]),
                Op::Output(output) => {
                    let lines = run.outputs[output as usize][self.first..][..WIDTH].as_chunks_mut().0;
                    lines.iter_mut().enumerate().for_each(|(line, words)| *words = operand.get(line));
                }
                Op::Derivative(Axis::X) => derivative::<1>(result, operand),
                Op::Derivative(Axis::Y) => derivative::<2>(result, operand),
                Op::Load(source) => {
                    load(result, &self.draw.memories[source as usize], operand, instruction.is_uniform)
                }
                Op::ArrayLoad(start) => self.array_load(instruction, start as usize),
                Op::ArrayStore(start) => self.array_store(instruction, start as usize),
                op => unreachable!("{op:?} is not an instruction"),
            }
        }
        Ok(())
    }

    /// Returns false if the instruction is of another kind.
    #[inline(always)]
    fn arithmetic(self, instruction: &Instruction) -> bool {
        specialise!(self, instruction,
            Op::Copy => Op::Copy,
            Op::AndNot => Op::AndNot,
            Op::Select => Op::Select,
            Op::Fma { negate_product: false, negate_term: false } => Op::FMA,
            Op::Fma { negate_product: true, negate_term: false } => Op::Fma { negate_product: true, negate_term: false },
            Op::Fma { negate_product: false, negate_term: true } => Op::Fma { negate_product: false, negate_term: true },
            Op::Fma { negate_product: true, negate_term: true } => Op::Fma { negate_product: true, negate_term: true },;
            Unary(UnaryOp: Floor Ceil Trunc Round Sqrt FloatToInt IntToFloat)
            Unary(UnaryOp: HalfToFloat FloatToHalf FloatToHalfTruncated)
            Binary(BinaryOp: Add Sub Mul Div Min Max IntAdd IntSub IntMul IntMin IntMax UintMin UintMax)
            Binary(BinaryOp: And Or Xor ShiftLeft ShiftRightSigned ShiftRightUnsigned)
            Compare(BinaryOp: Less LessEqual Equal NotEqual IntLess IntEqual)
        )
    }

    #[inline(always)]
    fn map(self, instruction: &Instruction, apply: impl Fn([u32; 3]) -> u32) -> bool {
        let [a, b, c] = instruction.operands;
        let (a, b, c) = (self.view(a), self.view(b), self.view(c));
        self.view(instruction.result).fill(
            #[inline(always)]
            |line| {
                let (a, b, c) = (a.get(line), b.get(line), c.get(line));
                each_lane(
                    #[inline(always)]
                    |lane| apply([a[lane], b[lane], c[lane]]),
                )
            },
        );
        true
    }

    #[inline(always)]
    fn fetch(self, result: View<'_>, words: &[u32]) {
        let lines = words[self.first..][..WIDTH].as_chunks().0;
        result.fill(|line| lines[line]);
    }

    #[inline(always)]
    fn array_load(self, instruction: &Instruction, start: usize) {
        let (result, indices) = (self.view(instruction.result), self.view(instruction.operands[0]));
        let element = |index: u32, line: usize| {
            &self.frame[start + index.min(instruction.last) as usize * LINES + line]
        };
        result.fill(|line| {
            let indices = indices.get(line);
            if instruction.is_uniform {
                return element(indices[0], line).get().0;
            }
            each_lane(|lane| element(indices[lane], line).get().0[lane])
        });
    }

    #[inline(always)]
    fn array_store(self, instruction: &Instruction, start: usize) {
        for line in 0..LINES {
            let [indices, words, mask] = instruction.operands.map(|operand| self.view(operand).get(line));
            let element =
                |index: u32| &self.frame[start + index.min(instruction.last) as usize * LINES + line];
            if instruction.is_uniform {
                let old = element(indices[0]).get().0;
                element(indices[0])
                    .set(Line(each_lane(|lane| Op::Select.apply([mask[lane], words[lane], old[lane]]))));
                continue;
            }
            for lane in (0..LINE).filter(|&lane| mask[lane] & SIGN != 0) {
                element(indices[lane]).update(|mut old| {
                    old.0[lane] = words[lane];
                    old
                });
            }
        }
    }
}

#[inline(always)]
fn any(mask: View<'_>) -> bool {
    let mut union = [0; LINE];
    for line in 0..LINES {
        let words = mask.get(line);
        union = each_lane(|lane| union[lane] | words[lane]);
    }
    union.iter().fold(0, |all, word| all | word) & SIGN != 0
}

#[inline(always)]
fn derivative<const STEP: usize>(result: View<'_>, operand: View<'_>) {
    result.fill(|line| {
        let words = operand.get(line);
        each_lane(|lane| BinaryOp::Sub.apply(words[lane | STEP], words[lane & !STEP]))
    });
}

#[inline(always)]
fn load(result: View<'_>, words: &[u32], indices: View<'_>, is_uniform: bool) {
    if is_uniform {
        let word = read(words, indices.get(0)[0]);
        return result.fill(|_| [word; LINE]);
    }
    result.fill(|line| {
        let indices = indices.get(line);
        each_lane(|lane| read(words, indices[lane]))
    });
}
