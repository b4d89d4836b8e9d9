//! The box that a displaced mesh stays in over a stretch of time.

mod enclose;
mod interval;

use std::ops::RangeInclusive;

use glam::Vec3;
use rayon::prelude::*;
use shadeloom_cpu::CpuRenderer;
use shadeloom_frame::{Binding, Bounds, Draw, Format, Geometry, Image, Instances, Mesh, VertexInput, marks};
use shadeloom_ir::{Builder, Float, Op, Program, Rewriter, Type};
use shadeloom_source::Result;

use crate::relink::vertex_mark;
use enclose::{Enclosure, Surroundings, TextureFacts};
use interval::Interval;

/// An enclosure within this share of the sampled box's size is not worth tightening.
const SLACK: f32 = 0.01;
/// Interval operations for the whole mesh: about a second on one core.
const WORK: usize = 40_000_000;
/// Positions held at once while sampling.
const POSITIONS_AT_ONCE: usize = 1 << 20;

/// A mesh and the program that places its vertices at any time.
pub struct Motion<'a> {
    draw: &'a Draw,
    mesh: &'a Mesh,
    instances: &'a Instances,
    /// Floats for each instance. `program` reads the time and the instance's number from the two after them.
    stride: usize,
    program: Program,
}

impl<'a> Motion<'a> {
    /// `None` unless the draw shows a mesh in 3D.
    pub fn of(draw: &'a Draw) -> Option<Self> {
        let (Geometry::Mesh { mesh, instances }, Some(vertex)) = (&draw.geometry, &draw.pipeline.vertex)
        else {
            return None;
        };
        let position = vertex.mark(marks::POSITION)?;
        let stride = instances.data.len().checked_div(instances.count as usize)?;
        let b = Builder::default();
        let [time, number] = [0, 1].map(|extra| VertexInput::Instance((stride + extra) as u32).read(&b));
        let mut rewriter = Rewriter::new(vertex, &b);
        vertex.mark(marks::TIME).into_iter().flatten().for_each(|&marked| rewriter.replace(marked, time));
        for (value, _) in
            vertex.definitions().filter(|(_, found)| found.op == Op::Input(VertexInput::InstanceIndex.slot()))
        {
            rewriter.replace(value, Float::new(&b, number).to_int().value);
        }
        rewriter.copy();
        let outputs = rewriter.get_all(position);
        Some(Self { draw, mesh, instances, stride, program: b.finish(&outputs) })
    }

    fn reads(&self, input: VertexInput) -> bool {
        self.program.inputs().any(|(slot, _)| slot == input.slot())
    }

    pub fn moves_vertices(&self) -> bool {
        crate::surface::moves_vertices(&self.program)
    }

    /// Whether another draw of the same pipeline gives the program the same numbers.
    pub fn reads_the_same_uniforms(&self, other: &Self) -> bool {
        self.program.values.iter().all(|definition| match definition.op {
            Op::Uniform(slot) => self.draw.uniforms[slot as usize] == other.draw.uniforms[slot as usize],
            _ => true,
        })
    }

    /// The time that the draw's shader sees, which its engine may have wrapped.
    pub fn shader_time(&self) -> Option<f32> {
        let time =
            shadeloom_ir::evaluate_one(&vertex_mark(self.draw, marks::TIME)?, &[], &self.draw.uniforms)
                .ok()?;
        time.first().copied().map(f32::from_bits)
    }

    /// How many instances can differ in shape.
    fn distinct_instances(&self) -> usize {
        let own_words = (0..self.stride as u32).chain([self.stride as u32 + 1]);
        if own_words.map(VertexInput::Instance).any(|word| self.reads(word)) {
            self.instances.count as usize
        } else {
            1
        }
    }

    fn instance_words(&self, instance: usize, time: f32) -> impl Iterator<Item = f32> {
        self.instances.data[instance * self.stride..][..self.stride]
            .iter()
            .copied()
            .chain([time, instance as f32])
    }

