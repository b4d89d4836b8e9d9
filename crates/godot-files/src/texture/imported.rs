//! Image files, as the settings in their `.import` files turn them into textures.

use std::path::Path;
use std::sync::LazyLock;

use glam::Vec4;
use rayon::prelude::*;
use shadeloom_assets::{Bitmap, check_texture_size, layered_texture};
use shadeloom_frame::{Dimension, srgb};
use shadeloom_source::{Diagnostic, Result};

use super::TextureData;
use crate::{Files, Properties, Resource};

const VRAM_COMPRESSED: i64 = 2;

impl Files {
    /// An image that the user names for a sampler of this dimension. Without an `.import` file it gets
    /// mipmaps, and its layers are those of [`Bitmap::into_layers`].
    pub fn image_file(&self, path: &Path, dimension: Dimension) -> Result<TextureData> {
        let resource =
            Resource { properties: Properties::default().with("mipmaps", true), ..Resource::default() };
        if dimension == Dimension::D2 || self.import_settings(path)?.get("remap/importer").is_some() {
            return self.imported_texture(path, &resource);
        }
        self.mark_read(path);
        let layers = Bitmap::read(path)?.into_layers(dimension).map_err(|fault| fault.in_file(path))?;
        Ok(layered_texture(dimension, layers, true).into())
    }

    /// A `mipmaps` property of `resource` stands in for a missing `.import` file.
    pub(super) fn imported_texture(&self, path: &Path, resource: &Resource) -> Result<TextureData> {
        let import = self.import_settings(path)?;
        self.mark_read(path);
        let svg_scale = import.float("params/svg/scale", import.float("params/base_scale", 1.0)?)?;
        let bitmap = Bitmap::read_scaled(path, svg_scale)?;
        let is_compressed = import.int("params/compress/mode", 0)? == VRAM_COMPRESSED;
        let is_raw = bitmap.is_gray() && !is_compressed;
        let dimension = match import.text("remap/importer", "texture")? {
            "2d_array_texture" => Dimension::D2Array,
            "3d_texture" => Dimension::D3,
            "cubemap_texture" => Dimension::Cube,
            "cubemap_array_texture" => Dimension::CubeArray,
            _ => {
                let mipmaps = import.bool("params/mipmaps/generate", resource.bool("mipmaps", false)?)?;
                let bitmap = processed(bitmap, &import)?;
                return Ok(if import.int("params/compress/normal_map", 0)? == 1 {
                    TextureData {
                        is_raw: is_compressed,
                        ..bitmap.into_normal_map(mipmaps, !is_compressed).into()
                    }
                } else {
                    TextureData { is_raw, ..bitmap.into_texture(mipmaps).into() }
                });
            }
        };
        let mipmaps = import.bool("params/mipmaps/generate", true)?;
        Ok(TextureData { is_raw, ..sliced(&bitmap, dimension, slices(&import, dimension)?, mipmaps)? })
    }
}

/// An image file's bytes, held in a model.
pub fn encoded_texture(resource: &Resource) -> Result<TextureData> {
    let bitmap = Bitmap::decode(resource.bytes("data")?, Path::new(resource.text("name", "")?), 1.0)?;
    Ok(processed(bitmap, &Properties::default())?.into_texture(true).into())
}

fn slices(import: &Properties, dimension: Dimension) -> Result<[u32; 2], Diagnostic> {
    if matches!(dimension, Dimension::D2Array | Dimension::D3) {
        return Ok([
            import.count("params/slices/horizontal", 8)?,
            import.count("params/slices/vertical", 8)?,
        ]);
    }
    let mut slices: [u32; 2] =
        import.choice("params/slices/arrangement", 0, &[[1, 6], [2, 3], [3, 2], [6, 1]])?;
    let axis = import.choice("params/slices/layout", 1, &[0, 1])?;
    slices[axis] = slices[axis].saturating_mul(import.count("params/slices/amount", 1)?);
    Ok(slices)
}

fn sliced(
    bitmap: &Bitmap,
    dimension: Dimension,
    [across, down]: [u32; 2],
    mipmaps: bool,
) -> Result<TextureData, Diagnostic> {
    let size = [bitmap.size()[0] / across.max(1), bitmap.size()[1] / down.max(1)];
    let count = across.saturating_mul(down);
    check_texture_size(&[size[0], size[1], count])?;
    super::stored::check_faces(dimension, size, count as usize)?;
    let slice = |place: u32| bitmap.region([place % across * size[0], place / across * size[1]], size);
    Ok(layered_texture(dimension, (0..count).map(slice).collect(), mipmaps).into())
}

