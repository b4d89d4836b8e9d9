//! A module's uniforms, split into the parts that OpenGL gives names to.

use shadeloom_frame::Dimension;
use shadeloom_lang::tree::{Global, GlobalId, Module, Scalar, Storage, Type};
use shadeloom_lower::{Usage, VARIABLE_SIZE, dimension};
use shadeloom_scene::{Parameter, ParameterKind, Setting};
use shadeloom_source::{Diagnostic, Limit};

pub const SAMPLERS: Limit = Limit::new("samplers in a GLSL shader", 256);

/// One sampler, or numbers of one type: `light.color`, `u_layers[2]`, `u_weights`.
pub struct Leaf {
    pub name: String,
    pub ty: Type,
    pub global: GlobalId,
    pub is_read: bool,
    /// From the uniform's initialiser, or zeros.
    pub default: Vec<f64>,
}

/// Shadertoy's inputs and OpenGL's old matrices are built-in variables to the checker, and uniforms here.
pub fn is_uniform(global: &Global) -> bool {
    match global.storage {
        Storage::Uniform(_) => true,
        Storage::BuiltIn => !global.name.starts_with("gl_") || matches!(global.ty, Type::Matrix { .. }),
        _ => false,
    }
}

/// In the order of the uniforms' scalars.
pub fn leaves(module: &Module, usage: &Usage) -> Result<Vec<Leaf>, Diagnostic> {
    let (mut leaves, mut samplers) = (Vec::new(), 0);
    for (global, id) in
        module.globals.iter().zip((0..).map(GlobalId)).filter(|(global, _)| is_uniform(global))
    {
        VARIABLE_SIZE
            .check(global.ty.scalar_count())
            .map_err(|refusal| refusal.at(module.location(global.span)))?;
        let mut defaults = match shadeloom_lower::parameter(module, id).default {
            Setting::Numbers(numbers) => numbers.into_iter(),
            _ => Vec::new().into_iter(),
        };
        let first = leaves.len();
        split(global.name.to_string(), &global.ty, &mut |name, ty| {
            let default = defaults.by_ref().take(ty.scalar_count()).collect();
            leaves.push(Leaf {
                name,
                ty: ty.clone(),
                global: id,
                is_read: usage.read.contains(&id),
                default,
            });
        });
        samplers += leaves[first..].iter().filter(|leaf| leaf.dimension().is_some()).count();
        SAMPLERS.check(samplers).map_err(|refusal| refusal.at(module.location(global.span)))?;
    }
    Ok(leaves)
}

fn split(name: String, ty: &Type, visit: &mut dyn FnMut(String, &Type)) {
    match ty {
        // `sampler1D` and the shadow samplers are structs only to the checker.
        Type::Struct(definition)
            if definition.name.starts_with("sampler") && definition.fields.len() == 1 =>
        {
            visit(name, &definition.fields[0].ty);
        }
        Type::Struct(definition) => {
            definition
                .fields
                .iter()
                .for_each(|field| split(format!("{name}.{}", field.name), &field.ty, visit));
        }
        Type::Array(element, length) if matches!(**element, Type::Struct(_) | Type::Sampler(_)) => {
            (0..*length).for_each(|place| split(format!("{name}[{place}]"), element, visit));
        }
        _ => visit(name, ty),
    }
}

impl Leaf {
    /// `None` unless it is a sampler.
    pub fn dimension(&self) -> Option<Dimension> {
        if let Type::Sampler(sampler) = self.ty { Some(dimension(sampler.kind)) } else { None }
    }

    pub fn numbers_parameter(&self, default: Vec<f64>) -> Parameter {
        let scalar = self.ty.element().scalar().unwrap_or(Scalar::Float);
        let kind = ParameterKind::Numbers { scalar, count: self.ty.scalar_count() };
        parameter(self.name.clone(), &self.ty.to_string(), kind, Setting::Numbers(default))
    }
}

pub fn parameter(name: String, type_name: &str, kind: ParameterKind, default: Setting) -> Parameter {
    Parameter {
        name,
        type_name: type_name.to_owned(),
        kind,
        value: default.clone(),
        default,
        group: None,
        documentation: None,
    }
}
