use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use shadeloom_source::Location;

use crate::{
    ArrayId, Axis, BinaryOp, Block, Carried, Definition, Dimension, Mark, Memory, Merge, Op, Program, Sample,
    Site, Statement, TableId, Trace, TraceShape, Type, UnaryOp, Value, dead_code, fold,
};

/// A branch this short costs less as selects than as a jump.
const FLATTENED_OPERATIONS: usize = 8;

/// What a program keeps for tools, beyond what the picture needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Detail {
    /// Keep [`Trace`]s and [`Op::Unset`], and do not fold away an operation that makes a NaN or infinity.
    pub traces: bool,
    /// Keep [`Mark`]s.
    pub marks: bool,
}

/// Makes a [`Program`], folding constants and merging equal values as it goes.
///
/// Its methods take `&self` so that calls can nest. [`Float`](crate::Float) and its kin add operators.
#[derive(Default)]
pub struct Builder {
    detail: Detail,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    /// `body` is the block being written.
    program: Program,
    known: FxHashMap<(Op, Type), Value>,
    known_tables: FxHashMap<Arc<[u32]>, TableId>,
    /// Constants that are left as operations, so that the debugger sees where a NaN starts.
    unfolded: FxHashSet<Value>,
    open: Vec<Open>,
    site: Site,
}

/// A construct that has begun, with the block around it.
struct Open {
    outer: Block,
    construct: Construct,
}

enum Construct {
    Then(Value),
    Otherwise(Value, Block),
    Loop { initial: Vec<Value>, current: Vec<Value>, site: Site },
}

impl State {
    fn define(&mut self, op: Op, ty: Type) -> Value {
        self.program.values.push(Definition { op, ty, site: self.site });
        Value(self.program.values.len() as u32 - 1)
    }

    fn begin(&mut self, construct: Construct) {
        let outer = std::mem::take(&mut self.program.body);
        self.open.push(Open { outer, construct });
    }

    /// Ends the innermost block. Its values can no longer be reused.
    fn end(&mut self) -> (Construct, Block) {
        let Open { outer, construct } = self.open.pop().expect("a block is open");
        let block = std::mem::replace(&mut self.program.body, outer);
        for statement in &block {
            if let Statement::Let(value) = statement {
                let Definition { op, ty, .. } = &self.program[*value];
                self.known.remove(&(op.clone(), *ty));
            }
        }
        (construct, block)
    }

    fn is_cheap(&self, block: &Block) -> bool {
        let is_cheap = |statement: &Statement| match statement {
            Statement::Let(value) => match self.program[*value].op {
                Op::Unary(op, _) => !op.is_compound() || op == UnaryOp::Fract,
                Op::Binary(op, ..) => {
                    !op.is_compound() && !matches!(op, BinaryOp::IntDiv | BinaryOp::UintDiv)
                }
                Op::Fma(..) | Op::Select(..) | Op::Channel(..) => true,
                _ => false,
            },
            _ => false,
        };
        block.len() <= FLATTENED_OPERATIONS && block.iter().all(is_cheap)
    }
}

impl Builder {
    pub fn new(detail: Detail) -> Self {
        Self { detail, state: RefCell::default() }
    }

    pub fn detail(&self) -> Detail {
        self.detail
    }

    /// How many values have been made, dead ones included.
    pub fn size(&self) -> usize {
        self.state.borrow().program.values.len()
    }

    /// Gives `location` a site, to be used with [`set_site`](Self::set_site).
    pub fn add_site(&self, location: Location) -> Site {
        let locations = &mut self.state.borrow_mut().program.locations;
        locations.push(location);
        Site(locations.len() as u32)
    }

    /// Sets where later operations come from, and returns the site that was set before.
    pub fn set_site(&self, site: Site) -> Site {
        std::mem::replace(&mut self.state.borrow_mut().site, site)
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.state.borrow().program[value].ty
    }

    pub fn op_of(&self, value: Value) -> Op {
        self.state.borrow().program[value].op.clone()
    }

    /// The bits of `value`, if it is known now.
    pub fn constant(&self, value: Value) -> Option<u32> {
        self.state.borrow().program.constant(value)
    }

