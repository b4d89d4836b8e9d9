//! The pixels of a target.
//!
//! Each 32-bit word of a pixel, and each sample, has a plane of its own. A plane holds the levels one
//! after another, each with its layers, as tightly packed rows.

use std::ops::Range;

use memmap2::MmapMut;
use rayon::prelude::*;
use shadeloom_frame::{Format, Id, TargetShape};
use shadeloom_source::{Diagnostic, Result};
use smallvec::SmallVec;

use crate::sampling::Layout;

pub(crate) const BAND_ROWS: usize = 16;
const HUGE_PAGE_BYTES: usize = 2 << 20;
/// A larger depth target is a shadow atlas, most of which is never touched.
const DENSE_DEPTH_BYTES: usize = 40 << 20;

/// The words of one sample. A stencil is the second word.
pub(crate) type Pixel = [u32; 4];

pub(crate) fn words_in(format: Format) -> usize {
    if format == Format::DepthStencil { 2 } else { format.texel_bytes() / 4 }
}

pub(crate) struct Storage {
    pub shape: TargetShape,
    pub layout: Layout,
    /// Changes whenever the pixels may have.
    pub version: Id,
    planes: Vec<MmapMut>,
    /// By level, then layer, then band.
    contents: Vec<Contents>,
}

/// What is known of a band, so that a clear costs only what was drawn since the last one.
#[derive(Clone, Default)]
struct Contents {
    /// Memory holds this outside `drawn`.
    background: Pixel,
    drawn: Range<usize>,
    /// A clear that has not reached memory yet.
    cleared_to: Option<Pixel>,
}

/// Up to [`BAND_ROWS`] whole rows of one level and layer.
pub(crate) struct Band<'a> {
    pub width: usize,
    /// Words in a sample.
    pub words: usize,
    /// By sample, then word. [`settle`](Self::settle) before use.
    pub planes: SmallVec<&'a mut [u32], 4>,
    contents: &'a mut Contents,
}

impl Storage {
    pub fn new(shape: TargetShape) -> Result<Self> {
        let [width, height] = shape.size;
        let layout = Layout::new([width, height, shape.layers], shape.dimension, shape.levels as usize, 0);
        let bytes = layout.texels() * 4;
        let is_dense = !shape.format.is_depth() || bytes <= DENSE_DEPTH_BYTES;
        let planes = (0..words_in(shape.format) * shape.samples as usize)
            .map(|_| zeroed(bytes, is_dense))
            .collect::<Result<_, _>>()
            .map_err(|cause| {
                Diagnostic::error("memory", format!("no memory for a {width}x{height} picture: {cause}"))
            })?;
        let bands = (0..shape.levels).map(|level| band_count(&shape, level) * shape.layers as usize).sum();
        Ok(Self { shape, layout, version: Id::unique(), planes, contents: vec![Contents::default(); bands] })
    }

    /// Makes every pixel zero again, for another target.
    pub fn reset(&mut self) {
        self.version = Id::unique();
        self.contents.iter_mut().for_each(|contents| contents.cleared_to = Some([0; 4]));
    }

    /// Carries out the clears that were put off.
    pub fn settle(&mut self) {
        if self.contents.iter().all(|contents| contents.cleared_to.is_none()) {
            return;
        }
        for level in 0..self.shape.levels {
            for layer in 0..self.shape.layers {
                self.bands(level, layer).into_par_iter().for_each(|mut band| band.settle());
            }
        }
    }

    /// By sample, then word. [`settle`](Self::settle) first.
    pub fn planes(&self) -> impl Iterator<Item = &[u32]> {
        self.planes.iter().map(|plane| &bytemuck::cast_slice(plane)[..self.layout.texels()])
    }

    /// The columns outside which a settled band of the first level and layer is all one pixel.
    pub fn drawn_in(&self, band: usize) -> &Range<usize> {
        &self.contents[band].drawn
    }

    /// From the top.
    pub fn bands(&mut self, level: u32, layer: u32) -> Vec<Band<'_>> {
        let [width, height] = self.shape.level_size(level).map(|side| side as usize);
        let start = self.layout.start(level as usize) + layer as usize * width * height;
        let count = band_count(&self.shape, level);
        let earlier: usize = (0..level).map(|level| band_count(&self.shape, level)).sum();
        let first = earlier * self.shape.layers as usize + layer as usize * count;
        let words = words_in(self.shape.format);
        let mut bands: Vec<_> = self.contents[first..][..count]
            .iter_mut()
            .map(|contents| Band { width, words, planes: SmallVec::new(), contents })
            .collect();
        for plane in &mut self.planes {
            let surface = &mut bytemuck::cast_slice_mut(plane)[start..][..width * height];
            for (band, rows) in bands.iter_mut().zip(surface.chunks_mut(width * BAND_ROWS)) {
                band.planes.push(rows);
            }
        }
        bands
    }
}

impl Band<'_> {
    pub fn clear(&mut self, pixel: Pixel) {
        self.contents.cleared_to = Some(pixel);
    }

    /// Carries out a clear that was put off.
    pub fn settle(&mut self) {
        if let Some(pixel) = self.contents.cleared_to {
            self.clear_around(pixel, 0..0);
        }
    }

    /// Clears all but some columns, which the caller then writes whole.
    pub fn clear_around(&mut self, pixel: Pixel, columns: Range<usize>) {
        let new = Contents { background: pixel, drawn: columns.clone(), cleared_to: None };
        let Contents { background, drawn, .. } = std::mem::replace(self.contents, new);
        for (plane, word) in self.planes.iter_mut().zip((0..self.words).cycle()) {
            let stale = if pixel[word] == background[word] { drawn.clone() } else { 0..self.width };
            let sides = [stale.start..stale.end.min(columns.start), stale.start.max(columns.end)..stale.end];
            for side in sides.into_iter().filter(|side| !side.is_empty()) {
                plane.chunks_exact_mut(self.width).for_each(|row| row[side.clone()].fill(pixel[word]));
            }
        }
    }

    /// The band is this pixel everywhere but in these columns.
    pub fn contents(&self) -> (Pixel, Range<usize>) {
        self.contents
            .cleared_to
            .map_or((self.contents.background, self.contents.drawn.clone()), |pixel| (pixel, 0..0))
    }

    /// Records that these columns may have been written.
    pub fn mark_drawn(&mut self, columns: Range<usize>) {
        self.contents.drawn = hull(&self.contents.drawn, &columns);
    }

    /// Records that every pixel is about to be written, so no clear is needed.
    pub fn mark_replaced(&mut self) {
        self.clear_around([0; 4], 0..self.width);
    }
}

/// The least range that holds both.
pub(crate) fn hull(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b.clone(),
        (_, true) => a.clone(),
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}

fn band_count(shape: &TargetShape, level: u32) -> usize {
    (shape.level_size(level)[1] as usize).div_ceil(BAND_ROWS)
}

/// Pages that take no memory until they are written. Huge ones fault in several times faster.
fn zeroed(bytes: usize, is_dense: bool) -> std::io::Result<MmapMut> {
    if !is_dense || bytes < HUGE_PAGE_BYTES / 2 {
        return MmapMut::map_anon(bytes);
    }
    let pages = MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE_BYTES))?;
    // Only advice: a kernel without huge pages refuses it.
    #[cfg(target_os = "linux")]
    pages.advise(memmap2::Advice::HugePage).ok();
    Ok(pages)
}
