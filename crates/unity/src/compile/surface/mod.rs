//! Surface shaders: the forward pass that Unity would generate around their functions.

mod lighting;
mod vertex;

use shadeloom_frame::marks;
use shadeloom_ir::{Builder, Float, Value, Vector};
use shadeloom_lang::tree::{FunctionId, Module, Scalar, Type};
use shadeloom_lower::{Invocation, Stage, ir_types};
use shadeloom_scene::Options;
use shadeloom_source::Diagnostic;

use super::inputs::Inputs;
use super::record::{Record, floats};
use super::semantics::Semantic;
use super::{Compiler, Outputs, Result, Stages, function, mark_color};
use crate::pragmas::{Surface, Transparency};
use vertex::Point;

#[derive(Clone, Copy)]
struct Driver<'a> {
    stages: Stages<'a>,
    module: &'a Module,
    surface: &'a Surface,
    function: FunctionId,
}

pub fn run(stages: Stages<'_>, module: &Module, surface: &Surface) -> Result<Outputs> {
    let driver = Driver { stages, module, surface, function: function(module, &surface.function)? };
    let is_struct = |place| matches!(driver.parameter_type(driver.function, place), Type::Struct(_));
    if module[driver.function].parameters.len() != 2 || !is_struct(0) || !is_struct(1) {
        return Err(driver.wrong_form(driver.function, "(Input IN, inout SurfaceOutput o)"));
    }
    let (clip, point) = driver.run_vertex()?;
    Ok(Outputs { clip, color: driver.run_fragment(&point)?.values(), depth: None })
}

