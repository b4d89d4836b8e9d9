//! Texture resources.

mod curve;
mod gradient;
mod imported;
mod noise;
mod seamless;
mod stored;

use std::sync::Arc;

use glam::{Vec2, Vec4};
use shadeloom_assets::{Bitmap, layered_texture};
use shadeloom_frame::{Dimension, Texture};
use shadeloom_source::{Limit, Result};

pub use gradient::Gradient;

use crate::{Files, Properties, Resource};

const WRAPPERS: Limit = Limit::new("atlas textures within each other", 16);

#[derive(Clone, Debug)]
pub struct TextureData {
    pub texture: Arc<Texture>,
    /// Godot holds it in one or two channels, which `source_color` does not decode.
    pub is_raw: bool,
}

/// A texture as a sprite shows it: perhaps one part of an atlas. Lengths are in texels.
#[derive(Clone, Debug)]
pub struct Sprite {
    pub texture: Arc<Texture>,
    /// What a node takes its size to be, an atlas's margin included.
    pub size: Vec2,
    /// The corner and size of its part of an atlas.
    pub region: Option<[Vec2; 2]>,
    /// Where that part lies within `size`.
    pub offset: Vec2,
    /// Whether filtering is kept from reaching outside the part.
    pub is_clipped: bool,
    /// The `CanvasTexture` that adds maps for 2D lights.
    pub canvas_texture: Option<Arc<Resource>>,
}

impl From<Texture> for TextureData {
    fn from(texture: Texture) -> Self {
        Self { texture: Arc::new(texture), is_raw: false }
    }
}

impl Files {
    /// The texture that a property holds. For an `AtlasTexture` it is the whole atlas, as shaders see it.
    pub fn texture(&self, properties: &Properties, key: &str) -> Result<Option<Arc<Texture>>> {
        Ok(self.sprite(properties, key)?.map(|sprite| sprite.texture))
    }

    pub fn texture_data(&self, resource: &Arc<Resource>) -> Result<Option<TextureData>> {
        self.unwrapped(resource)?.last().map_or(Ok(None), |innermost| self.plain_texture(innermost))
    }

    pub fn sprite(&self, properties: &Properties, key: &str) -> Result<Option<Sprite>> {
        let Some(resource) = self.resource(properties, key)? else { return Ok(None) };
        let Some(TextureData { texture, .. }) = self.texture_data(&resource)? else { return Ok(None) };
        let size = Vec2::new(texture.size()[0] as f32, texture.size()[1] as f32);
        let mut sprite = Sprite {
            texture,
            size,
            region: None,
            offset: Vec2::ZERO,
            is_clipped: false,
            canvas_texture: None,
        };
        for wrapper in self.unwrapped(&resource)?.into_iter().rev() {
            match &*wrapper.class {
                "PlaceholderTexture2D" => sprite.size = wrapper.vec2("size", Vec2::ONE)?,
                "CanvasTexture" => sprite.canvas_texture = Some(wrapper),
                "AtlasTexture" => sprite.crop(&wrapper)?,
                _ => {}
            }
        }
        Ok(Some(sprite))
    }

    /// `resource`, the texture that it wraps, and so on inwards.
    fn unwrapped(&self, resource: &Arc<Resource>) -> Result<Vec<Arc<Resource>>> {
        let (mut chain, mut next) = (Vec::new(), Some(resource.clone()));
        while let Some(outer) = next {
            WRAPPERS.check(chain.len()).map_err(|refusal| refusal.at(resource.location.clone()))?;
            next = match &*outer.class {
                "AtlasTexture" => self.resource(&outer, "atlas")?,
                "CanvasTexture" => self.resource(&outer, "diffuse_texture")?,
                // One that was made unique names the imported copy of its image.
                class if class.starts_with("Compressed") => self.resource(&outer, "load_path")?,
                _ => None,
            };
            chain.push(outer);
        }
        Ok(chain)
    }

    fn plain_texture(&self, resource: &Resource) -> Result<Option<TextureData>> {
        if let Some(known) = resource.texture.get() {
            return Ok(Some(known.clone()));
        }
        let made = self.make_texture(resource).map_err(|error| resource.locate(error))?;
        Ok(made.map(|made| resource.texture.get_or_init(|| made).clone()))
    }

    fn make_texture(&self, resource: &Resource) -> Result<Option<TextureData>> {
        let flat = |bitmap: Option<Bitmap>| bitmap.map(|bitmap| bitmap.into_texture(false).into());
        Ok(match (&*resource.class, &resource.file) {
            ("CompressedTexture2D", Some(file)) => Some(self.imported_texture(file, resource)?),
            ("EncodedTexture", _) => Some(imported::encoded_texture(resource)?),
            ("NoiseTexture2D" | "NoiseTexture3D", _) => self.noise_texture(resource)?,
            ("GradientTexture1D" | "GradientTexture2D", _) => flat(self.gradient_bitmap(resource)?),
            ("CurveTexture" | "CurveXYZTexture", _) => flat(Some(self.curve_bitmap(resource)?)),
            ("ImageTexture", _) => self.stored_texture(resource, Dimension::D2)?,
            ("ImageTexture3D", _) => self.stored_texture(resource, Dimension::D3)?,
            ("Texture2DArray", _) => self.stored_texture(resource, Dimension::D2Array)?,
            ("Cubemap", _) => self.stored_texture(resource, Dimension::Cube)?,
            ("CubemapArray", _) => self.stored_texture(resource, Dimension::CubeArray)?,
            ("PlaceholderTexture2D", _) => Some(placeholder(Dimension::D2, 1)),
            ("PlaceholderTexture3D", _) => Some(placeholder(Dimension::D3, 4)),
            ("PlaceholderTexture2DArray", _) => Some(placeholder(Dimension::D2Array, 1)),
            ("PlaceholderCubemap", _) => Some(placeholder(Dimension::Cube, 6)),
            ("PlaceholderCubemapArray", _) => Some(placeholder(Dimension::CubeArray, 6)),
            ("CanvasTexture", _) => Some(Texture::solid(Dimension::D2, [255; 4]).into()),
            ("AtlasTexture" | "CompressedTexture2D", _) => None,
            (class, _) if class.contains("Texture") => {
                return Err(resource.unsupported(&format!("a {class}")).into());
            }
            (class, _) => return Err(resource.error(format!("expected a texture, found a {class}")).into()),
        })
    }
}

impl Sprite {
    fn crop(&mut self, atlas: &Resource) -> Result<()> {
        let rectangle =
            |key| atlas.vec4(key, Vec4::ZERO).map(|it| [Vec2::new(it.x, it.y), Vec2::new(it.z, it.w)]);
        let ([corner, size], [offset, margin]) = (rectangle("region")?, rectangle("margin")?);
        let size = Vec2::select(size.floor().cmpeq(Vec2::ZERO), self.size, size.floor());
        let within = self.region.map_or(Vec2::ZERO, |[corner, _]| corner - self.offset);
        (self.region, self.size, self.offset) = (Some([within + corner, size]), size + margin, offset);
        self.is_clipped = atlas.bool("filter_clip", false)?;
        Ok(())
    }
}

/// Godot's magenta and black squares.
fn placeholder(dimension: Dimension, layers: u32) -> TextureData {
    let layer = |layer: u32| {
        let shift = if dimension == Dimension::D3 { layer } else { 0 };
        Bitmap::from_fn([4; 2], false, |x, y| {
            Vec4::W + Vec4::new(1.0, 0.0, 1.0, 0.0) * ((x + y + shift + 1) % 2) as f32
        })
    };
    layered_texture(dimension, (0..layers).map(layer).collect(), false).into()
}
