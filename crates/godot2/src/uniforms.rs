//! A material's uniforms and textures. The three stages share those of one name.

use std::path::Path;
use std::sync::Arc;

use glam::{Mat3, Mat4};
use rustc_hash::FxHashMap;
use shadeloom_assets::Bitmap;
use shadeloom_frame::{Binding, Dimension, Filter, Image, Sampler, Texture, Wrap};
use shadeloom_godot_files::{Files, Resource};
use shadeloom_lang::godot2::type_name;
use shadeloom_lang::tree::{GlobalId, Storage, Type};
use shadeloom_scene::{Parameter, ParameterKind, Setting};
use shadeloom_source::{Diagnostic, Limit, Result, SHADER_BYTES, Source};

use crate::material::Material;

const UNIFORMS: Limit = Limit::new("uniforms in a Godot 2 material", 4096);

#[derive(Default)]
pub struct Uniforms {
    pub parameters: Vec<Parameter>,
    /// By name: the texture that the file gives, and one that has been set in its place.
    own_textures: FxHashMap<String, Binding>,
    set_textures: FxHashMap<String, Binding>,
}

impl Uniforms {
    pub fn new(material: &Material, resource: &Resource, files: &Files) -> Result<Self> {
        let (mut uniforms, mut types) = (Self::default(), FxHashMap::default());
        for module in material.stages() {
            for (global, id) in module
                .globals
                .iter()
                .zip(0..)
                .filter(|(global, _)| matches!(global.storage, Storage::Uniform(_)))
            {
                match types.insert(&global.name, &global.ty) {
                    Some(other) if *other != global.ty => {
                        let message =
                            format!("`{}` is a `{}` in another stage", global.name, type_name(other));
                        return Err(Diagnostic::error("redefinition", message)
                            .at(module.location(global.span))
                            .into());
                    }
                    Some(_) => {}
                    None => {
                        let parameter = shadeloom_lower::parameter(module, GlobalId(id));
                        uniforms.add(
                            Parameter { type_name: type_name(&global.ty), ..parameter },
                            &global.ty,
                            resource,
                            files,
                        )?;
                    }
                }
            }
        }
        Ok(uniforms)
    }

    fn add(&mut self, mut parameter: Parameter, ty: &Type, resource: &Resource, files: &Files) -> Result<()> {
        UNIFORMS.check(self.parameters.len() + 1).map_err(|past| past.at(resource.location.clone()))?;
        let key = format!("shader_param/{}", parameter.name);
        if let ParameterKind::Texture(dimension) = parameter.kind {
            let binding = match files.resource(resource, &key)? {
                Some(texture) => {
                    let path = texture
                        .file
                        .as_ref()
                        .ok_or_else(|| texture.unsupported(&format!("Godot 2's {}", texture.class)))?;
                    files.mark_read(path);
                    read_texture(path, dimension).map_err(|fault| fault.at(texture.location.clone()))?
                }
                None => Binding {
                    image: Image::Texture(Arc::new(Texture::solid(dimension, [255; 4]))),
                    sampler: Sampler::LINEAR,
                },
            };
            self.own_textures.insert(parameter.name.clone(), binding);
        } else if let Some(value) = resource.get(&key) {
            let numbers =
                if matches!(ty, Type::Scalar(_)) { vec![value.float()?] } else { value.floats()? };
            let mut numbers = match (ty, numbers.len()) {
                (Type::Matrix { columns: 4, .. }, 12) => {
                    Mat4::from(resource.transform3d(&key)?).to_cols_array().into()
                }
                (Type::Matrix { columns: 3, .. }, 9) => {
                    Mat3::from_cols_slice(&numbers).transpose().to_cols_array().into()
                }
                _ => numbers,
            };
            numbers.truncate(ty.scalar_count());
            let saved = Setting::Numbers(numbers.into_iter().map(f64::from).collect());
            parameter.value = parameter.accept(saved).map_err(|fault| fault.at(value.location.clone()))?;
        }
        self.parameters.push(parameter);
        Ok(())
    }

    pub fn set(&mut self, name: &str, value: &Setting) -> Result<(), Diagnostic> {
        let Some(parameter) = self.parameters.iter_mut().find(|parameter| parameter.name == name) else {
            return Ok(());
        };
        if let (Setting::Image(path), &ParameterKind::Texture(dimension)) = (value, &parameter.kind) {
            self.set_textures.insert(name.to_owned(), read_texture(path, dimension)?);
        } else {
            self.set_textures.remove(name);
        }
        parameter.value = value.clone();
        Ok(())
    }

    pub fn numbers(&self, name: &str) -> Vec<f64> {
        self.parameters
            .iter()
            .find(|parameter| parameter.name == name)
            .map(|parameter| parameter.value.numbers())
            .unwrap_or_default()
    }

    fn texture_names(&self) -> impl Iterator<Item = &String> {
        self.parameters
            .iter()
            .map(|parameter| &parameter.name)
            .filter(|name| self.own_textures.contains_key(*name))
    }

    pub fn slot(&self, name: &str) -> usize {
        self.texture_names().take_while(|other| *other != name).count()
    }

    pub fn bindings(&self) -> Vec<Binding> {
        self.texture_names()
            .map(|name| self.set_textures.get(name).unwrap_or(&self.own_textures[name]).clone())
            .collect()
    }
}

/// With the settings of the `.flags` file beside it. Without one it is filtered, mipmapped and repeated.
fn read_texture(path: &Path, dimension: Dimension) -> Result<Binding, Diagnostic> {
    let flags_path = path.with_added_extension("flags");
    let flags = flags_path.is_file().then(|| Source::read(&flags_path, SHADER_BYTES)).transpose()?;
    let flag = |name: &str| {
        let mut settings =
            flags.iter().flat_map(|flags| flags.text().lines()).filter_map(|line| line.split_once('='));
        settings.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim() == "true")
    };
    let filter = if flag("filter") == Some(false) { Filter::Nearest } else { Filter::Linear };
    let has_mipmaps = flag("gen_mipmaps") != Some(false);
    let wrap = match (flag("mirroredrepeat"), flag("repeat").unwrap_or(flags.is_none())) {
        (Some(true), _) => Wrap::Mirror,
        (_, true) => Wrap::Repeat,
        (_, false) => Wrap::Clamp,
    };
    let bitmap = Bitmap::read(path)?;
    let texture =
        if dimension == Dimension::Cube { bitmap.into_cube()? } else { bitmap.into_texture(has_mipmaps) };
    let sampler = Sampler { filter, mipmaps: has_mipmaps.then_some(filter), wrap, ..Sampler::LINEAR };
    Ok(Binding { image: Image::Texture(Arc::new(texture)), sampler })
}
