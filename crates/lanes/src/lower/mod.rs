//! From a program for one invocation to a [`Graph`] for many: the pass that every engine shares.

mod arrays;
mod branch;
mod flow;
mod repeat;
mod unroll;
mod workload;

use rustc_hash::FxHashMap;
use shadeloom_ir::{
    self as ir, BinaryOp, Definition, Memory, Program, Statement, Type, UnaryOp, Value, maths,
};
use shadeloom_source::{Diagnostic, Result};
use smallvec::SmallVec;

use crate::graph::{Graph, Id, Kind, Op, Rate, Source};
use arrays::Arrays;
use flow::Flow;
use unroll::Budget;
pub(crate) use workload::Workload;

/// What a program's inputs and outputs mean.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    Lanes,
    /// Unless it `hoists`, work on one coordinate alone stays in the body.
    Grid {
        has_several_rows: bool,
        hoists: bool,
    },
}

impl Form {
    fn input(self, slot: u32) -> (Op, Rate, bool) {
        match (self, slot) {
            (Self::Lanes, _) => (Op::Input(slot), Rate::BODY, true),
            (Self::Grid { .. }, 0) => (Op::Input(0), Rate::COLUMN, true),
            (Self::Grid { has_several_rows, .. }, 1) => (Op::Input(1), Rate::ROW, has_several_rows),
            (Self::Grid { .. }, _) => (Op::Previous(slot - 2), Rate::BODY, true),
        }
    }
}

pub(crate) fn lower(program: &Program, form: Form) -> Result<Graph> {
    if program.values.iter().any(|found| matches!(found.op, ir::Op::Sample(_) | ir::Op::TextureSize { .. })) {
        return Err(Diagnostic::error("internal", "a kernel cannot read textures, only buffers").into());
    }
    let flow = Flow::of(program, |slot| form.input(slot).2);
    let mut promoted = arrays::candidates(program)?;
    for attempt in 0.. {
        let mut graph = Graph::with_capacity(2 * program.values.len());
        let mut lowering = Lowering {
            program,
            form,
            flow: &flow,
            ids: vec![None; program.values.len()],
            mask: graph.mask(true),
            arrays: Arrays::new(program, &promoted, &mut graph),
            sources: FxHashMap::default(),
            budget: Budget::default(),
            graph,
        };
        if let Form::Grid { hoists: false, .. } = form {
            lowering.pin_inputs();
        }
        lowering.block(&program.body);
        lowering.outputs();
        if lowering.arrays.promotable == promoted {
            return Ok(lowering.graph);
        }
        // One array going to memory can send another after it. Do not follow a long chain.
        promoted = lowering.arrays.promotable.iter().map(|&still| still && attempt == 0).collect();
    }
    unreachable!("an attempt that promotes no array succeeds")
}

struct Lowering<'p> {
    program: &'p Program,
    form: Form,
    flow: &'p Flow,
    graph: Graph,
    /// The node that stands for each value, in this turn of any unrolled loop.
    ids: Vec<Option<Id>>,
    /// The active lanes.
    mask: Id,
    arrays: Arrays,
    sources: FxHashMap<Memory, u32>,
    budget: Budget,
}

