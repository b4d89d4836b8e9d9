//! Names under which an engine marks values in the programs of a draw that has a
//! [`Subject`](crate::Subject). Exact normals, bounds and baking work from these alone.
//!
//! An engine calls [`Builder::mark`](shadeloom_ir::Builder::mark) once per name and program, and goes
//! on with the values that it returns. It leaves out the names that it has nothing for.

/// Either stage, one float: seconds. Everything that moves with time is computed from this.
pub const TIME: &str = "time";

/// Vertex stage, xyz: the displaced position in the mesh's own space.
pub const POSITION: &str = "position";
/// Vertex stage, rgba: the vertex colour, after the user's code.
pub const COLOR: &str = "color";
/// Vertex stage, xyz: the displaced position in the space of [`SHADING_NORMAL`].
pub const SHADING_POSITION: &str = "shading position";
/// Vertex stage, xyz: the mesh's own normal, before the user's code, in the space of [`SHADING_NORMAL`].
pub const BASE_NORMAL: &str = "base normal";

/// Fragment stage, xyz: the normal that lighting uses, normal map included. It need not be of unit length.
pub const SHADING_NORMAL: &str = "shading normal";
/// Fragment stage, xyz from -1 to 1: the normal map's normal; x along U, y against V. Only where one is set.
pub const NORMAL_MAP: &str = "normal map";
/// Fragment stage, linear rgb. For an unlit shader, its colour.
pub const ALBEDO: &str = "albedo";
/// Fragment stage, linear rgb.
pub const EMISSION: &str = "emission";
/// Fragment stage, one float, like the three below.
pub const ROUGHNESS: &str = "roughness";
pub const METALLIC: &str = "metallic";
pub const AMBIENT_OCCLUSION: &str = "ao";
pub const ALPHA: &str = "alpha";
