use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageFormat, Rgba32FImage, RgbaImage};
use shadeloom_frame::{self as frame, Format, srgb};
use shadeloom_source::Result;

use super::Outputs;
use super::file::unwritable;
use super::png::write_png;
use crate::Picture;
use crate::engine::ending;

pub const STILL_ENDINGS: [&str; 5] = ["png", "exr", "jpg", "jpeg", "webp"];

pub fn save_still(outputs: &Outputs, path: &Path, picture: &Picture) -> Result<()> {
    let [width, height] = picture.size();
    let levels = || {
        DynamicImage::from(
            RgbaImage::from_raw(width, height, picture.rgba8().into()).expect("four bytes a pixel"),
        )
    };
    let (image, format) = match ending(path).as_str() {
        "png" => return save_png(outputs, path, picture.size(), &picture.rgba8()),
        "exr" => (linear_premultiplied(picture).into(), ImageFormat::OpenExr),
        "jpg" | "jpeg" => (levels().into_rgb8().into(), ImageFormat::Jpeg),
        "webp" => (levels(), ImageFormat::WebP),
        _ => return Err(unwritable(path, "a picture's name ends in .png, .exr, .jpg or .webp").into()),
    };
    save_image(outputs, path, &image, format)
}

/// As [`save_still`], without a copy of the pixels for a PNG.
pub fn save_lent(outputs: &Outputs, path: &Path, picture: frame::Picture<'_>) -> Result<()> {
    if ending(path) == "png" && picture.format == Format::Rgba8 {
        return save_png(outputs, path, picture.size, picture.bytes);
    }
    save_still(outputs, path, &picture.into())
}

fn save_png(outputs: &Outputs, path: &Path, size: [u32; 2], rgba8: &[u8]) -> Result<()> {
    let output = outputs.create(path)?;
    write_png(output.file(), size, png::ColorType::Rgba, png::BitDepth::Eight, rgba8)
        .map_err(|cause| output.fault(cause))?;
    output.finish()
}

pub fn save_image(outputs: &Outputs, path: &Path, image: &DynamicImage, format: ImageFormat) -> Result<()> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).map_err(|cause| unwritable(path, cause))?;
    outputs.write(path, bytes.get_ref())
}

/// As EXR's readers expect.
fn linear_premultiplied(picture: &Picture) -> Rgba32FImage {
    let mut floats = picture.floats();
    for [r, g, b, alpha] in floats.as_chunks_mut().0 {
        [*r, *g, *b] = [*r, *g, *b].map(|value| srgb::to_linear(value) * *alpha);
    }
    Rgba32FImage::from_raw(picture.size()[0], picture.size()[1], floats).expect("four floats a pixel")
}
