use std::fmt;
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
    /// Of all its fields. Kept here since structs of structs would take exponential time to count.
    pub scalar_count: usize,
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
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    pub const INT: Self = Self::Scalar(Scalar::Int);
    pub const UINT: Self = Self::Scalar(Scalar::Uint);
    pub const FLOAT: Self = Self::Scalar(Scalar::Float);

    /// A scalar or a vector.
    pub const fn of(scalar: Scalar, size: u8) -> Self {
        if size == 1 { Self::Scalar(scalar) } else { Self::Vector(scalar, size) }
    }

    pub fn array(self, length: u32) -> Self {
        Self::Array(Arc::new(self), length)
    }

    /// What a scalar, vector or matrix is made of.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => Some(*scalar),
            Self::Matrix { .. } => Some(Scalar::Float),
            _ => None,
        }
    }

    /// The components of a scalar or vector.
    pub fn size(&self) -> Option<u8> {
        match self {
            Self::Scalar(_) => Some(1),
            Self::Vector(_, size) => Some(*size),
            _ => None,
        }
    }

    /// A scalar or vector of the same size, made of `scalar`. Any other type stays as it is.
    pub fn with_scalar(&self, scalar: Scalar) -> Self {
        self.size().map_or_else(|| self.clone(), |size| Self::of(scalar, size))
    }

    /// An array's element, or else the type itself.
    pub fn element(&self) -> &Self {
        match self {
            Self::Array(element, _) => element,
            other => other,
        }
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Self::Array(..))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.element(), Self::Unknown)
    }

    /// How many scalars it flattens to. A sampler is one.
    pub fn scalar_count(&self) -> usize {
        match self {
            Self::Void | Self::Unknown => 0,
            Self::Scalar(_) | Self::Sampler(_) => 1,
            Self::Vector(_, size) => usize::from(*size),
            Self::Matrix { columns, rows } => usize::from(columns * rows),
            Self::Struct(definition) => definition.scalar_count,
            Self::Array(element, length) => element.scalar_count().saturating_mul(*length as usize),
        }
    }

    /// The type that GLSL spells so.
    pub fn named(name: &str) -> Option<Self> {
        let (scalar, rest) = match name.as_bytes() {
            b"void" => return Some(Self::Void),
            b"bool" => return Some(Self::BOOL),
            b"int" => return Some(Self::INT),
            b"uint" => return Some(Self::UINT),
            b"float" => return Some(Self::FLOAT),
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4']
            | [b'm', b'a', b't', columns @ rows @ b'2'..=b'4'] => {
                return Some(Self::Matrix { columns: columns - b'0', rows: rows - b'0' });
            }
            [b'b', rest @ ..] => (Scalar::Bool, rest),
            [b'i', rest @ ..] => (Scalar::Int, rest),
            [b'u', rest @ ..] => (Scalar::Uint, rest),
            rest => (Scalar::Float, rest),
        };
        if let [b'v', b'e', b'c', size @ b'2'..=b'4'] = rest {
            return Some(Self::Vector(scalar, size - b'0'));
        }
        let ending = rest.strip_prefix(b"sampler").filter(|_| scalar != Scalar::Bool)?;
        let kind = SamplerKind::ALL.into_iter().find(|kind| kind.ending().as_bytes() == ending)?;
        Some(Self::Sampler(SamplerType { kind, texel: scalar }))
    }
}

/// As GLSL spells it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = |scalar: &Scalar| ["b", "i", "u", ""][*scalar as usize];
        match self {
            Self::Void => f.write_str("void"),
            Self::Scalar(scalar) => f.write_str(["bool", "int", "uint", "float"][*scalar as usize]),
            Self::Vector(scalar, size) => write!(f, "{}vec{size}", prefix(scalar)),
            Self::Matrix { columns, rows } if columns == rows => write!(f, "mat{columns}"),
            Self::Matrix { columns, rows } => write!(f, "mat{columns}x{rows}"),
            Self::Sampler(SamplerType { kind, texel }) => {
                write!(f, "{}sampler{}", prefix(texel), kind.ending())
            }
            Self::Struct(definition) => f.write_str(&definition.name),
            Self::Array(element, 0) => write!(f, "{element}[]"),
            Self::Array(element, length) => write!(f, "{element}[{length}]"),
            Self::Unknown => f.write_str("?"),
        }
    }
}

impl SamplerKind {
    const ALL: [Self; 6] = [Self::D2, Self::D2Array, Self::D3, Self::Cube, Self::CubeArray, Self::External];

    fn ending(self) -> &'static str {
        ["2D", "2DArray", "3D", "Cube", "CubeArray", "ExternalOES"][self as usize]
    }
}

impl Literal {
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Bool(_) => Scalar::Bool,
            Self::Int(_) => Scalar::Int,
            Self::Uint(_) => Scalar::Uint,
            Self::Float(_) => Scalar::Float,
        }
    }

    /// Its value, which every literal has exactly as an `f64`.
    pub fn number(self) -> f64 {
        match self {
            Self::Bool(value) => f64::from(u8::from(value)),
            Self::Int(value) => value.into(),
            Self::Uint(value) => value.into(),
            Self::Float(value) => value.into(),
        }
    }

    /// As a constructor converts it.
    pub fn to(self, scalar: Scalar) -> Self {
        match (self, scalar) {
            (Self::Int(value), Scalar::Uint) => Self::Uint(value as u32),
            (Self::Uint(value), Scalar::Int) => Self::Int(value as i32),
            (_, Scalar::Bool) => Self::Bool(self.number() != 0.0),
            (_, Scalar::Int) => Self::Int(self.number() as i32),
            (_, Scalar::Uint) => Self::Uint(self.number() as u32),
            (_, Scalar::Float) => Self::Float(self.number() as f32),
        }
    }
}
