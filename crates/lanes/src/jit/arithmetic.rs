//! Chooses the instructions for arithmetic.

use iced_x86::Code::*;
use iced_x86::Register;
use shadeloom_ir::{Axis, BinaryOp, UnaryOp};

use super::Isa;
use super::assembler::{AND, Codes, OR, Operand, XOR, emit, xmm, ymm};
use super::combine::reordered;
use super::compiler::Compiler;
use crate::graph::{Op, TRUE};

const AND_NOT: Codes = [VEX_Vpandn_ymm_ymm_ymmm256, EVEX_Vpandnd_zmm_k1z_zmm_zmmm512b32];
const SUBTRACT: Codes = [VEX_Vsubps_ymm_ymm_ymmm256, EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er];

pub(super) fn binary_codes(op: BinaryOp) -> Codes {
    use BinaryOp::*;
    match op {
        Add => [VEX_Vaddps_ymm_ymm_ymmm256, EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er],
        Sub => SUBTRACT,
        Mul => [VEX_Vmulps_ymm_ymm_ymmm256, EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er],
        Div => [VEX_Vdivps_ymm_ymm_ymmm256, EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er],
        Min => [VEX_Vminps_ymm_ymm_ymmm256, EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae],
        Max => [VEX_Vmaxps_ymm_ymm_ymmm256, EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae],
        IntAdd => [VEX_Vpaddd_ymm_ymm_ymmm256, EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32],
        IntSub => [VEX_Vpsubd_ymm_ymm_ymmm256, EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32],
        IntMul => [VEX_Vpmulld_ymm_ymm_ymmm256, EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32],
        IntMin => [VEX_Vpminsd_ymm_ymm_ymmm256, EVEX_Vpminsd_zmm_k1z_zmm_zmmm512b32],
        IntMax => [VEX_Vpmaxsd_ymm_ymm_ymmm256, EVEX_Vpmaxsd_zmm_k1z_zmm_zmmm512b32],
        UintMin => [VEX_Vpminud_ymm_ymm_ymmm256, EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32],
        UintMax => [VEX_Vpmaxud_ymm_ymm_ymmm256, EVEX_Vpmaxud_zmm_k1z_zmm_zmmm512b32],
        And => AND,
        Or => OR,
        Xor => XOR,
        ShiftLeft => [VEX_Vpsllvd_ymm_ymm_ymmm256, EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32],
        ShiftRightSigned => [VEX_Vpsravd_ymm_ymm_ymmm256, EVEX_Vpsravd_zmm_k1z_zmm_zmmm512b32],
        ShiftRightUnsigned => [VEX_Vpsrlvd_ymm_ymm_ymmm256, EVEX_Vpsrlvd_zmm_k1z_zmm_zmmm512b32],
        _ => unreachable!("{op:?} is not in plans"),
    }
}

/// The instruction with its count in a byte.
pub(super) fn shift_codes(op: BinaryOp) -> Option<Codes> {
    match op {
        BinaryOp::ShiftLeft => Some([VEX_Vpslld_ymm_ymm_imm8, EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8]),
        BinaryOp::ShiftRightSigned => Some([VEX_Vpsrad_ymm_ymm_imm8, EVEX_Vpsrad_zmm_k1z_zmmm512b32_imm8]),
        BinaryOp::ShiftRightUnsigned => Some([VEX_Vpsrld_ymm_ymm_imm8, EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8]),
        _ => None,
    }
}

