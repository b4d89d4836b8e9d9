use std::sync::atomic::{AtomicU64, Ordering};

use shadeloom_ir::Dimension;
use shadeloom_source::Limit;

pub const TEXTURE_SIDE: Limit = Limit::new("pixels along a side of a picture or texture", 16384);
pub const TEXTURE_TEXELS: Limit = Limit::new("pixels in a picture or texture", 1 << 27);

/// Tells one mesh, texture, target or pipeline from all others in the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u64);

impl Id {
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Format {
    #[default]
    Rgba8,
    Rgba16Float,
    Rgba32Float,
    /// Reads as (r, 0, 0, 1).
    R32Float,
    /// Targets only: a 32-bit float, which reads as (depth, 0, 0, 1).
    Depth,
    /// As `Depth`, with 8 bits of stencil.
    DepthStencil,
}

impl Format {
    /// Bytes of a texel, stencil aside.
    pub fn texel_bytes(self) -> usize {
        match self {
            Self::Rgba16Float => 8,
            Self::Rgba32Float => 16,
            Self::Rgba8 | Self::R32Float | Self::Depth | Self::DepthStencil => 4,
        }
    }

    pub fn is_depth(self) -> bool {
        matches!(self, Self::Depth | Self::DepthStencil)
    }
}

/// Texels that come from a file or a generator. It never changes, so renderers cache it by its [`Id`].
#[derive(Clone)]
pub struct Texture {
    id: Id,
    dimension: Dimension,
    size: [u32; 3],
    format: Format,
    levels: Vec<Vec<u8>>,
}

impl Texture {
    /// `size` is width, height, and depth or layers. A cube has six layers: +X, -X, +Y, -Y, +Z, -Z.
    /// Each level holds its layers one after another, with no padding.
    ///
    /// # Panics
    /// If there is no level, a side is zero, or a level has the wrong length.
    pub fn new(dimension: Dimension, size: [u32; 3], format: Format, levels: Vec<Vec<u8>>) -> Self {
        let texture = Self { id: Id::unique(), dimension, size, format, levels };
        assert!(!texture.levels.is_empty() && !size.contains(&0), "a texture has texels");
        for (level, bytes) in texture.levels.iter().enumerate() {
            let texels: usize = texture.level_size(level).iter().map(|&side| side as usize).product();
            assert_eq!(bytes.len(), texels * format.texel_bytes(), "bytes in level {level}");
        }
        texture
    }

    /// One texel in each layer.
    pub fn solid(dimension: Dimension, color: [u8; 4]) -> Self {
        let layers = if matches!(dimension, Dimension::Cube | Dimension::CubeArray) { 6 } else { 1 };
        Self::new(dimension, [1, 1, layers], Format::Rgba8, vec![color.repeat(layers as usize)])
    }

    pub fn id(&self) -> Id {
        self.id
    }

    pub fn dimension(&self) -> Dimension {
        self.dimension
    }

    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn levels(&self) -> &[Vec<u8>] {
        &self.levels
    }

    pub fn level_size(&self, level: usize) -> [u32; 3] {
        let [width, height, depth] = self.size.map(|side| (side >> level).max(1));
        [width, height, if self.dimension == Dimension::D3 { depth } else { self.size[2] }]
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "Texture({:?} {:?} {:?}, {} levels)",
            self.dimension,
            self.size,
            self.format,
            self.levels.len()
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Clamp,
    Repeat,
    Mirror,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub filter: Filter,
    /// Between levels. `None` reads level 0 only.
    pub mipmaps: Option<Filter>,
    pub wrap: Wrap,
    /// The most taps along the stretched direction; 1 is off.
    pub anisotropy: u8,
    /// Whether `Rgba8` colours are turned from sRGB to linear before they are filtered.
    pub srgb: bool,
}

impl Sampler {
    pub const NEAREST: Self = Self { filter: Filter::Nearest, ..Self::LINEAR };
    pub const LINEAR: Self =
        Self { filter: Filter::Linear, mipmaps: None, wrap: Wrap::Clamp, anisotropy: 1, srgb: false };
    pub const TRILINEAR: Self = Self { mipmaps: Some(Filter::Linear), ..Self::LINEAR };
}