    /// The position of each vertex of each distinct instance, at each of `times`.
    pub fn positions(&self, cpu: &mut CpuRenderer, times: &[f32]) -> Result<Vec<Vec3>> {
        let count = self.distinct_instances();
        let data = times
            .iter()
            .flat_map(|&time| (0..count).flat_map(move |instance| self.instance_words(instance, time)));
        let mut draw = self.draw.clone();
        if let Geometry::Mesh { instances, .. } = &mut draw.geometry {
            *instances = Instances { count: (count * times.len()) as u32, data: data.collect() };
        }
        Ok(bytemuck::pod_collect_to_vec(&cpu.run_vertices(&self.program, &draw)?))
    }

    /// The box round the vertices at up to `most_times` times, fewer for a large mesh.
    pub fn sampled(
        &self,
        cpu: &mut CpuRenderer,
        over: &RangeInclusive<f32>,
        most_times: usize,
    ) -> Result<Bounds> {
        let vertices = (self.mesh.vertex_count() * self.distinct_instances()).max(1);
        let is_moving = self.reads(VertexInput::Instance(self.stride as u32)) && over.start() < over.end();
        let count = if is_moving { (most_times * 4096 / vertices).clamp(8, most_times) } else { 1 };
        // Golden-ratio steps never fall in step with a wave's period. Squaring favours the early times,
        // where an effect that dies away is.
        let share = |step: usize| {
            (step as f64 * 0.618_033_988_749_895).fract().powi(1 + (step % 2) as i32 * 3) as f32
        };
        let inner = (0..count).map(|step| over.start() + share(step) * (over.end() - over.start()));
        let times: Vec<_> = inner.chain([*over.end()]).collect();
        times.chunks((POSITIONS_AT_ONCE / vertices).max(1)).try_fold(Bounds::EMPTY, |bounds, times| {
            Ok(bounds.union(
                self.positions(cpu, times)?.into_iter().filter(|position| position.is_finite()).collect(),
            ))
        })
    }

    /// A box that holds every vertex at every time, if interval arithmetic can find one. `sampled` only
    /// tells it where to stop tightening.
    pub fn guaranteed(&self, over: &RangeInclusive<f32>, sampled: Bounds) -> Option<Bounds> {
        let textures: Vec<_> = self.draw.textures.iter().map(texture_facts).collect();
        let surroundings = Surroundings { uniforms: &self.draw.uniforms, textures: &textures };
        let count = self.mesh.vertex_count() * self.distinct_instances();
        let work = (WORK / count.max(32)).max(64 * self.program.values.len());
        let enclose = |enclosure: &mut Enclosure<'_>, number| {
            self.enclose_vertex(enclosure, number, over, sampled, work)
        };
        let boxes =
            (0..count).into_par_iter().map_init(|| Enclosure::new(&self.program, surroundings), enclose);
        boxes.try_reduce(|| sampled, |a, b| Some(a.union(b)))
    }

    /// Halves the stretch of time whose box sticks out furthest, until none does or `work` is spent.
    fn enclose_vertex(
        &self,
        enclosure: &mut Enclosure<'_>,
        number: usize,
        over: &RangeInclusive<f32>,
        sampled: Bounds,
        work: usize,
    ) -> Option<Bounds> {
        let time_input = self.set_inputs(enclosure, number);
        let limit = enclosure.work + work;
        let mut box_over = |from: f32, to: f32| {
            time_input.inspect(|&input| enclosure.set(input, Interval::new(from.into(), to.into())));
            let axes = enclosure.run().unwrap_or([Interval::any(Type::Float); 3]);
            (
                Bounds {
                    min: axes.map(|axis| axis.low as f32).into(),
                    max: axes.map(|axis| axis.high as f32).into(),
                },
                enclosure.work,
            )
        };
        let allowed = (sampled.size() * SLACK).max(Vec3::splat(1e-5));
        let stretch = |from: f32, to: f32, bounds: Bounds| {
            let excess = ((sampled.min - bounds.min).max(bounds.max - sampled.max) / allowed).max_element();
            Stretch { excess, from, to, bounds }
        };
        let (whole, mut spent) = box_over(*over.start(), *over.end());
        let mut stretches = std::collections::BinaryHeap::from([stretch(*over.start(), *over.end(), whole)]);
        while let Some(&Stretch { excess, from, to, .. }) = stretches.peek() {
            let middle = from.midpoint(to);
            if excess <= 1.0 || spent > limit || time_input.is_none() || middle == from || middle == to {
                break;
            }
            stretches.pop();
            for (from, to) in [(from, middle), (middle, to)] {
                let bounds;
                (bounds, spent) = box_over(from, to);
                stretches.push(stretch(from, to, bounds));
            }
        }
        let bounds = stretches.iter().fold(Bounds::EMPTY, |all, stretch| all.union(stretch.bounds));
        (bounds.min.is_finite() && bounds.max.is_finite()).then_some(bounds)
    }

    /// Sets the inputs of one vertex of one instance. Returns the input that is the time, if it is read.
    fn set_inputs(&self, enclosure: &mut Enclosure<'_>, number: usize) -> Option<shadeloom_ir::Value> {
        let (instance, vertex) = (number / self.mesh.vertex_count(), number % self.mesh.vertex_count());
        let mut time = None;
        for (value, definition) in self.program.definitions() {
            let Op::Input(slot) = definition.op else { continue };
            let bits = match VertexInput::from_slot(slot) {
                VertexInput::Instance(word) if word as usize == self.stride => {
                    time = Some(value);
                    continue;
                }
                VertexInput::Instance(word) => {
                    self.instance_words(instance, 0.0).nth(word as usize).unwrap_or(0.0).to_bits()
                }
                VertexInput::Attribute(attribute, part) => {
                    self.mesh.get(attribute, vertex)[usize::from(part)].to_bits()
                }
                VertexInput::VertexIndex => vertex as u32,
                VertexInput::InstanceIndex => instance as u32,
            };
            enclosure.set(value, Interval::exactly(bits, definition.ty));
        }
        time
    }
}

