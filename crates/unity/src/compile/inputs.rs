//! Gives a program's uniforms and textures their values.

use std::cell::RefCell;

use shadeloom_frame::{Dimension, Sampler, Wrap, marks};
use shadeloom_ir::{Builder, Float, Int, Value, Vector};
use shadeloom_lang::hlsl;
use shadeloom_lang::tree::{Global, Module, Name, Type};
use shadeloom_lower::{Invocation, Stage, dimension, ir_types, settings_to_words};
use shadeloom_scene::{ParameterKind, UniformLayout, View};
use shadeloom_source::{Diagnostic, Limit};

use super::record::fit;
use super::{Compiler, Result};
use crate::eye::Eye;
use crate::shaderlab::{Command, unsupported};
use crate::textures::{CAMERA_DEPTH, InlineSampler, SHADOWS};
use crate::world::World;

const TEXTURES: Limit = Limit::new("textures and samplers that a Unity program declares", 1024);

pub const TIMES: [&str; 3] = ["_Time", "_SinTime", "_CosTime"];

#[derive(PartialEq)]
pub enum Uniform {
    Time,
    /// One of [`Eye::value`]'s.
    Eye(Name),
    /// One of the material's values, as this type holds it.
    Material(Name, Type),
    Command(Command),
}

#[derive(Clone, PartialEq)]
pub struct TextureUse {
    pub name: Name,
    pub dimension: Dimension,
    /// In place of the texture's own.
    pub sampler: Option<Sampler>,
    pub is_read: bool,
}

pub struct Inputs<'a> {
    compiler: Compiler<'a>,
    layout: UniformLayout<Uniform>,
    textures: RefCell<Vec<TextureUse>>,
    sampler_states: RefCell<Vec<Option<InlineSampler>>>,
}

fn eye_length(name: &str) -> Option<usize> {
    Eye::screen(View::new([1, 1])).value(name).map(|numbers| numbers.len())
}

pub fn is_given_by_engine(name: &str) -> bool {
    TIMES.contains(&name)
        || [SHADOWS, CAMERA_DEPTH].contains(&name)
        || name.ends_with("_TexelSize")
        || eye_length(name).is_some()
        || World::default().value(name).is_some()
}

impl<'a> Inputs<'a> {
    pub fn new(compiler: Compiler<'a>) -> Self {
        let inputs = Self {
            compiler,
            layout: UniformLayout::default(),
            textures: RefCell::default(),
            sampler_states: RefCell::default(),
        };
        // Slot 0 is what a sampler variable holds until it is set.
        inputs.slot("", Dimension::D2, None);
        inputs
    }

    pub fn finish(self) -> (UniformLayout<Uniform>, Vec<TextureUse>) {
        (self.layout, self.textures.into_inner())
    }

