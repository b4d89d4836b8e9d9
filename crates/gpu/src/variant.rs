//! What a pipeline reads, and the facts about a draw that are compiled into its shaders.

use shadeloom_frame::{
    Attribute, Binding, Cull, Dimension, Draw, Filter, Format, Geometry, Image, Pass, Pipeline, Sampler,
    State, Stencil, Topology, VertexInput, Winding,
};
use shadeloom_ir::Op;

use crate::analysis::{self, NeighbourRead};
use crate::convert;

/// Where each resource sits in a draw's one bind group.
pub mod binding {
    pub const UNIFORMS: u32 = 0;
    pub const TABLES: u32 = 1;
    pub const INSTANCES: u32 = 2;
    pub const FAULT: u32 = 3;
    pub const PICTURE: u32 = 4;

    /// `place` is in [`Variant::slots`](super::Variant::slots), as for `sampler`.
    pub fn texture(place: usize) -> u32 {
        5 + 2 * place as u32
    }

    pub fn sampler(place: usize) -> u32 {
        texture(place) + 1
    }
}

/// The renderer's own uniform words, which come before the draw's.
pub mod header {
    /// Left, top, right and bottom of the pixels that may be drawn.
    pub const REGION: u32 = 0;
    /// What the draw's first loop writes to the fault word if it runs out of fuel.
    pub const FIRST_FAULT: u32 = 4;
    /// The number 2, where a compiler cannot see it.
    pub const TWO: u32 = 5;
    pub const WORDS: u32 = 8;
}

/// The same for every draw with one pipeline.
pub struct Reads {
    pub attributes: Vec<Attribute>,
    pub instances: bool,
    pub slots: Vec<u32>,
    pub discards: bool,
    /// Found for full-frame pipelines only.
    neighbours: Vec<NeighbourRead>,
}

impl Reads {
    pub fn of(pipeline: &Pipeline) -> Self {
        let (mut attributes, mut instances, mut slots) = (Vec::new(), false, Vec::new());
        for (slot, _) in pipeline.vertex.iter().flat_map(|vertex| vertex.inputs()) {
            match VertexInput::from_slot(slot) {
                VertexInput::Attribute(attribute, _) => attributes.push(attribute),
                VertexInput::Instance(_) => instances = true,
                VertexInput::VertexIndex | VertexInput::InstanceIndex => {}
            }
        }
        for definition in pipeline.vertex.iter().chain([&pipeline.fragment]).flat_map(|stage| &stage.values) {
            match &definition.op {
                Op::Sample(sample) => slots.push(sample.slot),
                Op::TextureSize { slot, .. } => slots.push(*slot),
                _ => {}
            }
        }
        attributes.sort();
        attributes.dedup();
        slots.sort_unstable();
        slots.dedup();
        let neighbours = match pipeline.vertex {
            Some(_) => Vec::new(),
            None => analysis::neighbour_reads(&pipeline.fragment),
        };
        Self { attributes, instances, slots, discards: pipeline.fragment.discards(), neighbours }
    }
}

/// How one texture is bound.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub number: u32,
    pub dimension: Dimension,
    pub is_depth: bool,
    pub is_multisampled: bool,
    pub is_filtered: bool,
    pub is_anisotropic: bool,
    /// Whether the level or the gradients can change what is read.
    pub has_levels: bool,
    /// The first place with an equal sampler. Devices allow far fewer samplers than textures.
    pub sampler_place: usize,
}

/// One compiled form of a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// Run as a compute shader, which on some cards is many times faster than a fragment shader.
    pub is_compute: bool,
    pub color: Option<Format>,
    pub depth: Option<Format>,
    pub samples: u32,
    pub state: State,
    pub topology: Topology,
    /// The attributes that are read and that the mesh has, with their widths.
    pub streams: Vec<(Attribute, usize)>,
    pub instance_floats: u32,
    /// The header included, in whole vectors of four.
    pub uniform_words: u32,
    pub slots: Vec<Slot>,
}

