//! Directional, omni and spot lights.

use glam::{Affine3A, EulerRot, Mat3, Vec3, Vec4};
use shadeloom_frame::Bounds;
use shadeloom_godot_files::Properties;
use shadeloom_source::Result;

use super::camera::Eye;
use super::program::Inputs;
use super::space::{self, linear};

/// Godot ignores any more.
pub const MOST_SUNS: usize = 8;

/// Numbered as in lights.glsl.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightKind {
    Sun,
    Omni,
    Spot,
}

#[derive(Clone, Debug)]
pub struct Light {
    pub kind: LightKind,
    pub to_world: Affine3A,
    /// Linear.
    pub color: Vec3,
    pub energy: f32,
    /// The layers that it lights.
    pub layers: u32,
    /// A sun's angle in radians, or a lamp's radius.
    pub size: f32,
    pub range: f32,
    /// Half of a spot's cone, in radians.
    pub cone: f32,
    pub lights_scene: bool,
    pub lights_sky: bool,
    pub shadow: Option<Shadow>,
    reach: Bounds,
    specular: f32,
    decay: f32,
    cone_exponent: f32,
    fade: Option<DistanceFade>,
}

#[derive(Clone, Copy, Debug)]
struct DistanceFade {
    begin: f32,
    shadow_begin: f32,
    length: f32,
}

#[derive(Clone, Debug)]
pub struct Shadow {
    pub bias: f32,
    pub normal_bias: f32,
    pub thickness_bias: f32,
    pub blur: f32,
    pub opacity: f32,
    pub caster_layers: u32,
    pub reverses_culling: bool,
    pub is_dual_paraboloid: bool,
    /// Where each of a sun's cascades ends, as a share of its reach.
    pub splits: Vec<f32>,
    pub blends_splits: bool,
    pub max_distance: f32,
    pub fade_start: f32,
    pub pancake_size: f32,
}

/// A light as one frame's camera sees it.
pub struct Lit<'a> {
    pub light: &'a Light,
    /// What is compiled into the pipelines that it lights.
    pub shape: Inputs,
    pub values: Inputs,
    /// Zero where it casts no shadow.
    pub shadow_opacity: f32,
}

impl Shadow {
    fn load(node: &Properties, kind: LightKind) -> Result<Self> {
        let mut splits = vec![
            node.float("directional_shadow_split_1", 0.1)?,
            node.float("directional_shadow_split_2", 0.2)?,
            node.float("directional_shadow_split_3", 0.5)?,
        ];
        splits.truncate(node.choice("directional_shadow_mode", 2, &[0, 1, 3])?);
        splits.push(1.0);
        Ok(Self {
            bias: node.float("shadow_bias", if kind == LightKind::Spot { 0.03 } else { 0.1 })?,
            normal_bias: node.float("shadow_normal_bias", if kind == LightKind::Sun { 2.0 } else { 1.0 })?,
            thickness_bias: node.float("shadow_transmittance_bias", 0.05)?,
            blur: node.float("shadow_blur", 1.0)?,
            opacity: node.float("shadow_opacity", 1.0)?,
            caster_layers: node.int("shadow_caster_mask", -1)? as u32,
            reverses_culling: node.bool("shadow_reverse_cull_face", false)?,
            is_dual_paraboloid: node.choice("omni_shadow_mode", 1, &[true, false])?,
            blends_splits: splits.len() > 1 && node.bool("directional_shadow_blend_splits", false)?,
            splits,
            max_distance: node.float("directional_shadow_max_distance", 100.0)?,
            fade_start: node.float("directional_shadow_fade_start", 0.8)?,
            pancake_size: node.float("directional_shadow_pancake_size", 20.0)?,
        })
    }
}

impl Light {
    pub fn load(node: &Properties, kind: LightKind, transform: Affine3A) -> Result<Self> {
        let is_sun = kind == LightKind::Sun;
        let [range_key, decay_key] = if kind == LightKind::Spot {
            ["spot_range", "spot_attenuation"]
        } else {
            ["omni_range", "omni_attenuation"]
        };
        let (lights_scene, lights_sky) =
            node.choice("sky_mode", 0, &[(true, is_sun), (true, false), (false, true)])?;
        let fade = DistanceFade {
            begin: node.float("distance_fade_begin", 40.0)?,
            shadow_begin: node.float("distance_fade_shadow", 50.0)?,
            length: node.float("distance_fade_length", 10.0)?,
        };
        let to_world = space::without_scale(transform);
        let (range, cone) =
            (node.float(range_key, 5.0)?.max(0.001), node.float("spot_angle", 45.0)?.to_radians());
        Ok(Self {
            kind,
            to_world,
            color: linear(node.color("light_color", Vec4::ONE)?),
            energy: node.float("light_energy", 1.0)?
                * if node.bool("light_negative", false)? { -1.0 } else { 1.0 },
            layers: node.int("light_cull_mask", -1)? as u32,
            size: if is_sun {
                node.float("light_angular_distance", 0.0)?.to_radians()
            } else {
                node.float("light_size", 0.0)?
            },
            range,
            cone,
            reach: reach(kind, to_world, range, cone),
            lights_scene,
            lights_sky,
            shadow: node.bool("shadow_enabled", false)?.then(|| Shadow::load(node, kind)).transpose()?,
            specular: if is_sun {
                node.float("light_specular", 1.0)?
            } else {
                2.0 * node.float("light_specular", 0.5)?
            },
            decay: node.float(decay_key, 1.0)?,
            cone_exponent: 1.0 / node.float("spot_angle_attenuation", 1.0)?,
            fade: (!is_sun && node.bool("distance_fade_enabled", false)?).then_some(fade),
        })
    }

