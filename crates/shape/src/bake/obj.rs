use std::fmt::{self, Write};

use glam::{Affine3A, Vec3};
use shadeloom_frame::srgb;

use super::BakedMesh;

/// A Wavefront OBJ file of each mesh's first pose. One mesh stays in its own space; several are placed.
pub fn to_obj(meshes: &[BakedMesh]) -> String {
    let mut text = String::new();
    // OBJ numbers vertices and UVs from 1, across the whole file.
    let mut first = [1, 1];
    for mesh in meshes {
        let place = if meshes.iter().any(|other| other.name != mesh.name) {
            mesh.to_world
        } else {
            Affine3A::IDENTITY
        };
        write_mesh(&mut text, mesh, place, first).expect("a string can be written");
        first = [
            first[0] + mesh.poses[0].positions.len() as u32,
            first[1] + mesh.uvs.as_ref().map_or(0, Vec::len) as u32,
        ];
    }
    text
}

fn write_mesh(
    text: &mut String,
    mesh: &BakedMesh,
    place: Affine3A,
    [first, first_uv]: [u32; 2],
) -> fmt::Result {
    let pose = &mesh.poses[0];
    writeln!(
        text,
        "o {}",
        mesh.name
            .replace(|letter: char| letter.is_whitespace() || letter.is_control() || letter == '\\', "_")
    )?;
    for (vertex, &position) in pose.positions.iter().enumerate() {
        let Vec3 { x, y, z } = place.transform_point3(position);
        write!(text, "v {x} {y} {z}")?;
        if let Some(colors) = &mesh.colors {
            let [r, g, b] = colors[vertex].truncate().to_array().map(srgb::from_linear);
            write!(text, " {r:.4} {g:.4} {b:.4}")?;
        }
        writeln!(text)?;
    }
    mesh.uvs.iter().flatten().try_for_each(|uv| writeln!(text, "vt {} {}", uv.x, 1.0 - uv.y))?;
    let turn = place.matrix3.inverse().transpose();
    for &normal in &pose.normals {
        let Vec3 { x, y, z } = (turn * normal).normalize_or(normal);
        writeln!(text, "vn {x} {y} {z}")?;
    }
    let corner = |index: u32| match mesh.uvs {
        Some(_) => format!("{0}/{1}/{0}", first + index, first_uv + index),
        None => format!("{0}//{0}", first + index),
    };
    mesh.triangles.iter().try_for_each(|&[a, b, c]| {
        let (b, c) = if place.matrix3.determinant() < 0.0 { (c, b) } else { (b, c) };
        writeln!(text, "f {} {} {}", corner(a), corner(b), corner(c))
    })
}
