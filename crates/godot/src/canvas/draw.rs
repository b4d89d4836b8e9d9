//! The draw for one shape.

use std::collections::hash_map::Entry;
use std::sync::{Arc, LazyLock};

use glam::{Affine2, Vec2, Vec4};
use rustc_hash::FxHashMap;
use shadeloom_frame::{
    Attribute, Binding, Dimension, Draw, Geometry, Image, Mesh, Sampler, State, Stream, Target, Texture,
    Topology, Wrap,
};
use shadeloom_ir::Detail;
use shadeloom_scene::View;
use shadeloom_source::Result;

use super::item::{Area, Item, Layer, Outline, Shape};
use super::light::Light;
use super::program::{self, Form, Key, Program, Recipe};
use crate::context::Context;
use crate::material::{Material, MaterialId, SlotImage, blank_texture, blend};

static WHITE: LazyLock<Arc<Texture>> = LazyLock::new(|| blank_texture(Dimension::D2, [255; 4]));
static FLAT_NORMAL: LazyLock<Arc<Texture>> =
    LazyLock::new(|| blank_texture(Dimension::D2, [128, 128, 255, 255]));
static UNIT_SQUARE: LazyLock<Arc<Mesh>> = LazyLock::new(|| {
    let corners = |attribute| Stream::new(attribute, Area::UNIT.corners().map(|corner| corner.to_array()));
    let streams = vec![corners(Attribute::Position), corners(Attribute::Uv)];
    Arc::new(Mesh::new(Topology::Triangles, streams, vec![0, 1, 2, 0, 2, 3]).expect("a square is a mesh"))
});

/// What all the draws of a layer share.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub context: &'a Context,
    pub view: &'a View,
    pub layer: &'a Layer,
    /// `None` while the screen texture itself is drawn to.
    pub screen: Option<&'a Target>,
    /// Whether the target stays as opaque as it is.
    pub keeps_alpha: bool,
}

#[derive(Default)]
pub struct Drawer {
    /// Each with its material's revision.
    programs: FxHashMap<(Option<MaterialId>, Recipe), (u32, Program)>,
}

#[derive(Clone, Copy)]
struct Job<'a> {
    stage: Stage<'a>,
    item: &'a Item,
    shape: &'a Shape,
    material: Option<&'a Material>,
}

impl Drawer {
    pub fn draw(&mut self, item: &Item, stage: Stage<'_>, draws: &mut Vec<Draw>) -> Result<()> {
        let material = item.material.map(|id| &stage.context[id]);
        for shape in item.shapes.iter().filter(|_| stage.sees(item)) {
            let job = Job { stage, item, shape, material };
            let recipe = job.recipe()?;
            let geometry = match (&shape.outline, recipe.form) {
                (_, Form::Cover) => Geometry::FullFrame,
                (Outline::Quad { .. }, _) => UNIT_SQUARE.clone().into(),
                (Outline::Mesh(mesh), _) => mesh.clone().into(),
            };
            let program = self.program(job, recipe)?;
            let module = material.map(|material| &**material.module());
            let is_blended = !module.is_some_and(|module| module.has_render_mode("blend_disabled"));
            draws.push(Draw {
                state: State {
                    blend: is_blended.then(|| blend(module)),
                    color_write: [true, true, true, !stage.keeps_alpha],
                    ..State::default()
                },
                uniforms: program.layout.fill(|&key, words| job.write(key, words)),
                textures: job.bindings(),
                scissor: item.clip.map(|clip| stage.pixels(clip)),
                subject: job.is_users().then(|| item.subject.clone()),
                ..Draw::new(program.pipeline.clone(), geometry)
            });
        }
        Ok(())
    }

    fn program(&mut self, job: Job<'_>, recipe: Recipe) -> Result<&Program> {
        let revision = job.material.map_or(0, Material::revision);
        let detail = if job.is_users() { job.stage.context.options.detail } else { Detail::default() };
        let known = match self.programs.entry((job.item.material, recipe)) {
            Entry::Occupied(known) if known.get().0 == revision => known,
            entry => {
                let program = program::build(&entry.key().1, job.material, detail)?;
                entry.insert_entry((revision, program))
            }
        };
        Ok(&known.into_mut().1)
    }
}

