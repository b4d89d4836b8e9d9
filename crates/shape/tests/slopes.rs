//! Forward-mode slopes against 64-bit finite differences, on seeded random programs.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use shadeloom_ir::{
    BinaryOp, Builder, Float, Int, Memory, Op, Program, Rewriter, Statement, Type, UnaryOp, evaluate_one,
};
use shadeloom_shape::differentiate::Slopes;

struct Generator<'b> {
    b: &'b Builder,
    random: TestRng,
    values: Vec<Float<'b>>,
}

impl<'b> Generator<'b> {
    fn pick(&mut self) -> Float<'b> {
        let recent = self.values.len().saturating_sub(5);
        self.values[self.random.random_range(recent..self.values.len())]
    }

    fn arithmetic(&mut self) -> Float<'b> {
        let (b, x, y, z) = (self.b, self.pick(), self.pick(), self.pick());
        let of = |op, x: Float<'b>| Float::new(b, b.unary(op, x.value));
        let (positive, small) = (x * x + 0.5, x.sin() * 0.9);
        let choices = [
            x + y,
            x - y * 0.7,
            x * y.cos(),
            x / (y * y + 1.0),
            x.sin().mul_add(y, z),
            x.min(y),
            x.max(y),
            -x,
            x.abs(),
            x.fract(),
            x.floor() + y,
            x.cos(),
            of(UnaryOp::Tan, small),
            of(UnaryOp::Asin, small),
            small.acos(),
            of(UnaryOp::Atan, x),
            of(UnaryOp::Tanh, x),
            small.exp(),
            small.exp2(),
            positive.log(),
            positive.log2(),
            positive.sqrt(),
            positive.inverse_sqrt(),
            positive.pow(y.sin()),
            y.atan2(positive),
            positive.atan2(y),
            x.less(y).select(z, x),
        ];
        choices[self.random.random_range(0..choices.len())]
    }

    /// The last value of a few steps, which are then forgotten.
    fn block(&mut self, depth: u32) -> Float<'b> {
        let outer = self.values.len();
        for _ in 0..4 {
            let next = match self.random.random_range(0..12) {
                0 if depth > 0 => self.branch(depth - 1),
                1 if depth > 0 => self.repeat(depth - 1),
                2 => self.through_array(),
                _ => self.arithmetic(),
            };
            self.values.push(next);
        }
        self.values.drain(outer..).next_back().unwrap()
    }

    fn branch(&mut self, depth: u32) -> Float<'b> {
        self.b.begin_if(self.pick().less(0.3).value);
        let then = self.block(depth);
        self.b.begin_else();
        let otherwise = self.block(depth);
        Float::new(self.b, self.b.end_if(&[(then.value, otherwise.value)])[0])
    }

    fn repeat(&mut self, depth: u32) -> Float<'b> {
        let (b, limit) = (self.b, self.pick());
        let current = b.begin_loop(&[b.float(0.25), b.int(0)]);
        let (sum, turn) = (Float::new(b, current[0]), Int::new(b, current[1]));
        b.exit_if(turn.equals(4).value, &current);
        self.values.push(sum);
        let next = sum * 0.5 + self.block(depth).sin();
        self.values.pop();
        b.exit_if(next.greater(limit + 1.0).value, &[(next * limit).value, turn.value]);
        Float::new(b, b.end_loop(&[next.value, (turn + 1).value])[0])
    }

    fn through_array(&mut self) -> Float<'b> {
        let array = self.b.array(Type::Float, 3);
        (0..3).for_each(|place| self.b.store(array, self.b.int(place), self.pick().value));
        let index = self.pick().abs().to_int();
        Float::new(self.b, self.b.load(Memory::Array(array), index.value, Type::Float))
    }
}

type Function = fn(f64) -> f64;

/// Runs a program in 64 bits, with the standard library's functions.
struct Precise<'p> {
    program: &'p Program,
    values: Vec<f64>,
    arrays: Vec<[f64; 3]>,
}

