//! Writes programs as naga modules, one for each stage.

mod arithmetic;
mod body;
mod fuel;
mod memory;
mod sampling;
mod stages;
mod writer;

use shadeloom_source::Diagnostic;
use wgpu::naga;

use crate::variant::Variant;

pub use stages::{TILE, compute, fragment, vertex};

/// What the stages of one variant share, and gather as they are written.
pub struct Unit<'a> {
    pub variant: &'a Variant,
    pub has_stored_uniforms: bool,
    /// Whether the driver ends long loops without a word, as lavapipe does.
    pub cuts_loops: bool,
    /// Every stage's constant tables, one after another.
    pub tables: Vec<u32>,
    /// What each number in the fault word means, counted from the draw's first.
    pub faults: Vec<Diagnostic>,
    /// The stages that write the fault word.
    pub fault_stages: wgpu::ShaderStages,
}

type Expr = naga::Handle<naga::Expression>;
