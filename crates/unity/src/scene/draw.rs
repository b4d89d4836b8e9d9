//! Compiles the plan's passes, and makes draws of them.

use rustc_hash::FxHashMap;
use shadeloom_frame::{Binding, Dimension, Draw, Format, Image, Sampler, Target};
use shadeloom_lower::settings_to_words;
use shadeloom_source::Diagnostic;

use super::UnityScene;
use crate::compile::{Compiled, Compiler, Purpose, TextureUse, Uniform};
use crate::eye::Eye;
use crate::plan::{Action, Caster};
use crate::shaderlab::Commands;
use crate::state::{PassState, can_blend, can_use_stencil};
use crate::textures::{IMPORTED, MAIN};

/// The targets that stand for textures of these names.
pub type Rendered = FxHashMap<String, Target>;

pub struct Pipelines {
    pub steps: Vec<Work>,
    pub caster: Option<Drawable>,
    /// Whether passes draw to a half-float buffer, as Unity's do, and not straight to the picture.
    pub needs_buffer: bool,
    pub uses_stencil: bool,
}

pub enum Work {
    Draw(Drawable),
    Grab(String),
}

pub struct Drawable {
    compiled: Compiled,
    commands: Commands,
    pub is_users: bool,
}

impl Pipelines {
    pub fn reads(&self, texture: &str) -> bool {
        let reads = |drawable: &Drawable| {
            drawable.compiled.textures.iter().any(|used| used.is_read && &*used.name == texture)
        };
        self.steps.iter().any(|step| matches!(step, Work::Draw(drawable) if reads(drawable)))
    }
}

impl UnityScene {
    pub(super) fn compile(&self) -> Result<Pipelines, Diagnostic> {
        let compiler = Compiler { material: &self.material, world: &self.world, options: &self.options };
        let program = |number: usize, purpose| {
            let program = &self.plan.programs[number];
            let compiled = compiler.program(program, &self.variants[number].module, purpose)?;
            Ok::<_, Diagnostic>(Drawable { compiled, commands: program.commands.clone(), is_users: true })
        };
        let bare = |commands: &Commands, purpose| {
            Ok::<_, Diagnostic>(Drawable {
                compiled: compiler.bare_mesh(commands, purpose)?,
                commands: commands.clone(),
                is_users: false,
            })
        };
        let needs_buffer = self.plan.drawn().any(|program| can_blend(&program.commands))
            || self.plan.actions.iter().any(|action| matches!(action, Action::Grab(_)));
        // On a clear ground, alpha is coverage. Only an effect's own alpha is worth keeping there.
        let hides_alpha = if self.options.transparent { !self.is_effect } else { !needs_buffer };
        let step = |action: &Action| match action {
            Action::Draw(number) => {
                let is_opaque = hides_alpha && !can_blend(&self.plan.programs[*number].commands);
                program(*number, Purpose::Picture { is_opaque }).map(Work::Draw)
            }
            Action::Mask(commands) => bare(commands, Purpose::Picture { is_opaque: true }).map(Work::Draw),
            Action::Grab(name) => Ok(Work::Grab(name.clone())),
        };
        let steps: Vec<_> = self.plan.actions.iter().map(step).collect::<Result<_, _>>()?;
        let uses_stencil = steps
            .iter()
            .any(|step| matches!(step, Work::Draw(drawable) if can_use_stencil(&drawable.commands)));
        let caster = self.plan.caster.filter(|_| !self.is_effect).map(|caster| match caster {
            Caster::Program(number) => program(number, Purpose::Depth),
            Caster::Fallback => bare(&Commands::new(), Purpose::Depth),
        });
        Ok(Pipelines { steps, caster: caster.transpose()?, needs_buffer, uses_stencil })
    }

    pub(super) fn draws(
        &mut self,
        drawable: &Drawable,
        eye: &Eye,
        rendered: &Rendered,
    ) -> Result<Vec<Draw>, Diagnostic> {
        let Drawable { compiled, commands, .. } = drawable;
        let textures = compiled.textures.iter().map(|used| self.binding(used, rendered)).collect();
        let state = PassState { commands, material: &self.material };
        let bits = |numbers: Vec<f32>| numbers.into_iter().map(f32::to_bits).collect();
        let uniforms = compiled.layout.fill(|uniform, words| {
            let values: Vec<u32> = match uniform {
                Uniform::Time => bits(vec![eye.frame.time as f32]),
                Uniform::Eye(name) => bits(eye.value(name).unwrap_or_default()),
                Uniform::Material(name, ty) => settings_to_words(ty, &self.material.numbers(name)),
                Uniform::Command(command) => bits(vec![state.number(*command, 0.0)]),
            };
            words.copy_from_slice(&values);
        });
        let draw =
            Draw { uniforms, textures, ..Draw::new(compiled.pipeline.clone(), self.mesh.clone().into()) };
        Ok(state.states()?.into_iter().map(|state| Draw { state, ..draw.clone() }).collect())
    }

    fn binding(&mut self, used: &TextureUse, rendered: &Rendered) -> Binding {
        // A texture that nothing reads is never made.
        let name = if used.is_read { &*used.name } else { "" };
        let (image, sampler) = match rendered.get(name).filter(|_| used.dimension == Dimension::D2) {
            Some(target) if target.shape().format == Format::R32Float => {
                (Image::Target(target.clone()), Sampler::NEAREST)
            }
            Some(target) => (Image::Target(target.clone()), Sampler::LINEAR),
            None => {
                let property = self.properties.iter().find(|property| property.name == name);
                let texture = self.textures.get(name, used.dimension, property, self.world.has_sky);
                let sampler = match used.dimension {
                    Dimension::Cube | Dimension::CubeArray => Sampler::TRILINEAR,
                    // The camera's picture has no mipmaps, and is clamped.
                    _ if self.is_effect && name == MAIN => Sampler::LINEAR,
                    _ => IMPORTED,
                };
                (Image::Texture(texture), sampler)
            }
        };
        Binding { image, sampler: used.sampler.unwrap_or(sampler) }
    }
}
