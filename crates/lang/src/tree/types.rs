use std::sync::Arc;

use super::{Name, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Float(f32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Scalar(Scalar),
    /// Of 2 to 4 components.
    Vector(Scalar, u8),
    /// Of floats, stored column by column.
    Matrix {
        columns: u8,
        rows: u8,
    },
    Sampler(SamplerType),
    Struct(Arc<Struct>),
    Array(Arc<Type>, u32),
    /// Of something that had an error. It matches every type, so that one fault gives one message.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerType {
    pub kind: SamplerKind,
    pub texel: Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SamplerKind {
    D2,
    D2Array,
    D3,
    Cube,
    CubeArray,
    /// Godot's `samplerExternalOES`, read like `D2`.
    External,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    pub name: Name,
    pub fields: Vec<Field>,
    pub span: Span,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    /// HLSL's, such as `TEXCOORD0`.
    pub semantic: Option<Name>,
    /// HLSL's `nointerpolation`.
    pub flat: bool,
    pub span: Span,
}

impl Type {
    /// How many scalars it flattens to. A sampler is one.
    pub fn scalar_count(&self) -> usize {
        match self {
            Self::Void | Self::Unknown => 0,
            Self::Scalar(_) | Self::Sampler(_) => 1,
            Self::Vector(_, size) => usize::from(*size),
            Self::Matrix { columns, rows } => usize::from(columns * rows),
            Self::Struct(definition) => definition.fields.iter().map(|field| field.ty.scalar_count()).sum(),
            Self::Array(element, length) => element.scalar_count().saturating_mul(*length as usize),
        }
    }
}
