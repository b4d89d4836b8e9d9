//! The entry points: how each stage gets its inputs and where its outputs go.

use shadeloom_frame::{Format, FragmentInput, Interpolation, Pipeline, VertexInput};
use shadeloom_ir::Type;
use wgpu::naga::{
    self, BinaryOperator as Naga, Binding, BuiltIn, MathFunction, Scalar, ScalarKind, ShaderStage, Statement,
};

use super::body::{self, Outcome, Stage, from_word};
use super::writer::{TypeHandle, Writer};
use super::{Expr, Unit, memory};
use crate::variant::{binding, header};

/// The pixels of one compute workgroup.
pub const TILE: [u32; 2] = [16, 16];
/// Which bits of an invocation's index make its x and its y in the tile. The lowest two make a quad, and
/// 32 invocations make a compact 8 by 4 block, whose pixels tend to take the same branches.
const TILE_BITS: [[u32; 4]; 2] = [[0, 2, 3, 5], [1, 4, 6, 7]];

/// Up to four varyings that share a location.
struct Packet {
    interpolation: Interpolation,
    varyings: Vec<usize>,
}

impl Packet {
    fn all(pipeline: &Pipeline) -> Vec<Self> {
        let mut packets = Vec::new();
        for interpolation in [Interpolation::Perspective, Interpolation::Screen, Interpolation::Flat] {
            let numbers: Vec<_> = (0..pipeline.varyings.len())
                .filter(|&number| pipeline.varyings[number] == interpolation)
                .collect();
            packets.extend(numbers.chunks(4).map(|chunk| Self { interpolation, varyings: chunk.to_vec() }));
        }
        packets
    }

    /// Flat ones travel as words, so that ints and floats can share a packet.
    fn scalar(&self) -> Scalar {
        if self.interpolation == Interpolation::Flat { Scalar::U32 } else { Scalar::F32 }
    }

    fn binding(&self, place: usize) -> Binding {
        let (interpolation, sampling) = match self.interpolation {
            Interpolation::Perspective => (naga::Interpolation::Perspective, naga::Sampling::Center),
            Interpolation::Screen => (naga::Interpolation::Linear, naga::Sampling::Center),
            Interpolation::Flat => (naga::Interpolation::Flat, naga::Sampling::First),
        };
        Binding::Location {
            location: place as u32,
            interpolation: Some(interpolation),
            sampling: Some(sampling),
            blend_src: None,
            per_primitive: false,
        }
    }
}

fn location(place: usize) -> Binding {
    Packet { interpolation: Interpolation::Perspective, varyings: Vec::new() }.binding(place)
}

fn built_in(w: &Writer, scalar: Scalar, count: usize, built_in: BuiltIn) -> Expr {
    w.argument(w.numbers(scalar, count), Binding::BuiltIn(built_in))
}

fn vector_output(
    w: &Writer,
    scalar: Scalar,
    parts: &[Expr],
    binding: Binding,
) -> (Expr, TypeHandle, Binding) {
    (w.vector(scalar, parts), w.numbers(scalar, 4), binding)
}

/// Invariant, so that a depth prepass and the pass after it agree.
fn position_output(w: &Writer, parts: &[Expr]) -> (Expr, TypeHandle, Binding) {
    vector_output(w, Scalar::F32, parts, Binding::BuiltIn(BuiltIn::Position { invariant: true }))
}

