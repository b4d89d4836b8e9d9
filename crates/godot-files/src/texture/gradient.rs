//! `Gradient`, and the textures made of gradients.

use glam::{Mat3, Vec2, Vec3, Vec4, vec2};
use shadeloom_assets::{Bitmap, check_texture_size};
use shadeloom_frame::srgb;
use shadeloom_source::Result;

use crate::{Files, Properties, Resource};

pub struct Gradient {
    /// By ascending offset.
    stops: Vec<Stop>,
    blend: Blend,
    space: Space,
}

struct Stop {
    offset: f32,
    color: Vec4,
    /// The colour in the space where it is blended.
    coordinates: Vec4,
}

#[derive(Clone, Copy)]
enum Blend {
    Linear,
    Constant,
    Cubic,
}

#[derive(Clone, Copy)]
enum Space {
    Srgb,
    Linear,
    Oklab,
}

impl Files {
    pub fn gradient(&self, properties: &Properties, key: &str) -> Result<Option<Gradient>> {
        let Some(gradient) = self.resource(properties, key)? else { return Ok(None) };
        let blend =
            gradient.choice("interpolation_mode", 0, &[Blend::Linear, Blend::Constant, Blend::Cubic])?;
        let space =
            gradient.choice("interpolation_color_space", 0, &[Space::Srgb, Space::Linear, Space::Oklab])?;
        let floats =
            |key, default: &[f32]| gradient.get(key).map_or(Ok(default.to_vec()), |value| value.floats());
        let (offsets, colors) =
            (floats("offsets", &[0.0, 1.0])?, floats("colors", &[0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0])?);
        let stop = |(offset, color)| Stop { offset, color, coordinates: space.enter(color) };
        let mut stops: Vec<_> = offsets
            .into_iter()
            .zip(colors.as_chunks().0.iter().copied().map(Vec4::from_array))
            .map(stop)
            .collect();
        stops.sort_by(|a, b| a.offset.total_cmp(&b.offset));
        Ok(Some(Gradient { stops, blend, space }))
    }

    pub(super) fn gradient_bitmap(&self, texture: &Resource) -> Result<Option<Bitmap>> {
        let Some(gradient) = self.gradient(texture, "gradient")? else { return Ok(None) };
        let size = match &*texture.class {
            "GradientTexture1D" => [texture.count("width", 256)?, 1],
            _ => [texture.count("width", 64)?, texture.count("height", 64)?],
        };
        check_texture_size(&size)?;
        let from = texture.vec2("fill_from", Vec2::ZERO)?;
        let reach = texture.vec2("fill_to", Vec2::X)? - from;
        let fills: [fn(Vec2, Vec2) -> f32; 4] = [
            |point, reach| point.dot(reach) / reach.length_squared(),
            |point, reach| point.length() / reach.length(),
            |point, reach| point.abs().max_element() / reach.abs().max_element(),
            |point, reach| (reach.angle_to(point) / std::f32::consts::TAU).rem_euclid(1.0),
        ];
        let repeats: [fn(f32) -> f32; 3] = [
            |along| along.clamp(0.0, 1.0),
            |along| along.rem_euclid(1.0),
            |along| 1.0 - (along.abs() % 2.0 - 1.0).abs(),
        ];
        let (fill, repeat) = (texture.choice("fill", 0, &fills)?, texture.choice("repeat", 0, &repeats)?);
        let last = Vec2::from(size.map(|side| (side - 1).max(1) as f32));
        Ok(Some(Bitmap::from_fn(size, texture.bool("use_hdr", false)?, |x, y| {
            let point = vec2(x as f32, y as f32) / last - from;
            gradient.at(if reach == Vec2::ZERO { 0.0 } else { repeat(fill(point, reach)) })
        })))
    }
}

impl Gradient {
    /// The sRGB colour at an offset.
    pub fn at(&self, offset: f32) -> Vec4 {
        let Some(last) = self.stops.len().checked_sub(1) else { return Vec4::W };
        let next = self.stops.partition_point(|stop| stop.offset <= offset);
        let [before, from, to, after] =
            [0, 1, 2, 3].map(|step| &self.stops[(next + step).saturating_sub(2).min(last)]);
        if next == 0 || next > last || from.offset == offset {
            return from.color;
        }
        let t = (offset - from.offset) / (to.offset - from.offset);
        let [a, b, c, d] = [before, from, to, after].map(|stop| stop.coordinates);
        match self.blend {
            Blend::Constant => from.color,
            Blend::Linear => self.space.leave(b + (c - b) * t),
            Blend::Cubic => {
                let (square, cube) = (2.0 * a - 5.0 * b + 4.0 * c - d, 3.0 * (b - c) + d - a);
                self.space.leave(b + 0.5 * t * (c - a + t * (square + t * cube)))
            }
        }
    }
}

/// Oklab's matrix from linear sRGB to cone responses, row by row.
const TO_CONES: [f32; 9] = [
    0.412_221_46,
    0.536_332_55,
    0.051_445_995,
    0.211_903_5,
    0.680_699_5,
    0.107_396_96,
    0.088_302_46,
    0.281_718_85,
    0.629_978_7,
];

impl Space {
    /// Lab is a linear map of the cones' cube roots, so blending those gives the same colours.
    fn enter(self, color: Vec4) -> Vec4 {
        let linear = || color.truncate().map(srgb::to_linear);
        match self {
            Self::Srgb => color,
            Self::Linear => linear().extend(color.w),
            Self::Oklab => (to_cones() * linear()).map(libm::cbrtf).extend(color.w),
        }
    }

    fn leave(self, coordinates: Vec4) -> Vec4 {
        let (parts, alpha) = (coordinates.truncate(), coordinates.w);
        let encoded = |linear: Vec3| linear.map(srgb::from_linear).extend(alpha);
        match self {
            Self::Srgb => coordinates,
            Self::Linear => encoded(parts),
            Self::Oklab => encoded(to_cones().inverse() * (parts * parts * parts)),
        }
    }
}

fn to_cones() -> Mat3 {
    Mat3::from_cols_array(&TO_CONES).transpose()
}
