//! The GPU renderer, on wgpu.
