use shadeloom_ir::BinaryOp::{self, *};
use shadeloom_ir::UnaryOp::{self, *};
use shadeloom_ir::{ArrayId, Axis, Builder, Float, Int, Memory, Type, Value};

use crate::{BUFFERS, INPUTS, Random, Recipe, UNIFORMS};

const TYPES: [Type; 5] = [Type::Float, Type::Float, Type::Int, Type::Int, Type::Bool];
const DEEPEST: usize = 4;

const EXACT_UNARY: [UnaryOp; 8] = [Neg, Abs, Floor, Ceil, Trunc, Round, Not, FloatToInt];
const OTHER_UNARY: [UnaryOp; 28] = [
    Sqrt,
    IntToFloat,
    FloatBits,
    BitsToFloat,
    HalfToFloat,
    FloatToHalf,
    FloatToHalfTruncated,
    FloatToUint,
    UintToFloat,
    Fract,
    InverseSqrt,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Tanh,
    Exp,
    Exp2,
    Log,
    Log2,
    MesaSin,
    MesaCos,
    MesaExp,
    MesaExp2,
    MesaLog,
    MesaLog2,
];
const EXACT_BINARY: [BinaryOp; 29] = [
    Add,
    Sub,
    Mul,
    Min,
    Max,
    Less,
    LessEqual,
    Equal,
    NotEqual,
    IntAdd,
    IntSub,
    IntMul,
    IntDiv,
    UintDiv,
    IntMin,
    IntMax,
    UintMin,
    UintMax,
    IntLess,
    IntEqual,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRightSigned,
    ShiftRightUnsigned,
    UintLess,
    IntRem,
    UintRem,
];
const OTHER_BINARY: [BinaryOp; 7] = [Add, Sub, Mul, Div, Pow, MesaPow, Atan2];

/// Every one that the IR has.
pub fn unary_operations() -> impl Iterator<Item = UnaryOp> {
    EXACT_UNARY.into_iter().chain(OTHER_UNARY)
}

/// Every one that the IR has.
pub fn binary_operations() -> impl Iterator<Item = BinaryOp> {
    EXACT_BINARY.into_iter().chain(OTHER_BINARY.into_iter().filter(|op| !EXACT_BINARY.contains(op)))
}

pub(crate) fn generate(b: &Builder, random: Random, recipe: Recipe) -> Vec<Value> {
    let mut generator =
        Generator { b, random, recipe, seen: Vec::new(), arrays: Vec::new(), left: recipe.size };
    for slot in 0..UNIFORMS {
        generator.start_with(b.uniform(slot, Type::Float));
    }
    for slot in 0..INPUTS {
        generator.start_with(b.input(slot, Type::Float));
    }
    for _ in 0..3 {
        let (ty, length) = (generator.random.pick(&[Type::Float, Type::Int]), 1 + generator.random.below(9));
        generator.arrays.push((b.array(ty, length as u32), ty, generator.random.one_in(2)));
    }
    let first = generator.seen.len();
    while generator.left > 0 {
        generator.statement(0);
    }
    let mut outputs = vec![Int::constant(b, 0); recipe.outputs];
    for (place, &value) in generator.seen[first..].iter().enumerate() {
        let hash = &mut outputs[place % recipe.outputs];
        *hash = *hash * 31 + Int::new(b, generator.bits_of(value));
    }
    outputs.iter().map(|hash| hash.value).collect()
}

struct Generator<'b> {
    b: &'b Builder,
    random: Random,
    recipe: Recipe,
    /// The values that the next statement may use.
    seen: Vec<Value>,
    /// Each array, its element, and whether its indices are all constants.
    arrays: Vec<(ArrayId, Type, bool)>,
    left: usize,
}