impl<'a> Driver<'a> {
    fn parameter_type(&self, function: FunctionId, place: usize) -> &'a Type {
        &self.module[function].locals[place].ty
    }

    fn parameter_types(&self, function: FunctionId) -> Vec<&'a Type> {
        (0..self.module[function].parameters.len())
            .map(|place| self.parameter_type(function, place))
            .collect()
    }

    fn wrong_form(&self, id: FunctionId, parameters: &str) -> Diagnostic {
        let function = &self.module[id];
        let message =
            format!("for its place in `#pragma surface`, `{}` must take {parameters}", function.name);
        Diagnostic::error("surface-function", message).at(self.module.location(function.span))
    }

    /// Calls a function on `arguments` fitted to its parameters, and returns its result and them.
    fn call(
        &self,
        invocation: &mut Invocation<'_>,
        id: FunctionId,
        arguments: &[&[Value]],
    ) -> Result<(Vec<Value>, Vec<Vec<Value>>)> {
        let builder = &self.stages.builders.fragment;
        let fitted = |(ty, values): (_, &&[Value])| Record::new(builder, ty, values).values;
        let mut arguments: Vec<_> = self.parameter_types(id).into_iter().zip(arguments).map(fitted).collect();
        Ok((invocation.call(id, &mut arguments)?, arguments))
    }

    fn run_fragment(&self, point: &Point<'a>) -> Result<Vector<'a, 4>> {
        let builder = &self.stages.builders.fragment;
        let mut invocation = self.stages.inputs.invocation(self.module, builder, Stage::Fragment)?;
        let is_bumped = self.writes_normal()?;
        let input = self.input(point, is_bumped);
        let mut output = Record::new(builder, self.parameter_type(self.function, 1), &[]);
        output.set("Occlusion", &[builder.float(1.0)]);
        output.set(
            "Normal",
            &if is_bumped { Vector::constant(builder, [0.0, 0.0, 1.0]) } else { point.normal }.values(),
        );
        output.values =
            self.call(&mut invocation, self.function, &[&input.values, &output.values])?.1.remove(1);

        if let Some(cutoff) = self.surface.named("alphatest") {
            let cutoff = self.stages.inputs.material(builder, &cutoff.name, &Type::Scalar(Scalar::Float));
            builder.discard_if(output.vector::<2>("Alpha")[0].less(Float::new(builder, cutoff[0])).value);
        }
        let mut normal = point.normal;
        if is_bumped {
            let local = Vector::<3>::new(
                builder,
                &builder.mark(marks::NORMAL_MAP, &output.vector::<3>("Normal").values()),
            );
            normal =
                (point.tangent * local[0] + point.binormal * local[1] + point.normal * local[2]).normalize();
        }
        output.set("Normal", &builder.mark(marks::SHADING_NORMAL, &normal.values()));
        self.mark_material(&output);

        let mut color =
            self.light(&mut invocation, point, &output)? + extended(output.vector("Emission"), 0.0);
        if let Some(named) = self.surface.named("finalcolor") {
            let id = function(self.module, &named)?;
            if self.module[id].parameters.len() != 3 {
                return Err(self.wrong_form(id, "(Input IN, SurfaceOutput o, inout fixed4 color)"));
            }
            color = floats(
                builder,
                &self.call(&mut invocation, id, &[&input.values, &output.values, &color.values()])?.1[2],
            );
        }
        if !self.keeps_alpha() {
            color.0[3] = Float::constant(builder, 1.0);
        }
        Ok(color)
    }

    fn keeps_alpha(&self) -> bool {
        self.surface.transparency() != Transparency::Opaque || self.surface.has("keepalpha")
    }

    /// Whether the surface function can change `Normal`, which puts it in tangent space. It is run
    /// apart to see, with nothing known of its inputs.
    fn writes_normal(&self) -> Result<bool> {
        let options = Options { live_parameters: true, ..Options::default() };
        let (builder, inputs) = (
            Builder::default(),
            Inputs::new(Compiler { options: &options, ..self.stages.inputs.compiler() }),
        );
        let mut slots = 0..;
        let mut unknown = |ty| -> Vec<_> {
            ir_types(ty).into_iter().zip(&mut slots).map(|(ty, slot)| builder.input(slot, ty)).collect()
        };
        let mut arguments: Vec<_> =
            self.parameter_types(self.function).into_iter().map(&mut unknown).collect();
        let normal = |output: &[Value]| {
            Record::new(&builder, self.parameter_type(self.function, 1), output)
                .vector::<3>("Normal")
                .values()
        };
        let before = normal(&arguments[1]);
        inputs.invocation(self.module, &builder, Stage::Fragment)?.call(self.function, &mut arguments)?;
        Ok(normal(&arguments[1]) != before)
    }

    /// The `Input` struct: the vertex function's own values, and those that Unity fills in by name.
    fn input(&self, point: &Point<'a>, is_bumped: bool) -> Record<'a> {
        let builder = &self.stages.builders.fragment;
        let mut input = Record::new(builder, self.parameter_type(self.function, 0), &point.custom);
        let frame = [point.tangent, point.binormal, point.normal];
        let in_frame =
            |way: Vector<'a, 3>| if is_bumped { Vector(frame.map(|axis| axis.dot(way))) } else { way };
        let away = point.to_eye * -1.0;
        let mirrored = if is_bumped { away } else { away - point.normal * (2.0 * away.dot(point.normal)) };
        input.set("worldPos", &point.position.values());
        input.set("worldNormal", &point.normal.values());
        input.set("worldRefl", &mirrored.values());
        input.set("viewDir", &in_frame(point.to_eye).values());
        input.set("screenPos", &point.screen_position.values());
        for row in (0..3).filter(|_| is_bumped) {
            input.set(&format!("internalSurfaceTtoW{row}"), &frame.map(|axis| axis[row].value));
        }
        for field in input.fields() {
            let semantic = field.semantic.as_deref().map(Semantic::new);
            let given = self.texture_coordinates(point, &field.name).or_else(|| match semantic? {
                semantic if semantic.key() == ("COLOR", 0) => Some(point.color.values().into()),
                semantic => semantic.fragment_input(self.stages),
            });
            given.inspect(|values| input.set(&field.name, values));
        }
        input
    }

    /// For a field such as `uv_MainTex` or `uv2_Detail`.
    fn texture_coordinates(&self, point: &Point<'a>, field: &str) -> Option<Vec<Value>> {
        let builder = &self.stages.builders.fragment;
        let (set, texture) = ["uv2", "uv3", "uv4", "uv"]
            .iter()
            .zip([1, 2, 3, 0])
            .find_map(|(prefix, set)| Some((set, field.strip_prefix(prefix)?)))?;
        if !texture.starts_with('_') && self.stages.inputs.compiler().material.get(texture).is_none() {
            return None;
        }
        let tiling =
            self.stages.inputs.material(builder, &format!("{texture}_ST"), &Type::Vector(Scalar::Float, 4));
        Some(
            (point.uvs[set] * Vector::new(builder, &tiling) + Vector::new(builder, &tiling[2..]))
                .values()
                .into(),
        )
    }

    fn mark_material(&self, output: &Record<'a>) {
        let builder = &self.stages.builders.fragment;
        mark_color(builder, marks::ALBEDO, &output.vector::<3>("Albedo").values());
        mark_color(builder, marks::EMISSION, &output.vector::<3>("Emission").values());
        let has_alpha = self.keeps_alpha() || self.surface.named("alphatest").is_some();
        let plain = [
            (marks::METALLIC, "Metallic"),
            (marks::AMBIENT_OCCLUSION, "Occlusion"),
            (marks::ROUGHNESS, "Smoothness"),
        ];
        for (mark, field) in plain.into_iter().chain(has_alpha.then_some((marks::ALPHA, "Alpha"))) {
            if let Some(values) = output.get(field) {
                let value = floats::<2>(builder, values)[0];
                builder.mark(mark, &[if mark == marks::ROUGHNESS { 1.0 - value } else { value }.value]);
            }
        }
    }
}

fn extended(Vector([x, y, z]): Vector<'_, 3>, last: f32) -> Vector<'_, 4> {
    Vector([x, y, z, Float::constant(x.builder, last)])
}
