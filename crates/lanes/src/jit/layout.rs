//! The contract of generated code. It is a `sysv64` function on every system, and uses the machine's stack
//! only to save `rbx`.
//!
//! | Register | Holds |
//! |---|---|
//! | `rdi` | the frame: two spare vectors, the arrays, then spilled values |
//! | `rsi` | the pool: three vectors of lane numbers, then fixed words, array limits, memories and the prologue's words |
//! | `rdx` | the inputs of the lanes being run |
//! | `rcx` | the shared words, which are copied to the frame on entry; then scratch |
//! | `r8` | a pointer to each output |
//! | `r9`, `r10` | the bytes of each output to make, and those made so far |
//! | `r11` | fuel |
//! | `rax`, `rbx`, `k0` | scratch |
//! | `zmm31` | all ones |
//!
//! It returns 0, or one more than the number of the loop that ran out of fuel. It bounds every index itself,
//! whatever the lanes hold.

use iced_x86::{MemoryOperand, Register};

use super::Isa;
use crate::engine::Draw;
use crate::graph::TRUE;
use crate::plan::Plan;
use crate::words::{LINE, Words};

pub(super) const FRAME: Register = Register::RDI;
pub(super) const POOL: Register = Register::RSI;
pub(super) const INPUTS: Register = Register::RDX;
pub(super) const SHARED: Register = Register::RCX;
pub(super) const OUTPUTS: Register = Register::R8;
pub(super) const LENGTH: Register = Register::R9;
pub(super) const DONE: Register = Register::R10;
pub(super) const FUEL: Register = Register::R11;
pub(super) const ONES: Register = Register::ZMM31;

const SPARE_VECTORS: usize = 2;

/// The entries of the pool that every kernel has.
#[derive(Clone, Copy)]
pub(super) enum Fixed {
    Ones,
    /// The bits that no lane number has.
    BeyondVector,
}

/// The entries of the pool for each memory.
#[derive(Clone, Copy)]
pub(super) enum Field {
    LastIndex,
    /// From any index below this, a vector and one more word can be read.
    WindowEnd,
    /// This and the one before are 64 bits wide, which may take two entries.
    Address = 3,
}

const FIXED_ENTRIES: usize = 2;
const MEMORY_ENTRIES: usize = 5;

pub(super) fn at(base: Register, bytes: usize) -> MemoryOperand {
    MemoryOperand::with_base_displ(base, bytes as i64)
}

/// The word that `index` counts to from there.
pub(super) fn indexed(base: Register, index: Register, bytes: usize) -> MemoryOperand {
    MemoryOperand { index, scale: 4, ..at(base, bytes) }
}

pub(super) struct Layout {
    pub isa: Isa,
    /// How many vectors hold each varying value.
    pub copies: usize,
    /// The words from one input to the next.
    pub stride: usize,
    array_lengths: Vec<u32>,
    /// Where each array starts, in vectors for each copy, and then where the last ends.
    array_starts: Vec<usize>,
    memories: usize,
}

impl Layout {
    pub fn new(plan: &Plan, isa: Isa, copies: usize) -> Self {
        // Each array starts with a spare element, for the stores of inactive lanes.
        let array_starts =
            plan.array_starts().iter().enumerate().map(|(array, start)| start + array).collect();
        let sources = plan.steps.iter().filter_map(|step| step.op.source());
        let memories = sources.max().map_or(0, |last| last as usize + 1);
        Self { isa, copies, stride: plan.stride, array_lengths: plan.arrays.clone(), array_starts, memories }
    }

    pub fn width(&self) -> usize {
        self.copies * self.isa.lanes()
    }

    pub fn vector_bytes(&self) -> usize {
        4 * self.isa.lanes()
    }

    /// The offset in the frame of a spare vector.
    pub fn spare(&self, number: usize) -> usize {
        number * self.vector_bytes()
    }

