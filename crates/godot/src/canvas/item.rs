//! What is drawn, once the tree has been laid out.

use std::sync::Arc;

use glam::{Affine2, BVec2, Vec2, Vec4};
use shadeloom_frame::{Attribute, Mesh, Sampler, Subject, Texture};
use shadeloom_godot_files::Properties;

use super::light::Light;
use crate::material::MaterialId;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    pub corner: Vec2,
    pub size: Vec2,
}

/// The scene's own canvas, or a `CanvasLayer`.
pub struct Layer {
    pub order: i64,
    /// To pixels of the final picture.
    pub transform: Affine2,
    /// Of a `CanvasModulate`.
    pub tint: Vec4,
    /// Back to front.
    pub items: Vec<Item>,
}

/// One node.
pub struct Item {
    pub subject: Arc<Subject>,
    /// For its instance uniforms.
    pub properties: Properties,
    pub z: i64,
    /// To its layer.
    pub transform: Affine2,
    pub material: Option<MaterialId>,
    pub color: Vec4,
    pub sampler: Sampler,
    /// In its layer.
    pub clip: Option<Area>,
    pub lights: Vec<Arc<Light>>,
    pub role: Role,
    pub shapes: Vec<Shape>,
}

pub enum Role {
    Plain,
    /// Copies this part of the picture, or all of it, for the items after it to read. Godot does not move
    /// the part with the node.
    ScreenCopy(Option<Area>),
    /// Its shapes read these items, drawn alone, as the screen.
    Group {
        members: Vec<Item>,
        has_mipmaps: bool,
    },
}

#[derive(Clone)]
pub struct Shape {
    pub outline: Outline,
    pub color: Vec4,
    pub maps: Maps,
}

#[derive(Clone)]
pub enum Outline {
    /// `uv` lands on `place`, which a negative size mirrors. With `is_clamped`, filtering stays inside `uv`.
    Quad {
        place: Area,
        uv: Area,
        is_clamped: bool,
        is_tiled: bool,
    },
    Mesh(Arc<Mesh>),
}

/// A `CanvasTexture`'s parts. Any other texture is the first alone.
#[derive(Clone, Default)]
pub struct Maps {
    pub color: Option<Arc<Texture>>,
    pub normal: Option<Arc<Texture>>,
    pub specular: Option<Arc<Texture>>,
    /// The specular colour and the shininess, where they are not white and 1.
    pub shine: Option<Vec4>,
    /// In place of the item's.
    pub sampler: Option<Sampler>,
}

impl Area {
    pub const UNIT: Self = Self::sized(Vec2::ONE);

    pub const fn new(corner: Vec2, size: Vec2) -> Self {
        Self { corner, size }
    }

    pub const fn sized(size: Vec2) -> Self {
        Self::new(Vec2::ZERO, size)
    }

    pub fn between(corner: Vec2, end: Vec2) -> Self {
        Self::new(corner, end - corner)
    }

    pub fn around(points: impl IntoIterator<Item = Vec2>) -> Option<Self> {
        let ends = points.into_iter().map(|point| (point, point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        ends.map(|(corner, end)| Self::between(corner, end))
    }

    pub fn end(self) -> Vec2 {
        self.corner + self.size
    }

    pub fn corners(self) -> [Vec2; 4] {
        [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X].map(|share| self.corner + share * self.size)
    }

    /// Empty, with a size of zero one way, if they do not meet.
    pub fn intersection(self, other: Self) -> Self {
        let corner = self.corner.max(other.corner);
        Self::between(corner, self.end().min(other.end()).max(corner))
    }

    pub fn touches(self, other: Self) -> bool {
        self.corner.cmple(other.end()).all() && other.corner.cmple(self.end()).all()
    }

    /// The upright box around where `transform` puts it.
    pub fn moved(self, transform: Affine2) -> Self {
        Self::around(self.corners().map(|corner| transform.transform_point2(corner))).unwrap_or(self)
    }

    /// By a margin before and after, each way.
    pub fn grown(self, before: Vec2, after: Vec2) -> Self {
        Self::between(self.corner - before, self.end() + after)
    }

    pub fn mirrored(self, axes: BVec2) -> Self {
        Self::new(Vec2::select(axes, self.end(), self.corner), Vec2::select(axes, -self.size, self.size))
    }

    pub fn to_array(self) -> [f32; 4] {
        [self.corner.x, self.corner.y, self.size.x, self.size.y]
    }
}

impl From<Vec4> for Area {
    fn from(rect: Vec4) -> Self {
        Self::new(Vec2::new(rect.x, rect.y), Vec2::new(rect.z, rect.w))
    }
}

impl Shape {
    pub fn rectangle(place: Area, color: Vec4) -> Self {
        Self {
            outline: Outline::Quad { place, uv: Area::UNIT, is_clamped: false, is_tiled: false },
            color,
            maps: Maps::default(),
        }
    }

    fn corners(&self) -> [Vec2; 4] {
        match &self.outline {
            Outline::Quad { place, .. } => place.corners(),
            Outline::Mesh(mesh) => {
                let points = (0..mesh.vertex_count())
                    .map(|vertex| Vec2::from_slice(&mesh.get(Attribute::Position, vertex)));
                Area::around(points).unwrap_or_default().corners()
            }
        }
    }
}

impl Item {
    /// In its layer. `None` if it draws nothing.
    pub fn extent(&self) -> Option<Area> {
        Area::around(self.shapes.iter().flat_map(Shape::corners)).map(|area| area.moved(self.transform))
    }
}

/// The box around all of `items`.
pub fn extent_of<'a>(items: impl IntoIterator<Item = &'a Item>) -> Option<Area> {
    Area::around(items.into_iter().filter_map(Item::extent).flat_map(Area::corners))
}
