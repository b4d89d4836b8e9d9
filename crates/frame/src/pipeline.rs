use std::cell::RefCell;

use shadeloom_ir::{Builder, Detail, Op, Program, Rewriter, Type, Value};

use crate::{Attribute, Id};

/// What an [`Op::Input`] slot means in a vertex program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VertexInput {
    /// An int.
    VertexIndex,
    /// An int.
    InstanceIndex,
    /// One component. See [`Mesh::get`](crate::Mesh::get) for what a mesh lacks.
    Attribute(Attribute, u8),
    /// One of the instance's floats.
    Instance(u32),
}

const NAMED_ATTRIBUTES: [Attribute; 6] = [
    Attribute::Position,
    Attribute::Normal,
    Attribute::Tangent,
    Attribute::Color,
    Attribute::Uv,
    Attribute::Uv2,
];
const FIRST_ATTRIBUTE_SLOT: u32 = 2;
const FIRST_INSTANCE_SLOT: u32 = FIRST_ATTRIBUTE_SLOT + 4 * (NAMED_ATTRIBUTES.len() as u32 + 32);

impl VertexInput {
    pub fn slot(self) -> u32 {
        match self {
            Self::VertexIndex => 0,
            Self::InstanceIndex => 1,
            Self::Attribute(attribute, component) => {
                let number = match attribute {
                    Attribute::Custom(number) => NAMED_ATTRIBUTES.len() + usize::from(number),
                    named => NAMED_ATTRIBUTES.iter().take_while(|&&other| other != named).count(),
                };
                FIRST_ATTRIBUTE_SLOT + 4 * number as u32 + u32::from(component)
            }
            Self::Instance(word) => FIRST_INSTANCE_SLOT + word,
        }
    }

    pub fn from_slot(slot: u32) -> Self {
        match slot {
            0 => Self::VertexIndex,
            1 => Self::InstanceIndex,
            FIRST_INSTANCE_SLOT.. => Self::Instance(slot - FIRST_INSTANCE_SLOT),
            _ => {
                let number = (slot - FIRST_ATTRIBUTE_SLOT) as usize / 4;
                let custom = || Attribute::Custom((number - NAMED_ATTRIBUTES.len()) as u8);
                let attribute = NAMED_ATTRIBUTES.get(number).copied().unwrap_or_else(custom);
                Self::Attribute(attribute, ((slot - FIRST_ATTRIBUTE_SLOT) % 4) as u8)
            }
        }
    }

    pub fn read(self, builder: &Builder) -> Value {
        let is_index = matches!(self, Self::VertexIndex | Self::InstanceIndex);
        builder.input(self.slot(), if is_index { Type::Int } else { Type::Float })
    }

    /// The first `N` components of an attribute.
    pub fn attribute<const N: usize>(builder: &Builder, attribute: Attribute) -> [Value; N] {
        std::array::from_fn(|component| Self::Attribute(attribute, component as u8).read(builder))
    }
}

/// What an [`Op::Input`] slot means in a fragment program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FragmentInput {
    /// The pixel's centre within the attachment, like `Y`.
    X,
    Y,
    Depth,
    /// One over clip-space w.
    InverseW,
    /// The int 1 or 0.
    FrontFacing,
    Varying(u32),
}

impl FragmentInput {
    const FIXED: [Self; 5] = [Self::X, Self::Y, Self::Depth, Self::InverseW, Self::FrontFacing];

    pub fn slot(self) -> u32 {
        match self {
            Self::Varying(number) => Self::FIXED.len() as u32 + number,
            fixed => Self::FIXED.iter().take_while(|&&other| other != fixed).count() as u32,
        }
    }

    pub fn from_slot(slot: u32) -> Self {
        Self::FIXED
            .get(slot as usize)
            .copied()
            .unwrap_or_else(|| Self::Varying(slot - Self::FIXED.len() as u32))
    }

