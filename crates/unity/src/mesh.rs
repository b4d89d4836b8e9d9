//! Meshes in Unity's conventions: left-handed, with clockwise fronts and V running up.

use glam::{Vec2, Vec3, Vec4};
use shadeloom_assets::{Facing, Primitive, named_mesh, read_mesh, with_stream, with_v_up};
use shadeloom_frame::{Attribute, Mesh, Stream};
use shadeloom_scene::MeshChoice;
use shadeloom_source::Diagnostic;

/// How Unity imports a model.
const MIRROR_X: Vec3 = Vec3::new(-1.0, 1.0, 1.0);
/// Keeps the side that faces the camera.
pub const MIRROR_Z: Vec3 = Vec3::new(1.0, 1.0, -1.0);

pub fn load(choice: &MeshChoice, subdivide: Option<u32>) -> Result<Mesh, Diagnostic> {
    let (mesh, mirror) = match choice {
        MeshChoice::File(path) => (with_v_up(&read_mesh(path)?), MIRROR_X),
        MeshChoice::Named(name) => match name.as_str() {
            "plane" => (with_v_up(&square(10.0, subdivide.unwrap_or(9), Vec3::ZERO, Facing::Y)?), MIRROR_X),
            "cube" | "box" => (with_whole_faces(&named_mesh(name, subdivide)?), MIRROR_Z),
            "quad" => (with_v_up(&named_mesh(name, subdivide)?), MIRROR_Z),
            // This puts a round mesh's seam at the back.
            _ => (with_v_up(&named_mesh(name, subdivide)?), MIRROR_X),
        },
    };
    Ok(with_second_uvs(mirrored(&mesh, mirror)))
}

/// What `Graphics.Blit` draws: the unit square, with its corners as its UVs.
pub fn screen(subdivide: Option<u32>) -> Result<Mesh, Diagnostic> {
    let square = square(1.0, subdivide.unwrap_or(0), Vec3::new(0.5, 0.5, 0.0), Facing::Z)?;
    Ok(with_second_uvs(mirrored(&with_v_up(&square), MIRROR_Z)))
}

fn square(side: f32, cuts: u32, centre: Vec3, facing: Facing) -> Result<Mesh, Diagnostic> {
    Primitive::Plane { size: Vec2::splat(side), cuts: [cuts; 2], centre, facing }.mesh()
}

/// Each face of a unit cube shows the whole of a texture.
fn with_whole_faces(cube: &Mesh) -> Mesh {
    let uv = |vertex| {
        let [position, normal, tangent] = [Attribute::Position, Attribute::Normal, Attribute::Tangent]
            .map(|attribute| Vec4::from(cube.get(attribute, vertex)));
        let up = normal.truncate().cross(tangent.truncate()) * tangent.w;
        [tangent.truncate(), up].map(|axis| 0.5 + position.truncate().dot(axis))
    };
    with_stream(cube, Stream::new(Attribute::Uv, (0..cube.vertex_count()).map(uv)))
}

fn mirrored(mesh: &Mesh, mirror: Vec3) -> Mesh {
    let mut streams = mesh.streams().to_vec();
    for stream in &mut streams {
        if matches!(stream.attribute, Attribute::Position | Attribute::Normal | Attribute::Tangent) {
            let signs = mirror.extend(-1.0).to_array();
            stream
                .data
                .iter_mut()
                .zip(signs[..stream.width].iter().cycle())
                .for_each(|(part, sign)| *part *= sign);
        }
    }
    Mesh::new(mesh.topology(), streams, mesh.indices().to_vec()).expect("the mesh was whole before")
}

/// Unity gives a program the first UVs in place of later ones that a mesh lacks.
fn with_second_uvs(mesh: Mesh) -> Mesh {
    match (mesh.stream(Attribute::Uv), mesh.stream(Attribute::Uv2)) {
        (Some(first), None) => with_stream(&mesh, Stream { attribute: Attribute::Uv2, ..first.clone() }),
        _ => mesh,
    }
}
