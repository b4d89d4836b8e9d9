//! The vertices of a glTF mesh.

use std::sync::Arc;

use glam::{Affine3A, Mat4};
use gltf::Semantic;
use gltf::accessor::sparse::IndexType;
use gltf::accessor::{Accessor, DataType};
use gltf::buffer::View;
use gltf::mesh::Mode;
use shadeloom_frame::{Attribute, Mesh, Stream, Topology, VERTICES};

use super::{Parsed, Part, fan, mover};
use crate::triangle_list;

const PAST_THE_END: &str = "its data runs past the end of a buffer";

/// The library's own readers panic on types and sizes that they do not expect, so these read by hand.
pub struct Buffers(pub Vec<Arc<[u8]>>);

impl Buffers {
    pub fn view(&self, view: &View<'_>) -> Parsed<&[u8]> {
        let bytes =
            self.0[view.buffer().index()].get(view.offset()..).and_then(|rest| rest.get(..view.length()));
        Ok(bytes.ok_or(PAST_THE_END)?)
    }

    /// `shape` is how many elements, and how many components each has.
    fn run(&self, view: &View<'_>, offset: usize, kind: DataType, shape: [usize; 2]) -> Parsed<Vec<f64>> {
        let (bytes, size) = (self.view(view)?.get(offset..).ok_or(PAST_THE_END)?, kind.size() * shape[1]);
        let elements =
            bytes.chunks(view.stride().unwrap_or(size)).take(shape[0]).map_while(|chunk| chunk.get(..size));
        let numbers = elements.flat_map(|element| element.chunks(kind.size())).map(|part| match kind {
            DataType::I8 => f64::from(part[0] as i8),
            DataType::U8 => part[0].into(),
            DataType::I16 => i16::from_le_bytes([part[0], part[1]]).into(),
            DataType::U16 => u16::from_le_bytes([part[0], part[1]]).into(),
            DataType::U32 => u32::from_le_bytes([part[0], part[1], part[2], part[3]]).into(),
            DataType::F32 => f32::from_le_bytes([part[0], part[1], part[2], part[3]]).into(),
        });
        let numbers: Vec<_> = numbers.collect();
        if numbers.len() / shape[1] == shape[0] { Ok(numbers) } else { Err(PAST_THE_END.into()) }
    }

    pub fn numbers(&self, accessor: &Accessor<'_>) -> Parsed<Vec<f64>> {
        let (kind, width, count) =
            (accessor.data_type(), accessor.dimensions().multiplicity(), accessor.count());
        let mut numbers = match accessor.view() {
            Some(view) => self.run(&view, accessor.offset(), kind, [count, width])?,
            None => {
                VERTICES
                    .check(count.saturating_mul(width))
                    .map_err(|refusal| refusal.message().to_owned())?;
                vec![0.0; count * width]
            }
        };
        if let Some(sparse) = accessor.sparse() {
            let (places, values) = (sparse.indices(), sparse.values());
            let place_kind = match places.index_type() {
                IndexType::U8 => DataType::U8,
                IndexType::U16 => DataType::U16,
                IndexType::U32 => DataType::U32,
            };
            let places = self.run(&places.view(), places.offset(), place_kind, [sparse.count(), 1])?;
            let values = self.run(&values.view(), values.offset(), kind, [sparse.count(), width])?;
            for (&place, value) in places.iter().zip(values.chunks(width)) {
                numbers.chunks_mut(width).nth(place as usize).ok_or(PAST_THE_END)?.copy_from_slice(value);
            }
        }
        if accessor.normalized() && kind != DataType::F32 {
            let bits = 8 * kind.size() - usize::from(matches!(kind, DataType::I8 | DataType::I16));
            numbers.iter_mut().for_each(|number| *number = (*number / ((1u64 << bits) - 1) as f64).max(-1.0));
        }
        Ok(numbers)
    }