/// The forms that overwrite a factor (with the other factor or the term in memory), and that overwrite the term.
fn fma_codes(negate_product: bool, negate_term: bool) -> [Codes; 3] {
    match (negate_product, negate_term) {
        (false, false) => [
            [VEX_Vfmadd132ps_ymm_ymm_ymmm256, EVEX_Vfmadd132ps_zmm_k1z_zmm_zmmm512b32_er],
            [VEX_Vfmadd213ps_ymm_ymm_ymmm256, EVEX_Vfmadd213ps_zmm_k1z_zmm_zmmm512b32_er],
            [VEX_Vfmadd231ps_ymm_ymm_ymmm256, EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er],
        ],
        (false, true) => [
            [VEX_Vfmsub132ps_ymm_ymm_ymmm256, EVEX_Vfmsub132ps_zmm_k1z_zmm_zmmm512b32_er],
            [VEX_Vfmsub213ps_ymm_ymm_ymmm256, EVEX_Vfmsub213ps_zmm_k1z_zmm_zmmm512b32_er],
            [VEX_Vfmsub231ps_ymm_ymm_ymmm256, EVEX_Vfmsub231ps_zmm_k1z_zmm_zmmm512b32_er],
        ],
        (true, false) => [
            [VEX_Vfnmadd132ps_ymm_ymm_ymmm256, EVEX_Vfnmadd132ps_zmm_k1z_zmm_zmmm512b32_er],
            [VEX_Vfnmadd213ps_ymm_ymm_ymmm256, EVEX_Vfnmadd213ps_zmm_k1z_zmm_zmmm512b32_er],
            [VEX_Vfnmadd231ps_ymm_ymm_ymmm256, EVEX_Vfnmadd231ps_zmm_k1z_zmm_zmmm512b32_er],
        ],
        (true, true) => [
            [VEX_Vfnmsub132ps_ymm_ymm_ymmm256, EVEX_Vfnmsub132ps_zmm_k1z_zmm_zmmm512b32_er],
            [VEX_Vfnmsub213ps_ymm_ymm_ymmm256, EVEX_Vfnmsub213ps_zmm_k1z_zmm_zmmm512b32_er],
            [VEX_Vfnmsub231ps_ymm_ymm_ymmm256, EVEX_Vfnmsub231ps_zmm_k1z_zmm_zmmm512b32_er],
        ],
    }
}

/// Rounding modes, with the bit that silences the inexact flag.
const TO_NEAREST: u8 = 8;
const DOWN: u8 = 9;
const UP: u8 = 10;
const TOWARD_ZERO: u8 = 11;

