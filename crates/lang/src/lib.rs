//! Preprocessors, parser and checker for gdshader, GLSL and HLSL.

pub mod check;
pub mod cpp;
pub mod glsl;
pub mod godot;
pub mod godot2;
pub mod hlsl;
pub mod lex;
pub mod lint;
pub mod tree;

use std::sync::Arc;

use shadeloom_source::Diagnostic;

/// The outcome of checking one shader. Broken source still gives as much of a module as could be made.
#[derive(Clone, Debug, Default)]
pub struct Checked {
    pub module: Arc<tree::Module>,
    pub diagnostics: Vec<Diagnostic>,
}
