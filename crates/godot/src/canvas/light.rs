//! `PointLight2D` and `DirectionalLight2D`, and which items each falls on.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4};
use shadeloom_frame::{Dimension, Texture};
use shadeloom_godot_files::{Files, Node};
use shadeloom_source::{Diagnostic, Result};

use super::item::{Area, Item, Layer, Role};

/// Godot leaves out any more on one item.
const MOST_POINT_LIGHTS: usize = 15;
const MOST_DIRECTIONAL_LIGHTS: usize = 8;

pub struct Light {
    pub form: LightForm,
    /// Alpha is the energy.
    pub color: Vec4,
    pub height: f32,
    pub transform: Affine2,
    /// A point light's texture, and where that lies about the light.
    pub glow: Option<(Arc<Texture>, Area)>,
    depths: RangeInclusive<i64>,
    layers: RangeInclusive<i64>,
    mask: i64,
}

/// What a program must know of a light.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LightForm {
    pub is_directional: bool,
    pub blend: LightBlend,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum LightBlend {
    Add,
    Subtract,
    Mix,
}

impl Light {
    /// `None` for one that gives no light.
    pub fn read(node: &Node, transform: Affine2, files: &Files) -> Result<Option<Self>> {
        if !node.bool("enabled", true)? || node.bool("editor_only", false)? {
            return Ok(None);
        }
        let is_directional = &*node.class == "DirectionalLight2D";
        let (scale, offset) = (node.float("texture_scale", 1.0)?, node.vec2("offset", Vec2::ZERO)?);
        let sprite =
            files.sprite(node, "texture")?.filter(|sprite| sprite.texture.dimension() == Dimension::D2);
        let glow = sprite.map(|sprite| {
            (sprite.texture, Area::new(offset - 0.5 * scale * sprite.size, scale * sprite.size))
        });
        let range = |name: &str, reach: i64| -> Result<_, Diagnostic> {
            Ok(node.int(&format!("range_{name}_min"), -reach)?
                ..=node.int(&format!("range_{name}_max"), reach)?)
        };
        let blend =
            node.choice("blend_mode", 0, &[LightBlend::Add, LightBlend::Subtract, LightBlend::Mix])?;
        let light = Self {
            form: LightForm { is_directional, blend },
            color: node.color("color", Vec4::ONE)? * Vec4::ONE.with_w(node.float("energy", 1.0)?),
            height: node.float("height", 0.0)?,
            transform,
            glow,
            depths: range("z", 1024)?,
            layers: range("layer", 0)?,
            mask: node.int("range_item_cull_mask", 1)?,
        };
        Ok((is_directional != light.glow.is_some()).then_some(light))
    }
}

/// Gives each item the lights that reach it, directional ones first.
pub fn share_out(lights: &[Arc<Light>], layers: &mut [Layer]) -> Result<(), Diagnostic> {
    for layer in layers.iter_mut().filter(|_| !lights.is_empty()) {
        let in_layer = lights.iter().filter(|light| light.layers.contains(&layer.order));
        let (directional, points): (Vec<_>, Vec<_>) =
            in_layer.cloned().partition(|light| light.form.is_directional);
        light_items(&mut layer.items, &directional, &points)?;
    }
    Ok(())
}

fn light_items(
    items: &mut [Item],
    directional: &[Arc<Light>],
    points: &[Arc<Light>],
) -> Result<(), Diagnostic> {
    for item in items {
        let (mask, extent) = (item.properties.int("light_mask", 1)?, item.extent());
        let reaches = |light: &&Arc<Light>| {
            let lit = light.glow.as_ref().map(|(_, area)| area.moved(light.transform));
            light.mask & mask != 0
                && light.depths.contains(&item.z)
                && lit.zip(extent).is_some_and(|(lit, extent)| lit.touches(extent))
        };
        let near = points.iter().rev().filter(reaches).take(MOST_POINT_LIGHTS);
        item.lights = directional.iter().rev().take(MOST_DIRECTIONAL_LIGHTS).chain(near).cloned().collect();
        if let Role::Group { members, .. } = &mut item.role {
            light_items(members, directional, points)?;
        }
    }
    Ok(())
}
