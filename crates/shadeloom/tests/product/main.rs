//! Tests through the command line and the library. One binary keeps the build quick.

mod derive;
mod glsl;
mod output;
mod picture_tests;
mod probe;
mod shape;
mod support;
#[cfg(feature = "view")]
mod viewer;
