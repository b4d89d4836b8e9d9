//! Proves, in debug builds, the invariants that back ends rely on.

use crate::{Carried, Level, Op, Program, Statement, Type, Value};

type Outcome = Result<(), String>;

impl Program {
    /// Checks that every value is well typed and is used only where it is seen.
    pub fn validate(&self) -> Outcome {
        let seen = self.values.iter().map(|definition| definition.op.is_ambient()).collect();
        let mut validator = Validator { program: self, seen, defined: Vec::new() };
        validator.statements(&self.body, None)?;
        let marked = self.marks.iter().flat_map(|mark| &mark.values);
        self.outputs.iter().chain(marked).try_for_each(|&value| validator.expect(value, self[value].ty))
    }
}

struct Validator<'p> {
    program: &'p Program,
    seen: Vec<bool>,
    defined: Vec<Value>,
}

impl Validator<'_> {
    fn expect(&self, value: Value, ty: Type) -> Outcome {
        if !self.seen[value.index()] {
            return Err(format!("{value} is used where it is not seen"));
        }
        let found = self.program[value].ty;
        if found == ty { Ok(()) } else { Err(format!("{value} is {found:?}, not {ty:?}")) }
    }

    fn define(&mut self, value: Value) {
        self.seen[value.index()] = true;
        self.defined.push(value);
    }

    /// Checks a nested block, and then each value that leaves it against the one it becomes.
    fn nested(
        &mut self,
        block: &[Statement],
        variables: Option<&[Carried]>,
        leaving: &[(Value, Value)],
    ) -> Outcome {
        let outer = self.defined.len();
        variables.into_iter().flatten().for_each(|variable| self.define(variable.current));
        self.statements(block, variables)?;
        leaving.iter().try_for_each(|&(value, joined)| self.expect(value, self.program[joined].ty))?;
        self.defined.drain(outer..).for_each(|value| self.seen[value.index()] = false);
        Ok(())
    }

    fn statements(&mut self, block: &[Statement], variables: Option<&[Carried]>) -> Outcome {
        block.iter().try_for_each(|statement| self.statement(statement, variables))
    }

    fn statement(&mut self, statement: &Statement, variables: Option<&[Carried]>) -> Outcome {
        let type_of = |value: Value| self.program[value].ty;
        match statement {
            &Statement::Let(value) => {
                self.operands(value)?;
                self.define(value);
            }
            Statement::If { condition, then, otherwise, merges } => {
                self.expect(*condition, Type::Bool)?;
                self.nested(
                    then,
                    None,
                    &merges.iter().map(|merge| (merge.then, merge.result)).collect::<Vec<_>>(),
                )?;
                self.nested(
                    otherwise,
                    None,
                    &merges.iter().map(|merge| (merge.otherwise, merge.result)).collect::<Vec<_>>(),
                )?;
                merges.iter().for_each(|merge| self.define(merge.result));
            }
            Statement::Loop { carried, body, .. } => {
                carried
                    .iter()
                    .try_for_each(|variable| self.expect(variable.initial, type_of(variable.current)))?;
                let next: Vec<_> = carried.iter().map(|variable| (variable.next, variable.current)).collect();
                self.nested(body, Some(carried), &next)?;
                carried.iter().for_each(|variable| self.define(variable.result));
            }
            Statement::Exit { condition, results } => {
                self.expect(*condition, Type::Bool)?;
                let variables = variables
                    .filter(|all| all.len() == results.len())
                    .ok_or("an exit does not fit its loop")?;
                results
                    .iter()
                    .zip(variables)
                    .try_for_each(|(&value, variable)| self.expect(value, type_of(variable.result)))?;
            }
            &Statement::Store { array, index, value } => {
                self.expect(index, Type::Int)?;
                self.expect(value, self.program.arrays[array.0 as usize].0)?;
            }
            &Statement::Discard(condition) => self.expect(condition, Type::Bool)?,
            Statement::Trace(trace) => {
                trace.values.iter().try_for_each(|&value| self.expect(value, type_of(value)))?
            }
        }
        Ok(())
    }

    fn operands(&self, value: Value) -> Outcome {
        let (op, ty) = (&self.program[value].op, self.program[value].ty);
        let wanted = |place: usize| match op {
            Op::Unary(op, _) => op.signature().0,
            Op::Binary(op, left, _) => op.signature(self.program[*left].ty).0,
            Op::Select(..) if place == 0 => Type::Bool,
            Op::Select(..) | Op::Opaque(_) => ty,
            Op::Load(..) => Type::Int,
            Op::Channel(..) => Type::Texel,
            Op::Sample(sample) if matches!(sample.level, Level::Fetch(_)) => Type::Int,
            _ => Type::Float,
        };
        op.operands().iter().enumerate().try_for_each(|(place, &operand)| self.expect(operand, wanted(place)))
    }
}
