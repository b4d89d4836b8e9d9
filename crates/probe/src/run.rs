//! One invocation of a shader, as the assignments it made.

use std::fmt;
use std::sync::Arc;

use shadeloom_cpu::Watched;
use shadeloom_ir::{Bindings, Observer, Op, Program, Quad, Trace, Type, evaluate};
use shadeloom_source::{Limit, Location, Result};

const ASSIGNMENTS: Limit = Limit::new("assignments in a traced pixel or vertex", 1 << 21);

/// One component of a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Float(f32),
    Int(i32),
    Uint(u32),
    Bool(bool),
    /// Never given a value. It reads as zero here, and as anything on a GPU.
    Unset,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub location: Location,
    pub function: Arc<str>,
    /// What was assigned, as the source spells it. A function's result is `return`.
    pub name: Arc<str>,
    pub type_name: Arc<str>,
    /// Matrices go column by column.
    pub value: Vec<Number>,
}

/// One run of a shader, for a pixel or a vertex. It displays as annotated source.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// The node or shader that was drawn.
    pub subject: String,
    /// The vertex that was run, or those of the pixel's primitive. None for a full-frame shader.
    pub vertices: Vec<u32>,
    /// The built-ins, varyings and uniforms that it was given.
    pub inputs: Vec<Assignment>,
    /// In the order they happened.
    pub assignments: Vec<Assignment>,
    /// Whether the pixel was then dropped, by `discard` or by a test.
    pub discarded: bool,
}

impl Number {
    pub(crate) fn new(ty: Type, bits: u32, is_unsigned: bool) -> Self {
        match ty {
            Type::Bool => Self::Bool(bits != 0),
            Type::Int if is_unsigned => Self::Uint(bits),
            Type::Int => Self::Int(bits as i32),
            Type::Float | Type::Texel => Self::Float(f32::from_bits(bits)),
        }
    }
}

/// A float has the fewest digits that give back its exact bits.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Uint(value) => write!(f, "{value}u"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Unset => f.write_str("unset"),
        }
    }
}

impl fmt::Display for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = self.value.iter().map(Number::to_string).collect();
        match &parts[..] {
            [only] => write!(f, "{} = {only}", self.name),
            parts => write!(f, "{} = ({})", self.name, parts.join(", ")),
        }
    }
}

/// One lane of a quad, with the inputs of all four.
pub(crate) struct Invocation {
    /// By slot.
    pub inputs: Vec<Quad>,
    pub lane: usize,
}

impl Invocation {
    /// `inputs` has a word for each lane of a batch, by slot.
    pub fn of_lane(inputs: &[Vec<u32>], lane: usize) -> Self {
        let quad = |words: &Vec<u32>| words.as_chunks().0.get(lane / 4).copied().unwrap_or_default();
        Self { inputs: inputs.iter().map(quad).collect(), lane: lane % 4 }
    }

    pub fn of_vertex(draw: &Watched<'_>, program: &Program, vertex: usize) -> Self {
        let inputs = vertex_inputs(draw, program, vertex, 1);
        Self {
            inputs: inputs.iter().map(|words| [words.first().copied().unwrap_or(0); 4]).collect(),
            lane: 0,
        }
    }

    pub fn observe(&self, draw: &Watched<'_>, program: &Program, observer: &mut dyn Observer) -> Result<()> {
        let bindings =
            Bindings { inputs: &self.inputs, uniforms: &draw.draw.uniforms, buffers: draw.buffers };
        evaluate(program, bindings, observer).map_err(|fault| program.endless_loop(fault.0))?;
        Ok(())
    }

    pub fn record(&self, draw: &Watched<'_>, program: &Program, vertices: Vec<u32>) -> Result<Run> {
        let mut recorder = Recorder { program, lane: self.lane, recorded: Vec::new() };
        self.observe(draw, program, &mut recorder)?;
        ASSIGNMENTS.check(recorder.recorded.len())?;
        let (inputs, assignments) =
            recorder.recorded.into_iter().partition(|found| found.function.is_empty());
        let subject = draw.draw.subject.as_ref().map(|subject| subject.name.clone()).unwrap_or_default();
        Ok(Run { subject, vertices, inputs, assignments, discarded: false })
    }
}

/// By slot, what `program` reads for `count` vertices from `first` on. Other slots are empty.
pub(crate) fn vertex_inputs(
    draw: &Watched<'_>,
    program: &Program,
    first: usize,
    count: usize,
) -> Vec<Vec<u32>> {
    let mut inputs = vec![Vec::new(); program.inputs().map(|(slot, _)| slot as usize + 1).max().unwrap_or(0)];
    for (slot, _) in program.inputs() {
        inputs[slot as usize].resize(count, 0);
        draw.read_vertices(slot, first, &mut inputs[slot as usize]);
    }
    inputs
}

struct Recorder<'a> {
    program: &'a Program,
    lane: usize,
    recorded: Vec<Assignment>,
}

impl Observer for Recorder<'_> {
    fn traced(&mut self, trace: &Trace, values: &[Quad], active: u8) {
        let Some(location) = self.program.location(trace.site).cloned() else { return };
        if active >> self.lane & 1 == 0 || self.recorded.len() as u64 > ASSIGNMENTS.most {
            return;
        }
        let value: Vec<_> = (trace.values.iter().map(|&value| (&self.program[value], values[value.index()])))
            .map(|(definition, quad)| match definition.op {
                Op::Unset => Number::Unset,
                _ => Number::new(definition.ty, quad[self.lane], trace.shape.unsigned),
            })
            .collect();
        let (function, name, type_name) =
            (trace.function.clone(), trace.name.clone(), trace.shape.type_name.clone());
        self.recorded.push(Assignment { location, function, name, type_name, value });
    }
}
