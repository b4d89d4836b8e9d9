//! Changes to whole meshes: winding, UV direction, normals and tangents.

use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec3, Vec4};
use shadeloom_frame::{Attribute, Mesh, Stream, Topology};

fn rebuilt(mesh: &Mesh, streams: Vec<Stream>, indices: Vec<u32>) -> Mesh {
    Mesh::new(mesh.topology(), streams, indices).expect("the vertices are those of a valid mesh")
}

/// With its triangles' corners running the other way. Each keeps its first corner.
pub fn rewound(mesh: &Mesh) -> Mesh {
    let mut indices = mesh.indices().to_vec();
    if mesh.topology() == Topology::Triangles {
        indices.chunks_mut(3).for_each(|corners| corners.swap(1, 2));
    }
    rebuilt(mesh, mesh.streams().to_vec(), indices)
}

/// With V running up the image, as in OpenGL and Unity. The binormal then points along V.
pub fn with_v_up(mesh: &Mesh) -> Mesh {
    let mut streams = mesh.streams().to_vec();
    for stream in
        streams.iter_mut().filter(|stream| matches!(stream.attribute, Attribute::Uv | Attribute::Uv2))
    {
        stream.data.chunks_mut(stream.width).for_each(|uv| uv[1] = 1.0 - uv[1]);
    }
    rebuilt(mesh, streams, mesh.indices().to_vec())
}

/// With `stream`, which has a value for each vertex, in place of any of its attribute.
pub fn with_stream(mesh: &Mesh, stream: Stream) -> Mesh {
    let others = mesh.streams().iter().filter(|other| other.attribute != stream.attribute);
    let mut streams: Vec<_> = others.cloned().collect();
    streams.push(stream);
    rebuilt(mesh, streams, mesh.indices().to_vec())
}

/// The triangles of a strip, all running the same way.
pub fn triangle_list(strip: &[u32]) -> Vec<u32> {
    let triangle =
        |(place, c): (usize, &[u32])| if place % 2 == 0 { [c[0], c[1], c[2]] } else { [c[0], c[2], c[1]] };
    strip.windows(3).enumerate().flat_map(triangle).collect()
}

/// The tangent that Godot gives a vertex that has none.
pub fn some_tangent(normal: Vec3) -> Vec4 {
    Vec3::new(normal.z, -normal.x, normal.y).cross(normal).normalize_or(Vec3::X).extend(1.0)
}

pub(crate) fn vector(mesh: &Mesh, attribute: Attribute, vertex: usize) -> Vec3 {
    Vec3::from_slice(&mesh.get(attribute, vertex))
}

/// With the normals and tangents that it lacks, if it is made of triangles.
pub(crate) fn completed(mut mesh: Mesh) -> Mesh {
    if mesh.topology() == Topology::Triangles {
        if mesh.stream(Attribute::Normal).is_none() {
            mesh = with_stream(&mesh, smooth_normals(&mesh));
        }
        if mesh.stream(Attribute::Tangent).is_none() {
            mesh = with_stream(&mesh, tangents(&mesh));
        }
    }
    mesh
}

fn smooth_normals(mesh: &Mesh) -> Stream {
    let mut sums = vec![Vec3::ZERO; mesh.vertex_count()];
    for corners in mesh.indices().as_chunks::<3>().0 {
        let [a, b, c] = corners.map(|corner| vector(mesh, Attribute::Position, corner as usize));
        let normal = (c - a).cross(b - a).normalize_or_zero();
        corners.iter().for_each(|&corner| sums[corner as usize] += normal);
    }
    Stream::new(Attribute::Normal, sums.iter().map(|sum| sum.normalize_or(Vec3::Y).to_array()))
}

/// MikkTSpace, which is what bakers and engines agree on.
fn tangents(mesh: &Mesh) -> Stream {
    let normals = (0..mesh.vertex_count()).map(|vertex| vector(mesh, Attribute::Normal, vertex));
    let mut faces = Faces { mesh, tangents: normals.map(some_tangent).collect() };
    if mesh.stream(Attribute::Uv).is_some()
        && mesh.streams().iter().all(|s| s.data.iter().all(|x| x.is_finite()))
    {
        // Where it fails, the arbitrary tangents stand.
        let _ = bevy_mikktspace::generate_tangents(&mut faces);
    }
    Stream::new(Attribute::Tangent, faces.tangents.iter().map(Vec4::to_array))
}

struct Faces<'a> {
    mesh: &'a Mesh,
    tangents: Vec<Vec4>,
}

impl Faces<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.indices()[3 * face + corner] as usize
    }
}

impl Geometry for Faces<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.indices().len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        vector(self.mesh, Attribute::Position, self.vertex(face, corner)).into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        vector(self.mesh, Attribute::Normal, self.vertex(face, corner)).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        vector(self.mesh, Attribute::Uv, self.vertex(face, corner)).truncate().into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let Some(space) = space else { return };
        let (tangent, along_v) = (Vec3::from(space.tangent()), Vec3::from(space.bi_tangent()));
        let is_mirrored = Vec3::from(self.normal(face, corner)).cross(tangent).dot(along_v) > 0.0;
        let vertex = self.vertex(face, corner);
        self.tangents[vertex] = tangent.extend(if is_mirrored { -1.0 } else { 1.0 });
    }
}