    /// A float, but a `Bool` for `FrontFacing`. Varyings come from [`PipelineBuilder::carry`].
    pub fn read(self, builder: &Builder) -> Value {
        builder.input(self.slot(), if self == Self::FrontFacing { Type::Bool } else { Type::Float })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interpolation {
    Perspective,
    /// Linear across the picture.
    Screen,
    /// The only kind that can carry an int.
    Flat,
}

/// The programs of a draw.
#[derive(Debug)]
pub struct Pipeline {
    id: Id,
    /// Outputs the clip position's x, y, z and w, then the varyings. `None` for a full-frame draw.
    pub vertex: Option<Program>,
    pub varyings: Vec<Interpolation>,
    /// Outputs red, green, blue and alpha, and as a fifth value the depth if it sets one.
    pub fragment: Program,
}

impl Pipeline {
    pub fn full_frame(fragment: Program) -> Self {
        Self::new(None, Vec::new(), fragment)
    }

    pub fn new(vertex: Option<Program>, varyings: Vec<Interpolation>, fragment: Program) -> Self {
        Self { id: Id::unique(), vertex, varyings, fragment }
    }

    pub fn id(&self) -> Id {
        self.id
    }

    pub fn has_same_programs(&self, other: &Self) -> bool {
        self.fragment == other.fragment && self.vertex == other.vertex && self.varyings == other.varyings
    }

    pub fn writes_depth(&self) -> bool {
        self.fragment.outputs.len() > 4
    }
}

/// Builds a vertex and a fragment program side by side.
pub struct PipelineBuilder {
    pub vertex: Builder,
    pub fragment: Builder,
    varyings: RefCell<Vec<(Value, Interpolation)>>,
}

impl PipelineBuilder {
    pub fn new(detail: Detail) -> Self {
        Self { vertex: Builder::new(detail), fragment: Builder::new(detail), varyings: RefCell::default() }
    }

    /// Makes values of the vertex program seen in the fragment program. Those never read cost nothing.
    pub fn carry(&self, values: &[Value], interpolation: Interpolation) -> Vec<Value> {
        values.iter().map(|&value| self.carry_one(value, interpolation)).collect()
    }

    fn carry_one(&self, value: Value, interpolation: Interpolation) -> Value {
        let ty = self.vertex.type_of(value);
        if let same_everywhere @ (Op::Const(_) | Op::Uniform(_) | Op::Unset) = self.vertex.op_of(value) {
            return self.fragment.emit(same_everywhere, ty);
        }
        let varying = (value, if ty == Type::Float { interpolation } else { Interpolation::Flat });
        let mut varyings = self.varyings.borrow_mut();
        let number = varyings.iter().position(|&known| known == varying).unwrap_or_else(|| {
            varyings.push(varying);
            varyings.len() - 1
        });
        self.fragment.input(FragmentInput::Varying(number as u32).slot(), ty)
    }

    /// `outputs` are as for [`Pipeline::fragment`].
    pub fn finish(self, clip_position: [Value; 4], outputs: &[Value]) -> Pipeline {
        let detail = self.fragment.detail();
        let fragment = self.fragment.finish(outputs);
        let offered = self.varyings.into_inner();
        let renumbered = Builder::new(detail);
        let mut rewriter = Rewriter::new(&fragment, &renumbered);
        let (mut vertex_outputs, mut varyings) = (clip_position.to_vec(), Vec::new());
        for (value, definition) in fragment.definitions() {
            if let Op::Input(slot) = definition.op
                && let FragmentInput::Varying(number) = FragmentInput::from_slot(slot)
            {
                let slot = FragmentInput::Varying(varyings.len() as u32).slot();
                rewriter.replace(value, renumbered.input(slot, definition.ty));
                vertex_outputs.push(offered[number as usize].0);
                varyings.push(offered[number as usize].1);
            }
        }
        let outputs = rewriter.copy();
        Pipeline::new(Some(self.vertex.finish(&vertex_outputs)), varyings, renumbered.finish(&outputs))
    }
}
