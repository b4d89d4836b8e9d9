//! Boxes, transforms and colours.

use glam::{Affine3A, Mat3, Mat4, Vec3, Vec4};
use shadeloom_frame::{Bounds, srgb};

pub fn linear(color: Vec4) -> Vec3 {
    color.truncate().map(srgb::to_linear)
}

/// The box round `bounds` once it is moved.
pub fn moved(bounds: Bounds, transform: Affine3A) -> Bounds {
    if bounds.is_empty() {
        return bounds;
    }
    bounds.corners().into_iter().map(|corner| transform.transform_point3(corner)).collect()
}

pub fn grown(bounds: Bounds, margin: f32) -> Bounds {
    Bounds { min: bounds.min - margin, max: bounds.max + margin }
}

pub fn intersection(a: Bounds, b: Bounds) -> Bounds {
    Bounds { min: a.min.max(b.min), max: a.max.min(b.max) }
}

/// The corner that lies farthest along `direction`.
pub fn farthest_corner(bounds: Bounds, direction: Vec3) -> Vec3 {
    Vec3::select(direction.cmpgt(Vec3::ZERO), bounds.max, bounds.min)
}

/// Gram-Schmidt from X to Z: cameras and lights ignore scale.
pub fn without_scale(transform: Affine3A) -> Affine3A {
    let basis = Mat3::from(transform.matrix3);
    let x = basis.x_axis.normalize_or(Vec3::X);
    let y = basis.y_axis.reject_from_normalized(x).normalize_or(Vec3::Y);
    let z = basis.z_axis.reject_from_normalized(x).reject_from_normalized(y).normalize_or(Vec3::Z);
    Affine3A::from_mat3_translation(Mat3::from_cols(x, y, z), transform.translation.into())
}

/// The six planes of what a camera sees, facing inwards.
pub struct Frustum([Vec4; 6]);

impl Frustum {
    /// For a clip space with z from 0 to w.
    pub fn new(world_to_clip: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| world_to_clip.row(row));
        Self([w + x, w - x, w + y, w - y, z, w - z])
    }

    pub fn may_hold(&self, bounds: Bounds) -> bool {
        self.0.iter().all(|plane| plane.dot(farthest_corner(bounds, plane.truncate()).extend(1.0)) >= 0.0)
    }
}
