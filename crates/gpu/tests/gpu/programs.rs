//! What programs compute, against the scalar evaluator.

use shadeloom_frame::{Draw, Format, FragmentInput, Renderer, Target};
use shadeloom_gpu::GpuRenderer;
use shadeloom_ir::{
    Axis, BinaryOp, Bindings, Builder, Float, Int, Memory, Op, Program, Rewriter, Type, UnaryOp, Value,
    evaluate,
};
use shadeloom_random::Recipe;
use shadeloom_source::{Location, Source};

use crate::support::{Pixels, Route, full_frame, pixel_centre, receive, run, with_gpu};

const SIDE: u32 = 18;

/// Discarded pixels are zero.
fn evaluated(program: &Program, uniforms: &[u32]) -> Pixels {
    let pixel = |x: u32, y: u32| {
        let mut inputs = [[0; 4]; 5];
        inputs[FragmentInput::X.slot() as usize] =
            [0, 1, 0, 1].map(|step| ((x & !1 | step) as f32 + 0.5).to_bits());
        inputs[FragmentInput::Y.slot() as usize] =
            [0, 0, 1, 1].map(|step| ((y & !1 | step) as f32 + 0.5).to_bits());
        let quad = evaluate(program, Bindings { inputs: &inputs, uniforms, buffers: &[] }, &mut ()).unwrap();
        let lane = (x % 2 + y % 2 * 2) as usize;
        let is_kept = quad.discarded >> lane & 1 == 0;
        std::array::from_fn(|channel| if is_kept { f32::from_bits(quad.outputs[channel][lane]) } else { 0.0 })
    };
    (0..SIDE * SIDE).map(|number| pixel(number % SIDE, number / SIDE)).collect()
}

/// `reach` is relative, for numbers past 1.
#[track_caller]
fn assert_evaluates(gpu: &mut GpuRenderer, what: &str, program: Program, uniforms: &[u32], reach: f32) {
    let expected = evaluated(&program, uniforms);
    let draw = Draw { uniforms: uniforms.to_vec(), ..full_frame(program) };
    for route in Route::BOTH {
        let picture = Target::new([SIDE; 2], Format::Rgba32Float);
        let found = run(gpu, &route.steps(&picture, draw.clone()), &picture).unwrap();
        for (pixel, (found, expected)) in found.iter().zip(&expected).enumerate() {
            let agree = |(a, b): (&f32, &f32)| {
                a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= reach * b.abs().max(1.0)
            };
            assert!(
                found.iter().zip(expected).all(agree),
                "{what}, {route:?}, pixel {pixel}: {found:?}, not {expected:?}"
            );
        }
    }
}

/// Every pair of uniforms, one pair for each pixel.
fn operands(b: &Builder, ty: Type, count: usize) -> [Value; 2] {
    let memory = Memory::Uniforms { first: 0, count: count as u32 };
    pixel_centre(b).map(|at| b.load(memory, at.to_int().value, ty))
}

/// A float holds half an int exactly.
fn halves(b: &Builder, int: Value) -> [Value; 2] {
    let int = Int::new(b, int);
    [int.shift_right_unsigned(16), int & 0xffff].map(|half| half.to_float().value)
}

fn showing(b: Builder, result: Value) -> Program {
    let shown = if b.type_of(result) == Type::Float { [result; 2] } else { halves(&b, b.word(result)) };
    b.finish(&[shown, shown].concat())
}

fn assert_unary(gpu: &mut GpuRenderer, op: UnaryOp, words: &[u32], reach: f32) {
    let b = Builder::default();
    let result = b.unary(op, operands(&b, op.signature().0, words.len())[0]);
    assert_evaluates(gpu, &format!("{op:?}"), showing(b, result), words, reach);
}

fn assert_binary(gpu: &mut GpuRenderer, op: BinaryOp, words: &[u32], reach: f32) {
    let b = Builder::default();
    let [left, right] = operands(&b, op.signature(Type::Int).0, words.len());
    let result = b.binary(op, left, right);
    assert_evaluates(gpu, &format!("{op:?}"), showing(b, result), words, reach);
}

