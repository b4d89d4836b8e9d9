//! Image files. The content settles the format, since endings are often wrong.

use std::fmt::Display;
use std::io::Cursor;
use std::path::Path;

use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use resvg::{tiny_skia, usvg};
use shadeloom_source::{Diagnostic, SCENE_BYTES, read_bytes};

use super::{Bitmap, Texels, check_texture_size};

impl Bitmap {
    /// Reads PNG, JPEG, WebP, GIF, BMP, TGA and SVG as bytes, and EXR and HDR as floats.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        Self::read_scaled(path, 1.0)
    }

    /// As [`read`](Self::read), drawing an SVG at this many pixels to its unit.
    pub fn read_scaled(path: &Path, svg_scale: f32) -> Result<Self, Diagnostic> {
        Self::decode(&read_bytes(path, SCENE_BYTES)?, path, svg_scale).map_err(|fault| fault.in_file(path))
    }

    /// `name` is for messages, and tells a TGA file, which has no signature.
    pub fn decode(bytes: &[u8], name: &Path, svg_scale: f32) -> Result<Self, Diagnostic> {
        let broken = |cause: &dyn Display| {
            Diagnostic::error("bad-image", format!("cannot read the image {}: {cause}", name.display()))
        };
        let is_tga = ImageFormat::from_path(name).is_ok_and(|format| format == ImageFormat::Tga);
        match image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled) {
            Some(format) => raster(bytes, format, &broken),
            None if is_tga => raster(bytes, ImageFormat::Tga, &broken),
            None if is_markup(bytes) => vector(bytes, svg_scale, &broken),
            None if bytes.starts_with(b"version https://git-lfs") => Err(broken(&"it is a Git LFS pointer")),
            None => Err(broken(&"it is not PNG, JPEG, WebP, GIF, BMP, TGA, SVG, EXR or HDR")),
        }
    }
}

type Broken<'a> = &'a dyn Fn(&dyn Display) -> Diagnostic;

fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

fn is_markup(bytes: &[u8]) -> bool {
    without_bom(bytes).trim_ascii_start().starts_with(b"<")
}

fn raster(bytes: &[u8], format: ImageFormat, broken: Broken<'_>) -> Result<Bitmap, Diagnostic> {
    let decoder = ImageReader::with_format(Cursor::new(bytes), format)
        .into_decoder()
        .map_err(|cause| broken(&cause))?;
    let size: [u32; 2] = decoder.dimensions().into();
    check_texture_size(&size)?;
    let image = DynamicImage::from_decoder(decoder).map_err(|cause| broken(&cause))?;
    let is_gray = !image.color().has_color();
    let texels = match image.color() {
        ColorType::Rgb32F | ColorType::Rgba32F => Texels::Floats(quads(image.into_rgba32f().into_raw())),
        _ => Texels::Bytes(quads(image.into_rgba8().into_raw())),
    };
    Ok(Bitmap { is_gray, ..Bitmap::new(size, texels) })
}

fn quads<T: bytemuck::Pod>(parts: Vec<T>) -> Vec<[T; 4]> {
    bytemuck::cast_vec(parts.into_boxed_slice().into_vec())
}

fn vector(bytes: &[u8], scale: f32, broken: Broken<'_>) -> Result<Bitmap, Diagnostic> {
    let mut resolvers = usvg::Resolvers::default();
    // A picture must not pull in other files.
    resolvers.image_href.resolve_string = Box::new(|_, _, _| None);
    let text = String::from_utf8_lossy(without_bom(bytes));
    let tree = usvg::Tree::from_str(text.trim_start(), &usvg::Options::default(), &resolvers);
    let tree = tree.map_err(|cause| broken(&cause))?;
    let units = [tree.size().width(), tree.size().height()];
    let size = units.map(|side| ((side * scale).round() as u32).max(1));
    check_texture_size(&size)?;
    let mut canvas = tiny_skia::Pixmap::new(size[0], size[1]).ok_or_else(|| broken(&"it is too large"))?;
    let fit = tiny_skia::Transform::from_scale(size[0] as f32 / units[0], size[1] as f32 / units[1]);
    resvg::render(&tree, fit, &mut canvas.as_mut());
    let straight = canvas.pixels().iter().map(tiny_skia::PremultipliedColorU8::demultiply);
    Ok(Bitmap::new(
        size,
        Texels::Bytes(straight.map(|c| [c.red(), c.green(), c.blue(), c.alpha()]).collect()),
    ))
}
