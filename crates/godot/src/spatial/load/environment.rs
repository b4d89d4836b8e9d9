//! The `Environment` and `CameraAttributes` resources: background, ambient light, fog and post effects.

use std::sync::Arc;

use glam::{Mat3, Vec3, Vec4};
use shadeloom_frame::{Dimension, Format, Sampler, Subject, srgb};
use shadeloom_godot_files::{Node, Properties, Resource, Variant};
use shadeloom_source::Result;

use super::{euler_turn, refuse, sky_material};
use crate::context::Context;
use crate::material::MaterialId;
use crate::spatial::program::Inputs;
use crate::spatial::settings::Settings;
use crate::spatial::sky::Radiance;
use crate::spatial::space::linear;

const EFFECTS_NOT_DRAWN: [(&str, &str); 5] = [
    ("ssao_enabled", "screen-space ambient occlusion"),
    ("ssil_enabled", "screen-space indirect light"),
    ("ssr_enabled", "screen-space reflection"),
    ("sdfgi_enabled", "global illumination (SDFGI)"),
    ("volumetric_fog_enabled", "volumetric fog"),
];
const ATTRIBUTES_NOT_DRAWN: [(&str, &str); 3] = [
    ("auto_exposure_enabled", "automatic exposure"),
    ("dof_blur_far_enabled", "depth of field"),
    ("dof_blur_near_enabled", "depth of field"),
];
const GLOW_WEIGHTS: [f32; 7] = [0.0, 0.8, 0.4, 0.1, 0.0, 0.0, 0.0];
/// Uniforms of the preludes that are properties as they stand: uniform, property and default.
const PLAIN_NUMBERS: [(&str, &str, f32); 15] = [
    ("sky_ambient_share", "ambient_light_sky_contribution", 1.0),
    ("fog_sky_share", "fog_aerial_perspective", 0.0),
    ("fog_sky_affect", "fog_sky_affect", 1.0),
    ("fog_sun_scatter", "fog_sun_scatter", 0.0),
    ("fog_height", "fog_height", 0.0),
    ("fog_height_density", "fog_height_density", 0.0),
    ("exposure", "tonemap_exposure", 1.0),
    ("agx_contrast", "tonemap_agx_contrast", 1.25),
    ("glow_strength", "glow_strength", 1.0),
    ("glow_bloom", "glow_bloom", 0.0),
    ("glow_threshold", "glow_hdr_threshold", 1.0),
    ("glow_knee", "glow_hdr_scale", 2.0),
    ("glow_cap", "glow_hdr_luminance_cap", 12.0),
    ("contrast", "adjustment_contrast", 1.0),
    ("saturation", "adjustment_saturation", 1.0),
];

#[derive(Default)]
pub struct Environment {
    /// Linear.
    pub clear_color: Vec3,
    /// The sky shader that is drawn behind everything.
    pub backdrop: Option<MaterialId>,
    pub sky: Option<Radiance>,
    /// Set if the sky is the user's own shader.
    pub sky_subject: Option<(MaterialId, Arc<Subject>)>,
    pub world_to_sky: Mat3,
    /// Zero is the camera's.
    pub sky_field_of_view: f32,
    pub has_sky_ambient: bool,
    pub has_sky_reflections: bool,
    pub has_sky_in_fog: bool,
    pub has_sun_in_fog: bool,
    /// Begin, end and curve.
    fog_depth: Vec3,
    /// By level, up to the last that counts. Empty where there is no glow.
    pub glow_weights: Vec<f32>,
    /// What the camera's attributes multiply all light by.
    pub exposure: f32,
    pub constants: Inputs,
}

impl Environment {
    /// `owners` are the camera and the `WorldEnvironment`, in the order in which their resources count.
    pub fn load(
        root: &Node,
        owners: &[&Node],
        is_preview: bool,
        settings: &Settings,
        context: &mut Context,
    ) -> Result<Self> {
        let mut this = Self { exposure: camera_exposure(owners, context)?, ..Self::default() };
        let (owner, resource) = match owned_resource(owners, &["environment"], context)? {
            Some(found) => found,
            None => (root, fallback(is_preview, context)?),
        };
        for (key, feature) in EFFECTS_NOT_DRAWN {
            if resource.bool(key, false)? {
                refuse(owner, Some(&resource), feature, context)?;
            }
        }
        let mut constants = Inputs::default()
            .with("exposure_factor", this.exposure)
            .with("EXPOSURE", 1.0 / this.exposure)
            .with("is_transparent", context.options.transparent)
            .with("is_eight_bit", context.options.picture_format == Format::Rgba8);
        for (name, key, default) in PLAIN_NUMBERS {
            constants = constants.with(name, resource.float(key, default)?);
        }
        constants = this.load_background(owner, &resource, constants, settings, context)?;
        constants = this.load_fog(&resource, constants)?;
        constants = this.load_glow(&resource, constants, context)?;
        this.constants = load_adjustments(&resource, load_tonemapper(&resource, constants)?, context)?;
        Ok(this)
    }

