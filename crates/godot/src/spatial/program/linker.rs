use std::cell::RefCell;

use shadeloom_frame::{Dimension, FragmentInput, Pipeline};
use shadeloom_ir::{Builder, Type, Value};
use shadeloom_lang::tree::{self, Global, Module, Name, Storage};
use shadeloom_lower::{Invocation, Stage, dimension, ir_types};
use shadeloom_scene::UniformLayout;
use shadeloom_source::Result;

use super::{Inputs, Key, PreludeKind, Program, to_word};
use crate::material::Material;
use crate::spatial::modes;

/// Hands out the uniform and texture slots of one pipeline.
pub struct Linker<'a> {
    material: Option<&'a Material>,
    /// A prelude's uniform is compiled in if one of these names it. A `bool` always is.
    constants: &'a [&'a Inputs],
    layout: UniformLayout<Key>,
    samplers: RefCell<Vec<(Name, Dimension)>>,
}

/// One of our modules, running in one stage.
pub struct Prelude<'a> {
    linker: &'a Linker<'a>,
    module: &'a Module,
    builder: &'a Builder,
    invocation: Invocation<'a>,
}

impl<'a> Linker<'a> {
    pub fn new(material: Option<&'a Material>, constants: &'a [&'a Inputs]) -> Self {
        Self { material, constants, layout: UniformLayout::default(), samplers: RefCell::default() }
    }

    pub fn prelude<'b>(
        &'b self,
        kind: PreludeKind,
        builder: &'b Builder,
        stage: Stage,
    ) -> Result<Prelude<'b>> {
        let module = kind.module();
        let mut invocation =
            Invocation::new(module, builder, stage, &mut |global| Ok(Some(self.bind(builder, global))))?;
        if stage == Stage::Fragment {
            let place = [FragmentInput::X, FragmentInput::Y, FragmentInput::Depth, FragmentInput::InverseW];
            invocation.set("FRAGCOORD", &place.map(|input| input.read(builder)));
        }
        Ok(Prelude { linker: self, module, builder, invocation })
    }

    /// The material's shader, with its uniforms bound.
    pub fn user<'b>(&'b self, builder: &'b Builder, stage: Stage) -> Result<Invocation<'b>> {
        let material = self.material.expect("only a material has code of the user's");
        Ok(Invocation::new(material.module(), builder, stage, &mut |global| {
            Ok(matches!(global.storage, Storage::Uniform(_))
                .then(|| material.bind(builder, &self.layout, global)))
        })?)
    }

    pub fn finish(self, pipeline: Pipeline) -> Program {
        Program::new(pipeline, self.layout, self.samplers.into_inner())
    }

    fn bind(&self, builder: &Builder, global: &Global) -> Vec<Value> {
        if let tree::Type::Sampler(sampler) = global.ty {
            return vec![builder.int(self.texture_slot(&global.name, dimension(sampler.kind)) as i32)];
        }
        match self.constants.iter().find_map(|inputs| inputs.numbers(&global.name)) {
            None if self.is_shader_flag_set(&global.name) => vec![builder.bool(true)],
            constant => self.numbers(builder, global, constant, None),
        }
    }

    fn is_shader_flag_set(&self, flag: &str) -> bool {
        let Some(module) = self.material.map(|material| -> &Module { material.module() }) else {
            return false;
        };
        flag.strip_prefix("mode_").is_some_and(|mode| module.has_render_mode(mode))
            || flag.strip_prefix("uses_").is_some_and(|built_in| modes::uses(module, built_in))
    }

    fn numbers(
        &self,
        builder: &Builder,
        global: &Global,
        constant: Option<&[f32]>,
        light: Option<usize>,
    ) -> Vec<Value> {
        let types = ir_types(&global.ty);
        if constant.is_none() && types[0] != Type::Bool {
            return self.layout.read(
                builder,
                Key::Named { name: global.name.clone(), ty: types[0], light },
                &types,
            );
        }
        let numbers = constant.unwrap_or_default().iter().copied().chain(std::iter::repeat(0.0));
        types.into_iter().zip(numbers).map(|(ty, number)| builder.bits(ty, to_word(number, ty))).collect()
    }

    fn texture_slot(&self, name: &Name, dimension: Dimension) -> usize {
        let mut samplers = self.samplers.borrow_mut();
        let place = samplers.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            samplers.push((name.clone(), dimension));
            samplers.len() - 1
        });
        self.material.map_or(0, |material| material.textures().len()) + place
    }
}

impl Prelude<'_> {
    pub fn call(&mut self, function: &str) -> Result<Vec<Value>> {
        self.call_with(function, &mut [])
    }

    pub fn call_with(&mut self, function: &str, arguments: &mut [Vec<Value>]) -> Result<Vec<Value>> {
        let id = self.module.function_named(function).expect("the prelude has this function");
        Ok(self.invocation.call(id, arguments)?)
    }

    pub fn get(&self, name: &str) -> Vec<Value> {
        self.invocation.get(name).expect("the prelude has this global")
    }

    pub fn set(&mut self, name: &str, values: &[Value]) {
        self.invocation.set(name, values);
    }

    /// Places a mark on a global's first `count` values.
    pub fn mark(&mut self, mark: &'static str, name: &str, count: usize) {
        let mut values = self.get(name);
        let marked = self.builder.mark(mark, &values[..count]);
        values[..count].copy_from_slice(&marked);
        self.set(name, &values);
    }

    /// Makes the `light_` globals those of the draw's light number `place`, with `shape` compiled in.
    pub fn take_light(&mut self, place: usize, shape: &Inputs) {
        for global in self.module.globals.iter().filter(|global| global.name.starts_with("light_")) {
            let values = self.linker.numbers(self.builder, global, shape.numbers(&global.name), Some(place));
            self.set(&global.name, &values);
        }
    }

    /// Runs one of the user's functions, if the shader has it, on the prelude's built-ins.
    pub fn run(&mut self, user: &mut Invocation<'_>, function: &str) -> Result<()> {
        let Some(module) = self.linker.material.map(|material| -> &Module { material.module() }) else {
            return Ok(());
        };
        let Some(id) = module.function_named(function) else { return Ok(()) };
        let built_ins = || module.globals.iter().filter(|global| matches!(global.storage, Storage::BuiltIn));
        for global in built_ins() {
            user.set(&global.name, &self.invocation.get(&global.name).unwrap_or_default());
        }
        user.call(id, &mut [])?;
        for global in built_ins() {
            self.set(&global.name, &user.get(&global.name).unwrap_or_default());
        }
        Ok(())
    }
}
