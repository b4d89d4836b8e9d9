//! `Curve`, and the textures made of curves.

use glam::Vec4;
use shadeloom_assets::{Bitmap, check_texture_size};
use shadeloom_source::{Diagnostic, Result};

use crate::{Files, Properties, Resource, Value};

/// Godot reads a curve from evenly spaced samples, with straight lines between them.
pub struct Curve {
    samples: Vec<f32>,
    domain: [f32; 2],
}

struct Point {
    x: f32,
    y: f32,
    slope_in: f32,
    slope_out: f32,
}

impl Files {
    /// `None` for a curve with no points too.
    pub(crate) fn curve(&self, properties: &Properties, key: &str) -> Result<Option<Curve>> {
        let Some(curve) = self.resource(properties, key)? else { return Ok(None) };
        let point = |fields: &[Value; 5]| -> Result<_, Diagnostic> {
            let [x, y] = fields[0].tuple("a Vector2")?;
            Ok(Point { x, y, slope_in: fields[1].float()?, slope_out: fields[2].float()? })
        };
        let points: Vec<_> =
            curve.array("_data")?.as_chunks().0.iter().map(point).collect::<Result<_, _>>()?;
        let (Some(first), Some(last)) = (points.first(), points.last()) else { return Ok(None) };
        let domain =
            if let [_, _, from, to] = curve.floats("_limits")?[..] { [from, to] } else { [0.0, 1.0] };
        let gaps = curve.count("bake_resolution", 100)?.clamp(2, 1000) - 1;
        let inner = (1..gaps)
            .map(|step| height(&points, (domain[1] - domain[0]) * step as f32 / gaps as f32 + domain[0]));
        Ok(Some(Curve { samples: [first.y].into_iter().chain(inner).chain([last.y]).collect(), domain }))
    }

    pub(super) fn curve_bitmap(&self, texture: &Resource) -> Result<Bitmap> {
        let width = texture.count("width", 256)?;
        check_texture_size(&[width])?;
        let keys = match (&*texture.class, texture.int("texture_mode", 0)?) {
            ("CurveXYZTexture", _) => ["curve_x", "curve_y", "curve_z"],
            (_, 0) => ["curve"; 3],
            _ => ["curve", "", ""],
        };
        let curves = keys.iter().map(|key| self.curve(texture, key)).collect::<Result<Vec<_>>>()?;
        Ok(Bitmap::from_fn([width, 1], true, |x, _| {
            let [r, g, b] =
                [0, 1, 2].map(|it| curves[it].as_ref().map_or(0.0, |it| it.at(x as f32 / width as f32)));
            Vec4::new(r, g, b, 1.0)
        }))
    }
}

impl Curve {
    pub fn at(&self, x: f32) -> f32 {
        let last = self.samples.len() - 1;
        let place = ((x - self.domain[0]) / (self.domain[1] - self.domain[0])).clamp(0.0, 1.0) * last as f32;
        let before = (place as usize).min(last - 1);
        self.samples[before] + (self.samples[before + 1] - self.samples[before]) * (place - before as f32)
    }
}

/// A cubic between each two points, with their slopes.
fn height(points: &[Point], x: f32) -> f32 {
    let after = points.partition_point(|point| point.x < x);
    let (from, to) = (&points[after.saturating_sub(1)], &points[after.min(points.len() - 1)]);
    let run = to.x - from.x;
    if run.abs() < 1e-5 {
        return to.y;
    }
    let (t, rest) = ((x - from.x) / run, (to.x - x) / run);
    let (leaving, arriving) = (from.y + run / 3.0 * from.slope_out, to.y - run / 3.0 * to.slope_in);
    from.y * rest * rest * rest + 3.0 * rest * t * (leaving * rest + arriving * t) + to.y * t * t * t
}
