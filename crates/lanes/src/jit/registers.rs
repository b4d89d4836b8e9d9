//! Gives out registers as code is written. When none is free, the vector needed last goes to the frame.

use iced_x86::{MemoryOperand, Register};

use super::Isa;
use super::assembler::{Assembler, Operand};
use super::layout::{FRAME, Layout, at};
use super::transfer::{Transfer, in_safe_order};
use crate::plan::{NEVER, OVERWRITTEN};

/// Registers are numbered with the vector ones first, and AVX-512's masks from here.
const FIRST_MASK: usize = 32;
const COUNT: usize = 40;

/// One copy of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Vector(pub u32);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Home {
    #[default]
    None,
    /// An offset in the frame, to be given back.
    Slot(u32),
    /// An input or a word of the pool. A mask there has a word for each lane.
    Fixed { base: Register, offset: u32, is_broadcast: bool },
}

#[derive(Clone, Copy, Default)]
struct State {
    register: Option<u8>,
    home: Home,
    /// Whether its home is up to date.
    is_stored: bool,
    needs_mask_register: bool,
    next_use: u32,
}

/// What each register holds at one point of the code, and whether that is also in its home.
#[derive(Clone, Copy)]
pub(super) struct Snapshot([Option<(Vector, bool)>; COUNT]);

impl Snapshot {
    fn held(&self) -> impl Iterator<Item = (usize, Vector, bool)> {
        self.0
            .iter()
            .enumerate()
            .filter_map(|(number, held)| held.map(|(vector, is_stored)| (number, vector, is_stored)))
    }

    fn find(&self, wanted: Vector) -> Option<usize> {
        self.held().find(|&(_, vector, _)| vector == wanted).map(|(number, ..)| number)
    }
}

pub(super) struct Registers {
    pub assembler: Assembler,
    isa: Isa,
    states: Vec<State>,
    holders: [Option<Vector>; COUNT],
    /// A bit for each register that holds something, and for each that the present instruction uses.
    occupied: u64,
    locked: u64,
    vector_bytes: u32,
    frame_bytes: u32,
    free_slots: Vec<u32>,
    /// Given back, but perhaps still read by the present instruction.
    freed_slots: Vec<u32>,
    /// The place of the step being compiled.
    pub now: u32,
}

impl Registers {
    pub fn new(layout: &Layout, vectors: usize) -> Self {
        Self {
            assembler: Assembler::new(layout.isa),
            isa: layout.isa,
            states: vec![State::default(); vectors],
            holders: [None; COUNT],
            occupied: 0,
            locked: 0,
            vector_bytes: layout.vector_bytes() as u32,
            frame_bytes: layout.arrays().end as u32,
            free_slots: Vec::new(),
            freed_slots: Vec::new(),
            now: 0,
        }
    }

    pub fn frame_bytes(&self) -> usize {
        self.frame_bytes as usize
    }

    fn name(&self, number: usize) -> Register {
        match (number.checked_sub(FIRST_MASK), self.isa) {
            (Some(mask), _) => Register::K0 + mask as u32,
            (None, Isa::Avx2) => Register::YMM0 + number as u32,
            (None, Isa::Avx512) => Register::ZMM0 + number as u32,
        }
    }

    fn class(&self, needs_mask_register: bool) -> u64 {
        match self.isa {
            Isa::Avx2 => 0xffff,
            Isa::Avx512 if needs_mask_register => 0xfe << FIRST_MASK,
            Isa::Avx512 => 0x7fff_ffff,
        }
    }

    fn state(&mut self, vector: Vector) -> &mut State {
        &mut self.states[vector.0 as usize]
    }

    /// Starts the life of a vector, which is nowhere yet.
    pub fn introduce(&mut self, vector: Vector, is_mask: bool, next_use: u32) {
        let needs_mask_register = is_mask && self.isa == Isa::Avx512;
        *self.state(vector) = State { needs_mask_register, next_use, ..State::default() };
    }

