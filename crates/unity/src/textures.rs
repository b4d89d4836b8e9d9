//! What a program's textures show, and how they are sampled.

use std::path::Path;
use std::sync::Arc;

use glam::Vec4;
use rustc_hash::FxHashMap;
use shadeloom_assets::{Bitmap, layered_texture};
use shadeloom_frame::{Dimension, Filter, Sampler, Texture, Wrap};
use shadeloom_source::Diagnostic;

use crate::shaderlab::{Property, PropertyKind};
use crate::sky;

pub const SHADOWS: &str = "_ShadowMapTexture";
pub const CAMERA_DEPTH: &str = "_CameraDepthTexture";
pub const MAIN: &str = "_MainTex";

/// Unity's import settings for a new image.
pub const IMPORTED: Sampler =
    Sampler { mipmaps: Some(Filter::Nearest), wrap: Wrap::Repeat, ..Sampler::LINEAR };

#[derive(Default)]
pub struct Textures {
    images: FxHashMap<String, Arc<Texture>>,
    defaults: FxHashMap<([u8; 4], Dimension), Arc<Texture>>,
}

impl Textures {
    /// Reads the image for the texture `name`, which `property` declares if any does.
    pub fn load(
        &mut self,
        name: &str,
        path: &Path,
        dimension: Dimension,
        property: Option<&Property>,
    ) -> Result<(), Diagnostic> {
        let mut bitmap = Bitmap::read(path)?;
        if property.is_some_and(is_normal_map) {
            // Unity's importer moves x to alpha, and some shaders read it there.
            bitmap.recolor(|texel| if texel.w == 1.0 { Vec4 { w: texel.x, ..texel } } else { texel });
        }
        let texture = match dimension {
            Dimension::D2 => bitmap.flipped().into_texture(true),
            Dimension::Cube => bitmap.into_cube()?,
            _ => {
                let layers = bitmap.into_layers(dimension).map_err(|fault| fault.in_file(path))?;
                layered_texture(
                    dimension,
                    layers.into_iter().map(Bitmap::flipped).collect(),
                    dimension != Dimension::D3,
                )
            }
        };
        self.images.insert(name.to_owned(), Arc::new(texture));
        Ok(())
    }

    pub fn forget(&mut self, name: &str) {
        self.images.remove(name);
    }

    pub fn image(&self, name: &str) -> Option<&Arc<Texture>> {
        self.images.get(name)
    }

    /// Its image, or else what Unity binds in place of one.
    pub fn get(
        &mut self,
        name: &str,
        dimension: Dimension,
        property: Option<&Property>,
        has_sky: bool,
    ) -> Arc<Texture> {
        if let Some(image) = self.image(name).filter(|image| image.dimension() == dimension) {
            return image.clone();
        }
        let default = match (name, property.map(|property| &property.kind)) {
            ("unity_SpecCube0" | "unity_SpecCube1", _) if has_sky && dimension == Dimension::Cube => {
                return sky::probe();
            }
            ("unity_SpecCube0" | "unity_SpecCube1", _) => "black",
            (SHADOWS | CAMERA_DEPTH, _) => "white",
            (_, Some(PropertyKind::Texture { default, .. })) if dimension == Dimension::D2 => default,
            _ => "gray",
        };
        let color = match default {
            "white" => [255; 4],
            "black" => [0; 4],
            "red" => [255, 0, 0, 0],
            "bump" => [128, 128, 255, 128],
            _ => [128; 4],
        };
        self.defaults
            .entry((color, dimension))
            .or_insert_with(|| Arc::new(Texture::solid(dimension, color)))
            .clone()
    }
}

fn is_normal_map(property: &Property) -> bool {
    property.attribute("Normal").is_some()
        || matches!(&property.kind, PropertyKind::Texture { default, .. } if default == "bump")
}

/// A `SamplerState` whose name spells out its settings, such as `my_point_clampU_repeatV`.
#[derive(Clone, Copy, PartialEq)]
pub struct InlineSampler {
    /// Repeats, unless all axes wrap alike.
    pub sampler: Sampler,
    pub wraps: [Wrap; 3],
}

impl InlineSampler {
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let filters = [
            ("trilinear", Filter::Linear, Filter::Linear),
            ("linear", Filter::Linear, Filter::Nearest),
            ("point", Filter::Nearest, Filter::Nearest),
        ];
        let (_, filter, between_levels) = filters.into_iter().find(|(word, ..)| name.contains(word))?;
        let modes = [("clamp", Wrap::Clamp), ("mirror", Wrap::Mirror), ("repeat", Wrap::Repeat)];
        let named = |axis: &str| {
            modes.iter().find(|(word, _)| name.contains(&format!("{word}{axis}"))).map(|found| found.1)
        };
        let for_all = named("")?;
        let wraps = ["u", "v", "w"].map(|axis| named(axis).unwrap_or(for_all));
        let wrap = if wraps == [for_all; 3] { for_all } else { Wrap::Repeat };
        Some(Self { sampler: Sampler { filter, mipmaps: Some(between_levels), wrap, ..IMPORTED }, wraps })
    }
}
