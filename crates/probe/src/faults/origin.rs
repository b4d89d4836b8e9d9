//! The operations that can start a fault.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use shadeloom_ir::{
    BinaryOp, Bool, Builder, Float, Int, Observer, Op, Program, Quad, Site, Statement, Trace, Type, UnaryOp,
    Value,
};

use shadeloom_source::Location;

use super::Cause;
use crate::Number;

#[derive(Clone)]
pub(super) struct Origin {
    /// The result of the operation, or the unset value that is read.
    pub value: Value,
    pub site: Site,
    /// `Nan` also stands for an infinity, until a run shows which it is.
    pub cause: Cause,
    /// Of an unset variable.
    pub name: Option<Arc<str>>,
}

pub(super) fn is_finite(b: &Builder, value: Value) -> Bool<'_> {
    match b.type_of(value) {
        Type::Float => Float::new(b, value).abs().less(f32::INFINITY),
        _ => Bool::constant(b, true),
    }
}

/// Whether `op` made a NaN or an infinity of finite operands. `None` if it never can.
pub(super) fn makes_non_finite<'b>(b: &'b Builder, op: &Op, result: Value) -> Option<Bool<'b>> {
    use {BinaryOp::*, UnaryOp::*};
    let can = match *op {
        Op::Unary(op, _) => matches!(
            op.plain(),
            Sqrt | InverseSqrt | Tan | Asin | Acos | Exp | Exp2 | Log | Log2 | BitsToFloat | HalfToFloat
        ),
        Op::Binary(op, ..) => matches!(op.plain(), Add | Sub | Mul | Div | Pow),
        _ => matches!(op, Op::Fma(..)),
    };
    can.then(|| {
        op.operands().into_iter().fold(!is_finite(b, result), |all, operand| all & is_finite(b, operand))
    })
}

/// Whether GLSL leaves `op` undefined for its operands, though it gives a number here.
pub(super) fn is_undefined<'b>(b: &'b Builder, op: &Op) -> Option<Bool<'b>> {
    use BinaryOp::*;
    let &Op::Binary(op, left, right) = op else { return None };
    let ([x, y], [i, j]) =
        ([left, right].map(|side| Float::new(b, side)), [left, right].map(|side| Int::new(b, side)));
    Some(match op.plain() {
        Pow => x.equals(0.0) & y.at_most(0.0),
        Atan2 => x.equals(0.0) & y.equals(0.0),
        IntRem => i.less(0) | j.less(1),
        IntDiv | UintDiv | UintRem => j.equals(0),
        ShiftLeft | ShiftRightSigned | ShiftRightUnsigned => !j.less_unsigned(32),
        _ => return None,
    })
}

/// The values that may be unset, and what is known of each.
pub(super) struct UnsetValues {
    /// For each such value, an [`Op::Unset`] that can flow into it.
    sources: FxHashMap<Value, Value>,
    last_assigned: FxHashMap<Value, Site>,
}

impl UnsetValues {
    pub fn of(program: &Program) -> Self {
        let mut flows: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
        let mut flow = |from: Value, to: Value| flows.entry(from).or_default().push(to);
        program.walk(|statement| match statement {
            &Statement::Let(value) => {
                if let Op::Select(_, then, otherwise) = program[value].op {
                    [then, otherwise].into_iter().for_each(|from| flow(from, value));
                }
            }
            Statement::If { merges, .. } => {
                merges.iter().for_each(|merge| {
                    [merge.then, merge.otherwise].into_iter().for_each(|from| flow(from, merge.result))
                });
            }
            Statement::Loop { carried, body, .. } => {
                for (place, variable) in carried.iter().enumerate() {
                    [variable.initial, variable.next]
                        .into_iter()
                        .for_each(|from| flow(from, variable.current));
                    for step in body {
                        if let Statement::Exit { results, .. } = step {
                            flow(results[place], variable.result);
                        }
                    }
                }
            }
            _ => {}
        });
        let mut sources = FxHashMap::default();
        let unset = program.definitions().filter(|(_, definition)| definition.op == Op::Unset);
        let mut pending: Vec<_> = unset.map(|(value, _)| (value, value)).collect();
        while let Some((value, source)) = pending.pop() {
            sources.entry(value).or_insert(source);
            pending.extend(flows.remove(&value).unwrap_or_default().into_iter().map(|to| (to, source)));
        }
        Self { sources, last_assigned: FxHashMap::default() }
    }

