use std::sync::{Arc, LazyLock};

use crate::tree::{Field, SamplerKind, SamplerType, Scalar, Span, Struct, Type};

/// Its one int is the host's own number for it.
static SAMPLER_STATE: LazyLock<Type> = LazyLock::new(|| {
    let span = Span::default();
    let number = Field { name: "its number".into(), ty: Type::INT, semantic: None, flat: false, span };
    Type::Struct(Arc::new(Struct {
        name: "SamplerState".into(),
        fields: vec![number],
        scalar_count: 1,
        span,
    }))
});

const SCALARS: [(&str, Scalar); 13] = [
    ("float", Scalar::Float),
    ("half", Scalar::Float),
    ("fixed", Scalar::Float),
    ("int", Scalar::Int),
    ("uint", Scalar::Uint),
    ("bool", Scalar::Bool),
    ("double", Scalar::Float),
    ("dword", Scalar::Uint),
    ("min16float", Scalar::Float),
    ("min10float", Scalar::Float),
    ("min16int", Scalar::Int),
    ("min12int", Scalar::Int),
    ("min16uint", Scalar::Uint),
];

pub fn is_sampler_state(ty: &Type) -> bool {
    *ty == *SAMPLER_STATE
}

/// A scalar, vector or matrix with this many rows and columns, as HLSL counts them.
pub fn shaped(scalar: Scalar, rows: u8, columns: u8) -> Type {
    if rows * columns == 1 || scalar != Scalar::Float && rows.min(columns) == 1 {
        Type::of(scalar, rows * columns)
    } else {
        Type::Matrix { columns: rows, rows: columns }
    }
}

pub fn named(word: &str) -> Option<Type> {
    let kind = match word.strip_suffix("_half").or_else(|| word.strip_suffix("_float")).unwrap_or(word) {
        "sampler" | "sampler1D" | "sampler2D" | "Texture2D" => SamplerKind::D2,
        "sampler3D" | "Texture3D" => SamplerKind::D3,
        "samplerCUBE" | "TextureCube" => SamplerKind::Cube,
        "Texture2DArray" => SamplerKind::D2Array,
        _ => return not_a_texture(word),
    };
    Some(Type::Sampler(SamplerType { kind, texel: Scalar::Float }))
}

fn not_a_texture(word: &str) -> Option<Type> {
    match word {
        "void" => return Some(Type::Void),
        "vector" => return named("float4"),
        "matrix" => return named("float4x4"),
        "SamplerState" => return Some(SAMPLER_STATE.clone()),
        _ => {}
    }
    let (size, scalar) =
        SCALARS.iter().find_map(|&(name, scalar)| Some((word.strip_prefix(name)?, scalar)))?;
    match *size.as_bytes() {
        [] => Some(Type::Scalar(scalar)),
        [size @ b'1'..=b'4'] => Some(Type::of(scalar, size - b'0')),
        [rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
            Some(shaped(scalar, rows - b'0', columns - b'0'))
        }
        _ => None,
    }
}

/// As HLSL spells it.
pub fn type_name(ty: &Type) -> String {
    match ty {
        Type::Vector(scalar, size) => format!("{}{size}", Type::Scalar(*scalar)),
        Type::Matrix { columns, rows } => format!("float{columns}x{rows}"),
        Type::Sampler(SamplerType { kind: SamplerKind::Cube, .. }) => "samplerCUBE".into(),
        Type::Sampler(SamplerType { kind: SamplerKind::D2Array, .. }) => "Texture2DArray".into(),
        Type::Array(element, length) => {
            let element = type_name(element);
            let (base, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
            format!("{base}[{}]{inner}", if *length == 0 { String::new() } else { length.to_string() })
        }
        _ => ty.to_string(),
    }
}
