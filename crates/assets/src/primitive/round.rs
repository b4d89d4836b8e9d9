//! Primitives that are turned about the Y axis.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use super::grid::{Built, Knot, Shape, Vertex};

/// Sine and cosine at each line across `turns` of a circle. The last pair is exact, which closes seams.
fn arc(turns: f64, cells: u32) -> Vec<(f32, f32)> {
    let at = |line: u32| {
        let (sine, cosine) =
            libm::sincos(f64::from(line as f32 / cells as f32) * turns * std::f64::consts::TAU);
        if line == cells {
            (sine.round() as f32 + 0.0, cosine.round() as f32)
        } else {
            (sine as f32, cosine as f32)
        }
    };
    (0..=cells).map(at).collect()
}

impl Shape {
    pub fn sphere(&mut self, radius: f32, height: f32, cells: [u32; 2], is_half: bool) -> Built {
        Self::check(&[(cells, 1)])?;
        let (around, down) = (arc(1.0, cells[0]), arc(0.5, cells[1]));
        let stretch = height / radius * if is_half { 1.0 } else { 0.5 };
        let island = vec2(radius * TAU, radius * stretch * PI);
        let island = island / (island + self.padding);
        self.grid(cells, false, |Knot { column, row, share }| {
            let ((x, z), (reach, y)) = (around[column], down[row]);
            let (y, normal) = match is_half && y < 0.0 {
                true => (0.0, Vec3::NEG_Y),
                false => (y, vec3(x * reach * stretch, y, z * reach * stretch).normalize_or(Vec3::Y)),
            };
            let position = vec3(x * reach, y * stretch, z * reach) * radius;
            let uv2 = vec2(0.5 + (share.x - 0.5) * reach, share.y) * island;
            [Vertex { position, normal, tangent: vec3(z, 0.0, -x), uv: share, uv2 }]
        });
        Ok(())
    }

    pub fn capsule(&mut self, radius: f32, height: f32, cells: [u32; 2]) -> Built {
        Self::check(&[(cells, 3)])?;
        let (around, down) = (arc(1.0, cells[0]), arc(0.25, cells[1]));
        let (waist, dome) = (height - 2.0 * radius, 0.5 * PI * radius);
        let whole = vec2(radius * TAU, 2.0 * dome + waist) + self.padding;
        for part in 0..3 {
            self.grid(cells, false, |Knot { column, row, share }| {
                let ((x, z), (sine, cosine)) = (around[column], down[row]);
                let (reach, y, lift, along) = match part {
                    0 => (sine, cosine, 0.5, share.y * dome),
                    1 => (1.0, 0.0, 0.5 - share.y, dome + share.y * waist),
                    _ => (cosine, -sine, -0.5, dome + waist + share.y * dome),
                };
                let normal = vec3(-x * reach, y, -z * reach);
                let position = normal * radius + Vec3::Y * lift * waist;
                let (uv, uv2) = (
                    vec2(share.x, (part as f32 + share.y) / 3.0),
                    vec2(share.x * radius * TAU, along) / whole,
                );
                [Vertex { position, normal, tangent: vec3(-z, 0.0, x), uv, uv2 }]
            });
        }
        Ok(())
    }

    pub fn cylinder(
        &mut self,
        [top, bottom]: [f32; 2],
        height: f32,
        cells: [u32; 2],
        caps: [bool; 2],
    ) -> Built {
        Self::check(&[(cells, 1), ([cells[0], 1], 2)])?;
        let radii: Vec<_> =
            (0..=cells[1]).map(|row| top + (bottom - top) * (row as f32 / cells[1] as f32)).collect();
        self.column(&radii, height, cells[0], (bottom - top) / height, caps);
        Ok(())
    }

    pub fn tube(&mut self, radii: &[f32], height: f32, segments: u32, caps: [bool; 2]) -> Built {
        Self::check(&[([segments, radii.len() as u32 + 3], 1)])?;
        self.column(radii, height, segments, 0.0, caps);
        Ok(())
    }

    /// The wall takes the upper half of the UVs, and the caps share the lower.
    fn column(&mut self, radii: &[f32], height: f32, segments: u32, slope: f32, caps: [bool; 2]) {
        let around = arc(1.0, segments);
        let (top, bottom, padding) = (radii[0], radii[radii.len() - 1], self.padding);
        let widest = top.max(bottom);
        let whole = vec2(
            (2.0 * (top + bottom + padding)).max(widest * TAU + padding),
            height + 2.0 * (widest + padding),
        );
        self.grid([segments, radii.len() as u32 - 1], false, |Knot { column, row, share }| {
            let ((x, z), radius) = (around[column], radii[row]);
            let position = vec3(x * radius, 0.5 * height - height * share.y, z * radius);
            let uv2 =
                vec2(0.5 * (whole.x - padding) + (share.x - 0.5) * radius * TAU, share.y * height) / whole;
            let normal = vec3(x, slope, z).normalize_or(Vec3::Y);
            [Vertex { position, normal, tangent: vec3(z, 0.0, -x), uv: share * vec2(1.0, 0.5), uv2 }]
        });
        let ends = [(caps[0], top, 1.0, top), (caps[1], bottom, -1.0, 2.0 * top + padding + bottom)];
        for (_, radius, side, island) in
            ends.into_iter().filter(|&(is_capped, radius, ..)| is_capped && radius > 0.0)
        {
            let vertex = |&(x, z): &(f32, f32)| Vertex {
                position: vec3(x * radius, 0.5 * side * height, z * radius),
                normal: vec3(0.0, side, 0.0),
                tangent: Vec3::X,
                uv: vec2(0.5 - 0.25 * side, 0.75) + 0.25 * vec2(x, side * z),
                uv2: (vec2(island, height + padding + widest) + radius * vec2(x, side * z)) / whole,
            };
            self.fan(vertex(&(0.0, 0.0)), around.iter().map(vertex), side > 0.0);
        }
    }

    pub fn torus(&mut self, [first, second]: [f32; 2], [rings, sides]: [u32; 2]) -> Built {
        Self::check(&[([sides, rings], 1)])?;
        let (around_hole, around_tube) = (arc(1.0, rings), arc(1.0, sides));
        let (inner, outer) = (first.min(second), first.max(second));
        let thickness = 0.5 * (outer - inner);
        let whole = vec2(outer, thickness) * TAU + self.padding;
        self.grid([sides, rings], false, |Knot { column, row, share }| {
            let (outward, (rise, inward)) = (-Vec2::from(around_hole[row]), around_tube[column]);
            let turned = |reach: f32, y: f32| vec3(outward.x * reach, y, outward.y * reach);
            let position = turned(-inward * thickness + (inner + thickness), rise * thickness);
            let (uv, shortfall) = (vec2(share.y, share.x), (1.0 + inward) * thickness);
            let uv2 = vec2(0.5 * shortfall + uv.x * (outer - shortfall), uv.y * thickness) * TAU / whole;
            [Vertex {
                position,
                normal: turned(-inward, rise),
                tangent: vec3(outward.y, 0.0, -outward.x),
                uv,
                uv2,
            }]
        });
        self.indices.chunks_mut(3).for_each(<[u32]>::reverse);
        Ok(())
    }
}
