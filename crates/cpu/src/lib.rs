//! The CPU renderer: a binned rasteriser that feeds SIMD kernels.
//!
//! A target is cut into bands of rows, and one thread draws all of a band, in order. So the picture
//! never depends on the number of threads. Texture sampling, blending and pixel formats are written
//! against the IR builder and compiled with each shader.

mod copy;
mod full_frame;
mod images;
mod kernels;
mod pixel;
mod raster;
mod renderer;
mod sampling;
mod storage;
mod tasks;
mod vertices;
mod watch;

pub use renderer::CpuRenderer;
pub use watch::{Fragments, Listener, ShadedQuad, Watched, Watcher};
