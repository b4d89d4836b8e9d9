//! The debugger: traces a pixel or a vertex, finds where NaNs start, and paints variables.
//!
//! It knows no engine. It works on a [`Frame`](shadeloom_frame::Frame) whose programs were built with
//! traces, and takes its inputs from the CPU renderer as that draws, so values are the picture's own.

mod faults;
mod listing;
mod run;
mod show;
mod trace;

pub use faults::{Cause, Fault, find_faults};
pub use run::{Assignment, Number, Run};
pub use show::{Shown, Variable, Viewer};
pub use trace::{trace_pixel, trace_vertex};
