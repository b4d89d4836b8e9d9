//! Cameras and their projections.

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use shadeloom_godot_files::Properties;
use shadeloom_scene::Orbit;
use shadeloom_source::Result;

use super::program::Inputs;
use super::space::{Frustum, without_scale};

const ALL_LAYERS: u32 = (1 << 20) - 1;
const NEAR: f32 = 0.05;
const FAR: f32 = 4000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Lens {
    /// The field of view in degrees.
    Perspective(f32),
    Orthogonal(f32),
    /// The size and offset of the near plane.
    Frustum(f32, Vec2),
}

/// Which side of the picture a lens's angle or size measures.
#[derive(Clone, Copy, Debug)]
enum Kept {
    Width,
    Height,
    Shorter,
}

/// A `Camera3D`, before the picture's shape is known.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub to_world: Affine3A,
    pub layers: u32,
    lens: Lens,
    kept: Kept,
    near: f32,
    far: f32,
}

impl Camera {
    pub fn load(node: &Properties, transform: Affine3A) -> Result<Self> {
        let size = node.float("size", 1.0)?;
        let lenses = [
            Lens::Perspective(node.float("fov", 75.0)?.clamp(1.0, 179.0)),
            Lens::Orthogonal(size),
            Lens::Frustum(size, node.vec2("frustum_offset", Vec2::ZERO)?),
        ];
        let offset = Vec3::new(node.float("h_offset", 0.0)?, node.float("v_offset", 0.0)?, 0.0);
        Ok(Self {
            to_world: without_scale(transform) * Affine3A::from_translation(offset),
            layers: node.int("cull_mask", ALL_LAYERS.into())? as u32,
            lens: node.choice("projection", 0, &lenses)?,
            kept: node.choice("keep_aspect", 1, &[Kept::Width, Kept::Height])?,
            near: node.float("near", NEAR)?,
            far: node.float("far", FAR)?,
        })
    }

    /// For a scene that has no camera.
    pub fn on_orbit(orbit: Orbit, field_of_view: f32) -> Self {
        Self {
            to_world: orbit.camera_to_world(),
            layers: ALL_LAYERS,
            lens: Lens::Perspective(field_of_view),
            kept: Kept::Shorter,
            near: NEAR.min(0.05 * orbit.distance),
            far: FAR.max(8.0 * orbit.distance),
        }
    }

    /// The camera moved from its own orbit to another. An orthogonal one zooms as its distance changes.
    #[must_use]
    pub fn moved(self, own: Orbit, to: Orbit) -> Self {
        let lens = match self.lens {
            Lens::Orthogonal(size) => Lens::Orthogonal(size * to.distance / own.distance),
            other => other,
        };
        Self { to_world: to.camera_to_world(), lens, ..self }
    }

    pub fn eye(&self, aspect: f32) -> Eye {
        let keeps_width = match self.kept {
            Kept::Width => true,
            Kept::Height => false,
            Kept::Shorter => aspect < 1.0,
        };
        let shape = if keeps_width { Vec2::new(1.0, 1.0 / aspect) } else { Vec2::new(aspect, 1.0) };
        let (half_extent, offset) = match self.lens {
            Lens::Perspective(degrees) => (libm::tanf(0.5 * degrees.to_radians()), Vec2::ZERO),
            Lens::Orthogonal(size) => (0.5 * size, Vec2::ZERO),
            Lens::Frustum(size, offset) => (0.5 * size / self.near, offset / self.near),
        };
        Eye {
            offset,
            is_orthogonal: matches!(self.lens, Lens::Orthogonal(_)),
            ..Eye::perspective(self.to_world, half_extent * shape, self.near, self.far)
        }
    }
}

/// A place to draw from, looking down its -Z: a camera, or a light for its shadow.
#[derive(Clone, Copy, Debug)]
pub struct Eye {
    pub to_world: Affine3A,
    /// Of what is seen one unit away, like `offset`.
    pub half_extents: Vec2,
    pub offset: Vec2,
    pub near: f32,
    pub far: f32,
    pub is_orthogonal: bool,
    /// Whether up is the first row, as in a picture. In most of Godot's shadow maps it is the last.
    pub is_upright: bool,
}

impl Eye {
    pub fn perspective(to_world: Affine3A, half_extents: Vec2, near: f32, far: f32) -> Self {
        Self { to_world, half_extents, offset: Vec2::ZERO, near, far, is_orthogonal: false, is_upright: true }
    }

    pub fn position(&self) -> Vec3 {
        self.to_world.translation.into()
    }

    pub fn forward(&self) -> Vec3 {
        -Vec3::from(self.to_world.matrix3.z_axis)
    }

    /// PROJECTION_MATRIX: y is down, and depth runs from 1 at the near plane to 0 at the far one.
    pub fn projection(&self) -> Mat4 {
        let scale = Vec2::new(1.0, if self.is_upright { -1.0 } else { 1.0 }) / self.half_extents;
        let depth = self.far - self.near;
        let (z_axis, w_axis) = if self.is_orthogonal {
            (Vec4::Z / depth, Vec4::new(0.0, 0.0, self.far / depth, 1.0))
        } else {
            (
                (self.offset * scale).extend(self.near / depth).extend(-1.0),
                Vec4::Z * (self.near * self.far / depth),
            )
        };
        Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * scale.y, z_axis, w_axis)
    }

    pub fn frustum(&self) -> Frustum {
        Frustum::new(self.projection() * Mat4::from(self.to_world.inverse()))
    }

    /// The corners, in the world, of what is seen at `depth` about `offset`.
    pub fn corners_at(&self, depth: f32, offset: Vec2) -> [Vec3; 4] {
        let scale = if self.is_orthogonal { 1.0 } else { depth };
        [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)].map(|sign| {
            self.to_world.transform_point3(((offset + sign * self.half_extents) * scale).extend(-depth))
        })
    }

    pub fn inputs(&self, size: [u32; 2]) -> Inputs {
        let projection = self.projection();
        Inputs::default()
            .with("VIEW_MATRIX", Mat4::from(self.to_world.inverse()))
            .with("INV_VIEW_MATRIX", Mat4::from(self.to_world))
            .with("projection", projection)
            .with("INV_PROJECTION_MATRIX", projection.as_dmat4().inverse().as_mat4())
            .with("VIEWPORT_SIZE", size)
            .with("screen_size", size)
            .with("camera_range", [self.near, self.far])
    }
}
