//! The project settings that change a 3D picture.

use glam::{Vec2, Vec4};
use shadeloom_godot_files::unsupported;
use shadeloom_source::{Diagnostic, Result};

use super::program::Inputs;
use crate::context::Context;

/// Settings that only smooth edges or trade sharpness for speed, and so earn a warning.
/// Each has the value at which it does nothing.
const LEFT_OUT: [(&str, f32, &str); 3] = [
    ("rendering/anti_aliasing/quality/screen_space_aa", 0.0, "FXAA or SMAA"),
    ("rendering/anti_aliasing/quality/use_taa", 0.0, "temporal antialiasing"),
    ("rendering/scaling_3d/scale", 1.0, "3D scaling"),
];

#[derive(Clone, Copy, Debug)]
pub struct ShadowQuality {
    pub atlas_size: u32,
    filter_taps: u32,
    penumbra_taps: u32,
    /// Texels of filter for each unit of a light's blur.
    pub radius: f32,
}

impl ShadowQuality {
    fn load(context: &Context, group: &str, size_key: &str) -> Result<Self> {
        const LEVELS: [(u32, u32, f32); 6] =
            [(0, 4, 1.0), (1, 4, 1.5), (4, 8, 2.0), (8, 12, 2.0), (16, 24, 3.0), (32, 32, 4.0)];
        let settings = &context.files.project().settings;
        let key = |name| format!("rendering/lights_and_shadows/{group}/{name}");
        let (filter_taps, penumbra_taps, radius) =
            settings.choice(&key("soft_shadow_filter_quality"), 2, &LEVELS)?;
        let atlas_size = settings.count(&key(size_key), 4096)?.clamp(256, 8192).next_power_of_two();
        Ok(Self { atlas_size, filter_taps, penumbra_taps, radius })
    }

    /// Points on a golden-angle spiral that fills the unit disc, or just its centre.
    pub fn taps(&self, has_penumbra: bool) -> Vec<Vec2> {
        let count = if has_penumbra { self.penumbra_taps } else { self.filter_taps };
        let tap = |place: u32| {
            let (sin, cos) = libm::sincosf(place as f32 * 2.4);
            Vec2::new(cos, sin) * ((place as f32 + 0.5) / count as f32).sqrt()
        };
        if count == 0 { vec![Vec2::ZERO] } else { (0..count).map(tap).collect() }
    }
}

pub struct Settings {
    /// In sRGB.
    pub clear_color: Vec4,
    pub samples: u32,
    pub sun_shadows: ShadowQuality,
    pub lamp_shadows: ShadowQuality,
    /// Tiles along a side of each quarter of the lamps' atlas. Zero leaves it unused.
    pub lamp_quadrants: [u32; 4],
    /// What the roughness limiter can add to the square of a roughness.
    pub roughness_slack: f32,
    pub has_scattering: bool,
    pub constants: Inputs,
}

impl Settings {
    pub fn load(context: &mut Context) -> Result<Self> {
        let settings = context.files.project().settings.clone();
        for (key, idle, feature) in LEFT_OUT {
            if settings.float(key, idle)? != idle {
                let message = format!("the project asks for {feature}, which is left out");
                let note =
                    Diagnostic::warning("left-out", message).with_help("`--supersample` smooths edges");
                context.note(note.at(settings.get(key).and_then(|value| value.location.clone())));
            }
        }
        let mut lamp_quadrants = [2, 2, 3, 4];
        for (place, quadrant) in lamp_quadrants.iter_mut().enumerate() {
            let key = format!("rendering/lights_and_shadows/positional_shadow/atlas_quadrant_{place}_subdiv");
            *quadrant = settings.choice(&key, *quadrant as usize, &[0, 1, 2, 4, 8, 16, 32])?;
        }
        let limiter = |name| format!("rendering/anti_aliasing/screen_space_roughness_limiter/{name}");
        let (limits_roughness, limit) =
            (settings.bool(&limiter("enabled"), true)?, settings.float(&limiter("limit"), 0.18)?);
        let scatter =
            |name| format!("rendering/environment/subsurface_scattering/subsurface_scattering_{name}");
        let mut constants = Inputs::default()
            .with("scatter_scale", settings.float(&scatter("scale"), 0.05)?)
            .with("scatter_depth_share", settings.float(&scatter("depth_scale"), 0.01)?)
            .with("limits_roughness", limits_roughness)
            .with("roughness_limiter_amount", settings.float(&limiter("amount"), 0.25)?)
            .with("roughness_limiter_limit", limit)
            .with("has_debanding", settings.bool("rendering/anti_aliasing/quality/use_debanding", false)?);
        if settings.bool("rendering/shading/overrides/force_lambert_over_burley", false)? {
            constants = constants.with("mode_diffuse_burley", false);
        }
        if settings.bool("rendering/shading/overrides/force_vertex_shading", false)? {
            constants = constants.with("mode_vertex_lighting", true);
        }
        Ok(Self {
            clear_color: settings
                .color("rendering/environment/defaults/default_clear_color", Vec4::new(0.3, 0.3, 0.3, 1.0))?,
            samples: settings.choice("rendering/anti_aliasing/quality/msaa_3d", 0, &[1, 2, 4, 8])?,
            sun_shadows: ShadowQuality::load(context, "directional_shadow", "size")?,
            lamp_shadows: ShadowQuality::load(context, "positional_shadow", "atlas_size")?,
            lamp_quadrants,
            has_scattering: settings.int(&scatter("quality"), 1)? != 0 && !context.options.transparent,
            roughness_slack: if limits_roughness { limit } else { 0.0 },
            constants,
        })
    }
}

/// Fails if the scene's own lights and sky would be measured in lux and nits.
pub fn refuse_physical_units(context: &Context) -> Result<()> {
    let setting =
        context.files.project().settings.get("rendering/lights_and_shadows/use_physical_light_units");
    match setting {
        Some(value) if value.bool()? => {
            Err(unsupported("light in physical units").at(value.location.clone()).into())
        }
        _ => Ok(()),
    }
}
