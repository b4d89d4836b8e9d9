//! Branches: both sides run under masks, and a side that no lane takes is skipped.

use shadeloom_ir::{Merge, Statement, Value};

use super::Lowering;
use crate::graph::{Id, Kind, Op, Rate, TRUE};

/// Up to this cost, running code is cheaper than a jump over it that is hard to predict.
const UNGUARDED_VARYING_WORK: usize = 16;
const UNGUARDED_UNIFORM_WORK: usize = 3;

impl Lowering<'_> {
    pub(super) fn branch(
        &mut self,
        condition: Value,
        then: &[Statement],
        otherwise: &[Statement],
        merges: &[Merge],
    ) {
        let holds = self.get(condition);
        let fails = self.graph.not(holds);
        let before = |merge: &Merge| {
            if otherwise.is_empty() {
                self.get(merge.otherwise)
            } else {
                self.graph.undefined(self.is_mask(merge.result))
            }
        };
        let mut values: Vec<_> = merges.iter().map(before).collect();
        values = self.side(holds, then, values, merges.iter().map(|merge| merge.then));
        if !otherwise.is_empty() {
            values = self.side(fails, otherwise, values, merges.iter().map(|merge| merge.otherwise));
        }
        merges.iter().zip(values).for_each(|(merge, id)| self.bind(merge.result, id));
    }

    /// Runs `block` where `condition` holds. Returns `results` in those lanes, and `others` in the rest.
    fn side(
        &mut self,
        condition: Id,
        block: &[Statement],
        others: Vec<Id>,
        results: impl Iterator<Item = Value>,
    ) -> Vec<Id> {
        let (outer, varies) = (self.mask, self.graph[condition].kind.varies);
        if varies {
            self.mask = self.graph.and(outer, condition);
        }
        let values = self.guard(if varies { self.mask } else { condition }, &others, |this| {
            this.block(block);
            let merge = |(result, &other)| {
                let result = this.get(result);
                if varies { this.graph.select(condition, result, other) } else { result }
            };
            results.zip(&others).map(merge).collect()
        });
        self.mask = outer;
        values
    }

    /// What `body` returns if any lane of `test` holds, or else `skipped`.
    ///
    /// Where `test` varies, what `body` returns must also be right when no lane holds.
    pub(super) fn guard(
        &mut self,
        test: Id,
        skipped: &[Id],
        body: impl FnOnce(&mut Self) -> Vec<Id>,
    ) -> Vec<Id> {
        match self.graph.constant(test) {
            Some(TRUE) => return body(self),
            Some(_) => return skipped.to_vec(),
            None => {}
        }
        let (first, work) = (self.graph.next_id(), self.graph.work);
        let skipped = [skipped, &self.arrays.elements].concat();
        let region = self.graph.open(None);
        let mut values = body(self);
        let count = values.len();
        values.append(&mut self.arrays.elements);
        self.graph.close();

        let varies = self.graph[test].kind.varies;
        let allowance = if varies { UNGUARDED_VARYING_WORK } else { UNGUARDED_UNIFORM_WORK };
        let is_guarded = self.graph.last_pinned >= first || self.graph.work - work > allowance;
        let mut joined = Vec::new();
        for (place, (value, &skipped)) in values.iter_mut().zip(&skipped).enumerate() {
            let is_made_inside = *value >= first && self.graph[*value].rate == Rate::BODY;
            if is_guarded && is_made_inside {
                joined.push(place);
            } else if !varies {
                *value = self.graph.select(test, *value, skipped);
            }
        }
        if is_guarded {
            let pairs: Vec<_> = joined.iter().map(|&place| (skipped[place], values[place])).collect();
            joined.iter().zip(self.join(region, test, &pairs)).for_each(|(&place, id)| values[place] = id);
        }
        self.arrays.elements = values.split_off(count);
        values
    }

    /// Runs a guard. Returns the first of each pair if it is skipped, or else the second.
    fn join(&mut self, region: u32, test: Id, pairs: &[(Id, Id)]) -> Vec<Id> {
        let graph = &mut self.graph;
        let test = graph.pin(Op::Test, &[test], graph[test].kind);
        let declare = |&(skipped, taken): &(Id, Id)| {
            let kind =
                Kind { varies: graph[skipped].kind.varies || graph[taken].kind.varies, ..graph[taken].kind };
            (graph.pin(Op::Declare, &[skipped], kind), taken)
        };
        let assignments: Vec<_> = pairs.iter().map(declare).collect();
        graph.run(region, test, &assignments)
    }
}
