//! Texture reads, through the device's own samplers.

use shadeloom_ir::{Axis, Dimension, Level, Sample};
use wgpu::naga::{
    AddressSpace, BinaryOperator as Naga, Expression, ImageClass, ImageDimension, ImageQuery,
    MathFunction as Math, SampleLevel, Scalar, ScalarKind, SwizzleComponent, TypeInner,
};

use super::Expr;
use super::body::{Body, Stage};
use super::writer::Writer;
use crate::variant::{Slot, binding};

/// The texel offsets that every device takes.
const NATIVE_OFFSETS: std::ops::RangeInclusive<i8> = -8..=7;

struct Bound<'a> {
    w: &'a Writer,
    slot: &'a Slot,
    image: Expr,
    is_layered: bool,
    /// Coordinates, the layer left out.
    axes: usize,
}

impl<'a> Bound<'a> {
    fn new(body: &'a Body<'_, '_>, number: u32) -> Self {
        let (w, (place, slot)) = (body.w, body.unit.variant.slot(number));
        let (dim, arrayed) = match slot.dimension {
            Dimension::D2 => (ImageDimension::D2, false),
            Dimension::D2Array => (ImageDimension::D2, true),
            Dimension::D3 => (ImageDimension::D3, false),
            Dimension::Cube => (ImageDimension::Cube, false),
            Dimension::CubeArray => (ImageDimension::Cube, true),
        };
        let multi = slot.is_multisampled;
        let class = if slot.is_depth {
            ImageClass::Depth { multi }
        } else {
            ImageClass::Sampled { kind: ScalarKind::Float, multi }
        };
        let ty = w.ty(TypeInner::Image { dim, arrayed, class });
        let image = w.resource(binding::texture(place), AddressSpace::Handle, ty);
        Self {
            w,
            slot,
            image,
            is_layered: arrayed,
            axes: slot.dimension.coordinates() - usize::from(arrayed),
        }
    }

    fn query(&self, query: ImageQuery) -> Expr {
        self.w.add(Expression::ImageQuery { image: self.image, query })
    }

    fn side(&self, axis: usize, level: Option<Expr>) -> Expr {
        match (axis, self.slot.dimension) {
            (0 | 1, _) | (2, Dimension::D3) => {
                self.w.part(self.query(ImageQuery::Size { level }), axis as u32)
            }
            _ if self.is_layered => self.query(ImageQuery::NumLayers),
            _ => self.w.uint(1),
        }
    }

    /// A depth texture gives one float.
    fn widened(&self, read: Expr) -> Expr {
        let w = self.w;
        if self.slot.is_depth {
            w.vector(Scalar::F32, &[read, w.float(0.0), w.float(0.0), w.float(1.0)])
        } else {
            read
        }
    }

    fn splat(&self, value: f32) -> Expr {
        self.w.vector(Scalar::F32, &[self.w.float(value); 4])
    }

    /// A multisampled texture gives its first sample.
    fn load(&self, place: &[Expr], level: Expr) -> Expr {
        let (w, is_multisampled) = (self.w, self.slot.is_multisampled);
        self.widened(w.add(Expression::ImageLoad {
            image: self.image,
            coordinate: w.vector(Scalar::U32, &place[..self.axes]),
            array_index: place.get(self.axes).copied(),
            sample: is_multisampled.then(|| w.sint(0)),
            level: (!is_multisampled).then_some(level),
        }))
    }

    fn fetch(&self, coordinates: &[Expr], offset: [i8; 3], wanted_level: Expr) -> Expr {
        let w = self.w;
        if self.slot.is_multisampled {
            return self.load(coordinates, wanted_level);
        }
        let has_level = w.binary(Naga::Less, wanted_level, self.query(ImageQuery::NumLevels));
        let level = w.select(has_level, wanted_level, w.uint(0));
        let (mut tests, mut place) = (vec![has_level], Vec::new());
        for (axis, &coordinate) in coordinates.iter().enumerate() {
            let moved =
                if axis < self.axes { w.by(Naga::Add, coordinate, offset[axis] as u32) } else { coordinate };
            let is_inside = w.binary(Naga::Less, moved, self.side(axis, Some(level)));
            place.push(w.select(is_inside, moved, w.uint(0)));
            tests.push(is_inside);
        }
        w.select(w.all(tests), self.load(&place, level), self.splat(0.0))
    }

    /// Gives the offset for the device to add, or adds it to the coordinates in texels of level 0.
    fn apply_offset(&self, coordinates: &mut [Expr], offset: &[i8]) -> Option<Expr> {
        let w = self.w;
        if offset.iter().all(|&texels| texels == 0) {
            return None;
        }
        if offset.iter().all(|texels| NATIVE_OFFSETS.contains(texels)) {
            let parts: Vec<_> = offset.iter().map(|&texels| w.sint(texels.into())).collect();
            return Some(w.vector(Scalar::I32, &parts));
        }
        for (axis, (coordinate, &texels)) in coordinates.iter_mut().zip(offset).enumerate() {
            let side = w.convert(self.side(axis, None), ScalarKind::Float);
            *coordinate =
                w.binary(Naga::Add, *coordinate, w.binary(Naga::Divide, w.float(texels.into()), side));
        }
        None
    }

