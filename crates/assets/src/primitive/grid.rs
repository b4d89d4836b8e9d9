//! The grids and fans that primitives are made of.

use glam::{Vec2, Vec3, vec2};
use shadeloom_frame::{Attribute, Mesh, Stream, Topology, VERTICES};
use shadeloom_source::Diagnostic;

pub type Built = Result<(), Diagnostic>;

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: Vec3,
    pub uv: Vec2,
    pub uv2: Vec2,
}

/// A place in a grid.
#[derive(Clone, Copy)]
pub struct Knot {
    pub column: usize,
    pub row: usize,
    /// From 0 to 1 each way.
    pub share: Vec2,
}

#[derive(Default)]
pub struct Shape {
    /// Metres between the islands of the second UVs.
    pub padding: f32,
    pub indices: Vec<u32>,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    tangents: Vec<[f32; 4]>,
    uvs: Vec<Vec2>,
    uv2s: Vec<Vec2>,
}

impl Shape {
    pub fn new(padding: f32) -> Self {
        Self { padding, ..Self::default() }
    }

    /// Refuses grids of these cells, each with its count of sheets, if together they are too large.
    pub fn check(grids: &[([u32; 2], u32)]) -> Built {
        let knots = |&([across, down], sheets): &([u32; 2], u32)| {
            (u128::from(across) + 1) * (u128::from(down) + 1) * u128::from(sheets)
        };
        VERTICES.check(grids.iter().map(knots).sum::<u128>())
    }

    /// Adds `N` sheets whose vertices take turns. With `has_apex`, the first row is a single point.
    pub fn grid<const N: usize>(
        &mut self,
        cells: [u32; 2],
        has_apex: bool,
        vertices: impl Fn(Knot) -> [Vertex; N],
    ) {
        let (step, row_step) = (N as u32, N as u32 * (cells[0] + 1));
        for row in 0..=cells[1] {
            for column in 0..=cells[0] {
                let share = vec2(column as f32 / cells[0] as f32, row as f32 / cells[1] as f32);
                for vertex in vertices(Knot { column: column as usize, row: row as usize, share }) {
                    let here = self.push(vertex);
                    if column == 0 || row == 0 {
                        continue;
                    }
                    let (left, above) = (here - step, here - row_step);
                    if !(has_apex && row == 1) {
                        self.indices.extend([above - step, above, left]);
                    }
                    self.indices.extend([above, here, left]);
                }
            }
        }
    }

    pub fn fan(&mut self, centre: Vertex, rim: impl Iterator<Item = Vertex>, faces_up: bool) {
        let centre = self.push(centre);
        for vertex in rim {
            let here = self.push(vertex);
            if here > centre + 1 {
                self.indices.extend(if faces_up {
                    [centre, here, here - 1]
                } else {
                    [centre, here - 1, here]
                });
            }
        }
    }

    fn push(&mut self, vertex: Vertex) -> u32 {
        self.positions.push(vertex.position);
        self.normals.push(vertex.normal);
        self.tangents.push(vertex.tangent.extend(1.0).into());
        self.uvs.push(vertex.uv);
        self.uv2s.push(vertex.uv2);
        self.positions.len() as u32 - 1
    }

    pub fn into_mesh(self, with_uv2: bool) -> Mesh {
        fn stream<T: bytemuck::Pod>(attribute: Attribute, values: Vec<T>) -> Stream {
            Stream { attribute, width: size_of::<T>() / size_of::<f32>(), data: bytemuck::cast_vec(values) }
        }
        let mut streams = vec![
            stream(Attribute::Position, self.positions),
            stream(Attribute::Normal, self.normals),
            stream(Attribute::Tangent, self.tangents),
            stream(Attribute::Uv, self.uvs),
        ];
        streams.extend(with_uv2.then(|| stream(Attribute::Uv2, self.uv2s)));
        Mesh::new(Topology::Triangles, streams, self.indices).expect("the size was checked")
    }
}
