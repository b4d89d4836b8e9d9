//! Shadows of omni and spot lights.

use glam::{Affine3A, Mat3, Mat4, Vec2, Vec3};
use shadeloom_frame::{Draw, Format, Pass, Rect, Sampler, State, Step, Target, TargetShape};
use shadeloom_source::Result;

use super::{Shadows, Shot, cleared_pass, give_shadow};
use crate::spatial::camera::Eye;
use crate::spatial::light::{Light, LightKind, Lit, Shadow};
use crate::spatial::program::{Inputs, PreludeKind};
use crate::spatial::surface::Purpose;

const NEAR: f32 = 0.025;

/// Hands out the atlas's tiles. Each quarter of it is cut into tiles of one size.
struct Tiles {
    quarter_size: u32,
    /// Number, tiles along a side, and tiles taken. The largest tiles come first.
    quarters: Vec<(u32, u32, u32)>,
}

impl Tiles {
    fn new(atlas_size: u32, sides: [u32; 4]) -> Self {
        let mut quarters: Vec<_> = (0..)
            .zip(sides)
            .filter(|quarter| quarter.1 > 0)
            .map(|(number, side)| (number, side, 0))
            .collect();
        quarters.sort_by_key(|quarter| quarter.1);
        Self { quarter_size: atlas_size / 2, quarters }
    }

    /// `count` tiles of the smallest size that suits a light which covers this share of the picture, or
    /// smaller ones once those are gone.
    fn take(&mut self, coverage: f32, count: u32) -> Option<Vec<Rect>> {
        let size = self.quarter_size;
        let wanted = ((size as f32 * coverage.min(1.0)) as u32).next_power_of_two();
        let sides = self.quarters.iter().map(|quarter| quarter.1);
        let best_side = sides.filter(|side| size / side >= wanted).max().unwrap_or(0);
        let (number, side, taken) = self
            .quarters
            .iter_mut()
            .find(|(_, side, taken)| *side >= best_side && taken + count <= side * side)?;
        let (width, first) = (size / *side, *taken);
        *taken += count;
        let tile = |place| Rect {
            x: *number % 2 * size + place % *side * width,
            y: *number / 2 * size + place / *side * width,
            width,
            height: width,
        };
        Some((first..first + count).map(tile).collect())
    }
}

fn coverage(camera: &Eye, lamp: &Light) -> f32 {
    let (centre, radius) = match lamp.kind {
        LightKind::Spot => (
            lamp.position() - lamp.backward() * lamp.range * libm::cosf(lamp.cone),
            lamp.range * libm::sinf(lamp.cone),
        ),
        _ => (lamp.position(), lamp.range),
    };
    let depth = if camera.is_orthogonal {
        1.0
    } else {
        (centre - camera.position()).dot(camera.forward()).max(camera.near)
    };
    2.0 * radius / (depth * camera.half_extents.element_sum())
}

fn spot_eye(spot: &Light) -> Eye {
    let half_extents = Vec2::splat(libm::tanf(spot.cone));
    Eye {
        is_upright: false,
        ..Eye::perspective(spot.to_world, half_extents, NEAR.min(0.5 * spot.range), spot.range)
    }
}

