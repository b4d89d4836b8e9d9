//! Turns the parts of instances into draws, keeping their pipelines from frame to frame.

use std::collections::hash_map::Entry;

use glam::Mat4;
use rustc_hash::FxHashMap;
use shadeloom_frame::{Attribute, Draw, Geometry, State};
use shadeloom_ir::Detail;
use shadeloom_source::{Limit, Result};

use super::light::Lit;
use super::load::{Instance, Part, Pass};
use super::modes;
use super::program::{Bits, Feed, Inputs};
use super::surface::{Purpose, Recipe, Surface, Variant};
use crate::context::Context;
use crate::material::MaterialId;

pub const LIGHTS: Limit = Limit::new("lights on one surface", 256);

#[derive(PartialEq, Eq, Hash)]
struct SurfaceKey {
    material: MaterialId,
    variant: Variant,
    /// The bits of each light's shape.
    lights: Vec<Bits>,
}

/// One part of an instance that this frame shows.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub instance: &'a Instance,
    pub part: &'a Part,
    pub alpha: f32,
}

/// Compiled surfaces, each with the revision of its material.
#[derive(Default)]
pub struct Surfaces(FxHashMap<SurfaceKey, (u32, Surface)>);

pub struct Painter<'a> {
    pub context: &'a Context,
    pub surfaces: &'a mut Surfaces,
    /// What never changes in this scene.
    pub constants: &'a [&'a Inputs],
    /// What is the same in every pass of this frame.
    pub frame: &'a Inputs,
    pub default_material: Pass,
}

/// Where a draw is seen from, and what for.
#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    pub purpose: Purpose,
    pub inputs: &'a Inputs,
    pub reverses_culling: bool,
}

impl Painter<'_> {
    pub fn draw(
        &mut self,
        item: Item<'_>,
        viewpoint: Viewpoint<'_>,
        lights: &[Lit<'_>],
        state: State,
    ) -> Result<Draw> {
        let Item { instance, part, alpha } = item;
        let (context, constants, frame) = (self.context, self.constants, self.frame);
        let pass = self.pass_for(item, viewpoint.purpose);
        let lights = lights_on(item, viewpoint.purpose, lights)?;
        let has_custom = [0, 1, 2, 3].map(|number| part.mesh.stream(Attribute::Custom(number)).is_some());
        let own = Inputs::default()
            .with("node_transform", Mat4::from(instance.to_world))
            .with("node_normal_transform", instance.normal_transform())
            .with("node_alpha", alpha)
            .with("has_custom", has_custom);
        let feed = Feed {
            inputs: &[&[&own, viewpoint.inputs, frame], constants].concat(),
            lights: &lights.iter().map(|lit| &lit.values).collect::<Vec<_>>(),
            material: Some(&context[pass.material]),
            node: Some(&instance.properties),
        };
        let geometry = match &instance.copies {
            Some(copies) => Geometry::Mesh { mesh: part.mesh.clone(), instances: copies.clone() },
            None => part.mesh.clone().into(),
        };
        let is_reversed = instance.is_mirrored() != viewpoint.reverses_culling;
        Ok(Draw {
            state: if is_reversed { modes::reversed(state) } else { state },
            subject: viewpoint.purpose.is_shown().then(|| instance.subject.clone()),
            ..self.surface(item, viewpoint.purpose, &lights)?.program.draw(geometry, feed)
        })
    }

    /// The item's roughness, if it is the same everywhere.
    pub fn roughness(&mut self, item: Item<'_>, purpose: Purpose, lights: &[Lit<'_>]) -> Result<Option<f32>> {
        Ok(self.surface(item, purpose, &lights_on(item, purpose, lights)?)?.roughness)
    }

    fn pass_for(&self, item: Item<'_>, purpose: Purpose) -> Pass {
        let is_depth_only = !purpose.is_color() && purpose != Purpose::NormalRoughness;
        if is_depth_only && item.part.pass.modes.has_plain_depth {
            self.default_material
        } else {
            item.part.pass
        }
    }

    fn surface(&mut self, item: Item<'_>, purpose: Purpose, lights: &[&Lit<'_>]) -> Result<&Surface> {
        let pass = self.pass_for(item, purpose);
        let material = &self.context[pass.material];
        let variant =
            Variant { purpose, is_multimesh: item.instance.copies.is_some(), is_faded: item.alpha < 1.0 };
        let key = SurfaceKey {
            material: pass.material,
            variant,
            lights: lights.iter().map(|lit| lit.shape.bits()).collect(),
        };
        let revision = material.revision();
        let entry = match self.surfaces.0.entry(key) {
            Entry::Occupied(known) if known.get().0 == revision => known,
            stale => {
                let recipe = Recipe {
                    material,
                    modes: pass.modes,
                    variant,
                    lights: lights.iter().map(|lit| &lit.shape).collect(),
                    scene_constants: self.constants,
                    detail: if purpose.is_shown() { self.context.options.detail } else { Detail::default() },
                };
                stale.insert_entry((revision, recipe.compile()?))
            }
        };
        Ok(&entry.into_mut().1)
    }
}

fn lights_on<'a, 'b>(item: Item<'_>, purpose: Purpose, lights: &'a [Lit<'b>]) -> Result<Vec<&'a Lit<'b>>> {
    let modes = item.part.pass.modes;
    if !purpose.is_color() || !modes.is_lit {
        return Ok(Vec::new());
    }
    let may_be_anywhere = modes.is_displaced || modes.has_light_function;
    let is_on = |lit: &&Lit<'_>| {
        lit.light.layers & item.instance.layers != 0
            && (may_be_anywhere || lit.light.reaches(item.instance.extent))
    };
    let found: Vec<_> = lights.iter().filter(is_on).collect();
    LIGHTS.check(found.len()).map_err(|refusal| refusal.at(item.instance.subject.location.clone()))?;
    Ok(found)
}
