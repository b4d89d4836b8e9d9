//! Textures whose `Image`s are written out in the scene.

use glam::Vec4;
use half::f16;
use shadeloom_assets::{Bitmap, Texels, check_texture_size, layered_texture};
use shadeloom_frame::Dimension;
use shadeloom_source::{Diagnostic, Result};

use super::TextureData;
use crate::{Files, Resource};

struct Image {
    bitmap: Bitmap,
    has_mipmaps: bool,
    is_raw: bool,
}

impl Files {
    pub(super) fn stored_texture(
        &self,
        texture: &Resource,
        dimension: Dimension,
    ) -> Result<Option<TextureData>> {
        let mut images = Vec::new();
        for value in texture.get("image").into_iter().chain(texture.array("_images")?) {
            images.extend(self.resolve(value)?.map(|image| self.image(&image)).transpose()?);
        }
        let Some(first) = images.first() else { return Ok(None) };
        let shape = |image: &Image| (image.bitmap.size(), matches!(image.bitmap.texels(), Texels::Bytes(_)));
        let (first_shape, is_raw) = (shape(first), first.is_raw);
        let count = images.iter().take_while(|image| shape(image) == first_shape).count();
        // A volume lists the slices of its smaller levels after its own.
        let mipmaps = first.has_mipmaps || count < images.len();
        if count < images.len() && dimension != Dimension::D3 {
            return Err(texture.error("its images differ in size or format").into());
        }
        check_texture_size(&[first_shape.0[0], first_shape.0[1], count as u32])?;
        check_faces(dimension, first_shape.0, count)?;
        let layers = images.into_iter().take(count).map(|image| image.bitmap).collect();
        Ok(Some(TextureData { is_raw, ..layered_texture(dimension, layers, mipmaps).into() }))
    }

    fn image(&self, image: &Resource) -> Result<Image> {
        if let Some(file) = &image.file {
            self.mark_read(file);
            return Ok(Image { bitmap: Bitmap::read(file)?, has_mipmaps: false, is_raw: false });
        }
        let data = image.get("data").ok_or_else(|| image.error("this image has no data"))?.dictionary()?;
        let (size, format) = ([data.count("width", 0)?, data.count("height", 0)?], data.text("format", "")?);
        check_texture_size(&size).map_err(|refusal| refusal.at(image.location.clone()))?;
        let (channels, part_bytes) =
            layout(format).ok_or_else(|| image.unsupported(&format!("an image in the format {format}")))?;
        let texel_bytes = channels * part_bytes;
        let bytes = data.bytes("data")?.get(..size[0] as usize * size[1] as usize * texel_bytes);
        let bytes = bytes.ok_or_else(|| image.error("this image has fewer bytes than its size needs"))?;
        let bitmap = Bitmap::from_fn(size, part_bytes > 1, |x, y| {
            let texel = &bytes[(y as usize * size[0] as usize + x as usize) * texel_bytes..][..texel_bytes];
            let mut color = Vec4::W;
            color
                .as_mut()
                .iter_mut()
                .zip(texel.chunks(part_bytes))
                .for_each(|(part, bytes)| *part = number(bytes));
            match format {
                "Lum8" => Vec4::splat(color.x).with_w(1.0),
                "LumAlpha8" => Vec4::splat(color.x).with_w(color.y),
                _ => color,
            }
        });
        Ok(Image { bitmap, has_mipmaps: data.bool("mipmaps", false)?, is_raw: channels < 3 })
    }
}

pub fn check_faces(dimension: Dimension, [width, height]: [u32; 2], count: usize) -> Result<(), Diagnostic> {
    let fits = match dimension {
        Dimension::Cube => width == height && count == 6,
        Dimension::CubeArray => width == height && count.is_multiple_of(6),
        _ => true,
    };
    let message = || format!("a cube map needs six square faces, not {count} of {width}x{height}");
    if fits { Ok(()) } else { Err(Diagnostic::error("bad-image", message())) }
}

/// Channels, and the bytes of each.
fn layout(format: &str) -> Option<(usize, usize)> {
    let channels = |name: &str| {
        ["R", "RG", "RGB", "RGBA"].iter().position(|known| *known == name).map(|place| place + 1)
    };
    match format {
        "Lum8" | "Red8" => Some((1, 1)),
        "LumAlpha8" | "RedGreen" => Some((2, 1)),
        _ => [("8", 1), ("Half", 2), ("Float", 4)]
            .iter()
            .find_map(|&(ending, bytes)| Some((channels(format.strip_suffix(ending)?)?, bytes))),
    }
}

fn number(bytes: &[u8]) -> f32 {
    match *bytes {
        [a, b, c, d] => f32::from_le_bytes([a, b, c, d]),
        [a, b] => f16::from_le_bytes([a, b]).to_f32(),
        _ => f32::from(bytes[0]) / 255.0,
    }
}
