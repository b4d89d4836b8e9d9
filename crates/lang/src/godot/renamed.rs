//! What became of Godot 3's names.

use shadeloom_source::Diagnostic;

const NEW_NAMES: &[(&str, &str)] = &[
    ("WORLD_MATRIX", "MODEL_MATRIX"),
    ("WORLD_NORMAL_MATRIX", "MODEL_NORMAL_MATRIX"),
    ("CAMERA_MATRIX", "INV_VIEW_MATRIX"),
    ("INV_CAMERA_MATRIX", "VIEW_MATRIX"),
    ("NORMALMAP", "NORMAL_MAP"),
    ("NORMALMAP_DEPTH", "NORMAL_MAP_DEPTH"),
    ("ALPHA_SCISSOR", "ALPHA_SCISSOR_THRESHOLD"),
    ("TRANSMISSION", "BACKLIGHT"),
    ("hint_color", "source_color"),
    ("hint_albedo", "source_color"),
    ("hint_black_albedo", "source_color, hint_default_black"),
    ("hint_black", "hint_default_black"),
    ("hint_white", "hint_default_white"),
    ("hint_transparent", "hint_default_transparent"),
    ("hint_aniso", "hint_anisotropy"),
    ("depth_draw_alpha_prepass", "depth_prepass_alpha"),
    ("depth_test_disable", "depth_test_disabled"),
];

/// Adds the way to write `name` in Godot 4, if it is Godot 3's.
pub fn advise(name: &str, fault: Diagnostic) -> Result<Diagnostic, Diagnostic> {
    if let Some((_, new)) = NEW_NAMES.iter().find(|(old, _)| *old == name) {
        return Ok(fault.with_help(format!("that is Godot 3's name for `{new}`")).with_replacement(*new));
    }
    let help = match name {
        "SCREEN_TEXTURE" | "DEPTH_TEXTURE" | "NORMAL_ROUGHNESS_TEXTURE" => {
            format!("in Godot 4, declare it: `uniform sampler2D {name} : hint_{};`", name.to_lowercase())
        }
        "CLEARCOAT_GLOSS" => "Godot 4 has `CLEARCOAT_ROUGHNESS`, which runs the other way".into(),
        "MODULATE" => "Godot 4 applies the node's modulation after `fragment()`".into(),
        _ => return Err(fault),
    };
    Ok(fault.with_help(help))
}