fn processed(mut bitmap: Bitmap, import: &Properties) -> Result<Bitmap, Diagnostic> {
    let is_on = |name: &str, default| import.bool(&format!("params/process/{name}"), default);
    let (limit, longest) =
        (import.count("params/process/size_limit", 0)?, bitmap.size()[0].max(bitmap.size()[1]));
    if (1..longest).contains(&limit) {
        let size = bitmap.size().map(|side| (side * limit / longest).max(1));
        bitmap = bitmap.resized(size);
    }
    if is_on("hdr_as_srgb", false)? && bitmap.bytes_mut().is_none() {
        bitmap.recolor(|color| color.truncate().map(srgb::to_linear).extend(color.w));
    }
    remap_channels(&mut bitmap, import)?;
    let width = bitmap.size()[0] as usize;
    if let Some(texels) = bitmap.bytes_mut() {
        if is_on("fix_alpha_border", true)? {
            bleed_into_clear_texels(texels, width);
        }
        if is_on("premult_alpha", false)? {
            let scaled = |part: u8, alpha: u8| ((u16::from(part) * u16::from(alpha) + 255) >> 8) as u8;
            texels.iter_mut().for_each(|texel| {
                *texel = [0, 1, 2, 3].map(|it| scaled(texel[it], if it < 3 { texel[3] } else { 255 }))
            });
        }
    }
    if is_on("normal_map_invert_y", false)? {
        bitmap.recolor(|color| color.with_y(1.0 - color.y));
    }
    if is_on("hdr_clamp_exposure", false)? {
        let soften =
            |part: f32| if part > 4096.0 { 4096.0 + (part - 4096.0) / (part / 16384.0 + 0.75) } else { part };
        bitmap.recolor(|color| color.map(soften));
    }
    Ok(bitmap)
}

/// Each channel comes from a channel (0 to 3), its inverse (4 to 7), nothing (8), zero (9) or one (10).
fn remap_channels(bitmap: &mut Bitmap, import: &Properties) -> Result<(), Diagnostic> {
    let mut sources = [0, 1, 2, 3];
    for (source, name) in sources.iter_mut().zip(["red", "green", "blue", "alpha"]) {
        *source = import.count(&format!("params/process/channel_remap/{name}"), *source)?;
    }
    if sources != [0, 1, 2, 3] {
        bitmap.recolor(|color| {
            Vec4::from(std::array::from_fn(|channel| match sources[channel] as usize {
                source @ 0..4 => color[source],
                source @ 4..8 => 1.0 - color[source - 4],
                8 => f32::from(channel == 3),
                source => f32::from(source > 9),
            }))
        });
    }
    Ok(())
}

/// Gives each nearly clear texel the colour of the nearest solid one, so that filtering shows no dark rim.
fn bleed_into_clear_texels(texels: &mut [[u8; 4]], width: usize) {
    const REACH: usize = 4;
    static NEAREST_FIRST: LazyLock<Vec<(isize, isize)>> = LazyLock::new(|| {
        let steps = || -(REACH as isize)..=REACH as isize;
        let mut steps: Vec<_> = steps().flat_map(|y| steps().map(move |x| (x, y))).collect();
        steps.sort_by_key(|(x, y)| x * x + y * y);
        steps
    });
    let is_solid = |texel: &[u8; 4]| texel[3] >= 20;
    if texels.iter().all(is_solid) {
        return;
    }
    let original = texels.to_vec();
    let rows: Vec<_> = original.chunks(width).collect();
    texels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        let mut has_solid = vec![false; width];
        for near in &rows[y.saturating_sub(REACH)..rows.len().min(y + REACH + 1)] {
            has_solid.iter_mut().zip(*near).for_each(|(has, texel)| *has |= is_solid(texel));
        }
        for (x, texel) in row.iter_mut().enumerate().filter(|(_, texel)| !is_solid(texel)) {
            if has_solid[x.saturating_sub(REACH)..width.min(x + REACH + 1)].contains(&true) {
                let at = |&(dx, dy): &(isize, isize)| {
                    rows.get(y.wrapping_add_signed(dy))?.get(x.wrapping_add_signed(dx))
                };
                let solid = NEAREST_FIRST.iter().filter_map(at).find(|near| is_solid(near));
                solid.into_iter().for_each(|solid| texel[..3].copy_from_slice(&solid[..3]));
            }
        }
    });
}
