//! Turns a checked shader into IR, by running it on symbolic values.
//!
//! Every shader value is a flat list of scalars. Matrices go column by column, and a sampler is one
//! constant int, its texture slot. Calls are inlined, a branch whose condition is known is never
//! lowered, and short counted loops are unrolled. This is the one place where multiply-adds are fused:
//! within one source expression, and where `rounding` allows.
//!
//! Code from a built-in source gets no sites or traces.

mod branch;
mod effects;
mod expression;
mod intrinsic;
mod invocation;
mod loops;
mod operator;
mod parameter;
mod place;
mod rounding;
mod slots;
mod statement;
mod survey;
mod trace;
mod types;

use shadeloom_source::{Diagnostic, Limit};

pub use invocation::{Bind, Invocation, Stage};
pub use parameter::{default_words, parameter, settings_to_words};
pub use survey::Usage;
pub use types::{convert, dimension, ir_types, scalars};

pub const INLINED_SIZE: Limit = Limit::new("expressions in a shader once its calls are inlined", 1 << 23);
pub const OPERATIONS: Limit = Limit::new("operations in a compiled shader", 1 << 19);
pub const INLINED_NESTING: Limit = Limit::new("levels of nesting once calls are inlined", 4096);
pub const VARIABLE_SIZE: Limit = Limit::new("numbers in one variable", 1 << 16);
pub const ARRAY_MEMORY: Limit = Limit::new("numbers in the arrays of one pixel or vertex", 1 << 17);

type Values = smallvec::SmallVec<shadeloom_ir::Value, 4>;
type Result<T = ()> = std::result::Result<T, Diagnostic>;