impl Variant {
    pub fn of(pass: &Pass, draw: &Draw, reads: &Reads, has_quads: bool) -> Self {
        let [color, depth] =
            [&pass.color, &pass.depth].map(|found| found.as_ref().map(|it| *it.target.shape()));
        let stencil = draw.state.stencil.map(|stencil| Stencil { reference: 0, ..stencil });
        let mut variant = Self {
            is_compute: false,
            color: color.map(|shape| shape.format),
            depth: depth.map(|shape| shape.format),
            samples: color.or(depth).map_or(1, |shape| shape.samples),
            state: State { stencil, ..draw.state },
            topology: Topology::Triangles,
            streams: Vec::new(),
            instance_floats: 0,
            uniform_words: uniform_words(draw),
            slots: slots(&reads.slots, &draw.textures),
        };
        match &draw.geometry {
            Geometry::FullFrame => {
                variant.state.front = Winding::CounterClockwise;
                variant.is_compute = pass.draws.len() == 1 && variant.suits_compute(reads, has_quads);
            }
            Geometry::Mesh { mesh, instances } => {
                let streams = reads.attributes.iter().filter_map(|&attribute| mesh.stream(attribute));
                variant.streams = streams.map(|stream| (stream.attribute, stream.width)).collect();
                variant.topology = mesh.topology();
                if reads.instances {
                    variant.instance_floats = instances.data.len() as u32 / instances.count.max(1);
                }
            }
        }
        variant
    }

    fn suits_compute(&self, reads: &Reads, has_quads: bool) -> bool {
        let is_possible = |read: &NeighbourRead| {
            read.slot.is_some_and(|slot| !self.slot(slot).1.has_levels) || (has_quads && !read.is_divergent)
        };
        let State { blend, color_write, cull, .. } = self.state;
        (self.color.is_some() && self.depth.is_none() && self.samples == 1)
            && (blend.is_none() && color_write == [true; 4] && cull != Cull::Front)
            && reads.neighbours.iter().all(is_possible)
    }

    /// A slot that the programs read, with its place.
    pub fn slot(&self, number: u32) -> (usize, &Slot) {
        let place = self.slots.partition_point(|slot| slot.number < number);
        (place, &self.slots[place])
    }

    /// Whether the uniforms are too many for a uniform buffer.
    pub fn has_stored_uniforms(&self, limits: &wgpu::Limits) -> bool {
        4 * u64::from(self.uniform_words) > limits.max_uniform_buffer_binding_size
    }
}

pub fn uniform_words(draw: &Draw) -> u32 {
    header::WORDS + (draw.uniforms.len() as u32).next_multiple_of(4)
}

/// The part of a sampler that a wgpu sampler holds. The view decides on sRGB.
pub fn without_srgb(sampler: Sampler) -> Sampler {
    Sampler { srgb: false, ..sampler }
}

fn slots(numbers: &[u32], bindings: &[Binding]) -> Vec<Slot> {
    let sampler_of = |number: u32| without_srgb(bindings[number as usize].sampler);
    let slot = |&number: &u32| {
        let (dimension, format, levels, samples) = match &bindings[number as usize].image {
            Image::Texture(texture) => {
                (texture.dimension(), texture.format(), texture.levels().len() as u32, 1)
            }
            Image::Target(target) => {
                let shape = target.shape();
                (shape.dimension, shape.format, shape.levels, shape.samples)
            }
        };
        let sampler = sampler_of(number);
        Slot {
            number,
            dimension,
            is_depth: format.is_depth(),
            is_multisampled: samples > 1,
            is_filtered: sampler.filter == Filter::Linear || sampler.mipmaps == Some(Filter::Linear),
            is_anisotropic: convert::is_anisotropic(sampler),
            has_levels: (levels > 1 && sampler.mipmaps.is_some()) || convert::is_anisotropic(sampler),
            sampler_place: numbers.iter().take_while(|&&other| sampler_of(other) != sampler).count(),
        }
    };
    numbers.iter().map(slot).collect()
}
