//! Loads the four words of a bilinear read.
//!
//! Unless the texture is shrunk or turned, the squares of a vector's lanes start in two rows at most, and
//! near the first lane's column. A vector from each of three rows then holds them all.

use iced_x86::Code::*;
use iced_x86::MemoryOperand;
use iced_x86::Register::{self, EAX, ECX, RAX, RBX, RCX};
use shadeloom_ir::BinaryOp::{IntAdd, IntSub};

use super::Isa;
use super::arithmetic::binary_codes;
use super::assembler::{AND, Assembler, FIRST_LANE, LOAD, OR, Operand, SHUFFLE, SPREAD, XOR, emit, xmm};
use super::gather::Gather;
use super::layout::{Field, Fixed, Layout, at};

/// A predicate of `vpcmpd`.
const AT_MOST: u8 = 2;

#[derive(Clone, Copy)]
pub(super) struct Square {
    pub memory: usize,
    pub index: Register,
    pub stride: Register,
    pub stride_varies: bool,
    /// Left then right, upper row first.
    pub results: [Register; 4],
    pub spare: Register,
}

impl Gather<'_> {
    /// The memory's address is in `rbx`.
    pub fn square(self, assembler: &mut Assembler, square: Square) {
        let Square { memory, index, stride, results, spare, .. } = square;
        let [scattered, after] = [(); 2].map(|()| assembler.label());
        let beyond = self.layout.fixed(Fixed::BeyondVector);
        self.place_in_window(assembler, square);
        let mut checked = self.temporaries[0];
        if square.stride_varies {
            let differs = results[0];
            emit!(assembler, SPREAD, differs, xmm(stride));
            emit!(assembler, XOR, differs, differs, stride);
            emit!(assembler, AND, spare, checked, beyond);
            emit!(assembler, OR, spare, spare, differs);
            checked = spare;
        }
        self.jump_if_any(
            assembler,
            checked,
            if square.stride_varies { spare.into() } else { beyond.into() },
            scattered,
        );
        emit!(assembler, FIRST_LANE, ECX, xmm(stride));
        emit!(assembler, Lea_r64_m, RAX, MemoryOperand { index: RCX, scale: 2, ..at(RAX, 0) });
        emit!(assembler, Cmp_r64_rm64, RAX, Layout::word_of(self.layout.memory(memory, Field::WindowEnd)));
        assembler.jump(Jae_rel32_64, scattered);
        emit!(assembler, Lea_r64_m, RBX, MemoryOperand { index: RAX, scale: 4, ..at(RBX, 0) });
        emit!(assembler, Neg_rm64, RCX);
        self.pick_from_window(assembler, square);
        assembler.place(after);
        assembler.cold(scattered, after, |assembler| {
            emit!(assembler, binary_codes(IntAdd), spare, index, stride);
            self.anywhere(assembler, memory, index, &results[..2]);
            self.anywhere(assembler, memory, spare, &results[2..]);
        });
    }

    /// Leaves the window's first index in `eax`, each lane's column in the first temporary, and which lanes
    /// start in its top row or not in the second. The window starts a row above the first lane if the last
    /// lane is before that one.
    fn place_in_window(self, assembler: &mut Assembler, Square { index, stride, spare, .. }: Square) {
        let [columns, mask] = self.temporaries;
        emit!(assembler, SPREAD, columns, xmm(index));
        if self.layout.isa == Isa::Avx2 {
            emit!(assembler, VEX_Vpshufd_ymm_ymmm256_imm8, spare, index, 0xff);
            emit!(assembler, VEX_Vperm2i128_ymm_ymm_ymmm256_imm8, spare, spare, spare, 0x11);
            emit!(assembler, VEX_Vpcmpgtd_ymm_ymm_ymmm256, mask, columns, spare);
            emit!(assembler, AND, spare, mask, stride);
            emit!(assembler, binary_codes(IntSub), columns, columns, spare);
        } else {
            emit!(assembler, SHUFFLE, spare, super::layout::ONES, index);
            emit!(assembler, EVEX_Vpcmpgtd_kr_k1_zmm_zmmm512b32, mask, columns, spare);
            emit!(assembler, binary_codes(IntSub), columns, columns, stride, Operand::Under(mask));
        }
        emit!(assembler, FIRST_LANE, EAX, xmm(columns));
        emit!(assembler, binary_codes(IntSub), columns, index, columns);
        if self.layout.isa == Isa::Avx2 {
            emit!(assembler, VEX_Vpcmpgtd_ymm_ymm_ymmm256, mask, stride, columns);
            emit!(assembler, VEX_Vpandn_ymm_ymm_ymmm256, spare, mask, stride);
            emit!(assembler, binary_codes(IntSub), columns, columns, spare);
        } else {
            emit!(assembler, EVEX_Vpcmpd_kr_k1_zmm_zmmm512b32_imm8, mask, stride, columns, AT_MOST);
            emit!(assembler, binary_codes(IntSub), columns, columns, stride, Operand::Under(mask));
        }
    }

    /// `rbx` is at the window's third row, and `rcx` is minus the stride.
    fn pick_from_window(self, assembler: &mut Assembler, Square { results, spare, .. }: Square) {
        let [columns, mask] = self.temporaries;
        if self.layout.isa == Isa::Avx512 {
            // One more bit chooses between two vectors.
            let beyond = self.layout.fixed(Fixed::BeyondVector);
            emit!(assembler, binary_codes(IntSub), columns, columns, beyond, Operand::Under(mask));
        }
        for side in 0..2 {
            let (upper, lower, third) = (results[side], results[2 + side], at(RBX, 4 * side));
            let [first, second] = [8, 4].map(|scale| MemoryOperand { index: RCX, scale, ..third });
            if self.layout.isa == Isa::Avx2 {
                for (picked, row) in [(upper, first), (spare, second), (lower, third)] {
                    emit!(assembler, SHUFFLE, picked, columns, row);
                }
                emit!(assembler, VEX_Vblendvps_ymm_ymm_ymmm256_ymm, upper, spare, upper, mask);
                emit!(assembler, VEX_Vblendvps_ymm_ymm_ymmm256_ymm, lower, lower, spare, mask);
            } else {
                emit!(assembler, LOAD, upper, first);
                emit!(assembler, LOAD, lower, second);
                emit!(assembler, EVEX_Vpermt2d_zmm_k1z_zmm_zmmm512b32, upper, columns, lower);
                emit!(assembler, EVEX_Vpermt2d_zmm_k1z_zmm_zmmm512b32, lower, columns, third);
            }
        }
    }
}
