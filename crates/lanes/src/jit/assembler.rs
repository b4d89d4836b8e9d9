//! Turns instructions into bytes, with labels, and with rare paths kept out of the way.

use iced_x86::{Code, Encoder, Instruction, MemoryOperand, OpKind, Register};

use super::Isa;

/// One instruction, as AVX2 and as AVX-512 encode it.
pub(super) type Codes = [Code; 2];

pub(super) const LOAD: Codes = [Code::VEX_Vmovups_ymm_ymmm256, Code::EVEX_Vmovups_zmm_k1z_zmmm512];
pub(super) const STORE: Codes = [Code::VEX_Vmovups_ymmm256_ymm, Code::EVEX_Vmovups_zmmm512_k1z_zmm];
pub(super) const BROADCAST: Codes = [Code::VEX_Vbroadcastss_ymm_m32, Code::EVEX_Vbroadcastss_zmm_k1z_xmmm32];
pub(super) const FIRST_LANE: Codes = [Code::VEX_Vmovd_rm32_xmm, Code::EVEX_Vmovd_rm32_xmm];
/// Copies the first lane to all.
pub(super) const SPREAD: Codes = [Code::VEX_Vpbroadcastd_ymm_xmmm32, Code::EVEX_Vpbroadcastd_zmm_k1z_xmmm32];
/// Result, the lane that each lane takes, and the vector to take it from.
pub(super) const SHUFFLE: Codes =
    [Code::VEX_Vpermd_ymm_ymm_ymmm256, Code::EVEX_Vpermd_zmm_k1z_zmm_zmmm512b32];
pub(super) const AND: Codes = [Code::VEX_Vpand_ymm_ymm_ymmm256, Code::EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32];
pub(super) const OR: Codes = [Code::VEX_Vpor_ymm_ymm_ymmm256, Code::EVEX_Vpord_zmm_k1z_zmm_zmmm512b32];
pub(super) const XOR: Codes = [Code::VEX_Vpxor_ymm_ymm_ymmm256, Code::EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32];

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(Register),
    Memory(MemoryOperand),
    Byte(u8),
    /// Not an operand of its own: the AVX-512 mask of the lanes to write.
    Under(Register),
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl From<MemoryOperand> for Operand {
    fn from(memory: MemoryOperand) -> Self {
        Self::Memory(memory)
    }
}

impl From<u8> for Operand {
    fn from(byte: u8) -> Self {
        Self::Byte(byte)
    }
}

/// The code of an instruction, or its codes in both instruction sets.
pub(super) trait Opcode {
    fn on(self, isa: Isa) -> Code;
}

impl Opcode for Code {
    fn on(self, _: Isa) -> Code {
        self
    }
}

impl Opcode for Codes {
    fn on(self, isa: Isa) -> Code {
        self[isa as usize]
    }
}

/// `emit!(assembler, opcode, operands...)`.
macro_rules! emit {
    ($assembler:expr, $opcode:expr $(, $operand:expr)*) => {{
        let operands = [$($crate::jit::assembler::Operand::from($operand)),*];
        $assembler.emit($opcode, &operands)
    }};
}

pub(super) use emit;

#[derive(Clone, Copy)]
pub(super) struct Label(usize);

#[derive(Clone, Copy, Default)]
struct Position {
    is_cold: bool,
    offset: usize,
}

pub(super) struct Assembler {
    isa: Isa,
    /// The usual path, and the cold code that goes after it.
    sections: [(Encoder, usize); 2],
    is_cold: bool,
    labels: Vec<Position>,
    /// The end of each jump, and where it goes.
    jumps: Vec<(Position, Label)>,
}

impl Assembler {
    pub fn new(isa: Isa) -> Self {
        let sections = [(); 2].map(|()| (Encoder::new(64), 0));
        Self { isa, sections, is_cold: false, labels: Vec::new(), jumps: Vec::new() }
    }

    pub fn emit(&mut self, opcode: impl Opcode, operands: &[Operand]) {
        self.encode(&instruction(opcode.on(self.isa), operands));
    }

    /// An instruction on a general register and a number.
    pub fn with_number(&mut self, code: Code, register: Register, number: usize) {
        self.encode(
            &Instruction::with2(code, register, number as i32).expect("the instruction takes a number"),
        );
    }

    fn encode(&mut self, instruction: &Instruction) {
        let (encoder, length) = &mut self.sections[usize::from(self.is_cold)];
        *length += encoder
            .encode(instruction, 0)
            .unwrap_or_else(|error| panic!("{:?}: {error}", instruction.code()));
    }

    fn here(&self) -> Position {
        Position { is_cold: self.is_cold, offset: self.sections[usize::from(self.is_cold)].1 }
    }

    /// A label that is here until it is placed elsewhere.
    pub fn label(&mut self) -> Label {
        self.labels.push(self.here());
        Label(self.labels.len() - 1)
    }

    pub fn place(&mut self, label: Label) {
        self.labels[label.0] = self.here();
    }

    /// `code` takes a 32-bit distance.
    pub fn jump(&mut self, code: Code, label: Label) {
        self.encode(&Instruction::with_branch(code, 0).expect("the instruction is a jump"));
        self.jumps.push((self.here(), label));
    }

    /// Puts what `write` emits at `start`, away from the usual path, and has it go on to `resume`.
    pub fn cold(&mut self, start: Label, resume: Label, write: impl FnOnce(&mut Self)) {
        self.is_cold = true;
        self.place(start);
        write(self);
        self.jump(Code::Jmp_rel32_64, resume);
        self.is_cold = false;
    }

    pub fn finish(self) -> Vec<u8> {
        let [mut bytes, cold] = self.sections.map(|(mut encoder, _)| encoder.take_buffer());
        let cold_start = bytes.len();
        bytes.extend(cold);
        let address = |position: Position| position.offset + if position.is_cold { cold_start } else { 0 };
        for (end, label) in self.jumps {
            let distance = address(self.labels[label.0]) as i32 - address(end) as i32;
            bytes[address(end) - 4..][..4].copy_from_slice(&distance.to_le_bytes());
        }
        bytes
    }
}

fn instruction(code: Code, operands: &[Operand]) -> Instruction {
    let mut instruction = Instruction::new();
    instruction.set_code(code);
    for (&operand, place) in operands.iter().zip(0..) {
        match operand {
            Operand::Register(register) => instruction.set_op_register(place, register),
            Operand::Under(mask) => instruction.set_op_mask(mask),
            Operand::Byte(byte) => {
                instruction.set_op_kind(place, OpKind::Immediate8);
                instruction.set_immediate8(byte);
            }
            Operand::Memory(memory) => {
                instruction.set_op_kind(place, OpKind::Memory);
                instruction.set_memory_base(memory.base);
                instruction.set_memory_index(memory.index);
                instruction.set_memory_index_scale(memory.scale);
                instruction.set_memory_displacement64(memory.displacement as u64);
                instruction.set_memory_displ_size(u32::from(memory.displacement != 0));
                instruction.set_is_broadcast(memory.is_broadcast);
            }
        }
    }
    instruction
}

/// The low quarter or half of a vector register.
pub(super) fn xmm(vector: Register) -> Register {
    Register::XMM0 + number(vector)
}

pub(super) fn ymm(vector: Register) -> Register {
    Register::YMM0 + number(vector)
}

fn number(vector: Register) -> u32 {
    (vector as u32 - Register::XMM0 as u32) % 32
}
