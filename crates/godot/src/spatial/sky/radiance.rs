//! The sky, blurred for each roughness that the picture shows.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Vec2, Vec3, Vec4};
use shadeloom_frame::{Attachment, Dimension, Draw, Pass, Rect, Sampler, Step, Target, TargetShape};
use shadeloom_source::Result;

use super::{SkyPainter, SkyPass};
use crate::material::MaterialId;
use crate::spatial::kit::LIGHT_FORMAT;
use crate::spatial::modes;
use crate::spatial::program::{Inputs, PreludeKind};

const LAST_LAYER: u32 = 7;
const FIRST_ROUGH_LAYER: u32 = 3;
/// The left edge and side of each rough layer's tile.
const TILES: [[u32; 2]; 5] = [[0, 160], [160, 80], [240, 40], [280, 40], [320, 40]];
const ATLAS_SIZE: [u32; 2] = [360, 160];
/// A sky that changes every frame goes through a quicker filter in Godot. These are the roughnesses
/// that match its rough layers best.
const REAL_TIME_ROUGHNESSES: [f32; 5] = [0.17, 0.28, 0.44, 0.51, 0.51];
/// The directions of a cube face's u and v, and of its centre.
const CUBE_FACES: [[Vec3; 3]; 6] = [
    [Vec3::NEG_Z, Vec3::NEG_Y, Vec3::X],
    [Vec3::Z, Vec3::NEG_Y, Vec3::NEG_X],
    [Vec3::X, Vec3::Z, Vec3::Y],
    [Vec3::X, Vec3::NEG_Z, Vec3::NEG_Y],
    [Vec3::X, Vec3::NEG_Y, Vec3::Z],
    [Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z],
];

/// A set of roughness layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layers(u32);

impl Layers {
    /// Adds those that roughnesses from `least` to `most` read.
    pub fn add(&mut self, least: f32, most: f32) {
        let [least, most] =
            [least, most].map(|roughness| roughness.clamp(0.0, 1.0).sqrt() * LAST_LAYER as f32);
        (least.floor() as u32..=most.ceil() as u32).for_each(|layer| self.0 |= 1 << layer);
    }

    fn has(self, layer: u32) -> bool {
        self.0 >> layer & 1 != 0
    }
}

/// A sky that gives light.
#[derive(Clone, Copy, Debug)]
pub struct Radiance {
    pub material: MaterialId,
    /// `Sky.radiance_size`, a power of two from 32.
    pub size: u32,
    pub is_real_time: bool,
}

impl Radiance {
    pub fn constants(sky: Option<&Self>, constants: Inputs) -> Inputs {
        let size = sky.map_or(1.0, |sky| sky.size as f32);
        let blurs =
            if sky.is_some_and(|sky| sky.is_real_time) { [18.0, 10.0] } else { [5.0, size * size / 4096.0] };
        constants
            .with("has_sky_light", sky.is_some())
            .with("sky_detail", size)
            .with("sharp_sky_blurs", blurs)
            .with("rough_sky_tiles", TILES)
            .with("rough_sky_size", ATLAS_SIZE)
    }

    /// Twice the radiance size, with a margin.
    fn side(&self) -> u32 {
        self.size * 5 / 2
    }

    /// GGX importance samples about +Z, each with the mipmap whose texels fill the space between them.
    fn taps(&self, layer: u32) -> Vec<Vec4> {
        let roughness = match self.is_real_time {
            true => REAL_TIME_ROUGHNESSES[(layer - FIRST_ROUGH_LAYER) as usize],
            false => (layer * layer) as f32 / (LAST_LAYER * LAST_LAYER) as f32,
        };
        let width_squared = (roughness * roughness) * (roughness * roughness);
        let count: u32 = if roughness < 1.0 { 64 } else { 128 };
        let texel_angle = 4.0 * PI / (self.side() * self.side()) as f32;
        let tap = |place: u32| {
            let share = place.reverse_bits() as f32 / (1u64 << 32) as f32;
            let cosine_squared = (1.0 - share) / (1.0 + (width_squared - 1.0) * share);
            let (sin, cos) = libm::sincosf(TAU * place as f32 / count as f32);
            let sideways = 2.0 * (cosine_squared * (1.0 - cosine_squared)).sqrt();
            let spread = cosine_squared * (width_squared - 1.0) + 1.0;
            let density = width_squared / (4.0 * PI * spread * spread) + 0.0001;
            let level = -0.5 * libm::log2f((count as f32 * density + 0.0001) * texel_angle);
            (Vec2::new(cos, sin) * sideways).extend(2.0 * cosine_squared - 1.0).extend(1.0 + level.max(0.0))
        };
        (0..count).map(tap).filter(|tap| tap.z > 0.0).collect()
    }
}