    pub(crate) fn is_unfolded(&self, value: Value) -> bool {
        self.state.borrow().unfolded.contains(&value)
    }

    /// Computes `op`, or finds a value that already holds its result.
    pub fn emit(&self, op: Op, ty: Type) -> Value {
        let (op, is_constant) = match fold::simplify(self, op, ty) {
            fold::Folded::Known(value) => return value,
            fold::Folded::Needed(op) => (op, false),
            fold::Folded::Unfolded(op) => (op, true),
        };
        let state = &mut *self.state.borrow_mut();
        let is_shareable = !matches!(op, Op::Load(Memory::Array(_), _) | Op::Opaque(_) | Op::Unset);
        let key = (op, ty);
        if let Some(&value) = state.known.get(&key) {
            return value;
        }
        let value = state.define(key.0.clone(), ty);
        if !key.0.is_ambient() {
            state.program.body.push(Statement::Let(value));
        }
        if is_constant {
            state.unfolded.insert(value);
        }
        if is_shareable {
            state.known.insert(key, value);
        }
        value
    }

    pub fn bits(&self, ty: Type, bits: u32) -> Value {
        self.emit(Op::Const(bits), ty)
    }

    pub fn float(&self, value: f32) -> Value {
        self.bits(Type::Float, value.to_bits())
    }

    pub fn int(&self, value: i32) -> Value {
        self.bits(Type::Int, value as u32)
    }

    pub fn bool(&self, value: bool) -> Value {
        self.bits(Type::Bool, value.into())
    }

    /// What a variable holds before it is set: zero.
    pub fn unset(&self, ty: Type) -> Value {
        self.emit(Op::Unset, ty)
    }

    pub fn uniform(&self, slot: u32, ty: Type) -> Value {
        self.read_word(Op::Uniform(slot), ty)
    }

    pub fn input(&self, slot: u32, ty: Type) -> Value {
        self.read_word(Op::Input(slot), ty)
    }

    /// Memory holds no `Bool`s: one is read as an int that is not zero.
    fn read_word(&self, op: Op, ty: Type) -> Value {
        if ty != Type::Bool {
            return self.emit(op, ty);
        }
        let is_zero = self.binary(BinaryOp::IntEqual, self.emit(op, Type::Int), self.int(0));
        self.unary(UnaryOp::Not, is_zero)
    }

    /// `value` as memory holds it: a `Bool` becomes the int 0 or 1.
    pub fn word(&self, value: Value) -> Value {
        if self.type_of(value) == Type::Bool { self.select(value, self.int(1), self.int(0)) } else { value }
    }

    pub fn unary(&self, op: UnaryOp, a: Value) -> Value {
        self.emit(Op::Unary(op, a), op.signature().1)
    }

    pub fn binary(&self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.emit(Op::Binary(op, a, b), op.signature(self.type_of(a)).1)
    }

    pub fn fma(&self, a: Value, b: Value, c: Value) -> Value {
        self.emit(Op::Fma(a, b, c), Type::Float)
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.emit(Op::Select(condition, then, otherwise), self.type_of(then))
    }

    pub fn derivative(&self, axis: Axis, value: Value) -> Value {
        self.emit(Op::Derivative(axis, value), Type::Float)
    }

    pub fn sample(&self, sample: Sample) -> [Value; 4] {
        let texel = self.emit(Op::Sample(Box::new(sample)), Type::Texel);
        [0, 1, 2, 3].map(|channel| self.emit(Op::Channel(texel, channel), Type::Float))
    }

    pub fn texture_size(&self, slot: u32, dimension: Dimension, axis: u8) -> Value {
        self.emit(Op::TextureSize { slot, dimension, axis }, Type::Int)
    }

    pub fn table(&self, words: Arc<[u32]>) -> TableId {
        let State { program, known_tables, .. } = &mut *self.state.borrow_mut();
        *known_tables.entry(words.clone()).or_insert_with(|| {
            program.tables.push(words);
            TableId(program.tables.len() as u32 - 1)
        })
    }

    pub(crate) fn table_word(&self, table: TableId, index: u32) -> u32 {
        let words = &self.state.borrow().program.tables[table.0 as usize];
        words[(index as usize).min(words.len() - 1)]
    }

