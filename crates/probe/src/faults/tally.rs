//! Counts what a fault reaches.

use rustc_hash::FxHashSet;
use shadeloom_cpu::Watched;
use shadeloom_frame::Id;

use super::Fault;

#[derive(Default)]
pub(super) struct Tally {
    /// For each row, a bit for each column.
    pixels: Vec<Vec<u64>>,
    vertices: FxHashSet<(Id, u32)>,
    /// From the place that ranks first, so that threads cannot change it.
    pub example: Option<(Place, Fault)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Pixel { y: u32, x: u32 },
    Vertex(u32),
}

impl Tally {
    pub fn add(&mut self, place: Place, draw: &Watched<'_>) {
        match place {
            Place::Vertex(vertex) => _ = self.vertices.insert((draw.draw.pipeline.id(), vertex)),
            Place::Pixel { y, x } => {
                self.pixels.resize(self.pixels.len().max(y as usize + 1), Vec::new());
                let row = &mut self.pixels[y as usize];
                row.resize(row.len().max(x as usize / 64 + 1), 0);
                row[x as usize / 64] |= 1 << (x % 64);
            }
        }
    }

    pub fn finish(self) -> Option<Fault> {
        let (place, fault) = self.example?;
        let pixels = self.pixels.iter().flatten().map(|bits| bits.count_ones() as usize).sum();
        let pixel = if let Place::Pixel { y, x } = place { Some([x, y]) } else { None };
        Some(Fault { pixels, pixel, vertices: self.vertices.len(), ..fault })
    }
}
