//! The smooth surface that a vertex program makes of a mesh, as code that runs in either stage.

use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;
use shadeloom_frame::{
    Attribute, Draw, Geometry, Interpolation, Mesh, PipelineBuilder, Sampler, Stream, Topology, VertexInput,
    marks,
};
use shadeloom_ir::{Builder, Float, Op, Program, Rewriter, Value, Vector};
use shadeloom_source::Diagnostic;

use crate::differentiate::Slopes;
use crate::gradients::{Channel, Gradients, gradients};
use crate::relink::vertex_mark;

pub type Vector3<'b> = Vector<'b, 3>;

/// A draw whose mesh has been given what differentiation needs.
pub struct Surface {
    pub draw: Draw,
    pub mesh: Arc<Mesh>,
    /// Gives the displaced position in the mesh's space.
    pub position: Program,
    samplers: Vec<Sampler>,
    normal_stream: Attribute,
    tangent_stream: Attribute,
    gradient_streams: FxHashMap<Channel, Attribute>,
}

/// The mesh of a draw that shows a 3D surface.
pub fn surface_mesh(draw: &Draw) -> Option<&Arc<Mesh>> {
    let Geometry::Mesh { mesh, .. } = &draw.geometry else { return None };
    draw.pipeline.vertex.as_ref()?.mark(marks::POSITION).map(|_| mesh)
}

/// Whether a program that outputs a position gives anything but the mesh's own.
pub fn moves_vertices(position: &Program) -> bool {
    let unmoved = |axis: u8| Op::Input(VertexInput::Attribute(Attribute::Position, axis).slot());
    position.outputs.iter().zip(0..).any(|(&output, axis)| position[output].op != unmoved(axis))
}

pub fn no_surface(purpose: &str) -> Diagnostic {
    Diagnostic::error("no-surface", format!("there is no 3D surface here {purpose}"))
        .with_help("this needs a spatial shader, or another shader that is drawn on a mesh")
}

impl Surface {
    /// `None` unless the draw shows triangles in 3D.
    pub fn of(draw: &Draw) -> Result<Option<Self>, Diagnostic> {
        let Some(base) = surface_mesh(draw).filter(|mesh| mesh.topology() == Topology::Triangles) else {
            return Ok(None);
        };
        let position = vertex_mark(draw, marks::POSITION).expect("a surface has a position");
        let mut channels: Vec<Channel> =
            [Some(&position), vertex_mark(draw, marks::SHADING_POSITION).as_ref()]
                .into_iter()
                .flatten()
                .flat_map(attributes_read)
                .filter(|channel| channel.0 != Attribute::Position && base.stream(channel.0).is_some())
                .collect();
        channels.sort_unstable();
        channels.dedup();

        let read: Vec<_> =
            draw.pipeline.vertex.iter().flat_map(attributes_read).map(|channel| channel.0).collect();
        let mut unused = (0..32)
            .map(Attribute::Custom)
            .filter(|&custom| base.stream(custom).is_none() && !read.contains(&custom));
        let mut streams = base.streams().to_vec();
        let mut add = |data: Stream| {
            let attribute = unused.next().ok_or_else(|| {
                Diagnostic::error(
                    "limit",
                    "the displacement reads too many vertex attributes to be differentiated",
                )
            })?;
            streams.push(Stream { attribute, ..data });
            Ok::<_, Diagnostic>(attribute)
        };
        let Gradients { normals, channels: slopes } = gradients(base, &channels);
        let tangent_stream =
            add(tangents(base, draw.subject.as_ref().is_some_and(|subject| subject.v_runs_up)))?;
        let normal_stream = add(Stream::new::<3>(Attribute::Normal, normals))?;
        let mut gradient_streams = FxHashMap::default();
        for (channel, slopes) in channels.into_iter().zip(slopes) {
            gradient_streams.insert(channel, add(Stream::new::<3>(Attribute::Normal, slopes))?);
        }

        let mesh = Arc::new(
            Mesh::new(Topology::Triangles, streams, base.indices().to_vec()).expect("the streams fit"),
        );
        let mut draw = draw.clone();
        if let Geometry::Mesh { mesh: drawn, .. } = &mut draw.geometry {
            *drawn = mesh.clone();
        }
        let samplers = draw.textures.iter().map(|binding| binding.sampler).collect();
        Ok(Some(Self { draw, mesh, position, samplers, normal_stream, tangent_stream, gradient_streams }))
    }

