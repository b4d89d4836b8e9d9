//! The scalar evaluator: the slow, plain reference for what a program computes.

use smallvec::SmallVec;

use crate::{Axis, Carried, LOOP_FUEL, Memory, Op, Program, Site, Statement, Trace, Value, arithmetic};

/// One word for each lane of a quad.
pub type Quad = [u32; 4];

/// What a program reads from outside. It holds no [`Op::Sample`] or [`Op::TextureSize`]: the CPU
/// renderer turns those into buffer loads first.
#[derive(Clone, Copy, Default)]
pub struct Bindings<'a> {
    /// By slot.
    pub inputs: &'a [Quad],
    pub uniforms: &'a [u32],
    pub buffers: &'a [&'a [u32]],
}

/// Watches a run. `values` is indexed by [`Value::index`], and `active` has a bit for each lane.
pub trait Observer {
    /// `value` has just been computed by its `Let`.
    fn computed(&mut self, _value: Value, _values: &[Quad], _active: u8) {}

    /// The lanes in `active` are about to copy `from` to the joined value `to`.
    fn joined(&mut self, _to: Value, _from: Value, _active: u8) {}

    fn traced(&mut self, _trace: &Trace, _values: &[Quad], _active: u8) {}

    /// Any statement but a `Let` or a `Trace` is about to run.
    fn reached(&mut self, _statement: &Statement, _values: &[Quad], _active: u8) {}
}

impl Observer for () {}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuadResult {
    pub outputs: Vec<Quad>,
    /// A bit for each lane.
    pub discarded: u8,
}

/// The loop at this site was running when [`LOOP_FUEL`] ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfFuel(pub Site);

/// Runs one quad.
pub fn evaluate(
    program: &Program,
    bindings: Bindings<'_>,
    observer: &mut dyn Observer,
) -> Result<QuadResult, OutOfFuel> {
    let ambient = |op: &Op| match *op {
        Op::Const(bits) => [bits; 4],
        Op::Uniform(slot) => [bindings.uniforms[slot as usize]; 4],
        Op::Input(slot) => bindings.inputs[slot as usize],
        _ => [0; 4],
    };
    let mut run = Run {
        program,
        bindings,
        observer,
        values: program.values.iter().map(|definition| ambient(&definition.op)).collect(),
        arrays: program.arrays.iter().map(|&(_, length)| vec![[0; 4]; length as usize]).collect(),
        discarded: 0,
        fuel: LOOP_FUEL.most,
    };
    run.block(&program.body, 0b1111, &[])?;
    let outputs = program.outputs.iter().map(|&output| run.get(output)).collect();
    Ok(QuadResult { outputs, discarded: run.discarded })
}

/// Runs one invocation of a program that has no derivatives, and returns its outputs.
pub fn evaluate_one(program: &Program, inputs: &[u32], uniforms: &[u32]) -> Result<Vec<u32>, OutOfFuel> {
    let inputs: Vec<Quad> = inputs.iter().map(|&word| [word; 4]).collect();
    let result = evaluate(program, Bindings { inputs: &inputs, uniforms, buffers: &[] }, &mut ())?;
    Ok(result.outputs.iter().map(|quad| quad[0]).collect())
}

/// The first output of a program that is nothing but arithmetic.
pub(crate) fn straight_line(program: &Program, inputs: [u32; 2]) -> u32 {
    let mut values: SmallVec<u32, 128> = SmallVec::new();
    for definition in &program.values {
        values.push(match definition.op {
            Op::Const(bits) => bits,
            Op::Input(slot) => inputs[slot as usize],
            ref op => arithmetic_of(op, |operand| values[operand.index()]),
        });
    }
    values[program.outputs[0].index()]
}

fn arithmetic_of(op: &Op, get: impl Fn(Value) -> u32) -> u32 {
    match *op {
        Op::Unary(op, a) => op.apply(get(a)),
        Op::Binary(op, a, b) => op.apply(get(a), get(b)),
        Op::Fma(a, b, c) => arithmetic::fma(get(a), get(b), get(c)),
        Op::Select(condition, a, b) => get(if get(condition) == 1 { a } else { b }),
        Op::Opaque(a) => get(a),
        Op::Unset => 0,
        _ => panic!("the evaluator cannot run {op:?}"),
    }
}

struct Run<'a> {
    program: &'a Program,
    bindings: Bindings<'a>,
    observer: &'a mut dyn Observer,
    values: Vec<Quad>,
    arrays: Vec<Vec<Quad>>,
    discarded: u8,
    fuel: u64,
}