    pub fn array(&self, element: Type, length: u32) -> ArrayId {
        let arrays = &mut self.state.borrow_mut().program.arrays;
        arrays.push((if element == Type::Bool { Type::Int } else { element }, length));
        ArrayId(arrays.len() as u32 - 1)
    }

    pub fn load(&self, memory: Memory, index: Value, ty: Type) -> Value {
        self.read_word(Op::Load(memory, index), ty)
    }

    pub fn store(&self, array: ArrayId, index: Value, value: Value) {
        self.push(Statement::Store { array, index, value: self.word(value) });
    }

    /// `choices[index]`, bounded as for [`Op::Load`], by the cheapest means. `choices` is not empty.
    pub fn choose(&self, choices: &[Value], index: Value) -> Value {
        let last = choices.len() - 1;
        if let Some(index) = self.constant(index) {
            return choices[(index as usize).min(last)];
        }
        let ty = self.type_of(choices[0]);
        if choices.len() > 4 {
            if let Some(words) = choices.iter().map(|&choice| self.constant(choice)).collect() {
                return self.load(Memory::Table(self.table(words)), index, ty);
            }
            if let Some((first, stride)) = self.evenly_spaced_uniforms(choices) {
                let bounded = self.binary(BinaryOp::UintMin, index, self.int(last as i32));
                let offset = self.binary(BinaryOp::IntMul, bounded, self.int(stride as i32));
                return self.load(Memory::Uniforms { first, count: last as u32 * stride + 1 }, offset, ty);
            }
        }
        choices[..last].iter().enumerate().fold(choices[last], |rest, (place, &choice)| {
            self.select(self.binary(BinaryOp::IntEqual, index, self.int(place as i32)), choice, rest)
        })
    }

    fn evenly_spaced_uniforms(&self, values: &[Value]) -> Option<(u32, u32)> {
        let slot = |value: Value| if let Op::Uniform(slot) = self.op_of(value) { Some(slot) } else { None };
        let first = slot(values[0])?;
        let stride = slot(values[1])?.checked_sub(first)?;
        values
            .iter()
            .zip(0..)
            .all(|(&value, place)| slot(value) == Some(first + place * stride))
            .then_some((first, stride))
    }

    pub fn discard_if(&self, condition: Value) {
        if self.constant(condition) != Some(0) {
            self.push(Statement::Discard(condition));
        }
    }

    /// Records an assignment, if traces are kept.
    pub fn trace(&self, name: Arc<str>, function: Arc<str>, shape: TraceShape, values: &[Value]) {
        if self.detail.traces {
            let site = self.state.borrow().site;
            self.push(Statement::Trace(Box::new(Trace {
                name,
                function,
                shape,
                values: values.to_vec(),
                site,
            })));
        }
    }

    /// Names `values` if marks are kept, and returns what to use in their place. No block may be open.
    pub fn mark(&self, name: &'static str, values: &[Value]) -> Vec<Value> {
        if !self.detail.marks {
            return values.to_vec();
        }
        let hidden: Vec<_> =
            values.iter().map(|&value| self.emit(Op::Opaque(value), self.type_of(value))).collect();
        self.keep_mark(Mark { name, values: hidden.clone() });
        hidden
    }

    pub(crate) fn keep_mark(&self, mark: Mark) {
        self.state.borrow_mut().program.marks.push(mark);
    }

    fn push(&self, statement: Statement) {
        self.state.borrow_mut().program.body.push(statement);
    }

    /// Opens the branch taken when `condition` holds. [`begin_else`](Self::begin_else) is optional.
    pub fn begin_if(&self, condition: Value) {
        self.state.borrow_mut().begin(Construct::Then(condition));
    }

    pub fn begin_else(&self) {
        let state = &mut *self.state.borrow_mut();
        let (Construct::Then(condition), then) = state.end() else { panic!("`else` follows `if`") };
        state.begin(Construct::Otherwise(condition, then));
    }

