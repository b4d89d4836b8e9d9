use std::borrow::Cow;
use std::path::Path;

use rayon::prelude::*;
use shadeloom_frame::{self as frame, Format, srgb};
use shadeloom_source::Result;

use crate::output::{self, Outputs};

/// sRGB pixels with straight alpha, top row first, as `Rgba8` or `Rgba32Float`.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    size: [u32; 2],
    format: Format,
    bytes: Vec<u8>,
}

impl From<frame::Picture<'_>> for Picture {
    fn from(lent: frame::Picture<'_>) -> Self {
        Self { size: lent.size, format: lent.format, bytes: lent.bytes.to_vec() }
    }
}

impl Picture {
    pub(crate) fn from_rgba8(size: [u32; 2], bytes: Vec<u8>) -> Self {
        Self { size, format: Format::Rgba8, bytes }
    }

    pub(crate) fn lend(&self) -> frame::Picture<'_> {
        frame::Picture { size: self.size, format: self.format, bytes: &self.bytes }
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Four bytes a pixel.
    pub fn rgba8(&self) -> Cow<'_, [u8]> {
        match self.format {
            Format::Rgba8 => Cow::Borrowed(&self.bytes),
            _ => self.floats().into_iter().map(to_level).collect(),
        }
    }

    /// Four floats a pixel. They can pass 0..1 only if the picture was drawn as `Rgba32Float`.
    pub fn floats(&self) -> Vec<f32> {
        match self.format {
            Format::Rgba8 => self.bytes.iter().map(|&level| f32::from(level) / 255.0).collect(),
            _ => bytemuck::pod_collect_to_vec(&self.bytes),
        }
    }

    /// Red, green, blue and alpha, counting from the top left.
    ///
    /// # Panics
    /// If the pixel is outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        assert!(x < self.size[0] && y < self.size[1], "pixel {x},{y} is outside the picture");
        texel(self.lend(), x as usize, y as usize).map(to_level)
    }

    /// Writes a PNG, EXR, JPEG or WebP file, by the ending. The file appears whole or not at all.
    pub fn save(&self, path: &Path) -> Result<()> {
        output::save_still(&Outputs::default(), path, self)
    }

    /// The mean, in linear light, of each square of `factor` pixels a side.
    pub(crate) fn reduced(large: frame::Picture<'_>, factor: u32) -> Self {
        let (size, factor) = (large.size.map(|side| side / factor), factor as usize);
        let decoded: [f32; 256] = std::array::from_fn(|level| srgb::to_linear(level as f32 / 255.0));
        let to_linear = |value| {
            if large.format == Format::Rgba8 {
                decoded[usize::from(to_level(value))]
            } else {
                srgb::to_linear(value)
            }
        };
        let mean = |x: usize, y: usize| {
            let mut sum = [0.0f32; 4];
            for sample in 0..factor * factor {
                let [r, g, b, a] = texel(large, x * factor + sample % factor, y * factor + sample / factor);
                let weighted = [to_linear(r) * a, to_linear(g) * a, to_linear(b) * a, a];
                sum = std::array::from_fn(|channel| sum[channel] + weighted[channel]);
            }
            let [r, g, b] = [0, 1, 2]
                .map(|channel| if sum[3] == 0.0 { 0.0 } else { srgb::from_linear(sum[channel] / sum[3]) });
            [r, g, b, sum[3] / (factor * factor) as f32]
        };
        let pixel_bytes = large.format.texel_bytes();
        let mut bytes = vec![0; size[0] as usize * size[1] as usize * pixel_bytes];
        bytes.par_chunks_mut(size[0] as usize * pixel_bytes).enumerate().for_each(|(y, row)| {
            for (x, pixel) in row.chunks_exact_mut(pixel_bytes).enumerate() {
                match large.format {
                    Format::Rgba8 => pixel.copy_from_slice(&mean(x, y).map(to_level)),
                    _ => pixel.copy_from_slice(bytemuck::bytes_of(&mean(x, y))),
                }
            }
        });
        Self { size, format: large.format, bytes }
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({}x{} {:?})", self.size[0], self.size[1], self.format)
    }
}

fn to_level(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

fn texel(picture: frame::Picture<'_>, x: usize, y: usize) -> [f32; 4] {
    let length = picture.format.texel_bytes();
    let bytes = &picture.bytes[(y * picture.size[0] as usize + x) * length..][..length];
    match picture.format {
        Format::Rgba8 => std::array::from_fn(|channel| f32::from(bytes[channel]) / 255.0),
        _ => bytemuck::pod_read_unaligned(bytes),
    }
}