impl Job<'_> {
    fn is_users(self) -> bool {
        self.material.is_some_and(Material::is_users)
    }

    fn recipe(self) -> Result<Recipe> {
        let (maps, settings) = (&self.shape.maps, &self.stage.context.files.project().settings);
        let is_moved = self.material.is_some_and(|material| {
            material.module().function_named("vertex").is_some()
                || material.module().has_render_mode("skip_vertex_transform")
        });
        let is_inside = |pixel: Vec2| {
            let share = self.pixel_to_share().transform_point2(pixel * self.stage.view.supersample as f32);
            (share - 0.5).abs().cmple(Vec2::splat(0.500_001)).all()
        };
        Ok(Recipe {
            form: match self.shape.outline {
                Outline::Quad { .. }
                    if !is_moved && self.stage.picture().corners().into_iter().all(is_inside) =>
                {
                    Form::Cover
                }
                Outline::Quad { .. } => Form::Quad,
                Outline::Mesh(_) => Form::Mesh,
            },
            has_color: self.item.color * self.shape.color != Vec4::ONE,
            has_tint: self.stage.layer.tint != Vec4::ONE,
            has_texture: maps.color.is_some(),
            has_normal_map: maps.normal.is_some(),
            has_specular: maps.specular.is_some() || maps.shine.is_some(),
            is_uv_clamped: matches!(self.shape.outline, Outline::Quad { is_clamped: true, .. }),
            snaps_vertices: settings.bool("rendering/2d/snap/snap_2d_vertices_to_pixel", false)?,
            lights: self.item.lights.iter().map(|light| light.form).collect(),
        })
    }

    fn texture_size(self) -> Vec2 {
        self.shape
            .maps
            .color
            .as_ref()
            .map_or(Vec2::ONE, |texture| Vec2::new(texture.size()[0] as f32, texture.size()[1] as f32))
    }

    /// A quad's place and UVs.
    fn areas(self) -> [Area; 2] {
        match self.shape.outline {
            Outline::Quad { place, uv, .. } => [place, uv],
            Outline::Mesh(_) => [Area::UNIT, Area::sized(self.texture_size())],
        }
    }

    /// From drawn pixels to shares of a quad's sides.
    fn pixel_to_share(self) -> Affine2 {
        let enlarged = Affine2::from_scale(Vec2::splat(self.stage.view.supersample as f32));
        (enlarged * self.stage.layer.transform * self.item.transform * onto(self.areas()[0])).inverse()
    }

    fn write(self, key: Key, words: &mut [u32]) {
        let Self { stage, item, shape, material } = self;
        let mut put = |numbers: &[f32]| {
            words.iter_mut().zip(numbers).for_each(|(word, number)| *word = number.to_bits())
        };
        let in_picture = |light: &Light| stage.layer.transform * light.transform;
        match key {
            Key::Material(id) => {
                material.iter().for_each(|material| material.write(id, &item.properties, words))
            }
            Key::Time => put(&[stage.view.time as f32]),
            Key::Color => put((item.color * shape.color).as_ref()),
            Key::Tint => put(stage.layer.tint.as_ref()),
            Key::Model => put(&item.transform.to_cols_array()),
            Key::Canvas => put(&stage.layer.transform.to_cols_array()),
            Key::Size => put(stage.picture().size.as_ref()),
            Key::PixelScale => put(&[1.0 / stage.view.supersample as f32]),
            Key::Place => put(&self.areas()[0].to_array()),
            Key::Region => put(&self.areas()[1].to_array()),
            Key::PixelToUv => put(&(onto(self.areas()[1]) * self.pixel_to_share()).to_cols_array()),
            Key::TexelSize => put(self.texture_size().recip().as_ref()),
            Key::Shine => put(shape.maps.shine.unwrap_or(Vec4::ONE).as_ref()),
            Key::LightColor(light) => put(item.lights[light].color.as_ref()),
            Key::LightPlace(light) => {
                let (light, place) = (&item.lights[light], in_picture(&item.lights[light]));
                let source = if light.form.is_directional {
                    -place.y_axis.normalize_or_zero()
                } else {
                    place.translation
                };
                let scale = if light.form.is_directional {
                    1.0
                } else {
                    0.5 * (stage.layer.transform.x_axis.length() + stage.layer.transform.y_axis.length())
                };
                put(source.extend(light.height * scale).as_ref());
            }
            Key::LightUv(light) => {
                let area = item.lights[light].glow.as_ref().map_or(Area::UNIT, |glow| glow.1);
                put(&(in_picture(&item.lights[light]) * onto(area)).inverse().to_cols_array());
            }
        }
    }

    fn bindings(self) -> Vec<Binding> {
        let (maps, white) = (&self.shape.maps, || Image::Texture(WHITE.clone()));
        let own = self.material.iter().flat_map(|material| material.textures()).map(|slot| {
            let image = match &slot.image {
                SlotImage::Texture(texture) => Image::Texture(texture.clone()),
                _ => self.stage.screen.cloned().map_or_else(white, Image::Target),
            };
            Binding { image, sampler: slot.sampler }
        });
        let mut sampler = maps.sampler.unwrap_or(self.item.sampler);
        if let Outline::Quad { is_tiled: true, .. } = self.shape.outline {
            sampler = Sampler { wrap: Wrap::Repeat, ..sampler };
        }
        let of_item = [
            maps.color.clone(),
            maps.normal.clone().or_else(|| Some(FLAT_NORMAL.clone())),
            maps.specular.clone(),
        ];
        let of_lights = self.item.lights.iter().map(|light| light.glow.as_ref().map(|glow| glow.0.clone()));
        own.chain(
            of_item
                .into_iter()
                .chain(of_lights)
                .map(|texture| Binding { image: texture.map_or_else(white, Image::Texture), sampler }),
        )
        .collect()
    }
}

/// Takes the unit square to `area`.
fn onto(area: Area) -> Affine2 {
    Affine2::from_cols(Vec2::X * area.size.x, Vec2::Y * area.size.y, area.corner)
}