impl Shadows<'_, '_> {
    pub(super) fn lamps(&mut self, lamps: &mut [&mut Lit<'_>], atlas: &Target) -> Result<Vec<Step>> {
        let mut free = Tiles::new(atlas.shape().size[0], self.settings.lamp_quadrants);
        let (mut draws, mut cube_steps) = (Vec::new(), Vec::new());
        for lit in lamps {
            let lamp = lit.light;
            let Some(shadow) = &lamp.shadow else { continue };
            let is_spot = lamp.kind == LightKind::Spot;
            let Some(tiles) = free.take(coverage(self.camera, lamp), if is_spot { 1 } else { 2 }) else {
                continue;
            };
            if is_spot {
                let eye = spot_eye(lamp);
                let frustum = eye.frustum();
                draws.extend(
                    self.shoot(&Shot::new(shadow, &eye, tiles[0]), |bounds| frustum.may_hold(bounds))?,
                );
            } else if shadow.is_dual_paraboloid {
                draws.extend(self.paraboloids(lamp, shadow, &tiles)?);
            } else {
                cube_steps.extend(self.cube(lamp, shadow, &tiles, atlas)?);
            }
            self.describe_tiles(lit, shadow, &tiles);
        }
        Ok([vec![cleared_pass(atlas, draws)], cube_steps].concat())
    }

    /// Bends each caster's vertices into the two halves.
    fn paraboloids(&mut self, omni: &Light, shadow: &Shadow, tiles: &[Rect]) -> Result<Vec<Draw>> {
        let eye = Eye {
            is_orthogonal: true,
            is_upright: false,
            ..Eye::perspective(omni.to_world, Vec2::ONE, -1.0, 1.0)
        };
        let depth_from_z =
            Mat4::from_translation(0.5 * Vec3::Z) * Mat4::from_scale(Vec3::new(1.0, 1.0, -0.5));
        let mut draws = Vec::new();
        for (tile, side) in tiles.iter().zip([1.0, -1.0]) {
            let inner = Rect { x: tile.x + 1, y: tile.y + 1, width: tile.width - 2, height: tile.height - 2 };
            let mut shot = Shot {
                purpose: Purpose::ParaboloidShadow,
                is_mirrored: side > 0.0,
                ..Shot::new(shadow, &eye, inner)
            };
            shot.inputs = shot
                .inputs
                .with("projection", depth_from_z)
                .with("paraboloid_side", side)
                .with("paraboloid_range", omni.range);
            draws.extend(self.shoot(&shot, |bounds| omni.reaches(bounds))?);
        }
        Ok(draws)
    }

    /// Draws six faces, then resamples them into the two halves.
    fn cube(&mut self, omni: &Light, shadow: &Shadow, tiles: &[Rect], atlas: &Target) -> Result<[Step; 2]> {
        let side = tiles[0].width / 2;
        let near = NEAR.min(0.5 * omni.range);
        let faces =
            self.kit.target("omni faces", side, TargetShape::new([3 * side, 2 * side], Format::Depth));
        let mut face_draws = Vec::new();
        for (axis, row) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let (forward, up) = (Vec3::AXES[axis] * (1.0 - 2.0 * row as f32), Vec3::AXES[(axis + 1) % 3]);
            let turn = Affine3A::from_mat3(Mat3::from_cols(forward.cross(up), up, -forward));
            let eye = Eye::perspective(omni.to_world * turn, Vec2::ONE, near, omni.range);
            let (face, frustum) =
                (Rect { x: axis as u32 * side, y: row * side, width: side, height: side }, eye.frustum());
            face_draws.extend(self.shoot(&Shot::new(shadow, &eye, face), |bounds| frustum.may_hold(bounds))?);
        }
        let mut halves = Vec::new();
        for (tile, z_sign) in tiles.iter().zip([-1.0, 1.0]) {
            let values = Inputs::default()
                .with_target("faces", &faces, Sampler::NEAREST)
                .with("face_size", side)
                .with("tile", [tile.x, tile.y, tile.width])
                .with("z_sign", z_sign)
                .with("range", [near, omni.range]);
            let draw = self.kit.effect((PreludeKind::Paraboloid, "paraboloid_depth"), &[], &values)?;
            halves.push(Draw {
                viewport: Some(*tile),
                state: State { depth_write: true, ..State::default() },
                ..draw
            });
        }
        let resampling =
            Pass { label: "shadows", depth: Some(atlas.into()), draws: halves, ..Pass::default() };
        Ok([cleared_pass(&faces, face_draws), Step::Pass(resampling)])
    }

    fn describe_tiles(&self, lit: &mut Lit<'_>, shadow: &Shadow, tiles: &[Rect]) {
        let (lamp, quality) = (lit.light, self.settings.lamp_shadows);
        let [first, last] =
            [tiles[0], tiles[tiles.len() - 1]].map(|tile| Vec2::new(tile.x as f32, tile.y as f32));
        let side = tiles[0].width as f32;
        let blur = shadow.blur * if lamp.has_penumbra() { 1.0 } else { quality.radius };
        let to_light = Mat4::from(lamp.to_world.inverse() * self.camera.to_world);
        let (transform, bias, penumbra_size) = if lamp.kind == LightKind::Spot {
            let source_size = 0.5 * lamp.size / (lamp.range * libm::tanf(lamp.cone)) * side;
            (spot_eye(lamp).projection() * to_light, shadow.bias / 100.0 * blur, source_size)
        } else {
            (to_light, shadow.bias, lamp.size)
        };
        give_shadow(lit, shadow, quality, |values| {
            values
                .with("light_shadow_transform", transform)
                .with("light_tile", first.extend(side))
                .with("light_tile_step", last - first)
                .with("light_blur", blur)
                .with("light_bias", bias)
                .with("light_thickness_bias", shadow.thickness_bias)
                .with("light_normal_bias", shadow.normal_bias * 10.0 / side)
                .with("light_penumbra_size", penumbra_size * blur)
        });
    }
}
