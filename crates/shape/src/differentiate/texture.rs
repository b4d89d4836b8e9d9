//! The slope of a filtered texture read, from further reads at the centres of the texels that it mixes.

use shadeloom_frame::{Filter, Sampler};
use shadeloom_ir::{Builder, Dimension, Float, Int, Level, Op, Rewriter, Sample, Value, Vector};

/// A read whose level comes from screen-space derivatives gets the slope of level 0.
pub fn slope(
    rewriter: &Rewriter<'_>,
    old: &Sample,
    sampler: Sampler,
    slope_of: impl Fn(Value) -> Value,
) -> [Value; 4] {
    let b = rewriter.builder;
    let zero = Float::constant(b, 0.0);
    let Op::Sample(sample) = Op::Sample(Box::new(old.clone())).map(|value| rewriter.get(value)) else {
        unreachable!()
    };
    let motion: Vec<_> = old.coordinates.iter().map(|&value| Float::new(b, slope_of(value))).collect();
    let read = Read { b, sample: &sample, filter: sampler.filter, motion: &motion };
    let slope = match (&old.level, sampler.mipmaps) {
        (Level::Fetch(_) | Level::Gather { .. }, _) => Vector([zero; 4]),
        (&Level::Exact(level), Some(between)) if b.constant(rewriter.get(level)) != Some(0) => {
            let last = Int::new(b, b.texture_size(sample.slot, sample.dimension, 3)).to_float() - 1.0;
            let asked = Float::new(b, rewriter.get(level));
            let bounded = asked.clamp(0.0, last);
            let (fine, coarse) = (bounded.floor(), (bounded.floor() + 1.0).min(last));
            match between {
                Filter::Nearest => read.slope_in(bounded.round()),
                Filter::Linear => {
                    let level_slope = asked.equals(bounded).select(Float::new(b, slope_of(level)), 0.0);
                    let across = (read.at(coarse, None) - read.at(fine, None)) * level_slope;
                    read.slope_in(fine).zip(read.slope_in(coarse), |near, far| near.mix(far, bounded - fine))
                        + across
                }
            }
        }
        _ => read.slope_in(zero),
    };
    slope.values()
}

struct Read<'a, 'b> {
    b: &'b Builder,
    sample: &'a Sample,
    filter: Filter,
    /// The slope of each coordinate.
    motion: &'a [Float<'b>],
}

impl<'b> Read<'_, 'b> {
    /// The same read in one level, with one coordinate changed.
    fn at(&self, level: Float<'b>, moved: Option<(usize, Float<'b>)>) -> Vector<'b, 4> {
        let mut sample = Sample { level: Level::Exact(level.value), ..self.sample.clone() };
        if let Some((axis, coordinate)) = moved {
            sample.coordinates[axis] = coordinate.value;
        }
        Vector::new(self.b, &self.b.sample(sample))
    }

    fn slope_in(&self, level: Float<'b>) -> Vector<'b, 4> {
        let filtered_axes = match (self.filter, self.sample.dimension) {
            (Filter::Nearest, _) => 0,
            (_, Dimension::D2 | Dimension::D2Array) => 2,
            _ => 3,
        };
        (0..filtered_axes).fold(Vector::constant(self.b, [0.0; 4]), |sum, axis| {
            let (low, steps) = self.step_along(axis, level);
            let rise = self.at(level, Some((axis, low + 1.0 / steps))) - self.at(level, Some((axis, low)));
            sum + rise * (steps * self.motion[axis])
        })
    }

    /// A stretch of an axis over which the read is straight: its start, and how many of it make one unit.
    fn step_along(&self, axis: usize, level: Float<'b>) -> (Float<'b>, Float<'b>) {
        let Sample { slot, dimension, ref coordinates, .. } = *self.sample;
        let coordinate = Float::new(self.b, coordinates[axis]);
        let texels = |axis| {
            (Int::new(self.b, self.b.texture_size(slot, dimension, axis)) >> level.to_int()).max(1).to_float()
        };
        if matches!(dimension, Dimension::Cube | Dimension::CubeArray) {
            // A direction has no texel grid of its own: take half a texel about it.
            let direction = Vector::<3>::new(self.b, coordinates);
            let steps = texels(0) * direction.dot(direction).inverse_sqrt();
            return (coordinate - 0.5 / steps, steps);
        }
        let texels = texels(axis as u8);
        (((coordinate * texels - 0.5).floor() + 0.5) / texels, texels)
    }
}
