//! Textured rectangles.

use glam::{BVec2, Vec2, Vec4, vec2};
use shadeloom_frame::{Sampler, Wrap};
use shadeloom_godot_files::{Files, Node, Properties, Sprite};
use shadeloom_source::{Diagnostic, Result};

use super::item::{Area, Maps, Outline, Shape};
use crate::material::{FILTERS, named_sampler};

/// How `TEXTURE` is read, which a node takes from its parent unless it says otherwise.
#[derive(Clone, Copy)]
pub struct Sampling {
    filter: &'static str,
    wrap: Wrap,
}

/// A texture property, read.
pub struct Picture {
    pub sprite: Sprite,
    pub maps: Maps,
}

impl Sampling {
    pub fn of_project(files: &Files) -> Result<Self, Diagnostic> {
        let (settings, prefix) =
            (&files.project().settings, "rendering/textures/canvas_textures/default_texture");
        Ok(Self {
            filter: settings.choice(
                &format!("{prefix}_filter"),
                1,
                &["nearest", "linear", "linear_mipmap", "nearest_mipmap"],
            )?,
            wrap: settings.choice(
                &format!("{prefix}_repeat"),
                0,
                &[Wrap::Clamp, Wrap::Repeat, Wrap::Mirror],
            )?,
        })
    }

    /// With the choices of a node or a `CanvasTexture`.
    pub fn with(self, own: &Properties) -> Result<Self, Diagnostic> {
        let filters = [&[self.filter][..], &FILTERS].concat();
        let wrap = own.choice("texture_repeat", 0, &[self.wrap, Wrap::Clamp, Wrap::Repeat, Wrap::Mirror])?;
        Ok(Self { filter: own.choice("texture_filter", 0, &filters)?, wrap })
    }

    pub fn sampler(self, files: &Files) -> Result<Sampler, Diagnostic> {
        named_sampler(self.filter, self.wrap, files)
    }
}

impl Picture {
    pub fn read(holder: &Properties, key: &str, sampling: Sampling, files: &Files) -> Result<Option<Self>> {
        let Some(sprite) = files.sprite(holder, key)? else { return Ok(None) };
        if sprite.texture.dimension() != shadeloom_frame::Dimension::D2 {
            return Err(holder.get(key).expect("it was just read").mismatch("a 2D texture").into());
        }
        let mut maps = Maps { color: Some(sprite.texture.clone()), ..Maps::default() };
        if let Some(extra) = &sprite.canvas_texture {
            maps.normal = files.texture(extra, "normal_texture")?;
            maps.specular = files.texture(extra, "specular_texture")?;
            let shine =
                extra.color("specular_color", Vec4::ONE)?.with_w(extra.float("specular_shininess", 1.0)?);
            maps.shine = Some(shine).filter(|&shine| shine != Vec4::ONE);
            maps.sampler = Some(sampling.with(extra)?.sampler(files)?);
        }
        Ok(Some(Self { sprite, maps }))
    }

    /// The UVs of a part that is given in texels of the whole texture.
    pub fn uv(&self, texels: Area) -> Area {
        let [width, height, _] = self.sprite.texture.size();
        let whole =
            if self.sprite.region.is_some() { vec2(width as f32, height as f32) } else { self.sprite.size };
        Area::new(texels.corner / whole, texels.size / whole)
    }

    /// Shows the texels `part` at `place`. `None` if all of them are in an atlas texture's margin.
    fn quad(&self, mut place: Area, mut part: Area, mut is_clamped: bool) -> Option<Shape> {
        if let Some([corner, size]) = self.sprite.region {
            let wanted = Area::new(part.corner + corner - self.sprite.offset, part.size);
            let scale = place.size / part.size;
            part = wanted.intersection(Area::new(corner, size));
            place = Area::new(place.corner + (part.corner - wanted.corner) * scale, part.size * scale);
            is_clamped = self.sprite.is_clipped;
        }
        let outline = Outline::Quad { place, uv: self.uv(part), is_clamped, is_tiled: false };
        (part.size.x != 0.0 && part.size.y != 0.0).then(|| Shape {
            outline,
            color: Vec4::ONE,
            maps: self.maps.clone(),
        })
    }
}

