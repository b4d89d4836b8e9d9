//! Runs an IR [`Program`](shadeloom_ir::Program) across SIMD lanes.
//!
//! ```text
//! Program -> lower -> Graph -> plan -> Plan -> interpreter | jit
//! ```
//!
//! `lower` turns branches into masks, `plan` decides where and how often each value is computed, and an
//! engine runs the plan. No step changes a value: every engine gives what [`shadeloom_ir::evaluate`] gives.
//!
//! A [`Kernel`] takes arrays of lanes. A [`GridKernel`] fills the rows of a picture.

// Plans carry some things that only the JIT asks for.
#![cfg_attr(not(all(feature = "jit", target_arch = "x86_64")), allow(dead_code, unused_imports))]

mod backend;
mod engine;
mod graph;
mod grid;
mod interpreter;
#[cfg(all(feature = "jit", target_arch = "x86_64"))]
mod jit;
mod kernel;
mod lower;
mod plan;
mod prologue;
mod words;

pub use backend::Backend;
pub use engine::Scratch;
pub use grid::{BoundGrid, GridKernel};
pub use kernel::{BATCH, Batch, Bound, Kernel};