    /// Whether the vertex program moves anything.
    pub fn is_displaced(&self) -> bool {
        moves_vertices(&self.position)
    }

    /// The point that a vertex program is running on.
    pub fn at_vertex<'a>(&'a self, builder: &'a Builder) -> Point<'a> {
        Point { surface: self, builder, stages: None }
    }

    /// The point that a pixel shows.
    pub fn at_pixel<'a>(&'a self, stages: &'a PipelineBuilder) -> Point<'a> {
        Point { surface: self, builder: &stages.fragment, stages: Some(stages) }
    }
}

fn attributes_read(program: &Program) -> impl Iterator<Item = Channel> {
    program.inputs().filter_map(|(slot, _)| match VertexInput::from_slot(slot) {
        VertexInput::Attribute(attribute, component) => Some((attribute, component.into())),
        _ => None,
    })
}

/// The mesh's own tangents, or ones along U whose binormals point up the image.
fn tangents(mesh: &Mesh, v_runs_up: bool) -> Stream {
    if let Some(own) = mesh.stream(Attribute::Tangent) {
        return own.clone();
    }
    let Gradients { normals, channels } = gradients(mesh, &[(Attribute::Uv, 0), (Attribute::Uv, 1)]);
    let tangent = |((normal, u), v): ((&Vec3, &Vec3), &Vec3)| {
        let level = v.cross(*normal);
        let tangent = (level * level.dot(*u)).normalize_or(normal.any_orthonormal_vector());
        tangent.extend(if (normal.cross(tangent).dot(*v) > 0.0) == v_runs_up { 1.0 } else { -1.0 })
    };
    Stream::new::<4>(Attribute::Tangent, normals.iter().zip(&channels[0]).zip(&channels[1]).map(tangent))
}

/// A place on a [`Surface`]. Its methods write code into the stage that it was made for.
pub struct Point<'a> {
    surface: &'a Surface,
    builder: &'a Builder,
    stages: Option<&'a PipelineBuilder>,
}

/// The axes of tangent space.
#[derive(Clone, Copy)]
pub struct TangentFrame<'b> {
    pub tangent: Vector3<'b>,
    pub normal: Vector3<'b>,
    /// 1 or -1.
    pub side: Float<'b>,
}

impl<'b> TangentFrame<'b> {
    pub fn binormal(self) -> Vector3<'b> {
        self.normal.cross(self.tangent) * self.side
    }

    pub fn axes(self) -> [Vector3<'b>; 3] {
        [self.tangent, self.binormal(), self.normal]
    }
}

/// The unit vector along `vector`, or `otherwise` where it has no direction.
pub fn direction_or<'b>(vector: Vector3<'b>, otherwise: Vector3<'b>) -> Vector3<'b> {
    let square = vector.dot(vector);
    let has_direction = square.greater(1e-30) & square.less(f32::INFINITY);
    vector.normalize().zip(otherwise, |unit, otherwise| has_direction.select(unit, otherwise))
}

impl<'a> Point<'a> {
    fn raw(&self, input: VertexInput) -> Value {
        let Some(stages) = self.stages else { return input.read(self.builder) };
        let is_smooth = matches!(input, VertexInput::Attribute(..));
        stages.carry(
            &[input.read(&stages.vertex)],
            if is_smooth { Interpolation::Perspective } else { Interpolation::Flat },
        )[0]
    }

