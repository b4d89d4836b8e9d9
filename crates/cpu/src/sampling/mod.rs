//! Turns texture reads into arithmetic and buffer loads, specialised for the sampler and the format.
//!
//! Sizes are read from a header buffer. They are the same for a whole draw, so a kernel works out all
//! that follows from them once.

mod cube;
mod detail;
mod filter;
mod layout;

pub(crate) use cube::beyond_edge;
pub(crate) use layout::Layout;
use rustc_hash::FxHashMap;
use shadeloom_frame::{Binding, Filter, Format, Image, Sampler, Wrap};
use shadeloom_ir::{Builder, Dimension, Int, Memory, Op, Rewriter, Rule, Site, Type, Value};

/// A texture's header, then a plane for each word that a texel can have.
pub(crate) const BUFFERS_PER_TEXTURE: usize = 5;

/// All that compiled code assumes of a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextureKind {
    pub format: Format,
    pub sampler: Sampler,
    pub border: Border,
    has_levels: bool,
}

/// What surrounds each layer, so that a bilinear read finds its neighbours side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Border {
    None,
    /// The opposite edge.
    Repeat,
    /// The adjoining faces.
    Cube,
}

impl TextureKind {
    pub fn of(&Binding { ref image, sampler }: &Binding) -> Self {
        let (format, dimension, levels) = match image {
            Image::Texture(texture) => (texture.format(), texture.dimension(), texture.levels().len()),
            Image::Target(target) => {
                (target.shape().format, target.shape().dimension, target.shape().levels as usize)
            }
        };
        let border = match dimension {
            Dimension::Cube | Dimension::CubeArray => Border::Cube,
            _ if sampler.wrap == Wrap::Repeat && sampler.filter == Filter::Linear => Border::Repeat,
            _ => Border::None,
        };
        let srgb = sampler.srgb && format == Format::Rgba8;
        Self { format, sampler: Sampler { srgb, ..sampler }, border, has_levels: levels > 1 }
    }
}

/// The rule that replaces samples and texture sizes.
pub(crate) struct Sampling<'a> {
    kinds: &'a [TextureKind],
    colors: FxHashMap<Value, [Value; 4]>,
}

impl<'a> Sampling<'a> {
    pub fn new(kinds: &'a [TextureKind]) -> Self {
        Self { kinds, colors: FxHashMap::default() }
    }
}

impl Rule for Sampling<'_> {
    fn value(&mut self, rewriter: &mut Rewriter<'_>, value: Value) -> Option<Value> {
        let builder = rewriter.builder;
        let texture =
            |slot: u32, dimension| Texture { builder, slot, dimension, kind: self.kinds[slot as usize] };
        match &rewriter.source[value].op {
            op @ Op::Sample(_) => {
                let Op::Sample(sample) = rewriter.translate(op) else { return None };
                // A debugger must not blame the user's line for the sampler's own arithmetic.
                builder.set_site(Site::default());
                let color = texture(sample.slot, sample.dimension).sample(&sample).values();
                self.colors.insert(value, color);
                Some(color[0])
            }
            Op::Channel(texel, channel) => Some(self.colors[texel][usize::from(*channel)]),
            &Op::TextureSize { slot, dimension, axis } => {
                Some(texture(slot, dimension).size_along(axis.into()).value)
            }
            _ => None,
        }
    }
}

/// A bound texture, as the program being built sees it.
#[derive(Clone, Copy)]
struct Texture<'b> {
    builder: &'b Builder,
    slot: u32,
    dimension: Dimension,
    kind: TextureKind,
}

impl<'b> Texture<'b> {
    fn int(&self, value: i32) -> Int<'b> {
        Int::constant(self.builder, value)
    }

    fn load(&self, buffer: usize, index: Int<'b>) -> Int<'b> {
        let memory = Memory::Buffer(self.slot * BUFFERS_PER_TEXTURE as u32 + buffer as u32);
        Int::new(self.builder, self.builder.load(memory, index.value, Type::Int))
    }

    fn header(&self, place: i32) -> Int<'b> {
        self.load(0, self.int(place))
    }

    /// As for [`Op::TextureSize`], which counts whole cubes.
    fn size_along(&self, axis: i32) -> Int<'b> {
        let counts_cubes = axis == layout::LAYERS && self.kind.border == Border::Cube;
        if counts_cubes { self.header(axis) / 6 } else { self.header(axis) }
    }

    /// How many coordinates are filtered.
    fn axes(&self) -> usize {
        if self.dimension == Dimension::D3 { 3 } else { 2 }
    }
}
