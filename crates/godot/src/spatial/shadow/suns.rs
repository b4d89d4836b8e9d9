//! Cascaded shadows of directional lights.

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use shadeloom_frame::{Bounds, Draw, Rect, Step, Target};
use shadeloom_source::Result;

use super::{Shadows, Shot, cleared_pass, give_shadow};
use crate::spatial::camera::Eye;
use crate::spatial::light::{Light, Lit, Shadow};
use crate::spatial::space;
use crate::spatial::surface::Purpose;

/// A slice of the camera's view, and the part of the atlas that shadows it.
struct Cascade {
    /// Depths before the camera.
    depths: [f32; 2],
    tile: Rect,
    /// In the light's space, like `drawn`: the box round the slice.
    slice: Bounds,
    /// The box that the tile covers.
    drawn: Bounds,
    texel_size: f32,
}

impl Cascade {
    /// Fits a sphere round the slice and snaps it to texels, so that a turning camera does not make edges crawl.
    fn new(camera: &Eye, sun: &Light, shadow: &Shadow, depths: [f32; 2], tile: Rect) -> Self {
        let to_light = turn_into(sun);
        let corners_about = |offset| {
            depths
                .map(|depth| camera.corners_at(depth, offset).map(|corner| to_light.transform_point3(corner)))
        };
        let corners = corners_about(Vec2::ZERO).concat();
        let centre = corners.iter().sum::<Vec3>() / 8.0;
        let texels = tile.width.max(tile.height) as f32;
        let radius = corners.iter().map(|corner| corner.distance(centre)).fold(0.0, f32::max) * texels
            / (texels - 2.0);
        let penumbra = libm::tanf(sun.size.max(0.0)) * (2.0 * radius + shadow.pancake_size);
        let unit = (radius + penumbra) * 4.0 / texels;
        let snapped =
            |side: f32| ((centre.truncate() + side * (radius + penumbra)) / unit + 0.5).floor() * unit;
        let drawn = Bounds {
            min: snapped(-1.0).extend(centre.z - radius),
            max: snapped(1.0).extend(centre.z + radius + shadow.pancake_size),
        };
        let slice = space::grown(corners_about(camera.offset).concat().into_iter().collect(), penumbra);
        Self { depths, tile, slice, drawn, texel_size: 2.0 * radius / texels }
    }

    fn eye(&self, sun: &Light) -> Eye {
        let origin = self.drawn.centre().with_z(self.drawn.max.z);
        let to_world = turn_into(sun).inverse() * Affine3A::from_translation(origin);
        let size = self.drawn.size();
        Eye {
            is_orthogonal: true,
            is_upright: false,
            ..Eye::perspective(to_world, 0.5 * size.truncate(), 0.0, size.z)
        }
    }

    /// The scale and offset from the light's space to texels of the atlas and depth.
    fn to_atlas(&self) -> (Vec3, Vec3) {
        let Rect { x, y, width, height } = self.tile;
        let scale = Vec3::new(width as f32, height as f32, 1.0) / self.drawn.size();
        (scale, Vec3::new(x as f32, y as f32, 0.0) - self.drawn.min * scale)
    }

    /// The texels of the tile within `margin` of a box in the light's space.
    fn texels_under(&self, bounds: Bounds, margin: f32) -> Option<Rect> {
        let (scale, offset) = self.to_atlas();
        let corner = glam::UVec2::new(self.tile.x, self.tile.y);
        let place = |point: Vec3, margin: f32| {
            let texel = ((point * scale + offset).truncate() + margin).as_uvec2();
            texel.clamp(corner, corner + glam::UVec2::new(self.tile.width, self.tile.height))
        };
        let (low, high) = (place(bounds.min, -margin), place(bounds.max, margin));
        low.cmplt(high).all().then(|| Rect {
            x: low.x,
            y: low.y,
            width: high.x - low.x,
            height: high.y - low.y,
        })
    }
}

/// From the world to the light's space, which shares the world's origin.
fn turn_into(sun: &Light) -> Affine3A {
    Affine3A::from_mat3(sun.to_world.matrix3.transpose().into())
}

/// Part number `place` of `whole`, cut into a grid.
fn cell(whole: Rect, [across, down]: [u32; 2], place: u32) -> Rect {
    let (width, height) = (whole.width / across, whole.height / down);
    Rect { x: whole.x + width * (place % across), y: whole.y + height * (place / across), width, height }
}

