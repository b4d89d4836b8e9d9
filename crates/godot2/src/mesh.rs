use glam::Vec3;
use shadeloom_assets::{Primitive, named_mesh, read_mesh, with_stream};
use shadeloom_frame::{Attribute, Mesh, Stream};
use shadeloom_scene::{MeshChoice, Options};
use shadeloom_source::Diagnostic;

pub fn load(options: &Options) -> Result<Mesh, Diagnostic> {
    match &options.mesh {
        Some(MeshChoice::File(path)) => read_mesh(path),
        Some(MeshChoice::Named(name)) if name != "cube" => named_mesh(name, options.subdivide),
        _ => test_cube(options.subdivide.unwrap_or(0)),
    }
}

/// From -1 to 1, with the whole of a texture on each face. U runs against the axis after the face's own,
/// and V along or against the one after that.
fn test_cube(cuts: u32) -> Result<Mesh, Diagnostic> {
    let cube = Primitive::Box { size: Vec3::splat(2.0), cuts: [cuts; 3] }.mesh()?;
    let vertices = || {
        let vector = |attribute, vertex| Vec3::from_slice(&cube.get(attribute, vertex));
        (0..cube.vertex_count())
            .map(move |vertex| (vector(Attribute::Position, vertex), vector(Attribute::Normal, vertex)))
    };
    let uvs = vertices().map(|(position, normal)| {
        let axis = normal.abs().max_position();
        [0.5 - 0.5 * position[(axis + 1) % 3], 0.5 - 0.5 * position[(axis + 2) % 3] * normal[axis]]
    });
    let tangents = vertices().map(|(_, normal)| [normal.y, normal.z, normal.x, 1.0]);
    Ok(with_stream(
        &with_stream(&cube, Stream::new(Attribute::Uv, uvs)),
        Stream::new(Attribute::Tangent, tangents),
    ))
}
