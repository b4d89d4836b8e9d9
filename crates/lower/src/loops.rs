//! Loops: unrolling the short ones, and finding what the others carry.

use std::rc::Rc;

use shadeloom_ir::{UnaryOp, Value};
use shadeloom_lang::tree::{Expr, ExprKind, Literal, Span, Statement};

use crate::branch::Jump;
use crate::effects::{Effects, Root};
use crate::place::Variable;
use crate::types::field_offset;
use crate::{Invocation, Result};

const MOST_UNROLLED_TURNS: u64 = 32;
/// Of all the turns together. More would cost start-up time and gain little.
const MOST_UNROLLED_WEIGHT: u64 = 1600;

/// A loop's parts, with what each can do.
struct Loop<'a> {
    condition: Option<&'a Expr>,
    step: Option<&'a Expr>,
    body: &'a [Statement],
    in_condition: Effects<'a>,
    in_step: Effects<'a>,
    in_body: Effects<'a>,
}

impl Loop<'_> {
    /// Whether only the step moves it toward its end, and the condition and step can be tried out unseen.
    fn is_counted(&self) -> bool {
        let Self { in_condition, in_step, in_body, .. } = self;
        let is_tested =
            |target: &&Expr| Root::of(target).is_some_and(|root| in_condition.reads.contains(&root));
        !(in_body.breaks || in_body.returns || in_body.discards || in_body.targets.iter().any(is_tested))
            && in_condition.targets.is_empty()
            && in_condition.calls.is_empty()
            && in_step.calls.is_empty()
            && in_step
                .targets
                .iter()
                .all(|target| matches!(target.kind, ExprKind::Local(_)) && target.ty.scalar_count() <= 4)
    }
}

impl<'a> Invocation<'a> {
    pub(crate) fn repeat(
        &mut self,
        span: Span,
        condition: Option<&'a Expr>,
        step: Option<&'a Expr>,
        body: &'a [Statement],
        tests_first: bool,
    ) -> Result {
        let [in_condition, in_step] =
            [condition, step].map(|expr| Effects::of_expressions(self.module, expr));
        let parts =
            Loop { condition, step, body, in_condition, in_step, in_body: Effects::of(self.module, body) };
        let outer_exit = self.frame.exit.take();
        let was_in_loop = std::mem::replace(&mut self.frame.is_in_loop, true);
        if !(tests_first && parts.is_counted() && self.unroll(&parts)?) {
            self.scoped(|this| this.roll(span, &parts, tests_first))?;
        }
        self.frame.is_in_loop = was_in_loop;
        self.frame.exit = outer_exit;
        Ok(())
    }

    /// Lowers turn after turn while that stays small. Returns whether the loop's end was reached.
    fn unroll(&mut self, parts: &Loop<'a>) -> Result<bool> {
        let Some(turns) = self.count_turns(parts)? else { return Ok(false) };
        // Loops inside this one can make a turn heavier than it looks, so each is weighed as it is made.
        let mut weight = self.survey.inlined_size(&parts.in_body.calls).saturating_add(parts.in_body.weight);
        for _ in 0..turns {
            if (turns > 1 && weight.saturating_mul(turns) > MOST_UNROLLED_WEIGHT)
                || self.test(parts)? != Some(true)
            {
                return Ok(false);
            }
            let before = self.work;
            self.turn(parts)?;
            weight = self.work - before;
        }
        Ok(self.test(parts)? == Some(false))
    }

    /// The condition, if it is known now.
    fn test(&mut self, parts: &Loop<'a>) -> Result<Option<bool>> {
        let value = parts.condition.map(|condition| self.expr(condition)).transpose()?;
        Ok(value.and_then(|value| self.b.constant(value[0])).map(|holds| holds != 0))
    }

    fn count_turns(&mut self, parts: &Loop<'a>) -> Result<Option<u64>> {
        let (keeps_traces, work) = (std::mem::take(&mut self.keeps_traces), self.work);
        let (turns, _) = self.isolated(|this| {
            for turns in 0..=MOST_UNROLLED_TURNS {
                match (this.test(parts)?, parts.step) {
                    (Some(true), Some(step)) => drop(this.expr(step)?),
                    (Some(false), _) => return Ok(Some(turns)),
                    _ => break,
                }
            }
            Ok(None)
        })?;
        self.keeps_traces = keeps_traces;
        self.work = work + (self.work - work) / 8;
        Ok(turns)
    }

