//! The `Sky` resource and Godot's own sky materials, each a shader in shaders/.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use shadeloom_godot_files::{Properties, Resource, Variant};
use shadeloom_source::Result;

use super::materials::shader_material;
use crate::context::Context;
use crate::material::MaterialId;
use crate::spatial::modes;
use crate::spatial::sky::Radiance;

/// Sharper reflections than this gives are too fine to see, and cost a great deal.
const LARGEST_RADIANCE: u32 = 512;
const REAL_TIME_RADIANCE: u32 = 256;
const HORIZON: Vec3 = Vec3::new(0.6463, 0.6558, 0.6708);
/// Each with its default and the energy that multiplies it.
const PROCEDURAL_COLORS: [(&str, Vec3, &str); 4] = [
    ("sky_top_color", Vec3::new(0.385, 0.454, 0.55), "sky_energy_multiplier"),
    ("sky_horizon_color", HORIZON, "sky_energy_multiplier"),
    ("ground_bottom_color", Vec3::new(0.2, 0.169, 0.133), "ground_energy_multiplier"),
    ("ground_horizon_color", HORIZON, "ground_energy_multiplier"),
];

/// A `Color`, which a material makes linear.
pub fn color_value(color: Vec4) -> Variant {
    Variant::Colors(color.to_array().map(f64::from).into())
}

/// The editor's preview sky.
pub fn preview() -> Arc<Resource> {
    let horizon = color_value(Vec4::new(0.662_242_7, 0.671_742_7, 0.686_742_7, 1.0));
    let colors = Properties::default()
        .with("sky_horizon_color", horizon.clone())
        .with("ground_horizon_color", horizon);
    let material = Arc::new(Resource::new("ProceduralSkyMaterial", colors));
    Arc::new(Resource::new("Sky", Properties::default().with("sky_material", Variant::Resource(material))))
}

/// The sky's light, and its material if that is the user's own shader.
pub fn load(sky: &Resource, context: &mut Context) -> Result<(Radiance, Option<Arc<Resource>>)> {
    let resource = context.files.resource(sky, "sky_material")?;
    let found = resource.as_ref().map_or(Ok(None), |resource| material(resource, context))?;
    let material = found.map_or_else(|| flat(Vec3::ZERO, context), Ok)?;
    let size = sky.choice("radiance_size", 3, &[32, 64, 128, 256, 512, 1024, 2048])?;
    let changes = ["TIME", "POSITION"].iter().any(|name| modes::uses(context[material].module(), name));
    let is_real_time =
        sky.choice("process_mode", 0, &[changes && size == REAL_TIME_RADIANCE, false, false, true])?;
    let size = if is_real_time { REAL_TIME_RADIANCE } else { size.min(LARGEST_RADIANCE) };
    let users = resource.filter(|resource| found.is_some() && &*resource.class == "ShaderMaterial");
    Ok((Radiance { material, size, is_real_time }, users))
}

/// `color` is taken as sRGB.
pub fn flat(color: Vec3, context: &mut Context) -> Result<MaterialId> {
    let values = Properties::default().with("color", color_value(color.extend(1.0)));
    context.generated_material(
        "background",
        concat!("shader_type sky;\n", include_str!("../shaders/flat_sky.gdshader")),
        values,
    )
}

fn material(resource: &Arc<Resource>, context: &mut Context) -> Result<Option<MaterialId>> {
    let has_texture = resource.get("sky_cover").or(resource.get("night_sky")).is_some();
    let mut values = resource.properties.clone().with("has_texture", has_texture);
    let debanding = if resource.bool("use_debanding", true)? { "render_mode use_debanding;" } else { "" };
    let (header, body) = match &*resource.class {
        "ShaderMaterial" => return shader_material(resource, "sky", context),
        "PlaceholderMaterial" => return Ok(None),
        "PanoramaSkyMaterial" => {
            let filter = if resource.bool("filter", true)? {
                "#define FILTER filter_linear"
            } else {
                "#define FILTER filter_nearest"
            };
            (filter, include_str!("../shaders/panorama_sky.gdshader"))
        }
        "PhysicalSkyMaterial" => (debanding, include_str!("../shaders/physical_sky.gdshader")),
        "ProceduralSkyMaterial" => {
            for (key, default, energy) in PROCEDURAL_COLORS {
                values.set(
                    key,
                    color_value(resource.color(key, default.extend(1.0))? * resource.float(energy, 1.0)?),
                );
            }
            (debanding, include_str!("../shaders/procedural_sky.gdshader"))
        }
        other => return Err(resource.error(format!("a sky cannot be drawn with a {other}")).into()),
    };
    context
        .generated_material(&resource.class, &format!("shader_type sky;\n{header}\n{body}"), values)
        .map(Some)
}
