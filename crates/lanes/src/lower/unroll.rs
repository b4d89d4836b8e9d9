//! Unrolls loops of a known length, so that each turn can be folded and hoisted on its own.

use rustc_hash::FxHashMap;
use shadeloom_ir::{self as ir, Carried, Statement, Value, maths};

use super::{Lowering, flow};
use crate::graph::Op;

/// How many operations unrolling may make.
pub(super) struct Budget {
    /// For one loop with those inside it. Beyond this, code no longer stays in the processor's caches.
    each: usize,
    left: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { each: 1200, left: 16_000 }
    }
}

/// The constants of a turn. A value that is not listed comes from outside the loop.
type Known = FxHashMap<Value, Option<u32>>;

impl Lowering<'_> {
    /// Returns false, having done nothing, unless the loop is short and every lane leaves it together.
    pub(super) fn unroll(&mut self, carried: &[Carried], body: &[Statement]) -> bool {
        let (size, each) = (self.size(body), self.budget.each);
        let Some((turns, last_exit)) = self.count_turns(carried, body, each.min(self.budget.left) / size)
        else {
            return false;
        };
        self.budget = Budget { each: each / turns.max(1), left: self.budget.left - turns * size };
        let mut values: Vec<_> = carried.iter().map(|variable| self.get(variable.initial)).collect();
        for turn in 0..=turns {
            carried.iter().zip(&values).for_each(|(variable, &id)| self.bind(variable.current, id));
            let steps = if turn < turns { body } else { &body[..last_exit] };
            steps
                .iter()
                .filter(|step| !matches!(step, Statement::Exit { .. }))
                .for_each(|step| self.statement(step));
            values = match &body[last_exit] {
                Statement::Exit { results, .. } if turn == turns => {
                    results.iter().map(|&value| self.get(value)).collect()
                }
                _ => carried.iter().map(|variable| self.get(variable.next)).collect(),
            };
        }
        carried.iter().zip(values).for_each(|(variable, id)| self.bind(variable.result, id));
        self.budget.each = each;
        true
    }

    fn size(&self, body: &[Statement]) -> usize {
        let mut size = 1;
        Statement::walk(body, &mut |statement| {
            size += match *statement {
                Statement::Let(value) => match &self.program[value].op {
                    ir::Op::Load(..) => 4,
                    op => maths::formula(op).map_or(1, |formula| formula.body.len()),
                },
                _ => 1,
            }
        });
        size
    }

    /// The number of whole turns, if it is at most `most`, and the place of the exit that is then taken.
    fn count_turns(
        &mut self,
        carried: &[Carried],
        body: &[Statement],
        most: usize,
    ) -> Option<(usize, usize)> {
        let mut known = Known::default();
        let mut values: Vec<_> =
            carried.iter().map(|variable| self.known(&known, variable.initial)).collect();
        for turn in 0..=most {
            known.extend(carried.iter().map(|variable| variable.current).zip(values));
            for (place, statement) in body.iter().enumerate() {
                match *statement {
                    Statement::Let(value) => {
                        let bits = self.fold(&known, value);
                        known.insert(value, bits);
                    }
                    Statement::Exit { condition, .. } if self.known(&known, condition)? == 1 => {
                        return Some((turn, place));
                    }
                    _ => known.extend(flow::results_of(statement).map(|result| (result, None))),
                }
            }
            values = carried.iter().map(|variable| self.known(&known, variable.next)).collect();
        }
        None
    }

    fn known(&mut self, known: &Known, value: Value) -> Option<u32> {
        known.get(&value).copied().unwrap_or_else(|| {
            let id = self.get(value);
            self.graph.constant(id).map(|bits| if self.is_mask(value) { bits & 1 } else { bits })
        })
    }

    fn fold(&mut self, known: &Known, value: Value) -> Option<u32> {
        let program = self.program;
        let mut get = |operand| self.known(known, operand);
        match program[value].op {
            ir::Op::Unary(op, a) => Some(op.apply(get(a)?)),
            ir::Op::Binary(op, a, b) => Some(op.apply(get(a)?, get(b)?)),
            ir::Op::Fma(a, b, c) => Some(Op::FMA.apply([get(a)?, get(b)?, get(c)?])),
            ir::Op::Select(condition, a, b) => {
                get(condition).and_then(|holds| get(if holds == 1 { a } else { b }))
            }
            _ => None,
        }
    }
}
