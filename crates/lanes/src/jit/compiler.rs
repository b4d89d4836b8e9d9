//! Walks a plan, writing the code of each step for each copy.

use iced_x86::{Code, MemoryOperand, Register};
use rustc_hash::FxHashMap;
use shadeloom_ir::LOOP_FUEL;

use super::Isa;
use super::assembler::{Label, Operand, STORE, XOR, emit};
use super::control::Open;
use super::layout::{DONE, FRAME, FUEL, INPUTS, LENGTH, Layout, ONES, OUTPUTS, SHARED, at};
use super::registers::{Registers, Vector};
use crate::graph::Op;
use crate::plan::{OVERWRITTEN, Plan, Step};

/// Returns the code, and the words of frame that it needs.
pub(super) fn compile(plan: &Plan, layout: &Layout) -> (Vec<u8>, usize) {
    let mut registers = Registers::new(layout, plan.steps.len() * layout.copies);
    let exit = registers.assembler.label();
    let companions = (plan.steps.iter().zip(0..))
        .filter_map(|(step, place)| match step.op {
            Op::Companion(number) => Some(((step.args[0], number), place)),
            _ => None,
        })
        .collect();
    let mut compiler = Compiler { plan, layout, registers, open: Vec::new(), exit, copy: 0, companions };
    compiler.function();
    let frame_words = compiler.registers.frame_bytes() / 4;
    (compiler.registers.assembler.finish(), frame_words)
}

pub(super) struct Compiler<'p> {
    pub plan: &'p Plan,
    pub layout: &'p Layout,
    pub registers: Registers,
    pub open: Vec<Open>,
    /// Returns what `eax` holds.
    pub exit: Label,
    /// Which of the interleaved vectors is being worked on.
    pub copy: usize,
    /// By the load that fetches each, and its number there.
    pub companions: FxHashMap<(u32, u8), u32>,
}

impl<'p> Compiler<'p> {
    fn function(&mut self) {
        let (plan, assembler) = (self.plan, &mut self.registers.assembler);
        emit!(assembler, Code::Push_r64, Register::RBX);
        assembler.with_number(Code::Mov_rm64_imm32, DONE, 0);
        if self.layout.isa == Isa::Avx512 {
            emit!(assembler, Code::EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8, ONES, ONES, ONES, 0xff);
        }
        let leaves =
            plan.steps.iter().take_while(|step| step.op.arity() == 0 && step.op.has_result()).count();
        self.each_copy(0..leaves, Self::leaf);

        let group = self.registers.assembler.label();
        if plan.spans.iter().any(|span| span.site.is_some()) {
            self.registers.assembler.with_number(Code::Mov_rm64_imm32, FUEL, LOOP_FUEL.most as usize);
        }
        self.clear_arrays();
        self.each_copy(0..leaves, Self::fetch_previous);
        self.each_copy(leaves..plan.steps.len(), Self::operation);

        let assembler = &mut self.registers.assembler;
        for pointer in [INPUTS, DONE] {
            assembler.with_number(Code::Add_rm64_imm32, pointer, 4 * self.layout.width());
        }
        emit!(assembler, Code::Cmp_r64_rm64, DONE, LENGTH);
        assembler.jump(Code::Jb_rel32_64, group);
        assembler.with_number(Code::Mov_r32_imm32, Register::EAX, 0);
        assembler.place(self.exit);
        emit!(assembler, Code::Pop_r64, Register::RBX);
        assembler.emit(Code::VEX_Vzeroupper, &[]);
        assembler.emit(Code::Retnq, &[]);
    }

    fn each_copy(&mut self, places: std::ops::Range<usize>, compile: fn(&mut Self)) {
        for place in places {
            self.registers.now = place as u32;
            let copies = if self.step().op == Op::Test { 1 } else { self.copies_of(place as u32) };
            for copy in 0..copies {
                self.copy = copy;
                compile(self);
                self.registers.unlock();
            }
        }
    }

