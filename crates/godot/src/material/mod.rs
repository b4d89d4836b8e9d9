//! A shader with values for its uniforms, and how those reach programs and draws.

mod blend;
mod numbers;
mod samplers;
mod shader;

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use shadeloom_godot_files::{Files, Properties, Value as Saved};
use shadeloom_ir::{Builder, Value};
use shadeloom_lang::tree::{Global, GlobalId, Module, UniformScope};
use shadeloom_lower::{VARIABLE_SIZE, ir_types};
use shadeloom_scene::{Parameter, Setting, UniformLayout};
use shadeloom_source::{Diagnostic, Result};

pub use blend::blend;
pub use samplers::{FILTERS, SlotImage, TextureSlot, blank_texture, named_sampler};
pub use shader::Shader;

use shader::Declared;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MaterialId(pub(crate) usize);

pub struct Material {
    shader: Arc<Shader>,
    /// One for each of the shader's.
    uniforms: Vec<Uniform>,
    textures: Vec<TextureSlot>,
    /// Whether the user wrote it, and so may set its values.
    is_users: bool,
    /// Whether its numbers are read at run time instead of being compiled in.
    is_live: bool,
    revision: u32,
}

struct Uniform {
    /// What the user sees.
    setting: Setting,
    /// Whether the user has set it, which wins over a node's own value for an instance uniform.
    is_set: bool,
    /// What the shader reads: empty for a sampler, and for a uniform that no stage reads.
    words: Vec<u32>,
    slots: Range<usize>,
    /// A sampler's value in the file, to go back to.
    saved: Option<Saved>,
}

impl Material {
    pub fn new(
        shader: Arc<Shader>,
        values: &Properties,
        files: &Files,
        is_users: bool,
        is_live: bool,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let globals = files.project().shader_globals()?;
        let (mut uniforms, mut slot_count) = (Vec::new(), 0);
        for declared in &shader.uniforms {
            let saved = match declared.scope {
                UniformScope::Material => values.get(&declared.parameter.name),
                UniformScope::Instance => None,
                UniformScope::Project => globals
                    .iter()
                    .find(|global| global.name == declared.parameter.name)
                    .and_then(|global| global.value.as_ref()),
            };
            let mut uniform =
                Uniform::new(declared, saved, notes).map_err(|fault| fault.at(shader.location(declared)))?;
            uniform.slots = slot_count..slot_count + declared.slot_count();
            slot_count = uniform.slots.end;
            uniforms.push(uniform);
        }
        let load = |(declared, uniform): (&Declared, &Uniform)| {
            samplers::saved_slots(declared, uniform.saved.as_ref(), files)
        };
        let slots: Vec<_> = shader.uniforms.par_iter().zip(&uniforms).map(load).collect();
        let textures = slots.into_iter().collect::<Result<Vec<_>>>()?.concat();
        Ok(Self { shader, uniforms, textures, is_users, is_live, revision: 0 })
    }

    pub fn module(&self) -> &Arc<Module> {
        &self.shader.module
    }

    pub fn shader(&self) -> &Shader {
        &self.shader
    }

    pub fn is_users(&self) -> bool {
        self.is_users
    }

    /// Changes whenever programs built from the material are out of date.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    /// The first texture slots of a draw.
    pub fn textures(&self) -> &[TextureSlot] {
        &self.textures
    }

    /// What a program reads for one of the shader's uniforms.
    pub fn bind<Key>(&self, builder: &Builder, layout: &UniformLayout<Key>, global: &Global) -> Vec<Value>
    where
        Key: From<GlobalId> + PartialEq,
    {
        let place = self.shader.place_named(&global.name).expect("a uniform of this shader");
        let (declared, uniform) = (&self.shader.uniforms[place], &self.uniforms[place]);
        let types = ir_types(&global.ty);
        if !declared.is_read {
            types.into_iter().map(|ty| builder.unset(ty)).collect()
        } else if !uniform.slots.is_empty() {
            uniform.slots.clone().map(|slot| builder.int(slot as i32)).collect()
        } else if self.is_live || declared.scope == UniformScope::Instance {
            layout.read(builder, declared.id.into(), &types)
        } else {
            types.into_iter().zip(&uniform.words).map(|(ty, &word)| builder.bits(ty, word)).collect()
        }
    }