#[test]
fn int_operations_give_their_defined_results() {
    use BinaryOp::*;
    let ints = [0, 1, -1, 2, -2, 7, -7, 31, 32, 33, 1000, i32::MIN, i32::MAX].map(|int| int as u32);
    with_gpu(|gpu| {
        let arithmetic =
            [IntAdd, IntSub, IntMul, IntDiv, UintDiv, IntRem, UintRem, IntMin, IntMax, UintMin, UintMax];
        let logic =
            [IntLess, UintLess, IntEqual, And, Or, Xor, ShiftLeft, ShiftRightSigned, ShiftRightUnsigned];
        arithmetic.into_iter().chain(logic).for_each(|op| assert_binary(gpu, op, &ints, 0.0));
        [UnaryOp::IntToFloat, UnaryOp::UintToFloat]
            .into_iter()
            .for_each(|op| assert_unary(gpu, op, &ints, 1e-7));
    });
}

#[test]
fn roundings_and_comparisons_give_their_defined_results() {
    use UnaryOp::*;
    let infinity = f32::INFINITY;
    let floats = [
        0.0, 0.5, -0.5, 1.5, 2.5, -2.7, 0.1, 1e-6, 2049.0, 2051.0, 65519.0, 65520.0, 3e9, -3e9, 5e9,
        infinity, -infinity,
    ];
    let floats = floats.map(f32::to_bits);
    let with_nan = [&floats[..], &[f32::NAN.to_bits()]].concat();
    with_gpu(|gpu| {
        for op in [Neg, Abs, Floor, Ceil, Trunc, Round, FloatBits, FloatToHalf, FloatToHalfTruncated] {
            assert_unary(gpu, op, &floats, 0.0);
        }
        [FloatToInt, FloatToUint].into_iter().for_each(|op| assert_unary(gpu, op, &with_nan, 0.0));
        assert_unary(gpu, HalfToFloat, &[0, 0x3c00, 0xc555, 0x7bff, 0x7c00, 0xffff_3800], 0.0);
        for op in [BinaryOp::Less, BinaryOp::LessEqual, BinaryOp::Equal, BinaryOp::NotEqual] {
            assert_binary(gpu, op, &with_nan, 0.0);
        }
    });
}

#[test]
fn transcendentals_are_near_the_cpus() {
    use UnaryOp::*;
    let floats = [0.01, 0.2, 0.5, 0.7, 0.99].map(f32::to_bits);
    with_gpu(|gpu| {
        for op in [Sqrt, Fract, InverseSqrt, Sin, Cos, Tan, Asin, Acos, Atan, Exp, Exp2, Log, Log2] {
            assert_unary(gpu, op, &floats, 1e-3);
        }
        assert_unary(gpu, Tanh, &[0.3, -2.0, 100.0, -1e30].map(f32::to_bits), 1e-3);
        [BinaryOp::Div, BinaryOp::Pow, BinaryOp::Atan2]
            .into_iter()
            .for_each(|op| assert_binary(gpu, op, &floats, 1e-3));
    });
}

/// A random program with its inputs made from the pixel's place, and its two hashes shown as floats.
fn random_program(seed: u64) -> Program {
    // A GPU leaves derivatives in divergent branches undefined.
    let recipe =
        Recipe { exact_only: true, buffers: false, derivatives: false, outputs: 2, ..Recipe::default() };
    let (source, b) = (shadeloom_random::program(seed, recipe), Builder::default());
    let mut rewriter = Rewriter::new(&source, &b);
    let [x, y] = pixel_centre(&b);
    let inputs = [x - 9.0, y - 4.0, x * y - 50.0, x - y];
    for (value, definition) in source.definitions() {
        if let Op::Input(slot) = definition.op {
            rewriter.replace(value, inputs[slot as usize].value);
        }
    }
    let outputs: Vec<_> = rewriter.copy().into_iter().flat_map(|hash| halves(&b, hash)).collect();
    b.finish(&outputs)
}

#[test]
fn random_programs_give_the_evaluators_results() {
    let uniforms = [3.0, -2.0, 0.0, 17.0, 1.0, -60.0].map(f32::to_bits);
    with_gpu(|gpu| {
        (0..16).for_each(|seed| {
            assert_evaluates(gpu, &format!("seed {seed}"), random_program(seed), &uniforms, 0.0)
        });
    });
}

#[test]
fn literals_that_naga_refuses_are_drawn() {
    let b = Builder::default();
    let column = pixel_centre(&b)[0].to_int();
    let constants = [f32::NAN, f32::INFINITY].map(|constant| b.float(constant));
    let awkward = [column / 0, column << 40].map(|int| int.to_float().value);
    let program = b.finish(&[constants, awkward].concat());
    with_gpu(|gpu| assert_evaluates(gpu, "literals", program, &[], 0.0));
}