    /// The offset in the frame of an array's spare element.
    pub fn array(&self, array: usize, copy: usize) -> usize {
        let length = self.array_lengths.get(array).map_or(0, |&length| length as usize + 1);
        (SPARE_VECTORS + self.array_starts[array] * self.copies + copy * length) * self.vector_bytes()
    }

    /// The offsets in the frame of all the arrays. Spilled values follow.
    pub fn arrays(&self) -> std::ops::Range<usize> {
        self.array(0, 0)..self.array(self.array_lengths.len(), 0)
    }

    /// A vector in which each lane has the place of its word in element 0 of an array.
    pub fn lane_places(&self) -> MemoryOperand {
        at(POOL, 0)
    }

    /// Vectors that count 0, 2, 4... and 1, 3, 5...
    pub fn alternate_words(&self) -> [MemoryOperand; 2] {
        [1, 2].map(|line| at(POOL, 4 * line * LINE))
    }

    /// AVX2 cannot broadcast an operand, so each entry is a whole vector.
    fn entry_words(&self) -> usize {
        if self.isa == Isa::Avx2 { self.isa.lanes() } else { 1 }
    }

    /// An entry as a vector operand. Its first word can be read alone through [`Self::word_of`].
    fn entry(&self, number: usize) -> MemoryOperand {
        MemoryOperand {
            is_broadcast: self.isa == Isa::Avx512,
            ..at(POOL, 4 * (3 * LINE + number * self.entry_words()))
        }
    }

    pub fn word_of(entry: MemoryOperand) -> MemoryOperand {
        MemoryOperand { is_broadcast: false, ..entry }
    }

    pub fn fixed(&self, fixed: Fixed) -> MemoryOperand {
        self.entry(fixed as usize)
    }

    pub fn last_element(&self, array: usize) -> MemoryOperand {
        self.entry(FIXED_ENTRIES + array)
    }

    fn first_entry_of(&self, memory: usize) -> usize {
        FIXED_ENTRIES + self.array_lengths.len() + memory * MEMORY_ENTRIES
    }

    pub fn memory(&self, memory: usize, field: Field) -> MemoryOperand {
        self.entry(self.first_entry_of(memory) + field as usize)
    }

    /// A word left by the prologue.
    pub fn pooled(&self, slot: usize) -> MemoryOperand {
        self.entry(self.first_entry_of(self.memories) + slot)
    }

    /// The pool for a draw. It points into the draw's memories.
    pub fn pool(&self, draw: &Draw<'_>) -> Words {
        let lanes = self.isa.lanes();
        let mut pool = Words::zeroed(self.pooled(draw.pool.len()).displacement as usize / 4);
        pool[..lanes].iter_mut().zip(lanes as u32..).for_each(|(word, place)| *word = place);
        for (lane, even) in (0..).step_by(2).take(LINE).enumerate() {
            (pool[LINE + lane], pool[2 * LINE + lane]) = (even, even + 1);
        }
        let mut set = |entry: MemoryOperand, words: &[u32]| {
            let entry = &mut pool[entry.displacement as usize / 4..];
            entry[..self.entry_words()].fill(words[0]);
            entry[..words.len()].copy_from_slice(words);
        };
        set(self.fixed(Fixed::Ones), &[TRUE]);
        set(self.fixed(Fixed::BeyondVector), &[!(lanes as u32 - 1)]);
        for (array, length) in self.array_lengths.iter().enumerate() {
            set(self.last_element(array), &[length - 1]);
        }
        for (memory, words) in draw.memories[..self.memories].iter().enumerate() {
            // Gathers take their indices as signed.
            let (length, address) = (words.len().min(1 << 31), words.as_ptr().expose_provenance());
            set(
                self.memory(memory, Field::LastIndex),
                &[length.checked_sub(1).expect("no memory is empty") as u32],
            );
            set(self.memory(memory, Field::WindowEnd), &[length.saturating_sub(lanes) as u32, 0]);
            set(self.memory(memory, Field::Address), &[address as u32, (address >> 32) as u32]);
        }
        draw.pool.iter().enumerate().for_each(|(slot, &word)| set(self.pooled(slot), &[word]));
        pool
    }
}
