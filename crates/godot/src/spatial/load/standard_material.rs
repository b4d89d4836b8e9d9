//! `StandardMaterial3D` and `ORMMaterial3D`: shaders/standard.gdshader, under a header that picks its parts.

use std::fmt::Write;

use glam::Vec4;
use shadeloom_godot_files::{Properties, Variant};
use shadeloom_source::Result;

use crate::context::Context;
use crate::material::{FILTERS, MaterialId};
use crate::spatial::modes::STENCIL_TESTS;

/// An enum or flag, its default, and the word that each of its values stands for.
type Switch = (&'static str, usize, &'static [&'static str]);

const RENDER_MODES: [Switch; 14] = [
    ("subsurf_scatter_skin_mode", 0, &["", "sss_mode_skin"]),
    ("blend_mode", 0, &["blend_mix", "blend_add", "blend_sub", "blend_mul", "blend_premul_alpha"]),
    ("cull_mode", 0, &["", "cull_front", "cull_disabled"]),
    ("depth_draw_mode", 0, &["", "depth_draw_always", "depth_draw_never"]),
    ("depth_test", 0, &["", "depth_test_inverted"]),
    ("no_depth_test", 0, &["", "depth_test_disabled"]),
    ("diffuse_mode", 0, &["diffuse_burley", "", "diffuse_lambert_wrap", "diffuse_toon"]),
    ("specular_mode", 0, &["", "specular_toon", "specular_disabled"]),
    ("shading_mode", 1, &["unshaded", "", "vertex_lighting"]),
    ("disable_receive_shadows", 0, &["", "shadows_disabled"]),
    ("disable_ambient_light", 0, &["", "ambient_light_disabled"]),
    ("shadow_to_opacity", 0, &["", "shadow_to_opacity"]),
    ("disable_fog", 0, &["", "fog_disabled"]),
    ("disable_specular_occlusion", 0, &["", "specular_occlusion_disabled"]),
];
const COVERAGE: Switch =
    ("alpha_antialiasing_mode", 0, &["", "alpha_to_coverage", "alpha_to_coverage_and_one"]);

const PARTS: [Switch; 23] = [
    ("subsurf_scatter_enabled", 0, &["", "HAS_SCATTERING"]),
    ("subsurf_scatter_transmittance_enabled", 0, &["", "HAS_TRANSMITTANCE"]),
    ("transparency", 0, &["", "HAS_ALPHA", "HAS_SCISSOR", "HAS_HASH", "HAS_ALPHA"]),
    ("shadow_to_opacity", 0, &["", "HAS_ALPHA"]),
    ("billboard_mode", 0, &["", "HAS_BILLBOARD", "HAS_BILLBOARD", "HAS_BILLBOARD"]),
    ("distance_fade_mode", 0, &["", "HAS_ALPHA", "HAS_DITHER", "HAS_DITHER"]),
    ("fixed_size", 0, &["", "HAS_FIXED_SIZE"]),
    ("grow", 0, &["", "HAS_GROW"]),
    ("use_point_size", 0, &["", "HAS_POINTS"]),
    ("use_z_clip_scale", 0, &["", "HAS_Z_CLIP_SCALE"]),
    ("use_fov_override", 0, &["", "HAS_FOV_OVERRIDE"]),
    ("emission_enabled", 0, &["", "HAS_EMISSION"]),
    ("normal_enabled", 0, &["", "HAS_NORMAL_MAP"]),
    ("bent_normal_enabled", 0, &["", "HAS_BENT_NORMAL"]),
    ("rim_enabled", 0, &["", "HAS_RIM"]),
    ("clearcoat_enabled", 0, &["", "HAS_CLEARCOAT"]),
    ("anisotropy_enabled", 0, &["", "HAS_ANISOTROPY"]),
    ("ao_enabled", 0, &["", "HAS_AO"]),
    ("heightmap_enabled", 0, &["", "HAS_HEIGHT"]),
    ("backlight_enabled", 0, &["", "HAS_BACKLIGHT"]),
    ("refraction_enabled", 0, &["", "HAS_REFRACTION"]),
    ("detail_enabled", 0, &["", "HAS_DETAIL"]),
    ("proximity_fade_enabled", 0, &["", "HAS_PROXIMITY_FADE"]),
];

/// Each with the value that it reads as when it is not set.
const TEXTURES: [(&str, &str); 19] = [
    ("albedo_texture", "1.0"),
    ("orm_texture", "1.0"),
    ("metallic_texture", "1.0"),
    ("roughness_texture", "1.0"),
    ("emission_texture", "0.0"),
    ("normal_texture", "0.5019608, 0.5019608, 1.0, 1.0"),
    ("bent_normal_texture", "0.5019608, 0.5019608, 1.0, 1.0"),
    ("rim_texture", "1.0"),
    ("clearcoat_texture", "1.0"),
    ("anisotropy_flowmap", "1.0, 0.5019608, 1.0, 1.0"),
    ("ao_texture", "1.0"),
    ("heightmap_texture", "0.0"),
    ("backlight_texture", "0.0"),
    ("refraction_texture", "1.0"),
    ("detail_mask", "1.0"),
    ("detail_albedo", "1.0"),
    ("detail_normal", "0.5019608, 0.5019608, 1.0, 1.0"),
    ("subsurf_scatter_texture", "1.0"),
    ("subsurf_scatter_transmittance_texture", "1.0"),
];
const STENCIL_FLAGS: [&str; 3] = ["read", "write", "write_depth_fail"];

/// The material's properties, then those of the pass that an outline or X-ray stencil mode adds, unless
/// the file has saved that as its `next_pass`.
pub fn with_stencil_effect(material: &Properties) -> Result<Vec<Properties>> {
    let mode = material.int("stencil_mode", 0)?;
    if !matches!(mode, 1 | 2) {
        return Ok(vec![material.clone()]);
    }
    let int = Variant::Int;
    let own = material.clone().with("stencil_flags", int(2)).with("stencil_compare", int(0));
    let color = material.color("stencil_color", Vec4::W)?;
    let effect = Properties::default()
        .with("render_priority", int(material.int("render_priority", 0)? + 1))
        .with("shading_mode", int(0))
        .with("transparency", int(1))
        .with("no_depth_test", mode == 2)
        .with("grow", mode == 1)
        .with("grow_amount", material.float("stencil_outline_thickness", 0.01)?)
        .with("albedo_color", super::sky_material::color_value(color))
        .with("stencil_mode", int(3))
        .with("stencil_flags", int(1))
        .with("stencil_compare", int(5))
        .with("stencil_reference", int(material.int("stencil_reference", 1)?));
    let is_saved = matches!(material.get("next_pass").map(|value| &value.variant),
        Some(Variant::Resource(next)) if next.get("metadata/_stencil_owned").is_some());
    Ok(if is_saved { vec![own] } else { vec![own, effect] })
}

pub fn load(class: &str, material: &Properties, context: &mut Context) -> Result<MaterialId> {
    let parts = parts(class, material)?;
    let mut code =
        format!("shader_type spatial;\n{}{}", render_modes(material, &parts)?, stencil_modes(material)?);
    let filter = material.choice("texture_filter", 3, &FILTERS)?;
    let repeat = if material.bool("texture_repeat", true)? { "enable" } else { "disable" };
    let mut define = |name: &str, body: &str| writeln!(code, "#define {name} {body}").unwrap_or_default();
    define("FILTER", &format!("filter_{filter}, repeat_{repeat}"));
    define("SMOOTH_FILTER", &format!("filter_{}, repeat_{repeat}", filter.replace("nearest", "linear")));
    parts.iter().for_each(|part| define(part, ""));
    for (texture, unset) in TEXTURES {
        let read = if material.get(texture).is_some() {
            format!("read({texture}, where)")
        } else {
            format!("vec4({unset})")
        };
        define(&format!("{}(where)", texture.to_uppercase()), &read);
    }
    code.push_str(include_str!("../shaders/standard.gdshader"));
    context.generated_material(class, &code, material.clone())
}

fn words(material: &Properties, switches: &[Switch]) -> Result<Vec<&'static str>> {
    let chosen: Result<Vec<_>, _> =
        switches.iter().map(|&(key, default, words)| material.choice(key, default, words)).collect();
    Ok(chosen?.into_iter().filter(|word| !word.is_empty()).collect())
}

fn parts(class: &str, material: &Properties) -> Result<Vec<&'static str>> {
    let mut parts = words(material, &PARTS)?;
    let is_cut = parts.contains(&"HAS_SCISSOR") || parts.contains(&"HAS_HASH");

    let implied = [
        (class == "ORMMaterial3D", "IS_ORM"),
        (is_cut || parts.contains(&"HAS_PROXIMITY_FADE"), "HAS_ALPHA"),
        (is_cut && material.int(COVERAGE.0, 0)? != 0, "HAS_COVERAGE"),
    ];
    parts.extend(implied.into_iter().filter(|(holds, _)| *holds).map(|(_, part)| part));
    parts.sort_unstable();
    parts.dedup();
    Ok(parts)
}

