//! The scalar, structured SSA form that every shader is compiled to.
//!
//! A [`Program`] describes one invocation: one vertex or one pixel. Vectors, structs and calls are gone.
//!
//! # Where a value is computed and seen
//!
//! Constants, uniforms and inputs belong to no block and are seen everywhere. Any other value is
//! computed by its [`Statement::Let`] and seen from there to the end of that block, nested blocks
//! included. A value leaves a block only as a [`Merge`] or a [`Carried`] result. Every operation but
//! an array load is pure and cannot trap, so it may be moved to wherever its operands are seen.
//!
//! # Lanes
//!
//! Pixels run in quads: lane 0 is top left, 1 top right, 2 bottom left, 3 bottom right. A lane that
//! does not take a branch, or has left a loop, is *inactive*. It still computes each `Let` while any
//! lane of its quad is active, so derivatives have neighbours, but it stores and discards nothing.
//! A lane that is inactive on reaching an `If` or a `Loop` gets zero for their results; only a
//! derivative can see that. A discarded lane stays active.
//!
//! # Arithmetic
//!
//! [`UnaryOp`] and [`BinaryOp`] define every result, so that all CPU back ends agree bit for bit,
//! apart from which NaN they give. Denormals are kept. Passes never fuse or reorder float operations:
//! an [`Op::Fma`] is chosen once, when source is lowered. The [`Builder`] takes three liberties, as GPU
//! compilers do: `x * 0` is 0, `x + 0` is `x`, and a constant wins over NaN in a minimum or maximum.

mod arithmetic;
mod builder;
mod dead_code;
mod display;
mod evaluate;
mod fold;
pub mod maths;
mod op;
mod program;
mod rewrite;
mod typed;
mod validate;

pub use builder::{Builder, Detail};
pub use evaluate::{Bindings, Observer, OutOfFuel, Quad, QuadResult, evaluate, evaluate_one};
pub use op::{Axis, BinaryOp, Dimension, Level, Memory, Op, Sample, UnaryOp};
pub use program::{
    ArrayId, Block, Carried, Definition, LOOP_FUEL, Mark, Merge, Program, Site, Statement, TableId, Trace,
    TraceShape, Type, Value,
};
pub use rewrite::{Rewriter, Rule};
pub use typed::{Bool, Float, Int, Operand, Vector};
