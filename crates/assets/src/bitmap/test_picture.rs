//! The picture that a shader gets when it reads a texture and is given none.

use glam::{Vec2, Vec3, Vec4, vec2, vec3};

use super::Bitmap;

const SIDE: u32 = 256;

impl Bitmap {
    /// A landscape with smooth ramps, hard edges and every hue, which shows which way is up.
    pub fn test_picture() -> Self {
        painted(|point| landscape(point).extend(1.0))
    }

    /// The test picture as a round badge with clear corners, for outlines, shadows and the like.
    pub fn test_sprite() -> Self {
        painted(|point| landscape(point).extend(coverage(point.distance(Vec2::splat(0.5)) - 0.44)))
    }
}

fn painted(color: impl Fn(Vec2) -> Vec4) -> Bitmap {
    Bitmap::from_fn([SIDE; 2], false, |x, y| color((vec2(x as f32, y as f32) + 0.5) / SIDE as f32))
}

/// Of a pixel by a shape whose edge is this far away; negative is inside.
fn coverage(distance: f32) -> f32 {
    (0.5 - distance * SIDE as f32).clamp(0.0, 1.0)
}

fn landscape(point: Vec2) -> Vec3 {
    const HORIZON: f32 = 0.62;
    if point.y > HORIZON {
        return tiles(point.x, (point.y - HORIZON) / (1.0 - HORIZON));
    }
    let sky = vec3(0.1, 0.25, 0.65).lerp(vec3(1.0, 0.72, 0.5), point.y / HORIZON);
    let sun = coverage(point.distance(vec2(0.66, 0.27)) - 0.11);
    let ridge = |peak: Vec2| coverage((peak.y + (point.x - peak.x).abs() - point.y) * 0.7);
    sky.lerp(vec3(1.0, 0.96, 0.72), sun)
        .lerp(vec3(0.3, 0.27, 0.45), ridge(vec2(0.62, 0.42)))
        .lerp(vec3(0.07, 0.16, 0.2), ridge(vec2(0.32, 0.3)))
}

fn tiles(across: f32, down: f32) -> Vec3 {
    let (column, row) = ((across * 8.0).floor(), (down * 3.0).floor());
    let hue = (Vec3::splat(column / 8.0) + vec3(0.0, 2.0, 1.0) / 3.0).fract();
    let pure = ((hue * 6.0 - 3.0).abs() - 1.0).clamp(Vec3::ZERO, Vec3::ONE);
    if (column + row) % 2.0 == 0.0 { pure * 0.75 + 0.12 } else { pure * 0.2 + 0.78 }
}
