//! Guards, loops and their variables.

use iced_x86::{Code, Register};

use super::Isa;
use super::assembler::{Label, OR, emit};
use super::compiler::Compiler;
use super::layout::FUEL;
use super::registers::{Snapshot, Vector};
use crate::graph::Op;
use crate::plan::{NEVER, OVERWRITTEN};

/// A span that has begun.
pub(super) struct Open {
    /// The top of a loop, or where a skipped guard goes.
    label: Label,
    at_start: Snapshot,
}

impl Compiler<'_> {
    /// Clears the zero flag if any lane holds. Moving vectors about leaves the flags alone.
    pub fn test(&mut self) {
        let (step, is_avx512) = (self.step(), self.layout.isa == Isa::Avx512);
        let masks: Vec<_> =
            self.vectors_of(step.args[0]).map(|vector| self.registers.register(vector)).collect();
        let (mut union, last) = (masks[0], masks[masks.len() - 1]);
        // `kortestw` makes the last union itself.
        let joined = masks.get(1..if is_avx512 { masks.len() - 1 } else { masks.len() }).unwrap_or_default();
        if !joined.is_empty() {
            let temporary = if is_avx512 { Register::K0 } else { self.registers.temporary(false) };
            for &mask in joined {
                emit!(self.registers.assembler, [OR[0], Code::VEX_Korw_kr_kr_kr], temporary, union, mask);
                union = temporary;
            }
        }
        let test = [Code::VEX_Vtestps_ymm_ymmm256, Code::VEX_Kortestw_kr_kr];
        emit!(self.registers.assembler, test, union, if is_avx512 { last } else { union });
        self.vectors_of(step.args[0]).for_each(|vector| self.registers.expect_at(vector, step.next_uses[0]));
    }

    pub fn declare(&mut self) {
        let variable = self.introduce(self.registers.now);
        if self.step().op == Op::Declare {
            // Every path must agree on its home, so nothing in the span may take that first.
            self.registers.home(variable);
        }
        self.set(variable, 0);
    }

    pub fn assign(&mut self) {
        let variable = self.argument(0);
        self.set(variable, 1);
        self.registers.expect_at(variable, self.step().first_use);
    }

    fn set(&mut self, variable: Vector, place: usize) {
        if self.argument_step(place).op == Op::Undefined {
            self.registers.leave_undefined(variable);
        } else {
            self.registers.define_as(variable, self.argument(place), self.is_spent(place));
        }
        self.release_operands();
    }

    pub fn begin(&mut self, span: usize) {
        let span = &self.plan.spans[span];
        let variables: Vec<_> =
            span.variables.iter().flat_map(|&variable| self.vectors_of(variable)).collect();
        let registers = &mut self.registers;
        if span.site.is_some() {
            registers.evict_all_but(|vector| variables.contains(&vector));
        }
        let open = Open { label: registers.assembler.label(), at_start: registers.snapshot() };
        if span.site.is_none() {
            registers.assembler.jump(Code::Je_rel32_64, open.label);
            variables.iter().for_each(|&variable| registers.expect_at(variable, OVERWRITTEN));
        }
        self.open.push(open);
    }

    pub fn end(&mut self, number: usize) {
        let (span, open) = (&self.plan.spans[number], self.open.pop().expect("a span is open"));
        if span.site.is_some() {
            self.end_loop(&open, number);
        } else {
            self.end_guard(&open);
        }
        for &value in &span.expiring {
            self.vectors_of(value).for_each(|vector| self.registers.expect_at(vector, NEVER));
        }
    }

    /// The path that skips the guard adapts to the one that runs it.
    fn end_guard(&mut self, open: &Open) {
        self.registers.forget_loads_since(&open.at_start);
        let transfers = self.registers.transfers_from(&open.at_start);
        let assembler = &mut self.registers.assembler;
        if transfers.is_empty() {
            return assembler.place(open.label);
        }
        let after = assembler.label();
        assembler.cold(open.label, after, |assembler| {
            transfers.iter().for_each(|transfer| transfer.emit(assembler))
        });
    }

    fn end_loop(&mut self, open: &Open, number: usize) {
        let transfers = self.registers.return_to(&open.at_start);
        let assembler = &mut self.registers.assembler;
        transfers.iter().for_each(|transfer| transfer.emit(assembler));
        let after = assembler.label();
        assembler.jump(Code::Je_rel32_64, after);
        assembler.with_number(Code::Sub_rm64_imm8, FUEL, 1);
        assembler.jump(Code::Jae_rel32_64, open.label);
        assembler.with_number(Code::Mov_r32_imm32, Register::EAX, number + 1);
        assembler.jump(Code::Jmp_rel32_64, self.exit);
        assembler.place(after);
    }
}
