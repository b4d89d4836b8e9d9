//! The CPU renderer, driven through the `Renderer` interface and compared with plain scalar models.

mod coverage;
mod merging;
mod sampling;
mod support;
