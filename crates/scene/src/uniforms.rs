use std::cell::RefCell;

use shadeloom_ir::{Builder, Type, Value};

/// Hands out uniform slots while a pipeline is built, and fills them for each draw.
///
/// `Key` is the engine's own name for a run of words, such as "the view matrix".
pub struct UniformLayout<Key> {
    runs: RefCell<Vec<Run<Key>>>,
}

struct Run<Key> {
    key: Key,
    first: usize,
    length: usize,
}

impl<Key> Default for UniformLayout<Key> {
    fn default() -> Self {
        Self { runs: RefCell::default() }
    }
}

impl<Key: PartialEq> UniformLayout<Key> {
    /// The uniforms for `key`, one of each of `types`. A key has the same slots in both stages.
    pub fn read(&self, builder: &Builder, key: Key, types: &[Type]) -> Vec<Value> {
        let mut runs = self.runs.borrow_mut();
        let first = runs.iter().find(|run| run.key == key).map(|run| run.first).unwrap_or_else(|| {
            let first = runs.last().map_or(0, |run| run.first + run.length);
            runs.push(Run { key, first, length: types.len() });
            first
        });
        types.iter().zip(first as u32..).map(|(&ty, slot)| builder.uniform(slot, ty)).collect()
    }

    pub fn floats(&self, builder: &Builder, key: Key, count: usize) -> Vec<Value> {
        self.read(builder, key, &vec![Type::Float; count])
    }

    /// A draw's words. `write` gets each key with its words, all zero.
    pub fn fill(&self, mut write: impl FnMut(&Key, &mut [u32])) -> Vec<u32> {
        let mut words = Vec::new();
        for run in self.runs.borrow().iter() {
            words.resize(run.first + run.length, 0);
            write(&run.key, &mut words[run.first..]);
        }
        words
    }
}