    /// The editor's preview sun.
    pub fn preview() -> Result<Self> {
        let turn = Mat3::from_euler(EulerRot::YXZ, 150f32.to_radians(), (-60f32).to_radians(), 0.0);
        Self::load(
            &Properties::default().with("shadow_enabled", true),
            LightKind::Sun,
            Affine3A::from_mat3(turn),
        )
    }

    /// Towards a sun, or against a spot's beam.
    pub fn backward(&self) -> Vec3 {
        self.to_world.matrix3.z_axis.into()
    }

    pub fn position(&self) -> Vec3 {
        self.to_world.translation.into()
    }

    pub fn reaches(&self, bounds: Bounds) -> bool {
        self.kind == LightKind::Sun || !space::intersection(self.reach, bounds).is_empty()
    }

    /// Colour times energy, as LIGHT_COLOR has it.
    pub fn radiance(&self, exposure: f32) -> Vec3 {
        self.color * (self.energy * exposure * std::f32::consts::PI)
    }

    /// `None` if it has faded out.
    pub fn seen_by(&self, eye: &Eye, exposure: f32, is_first_sun: bool) -> Option<Lit<'_>> {
        let distance = eye.position().distance(self.position());
        let [strength, shadow_strength] = self.fade.map_or([1.0; 2], |fade| {
            [fade.begin, fade.shadow_begin]
                .map(|begin| 1.0 - smoothstep(begin, begin + fade.length, distance))
        });
        let (to_view, is_sun) = (eye.to_world.inverse(), self.kind == LightKind::Sun);
        let shape = Inputs::default()
            .with("light_kind", self.kind as u32)
            .with("light_is_first_sun", is_first_sun)
            .with("light_specular", self.specular)
            .with("light_decay", self.decay)
            .with("light_cone_exponent", self.cone_exponent)
            .with("light_size", if is_sun { 0.0 } else { self.size });
        let values = Inputs::default()
            .with(
                "light_direction",
                to_view.transform_vector3(if is_sun { self.backward() } else { -self.backward() }),
            )
            .with("light_position", to_view.transform_point3(self.position()))
            .with("light_color", self.radiance(exposure) * strength)
            .with("light_range", self.range)
            .with("light_cone_cosine", libm::cosf(self.cone));
        let shadow_opacity = self.shadow.as_ref().map_or(0.0, |shadow| shadow.opacity * shadow_strength);
        (strength > 0.0).then_some(Lit { light: self, shape, values, shadow_opacity })
    }

    pub fn has_penumbra(&self) -> bool {
        self.size > 0.0 && self.shadow.as_ref().is_some_and(|shadow| shadow.blur > 0.0)
    }
}

/// The box round all that a lamp can light.
fn reach(kind: LightKind, to_world: Affine3A, range: f32, cone: f32) -> Bounds {
    if kind == LightKind::Spot && cone <= std::f32::consts::FRAC_PI_2 {
        let radius = range * libm::sinf(cone);
        let beam = Bounds { min: Vec3::new(-radius, -radius, -range), max: Vec3::new(radius, radius, 0.0) };
        return space::moved(beam, to_world);
    }
    space::grown(Bounds::from_iter([to_world.translation.into()]), range)
}

/// The lights that one frame shows: the suns, then the lamps.
pub fn seen_lights<'a>(lights: &'a [Light], eye: &Eye, exposure: f32) -> Vec<Lit<'a>> {
    let frustum = eye.frustum();
    let suns =
        lights.iter().filter(|light| light.kind == LightKind::Sun && light.lights_scene).take(MOST_SUNS);
    let mut seen: Vec<_> =
        suns.enumerate().filter_map(|(place, sun)| sun.seen_by(eye, exposure, place == 0)).collect();
    // Suns have a size in Godot's shading only while one of them casts a penumbra.
    if seen.iter().any(|sun| sun.light.has_penumbra()) {
        for sun in &mut seen {
            sun.shape = std::mem::take(&mut sun.shape).with("light_size", 1.0 - libm::cosf(sun.light.size));
        }
    }
    let lamps = lights.iter().filter(|light| light.kind != LightKind::Sun && frustum.may_hold(light.reach));
    seen.extend(lamps.filter_map(|lamp| lamp.seen_by(eye, exposure, false)));
    seen
}

pub fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let share = if to > from { ((x - from) / (to - from)).clamp(0.0, 1.0) } else { f32::from(x > from) };
    share * share * (3.0 - 2.0 * share)
}
