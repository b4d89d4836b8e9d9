use std::sync::{Arc, OnceLock};

use shadeloom_lang::glsl;
use shadeloom_lang::tree::Module;

/// A module of our own GLSL. Each is checked once, when first used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PreludeKind {
    Surface,
    Sky,
    Prefilter,
    Paraboloid,
    Blur,
    Scatter,
    Tonemap,
}

macro_rules! checked {
    ($name:literal: $($file:literal),*) => {{
        static MODULE: OnceLock<Arc<Module>> = OnceLock::new();
        MODULE.get_or_init(|| glsl::prelude($name, concat!($(include_str!(concat!("../glsl/", $file, ".glsl"))),*)))
    }};
}

impl PreludeKind {
    pub fn module(self) -> &'static Module {
        match self {
            Self::Surface => checked!("<surface>":
                "common", "octahedron", "builtins", "vertex", "lights", "shadows", "direct", "ambient", "fog", "fragment"),
            Self::Sky => checked!("<sky>": "common", "octahedron", "fog", "sky"),
            Self::Prefilter => checked!("<prefilter>": "common", "octahedron", "prefilter"),
            Self::Paraboloid => checked!("<paraboloid>": "common", "paraboloid"),
            Self::Blur => checked!("<blur>": "common", "blur"),
            Self::Scatter => checked!("<scatter>": "common", "scatter"),
            Self::Tonemap => checked!("<tonemap>": "common", "tonemap"),
        }
    }
}
