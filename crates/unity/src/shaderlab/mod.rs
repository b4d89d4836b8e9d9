//! ShaderLab: the part of a `.shader` file that surrounds its programs.

mod commands;
mod parser;
mod properties;
mod scanner;

use std::collections::BTreeMap;
use std::sync::Arc;

use shadeloom_frame::Dimension;
use shadeloom_source::{Diagnostic, Location, Source};

pub use commands::{BLEND_FACTORS, BLEND_OPERATIONS, COMPARISONS, CULL_MODES, STENCIL_OPERATIONS};
pub use parser::parse;
pub use scanner::comment_length;

#[derive(Debug, Default)]
pub struct Shader {
    pub properties: Vec<Property>,
    pub subshaders: Vec<SubShader>,
    /// The shader that lends the passes which this one lacks.
    pub fallback: Option<String>,
    /// `CGINCLUDE` and `HLSLINCLUDE` blocks. Each serves the whole file, wherever it stands.
    pub shared_code: Vec<Code>,
}

#[derive(Debug)]
pub struct Property {
    pub name: String,
    pub label: String,
    pub type_name: String,
    pub kind: PropertyKind,
    pub attributes: Vec<Attribute>,
}

/// A property's type, with its default.
#[derive(Debug)]
pub enum PropertyKind {
    Float(f32),
    Integer(f32),
    Range { min: f32, max: f32, default: f32 },
    Color([f32; 4]),
    Vector([f32; 4]),
    Texture { dimension: Dimension, default: String },
}

/// `[Name(arguments)]` before a property.
#[derive(Debug)]
pub struct Attribute {
    pub name: String,
    pub arguments: Vec<String>,
}

#[derive(Debug)]
pub struct SubShader {
    pub tags: Tags,
    pub passes: Vec<Pass>,
    pub location: Location,
}

#[derive(Debug)]
pub struct Pass {
    pub kind: PassKind,
    pub tags: Tags,
    pub commands: Commands,
    pub location: Location,
}

#[derive(Debug)]
pub enum PassKind {
    /// A program inside `Pass`, or a surface shader directly inside `SubShader`.
    Program(Code),
    /// A pass with no program.
    FixedFunction,
    /// `GrabPass`, with the name of its texture.
    Grab(String),
    UsePass,
}

#[derive(Clone, Debug)]
pub struct Code {
    pub language: Language,
    pub text: Arc<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Cg,
    Hlsl,
    Glsl,
}

/// Names and values are matched whatever their case.
#[derive(Clone, Debug, Default)]
pub struct Tags(BTreeMap<String, String>);

/// The render state that a pass names or inherits. Values are those of Unity's enums.
pub type Commands = BTreeMap<Command, Operand>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Command {
    Cull,
    ZWrite,
    ZTest,
    ZClip,
    AlphaToMask,
    Conservative,
    ColorMask,
    OffsetFactor,
    OffsetUnits,
    BlendSource(Channels),
    BlendDestination(Channels),
    BlendOperation(Channels),
    StencilReference,
    StencilReadMask,
    StencilWriteMask,
    StencilTest(Face),
    StencilPass(Face),
    StencilFail(Face),
    StencilDepthFail(Face),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channels {
    Color,
    Alpha,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Face {
    Front,
    Back,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Number(f32),
    /// `[_Name]`.
    Property(String),
}

impl Tags {
    /// The tag's value in lower case. `name` is in lower case too.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }
}

impl Property {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }
}

/// The error for something that Unity draws and this crate does not.
pub fn unsupported(what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("unsupported", format!("{what} not supported"))
}

pub fn is_unsupported(diagnostic: &Diagnostic) -> bool {
    diagnostic.code() == "unsupported"
}
