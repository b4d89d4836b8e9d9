//! Reads words from the draw's buffers.

use wgpu::naga::{AddressSpace, BinaryOperator as Naga, Scalar, StorageAccess};

use super::writer::Writer;
use super::{Expr, Unit};
use crate::variant::binding;

const READ_ONLY: AddressSpace = AddressSpace::Storage { access: StorageAccess::LOAD };

impl Unit<'_> {
    /// A uniform buffer's arrays have a stride of 16 bytes, so its words come in fours.
    fn uniform_vectors(&self, w: &Writer) -> Expr {
        let space = if self.has_stored_uniforms { READ_ONLY } else { AddressSpace::Uniform };
        w.resource(binding::UNIFORMS, space, w.array(Scalar::U32, 4, Some(self.variant.uniform_words / 4)))
    }

    /// `word` counts from the start of the header, as for [`uniform_at`](Self::uniform_at).
    pub(super) fn uniform(&self, w: &Writer, word: u32) -> Expr {
        w.load(w.part(w.part(self.uniform_vectors(w), word / 4), word % 4))
    }

    pub(super) fn uniform_at(&self, w: &Writer, word: Expr) -> Expr {
        let vector = w.element(self.uniform_vectors(w), w.by(Naga::ShiftRight, word, 2));
        w.load(w.element(vector, w.by(Naga::And, word, 3)))
    }
}

pub fn stored_word(w: &Writer, binding: u32, index: Expr) -> Expr {
    w.load(w.element(w.resource(binding, READ_ONLY, w.array(Scalar::U32, 1, None)), index))
}