impl Precise<'_> {
    fn run(program: &Program, inputs: [f64; 2]) -> f64 {
        let ambient = |definition: &shadeloom_ir::Definition| match (&definition.op, definition.ty) {
            (&Op::Const(bits), Type::Float) => f32::from_bits(bits).into(),
            (&Op::Const(bits), _) => f64::from(bits as i32),
            (&Op::Input(slot), _) => inputs[slot as usize],
            _ => 0.0,
        };
        let mut run = Precise {
            program,
            values: program.values.iter().map(ambient).collect(),
            arrays: vec![[0.0; 3]; program.arrays.len()],
        };
        run.block(&program.body);
        run.values[program.outputs[0].index()]
    }

    /// Returns the results of an exit, if one is taken.
    fn block(&mut self, block: &[Statement]) -> Option<Vec<f64>> {
        for statement in block {
            match statement {
                Statement::Let(value) => self.values[value.index()] = self.compute(&self.program[*value].op),
                Statement::If { condition, then, otherwise, merges } => {
                    let holds = self.values[condition.index()] == 1.0;
                    self.block(if holds { then } else { otherwise });
                    for merge in merges {
                        self.values[merge.result.index()] =
                            self.values[if holds { merge.then } else { merge.otherwise }.index()];
                    }
                }
                Statement::Loop { carried, body, .. } => {
                    let mut current: Vec<_> =
                        carried.iter().map(|variable| self.values[variable.initial.index()]).collect();
                    let results = loop {
                        carried
                            .iter()
                            .zip(current)
                            .for_each(|(variable, value)| self.values[variable.current.index()] = value);
                        if let Some(results) = self.block(body) {
                            break results;
                        }
                        current = carried.iter().map(|variable| self.values[variable.next.index()]).collect();
                    };
                    carried
                        .iter()
                        .zip(results)
                        .for_each(|(variable, value)| self.values[variable.result.index()] = value);
                }
                Statement::Exit { condition, results } if self.values[condition.index()] == 1.0 => {
                    return Some(results.iter().map(|value| self.values[value.index()]).collect());
                }
                Statement::Store { array, index, value } => {
                    self.arrays[array.0 as usize][self.values[index.index()] as usize] =
                        self.values[value.index()];
                }
                _ => {}
            }
        }
        None
    }

    fn compute(&self, op: &Op) -> f64 {
        use {BinaryOp::*, UnaryOp::*};
        let operands: Vec<_> =
            op.operands().iter().map(|value| self.values[value.index()]).chain([0.0; 2]).collect();
        let (x, y, z) = (operands[0], operands[1], operands[2]);
        let functions: [(UnaryOp, Function); 19] = [
            (Neg, |x| -x),
            (Abs, f64::abs),
            (Floor, f64::floor),
            (Fract, |x| x - x.floor()),
            (FloatToInt, f64::trunc),
            (Sqrt, f64::sqrt),
            (InverseSqrt, |x| x.sqrt().recip()),
            (Sin, f64::sin),
            (Cos, f64::cos),
            (Tan, f64::tan),
            (Asin, f64::asin),
            (Acos, f64::acos),
            (Atan, f64::atan),
            (Tanh, f64::tanh),
            (Exp, f64::exp),
            (Exp2, f64::exp2),
            (Log, f64::ln),
            (Log2, f64::log2),
            (Not, |x| 1.0 - x),
        ];
        match op {
            Op::Unary(op, _) => functions.iter().find(|(known, _)| known == op).unwrap().1(x),
            Op::Binary(Add | IntAdd, ..) => x + y,
            Op::Binary(Sub, ..) => x - y,
            Op::Binary(Mul, ..) => x * y,
            Op::Binary(Div, ..) => x / y,
            Op::Binary(Min, ..) => x.min(y),
            Op::Binary(Max, ..) => x.max(y),
            Op::Binary(Pow, ..) => x.powf(y),
            Op::Binary(Atan2, ..) => x.atan2(y),
            Op::Binary(Less, ..) => (x < y).into(),
            Op::Binary(IntEqual, ..) => (x == y).into(),
            Op::Fma(..) => x * y + z,
            Op::Select(..) => {
                if x == 1.0 {
                    y
                } else {
                    z
                }
            }
            Op::Load(Memory::Array(array), _) => self.arrays[array.0 as usize][(x as usize).min(2)],
            other => panic!("{other:?} is not generated"),
        }
    }
}

fn with_slopes(program: &Program) -> Program {
    let b = Builder::default();
    let seed = |(value, definition): (_, &shadeloom_ir::Definition)| match definition.op {
        Op::Input(slot) => Some((value, (0..2).map(|way| b.float(f32::from(way == slot))).collect())),
        _ => None,
    };
    let mut slopes = Slopes::new(program, 2, program.definitions().filter_map(seed).collect(), &[]);
    let mut rewriter = Rewriter::new(program, &b);
    rewriter.copy_with(&mut slopes);
    let outputs = [0, 1].map(|way| slopes.of(&rewriter, program.outputs[0], way));
    b.finish(&outputs)
}

#[test]
fn slopes_agree_with_finite_differences() {
    let (mut compared, mut sloping) = (0, 0);
    for seed in 0..400u32 {
        let b = Builder::default();
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(8));
        let mut generator = Generator {
            b: &b,
            random,
            values: [0, 1].map(|slot| Float::new(&b, b.input(slot, Type::Float))).into(),
        };
        let result = (generator.block(2) + generator.block(2)).value;
        let points: Vec<[f32; 2]> =
            (0..4).map(|_| [(); 2].map(|()| generator.random.random_range(-2.0..2.0))).collect();
        let program = b.finish(&[result]);
        let differentiated = with_slopes(&program);
        for (point, way) in points.into_iter().flat_map(|point| [(point, 0), (point, 1)]) {
            let difference = |step: f64| {
                let at = |shift: f64| {
                    Precise::run(
                        &program,
                        [0, 1].map(|axis| f64::from(point[axis]) + f64::from(axis == way) * shift),
                    )
                };
                (at(step) - at(-step)) / (2.0 * step)
            };
            let expected = difference(1e-6);
            // Beside a jump or a kink, 32 bits may land on its other side.
            if (difference(1e-4) - expected).abs() > 1e-4 * (1.0 + expected.abs()) {
                continue;
            }
            let ours = f64::from(f32::from_bits(
                evaluate_one(&differentiated, &point.map(f32::to_bits), &[]).unwrap()[way],
            ));
            assert!(
                (ours - expected).abs() <= 2e-4 * (1.0 + expected.abs()),
                "seed {seed} at {point:?}: {ours} and {expected}\n{program}"
            );
            compared += 1;
            sloping += usize::from(expected.abs() > 0.01);
        }
    }
    assert!(compared > 3100 && sloping > 2000, "{compared} compared, {sloping} with a slope");
}
