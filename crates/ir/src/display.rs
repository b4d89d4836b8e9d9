//! A listing of a program, for people who work on the compiler.

use std::fmt;

use crate::{Op, Program, Statement, Type, Value};

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.list(f, &self.body, "")?;
        writeln!(f, "output {}", self.names(&self.outputs))
    }
}

impl Program {
    fn name(&self, value: Value) -> String {
        match (&self[value].op, self[value].ty) {
            (&Op::Const(bits), Type::Float) => format!("{:?}", f32::from_bits(bits)),
            (&Op::Const(bits), Type::Bool) => (bits == 1).to_string(),
            (&Op::Const(bits), _) => (bits as i32).to_string(),
            (Op::Uniform(slot), _) => format!("uniform{slot}"),
            (Op::Input(slot), _) => format!("input{slot}"),
            _ => value.to_string(),
        }
    }

    fn names(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.name(value)).collect::<Vec<_>>().join(" ")
    }

    fn list(&self, f: &mut fmt::Formatter<'_>, block: &[Statement], indent: &str) -> fmt::Result {
        let deeper = format!("{indent}  ");
        for statement in block {
            match statement {
                &Statement::Let(value) => {
                    let op = &self[value].op;
                    writeln!(f, "{indent}{value} = {} {}", mnemonic(op), self.names(&op.operands()))?;
                }
                Statement::If { condition, then, otherwise, merges } => {
                    writeln!(f, "{indent}if {}", self.name(*condition))?;
                    self.list(f, then, &deeper)?;
                    writeln!(f, "{indent}else")?;
                    self.list(f, otherwise, &deeper)?;
                    for merge in merges {
                        writeln!(
                            f,
                            "{indent}{} = merge {}",
                            merge.result,
                            self.names(&[merge.then, merge.otherwise])
                        )?;
                    }
                }
                Statement::Loop { carried, body, .. } => {
                    writeln!(f, "{indent}loop")?;
                    for variable in carried {
                        let sources = self.names(&[variable.initial, variable.next]);
                        writeln!(
                            f,
                            "{deeper}{} = carry {sources}, leaving as {}",
                            variable.current, variable.result
                        )?;
                    }
                    self.list(f, body, &deeper)?;
                }
                Statement::Exit { condition, results } => {
                    writeln!(f, "{indent}exit if {} with {}", self.name(*condition), self.names(results))?;
                }
                &Statement::Store { array, index, value } => {
                    writeln!(f, "{indent}array{}[{}] = {}", array.0, self.name(index), self.name(value))?;
                }
                &Statement::Discard(condition) => writeln!(f, "{indent}discard if {}", self.name(condition))?,
                Statement::Trace(trace) => {
                    writeln!(f, "{indent}trace {} {}", trace.name, self.names(&trace.values))?
                }
            }
        }
        Ok(())
    }
}

fn mnemonic(op: &Op) -> String {
    match op {
        Op::Unary(op, _) => format!("{op:?}"),
        Op::Binary(op, ..) => format!("{op:?}"),
        Op::Fma(..) => "Fma".into(),
        Op::Select(..) => "Select".into(),
        Op::Derivative(axis, _) => format!("Derivative{axis:?}"),
        Op::Load(memory, _) => format!("Load {memory:?}"),
        Op::Sample(sample) => format!("Sample texture{}", sample.slot),
        Op::Channel(_, channel) => format!("Channel{channel}"),
        Op::Opaque(_) => "Opaque".into(),
        other => format!("{other:?}"),
    }
}
