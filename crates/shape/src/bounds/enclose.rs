//! Runs a program on intervals.

use shadeloom_ir::{BinaryOp, Carried, Level, Memory, Op, Program, Statement, Type, Value};

use super::interval::{self, Interval};

/// A loop that may run longer than this is taken to be unbounded.
const MOST_TURNS: u32 = 4096;

/// What a program reads, other than its inputs.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub uniforms: &'a [u32],
    pub textures: &'a [TextureFacts],
}

#[derive(Clone, Copy)]
pub struct TextureFacts {
    /// Width, height, depth and levels.
    pub size: [u32; 4],
    pub channels: [Interval; 4],
}

pub struct Enclosure<'a> {
    program: &'a Program,
    surroundings: Surroundings<'a>,
    values: Vec<Interval>,
    arrays: Vec<Vec<Interval>>,
    turns_left: u32,
    /// Statements run so far, as a measure of time spent.
    pub work: usize,
}

const ZERO: Interval = Interval::new(0.0, 0.0);

impl<'a> Enclosure<'a> {
    pub fn new(program: &'a Program, surroundings: Surroundings<'a>) -> Self {
        let ambient = |definition: &shadeloom_ir::Definition| match definition.op {
            Op::Const(bits) => Interval::exactly(bits, definition.ty),
            Op::Uniform(slot) => Interval::exactly(surroundings.uniforms[slot as usize], definition.ty),
            _ => ZERO,
        };
        let values = program.values.iter().map(ambient).collect();
        Self { program, surroundings, values, arrays: Vec::new(), turns_left: 0, work: 0 }
    }

    /// Sets an input for the runs that follow.
    pub fn set(&mut self, input: Value, interval: Interval) {
        self.values[input.index()] = interval;
    }

    /// Intervals that hold the first `N` outputs. `None` if a loop cannot be shown to end.
    pub fn run<const N: usize>(&mut self) -> Option<[Interval; N]> {
        self.arrays = self.program.arrays.iter().map(|&(_, length)| vec![ZERO; length as usize]).collect();
        self.turns_left = MOST_TURNS;
        self.block(&self.program.body, true)?;
        Some(std::array::from_fn(|place| self.get(self.program.outputs[place])))
    }

    fn get(&self, value: Value) -> Interval {
        self.values[value.index()]
    }

    /// `is_certain` says whether the block is sure to run.
    fn block(&mut self, block: &[Statement], is_certain: bool) -> Option<()> {
        block.iter().try_for_each(|statement| self.statement(statement, is_certain))
    }

    fn statement(&mut self, statement: &Statement, is_certain: bool) -> Option<()> {
        self.work += 1;
        match statement {
            &Statement::Let(value) => self.values[value.index()] = self.compute(value),
            Statement::If { condition, then, otherwise, merges } => {
                let condition = self.get(*condition);
                for (block, is_possible) in [(then, condition.high == 1.0), (otherwise, condition.low == 0.0)]
                {
                    if is_possible {
                        self.block(block, is_certain && condition.low == condition.high)?;
                    }
                }
                for merge in merges {
                    self.values[merge.result.index()] =
                        select(condition, self.get(merge.then), self.get(merge.otherwise));
                }
            }
            Statement::Loop { carried, body, .. } => self.repeat(carried, body, is_certain)?,
            &Statement::Store { array, index, value } => {
                let (index, value) = (self.get(index), self.get(value));
                let array = &mut self.arrays[array.0 as usize];
                let places = places(index, array.len());
                let is_overwrite = is_certain && places.len() == 1;
                array[places]
                    .iter_mut()
                    .for_each(|element| *element = if is_overwrite { value } else { element.hull(value) });
            }
            Statement::Exit { .. } | Statement::Discard(_) | Statement::Trace(_) => {}
        }
        Some(())
    }

