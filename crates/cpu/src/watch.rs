//! Lets a debugger see the exact inputs that a draw's programs are run on.

use shadeloom_frame::{Draw, Geometry, Pass, VertexInput};
use shadeloom_ir::{Builder, Detail, Program, Rewriter};
use shadeloom_source::Result;

use crate::sampling::{Sampling, TextureKind};
use crate::vertices::Copies;

pub trait Watcher: Sync {
    /// Called before each draw. A listener gets all the fragments that are then shaded.
    fn begin<'a>(&'a self, draw: Watched<'a>) -> Result<Option<Listener<'a>>>;
}

/// Called on many threads, but in drawing order for any one pixel. It must start no parallel work.
pub type Listener<'a> = Box<dyn Fn(&Fragments) -> Result<()> + Sync + 'a>;

#[derive(Clone, Copy)]
pub struct Watched<'a> {
    pub pass: &'a Pass,
    pub draw: &'a Draw,
    /// What [`runnable`](Self::runnable) programs load their texels from.
    pub buffers: &'a [&'a [u32]],
}

/// Up to one batch of quads.
pub struct Fragments {
    pub quads: Vec<ShadedQuad>,
    /// By slot, four words for each quad.
    pub inputs: Vec<Vec<u32>>,
    /// Whether they replace what is under them.
    pub is_opaque: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct ShadedQuad {
    /// The top left one.
    pub pixel: [u32; 2],
    /// Those of its primitive, numbered one instance after another.
    pub vertices: [u32; 3],
    /// A bit for each lane that lies in the primitive and passed the early tests.
    pub covered: u8,
    /// A bit for each lane that was written.
    pub landed: u8,
}

impl ShadedQuad {
    pub fn pixel_of(&self, lane: usize) -> [u32; 2] {
        [self.pixel[0] + lane as u32 % 2, self.pixel[1] + lane as u32 / 2]
    }
}

impl Watched<'_> {
    /// One of the draw's programs, with its traces, sampling exactly as the renderer does.
    pub fn runnable(&self, program: &Program) -> Program {
        let kinds: Vec<_> = self.draw.textures.iter().map(TextureKind::of).collect();
        let builder = Builder::new(Detail { traces: true, marks: false });
        let outputs = Rewriter::new(program, &builder).copy_with(&mut Sampling::new(&kinds));
        builder.finish(&outputs)
    }

    fn copies(&self) -> Option<Copies<'_>> {
        let Geometry::Mesh { mesh, instances } = &self.draw.geometry else { return None };
        Some(Copies::all(mesh, instances))
    }

    /// Of all instances together.
    pub fn vertex_count(&self) -> usize {
        self.copies().map_or(0, |copies| copies.vertex_count())
    }

    /// Fills `words` with an input slot of the vertices from number `first` on.
    pub fn read_vertices(&self, slot: u32, first: usize, words: &mut [u32]) {
        self.copies().inspect(|copies| copies.read(VertexInput::from_slot(slot), first, words));
    }
}
