//! Stops endless loops and says which one it was.
//!
//! An invocation that runs out writes its loop's number to the fault word. Those that start later see
//! it and get no fuel, so a whole picture of endless loops costs little more than one wave of them.

use shadeloom_ir::{LOOP_FUEL, Program, Site};
use shadeloom_source::Diagnostic;
use wgpu::naga::{AddressSpace, BinaryOperator as Naga, Scalar, Statement, StorageAccess, TypeInner};

use super::writer::Writer;
use super::{Expr, Unit};
use crate::variant::{binding, header};

/// Pointers to an invocation's variables.
#[derive(Clone, Copy)]
pub struct Fuel {
    left: Expr,
    fault: Expr,
}

fn fault_word(w: &Writer) -> Expr {
    let space = AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE };
    w.resource(binding::FAULT, space, w.ty(TypeInner::Atomic(Scalar::U32)))
}

impl Fuel {
    pub fn fill(w: &Writer) -> Self {
        let earlier = w.load(fault_word(w));
        let left = w.select(w.by(Naga::Equal, earlier, 0), w.uint(LOOP_FUEL.most as u32), w.uint(0));
        Self { left: w.variable_holding(Scalar::U32, left), fault: w.variable_holding(Scalar::U32, earlier) }
    }

    /// Ends a turn of a loop.
    pub fn burn(self, w: &Writer, unit: &mut Unit<'_>, program: &Program, site: Site) {
        let left = w.load(self.left);
        w.when(w.by(Naga::Equal, left, 0), || {
            self.blame(w, unit, program.endless_loop(site));
            w.push(Statement::Break);
        });
        w.store(self.left, w.by(Naga::Subtract, left, 1));
    }

    /// Follows a loop. Lavapipe gives all of a shader's loops 65,535 turns between them and from then on
    /// leaves each after one, so a loop of two turns shows whether the last was cut short.
    pub fn check_not_cut(self, w: &Writer, unit: &mut Unit<'_>, program: &Program, site: Site) {
        // The count starts from a number that changes, so that a stale one cannot pass for it.
        let start = w.load(self.left);
        let end = w.binary(Naga::Add, start, unit.uniform(w, header::TWO));
        let count = w.variable_holding(Scalar::U32, start);
        w.repeat(|| {
            let next = w.by(Naga::Add, w.load(count), 1);
            w.store(count, next);
            w.when(w.binary(Naga::GreaterEqual, next, end), || w.push(Statement::Break));
        });
        w.when(w.binary(Naga::NotEqual, w.load(count), end), || {
            let message =
                "this loop does not end within the 65535 iterations that a software GPU driver allows";
            let help = format!("`--device cpu` allows {}", LOOP_FUEL.most);
            let fault = Diagnostic::error("endless-loop", message).with_help(help);
            self.blame(w, unit, fault.at(program.location(site).cloned()));
        });
    }

    /// The first fault stands: the loops around an endless one run out too.
    fn blame(self, w: &Writer, unit: &mut Unit<'_>, fault: Diagnostic) {
        let number = w.by(Naga::Add, unit.uniform(w, header::FIRST_FAULT), unit.faults.len() as u32);
        unit.faults.push(fault);
        let earlier = w.load(self.fault);
        w.store(self.fault, w.select(w.by(Naga::Equal, earlier, 0), number, earlier));
    }

    pub fn report(self, w: &Writer) {
        let fault = w.load(self.fault);
        w.when(w.by(Naga::NotEqual, fault, 0), || w.store(fault_word(w), fault));
    }
}