    /// Every lane still in the loop takes the step, so a counter stays the same in all of them.
    fn turn(&mut self, parts: &Loop<'a>) -> Result {
        self.block(parts.body)?;
        self.land(Jump::Continue);
        parts.step.iter().try_for_each(|step| self.expr(step).map(drop))
    }

    fn roll(&mut self, span: Span, parts: &Loop<'a>, tests_first: bool) -> Result {
        let carried = self.carried_slots(parts);
        self.at(span);
        let current = self.b.begin_loop(&self.values_of(&carried));
        self.slots.set_each(carried.iter().copied(), &current);
        // No lane that has returned comes round again.
        self.land(Jump::Return);
        self.frame.exit = Some(carried.clone());
        self.open_loops += 1;
        if tests_first {
            self.exit_unless(parts.condition, &carried)?;
        }
        self.turn(parts)?;
        if !tests_first {
            self.exit_unless(parts.condition, &carried)?;
        }
        self.open_loops -= 1;
        let results = self.b.end_loop(&self.values_of(&carried));
        self.slots.set_each(carried.iter().copied(), &results);
        Ok(())
    }

    fn values_of(&self, slots: &[usize]) -> Vec<Value> {
        slots.iter().map(|&slot| self.slots.get(slot)).collect()
    }

    fn exit_unless(&mut self, condition: Option<&'a Expr>, carried: &[usize]) -> Result {
        if let Some(condition) = condition {
            let holds = self.expr(condition)?[0];
            self.b.exit_if(self.b.unary(UnaryOp::Not, holds), &self.values_of(carried));
        }
        Ok(())
    }

    /// Turns a `break` or `return` that is under way into an exit, if one can be emitted here.
    pub(crate) fn exit_if_leaving(&mut self) {
        let Some(carried) = &self.frame.exit else { return };
        let is_leaving = self.has_jumped(&[Jump::Break, Jump::Return]);
        if is_leaving == self.never {
            return;
        }
        self.b.exit_if(is_leaving, &self.values_of(carried));
        if self.slots.get(self.flag(Jump::Return)) != self.never {
            for slot in self.result_slots() {
                self.slots.set(slot, self.b.unset(self.b.type_of(self.slots.get(slot))));
            }
        }
        self.land(Jump::Break);
        self.land(Jump::Return);
        if self.b.constant(is_leaving).is_some() {
            self.jump(Jump::Continue);
        }
    }

    fn carried_slots(&mut self, parts: &Loop<'a>) -> Rc<[usize]> {
        let mut slots = Vec::new();
        for effects in [&parts.in_condition, &parts.in_step, &parts.in_body] {
            slots.extend(effects.targets.iter().flat_map(|target| self.reach(target).0));
            for global in self.survey.usage(&effects.calls).written {
                slots.extend(
                    self.slots_of(self.globals.get(&global).copied(), self.module[global].ty.scalar_count()),
                );
            }
            if effects.returns || effects.discards {
                slots.extend(self.result_slots().chain([self.flag(Jump::Return)]));
            }
        }
        self.work += slots.len() as u64 / 4;
        slots.sort_unstable();
        slots.dedup();
        slots.into()
    }

    fn slots_of(&self, variable: Option<Variable>, size: usize) -> Vec<usize> {
        if let Some(Variable::Slots(first)) = variable { (first..first + size).collect() } else { Vec::new() }
    }

    /// The slots that an assignment to `place` may change, and whether they are exactly its scalars.
    fn reach(&self, place: &Expr) -> (Vec<usize>, bool) {
        let size = place.ty.scalar_count();
        let (whole, picks): (_, Option<Vec<usize>>) = match &place.kind {
            ExprKind::Local(id) => return (self.slots_of(self.frame.locals[id.0 as usize], size), true),
            ExprKind::Global(id) => return (self.slots_of(self.globals.get(id).copied(), size), true),
            ExprKind::Swizzle(whole, picks) => (whole, Some(picks.iter().map(|&pick| pick.into()).collect())),
            ExprKind::Field(whole, field) => {
                (whole, Some((field_offset(&whole.ty, *field)..).take(size).collect()))
            }
            ExprKind::Index(whole, index) => match index.kind {
                ExprKind::Literal(Literal::Int(index @ 0..)) => {
                    (whole, Some((index as usize * size..).take(size).collect()))
                }
                _ => (whole, None),
            },
            _ => return (Vec::new(), false),
        };
        let (slots, is_exact) = self.reach(whole);
        let picked = picks
            .filter(|_| is_exact)
            .and_then(|picks| picks.iter().map(|&pick| slots.get(pick).copied()).collect());
        picked.map_or((slots, false), |picked| (picked, true))
    }
}
