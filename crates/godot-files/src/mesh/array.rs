//! `ArrayMesh`: surfaces saved as the bytes that Godot sends to the GPU.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Mat3, Vec2, Vec3, Vec4};
use half::f16;
use shadeloom_assets::{some_tangent, triangle_list};
use shadeloom_frame::{Attribute, Mesh, Stream, Topology, VERTICES};
use shadeloom_source::Diagnostic;

use super::{Surface, octahedron};
use crate::{Properties, Resource, Value};

/// Bits of a surface's format. The lowest tell which attributes it has.
const NORMAL: u32 = 1;
const TANGENT: u32 = 2;
const COLOR: u32 = 3;
const FIRST_CUSTOM: u32 = 6;
const CUSTOM_KINDS: u32 = 13;
const FLAT_VERTICES: u32 = 25;
const COMPRESSED: u32 = 29;
/// Since Godot 4.2, normals and tangents follow all the positions instead of lying among them.
const SEPARATE_NORMALS: u32 = 35;

#[derive(Clone, Copy)]
enum Number {
    Byte,
    SignedByte,
    Short,
    Half,
    Float,
}

/// One attribute's type and count of numbers.
type Field = (Number, usize);

struct Saved {
    fields: Properties,
    format: i64,
    count: usize,
}

pub fn surfaces(mesh: &Resource) -> Result<Vec<Surface>, Diagnostic> {
    let surface = |value: &Value| {
        let fields = value.dictionary()?;
        let saved = Saved {
            format: fields.int("format", 0)?,
            count: fields.count("vertex_count", 0)? as usize,
            fields,
        };
        let mesh = saved.mesh().map_err(|fault| fault.at(value.location.clone()))?;
        Ok(Surface { mesh: Arc::new(mesh), material: saved.fields.get("material").cloned() })
    };
    mesh.array("_surfaces")?.iter().map(surface).collect()
}

fn broken(cause: String) -> Diagnostic {
    Diagnostic::error("bad-mesh", cause)
}

impl Number {
    fn bytes(self) -> usize {
        match self {
            Self::Byte | Self::SignedByte => 1,
            Self::Short | Self::Half => 2,
            Self::Float => 4,
        }
    }

    fn read(self, bytes: &[u8]) -> f32 {
        match self {
            Self::Byte => f32::from(bytes[0]) / 255.0,
            Self::SignedByte => (f32::from(bytes[0] as i8) / 127.0).max(-1.0),
            Self::Short => f32::from(u16::from_le_bytes([bytes[0], bytes[1]])) / 65535.0,
            Self::Half => f16::from_le_bytes([bytes[0], bytes[1]]).to_f32(),
            Self::Float => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }
}

impl Saved {
    fn has(&self, bit: u32) -> bool {
        self.format >> bit & 1 == 1
    }

