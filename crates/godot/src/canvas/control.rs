//! Where a `Control` lies, and how small it can be.

use std::sync::Arc;

use glam::{Affine2, Vec2, vec2};
use shadeloom_godot_files::{Files, Node, Resource, Value};
use shadeloom_source::{Diagnostic, Result};

use super::container;
use super::item::Area;

/// Left, top, right and bottom for each `anchors_preset`.
const PRESETS: [[f32; 4]; 16] = [
    [0.0, 0.0, 0.0, 0.0],
    [1.0, 0.0, 1.0, 0.0],
    [0.0, 1.0, 0.0, 1.0],
    [1.0, 1.0, 1.0, 1.0],
    [0.0, 0.5, 0.0, 0.5],
    [0.5, 0.0, 0.5, 0.0],
    [1.0, 0.5, 1.0, 0.5],
    [0.5, 1.0, 0.5, 1.0],
    [0.5, 0.5, 0.5, 0.5],
    [0.0, 0.0, 0.0, 1.0],
    [0.0, 0.0, 1.0, 0.0],
    [1.0, 0.0, 1.0, 1.0],
    [0.0, 1.0, 1.0, 1.0],
    [0.5, 0.0, 0.5, 1.0],
    [0.0, 0.5, 1.0, 0.5],
    [0.0, 0.0, 1.0, 1.0],
];

#[derive(Clone)]
pub struct Controls<'a> {
    pub files: &'a Files,
    /// Of the project and the nodes above, outermost first.
    pub themes: Vec<Arc<Resource>>,
}

/// The values of `PREFIXleft` and `PREFIXtop`, then of `PREFIXright` and `PREFIXbottom`.
pub fn sides(read: impl Fn(&str, usize) -> Result<f32, Diagnostic>) -> Result<[Vec2; 2], Diagnostic> {
    Ok([vec2(read("left", 0)?, read("top", 1)?), vec2(read("right", 2)?, read("bottom", 3)?)])
}

/// In its parent. A container undoes its children's rotation and scale.
pub fn placement(node: &Node, area: Area, is_contained: bool, files: &Files) -> Result<Affine2, Diagnostic> {
    let (rotation, scale) = if is_contained {
        (0.0, Vec2::ONE)
    } else {
        (node.float("rotation", 0.0)?, node.vec2("scale", Vec2::ONE)?)
    };
    let pivot =
        node.vec2("pivot_offset", Vec2::ZERO)? + node.vec2("pivot_offset_ratio", Vec2::ZERO)? * area.size;
    let mut transform = Affine2::from_scale_angle_translation(scale, rotation, area.corner + pivot)
        * Affine2::from_translation(-pivot);
    let is_upright = libm::sinf(4.0 * rotation).abs() < 1e-5;
    if is_upright && files.project().settings.bool("gui/common/snap_controls_to_pixels", true)? {
        transform.translation = (transform.translation + 0.5).floor();
    }
    Ok(transform)
}

impl Controls<'_> {
    /// The area that a control's anchors and offsets give it in a parent of this size.
    pub fn anchored(&self, node: &Node, parent: Vec2) -> Result<Area> {
        let is_anchored = matches!(node.int("layout_mode", 0)?, 1 | 3);
        let preset = usize::try_from(node.int("anchors_preset", 0)?).ok().filter(|_| is_anchored);
        let preset = preset.and_then(|preset| PRESETS.get(preset)).unwrap_or(&PRESETS[0]);
        let anchors = sides(|side, place| node.float(&format!("anchor_{side}"), preset[place]))?;
        let offsets = sides(|side, _| node.float(&format!("offset_{side}"), 0.0))?;
        let area = Area::between(anchors[0] * parent + offsets[0], anchors[1] * parent + offsets[1]);

        let backwards = |key, axis: usize| match node.get(key) {
            Some(_) => node.choice(key, 1, &[1.0, 0.0, 0.5]),
            None => Ok(0.5 * (preset[axis] + preset[axis + 2])),
        };
        let size = area.size.max(self.least_size(node, area.size)?);
        let shift =
            (size - area.size) * vec2(backwards("grow_horizontal", 0)?, backwards("grow_vertical", 1)?);
        Ok(Area::new(area.corner - shift, size))
    }

    /// `offered` is the size that it would otherwise have, which some `TextureRect`s follow.
    pub fn least_size(&self, node: &Node, offered: Vec2) -> Result<Vec2> {
        let own = match &*node.class {
            "TextureRect" => self.texture_rect_size(node, offered)?,
            "TextureButton" if !node.bool("ignore_texture_size", false)? => {
                self.texture_size(node, "texture_normal")
            }
            "NinePatchRect" => {
                sides(|side, _| node.float(&format!("patch_margin_{side}"), 0.0))?.iter().sum()
            }
            _ => container::least_size(node, self)?,
        };
        Ok(own.max(node.vec2("custom_minimum_size", Vec2::ZERO)?))
    }

    /// A texture that cannot be read is reported when the node is drawn, if it is.
    fn texture_size(&self, node: &Node, key: &str) -> Vec2 {
        self.files.sprite(node, key).ok().flatten().map_or(Vec2::ZERO, |sprite| sprite.size)
    }

    fn texture_rect_size(&self, node: &Node, offered: Vec2) -> Result<Vec2> {
        let mode = node.int("expand_mode", i64::from(node.bool("ignore_texture_size", false)?))?;
        let size = if mode == 1 { Vec2::ZERO } else { self.texture_size(node, "texture") };
        Ok(match mode {
            _ if size == Vec2::ZERO => size,
            2 => vec2(offered.y, 0.0),
            3 => vec2(offered.y * size.x / size.y, 0.0),
            4 => vec2(0.0, offered.x),
            5 => vec2(0.0, offered.x * size.y / size.x),
            _ => size,
        })
    }

    /// For a child of the node that these are for.
    pub fn within(&self, child: &Node) -> Self {
        let mut inner = self.clone();
        inner.themes.extend(self.files.resource(child, "theme").ok().flatten());
        inner
    }

    /// A theme item. `kind` is `constants` or `styles`.
    pub fn themed<'a>(&'a self, node: &'a Node, kind: &str, name: &str) -> Option<&'a Value> {
        let base = if node.class.ends_with("BoxContainer") { "BoxContainer" } else { "" };
        let types = [node.text("theme_type_variation", "").unwrap_or_default(), &node.class, base];
        let in_theme = |theme: &'a Arc<Resource>| {
            types.iter().find_map(|class| theme.get(&format!("{class}/{kind}/{name}")))
        };
        node.get(&format!("theme_override_{kind}/{name}"))
            .or_else(|| self.themes.iter().rev().find_map(in_theme))
    }

    pub fn constant(&self, node: &Node, name: &str, default: f32) -> Result<f32, Diagnostic> {
        self.themed(node, "constants", name).map_or(Ok(default), Value::float)
    }
}
