//! Seeded random programs with divergent branches, loops, arrays and derivatives, for testing back ends.
//!
//! Every loop ends, and no output depends on which NaN an operation gave.

mod generator;

use shadeloom_ir::{Builder, Program};

pub use generator::{binary_operations, unary_operations};

/// Programs read this many float inputs, float uniforms and buffers.
pub const INPUTS: u32 = 4;
pub const UNIFORMS: u32 = 6;
pub const BUFFERS: u32 = 2;

/// What a program may hold.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    /// About how many statements to make.
    pub size: usize,
    /// The outputs are ints, each a hash of many values.
    pub outputs: usize,
    pub derivatives: bool,
    pub discards: bool,
    pub buffers: bool,
    /// Keeps to operations that a GPU computes exactly, on floats that are small whole numbers.
    pub exact_only: bool,
}

impl Default for Recipe {
    fn default() -> Self {
        Self { size: 60, outputs: 4, derivatives: true, discards: true, buffers: true, exact_only: false }
    }
}

pub fn program(seed: u64, recipe: Recipe) -> Program {
    let builder = Builder::default();
    let outputs = generator::generate(&builder, Random::new(seed), recipe);
    builder.finish(&outputs)
}

/// SplitMix64.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) as u32
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.word() as usize % end
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Between 0 and 1.
    pub fn fraction(&mut self) -> f32 {
        (self.word() >> 8) as f32 / (1 << 24) as f32
    }

    /// Mostly small, and sometimes awkward.
    pub fn float(&mut self) -> f32 {
        const AWKWARD: [f32; 12] =
            [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, 1e-40, 3e9, -7e4, f32::MAX, f32::NEG_INFINITY, f32::NAN];
        if self.one_in(8) { self.pick(&AWKWARD) } else { 8.0 * self.fraction() - 4.0 }
    }

    /// Mostly small, and sometimes awkward.
    pub fn int(&mut self) -> i32 {
        match self.below(8) {
            0 => self.pick(&[i32::MIN, i32::MAX, -1, 31, 32, 1 << 16]),
            1 => self.word() as i32 >> self.below(32),
            _ => self.below(12) as i32 - 2,
        }
    }
}
