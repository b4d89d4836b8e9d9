//! Turning a shader's shape and looks into files that need no shader.

mod gltf;
mod maps;
mod material;
mod mesh;
mod obj;
mod texels;

pub use gltf::to_glb;
pub use maps::{BakedMap, MapBaker, MapKind, Precision};
pub use material::standard_material;
pub use mesh::{BakedMesh, MeshBaker, Pose};
pub use obj::to_obj;
pub use texels::Texels;

use shadeloom_frame::{Draw, Frame};

use crate::surface::surface_mesh;

/// The first draw of each 3D surface in a frame. Later ones are further passes over the same surface.
pub fn surfaces(frame: &Frame) -> Vec<&Draw> {
    let mut seen = rustc_hash::FxHashSet::default();
    frame
        .subjects()
        .filter(|draw| surface_mesh(draw).is_some_and(|mesh| seen.insert((name_of(draw), mesh.id()))))
        .collect()
}

pub fn name_of(draw: &Draw) -> &str {
    draw.subject.as_ref().map_or("", |subject| &subject.name)
}
