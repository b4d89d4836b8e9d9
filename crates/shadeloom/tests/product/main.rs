//! Tests through the command line and the library. One binary keeps the build quick.

mod check;
mod derive;
mod glsl;
mod godot2;
mod godot_files;
mod godot_pictures;
mod godot_spatial;
mod lsp;
mod manual;
mod output;
mod picture_tests;
mod probe;
mod shape;
mod support;
mod unity;
#[cfg(feature = "view")]
mod viewer;
