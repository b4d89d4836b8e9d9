//! Removes what no output, mark, discard or trace depends on, and numbers the rest afresh.

use rustc_hash::FxHashMap;

use crate::{Block, Carried, Definition, Memory, Merge, Op, Program, Statement, Value};

/// Also returns what became of each value.
pub(crate) fn remove(mut program: Program) -> (Program, impl Fn(Value) -> Option<Value>) {
    let liveness = Liveness::of(&program);
    let mut sweep = Sweep { liveness, values: Vec::new(), numbers: Vec::new() };
    for (index, definition) in std::mem::take(&mut program.values).into_iter().enumerate() {
        sweep.numbers.push(Value(sweep.values.len() as u32));
        if sweep.liveness.values[index] {
            let op = definition.op.map(|operand| sweep.renumber(operand));
            sweep.values.push(Definition { op, ..definition });
        }
    }
    program.body = sweep.block(program.body, &[]);
    let marked = program.marks.iter_mut().flat_map(|mark| &mut mark.values);
    program.outputs.iter_mut().chain(marked).for_each(|value| *value = sweep.renumber(*value));
    program.values = std::mem::take(&mut sweep.values);
    (program, move |old| sweep.is_live(old).then(|| sweep.renumber(old)))
}

/// Something that can be needed, and then needs others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    Value(Value),
    Array(u32),
    /// An `If` or a `Loop`, numbered as met.
    Construct(u32),
    Always,
}

struct Liveness {
    values: Vec<bool>,
    arrays: Vec<bool>,
}

#[derive(Default)]
struct Needs {
    /// Those that operands do not show.
    edges: FxHashMap<Need, Vec<Need>>,
    constructs: u32,
}

impl Needs {
    fn add(&mut self, of: Need, values: impl IntoIterator<Item = Value>, within: Need) {
        self.edges.entry(of).or_default().extend(values.into_iter().map(Need::Value).chain([within]));
    }

    fn construct(&mut self) -> Need {
        self.constructs += 1;
        Need::Construct(self.constructs)
    }

    fn gather(&mut self, block: &Block, within: Need, variables: &[Carried]) {
        for statement in block {
            match statement {
                Statement::Let(_) => {}
                Statement::If { condition, then, otherwise, merges } => {
                    let branch = self.construct();
                    self.add(branch, [*condition], within);
                    for merge in merges {
                        self.add(Need::Value(merge.result), [merge.then, merge.otherwise], branch);
                    }
                    self.gather(then, branch, &[]);
                    self.gather(otherwise, branch, &[]);
                }
                Statement::Loop { carried, body, .. } => {
                    let repeat = self.construct();
                    self.add(repeat, [], within);
                    for variable in carried {
                        self.add(Need::Value(variable.current), [variable.initial, variable.next], repeat);
                        self.add(Need::Value(variable.result), [], repeat);
                    }
                    self.gather(body, repeat, carried);
                }
                Statement::Exit { condition, results } => {
                    self.add(within, [*condition], within);
                    for (variable, &value) in variables.iter().zip(results) {
                        self.add(Need::Value(variable.result), [value], within);
                    }
                }
                Statement::Store { array, index, value } => {
                    self.add(Need::Array(array.0), [*index, *value], within)
                }
                Statement::Discard(condition) => self.add(Need::Always, [*condition], within),
                Statement::Trace(trace) => self.add(Need::Always, trace.values.iter().copied(), within),
            }
        }
    }
}

impl Liveness {
    fn of(program: &Program) -> Self {
        let mut needs = Needs::default();
        needs.gather(&program.body, Need::Always, &[]);
        let mut live =
            Self { values: vec![false; program.values.len()], arrays: vec![false; program.arrays.len()] };
        let marked = program.marks.iter().flat_map(|mark| &mark.values);
        let mut pending: Vec<_> =
            program.outputs.iter().chain(marked).map(|&value| Need::Value(value)).collect();
        pending.push(Need::Always);
        while let Some(need) = pending.pop() {
            match need {
                Need::Value(value) if std::mem::replace(&mut live.values[value.index()], true) => continue,
                Need::Value(value) if program[value].op != Op::Joined => {
                    pending.extend(program[value].op.operands().into_iter().map(Need::Value));
                    if let Op::Load(Memory::Array(array), _) = program[value].op {
                        live.arrays[array.0 as usize] = true;
                        pending.push(Need::Array(array.0));
                    }
                }
                _ => pending.extend(needs.edges.remove(&need).unwrap_or_default()),
            }
        }
        live
    }
}

