//! What every engine offers: the scene interface, its options and its parameters.
//!
//! Each engine crate has two entry points: `load`, which makes a [`Scene`] of a file, and `check`,
//! which judges its shaders without drawing them.

mod options;
mod parameter;
pub mod preview;
mod uniforms;
mod view;

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use shadeloom_frame::Frame;
use shadeloom_lang::tree::Module;
use shadeloom_source::{Diagnostic, Result};

pub use options::{MeshChoice, Options};
pub use parameter::{Parameter, ParameterKind, Setting};
pub use uniforms::UniformLayout;
pub use view::{Mouse, Orbit, View};

/// A loaded shader, material or scene.
pub trait Scene: Any + Send {
    /// What the user can set, with the current values. A name stands once, even if several materials have it.
    fn parameters(&self) -> Vec<Parameter>;

    /// Sets one of [`parameters`](Self::parameters), in every material that has it, to a value that
    /// [`Parameter::accept`] has passed.
    fn set(&mut self, name: &str, value: &Setting) -> Result<()>;

    /// The work for one picture. Every frame is run once, in order, by one renderer, so a scene may leave
    /// out steps whose targets still hold the right pixels.
    fn frame(&mut self, view: &View) -> Result<Frame>;

    /// Called when a frame was not run whole, so that the next leaves nothing out.
    fn forget_frames(&mut self) {}

    /// Takes over what still holds of the work of the scene that this one replaces, before its first frame.
    fn succeed(&mut self, _earlier: Box<dyn Scene>) {}

    fn facts(&self) -> Facts;
}

/// What a scene knows about itself.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// The user's shaders.
    pub modules: Vec<Arc<Module>>,
    /// Things the user should hear of with the picture, such as a skipped node or an unbound texture.
    /// Warnings about the source are for `check`.
    pub notes: Vec<Diagnostic>,
    /// Whether a picture depends on those before it, so that frames must be stepped from 0.
    pub has_feedback: bool,
    /// Whether the picture can change with time.
    pub is_animated: bool,
    /// The size that the input asks for, such as its project's window or its image's.
    pub size: Option<[u32; 2]>,
    /// Where the scene's own camera is. `None` for a flat picture.
    pub orbit: Option<Orbit>,
}
