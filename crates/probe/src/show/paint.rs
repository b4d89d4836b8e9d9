//! The range of a captured variable, and its colours.

use std::fmt;
use std::sync::Arc;

use shadeloom_frame::{
    Binding, Dimension, Draw, FragmentInput, Geometry, Image, Picture, Pipeline, Sampler, Target,
};
use shadeloom_ir::{Bool, Builder, Float, Level, Sample, Type, Vector};

const NAN_COLOR: [f32; 3] = [1.0, 0.0, 1.0];
const INFINITY_COLOR: [f32; 3] = [1.0, 1.0, 0.0];
/// From just below zero to the most negative.
const NEGATIVE_COLORS: [[f32; 3]; 2] = [[0.0, 0.05, 0.3], [0.1, 0.5, 1.0]];

/// What a picture of a variable holds. It displays as the range and the key to the colours.
#[derive(Clone, Debug, PartialEq)]
pub struct Shown {
    pub name: String,
    /// The least and greatest finite value of each component shown.
    pub ranges: Vec<[f32; 2]>,
    pub nan_pixels: usize,
    pub infinite_pixels: usize,
}

impl Shown {
    pub(super) fn new(name: &str) -> Self {
        Self { name: name.into(), ranges: Vec::new(), nan_pixels: 0, infinite_pixels: 0 }
    }

    pub(super) fn include(&mut self, captured: Picture<'_>) {
        for pixel in captured.bytes.as_chunks().0.as_chunks().0 {
            let [x, y, z, count] = pixel.map(f32::from_le_bytes);
            let parts = &[x, y, z][..(count as usize).min(3)];
            self.nan_pixels += usize::from(parts.iter().any(|part| part.is_nan()));
            self.infinite_pixels += usize::from(parts.iter().any(|part| part.is_infinite()));
            self.ranges.resize(self.ranges.len().max(parts.len()), [f32::INFINITY, f32::NEG_INFINITY]);
            for ([low, high], &part) in self.ranges.iter_mut().zip(parts).filter(|(_, part)| part.is_finite())
            {
                (*low, *high) = (low.min(part), high.max(part));
            }
        }
    }

    /// The magnitude that is painted brightest: 1 where that suits, else a round number.
    pub fn scale(&self) -> f32 {
        let largest = self
            .ranges
            .iter()
            .flatten()
            .filter(|end| end.is_finite())
            .fold(0.0, |most, end| end.abs().max(most));
        if largest == 0.0 || (0.1..1.001).contains(&largest) {
            return 1.0;
        }
        let round_numbers =
            (-37..=38).flat_map(|power| [1, 2, 5].map(|digit| format!("{digit}e{power}").parse()));
        round_numbers.flatten().find(|&round: &f32| round >= largest).unwrap_or(largest).min(f32::MAX)
    }

    fn has_negatives(&self) -> bool {
        self.ranges.iter().any(|[low, _]| *low < 0.0)
    }

    pub(super) fn draw(&self, pipeline: Arc<Pipeline>, captured: Target) -> Draw {
        Draw {
            uniforms: vec![
                self.scale().to_bits(),
                (self.ranges.len() == 1).into(),
                self.has_negatives().into(),
            ],
            textures: vec![Binding { image: Image::Target(captured), sampler: Sampler::NEAREST }],
            ..Draw::new(pipeline, Geometry::FullFrame)
        }
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, scale) = (&self.name, self.scale());
        let range = |&[low, high]: &[f32; 2]| {
            if low <= high { format!("{low:?} to {high:?}") } else { "nothing finite".into() }
        };
        let ranges: Vec<_> = self.ranges.iter().map(range).collect();
        match (&ranges[..], self.has_negatives()) {
            ([], _) => write!(f, "`{name}` is assigned at no pixel of this picture")?,
            ([only], false) => write!(f, "`{name}` ranges over {only}; black is 0 and white {scale}")?,
            ([only], true) => {
                write!(f, "`{name}` ranges over {only}; black is 0, white {scale}, and blue below 0")?
            }
            (parts, is_signed) => {
                let key = if is_signed {
                    format!("-{scale} (dark) through 0 (half) to")
                } else {
                    "0 (dark) to".into()
                };
                write!(
                    f,
                    "`{name}` ranges over ({}); red, green and blue run from {key} {scale}",
                    parts.join(", ")
                )?;
            }
        }
        for (count, what) in [(self.nan_pixels, "NaN (magenta)"), (self.infinite_pixels, "infinite (yellow)")]
        {
            if count > 0 {
                write!(f, "; {what} at {count} {}", if count == 1 { "pixel" } else { "pixels" })?;
            }
        }
        Ok(())
    }
}

/// Takes the uniforms of [`Shown::draw`].
pub(super) fn pipeline() -> Pipeline {
    let b = Builder::default();
    let pixel = [FragmentInput::X, FragmentInput::Y].map(|axis| Float::new(&b, axis.read(&b)).to_int().value);
    let level = Level::Fetch(b.int(0));
    let captured = b.sample(Sample {
        slot: 0,
        dimension: Dimension::D2,
        coordinates: pixel[..].into(),
        level,
        offset: [0; 3],
    });
    let [is_scalar, has_negatives] = [1, 2].map(|slot| Bool::new(&b, b.uniform(slot, Type::Bool)));
    let raw = Vector::<3>::new(&b, &captured);
    let value = raw / Float::new(&b, b.uniform(0, Type::Float));
    let choose = |condition: Bool<'_>, then: [_; 3], otherwise: [_; 3]| {
        [0, 1, 2].map(|part| b.select(condition.value, then[part], otherwise[part]))
    };
    let constant = |color| Vector::constant(&b, color);
    let below_zero =
        constant(NEGATIVE_COLORS[0]).zip(constant(NEGATIVE_COLORS[1]), |near, far| near.mix(far, -value[0]));
    let scalar = choose(raw[0].less(0.0), below_zero.values(), [value[0].value; 3]);
    let vector = choose(has_negatives, (value * 0.5 + 0.5).values(), value.values());
    // By their bits, since a GPU's compiler may assume that no float is NaN.
    let [x, y, z] = raw.0.map(|part| part.to_bits() & i32::MAX);
    let (largest, infinity) = (x.max(y).max(z), f32::INFINITY.to_bits() as i32);
    let not_finite =
        choose(largest.equals(infinity), constant(INFINITY_COLOR).values(), constant(NAN_COLOR).values());
    let color = choose(largest.less(infinity), choose(is_scalar, scalar, vector), not_finite);
    let is_assigned = Float::new(&b, captured[3]).greater(0.0);
    let [red, green, blue] = choose(is_assigned, color, [b.float(0.0); 3]);
    let alpha = is_assigned.select(1.0, 0.0).value;
    Pipeline::full_frame(b.finish(&[red, green, blue, alpha]))
}
