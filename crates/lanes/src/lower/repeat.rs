//! Loops: they turn until the last lane leaves, and lanes that have left keep their results.

use shadeloom_ir::{Carried, Site, Statement, Value};

use super::Lowering;
use crate::graph::{Id, Kind, Op};

/// How a variable of the graph serves a variable of the loop.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Its current value, which goes on changing in lanes that have left.
    Current,
    /// Its result, in lanes that have left.
    Result,
    /// Its current value in active lanes, and its result in the rest.
    Both,
}

#[derive(Clone, Copy)]
struct Tracked {
    /// Its place among the loop's variables.
    place: usize,
    role: Role,
    held: Id,
    /// A node that `held` equals in the active lanes.
    equals: Id,
}

impl Lowering<'_> {
    pub(super) fn repeat(&mut self, carried: &[Carried], body: &[Statement], site: Site) {
        let diverges = body
            .iter()
            .any(|step| matches!(*step, Statement::Exit { condition, .. } if self.flow.varies(condition)));
        let outer = self.mask;
        let mut tracked = self.declare(carried);
        let mut variables: Vec<_> = tracked.iter().map(|variable| variable.held).collect();
        let running =
            diverges.then(|| self.graph.pin(Op::Declare, &[outer], Kind { is_mask: true, varies: true }));
        variables.extend(running);

        let region = self.graph.open(Some(site));
        let first_read = self.graph.next_id();
        for variable in &mut tracked {
            variable.held = self.graph.read(variable.held);
            variable.equals = variable.held;
            if variable.role != Role::Result {
                self.bind(carried[variable.place].current, variable.held);
            }
        }
        let running = match running {
            Some(variable) => {
                self.mask = self.graph.read(variable);
                self.mask
            }
            None => self.graph.mask(true),
        };
        let reads = first_read..self.graph.next_id();

        let mut values = self.turn(carried, body, tracked.clone(), running);
        let running = values[tracked.len()];
        // Assignments happen one by one, so none may read a variable that another writes.
        for value in values.iter_mut().filter(|value| reads.contains(value)) {
            *value = self.graph.pin(Op::Copy, &[*value], self.graph[*value].kind);
        }
        let test = self.graph.pin(Op::Test, &[running], self.graph[running].kind);
        self.graph.close();
        self.mask = outer;

        let results = self.graph.run(region, test, &variables.into_iter().zip(values).collect::<Vec<_>>());
        for (variable, result) in tracked.iter().zip(results).filter(|(found, _)| found.role != Role::Current)
        {
            self.bind(carried[variable.place].result, result);
        }
    }

    fn declare(&mut self, carried: &[Carried]) -> Vec<Tracked> {
        let mut tracked = Vec::new();
        for (place, &Carried { initial, current, result, .. }) in carried.iter().enumerate() {
            let flow = self.flow;
            let roles: &[Role] = if !flow.is_used(result) {
                &[Role::Current]
            } else if flow.varies(current) == flow.varies(result) && !flow.is_watched(current) {
                &[Role::Both]
            } else {
                &[Role::Current, Role::Result]
            };
            for &role in roles {
                let is_mask = self.is_mask(current);
                let (first, varies) = match role {
                    Role::Result => (self.graph.undefined(is_mask), flow.varies(result)),
                    _ => (self.get(initial), flow.varies(current)),
                };
                let held = self.graph.pin(Op::Declare, &[first], Kind { is_mask, varies });
                tracked.push(Tracked { place, role, held, equals: held });
            }
        }
        tracked
    }

    /// Lowers the rest of a turn. Returns what each variable holds at its end, and then who is still running.
    fn turn(
        &mut self,
        carried: &[Carried],
        body: &[Statement],
        mut tracked: Vec<Tracked>,
        running: Id,
    ) -> Vec<Id> {
        for (place, statement) in body.iter().enumerate() {
            let Statement::Exit { condition, results } = statement else {
                self.statement(statement);
                continue;
            };
            for variable in tracked.iter_mut().filter(|variable| variable.role != Role::Current) {
                self.update(variable, results[variable.place], running);
            }
            return self.exit(*condition, carried, &body[place + 1..], tracked, running);
        }
        for variable in &mut tracked {
            match variable.role {
                Role::Current => variable.held = self.get(carried[variable.place].next),
                Role::Both => self.update(variable, carried[variable.place].next, running),
                Role::Result => {}
            }
        }
        tracked.iter().map(|variable| variable.held).chain([running]).collect()
    }

    fn exit(
        &mut self,
        condition: Value,
        carried: &[Carried],
        rest: &[Statement],
        tracked: Vec<Tracked>,
        mut running: Id,
    ) -> Vec<Id> {
        let leaves = self.get(condition);
        let mut test = self.graph.not(leaves);
        let mut left_running = self.graph.mask(false);
        if self.graph[leaves].kind.varies {
            running = self.graph.and(running, test);
            (self.mask, test, left_running) = (running, running, running);
        }
        let when_all_leave = |variable: &Tracked| match variable.role {
            Role::Current => self.graph.undefined(self.graph[variable.held].kind.is_mask),
            _ => variable.held,
        };
        let skipped: Vec<_> = tracked.iter().map(when_all_leave).chain([left_running]).collect();
        self.guard(test, &skipped, |this| this.turn(carried, rest, tracked, running))
    }

    fn update(&mut self, variable: &mut Tracked, value: Value, running: Id) {
        let id = self.get(value);
        if variable.equals != id {
            variable.held = self.graph.select(running, id, variable.held);
            variable.equals = id;
        }
    }
}
