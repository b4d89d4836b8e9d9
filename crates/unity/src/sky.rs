//! A gradient with the colours of Unity's default sky, and the light that it gives.

use std::f32::consts::FRAC_2_PI;
use std::sync::{Arc, LazyLock};

use glam::{Vec3, Vec4};
use shadeloom_assets::{Bitmap, cube_direction};
use shadeloom_frame::{Dimension, Format, Texture, srgb};
use shadeloom_ir::{Builder, Float, Vector};

/// Colours by the height of a unit direction.
const STOPS: [(f32, [f32; 3]); 6] = [
    (-0.03, [0.41, 0.385, 0.365]),
    (0.0, [0.88, 0.94, 0.94]),
    (0.06, [0.75, 0.88, 0.94]),
    (0.2, [0.53, 0.66, 0.82]),
    (0.5, [0.38, 0.47, 0.64]),
    (1.0, [0.31, 0.39, 0.55]),
];
const BANDS: usize = 128;
/// Seven levels, as `UNITY_SPECCUBE_LOD_STEPS` expects.
const PROBE_SIDE: u32 = 64;

/// The sky at evenly spaced heights, from the bottom.
static COLORS: LazyLock<Vec<Vec3>> = LazyLock::new(|| {
    let builder = Builder::default();
    let known = |value| f32::from_bits(builder.constant(value).unwrap_or_default());
    (0..BANDS).map(|band| color(Float::constant(&builder, height(band))).values().map(known).into()).collect()
});

pub fn color(height: Float<'_>) -> Vector<'_, 3> {
    let constant = |color| Vector::constant(height.builder, color);
    STOPS.windows(2).fold(constant(STOPS[0].1), |sum, pair| {
        let share = ((height - pair[0].0) * (1.0 / (pair[1].0 - pair[0].0))).clamp(0.0, 1.0);
        sum.zip(constant(pair[1].1) - constant(pair[0].1), |sum, step| step.mul_add(share, sum))
    })
}

fn height(band: usize) -> f32 {
    (2 * band + 1) as f32 / BANDS as f32 - 1.0
}

fn band(height: f32) -> usize {
    (((height + 1.0) * 0.5 * BANDS as f32) as usize).min(BANDS - 1)
}

/// The linear light on a surface whose normal has the height y: the terms in 1, y and y squared.
pub fn irradiance() -> [Vec3; 3] {
    static TERMS: LazyLock<[Vec3; 3]> = LazyLock::new(|| {
        let linear: Vec<_> = COLORS.iter().map(|color| color.map(srgb::to_linear)).collect();
        let gathered = |weight: fn(f32) -> f32| {
            (0..BANDS).map(|band| linear[band] * weight(height(band))).sum::<Vec3>() * 2.0 / BANDS as f32
        };
        let (up, down) = (gathered(|y| 2.0 * y.max(0.0)), gathered(|y| -2.0 * y.min(0.0)));
        let side = gathered(|y| FRAC_2_PI * (1.0 - y * y).sqrt());
        [side, 0.5 * (up - down), 0.5 * (up + down) - side]
    });
    *TERMS
}

/// The reflection probe: each level is blurred for a rougher surface.
pub fn probe() -> Arc<Texture> {
    static PROBE: LazyLock<Arc<Texture>> = LazyLock::new(|| {
        let levels = (0..=PROBE_SIDE.ilog2()).map(probe_level).collect();
        Arc::new(Texture::new(Dimension::Cube, [PROBE_SIDE, PROBE_SIDE, 6], Format::Rgba8, levels))
    });
    PROBE.clone()
}

fn probe_level(level: u32) -> Vec<u8> {
    let reach = 1 + (level * level) as usize * BANDS / 48;
    let blurred = |centre: usize| {
        let near = centre.saturating_sub(reach)..BANDS.min(centre + reach);
        let sum: Vec4 =
            near.map(|band| COLORS[band].extend(1.0) * (reach - band.abs_diff(centre)) as f32).sum();
        sum / sum.w
    };
    let (colors, side): (Vec<_>, _) = ((0..BANDS).map(blurred).collect(), PROBE_SIDE >> level);
    let faces = Bitmap::from_fn([side, 6 * side], false, |x, y| {
        colors[band(cube_direction(y / side, [x, y % side], side).y)]
    });
    faces.into_texture(false).levels()[0].clone()
}