    pub fn compiler(&self) -> Compiler<'a> {
        self.compiler
    }

    pub fn world(&self) -> &World {
        self.compiler.world
    }

    /// One stage of `module`, with its uniforms bound.
    pub fn invocation<'b>(
        &'b self,
        module: &'b Module,
        builder: &'b Builder,
        stage: Stage,
    ) -> Result<Invocation<'b>> {
        let time = builder.mark(marks::TIME, &self.layout.floats(builder, Uniform::Time, 1));
        let time = Float::new(builder, time[0]);
        let invocation =
            Invocation::new(module, builder, stage, &mut |global| self.bind(global, time).map(Some))?;
        Ok(invocation
            .with_y_up(true)
            .with_host(move |name, arguments| self.use_sampler_state(builder, name, arguments)))
    }

    fn bind(&self, Global { name, ty, .. }: &Global, time: Float<'_>) -> Result<Vec<Value>> {
        let builder = time.builder;
        TEXTURES.check(self.textures.borrow().len())?;
        if let Type::Sampler(sampler) = ty {
            return Ok(vec![builder.int(self.slot(name, dimension(sampler.kind), None) as i32)]);
        }
        if hlsl::is_sampler_state(ty) {
            let mut states = self.sampler_states.borrow_mut();
            states.push(InlineSampler::named(name));
            return Ok(vec![builder.int(states.len() as i32 - 1)]);
        }
        if holds_texture(ty) {
            return Err(unsupported("a uniform array or struct of textures is"));
        }
        let rates = || Vector::constant(builder, [0.125, 0.25, 0.5, 1.0]) * time;
        let floats = match &**name {
            "_Time" => (Vector::constant(builder, [0.05, 1.0, 2.0, 3.0]) * time).values().into(),
            "_SinTime" => rates().map(Float::sin).values().into(),
            "_CosTime" => rates().map(Float::cos).values().into(),
            _ => match self.texel_size(builder, name).or_else(|| self.built_in(builder, name)) {
                Some(floats) => floats,
                None => return Ok(self.material(builder, name, ty)),
            },
        };
        Ok(fit(builder, &floats, ty))
    }

    fn built_in(&self, builder: &Builder, name: &str) -> Option<Vec<Value>> {
        match self.world().value(name) {
            Some(numbers) => Some(numbers.into_iter().map(|number| builder.float(number)).collect()),
            None => Some(self.layout.floats(builder, Uniform::Eye(name.into()), eye_length(name)?)),
        }
    }

    /// The first `N` numbers of a built-in variable.
    pub fn vector<'b, const N: usize>(&self, builder: &'b Builder, name: &str) -> Vector<'b, N> {
        Vector::new(builder, &self.built_in(builder, name).expect("the variable is built in"))
    }

    /// A built-in matrix times `vector`.
    pub fn transform<'b>(&self, matrix: &str, vector: Vector<'b, 4>) -> Vector<'b, 4> {
        vector.times_rows(&self.vector::<16>(vector[0].builder, matrix).values())
    }

    pub fn material(&self, builder: &Builder, name: &str, ty: &Type) -> Vec<Value> {
        let Compiler { material, options, .. } = self.compiler;
        if options.live_parameters && material.get(name).is_some() {
            return self.layout.read(builder, Uniform::Material(name.into(), ty.clone()), &ir_types(ty));
        }
        let words = settings_to_words(ty, &material.numbers(name));
        ir_types(ty).into_iter().zip(words).map(|(ty, word)| builder.bits(ty, word)).collect()
    }

    pub fn command<'b>(&self, builder: &'b Builder, command: Command) -> Float<'b> {
        Float::new(builder, self.layout.floats(builder, Uniform::Command(command), 1)[0])
    }

    fn slot(&self, name: &str, dimension: Dimension, sampler: Option<Sampler>) -> u32 {
        let wanted = TextureUse { name: name.into(), dimension, sampler, is_read: false };
        let mut textures = self.textures.borrow_mut();
        textures.iter().position(|known| *known == wanted).unwrap_or_else(|| {
            textures.push(wanted);
            textures.len() - 1
        }) as u32
    }

    fn texel_size(&self, builder: &Builder, name: &str) -> Option<Vec<Value>> {
        let texture = name.strip_suffix("_TexelSize")?;
        let dimension = match self.compiler.material.get(texture).map(|parameter| &parameter.kind) {
            Some(&ParameterKind::Texture(dimension)) => dimension,
            _ => Dimension::D2,
        };
        let slot = self.slot(texture, dimension, None);
        let [width, height] =
            [0, 1].map(|axis| Int::new(builder, builder.texture_size(slot, dimension, axis)).to_float());
        Some(Vector([1.0 / width, 1.0 / height, width, height]).values().into())
    }

    /// Answers the two calls that HLSL's `texture.Sample(state, place)` becomes.
    fn use_sampler_state(
        &self,
        builder: &Builder,
        call: &str,
        arguments: &[Vec<Value>],
    ) -> Result<Vec<Value>> {
        let unknown =
            || Diagnostic::error("not-constant", "a texture and its sampler cannot be chosen at run time");
        let known = |argument: usize| builder.constant(arguments[argument][0]).map(|number| number as usize);
        let texture =
            known(0).and_then(|slot| self.textures.borrow().get(slot).cloned()).ok_or_else(unknown)?;
        let state = known(1)
            .and_then(|number| self.sampler_states.borrow().get(number).copied())
            .ok_or_else(unknown)?;
        let slot = self.slot(&texture.name, texture.dimension, state.map(|state| state.sampler));
        if call == hlsl::SAMPLED_TEXTURE {
            return Ok(vec![builder.int(slot as i32)]);
        }
        // A sampler wraps all axes alike, so where they differ the coordinates are wrapped here.
        let wraps = state
            .filter(|state| state.wraps != [state.sampler.wrap; 3] && texture.dimension == Dimension::D2);
        let wrapped = |(&part, axis): (&Value, u8)| {
            let part = Float::new(builder, part);
            let inside = match wraps.map_or(Wrap::Repeat, |state| state.wraps[usize::from(axis)]) {
                Wrap::Repeat => return part.value,
                Wrap::Clamp => part,
                Wrap::Mirror => 1.0 - ((part * 0.5).fract() * 2.0 - 1.0).abs(),
            };
            let margin =
                0.5 / Int::new(builder, builder.texture_size(slot, texture.dimension, axis)).to_float();
            inside.clamp(margin, 1.0 - margin).value
        };
        Ok(arguments[2].iter().zip(0..).map(wrapped).collect())
    }
}

fn holds_texture(ty: &Type) -> bool {
    match ty {
        Type::Sampler(_) => true,
        Type::Array(element, _) => holds_texture(element),
        Type::Struct(definition) => definition.fields.iter().any(|field| holds_texture(&field.ty)),
        _ => false,
    }
}
