//! What to draw, in terms that all three conventions share.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use shadeloom_lang::tree::{FunctionId, Module};
use shadeloom_lower::Usage;
use shadeloom_scene::Options;
use shadeloom_source::{Diagnostic, Location, Severity};

use crate::channel::{Channel, Feed};
use crate::model::Model;
use crate::uniforms::{Leaf, leaves};

#[derive(Default)]
pub struct Plan {
    /// The input's file name.
    pub name: String,
    /// In the order they are drawn. The last makes the picture.
    pub passes: Vec<PassPlan>,
    pub model: Option<Model>,
    /// Whether the shader's alpha is left out of the picture.
    pub is_opaque: bool,
    pub notes: Vec<Diagnostic>,
    /// Those read that no module lists.
    pub files: Vec<PathBuf>,
}

pub struct PassPlan {
    /// What `--set` calls it: `BufferA`, `u_buffer0`.
    pub name: String,
    pub size: Size,
    /// Otherwise its colours are bytes.
    pub holds_floats: bool,
    /// Drawn in order.
    pub shaders: Vec<Shader>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    /// Times the picture's.
    Scaled(f32),
    Fixed([u32; 2]),
}

pub struct Shader {
    /// With none, the shader covers its pass. With one, it draws the plan's model.
    pub vertex: Option<Entry>,
    pub fragment: Entry,
    /// By name. Every sampler is here, and maybe others that only have their size read.
    pub channels: BTreeMap<String, Channel>,
}

/// A module, and the function that the host calls.
pub struct Entry {
    pub module: Arc<Module>,
    pub function: FunctionId,
    pub usage: Usage,
    /// Its uniforms.
    pub leaves: Vec<Leaf>,
}

impl Plan {
    /// Refuses something that cannot be drawn, or notes it if the options allow.
    pub fn leave_out(&mut self, what: &str, location: Location, options: &Options) -> Result<(), Diagnostic> {
        let fault = Diagnostic::error("unsupported", format!("{what} is not supported")).at(location);
        if !options.skip_unsupported {
            return Err(fault.with_help("--skip-unsupported draws the rest"));
        }
        self.notes.push(fault.with_severity(Severity::Note));
        Ok(())
    }
}

impl PassPlan {
    pub fn buffer(name: &str, shader: Shader) -> Self {
        Self { name: name.to_owned(), size: Size::Scaled(1.0), holds_floats: true, shaders: vec![shader] }
    }
}

impl Size {
    pub fn of(self, picture: [u32; 2]) -> [u32; 2] {
        match self {
            Self::Scaled(scale) => picture.map(|side| ((side as f32 * scale) as u32).max(1)),
            Self::Fixed(size) => size,
        }
    }
}

impl Entry {
    /// The module has `main` or `mainImage`.
    pub fn new(module: Arc<Module>) -> Result<Self, Diagnostic> {
        let function = module
            .function_named("main")
            .or(module.function_named("mainImage"))
            .expect("the entry point was checked");
        let usage = Usage::with_initialisers(&module, function);
        Ok(Self { leaves: leaves(&module, &usage)?, usage, function, module })
    }

    /// Where a uniform is declared, or first named.
    pub fn location(&self, leaf: &Leaf) -> Location {
        self.module.location(self.module[leaf.global].span)
    }
}

impl Shader {
    pub fn new(vertex: Option<Entry>, fragment: Entry) -> Self {
        let mut shader = Self { vertex, fragment, channels: BTreeMap::new() };
        let samplers = shader.leaves().filter(|(_, leaf)| leaf.dimension().is_some());
        shader.channels =
            samplers.map(|(_, leaf)| (leaf.name.clone(), Channel::new(Feed::Nothing))).collect();
        shader
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.vertex.iter().chain([&self.fragment])
    }

    /// The uniforms of both stages, so a name can come twice.
    pub fn leaves(&self) -> impl Iterator<Item = (&Entry, &Leaf)> {
        self.entries().flat_map(|entry| entry.leaves.iter().map(move |leaf| (entry, leaf)))
    }

    /// The samplers that are read, with what feeds each.
    pub fn read_samplers(&self) -> impl Iterator<Item = (&Entry, &Leaf, &Feed)> {
        let read = self.leaves().filter(|(_, leaf)| leaf.is_read && leaf.dimension().is_some());
        read.map(|(entry, leaf)| (entry, leaf, &self.channels[&leaf.name].feed))
    }
}
