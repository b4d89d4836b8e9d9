//! Which material an item is drawn with.

use shadeloom_godot_files::{Properties, unsupported};
use shadeloom_lang::tree::{ExprKind, Intrinsic, Module};
use shadeloom_source::{Diagnostic, Result};

use super::item::Role;
use crate::context::Context;
use crate::material::MaterialId;

/// A group's members were blended over nothing, which left their colours multiplied by alpha.
const GROUP_SHADER: &str = "
shader_type canvas_item;
render_mode unshaded;
uniform sampler2D members : hint_screen_texture, filter_nearest;
void fragment() {
    vec4 drawn = textureLod(members, SCREEN_UV, 0.0);
    COLOR *= vec4(drawn.a > 1e-4 ? drawn.rgb / drawn.a : drawn.rgb, drawn.a);
}";

/// `None` for plain drawing.
pub fn material(
    owner: &Properties,
    role: &Role,
    has_occluders: bool,
    context: &mut Context,
) -> Result<Option<MaterialId>> {
    let Some(resource) = context.files.resource(owner, "material")? else {
        let is_group = matches!(role, Role::Group { .. });
        return is_group.then(|| context.plain_material("CanvasGroup", GROUP_SHADER)).transpose();
    };
    if &*resource.class == "CanvasItemMaterial" {
        let blend =
            resource.choice("blend_mode", 0, &["mix", "add", "sub", "mul", "premul_alpha", "disabled"])?;
        let light = resource.choice("light_mode", 0, &["", ", unshaded", ", light_only"])?;
        let code = format!("shader_type canvas_item; render_mode blend_{blend}{light};");
        return context.plain_material("CanvasItemMaterial", &code).map(Some);
    }
    let id = if &*resource.class == "ShaderMaterial" { context.shader_material(&resource)? } else { None };
    let Some(id) = id else { return Ok(None) };
    let kind = context[id].shader().kind();
    if kind != "canvas_item" {
        let message = format!("a {kind} shader does nothing on a 2D node, here as in Godot");
        context.note(Diagnostic::warning("wrong-shader-type", message).at(resource.location.clone()));
        return Ok(None);
    }
    if has_occluders && reads_distance_field(context[id].module()) {
        return Err(unsupported("the distance field of 2D occluders").into());
    }
    Ok(Some(id))
}

fn reads_distance_field(module: &Module) -> bool {
    let mut is_read = false;
    for statement in module.functions.iter().flat_map(|function| &function.body) {
        statement.walk(&mut |expr| {
            is_read |= matches!(
                expr.kind,
                ExprKind::Intrinsic(Intrinsic::Host("texture_sdf" | "texture_sdf_normal"), _)
            );
        });
    }
    is_read
}