    /// Says where a vector can always be read.
    pub fn fix(&mut self, vector: Vector, memory: MemoryOperand) {
        let state = self.state(vector);
        state.home = Home::Fixed {
            base: memory.base,
            offset: memory.displacement as u32,
            is_broadcast: memory.is_broadcast,
        };
        state.is_stored = true;
    }

    /// Room in the frame that is never given back.
    pub fn reserve(&mut self) -> MemoryOperand {
        self.frame_bytes += self.vector_bytes;
        at(FRAME, (self.frame_bytes - self.vector_bytes) as usize)
    }

    /// Where a vector is stored. If it has no home yet, it gets one.
    pub fn home(&mut self, vector: Vector) -> MemoryOperand {
        match self.state(vector).home {
            Home::Slot(offset) => at(FRAME, offset as usize),
            Home::Fixed { base, offset, is_broadcast } => {
                MemoryOperand { is_broadcast, ..at(base, offset as usize) }
            }
            Home::None => {
                let offset = self.free_slots.pop().unwrap_or_else(|| self.reserve().displacement as u32);
                self.state(vector).home = Home::Slot(offset);
                at(FRAME, offset as usize)
            }
        }
    }

    /// Takes whatever the vector's home holds as its value.
    pub fn leave_undefined(&mut self, vector: Vector) {
        self.vacate(vector);
        self.state(vector).is_stored = true;
    }

    pub fn is_in_register(&self, vector: Vector) -> bool {
        self.states[vector.0 as usize].register.is_some()
    }

    /// A vector as an operand that may be in memory.
    pub fn operand(&mut self, vector: Vector) -> Operand {
        if self.is_in_register(vector) || self.state(vector).needs_mask_register {
            self.register(vector).into()
        } else {
            self.home(vector).into()
        }
    }

    pub fn register(&mut self, vector: Vector) -> Register {
        let number = self.state(vector).register.map_or_else(
            || {
                let number = self.take_for(vector);
                self.load(number, vector).emit(&mut self.assembler);
                number
            },
            usize::from,
        );
        self.locked |= 1 << number;
        self.name(number)
    }

    fn load(&mut self, number: usize, vector: Vector) -> Transfer {
        let home = self.home(vector);
        Transfer::Load(self.name(number), home, matches!(self.state(vector).home, Home::Fixed { .. }))
    }

    /// A register for the new value of `to`.
    pub fn define(&mut self, to: Vector) -> Register {
        self.vacate(to);
        let number = self.take_for(to);
        self.state(to).is_stored = false;
        self.name(number)
    }

    /// Gives `to` a register that holds what `from` does. If `from` is spent, that may be its own.
    pub fn define_as(&mut self, to: Vector, from: Vector, is_spent: bool) -> Register {
        self.vacate(to);
        let Some(number) = self.state(from).register.map(usize::from) else {
            let number = self.take_for(to);
            self.load(number, from).emit(&mut self.assembler);
            self.state(to).is_stored = false;
            return self.name(number);
        };
        self.locked |= 1 << number;
        if !is_spent {
            let register = self.define(to);
            Transfer::Move(register, self.name(number)).emit(&mut self.assembler);
            return register;
        }
        self.vacate(from);
        self.occupy(number, to);
        self.state(to).is_stored = false;
        self.name(number)
    }

    /// A register for the present instruction alone.
    pub fn temporary(&mut self, is_mask: bool) -> Register {
        let number = self.take(self.class(is_mask));
        self.name(number)
    }

    fn take_for(&mut self, vector: Vector) -> usize {
        let number = self.take(self.class(self.states[vector.0 as usize].needs_mask_register));
        self.occupy(number, vector);
        number
    }

    fn take(&mut self, class: u64) -> usize {
        let usable = class & !self.locked;
        let number = match usable & !self.occupied {
            0 => self.evict_one_of(usable),
            free => free.trailing_zeros() as usize,
        };
        self.locked |= 1 << number;
        number
    }

