//! Source files, locations and diagnostics.
//!
//! A [`Diagnostic`] owns the text it points at, so it can be shown anywhere with no other context.

mod diagnostic;
mod limit;
mod paths;
mod source;
mod workers;

pub use diagnostic::{Diagnostic, Error, Result, Severity, nearest, on_one_line};
pub use limit::Limit;
pub use paths::{ending, find_file, tidy};
pub use source::{Location, SCENE_BYTES, SHADER_BYTES, SHADER_ENDINGS, Source, read_bytes};
pub use workers::{DEEP_STACK_BYTES, set_worker_count, with_deep_stack};
