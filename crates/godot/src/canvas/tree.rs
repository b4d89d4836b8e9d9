//! Walks the scene tree into layers of items in drawing order.

use std::sync::Arc;

use glam::{Affine2, Affine3A, Mat3, Vec2, Vec4};
use shadeloom_frame::Subject;
use shadeloom_godot_files::{Family, Node, Properties, Resource, unsupported};
use shadeloom_source::{Diagnostic, Result};

use super::camera::{placement, view_through};
use super::control::{self, Controls};
use super::item::{Area, Item, Layer, Role, Shape, extent_of};
use super::light::Light;
use super::sprite::Sampling;
use super::{container, content, shading};
use crate::context::Context;

/// Godot draws nothing fainter than this.
const FAINTEST: f32 = 0.007;

/// A layer's node, if it is not the scene's own canvas, and the items in it that have no parent item.
struct Roots<'a> {
    layer: Option<&'a Node>,
    /// Each with whether the nodes above it are visible.
    items: Vec<(&'a Node, bool)>,
}

/// What an item takes over from its parent.
#[derive(Clone)]
struct Inherited {
    is_visible: bool,
    transform: Affine2,
    color: Vec4,
    z: i64,
    /// The properties of the node whose material it has.
    material_owner: Properties,
    sampling: Sampling,
    clip: Option<Area>,
    /// What anchors are shares of.
    size: Vec2,
    themes: Vec<Arc<Resource>>,
}

/// Items that stay together when their parent sorts by height, and that height.
type Run = (f32, Vec<Item>);

struct Walk<'a> {
    context: &'a mut Context,
    size: Vec2,
    wanted_camera: Option<&'a str>,
    view: Option<Affine2>,
    tint: Vec4,
    lights: Vec<Arc<Light>>,
    /// Whether the scene has something that casts 2D shadows.
    has_occluders: bool,
}

pub fn layers(
    root: &Node,
    wanted_camera: Option<&str>,
    size: Vec2,
    context: &mut Context,
) -> Result<Vec<Layer>> {
    let mut roots = vec![Roots { layer: None, items: Vec::new() }];
    find_roots(root, 0, false, true, &mut roots)?;
    let has_occluders =
        root.walk().any(|node| &*node.class == "LightOccluder2D" && node.get("occluder").is_some());
    let mut walk =
        Walk { context, size, wanted_camera, view: None, tint: Vec4::ONE, lights: Vec::new(), has_occluders };
    let mut layers = roots.iter().map(|roots| walk.layer(roots)).collect::<Result<Vec<_>>>()?;
    let view = walk.view.unwrap_or_default();
    for (layer, roots) in layers.iter_mut().zip(&roots) {
        if roots.layer.map_or(Ok(true), |node| node.bool("follow_viewport_enabled", false))? {
            layer.transform = view * layer.transform;
        }
    }
    super::light::share_out(&walk.lights, &mut layers)?;
    if !root.is_selected {
        bring_into_view(&mut layers, Area::sized(size));
    }
    layers.sort_by_key(|layer| layer.order);
    Ok(layers)
}

fn is_item(node: &Node) -> bool {
    matches!(node.family(), Family::Node2D | Family::Control)
}

fn is_child_item(node: &Node) -> bool {
    is_item(node) && node.bool("top_level", false) != Ok(true)
}

fn find_roots<'a>(
    node: &'a Node,
    mut layer: usize,
    is_under_item: bool,
    is_shown: bool,
    roots: &mut Vec<Roots<'a>>,
) -> Result<()> {
    let is_layer = matches!(&*node.class, "CanvasLayer" | "ParallaxBackground");
    if is_layer {
        layer = roots.len();
        roots.push(Roots { layer: Some(node), items: Vec::new() });
    } else if is_item(node) && !(is_under_item && is_child_item(node)) {
        roots[layer].items.push((node, is_shown));
    } else if node.family() == Family::Viewport {
        return Ok(());
    }
    // Any other kind of node breaks the chain by which visibility is handed down.
    let is_shown = !(is_layer || is_item(node)) || (node.bool("visible", true)? && (is_shown || is_layer));
    node.children.iter().try_for_each(|child| find_roots(child, layer, is_item(node), is_shown, roots))
}

