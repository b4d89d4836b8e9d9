//! Where layers lie in the picture.

use glam::{Affine2, Vec2, vec2};
use shadeloom_godot_files::Properties;
use shadeloom_source::Diagnostic;

/// Of a `Node2D` in its parent, or with the key `offset` of a `CanvasLayer` in the picture.
pub fn placement(node: &Properties, position_key: &str) -> Result<Affine2, Diagnostic> {
    if node.get("transform").is_some() {
        return node.transform2d("transform");
    }
    let (rotation, scale) = (node.float("rotation", 0.0)?, node.vec2("scale", Vec2::ONE)?);
    let down = Vec2::from_angle(rotation + node.float("skew", 0.0)?).perp();
    Ok(Affine2::from_cols(
        Vec2::from_angle(rotation) * scale.x,
        down * scale.y,
        node.vec2(position_key, Vec2::ZERO)?,
    ))
}

/// From the canvas to a picture of `size`, through a `Camera2D` at `place`.
pub fn view_through(camera: &Properties, place: Affine2, size: Vec2) -> Result<Affine2, Diagnostic> {
    let zoom = camera.vec2("zoom", Vec2::ONE)?;
    let angle = if camera.bool("ignore_rotation", true)? { 0.0 } else { place.x_axis.to_angle() };
    let (seen, share) = (size / zoom, camera.choice("anchor_mode", 1, &[0.0, 0.5])?);
    let mut corner = place.translation - Vec2::from_angle(angle).rotate(seen * share);
    if camera.bool("limit_enabled", true)? {
        let limit = |side: &str, sign: f32| camera.float(&format!("limit_{side}"), sign * 1e7);
        let (least, most) = (
            vec2(limit("left", -1.0)?, limit("top", -1.0)?),
            vec2(limit("right", 1.0)?, limit("bottom", 1.0)?) - seen,
        );
        corner = Vec2::select(least.cmpgt(most), 0.5 * (least + most), corner.min(most).max(least));
    }
    Ok(Affine2::from_scale_angle_translation(1.0 / zoom, angle, corner + camera.vec2("offset", Vec2::ZERO)?)
        .inverse())
}
