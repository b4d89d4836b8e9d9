//! Statements, apart from loops.

use shadeloom_ir::{Bool, Int, UnaryOp, Value};
use shadeloom_lang::tree::{Case, Expr, Statement, StatementKind};

use crate::branch::Jump;
use crate::effects::Effects;
use crate::{Invocation, Result, Values};

/// The code after a jump goes inside a branch. Past this depth, each statement gets a branch of its own,
/// so that a long run of early returns does not nest as deep as it is long.
const DEEPEST_CONTINUATION: usize = 48;

/// The jump that `block` ends with.
fn final_jump(block: &[Statement]) -> Option<Jump> {
    match &block.last()?.kind {
        StatementKind::Block(inner) => final_jump(inner),
        StatementKind::Break => Some(Jump::Break),
        StatementKind::Continue => Some(Jump::Continue),
        StatementKind::Return(_) => Some(Jump::Return),
        _ => None,
    }
}

fn is_lone_discard(block: &[Statement]) -> bool {
    match block {
        [Statement { kind: StatementKind::Block(inner), .. }] => is_lone_discard(inner),
        [Statement { kind: StatementKind::Discard, .. }] => true,
        _ => false,
    }
}

impl<'a> Invocation<'a> {
    pub(crate) fn block(&mut self, block: &'a [Statement]) -> Result {
        self.scoped(|this| this.statements(block))
    }

    pub(crate) fn statements(&mut self, mut rest: &'a [Statement]) -> Result {
        while let Some((first, after)) = rest.split_first() {
            let has_jumped = self.has_jumped(&Jump::ALL);
            if has_jumped == self.never {
                rest = after;
                self.nested(first.span, |this| this.statement(first, &mut rest))?;
            } else if self.b.constant(has_jumped).is_some() {
                break;
            } else {
                let length = if self.open_branches < DEEPEST_CONTINUATION { rest.len() } else { 1 };
                let guarded;
                (guarded, rest) = rest.split_at(length);
                if !rest.is_empty() {
                    self.declare_early(guarded)?;
                }
                self.when(self.b.unary(UnaryOp::Not, has_jumped), |this| this.statements(guarded))?;
            }
            self.exit_if_leaving();
        }
        Ok(())
    }

    /// For variables that must outlive the branch that their declarations will run in.
    fn declare_early(&mut self, block: &'a [Statement]) -> Result {
        block.iter().try_for_each(|statement| match statement.kind {
            StatementKind::Declare { local, .. } => self.local(local).map(drop),
            _ => Ok(()),
        })
    }

    /// `rest` is the remainder of the block, which a statement may take into one of its branches.
    fn statement(&mut self, statement: &'a Statement, rest: &mut &'a [Statement]) -> Result {
        self.work += 1;
        match &statement.kind {
            StatementKind::Declare { local, initialiser } => {
                let values = initialiser.as_ref().map(|value| self.expr(value)).transpose()?;
                self.declare(*local, values.as_deref(), self.local_definition(*local).span)?;
            }
            StatementKind::Expr(expr) => drop(self.expr(expr)?),
            StatementKind::Block(block) => self.block(block)?,
            StatementKind::If { condition, then, otherwise } => {
                let value = self.expr(condition)?[0];
                self.at(condition.span);
                self.conditional(value, then, otherwise, rest)?;
            }
            StatementKind::Loop { condition, step, body, tests_first } => {
                self.repeat(statement.span, condition.as_ref(), step.as_ref(), body, *tests_first)?;
            }
            StatementKind::Switch { selector, cases } => self.scoped(|this| this.switch(selector, cases))?,
            StatementKind::Break => self.jump(Jump::Break),
            StatementKind::Continue => self.jump(Jump::Continue),
            StatementKind::Return(value) => {
                if let Some(value) = value {
                    let values = self.expr(value)?;
                    self.trace(statement.span, || "return".into(), &value.ty, &values);
                    self.slots.set_each(self.result_slots(), &values);
                }
                self.jump(Jump::Return);
            }
            StatementKind::Discard => {
                self.at(statement.span);
                self.b.discard_if(self.b.bool(true));
                // A discarded lane runs on for its neighbours' sake, but a loop may have no other way out.
                if self.frame.is_in_loop {
                    self.jump(Jump::Return);
                }
            }
        }
        Ok(())
    }

    fn conditional(
        &mut self,
        condition: Value,
        then: &'a [Statement],
        otherwise: &'a [Statement],
        rest: &mut &'a [Statement],
    ) -> Result {
        if let Some(holds) = self.b.constant(condition) {
            return self.block(if holds == 0 { otherwise } else { then });
        }
        if otherwise.is_empty() && is_lone_discard(then) && !self.frame.is_in_loop {
            self.b.discard_if(condition);
            return Ok(());
        }
        let jump = final_jump(then);
        if jump.is_none() && final_jump(otherwise).is_some() {
            return self.conditional(self.b.unary(UnaryOp::Not, condition), otherwise, then, rest);
        }
        if let (Some(Jump::Break | Jump::Return), Some(carried)) = (jump, self.frame.exit.clone())
            && !Effects::of(self.module, then).continues
        {
            self.leave_when(condition, &carried, |this| this.statements(then))?;
            return self.block(otherwise);
        }
        let takes_rest = jump.is_some() && self.open_branches < DEEPEST_CONTINUATION;
        let rest = if takes_rest { std::mem::take(rest) } else { &[] };
        let then = |this: &mut Self| this.statements(then).map(|()| Values::new());
        let otherwise = |this: &mut Self| {
            this.block(otherwise)?;
            this.statements(rest).map(|()| Values::new())
        };
        self.branch(condition, then, otherwise).map(drop)
    }

    /// Each case is a branch of its own, taken by the lanes that match it or fall into it.
    fn switch(&mut self, selector: &'a Expr, cases: &'a [Case]) -> Result {
        let b = self.b;
        let value = Int::new(b, b.word(self.expr(selector)?[0]));
        cases.iter().try_for_each(|case| self.declare_early(&case.body))?;
        self.at(selector.span);
        let never = Bool::new(b, self.never);
        let matches: Vec<_> =
            cases.iter().map(|case| case.label.map(|label| value.equals(label as i32))).collect();
        let exit = self.frame.exit.take();
        let mut enters = never;
        for (case, matched) in cases.iter().zip(&matches) {
            enters = enters
                | matched.unwrap_or_else(|| !matches.iter().flatten().fold(never, |any, &one| any | one));
            if !case.body.is_empty() {
                self.when(enters.value, |this| this.statements(&case.body))?;
                let runs_on = final_jump(&case.body).is_none();
                enters = if runs_on { enters & !Bool::new(b, self.has_jumped(&Jump::ALL)) } else { never };
            }
        }
        self.land(Jump::Break);
        self.frame.exit = exit;
        Ok(())
    }
}
