//! What must be known about a program's values before its loops are lowered.

use shadeloom_ir::{Carried, Memory, Op, Program, Statement, Value};

pub(super) struct Flow {
    varying: Vec<bool>,
    watched: Vec<bool>,
    used: Vec<bool>,
}

impl Flow {
    pub fn of(program: &Program, input_varies: impl Fn(u32) -> bool) -> Self {
        let count = program.values.len();
        let mut edges =
            Edges { program, all: Vec::new(), used: vec![false; count], nested_derivatives: Vec::new() };
        edges.block(&program.body, &[], false);
        edges.note(program.outputs.iter().copied());
        let watched = spread(count, edges.all.iter().map(|&(from, to)| (to, from)), edges.nested_derivatives);

        let starts_varying = |op: &Op| match *op {
            Op::Input(slot) => input_varies(slot),
            _ => matches!(op, Op::Load(Memory::Array(_), _)),
        };
        let mut seeds: Vec<_> = program
            .definitions()
            .filter(|(_, found)| starts_varying(&found.op))
            .map(|(value, _)| value)
            .collect();
        // These are zero in inactive lanes.
        program
            .walk(|statement| seeds.extend(results_of(statement).filter(|result| watched[result.index()])));
        Self { varying: spread(count, edges.all.into_iter(), seeds), watched, used: edges.used }
    }

    /// Whether lanes that run together may differ.
    pub fn varies(&self, value: Value) -> bool {
        self.varying[value.index()]
    }

    /// Whether a derivative could see what the value is in an inactive lane.
    pub fn is_watched(&self, value: Value) -> bool {
        self.watched[value.index()]
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.used[value.index()]
    }
}

/// The values that a branch or a loop leaves behind.
pub(super) fn results_of(statement: &Statement) -> impl Iterator<Item = Value> {
    let (merges, carried) = match statement {
        Statement::If { merges, .. } => (&merges[..], &[][..]),
        Statement::Loop { carried, .. } => (&[][..], &carried[..]),
        _ => Default::default(),
    };
    merges.iter().map(|merge| merge.result).chain(carried.iter().map(|variable| variable.result))
}

struct Edges<'p> {
    program: &'p Program,
    /// From each value to those that depend on it.
    all: Vec<(Value, Value)>,
    used: Vec<bool>,
    nested_derivatives: Vec<Value>,
}

impl Edges<'_> {
    fn note(&mut self, values: impl IntoIterator<Item = Value>) {
        values.into_iter().for_each(|value| self.used[value.index()] = true);
    }

    fn add(&mut self, from: &[Value], to: Value) {
        self.note(from.iter().copied());
        self.all.extend(from.iter().map(|&from| (from, to)));
    }

    fn block(&mut self, block: &[Statement], variables: &[Carried], is_nested: bool) {
        for statement in block {
            match statement {
                &Statement::Let(value) => {
                    let op = &self.program[value].op;
                    self.add(&op.operands(), value);
                    if is_nested && matches!(op, Op::Derivative(..)) {
                        self.nested_derivatives.push(value);
                    }
                }
                Statement::If { condition, then, otherwise, merges } => {
                    self.note([*condition]);
                    merges
                        .iter()
                        .for_each(|merge| self.add(&[*condition, merge.then, merge.otherwise], merge.result));
                    self.block(then, &[], true);
                    self.block(otherwise, &[], true);
                }
                Statement::Loop { carried, body, .. } => {
                    carried
                        .iter()
                        .for_each(|variable| self.add(&[variable.initial, variable.next], variable.current));
                    self.block(body, carried, true);
                }
                Statement::Exit { condition, results } => {
                    self.note([*condition]);
                    for (variable, &value) in variables.iter().zip(results) {
                        self.add(&[*condition, value], variable.result);
                    }
                }
                &Statement::Store { index, value, .. } => self.note([index, value]),
                &Statement::Discard(condition) => self.note([condition]),
                Statement::Trace(_) => {}
            }
        }
    }
}

/// Which of `count` values can be reached from the `pending` ones.
fn spread(count: usize, edges: impl Iterator<Item = (Value, Value)>, mut pending: Vec<Value>) -> Vec<bool> {
    let mut reached = vec![false; count];
    if pending.is_empty() {
        return reached;
    }
    // A linked list of the edges that leave each value.
    let mut first: Vec<Option<u32>> = vec![None; count];
    let links: Vec<_> =
        edges.zip(0..).map(|((from, to), link)| (to, first[from.index()].replace(link))).collect();
    while let Some(value) = pending.pop() {
        reached[value.index()] = true;
        let mut next = first[value.index()].take();
        while let Some(link) = next {
            pending.push(links[link as usize].0);
            next = links[link as usize].1;
        }
    }
    reached
}
