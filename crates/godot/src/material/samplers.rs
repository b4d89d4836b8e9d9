//! A material's textures, and the ways of sampling that its hints ask for.

use std::path::Path;
use std::sync::Arc;

use shadeloom_frame::{Dimension, Filter, Format, Sampler, Texture, Wrap};
use shadeloom_godot_files::{Files, TextureData, Value, Variant};
use shadeloom_lower::dimension;
use shadeloom_source::{Diagnostic, Limit, Result};

use super::shader::Declared;

pub const SAMPLERS: Limit = Limit::new("samplers in one array", 256);

#[derive(Clone, Debug)]
pub struct TextureSlot {
    pub image: SlotImage,
    pub sampler: Sampler,
}

/// All but the first are the renderer's to fill.
#[derive(Clone, Debug)]
pub enum SlotImage {
    Texture(Arc<Texture>),
    Screen,
    Depth,
    NormalRoughness,
}

/// One colour, in the size of Godot's default textures, which `textureSize` and `texelFetch` can tell.
pub fn blank_texture(dimension: Dimension, color: [u8; 4]) -> Arc<Texture> {
    let depth = match dimension {
        Dimension::Cube | Dimension::CubeArray => 6,
        Dimension::D3 => 4,
        _ => 1,
    };
    Arc::new(Texture::new(dimension, [4, 4, depth], Format::Rgba8, vec![color.repeat(16 * depth as usize)]))
}

/// Godot's texture filters, in the order that it numbers them.
pub const FILTERS: [&str; 6] = [
    "nearest",
    "linear",
    "nearest_mipmap",
    "linear_mipmap",
    "nearest_mipmap_anisotropic",
    "linear_mipmap_anisotropic",
];

pub(super) fn saved_slots(
    declared: &Declared,
    saved: Option<&Value>,
    files: &Files,
) -> Result<Vec<TextureSlot>> {
    let values = match saved {
        Some(Value { variant: Variant::Array(items), .. }) => items,
        _ => saved.map_or(&[][..], std::slice::from_ref),
    };
    let slot = |place: usize| {
        if let Some(image) = declared.rendered_image() {
            return Ok(TextureSlot { image, sampler: sampler(declared, files)? });
        }
        let resource = values.get(place).map(|value| files.resolve(value)).transpose()?.flatten();
        let texture = resource.map(|resource| files.texture_data(&resource)).transpose()?.flatten();
        let slot = texture_slot(declared, texture.unwrap_or_else(|| default_texture(declared)), files);
        Ok(slot.map_err(|fault| fault.at(saved.and_then(|saved| saved.location.clone())))?)
    };
    (0..declared.slot_count()).map(slot).collect()
}

pub(super) fn file_slot(declared: &Declared, path: &Path, files: &Files) -> Result<TextureSlot> {
    Ok(texture_slot(declared, files.image_file(path, declared.dimension())?, files)?)
}

fn texture_slot(declared: &Declared, data: TextureData, files: &Files) -> Result<TextureSlot, Diagnostic> {
    if data.texture.dimension() != declared.dimension() {
        let (name, type_name) = (&declared.parameter.name, &declared.parameter.type_name);
        return Err(Diagnostic::error(
            "bad-property",
            format!("`{name}` is a {type_name}, and this is another kind of texture"),
        ));
    }
    let srgb = !declared.is_2d && !data.is_raw && declared.has("source_color");
    Ok(TextureSlot {
        image: SlotImage::Texture(data.texture),
        sampler: Sampler { srgb, ..sampler(declared, files)? },
    })
}

fn default_texture(declared: &Declared) -> TextureData {
    let color = match declared.flag("hint_") {
        Some("default_black") => [0, 0, 0, 255],
        Some("default_transparent") => [0; 4],
        Some("normal" | "roughness_normal") => [128, 128, 255, 255],
        Some("anisotropy") => [255, 128, 255, 255],
        None if declared.dimension() == Dimension::CubeArray => [0, 0, 0, 255],
        _ => [255; 4],
    };
    TextureData { texture: blank_texture(declared.dimension(), color), is_raw: true }
}

fn sampler(declared: &Declared, files: &Files) -> Result<Sampler, Diagnostic> {
    let filter = declared.flag("filter_").unwrap_or(if declared.is_2d { "linear" } else { "linear_mipmap" });
    let repeats = declared.flag("repeat_").map_or(!declared.is_2d, |repeat| repeat == "enable");
    named_sampler(filter, if repeats { Wrap::Repeat } else { Wrap::Clamp }, files)
}

/// `filter` is spelt as in a hint: `nearest_mipmap_anisotropic`.
pub fn named_sampler(filter: &str, wrap: Wrap, files: &Files) -> Result<Sampler, Diagnostic> {
    let settings = &files.project().settings;
    let is_nearest_level =
        settings.bool("rendering/textures/default_filters/use_nearest_mipmap_filter", false)?;
    let taps = settings.choice(
        "rendering/textures/default_filters/anisotropic_filtering_level",
        2,
        &[1, 2, 4, 8, 16],
    )?;
    let kind = |is_nearest| if is_nearest { Filter::Nearest } else { Filter::Linear };
    Ok(Sampler {
        filter: kind(filter.starts_with("nearest")),
        mipmaps: filter.contains("mipmap").then(|| kind(is_nearest_level)),
        wrap,
        anisotropy: if filter.ends_with("anisotropic") { taps } else { 1 },
        srgb: false,
    })
}

impl Declared {
    fn dimension(&self) -> Dimension {
        self.sampler().map_or(Dimension::D2, |sampler| dimension(sampler.kind))
    }

    pub(super) fn rendered_image(&self) -> Option<SlotImage> {
        match self.flag("hint_")? {
            "screen_texture" => Some(SlotImage::Screen),
            "depth_texture" => Some(SlotImage::Depth),
            "normal_roughness_texture" => Some(SlotImage::NormalRoughness),
            _ => None,
        }
    }
}
