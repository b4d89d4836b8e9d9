//! Runs a material's three stages inside Godot 2's own vertex and fragment programs.

use shadeloom_frame::{
    Attribute, FragmentInput, Interpolation, Pipeline, PipelineBuilder, VertexInput, marks, srgb,
};
use shadeloom_ir::{Bool, Builder, Float, Value, Vector};
use shadeloom_lang::godot2::MAIN;
use shadeloom_lang::tree::{Global, Module, Name, Storage, Type};
use shadeloom_lower::{Invocation, Stage, Usage, ir_types, settings_to_words};
use shadeloom_scene::{Options, UniformLayout, preview};
use shadeloom_source::Diagnostic;

use crate::material::Material;
use crate::uniforms::Uniforms;

type Result<T> = std::result::Result<T, Diagnostic>;

pub const BACKGROUND: [f32; 3] = [0.3; 3];
const AMBIENT: f32 = 0.15;
const TOWARDS_SUN: [f32; 4] = [0.36, 0.8, 0.48, 0.0];
/// The least alpha that the depth pre-pass keeps.
const NEARLY_OPAQUE: f32 = 0.99;
const VARYINGS: [&str; 10] =
    ["VERTEX", "POSITION", "NORMAL", "TANGENT", "BINORMAL", "UV", "UV2", "COLOR", "VAR1", "VAR2"];

/// Matrices go row by row.
#[derive(PartialEq)]
pub enum Uniform {
    Time,
    Size,
    View,
    InverseView,
    Projection,
    Material(Name, Type),
}

pub struct Compiler<'a> {
    pub material: &'a Material,
    pub uniforms: &'a Uniforms,
    pub options: &'a Options,
    pub layout: &'a UniformLayout<Uniform>,
}

/// The built-in variables of a stage.
struct Variables<'b> {
    builder: &'b Builder,
    values: Vec<(&'static str, Vec<Value>)>,
}

impl<'b> Variables<'b> {
    fn get(&self, name: &str) -> Option<&Vec<Value>> {
        self.values.iter().find(|(known, _)| *known == name).map(|(_, values)| values)
    }

    fn vector<const N: usize>(&self, name: &str) -> Vector<'b, N> {
        Vector::new(self.builder, self.get(name).expect("the stage has this variable"))
    }
}

fn uses(module: &Module, variable: &str) -> bool {
    module.global_named(variable).is_some()
}

/// `matrix` times a point, where `w` is 1, or a direction.
fn transform<'b>(matrix: &[Value], Vector([x, y, z]): Vector<'b, 3>, w: f32) -> Vector<'b, 4> {
    Vector([x, y, z, Float::constant(x.builder, w)]).times_rows(matrix)
}

