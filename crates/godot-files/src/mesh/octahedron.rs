//! Godot stores a direction as a point on an unfolded octahedron, in two 16-bit numbers.

use glam::{Vec2, Vec3, Vec4, vec2};
use shadeloom_frame::{Attribute, Mesh};

/// `point` runs from 0 to 1.
pub fn direction(point: Vec2) -> Vec3 {
    let flat = point * 2.0 - 1.0;
    let z = 1.0 - flat.x.abs() - flat.y.abs();
    (flat - signs(flat) * (-z).max(0.0)).extend(z).normalize_or(Vec3::Z)
}

/// The half of the square that `point` is in gives the binormal's sign.
pub fn tangent(point: Vec2) -> Vec4 {
    let signed = point.y * 2.0 - 1.0;
    direction(vec2(point.x, signed.abs())).extend(if signed >= 0.0 { 1.0 } else { -1.0 })
}

fn point(direction: Vec3) -> Vec2 {
    let flat = direction.truncate() / direction.abs().element_sum();
    let unfolded = if direction.z >= 0.0 { flat } else { (1.0 - vec2(flat.y, flat.x).abs()) * signs(flat) };
    unfolded * 0.5 + 0.5
}

fn tangent_point(tangent: Vec4) -> Vec2 {
    let Vec2 { x, y } = point(tangent.truncate());
    let y = y.max(1.0 / 32767.0) * 0.5 + 0.5;
    vec2(x, if tangent.w >= 0.0 { y } else { 1.0 - y })
}

fn signs(vector: Vec2) -> Vec2 {
    Vec2::select(vector.cmpge(Vec2::ZERO), Vec2::ONE, Vec2::NEG_ONE)
}

/// `mesh` as Godot's shaders read it back. A plane's normal, for one, leans a little, and code that
/// tests a component's sign can tell.
pub fn stored(mesh: &Mesh) -> Mesh {
    let coarse = |point: Vec2| point.map(|part| f32::from((part * 65535.0) as u16) / 65535.0);
    let mut streams = mesh.streams().to_vec();
    for stream in &mut streams {
        let values = stream.data.chunks_mut(stream.width);
        match stream.attribute {
            Attribute::Normal => {
                values.for_each(|it| direction(coarse(point(Vec3::from_slice(it)))).write_to_slice(it))
            }
            Attribute::Tangent => {
                values.for_each(|it| tangent(coarse(tangent_point(Vec4::from_slice(it)))).write_to_slice(it))
            }
            _ => {}
        }
    }
    Mesh::new(mesh.topology(), streams, mesh.indices().to_vec()).expect("only values have changed")
}