    pub fn fog_depth(&self, camera_far: f32) -> Vec3 {
        let end = if self.fog_depth.y > 0.0 { self.fog_depth.y } else { camera_far };
        Vec3::new(self.fog_depth.x.min(end - 0.001), end, self.fog_depth.z)
    }

    fn load_background(
        &mut self,
        owner: &Node,
        resource: &Arc<Resource>,
        constants: Inputs,
        settings: &Settings,
        context: &mut Context,
    ) -> Result<Inputs> {
        let mode = resource.int("background_mode", 0)?;
        if mode > 2 {
            refuse(
                owner,
                Some(resource),
                "a background from a canvas, a camera feed or the frame before",
                context,
            )?;
        }
        let color = match mode {
            1 => Some(resource.color("background_color", Vec4::W)?),
            2 => None,
            _ => Some(settings.clear_color),
        };
        let energy = resource.float("background_energy_multiplier", 1.0)?;
        let shown = color.filter(|_| !context.options.transparent);
        self.clear_color = shown.map_or(Vec3::ZERO, |color| linear(color * energy * self.exposure));
        self.world_to_sky = euler_turn(resource.vec3("sky_rotation", Vec3::ZERO)?).transpose();
        self.sky_field_of_view = resource.float("sky_custom_fov", 0.0)?;

        let ambient_source = resource.choice("ambient_light_source", 0, &[0, 1, 2, 3])?;
        self.has_sky_ambient = ambient_source == 3 || (ambient_source == 0 && color.is_none());
        self.has_sky_reflections =
            resource.choice("reflected_light_source", 0, &[color.is_none(), false, true])?;
        let ambient_color = match color {
            Some(color) if ambient_source == 0 => linear(color) * energy,
            _ => {
                linear(resource.color("ambient_light_color", Vec4::W)?)
                    * resource.float("ambient_light_energy", 1.0)?
            }
        };
        let has_fog = resource.bool("fog_enabled", false)?;
        if color.is_none() || has_fog || self.has_sky_ambient || self.has_sky_reflections {
            self.load_sky(owner, resource, context)?;
        }
        self.backdrop = match color {
            _ if context.options.transparent => None,
            None => self.sky.map(|sky| sky.material),
            // Godot makes this colour linear a second time.
            Some(_) => has_fog.then(|| sky_material::flat(self.clear_color, context)).transpose()?,
        };
        let constants = constants
            .with("has_ambient_light", ambient_source != 1)
            .with("has_sky_ambient", self.has_sky_ambient)
            .with("has_sky_reflections", self.has_sky_reflections)
            .with("ambient_color", ambient_color)
            .with("sky_brightness", energy * self.exposure)
            .with("sky_light_energy", energy)
            .with("sky_light_exposure", self.exposure);
        Ok(Radiance::constants(self.sky.as_ref(), constants))
    }

    fn load_sky(&mut self, owner: &Node, resource: &Resource, context: &mut Context) -> Result<()> {
        let sky = context.files.resource(resource, "sky");
        let loaded = sky.and_then(|sky| sky.map(|sky| sky_material::load(&sky, context)).transpose());
        if let Some((sky, users)) = context.tolerate(owner, loaded)?.flatten() {
            let subject = |material: Arc<Resource>| Subject {
                name: owner.path.clone(),
                location: material.location.clone(),
                ..Subject::default()
            };
            self.sky_subject = users.map(|material| (sky.material, Arc::new(subject(material))));
            self.sky = Some(sky);
        }
        Ok(())
    }

    fn load_fog(&mut self, resource: &Properties, constants: Inputs) -> Result<Inputs> {
        let has_fog = resource.bool("fog_enabled", false)?;
        let is_by_depth = resource.choice("fog_mode", 0, &[false, true])?;
        self.has_sky_in_fog = has_fog && resource.float("fog_aerial_perspective", 0.0)? > 0.0;
        self.has_sun_in_fog = has_fog && resource.float("fog_sun_scatter", 0.0)? > 0.001;
        self.fog_depth = Vec3::new(
            resource.float("fog_depth_begin", 10.0)?,
            resource.float("fog_depth_end", 100.0)?,
            resource.float("fog_depth_curve", 1.0)?,
        );
        let color = linear(resource.color("fog_light_color", Vec4::new(0.518, 0.553, 0.608, 1.0))?);
        Ok(constants
            .with("has_fog", has_fog)
            .with("fog_is_by_depth", is_by_depth)
            .with("fog_density", resource.float("fog_density", if is_by_depth { 1.0 } else { 0.01 })?)
            .with("fog_color", color * resource.float("fog_light_energy", 1.0)?))
    }

