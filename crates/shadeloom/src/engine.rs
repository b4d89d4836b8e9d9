//! Which engine a file is written for.

use std::path::Path;
use std::sync::Arc;

use shadeloom_lang::Checked;
use shadeloom_scene::{Options, Scene};
pub(crate) use shadeloom_source::ending;
use shadeloom_source::{Diagnostic, Result, SCENE_BYTES, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Godot,
    Godot2,
    Glsl,
    Unity,
}

impl Engine {
    /// By the ending, and by the text where two engines share one.
    pub fn of(source: &Source) -> Option<Self> {
        let mut lines = source.text().lines().map(str::trim_start);
        match ending(source.path()).as_str() {
            "tres" => {
                let header = lines.find(|line| line.starts_with('[')).unwrap_or_default();
                Some(if header.split([' ', ']']).any(|word| word == "format=1") {
                    Self::Godot2
                } else {
                    Self::Godot
                })
            }
            "shader" => Some(if lines.any(|line| line.starts_with("shader_type")) {
                Self::Godot
            } else {
                Self::Unity
            }),
            _ => Self::of_ending(source.path()),
        }
    }

    fn of_ending(path: &Path) -> Option<Self> {
        match ending(path).as_str() {
            "gdshader" | "tscn" | "res" | "scn" | "material" => Some(Self::Godot),
            "frag" | "fs" | "fsh" | "glsl" | "vert" | "vs" | "json" => Some(Self::Glsl),
            "shadergraph" => Some(Self::Unity),
            // A Shadertoy's tabs.
            _ if path.is_dir() => Some(Self::Glsl),
            _ => None,
        }
    }

    pub fn of_file(path: &Path) -> Result<Self> {
        let engine = match Self::of_ending(path) {
            Some(engine) => Some(engine),
            None => Self::of(&*Source::read(path, SCENE_BYTES)?),
        };
        Ok(engine.ok_or_else(|| Self::unknown_kind(path))?)
    }

    pub fn unknown_kind(path: &Path) -> Diagnostic {
        Diagnostic::error("unknown-file-kind", format!("cannot tell what kind of file {} is", path.display()))
            .with_help("give a .gdshader, .tres, .tscn, .frag, .fs, .glsl or .shader file")
    }

    pub fn load(self, path: &Path, options: &Options) -> Result<Box<dyn Scene>> {
        match self {
            Self::Godot => shadeloom_godot::load(path, options),
            Self::Godot2 => shadeloom_godot2::load(path, options),
            Self::Glsl => shadeloom_glsl::load(path, options),
            Self::Unity => shadeloom_unity::load(path, options),
        }
    }

    pub fn check(self, source: &Arc<Source>, options: &Options) -> Vec<Checked> {
        match self {
            Self::Godot => shadeloom_godot::check(source, options),
            Self::Godot2 => shadeloom_godot2::check(source, options),
            Self::Glsl => shadeloom_glsl::check(source, options),
            Self::Unity => shadeloom_unity::check(source, options),
        }
    }
}