impl SkyPainter<'_> {
    /// The steps that bring the sky's light up to date, and `inputs` with its textures.
    pub fn radiance(
        &mut self,
        sky: &Radiance,
        layers: Layers,
        inputs: Inputs,
    ) -> Result<(Vec<Step>, Inputs)> {
        let reads_itself = modes::uses(self.context[sky.material].module(), "RADIANCE");
        if layers == Layers::default() && !reads_itself {
            return Ok((Vec::new(), inputs));
        }
        let shape =
            TargetShape { levels: sky.size.ilog2() - 1, ..TargetShape::new([sky.side(); 2], LIGHT_FORMAT) };
        let sharp = self.kit.target("sharp sky", 0, shape);
        let rough = self.kit.target("rough sky", 0, TargetShape::new(ATLAS_SIZE, LIGHT_FORMAT));
        let source = Inputs::default().with_target("source", &sharp, Sampler::TRILINEAR);
        let mut inputs = inputs.with_target("sharp_sky", &sharp, Sampler::TRILINEAR).with_target(
            "rough_sky",
            &rough,
            Sampler::LINEAR,
        );

        let mut steps = Vec::new();
        let pass = SkyPass { material: sky.material, is_octahedral: true, divisor: 1, is_developed: false };
        let draw = self.draw_after_smaller(pass, shape.size, Inputs::default(), &mut steps)?;
        steps.push(Step::Pass(Pass::single("sky light", &sharp, draw)));
        steps.extend(self.kit.mipmaps("sky light", &sharp, (PreludeKind::Prefilter, "halve"), &source)?);
        steps.push(self.roughen(sky, layers, &source, &rough)?);
        if reads_itself {
            let shape = TargetShape {
                dimension: Dimension::Cube,
                layers: 6,
                ..TargetShape::new([sky.size; 2], LIGHT_FORMAT)
            };
            let cube = self.kit.target("sky cube", 0, shape);
            steps.extend(self.cube_faces(&source, &cube)?);
            inputs = inputs.with_target("RADIANCE", &cube, Sampler::LINEAR);
        }
        Ok((self.kit.unless_done("sky light", steps), inputs))
    }

    fn roughen(&mut self, sky: &Radiance, layers: Layers, source: &Inputs, rough: &Target) -> Result<Step> {
        let mut draws = Vec::new();
        for (layer, [x, side]) in (FIRST_ROUGH_LAYER..).zip(TILES).filter(|(layer, _)| layers.has(*layer)) {
            let taps = sky.taps(layer);
            let values = source
                .clone()
                .with("tile", [x, side])
                .with("tap_count", taps.len() as u32)
                .with("taps", taps);
            let draw = self.kit.effect((PreludeKind::Prefilter, "roughen"), &[], &values)?;
            draws.push(Draw { viewport: Some(Rect { x, y: 0, width: side, height: side }), ..draw });
        }
        Ok(Step::Pass(Pass { label: "sky light", color: Some(rough.into()), draws, ..Pass::default() }))
    }

    fn cube_faces(&mut self, source: &Inputs, cube: &Target) -> Result<Vec<Step>> {
        let face = |([u, v, centre], layer): ([Vec3; 3], u32)| {
            let values = source
                .clone()
                .with("tile", [0, cube.shape().size[0]])
                .with("face_to_sky", Mat3::from_cols(u, v, centre));
            let draw = self.kit.effect((PreludeKind::Prefilter, "cube_face"), &[], &values)?;
            Ok(Step::Pass(Pass::single("sky light", Attachment { layer, ..cube.into() }, draw)))
        };
        CUBE_FACES.into_iter().zip(0..).map(face).collect()
    }
}
