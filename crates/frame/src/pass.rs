use std::sync::Arc;

use shadeloom_source::Location;

use crate::{Bounds, Mesh, Pipeline, Sampler, State, Target, Texture};

/// The work for one picture.
#[derive(Clone, Debug)]
pub struct Frame {
    pub steps: Vec<Step>,
    /// Holds the picture once the steps have run.
    pub picture: Target,
}

#[derive(Clone, Debug)]
pub enum Step {
    Pass(Pass),
    /// Between equal sizes and formats. Several samples become one: colours by their mean, depths by
    /// the first sample.
    Copy {
        from: Attachment,
        to: Attachment,
    },
}

/// One level of one layer of a target.
#[derive(Clone, Debug)]
pub struct Attachment {
    pub target: Target,
    pub level: u32,
    pub layer: u32,
}

impl Attachment {
    pub fn size(&self) -> [u32; 2] {
        self.target.shape().level_size(self.level)
    }
}

impl From<&Target> for Attachment {
    fn from(target: &Target) -> Self {
        Self { target: target.clone(), level: 0, layer: 0 }
    }
}

/// Draws, in order, into a colour attachment, a depth attachment, or both of one size. None of them
/// may sample a target that the pass draws to.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    pub label: &'static str,
    pub color: Option<Attachment>,
    /// `None` keeps what the attachment held.
    pub clear_color: Option<[f32; 4]>,
    pub depth: Option<Attachment>,
    /// Also sets the stencil to zero.
    pub clear_depth: Option<f32>,
    pub draws: Vec<Draw>,
}

impl Pass {
    /// One draw over all of `color`.
    pub fn single(label: &'static str, color: impl Into<Attachment>, draw: Draw) -> Self {
        Self { label, color: Some(color.into()), draws: vec![draw], ..Self::default() }
    }

    pub fn size(&self) -> [u32; 2] {
        self.color.as_ref().or(self.depth.as_ref()).map_or([0, 0], Attachment::size)
    }
}

#[derive(Clone, Debug)]
pub struct Draw {
    /// Renderers compile it once for each state and kind of binding, so keep it from frame to frame.
    pub pipeline: Arc<Pipeline>,
    pub geometry: Geometry,
    pub state: State,
    /// The words that both programs read as uniforms.
    pub uniforms: Vec<u32>,
    /// By slot. Each has the dimension that the programs sample it with.
    pub textures: Vec<Binding>,
    /// Where clip space lands, inside the attachment. `None` is all of it.
    pub viewport: Option<Rect>,
    pub scissor: Option<Rect>,
    /// Set where a user's shader is drawn as the picture shows it, and not for shadows, depth
    /// prepasses, intermediate buffers or the engine's own effects.
    pub subject: Option<Arc<Subject>>,
}

impl Draw {
    pub fn new(pipeline: Arc<Pipeline>, geometry: Geometry) -> Self {
        let (uniforms, textures) = (Vec::new(), Vec::new());
        Self {
            pipeline,
            geometry,
            state: State::default(),
            uniforms,
            textures,
            viewport: None,
            scissor: None,
            subject: None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Geometry {
    /// Every pixel of the viewport, front facing, at depth 0 and with w = 1. For a pipeline with no
    /// vertex program.
    FullFrame,
    Mesh {
        mesh: Arc<Mesh>,
        instances: Instances,
    },
}

#[derive(Clone, Debug)]
pub struct Instances {
    pub count: u32,
    /// Equally many floats for each instance, read as [`VertexInput::Instance`](crate::VertexInput).
    pub data: Arc<[f32]>,
}

impl From<Arc<Mesh>> for Geometry {
    fn from(mesh: Arc<Mesh>) -> Self {
        Self::Mesh { mesh, instances: Instances { count: 1, data: Arc::default() } }
    }
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub image: Image,
    pub sampler: Sampler,
}

#[derive(Clone, Debug)]
pub enum Image {
    Texture(Arc<Texture>),
    Target(Target),
}

/// In pixels, from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// What the user would call the thing that a draw shows. Renderers ignore it.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    /// A node's path, or the shader's file name.
    pub name: String,
    /// Where a scene file declares it.
    pub location: Option<Location>,
    /// The box, in the mesh's space, outside which the engine takes it to have nothing.
    pub cull_box: Option<Bounds>,
    /// Where the mesh stands, in a scene that can hold several.
    pub to_world: glam::Affine3A,
    /// Whether the mesh's space is left-handed, as Unity's is.
    pub left_handed: bool,
    /// Whether V runs from the bottom of an image to its top, as in Unity and OpenGL.
    pub v_runs_up: bool,
}
