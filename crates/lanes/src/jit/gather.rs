//! Loads in which each lane has an index of its own.

use iced_x86::Code::*;
use iced_x86::MemoryOperand;
use iced_x86::Register::{self, EAX, K0, RAX};
use shadeloom_ir::BinaryOp::{IntSub, UintMin};

use super::Isa;
use super::arithmetic::binary_codes;
use super::assembler::{
    Assembler, FIRST_LANE, LOAD, Label, Operand, SHUFFLE, SPREAD, STORE, XOR, emit, xmm, ymm,
};
use super::layout::{FRAME, Field, Fixed, Layout, at};

#[derive(Clone, Copy)]
pub(super) struct Gather<'a> {
    pub layout: &'a Layout,
    /// Word 0.
    pub base: MemoryOperand,
    /// A vector, and a register that can hold a mask.
    pub temporaries: [Register; 2],
    /// One more, for pairs of words. With AVX2 it is the mask's.
    pub second_vector: Register,
}

impl Gather<'_> {
    fn word_at(self, index: Register, further: usize) -> MemoryOperand {
        MemoryOperand {
            index,
            scale: 4,
            displacement: self.base.displacement + 4 * further as i64,
            ..self.base
        }
    }

    /// Loads the word of a memory at `index`, and if there are two results, the next.
    ///
    /// Neighbouring pixels often read words that lie within one vector of the first lane's. Those take one
    /// load and a shuffle.
    pub fn bounded(self, assembler: &mut Assembler, memory: usize, index: Register, results: &[Register]) {
        let (layout, offsets) = (self.layout, self.temporaries[0]);
        let [scattered, after] = [(); 2].map(|()| assembler.label());
        emit!(assembler, FIRST_LANE, EAX, xmm(index));
        emit!(assembler, SPREAD, offsets, xmm(index));
        emit!(assembler, binary_codes(IntSub), offsets, index, offsets);
        self.jump_if_any(assembler, offsets, layout.fixed(Fixed::BeyondVector).into(), scattered);
        emit!(assembler, Cmp_r32_rm32, EAX, Layout::word_of(layout.memory(memory, Field::WindowEnd)));
        assembler.jump(Jae_rel32_64, scattered);
        for (further, &result) in results.iter().enumerate() {
            emit!(assembler, SHUFFLE, result, offsets, self.word_at(RAX, further));
        }
        assembler.place(after);
        assembler.cold(scattered, after, |assembler| self.anywhere(assembler, memory, index, results));
    }

    /// As [`bounded`](Self::bounded), with no hope of one load.
    pub fn anywhere(self, assembler: &mut Assembler, memory: usize, index: Register, results: &[Register]) {
        let (layout, offsets) = (self.layout, self.temporaries[0]);
        let last = layout.memory(memory, Field::LastIndex);
        let [at_end, after] = [(); 2].map(|()| assembler.label());
        emit!(assembler, binary_codes(UintMin), offsets, index, last);
        let &[first, second] = results else { return self.words(assembler, offsets, results[0]) };
        if layout.isa == Isa::Avx2 {
            emit!(assembler, VEX_Vpcmpeqd_ymm_ymm_ymmm256, first, offsets, last);
            self.jump_if_any(assembler, first, first.into(), at_end);
            self.pairs(assembler, index, [first, second]);
        } else {
            emit!(assembler, EVEX_Vpcmpeqd_kr_k1_zmm_zmmm512b32, K0, offsets, last);
            emit!(assembler, VEX_Kortestw_kr_kr, K0, K0);
            assembler.jump(Jne_rel32_64, at_end);
            self.wide_pairs(assembler, index, [first, second]);
        }
        assembler.jump(Jmp_rel32_64, after);
        assembler.place(at_end);
        self.words(assembler, offsets, first);
        emit!(assembler, binary_codes(IntSub), offsets, index, layout.fixed(Fixed::Ones));
        emit!(assembler, binary_codes(UintMin), offsets, offsets, last);
        self.words(assembler, offsets, second);
        assembler.place(after);
    }

    pub fn jump_if_any(self, assembler: &mut Assembler, vector: Register, bits: Operand, label: Label) {
        if self.layout.isa == Isa::Avx2 {
            emit!(assembler, VEX_Vptest_ymm_ymmm256, vector, bits);
        } else {
            emit!(assembler, EVEX_Vptestmd_kr_k1_zmm_zmmm512b32, K0, vector, bits);
            emit!(assembler, VEX_Kortestw_kr_kr, K0, K0);
        }
        assembler.jump(Jne_rel32_64, label);
    }

    /// Loads two words at a time, for indices that are below the last. With AVX2, plain loads do this
    /// faster than the gather instruction.
    fn pairs(self, assembler: &mut Assembler, indices: Register, [first, second]: [Register; 2]) {
        let ([low, loaded], high, stored) = (self.temporaries, second, self.layout.spare(0));
        emit!(assembler, STORE, at(FRAME, stored), indices);
        for (register, lanes) in [(low, [0, 1, 4, 5]), (high, [2, 3, 6, 7])] {
            for (quarter, lane) in lanes.into_iter().enumerate() {
                let target = if quarter == 0 { register } else { loaded };
                emit!(assembler, Mov_r32_rm32, EAX, at(FRAME, stored + 4 * lane));
                emit!(assembler, VEX_Vbroadcastsd_ymm_m64, target, self.word_at(RAX, 0));
                if quarter > 0 {
                    let words = 0b11 << (2 * quarter);
                    emit!(assembler, VEX_Vpblendd_ymm_ymm_ymmm256_imm8, register, register, loaded, words);
                }
            }
        }
        emit!(assembler, VEX_Vshufps_ymm_ymm_ymmm256_imm8, first, low, high, 0b10_00_10_00);
        emit!(assembler, VEX_Vshufps_ymm_ymm_ymmm256_imm8, second, low, high, 0b11_01_11_01);
    }

    /// As [`pairs`](Self::pairs) for AVX-512, whose gathers take as long for two words as for one.
    fn wide_pairs(self, assembler: &mut Assembler, indices: Register, [first, second]: [Register; 2]) {
        let ([low, high], [table, pending]) = ([second, self.second_vector], self.temporaries);
        emit!(assembler, EVEX_Vextracti64x4_ymmm256_k1z_zmm_imm8, ymm(table), indices, 1);
        for (loaded, indices) in [(low, indices), (high, table)] {
            emit!(assembler, XOR, loaded, loaded, loaded);
            emit!(assembler, VEX_Kxnorw_kr_kr_kr, pending, K0, K0);
            emit!(
                assembler,
                EVEX_Vpgatherdq_zmm_k1_vm32y,
                loaded,
                self.word_at(ymm(indices), 0),
                Operand::Under(pending)
            );
        }
        let [even, odd] = self.layout.alternate_words();
        emit!(assembler, LOAD, first, even);
        emit!(assembler, LOAD, table, odd);
        emit!(assembler, EVEX_Vpermi2d_zmm_k1z_zmm_zmmm512b32, first, low, high);
        emit!(assembler, EVEX_Vpermt2d_zmm_k1z_zmm_zmmm512b32, low, table, high);
    }

    /// Loads the words at indices that are in bounds.
    pub fn words(self, assembler: &mut Assembler, indices: Register, result: Register) {
        let (words, pending) = (self.word_at(indices, 0), self.temporaries[1]);
        // Clearing the result frees it from waiting for its last value.
        emit!(assembler, XOR, result, result, result);
        if self.layout.isa == Isa::Avx2 {
            emit!(assembler, VEX_Vpcmpeqd_ymm_ymm_ymmm256, pending, pending, pending);
            emit!(assembler, VEX_Vpgatherdd_ymm_vm32y_ymm, result, words, pending);
        } else {
            emit!(assembler, VEX_Kxnorw_kr_kr_kr, pending, K0, K0);
            emit!(assembler, EVEX_Vpgatherdd_zmm_k1_vm32z, result, words, Operand::Under(pending));
        }
    }
}
