//! Material resources as the passes that draw them.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use shadeloom_godot_files::{Properties, Resource, Value};
use shadeloom_source::{Limit, Result};

use super::standard_material;
use crate::context::Context;
use crate::material::MaterialId;
use crate::spatial::modes::Modes;

pub const PASSES: Limit = Limit::new("materials in a `next_pass` chain", 64);

#[derive(Clone, Copy, Debug)]
pub struct Pass {
    pub material: MaterialId,
    pub modes: Modes,
    pub priority: i64,
}

#[derive(Default)]
pub struct Materials {
    default: Option<Pass>,
    /// By the resource's address, which stays its own while it is held here.
    known: FxHashMap<usize, (Arc<Resource>, Vec<Pass>)>,
}

impl Pass {
    fn new(material: MaterialId, properties: &Properties, context: &Context) -> Result<Self> {
        Ok(Self {
            material,
            modes: Modes::of(&context[material]),
            priority: properties.int("render_priority", 0)?,
        })
    }
}

impl Materials {
    /// What a surface with no material gets.
    pub fn default_pass(&mut self, context: &mut Context) -> Result<Pass> {
        if let Some(pass) = self.default {
            return Ok(pass);
        }
        let no_values = Properties::default();
        let material = context.generated_material(
            "default",
            include_str!("../shaders/default.gdshader"),
            no_values.clone(),
        )?;
        Ok(*self.default.insert(Pass::new(material, &no_values, context)?))
    }

    /// The passes of the material in `slot` and of those that follow it. Like Godot, it stops at one with no shader.
    pub fn passes(&mut self, slot: Option<&Value>, context: &mut Context) -> Result<Vec<Pass>> {
        let mut passes = Vec::new();
        let mut next = slot.map_or(Ok(None), |value| context.files.resolve(value))?;
        while let Some(resource) = next {
            let own = self.own_passes(&resource, context)?;
            if own.is_empty() {
                break;
            }
            passes.extend(own);
            PASSES.check(passes.len()).map_err(|refusal| refusal.at(resource.location.clone()))?;
            next = context.files.resource(&resource, "next_pass")?;
        }
        Ok(passes)
    }

    fn own_passes(&mut self, resource: &Arc<Resource>, context: &mut Context) -> Result<Vec<Pass>> {
        let address = Arc::as_ptr(resource).addr();
        if let Some((_, passes)) = self.known.get(&address) {
            return Ok(passes.clone());
        }
        let mut passes = Vec::new();
        match &*resource.class {
            "ShaderMaterial" => {
                let material = shader_material(resource, "spatial", context)?;
                passes.extend(material.map(|material| Pass::new(material, resource, context)).transpose()?);
            }
            "StandardMaterial3D" | "ORMMaterial3D" => {
                for properties in standard_material::with_stencil_effect(resource)? {
                    passes.push(Pass::new(
                        standard_material::load(&resource.class, &properties, context)?,
                        &properties,
                        context,
                    )?);
                }
            }
            "PlaceholderMaterial" => {}
            other => return Err(resource.error(format!("a mesh cannot be drawn with a {other}")).into()),
        }
        self.known.insert(address, (resource.clone(), passes.clone()));
        Ok(passes)
    }
}

/// Fails unless its shader, if it has one, is of the type `wanted`.
pub fn shader_material(
    resource: &Arc<Resource>,
    wanted: &str,
    context: &mut Context,
) -> Result<Option<MaterialId>> {
    let material = context.shader_material(resource)?;
    match material.and_then(|material| context[material].module().shader_type.as_deref()) {
        Some(found) if found != wanted => Err(resource
            .error(format!("a `{wanted}` shader is needed here, but this material's is `{found}`"))
            .into()),
        _ => Ok(material),
    }
}