    fn evict_one_of(&mut self, usable: u64) -> usize {
        let (mut best, mut left) = (None, usable);
        while left != 0 {
            let number = left.trailing_zeros() as usize;
            left &= left - 1;
            let state = &self.states[self.holder(number).0 as usize];
            let distance = u64::from(state.next_use.saturating_sub(self.now)) + 1;
            best = best.max(Some((if state.is_stored { 2 * distance } else { distance }, number)));
        }
        let (_, number) = best.expect("no instruction uses every register");
        self.evict(self.holder(number));
        number
    }

    fn holder(&self, number: usize) -> Vector {
        self.holders[number].expect("the register is occupied")
    }

    /// Moves a vector out of its register.
    pub fn evict(&mut self, vector: Vector) {
        if let State { register: Some(number), is_stored: false, .. } = *self.state(vector) {
            Transfer::Store(self.home(vector), self.name(number.into())).emit(&mut self.assembler);
        }
        self.leave_undefined(vector);
    }

    fn occupy(&mut self, number: usize, vector: Vector) {
        self.holders[number] = Some(vector);
        self.occupied |= 1 << number;
        self.state(vector).register = Some(number as u8);
    }

    fn vacate(&mut self, vector: Vector) {
        if let Some(number) = self.state(vector).register.take() {
            self.holders[usize::from(number)] = None;
            self.occupied &= !(1 << number);
        }
    }

    /// Notes when a vector is next needed. If it is not, its register may take the present result.
    pub fn expect_at(&mut self, vector: Vector, next_use: u32) {
        self.state(vector).next_use = next_use;
        if next_use < OVERWRITTEN {
            return;
        }
        if let Some(number) = self.state(vector).register {
            self.locked &= !(1 << number);
        }
        self.vacate(vector);
        if let (NEVER, Home::Slot(offset)) = (next_use, self.state(vector).home) {
            self.state(vector).home = Home::None;
            self.freed_slots.push(offset);
        }
    }

    /// Ends the present instruction.
    pub fn unlock(&mut self) {
        self.locked = 0;
        self.free_slots.append(&mut self.freed_slots);
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot(
            self.holders
                .map(|holder| holder.map(|vector| (vector, self.states[vector.0 as usize].is_stored))),
        )
    }

    /// Empties the registers of all but `kept`, whose homes are then taken as out of date.
    pub fn evict_all_but(&mut self, kept: impl Fn(Vector) -> bool) {
        for vector in self.holders.into_iter().flatten() {
            if kept(vector) {
                self.state(vector).is_stored = false;
            } else {
                self.evict(vector);
            }
        }
    }

    /// Forgets copies in registers that the path from `earlier` would have to fetch.
    pub fn forget_loads_since(&mut self, earlier: &Snapshot) {
        for (_, vector, is_stored) in self.snapshot().held() {
            if is_stored && earlier.find(vector).is_none() {
                self.vacate(vector);
            }
        }
    }

    /// Takes everything to be where it was at `earlier`, and returns what makes that so.
    pub fn return_to(&mut self, earlier: &Snapshot) -> Vec<Transfer> {
        let present = self.snapshot();
        present.held().for_each(|(_, vector, _)| self.leave_undefined(vector));
        for (number, vector, is_stored) in earlier.held() {
            self.occupy(number, vector);
            self.state(vector).is_stored = is_stored;
        }
        self.transfers_from(&present)
    }

    /// What another path must do to have everything where it is now.
    pub fn transfers_from(&mut self, other: &Snapshot) -> Vec<Transfer> {
        let (mut transfers, mut moves, mut loads) = (Vec::new(), Vec::new(), Vec::new());
        for (number, vector, was_stored) in other.held() {
            let state = *self.state(vector);
            if state.is_stored && !was_stored && state.next_use != NEVER {
                transfers.push(Transfer::Store(self.home(vector), self.name(number)));
            }
        }
        for (number, vector, _) in self.snapshot().held() {
            match other.find(vector) {
                Some(from) => moves.push([number, from].map(|number| self.name(number))),
                None => loads.push(self.load(number, vector)),
            }
        }
        transfers.extend(in_safe_order(moves).into_iter().chain(loads));
        transfers
    }
}
