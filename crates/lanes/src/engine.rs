//! What the interpreter and the JIT have in common.

use std::borrow::Cow;

use shadeloom_ir::{OutOfFuel, Quad};
use shadeloom_source::Result;

use crate::Backend;
use crate::interpreter::Interpreter;
#[cfg(all(feature = "jit", target_arch = "x86_64"))]
use crate::jit::{BoundJit, Isa, Jit};
use crate::plan::Plan;
use crate::words::{LINE, Words};

/// Working memory for one thread. It serves any kernel.
#[derive(Default)]
pub struct Scratch {
    /// Values and arrays of the lanes being run.
    pub(crate) frame: Words,
    /// Pixels that cannot go straight into their rows.
    pub(crate) staging: Words,
}

/// What stays the same for a whole draw.
pub(crate) struct Draw<'a> {
    /// Constants, and the results of the prologue.
    pub pool: Vec<u32>,
    /// What loads read. None is empty.
    pub memories: Vec<Cow<'a, [u32]>>,
}

/// The lanes of one call.
pub(crate) struct Run<'a, 'o> {
    /// A multiple of the engine's width.
    pub lanes: usize,
    /// Words that every quad of the run has in common.
    pub shared: &'a [Quad],
    /// An array of lanes for each slot, as far apart as the plan says.
    pub inputs: &'a [u32],
    pub outputs: &'a mut [&'o mut [u32]],
}

/// No engine runs more lanes together.
pub(crate) const WIDEST: usize = 64;

pub(crate) enum Engine {
    Interpreter(Interpreter),
    #[cfg(all(feature = "jit", target_arch = "x86_64"))]
    Jit(Jit),
}

/// An engine with a draw's data in the form that it reads.
pub(crate) enum BoundEngine<'a> {
    Interpreter(&'a Interpreter, Draw<'a>),
    #[cfg(all(feature = "jit", target_arch = "x86_64"))]
    Jit(BoundJit<'a>),
}

impl Engine {
    pub fn new(plan: Plan, backend: Backend) -> Result<Self> {
        backend.checked()?;
        #[cfg(all(feature = "jit", target_arch = "x86_64"))]
        if let Some(isa) = Isa::of(backend) {
            return Ok(Self::Jit(Jit::new(plan, isa)?));
        }
        Ok(Self::Interpreter(Interpreter::new(&plan)))
    }

    pub fn bind<'a>(&'a self, draw: Draw<'a>) -> BoundEngine<'a> {
        match self {
            Self::Interpreter(interpreter) => BoundEngine::Interpreter(interpreter, draw),
            #[cfg(all(feature = "jit", target_arch = "x86_64"))]
            Self::Jit(jit) => BoundEngine::Jit(jit.bind(draw)),
        }
    }
}

impl BoundEngine<'_> {
    /// The lanes of a run are a multiple of this.
    pub fn width(&self) -> usize {
        match self {
            Self::Interpreter(..) => LINE,
            #[cfg(all(feature = "jit", target_arch = "x86_64"))]
            Self::Jit(jit) => jit.width(),
        }
    }

    pub fn run(&self, frame: &mut Words, run: Run<'_, '_>) -> Result<(), OutOfFuel> {
        match self {
            Self::Interpreter(interpreter, draw) => interpreter.run(draw, frame, run),
            #[cfg(all(feature = "jit", target_arch = "x86_64"))]
            Self::Jit(jit) => jit.run(frame, run),
        }
    }
}
