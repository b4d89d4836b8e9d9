//! The work that is the same for a whole draw.

use std::borrow::Cow;

use crate::engine::Draw;
use crate::graph::{Op, Source, read};

pub(crate) struct Prologue {
    /// Each operation, with the places of its operands in this list.
    pub steps: Vec<(Op, [usize; 3])>,
    /// The step that gives each word of the pool.
    pub pool: Vec<usize>,
    pub sources: Vec<Source>,
}

impl Prologue {
    pub fn run<'a>(&'a self, uniforms: &[u32], buffers: &[&'a [u32]]) -> Draw<'a> {
        let uniform = |slot: u32| uniforms.get(slot as usize).copied().unwrap_or(0);
        let memory = |source: &'a Source| match *source {
            Source::Table(ref words) => Cow::Borrowed(&words[..]),
            Source::Uniforms { first, count } => (first..first + count).map(uniform).collect(),
            Source::Buffer(slot) => Cow::Borrowed(
                buffers.get(slot as usize).copied().filter(|words| !words.is_empty()).unwrap_or(&[0]),
            ),
        };
        let memories: Vec<_> = self.sources.iter().map(memory).collect();
        let mut values = vec![0; self.steps.len()];
        for (place, &(op, operands)) in self.steps.iter().enumerate() {
            values[place] = match op {
                Op::Uniform(slot) => uniform(slot),
                Op::Load(source) => read(&memories[source as usize], values[operands[0]]),
                op => op.apply(operands.map(|operand| values[operand])),
            };
        }
        Draw { pool: self.pool.iter().map(|&step| values[step]).collect(), memories }
    }
}
