//! Each invocation's own arrays. One that is only ever indexed by constants becomes plain values.
//!
//! Whether the pixel is discarded is kept in one more array, of one word.

use shadeloom_ir::Program;
use shadeloom_source::{Limit, Result};

use crate::graph::{Graph, Id, Kind, Op};

const ARRAY_WORDS: Limit = Limit::new("numbers in the changeable arrays of a shader on the CPU", 1 << 18);

/// Every guard looks at every promoted element, so their number is bounded.
const PROMOTED_ELEMENTS: u32 = 256;

const VARYING_WORD: Kind = Kind { is_mask: false, varies: true };

fn lengths(program: &Program) -> impl DoubleEndedIterator<Item = u32> {
    program.arrays.iter().map(|&(_, length)| length.max(1)).chain([1])
}

/// The arrays that are worth trying to promote.
pub(super) fn candidates(program: &Program) -> Result<Vec<bool>> {
    ARRAY_WORDS.check(program.arrays.iter().map(|&(_, length)| u64::from(length)).sum::<u64>())?;
    let mut room = PROMOTED_ELEMENTS;
    let fits = |length| room.checked_sub(length).inspect(|&left| room = left).is_some();
    let mut candidates: Vec<_> = lengths(program).rev().map(fits).collect();
    candidates.reverse();
    Ok(candidates)
}

pub(super) struct Arrays {
    /// What the elements of the promoted arrays hold now.
    pub elements: Vec<Id>,
    /// Cleared for a promoted array that turns out to need memory. The graph is then of no use.
    pub promotable: Vec<bool>,
    /// For a promoted array, where its elements start.
    starts: Vec<Option<usize>>,
}

impl Arrays {
    pub fn new(program: &Program, promoted: &[bool], graph: &mut Graph) -> Self {
        graph.arrays = lengths(program).collect();
        let (zero, mut elements) = (graph.word(0), Vec::new());
        let mut promote = |length: u32| {
            elements.resize(elements.len() + length as usize, zero);
            elements.len() - length as usize
        };
        let starts = lengths(program).zip(promoted).map(|(length, is)| is.then(|| promote(length))).collect();
        Self { elements, promotable: promoted.to_vec(), starts }
    }

    fn element(&self, graph: &Graph, array: usize, index: Id) -> Option<usize> {
        Some(self.starts[array]? + graph.constant(index)?.min(graph.arrays[array] - 1) as usize)
    }

    pub fn load(&mut self, graph: &mut Graph, array: usize, index: Id) -> Id {
        if let Some(element) = self.element(graph, array, index) {
            return self.elements[element];
        }
        self.promotable[array] = false;
        graph.pin(Op::ArrayLoad(array as u32), &[index], VARYING_WORD)
    }

    pub fn store(&mut self, graph: &mut Graph, array: usize, [index, value, mask]: [Id; 3]) {
        if let Some(element) = self.element(graph, array, index).filter(|_| !graph.is_in_loop()) {
            self.elements[element] = graph.select(mask, value, self.elements[element]);
        } else {
            self.promotable[array] = false;
            graph.pin(Op::ArrayStore(array as u32), &[index, value, mask], VARYING_WORD);
        }
    }
}