fn flips(node: &Node) -> Result<BVec2, Diagnostic> {
    Ok(BVec2::new(node.bool("flip_h", false)?, node.bool("flip_v", false)?))
}

/// The texels that a `Sprite2D` shows of a texture of this size.
pub fn frame(node: &Node, size: Vec2) -> Result<Area, Diagnostic> {
    let sheet = if node.bool("region_enabled", false)? {
        node.vec4("region_rect", Vec4::ZERO)?.into()
    } else {
        Area::sized(size)
    };
    let (across, down, frame) =
        (node.count("hframes", 1)?.max(1), node.count("vframes", 1)?.max(1), node.count("frame", 0)?);
    let size = sheet.size / vec2(across as f32, down as f32);
    Ok(Area::new(sheet.corner + size * vec2((frame % across) as f32, (frame / across) as f32), size))
}

fn centred(node: &Node, picture: &Picture, part: Area) -> Result<Option<Shape>> {
    let corner = node.vec2("offset", Vec2::ZERO)?
        - if node.bool("centered", true)? { 0.5 * part.size } else { Vec2::ZERO };
    let is_clamped = node.bool("region_enabled", false)? && node.bool("region_filter_clip_enabled", false)?;
    Ok(picture.quad(Area::new(corner, part.size).mirrored(flips(node)?), part, is_clamped))
}

pub fn sprite(node: &Node, picture: &Picture) -> Result<Option<Shape>> {
    centred(node, picture, frame(node, picture.sprite.size)?)
}

/// The frame at which the scene was saved.
pub fn animated(node: &Node, sampling: Sampling, files: &Files) -> Result<Option<Shape>> {
    let Some(frames) = files.resource(node, "sprite_frames")? else { return Ok(None) };
    let animations =
        frames.array("animations")?.iter().map(|one| one.dictionary()).collect::<Result<Vec<_>, _>>()?;
    let name = node.text("animation", "default")?;
    let Some(animation) =
        animations.iter().find(|one| one.text("name", "") == Ok(name)).or(animations.first())
    else {
        return Ok(None);
    };
    let Some(frame) = animation.array("frames")?.get(node.count("frame", 0)? as usize) else {
        return Ok(None);
    };
    let holder = frame.dictionary().unwrap_or_else(|_| Properties::default().with("texture", frame.clone()));
    let picture = Picture::read(&holder, "texture", sampling, files)?;
    picture.map_or(Ok(None), |picture| centred(node, &picture, Area::sized(picture.sprite.size)))
}

/// A `TextureRect` or `TextureButton` of this size.
pub fn stretched(node: &Node, picture: &Picture, size: Vec2, default_mode: i64) -> Result<Option<Shape>> {
    let (own, mode) = (picture.sprite.size, node.int("stretch_mode", default_mode)?);
    let (mut place, mut part) = (Area::sized(size), Area::sized(own));
    match mode {
        1 => part.size = size,
        2 | 3 => place.size = own,
        4 | 5 => {
            let width = (own.x * size.y / own.y).trunc();
            place.size = if width > size.x {
                vec2(size.x.trunc(), (own.y * size.x.trunc() / own.x).trunc())
            } else {
                vec2(width, size.y.trunc())
            };
        }
        6 => {
            let seen = size / (size / own).max_element();
            part = Area::new(0.5 * (own - seen), seen);
        }
        _ => {}
    }
    if mode == 3 || mode == 5 {
        place.corner = 0.5 * (size - place.size);
    }
    let mut shape = picture.quad(place.mirrored(flips(node)?), part, mode == 6);
    if let Some(Shape { outline: Outline::Quad { is_tiled, .. }, .. }) = &mut shape {
        *is_tiled = mode == 1;
    }
    Ok(shape)
}
