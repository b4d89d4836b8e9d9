//! The engine's own full-frame passes.

use glam::{Mat4, Vec3};
use shadeloom_frame::{Draw, Target};
use shadeloom_ir::{Builder, Float, Type, Value, Vector};
use shadeloom_scene::preview::{Effect, fetch, pixel, rows};

use crate::eye::{Eye, SHADOW_MAP_SIDE};
use crate::sky;

/// Keeps a surface from shading itself where its caster has no bias of its own.
const RECEIVER_BIAS: f32 = 3.0 / SHADOW_MAP_SIDE as f32;

fn uniforms<const N: usize>(builder: &Builder, first: u32) -> [Value; N] {
    std::array::from_fn(|place| builder.uniform(first + place as u32, Type::Float))
}

/// The pixel as far from the bottom as this one is from the top. The height is uniform 0.
fn mirrored_pixel(builder: &Builder) -> [Float<'_>; 2] {
    let [x, y] = pixel(builder);
    [x, Float::new(builder, builder.uniform(0, Type::Float)) - y]
}

/// From the world to pixels from the top left, and depth from 0 to 1.
fn world_to_pixels(eye: &Eye) -> Mat4 {
    let half = Vec3::new(eye.frame.size[0] as f32, eye.frame.size[1] as f32, 1.0) / 2.0;
    Mat4::from_translation(half) * Mat4::from_scale(half * Vec3::new(1.0, -1.0, 1.0)) * eye.world_to_clip()
}

pub fn sky(camera: &Eye) -> Draw {
    static SKY: Effect = Effect::new(|builder| {
        let [x, y] = pixel(builder);
        let [across, down, corner] =
            [0, 3, 6].map(|first| Vector::<3>::new(builder, &uniforms::<3>(builder, first)));
        let [red, green, blue] = sky::color((across * x + down * y + corner).normalize()[1]).values();
        [red, green, blue, builder.float(1.0)]
    });
    let half = Vec3::new(1.0 / camera.projection.x_axis.x, 1.0 / camera.projection.y_axis.y, 0.0);
    let step = 2.0 * half.y / camera.frame.size[1] as f32;
    let to_world = camera.view.inverse();
    let rays = [Vec3::X * step, Vec3::NEG_Y * step, Vec3::new(-half.x, half.y, -1.0)];
    SKY.draw(rays.map(|ray| to_world.transform_vector3(ray).to_array()).as_flattened(), &[])
}

/// `source` with its bottom row first, as Unity's textures have it.
pub fn flip(source: &Target) -> Draw {
    static FLIP: Effect = Effect::new(|builder| fetch(0, mirrored_pixel(builder)).values());
    FLIP.draw(&[source.shape().size[1] as f32], &[source])
}

/// How much sun reaches what the camera sees at each pixel, bottom row first.
pub fn collect_shadows(camera: &Eye, camera_depth: &Target, sun: &Eye, shadow_map: &Target) -> Draw {
    static COLLECT: Effect = Effect::new(|builder| {
        let [x, y] = mirrored_pixel(builder);
        let depth = fetch(0, [x, y])[0];
        let lit = || {
            let point =
                Vector([x, y, depth, Float::constant(builder, 1.0)]).times_rows(&uniforms::<16>(builder, 1));
            vec![sunlight(point * (1.0 / point[3])).value]
        };
        [builder.branch(depth.less(1.0).value, lit, || vec![builder.float(1.0)])[0]; 4]
    });
    let to_map = world_to_pixels(sun).as_dmat4() * world_to_pixels(camera).as_dmat4().inverse();
    let uniforms = [vec![camera.frame.size[1] as f32], rows(to_map.as_mat4())].concat();
    COLLECT.draw(&uniforms, &[camera_depth, shadow_map])
}

/// Compares with three texels each way, under quadratic B-spline weights.
fn sunlight(point: Vector<'_, 4>) -> Float<'_> {
    let last = SHADOW_MAP_SIDE as f32 - 1.0;
    let [columns, rows] = [point[0], point[1]].map(|place| {
        let share = place.fract();
        let (before, after) = ((1.0 - share) * (1.0 - share) * 0.5, share * share * 0.5);
        [(-1.0, before), (0.0, 1.0 - before - after), (1.0, after)]
            .map(|(step, weight)| ((place + step).clamp(0.0, last), weight))
    });
    let depth = (point[2] - RECEIVER_BIAS).min(1.0);
    let taps = rows.into_iter().flat_map(|row| columns.map(|column| (column, row)));
    taps.fold(Float::constant(depth.builder, 1.0), |light, ((x, across), (y, down))| {
        light - fetch(1, [x, y])[0].less(depth).select(across * down, 0.0)
    })
}
