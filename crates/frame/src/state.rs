/// The fixed-function settings of a draw. The default draws every primitive over what is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// How a front face's corners run, as seen in the picture.
    pub front: Winding,
    pub cull: Cull,
    /// The new depth is on the left of the comparison.
    pub depth_test: Compare,
    pub depth_write: bool,
    /// Clamp depth to 0..1 instead of clipping at the near and far planes.
    pub depth_clamp: bool,
    pub stencil: Option<Stencil>,
    /// `None` replaces the colour.
    pub blend: Option<Blend>,
    /// Which of red, green, blue and alpha are written.
    pub color_write: [bool; 4],
    pub alpha_to_coverage: bool,
}

impl Default for State {
    fn default() -> Self {
        Self {
            front: Winding::CounterClockwise,
            cull: Cull::None,
            depth_test: Compare::Always,
            depth_write: false,
            depth_clamp: false,
            stencil: None,
            blend: None,
            color_write: [true; 4],
            alpha_to_coverage: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Winding {
    Clockwise,
    CounterClockwise,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cull {
    None,
    Back,
    Front,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

/// The same for front and back faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stencil {
    /// On the left of the comparison.
    pub reference: u8,
    pub test: Compare,
    pub read_mask: u8,
    pub write_mask: u8,
    pub on_pass: StencilOperation,
    pub on_fail: StencilOperation,
    pub on_depth_fail: StencilOperation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StencilOperation {
    Keep,
    Zero,
    Replace,
    Invert,
    IncrementClamp,
    DecrementClamp,
    IncrementWrap,
    DecrementWrap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    pub color: BlendPart,
    pub alpha: BlendPart,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlendPart {
    pub source: BlendFactor,
    pub destination: BlendFactor,
    pub operation: BlendOperation,
}

impl BlendPart {
    pub const fn add(source: BlendFactor, destination: BlendFactor) -> Self {
        Self { source, destination, operation: BlendOperation::Add }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlendFactor {
    Zero,
    One,
    Source,
    OneMinusSource,
    SourceAlpha,
    OneMinusSourceAlpha,
    SourceAlphaSaturated,
    Destination,
    OneMinusDestination,
    DestinationAlpha,
    OneMinusDestinationAlpha,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlendOperation {
    Add,
    /// Source minus destination.
    Subtract,
    ReverseSubtract,
    /// Ignores the factors, like `Max`.
    Min,
    Max,
}