    /// Closes the `If`. For each pair, returns the first value where the condition held, else the second.
    pub fn end_if(&self, pairs: &[(Value, Value)]) -> Vec<Value> {
        let (condition, then, otherwise) = match self.state.borrow_mut().end() {
            (Construct::Then(condition), then) => (condition, then, Block::new()),
            (Construct::Otherwise(condition, then), otherwise) => (condition, then, otherwise),
            (Construct::Loop { .. }, _) => panic!("a loop is open"),
        };
        let known = self.constant(condition);
        let mut state = self.state.borrow_mut();
        if known.is_some() || (state.is_cheap(&then) && state.is_cheap(&otherwise)) {
            state.program.body.extend(if known == Some(0) { Block::new() } else { then });
            state.program.body.extend(if known == Some(1) { Block::new() } else { otherwise });
            drop(state);
            return pairs.iter().map(|&(then, otherwise)| self.select(condition, then, otherwise)).collect();
        }
        let mut merges = Vec::new();
        let mut merged: FxHashMap<(Value, Value), Value> = FxHashMap::default();
        let mut merge = |&(then, otherwise): &(Value, Value)| {
            if then == otherwise {
                return then;
            }
            *merged.entry((then, otherwise)).or_insert_with(|| {
                let ty = state.program[then].ty;
                let result = state.define(Op::Joined, ty);
                merges.push(Merge { then, otherwise, result });
                result
            })
        };
        let results = pairs.iter().map(&mut merge).collect();
        state.program.body.push(Statement::If { condition, then, otherwise, merges });
        results
    }

    /// An `If` from two closures that return equally many values. A branch known to be dead is not built.
    pub fn branch(
        &self,
        condition: Value,
        then: impl FnOnce() -> Vec<Value>,
        otherwise: impl FnOnce() -> Vec<Value>,
    ) -> Vec<Value> {
        match self.constant(condition) {
            Some(0) => otherwise(),
            Some(_) => then(),
            None => {
                self.begin_if(condition);
                let then = then();
                self.begin_else();
                let pairs: Vec<_> = then.into_iter().zip(otherwise()).collect();
                self.end_if(&pairs)
            }
        }
    }

    /// Opens a loop at the current site. Returns each variable's value at the top of the body.
    pub fn begin_loop(&self, initial: &[Value]) -> Vec<Value> {
        let state = &mut *self.state.borrow_mut();
        let current: Vec<_> =
            initial.iter().map(|&value| state.define(Op::Joined, state.program[value].ty)).collect();
        state.begin(Construct::Loop {
            initial: initial.to_vec(),
            current: current.clone(),
            site: state.site,
        });
        current
    }

    /// Leaves the loop with these values of its variables. No `If` may be open inside the loop.
    pub fn exit_if(&self, condition: Value, results: &[Value]) {
        if self.constant(condition) != Some(0) {
            self.push(Statement::Exit { condition, results: results.to_vec() });
        }
    }

    /// Closes the loop with the variables' values for the next turn. Returns their values after it.
    pub fn end_loop(&self, next: &[Value]) -> Vec<Value> {
        let state = &mut *self.state.borrow_mut();
        let (Construct::Loop { initial, current, site }, body) = state.end() else {
            panic!("an `if` is open")
        };
        let carried: Vec<_> = (0..initial.len())
            .map(|place| {
                let result = state.define(Op::Joined, state.program[initial[place]].ty);
                Carried { initial: initial[place], current: current[place], next: next[place], result }
            })
            .collect();
        let results = carried.iter().map(|variable| variable.result).collect();
        state.program.body.push(Statement::Loop { carried, body, site });
        results
    }

    /// The program that computes `outputs`, with its dead code removed. A `Bool` comes out as an int.
    pub fn finish(self, outputs: &[Value]) -> Program {
        self.finish_and_track(outputs).0
    }

    /// As [`finish`](Self::finish), with a way to find the builder's values in the program.
    pub fn finish_and_track(self, outputs: &[Value]) -> (Program, impl Fn(Value) -> Option<Value> + use<>) {
        let outputs = outputs.iter().map(|&output| self.word(output)).collect();
        let (program, find) = dead_code::remove(Program { outputs, ..self.state.into_inner().program });
        debug_assert_eq!(program.validate(), Ok(()), "\n{program}");
        (program, find)
    }
}