pub fn vertex(unit: &mut Unit<'_>, pipeline: &Pipeline) -> naga::Module {
    let w = Writer::default();
    let vertex_index = built_in(&w, Scalar::U32, 1, BuiltIn::VertexIndex);
    let Some(program) = &pipeline.vertex else {
        // One anticlockwise triangle that covers the viewport.
        let far_at = |corner| w.select(w.by(Naga::Equal, vertex_index, corner), w.float(3.0), w.float(-1.0));
        w.give(vec![position_output(&w, &[far_at(1), far_at(2), w.float(0.0), w.float(1.0)])]);
        return w.finish(ShaderStage::Vertex, [0; 3]);
    };
    let variant = unit.variant;
    let instance_index = built_in(&w, Scalar::U32, 1, BuiltIn::InstanceIndex);
    let streams: Vec<_> = (0..variant.streams.len())
        .map(|place| w.argument(w.numbers(Scalar::F32, 4), location(place)))
        .collect();
    let outcome =
        body::write(&w, unit, program, Stage::Vertex, |slot, ty| match VertexInput::from_slot(slot) {
            VertexInput::VertexIndex => vertex_index,
            VertexInput::InstanceIndex => instance_index,
            VertexInput::Attribute(attribute, component) => {
                match variant.streams.iter().position(|stream| stream.0 == attribute) {
                    Some(place) => w.part(streams[place], component.into()),
                    None => w.float(attribute.default_value()[usize::from(component)]),
                }
            }
            VertexInput::Instance(word) => {
                let first = w.by(Naga::Multiply, instance_index, variant.instance_floats);
                from_word(&w, memory::stored_word(&w, binding::INSTANCES, w.by(Naga::Add, first, word)), ty)
            }
        });
    report_faults(&w, &outcome);
    let (position, varyings) = outcome.outputs.split_at(4);
    let mut outputs = vec![position_output(&w, position)];
    for (place, packet) in Packet::all(pipeline).iter().enumerate() {
        let padded = packet.varyings.iter().cycle().take(4);
        let parts: Vec<_> = padded.map(|&number| w.bitcast(varyings[number], packet.scalar().kind)).collect();
        outputs.push(vector_output(&w, packet.scalar(), &parts, packet.binding(place)));
    }
    w.give(outputs);
    w.finish(ShaderStage::Vertex, [0; 3])
}

pub fn fragment(unit: &mut Unit<'_>, pipeline: &Pipeline) -> naga::Module {
    let w = Writer::default();
    let position = built_in(&w, Scalar::F32, 4, BuiltIn::Position { invariant: false });
    let is_front = built_in(&w, Scalar::BOOL, 1, BuiltIn::FrontFacing);
    let mut varyings = vec![position; pipeline.varyings.len()];
    for (place, packet) in Packet::all(pipeline).iter().enumerate() {
        let vector = w.argument(w.numbers(packet.scalar(), 4), packet.binding(place));
        packet.varyings.iter().zip(0..).for_each(|(&number, part)| varyings[number] = w.part(vector, part));
    }
    let input = |slot, ty| match FragmentInput::from_slot(slot) {
        FragmentInput::X => w.part(position, 0),
        FragmentInput::Y => w.part(position, 1),
        FragmentInput::Depth => w.part(position, 2),
        FragmentInput::InverseW => w.part(position, 3),
        FragmentInput::FrontFacing => w.select(is_front, w.uint(1), w.uint(0)),
        FragmentInput::Varying(number) => w.bitcast(
            varyings[number as usize],
            if ty == Type::Float { ScalarKind::Float } else { ScalarKind::Uint },
        ),
    };
    let outcome = body::write(&w, unit, &pipeline.fragment, Stage::Fragment, input);
    report_faults(&w, &outcome);
    if let Some(is_discarded) = outcome.is_discarded {
        w.when(is_discarded, || w.push(Statement::Kill));
    }
    let mut outputs = vec![(color(&w, &outcome), w.numbers(Scalar::F32, 4), location(0))];
    if let Some(&depth) = outcome.outputs.get(4).filter(|_| unit.variant.depth.is_some()) {
        let depth = w.math(MathFunction::Saturate, &[depth]);
        outputs.push((depth, w.numbers(Scalar::F32, 1), Binding::BuiltIn(BuiltIn::FragDepth)));
    }
    w.give(outputs);
    w.finish(ShaderStage::Fragment, [0; 3])
}

