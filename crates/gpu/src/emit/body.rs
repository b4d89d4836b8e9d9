//! Writes a program's statements. Joined values become variables, which the driver turns back into SSA.

use shadeloom_ir::{Axis, Carried, Memory, Merge, Op, Program, Site, Statement, Type, Value};
use wgpu::naga::{self, BinaryOperator as Naga, Expression, MathFunction, Scalar, ScalarKind};

use super::fuel::Fuel;
use super::writer::Writer;
use super::{Expr, Unit, arithmetic, memory, sampling};
use crate::analysis;
use crate::variant::{binding, header};

/// Where a program runs, which decides how it finds its neighbours.
#[derive(Clone, Copy)]
pub enum Stage {
    Vertex,
    Fragment,
    /// With whether the pixel is the second of its quad along x and y.
    Compute([Expr; 2]),
}

/// What is left when a program has run.
pub struct Outcome {
    pub outputs: Vec<Expr>,
    /// A discarded pixel runs on to the end, as its neighbours' derivatives need it.
    pub is_discarded: Option<Expr>,
    pub fuel: Option<Fuel>,
}

pub struct Body<'a, 'u> {
    pub w: &'a Writer,
    pub unit: &'a mut Unit<'u>,
    pub program: &'a Program,
    pub stage: Stage,
    values: Vec<Option<Expr>>,
    arrays: Vec<Expr>,
    table_starts: Vec<u32>,
    discarded: Option<Expr>,
    fuel: Option<Fuel>,
}

fn scalar(ty: Type) -> Scalar {
    match ty {
        Type::Float | Type::Texel => Scalar::F32,
        Type::Int => Scalar::U32,
        Type::Bool => Scalar::BOOL,
    }
}

/// A `u32` as a value of type `ty`.
pub fn from_word(w: &Writer, word: Expr, ty: Type) -> Expr {
    if ty == Type::Float { w.bitcast(word, ScalarKind::Float) } else { word }
}

/// `input` gives the value of an input slot.
pub fn write(
    w: &Writer,
    unit: &mut Unit<'_>,
    program: &Program,
    stage: Stage,
    mut input: impl FnMut(u32, Type) -> Expr,
) -> Outcome {
    let mut table_starts = Vec::new();
    for table in &program.tables {
        table_starts.push(unit.tables.len() as u32);
        unit.tables.extend_from_slice(table);
    }
    let fuel = analysis::needs_fuel(program).then(|| Fuel::fill(w));
    if fuel.is_some() {
        unit.fault_stages |= match stage {
            Stage::Vertex => wgpu::ShaderStages::VERTEX,
            Stage::Fragment => wgpu::ShaderStages::FRAGMENT,
            Stage::Compute(_) => wgpu::ShaderStages::COMPUTE,
        };
    }
    let ambient = |definition: &shadeloom_ir::Definition| match definition.op {
        Op::Const(bits) => Some(constant(w, definition.ty, bits)),
        Op::Uniform(slot) => Some(from_word(w, unit.uniform(w, header::WORDS + slot), definition.ty)),
        Op::Input(slot) => Some(input(slot, definition.ty)),
        _ => None,
    };
    let values = program.values.iter().map(ambient).collect();
    let arrays =
        program.arrays.iter().map(|&(ty, length)| w.variable(w.array(scalar(ty), 1, Some(length)))).collect();
    let discarded = program.discards().then(|| w.variable(w.numbers(Scalar::BOOL, 1)));
    let mut body = Body { w, unit, program, stage, values, arrays, table_starts, discarded, fuel };
    body.statements(&program.body, &[]);
    Outcome { outputs: body.get_all(&program.outputs), is_discarded: discarded.map(|it| w.load(it)), fuel }
}

fn constant(w: &Writer, ty: Type, bits: u32) -> Expr {
    match ty {
        Type::Float | Type::Texel => w.float(f32::from_bits(bits)),
        Type::Int => w.uint(bits),
        Type::Bool => w.bool(bits == 1),
    }
}

impl Body<'_, '_> {
    pub fn get(&self, value: Value) -> Expr {
        self.values[value.index()].expect("a valid program defines a value before it uses it")
    }

    pub fn get_all(&self, values: &[Value]) -> Vec<Expr> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn variables(&self, values: impl Iterator<Item = Value>) -> Vec<Expr> {
        values.map(|value| self.w.variable(self.w.numbers(scalar(self.program[value].ty), 1))).collect()
    }

    fn store_all(&self, variables: &[Expr], values: impl Iterator<Item = Value>) {
        variables.iter().zip(values).for_each(|(&variable, value)| self.w.store(variable, self.get(value)));
    }

    fn load_all(&mut self, variables: &[Expr], values: impl Iterator<Item = Value>) {
        for (&variable, value) in variables.iter().zip(values) {
            self.values[value.index()] = Some(self.w.load(variable));
        }
    }

    /// `variables` are those of the loop whose body this is.
    fn statements(&mut self, block: &[Statement], variables: &[Expr]) {
        let w = self.w;
        for statement in block {
            match statement {
                &Statement::Let(value) => self.values[value.index()] = Some(self.compute(value)),
                Statement::If { condition, then, otherwise, merges } => {
                    self.branch(*condition, then, otherwise, merges);
                }
                Statement::Loop { carried, body, site } => self.repeat(carried, body, *site),
                Statement::Exit { condition, results } => w.when(self.get(*condition), || {
                    self.store_all(variables, results.iter().copied());
                    w.push(naga::Statement::Break);
                }),
                &Statement::Store { array, index, value } => {
                    w.store(self.array_element(array.0 as usize, index), self.get(value));
                }
                &Statement::Discard(condition) => {
                    let flag = self.discarded.expect("a program that discards has the flag");
                    w.store(flag, w.binary(Naga::LogicalOr, w.load(flag), self.get(condition)));
                }
                Statement::Trace(_) => {}
            }
        }
    }

