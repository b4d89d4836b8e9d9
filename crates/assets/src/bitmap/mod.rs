//! Pictures in memory, on their way to being textures.

mod decode;
mod layers;
mod mipmaps;
mod test_picture;

use glam::Vec4;
use image::imageops::{self, FilterType};
use image::{ImageBuffer, Pixel, Rgba};
use shadeloom_frame::{Dimension, TEXTURE_SIDE, TEXTURE_TEXELS, Texture};
use shadeloom_source::Diagnostic;

pub use layers::cube_direction;
pub use mipmaps::layered_texture;

/// Top row first, with straight alpha.
#[derive(Clone, Debug, PartialEq)]
pub struct Bitmap {
    size: [u32; 2],
    texels: Texels,
    is_gray: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Texels {
    Bytes(Vec<[u8; 4]>),
    Floats(Vec<[f32; 4]>),
}

/// Refuses a size that is empty or past the limits. Call it before making the texels.
pub fn check_texture_size(sides: &[u32]) -> Result<(), Diagnostic> {
    if sides.contains(&0) {
        return Err(Diagnostic::error("bad-image", "a texture needs at least one pixel each way"));
    }
    sides.iter().try_for_each(|&side| TEXTURE_SIDE.check(side))?;
    TEXTURE_TEXELS.check(sides.iter().map(|&side| u64::from(side)).product::<u64>())
}

impl Bitmap {
    /// # Panics
    /// Unless there is one texel for each pixel of `size`.
    pub fn new(size: [u32; 2], texels: Texels) -> Self {
        let count = match &texels {
            Texels::Bytes(texels) => texels.len(),
            Texels::Floats(texels) => texels.len(),
        };
        assert_eq!(count, size[0] as usize * size[1] as usize, "texels in a bitmap");
        Self { size, texels, is_gray: false }
    }

    /// From the colour at each column and row: kept as floats, or else rounded to bytes.
    pub fn from_fn(size: [u32; 2], as_floats: bool, color: impl Fn(u32, u32) -> Vec4) -> Self {
        let colors = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y))).map(|(x, y)| color(x, y));
        let texels = if as_floats {
            Texels::Floats(colors.map(Into::into).collect())
        } else {
            Texels::Bytes(colors.map(|color| color.to_array().map(to_byte)).collect())
        };
        Self::new(size, texels)
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn texels(&self) -> &Texels {
        &self.texels
    }

    /// Whether it has just been read from a file that has one channel for its colour.
    pub fn is_gray(&self) -> bool {
        self.is_gray
    }

    /// `None` for a bitmap of floats.
    pub fn bytes_mut(&mut self) -> Option<&mut [[u8; 4]]> {
        match &mut self.texels {
            Texels::Bytes(texels) => Some(texels),
            Texels::Floats(_) => None,
        }
    }

    /// Passes every colour through `change`, bytes as 0 to 1.
    pub fn recolor(&mut self, change: impl Fn(Vec4) -> Vec4) {
        match &mut self.texels {
            Texels::Bytes(texels) => texels.iter_mut().for_each(|texel| {
                *texel = change(Vec4::from(texel.map(f32::from)) / 255.0).to_array().map(to_byte);
            }),
            Texels::Floats(texels) => {
                texels.iter_mut().for_each(|texel| *texel = change((*texel).into()).into())
            }
        }
    }

    /// Bottom row first, as OpenGL and Unity hold images.
    #[must_use]
    pub fn flipped(self) -> Self {
        self.rows_of(0, self.size[0], (0..self.size[1]).rev())
    }

    /// A part that lies inside it.
    #[must_use]
    pub fn region(&self, corner: [u32; 2], size: [u32; 2]) -> Self {
        self.rows_of(corner[0], size[0], corner[1]..corner[1] + size[1])
    }

    fn rows_of(&self, left: u32, width: u32, rows: impl ExactSizeIterator<Item = u32>) -> Self {
        let size = [width, rows.len() as u32];
        let starts = rows.map(|row| row as usize * self.size[0] as usize + left as usize);
        let spans = starts.map(|start| start..start + width as usize);
        let texels = match &self.texels {
            Texels::Bytes(texels) => {
                Texels::Bytes(spans.map(|span| &texels[span]).collect::<Vec<_>>().concat())
            }
            Texels::Floats(texels) => {
                Texels::Floats(spans.map(|span| &texels[span]).collect::<Vec<_>>().concat())
            }
        };
        Self::new(size, texels)
    }

    /// With a cubic filter.
    #[must_use]
    pub fn resized(self, size: [u32; 2]) -> Self {
        let texels = match self.texels {
            Texels::Bytes(texels) => Texels::Bytes(resample(texels, self.size, size)),
            Texels::Floats(texels) => {
                // The filter clamps floats to 1.
                let peak = texels.as_flattened().iter().fold(1.0f32, |peak, &part| peak.max(part));
                let scaled = texels.iter().map(|texel| texel.map(|part| part / peak)).collect();
                Texels::Floats(
                    resample(scaled, self.size, size).iter().map(|t| t.map(|part| part * peak)).collect(),
                )
            }
        };
        Self::new(size, texels)
    }

    /// Each mipmap holds the rounded means of 2x2 stored values.
    pub fn into_texture(self, mipmaps: bool) -> Texture {
        layered_texture(Dimension::D2, vec![self], mipmaps)
    }
}

fn resample<T: image::Primitive + bytemuck::Pod>(
    texels: Vec<[T; 4]>,
    from: [u32; 2],
    to: [u32; 2],
) -> Vec<[T; 4]>
where
    Rgba<T>: Pixel<Subpixel = T>,
{
    let whole = ImageBuffer::<Rgba<T>, _>::from_raw(from[0], from[1], texels.into_flattened());
    let resized = imageops::resize(&whole.expect("a bitmap is whole"), to[0], to[1], FilterType::CatmullRom);
    resized.as_chunks().0.to_vec()
}

fn to_byte(part: f32) -> u8 {
    (part * 255.0 + 0.5) as u8
}
