//! Every back end that this processor runs gives the scalar evaluator's bits.

use shadeloom_ir::{
    BinaryOp, Bindings, Builder, Float, Int, Memory, OutOfFuel, Program, Quad, QuadResult, Site, Type,
    evaluate,
};
use shadeloom_lanes::{BATCH, Backend, Batch, GridKernel, Kernel, Scratch};
use shadeloom_random::{INPUTS, Random, Recipe, UNIFORMS};

/// What a draw binds.
struct Data {
    uniforms: Vec<u32>,
    buffers: [Vec<u32>; 2],
}

impl Data {
    fn random(random: &mut Random) -> Self {
        let uniforms = (0..UNIFORMS).map(|_| random.float().to_bits()).collect();
        Self {
            uniforms,
            buffers: [8, 70].map(|most| (0..=random.below(most)).map(|_| random.word()).collect()),
        }
    }

    fn buffers(&self) -> [&[u32]; 2] {
        [&self.buffers[0], &self.buffers[1]]
    }

    fn evaluate(&self, program: &Program, inputs: &[Quad]) -> QuadResult {
        let bindings = Bindings { inputs, uniforms: &self.uniforms, buffers: &self.buffers() };
        evaluate(program, bindings, &mut ()).expect("every loop ends")
    }
}

fn recipe(seed: u64) -> Recipe {
    let size = [4, 12, 30, 60, 200][seed as usize % 5];
    Recipe {
        size,
        derivatives: seed.is_multiple_of(2),
        discards: seed.is_multiple_of(3),
        ..Recipe::default()
    }
}

/// `SHADELOOM_SEEDS` asks for a longer run.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SHADELOOM_SEEDS").map_or(usual, |count| count.parse().expect("a number of seeds"))
}

fn check_lanes(program: &Program, data: &Data, inputs: &[Vec<Quad>], label: &str) {
    let expected: Vec<_> = inputs.iter().map(|quad| data.evaluate(program, quad)).collect();
    let mut batch = Batch::default();
    for backend in Backend::available() {
        let kernel = Kernel::new(program, backend).unwrap();
        let bound = kernel.bind(&data.uniforms, &data.buffers());
        for (inputs, expected) in inputs.chunks(BATCH / 4).zip(expected.chunks(BATCH / 4)) {
            for (quad, words) in inputs.iter().enumerate() {
                for (slot, words) in (0..).zip(words) {
                    batch.input(slot)[4 * quad..][..4].copy_from_slice(words);
                }
            }
            bound.run(&mut batch, 4 * inputs.len()).unwrap();
            for (quad, expected) in expected.iter().enumerate() {
                let output = |index: usize| batch.output(index).as_chunks::<4>().0[quad];
                let count = program.outputs.len();
                let flags = if program.discards() { output(count) } else { [0; 4] };
                let discarded = (0..4).map(|lane| u8::from(flags[lane] != 0) << lane).sum();
                let found = QuadResult { outputs: (0..count).map(output).collect(), discarded };
                assert_eq!(&found, expected, "{label}, {backend}, inputs {:x?}:\n{program}", inputs[quad]);
            }
        }
    }
}

#[test]
fn random_programs_on_lanes() {
    for seed in seeds(400) {
        let (program, random) = (shadeloom_random::program(seed, recipe(seed)), &mut Random::new(!seed));
        let data = Data::random(random);
        let mut quad = vec![[0; 4]; INPUTS as usize];
        // Long runs of equal lanes let whole vectors skip a branch.
        let steadiness = random.pick(&[1, 1, 12]);
        quad.fill_with(|| [random.float().to_bits(); 4]);
        let next_quad = |_| {
            for words in &mut quad {
                if random.one_in(steadiness) {
                    let same = random.float();
                    *words = [0; 4]
                        .map(|_| if random.one_in(steadiness) { random.float() } else { same }.to_bits());
                }
            }
            quad.clone()
        };
        let inputs: Vec<_> = (0..1 + seed as usize * 7 % 40).map(next_quad).collect();
        check_lanes(&program, &data, &inputs, &format!("seed {seed}"));
    }
}

type Planes = [Vec<u32>; 2];

