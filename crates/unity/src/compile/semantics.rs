//! HLSL's semantics: what each parameter and field of a stage's function stands for.

use shadeloom_frame::{Attribute, FragmentInput, VertexInput};
use shadeloom_ir::{Bool, Builder, Float, Value, Vector};
use shadeloom_lang::tree::{Direction, FunctionId, Module, Name, Span, Type};
use shadeloom_lower::Invocation;
use shadeloom_source::Diagnostic;

use super::record::fit;
use super::{Result, Stages};

/// In upper case, with its number apart: `TEXCOORD` and 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Semantic {
    name: String,
    number: u32,
}

/// A scalar or vector that has a semantic of its own.
pub struct Port {
    pub semantic: Semantic,
    pub ty: Type,
    pub is_flat: bool,
}

impl Semantic {
    pub fn new(text: &str) -> Self {
        let name = text.trim_end_matches(|digit: char| digit.is_ascii_digit());
        Self { name: name.to_uppercase(), number: text[name.len()..].parse().unwrap_or(0) }
    }

    pub fn key(&self) -> (&str, u32) {
        (&self.name, self.number)
    }

    pub fn is_position(&self) -> bool {
        matches!(self.key(), ("SV_POSITION" | "POSITION", 0))
    }

    /// What a vertex program reads under it.
    pub fn vertex_input(&self, vertex: &Builder) -> Vec<Value> {
        let attribute = match self.key() {
            _ if self.is_position() => Attribute::Position,
            ("NORMAL", 0) => Attribute::Normal,
            ("TANGENT", 0) => Attribute::Tangent,
            ("COLOR", 0) => Attribute::Color,
            ("TEXCOORD", 0) => Attribute::Uv,
            ("TEXCOORD", _) => Attribute::Uv2,
            ("SV_VERTEXID", _) => return vec![VertexInput::VertexIndex.read(vertex)],
            _ => return Vec::new(),
        };
        VertexInput::attribute::<4>(vertex, attribute).into()
    }

    /// What a fragment program reads under it, if the rasteriser gives it.
    pub fn fragment_input(&self, stages: Stages<'_>) -> Option<Vec<Value>> {
        let fragment = &stages.builders.fragment;
        let is_front = || Bool::new(fragment, FragmentInput::FrontFacing.read(fragment));
        Some(match self.key().0 {
            "VFACE" | "FACE" => vec![is_front().select(1.0, -1.0).value],
            "SV_ISFRONTFACE" => vec![is_front().value],
            name if self.is_position() || matches!(name, "VPOS" | "WPOS") => {
                let [x, y, depth, inverse_w] =
                    [FragmentInput::X, FragmentInput::Y, FragmentInput::Depth, FragmentInput::InverseW]
                        .map(|input| Float::new(fragment, input.read(fragment)));
                let height = stages.inputs.vector::<2>(fragment, "_ScreenParams")[1];
                Vector([x, height - y, depth, 1.0 / inverse_w]).values().into()
            }
            _ => return None,
        })
    }
}

/// A parameter, field or result.
#[derive(Clone, Copy)]
pub struct Declared<'m> {
    pub name: &'m str,
    pub ty: &'m Type,
    pub semantic: Option<&'m Name>,
    pub span: Span,
}

impl<'m> Declared<'m> {
    pub fn parameter(module: &'m Module, function: FunctionId, place: usize) -> Self {
        let (local, parameter) = (&module[function].locals[place], &module[function].parameters[place]);
        Self { name: &local.name, ty: &local.ty, semantic: parameter.semantic.as_ref(), span: local.span }
    }

    /// Its ports, in the order of its scalars. The rows of a matrix or array count up from its semantic.
    pub fn ports(self, module: &Module, is_flat: bool) -> Result<Vec<Port>> {
        let row = match self.ty {
            Type::Void => return Ok(Vec::new()),
            Type::Struct(definition) => {
                let of_fields = definition.fields.iter().map(|field| {
                    let semantic = field.semantic.as_ref().or(self.semantic);
                    Declared { name: &field.name, ty: &field.ty, semantic, span: field.span }
                        .ports(module, is_flat || field.flat)
                });
                return Ok(of_fields.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect());
            }
            Type::Array(element, _) => (**element).clone(),
            Type::Matrix { rows, .. } => Type::Vector(shadeloom_lang::tree::Scalar::Float, *rows),
            ty => ty.clone(),
        };
        let first = Semantic::new(self.semantic.ok_or_else(|| {
            let message = format!(
                "`{}` passes between stages, so it needs a semantic such as `: TEXCOORD0` or `: SV_Target`",
                self.name
            );
            Diagnostic::error("missing-semantic", message).at(module.location(self.span))
        })?);
        let port = |step| {
            let semantic = Semantic { number: first.number.saturating_add(step as u32), ..first.clone() };
            Port { semantic, ty: row.clone(), is_flat }
        };
        Ok((0..self.ty.scalar_count() / row.scalar_count().max(1)).map(port).collect())
    }

    /// Its value, from what `read` gives for each port.
    pub fn gather(
        self,
        module: &Module,
        builder: &Builder,
        read: impl Fn(&Port) -> Vec<Value>,
    ) -> Result<Vec<Value>> {
        Ok(self.ports(module, false)?.iter().flat_map(|port| fit(builder, &read(port), &port.ty)).collect())
    }
}

/// Runs a stage's function on what `read` gives, and returns its outputs.
pub fn run_stage(
    invocation: &mut Invocation<'_>,
    module: &Module,
    builder: &Builder,
    id: FunctionId,
    read: impl Fn(&Port) -> Vec<Value>,
) -> Result<Vec<(Port, Vec<Value>)>> {
    let function = &module[id];
    let parameters = || {
        function
            .parameters
            .iter()
            .enumerate()
            .map(|(place, parameter)| (parameter.direction, Declared::parameter(module, id, place)))
    };
    let argument = |(direction, declared): (_, Declared<'_>)| match direction {
        Direction::Out => Ok(Vec::new()),
        _ => declared.gather(module, builder, &read),
    };
    let mut arguments = parameters().map(argument).collect::<Result<Vec<_>>>()?;
    let returned = invocation.call(id, &mut arguments)?;

    let semantic = function.result_semantic.as_ref();
    let result = Declared { name: &function.name, ty: &function.result, semantic, span: function.span };
    let written = parameters().zip(arguments).filter(|((direction, _), _)| *direction != Direction::In);
    let mut outputs = Vec::new();
    for (declared, values) in
        written.map(|((_, declared), values)| (declared, values)).chain([(result, returned)])
    {
        let mut rest = values.into_iter();
        for port in declared.ports(module, false)? {
            let values = rest.by_ref().take(port.ty.scalar_count()).collect();
            outputs.push((port, values));
        }
    }
    Ok(outputs)
}
