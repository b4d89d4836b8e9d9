//! Branches, and the flags that stand for `break`, `continue` and `return`.
//!
//! The IR has no jumps. A jump sets a flag, and the code after it runs only where no flag is set.

use shadeloom_ir::{BinaryOp, Op, Value};

use crate::slots::Changes;
use crate::{Invocation, Result, Values};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Jump {
    Break,
    Continue,
    Return,
}

impl Jump {
    pub const ALL: [Self; 3] = [Self::Break, Self::Continue, Self::Return];
}

impl Invocation<'_> {
    pub(crate) fn flag(&self, jump: Jump) -> usize {
        self.frame.base + jump as usize
    }

    pub(crate) fn jump(&mut self, jump: Jump) {
        self.slots.set(self.flag(jump), self.b.bool(true));
    }

    /// Ends a jump: the code that follows is where it lands.
    pub(crate) fn land(&mut self, jump: Jump) {
        self.slots.set(self.flag(jump), self.never);
    }

    /// Whether one of these jumps is under way.
    pub(crate) fn has_jumped(&self, jumps: &[Jump]) -> Value {
        let flags =
            jumps.iter().map(|&jump| self.slots.get(self.flag(jump))).filter(|&flag| flag != self.never);
        flags.reduce(|any, flag| self.b.binary(BinaryOp::Or, any, flag)).unwrap_or(self.never)
    }

    /// Runs code and then undoes its changes to variables, which it returns.
    pub(crate) fn isolated<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Changes)> {
        let (checkpoint, exit) = (self.slots.checkpoint(), self.frame.exit.take());
        self.open_branches += 1;
        let result = self.scoped(run)?;
        self.open_branches -= 1;
        self.frame.exit = exit;
        Ok((result, self.slots.undo(checkpoint)))
    }

    /// Runs one of two sides that give equally many values, and merges those and the variables.
    pub(crate) fn branch(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Result<Values>,
        otherwise: impl FnOnce(&mut Self) -> Result<Values>,
    ) -> Result<Values> {
        match self.b.constant(condition) {
            Some(0) => return self.scoped(otherwise),
            Some(_) => return self.scoped(then),
            None => {}
        }
        let first_inside = self.b.size();
        self.b.begin_if(condition);
        let (then, then_changes) = self.isolated(then)?;
        self.b.begin_else();
        let (otherwise, else_changes) = self.isolated(otherwise)?;
        let mut changed: Vec<_> = then_changes.slots().chain(else_changes.slots()).collect();
        changed.sort_unstable();
        changed.dedup();
        let sides =
            |&slot: &usize| (then_changes.over(&self.slots, slot), else_changes.over(&self.slots, slot));
        let pairs: Vec<_> = changed.iter().map(sides).chain(then.into_iter().zip(otherwise)).collect();
        let merged = self.end_branch(condition, first_inside, &pairs);
        let (variables, results) = merged.split_at(changed.len());
        self.slots.set_each(changed, variables);
        Ok(Values::from(results))
    }

    /// A pair that the branch did not compute becomes a select, which can fold: a flag that is set on
    /// one side is just the condition.
    fn end_branch(&mut self, condition: Value, first_inside: usize, pairs: &[(Value, Value)]) -> Vec<Value> {
        let b = self.b;
        self.work += pairs.len() as u64 / 4;
        let is_outside = |value: Value| value.index() < first_inside || b.constant(value).is_some();
        let needs_merge = |&(then, otherwise): &(Value, Value)| !is_outside(then) || !is_outside(otherwise);
        let mut merged = b.end_if(&pairs.iter().copied().filter(needs_merge).collect::<Vec<_>>()).into_iter();
        let join =
            |pair| if needs_merge(pair) { merged.next() } else { Some(b.select(condition, pair.0, pair.1)) };
        pairs.iter().filter_map(join).collect()
    }

    /// Runs code where `condition` holds, which is never where a jump is under way.
    pub(crate) fn when(&mut self, condition: Value, run: impl FnOnce(&mut Self) -> Result) -> Result {
        let then = |this: &mut Self| {
            let flags = Jump::ALL.map(|jump| (this.flag(jump), this.slots.get(this.flag(jump))));
            Jump::ALL.into_iter().for_each(|jump| this.land(jump));
            run(this)?;
            // A flag that this code leaves alone needs no merge.
            for (slot, before) in flags {
                if this.slots.get(slot) == this.never {
                    this.slots.set(slot, before);
                }
            }
            Ok(Values::new())
        };
        self.branch(condition, then, |_| Ok(Values::new())).map(drop)
    }

    /// Where `condition` holds, runs code that is sure to leave the loop, and leaves it. The lanes that
    /// stay see none of its changes.
    pub(crate) fn leave_when(
        &mut self,
        condition: Value,
        carried: &[usize],
        run: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let first_inside = self.b.size();
        self.b.begin_if(condition);
        let ((), changes) = self.isolated(run)?;
        let pairs: Vec<_> =
            carried.iter().map(|&slot| (changes.over(&self.slots, slot), self.slots.get(slot))).collect();
        let merged = self.end_branch(condition, first_inside, &pairs);
        let leaving = |(merged, (then, _))| if self.b.op_of(merged) == Op::Joined { merged } else { then };
        self.b.exit_if(condition, &merged.into_iter().zip(pairs).map(leaving).collect::<Vec<_>>());
        Ok(())
    }
}
