use super::{SCREEN, Stage};
use crate::check::Signature;
use crate::check::intrinsics::{self, COMMON, FLOAT, FLOATS, Table};
use crate::tree::{Expr, Intrinsic, TextureCall, TextureForm, Type};

/// Each type, with the names that have it.
type Variables = &'static [(&'static str, &'static str)];

const VERTEX: Variables = &[
    ("float", "SRC_BINORMALF SPEC_EXP POINT_SIZE INSTANCE_ID TIME"),
    ("vec2", "UV UV2"),
    ("vec3", "SRC_VERTEX SRC_NORMAL SRC_TANGENT VERTEX NORMAL TANGENT BINORMAL"),
    ("vec4", "POSITION COLOR VAR1 VAR2"),
    ("mat4", "WORLD_MATRIX INV_CAMERA_MATRIX PROJECTION_MATRIX MODELVIEW_MATRIX"),
];
const FRAGMENT: Variables = &[
    ("bool", "DISCARD"),
    ("float", "NORMALMAP_DEPTH SPEC_EXP GLOW SHADE_PARAM TIME"),
    ("vec2", "UV UV2 SCREEN_UV POINT_COORD"),
    ("vec3", "VERTEX NORMAL TANGENT BINORMAL NORMALMAP DIFFUSE SPECULAR EMISSION"),
    ("vec4", "POSITION COLOR VAR1 VAR2 DIFFUSE_ALPHA"),
    ("mat4", "INV_CAMERA_MATRIX"),
];
const LIGHT: Variables = &[
    ("float", "SPECULAR_EXP SHADE_PARAM TIME"),
    ("vec2", "POINT_COORD"),
    ("vec3", "NORMAL LIGHT_DIR LIGHT_DIFFUSE LIGHT_SPECULAR EYE_VEC DIFFUSE SPECULAR LIGHT SHADOW"),
];

/// Those that are as in GLSL.
const SHARED_FUNCTIONS: &str = "sin cos tan asin acos atan sinh cosh tanh pow exp log sqrt abs sign floor trunc round ceil \
    fract mod min max clamp mix step smoothstep length distance dot cross normalize reflect refract";
const OWN_FUNCTIONS: Table = &[
    ("atan2", Intrinsic::Atan2, &[&[FLOAT, FLOAT, FLOAT]]),
    ("pow", Intrinsic::Pow, &[&[FLOATS, FLOATS, FLOAT]]),
];

fn variables(stage: Stage) -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = match stage {
        Stage::Vertex => VERTEX,
        Stage::Fragment => FRAGMENT,
        Stage::Light => LIGHT,
    };
    rows.iter().flat_map(|&(ty, names)| names.split(' ').map(move |name| (name, ty)))
}

pub fn variable(name: &str, stage: Stage) -> Option<Type> {
    variables(stage).find(|&(known, _)| known == name).and_then(|(_, ty)| Type::named(ty))
}

pub fn names(stage: Stage) -> impl Iterator<Item = &'static str> {
    variables(stage)
        .map(|(name, _)| name)
        .chain(SHARED_FUNCTIONS.split(' '))
        .chain(["atan2", "tex", "texcube", SCREEN])
}

pub fn signatures(name: &str, arguments: &[Expr]) -> Vec<Signature> {
    let named = |name| Type::named(name).expect("GLSL has the type");
    let sample =
        Intrinsic::Texture(TextureCall { form: TextureForm::Plain, projective: false, offset: false });
    let (intrinsic, parameters, result) = match name {
        "tex" => (sample, [named("sampler2D"), named("vec2")].into(), "vec4"),
        "texcube" => (sample, [named("samplerCube"), named("vec3")].into(), "vec4"),
        SCREEN => (Intrinsic::Host(SCREEN), [named("vec2")].into(), "vec3"),
        _ => {
            let shared = SHARED_FUNCTIONS.split(' ').any(|known| known == name).then_some(COMMON);
            let all = shared
                .into_iter()
                .chain([OWN_FUNCTIONS])
                .flat_map(|table| intrinsics::signatures(table, name, arguments));
            return all.filter(|signature| signature.result.scalar() == Type::FLOAT.scalar()).collect();
        }
    };
    vec![Signature { intrinsic, parameters, result: named(result) }]
}
