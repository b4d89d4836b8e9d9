//! Engine-neutral meshes, textures, draws and passes: what an engine asks of a [`Renderer`].
//!
//! Conventions are WebGPU's. Clip space has y up and z from 0 to w. Pixel (0, 0) is at the top left,
//! with its centre at (0.5, 0.5). Texture coordinate v = 0 is the first row, both in memory and in a
//! target. A flat varying comes from a primitive's first vertex.

pub mod marks;
mod mesh;
mod pass;
mod pipeline;
mod renderer;
pub mod srgb;
mod state;
mod subjects;
mod target;
mod texture;

pub use mesh::{Attribute, Bounds, Mesh, Stream, Topology, VERTICES};
pub use pass::{Attachment, Binding, Draw, Frame, Geometry, Image, Instances, Pass, Rect, Step, Subject};
pub use pipeline::{FragmentInput, Interpolation, Pipeline, PipelineBuilder, VertexInput};
pub use renderer::{Picture, Renderer};
pub use shadeloom_ir::Dimension;
pub use state::{
    Blend, BlendFactor, BlendOperation, BlendPart, Compare, Cull, State, Stencil, StencilOperation, Winding,
};
pub use target::{Target, TargetShape};
pub use texture::{Filter, Format, Id, Sampler, TEXTURE_SIDE, TEXTURE_TEXELS, Texture, Wrap};
