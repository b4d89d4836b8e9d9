//! Exact normals, bounds, derivatives and baking of displaced surfaces.
//!
//! All of it works on a draw's IR, through the [marks](shadeloom_frame::marks) that its engine placed,
//! so it serves every dialect alike.

pub mod bake;
pub mod bounds;
pub mod derive;
pub mod differentiate;
mod gradients;
pub mod normals;
mod relink;
mod surface;

pub use surface::{no_surface, surface_mesh};
