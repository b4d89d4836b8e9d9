//! Joins our GLSL preludes and the user's shader into pipelines, and feeds them by name.

mod inputs;
mod linker;
mod preludes;

use std::sync::{Arc, LazyLock};

use shadeloom_frame::{Binding, Dimension, Draw, Geometry, Image, Pipeline, Sampler, Texture};
use shadeloom_godot_files::Properties;
use shadeloom_ir::{Memory, Op, Type};
use shadeloom_lang::tree::{GlobalId, Name};
use shadeloom_scene::UniformLayout;

pub use inputs::{Bits, Inputs};
pub use linker::{Linker, Prelude};
pub use preludes::PreludeKind;

use crate::material::{Material, SlotImage, blank_texture};

/// The names under which [`Inputs`] holds the textures that a material's hints ask for.
pub const SCREEN_TEXTURE: &str = "screen texture";
pub const DEPTH_TEXTURE: &str = "depth texture";
pub const NORMAL_TEXTURE: &str = "normal texture";

#[derive(PartialEq)]
enum Key {
    Material(GlobalId),
    /// A prelude's global: of the draw, or of one of its lights.
    Named {
        name: Name,
        ty: Type,
        light: Option<usize>,
    },
}

impl From<GlobalId> for Key {
    fn from(id: GlobalId) -> Self {
        Self::Material(id)
    }
}

/// A pipeline, and how to fill its uniforms and textures.
pub struct Program {
    pipeline: Arc<Pipeline>,
    layout: UniformLayout<Key>,
    /// The uniform slots that survived into the pipeline. The others stay zero, so that draws which
    /// differ only in what nothing reads are seen to be the same.
    live_words: Vec<bool>,
    samplers: Vec<(Name, Dimension)>,
}

/// Where one draw's uniforms and textures come from.
#[derive(Clone, Copy, Default)]
pub struct Feed<'a> {
    pub inputs: &'a [&'a Inputs],
    pub lights: &'a [&'a Inputs],
    pub material: Option<&'a Material>,
    /// The node, for its instance uniforms.
    pub node: Option<&'a Properties>,
}

impl Program {
    fn new(pipeline: Pipeline, layout: UniformLayout<Key>, samplers: Vec<(Name, Dimension)>) -> Self {
        let mut live_words = vec![false; layout.fill(|_, _| {}).len()];
        for (_, definition) in
            pipeline.vertex.iter().chain([&pipeline.fragment]).flat_map(|p| p.definitions())
        {
            match definition.op {
                Op::Uniform(slot) => live_words[slot as usize] = true,
                Op::Load(Memory::Uniforms { first, count }, _) => {
                    live_words[first as usize..][..count as usize].fill(true);
                }
                _ => {}
            }
        }
        Self { pipeline: Arc::new(pipeline), layout, live_words, samplers }
    }

    /// Shares the pipeline of `earlier` if it is the same, so that what it has drawn need not be drawn again.
    #[must_use]
    pub fn reusing(self, earlier: Option<Self>) -> Self {
        match earlier.filter(|earlier| earlier.pipeline.has_same_programs(&self.pipeline)) {
            Some(earlier) => Self { pipeline: earlier.pipeline, ..self },
            None => self,
        }
    }

    pub fn draw(&self, geometry: Geometry, feed: Feed<'_>) -> Draw {
        Draw {
            uniforms: self.uniforms(feed),
            textures: self.textures(feed),
            ..Draw::new(self.pipeline.clone(), geometry)
        }
    }

    fn uniforms(&self, feed: Feed<'_>) -> Vec<u32> {
        let no_node = Properties::default();
        let mut live_words = &self.live_words[..];
        self.layout.fill(|key, words| {
            let live = live_words.split_off(..words.len()).unwrap_or_default();
            match (key, feed.material) {
                _ if !live.contains(&true) => {}
                (Key::Material(id), Some(material)) => {
                    material.write(*id, feed.node.unwrap_or(&no_node), words)
                }
                (Key::Material(_), None) => {}
                (Key::Named { name, ty, light }, _) => {
                    let sources = light.map_or(feed.inputs, |place| &feed.lights[place..=place]);
                    let numbers = sources.iter().find_map(|inputs| inputs.numbers(name)).unwrap_or_default();
                    words.iter_mut().zip(numbers).for_each(|(word, &number)| *word = to_word(number, *ty));
                }
            }
        })
    }

    fn textures(&self, feed: Feed<'_>) -> Vec<Binding> {
        let find = |name: &str| feed.inputs.iter().find_map(|inputs| inputs.texture(name));
        let of_material = feed.material.into_iter().flat_map(Material::textures).map(|slot| {
            let name = match &slot.image {
                SlotImage::Texture(texture) => {
                    return Binding { image: Image::Texture(texture.clone()), sampler: slot.sampler };
                }
                SlotImage::Screen => SCREEN_TEXTURE,
                SlotImage::Depth => DEPTH_TEXTURE,
                SlotImage::NormalRoughness => NORMAL_TEXTURE,
            };
            Binding { sampler: slot.sampler, ..find(name).cloned().unwrap_or_else(|| black(Dimension::D2)) }
        });
        let of_preludes = self
            .samplers
            .iter()
            .map(|(name, dimension)| find(name).cloned().unwrap_or_else(|| black(*dimension)));
        of_material.chain(of_preludes).collect()
    }
}

fn to_word(number: f32, ty: Type) -> u32 {
    if ty == Type::Float { number.to_bits() } else { number as i32 as u32 }
}

/// For a sampler that this draw does not read, or that has nothing to show in this pass.
fn black(dimension: Dimension) -> Binding {
    static BLACKS: LazyLock<[Arc<Texture>; 3]> = LazyLock::new(|| {
        [Dimension::D2, Dimension::D3, Dimension::Cube]
            .map(|dimension| blank_texture(dimension, [0, 0, 0, 255]))
    });
    let texture = BLACKS.iter().find(|black| black.dimension() == dimension).unwrap_or(&BLACKS[0]);
    Binding { image: Image::Texture(texture.clone()), sampler: Sampler::NEAREST }
}