fn evaluate_grid(program: &Program, data: &Data, before: &Planes, [width, height]: [usize; 2]) -> Planes {
    let mut planes = before.clone();
    for (left, top) in
        (0..height).step_by(2).flat_map(|top| (0..width).step_by(2).map(move |left| (left, top)))
    {
        let pixels = [0, 1, 2, 3].map(|lane| (left + lane % 2, top + lane / 2));
        let places = pixels.map(|(x, y)| (x < width && y < height).then_some(y * width + x));
        let centre = |coordinate: usize| (coordinate as f32 + 0.5).to_bits();
        let held = |plane: &Vec<u32>| places.map(|place| place.map_or(0, |place| plane[place]));
        let [xs, ys] = [pixels.map(|(x, _)| centre(x)), pixels.map(|(_, y)| centre(y))];
        let result = data.evaluate(program, &[xs, ys, held(&before[0]), held(&before[1])]);
        for (lane, place) in places.into_iter().enumerate() {
            if let Some(place) = place.filter(|_| result.discarded >> lane & 1 == 0) {
                planes.iter_mut().zip(&result.outputs).for_each(|(plane, quad)| plane[place] = quad[lane]);
            }
        }
    }
    planes
}

fn check_grid(program: &Program, random: &mut Random, [width, height]: [usize; 2], label: &str) {
    let data = Data::random(random);
    let before: Planes = [0; 2].map(|_| (0..width * height).map(|_| random.float().to_bits()).collect());
    let expected = evaluate_grid(program, &data, &before, [width, height]);
    let (cut, scratch) = (2 * random.below(width.div_ceil(2)) as u32, &mut Scratch::default());
    for backend in Backend::available() {
        let kernel = GridKernel::new(program, backend).unwrap();
        let bound = kernel.bind(&data.uniforms, &data.buffers(), width as u32, height as u32);
        let mut planes = before.clone();
        let [first, second] = planes.each_mut().map(|plane| plane.chunks_mut(4 * width));
        for (band, (first, second)) in (0..).zip(first.zip(second)) {
            for columns in [0..cut, cut..width as u32] {
                bound.run(scratch, 4 * band, columns, &mut [first, second]).unwrap();
            }
        }
        assert!(planes == expected, "{label}, {backend}, {width}x{height}:\n{program}");
    }
}

#[test]
fn random_programs_on_grids() {
    for seed in seeds(150) {
        let program = shadeloom_random::program(seed, Recipe { outputs: 2, ..recipe(seed) });
        let random = &mut Random::new(!seed);
        let widest = if recipe(seed).size < 30 { 300 } else { 40 };
        let size = [1 + random.below(widest), 1 + random.below(9)];
        check_grid(&program, random, size, &format!("seed {seed}"));
    }
}

#[test]
fn a_picture_wider_than_a_strip() {
    for seed in [1, 6] {
        let program = shadeloom_random::program(seed, Recipe { outputs: 2, ..recipe(seed) });
        check_grid(&program, &mut Random::new(seed), [4099, 3], "wide");
    }
}

#[test]
fn more_column_values_than_tables_hold() {
    let b = Builder::default();
    let [x, y] = [0, 1].map(|slot| Float::new(&b, b.input(slot, Type::Float)));
    let sum = (0..1500).fold(y, |sum, term| sum.mul_add(0.5, x + term as f32));
    let outputs = [sum.value, x.value];
    check_grid(&b.finish(&outputs), &mut Random::new(1), [21, 3], "many columns");
}

#[test]
fn loads_of_neighbouring_words_stop_at_the_ends_of_the_buffer() {
    for (step, start) in [(1.0, 0), (1.0, -9), (0.3, 2), (-1.0, 60), (0.0, -1), (2.0, 0)] {
        let b = Builder::default();
        let [x, y] = [0, 1].map(|slot| Float::new(&b, b.input(slot, Type::Float)));
        let index = (y.to_int() * 5 + start) + (x * step).to_int();
        let outputs = [0, 1].map(|next| b.load(Memory::Buffer(1), (index + next).value, Type::Int));
        let program = b.finish(&outputs);
        (0..8).for_each(|seed| check_grid(&program, &mut Random::new(seed), [150, 3], "neighbours"));
    }
}

