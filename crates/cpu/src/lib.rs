//! The CPU renderer: tiled rasteriser and texture sampling.