    fn repeat(&mut self, carried: &[Carried], body: &[Statement], mut is_certain: bool) -> Option<()> {
        let mut current: Vec<_> = carried.iter().map(|variable| self.get(variable.initial)).collect();
        let mut leaving: Vec<Option<Interval>> = vec![None; carried.len()];
        loop {
            self.turns_left = self.turns_left.checked_sub(1)?;
            carried.iter().zip(&current).for_each(|(variable, &value)| self.set(variable.current, value));
            for statement in body {
                self.statement(statement, is_certain)?;
                let Statement::Exit { condition, results } = statement else { continue };
                if self.get(*condition).high == 1.0 {
                    is_certain = false;
                    for (so_far, &value) in leaving.iter_mut().zip(results) {
                        *so_far =
                            Some(so_far.map_or(self.get(value), |earlier| earlier.hull(self.get(value))));
                    }
                }
                if self.get(*condition).low == 1.0 {
                    carried
                        .iter()
                        .zip(leaving.into_iter().flatten())
                        .for_each(|(variable, value)| self.set(variable.result, value));
                    return Some(());
                }
            }
            current = carried.iter().map(|variable| self.get(variable.next)).collect();
        }
    }

    fn compute(&self, value: Value) -> Interval {
        let ty = self.program[value].ty;
        match self.program[value].op {
            Op::Unary(op, x) => interval::unary(op, self.get(x)),
            Op::Binary(BinaryOp::Mul, x, y) if x == y => {
                interval::multiply_add(self.get(x), self.get(x), ZERO, true)
            }
            Op::Binary(op, x, y) => interval::binary(op, self.get(x), self.get(y), self.program[x].ty),
            Op::Fma(x, y, z) => interval::multiply_add(self.get(x), self.get(y), self.get(z), x == y),
            Op::Select(condition, x, y) => select(self.get(condition), self.get(x), self.get(y)),
            Op::Load(memory, index) => self.load(memory, self.get(index), ty),
            Op::Channel(texel, channel) => {
                let Op::Sample(sample) = &self.program[texel].op else { return Interval::any(ty) };
                let stored = self.surroundings.textures[sample.slot as usize].channels[usize::from(channel)];
                match sample.level {
                    Level::Fetch(_) => stored.hull(ZERO),
                    Level::Gather { channel } => {
                        self.surroundings.textures[sample.slot as usize].channels[usize::from(channel)]
                    }
                    _ => stored,
                }
            }
            Op::TextureSize { slot, axis, .. } => {
                Interval::exactly(self.surroundings.textures[slot as usize].size[usize::from(axis)], ty)
            }
            _ => Interval::any(ty),
        }
    }

    fn load(&self, memory: Memory, index: Interval, ty: Type) -> Interval {
        let of_words = |words: &[u32]| {
            words[places(index, words.len())]
                .iter()
                .map(|&word| Interval::exactly(word, ty))
                .reduce(Interval::hull)
        };
        let hull = match memory {
            Memory::Table(table) => of_words(&self.program.tables[table.0 as usize]),
            Memory::Uniforms { first, count } => {
                of_words(&self.surroundings.uniforms[first as usize..][..count as usize])
            }
            Memory::Array(array) => {
                let array = &self.arrays[array.0 as usize];
                array[places(index, array.len())].iter().copied().reduce(Interval::hull)
            }
            Memory::Buffer(_) => None,
        };
        hull.unwrap_or(Interval::any(ty))
    }
}

fn select(condition: Interval, then: Interval, otherwise: Interval) -> Interval {
    match condition.bits(Type::Bool) {
        Some(1) => then,
        Some(_) => otherwise,
        None => then.hull(otherwise),
    }
}

/// The elements that an index can reach. A negative one reaches the last.
fn places(index: Interval, length: usize) -> std::ops::Range<usize> {
    let last = length - 1;
    let first = if index.high < 0.0 { last } else { (index.low as usize).min(last) };
    first..if index.low < 0.0 { length } else { (index.high as usize).min(last) + 1 }
}