    pub fn traced(&mut self, trace: &Trace) {
        for value in trace.values.iter().filter(|value| self.sources.contains_key(value)) {
            self.last_assigned.insert(*value, trace.site);
        }
    }

    /// The origin for a read of `value`, if it may be unset. A read with no site of its own is put down
    /// to the last assignment that passed the value on.
    pub fn read(&self, program: &Program, value: Value, site: Option<Site>) -> Option<Origin> {
        let source = *self.sources.get(&value)?;
        let site = site.or(self.last_assigned.get(&value).copied()).unwrap_or(program[source].site);
        let declared = program.location(program[source].site).map(Location::text);
        let name =
            declared.filter(|text| text.chars().all(|letter| letter.is_alphanumeric() || letter == '_'));
        Some(Origin { value, site, cause: Cause::Unset, name: name.map(Arc::from) })
    }
}

/// Catches what an origin's operation was given, the first time that it goes wrong in one lane.
pub(super) struct Witness<'a> {
    pub program: &'a Program,
    pub origin: &'a Origin,
    pub lane: usize,
    /// The operands and the result.
    pub seen: Option<(Vec<Number>, Number)>,
}

impl Observer for Witness<'_> {
    fn computed(&mut self, value: Value, values: &[Quad], active: u8) {
        if value != self.origin.value || self.seen.is_some() || active >> self.lane & 1 == 0 {
            return;
        }
        // A builder folds constants, so it can judge these operands by the same rules.
        let b = Builder::default();
        let constant = |value: Value| b.bits(self.program[value].ty, values[value.index()][self.lane]);
        let op = &self.program[value].op;
        let is_faulty = match self.origin.cause {
            Cause::Undefined => is_undefined(&b, &op.map(constant)),
            _ => makes_non_finite(&b, &op.map(constant), constant(value)),
        };
        if is_faulty.is_some_and(|is_faulty| b.constant(is_faulty.value) == Some(1)) {
            let number =
                |value: Value| Number::new(self.program[value].ty, values[value.index()][self.lane], false);
            self.seen = Some((op.operands().into_iter().map(number).collect(), number(value)));
        }
    }
}

/// An operation as a shader would spell it.
pub(super) fn spell(op: &Op, operands: &[Number]) -> String {
    use BinaryOp::*;
    let infix = |sign: &str| format!("{} {sign} {}", operands[0], operands[1]);
    let call = |name: &str| {
        format!("{name}({})", operands.iter().map(Number::to_string).collect::<Vec<_>>().join(", "))
    };
    match op {
        Op::Binary(Add, ..) => infix("+"),
        Op::Binary(Sub, ..) => infix("-"),
        Op::Binary(Mul, ..) => infix("*"),
        Op::Binary(Div | IntDiv | UintDiv, ..) => infix("/"),
        Op::Binary(IntRem | UintRem, ..) => infix("%"),
        Op::Binary(ShiftLeft, ..) => infix("<<"),
        Op::Binary(ShiftRightSigned | ShiftRightUnsigned, ..) => infix(">>"),
        Op::Binary(Atan2, ..) => call("atan"),
        Op::Binary(op, ..) => call(&format!("{:?}", op.plain()).to_lowercase()),
        Op::Unary(UnaryOp::BitsToFloat, _) => call("intBitsToFloat"),
        Op::Unary(UnaryOp::HalfToFloat, _) => call("unpackHalf2x16"),
        Op::Unary(op, _) => call(&format!("{:?}", op.plain()).to_lowercase()),
        _ => call("fma"),
    }
}
