//! What can be typed next.

use std::collections::HashSet;

use serde_json::{Value, json};
use shadeloom_lang::godot::{self, ShaderType};
use shadeloom_lang::tree::{Scalar, Type};

use crate::document::{Cursor, Document};
use crate::names::{Kind, Meaning};

const KEYWORDS: &str = "if else for while do switch case default break continue return discard struct const in out \
    inout uniform true false void bool int uint float";
const GLSL_TYPES: &str = "vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 bvec2 bvec3 bvec4 mat2 mat3 mat4 \
    sampler2D sampler2DArray sampler3D samplerCube";

pub fn complete(document: &Document, params: &Value) -> Option<Value> {
    let cursor = document.cursor(&params["position"])?;
    let meanings = match cursor.before().strip_suffix('.') {
        Some(base) => members(&cursor, &type_of_chain(&cursor, base).unwrap_or(Type::Unknown)),
        None => godot_words(&cursor).unwrap_or_else(|| names(&cursor)),
    };
    let mut seen = HashSet::new();
    let items = meanings.iter().filter(|meaning| !meaning.name.is_empty() && seen.insert(&meaning.name)).map(
        |meaning| json!({ "label": meaning.name, "kind": meaning.kind as u8, "detail": meaning.declaration }),
    );
    Some(items.collect())
}

fn words<T: AsRef<str>>(names: impl IntoIterator<Item = T>, kind: Kind) -> Vec<Meaning> {
    names.into_iter().map(|name| Meaning::word(name.as_ref(), kind)).collect()
}

fn names(cursor: &Cursor) -> Vec<Meaning> {
    let mut all = cursor.meanings();
    all.extend(words(&cursor.module.built_in_names, Kind::Function));
    all.extend(words(KEYWORDS.split(' '), Kind::Keyword));
    let types = GLSL_TYPES.split(' ').filter_map(Type::named).map(|ty| cursor.module.spell(&ty));
    all.extend(words(types, Kind::Keyword));
    if !cursor.shader_types().is_empty() {
        all.extend(words(godot::KEYWORDS, Kind::Keyword));
    }
    if cursor.function.is_none() {
        all.extend(words(cursor.shader_types().iter().flat_map(|ty| ty.stages), Kind::Function));
    }
    all
}

/// In the declarations that take words of their own: shader types, modes and hints.
fn godot_words(cursor: &Cursor) -> Option<Vec<Meaning>> {
    let types = Some(cursor.shader_types()).filter(|types| !types.is_empty() && cursor.function.is_none())?;
    let declaration = cursor.before().rsplit([';', '}']).next()?;
    let has = |keyword: &str| {
        let mut code = declaration.lines().filter_map(|line| line.split("//").next());
        code.any(|line| line.split_whitespace().any(|word| word == keyword))
    };
    let names: Vec<String> = if has("shader_type") {
        godot::SHADER_TYPES.iter().map(|ty| ty.name.into()).collect()
    } else if has("render_mode") {
        types.iter().flat_map(ShaderType::render_mode_names).collect()
    } else if has("stencil_mode") {
        types.iter().flat_map(ShaderType::stencil_mode_names).collect()
    } else if has("uniform") && declaration.trim_end().ends_with([':', ',']) && !declaration.contains('=') {
        godot::hint_names().map(Into::into).collect()
    } else {
        return None;
    };
    Some(words(names, Kind::Keyword))
}

/// The type of the `a.b[i].c` that `text` ends with.
fn type_of_chain(cursor: &Cursor, mut text: &str) -> Option<Type> {
    // Last first. `None` is an index.
    let mut steps = Vec::new();
    let first = loop {
        if text.ends_with([']', ')']) {
            steps.extend(text.ends_with(']').then_some(None));
            text = before_brackets(text)?;
            continue;
        }
        let rest = text.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
        let name = &text[rest.len()..];
        let Some(base) = rest.strip_suffix('.') else { break name };
        steps.push(Some(name));
        text = base;
    };
    let start = Type::named(first)
        .or_else(|| Some(cursor.meanings().into_iter().find(|own| own.name == first)?.ty))?;
    steps.into_iter().rev().try_fold(start, |ty, step| match (step, &ty) {
        (Some(name), Type::Vector(scalar, _)) => Some(Type::of(*scalar, name.len().clamp(1, 4) as u8)),
        (Some(name), _) => Some(members(cursor, &ty).into_iter().find(|member| member.name == name)?.ty),
        (None, Type::Matrix { rows, .. }) => Some(Type::of(Scalar::Float, *rows)),
        (None, _) => ty.is_array().then(|| ty.element().clone()),
    })
}

/// The text before the bracket that pairs with its last character.
fn before_brackets(text: &str) -> Option<&str> {
    let mut depth = 0;
    let opening = text.bytes().rposition(|byte| {
        depth += i32::from(matches!(byte, b')' | b']')) - i32::from(matches!(byte, b'(' | b'['));
        depth == 0
    });
    Some(&text[..opening?])
}

fn members(cursor: &Cursor, ty: &Type) -> Vec<Meaning> {
    match ty {
        Type::Struct(own) => own.fields.iter().map(|field| cursor.field(field)).collect(),
        Type::Vector(_, size) => {
            let of_set =
                |set: &'static str| (0..usize::from(*size)).flat_map(move |at| [&set[at..=at], &set[..=at]]);
            words(of_set("xyzw").chain(of_set("rgba")), Kind::Field)
        }
        Type::Array(..) => words(["length"], Kind::Function),
        _ => Vec::new(),
    }
}