    fn nearest_whole(&self, value: Expr) -> Expr {
        self.w.convert(self.w.math(Math::Round, &[value]), ScalarKind::Uint)
    }

    /// Each make of GPU estimates this in its own way, so it is worked out as on the CPU: from the longer
    /// step in texels, with a logarithm that is linear between powers of two.
    fn automatic_level(&self, body: &Body<'_, '_>, coordinates: &[Expr], bias: Expr) -> Expr {
        let w = self.w;
        let squared_steps = [Axis::X, Axis::Y].map(|axis| {
            coordinates.iter().enumerate().fold(w.float(0.0), |sum, (place, &coordinate)| {
                let side = w.convert(self.side(place, None), ScalarKind::Float);
                let step = w.binary(Naga::Multiply, body.derivative(axis, coordinate), side);
                w.math(Math::Fma, &[step, step, sum])
            })
        });
        let bits = w.bitcast(w.math(Math::Max, &squared_steps), ScalarKind::Sint);
        let logarithm =
            w.convert(w.binary(Naga::Subtract, bits, w.sint(1f32.to_bits() as i32)), ScalarKind::Float);
        w.math(Math::Fma, &[logarithm, w.float(0.5 / (1 << 23) as f32), bias])
    }

    fn level(&self, body: &Body<'_, '_>, level: &Level, coordinates: &[Expr]) -> SampleLevel {
        let w = self.w;
        let vector = |parts: &[Expr]| w.vector(Scalar::F32, parts);
        let is_cube = matches!(self.slot.dimension, Dimension::Cube | Dimension::CubeArray);
        let is_plain = !(is_cube || self.slot.is_depth || self.slot.is_anisotropic);
        match (level, body.stage) {
            _ if !self.slot.has_levels => SampleLevel::Zero,
            (&Level::Exact(level), _) if self.slot.is_depth => {
                SampleLevel::Exact(self.nearest_whole(body.get(level)))
            }
            (&Level::Exact(level), _) => SampleLevel::Exact(body.get(level)),
            (Level::Gradient { x, y }, _) => {
                SampleLevel::Gradient { x: vector(&body.get_all(x)), y: vector(&body.get_all(y)) }
            }
            (&Level::Automatic { bias }, _) if is_plain => {
                SampleLevel::Exact(self.automatic_level(body, coordinates, body.get(bias)))
            }
            (&Level::Automatic { bias }, Stage::Fragment) if body.program.constant(bias) == Some(0) => {
                SampleLevel::Auto
            }
            (&Level::Automatic { bias }, Stage::Fragment) if !self.slot.is_depth => {
                SampleLevel::Bias(body.get(bias))
            }
            (&Level::Automatic { bias }, _) => {
                let scale = w.math(Math::Exp2, &[body.get(bias)]);
                let [x, y] = [Axis::X, Axis::Y].map(|axis| {
                    let slopes: Vec<_> =
                        coordinates.iter().map(|&part| body.derivative(axis, part)).collect();
                    w.binary(Naga::Multiply, vector(&slopes), scale)
                });
                SampleLevel::Gradient { x, y }
            }
            (Level::Fetch(_) | Level::Gather { .. }, _) => SampleLevel::Zero,
        }
    }
}

pub fn size(body: &Body<'_, '_>, slot: u32, axis: u8) -> Expr {
    let bound = Bound::new(body, slot);
    if axis == 3 { bound.query(ImageQuery::NumLevels) } else { bound.side(axis.into(), None) }
}

/// Gives a vector of four floats.
pub fn sample(body: &Body<'_, '_>, sample: &Sample) -> Expr {
    let (w, bound) = (body.w, Bound::new(body, sample.slot));
    let mut all = body.get_all(&sample.coordinates);
    let gather = match sample.level {
        Level::Fetch(level) => return bound.fetch(&all, sample.offset, body.get(level)),
        Level::Gather { channel: channel @ 1.. } if bound.slot.is_depth => {
            return bound.splat(f32::from(channel == 3));
        }
        Level::Gather { channel } => Some(SwizzleComponent::XYZW[usize::from(channel)]),
        _ => None,
    };
    let (coordinates, layer) = all.split_at_mut(bound.axes);
    let offset = bound.apply_offset(coordinates, &sample.offset[..bound.axes]);
    let sampler_type = w.ty(TypeInner::Sampler { comparison: false });
    let read = w.add(Expression::ImageSample {
        image: bound.image,
        sampler: w.resource(binding::sampler(bound.slot.sampler_place), AddressSpace::Handle, sampler_type),
        gather,
        coordinate: w.vector(Scalar::F32, coordinates),
        array_index: layer.first().map(|&layer| bound.nearest_whole(layer)),
        offset,
        level: bound.level(body, &sample.level, coordinates),
        depth_ref: None,
        clamp_to_edge: false,
    });
    if gather.is_some() { read } else { bound.widened(read) }
}
