use std::sync::Arc;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use shadeloom_frame::{Binding, Image, Sampler, Target, Texture};

/// Values for a prelude's globals, by name. An array may be given short; the rest is zero.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    numbers: Vec<(&'static str, Vec<f32>)>,
    textures: Vec<(&'static str, Binding)>,
}

/// The numbers of [`Inputs`], in a form that can be hashed.
pub type Bits = Vec<(&'static str, Vec<u32>)>;

impl Inputs {
    #[must_use]
    pub fn with(mut self, name: &'static str, value: impl Numbers) -> Self {
        let mut numbers = Vec::new();
        value.append_to(&mut numbers);
        self.numbers.retain(|(known, _)| *known != name);
        self.numbers.push((name, numbers));
        self
    }

    #[must_use]
    pub fn with_target(mut self, name: &'static str, target: &Target, sampler: Sampler) -> Self {
        self.textures.push((name, Binding { image: Image::Target(target.clone()), sampler }));
        self
    }

    #[must_use]
    pub fn with_texture(
        mut self,
        name: &'static str,
        texture: Option<Arc<Texture>>,
        sampler: Sampler,
    ) -> Self {
        self.textures
            .extend(texture.map(|texture| (name, Binding { image: Image::Texture(texture), sampler })));
        self
    }

    pub fn numbers(&self, name: &str) -> Option<&[f32]> {
        self.numbers.iter().find(|(known, _)| *known == name).map(|(_, numbers)| &numbers[..])
    }

    pub fn texture(&self, name: &str) -> Option<&Binding> {
        self.textures.iter().find(|(known, _)| *known == name).map(|(_, binding)| binding)
    }

    pub fn bits(&self) -> Bits {
        let bits = |numbers: &[f32]| numbers.iter().map(|number| number.to_bits()).collect();
        self.numbers.iter().map(|(name, numbers)| (*name, bits(numbers))).collect()
    }
}

/// Something that flattens to floats, as its GLSL counterpart does.
pub trait Numbers {
    fn append_to(self, numbers: &mut Vec<f32>);
}

macro_rules! numbers {
    ($($ty:ty => |$value:ident| $floats:expr),*) => {$(
        impl Numbers for $ty {
            fn append_to(self, numbers: &mut Vec<f32>) {
                let $value = self;
                numbers.extend($floats);
            }
        }
    )*};
}

numbers!(
    f32 => |value| [value],
    u32 => |value| [value as f32],
    bool => |value| [f32::from(value)],
    Vec2 => |value| value.to_array(),
    Vec3 => |value| value.to_array(),
    Vec4 => |value| value.to_array(),
    Mat3 => |value| value.to_cols_array(),
    Mat4 => |value| value.to_cols_array()
);

impl<T: Numbers, const N: usize> Numbers for [T; N] {
    fn append_to(self, numbers: &mut Vec<f32>) {
        self.into_iter().for_each(|element| element.append_to(numbers));
    }
}

impl<T: Numbers> Numbers for Vec<T> {
    fn append_to(self, numbers: &mut Vec<f32>) {
        self.into_iter().for_each(|element| element.append_to(numbers));
    }
}
