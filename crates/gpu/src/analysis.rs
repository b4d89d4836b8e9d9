//! What must be known about a program before it is written for a GPU.

use rustc_hash::FxHashMap;
use shadeloom_ir::{BinaryOp, Carried, Level, Memory, Op, Program, Statement, Value};

/// Loops known to end within this many turns, all told, need no fuel. Lavapipe allows twice as many.
const FREE_TURNS: u64 = 1 << 15;
/// A loop is followed for this many turns to see whether it ends.
const FOLLOWED_TURNS: u64 = 1 << 12;
/// A counter or its test is at most this many operations deep.
const FOLLOWED_DEPTH: u32 = 6;

/// Whether the program's loops could run for long. Those that cannot are left free to be unrolled.
pub fn needs_fuel(program: &Program) -> bool {
    most_turns(program, &program.body).is_none()
}

fn most_turns(program: &Program, block: &[Statement]) -> Option<u64> {
    block.iter().try_fold(0, |sum, statement| {
        let turns = match statement {
            Statement::If { then, otherwise, .. } => {
                most_turns(program, then)? + most_turns(program, otherwise)?
            }
            Statement::Loop { carried, body, .. } => {
                counted_turns(program, carried, body)? * (1 + most_turns(program, body)?)
            }
            _ => 0,
        };
        Some(sum + turns).filter(|&sum| sum <= FREE_TURNS)
    })
}

/// Runs the loop's counters alone, until one of its exits is certain.
fn counted_turns(program: &Program, carried: &[Carried], body: &[Statement]) -> Option<u64> {
    let exits: Vec<Value> = body
        .iter()
        .filter_map(
            |found| if let Statement::Exit { condition, .. } = found { Some(*condition) } else { None },
        )
        .collect();
    let mut counters: FxHashMap<Value, u32> = carried
        .iter()
        .filter_map(|variable| Some((variable.current, program.constant(variable.initial)?)))
        .collect();
    for turn in 1..=FOLLOWED_TURNS {
        let known = |value| known(program, &counters, value, FOLLOWED_DEPTH);
        if exits.iter().any(|&exit| known(exit) == Some(1)) {
            // One to spare, since a GPU may round a float counter differently.
            return Some(turn + 1);
        }
        if counters.is_empty() {
            break;
        }
        counters = carried
            .iter()
            .filter(|variable| counters.contains_key(&variable.current))
            .filter_map(|variable| Some((variable.current, known(variable.next)?)))
            .collect();
    }
    None
}

fn known(program: &Program, counters: &FxHashMap<Value, u32>, value: Value, depth: u32) -> Option<u32> {
    let operand = |value| known(program, counters, value, depth.checked_sub(1)?);
    let is_bool = program[value].ty == shadeloom_ir::Type::Bool;
    match program[value].op {
        Op::Const(bits) => Some(bits),
        Op::Joined => counters.get(&value).copied(),
        Op::Unary(op, a) if !op.is_compound() => Some(op.apply(operand(a)?)),
        // A float that steps toward an exact value may miss it on a GPU and never stop.
        Op::Binary(BinaryOp::Equal | BinaryOp::NotEqual, ..) => None,
        Op::Binary(op, a, b) if !op.is_compound() => match (op, operand(a), operand(b)) {
            (_, Some(a), Some(b)) => Some(op.apply(a, b)),
            (BinaryOp::And, Some(0), _) | (BinaryOp::And, _, Some(0)) => Some(0),
            (BinaryOp::Or, Some(1), _) | (BinaryOp::Or, _, Some(1)) if is_bool => Some(1),
            _ => None,
        },
        Op::Select(condition, a, b) => operand(if operand(condition)? == 1 { a } else { b }),
        _ => None,
    }
}

/// How deeply branches and loops are nested.
pub fn nesting(block: &[Statement]) -> usize {
    let depth = |statement: &Statement| match statement {
        Statement::If { then, otherwise, .. } => 1 + nesting(then).max(nesting(otherwise)),
        Statement::Loop { body, .. } => 1 + nesting(body),
        _ => 0,
    };
    block.iter().map(depth).max().unwrap_or(0)
}

/// One place where a pixel looks at its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NeighbourRead {
    /// The texture whose level is being chosen, or `None` for a derivative.
    pub slot: Option<u32>,
    /// Whether some pixels of a quad may get there without the others.
    pub is_divergent: bool,
}

/// The different ways in which the program looks at neighbouring pixels.
pub fn neighbour_reads(program: &Program) -> Vec<NeighbourRead> {
    let varies = program.values.iter().map(|found| matches!(found.op, Op::Input(_))).collect();
    let mut search = Divergence { program, varies, changed: true, reads: Vec::new() };
    while std::mem::take(&mut search.changed) {
        search.reads.clear();
        search.block(&program.body, false, &[]);
    }
    search.reads
}

struct Divergence<'p> {
    program: &'p Program,
    /// By value: whether it can differ from pixel to pixel.
    varies: Vec<bool>,
    changed: bool,
    reads: Vec<NeighbourRead>,
}

impl Divergence<'_> {
    fn mark(&mut self, value: Value, sources: &[Value], anyway: bool) {
        if !self.varies[value.index()] && (anyway || sources.iter().any(|source| self.varies[source.index()]))
        {
            self.varies[value.index()] = true;
            self.changed = true;
        }
    }

    fn block(&mut self, block: &[Statement], is_divergent: bool, variables: &[Carried]) {
        for statement in block {
            match statement {
                &Statement::Let(value) => self.value(value, is_divergent),
                Statement::If { condition, then, otherwise, merges } => {
                    let is_divergent = is_divergent || self.varies[condition.index()];
                    self.block(then, is_divergent, &[]);
                    self.block(otherwise, is_divergent, &[]);
                    for merge in merges {
                        self.mark(merge.result, &[merge.then, merge.otherwise], is_divergent);
                    }
                }
                Statement::Loop { carried, body, .. } => {
                    let splits = |found: &Statement| matches!(found, Statement::Exit { condition, .. } if self.varies[condition.index()]);
                    let is_divergent = is_divergent || body.iter().any(splits);
                    for variable in carried {
                        self.mark(variable.current, &[variable.initial, variable.next], false);
                    }
                    self.block(body, is_divergent, carried);
                }
                Statement::Exit { results, .. } => {
                    for (variable, &result) in variables.iter().zip(results) {
                        self.mark(variable.result, &[result], is_divergent);
                    }
                }
                _ => {}
            }
        }
    }

    fn value(&mut self, value: Value, is_divergent: bool) {
        let op = &self.program[value].op;
        self.mark(value, &op.operands(), matches!(op, Op::Load(Memory::Array(_), _)));
        let slot = match op {
            Op::Derivative(..) => None,
            Op::Sample(sample) if matches!(sample.level, Level::Automatic { .. }) => Some(sample.slot),
            _ => return,
        };
        let read = NeighbourRead { slot, is_divergent };
        if !self.reads.contains(&read) {
            self.reads.push(read);
        }
    }
}