fn render_modes(material: &Properties, parts: &[&str]) -> Result<String> {
    let mut material = material.clone();
    if parts.contains(&"HAS_REFRACTION") {
        material.set("depth_draw_mode", Variant::Int(1));
    }
    if material.bool("no_depth_test", false)? {
        material.set("depth_test", Variant::Int(0));
    }
    let mut modes = words(&material, &RENDER_MODES)?;
    if parts.contains(&"HAS_COVERAGE") {
        modes.extend(words(&material, &[COVERAGE])?);
    }
    if material.int("transparency", 0)? == 4 {
        modes.push("depth_prepass_alpha");
    }
    Ok(format!("render_mode {};\n", modes.join(", ")))
}

fn stencil_modes(material: &Properties) -> Result<String> {
    let flags = material.int("stencil_flags", 0)?;
    let set: Vec<_> =
        (0..).zip(STENCIL_FLAGS).filter(|(bit, _)| flags >> bit & 1 != 0).map(|(_, flag)| flag).collect();
    if material.int("stencil_mode", 0)? == 0 || set.is_empty() {
        return Ok(String::new());
    }
    let (test, _) = material.choice("stencil_compare", 0, &STENCIL_TESTS)?;
    Ok(format!(
        "stencil_mode {}, {test}, {};\n",
        set.join(", "),
        material.count("stencil_reference", 1)?.min(255)
    ))
}