/// A full-frame fragment program that stores its own pixels. Tiles start at the region's first quad.
pub fn compute(unit: &mut Unit<'_>, pipeline: &Pipeline, format: Format) -> naga::Module {
    let w = Writer::default();
    let tile = built_in(&w, Scalar::U32, 3, BuiltIn::WorkGroupId);
    let index = built_in(&w, Scalar::U32, 1, BuiltIn::LocalInvocationIndex);
    let [left, top, right, bottom] = [0, 1, 2, 3].map(|edge| unit.uniform(&w, header::REGION + edge));
    let [x, y] = [(0, left), (1, top)].map(|(axis, start)| {
        let corner = w.by(Naga::Multiply, w.part(tile, axis as u32), TILE[axis]);
        let corner = w.binary(Naga::Add, corner, w.by(Naga::And, start, !1));
        TILE_BITS[axis].iter().zip(0..).fold(corner, |sum, (&from, to)| {
            w.binary(Naga::Add, sum, w.by(Naga::And, w.by(Naga::ShiftRight, index, from - to), 1 << to))
        })
    });
    let is_quad_inside =
        [(x, right), (y, bottom)].map(|(at, end)| w.binary(Naga::Less, w.by(Naga::And, at, !1), end));
    w.when(w.all(is_quad_inside), || {
        let is_second = [x, y].map(|at| w.by(Naga::Equal, w.by(Naga::And, at, 1), 1));
        let centre = |at| w.binary(Naga::Add, w.convert(at, ScalarKind::Float), w.float(0.5));
        let input = |slot, _| match FragmentInput::from_slot(slot) {
            FragmentInput::X => centre(x),
            FragmentInput::Y => centre(y),
            FragmentInput::Depth | FragmentInput::Varying(_) => w.float(0.0),
            FragmentInput::InverseW => w.float(1.0),
            FragmentInput::FrontFacing => w.uint(1),
        };
        let outcome = body::write(&w, unit, &pipeline.fragment, Stage::Compute(is_second), input);
        report_faults(&w, &outcome);
        let is_inside = [(left, x, right), (top, y, bottom)].map(|(start, at, end)| {
            w.all([w.binary(Naga::LessEqual, start, at), w.binary(Naga::Less, at, end)])
        });
        let is_kept = w.all(is_inside.into_iter().chain(outcome.is_discarded.map(|it| w.not(it))));
        w.when(is_kept, || store_pixel(&w, format, [x, y], color(&w, &outcome)));
    });
    w.finish(ShaderStage::Compute, [TILE[0] * TILE[1], 1, 1])
}

fn report_faults(w: &Writer, outcome: &Outcome) {
    if let Some(fuel) = outcome.fuel {
        fuel.report(w);
    }
}

/// An int output keeps its bits.
fn color(w: &Writer, outcome: &Outcome) -> Expr {
    let parts: Vec<_> = outcome.outputs[..4].iter().map(|&part| w.bitcast(part, ScalarKind::Float)).collect();
    w.vector(Scalar::F32, &parts)
}

fn store_pixel(w: &Writer, format: Format, place: [Expr; 2], value: Expr) {
    let format = match format {
        Format::Rgba8 => naga::StorageFormat::Rgba8Unorm,
        Format::Rgba16Float => naga::StorageFormat::Rgba16Float,
        Format::Rgba32Float => naga::StorageFormat::Rgba32Float,
        Format::R32Float | Format::Depth | Format::DepthStencil => naga::StorageFormat::R32Float,
    };
    let class = naga::ImageClass::Storage { format, access: naga::StorageAccess::STORE };
    let ty = w.ty(naga::TypeInner::Image { dim: naga::ImageDimension::D2, arrayed: false, class });
    let image = w.resource(binding::PICTURE, naga::AddressSpace::Handle, ty);
    w.push(Statement::ImageStore {
        image,
        coordinate: w.vector(Scalar::U32, &place),
        array_index: None,
        value,
    });
}
