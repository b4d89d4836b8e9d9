use super::Stage;
use crate::check::intrinsics::{self, BOOLS, FLOAT, FLOATS, Table};
use crate::check::{Access, Signature, textures};
use crate::tree::{Expr, Intrinsic, Scalar, TextureCall, Type};

const VEC4: Type = Type::Vector(Scalar::Float, 4);

/// Each with its stage, and whether it can be written.
const VARIABLES: &[(&str, Stage, Type, bool)] = &[
    ("gl_Position", Stage::Vertex, VEC4, true),
    ("gl_PointSize", Stage::Vertex, Type::FLOAT, true),
    ("gl_VertexID", Stage::Vertex, Type::INT, false),
    ("gl_InstanceID", Stage::Vertex, Type::INT, false),
    ("gl_FragCoord", Stage::Fragment, VEC4, false),
    ("gl_FrontFacing", Stage::Fragment, Type::BOOL, false),
    ("gl_PointCoord", Stage::Fragment, Type::Vector(Scalar::Float, 2), false),
    ("gl_FragColor", Stage::Fragment, VEC4, true),
    ("gl_FragDepth", Stage::Fragment, Type::FLOAT, true),
];

/// The forms that Godot lacks.
const MORE_FUNCTIONS: Table = &[
    ("mix", Intrinsic::Mix, &[&[FLOATS, FLOATS, FLOATS, BOOLS]]),
    ("faceforward", Intrinsic::FaceForward, &[&[FLOAT, FLOAT, FLOAT, FLOAT]]),
    ("reflect", Intrinsic::Reflect, &[&[FLOAT, FLOAT, FLOAT]]),
    ("refract", Intrinsic::Refract, &[&[FLOAT, FLOAT, FLOAT, FLOAT]]),
];

pub fn variable(name: &str, stage: Stage) -> Option<(Type, Access)> {
    let (_, _, ty, is_writable) = VARIABLES.iter().find(|row| row.0 == name && row.1 == stage)?;
    Some((ty.clone(), if *is_writable { Access::Writable } else { Access::ReadOnly }))
}

pub fn names(stage: Stage) -> impl Iterator<Item = &'static str> {
    let variables = VARIABLES.iter().filter(move |row| row.1 == stage).map(|row| row.0);
    variables.chain(intrinsics::names(intrinsics::COMMON)).chain(textures::names())
}

pub fn signatures(name: &str, arguments: &[Expr]) -> Vec<Signature> {
    if let Some(call) = texture_call(name) {
        return textures::signatures(call, arguments);
    }
    let mut signatures = intrinsics::signatures(intrinsics::COMMON, name, arguments);
    signatures.extend(intrinsics::signatures(MORE_FUNCTIONS, name, arguments));
    signatures
}

fn texture_call(name: &str) -> Option<TextureCall> {
    if let Some(plain) = name.strip_suffix("Offset") {
        return textures::call_named(plain).map(|call| TextureCall { offset: true, ..call });
    }
    let rest = ["texture2D", "texture3D", "textureCube"].iter().find_map(|old| name.strip_prefix(old));
    match rest {
        Some(rest) => textures::call_named(&format!("texture{}", rest.trim_end_matches("EXT"))),
        None => textures::call_named(name),
    }
}