    pub fn step(&self) -> &'p Step {
        &self.plan.steps[self.registers.now as usize]
    }

    pub fn copies_of(&self, value: u32) -> usize {
        if self.plan.steps[value as usize].kind.varies { self.layout.copies } else { 1 }
    }

    pub fn vectors_of(&self, value: u32) -> impl Iterator<Item = Vector> + use<> {
        let first = value * self.layout.copies as u32;
        (first..first + self.copies_of(value) as u32).map(Vector)
    }

    /// The present copy of a value.
    pub fn vector(&self, value: u32) -> Vector {
        Vector(value * self.layout.copies as u32 + self.copy.min(self.copies_of(value) - 1) as u32)
    }

    pub fn argument(&self, place: usize) -> Vector {
        self.vector(self.step().args[place])
    }

    pub fn argument_step(&self, place: usize) -> &'p Step {
        &self.plan.steps[self.step().args[place] as usize]
    }

    pub fn in_register(&mut self, place: usize) -> Register {
        self.registers.register(self.argument(place))
    }

    pub fn anywhere(&mut self, place: usize) -> Operand {
        self.registers.operand(self.argument(place))
    }

    fn next_use(&self, place: usize) -> u32 {
        let is_last_reader =
            self.argument_step(place).kind.varies || self.copy + 1 == self.copies_of(self.registers.now);
        if is_last_reader { self.step().next_uses[place] } else { self.registers.now }
    }

    /// Whether nothing reads an operand after the present instruction.
    pub fn is_spent(&self, place: usize) -> bool {
        self.next_use(place) >= OVERWRITTEN
    }

    /// Lets go of the operands. The next register to be taken may be one of theirs.
    pub fn release_operands(&mut self) {
        for place in self.step().read_places() {
            self.registers.expect_at(self.argument(place), self.next_use(place));
        }
    }

    /// Starts the life of the present copy of a value.
    pub fn introduce(&mut self, value: u32) -> Vector {
        let (vector, step) = (self.vector(value), &self.plan.steps[value as usize]);
        self.registers.introduce(vector, step.kind.is_mask, step.first_use);
        vector
    }

    /// The register for the result of one instruction whose operands have all been fetched.
    pub fn result(&mut self) -> Register {
        self.release_operands();
        let vector = self.introduce(self.registers.now);
        self.registers.define(vector)
    }

    fn leaf(&mut self) {
        let (layout, vector) = (self.layout, self.introduce(self.registers.now));
        let home = match self.step().op {
            Op::Pool(slot) => layout.pooled(slot as usize),
            Op::Input(slot) => {
                at(INPUTS, 4 * slot as usize * layout.stride + self.copy * layout.vector_bytes())
            }
            Op::Shared(_) if self.copy > 0 => self.registers.home(Vector(vector.0 - 1)),
            Op::Shared(slot) => {
                let (home, register) = (self.registers.reserve(), self.registers.temporary(false));
                let spread = [Code::VEX_Vbroadcastf128_ymm_m128, Code::EVEX_Vbroadcastf32x4_zmm_k1z_m128];
                emit!(self.registers.assembler, spread, register, at(SHARED, 16 * slot as usize));
                emit!(self.registers.assembler, STORE, home, register);
                home
            }
            _ => at(FRAME, layout.spare(0)),
        };
        self.registers.fix(vector, home);
    }

    fn fetch_previous(&mut self) {
        if let Op::Previous(output) = self.step().op {
            let (register, memory) = (self.result(), self.output(output));
            emit!(self.registers.assembler, super::assembler::LOAD, register, memory);
        }
    }

    fn output(&mut self, output: u32) -> MemoryOperand {
        emit!(self.registers.assembler, Code::Mov_r64_rm64, Register::RAX, at(OUTPUTS, 8 * output as usize));
        MemoryOperand { index: DONE, ..at(Register::RAX, self.copy * self.layout.vector_bytes()) }
    }

    fn clear_arrays(&mut self) {
        let arrays = self.layout.arrays();
        if arrays.is_empty() {
            return;
        }
        let (zero, bytes) = (self.registers.temporary(false), self.layout.vector_bytes());
        self.registers.unlock();
        let assembler = &mut self.registers.assembler;
        emit!(assembler, XOR, zero, zero, zero);
        assembler.with_number(Code::Mov_r32_imm32, Register::EAX, arrays.len());
        let again = assembler.label();
        emit!(
            assembler,
            STORE,
            MemoryOperand { index: Register::RAX, ..at(FRAME, arrays.start - bytes) },
            zero
        );
        assembler.with_number(Code::Sub_rm64_imm32, Register::RAX, bytes);
        assembler.jump(Code::Jne_rel32_64, again);
    }

    fn operation(&mut self) {
        match self.step().op {
            Op::Output(output) => {
                let (register, memory) = (self.in_register(0), self.output(output));
                emit!(self.registers.assembler, STORE, memory, register);
                self.release_operands();
            }
            Op::Load(source) | Op::LoadPair(source) | Op::LoadSquare(source) => self.load(source as usize),
            Op::Companion(_) => self.release_operands(),
            Op::ArrayLoad(array) => self.array_load(array as usize),
            Op::ArrayStore(array) => self.array_store(array as usize),
            Op::Test => self.test(),
            Op::Declare | Op::Copy => self.declare(),
            Op::Assign => self.assign(),
            Op::Begin(span) => self.begin(span as usize),
            Op::End(span) => self.end(span as usize),
            op => self.arithmetic(op),
        }
    }
}
