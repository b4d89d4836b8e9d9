//! Makes a pipeline output a variable: up to three components, then how many there are, or 0 where it
//! was never assigned.

use std::sync::Arc;

use shadeloom_frame::{FragmentInput, Interpolation, Pipeline};
use shadeloom_ir::{
    ArrayId, Builder, Float, Memory, Program, Rewriter, Rule, Statement, Trace, Type, UnaryOp, Value,
};

use super::Variable;

/// Also says whether the pipeline has the variable.
pub(super) fn pipeline(source: &Pipeline, variable: &Variable) -> (Arc<Pipeline>, bool) {
    let has_it = |program: &Program| {
        let mut found = false;
        program.walk(|statement| {
            found |= matches!(statement, Statement::Trace(trace) if !components(program, trace, variable).is_empty());
        });
        found
    };
    let in_fragment = has_it(&source.fragment);
    let in_vertex = !in_fragment && source.vertex.as_ref().is_some_and(has_it);
    let mut varyings = source.varyings.clone();
    let vertex = source.vertex.as_ref().map(|program| {
        let b = Builder::default();
        let (mut outputs, captured) = copy(&b, program, variable);
        if in_vertex {
            outputs.extend(captured);
            varyings.extend([Interpolation::Perspective; 3].into_iter().chain([Interpolation::Flat]));
        }
        b.finish(&outputs)
    });
    let b = Builder::default();
    let (outputs, mut captured) = copy(&b, &source.fragment, variable);
    if in_vertex {
        captured =
            [0, 1, 2, 3].map(|part| FragmentInput::Varying((source.varyings.len() + part) as u32).read(&b));
    }
    let fragment = b.finish(&[&captured, &outputs[4..]].concat());
    (Arc::new(Pipeline::new(vertex, varyings, fragment)), in_fragment || in_vertex)
}

/// Returns the program's outputs, and the variable.
fn copy(b: &Builder, program: &Program, variable: &Variable) -> (Vec<Value>, [Value; 4]) {
    let mut capture = Capture { variable, memory: b.array(Type::Float, 4) };
    let outputs = Rewriter::new(program, b).copy_with(&mut capture);
    (outputs, [0, 1, 2, 3].map(|place| capture.load(b, place)))
}

struct Capture<'a> {
    variable: &'a Variable,
    /// An array, since that alone is seen from every block.
    memory: ArrayId,
}

impl Capture<'_> {
    fn load(&self, b: &Builder, place: i32) -> Value {
        b.load(Memory::Array(self.memory), b.int(place), Type::Float)
    }
}

impl Rule for Capture<'_> {
    fn statement(&mut self, rewriter: &mut Rewriter<'_>, statement: &Statement) -> bool {
        let Statement::Trace(trace) = statement else { return false };
        let b = rewriter.builder;
        for (place, value) in components(rewriter.source, trace, self.variable) {
            let value = b.word(rewriter.get(value));
            let number = match b.type_of(value) {
                Type::Float => value,
                _ => b.unary(
                    if trace.shape.unsigned { UnaryOp::UintToFloat } else { UnaryOp::IntToFloat },
                    value,
                ),
            };
            b.store(self.memory, b.int(place as i32), number);
            b.store(self.memory, b.int(3), Float::new(b, self.load(b, 3)).max(place as f32 + 1.0).value);
        }
        true
    }
}

/// The values that a trace gives to the variable, each with its place among the three shown.
pub(super) fn components(program: &Program, trace: &Trace, variable: &Variable) -> Vec<(usize, Value)> {
    let line = program.location(trace.site).map(|place| place.line());
    if variable.line.is_some_and(|wanted| Some(wanted) != line) {
        return Vec::new();
    }
    let whole = |name| (name, (0..trace.values.len().max(3)).collect());
    let readings = |name| [Some(whole(name)), split_swizzle(name)].into_iter().flatten();
    // `a.x` may be a field or a swizzle, so try the whole names first.
    let mut pairs = readings(&trace.name)
        .flat_map(|assigned| readings(&variable.name).map(move |wanted| (assigned.clone(), wanted)));
    let Some(((_, assigned), (_, wanted))) = pairs.find(|(assigned, wanted)| assigned.0 == wanted.0) else {
        return Vec::new();
    };
    let value_of =
        |component: &usize| trace.values.get(assigned.iter().position(|own| own == component)?).copied();
    wanted
        .iter()
        .take(3)
        .enumerate()
        .filter_map(|(place, component)| Some((place, value_of(component)?)))
        .collect()
}

fn split_swizzle(name: &str) -> Option<(&str, Vec<usize>)> {
    let (vector, letters) = name.rsplit_once('.')?;
    let in_set = |set: &str| letters.chars().map(|letter| set.find(letter)).collect::<Option<Vec<_>>>();
    Some((vector, ["xyzw", "rgba", "stpq"].into_iter().find_map(in_set)?))
}
