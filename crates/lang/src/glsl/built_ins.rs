//! GLSL's built-in variables, and the forms of built-in functions that Godot lacks.

use super::{Glsl, Options, Stage};
use crate::check::intrinsics::{self, BOOLS, FLOAT, FLOATS, INTS, Table, UINTS};
use crate::check::{Access, Checker, Signature, textures};
use crate::lex::Token;
use crate::tree::{
    Expr, ExprKind, Intrinsic, Literal, SamplerKind, SamplerType, Scalar, Storage, TextureCall, Type,
};

/// A name, its type, and its length if it is an array.
type Variables = &'static [(&'static str, &'static str, u32)];

const VERTEX_INPUTS: Variables = &[
    ("gl_VertexID", "int", 0),
    ("gl_InstanceID", "int", 0),
    ("gl_Vertex", "vec4", 0),
    ("gl_Normal", "vec3", 0),
    ("gl_Color", "vec4", 0),
    ("gl_MultiTexCoord0", "vec4", 0),
];
const VERTEX_OUTPUTS: Variables = &[
    ("gl_Position", "vec4", 0),
    ("gl_PointSize", "float", 0),
    ("gl_FrontColor", "vec4", 0),
    ("gl_TexCoord", "vec4", 8),
];
const FRAGMENT_INPUTS: Variables = &[
    ("gl_FragCoord", "vec4", 0),
    ("gl_FrontFacing", "bool", 0),
    ("gl_PointCoord", "vec2", 0),
    ("gl_Color", "vec4", 0),
    ("gl_TexCoord", "vec4", 8),
];
const FRAGMENT_OUTPUTS: Variables =
    &[("gl_FragColor", "vec4", 0), ("gl_FragData", "vec4", 8), ("gl_FragDepth", "float", 0)];
const MATRICES: Variables = &[
    ("gl_ModelViewMatrix", "mat4", 0),
    ("gl_ProjectionMatrix", "mat4", 0),
    ("gl_ModelViewProjectionMatrix", "mat4", 0),
    ("gl_NormalMatrix", "mat3", 0),
];
const SHADERTOY_INPUTS: Variables = &[
    ("iResolution", "vec3", 0),
    ("iTime", "float", 0),
    ("iGlobalTime", "float", 0),
    ("iTimeDelta", "float", 0),
    ("iFrameRate", "float", 0),
    ("iFrame", "int", 0),
    ("iDate", "vec4", 0),
    ("iMouse", "vec4", 0),
    ("iSampleRate", "float", 0),
    ("iChannelTime", "float", 4),
    ("iChannelResolution", "vec3", 4),
    ("iChannel0", "sampler2D", 0),
    ("iChannel1", "sampler2D", 0),
    ("iChannel2", "sampler2D", 0),
    ("iChannel3", "sampler2D", 0),
];
const CONSTANTS: [(&str, i32); 8] = [
    ("gl_MaxVertexAttribs", 16),
    ("gl_MaxVertexUniformVectors", 256),
    ("gl_MaxFragmentUniformVectors", 256),
    ("gl_MaxVaryingVectors", 15),
    ("gl_MaxVertexTextureImageUnits", 16),
    ("gl_MaxTextureImageUnits", 16),
    ("gl_MaxCombinedTextureImageUnits", 32),
    ("gl_MaxDrawBuffers", 8),
];

/// These go before the common forms, and so win over them.
const MORE_FUNCTIONS: Table = &[
    (
        "mix",
        Intrinsic::Mix,
        &[&[FLOATS, FLOATS, FLOATS, BOOLS], &[INTS, INTS, INTS, BOOLS], &[UINTS, UINTS, UINTS, BOOLS]],
    ),
    ("faceforward", Intrinsic::FaceForward, &[&[FLOAT, FLOAT, FLOAT, FLOAT]]),
    ("reflect", Intrinsic::Reflect, &[&[FLOAT, FLOAT, FLOAT]]),
    ("refract", Intrinsic::Refract, &[&[FLOAT, FLOAT, FLOAT, FLOAT]]),
    ("bitCount", Intrinsic::BitCount, &[&[INTS, UINTS]]),
    ("findLSB", Intrinsic::FindLsb, &[&[INTS, UINTS]]),
    ("findMSB", Intrinsic::FindMsb, &[&[INTS, UINTS]]),
];

