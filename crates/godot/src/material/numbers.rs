//! How Godot turns a saved value into the numbers that a uniform holds.

use shadeloom_frame::srgb;
use shadeloom_godot_files::{Value, Variant};
use shadeloom_lang::tree::{Scalar, Type, UniformScope};
use shadeloom_lower::settings_to_words;
use shadeloom_scene::{ParameterKind, Setting};

use super::shader::Declared;

impl Declared {
    /// Whether a `Color` reaches the shader in linear light. The value's own type decides, not a hint.
    fn decodes_colors(&self) -> bool {
        match self.scope {
            UniformScope::Material => !self.is_2d && !self.has("color_conversion_disabled"),
            UniformScope::Instance => true,
            UniformScope::Project => false,
        }
    }

    fn decoded(&self, color: &[f64]) -> Vec<f64> {
        let part = |(place, &part): (usize, &f64)| match place < 3 && self.decodes_colors() {
            true => srgb::to_linear(part as f32).into(),
            false => part,
        };
        color.iter().enumerate().map(part).collect()
    }
}

pub fn words(declared: &Declared, setting: &Setting) -> Vec<u32> {
    match setting {
        Setting::Color(color) => settings_to_words(&declared.ty, &declared.decoded(&color.map(f64::from))),
        Setting::Numbers(numbers) => settings_to_words(&declared.ty, numbers),
        Setting::Image(_) | Setting::OwnTexture => Vec::new(),
    }
}

/// A colour parameter that was given a vector is shown as the colour that has the same effect.
pub fn shown(declared: &Declared, setting: &Setting) -> Setting {
    let (ParameterKind::Color { .. }, Setting::Numbers(numbers)) = (&declared.parameter.kind, setting) else {
        return setting.clone();
    };
    Setting::Color(std::array::from_fn(|place| match numbers.get(place).map_or(1.0, |&part| part as f32) {
        part if place < 3 && declared.decodes_colors() => srgb::from_linear(part),
        part => part,
    }))
}

/// `None` if the value has nothing to do with the uniform's type.
pub fn setting(declared: &Declared, value: &Value) -> Option<Setting> {
    let element = declared.element();
    let width = element.scalar_count();
    let mut numbers = match (&declared.ty, &value.variant) {
        (Type::Vector(Scalar::Float, 3 | 4), Variant::Colors(color)) if color.len() == 4 => {
            return Some(Setting::Color(std::array::from_fn(|place| color[place] as f32)));
        }
        (Type::Array(..), Variant::Colors(colors)) => {
            colors.chunks(4).flat_map(|color| fitted(declared.decoded(color), width)).collect()
        }
        (Type::Array(..), Variant::Array(items)) if items.iter().any(|item| item.number().is_err()) => {
            items.iter().flat_map(|item| one(declared, item).unwrap_or_else(|| vec![0.0; width])).collect()
        }
        (Type::Array(..), _) => value.numbers().ok()?,
        _ => one(declared, value)?,
    };
    let filler =
        if let Type::Matrix { columns, .. } = element { identity(usize::from(*columns)) } else { vec![0.0] };
    let rest = numbers.len()..declared.ty.scalar_count();
    numbers.extend(rest.map(|place| filler[place % filler.len()]));
    Some(Setting::Numbers(fitted(numbers, declared.ty.scalar_count())))
}

/// One scalar, vector or matrix.
fn one(declared: &Declared, value: &Value) -> Option<Vec<f64>> {
    match (declared.element(), &value.variant) {
        (Type::Scalar(_), _) => Some(vec![value.number().ok()?]),
        (&Type::Vector(Scalar::Bool, size), &Variant::Int(mask)) => {
            Some((0..size).map(|bit| (mask >> bit & 1) as f64).collect())
        }
        (&Type::Vector(_, size), Variant::Colors(color)) => {
            Some(fitted(declared.decoded(color), size.into()))
        }
        (&Type::Vector(_, size), Variant::Numbers(_) | Variant::Array(_)) => {
            Some(fitted(value.numbers().ok()?, size.into()))
        }
        (&Type::Matrix { columns, .. }, Variant::Numbers(numbers)) => matrix(numbers, columns.into()),
        _ => None,
    }
}

fn fitted(mut numbers: Vec<f64>, count: usize) -> Vec<f64> {
    numbers.resize(count, 0.0);
    numbers
}

pub fn identity(side: usize) -> Vec<f64> {
    (0..side * side).map(|place| f64::from(place % (side + 1) == 0)).collect()
}

/// Column by column, from a `Transform2D`, `Basis`, `Transform3D` or `Projection` as it is written.
fn matrix(saved: &[f64], side: usize) -> Option<Vec<f64>> {
    let entry = |column: usize, row: usize| match (saved.len(), column, row) {
        (16, ..) => saved[4 * column + row],
        (9 | 12, 0..3, 0..3) => saved[3 * row + column],
        (12, 3, 0..3) => saved[9 + row],
        (6, 0..2, 0..2) => saved[2 * column + row],
        (6, _, 0..2) if column == side - 1 => saved[4 + row],
        _ => f64::from(column == row),
    };
    matches!(saved.len(), 6 | 9 | 12 | 16)
        .then(|| (0..side * side).map(|place| entry(place / side, place % side)).collect())
}