    pub fn attribute<const N: usize>(&self, attribute: Attribute) -> Vector<'a, N> {
        Vector(std::array::from_fn(|part| {
            Float::new(self.builder, self.raw(VertexInput::Attribute(attribute, part as u8)))
        }))
    }

    /// Between vertices, normals and tangents are made of unit length again, as on the smooth surface.
    fn input(&self, input: VertexInput) -> Value {
        match input {
            VertexInput::Attribute(attribute @ (Attribute::Normal | Attribute::Tangent), part @ 0..3)
                if self.stages.is_some() =>
            {
                let raw = self.attribute(attribute);
                direction_or(raw, raw)[usize::from(part)].value
            }
            _ => self.raw(input),
        }
    }

    /// The outputs of a slice of the vertex program here, and their slopes along two directions.
    /// `seed` gives an attribute's slope along a direction.
    fn run(
        &self,
        program: &Program,
        seed: impl Fn(Channel, usize) -> Option<Float<'a>>,
    ) -> (Vector3<'a>, [Vector3<'a>; 2]) {
        let mut rewriter = Rewriter::new(program, self.builder);
        let mut seeds = FxHashMap::default();
        for (value, definition) in program.definitions() {
            let Op::Input(slot) = definition.op else { continue };
            let input = VertexInput::from_slot(slot);
            rewriter.replace(value, self.input(input));
            if let VertexInput::Attribute(attribute, part) = input
                && let Some(slopes) =
                    (0..2).map(|way| Some(seed((attribute, part.into()), way)?.value)).collect()
            {
                seeds.insert(value, slopes);
            }
        }
        let mut slopes = Slopes::new(program, 2, seeds, &self.surface.samplers);
        let outputs = rewriter.copy_with(&mut slopes);
        let along = |way| {
            Vector::new(self.builder, &[0, 1, 2].map(|axis| slopes.of(&rewriter, program.outputs[axis], way)))
        };
        (Vector::new(self.builder, &outputs), [along(0), along(1)])
    }

    /// The undisplaced surface's frame, in the mesh's space, with its axes at right angles.
    pub fn base_frame(&self) -> TangentFrame<'a> {
        let normal = self.attribute::<3>(self.surface.normal_stream).normalize();
        let [x, y, z, sign] = self.attribute(self.surface.tangent_stream).0;
        let (own, zero) = (Vector([x, y, z]), Float::constant(self.builder, 0.0));
        let any = direction_or(
            Vector([normal[1], -normal[0], zero]),
            Vector::constant(self.builder, [1.0, 0.0, 0.0]),
        );
        let tangent = direction_or(own - normal * own.dot(normal), any);
        TangentFrame { tangent, normal, side: sign.less(0.0).select(-1.0, 1.0) }
    }

    /// A position that `program` gives, and the frame of the surface that it sweeps.
    pub fn displaced(&self, program: &Program) -> (Vector3<'a>, TangentFrame<'a>) {
        let base = self.base_frame();
        let ways = [base.tangent, base.normal.cross(base.tangent)];
        let (position, [along, across]) = self.run(program, |channel, way| match channel {
            (Attribute::Position, axis) => ways[way].0.get(axis).copied(),
            _ => Some(self.attribute(*self.surface.gradient_streams.get(&channel)?).dot(ways[way])),
        });
        let normal = direction_or(along.cross(across), base.normal);
        (position, TangentFrame { tangent: direction_or(along, base.tangent), normal, side: base.side })
    }

    /// The base frame's axes as the engine would turn normals into its shading space.
    pub fn base_axes_in_shading_space(&self) -> Option<[Vector3<'a>; 3]> {
        let [tangent, binormal, _] = self.base_frame().axes();
        let program = vertex_mark(&self.surface.draw, marks::BASE_NORMAL)?;
        let (normal, [tangent, binormal]) = self.run(&program, |(attribute, axis), way| {
            [tangent, binormal][way].0.get(axis).copied().filter(|_| attribute == Attribute::Normal)
        });
        Some([tangent, binormal, normal])
    }

    /// The true unit normal of the displaced surface's front, in the engine's shading space.
    pub fn exact_shading_normal(&self) -> Option<Vector3<'a>> {
        let (_, frame) = self.displaced(&vertex_mark(&self.surface.draw, marks::SHADING_POSITION)?);
        let [tangent, binormal, normal] = self.base_axes_in_shading_space()?;
        // A cross product turns over where the way to shading space is a mirror.
        let is_mirrored = (tangent.cross(binormal).dot(normal) * frame.side).less(0.0);
        Some(frame.normal * is_mirrored.select(-1.0, 1.0))
    }
}
