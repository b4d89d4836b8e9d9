//! Where each texel of a texture lies in its planes.

use shadeloom_ir::Dimension;

/// Places in the header, a buffer that tells a kernel a texture's layout. The first four are the axes
/// of `Op::TextureSize`.
pub(super) const LAYERS: i32 = 2;
pub(super) const LEVELS: i32 = 3;
/// For each level, the index of its texel (0, 0, 0).
pub(super) const ORIGINS: i32 = 4;

/// Levels follow one another, then layers, then rows. Each layer may have a border one texel wide.
#[derive(Clone)]
pub(crate) struct Layout {
    header: Vec<u32>,
    is_volume: bool,
    border: usize,
    texels: usize,
}

impl Layout {
    pub fn new(size: [u32; 3], dimension: Dimension, levels: usize, border: usize) -> Self {
        let header = [&size[..], &[levels as u32]].concat();
        let mut layout = Self { header, is_volume: dimension == Dimension::D3, border, texels: 0 };
        for level in 0..levels {
            let [width, height, layers] = layout.size(level);
            let stride = width + 2 * border;
            layout.header.push((layout.texels + border * (stride + 1)) as u32);
            layout.texels += stride * (height + 2 * border) * layers;
        }
        layout
    }

    #[must_use]
    pub fn with_border(&self) -> Self {
        let dimension = if self.is_volume { Dimension::D3 } else { Dimension::D2Array };
        Self::new(self.size(0).map(|side| side as u32), dimension, self.levels(), 1)
    }

    pub fn header(&self) -> &[u32] {
        &self.header
    }

    /// In a plane, borders included.
    pub fn texels(&self) -> usize {
        self.texels
    }

    pub fn levels(&self) -> usize {
        self.header[LEVELS as usize] as usize
    }

    /// Without the border.
    pub fn size(&self, level: usize) -> [usize; 3] {
        let shrinks = [true, true, self.is_volume];
        [0, 1, 2].map(|axis| (self.header[axis] as usize >> if shrinks[axis] { level } else { 0 }).max(1))
    }

    /// The index of a level's first word.
    pub fn start(&self, level: usize) -> usize {
        let stride = self.size(level)[0] + 2 * self.border;
        self.header[ORIGINS as usize + level] as usize - self.border * (stride + 1)
    }
}