#[test]
fn arrays_start_as_zero_and_indices_are_bounded() {
    let b = Builder::default();
    let [x, y] = pixel_centre(&b);
    let [column, row] = [x, y].map(|at| (at.to_int() - 3).value);
    let array = b.array(Type::Float, 5);
    b.store(array, column, y.value);
    let tables = [[1.0, 2.0, 3.0], [7.0, 8.0, 9.0]].map(|floats| b.table(floats.map(f32::to_bits).into()));
    let many = Memory::Uniforms { first: 3, count: 20_000 };
    let memories = [Memory::Array(array), Memory::Table(tables[0]), Memory::Table(tables[1]), many];
    let outputs = memories.map(|memory| b.load(memory, row, Type::Float));
    let uniforms: Vec<_> = (0..20_003).map(|number| (number as f32).to_bits()).collect();
    let program = b.finish(&outputs);
    with_gpu(|gpu| assert_evaluates(gpu, "memory", program, &uniforms, 0.0));
}

#[test]
fn derivatives_survive_a_neighbours_discard() {
    let b = Builder::default();
    let [x, y] = pixel_centre(&b);
    b.discard_if((x.to_int() & 3).equals(1).value);
    let outputs = [(x * x * y).derivative(Axis::X), (x * y * y).derivative(Axis::Y), x, y].map(|it| it.value);
    let program = b.finish(&outputs);
    with_gpu(|gpu| assert_evaluates(gpu, "derivatives", program, &[], 0.0));
}

/// Adds up the pixel's x until the count of turns reaches the first uniform. The loop is on line 2.
fn counting_loop() -> Program {
    let b = Builder::default();
    let source = Source::new("count.frag", "float sum;\nwhile (turns < most) {}");
    b.set_site(b.add_site(source.location(11..16)));
    let current = b.begin_loop(&[b.int(0), b.float(0.0)]);
    let (turns, sum) = (Int::new(&b, current[0]), Float::new(&b, current[1]));
    b.exit_if(turns.equals(Int::new(&b, b.uniform(0, Type::Int))).value, &current);
    let sum = b.end_loop(&[(turns + 1).value, (sum + pixel_centre(&b)[0]).value])[1];
    b.finish(&[sum; 4])
}

#[test]
fn an_endless_loop_is_an_error_with_its_line_and_spoils_no_other_picture() {
    with_gpu(|gpu| {
        let draw = full_frame(counting_loop());
        for route in Route::BOTH {
            let picture = Target::new([1024, 1024], Format::Rgba32Float);
            let turning = |turns| route.steps(&picture, Draw { uniforms: vec![turns], ..draw.clone() });
            gpu.submit(&turning(u32::MAX), None).unwrap();
            gpu.submit(&turning(1), Some(&picture)).unwrap();
            gpu.submit(&turning(3), Some(&picture)).unwrap();
            let error = receive(gpu).unwrap_err();
            let fault = &error.diagnostics()[0];
            assert_eq!((fault.code(), fault.location().map(Location::line)), ("endless-loop", Some(2)));
            assert_eq!(receive(gpu).unwrap()[1][0], 4.5);
        }
    });
}

#[test]
fn a_long_loop_runs_to_its_end_or_is_refused() {
    with_gpu(|gpu| {
        let draw = full_frame(counting_loop());
        for route in Route::BOTH {
            let picture = Target::new([2, 2], Format::Rgba32Float);
            let mut sum = |turns| {
                let draw = Draw { uniforms: vec![turns], ..draw.clone() };
                run(gpu, &route.steps(&picture, draw), &picture).map(|pixels| pixels[0][0])
            };
            assert_eq!(sum(60_000), Ok(30_000.0));
            match sum(70_000) {
                Ok(sum) => assert_eq!(sum, 35_000.0),
                Err(error) => assert!(error.to_string().contains("software GPU driver"), "{error}"),
            }
        }
    });
}

#[test]
fn what_the_device_cannot_do_is_an_error_and_it_draws_on() {
    with_gpu(|gpu| {
        let draw = Draw { uniforms: vec![2], ..full_frame(counting_loop()) };
        let [huge, small] = [1 << 20, 2].map(|width| Target::new([width, 2], Format::Rgba32Float));
        let error = run(gpu, &Route::Compute.steps(&huge, draw.clone()), &huge).unwrap_err();
        assert_eq!(error.diagnostics()[0].code(), "gpu");
        assert_eq!(run(gpu, &Route::Compute.steps(&small, draw), &small).unwrap()[0][0], 1.0);
    });
}
