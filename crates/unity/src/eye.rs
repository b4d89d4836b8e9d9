//! Points of view, and the built-in variables that describe them.

use glam::{Mat4, Vec3, Vec4};
use shadeloom_frame::Bounds;
use shadeloom_scene::preview::{Lens, rows};
use shadeloom_scene::{Orbit, View};

use crate::mesh::MIRROR_Z;
use crate::world::TOWARDS_SUN;

pub const SHADOW_MAP_SIDE: u32 = 1024;
/// The shadow map covers this many times the mesh's size, to leave room for displacement.
const SHADOW_REACH: f32 = 1.5;
const SHADOW_BIAS_TEXELS: f32 = 2.0;

#[derive(Clone, Copy)]
pub struct Eye {
    /// From Unity's left-handed world to a space that looks down -Z.
    pub view: Mat4,
    /// With depth from -w to w.
    pub projection: Mat4,
    pub frame: View,
    near: f32,
    far: f32,
    /// `unity_LightShadowBias`.
    shadow_bias: Vec4,
}

impl Eye {
    pub fn camera(orbit: Orbit, frame: View) -> Self {
        let Lens { projection, near, far } = Lens::new(orbit, &frame);
        Self {
            view: Mat4::from(orbit.camera_to_world().inverse()) * Mat4::from_scale(MIRROR_Z),
            projection,
            near,
            far,
            ..Self::screen(frame)
        }
    }

    /// As `Graphics.Blit` sets things up: the unit square fills the picture.
    pub fn screen(frame: View) -> Self {
        let projection = Mat4::from_translation(Vec3::new(-1.0, -1.0, -99.0 / 101.0))
            * Mat4::from_scale(Vec3::new(2.0, 2.0, -2.0 / 101.0));
        Self { view: Mat4::IDENTITY, projection, frame, near: 0.3, far: 1000.0, shadow_bias: Vec4::ZERO }
    }

    /// Looks along the sunlight at `bounds`.
    pub fn sun(bounds: Bounds, frame: View) -> Self {
        let radius = (SHADOW_REACH * 0.5 * bounds.size().length()).max(1e-3);
        let right = TOWARDS_SUN.cross(Vec3::Y).normalize();
        let axes = [right, right.cross(TOWARDS_SUN), TOWARDS_SUN].map(|axis| axis.extend(0.0));
        let bias = SHADOW_BIAS_TEXELS * 2.0 / SHADOW_MAP_SIDE as f32;
        Self {
            view: Mat4::from_cols(axes[0], axes[1], axes[2], Vec4::W).transpose()
                * Mat4::from_translation(-bounds.centre()),
            projection: Mat4::from_scale(MIRROR_Z / radius),
            shadow_bias: Vec4::new(bias, 1.0, bias * radius, 0.0),
            ..Self::screen(View { size: [SHADOW_MAP_SIDE; 2], ..frame })
        }
    }

    pub fn world_to_clip(&self) -> Mat4 {
        self.projection * self.view
    }

    /// From a clip position to the world. Under perspective it leaves out z, which holds few of depth's digits.
    fn clip_to_world(&self) -> Mat4 {
        let Mat4 { x_axis, y_axis, z_axis, .. } = self.projection;
        if z_axis.w == 0.0 {
            return self.world_to_clip().inverse();
        }
        let to_view = Mat4::from_cols(Vec4::X / x_axis.x, Vec4::Y / y_axis.y, Vec4::ZERO, Vec4::NEG_Z);
        self.view.inverse() * to_view
    }

    /// The built-in variable of this name, if it is one that depends on the view.
    pub fn value(&self, name: &str) -> Option<Vec<f32>> {
        let Self { view, projection, near, far, .. } = *self;
        let (forward_z, [width, height]) =
            (Mat4::from_scale(MIRROR_Z), self.frame.size.map(|side| side as f32));
        let step = self.frame.frame_time as f32;
        let is_flat = projection.z_axis.w == 0.0;
        let vector = |vector: Vec4| vector.to_array().into();
        Some(match name {
            "unity_MatrixV" => rows(view),
            "unity_MatrixInvV" => rows(view.inverse()),
            "unity_MatrixVP" => rows(self.world_to_clip()),
            "glstate_matrix_projection" | "unity_CameraProjection" => rows(projection),
            "unity_CameraInvProjection" => rows(projection.inverse()),
            "unity_WorldToCamera" => rows(forward_z * view),
            "unity_CameraToWorld" => rows(view.inverse() * forward_z),
            "unity_CameraWorldClipPlanes" => self.clip_planes().as_flattened().into(),
            "_WorldSpaceCameraPos" => vector(view.inverse().w_axis),
            "_ProjectionParams" => vec![1.0, near, far, 1.0 / far],
            "_ScreenParams" => vec![width, height, 1.0 + 1.0 / width, 1.0 + 1.0 / height],
            "_ZBufferParams" => vec![1.0 - far / near, far / near, 1.0 / far - 1.0 / near, 1.0 / near],
            "unity_OrthoParams" => vec![5.0 * width / height, 5.0, 0.0, 0.0],
            "unity_DeltaTime" => vec![step, 1.0 / step, step, 1.0 / step],
            "unity_LightPosition" => vector(view * TOWARDS_SUN.extend(0.0)),
            "unity_LightShadowBias" => vector(self.shadow_bias),
            CLIP_TO_WORLD => rows(self.clip_to_world()),
            CLIP_ORIGIN if is_flat => vector(Vec4::ZERO),
            CLIP_ORIGIN => vector(view.inverse().w_axis),
            _ => return None,
        })
    }

    /// Left, right, bottom, top, near and far, facing inwards.
    fn clip_planes(&self) -> [[f32; 4]; 6] {
        let matrix = self.world_to_clip();
        std::array::from_fn(|side| {
            let plane = matrix.row(3) + matrix.row(side / 2) * if side % 2 == 0 { 1.0 } else { -1.0 };
            (plane / plane.truncate().length()).to_array()
        })
    }
}

/// A clip position's place in the world is this matrix times it, plus [`CLIP_ORIGIN`].
pub const CLIP_TO_WORLD: &str = "clip to world";
pub const CLIP_ORIGIN: &str = "clip origin";
