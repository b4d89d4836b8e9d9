//! The present value of every scalar variable, with a log that lets a branch be undone.

use std::ops::Range;

use shadeloom_ir::Value;

/// A stack: variables are pushed when declared, and popped when their scope ends.
#[derive(Clone, Default)]
pub(crate) struct Slots {
    values: Vec<Value>,
    overwritten: Vec<(usize, Value)>,
}

pub(crate) struct Checkpoint {
    height: usize,
    overwritten: usize,
}

/// Slots with new values, in ascending order.
pub(crate) struct Changes(Vec<(usize, Value)>);

impl Slots {
    pub fn height(&self) -> usize {
        self.values.len()
    }

    /// Returns the first of the new slots.
    pub fn push(&mut self, values: &[Value]) -> usize {
        self.values.extend_from_slice(values);
        self.values.len() - values.len()
    }

    pub fn pop_to(&mut self, height: usize) {
        self.values.truncate(height);
    }

    pub fn get(&self, slot: usize) -> Value {
        self.values[slot]
    }

    pub fn range(&self, slots: Range<usize>) -> &[Value] {
        &self.values[slots]
    }

    pub fn set(&mut self, slot: usize, value: Value) {
        let old = std::mem::replace(&mut self.values[slot], value);
        if old != value {
            self.overwritten.push((slot, old));
        }
    }

    pub fn set_each(&mut self, slots: impl IntoIterator<Item = usize>, values: &[Value]) {
        slots.into_iter().zip(values).for_each(|(slot, &value)| self.set(slot, value));
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { height: self.values.len(), overwritten: self.overwritten.len() }
    }

    /// Goes back to `checkpoint`, and returns what had changed since in the slots that it knew.
    pub fn undo(&mut self, checkpoint: Checkpoint) -> Changes {
        let mut changes = Vec::new();
        for (slot, old) in self.overwritten.drain(checkpoint.overwritten..).rev() {
            if slot < checkpoint.height {
                changes.push((slot, std::mem::replace(&mut self.values[slot], old)));
            }
        }
        // The sort is stable, so the latest value of each slot is the one kept.
        changes.sort_by_key(|&(slot, _)| slot);
        changes.dedup_by_key(|&mut (slot, _)| slot);
        Changes(changes)
    }

    /// For when no checkpoint is held.
    pub fn forget_history(&mut self) {
        self.overwritten.clear();
    }
}

impl Changes {
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|&(slot, _)| slot)
    }

    /// What `slot` would hold if these changes were made to `slots`.
    pub fn over(&self, slots: &Slots, slot: usize) -> Value {
        self.0.binary_search_by_key(&slot, |&(slot, _)| slot).map_or(slots.get(slot), |found| self.0[found].1)
    }
}
