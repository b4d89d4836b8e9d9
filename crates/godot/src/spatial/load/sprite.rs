//! `Sprite3D`, as a quad with a standard material.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use shadeloom_frame::{Attribute, Bounds, Mesh, Stream, Topology};
use shadeloom_godot_files::{MeshData, Node, Properties, Resource, Surface, Variant};
use shadeloom_source::{Diagnostic, Result};

use crate::context::Context;

/// From the top left, clockwise.
const CORNERS: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
/// The directions of right and up, for each axis that a sprite can face.
const PLANES: [[Vec3; 2]; 3] = [[Vec3::NEG_Z, Vec3::Y], [Vec3::X, Vec3::NEG_Z], [Vec3::X, Vec3::Y]];
/// The sprite's properties that its material takes as they are, or under another name.
const SHARED: [(&str, &str); 10] = [
    ("texture", "albedo_texture"),
    ("billboard", "billboard_mode"),
    ("no_depth_test", "no_depth_test"),
    ("fixed_size", "fixed_size"),
    ("texture_filter", "texture_filter"),
    ("render_priority", "render_priority"),
    ("alpha_scissor_threshold", "alpha_scissor_threshold"),
    ("alpha_hash_scale", "alpha_hash_scale"),
    ("alpha_antialiasing_mode", "alpha_antialiasing_mode"),
    ("alpha_antialiasing_edge", "alpha_antialiasing_edge"),
];

/// `None` if it has no texture.
pub fn mesh(node: &Node, context: &Context) -> Result<Option<MeshData>> {
    let Some(sprite) = context.files.sprite(node, "texture")? else { return Ok(None) };
    let (corner, size) = frame(node, sprite.size)?;
    // An atlas's margin is left empty.
    let (shown, shift, texture_size) = match sprite.region {
        Some([start, extent]) => {
            let shown = [corner.max(sprite.offset), (corner + size).min(sprite.offset + extent)];
            let [width, height, _] = sprite.texture.size();
            (shown, start - sprite.offset, Vec2::new(width as f32, height as f32))
        }
        None => ([corner, corner + size], Vec2::ZERO, sprite.size),
    };
    let texel = |place: Vec2| shown[0] + place * (shown[1] - shown[0]).max(Vec2::ZERO);
    let flips = Vec2::new(node.bool("flip_h", false)?.into(), node.bool("flip_v", false)?.into());
    let uvs = CORNERS.map(|place| (texel((place - flips).abs()) + shift) / texture_size);

    let origin =
        node.vec2("offset", Vec2::ZERO)? - if node.bool("centered", true)? { 0.5 * size } else { Vec2::ZERO };
    let ([right, up], pixel_size) = (node.choice("axis", 2, &PLANES)?, node.float("pixel_size", 0.01)?);
    let flat = CORNERS
        .map(|place| texel(place) - corner)
        .map(|from_top| (origin + from_top.with_y(size.y - from_top.y)) * pixel_size);
    let color = (node.color("modulate", Vec4::ONE)?.clamp(Vec4::ZERO, Vec4::ONE) * 255.0).floor() / 255.0;
    let streams = vec![
        Stream::new::<3>(Attribute::Position, flat.map(|point| right * point.x + up * point.y)),
        Stream::new::<3>(Attribute::Normal, [right.cross(up); 4]),
        Stream::new::<4>(Attribute::Tangent, [right.extend(1.0); 4]),
        Stream::new::<4>(Attribute::Color, [color; 4]),
        Stream::new::<2>(Attribute::Uv, uvs),
    ];
    let mesh = Mesh::new(Topology::Triangles, streams, vec![0, 1, 2, 0, 2, 3])
        .map_err(|cause| Diagnostic::error("bad-mesh", cause))?;
    let radius = Vec3::splat(flat[0].abs().max(flat[2].abs()).max_element());
    let repeats = uvs.iter().any(|uv| uv.min_element() < 0.0 || uv.max_element() > 1.0);
    let material = Variant::Resource(Arc::new(Resource::new("StandardMaterial3D", material(node, repeats)?)));
    Ok(Some(MeshData {
        surfaces: vec![Surface { mesh: Arc::new(mesh), material: Some(material.into()) }],
        custom_aabb: (node.int("billboard", 0)? != 0).then_some(Bounds { min: -radius, max: radius }),
    }))
}

/// The corner and size of the part of the texture that is shown.
fn frame(node: &Properties, texture_size: Vec2) -> Result<(Vec2, Vec2)> {
    let whole = Vec4::new(0.0, 0.0, texture_size.x, texture_size.y);
    let region =
        if node.bool("region_enabled", false)? { node.vec4("region_rect", Vec4::ZERO)? } else { whole };
    let (across, down, frame) =
        (node.count("hframes", 1)?.max(1), node.count("vframes", 1)?.max(1), node.count("frame", 0)?);
    let size = region.zw() / Vec2::new(across as f32, down as f32);
    Ok((region.xy() + Vec2::new((frame % across) as f32, (frame / across) as f32) * size, size))
}

fn material(node: &Properties, repeats: bool) -> Result<Properties> {
    let transparency =
        if node.bool("transparent", true)? { node.choice("alpha_cut", 0, &[1, 2, 4, 3])? } else { 0 };
    let mut material = Properties::default()
        .with("shading_mode", Variant::Int(node.bool("shaded", false)?.into()))
        .with("transparency", Variant::Int(transparency))
        .with("cull_mode", Variant::Int(if node.bool("double_sided", true)? { 2 } else { 0 }))
        .with("texture_repeat", repeats)
        .with("alpha_antialiasing_edge", 0.0f32)
        .with("vertex_color_use_as_albedo", true)
        .with("vertex_color_is_srgb", true)
        .with("billboard_keep_scale", true);
    for (own, materials) in SHARED {
        if let Some(value) = node.get(own) {
            material.set(materials, value.clone());
        }
    }
    Ok(material)
}