impl Compiler<'_> {
    pub fn arithmetic(&mut self, op: Op) {
        let is_on_mask_registers = self.layout.isa == Isa::Avx512 && self.argument_step(0).kind.is_mask;
        match op {
            Op::Binary(_) | Op::AndNot if is_on_mask_registers => self.mask_logic(op),
            Op::Unary(op) => self.unary(op),
            Op::Binary(op) => self.binary(op),
            Op::Compare(op) => self.compare(op),
            Op::AndNot => self.two_operands(AND_NOT, [0, 1], None),
            Op::Fma { negate_product, negate_term } => self.fma(fma_codes(negate_product, negate_term)),
            Op::Logic(table) => self.logic(table),
            Op::NoCommonBits => {
                self.two_operands([EVEX_Vptestnmd_kr_k1_zmm_zmmm512b32; 2], self.best_order(), None)
            }
            Op::Select => self.select(),
            Op::Derivative(axis) => self.derivative(axis),
            _ => unreachable!("{op:?} is not arithmetic"),
        }
    }

    /// The operands at these places, of which the second may be in memory.
    fn two_operands(&mut self, codes: Codes, [first, second]: [usize; 2], byte: Option<u8>) {
        let (a, b) = (self.in_register(first), self.anywhere(second));
        let result = self.result();
        match byte {
            Some(byte) => emit!(self.registers.assembler, codes, result, a, b, byte),
            None => emit!(self.registers.assembler, codes, result, a, b),
        }
    }

    /// The order of two operands that saves a load.
    fn best_order(&self) -> [usize; 2] {
        let [first, second] = [0, 1].map(|place| self.registers.is_in_register(self.argument(place)));
        if second && !first { [1, 0] } else { [0, 1] }
    }

    fn mask_logic(&mut self, op: Op) {
        let code = match op {
            Op::Binary(BinaryOp::Xor) if self.argument_step(1).constant == Some(TRUE) => {
                let (mask, result) = (self.in_register(0), self.result());
                return emit!(self.registers.assembler, VEX_Knotw_kr_kr, result, mask);
            }
            Op::Binary(BinaryOp::Xor) => VEX_Kxorw_kr_kr_kr,
            Op::Binary(BinaryOp::And) => VEX_Kandw_kr_kr_kr,
            Op::Binary(BinaryOp::Or) => VEX_Korw_kr_kr_kr,
            _ => VEX_Kandnw_kr_kr_kr,
        };
        self.two_operands([code; 2], [0, 1], None);
    }

    fn unary(&mut self, op: UnaryOp) {
        let round = [VEX_Vroundps_ymm_ymmm256_imm8, EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae];
        let (codes, mode) = match op {
            UnaryOp::Floor => (round, Some(DOWN)),
            UnaryOp::Ceil => (round, Some(UP)),
            UnaryOp::Trunc => (round, Some(TOWARD_ZERO)),
            UnaryOp::Round => (round, Some(TO_NEAREST)),
            UnaryOp::Sqrt => ([VEX_Vsqrtps_ymm_ymmm256, EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er], None),
            UnaryOp::FloatToInt => {
                ([VEX_Vcvttps2dq_ymm_ymmm256, EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae], None)
            }
            UnaryOp::IntToFloat => ([VEX_Vcvtdq2ps_ymm_ymmm256, EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er], None),
            UnaryOp::HalfToFloat => return self.widen_half(),
            UnaryOp::FloatToHalf => return self.narrow_to_half(TO_NEAREST),
            UnaryOp::FloatToHalfTruncated => return self.narrow_to_half(TOWARD_ZERO),
            _ => unreachable!("{op:?} is not in plans"),
        };
        let (a, result) = (self.anywhere(0), self.result());
        match mode {
            Some(mode) => emit!(self.registers.assembler, codes, result, a, mode),
            None => emit!(self.registers.assembler, codes, result, a),
        }
    }

    /// The part of a register that holds as many halves as the whole holds floats.
    fn halves(&self, register: Register) -> Register {
        if self.layout.isa == Isa::Avx2 { xmm(register) } else { ymm(register) }
    }

    /// The high bits of the operand are clear.
    fn widen_half(&mut self) {
        let (a, result) = (self.in_register(0), self.result());
        let (halves, assembler) = (self.halves(result), &mut self.registers.assembler);
        if self.layout.isa == Isa::Avx2 {
            emit!(assembler, VEX_Vpackusdw_ymm_ymm_ymmm256, result, a, a);
            emit!(assembler, VEX_Vpermq_ymm_ymmm256_imm8, result, result, 0b10_00);
        } else {
            emit!(assembler, EVEX_Vpmovdw_ymmm256_k1z_zmm, halves, a);
        }
        emit!(assembler, [VEX_Vcvtph2ps_ymm_xmmm128, EVEX_Vcvtph2ps_zmm_k1z_ymmm256_sae], result, halves);
    }

    fn narrow_to_half(&mut self, mode: u8) {
        let (a, result) = (self.in_register(0), self.result());
        let (halves, assembler) = (self.halves(result), &mut self.registers.assembler);
        let convert = [VEX_Vcvtps2ph_xmmm128_ymm_imm8, EVEX_Vcvtps2ph_ymmm256_k1z_zmm_imm8_sae];
        emit!(assembler, convert, halves, a, mode & 3);
        emit!(assembler, [VEX_Vpmovzxwd_ymm_xmmm128, EVEX_Vpmovzxwd_zmm_k1z_ymmm256], result, halves);
    }

    fn binary(&mut self, op: BinaryOp) {
        if let (Some(codes), Some(count)) = (shift_codes(op), self.argument_step(1).constant) {
            let (a, result) = (self.in_register(0), self.result());
            return emit!(self.registers.assembler, codes, result, a, count as u8);
        }
        let order = match op {
            // The processor gives its second operand for NaN, and the IR its first.
            BinaryOp::Min | BinaryOp::Max => [1, 0],
            _ if op.is_commutative() => self.best_order(),
            _ => [0, 1],
        };
        self.two_operands(binary_codes(op), order, None);
    }

    fn compare(&mut self, op: BinaryOp) {
        let order = self.best_order();
        // The quiet predicates, as written and with the operands swapped.
        let predicates = match op {
            BinaryOp::IntLess => {
                let greater = [VEX_Vpcmpgtd_ymm_ymm_ymmm256, EVEX_Vpcmpgtd_kr_k1_zmm_zmmm512b32];
                return self.two_operands(greater, [1, 0], None);
            }
            BinaryOp::IntEqual => {
                let equal = [VEX_Vpcmpeqd_ymm_ymm_ymmm256, EVEX_Vpcmpeqd_kr_k1_zmm_zmmm512b32];
                return self.two_operands(equal, order, None);
            }
            BinaryOp::Less => [0x11, 0x1e],
            BinaryOp::LessEqual => [0x12, 0x1d],
            BinaryOp::Equal => [0, 0],
            _ => [4, 4],
        };
        let codes = [VEX_Vcmpps_ymm_ymm_ymmm256_imm8, EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae];
        self.two_operands(codes, order, Some(predicates[order[0]]));
    }

    fn fma(&mut self, [factor_with_factor_last, factor_with_term_last, term]: [Codes; 3]) {
        let order = self.order_of_three();
        let codes = match order {
            [2, ..] => term,
            [.., 2] => factor_with_term_last,
            _ => factor_with_factor_last,
        };
        let (result, middle, last) = self.overwriting(order);
        emit!(self.registers.assembler, codes, result, middle, last);
        self.release_operands();
    }

    fn logic(&mut self, table: u8) {
        let order = self.order_of_three();
        let ((result, middle, last), table) = (self.overwriting(order), reordered(table, order));
        emit!(
            self.registers.assembler,
            EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8,
            result,
            middle,
            last,
            table
        );
        self.release_operands();
    }

    /// The operand to overwrite, the one to hold in a register, and the one that may be in memory.
    fn order_of_three(&self) -> [usize; 3] {
        let is_held = [0, 1, 2].map(|place| self.registers.is_in_register(self.argument(place)));
        // Best to overwrite is a register that is spent, and then an operand that has to be loaded anyway.
        let merit = |&place: &usize| if is_held[place] { 2 * u8::from(self.is_spent(place)) } else { 1 };
        let overwritten = (0..3).max_by_key(merit).unwrap_or(2);
        let [first, second] = [[1, 2], [0, 2], [0, 1]][overwritten];
        if is_held[second] && !is_held[first] {
            [overwritten, second, first]
        } else {
            [overwritten, first, second]
        }
    }

    fn overwriting(&mut self, [overwritten, middle, last]: [usize; 3]) -> (Register, Register, Operand) {
        let (middle, last) = (self.in_register(middle), self.anywhere(last));
        let vector = self.introduce(self.registers.now);
        (
            self.registers.define_as(vector, self.argument(overwritten), self.is_spent(overwritten)),
            middle,
            last,
        )
    }

    fn select(&mut self) {
        match [1, 2]
            .map(|place| self.layout.isa == Isa::Avx2 && self.argument_step(place).constant == Some(0))
        {
            [_, true] => return self.two_operands(AND, [0, 1], None),
            [true, _] => return self.two_operands(AND_NOT, [0, 2], None),
            _ => {}
        }
        let (mask, otherwise, then) = (self.in_register(0), self.in_register(2), self.anywhere(1));
        let result = self.result();
        let blend = [VEX_Vblendvps_ymm_ymm_ymmm256_ymm, EVEX_Vblendmps_zmm_k1z_zmm_zmmm512b32];
        let mask = if self.layout.isa == Isa::Avx2 { mask.into() } else { Operand::Under(mask) };
        emit!(self.registers.assembler, blend, result, otherwise, then, mask);
    }

    fn derivative(&mut self, axis: Axis) {
        // Which lane of its quad each lane takes, last lane first.
        let [far, near] =
            if axis == Axis::X { [0b11_11_01_01, 0b10_10_00_00] } else { [0b11_10_11_10, 0b01_00_01_00] };
        let (a, temporary) = (self.in_register(0), self.registers.temporary(false));
        let (result, assembler) = (self.result(), &mut self.registers.assembler);
        let shuffle = [VEX_Vpshufd_ymm_ymmm256_imm8, EVEX_Vpshufd_zmm_k1z_zmmm512b32_imm8];
        emit!(assembler, shuffle, temporary, a, near);
        emit!(assembler, shuffle, result, a, far);
        emit!(assembler, SUBTRACT, result, result, temporary);
    }
}