#[test]
fn loads_of_squares_agree_along_any_path_and_stop_at_the_ends() {
    for seed in seeds(300) {
        let (b, random) = (Builder::default(), &mut Random::new(seed));
        let [x, y] = [0, 1].map(|slot| Float::new(&b, b.input(slot, Type::Float)));
        let stride = Int::new(&b, b.uniform(0, Type::Int)).max(i32::MAX)
            & random.pick(&[3, 5, 15, 17, 40, 40, 40, -40, i32::MAX]);
        let stride = if random.one_in(3) { stride ^ (x * 0.021).to_int() } else { stride };
        let column = x * random.pick(&[0.0, 0.3, 0.3, 0.9, 1.0, 1.1, -0.3]);
        let row = x.mul_add(random.pick(&[0.0, 0.04, -0.04, 0.12, -0.12, 0.5]), y * 1.3);
        let upper = row.to_int() * stride + column.to_int() + random.pick(&[0, 0, 200, -3]);
        let words =
            Memory::Table(b.table((0..random.pick(&[1, 17, 60, 300, 500])).map(|_| random.word()).collect()));
        let outputs = [upper, upper + stride].map(|left| {
            let [left, right] =
                [left, left + 1].map(|index| Int::new(&b, b.load(words, index.value, Type::Int)));
            (left * 3 + right).value
        });
        check_grid(&b.finish(&outputs), random, [70, 8], &format!("seed {seed}"));
    }
}

#[test]
fn integer_division_is_exact() {
    let b = Builder::default();
    let [i, j] = [0, 1].map(|slot| b.input(slot, Type::Int));
    let divisors = [j, b.int(1), b.int(3), b.int(8), b.int(-7), b.int(i32::MIN), b.int(0)];
    let outputs = divisors.map(|by| [BinaryOp::IntDiv, BinaryOp::UintDiv].map(|op| b.binary(op, i, by)));
    let (program, random) = (b.finish(outputs.as_flattened()), &mut Random::new(1));
    let mut pair = || {
        let divisor = random.word() >> random.below(32);
        let near_multiple = (random.word() / divisor.max(1) * divisor).wrapping_sub(random.below(2) as u32);
        if random.one_in(4) { [random.int() as u32, random.int() as u32] } else { [near_multiple, divisor] }
    };
    let mut quad = |_| {
        let pairs = [0; 4].map(|_| pair());
        vec![pairs.map(|pair| pair[0]), pairs.map(|pair| pair[1])]
    };
    let inputs: Vec<_> = (0..4000).map(&mut quad).collect();
    check_lanes(&program, &Data::random(random), &inputs, "division");
}

#[test]
fn regrouped_sums_keep_their_bits() {
    let b = Builder::default();
    let [x, y] = [0, 1].map(|slot| Float::new(&b, b.input(slot, Type::Float)));
    let [i, j] = [x, y].map(Float::to_bits);
    let floats = [0.0, -0.0, 3.0, -1e29, f32::MAX].map(|term| (term - x * 2.0).value);
    let ints = [(i + 7) + j, i + (j + i32::MAX), (i + 1) + (j + -1)].map(|sum| sum.value);
    let (program, random) = (b.finish(&[&floats[..], &ints].concat()), &mut Random::new(1));
    let awkward = [0.0, -0.0, 1e-45, 1.5, 0.1, f32::MAX, 0.6 * f32::MAX, f32::NEG_INFINITY];
    let inputs: Vec<_> =
        awkward.iter().map(|x| vec![[x.to_bits(); 4], [0; 4].map(|_| random.word())]).collect();
    check_lanes(&program, &Data::random(random), &inputs, "regrouping");
}

#[test]
fn one_endless_lane_runs_out_of_fuel() {
    let b = Builder::default();
    let counter = Int::new(&b, b.begin_loop(&[b.input(0, Type::Int)])[0]);
    b.exit_if(counter.equals(0).value, &[counter.value]);
    let results = b.end_loop(&[(counter - 2).value]);
    let (program, mut batch) = (b.finish(&results), Batch::default());
    for backend in Backend::available() {
        let kernel = Kernel::new(&program, backend).unwrap();
        let mut run = |lanes| {
            batch.input(0)[..5].copy_from_slice(&[2, 4, 0, 1000, 1]);
            kernel.bind(&[], &[]).run(&mut batch, lanes)
        };
        assert_eq!((run(4), run(5)), (Ok(()), Err(OutOfFuel(Site::default()))), "{backend}");
    }
}
