//! `NoiseTexture2D` and `NoiseTexture3D`.

use fastnoise_lite::{
    CellularDistanceFunction, CellularReturnType, DomainWarpType, FastNoiseLite, FractalType, NoiseType,
};
use glam::{Vec3, vec3};
use rayon::prelude::*;
use shadeloom_assets::{Bitmap, Texels, check_texture_size, layered_texture};
use shadeloom_frame::Dimension;
use shadeloom_source::{Diagnostic, Limit, Result};

use super::{TextureData, seamless};
use crate::{Files, Resource};

const SAMPLES: Limit = Limit::new("noise samples in a texture (texels times octaves)", 1 << 29);

struct Noise {
    field: FastNoiseLite,
    warp: Option<FastNoiseLite>,
    offset: Vec3,
}

impl Files {
    pub(super) fn noise_texture(&self, texture: &Resource) -> Result<Option<TextureData>> {
        let Some(noise) = self.resource(texture, "noise")? else { return Ok(None) };
        let is_volume = &*texture.class == "NoiseTexture3D";
        let size = match is_volume {
            true => [texture.count("width", 64)?, texture.count("height", 64)?, texture.count("depth", 64)?],
            false => [texture.count("width", 512)?, texture.count("height", 512)?, 1],
        };
        check_texture_size(&size)?;
        let levels = Noise::new(&noise)?.texture_levels(
            texture,
            size,
            is_volume || texture.bool("in_3d_space", false)?,
        )?;

        let ramp = self.gradient(texture, "color_ramp")?;
        let palette: [[u8; 4]; 256] = std::array::from_fn(|level| match &ramp {
            Some(ramp) => ramp.at(level as f32 / 255.0).to_array().map(|part| (part * 255.0) as u8),
            None => [level as u8, level as u8, level as u8, 255],
        });
        let is_normal_map = texture.bool("as_normal_map", false)?;
        let strength = texture.float("bump_strength", 8.0)?;
        let slice = |levels: &[u8]| {
            let colors: Vec<_> = levels.iter().map(|&level| palette[usize::from(level)]).collect();
            let colors = if is_normal_map { normal_map(&colors, size[0] as usize, strength) } else { colors };
            Bitmap::new([size[0], size[1]], Texels::Bytes(colors))
        };
        let slices = levels.chunks(size[0] as usize * size[1] as usize).map(slice).collect();
        let made = match is_volume {
            true => layered_texture(Dimension::D3, slices, false),
            false => layered_texture(Dimension::D2, slices, texture.bool("generate_mipmaps", true)?),
        };
        Ok(Some(TextureData { is_raw: ramp.is_none() && !is_normal_map, ..made.into() }))
    }
}

impl Noise {
    fn new(noise: &Resource) -> Result<Self, Diagnostic> {
        use {CellularDistanceFunction::*, CellularReturnType::*, FractalType as Fractal, NoiseType::*};
        if &*noise.class != "FastNoiseLite" {
            return Err(noise.unsupported(&format!("noise from a {}", noise.class)));
        }
        let mut field = fractal(noise, "", 0.01, 2.0)?;
        let kinds = [OpenSimplex2, OpenSimplex2S, Cellular, Perlin, ValueCubic, Value];
        field.set_noise_type(Some(noise.choice("noise_type", 1, &kinds)?));
        field.fractal_type = noise.choice(
            "fractal_type",
            1,
            &[Fractal::None, Fractal::FBm, Fractal::Ridged, Fractal::PingPong],
        )?;
        field.weighted_strength = noise.float("fractal_weighted_strength", 0.0)?;
        field.ping_pong_strength = noise.float("fractal_ping_pong_strength", 2.0)?;
        field.cellular_distance_function =
            noise.choice("cellular_distance_function", 0, &[Euclidean, EuclideanSq, Manhattan, Hybrid])?;
        let results =
            [CellValue, Distance, Distance2, Distance2Add, Distance2Sub, Distance2Mul, Distance2Div];
        field.cellular_return_type = noise.choice("cellular_return_type", 1, &results)?;
        field.cellular_jitter_modifier = noise.float("cellular_jitter", 1.0)?;

        let mut warp = fractal(noise, "domain_warp_", 0.05, 6.0)?;
        let kinds =
            [DomainWarpType::OpenSimplex2, DomainWarpType::OpenSimplex2Reduced, DomainWarpType::BasicGrid];
        warp.set_domain_warp_type(Some(noise.choice("domain_warp_type", 0, &kinds)?));
        let fractals = [Fractal::None, Fractal::DomainWarpProgressive, Fractal::DomainWarpIndependent];
        warp.fractal_type = noise.choice("domain_warp_fractal_type", 1, &fractals)?;
        warp.domain_warp_amp = noise.float("domain_warp_amplitude", 30.0)?;
        let warp = noise.bool("domain_warp_enabled", false)?.then_some(warp);
        Ok(Self { field, warp, offset: noise.vec3("offset", Vec3::ZERO)? })
    }