    fn load_glow(&mut self, resource: &Properties, constants: Inputs, context: &Context) -> Result<Inputs> {
        if !resource.bool("glow_enabled", false)? {
            return Ok(constants);
        }
        let weight = |(level, default)| resource.float(&format!("glow_levels/{level}"), default);
        let mut weights = (1..).zip(GLOW_WEIGHTS).map(weight).collect::<Result<Vec<_>, _>>()?;
        let total: f32 = weights.iter().sum();
        if resource.bool("glow_normalized", false)? && total > 0.0 {
            weights.iter_mut().for_each(|weight| *weight /= total);
        }
        weights.truncate(weights.iter().rposition(|&weight| weight > 0.01).unwrap_or(0) + 1);
        self.glow_weights.clone_from(&weights);
        let blend = resource.choice("glow_blend_mode", 1, &[0u32, 1, 2, 3, 4])?;
        let intensity = if blend == 4 {
            resource.float("glow_mix", 0.05)?
        } else {
            resource.float("glow_intensity", 0.3)?
        };
        let map = context.files.texture(resource, "glow_map")?;
        Ok(constants
            .with("has_glow", true)
            .with("glow_weights", weights)
            .with("glow_blend", blend)
            .with("glow_intensity", intensity)
            .with(
                "glow_map_strength",
                if map.is_some() { resource.float("glow_map_strength", 0.8)? } else { 0.0 },
            )
            .with_texture("glow_map", map, Sampler::TRILINEAR))
    }
}

/// The first resource that one of `owners` holds under one of `keys`, and that owner.
fn owned_resource<'a>(
    owners: &[&'a Node],
    keys: &[&str],
    context: &mut Context,
) -> Result<Option<(&'a Node, Arc<Resource>)>> {
    for (owner, key) in owners.iter().flat_map(|owner| keys.iter().map(move |key| (*owner, key))) {
        let resource = context.files.resource(owner, key);
        if let Some(resource) = context.tolerate(owner, resource)?.flatten() {
            return Ok(Some((owner, resource)));
        }
    }
    Ok(None)
}

/// The editor's preview, the project's default, or an environment that changes nothing.
fn fallback(is_preview: bool, context: &Context) -> Result<Arc<Resource>> {
    let mut properties = Properties::default();
    if !is_preview {
        let key = "rendering/environment/defaults/default_environment";
        if let Some(default) = context.files.resource(&context.files.project().settings, key)? {
            return Ok(default);
        }
    } else if !context.options.no_environment {
        properties = properties
            .with("background_mode", Variant::Int(2))
            .with("sky", Variant::Resource(sky_material::preview()))
            .with("tonemap_mode", Variant::Int(2))
            .with("glow_enabled", true);
    }
    Ok(Arc::new(Resource::new("Environment", properties)))
}

fn camera_exposure(owners: &[&Node], context: &mut Context) -> Result<f32> {
    let Some((owner, attributes)) = owned_resource(owners, &["attributes", "camera_attributes"], context)?
    else {
        return Ok(1.0);
    };
    if &*attributes.class == "CameraAttributesPhysical" {
        refuse(owner, Some(&attributes), "a physical camera's lens and exposure", context)?;
    }
    for (key, feature) in ATTRIBUTES_NOT_DRAWN {
        if attributes.bool(key, false)? {
            refuse(owner, Some(&attributes), feature, context)?;
        }
    }
    Ok(attributes.float("exposure_multiplier", 1.0)?)
}

fn load_tonemapper(resource: &Properties, constants: Inputs) -> Result<Inputs> {
    let tonemapper = resource.choice("tonemap_mode", 0, &[0u32, 1, 2, 3, 4])?;
    let white = match tonemapper {
        0 => 1.0,
        4 => resource.float("tonemap_agx_white", 16.29)?.max(2.0),
        _ => resource.float("tonemap_white", 1.0)?.max(1.0),
    };
    Ok(constants.with("tonemapper", tonemapper).with("white", white))
}

fn load_adjustments(resource: &Properties, constants: Inputs, context: &Context) -> Result<Inputs> {
    if !resource.bool("adjustment_enabled", false)? {
        return Ok(constants);
    }
    let constants = constants
        .with("has_adjustments", true)
        .with("brightness", srgb::to_linear(resource.float("adjustment_brightness", 1.0)?));
    let table = context.files.texture(resource, "adjustment_color_correction")?;
    Ok(match table.as_ref().map(|table| table.dimension()) {
        Some(Dimension::D2) => {
            constants.with("has_color_curves", true).with_texture("color_curves", table, Sampler::LINEAR)
        }
        Some(Dimension::D3) => {
            constants.with("has_color_cube", true).with_texture("color_cube", table, Sampler::LINEAR)
        }
        _ => constants,
    })
}
