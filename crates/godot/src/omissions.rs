//! Things in a scene that would change its picture, and that neither the 3D world nor the canvas sees.

use shadeloom_godot_files::{Family, Node, Properties, unsupported};
use shadeloom_source::{Diagnostic, Result};

use crate::canvas::placement;
use crate::context::Context;

const CANVAS_BACKGROUND: i64 = 3;

/// Fails at the first, or notes them all if the user lets them be skipped.
pub fn report(node: &Node, context: &mut Context) -> Result<()> {
    if node.family() == Family::Viewport || !node.bool("visible", true)? {
        return Ok(());
    }
    if node.is_selected {
        let verdict = judge(node, context);
        context.tolerate(node, verdict)?;
    }
    node.children.iter().try_for_each(|child| report(child, context))
}

fn judge(node: &Node, context: &Context) -> Result<()> {
    let omitted = match &*node.class {
        "Skeleton3D" | "Skeleton2D" if is_posed(node)? => Some("a skeleton's pose"),
        "WorldEnvironment" => {
            let environment = context.files.resource(node, "environment")?.unwrap_or_default();
            changes_canvas(&environment)?.then_some("an environment's effects on the canvas")
        }
        _ => None,
    };
    omitted.map(unsupported).or_else(|| node.unsupported.clone()).map_or(Ok(()), |fault| Err(fault.into()))
}

fn is_posed(skeleton: &Node) -> Result<bool, Diagnostic> {
    for bone in skeleton.walk().filter(|node| &*node.class == "Bone2D") {
        if !placement(bone, "position")?.abs_diff_eq(bone.transform2d("rest")?, 1e-2) {
            return Ok(true);
        }
    }
    // Of a model's skeleton, a scene saves only what has been moved.
    Ok(skeleton.get("bones/0/rest").is_none() && skeleton.under("bones/").next().is_some())
}

fn changes_canvas(environment: &Properties) -> Result<bool, Diagnostic> {
    Ok(environment.int("background_mode", 0)? == CANVAS_BACKGROUND
        && (environment.bool("glow_enabled", false)?
            || environment.bool("adjustment_enabled", false)?
            || environment.int("tonemap_mode", 0)? != 0))
}