/// Each with whether it can be written.
fn variables(options: Options) -> impl Iterator<Item = (&'static (&'static str, &'static str, u32), bool)> {
    let (inputs, outputs) = match options.stage {
        Stage::Vertex => (VERTEX_INPUTS, VERTEX_OUTPUTS),
        Stage::Fragment => (FRAGMENT_INPUTS, FRAGMENT_OUTPUTS),
    };
    let hosts = if options.has_shadertoy_inputs { SHADERTOY_INPUTS } else { &[] };
    let read_only = [inputs, MATRICES, hosts].into_iter().flatten().map(|row| (row, false));
    read_only.chain(outputs.iter().map(|row| (row, true)))
}

pub fn names(options: Options) -> impl Iterator<Item = &'static str> {
    variables(options)
        .map(|(row, _)| row.0)
        .chain(intrinsics::names(intrinsics::COMMON))
        .chain(textures::names())
        .chain(["texture2D", "textureCube"])
}

impl Checker<Glsl> {
    pub(super) fn glsl_variable(&mut self, mut name: Token) -> Option<Expr> {
        if self.text(name) == "gl_FragDepthEXT" {
            name.symbol = self.symbols.intern("gl_FragDepth");
        }
        let text = self.text(name);
        if let Some(&(_, value)) = CONSTANTS.iter().find(|row| row.0 == text) {
            return Some(Expr::literal(Literal::Int(value), name.span));
        }
        let (&(_, ty, length), is_writable) =
            variables(self.dialect.options).find(|(row, _)| row.0 == text)?;
        let ty = Type::named(ty).map(|ty| if length == 0 { ty } else { ty.array(length) })?;
        Some(self.built_in(name, ty, if is_writable { Access::Writable } else { Access::ReadOnly }))
    }

    /// Pasted code does not say what its channels hold. One that is read by direction is a cube map.
    pub(super) fn infer_cube_channel(&mut self, function: Token, arguments: &mut [Expr]) {
        if let [sampler, direction, ..] = arguments
            && let ExprKind::Global(id) = sampler.kind
            && matches!((&self.module[id].storage, &sampler.ty), (Storage::BuiltIn, Type::Sampler(_)))
            && direction.ty == Type::Vector(Scalar::Float, 3)
            && texture_call(self.text(function)).is_some_and(|call| !call.projective)
            && let Some(symbol) = self.symbols.find(&self.module[id].name)
        {
            let cube = Type::Sampler(SamplerType { kind: SamplerKind::Cube, texel: Scalar::Float });
            *sampler =
                self.built_in(Token { symbol, span: sampler.span, ..function }, cube, Access::ReadOnly);
        }
    }
}

pub fn signatures(name: &str, arguments: &[Expr]) -> Vec<Signature> {
    if let Some(call) = texture_call(name) {
        return textures::signatures(call, arguments);
    }
    let mut signatures = Vec::from_iter(of_any_matrix(name, arguments));
    signatures.extend(
        [MORE_FUNCTIONS, intrinsics::COMMON]
            .into_iter()
            .flat_map(|table| intrinsics::signatures(table, name, arguments)),
    );
    signatures
}

/// The functions that also take or make matrices that are not square.
fn of_any_matrix(name: &str, arguments: &[Expr]) -> Option<Signature> {
    let (intrinsic, parameters, result) = match (name, &arguments.first()?.ty, &arguments.last()?.ty) {
        ("transpose", matrix @ &Type::Matrix { columns, rows }, _) => {
            (Intrinsic::Transpose, [matrix.clone()].into(), Type::Matrix { columns: rows, rows: columns })
        }
        ("matrixCompMult", matrix @ Type::Matrix { .. }, _) => {
            (Intrinsic::MatrixCompMult, [matrix.clone(), matrix.clone()].into(), matrix.clone())
        }
        ("outerProduct", &Type::Vector(_, rows), &Type::Vector(_, columns)) => {
            let parameters =
                [rows, columns].into_iter().map(|size| Type::Vector(Scalar::Float, size)).collect();
            (Intrinsic::OuterProduct, parameters, Type::Matrix { columns, rows })
        }
        _ => return None,
    };
    Some(Signature { intrinsic, parameters, result })
}

fn texture_call(name: &str) -> Option<TextureCall> {
    if let Some(plain) = name.strip_suffix("Offset") {
        return textures::call_named(plain).map(|call| TextureCall { offset: true, ..call });
    }
    match ["texture2DArray", "texture2D", "texture3D", "textureCube"]
        .iter()
        .find_map(|old| name.strip_prefix(old))
    {
        Some(form) => {
            textures::call_named(&format!("texture{}", form.trim_end_matches("EXT").trim_end_matches("ARB")))
        }
        None => textures::call_named(name),
    }
}
