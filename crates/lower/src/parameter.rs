//! Uniforms as things that the user can set.

use std::collections::BTreeSet;

use shadeloom_ir::Builder;
use shadeloom_lang::tree::{GlobalId, Hint, Module, Scalar, Storage, Type};
use shadeloom_scene::{Parameter, ParameterKind, Setting};

use crate::effects::Effects;
use crate::survey::Survey;
use crate::types::{dimension, scalar_of, scalars};
use crate::{Invocation, Stage, VARIABLE_SIZE};

/// The bits of a global's initialiser, if it has one that is constant. A bool is 0 or 1.
pub fn default_words(module: &Module, id: GlobalId) -> Option<Vec<u32>> {
    module[id].initialiser.as_ref()?;
    let builder = Builder::default();
    let needed = with_dependencies(module, id);
    let invocation =
        Invocation::with_globals(module, &builder, Stage::Vertex, &needed, &mut |_| Ok(None)).ok()?;
    invocation.get_global(id).into_iter().map(|value| builder.constant(value)).collect()
}

/// `id` and the globals that its initialiser needs, in the order of their declarations.
fn with_dependencies(module: &Module, id: GlobalId) -> Vec<GlobalId> {
    let (mut survey, mut found, mut pending) = (Survey::new(module), BTreeSet::new(), vec![id]);
    while let Some(id) = pending.pop() {
        if found.insert(id.0) {
            let usage = survey.usage_of(&Effects::of_expressions(module, &module[id].initialiser));
            pending.extend(usage.read.into_iter().chain(usage.written));
        }
    }
    found.into_iter().map(GlobalId).collect()
}

/// The bits that a uniform of the type `ty` holds for [`Setting::Numbers`].
pub fn settings_to_words(ty: &Type, numbers: &[f64]) -> Vec<u32> {
    let word = |(scalar, &number): (Scalar, &f64)| match scalar {
        Scalar::Bool => u32::from(number != 0.0),
        Scalar::Int => number as i32 as u32,
        Scalar::Uint => number as u32,
        Scalar::Float => (number as f32).to_bits(),
    };
    scalars(ty).into_iter().zip(numbers.iter().chain(std::iter::repeat(&0.0))).map(word).collect()
}

/// Describes a uniform. Its value is its default: the initialiser, or zero.
pub fn parameter(module: &Module, id: GlobalId) -> Parameter {
    let global = &module[id];
    let uniform = if let Storage::Uniform(uniform) = &global.storage { Some(uniform) } else { None };
    let kind = kind(&global.ty, uniform.map_or(&[], |uniform| &uniform.hints));
    let numbers = default_words(module, id).map(|words| numbers(&global.ty, &words));
    let default = match kind {
        ParameterKind::Texture(_) => Setting::OwnTexture,
        ParameterKind::Color { .. } => {
            let mut color = [0.0, 0.0, 0.0, 1.0];
            color
                .iter_mut()
                .zip(numbers.unwrap_or_default())
                .for_each(|(part, number)| *part = number as f32);
            Setting::Color(color)
        }
        _ => Setting::Numbers(
            numbers.unwrap_or_else(|| vec![0.0; global.ty.scalar_count().min(VARIABLE_SIZE.most as usize)]),
        ),
    };
    Parameter {
        name: global.name.to_string(),
        type_name: global.ty.to_string(),
        kind,
        value: default.clone(),
        default,
        group: uniform.and_then(|uniform| uniform.group.as_deref()).map(str::to_owned),
        documentation: uniform.and_then(|uniform| uniform.documentation.clone()),
    }
}

fn numbers(ty: &Type, words: &[u32]) -> Vec<f64> {
    let number = |(scalar, &word): (Scalar, &u32)| match scalar {
        Scalar::Bool | Scalar::Uint => f64::from(word),
        Scalar::Int => f64::from(word as i32),
        Scalar::Float => f64::from(f32::from_bits(word)),
    };
    scalars(ty).into_iter().zip(words).map(number).collect()
}

fn kind(ty: &Type, hints: &[Hint]) -> ParameterKind {
    let hinted = hints.iter().find_map(|hint| match (hint, ty) {
        (&Hint::Range { min, max, step }, &Type::Scalar(scalar)) => {
            Some(ParameterKind::Range { scalar, min: min.into(), max: max.into(), step: step.map(f64::from) })
        }
        (Hint::Enum(labels), Type::Scalar(_)) => Some(ParameterKind::Choice(choices(labels))),
        (
            Hint::Flag("source_color" | "color_conversion_disabled"),
            &Type::Vector(Scalar::Float, size @ 3..),
        ) => Some(ParameterKind::Color { has_alpha: size == 4 }),
        _ => None,
    });
    hinted.unwrap_or_else(|| match ty {
        Type::Sampler(sampler) => ParameterKind::Texture(dimension(sampler.kind)),
        Type::Array(element, _) if matches!(**element, Type::Sampler(_)) => kind(element, hints),
        _ => ParameterKind::Numbers { scalar: scalar_of(ty), count: ty.scalar_count() },
    })
}

/// A label with no `:value` stands for one more than the label before it.
fn choices(labels: &[String]) -> Vec<(String, i32)> {
    let mut next = 0;
    let choice = |label: &String| {
        let numbered =
            label.rsplit_once(':').and_then(|(name, value)| Some((name, value.trim().parse().ok()?)));
        let (name, value): (&str, i32) = numbered.unwrap_or((label, next));
        next = value.wrapping_add(1);
        (name.trim().to_owned(), value)
    };
    labels.iter().map(choice).collect()
}
