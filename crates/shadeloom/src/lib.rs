//! Runs game-engine shaders without the engine.
//!
//! A [`Session`] is one loaded shader, material or scene: set its parameters, then draw it.
//!
//! ```
//! use shadeloom::{Device, Options, Session, View};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("tint.gdshader");
//! std::fs::write(&path, "shader_type canvas_item;
//!     uniform vec4 tint : source_color;
//!     void fragment() { COLOR = tint; }")?;
//!
//! let mut session = Session::load(&path, Options::default())?;
//! session.use_device(Device::Cpu, None)?;
//! session.set("tint", "#ff8000")?;
//! let picture = session.render(&View::new([64, 64]))?;
//! assert_eq!(picture.pixel(10, 20), [255, 128, 0, 255]);
//! picture.save(&folder.path().join("tint.png"))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The features `gpu` (wgpu), `view` (the window) and `jit` (machine code on x86-64) are on by default.

mod check;
#[doc(hidden)]
pub mod commands;
mod device;
mod engine;
mod look;
mod output;
mod picture;
mod probe;
mod session;
mod shape;
mod suite;
#[cfg(feature = "view")]
#[doc(hidden)]
pub mod viewer;

pub use check::{Report, check};
pub use device::Device;
pub use look::{Look, Normals};
pub use picture::Picture;
pub use session::Session;
pub use shadeloom_frame::{Bounds, Format};
pub use shadeloom_probe::{Assignment, Cause, Fault, Number, Run, Shown};
pub use shadeloom_scene::{
    Facts, MeshChoice, Mouse, Options, Orbit, Parameter, ParameterKind, Setting, View,
};
pub use shadeloom_source::{Diagnostic, Error, Location, Result, Severity};
pub use shape::{
    Bake, BakedFile, Certainty, Language, MapKind, NormalError, Precision, SurfaceBounds, cull_warnings,
};