/// Ordered by how far its box sticks out.
#[derive(Clone, Copy)]
struct Stretch {
    excess: f32,
    from: f32,
    to: f32,
    bounds: Bounds,
}

impl Ord for Stretch {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.excess.total_cmp(&other.excess)
    }
}

impl PartialOrd for Stretch {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Stretch {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Stretch {}

/// Filtering only mixes texels, so a read stays within the range of what is stored.
fn texture_facts(binding: &Binding) -> TextureFacts {
    let texture = match &binding.image {
        Image::Texture(texture) => texture,
        Image::Target(target) => {
            let shape = target.shape();
            let range = if shape.format == Format::Rgba8 {
                Interval::new(0.0, 1.0)
            } else {
                Interval::any(Type::Float)
            };
            return TextureFacts {
                size: [shape.size[0], shape.size[1], shape.layers, shape.levels],
                channels: [range; 4],
            };
        }
    };
    let decode = |bytes: &[u8]| -> [f32; 4] {
        match texture.format() {
            Format::Rgba8 => [0, 1, 2, 3].map(|channel| f32::from(bytes[channel]) / 255.0),
            Format::Rgba16Float => bytemuck::pod_read_unaligned::<[half::f16; 4]>(bytes).map(f32::from),
            Format::Rgba32Float => bytemuck::pod_read_unaligned(bytes),
            _ => [bytemuck::pod_read_unaligned(bytes), 0.0, 0.0, 1.0],
        }
    };
    let texels = texture.levels().iter().flat_map(|level| level.chunks_exact(texture.format().texel_bytes()));
    let (low, high) = texels
        .map(|bytes| glam::Vec4::from(decode(bytes)))
        .fold((glam::Vec4::MAX, glam::Vec4::MIN), |(low, high), texel| (low.min(texel), high.max(texel)));
    let range = |channel: usize| {
        let is_decoded = binding.sampler.srgb && texture.format() == Format::Rgba8 && channel < 3;
        let [low, high] = [low, high].map(|end| {
            f64::from(if is_decoded { shadeloom_frame::srgb::to_linear(end[channel]) } else { end[channel] })
        });
        let rounding = 1e-4 * low.abs().max(high.abs());
        Interval::new(low - rounding, high + rounding)
    };
    let [width, height, depth] = texture.size();
    TextureFacts {
        size: [width, height, depth, texture.levels().len() as u32],
        channels: [0, 1, 2, 3].map(range),
    }
}
