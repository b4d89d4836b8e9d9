use std::path::PathBuf;

use shadeloom_frame::Format;
use shadeloom_ir::Detail;

/// What is settled when a scene is loaded. An engine refuses an option that it cannot honour.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The shader's main textures, in order: `TEXTURE`, `u_tex0`..., `iChannel0`... or `_MainTex`.
    pub images: Vec<PathBuf>,
    /// A GLSL vertex shader to go with the fragment shader.
    pub vertex_shader: Option<PathBuf>,
    pub mesh: Option<MeshChoice>,
    /// Cuts along each side of a primitive mesh, or rings and segments of a round one.
    pub subdivide: Option<u32>,
    /// The camera node to look through.
    pub camera: Option<String>,
    /// Draw only this node and those under it.
    pub node: Option<String>,
    /// Leave the background transparent. Colours are then not premultiplied.
    pub transparent: bool,
    /// Leave out what cannot be drawn, with a note, instead of failing.
    pub skip_unsupported: bool,
    /// Turn off the sun, or the sky and its light, that an input with no lighting of its own gets.
    pub no_sun: bool,
    pub no_environment: bool,
    pub include_folders: Vec<PathBuf>,
    /// Macro names and bodies. For Unity, keywords too.
    pub defines: Vec<(String, String)>,
    /// Of [`Frame::picture`](shadeloom_frame::Frame): `Rgba8`, or `Rgba32Float` for the same values
    /// before they are clamped and rounded.
    pub picture_format: Format,
    /// Numeric parameters will change between frames, so read them as uniforms. Otherwise they are
    /// compiled in as constants, and setting one compiles again.
    pub live_parameters: bool,
    /// For the builders of the programs that hold the user's code. With marks, no mesh is culled for
    /// being out of view.
    pub detail: Detail,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MeshChoice {
    /// `plane`, `sphere`, `torus` and so on. Each engine has its own.
    Named(String),
    File(PathBuf),
}

impl From<&str> for MeshChoice {
    fn from(text: &str) -> Self {
        if text.contains(['.', '/', '\\']) {
            Self::File(text.into())
        } else {
            Self::Named(text.to_lowercase())
        }
    }
}