    fn mesh(&self) -> Result<Mesh, Diagnostic> {
        VERTICES.check(self.count)?;
        let mut streams = self.geometry()?;
        streams.extend(self.attributes()?);
        let indices = self.fields.bytes("index_data")?;
        let order: Vec<u32> = match self.count {
            _ if indices.is_empty() => (0..self.count as u32).collect(),
            ..=65536 => indices.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes).into()).collect(),
            _ => indices.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect(),
        };
        let (topology, indices) = match self.fields.choice("primitive", 3, &[0, 1, 2, 3, 4])? {
            0 => (Topology::Points, order),
            1 => (Topology::Lines, order),
            2 => (Topology::Lines, order.windows(2).flatten().copied().collect()),
            3 => (Topology::Triangles, order),
            _ => (Topology::Triangles, triangle_list(&order)),
        };
        Mesh::new(topology, streams, indices).map_err(broken)
    }

    /// The numbers of each of `fields`, whose values take turns in the bytes of `key` from `*start` on.
    fn interleaved(
        &self,
        key: &str,
        start: &mut usize,
        fields: &[Field],
    ) -> Result<Vec<Vec<f32>>, Diagnostic> {
        let stride: usize = fields.iter().map(|(number, count)| number.bytes() * count).sum();
        let bytes = self.fields.bytes(key)?.get(*start..*start + stride * self.count);
        let bytes =
            bytes.ok_or_else(|| broken(format!("`{key}` is too short for {} vertices", self.count)))?;
        *start += bytes.len();
        let mut offset = 0;
        let column = |&(number, count): &Field| {
            let span = offset..offset + number.bytes() * count;
            offset = span.end;
            let parts = bytes.chunks(stride).flat_map(|vertex| vertex[span.clone()].chunks(number.bytes()));
            parts.map(|bytes| number.read(bytes)).collect()
        };
        Ok(fields.iter().map(column).collect())
    }

    fn geometry(&self) -> Result<Vec<Stream>, Diagnostic> {
        let is_compressed = self.has(COMPRESSED) && !self.has(FLAT_VERTICES);
        let position = if is_compressed {
            (Number::Short, 4)
        } else {
            (Number::Float, 3 - usize::from(self.has(FLAT_VERTICES)))
        };
        let directions = usize::from(self.has(NORMAL))
            + usize::from(self.has(NORMAL) && self.has(TANGENT) && !is_compressed);
        let fields = [position, (Number::Short, 2), (Number::Short, 2)];
        let (together, apart) =
            fields[..=directions].split_at(if self.has(SEPARATE_NORMALS) { 1 } else { 1 + directions });
        let mut start = 0;
        let mut columns = self.interleaved("vertex_data", &mut start, together)?;
        columns.extend(self.interleaved("vertex_data", &mut start, apart)?);

        let points =
            |column: usize| columns.get(column).into_iter().flat_map(|it| it.chunks(2).map(Vec2::from_slice));
        let mut normals: Vec<Vec3> = points(1).map(octahedron::direction).collect();
        let mut tangents: Vec<Vec4> = points(2).map(octahedron::tangent).collect();
        let positions = if is_compressed {
            let aabb = self.fields.aabb("aabb")?.map_or([Vec3::ZERO; 2], |aabb| [aabb.min, aabb.size()]);
            let frames =
                normals.iter().zip(columns[0].chunks(4)).map(|(&axis, vertex)| turned_frame(axis, vertex[3]));
            (normals, tangents) = frames.unzip();
            Stream::new(
                Attribute::Position,
                columns[0].chunks(4).map(|it| (Vec3::from_slice(it) * aabb[1] + aabb[0]).to_array()),
            )
        } else {
            Stream { attribute: Attribute::Position, width: position.1, data: columns.swap_remove(0) }
        };
        if tangents.is_empty() {
            tangents = normals.iter().copied().map(some_tangent).collect();
        }
        let mut streams = vec![positions];
        if !normals.is_empty() {
            streams.push(Stream::new(Attribute::Normal, normals.iter().map(Vec3::to_array)));
            streams.push(Stream::new(Attribute::Tangent, tangents.iter().map(Vec4::to_array)));
        }
        Ok(streams)
    }

    fn attributes(&self) -> Result<Vec<Stream>, Diagnostic> {
        use Number::*;
        const CUSTOM: [Field; 8] = [
            (Byte, 4),
            (SignedByte, 4),
            (Half, 2),
            (Half, 4),
            (Float, 1),
            (Float, 2),
            (Float, 3),
            (Float, 4),
        ];
        let uv = (if self.has(COMPRESSED) { Short } else { Float }, 2);
        let custom = |number: u8| {
            (
                Attribute::Custom(number),
                CUSTOM[(self.format >> (CUSTOM_KINDS + 3 * u32::from(number)) & 7) as usize],
            )
        };
        let all = [(Attribute::Color, (Byte, 4)), (Attribute::Uv, uv), (Attribute::Uv2, uv)].into_iter();
        let all = all.zip(COLOR..).chain((0..4).map(custom).zip(FIRST_CUSTOM..));
        let (attributes, fields): (Vec<_>, Vec<_>) =
            all.filter(|&(_, bit)| self.has(bit)).map(|(present, _)| present).unzip();
        let columns = self.interleaved("attribute_data", &mut 0, &fields)?;

        let uv_scale = self.fields.vec4("uv_scale", Vec4::ZERO)?;
        let stream = |((attribute, (_, width)), mut data): ((Attribute, Field), Vec<f32>)| {
            if uv_scale != Vec4::ZERO && matches!(attribute, Attribute::Uv | Attribute::Uv2) {
                let first = if attribute == Attribute::Uv { 0 } else { 2 };
                data.iter_mut()
                    .enumerate()
                    .for_each(|(place, part)| *part = (*part - 0.5) * uv_scale[first + place % 2]);
            }
            Stream { attribute, width, data }
        };
        Ok(attributes.into_iter().zip(fields).zip(columns).map(stream).collect())
    }
}

/// A compressed normal and tangent are one rotation. Which half of its range `turn` is in gives the
/// binormal's sign.
fn turned_frame(axis: Vec3, turn: f32) -> (Vec3, Vec4) {
    let frame = Mat3::from_axis_angle(axis, -(turn * 2.0 - 1.0).abs() * PI);
    (frame.z_axis, frame.x_axis.extend(if turn > 0.5 { 1.0 } else { -1.0 }))
}
