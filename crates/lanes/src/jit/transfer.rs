//! Moves of vectors and masks between registers and memory. None changes the flags.

use iced_x86::{Code, MemoryOperand, Register};

use super::assembler::{Assembler, BROADCAST, LOAD, STORE, XOR, emit};
use super::layout::{Layout, ONES};

#[derive(Clone, Copy)]
pub(super) enum Transfer {
    Store(MemoryOperand, Register),
    /// True if a mask there has a word, not a bit, for each lane.
    Load(Register, MemoryOperand, bool),
    Move(Register, Register),
    Swap(Register, Register),
}

impl Transfer {
    pub fn emit(self, assembler: &mut Assembler) {
        let is_mask = |register: Register| (Register::K0..=Register::K7).contains(&register);
        match self {
            Self::Store(to, from) if is_mask(from) => emit!(assembler, Code::VEX_Kmovw_m16_kr, to, from),
            Self::Store(to, from) => emit!(assembler, STORE, to, from),
            Self::Load(to, from, true) if is_mask(to) => {
                emit!(assembler, Code::EVEX_Vptestmd_kr_k1_zmm_zmmm512b32, to, ONES, from);
            }
            Self::Load(to, from, _) if is_mask(to) => emit!(assembler, Code::VEX_Kmovw_kr_km16, to, from),
            Self::Load(to, from, _) if from.is_broadcast => {
                emit!(assembler, BROADCAST, to, Layout::word_of(from))
            }
            Self::Load(to, from, _) => emit!(assembler, LOAD, to, from),
            Self::Move(to, from) if is_mask(to) => emit!(assembler, Code::VEX_Kmovw_kr_km16, to, from),
            Self::Move(to, from) => emit!(assembler, LOAD, to, from),
            Self::Swap(a, b) => {
                let xor = if is_mask(a) { [Code::VEX_Kxorw_kr_kr_kr; 2] } else { XOR };
                [a, b, a].into_iter().for_each(|to| emit!(assembler, xor, to, a, b));
            }
        }
    }
}

/// Orders moves that are meant to happen at once, so that none overwrites what another still reads.
pub(super) fn in_safe_order(mut moves: Vec<[Register; 2]>) -> Vec<Transfer> {
    let mut ordered = Vec::new();
    loop {
        moves.retain(|[to, from]| to != from);
        if let Some(ready) = moves.iter().position(|[to, _]| moves.iter().all(|[_, from]| from != to)) {
            let [to, from] = moves.swap_remove(ready);
            ordered.push(Transfer::Move(to, from));
        } else if let Some([to, from]) = moves.pop() {
            ordered.push(Transfer::Swap(to, from));
            moves.iter_mut().filter(|[_, source]| *source == to).for_each(|[_, source]| *source = from);
        } else {
            return ordered;
        }
    }
}