    /// Fills the words that [`bind`](Self::bind) asked `layout` for, in a draw of `node`.
    pub fn write(&self, id: GlobalId, node: &Properties, words: &mut [u32]) {
        let place = self.shader.uniforms.partition_point(|declared| declared.id.0 < id.0);
        let (declared, uniform) = (&self.shader.uniforms[place], &self.uniforms[place]);
        let has_own = declared.scope == UniformScope::Instance && !uniform.is_set;
        let own = has_own
            .then(|| node.get(&format!("instance_shader_parameters/{}", declared.parameter.name)))
            .flatten();
        let own = own
            .and_then(|value| numbers::setting(declared, value))
            .map(|setting| numbers::words(declared, &setting));
        words.copy_from_slice(own.as_ref().unwrap_or(&uniform.words));
    }

    pub fn parameters(&self) -> impl Iterator<Item = Parameter> {
        let all = self.shader.uniforms.iter().zip(&self.uniforms);
        all.filter(|(declared, _)| self.is_users && declared.is_settable()).map(|(declared, uniform)| {
            Parameter { value: numbers::shown(declared, &uniform.setting), ..declared.parameter.clone() }
        })
    }

    /// Does nothing if the material has no such parameter, or one of another kind.
    pub fn set(&mut self, name: &str, value: &Setting, files: &Files) -> Result<()> {
        let Some(place) = self.shader.place_named(name).filter(|_| self.is_users) else { return Ok(()) };
        let (declared, uniform) = (&self.shader.uniforms[place], &mut self.uniforms[place]);
        let Some(value) = declared.parameter.accept(value.clone()).ok().filter(|_| declared.is_settable())
        else {
            return Ok(());
        };
        match &value {
            Setting::Image(path) => {
                self.textures[uniform.slots.clone()].fill(samplers::file_slot(declared, path, files)?)
            }
            Setting::OwnTexture => {
                let slots = samplers::saved_slots(declared, uniform.saved.as_ref(), files)?;
                self.textures[uniform.slots.clone()].clone_from_slice(&slots);
            }
            _ if declared.is_read => {
                uniform.words = numbers::words(declared, &value);
                self.revision += u32::from(!self.is_live);
            }
            _ => {}
        }
        (uniform.setting, uniform.is_set) = (value, true);
        Ok(())
    }

    /// The samplers that the shader reads and that nothing has given a texture.
    pub fn unbound_samplers(&self) -> impl Iterator<Item = &str> {
        let is_unbound =
            |uniform: &Uniform| !uniform.slots.is_empty() && uniform.saved.is_none() && !uniform.is_set;
        let all = self.shader.uniforms.iter().zip(&self.uniforms);
        all.filter(move |(declared, uniform)| declared.is_settable() && is_unbound(uniform))
            .map(|(declared, _)| &*declared.parameter.name)
    }
}

impl Uniform {
    fn new(
        declared: &Declared,
        saved: Option<&Saved>,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        VARIABLE_SIZE.check(declared.ty.scalar_count())?;
        let mut uniform =
            Self { setting: Setting::OwnTexture, is_set: false, words: Vec::new(), slots: 0..0, saved: None };
        if declared.sampler().is_some() {
            samplers::SAMPLERS.check(declared.slot_count())?;
            // Like a number of the wrong kind, a number here is left over from an earlier shader.
            uniform.saved = saved.filter(|saved| saved.number().is_err()).cloned();
            return Ok(uniform);
        }
        let setting = saved.map(|saved| {
            numbers::setting(declared, saved).unwrap_or_else(|| {
                let Parameter { name, type_name, .. } = &declared.parameter;
                let message = format!(
                    "this is no value for the {type_name} `{name}`, so as in Godot the shader reads zero"
                );
                notes.extend(
                    declared
                        .is_read
                        .then(|| Diagnostic::warning("stale-parameter", message).at(saved.location.clone())),
                );
                Setting::Numbers(vec![0.0; declared.ty.scalar_count()])
            })
        });
        uniform.setting = setting.unwrap_or_else(|| declared.parameter.default.clone());
        if declared.is_read {
            uniform.words = numbers::words(declared, &uniform.setting);
        }
        Ok(uniform)
    }
}