    /// `pose` has a matrix for each joint of a skinned mesh.
    pub fn parts(&self, mesh: &gltf::Mesh<'_>, pose: &[Mat4]) -> Parsed<Vec<Part>> {
        let part = |primitive: gltf::Primitive<'_>| {
            let mut streams = self.streams(&primitive)?;
            self.morph(&primitive, mesh.weights().unwrap_or_default(), &mut streams)?;
            self.bend(&primitive, pose, &mut streams)?;
            let order: Vec<u32> = match primitive.indices() {
                Some(indices) => self.numbers(&indices)?.into_iter().map(|index| index as u32).collect(),
                None => (0..streams.first().map_or(0, Stream::vertex_count) as u32).collect(),
            };
            let (topology, indices) = connected(primitive.mode(), order);
            Ok(Part::new(Mesh::new(topology, streams, indices)?, primitive.material().index()))
        };
        mesh.primitives().map(part).collect()
    }

    fn streams(&self, primitive: &gltf::Primitive<'_>) -> Parsed<Vec<Stream>> {
        let wanted = [
            (Semantic::Positions, Attribute::Position, 3..=3),
            (Semantic::Normals, Attribute::Normal, 3..=3),
            (Semantic::Tangents, Attribute::Tangent, 4..=4),
            (Semantic::Colors(0), Attribute::Color, 3..=4),
            (Semantic::TexCoords(0), Attribute::Uv, 2..=2),
            (Semantic::TexCoords(1), Attribute::Uv2, 2..=2),
        ];
        let stream = |(semantic, attribute, widths): (_, _, std::ops::RangeInclusive<usize>)| {
            let accessor = primitive.get(&semantic)?;
            let width = accessor.dimensions().multiplicity();
            if !widths.contains(&width) {
                return Some(Err(format!("its {} has {width} components", semantic.to_string())));
            }
            let data = self
                .numbers(&accessor)
                .map(|numbers| numbers.into_iter().map(|number| number as f32).collect());
            Some(data.map(|data| Stream { attribute, width, data }))
        };
        wanted.into_iter().filter_map(stream).collect()
    }

    fn morph(&self, primitive: &gltf::Primitive<'_>, weights: &[f32], streams: &mut [Stream]) -> Parsed<()> {
        for (target, &weight) in primitive.morph_targets().zip(weights).filter(|&(_, &weight)| weight != 0.0)
        {
            for stream in &mut *streams {
                let shifts = match stream.attribute {
                    Attribute::Position => target.positions(),
                    Attribute::Normal => target.normals(),
                    _ => None,
                };
                let shifts = shifts.map(|shifts| self.numbers(&shifts)).transpose()?.unwrap_or_default();
                stream.data.iter_mut().zip(shifts).for_each(|(value, shift)| *value += weight * shift as f32);
            }
        }
        Ok(())
    }

    fn bend(&self, primitive: &gltf::Primitive<'_>, pose: &[Mat4], streams: &mut [Stream]) -> Parsed<()> {
        let sets = (0..).map_while(|set| {
            primitive.get(&Semantic::Joints(set)).zip(primitive.get(&Semantic::Weights(set)))
        });
        let mut blends = Vec::new();
        for (joints, weights) in sets.filter(|_| !pose.is_empty()) {
            let (joints, weights) = (self.numbers(&joints)?, self.numbers(&weights)?);
            blends.resize(joints.len().div_ceil(4), Mat4::ZERO);
            for (place, (&joint, weight)) in joints.iter().zip(weights).enumerate() {
                blends[place / 4] +=
                    *pose.get(joint as usize).ok_or("a vertex names a missing joint")? * weight as f32;
            }
        }
        for stream in streams.iter_mut().filter(|stream| stream.attribute <= Attribute::Tangent) {
            for (vertex, &blend) in blends.iter().enumerate().take(stream.vertex_count()) {
                let moved = mover(stream.attribute, Affine3A::from_mat4(blend))(stream.get(vertex));
                stream.data[vertex * stream.width..][..stream.width].copy_from_slice(&moved[..stream.width]);
            }
        }
        Ok(())
    }
}

fn connected(mode: Mode, mut order: Vec<u32>) -> (Topology, Vec<u32>) {
    match mode {
        Mode::Points => (Topology::Points, order),
        Mode::Lines => (Topology::Lines, order),
        Mode::LineStrip | Mode::LineLoop => {
            order.extend(order.first().copied().filter(|_| mode == Mode::LineLoop));
            (Topology::Lines, order.windows(2).flatten().copied().collect())
        }
        Mode::Triangles => (Topology::Triangles, order.chunks(3).flat_map(fan).collect()),
        Mode::TriangleStrip => (Topology::Triangles, triangle_list(&order).chunks(3).flat_map(fan).collect()),
        Mode::TriangleFan => (Topology::Triangles, fan(&order).collect()),
    }
}
