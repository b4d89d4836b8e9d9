//! Turning a shader's shape and looks into files that need no shader.

mod gltf;
mod maps;
mod material;
mod mesh;
mod obj;
mod texels;

pub use gltf::to_glb;
pub use maps::{BakedMap, MapBaker, MapKind, Precision};
pub use material::{MATERIAL_HEADER, standard_material};
pub use mesh::{BakedMesh, MeshBaker, Pose};
pub use obj::to_obj;
pub use texels::Texels;

use shadeloom_frame::{Cull, Draw, Frame};

use crate::surface::surface_mesh;

/// One draw of each 3D surface in a frame: the first that shows its front, unlike an outline's pass.
pub fn surfaces(frame: &Frame) -> Vec<&Draw> {
    let mut draws: Vec<_> = frame.subjects().collect();
    draws.sort_by_key(|draw| draw.state.cull == Cull::Front);
    let mut seen = rustc_hash::FxHashSet::default();
    draws.retain(|draw| surface_mesh(draw).is_some_and(|mesh| seen.insert((name_of(draw), mesh.id()))));
    draws
}

pub fn name_of(draw: &Draw) -> &str {
    draw.subject.as_ref().map_or("", |subject| &subject.name)
}
