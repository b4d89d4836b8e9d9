//! A Godot `StandardMaterial3D` that uses baked maps.

use shadeloom_frame::{Blend, BlendFactor, BlendOperation, Cull, srgb};

use super::{BakedMap, MapBaker, MapKind};

/// Tells a baked material from one that someone has made, or has saved again in Godot.
pub const MATERIAL_HEADER: &str = "[gd_resource type=\"StandardMaterial3D\" format=3]\n; Baked by shadeloom.";

/// The text of a `.tres` file. Each map comes with its file's name, in the same folder. Properties with no
/// map get the shader's value where that is a constant.
pub fn standard_material(baker: &MapBaker<'_>, maps: &[(&BakedMap, String)]) -> String {
    let mut header = vec![MATERIAL_HEADER.to_owned(), String::new()];
    let mut properties = vec!["[resource]".to_owned()];
    let map_of = |kind| maps.iter().find(|(map, _)| map.kind == kind);
    let constant_alpha = baker.constant(MapKind::Alpha).filter(|_| map_of(MapKind::Alpha).is_none());
    match baker.state().blend {
        Some(blend) => properties.push(format!("transparency = 1\nblend_mode = {}", blend_mode(blend))),
        None if map_of(MapKind::Alpha).is_some() => properties.push("transparency = 2".into()),
        None => {}
    }
    let tint = baker.constant(MapKind::Albedo).filter(|_| map_of(MapKind::Albedo).is_none());
    properties.push(format!(
        "albedo_color = {}",
        color(&tint.unwrap_or(vec![1.0; 3]), constant_alpha.map_or(1.0, |alpha| alpha[0]))
    ));
    match baker.state().cull {
        Cull::Back => {}
        Cull::Front => properties.push("cull_mode = 1".into()),
        Cull::None => properties.push("cull_mode = 2".into()),
    }
    if !baker.is_lit() {
        properties.push("shading_mode = 0".into());
    }
    for kind in MapKind::ALL {
        if let Some((map, file)) = map_of(kind).filter(|_| kind != MapKind::Alpha) {
            let path = file.replace('\\', "\\\\").replace('"', "\\\"");
            header.push(format!("[ext_resource type=\"Texture2D\" path=\"{path}\" id=\"{}\"]", kind.name()));
            let (switches, slot) = with_map(map);
            properties.extend(switches);
            properties.push(format!("{slot} = ExtResource(\"{}\")", kind.name()));
        } else if let Some(value) = baker.constant(kind) {
            properties.extend(with_constant(kind, &value));
        }
    }
    format!("{}\n\n{}\n", header.join("\n"), properties.join("\n"))
}

/// The properties that turn a map on, and the one that holds it.
fn with_map(map: &BakedMap) -> (Option<String>, &'static str) {
    let on = |text: &str| Some(text.to_owned());
    match map.kind {
        MapKind::Albedo | MapKind::Alpha => (None, "albedo_texture"),
        MapKind::Normal => (on("normal_enabled = true"), "normal_texture"),
        // Parallax stays off: it would shift the other maps.
        MapKind::Height => (None, "heightmap_texture"),
        MapKind::Roughness => (None, "roughness_texture"),
        MapKind::Metallic => (on("metallic = 1.0"), "metallic_texture"),
        MapKind::Emission => (
            on(&format!("emission_enabled = true\nemission_energy_multiplier = {:?}", map.range[1])),
            "emission_texture",
        ),
        MapKind::AmbientOcclusion => (on("ao_enabled = true"), "ao_texture"),
    }
}

fn blend_mode(blend: Blend) -> u8 {
    match (blend.color.operation, blend.color.source, blend.color.destination) {
        (BlendOperation::ReverseSubtract, ..) => 2,
        (_, BlendFactor::Destination, _) | (_, _, BlendFactor::Source) => 3,
        (_, _, BlendFactor::One) => 1,
        (_, BlendFactor::One, _) => 4,
        _ => 0,
    }
}

fn color(linear: &[f32], alpha: f32) -> String {
    let parts: Vec<_> = linear.iter().map(|&part| format!("{:.6}", srgb::from_linear(part))).collect();
    format!("Color({}, {alpha})", parts.join(", "))
}

fn with_constant(kind: MapKind, value: &[f32]) -> Option<String> {
    match kind {
        MapKind::Roughness | MapKind::Metallic => Some(format!("{} = {:?}", kind.name(), value[0])),
        MapKind::Emission if value.iter().any(|&part| part != 0.0) => {
            Some(format!("emission_enabled = true\nemission = {}", color(value, 1.0)))
        }
        _ => None,
    }
}
