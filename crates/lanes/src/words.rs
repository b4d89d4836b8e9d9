use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

/// The words in a cache line, and in the widest vector.
pub(crate) const LINE: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line(pub [u32; LINE]);

/// Words that start on a cache line, so that no vector straddles two.
#[derive(Default)]
pub(crate) struct Words(Vec<Line>);

impl Words {
    pub fn zeroed(count: usize) -> Self {
        let mut words = Self::default();
        words.grow(count);
        words
    }

    /// Makes room for at least `count` words, keeping those already there.
    #[inline]
    pub fn grow(&mut self, count: usize) {
        if count > self.len() {
            self.0.resize(count.div_ceil(LINE), Line::zeroed());
        }
    }

    pub fn lines(&mut self) -> &mut [Line] {
        &mut self.0
    }
}

impl Deref for Words {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Words {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
