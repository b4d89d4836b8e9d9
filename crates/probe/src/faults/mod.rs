//! Finds the places that first make a NaN, an infinity or an undefined value that reaches the output.

mod blame;
mod origin;
mod search;
mod stage;
mod tally;

pub use search::find_faults;
use shadeloom_source::{Diagnostic, Location};

use crate::Number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Nan,
    Infinity,
    /// GLSL gives the operation no meaning for these operands.
    Undefined,
    /// A variable is read before it is set.
    Unset,
}

/// A place where a fault starts, and what it spoils.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// `None` if it starts outside the user's code: in a texture, a mesh or the engine's lighting.
    pub location: Option<Location>,
    /// The node or shader that `pixel` or `vertex` belongs to.
    pub subject: String,
    pub cause: Cause,
    /// The operation with its operands, such as `sqrt(-0.5)`, or the name of an unset variable.
    pub operation: String,
    pub operands: Vec<Number>,
    /// How many pixels depend on it.
    pub pixels: usize,
    /// The first of them, from the top left.
    pub pixel: Option<[u32; 2]>,
    /// How many vertices owe their position to it. Those with a NaN position are not drawn at all.
    pub vertices: usize,
    /// For a fault in the vertex stage, the vertex that had these operands.
    pub vertex: Option<u32>,
}

impl Cause {
    pub fn code(self) -> &'static str {
        match self {
            Self::Nan => "nan",
            Self::Infinity => "infinity",
            Self::Undefined => "undefined",
            Self::Unset => "unset",
        }
    }
}

impl Fault {
    pub fn diagnostic(&self) -> Diagnostic {
        let Self { operation, subject, .. } = self;
        let message = match self.cause {
            Cause::Unset if operation.is_empty() => "this reads a value that was never set".into(),
            Cause::Unset => format!("`{operation}` is read before it is set"),
            _ if self.location.is_none() => format!(
                "{subject} gets a NaN or an infinity from outside its code: from a texture, its mesh, or the \
                 engine's lighting, as when a normal is zero"
            ),
            Cause::Nan => format!("`{operation}` makes a NaN"),
            Cause::Infinity => format!("`{operation}` makes an infinity"),
            Cause::Undefined => format!("`{operation}` is undefined, so GPUs differ on it"),
        };
        let counted =
            |count: usize, one: &str, many: &str| format!("{count} {}", if count == 1 { one } else { many });
        let pixels = (self.pixel.iter())
            .map(|[x, y]| format!("{} (see --pixel {x},{y})", counted(self.pixels, "pixel", "pixels")));
        let positions = (self.vertices > 0)
            .then(|| format!("the position of {}", counted(self.vertices, "vertex", "vertices")));
        let reach = pixels.chain(positions).collect::<Vec<_>>().join(" and ");
        let start =
            self.vertex.map(|vertex| format!("; it starts in the vertex stage (see --vertex {vertex})"));
        Diagnostic::error(self.cause.code(), message)
            .at(self.location.clone())
            .with_help(format!("it reaches {reach}{}", start.unwrap_or_default()))
    }
}
