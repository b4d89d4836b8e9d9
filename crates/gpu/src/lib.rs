//! The GPU renderer: programs become naga modules, and steps become wgpu commands.
//!
//! Integer arithmetic, conversions, indices and arrays give the results that the IR defines. Float
//! arithmetic, transcendentals and filtering are the device's own, as they are in an engine.

mod analysis;
mod convert;
mod device;
mod emit;
mod encode;
mod pipelines;
mod read_back;
mod renderer;
mod resources;
mod variant;

pub use device::silence_wayland;
pub use pipelines::{GPU_ARRAY_WORDS, SOFTWARE_NESTING};
pub use renderer::GpuRenderer;