fn xyz(Vector([x, y, z, _]): Vector<'_, 4>) -> Vector<'_, 3> {
    Vector([x, y, z])
}

fn columns(rows: &[Value]) -> Vec<Value> {
    (0..16).map(|place| rows[place % 4 * 4 + place / 4]).collect()
}

impl Compiler<'_> {
    pub fn compile(&self, is_pre_pass: bool) -> Result<Pipeline> {
        let builders = PipelineBuilder::new(self.options.detail);
        let (vertex, fragment) = (&builders.vertex, &builders.fragment);
        let placed = self.run_vertex(vertex)?;
        let carry = |name| {
            (name, builders.carry(placed.get(name).expect("the stage sets it"), Interpolation::Perspective))
        };
        let color = self.run_fragment(Variables { builder: fragment, values: VARYINGS.map(carry).into() })?;
        if is_pre_pass {
            fragment.discard_if(color[3].less(NEARLY_OPAQUE).value);
        }
        let Vector([x, y, z, w]) = placed.vector::<4>("POSITION");
        let (clip, color) = (Vector([x, y, (z + w) * 0.5, w]).values(), color.values());
        Ok(builders.finish(clip, &color))
    }

    /// Runs a stage's code, and leaves in `variables` what it makes of them.
    fn run(&self, module: &Module, stage: Stage, variables: &mut Variables<'_>) -> Result<()> {
        let builder = variables.builder;
        let mut bind = |global: &Global| {
            Ok(match global.storage {
                Storage::Uniform(_) => Some(self.uniform(builder, global)),
                _ => variables.get(&global.name).cloned(),
            })
        };
        // Nothing but the background is ever behind the mesh.
        let screen = |_, _: &[Vec<Value>]| Ok(Vector::constant(builder, BACKGROUND).values().into());
        let mut invocation = Invocation::new(module, builder, stage, &mut bind)?.with_host(screen);
        if let Some(main) = module.function_named(MAIN) {
            invocation.call(main, &mut [])?;
        }
        for (name, values) in &mut variables.values {
            if let Some(changed) = invocation.get(name).filter(|changed| changed.len() == values.len()) {
                *values = changed;
            }
        }
        Ok(())
    }

    fn uniform(&self, builder: &Builder, Global { name, ty, .. }: &Global) -> Vec<Value> {
        if matches!(ty, Type::Sampler(_)) {
            vec![builder.int(self.uniforms.slot(name) as i32)]
        } else if self.options.live_parameters {
            self.layout.read(builder, Uniform::Material(name.clone(), ty.clone()), &ir_types(ty))
        } else {
            let words = settings_to_words(ty, &self.uniforms.numbers(name));
            ir_types(ty).into_iter().zip(words).map(|(ty, word)| builder.bits(ty, word)).collect()
        }
    }

    fn time(&self, builder: &Builder) -> (&'static str, Vec<Value>) {
        ("TIME", builder.mark(marks::TIME, &self.layout.floats(builder, Uniform::Time, 1)))
    }

    fn run_vertex<'b>(&self, builder: &'b Builder) -> Result<Variables<'b>> {
        let [view, projection] =
            [Uniform::View, Uniform::Projection].map(|matrix| self.layout.floats(builder, matrix, 16));
        let attribute =
            |attribute| Vector::<4>::new(builder, &VertexInput::attribute::<4>(builder, attribute));
        let [position, normal, tangent] =
            [Attribute::Position, Attribute::Normal, Attribute::Tangent].map(attribute);
        let [view_normal, view_tangent] =
            [normal, tangent].map(|way| xyz(transform(&view, xyz(way), 0.0)).normalize());
        let identity = glam::Mat4::IDENTITY.to_cols_array().map(|number| builder.float(number));
        let values = vec![
            self.time(builder),
            ("SRC_VERTEX", xyz(position).values().into()),
            ("SRC_NORMAL", xyz(normal).values().into()),
            ("SRC_TANGENT", xyz(tangent).values().into()),
            ("SRC_BINORMALF", vec![tangent[3].value]),
            ("VERTEX", xyz(position.times_rows(&view)).values().into()),
            ("NORMAL", view_normal.values().into()),
            ("TANGENT", view_tangent.values().into()),
            ("BINORMAL", (view_normal.cross(view_tangent) * tangent[3]).normalize().values().into()),
            ("UV", attribute(Attribute::Uv).values()[..2].into()),
            ("UV2", attribute(Attribute::Uv2).values()[..2].into()),
            ("COLOR", attribute(Attribute::Color).values().into()),
            ("SPEC_EXP", vec![builder.float(40.0)]),
            ("INSTANCE_ID", vec![builder.float(0.0)]),
            ("WORLD_MATRIX", identity.into()),
            ("INV_CAMERA_MATRIX", columns(&view)),
            ("MODELVIEW_MATRIX", columns(&view)),
            ("PROJECTION_MATRIX", columns(&projection)),
        ];
        let unset = ["POSITION", "VAR1", "VAR2"]
            .map(|name| (name, vec![builder.unset(shadeloom_ir::Type::Float); 4]));
        let mut variables = Variables { builder, values: [values, unset.into()].concat() };
        let module = &self.material.vertex;
        self.run(module, Stage::Vertex, &mut variables)?;

        let placed = variables.vector::<3>("VERTEX");
        if !module.function_named(MAIN).is_some_and(|main| Usage::of(module, main).writes(module, "POSITION"))
        {
            variables.values.insert(0, ("POSITION", transform(&projection, placed, 1.0).values().into()));
        }
        builder.mark(
            marks::POSITION,
            &xyz(transform(&self.layout.floats(builder, Uniform::InverseView, 16), placed, 1.0)).values(),
        );
        builder.mark(marks::SHADING_POSITION, &placed.values());
        builder.mark(marks::BASE_NORMAL, &view_normal.values());
        builder.mark(marks::COLOR, &variables.vector::<4>("COLOR").values());
        Ok(variables)
    }

    fn run_fragment<'b>(&self, mut variables: Variables<'b>) -> Result<Vector<'b, 4>> {
        let builder = variables.builder;
        let side = Bool::new(builder, FragmentInput::FrontFacing.read(builder)).select(1.0, -1.0);
        let frame = ["TANGENT", "BINORMAL", "NORMAL"].map(|name| (name, variables.vector::<3>(name)));
        let ([x, y], size) = (
            preview::pixel(builder),
            Vector::<2>::new(builder, &self.layout.floats(builder, Uniform::Size, 2)),
        );
        let constants =
            |name, numbers: &[f32]| (name, numbers.iter().map(|&number| builder.float(number)).collect());
        let own = [
            self.time(builder),
            ("SCREEN_UV", vec![(x / size[0]).value, (1.0 - y / size[1]).value]),
            ("INV_CAMERA_MATRIX", columns(&self.layout.floats(builder, Uniform::View, 16))),
            ("DISCARD", vec![builder.bool(false)]),
            constants("DIFFUSE", &[0.9; 3]),
            constants("DIFFUSE_ALPHA", &[0.9, 0.9, 0.9, 1.0]),
            constants("SPECULAR", &[0.0; 3]),
            constants("EMISSION", &[0.0; 3]),
            constants("NORMALMAP", &[0.0; 3]),
            constants("NORMALMAP_DEPTH", &[1.0]),
            constants("SPEC_EXP", &[1.0]),
            constants("SHADE_PARAM", &[0.0]),
        ];
        let facing = frame.map(|(name, axis)| (name, (axis.normalize() * side).values().into()));
        variables.values.splice(0..0, facing.into_iter().chain(own));
        self.run(&self.material.fragment, Stage::Fragment, &mut variables)?;
        builder.discard_if(variables.get("DISCARD").expect("it was set above")[0]);

        let mut normal = variables.vector::<3>("NORMAL");
        if uses(&self.material.fragment, "NORMALMAP") {
            let map = Vector::<3>::new(
                builder,
                &builder.mark(marks::NORMAL_MAP, &variables.vector::<3>("NORMALMAP").values()),
            );
            let [tangent, binormal, plain] = frame.map(|(_, axis)| axis);
            let (bent, depth) = (
                tangent * map[0] + binormal * map[1] + plain * map[2],
                variables.vector::<1>("NORMALMAP_DEPTH")[0],
            );
            normal = plain.zip(bent, |plain, bent| plain.mix(bent, depth)).normalize() * side;
        }
        let normal = Vector::new(builder, &builder.mark(marks::SHADING_NORMAL, &normal.values()));
        let has_alpha = uses(&self.material.fragment, "DIFFUSE_ALPHA");
        let diffuse = variables.vector::<3>(if has_alpha { "DIFFUSE_ALPHA" } else { "DIFFUSE" });
        let (alpha, emission) =
            (variables.vector::<4>("DIFFUSE_ALPHA")[3], variables.vector::<3>("EMISSION"));
        builder.mark(marks::ALBEDO, &diffuse.map(srgb::decode).values());
        builder.mark(marks::EMISSION, &emission.map(srgb::decode).values());
        builder.mark(marks::ALPHA, &[alpha.value]);

        let lit = if self.material.is_unshaded { diffuse } else { self.light(&variables, diffuse, normal)? };
        let Vector([red, green, blue]) = lit + emission;
        Ok(Vector([
            red,
            green,
            blue,
            if self.material.state.blend.is_some() { alpha } else { Float::constant(builder, 1.0) },
        ]))
    }

    /// Ambient light, and the sun by the light code or else by Lambert's and Blinn's terms.
    fn light<'b>(
        &self,
        surface: &Variables<'b>,
        diffuse: Vector<'b, 3>,
        normal: Vector<'b, 3>,
    ) -> Result<Vector<'b, 3>> {
        let builder = surface.builder;
        let specular = surface.vector::<3>("SPECULAR");
        let ambient = diffuse * if self.options.no_environment { 0.0 } else { AMBIENT };
        if self.options.no_sun {
            return Ok(ambient);
        }
        let to_light = xyz(Vector::constant(builder, TOWARDS_SUN).times_rows(&self.layout.floats(
            builder,
            Uniform::View,
            16,
        )));
        let (to_eye, exponent) =
            (surface.vector::<3>("VERTEX").normalize() * -1.0, surface.vector::<1>("SPEC_EXP"));
        if !uses(&self.material.light, "LIGHT") {
            let facing = normal.dot(to_light);
            let highlight = normal.dot((to_light + to_eye).normalize()).max(0.0).pow(exponent[0]);
            return Ok(ambient
                + diffuse * facing.max(0.0)
                + specular * facing.greater(0.0).select(highlight, 0.0));
        }
        let [white, black] = [[1.0; 3], [0.0; 3]].map(|color| Vector::constant(builder, color));
        let vectors = [
            ("NORMAL", normal),
            ("LIGHT_DIR", to_light),
            ("EYE_VEC", to_eye),
            ("LIGHT_DIFFUSE", white),
            ("LIGHT_SPECULAR", white),
            ("DIFFUSE", diffuse),
            ("SPECULAR", specular),
            ("LIGHT", black),
        ];
        let floats = [
            ("SPECULAR_EXP", exponent),
            ("SHADE_PARAM", surface.vector("SHADE_PARAM")),
            ("TIME", surface.vector("TIME")),
        ];
        let values = vectors.map(|(name, vector)| (name, vector.values().into())).into_iter();
        let mut variables = Variables {
            builder,
            values: values.chain(floats.map(|(name, float)| (name, float.values().into()))).collect(),
        };
        self.run(&self.material.light, Stage::Fragment, &mut variables)?;
        Ok(ambient + variables.vector("LIGHT"))
    }
}