    /// One byte for each texel.
    fn texture_levels(&self, texture: &Resource, size: [u32; 3], is_3d: bool) -> Result<Vec<u8>, Diagnostic> {
        let size = size.map(|side| side as usize);
        let share = texture.float("seamless_blend_skirt", 0.1)?.clamp(0.0, 1.0);
        let is_seamless = texture.bool("seamless", false)?;
        let mut whole =
            size.map(|side| if is_seamless { side + ((side as f32 * share) as usize).max(1) } else { side });
        if !is_3d {
            // Godot's second slice would be the same as the first.
            whole[2] = 1;
        }
        let octaves = self.field.octaves + self.warp.as_ref().map_or(0, |warp| warp.octaves);
        SAMPLES.check(whole.iter().product::<usize>() as u64 * octaves as u64)?;

        let values = self.values(whole, is_3d);
        let (low, high) = match texture.bool("normalize", true)? {
            true => values
                .iter()
                .fold((f32::MAX, f32::MIN), |(low, high), &value| (low.min(value), high.max(value))),
            false => (-1.0, 1.0),
        };
        let flip = if texture.bool("invert", false)? { u8::MAX } else { 0 };
        let levels = values.iter().map(|value| ((value - low) / (high - low) * 255.0) as u8 ^ flip).collect();
        Ok(if is_seamless { seamless::wrapped(levels, whole, size) } else { levels })
    }

    fn values(&self, [width, height, depth]: [usize; 3], is_3d: bool) -> Vec<f32> {
        let mut values = vec![0.0; width * height * depth];
        values.par_chunks_mut(width).enumerate().for_each(|(row, values)| {
            for (column, value) in values.iter_mut().enumerate() {
                let Vec3 { x, y, z } =
                    vec3(column as f32, (row % height) as f32, (row / height) as f32) + self.offset;
                *value = if is_3d {
                    let (x, y, z) = self.warp.as_ref().map_or((x, y, z), |warp| warp.domain_warp_3d(x, y, z));
                    self.field.get_noise_3d(x, y, z)
                } else {
                    let (x, y) = self.warp.as_ref().map_or((x, y), |warp| warp.domain_warp_2d(x, y));
                    self.field.get_noise_2d(x, y)
                };
            }
        });
        values
    }
}

fn fractal(
    noise: &Resource,
    prefix: &str,
    frequency: f32,
    lacunarity: f32,
) -> Result<FastNoiseLite, Diagnostic> {
    let mut field = FastNoiseLite::with_seed(noise.int("seed", 0)? as i32);
    field.frequency = noise.float(&format!("{prefix}frequency"), frequency)?;
    field.lacunarity = noise.float(&format!("{prefix}fractal_lacunarity"), lacunarity)?;
    // Later octaves are too fine for a float to place.
    field.set_fractal_octaves(Some(noise.int(&format!("{prefix}fractal_octaves"), 5)?.clamp(1, 256) as i32));
    field.set_fractal_gain(Some(noise.float(&format!("{prefix}fractal_gain"), 0.5)?));
    Ok(field)
}

/// Takes red as the height, and wraps at the edges.
fn normal_map(colors: &[[u8; 4]], width: usize, strength: f32) -> Vec<[u8; 4]> {
    let height = |place: usize| f32::from(colors[place % colors.len()][0]) / 255.0;
    let normal = |place: usize| {
        let right = place - place % width + (place + 1) % width;
        let slope = vec3(
            (height(place) - height(right)) * strength,
            (height(place + width) - height(place)) * strength,
            1.0,
        );
        (slope.normalize() * 127.5 + 127.5).extend(255.0).to_array().map(|part| part as u8)
    };
    (0..colors.len()).into_par_iter().map(normal).collect()
}
