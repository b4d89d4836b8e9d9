//! A Godot `StandardMaterial3D` that uses baked maps.

use shadeloom_frame::{Cull, srgb};

use super::{BakedMap, MapBaker, MapKind};

/// The text of a `.tres` file. Each map comes with its file's name, in the same folder. Properties with no
/// map get the shader's value where that is a constant.
pub fn standard_material(baker: &MapBaker<'_>, maps: &[(&BakedMap, String)]) -> String {
    let mut header = vec!["[gd_resource type=\"StandardMaterial3D\" format=3]".to_owned(), String::new()];
    let mut properties = vec!["[resource]".to_owned()];
    let map_of = |kind| maps.iter().find(|(map, _)| map.kind == kind);
    if map_of(MapKind::Alpha).is_some() && map_of(MapKind::Albedo).is_some() {
        // Blended if the shader is, and otherwise cut out.
        properties.push(format!("transparency = {}", if baker.state().blend.is_some() { 1 } else { 2 }));
    }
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

fn with_constant(kind: MapKind, value: &[f32]) -> Option<String> {
    let color = || {
        format!(
            "Color({}, 1)",
            value.iter().map(|&linear| srgb::from_linear(linear).to_string()).collect::<Vec<_>>().join(", ")
        )
    };
    match kind {
        MapKind::Albedo => Some(format!("albedo_color = {}", color())),
        MapKind::Roughness | MapKind::Metallic => Some(format!("{} = {:?}", kind.name(), value[0])),
        MapKind::Emission if value.iter().any(|&part| part != 0.0) => {
            Some(format!("emission_enabled = true\nemission = {}", color()))
        }
        _ => None,
    }
}