struct Sweep {
    liveness: Liveness,
    values: Vec<Definition>,
    numbers: Vec<Value>,
}

impl Sweep {
    fn is_live(&self, value: Value) -> bool {
        self.liveness.values[value.index()]
    }

    fn renumber(&self, value: Value) -> Value {
        self.numbers[value.index()]
    }

    fn stand_in(&mut self, op: Op, like: Value) -> Value {
        self.values.push(Definition { op, ..self.values[self.renumber(like).index()].clone() });
        Value(self.values.len() as u32 - 1)
    }

    /// `kept` has an entry for each variable of the loop whose body this is: the new variable, if it
    /// stays, and whether its result is used.
    fn block(&mut self, block: Block, kept: &[Option<(Carried, bool)>]) -> Block {
        block.into_iter().filter_map(|statement| self.statement(statement, kept)).collect()
    }

    fn statement(&mut self, statement: Statement, kept: &[Option<(Carried, bool)>]) -> Option<Statement> {
        match statement {
            Statement::Let(value) => self.is_live(value).then(|| Statement::Let(self.renumber(value))),
            Statement::If { condition, then, otherwise, merges } => {
                let (then, otherwise) = (self.block(then, &[]), self.block(otherwise, &[]));
                let merges: Vec<_> = merges.iter().filter_map(|merge| self.merge(merge)).collect();
                let is_empty = then.is_empty() && otherwise.is_empty() && merges.is_empty();
                (!is_empty).then(|| Statement::If {
                    condition: self.renumber(condition),
                    then,
                    otherwise,
                    merges,
                })
            }
            Statement::Loop { carried, body, site } => {
                let kept: Vec<_> = carried.iter().map(|variable| self.variable(variable)).collect();
                let body = self.block(body, &kept);
                let carried: Vec<_> = kept.into_iter().flatten().map(|(variable, _)| variable).collect();
                let is_empty =
                    carried.is_empty() && body.iter().all(|step| matches!(step, Statement::Exit { .. }));
                (!is_empty).then_some(Statement::Loop { carried, body, site })
            }
            Statement::Exit { condition, results } => {
                let results = results.into_iter().zip(kept).filter_map(|(value, &kept)| {
                    kept.map(
                        |(variable, is_used)| if is_used { self.renumber(value) } else { variable.current },
                    )
                });
                Some(Statement::Exit { condition: self.renumber(condition), results: results.collect() })
            }
            Statement::Store { array, index, value } => self.liveness.arrays[array.0 as usize].then(|| {
                Statement::Store { array, index: self.renumber(index), value: self.renumber(value) }
            }),
            Statement::Discard(condition) => Some(Statement::Discard(self.renumber(condition))),
            Statement::Trace(mut trace) => {
                trace.values.iter_mut().for_each(|value| *value = self.renumber(*value));
                Some(Statement::Trace(trace))
            }
        }
    }

    fn merge(&self, merge: &Merge) -> Option<Merge> {
        let [then, otherwise, result] =
            [merge.then, merge.otherwise, merge.result].map(|value| self.renumber(value));
        self.is_live(merge.result).then_some(Merge { then, otherwise, result })
    }

    fn variable(&mut self, old: &Carried) -> Option<(Carried, bool)> {
        let [initial, current, next, result] =
            [old.initial, old.current, old.next, old.result].map(|value| self.renumber(value));
        match (self.is_live(old.current), self.is_live(old.result)) {
            (false, false) => None,
            (true, true) => Some((Carried { initial, current, next, result }, true)),
            (true, false) => Some((
                Carried { initial, current, next, result: self.stand_in(Op::Joined, old.current) },
                false,
            )),
            (false, true) => {
                let initial = self.stand_in(Op::Const(0), old.result);
                let current = self.stand_in(Op::Joined, old.result);
                Some((Carried { initial, current, next: current, result }, true))
            }
        }
    }
}