impl Generator<'_> {
    fn start_with(&mut self, value: Value) {
        let x = Float::new(self.b, value);
        let x = if self.recipe.exact_only { x.clamp(-100.0, 100.0).floor() } else { x };
        self.seen.extend([x.value, x.to_int().value, x.less(1.0).value]);
    }

    fn bits_of(&self, value: Value) -> Value {
        let x = Float::new(self.b, value);
        match self.b.type_of(value) {
            Type::Float if self.recipe.exact_only => x.to_int().value,
            Type::Float => self.without_nan(value).to_bits().value,
            _ => self.b.word(value),
        }
    }

    fn without_nan(&self, value: Value) -> Float<'_> {
        let x = Float::new(self.b, value);
        x.equals(x).select(x, 7.0)
    }

    fn constant(&mut self, ty: Type) -> Value {
        match ty {
            Type::Float if self.recipe.exact_only => self.b.float(self.random.below(9) as f32 - 4.0),
            Type::Float => self.b.float(self.random.float()),
            Type::Int => self.b.int(self.random.int()),
            _ => self.b.bool(self.random.one_in(2)),
        }
    }

    fn value(&mut self, ty: Type) -> Value {
        if self.random.one_in(if ty == Type::Bool { 40 } else { 6 }) {
            return self.constant(ty);
        }
        let fitting: Vec<_> =
            self.seen.iter().copied().filter(|&value| self.b.type_of(value) == ty).collect();
        let oldest = if self.random.one_in(2) { 0 } else { fitting.len().saturating_sub(3) };
        self.random.pick(&fitting[oldest..])
    }

    fn values(&mut self, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&ty| self.value(ty)).collect()
    }

    fn types(&mut self) -> Vec<Type> {
        let most = if self.random.one_in(8) { 20 } else { 4 };
        (0..=self.random.below(most)).map(|_| self.random.pick(&TYPES)).collect()
    }

    /// Mostly within the short arrays and buffers, and sometimes anywhere.
    fn index(&mut self) -> Value {
        let index = Int::new(self.b, self.value(Type::Int));
        if self.random.one_in(3) { index } else { index & self.random.pick(&[3, 7, 15, 63]) }.value
    }

    fn statements(&mut self, depth: usize) {
        for _ in 0..self.random.below(8) {
            self.statement(depth);
        }
    }

    fn statement(&mut self, depth: usize) {
        self.left = self.left.saturating_sub(1);
        let may_nest = depth < DEEPEST && self.left > 0;
        match self.random.below(24) {
            0 | 1 if may_nest => self.branch(depth + 1),
            2 if may_nest => self.repeat(depth + 1),
            3 | 4 => self.array_access(),
            5 => self.load(),
            6 if self.recipe.discards && self.random.one_in(3) => {
                let conditions = self.values(&[Type::Bool; 2]);
                self.b.discard_if(self.b.binary(And, conditions[0], conditions[1]));
            }
            _ => {
                let value = self.arithmetic();
                let is_bounded = self.recipe.exact_only && self.b.type_of(value) == Type::Float;
                self.seen.push(if is_bounded {
                    Float::new(self.b, value).clamp(-999.0, 999.0).value
                } else {
                    value
                });
            }
        }
    }

    fn arithmetic(&mut self) -> Value {
        let b = self.b;
        let is_exact = self.recipe.exact_only || !self.random.one_in(3);
        match self.random.below(12) {
            0..3 => {
                let op = self.random.pick(if is_exact { &EXACT_UNARY[..] } else { &OTHER_UNARY });
                let a = self.value(op.signature().0);
                let shows_nan = matches!(op, FloatBits | FloatToHalf | FloatToHalfTruncated);
                b.unary(op, if shows_nan { self.without_nan(a).value } else { a })
            }
            3 => b.fma(self.value(Type::Float), self.value(Type::Float), self.value(Type::Float)),
            4 => {
                let ty = self.random.pick(&TYPES);
                b.select(self.value(Type::Bool), self.value(ty), self.value(ty))
            }
            5 if self.recipe.derivatives => {
                b.derivative(self.random.pick(&[Axis::X, Axis::Y]), self.value(Type::Float))
            }
            _ => {
                let op = self.random.pick(if is_exact { &EXACT_BINARY[..] } else { &OTHER_BINARY });
                let ty = op.signature(self.random.pick(&[Type::Int, Type::Bool])).0;
                b.binary(op, self.value(ty), self.value(ty))
            }
        }
    }

    fn array_access(&mut self) {
        let (array, ty, has_constant_indices) = self.random.pick(&self.arrays);
        let index = if has_constant_indices { self.b.int(self.random.below(3) as i32) } else { self.index() };
        if self.random.one_in(2) {
            self.b.store(array, index, self.value(ty));
        } else {
            self.seen.push(self.b.load(Memory::Array(array), index, ty));
        }
    }

    fn load(&mut self) {
        let memory = match self.random.below(4) {
            0 => Memory::Uniforms { first: 1, count: UNIFORMS - 1 },
            1 | 2 if self.recipe.buffers => Memory::Buffer(self.random.below(BUFFERS as usize) as u32),
            _ => {
                Memory::Table(self.b.table((0..=self.random.below(40)).map(|_| self.random.word()).collect()))
            }
        };
        let index = Int::new(self.b, self.index());
        for neighbour in 0..=self.random.below(2) {
            self.seen.push(self.b.load(memory, (index + neighbour as i32).value, Type::Int));
        }
    }

    fn branch(&mut self, depth: usize) {
        let (types, outer) = (self.types(), self.seen.len());
        let side = |this: &mut Self| {
            this.statements(depth);
            let values = this.values(&types);
            this.seen.truncate(outer);
            values
        };
        self.b.begin_if(self.value(Type::Bool));
        let then = side(self);
        self.b.begin_else();
        let otherwise = if self.random.one_in(3) { self.values(&types) } else { side(self) };
        self.seen.extend(self.b.end_if(&then.into_iter().zip(otherwise).collect::<Vec<_>>()));
    }

    fn repeat(&mut self, depth: usize) {
        let (b, outer) = (self.b, self.seen.len());
        let types = [vec![Type::Int], self.types()].concat();
        let turns =
            if self.random.one_in(3) { b.int(3) } else { (Int::new(b, self.value(Type::Int)) & 3).value };
        let current = b.begin_loop(&[vec![b.int(0)], self.values(&types[1..])].concat());
        self.seen.extend(&current);
        let counter = Int::new(b, current[0]);
        let exits = 1 + self.random.below(3);
        let counted_exit = self.random.below(exits);
        for exit in 0..exits {
            if self.random.one_in(2) {
                self.statements(depth);
            }
            let is_done = !counter.less(Int::new(b, turns));
            let condition = if exit == counted_exit { is_done.value } else { self.value(Type::Bool) };
            let results = if self.random.one_in(2) { current.clone() } else { self.values(&types) };
            b.exit_if(condition, &results);
        }
        self.statements(depth);
        let results = b.end_loop(&[vec![(counter + 1).value], self.values(&types[1..])].concat());
        self.seen.truncate(outer);
        self.seen.extend(results.into_iter().filter(|_| !self.random.one_in(4)));
    }
}
