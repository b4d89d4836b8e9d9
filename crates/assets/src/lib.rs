//! Image files, mesh files and primitive meshes.
//!
//! Every mesh comes out in Godot's conventions: right-handed with Y up, clockwise front faces, V running
//! down the image, and `cross(normal, tangent) * sign` pointing against V. [`rewound`] and [`with_v_up`]
//! give the other ones.

mod bitmap;
mod model;
mod primitive;
mod surface;

pub use bitmap::{Bitmap, Texels, check_texture_size, cube_direction, layered_texture};
pub use model::{
    Alpha, Lamp, LampKind, Lens, Model, ModelImage, ModelMaterial, ModelNode, NodeContent, Part, read_mesh,
};
pub use primitive::{Facing, Primitive, named_mesh};
pub use surface::{rewound, some_tangent, triangle_list, with_stream, with_v_up};
