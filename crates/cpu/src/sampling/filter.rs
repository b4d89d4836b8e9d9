//! Reads within one level: wrapping, addressing and filtering.

use std::array;

use shadeloom_frame::{Filter, Wrap};
use shadeloom_ir::{BinaryOp, Bool, Dimension, Float, Int, Op, Sample, Vector};

use super::{Border, Texture, layout};
use crate::pixel::{self, Color};

#[derive(Clone, Copy)]
pub(super) struct Place<'b> {
    /// From 0 to 1 across the texture.
    pub point: Vector<'b, 3>,
    pub layer: Int<'b>,
    /// In texels.
    pub offset: [i8; 3],
}

struct Mip<'b> {
    size: [Int<'b>; 3],
    /// The index of texel (0, 0, 0).
    origin: Int<'b>,
    stride: Int<'b>,
    rows: Int<'b>,
}

impl<'b> Mip<'b> {
    fn index(&self, [x, y, z]: [Int<'b>; 3]) -> Int<'b> {
        let [(x, across), (y, down)] = [x, y].map(split_constant);
        (z * self.rows + y) * self.stride + x + (self.stride * down + across + self.origin)
    }
}

impl<'b> Texture<'b> {
    fn mip(&self, level: Int<'b>) -> Mip<'b> {
        let shrunk = |axis| (self.header(axis) >> level).max(1);
        let size = array::from_fn(|axis| {
            if axis < self.axes() { shrunk(axis as i32) } else { self.header(layout::LAYERS) }
        });
        let is_plain = self.kind.border == Border::None;
        let origin = if is_plain && self.builder.constant(level.value) == Some(0) {
            self.int(0)
        } else {
            self.load(0, level + layout::ORIGINS)
        };
        let borders = if is_plain { 0 } else { 2 };
        Mip { size, origin, stride: size[0] + borders, rows: size[1] + borders }
    }

    /// In the units that filtering works in; see [`scaled`](Self::scaled).
    fn texel(&self, index: Int<'b>) -> Color<'b> {
        self.decoded(index, |word| word)
    }

    fn decoded(&self, index: Int<'b>, keep: impl Fn(Int<'b>) -> Int<'b>) -> Color<'b> {
        let format = self.kind.format;
        let words: Vec<_> =
            (0..format.texel_bytes() / 4).map(|word| keep(self.load(1 + word, index))).collect();
        let (raw, scales) = (pixel::unpack_raw(format, &words), pixel::channel_scales(format));
        Vector(array::from_fn(|channel| {
            if self.is_srgb(channel) { srgb_to_linear(raw[channel], scales[channel]) } else { raw[channel] }
        }))
    }

    fn is_srgb(&self, channel: usize) -> bool {
        self.kind.sampler.srgb && channel < 3
    }

    fn scaled(&self, raw: Color<'b>) -> Color<'b> {
        let scales = pixel::channel_scales(self.kind.format);
        Vector(array::from_fn(|channel| {
            raw[channel] * if self.is_srgb(channel) { 1.0 } else { scales[channel] }
        }))
    }

    fn wrap(&self) -> Wrap {
        if self.kind.border == Border::Cube { Wrap::Clamp } else { self.kind.sampler.wrap }
    }

    /// A coordinate moved by `texels` and folded into 0..1, unless the sampler clamps.
    fn folded(&self, place: &Place<'b>, mip: &Mip<'b>, axis: usize, texels: f32) -> Float<'b> {
        let shift = f32::from(place.offset[axis]) + texels;
        let moved = place.point[axis];
        let moved = if shift == 0.0 { moved } else { moved + shift / mip.size[axis].to_float() };
        match self.wrap() {
            Wrap::Clamp => moved,
            Wrap::Repeat => moved.fract(),
            Wrap::Mirror => (moved * 0.5).round().mul_add(-2.0, moved).abs(),
        }
    }

    /// The texel that a coordinate falls in once it is moved by `texels`.
    fn nearest(&self, place: &Place<'b>, mip: &Mip<'b>, axis: usize, texels: f32) -> Int<'b> {
        let side = mip.size[axis].to_float();
        (self.folded(place, mip, axis, texels) * side).clamp(0.0, side - 1.0).to_int()
    }

    /// The first of two neighbouring columns or rows, and the share of the second.
    fn pair(&self, place: &Place<'b>, mip: &Mip<'b>, axis: usize) -> (Int<'b>, Float<'b>) {
        let side = mip.size[axis].to_float();
        let folded = self.folded(place, mip, axis, 0.0);
        if self.kind.border == Border::None {
            let position = folded.mul_add(side, -0.5).clamp(0.0, side - 1.0);
            let first = position.to_int().min((mip.size[axis] - 2).max(0));
            return (first, position - first.to_float());
        }
        // Counted from the border, a position is never negative, so cutting off its fraction rounds it down.
        let position = folded.mul_add(side, 0.5).max(0.5);
        let position = if self.wrap() == Wrap::Repeat { position } else { position.min(side + 0.5) };
        (position.to_int() - 1, position - position.to_int().to_float())
    }

    pub(super) fn filtered(&self, place: &Place<'b>, level: Int<'b>) -> Color<'b> {
        let mip = self.mip(level);
        let is_volume = self.dimension == Dimension::D3;
        if self.kind.sampler.filter == Filter::Nearest {
            let texel = array::from_fn(|axis| {
                if axis < self.axes() { self.nearest(place, &mip, axis, 0.0) } else { place.layer }
            });
            return self.scaled(self.texel(mip.index(texel)));
        }
        if !is_volume {
            return self.scaled(self.bilinear(place, &mip, place.layer));
        }
        let depth = mip.size[2].to_float();
        let position = self.folded(place, &mip, 2, 0.0).mul_add(depth, -0.5).clamp(-0.5, depth - 0.5);
        let (front, last) = (position.floor().to_int(), mip.size[2] - 1);
        let slices = if self.wrap() == Wrap::Repeat {
            [front.min_unsigned(last), front.less(last).select_int(front + 1, 0)]
        } else {
            [front.max(0), (front + 1).min(last)]
        };
        let [front, back] = slices.map(|slice| self.bilinear(place, &mip, slice));
        self.scaled(mix(front, back, position - position.floor()))
    }

    fn bilinear(&self, place: &Place<'b>, mip: &Mip<'b>, layer: Int<'b>) -> Color<'b> {
        let [(x, across), (y, down)] = [0, 1].map(|axis| self.pair(place, mip, axis));
        let index = mip.index([x, y, layer]);
        let [upper, lower] =
            [index, index + mip.stride].map(|left| mix(self.texel(left), self.texel(left + 1), across));
        mix(upper, lower, down)
    }

    pub(super) fn gather(&self, place: &Place<'b>, channel: usize) -> Color<'b> {
        let mip = self.mip(self.int(0));
        let [columns, rows] = [0, 1].map(|axis| {
            if self.kind.border == Border::None {
                [-0.5, 0.5].map(|texels| self.nearest(place, &mip, axis, texels))
            } else {
                let (first, _) = self.pair(place, &mip, axis);
                [first, first + 1]
            }
        });
        // Unless the sampler wraps with no border, both columns lie in one pair, which is one load.
        let is_pair = self.kind.border != Border::None || self.wrap() == Wrap::Clamp;
        let first = if self.kind.border == Border::None {
            columns[0].min((mip.size[0] - 2).max(0))
        } else {
            columns[0]
        };
        let [[upper_left, upper_right], [lower_left, lower_right]] = rows.map(|row| {
            let read = |index| self.scaled(self.texel(index))[channel];
            let index = mip.index([first, row, place.layer]);
            columns.map(|column| {
                if is_pair {
                    column.equals(first).select(read(index), read(index + 1))
                } else {
                    read(index - first + column)
                }
            })
        });
        Vector([lower_left, lower_right, upper_right, upper_left])
    }

    pub(super) fn fetch(&self, sample: &Sample, level: Int<'b>) -> Color<'b> {
        let b = self.builder;
        let mip = self.mip(if self.kind.has_levels { level } else { self.int(0) });
        let mut is_inside = match b.constant(level.value) {
            Some(0) => Bool::constant(b, true),
            _ => level.less_unsigned(self.header(layout::LEVELS)),
        };
        let mut texel = [self.int(0); 3];
        for (axis, &coordinate) in sample.coordinates.iter().take(3).enumerate() {
            texel[axis] = Int::new(b, coordinate) + i32::from(sample.offset[axis]);
            is_inside = is_inside & texel[axis].less_unsigned(mip.size[axis]);
        }
        // With every constant step moved to the row's start, a full-frame kernel loads whole vectors.
        let (column, step) = split_constant(texel[0]);
        let index = mip.index([self.int(step), texel[1], texel[2]]) + column;
        let Vector([red, green, blue, alpha]) =
            self.scaled(self.decoded(index, |word| is_inside.select_int(word, 0)));
        let is_implied = b.constant(alpha.value).is_some();
        Vector([red, green, blue, if is_implied { is_inside.select(alpha, 0.0) } else { alpha }])
    }
}

/// Splits `x + 1 - 3` into `x` and -2.
fn split_constant(sum: Int<'_>) -> (Int<'_>, i32) {
    let b = sum.builder;
    let Op::Binary(op @ (BinaryOp::IntAdd | BinaryOp::IntSub), rest, last) = b.op_of(sum.value) else {
        return (sum, 0);
    };
    let Some(last) = b.constant(last) else { return (sum, 0) };
    let (rest, earlier) = split_constant(Int::new(b, rest));
    (rest, op.apply(earlier as u32, last) as i32)
}

fn mix<'b>(from: Color<'b>, to: Color<'b>, share: Float<'b>) -> Color<'b> {
    let is_constant = |part: Float<'b>| part.builder.constant(part.value).is_some();
    from.zip(to, |from, to| if is_constant(from) { from } else { from.mix(to, share) })
}

/// Decodes `raw * scale`. Encoding the result again gives every level back to within 0.11.
fn srgb_to_linear(raw: Float<'_>, scale: f32) -> Float<'_> {
    const CURVE: [f32; 5] = [-0.110_094_27, 0.514_990_03, 0.566_896_1, 0.027_093_06, 0.001_115_06];
    let encoded = raw * scale;
    let highest = Float::constant(raw.builder, CURVE[0]);
    let curve = CURVE[1..].iter().fold(highest, |sum, &coefficient| sum.mul_add(encoded, coefficient));
    encoded.at_most(0.04045).select(encoded * (1.0 / 12.92), curve)
}