    fn branch(&mut self, condition: Value, then: &[Statement], otherwise: &[Statement], merges: &[Merge]) {
        let w = self.w;
        let variables = self.variables(merges.iter().map(|merge| merge.result));
        let mut arm = |block, given: fn(&Merge) -> Value| {
            w.block(|| {
                self.statements(block, &[]);
                self.store_all(&variables, merges.iter().map(given));
            })
        };
        let (accept, reject) = (arm(then, |merge| merge.then), arm(otherwise, |merge| merge.otherwise));
        w.push(naga::Statement::If { condition: self.get(condition), accept, reject });
        self.load_all(&variables, merges.iter().map(|merge| merge.result));
    }

    fn repeat(&mut self, carried: &[Carried], body: &[Statement], site: Site) {
        let w = self.w;
        let variables = self.variables(carried.iter().map(|variable| variable.current));
        self.store_all(&variables, carried.iter().map(|variable| variable.initial));
        w.repeat(|| {
            self.load_all(&variables, carried.iter().map(|variable| variable.current));
            self.statements(body, &variables);
            self.store_all(&variables, carried.iter().map(|variable| variable.next));
            if let Some(fuel) = self.fuel {
                fuel.burn(w, self.unit, self.program, site);
            }
        });
        if let Some(fuel) = self.fuel.filter(|_| self.unit.cuts_loops) {
            fuel.check_not_cut(w, self.unit, self.program, site);
        }
        self.load_all(&variables, carried.iter().map(|variable| variable.result));
    }

    fn compute(&self, value: Value) -> Expr {
        let (w, ty) = (self.w, self.program[value].ty);
        match self.program[value].op {
            Op::Unary(op, a) => arithmetic::unary(w, op, self.get(a)),
            Op::Binary(op, a, b) => {
                arithmetic::binary(w, op, self.get(a), self.get(b), self.program[a].ty == Type::Bool)
            }
            Op::Fma(a, b, c) => w.math(MathFunction::Fma, &self.get_all(&[a, b, c])),
            Op::Select(condition, a, b) => w.select(self.get(condition), self.get(a), self.get(b)),
            Op::Derivative(axis, of) => self.derivative(axis, self.get(of)),
            Op::Load(memory, index) => self.load(memory, index, ty),
            Op::Sample(ref sample) => sampling::sample(self, sample),
            Op::Channel(texel, channel) => w.part(self.get(texel), channel.into()),
            Op::TextureSize { slot, axis, .. } => sampling::size(self, slot, axis),
            Op::Opaque(a) => self.get(a),
            Op::Unset => constant(w, ty, 0),
            Op::Const(_) | Op::Uniform(_) | Op::Input(_) | Op::Joined => self.get(value),
        }
    }

    pub fn derivative(&self, axis: Axis, own: Expr) -> Expr {
        let w = self.w;
        let (place, direction, axis) = match axis {
            Axis::X => (0, naga::Direction::X, naga::DerivativeAxis::X),
            Axis::Y => (1, naga::Direction::Y, naga::DerivativeAxis::Y),
        };
        match self.stage {
            Stage::Vertex => w.float(0.0),
            Stage::Fragment => {
                w.add(Expression::Derivative { axis, ctrl: naga::DerivativeControl::Fine, expr: own })
            }
            Stage::Compute(is_second) => {
                let other = w.add(Expression::SubgroupOperationResult { ty: w.numbers(Scalar::F32, 1) });
                let mode = naga::GatherMode::QuadSwap(direction);
                w.push(naga::Statement::SubgroupGather { mode, argument: own, result: other });
                let (back, forth) =
                    (w.binary(Naga::Subtract, own, other), w.binary(Naga::Subtract, other, own));
                w.select(is_second[place], back, forth)
            }
        }
    }

    fn bounded(&self, index: Value, length: u32) -> Expr {
        self.w.math(MathFunction::Min, &[self.get(index), self.w.uint(length - 1)])
    }

    fn array_element(&self, array: usize, index: Value) -> Expr {
        self.w.element(self.arrays[array], self.bounded(index, self.program.arrays[array].1))
    }

    fn load(&self, memory: Memory, index: Value, ty: Type) -> Expr {
        let w = self.w;
        let word = match memory {
            Memory::Array(array) => return w.load(self.array_element(array.0 as usize, index)),
            Memory::Table(table) => {
                let index = self.bounded(index, self.program.tables[table.0 as usize].len() as u32);
                memory::stored_word(
                    w,
                    binding::TABLES,
                    w.by(Naga::Add, index, self.table_starts[table.0 as usize]),
                )
            }
            Memory::Uniforms { first, count } => {
                self.unit.uniform_at(w, w.by(Naga::Add, self.bounded(index, count), header::WORDS + first))
            }
            Memory::Buffer(_) => unreachable!("only the CPU renderer binds buffers"),
        };
        from_word(w, word, ty)
    }
}