fn cascades(camera: &Eye, sun: &Light, shadow: &Shadow, area: Rect) -> Vec<Cascade> {
    let is_limited = shadow.max_distance > 0.0 && !camera.is_orthogonal;
    let reach =
        if is_limited { camera.far.min(shadow.max_distance) } else { camera.far }.max(camera.near + 0.001);
    let edges: Vec<_> =
        [0.0].iter().chain(&shadow.splits).map(|share| camera.near + share * (reach - camera.near)).collect();
    let count = shadow.splits.len() as u32;
    let grid = [count.div_ceil(2), count.min(2)];
    let cascade = |place: usize| {
        let first = place.saturating_sub(shadow.blends_splits.into());
        Cascade::new(camera, sun, shadow, [edges[first], edges[place + 1]], cell(area, grid, place as u32))
    };
    (0..shadow.splits.len()).map(cascade).collect()
}

impl Shadows<'_, '_> {
    pub(super) fn suns(&mut self, suns: &mut [&mut Lit<'_>], atlas: &Target) -> Result<Vec<Step>> {
        let [width, height] = atlas.shape().size;
        let halvings = suns.len().next_power_of_two().ilog2();
        let grid = [1 << halvings.div_ceil(2), 1 << (halvings / 2)];
        let mut draws = Vec::new();
        for (lit, place) in suns.iter_mut().zip(0..) {
            let sun = lit.light;
            let Some(shadow) = &sun.shadow else { continue };
            let cascades =
                cascades(self.camera, sun, shadow, cell(Rect { x: 0, y: 0, width, height }, grid, place));
            let blur = shadow.blur * if sun.size > 0.0 { 1.0 } else { self.settings.sun_shadows.radius };
            for cascade in &cascades {
                draws.extend(self.cascade(sun, shadow, cascade, blur)?);
            }
            self.describe_cascades(lit, shadow, &cascades, blur);
        }
        Ok(vec![cleared_pass(atlas, draws)])
    }

    /// Draws only the texels that something in view can read.
    fn cascade(&mut self, sun: &Light, shadow: &Shadow, cascade: &Cascade, blur: f32) -> Result<Vec<Draw>> {
        let (to_light, to_view) = (turn_into(sun), self.camera.to_world.inverse());
        let mut read = Bounds::EMPTY;
        for item in self.receivers {
            let in_view = space::moved(item.instance.extent, to_view);
            if item.part.pass.modes.is_displaced || sun.has_penumbra() {
                read = cascade.slice;
            } else if -in_view.max.z <= cascade.depths[1] && -in_view.min.z >= cascade.depths[0] {
                read = read.union(space::moved(item.instance.extent, to_light));
            }
        }
        let margin = 2.0 * shadow.normal_bias.abs() + blur + 3.0;
        let Some(scissor) = cascade.texels_under(space::intersection(read, cascade.slice), margin) else {
            return Ok(Vec::new());
        };
        let purpose = if shadow.pancake_size > 0.0 { Purpose::FlattenedShadow } else { Purpose::Shadow };
        let shot =
            Shot { purpose, scissor: Some(scissor), ..Shot::new(shadow, &cascade.eye(sun), cascade.tile) };
        let towards_light = Bounds { max: cascade.slice.max.with_z(f32::INFINITY), ..cascade.slice };
        self.shoot(&shot, |bounds| {
            !space::intersection(space::moved(bounds, to_light), towards_light).is_empty()
        })
    }

    fn describe_cascades(&self, lit: &mut Lit<'_>, shadow: &Shadow, cascades: &[Cascade], blur: f32) {
        let sun = lit.light;
        let four: [&Cascade; 4] = std::array::from_fn(|place| &cascades[place.min(cascades.len() - 1)]);
        let ends = four.map(|cascade| cascade.depths[1]);
        let bias = shadow.bias / 100.0 * blur;
        let scales = four.map(|cascade| cascade.to_atlas().0.extend(shadow.normal_bias * cascade.texel_size));
        let offsets: [Vec4; 4] = four.map(|cascade| {
            let narrowing = if shadow.blends_splits { 1.0 } else { ends[0] / cascade.depths[1] };
            (cascade.to_atlas().1 + bias * Vec3::Z).extend(blur * narrowing)
        });
        give_shadow(lit, shadow, self.settings.sun_shadows, |values| {
            values
                .with("light_shadow_transform", Mat4::from(turn_into(sun) * self.camera.to_world))
                .with("light_cascade_scales", scales)
                .with("light_cascade_offsets", offsets)
                .with(
                    "light_cascade_starts",
                    four.map(|cascade| cascade.drawn.max.z - bias * cascade.drawn.size().z),
                )
                .with("light_cascade_ends", ends)
                .with("light_bias", bias)
                .with("light_thickness_bias", shadow.thickness_bias / 100.0 * blur)
                .with("light_fade_start", ends[3] * shadow.fade_start.min(0.999))
                .with("light_penumbra_size", libm::tanf(sun.size) * blur)
        });
    }
}