impl Lowering<'_> {
    fn get(&mut self, value: Value) -> Id {
        if let Some(id) = self.ids[value.index()] {
            return id;
        }
        let id = match self.program[value].op {
            ir::Op::Uniform(slot) => self.graph.leaf(Op::Uniform(slot), Kind::default(), Rate::DRAW),
            ir::Op::Input(slot) => self.input(slot),
            _ => self.arithmetic(&self.program[value], &[]),
        };
        self.bind(value, id);
        id
    }

    fn bind(&mut self, value: Value, id: Id) {
        self.ids[value.index()] = Some(id);
    }

    fn input(&mut self, slot: u32) -> Id {
        let (op, rate, varies) = self.form.input(slot);
        self.graph.leaf(op, Kind { is_mask: false, varies }, rate)
    }

    fn pin_inputs(&mut self) {
        for (value, _) in self.program.definitions().filter(|(_, found)| matches!(found.op, ir::Op::Input(_)))
        {
            let input = self.get(value);
            let copy = self.graph.pin(Op::Copy, &[input], self.graph[input].kind);
            self.bind(value, copy);
        }
    }

    fn is_mask(&self, value: Value) -> bool {
        self.program[value].ty == Type::Bool
    }

    fn block(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            &Statement::Let(value) => {
                let id = self.operation(&self.program[value]);
                self.bind(value, id);
            }
            Statement::If { condition, then, otherwise, merges } => {
                self.branch(*condition, then, otherwise, merges)
            }
            Statement::Loop { carried, body, site } => {
                if !self.unroll(carried, body) {
                    self.repeat(carried, body, *site);
                }
            }
            Statement::Exit { .. } => unreachable!("loops lower their own exits"),
            &Statement::Store { array, index, value } => {
                let (index, value) = (self.get(index), self.get(value));
                self.arrays.store(&mut self.graph, array.0 as usize, [index, value, self.mask]);
            }
            &Statement::Discard(condition) => {
                let condition = self.get(condition);
                let operands = [self.graph.word(0), self.graph.word(1), self.graph.and(self.mask, condition)];
                self.arrays.store(&mut self.graph, self.program.arrays.len(), operands);
            }
            Statement::Trace(_) => {}
        }
        for result in flow::results_of(statement).filter(|&result| self.flow.is_watched(result)) {
            let (id, zero) = (self.get(result), self.graph.bits(0, self.is_mask(result)));
            let zeroed = self.graph.select(self.mask, id, zero);
            self.bind(result, zeroed);
        }
    }

    fn operation(&mut self, definition: &Definition) -> Id {
        let operands: SmallVec<Id, 3> =
            definition.op.operands().iter().map(|&operand| self.get(operand)).collect();
        match definition.op {
            ir::Op::Load(memory, _) => self.load(memory, operands[0]),
            ir::Op::Unary(UnaryOp::UintToFloat, _) if self.graph.is_non_negative(operands[0]) => {
                self.graph.unary(UnaryOp::IntToFloat, operands[0])
            }
            ref op => match maths::formula(op) {
                Some(formula) if definition.ty == Type::Bool => {
                    let word = self.inline(formula, &operands);
                    self.graph.binary_with(BinaryOp::IntEqual, word, 1)
                }
                Some(formula) => self.inline(formula, &operands),
                None => self.arithmetic(definition, &operands),
            },
        }
    }

    fn arithmetic(&mut self, definition: &Definition, operands: &[Id]) -> Id {
        let (graph, is_mask) = (&mut self.graph, definition.ty == Type::Bool);
        match definition.op {
            ir::Op::Const(bits) if is_mask => graph.mask(bits == 1),
            ir::Op::Const(bits) => graph.word(bits),
            ir::Op::Unset => graph.bits(0, is_mask),
            ir::Op::Opaque(_) => operands[0],
            ir::Op::Unary(op, _) => graph.unary(op, operands[0]),
            ir::Op::Binary(op, ..) => graph.binary(op, operands[0], operands[1]),
            ir::Op::Fma(..) => graph.fma(operands[0], operands[1], operands[2]),
            ir::Op::Select(..) => graph.select(operands[0], operands[1], operands[2]),
            ir::Op::Derivative(axis, _) => graph.derivative(axis, operands[0]),
            ref op => unreachable!("{op:?} is not arithmetic"),
        }
    }

    fn inline(&mut self, formula: &Program, inputs: &[Id]) -> Id {
        let mut ids: SmallVec<Id, 64> = SmallVec::new();
        for definition in &formula.values {
            let operands: SmallVec<Id, 3> =
                definition.op.operands().iter().map(|value| ids[value.index()]).collect();
            ids.push(match definition.op {
                ir::Op::Input(slot) => inputs[slot as usize],
                _ => self.arithmetic(definition, &operands),
            });
        }
        ids[formula.outputs[0].index()]
    }

    fn load(&mut self, memory: Memory, index: Id) -> Id {
        let source = match memory {
            Memory::Array(array) => return self.arrays.load(&mut self.graph, array.0 as usize, index),
            Memory::Table(table) => Source::Table(self.program.tables[table.0 as usize].clone()),
            Memory::Uniforms { first, count } => Source::Uniforms { first, count },
            Memory::Buffer(slot) => Source::Buffer(slot),
        };
        let number = *self.sources.entry(memory).or_insert_with(|| {
            self.graph.sources.push(source);
            self.graph.sources.len() as u32 - 1
        });
        self.graph.load(number, index)
    }

    fn outputs(&mut self) {
        let mut outputs: Vec<_> = self.program.outputs.iter().map(|&output| self.get(output)).collect();
        if self.program.discards() {
            let first = self.graph.word(0);
            let discarded = self.arrays.load(&mut self.graph, self.program.arrays.len(), first);
            if let Form::Lanes = self.form {
                outputs.push(discarded);
            } else {
                let is_kept = self.graph.binary_with(BinaryOp::IntEqual, discarded, 0);
                for (output, slot) in outputs.iter_mut().zip(2..) {
                    let previous = self.input(slot);
                    *output = self.graph.select(is_kept, *output, previous);
                }
            }
        }
        let varying = Kind { is_mask: false, varies: true };
        // An output that is another's previous word must be fetched before that is overwritten.
        for output in &mut outputs {
            if let Op::Previous(_) = self.graph[*output].op {
                *output = self.graph.pin(Op::Copy, &[*output], varying);
            }
        }
        for (&output, number) in outputs.iter().zip(0..) {
            self.graph.pin(Op::Output(number), &[output], varying);
        }
    }
}