/// Centres a node that the user has picked out, if it lies outside the picture.
fn bring_into_view(layers: &mut [Layer], picture: Area) {
    for layer in layers {
        let seen = extent_of(&layer.items).map(|extent| extent.moved(layer.transform));
        if let Some(seen) = seen.filter(|seen| !seen.touches(picture)) {
            layer.transform.translation += (0.5 * (picture.size - seen.size) - seen.corner).round();
        }
    }
}

impl Walk<'_> {
    fn layer(&mut self, roots: &Roots<'_>) -> Result<Layer> {
        let files = &self.context.files;
        let project_theme = files.resource(&files.project().settings, "gui/theme/custom").ok().flatten();
        let top = Inherited {
            is_visible: true,
            transform: Affine2::IDENTITY,
            color: Vec4::ONE,
            z: 0,
            material_owner: Properties::default(),
            sampling: Sampling::of_project(files)?,
            clip: None,
            size: self.size,
            themes: project_theme.into_iter().collect(),
        };
        let mut items = Vec::new();
        for &(node, is_visible) in &roots.items {
            items.extend(
                self.runs(node, &Inherited { is_visible, ..top.clone() }, None)?
                    .into_iter()
                    .flat_map(|run| run.1),
            );
        }
        items.sort_by_key(|item| item.z);
        let (order, transform) = match roots.layer {
            Some(node) => (
                node.int("layer", if &*node.class == "CanvasLayer" { 1 } else { -100 })?,
                placement(node, "offset")?,
            ),
            None => (0, Affine2::IDENTITY),
        };
        Ok(Layer { order, transform, tint: std::mem::replace(&mut self.tint, Vec4::ONE), items })
    }

    /// A node and those under it, in drawing order. `slot` is where a container has put it.
    fn runs(&mut self, node: &Node, parent: &Inherited, slot: Option<Area>) -> Result<Vec<Run>> {
        let color = parent.color * node.color("modulate", Vec4::ONE)?;
        let is_visible = parent.is_visible && node.bool("visible", true)? && color.w >= FAINTEST;
        let matters = |node: &Node| {
            &*node.class == "Camera2D" || (is_visible && (node.is_selected || affects_others(node)))
        };
        if !node.walk().any(matters) {
            return Ok(Vec::new());
        }
        let own = self.inherit(node, &Inherited { is_visible, color, ..parent.clone() }, slot)?;
        self.register(node, &own)?;
        let item = match is_visible && node.is_selected {
            true => self.item(node, &own).map_or_else(|error| self.context.tolerate(node, Err(error)), Ok)?,
            false => None,
        };

        let slots = container::slots(
            node,
            own.size,
            &Controls { files: &self.context.files, themes: own.themes.clone() },
        )?;
        let (mut behind, mut before) = (Vec::new(), Vec::new());
        for (place, child) in node.children.iter().enumerate().filter(|(_, child)| is_child_item(child)) {
            let runs = self.runs(child, &own, slots.get(place).copied().flatten())?;
            if child.bool("show_behind_parent", false)? { &mut behind } else { &mut before }.extend(runs);
        }
        let height = own.transform.translation.y;
        let mut runs = behind;
        match item {
            Some(item) if &*node.class == "CanvasGroup" => runs.push((height, grouped(node, item, before)?)),
            _ => runs.extend([(height, item.into_iter().collect())].into_iter().chain(before)),
        }
        if node.bool("y_sort_enabled", false)? {
            runs.sort_by(|a, b| a.0.total_cmp(&b.0));
            return Ok(runs);
        }
        Ok(vec![(height, runs.into_iter().flat_map(|run| run.1).collect())])
    }

    fn inherit(&self, node: &Node, parent: &Inherited, slot: Option<Area>) -> Result<Inherited> {
        let (files, mut own) = (&self.context.files, parent.clone());
        let mut local;
        if node.family() == Family::Control {
            own.themes.extend(files.resource(node, "theme").ok().flatten());
            let controls = Controls { files, themes: own.themes.clone() };
            let area = slot.map_or_else(|| controls.anchored(node, parent.size), Ok)?;
            (local, own.size) = (control::placement(node, area, slot.is_some(), files)?, area.size);
        } else {
            (local, own.size) = (placement(node, "position")?, content::anchor_size(node, files));
        }
        if files.project().settings.bool("rendering/2d/snap/snap_2d_transforms_to_pixel", false)? {
            local.translation = (local.translation + 0.5).floor();
        }
        own.transform *= local;
        own.z = node.int("z_index", 0)?.clamp(-4096, 4096)
            + if node.bool("z_as_relative", true)? { parent.z } else { 0 };
        if !node.bool("use_parent_material", false)? {
            own.material_owner = node.properties.clone();
        }
        own.sampling = parent.sampling.with(node)?;
        if node.bool("clip_contents", false)? {
            let area = Area::sized(own.size).moved(own.transform);
            own.clip = Some(parent.clip.map_or(area, |outer| outer.intersection(area)));
        }
        Ok(own)
    }

    /// Takes note of a node that changes how others look.
    fn register(&mut self, node: &Node, own: &Inherited) -> Result<()> {
        match &*node.class {
            "Camera2D"
                if self.view.is_none()
                    && self.wanted_camera.map_or(node.bool("enabled", true)?, |path| path == node.path) =>
            {
                self.view = Some(view_through(node, own.transform, self.size)?);
            }
            "CanvasModulate" if own.is_visible => self.tint = node.color("color", Vec4::ONE)?,
            "PointLight2D" | "DirectionalLight2D" if own.is_visible => {
                if self.has_occluders && node.bool("shadow_enabled", false)? {
                    self.context.tolerate::<()>(node, Err(unsupported("2D shadows").into()))?;
                }
                let light = Light::read(node, own.transform, &self.context.files);
                self.lights.extend(self.context.tolerate(node, light)?.flatten().map(Arc::new));
            }
            _ => {}
        }
        Ok(())
    }

    /// `None` for a node that has nothing of its own to draw.
    fn item(&mut self, node: &Node, own: &Inherited) -> Result<Option<Item>> {
        let controls = Controls { files: &self.context.files, themes: own.themes.clone() };
        let shapes = content::shapes(node, own.size, own.sampling, &controls)?;
        let role = match (&*node.class, node.int("copy_mode", 1)?) {
            ("BackBufferCopy", 1) => {
                Role::ScreenCopy(Some(node.vec4("rect", Vec4::new(-100.0, -100.0, 200.0, 200.0))?.into()))
            }
            ("BackBufferCopy", 2) => Role::ScreenCopy(None),
            ("CanvasGroup", _) => {
                Role::Group { members: Vec::new(), has_mipmaps: node.bool("use_mipmaps", false)? }
            }
            _ if shapes.is_empty() => return Ok(None),
            _ => Role::Plain,
        };
        if node.int("clip_children", 0)? != 0 && node.children.iter().any(is_child_item) {
            return Err(unsupported("`clip_children`").into());
        }
        let material = shading::material(&own.material_owner, &role, self.has_occluders, self.context)?;
        let to_world = Affine3A::from_mat3_translation(
            Mat3::from_mat2(own.transform.matrix2),
            own.transform.translation.extend(0.0),
        );
        Ok(Some(Item {
            subject: Arc::new(Subject {
                name: node.path.clone(),
                location: node.location.clone(),
                to_world,
                ..Subject::default()
            }),
            properties: node.properties.clone(),
            z: own.z,
            transform: own.transform,
            material,
            color: own.color * node.color("self_modulate", Vec4::ONE)?,
            sampler: own.sampling.sampler(&self.context.files)?,
            clip: own.clip,
            lights: Vec::new(),
            role,
            shapes,
        }))
    }
}

fn affects_others(node: &Node) -> bool {
    matches!(&*node.class, "CanvasModulate" | "PointLight2D" | "DirectionalLight2D")
}

/// A `CanvasGroup` takes in the items under it that have its own `z_index`.
fn grouped(node: &Node, mut group: Item, under: Vec<Run>) -> Result<Vec<Item>, Diagnostic> {
    let (inside, mut items): (Vec<_>, Vec<_>) =
        under.into_iter().flat_map(|run| run.1).partition(|item| item.z == group.z);
    let margin = Vec2::splat(node.float("fit_margin", 10.0)?);
    let place =
        extent_of(&inside).map(|extent| extent.moved(group.transform.inverse()).grown(margin, margin));
    group.shapes.extend(place.map(|place| Shape::rectangle(place, Vec4::ONE)));
    if let Role::Group { members, .. } = &mut group.role {
        *members = inside;
    }
    items.push(group);
    Ok(items)
}
