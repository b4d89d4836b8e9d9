//! A checked shader, and what all the materials that use it need to know of it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use shadeloom_lang::tree::{GlobalId, Hint, Module, Name, SamplerType, Storage, Type, UniformScope};
use shadeloom_lower::{Usage, parameter};
use shadeloom_scene::{Parameter, Setting};
use shadeloom_source::Location;

use super::numbers;

const STAGES: [&str; 4] = ["vertex", "fragment", "light", "sky"];

pub struct Shader {
    pub module: Arc<Module>,
    /// In the order of their declarations.
    pub(super) uniforms: Vec<Declared>,
    places: FxHashMap<Name, usize>,
    usages: Vec<Usage>,
}

pub(super) struct Declared {
    pub id: GlobalId,
    pub ty: Type,
    pub scope: UniformScope,
    pub parameter: Parameter,
    /// By any stage.
    pub is_read: bool,
    pub is_2d: bool,
    flags: Vec<&'static str>,
}

impl Shader {
    pub fn new(module: Arc<Module>) -> Self {
        let stages = STAGES.iter().filter_map(|stage| module.function_named(stage));
        let usages: Vec<_> = stages.map(|stage| Usage::of(&module, stage)).collect();
        let is_2d = module.shader_type.as_deref() == Some("canvas_item");
        let declared = |id: GlobalId| {
            let Storage::Uniform(uniform) = &module[id].storage else { return None };
            let (ty, mut parameter) = (module[id].ty.clone(), parameter(&module, id));
            if let (Type::Matrix { columns, .. }, None) = (&ty, &module[id].initialiser) {
                parameter.default = Setting::Numbers(numbers::identity(usize::from(*columns)));
            }
            let flags = uniform
                .hints
                .iter()
                .filter_map(|hint| if let Hint::Flag(flag) = hint { Some(*flag) } else { None });
            let is_read = usages.iter().any(|usage| usage.read.contains(&id));
            Some(Declared { id, ty, scope: uniform.scope, parameter, is_read, is_2d, flags: flags.collect() })
        };
        let uniforms: Vec<_> = (0..module.globals.len() as u32).map(GlobalId).filter_map(declared).collect();
        let places = uniforms
            .iter()
            .enumerate()
            .map(|(place, declared)| (module[declared.id].name.clone(), place))
            .collect();
        Self { module, uniforms, places, usages }
    }

    /// Godot's `shader_type`.
    pub fn kind(&self) -> &str {
        self.module.shader_type.as_deref().unwrap_or_default()
    }

    /// Whether any stage reads or writes a global of this name.
    pub fn uses(&self, name: &str) -> bool {
        self.usages.iter().any(|usage| usage.uses(&self.module, name))
    }

    pub(super) fn place_named(&self, name: &str) -> Option<usize> {
        self.places.get(name).copied()
    }

    pub(super) fn location(&self, declared: &Declared) -> Location {
        self.module.location(self.module[declared.id].span)
    }
}

impl Declared {
    pub fn has(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }

    /// The rest of the first flag that starts with `prefix`.
    pub fn flag(&self, prefix: &str) -> Option<&'static str> {
        self.flags.iter().find_map(|flag| flag.strip_prefix(prefix))
    }

    /// Its type, or that of its elements if it is an array.
    pub fn element(&self) -> &Type {
        if let Type::Array(element, _) = &self.ty { element } else { &self.ty }
    }

    pub fn sampler(&self) -> Option<SamplerType> {
        if let Type::Sampler(sampler) = self.element() { Some(*sampler) } else { None }
    }

    pub fn slot_count(&self) -> usize {
        if self.is_read && self.sampler().is_some() { self.ty.scalar_count() } else { 0 }
    }

    /// False for the samplers that the renderer fills.
    pub fn is_settable(&self) -> bool {
        self.rendered_image().is_none()
    }
}
