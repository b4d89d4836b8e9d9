//! The built-in functions for textures, whose forms follow from the sampler.

use smallvec::SmallVec;

use super::Signature;
use crate::tree::{Expr, Intrinsic, SamplerKind, SamplerType, Scalar, TextureCall, TextureForm, Type};

/// Each name with its form, and whether it is projective. Godot has just these.
pub const FUNCTIONS: &[(&str, TextureForm, bool)] = &[
    ("texture", TextureForm::Plain, false),
    ("textureProj", TextureForm::Plain, true),
    ("textureLod", TextureForm::Lod, false),
    ("textureProjLod", TextureForm::Lod, true),
    ("textureGrad", TextureForm::Grad, false),
    ("textureProjGrad", TextureForm::Grad, true),
    ("texelFetch", TextureForm::Fetch, false),
    ("textureGather", TextureForm::Gather, false),
    ("textureSize", TextureForm::Size, false),
    ("textureQueryLod", TextureForm::QueryLod, false),
    ("textureQueryLevels", TextureForm::QueryLevels, false),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|&(name, ..)| name)
}

pub fn call_named(name: &str) -> Option<TextureCall> {
    let &(_, form, projective) = FUNCTIONS.iter().find(|row| row.0 == name)?;
    Some(TextureCall { form, projective, offset: false })
}

/// The forms of `call` for the sampler among these arguments, or for `sampler2D` if it has none for that.
pub fn signatures(call: TextureCall, arguments: &[Expr]) -> Vec<Signature> {
    let sampler = match arguments.first().map(|first| &first.ty) {
        Some(&Type::Sampler(sampler)) if supports(call, sampler.kind) => sampler,
        _ => SamplerType { kind: SamplerKind::D2, texel: Scalar::Float },
    };
    let (directions, coordinates) = dimensions(sampler.kind);
    let sizes = match (call.projective, coordinates) {
        (true, 2) => 3..=4,
        (true, _) => 4..=4,
        (false, _) => coordinates..=coordinates,
    };
    let result = result_type(call.form, sampler);
    let mut signatures = Vec::new();
    for size in sizes {
        let mut parameters: SmallVec<_, _> = [Type::Sampler(sampler)].into();
        parameters.extend(required(call.form, size, directions));
        parameters.extend(call.offset.then(|| Type::of(Scalar::Int, directions)));
        let signature = Signature { intrinsic: Intrinsic::Texture(call), parameters, result: result.clone() };
        signatures.push(signature.clone());
        if let Some(last) = optional(call.form) {
            let parameters = signature.parameters.iter().cloned().chain([last]).collect();
            signatures.push(Signature { parameters, ..signature });
        }
    }
    signatures
}

fn supports(call: TextureCall, kind: SamplerKind) -> bool {
    let is_cube = matches!(kind, SamplerKind::Cube | SamplerKind::CubeArray);
    !(call.projective && !matches!(kind, SamplerKind::D2 | SamplerKind::D3)
        || is_cube && (call.offset || call.form == TextureForm::Fetch)
        || kind == SamplerKind::D3 && call.form == TextureForm::Gather
        || kind == SamplerKind::External && call.form != TextureForm::Plain)
}

/// The coordinates without and with an array's layer.
fn dimensions(kind: SamplerKind) -> (u8, u8) {
    match kind {
        SamplerKind::D2 | SamplerKind::External => (2, 2),
        SamplerKind::D2Array => (2, 3),
        SamplerKind::D3 | SamplerKind::Cube => (3, 3),
        SamplerKind::CubeArray => (3, 4),
    }
}

/// The parameters after the sampler.
fn required(form: TextureForm, coordinates: u8, directions: u8) -> Vec<Type> {
    let (point, direction) = (Type::of(Scalar::Float, coordinates), Type::of(Scalar::Float, directions));
    match form {
        TextureForm::Plain | TextureForm::Gather => vec![point],
        TextureForm::Lod => vec![point, Type::FLOAT],
        TextureForm::Grad => vec![point, direction.clone(), direction],
        TextureForm::Fetch => vec![Type::of(Scalar::Int, coordinates), Type::INT],
        TextureForm::Size => vec![Type::INT],
        TextureForm::QueryLod => vec![direction],
        TextureForm::QueryLevels => Vec::new(),
    }
}

/// The bias, or the component to gather.
fn optional(form: TextureForm) -> Option<Type> {
    match form {
        TextureForm::Plain => Some(Type::FLOAT),
        TextureForm::Gather => Some(Type::INT),
        _ => None,
    }
}

fn result_type(form: TextureForm, sampler: SamplerType) -> Type {
    match (form, sampler.kind) {
        (TextureForm::Size, SamplerKind::D2Array | SamplerKind::D3 | SamplerKind::CubeArray) => {
            Type::Vector(Scalar::Int, 3)
        }
        (TextureForm::Size, _) => Type::Vector(Scalar::Int, 2),
        (TextureForm::QueryLod, _) => Type::Vector(Scalar::Float, 2),
        (TextureForm::QueryLevels, _) => Type::INT,
        _ => Type::Vector(sampler.texel, 4),
    }
}
