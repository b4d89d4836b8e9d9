//! Loads from memories, and the lanes' own arrays. Every index is bounded here.

use iced_x86::Code::*;
use iced_x86::MemoryOperand;
use iced_x86::Register::{self, EAX, EBX, RAX, RBX};
use shadeloom_ir::BinaryOp;

use super::Isa;
use super::arithmetic::{binary_codes, shift_codes};
use super::assembler::{AND, BROADCAST, FIRST_LANE, LOAD, Operand, STORE, emit, xmm};
use super::compiler::Compiler;
use super::gather::Gather;
use super::layout::{FRAME, Field, Layout, at, indexed};
use super::square::Square;
use crate::graph::Op;

impl<'p> Compiler<'p> {
    pub fn load(&mut self, memory: usize) {
        let now = self.registers.now;
        let index = self.in_register(0);
        let address = Layout::word_of(self.layout.memory(memory, Field::Address));
        emit!(self.registers.assembler, Mov_r64_rm64, RBX, address);
        if !self.step().kind.varies {
            let result = self.result();
            self.first_index(result, index, self.layout.memory(memory, Field::LastIndex));
            return emit!(self.registers.assembler, BROADCAST, result, indexed(RBX, RAX, 0));
        }
        let stride = matches!(self.step().op, Op::LoadSquare(_)).then(|| self.in_register(1));
        let companions = (1..4).filter_map(|number| self.companions.get(&(now, number)).copied());
        let values: Vec<_> = [now].into_iter().chain(companions).collect();
        let define = |value| {
            let vector = self.introduce(value);
            self.registers.define(vector)
        };
        let results: Vec<_> = values.into_iter().map(define).collect();
        let gather = self.gather(at(RBX, 0));
        if let (Some(stride), Ok(results)) = (stride, results[..].try_into()) {
            let (spare, stride_varies) = (self.registers.temporary(false), self.argument_step(1).kind.varies);
            let square = Square { memory, index, stride, stride_varies, results, spare };
            gather.square(&mut self.registers.assembler, square);
        } else {
            gather.bounded(&mut self.registers.assembler, memory, index, &results);
        }
        self.release_operands();
    }

    /// Puts the bounded index of the first lane in `rax`.
    fn first_index(&mut self, temporary: Register, index: Register, last: MemoryOperand) {
        emit!(self.registers.assembler, binary_codes(BinaryOp::UintMin), temporary, index, last);
        emit!(self.registers.assembler, FIRST_LANE, EAX, xmm(temporary));
    }

    fn gather(&mut self, base: MemoryOperand) -> Gather<'p> {
        let temporaries = [false, true].map(|is_mask| self.registers.temporary(is_mask));
        let second_vector =
            if self.layout.isa == Isa::Avx2 { temporaries[1] } else { self.registers.temporary(false) };
        Gather { layout: self.layout, base, temporaries, second_vector }
    }

    /// The element that every lane names, if they cannot differ.
    fn whole_element(&mut self, array: usize) -> Option<MemoryOperand> {
        let (index, bytes) = (self.argument_step(0), self.layout.vector_bytes());
        let first = self.layout.array(array, self.copy) + bytes;
        if let Some(index) = index.constant {
            return Some(at(FRAME, first + index.min(self.plan.arrays[array] - 1) as usize * bytes));
        }
        if index.kind.varies {
            return None;
        }
        let (index, temporary) = (self.in_register(0), self.registers.temporary(false));
        self.first_index(temporary, index, self.layout.last_element(array));
        emit!(self.registers.assembler, Shl_rm32_imm8, EAX, bytes.ilog2() as u8);
        Some(MemoryOperand { index: RAX, ..at(FRAME, first) })
    }

    /// The word that each lane names, counted from the array's spare element.
    fn lane_places(&mut self, array: usize) -> Register {
        let (index, places) = (self.in_register(0), self.registers.temporary(false));
        let (layout, assembler) = (self.layout, &mut self.registers.assembler);
        emit!(assembler, binary_codes(BinaryOp::UintMin), places, index, layout.last_element(array));
        let shift = shift_codes(BinaryOp::ShiftLeft).expect("it is a shift");
        emit!(assembler, shift, places, places, layout.isa.lanes().ilog2() as u8);
        emit!(assembler, binary_codes(BinaryOp::IntAdd), places, places, layout.lane_places());
        places
    }

    pub fn array_load(&mut self, array: usize) {
        if let Some(element) = self.whole_element(array) {
            let result = self.result();
            return emit!(self.registers.assembler, LOAD, result, element);
        }
        let (places, gather) =
            (self.lane_places(array), self.gather(at(FRAME, self.layout.array(array, self.copy))));
        let result = self.result();
        gather.words(&mut self.registers.assembler, places, result);
    }

    pub fn array_store(&mut self, array: usize) {
        let (value, mask) = (self.in_register(1), self.in_register(2));
        match (self.whole_element(array), self.layout.isa) {
            (Some(element), Isa::Avx512) => {
                emit!(self.registers.assembler, STORE, element, value, Operand::Under(mask))
            }
            (Some(element), Isa::Avx2) => {
                let (mixed, assembler) = (self.registers.temporary(false), &mut self.registers.assembler);
                emit!(assembler, LOAD, mixed, element);
                emit!(assembler, VEX_Vblendvps_ymm_ymm_ymmm256_ymm, mixed, mixed, value, mask);
                emit!(assembler, STORE, element, mixed);
            }
            (None, _) => self.scatter(array, value, mask),
        }
        self.release_operands();
    }

    fn scatter(&mut self, array: usize, value: Register, mask: Register) {
        let (layout, places) = (self.layout, self.lane_places(array));
        let start = layout.array(array, self.copy);
        if layout.isa == Isa::Avx512 {
            let (pending, assembler) = (self.registers.temporary(true), &mut self.registers.assembler);
            emit!(assembler, VEX_Kmovw_kr_km16, pending, mask);
            let words = indexed(FRAME, places, start);
            return emit!(assembler, EVEX_Vpscatterdd_vm32z_k1_zmm, words, value, Operand::Under(pending));
        }
        let assembler = &mut self.registers.assembler;
        emit!(assembler, AND, places, places, mask);
        emit!(assembler, STORE, at(FRAME, layout.spare(0)), places);
        emit!(assembler, STORE, at(FRAME, layout.spare(1)), value);
        for lane in 0..layout.isa.lanes() {
            emit!(assembler, Mov_r32_rm32, EAX, at(FRAME, layout.spare(0) + 4 * lane));
            emit!(assembler, Mov_r32_rm32, EBX, at(FRAME, layout.spare(1) + 4 * lane));
            emit!(assembler, Mov_rm32_r32, indexed(FRAME, RAX, start), EBX);
        }
    }
}