fn lanes(mask: u8) -> impl Iterator<Item = usize> {
    (0..4).filter(move |lane| mask >> lane & 1 == 1)
}

impl Run<'_> {
    fn get(&self, value: Value) -> Quad {
        self.values[value.index()]
    }

    fn holding(&self, condition: Value, active: u8) -> u8 {
        lanes(active).map(|lane| (self.get(condition)[lane] as u8) << lane).sum()
    }

    /// Makes every copy at once, since one may read what another writes.
    fn join(&mut self, copies: impl Iterator<Item = (Value, Value)>, active: u8) {
        let read = |(to, from)| {
            self.observer.joined(to, from, active);
            (to, self.values[from.index()])
        };
        for (to, quad) in copies.map(read).collect::<SmallVec<(Value, Quad), 8>>() {
            lanes(active).for_each(|lane| self.values[to.index()][lane] = quad[lane]);
        }
    }

    /// Returns the lanes that reach the end of the block.
    fn block(&mut self, block: &[Statement], mut active: u8, variables: &[Carried]) -> Result<u8, OutOfFuel> {
        for statement in block {
            if active == 0 {
                break;
            }
            if !matches!(statement, Statement::Let(_) | Statement::Trace(_)) {
                self.observer.reached(statement, &self.values, active);
            }
            match statement {
                &Statement::Let(value) => {
                    self.values[value.index()] = std::array::from_fn(|lane| self.compute(value, lane));
                    self.observer.computed(value, &self.values, active);
                }
                Statement::If { condition, then, otherwise, merges } => {
                    let taking = self.holding(*condition, active);
                    merges.iter().for_each(|merge| self.values[merge.result.index()] = [0; 4]);
                    self.block(then, taking, &[])?;
                    self.join(merges.iter().map(|merge| (merge.result, merge.then)), taking);
                    self.block(otherwise, active & !taking, &[])?;
                    self.join(merges.iter().map(|merge| (merge.result, merge.otherwise)), active & !taking);
                }
                Statement::Loop { carried, body, site } => self.repeat(carried, body, *site, active)?,
                Statement::Exit { condition, results } => {
                    let leaving = self.holding(*condition, active);
                    self.join(
                        variables.iter().map(|variable| variable.result).zip(results.iter().copied()),
                        leaving,
                    );
                    active &= !leaving;
                }
                &Statement::Store { array, index, value } => {
                    let (index, value) = (self.get(index), self.get(value));
                    let array = &mut self.arrays[array.0 as usize];
                    let last = array.len() - 1;
                    lanes(active)
                        .for_each(|lane| array[(index[lane] as usize).min(last)][lane] = value[lane]);
                }
                &Statement::Discard(condition) => self.discarded |= self.holding(condition, active),
                Statement::Trace(trace) => self.observer.traced(trace, &self.values, active),
            }
        }
        Ok(active)
    }

    fn repeat(
        &mut self,
        carried: &[Carried],
        body: &[Statement],
        site: Site,
        mut active: u8,
    ) -> Result<(), OutOfFuel> {
        carried.iter().for_each(|variable| self.values[variable.result.index()] = [0; 4]);
        self.join(carried.iter().map(|variable| (variable.current, variable.initial)), 0b1111);
        loop {
            active = self.block(body, active, carried)?;
            if active == 0 {
                return Ok(());
            }
            self.fuel = self.fuel.checked_sub(1).ok_or(OutOfFuel(site))?;
            self.join(carried.iter().map(|variable| (variable.current, variable.next)), 0b1111);
        }
    }

    fn compute(&self, value: Value, lane: usize) -> u32 {
        match self.program[value].op {
            Op::Derivative(axis, of) => {
                let step = if axis == Axis::X { 1 } else { 2 };
                let quad = self.get(of).map(f32::from_bits);
                (quad[lane | step] - quad[lane & !step]).to_bits()
            }
            Op::Load(memory, index) => {
                let bounded = |length: usize| (self.get(index)[lane] as usize).min(length - 1);
                let words = match memory {
                    Memory::Array(array) => {
                        let array = &self.arrays[array.0 as usize];
                        return array[bounded(array.len())][lane];
                    }
                    Memory::Table(table) => &self.program.tables[table.0 as usize][..],
                    Memory::Uniforms { first, count } => {
                        &self.bindings.uniforms[first as usize..][..count as usize]
                    }
                    Memory::Buffer(slot) => self.bindings.buffers[slot as usize],
                };
                words[bounded(words.len())]
            }
            ref op => arithmetic_of(op, |operand| self.get(operand)[lane]),
        }
    }
}
