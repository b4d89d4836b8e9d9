//! The values that Godot's text files hold.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use shadeloom_source::{Diagnostic, Location, Source};

use crate::{Resource, parser};

#[derive(Clone, Debug)]
pub enum Variant {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// Also a `StringName` or a `NodePath`.
    Text(Arc<str>),
    /// A `Color` or a `PackedColorArray`: sRGB, four numbers each.
    Colors(Arc<[f64]>),
    /// Any other vector, matrix or packed array of numbers, in the order written.
    Numbers(Arc<[f64]>),
    Bytes(Arc<[u8]>),
    Array(Arc<[Value]>),
    Dictionary(Arc<[(Value, Value)]>),
    Resource(Arc<Resource>),
    /// A resource in another file, which is read only when it is asked for.
    External(Arc<External>),
    /// Something that no picture depends on, such as an input event.
    Opaque,
}

#[derive(Debug)]
pub struct External {
    /// As written: `res://...`, `uid://...`, or relative to the file that names it.
    pub path: Arc<str>,
    pub uid: Option<Arc<str>>,
    pub location: Location,
}

/// A variant and, if it comes from a file, its place there.
#[derive(Clone, Debug)]
pub struct Value {
    pub variant: Variant,
    pub location: Option<Location>,
}

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self.variant, Variant::Null)
    }

    pub fn float(&self) -> Result<f32, Diagnostic> {
        self.number().map(|number| number as f32)
    }

    pub fn number(&self) -> Result<f64, Diagnostic> {
        match self.variant {
            Variant::Bool(truth) => Ok(f64::from(truth)),
            Variant::Int(number) => Ok(number as f64),
            Variant::Float(number) => Ok(number),
            _ => Err(self.mismatch("a number")),
        }
    }

    pub fn int(&self) -> Result<i64, Diagnostic> {
        match self.variant {
            Variant::Int(number) => Ok(number),
            _ => self.number().map(|number| number as i64),
        }
    }

    pub fn bool(&self) -> Result<bool, Diagnostic> {
        self.number().map(|number| number != 0.0).map_err(|_| self.mismatch("`true` or `false`"))
    }

    pub fn text(&self) -> Result<&str, Diagnostic> {
        match &self.variant {
            Variant::Text(text) => Ok(text),
            _ => Err(self.mismatch("a string")),
        }
    }

    /// A string as source code, whose locations point into the file that holds it.
    pub fn source(&self) -> Result<Arc<Source>, Diagnostic> {
        let text = self.text()?;
        Ok(self.location.as_ref().and_then(parser::embedded_source).unwrap_or_else(|| Source::new("", text)))
    }

    /// The numbers of a vector, colour, matrix or array, or of an array of them, one after another.
    pub fn numbers(&self) -> Result<Vec<f64>, Diagnostic> {
        match &self.variant {
            Variant::Numbers(numbers) | Variant::Colors(numbers) => Ok(numbers.to_vec()),
            Variant::Bytes(bytes) => Ok(bytes.iter().map(|&byte| byte.into()).collect()),
            Variant::Array(items) => {
                Ok(items.iter().map(Self::numbers).collect::<Result<Vec<_>, _>>()?.concat())
            }
            _ => self.number().map(|number| vec![number]).map_err(|_| self.mismatch("numbers")),
        }
    }

    pub fn floats(&self) -> Result<Vec<f32>, Diagnostic> {
        Ok(self.numbers()?.into_iter().map(|number| number as f32).collect())
    }

    /// A vector, colour or matrix of exactly `N` numbers. `wanted` names it for the user.
    pub fn tuple<const N: usize>(&self, wanted: &str) -> Result<[f32; N], Diagnostic> {
        match &self.variant {
            Variant::Numbers(numbers) | Variant::Colors(numbers) if numbers.len() == N => {
                Ok(std::array::from_fn(|place| numbers[place] as f32))
            }
            _ => Err(self.mismatch(wanted)),
        }
    }

    pub fn bytes(&self) -> Result<&[u8], Diagnostic> {
        match &self.variant {
            Variant::Bytes(bytes) => Ok(bytes),
            _ => Err(self.mismatch("a PackedByteArray")),
        }
    }

    pub fn array(&self) -> Result<&[Value], Diagnostic> {
        match &self.variant {
            Variant::Array(items) => Ok(items),
            _ => Err(self.mismatch("an array")),
        }
    }

    /// The entries of a dictionary whose keys are strings.
    pub fn dictionary(&self) -> Result<crate::Properties, Diagnostic> {
        let Variant::Dictionary(entries) = &self.variant else { return Err(self.mismatch("a dictionary")) };
        Ok(entries.iter().filter_map(|(key, value)| Some((key.text().ok()?.into(), value.clone()))).collect())
    }

    /// An error at this value.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error("bad-property", message).at(self.location.clone())
    }

    pub fn mismatch(&self, wanted: &str) -> Diagnostic {
        let found = match &self.variant {
            Variant::Null => "`null`".into(),
            Variant::Bool(truth) => format!("`{truth}`"),
            Variant::Int(_) | Variant::Float(_) => "a number".into(),
            Variant::Text(_) => "a string".into(),
            Variant::Colors(_) => "a colour".into(),
            Variant::Numbers(numbers) => format!("a value of {} numbers", numbers.len()),
            Variant::Bytes(_) => "bytes".into(),
            Variant::Array(_) => "an array".into(),
            Variant::Dictionary(_) => "a dictionary".into(),
            Variant::Resource(resource) => format!("a {}", resource.class),
            Variant::External(external) => format!("`{}`", external.path),
            Variant::Opaque => "an object".into(),
        };
        self.error(format!("expected {wanted}, found {found}"))
    }
}

impl Variant {
    pub fn color(srgb: Vec4) -> Self {
        Self::Colors(srgb.to_array().map(f64::from).into())
    }

    pub fn numbers(numbers: &[f32]) -> Self {
        Self::Numbers(numbers.iter().map(|&number| f64::from(number)).collect())
    }
}

impl<T: Into<Variant>> From<T> for Value {
    fn from(variant: T) -> Self {
        Self { variant: variant.into(), location: None }
    }
}

macro_rules! variants_from {
    ($($from:ty => $make:expr,)*) => {$(
        impl From<$from> for Variant {
            fn from(value: $from) -> Self {
                $make(value)
            }
        }
    )*};
}

variants_from! {
    bool => Self::Bool,
    i64 => Self::Int,
    f32 => |number: f32| Self::Float(number.into()),
    &str => |text: &str| Self::Text(text.into()),
    Vec2 => |vector: Vec2| Self::numbers(vector.as_ref()),
    Vec3 => |vector: Vec3| Self::numbers(vector.as_ref()),
    Vec4 => |vector: Vec4| Self::numbers(vector.as_ref()),
    Affine3A => |transform: Affine3A| {
        let rows = transform.matrix3.transpose().to_cols_array();
        Self::numbers(&[&rows[..], transform.translation.as_ref()].concat())
    },
    Arc<Resource> => Self::Resource,
    Resource => |resource| Self::Resource(Arc::new(resource)),
}
