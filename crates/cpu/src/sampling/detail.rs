//! Chooses the layer, the levels and the anisotropic taps of a read.

use shadeloom_frame::Filter;
use shadeloom_ir::{Axis, Dimension, Float, Int, Level, Sample, Value, Vector};

use super::cube::Face;
use super::filter::Place;
use super::{Border, Texture, layout};
use crate::pixel::Color;

/// How the coordinates change from one pixel to the next.
type Gradient<'b> = Vector<'b, 3>;

impl<'b> Texture<'b> {
    pub(super) fn sample(&self, sample: &Sample) -> Color<'b> {
        let b = self.builder;
        if let Level::Fetch(level) = sample.level {
            return self.fetch(sample, Int::new(b, level));
        }
        let point = self.vector(&sample.coordinates[..self.spatial_coordinates()]);
        let face = (self.kind.border == Border::Cube).then(|| Face::of(point));
        let place = self.place(sample, point, face.as_ref());
        let (gradients, bias) = match &sample.level {
            &Level::Gather { channel } => return self.gather(&place, channel.into()),
            _ if self.kind.sampler.mipmaps.is_none() => return self.filtered(&place, self.int(0)),
            &Level::Exact(level) | &Level::Fetch(level) => {
                return self.at_detail(&place, Float::new(b, level));
            }
            &Level::Automatic { bias } => {
                ([Axis::X, Axis::Y].map(|axis| point.map(|part| part.derivative(axis))), bias)
            }
            Level::Gradient { x, y } => ([self.vector(x), self.vector(y)], b.float(0.0)),
        };
        let on_face = |change| face.as_ref().map_or(change, |face| self.flat(face.movement(change)));
        self.with_gradients(&place, gradients.map(on_face), Float::new(b, bias))
    }

    fn spatial_coordinates(&self) -> usize {
        if matches!(self.dimension, Dimension::D2 | Dimension::D2Array) { 2 } else { 3 }
    }

    /// Pads `values` with zeros.
    fn vector(&self, values: &[Value]) -> Vector<'b, 3> {
        Vector::new(self.builder, &[values, &[self.builder.float(0.0); 3]].concat())
    }

    fn flat(&self, [x, y]: [Float<'b>; 2]) -> Vector<'b, 3> {
        self.vector(&[x.value, y.value])
    }

    fn place(&self, sample: &Sample, point: Vector<'b, 3>, face: Option<&Face<'b>>) -> Place<'b> {
        let layer = sample.coordinates.get(self.spatial_coordinates()).map_or(self.int(0), |&layer| {
            let last = (self.size_along(layout::LAYERS) - 1).to_float();
            Float::new(self.builder, layer).round().clamp(0.0, last).to_int()
        });
        match face {
            Some(face) => {
                Place { point: self.flat(face.place()), layer: layer * 6 + face.layer(), offset: [0; 3] }
            }
            None => Place { point, layer, offset: sample.offset },
        }
    }

    fn with_gradients(&self, place: &Place<'b>, [x, y]: [Gradient<'b>; 2], bias: Float<'b>) -> Color<'b> {
        let size = Vector([0, 1, 2].map(|axis| self.header(axis).to_float()));
        let [x, y] = [x * size, y * size];
        let most_taps = f32::from(self.kind.sampler.anisotropy);
        if most_taps <= 1.0 || self.spatial_coordinates() == 3 {
            return self.at_detail(place, level_for(x.dot(x).max(y.dot(y)), bias));
        }
        let (major, [longest, shortest]) = ellipse_of(x, y);
        let stretch = (longest / shortest).clamp(1.0, most_taps * most_taps);
        let along = self.flat([major[0] / size[0], major[1] / size[1]]);
        self.anisotropic(place, along, stretch.sqrt().ceil(), level_for(longest / stretch, bias))
    }

    /// The mean of `taps` reads spread evenly within `along`, where the Vulkan specification puts them.
    fn anisotropic(
        &self,
        place: &Place<'b>,
        along: Gradient<'b>,
        taps: Float<'b>,
        level: Float<'b>,
    ) -> Color<'b> {
        let b = self.builder;
        let carried = b.begin_loop(&[b.float(0.0); 5]);
        let (sum, tap) = (Color::new(b, &carried), Float::new(b, carried[4]));
        let distance = (tap + 1.0) / (taps + 1.0) - 0.5;
        let point = along.zip(place.point, |along, centre| along.mul_add(distance, centre));
        let sum = sum + self.at_detail(&Place { point, ..*place }, level);
        let next = [&sum.values()[..], &[(tap + 1.0).value]].concat();
        b.exit_if((tap + 1.0).at_least(taps).value, &next);
        Color::new(b, &b.end_loop(&next)) * (1.0 / taps)
    }

    fn at_detail(&self, place: &Place<'b>, level: Float<'b>) -> Color<'b> {
        let b = self.builder;
        let is_top = b.constant(level.value).is_some_and(|bits| f32::from_bits(bits) <= 0.0);
        if is_top || !self.kind.has_levels {
            return self.filtered(place, self.int(0));
        }
        let last = self.header(layout::LEVELS) - 1;
        let level = level.clamp(0.0, last.to_float());
        if self.kind.sampler.mipmaps == Some(Filter::Nearest) {
            return self.filtered(place, level.round().to_int());
        }
        let (finer, share) = (level.floor().to_int(), level - level.floor());
        let fine = self.filtered(place, finer);
        let mixed = || {
            let coarse = self.filtered(place, (finer + 1).min(last));
            fine.zip(coarse, |fine, coarse| fine.mix(coarse, share)).values().to_vec()
        };
        Color::new(b, &b.branch(share.greater(0.0).value, mixed, || fine.values().to_vec()))
    }
}

/// The level for a squared step in texels. The logarithm is linear between powers of two, as Mesa's is.
fn level_for<'b>(squared_step: Float<'b>, bias: Float<'b>) -> Float<'b> {
    (squared_step.to_bits() - 1.0f32.to_bits() as i32).to_float().mul_add(0.5 / 8_388_608.0, bias)
}

/// The major axis of a pixel's footprint, and the squared lengths of both axes: the first eigenvector
/// and the eigenvalues of the sum of each step times itself.
fn ellipse_of<'b>(x: Gradient<'b>, y: Gradient<'b>) -> ([Float<'b>; 2], [Float<'b>; 2]) {
    let [across, down, skew] = [(0, 0), (1, 1), (0, 1)].map(|(i, j)| x[i].mul_add(x[j], y[i] * y[j]));
    let (mean, lean) = ((across + down) * 0.5, (across - down) * 0.5);
    let spread = lean.mul_add(lean, skew * skew).sqrt();
    let longest = mean + spread;
    let share_across = (lean / spread).mul_add(0.5, 0.5).clamp(0.0, 1.0);
    let major = [share_across, 1.0 - share_across].map(|share| (share * longest).sqrt());
    ([major[0], skew.less(0.0).select(-major[1], major[1])], [longest, (mean - spread).max(0.0)])
}
