//! The GPU renderer against the scalar evaluator and the CPU renderer.

mod frames;
mod programs;
mod sampling;
mod support;
