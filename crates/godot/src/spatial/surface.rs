//! Compiles a spatial material for one kind of pass.

use shadeloom_frame::{Attribute, FragmentInput, Interpolation, PipelineBuilder, VertexInput, marks};
use shadeloom_godot_files::MultiMesh;
use shadeloom_ir::{Builder, Detail, Value};
use shadeloom_lang::tree::{Module, Storage};
use shadeloom_lower::{Invocation, Stage};
use shadeloom_source::Result;

use super::modes::{self, Modes};
use super::post;
use super::program::{Inputs, Linker, Prelude, PreludeKind, Program};
use crate::material::Material;

const ATTRIBUTES: [(&str, Attribute, u8); 10] = [
    ("VERTEX", Attribute::Position, 3),
    ("NORMAL", Attribute::Normal, 3),
    ("mesh_tangent", Attribute::Tangent, 4),
    ("COLOR", Attribute::Color, 4),
    ("UV", Attribute::Uv, 2),
    ("UV2", Attribute::Uv2, 2),
    ("CUSTOM0", Attribute::Custom(0), 4),
    ("CUSTOM1", Attribute::Custom(1), 4),
    ("CUSTOM2", Attribute::Custom(2), 4),
    ("CUSTOM3", Attribute::Custom(3), 4),
];
const INTERPOLATED: [&str; 11] = [
    "VERTEX",
    "NORMAL",
    "TANGENT",
    "BINORMAL",
    "COLOR",
    "UV",
    "UV2",
    "POINT_COORD",
    "vertex_diffuse",
    "vertex_specular",
    "paraboloid_distance",
];

/// What a draw is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Opaque,
    /// Opaque and tonemapped at once, straight into the picture.
    Developed,
    Transparent,
    /// The diffuse light alone, for subsurface scattering to blur.
    Scattering,
    Prepass,
    NormalRoughness,
    Shadow,
    /// A sun's shadow, in which casters too near the light are flattened instead of clipped.
    FlattenedShadow,
    ParaboloidShadow,
}

impl Purpose {
    pub fn is_shown(self) -> bool {
        matches!(self, Self::Opaque | Self::Developed | Self::Transparent)
    }

    pub fn is_color(self) -> bool {
        self.is_shown() || self == Self::Scattering
    }

    pub fn is_shadow(self) -> bool {
        matches!(self, Self::Shadow | Self::FlattenedShadow | Self::ParaboloidShadow)
    }
}

/// All that a surface's pipeline depends on, beyond its material, lights and scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub purpose: Purpose,
    pub is_multimesh: bool,
    pub is_faded: bool,
}

impl Variant {
    fn constants(self) -> Inputs {
        let purpose = self.purpose;
        let mut constants = Inputs::default()
            .with("IN_SHADOW_PASS", purpose.is_shadow())
            .with("draws_depth_only", !purpose.is_color())
            .with("depth_alpha_threshold", if purpose.is_shadow() { 0.1 } else { 0.99 })
            .with("flattens_casters", purpose == Purpose::FlattenedShadow)
            .with("draws_paraboloid", purpose == Purpose::ParaboloidShadow)
            .with("is_multimesh", self.is_multimesh);
        if !matches!(purpose, Purpose::Opaque | Purpose::Developed | Purpose::Scattering) {
            constants = constants.with("limits_roughness", false);
        }
        if self.is_faded { constants } else { constants.with("node_alpha", 1.0) }
    }
}

pub struct Surface {
    pub program: Program,
    /// ROUGHNESS as fragment() leaves it, if that is the same everywhere.
    pub roughness: Option<f32>,
}

pub struct Recipe<'a> {
    pub material: &'a Material,
    pub modes: Modes,
    pub variant: Variant,
    /// What is constant about each light.
    pub lights: Vec<&'a Inputs>,
    pub scene_constants: &'a [&'a Inputs],
    pub detail: Detail,
}

