//! Primitives with flat faces. A box's and a prism's UVs are an atlas of 3 by 2 faces.

use std::iter::successors;

use glam::{Vec2, Vec3, vec2, vec3};

use super::Facing;
use super::grid::{Built, Knot, Shape, Vertex};

/// The lines across a side. They are summed step by step, as Godot's are, since shaders that round
/// `VERTEX` can see the last bit.
fn lines(length: f32, cells: u32) -> Vec<f32> {
    let step = f64::from(length) / f64::from(cells);
    successors(Some(-0.5 * length), |&line| Some((f64::from(line) + step) as f32))
        .take(cells as usize + 1)
        .collect()
}

/// What all the vertices of one face of a box or a prism share.
struct Face {
    normal: Vec3,
    tangent: Vec3,
    /// Column and row in the atlas.
    tile: Vec2,
    /// Corner and size among the second UVs.
    island: [Vec2; 2],
}

impl Face {
    fn vertex(&self, position: Vec3, share: Vec2) -> Vertex {
        let (uv, uv2) = ((self.tile + share) / vec2(3.0, 2.0), self.island[0] + share * self.island[1]);
        Vertex { position, normal: self.normal, tangent: self.tangent, uv, uv2 }
    }
}

/// Front, back, right, left, top and bottom. `last_row` is the height of the last row of islands.
fn faces(size: Vec3, padding: f32, last_row: f32) -> [Face; 6] {
    let whole = vec2(size.x + size.z + 2.0 * padding, 2.0 * size.y + last_row + 3.0 * padding);
    let face = |normal, tangent, tile: [f32; 2], place: [f32; 2], extent: [f32; 2]| {
        let corner = Vec2::from(place) * (size.truncate() + padding);
        Face { normal, tangent, tile: tile.into(), island: [corner / whole, Vec2::from(extent) / whole] }
    };
    [
        face(Vec3::Z, Vec3::X, [0.0, 0.0], [0.0, 0.0], [size.x, size.y]),
        face(Vec3::NEG_Z, Vec3::NEG_X, [2.0, 0.0], [0.0, 1.0], [size.x, size.y]),
        face(Vec3::X, Vec3::NEG_Z, [1.0, 0.0], [1.0, 0.0], [size.z, size.y]),
        face(Vec3::NEG_X, Vec3::Z, [0.0, 1.0], [1.0, 1.0], [size.z, size.y]),
        face(Vec3::Y, Vec3::NEG_X, [1.0, 1.0], [0.0, 2.0], [size.x, size.z]),
        face(Vec3::NEG_Y, Vec3::X, [2.0, 1.0], [1.0, 2.0], [size.z, size.x]),
    ]
}

impl Shape {
    pub fn plane(&mut self, size: Vec2, cells: [u32; 2], centre: Vec3, facing: Facing) -> Built {
        Self::check(&[(cells, 1)])?;
        let (across, down) = (lines(size.x, cells[0]), lines(size.y, cells[1]));
        let uv2_scale = size / (size + self.padding);
        self.grid(cells, false, |Knot { column, row, share }| {
            let (a, b) = (across[column], down[row]);
            let (position, normal, tangent) = match facing {
                Facing::X => (vec3(0.0, b, a), Vec3::X, Vec3::NEG_Z),
                Facing::Y => (vec3(-a, 0.0, -b), Vec3::Y, Vec3::X),
                Facing::Z => (vec3(-a, b, 0.0), Vec3::Z, Vec3::X),
            };
            [Vertex {
                position: position + centre,
                normal,
                tangent,
                uv: 1.0 - share,
                uv2: (1.0 - share) * uv2_scale,
            }]
        });
        Ok(())
    }

    pub fn cuboid(&mut self, size: Vec3, [wide, high, deep]: [u32; 3]) -> Built {
        Self::check(&[([wide, high], 2), ([deep, high], 2), ([wide, deep], 2)])?;
        let (xs, ys, zs, half) = (lines(size.x, wide), lines(size.y, high), lines(size.z, deep), 0.5 * size);
        let [front, back, right, left, top, bottom] = faces(size, self.padding, size.x.max(size.z));
        self.grid([wide, high], false, |Knot { column, row, share }| {
            let (x, y) = (xs[column], -ys[row]);
            [front.vertex(vec3(x, y, half.z), share), back.vertex(vec3(-x, y, -half.z), share)]
        });
        self.grid([deep, high], false, |Knot { column, row, share }| {
            let (y, z) = (-ys[row], zs[column]);
            [right.vertex(vec3(half.x, y, -z), share), left.vertex(vec3(-half.x, y, z), share)]
        });
        self.grid([wide, deep], false, |Knot { column, row, share }| {
            let (x, z) = (xs[column], -zs[row]);
            [top.vertex(vec3(-x, half.y, z), share), bottom.vertex(vec3(x, -half.y, z), share)]
        });
        Ok(())
    }

    pub fn prism(&mut self, size: Vec3, [wide, high, deep]: [u32; 3], apex: f32) -> Built {
        Self::check(&[([wide, high], 2), ([deep, high], 2), ([wide, deep], 1)])?;
        let (xs, ys, zs, half) = (lines(size.x, wide), lines(size.y, high), lines(size.z, deep), 0.5 * size);
        let [front, back, right, left, top, bottom] = faces(size, self.padding, size.z);
        let right = Face { normal: vec3(size.y, size.x * (1.0 - apex), 0.0).normalize_or(Vec3::X), ..right };
        let left = Face { normal: vec3(-size.y, size.x * apex, 0.0).normalize_or(Vec3::NEG_X), ..left };
        let bottom = Face { island: top.island, ..bottom };
        let x_at = |across: f32, down: f32| ((1.0 - down) * apex + across * down) * size.x - half.x;
        self.grid([wide, high], true, |Knot { row, share, .. }| {
            let gable = |face: &Face, across: f32, apex: f32, z: f32| {
                let narrowed = vec2(share.x * share.y, share.y);
                let vertex = face.vertex(vec3(x_at(across, share.y), -ys[row], z), narrowed);
                Vertex { uv: vertex.uv + vec2((1.0 - share.y) * apex / 3.0, 0.0), ..vertex }
            };
            [gable(&front, share.x, apex, half.z), gable(&back, 1.0 - share.x, 1.0 - apex, -half.z)]
        });
        self.grid([deep, high], false, |Knot { column, row, share }| {
            let (y, z) = (-ys[row], zs[column]);
            [
                right.vertex(vec3(x_at(1.0, share.y), y, -z), share),
                left.vertex(vec3(x_at(0.0, share.y), y, z), share),
            ]
        });
        self.grid([wide, deep], false, |Knot { column, row, share }| {
            [bottom.vertex(vec3(xs[column], -half.y, -zs[row]), share)]
        });
        Ok(())
    }

    pub fn ribbon(&mut self, widths: &[f32], height: f32, is_crossed: bool) -> Built {
        let cells = [1, widths.len() as u32 - 1];
        Self::check(&[(cells, 2)])?;
        for (across, normal) in
            [(Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X)].into_iter().take(1 + usize::from(is_crossed))
        {
            self.grid(cells, false, |Knot { row, share, .. }| {
                let position = across * (share.x - 0.5) * widths[row] + Vec3::Y * height * (0.5 - share.y);
                [Vertex { position, normal, tangent: Vec3::Y, uv: share, uv2: share }]
            });
        }
        Ok(())
    }
}
