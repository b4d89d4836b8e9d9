//! Pixel formats and blending, as IR.

use std::array;

use shadeloom_frame::{Blend, BlendFactor, BlendOperation, BlendPart, Format};
use shadeloom_ir::{Builder, Float, Int, UnaryOp, Vector};

use crate::storage::Pixel;

pub(crate) type Color<'b> = Vector<'b, 4>;

/// A pixel's channels in the units it stores them in. Times [`channel_scales`], they are its colour.
pub(crate) fn unpack_raw<'b>(format: Format, words: &[Int<'b>]) -> Color<'b> {
    let constant = |value| Float::constant(words[0].builder, value);
    Vector(array::from_fn(|channel| match format {
        Format::Rgba8 if channel == 3 => words[0].shift_right_unsigned(24).to_float(),
        Format::Rgba8 => (words[0] & (0xff << (8 * channel))).to_float(),
        Format::Rgba16Float => {
            words[channel / 2].shift_right_unsigned(16 * (channel as i32 % 2)).half_to_float()
        }
        Format::Rgba32Float => words[channel].bits_to_float(),
        Format::R32Float | Format::Depth | Format::DepthStencil => match channel {
            0 => words[0].bits_to_float(),
            3 => constant(1.0),
            _ => constant(0.0),
        },
    }))
}

pub(crate) fn channel_scales(format: Format) -> [f32; 4] {
    const LEVEL: f32 = 1.0 / 255.0;
    if format == Format::Rgba8 { [LEVEL, LEVEL / 256.0, LEVEL / 65536.0, LEVEL] } else { [1.0; 4] }
}

pub(crate) fn unpack<'b>(format: Format, words: &[Int<'b>]) -> Color<'b> {
    unpack_raw(format, words) * Vector::constant(words[0].builder, channel_scales(format))
}

/// Halves are rounded toward zero, as lavapipe rounds them.
pub(crate) fn pack<'b>(format: Format, color: Color<'b>) -> Vec<Int<'b>> {
    let b = color[0].builder;
    match format {
        Format::Rgba8 => {
            // Adding 2^23 leaves the rounded level in the low bits, and the shifts push the rest out.
            let [red, green, blue, alpha] =
                color.0.map(|channel| channel.clamp(0.0, 1.0).mul_add(255.0, 8_388_608.0).to_bits());
            vec![(red & 0xff) | (green << 8) | (blue << 16) | (alpha << 24)]
        }
        Format::Rgba16Float => {
            let halves =
                color.values().map(|value| Int::new(b, b.unary(UnaryOp::FloatToHalfTruncated, value)));
            halves.chunks(2).map(|pair| pair[0] | (pair[1] << 16)).collect()
        }
        Format::Rgba32Float => color.0.map(Float::to_bits).to_vec(),
        Format::R32Float | Format::Depth | Format::DepthStencil => vec![color[0].to_bits()],
    }
}

pub(crate) fn pack_constant(format: Format, color: [f32; 4]) -> Pixel {
    let b = Builder::default();
    let words = pack(format, Vector::constant(&b, color));
    array::from_fn(|place| words.get(place).and_then(|word| b.constant(word.value)).unwrap_or(0))
}

/// How a fragment's colour joins the pixel under it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Merger {
    pub format: Format,
    pub blend: Option<Blend>,
    pub write: [bool; 4],
}

impl Merger {
    /// The new words of a pixel that held `old`.
    pub fn apply<'b>(&self, source: Color<'b>, old: &[Int<'b>]) -> Vec<Int<'b>> {
        let destination = unpack(self.format, old);
        let is_bounded = self.format == Format::Rgba8 && self.blend.is_some();
        let source = if is_bounded { source.map(|channel| channel.clamp(0.0, 1.0)) } else { source };
        let merged = array::from_fn(|channel| match self.blend {
            _ if !self.write[channel] => destination[channel],
            Some(Blend { color, alpha }) => {
                blend(if channel == 3 { alpha } else { color }, source, destination, channel)
            }
            None => source[channel],
        });
        pack(self.format, Vector(merged))
    }
}

fn blend<'b>(part: BlendPart, source: Color<'b>, destination: Color<'b>, channel: usize) -> Float<'b> {
    let constant = |value| Float::constant(source[0].builder, value);
    let factor = |factor| match factor {
        BlendFactor::Zero => constant(0.0),
        BlendFactor::One => constant(1.0),
        BlendFactor::Source => source[channel],
        BlendFactor::OneMinusSource => 1.0 - source[channel],
        BlendFactor::SourceAlpha => source[3],
        BlendFactor::OneMinusSourceAlpha => 1.0 - source[3],
        BlendFactor::SourceAlphaSaturated if channel == 3 => constant(1.0),
        BlendFactor::SourceAlphaSaturated => source[3].min(1.0 - destination[3]),
        BlendFactor::Destination => destination[channel],
        BlendFactor::OneMinusDestination => 1.0 - destination[channel],
        BlendFactor::DestinationAlpha => destination[3],
        BlendFactor::OneMinusDestinationAlpha => 1.0 - destination[3],
    };
    let (new, old) = (source[channel], destination[channel]);
    let (new_share, old_share) = (factor(part.source), factor(part.destination));
    match part.operation {
        BlendOperation::Add => new.mul_add(new_share, old * old_share),
        BlendOperation::Subtract => new * new_share - old * old_share,
        BlendOperation::ReverseSubtract => old * old_share - new * new_share,
        BlendOperation::Min => old.min(new),
        BlendOperation::Max => old.max(new),
    }
}