impl Recipe<'_> {
    pub fn compile(&self) -> Result<Surface> {
        let own_constants = self.variant.constants();
        let constants = [&[&own_constants], self.scene_constants].concat();
        let linker = Linker::new(Some(self.material), &constants);
        let builders = PipelineBuilder::new(self.detail);

        let mut vertex = linker.prelude(PreludeKind::Surface, &builders.vertex, Stage::Vertex)?;
        let mut user_vertex = linker.user(&builders.vertex, Stage::Vertex)?;
        read_mesh(&mut vertex, &builders.vertex, self.variant.is_multimesh);
        self.run_vertex(&mut vertex, &mut user_vertex)?;
        let clip_position = vertex.get("clip_position");

        let mut fragment = linker.prelude(PreludeKind::Surface, &builders.fragment, Stage::Fragment)?;
        let mut user_fragment = linker.user(&builders.fragment, Stage::Fragment)?;
        for name in INTERPOLATED {
            fragment.set(name, &builders.carry(&vertex.get(name), Interpolation::Perspective));
        }
        carry_varyings(self.module(), &builders, &user_vertex, &mut user_fragment);
        fragment.set("FRONT_FACING", &[FragmentInput::FrontFacing.read(&builders.fragment)]);
        let roughness = self.run_fragment(&mut fragment, &mut user_fragment, &builders.fragment)?;
        let mut outputs = self.shade(&mut fragment, &mut user_fragment, &builders.fragment)?;
        if self.variant.purpose == Purpose::Developed {
            outputs = post::develop(&linker, &builders.fragment, &outputs)?;
        }
        if self.modes.writes_depth {
            outputs.extend(fragment.get("DEPTH"));
        }
        drop((vertex, user_vertex, fragment, user_fragment));
        let pipeline = builders.finish(std::array::from_fn(|place| clip_position[place]), &outputs);
        Ok(Surface { program: linker.finish(pipeline), roughness })
    }

    fn module(&self) -> &Module {
        self.material.module()
    }

    fn lights_vertices(&self) -> bool {
        let is_forced =
            self.scene_constants.iter().any(|inputs| inputs.numbers("mode_vertex_lighting").is_some());
        is_forced || self.module().has_render_mode("vertex_lighting")
    }

    fn for_each_light(
        &self,
        prelude: &mut Prelude<'_>,
        mut work: impl FnMut(&mut Prelude<'_>) -> Result<()>,
    ) -> Result<()> {
        self.lights.iter().enumerate().try_for_each(|(place, shape)| {
            prelude.take_light(place, shape);
            work(prelude)
        })
    }

    /// Whether `vertex()` moves the mesh by other means than `VERTEX`.
    fn places_vertices_by_hand(&self) -> bool {
        let module = self.module();
        module.function_named("vertex").map(|vertex| shadeloom_lower::Usage::of(module, vertex)).is_some_and(
            |usage| {
                ["POSITION", "MODELVIEW_MATRIX", "PROJECTION_MATRIX"]
                    .iter()
                    .any(|name| usage.writes(module, name))
            },
        )
    }

    fn run_vertex(&self, prelude: &mut Prelude<'_>, user: &mut Invocation<'_>) -> Result<()> {
        prelude.mark(marks::TIME, "TIME", 1);
        prelude.call("begin_vertex")?;
        prelude.mark(marks::BASE_NORMAL, "base_normal", 3);
        prelude.run(user, "vertex")?;
        let is_placed_by_hand = self.detail.marks && self.places_vertices_by_hand();
        if self.detail.marks && !is_placed_by_hand {
            prelude.call("find_mesh_position")?;
            prelude.mark(marks::POSITION, "mesh_position", 3);
            prelude.call("follow_mesh_position")?;
        }
        prelude.mark(marks::COLOR, "COLOR", 4);
        prelude.call("enter_view_space")?;
        if is_placed_by_hand {
            prelude.call("find_apparent_position")?;
            prelude.mark(marks::POSITION, "mesh_position", 3);
        }
        prelude.mark(marks::SHADING_POSITION, if is_placed_by_hand { "view_position" } else { "VERTEX" }, 3);
        if self.lights_vertices() {
            self.for_each_light(prelude, |prelude| prelude.call("light_vertex").map(drop))?;
            prelude.call("end_vertex_lights")?;
        }
        prelude.call("end_vertex").map(drop)
    }

    /// Runs as far as the surface's properties, and returns its roughness if that is constant.
    fn run_fragment(
        &self,
        prelude: &mut Prelude<'_>,
        user: &mut Invocation<'_>,
        builder: &Builder,
    ) -> Result<Option<f32>> {
        prelude.mark(marks::TIME, "TIME", 1);
        prelude.call("begin_fragment")?;
        prelude.run(user, "fragment")?;
        for (mark, name, count) in [
            (marks::ALBEDO, "ALBEDO", 3),
            (marks::EMISSION, "EMISSION", 3),
            (marks::ROUGHNESS, "ROUGHNESS", 1),
            (marks::METALLIC, "METALLIC", 1),
            (marks::AMBIENT_OCCLUSION, "AO", 1),
            (marks::ALPHA, "ALPHA", 1),
        ] {
            prelude.mark(mark, name, count);
        }
        prelude.call("end_user_fragment")?;
        if modes::uses(self.module(), "NORMAL_MAP") {
            prelude.mark(marks::NORMAL_MAP, "mapped_normal", 3);
        }
        prelude.call("find_normal")?;
        if self.modes.is_lit {
            prelude.mark(marks::SHADING_NORMAL, "NORMAL", 3);
        }
        let roughness = builder.constant(prelude.get("ROUGHNESS")[0]).map(|bits| f32::from_bits(bits).abs());
        prelude.set("least_roughness", &[builder.float(roughness.unwrap_or(0.0))]);
        Ok(roughness)
    }

    fn shade(
        &self,
        prelude: &mut Prelude<'_>,
        user: &mut Invocation<'_>,
        builder: &Builder,
    ) -> Result<Vec<Value>> {
        if self.variant.purpose == Purpose::NormalRoughness {
            return prelude.call("normal_and_roughness");
        }
        if !self.variant.purpose.is_color() {
            return Ok(vec![builder.float(0.0); 4]);
        }
        if self.modes.is_lit {
            prelude.call("begin_lighting")?;
        }
        if self.lights_vertices() {
            prelude.call("take_vertex_light")?;
            self.for_each_light(prelude, |prelude| prelude.call("shadow_vertex_light").map(drop))?;
        } else if self.modes.has_light_function {
            self.for_each_light(prelude, |prelude| {
                prelude.call("begin_user_light")?;
                prelude.run(user, "light")?;
                prelude.call("end_user_light").map(drop)
            })?;
        } else {
            self.for_each_light(prelude, |prelude| prelude.call("light_pixel").map(drop))?;
        }
        prelude.call(if self.variant.purpose == Purpose::Scattering {
            "diffuse_and_scattering"
        } else {
            "final_color"
        })
    }
}

fn read_mesh(prelude: &mut Prelude<'_>, builder: &Builder, is_multimesh: bool) {
    for (name, attribute, width) in ATTRIBUTES {
        let values: Vec<_> =
            (0..width).map(|part| VertexInput::Attribute(attribute, part).read(builder)).collect();
        prelude.set(name, &values);
    }
    prelude.set("VERTEX_ID", &[VertexInput::VertexIndex.read(builder)]);
    if is_multimesh {
        let floats: Vec<_> =
            (0..MultiMesh::FLOATS as u32).map(|word| VertexInput::Instance(word).read(builder)).collect();
        prelude.set("instance", &floats);
        prelude.set("INSTANCE_ID", &[VertexInput::InstanceIndex.read(builder)]);
    }
}

fn carry_varyings(
    module: &Module,
    builders: &PipelineBuilder,
    vertex: &Invocation<'_>,
    fragment: &mut Invocation<'_>,
) {
    for global in &module.globals {
        if let Storage::Varying { flat } = global.storage {
            let interpolation = if flat { Interpolation::Flat } else { Interpolation::Perspective };
            fragment.set(
                &global.name,
                &builders.carry(&vertex.get(&global.name).unwrap_or_default(), interpolation),
            );
        }
    }
}
