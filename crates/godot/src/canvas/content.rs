//! What each kind of node draws.

use glam::{Vec2, Vec4};
use shadeloom_godot_files::{Files, Node, unsupported};
use shadeloom_source::Result;

use super::container::Container;
use super::control::Controls;
use super::item::{Area, Shape};
use super::sprite::{Picture, Sampling};
use super::{polygon, sprite, style};

/// Endings of the classes that show nothing in a running game, or that only change other nodes.
const UNSEEN: [&str; 27] = [
    "Node2D",
    "Control",
    "ReferenceRect",
    "Marker2D",
    "Camera2D",
    "CanvasGroup",
    "CanvasModulate",
    "BackBufferCopy",
    "Light2D",
    "Occluder2D",
    "Body2D",
    "Area2D",
    "Shape2D",
    "CollisionPolygon2D",
    "Joint2D",
    "Cast2D",
    "Bone2D",
    "Skeleton2D",
    "Path2D",
    "PathFollow2D",
    "RemoteTransform2D",
    "Player2D",
    "Listener2D",
    "Notifier2D",
    "Enabler2D",
    "Region2D",
    "Link2D",
];

/// In the node's own space. `size` is a control's.
pub fn shapes(node: &Node, size: Vec2, sampling: Sampling, controls: &Controls<'_>) -> Result<Vec<Shape>> {
    let picture = |key: &str| Picture::read(node, key, sampling, controls.files);
    let shown = |shape: Option<Shape>| shape.into_iter().collect();
    Ok(match &*node.class {
        "ColorRect" => vec![Shape::rectangle(Area::sized(size), node.color("color", Vec4::ONE)?)],
        "Sprite2D" => shown(picture("texture")?.map(|it| sprite::sprite(node, &it)).transpose()?.flatten()),
        "AnimatedSprite2D" => shown(sprite::animated(node, sampling, controls.files)?),
        "TextureRect" => {
            shown(picture("texture")?.map(|it| sprite::stretched(node, &it, size, 0)).transpose()?.flatten())
        }
        "TextureButton" => shown(
            picture("texture_normal")?.map(|it| sprite::stretched(node, &it, size, 2)).transpose()?.flatten(),
        ),
        "NinePatchRect" => shown(
            picture("texture")?
                .map(|it| style::nine_patch(node, &it, Area::sized(size), "patch"))
                .transpose()?,
        ),
        "Panel" | "PanelContainer" => style::panel(node, size, sampling, controls)?,
        "Polygon2D" => shown(polygon::polygon(node, picture("texture")?.as_ref())?),
        "MeshInstance2D" => polygon::mesh(node, picture("texture")?.as_ref(), controls.files)?,
        _ if draws_nothing(node)? || Container::of(node, controls)?.is_some() => Vec::new(),
        class => return Err(unsupported(&format!("a {class}")).into()),
    })
}

fn draws_nothing(node: &Node) -> Result<bool> {
    Ok(match &*node.class {
        "Container" | "NavigationObstacle2D" => true,
        "Label" | "RichTextLabel" => node.text("text", "")?.trim().is_empty(),
        "GPUParticles2D" | "CPUParticles2D" => !node.bool("emitting", true)?,
        "Line2D" => node.floats("points")?.len() < 4,
        "TileMapLayer" => node.get("tile_map_data").is_none(),
        "TouchScreenButton" => node.get("texture_normal").is_none(),
        class => UNSEEN.iter().any(|ending| class.ends_with(ending)),
    })
}

/// What the anchors of a control under this `Node2D` are shares of.
pub fn anchor_size(node: &Node, files: &Files) -> Vec2 {
    let has_anchors = &*node.class == "Sprite2D"
        && node.children.iter().any(|child| child.under("anchor").next().is_some());
    let frame = || sprite::frame(node, files.sprite(node, "texture").ok()??.size).ok();
    has_anchors.then(frame).flatten().map_or(Vec2::ZERO, |frame| frame.size)
}
