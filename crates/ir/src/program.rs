use std::ops::Index;
use std::sync::Arc;

use shadeloom_source::{Diagnostic, Limit, Location};

use crate::Op;

/// Shared by all the loops of an invocation. Lanes that run together may be charged together.
pub const LOOP_FUEL: Limit = Limit::new("loop iterations for one pixel or vertex", 1 << 20);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub(crate) u32);

impl Value {
    /// Its place in [`Program::values`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TableId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayId(pub u32);

/// A place in the user's source; see [`Program::location`]. The default is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Float,
    /// 32 bits. Each operation says whether it takes them as signed.
    Int,
    Bool,
    /// Four floats. Only [`Op::Channel`] takes one.
    Texel,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub op: Op,
    pub ty: Type,
    pub site: Site,
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Let(Value),
    If {
        condition: Value,
        then: Block,
        otherwise: Block,
        merges: Vec<Merge>,
    },
    /// Repeats `body` until an `Exit` is taken.
    Loop {
        carried: Vec<Carried>,
        body: Block,
        site: Site,
    },
    /// Leaves the loop, giving each [`Carried::result`] its value. Only directly in a loop's body.
    Exit {
        condition: Value,
        results: Vec<Value>,
    },
    /// The index is bounded as for [`Op::Load`].
    Store {
        array: ArrayId,
        index: Value,
        value: Value,
    },
    /// Drops the pixel if the condition holds.
    Discard(Value),
    /// Has no effect on the picture.
    Trace(Box<Trace>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Merge {
    pub then: Value,
    pub otherwise: Value,
    pub result: Value,
}

/// A variable that a loop changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Carried {
    pub initial: Value,
    /// The value at the top of the body.
    pub current: Value,
    /// The value at the bottom of the body.
    pub next: Value,
    /// The value after the loop.
    pub result: Value,
}

/// An assignment in the user's source, kept for the debugger.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// What was assigned, as the source spells it: `wave.slope`.
    pub name: Arc<str>,
    /// The function that holds the assignment.
    pub function: Arc<str>,
    pub shape: TraceShape,
    pub values: Vec<Value>,
    pub site: Site,
}

/// How to read a trace's values.
#[derive(Clone, Debug, PartialEq)]
pub struct TraceShape {
    /// As the source spells it: `vec3`.
    pub type_name: Arc<str>,
    pub unsigned: bool,
}

/// Values that a host has named, so that tools can read or replace them. Each is an [`Op::Opaque`] in
/// the outermost block.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub name: &'static str,
    pub values: Vec<Value>,
}

/// Made by a [`Builder`](crate::Builder). Holds no dead code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// Operands come before their users.
    pub values: Vec<Definition>,
    pub body: Block,
    /// Floats and ints.
    pub outputs: Vec<Value>,
    /// Never empty, and of floats or ints.
    pub tables: Vec<Arc<[u32]>>,
    /// The element type (float or int) and length (at least 1) of each array.
    pub arrays: Vec<(Type, u32)>,
    pub marks: Vec<Mark>,
    pub(crate) locations: Vec<Location>,
}

impl Index<Value> for Program {
    type Output = Definition;

    fn index(&self, value: Value) -> &Definition {
        &self.values[value.index()]
    }
}

impl Program {
    pub fn location(&self, site: Site) -> Option<&Location> {
        self.locations.get((site.0 as usize).checked_sub(1)?)
    }

    pub fn definitions(&self) -> impl DoubleEndedIterator<Item = (Value, &Definition)> {
        self.values.iter().enumerate().map(|(index, definition)| (Value(index as u32), definition))
    }

    pub fn constant(&self, value: Value) -> Option<u32> {
        if let Op::Const(bits) = self[value].op { Some(bits) } else { None }
    }

    pub fn mark(&self, name: &str) -> Option<&[Value]> {
        self.marks.iter().find(|mark| mark.name == name).map(|mark| &mark.values[..])
    }

    /// The input slots that are read, with their types.
    pub fn inputs(&self) -> impl Iterator<Item = (u32, Type)> {
        self.values
            .iter()
            .filter_map(|found| if let Op::Input(slot) = found.op { Some((slot, found.ty)) } else { None })
    }

    /// Calls `visit` on every statement, each before those inside it.
    pub fn walk<'p>(&'p self, mut visit: impl FnMut(&'p Statement)) {
        Statement::walk(&self.body, &mut visit);
    }

    pub fn discards(&self) -> bool {
        let mut found = false;
        self.walk(|statement| found |= matches!(statement, Statement::Discard(_)));
        found
    }

    /// The error for the loop at `site` having run out of fuel.
    pub fn endless_loop(&self, site: Site) -> Diagnostic {
        let message = format!("this loop does not end: it is {}", LOOP_FUEL.refusal().message());
        Diagnostic::error("endless-loop", message).at(self.location(site).cloned())
    }
}

impl Statement {
    /// Calls `visit` on every statement of `block`, each before those inside it.
    pub fn walk<'p>(block: &'p [Statement], visit: &mut impl FnMut(&'p Statement)) {
        for statement in block {
            visit(statement);
            match statement {
                Self::If { then, otherwise, .. } => {
                    Self::walk(then, visit);
                    Self::walk(otherwise, visit);
                }
                Self::Loop { body, .. } => Self::walk(body, visit),
                _ => {}
            }
        }
    }
}
