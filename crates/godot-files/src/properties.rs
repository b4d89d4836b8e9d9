//! Named values, read with the defaults that Godot leaves out of its files.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use glam::{Affine2, Affine3A, Mat3, Vec2, Vec3, Vec4};
use shadeloom_frame::Bounds;
use shadeloom_source::Diagnostic;

use crate::Value;

type Read<T> = Result<T, Diagnostic>;

/// Cheap to clone. A `null` counts as absent. A value of the wrong type is an error at its place.
#[derive(Clone, Debug, Default)]
pub struct Properties(Arc<BTreeMap<Arc<str>, Value>>);

impl Properties {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key).filter(|value| !value.is_null())
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        Arc::make_mut(&mut self.0).insert(key.into(), value.into());
    }

    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.set(key, value);
        self
    }

    /// Takes every value of `other` in place of its own.
    pub fn override_with(&mut self, other: &Self) {
        if !other.0.is_empty() {
            Arc::make_mut(&mut self.0)
                .extend(other.0.iter().map(|(key, value)| (key.clone(), value.clone())));
        }
    }

    /// The values whose keys start with `prefix`, each with the rest of its key.
    pub fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.0
            .range::<str, _>((Bound::Included(prefix), Bound::Unbounded))
            .map_while(move |(key, value)| Some((key.strip_prefix(prefix)?, value)))
            .filter(|(_, value)| !value.is_null())
    }

    pub fn bool(&self, key: &str, default: bool) -> Read<bool> {
        self.get(key).map_or(Ok(default), Value::bool)
    }

    pub fn int(&self, key: &str, default: i64) -> Read<i64> {
        self.get(key).map_or(Ok(default), Value::int)
    }

    /// An int that is not negative. Larger ones than fit are held at the largest.
    pub fn count(&self, key: &str, default: u32) -> Read<u32> {
        Ok(self.int(key, default.into())?.clamp(0, u32::MAX.into()) as u32)
    }

    pub fn float(&self, key: &str, default: f32) -> Read<f32> {
        self.get(key).map_or(Ok(default), Value::float)
    }

    pub fn text<'a>(&'a self, key: &str, default: &'a str) -> Read<&'a str> {
        self.get(key).map_or(Ok(default), Value::text)
    }

    /// Empty if absent, like [`bytes`](Self::bytes) and [`array`](Self::array).
    pub fn floats(&self, key: &str) -> Read<Vec<f32>> {
        self.get(key).map_or(Ok(Vec::new()), Value::floats)
    }

    pub fn bytes(&self, key: &str) -> Read<&[u8]> {
        self.get(key).map_or(Ok(&[]), Value::bytes)
    }

    pub fn array(&self, key: &str) -> Read<&[Value]> {
        self.get(key).map_or(Ok(&[]), Value::array)
    }

    /// The one of `choices` that an enum's number picks.
    pub fn choice<T: Copy>(&self, key: &str, default: usize, choices: &[T]) -> Read<T> {
        let Some(value) = self.get(key) else { return Ok(choices[default]) };
        let chosen = usize::try_from(value.int()?).ok().and_then(|number| choices.get(number));
        chosen.copied().ok_or_else(|| value.error(format!("`{key}` runs from 0 to {}", choices.len() - 1)))
    }

    fn tuple<const N: usize>(&self, key: &str, wanted: &str) -> Read<Option<[f32; N]>> {
        self.get(key).map(|value| value.tuple(wanted)).transpose()
    }

    pub fn vec2(&self, key: &str, default: Vec2) -> Read<Vec2> {
        Ok(self.tuple(key, "a Vector2")?.map_or(default, Vec2::from_array))
    }

    pub fn vec3(&self, key: &str, default: Vec3) -> Read<Vec3> {
        Ok(self.tuple(key, "a Vector3")?.map_or(default, Vec3::from_array))
    }

    /// Also a `Quaternion`, or a `Rect2` as position and size.
    pub fn vec4(&self, key: &str, default: Vec4) -> Read<Vec4> {
        Ok(self.tuple(key, "four numbers")?.map_or(default, Vec4::from_array))
    }

    /// As written, so in sRGB.
    pub fn color(&self, key: &str, default: Vec4) -> Read<Vec4> {
        Ok(self.tuple(key, "a Color")?.map_or(default, Vec4::from_array))
    }

    /// The identity if absent, like [`transform3d`](Self::transform3d).
    pub fn transform2d(&self, key: &str) -> Read<Affine2> {
        Ok(self
            .tuple(key, "a Transform2D")?
            .map_or(Affine2::IDENTITY, |numbers| Affine2::from_cols_array(&numbers)))
    }

    pub fn transform3d(&self, key: &str) -> Read<Affine3A> {
        Ok(self.tuple::<12>(key, "a Transform3D")?.map_or(Affine3A::IDENTITY, |numbers| {
            let basis_by_rows = Mat3::from_cols_slice(&numbers[..9]);
            Affine3A::from_mat3_translation(basis_by_rows.transpose(), Vec3::from_slice(&numbers[9..]))
        }))
    }

    /// `None` for the all-zero box too, which is how Godot writes "no box".
    pub fn aabb(&self, key: &str) -> Read<Option<Bounds>> {
        Ok(self.tuple::<6>(key, "an AABB")?.filter(|numbers| *numbers != [0.0; 6]).map(|numbers| {
            let min = Vec3::from_slice(&numbers);
            Bounds { min, max: min + Vec3::from_slice(&numbers[3..]) }
        }))
    }
}

impl FromIterator<(Arc<str>, Value)> for Properties {
    fn from_iter<T: IntoIterator<Item = (Arc<str>, Value)>>(entries: T) -> Self {
        Self(Arc::new(entries.into_iter().collect()))
    }
}
