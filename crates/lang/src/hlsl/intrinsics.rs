//! Built-in functions that map onto the tree's. The rest are written in `intrinsics.hlsl`.

use super::conversions::{RESHAPING, common_type, convert, cost, flags_of, operand};
use super::expressions::binary;
use super::types::shaped;
use super::{Hlsl, SAMPLED_PLACE, SAMPLED_TEXTURE, type_name};
use crate::check::Checker;
use crate::check::intrinsics::{COMMON, sized_signatures};
use crate::lex::Token;
use crate::tree::{
    BinaryOp, Expr, ExprKind, Intrinsic, Literal, Scalar, Span, TextureCall, TextureForm, Type,
};

#[derive(Clone, Copy)]
enum Rule {
    /// By component, once the arguments meet in a type made of this scalar or a wider one.
    Each(Intrinsic, Scalar),
    /// As GLSL's function of this name, at the size of the narrowest vector.
    Like(&'static str),
    Rewritten,
}

#[rustfmt::skip]
const FUNCTIONS: &[(&str, usize, Rule)] = {
    use Intrinsic::*;
    use Rule::*;
    const fn floats(intrinsic: Intrinsic) -> Rule { Each(intrinsic, Scalar::Float) }
    &[
        ("radians", 1, floats(Radians)), ("degrees", 1, floats(Degrees)),
        ("sin", 1, floats(Sin)), ("cos", 1, floats(Cos)), ("tan", 1, floats(Tan)),
        ("asin", 1, floats(Asin)), ("acos", 1, floats(Acos)), ("atan", 1, floats(Atan)), ("atan2", 2, floats(Atan2)),
        ("sinh", 1, floats(Sinh)), ("cosh", 1, floats(Cosh)), ("tanh", 1, floats(Tanh)),
        ("pow", 2, floats(Pow)), ("exp", 1, floats(Exp)), ("exp2", 1, floats(Exp2)),
        ("log", 1, floats(Log)), ("log2", 1, floats(Log2)), ("sqrt", 1, floats(Sqrt)), ("rsqrt", 1, floats(InverseSqrt)),
        ("floor", 1, floats(Floor)), ("ceil", 1, floats(Ceil)), ("trunc", 1, floats(Trunc)),
        ("round", 1, floats(RoundEven)), ("frac", 1, floats(Fract)),
        ("lerp", 3, floats(Mix)), ("step", 2, floats(Step)), ("smoothstep", 3, floats(Smoothstep)), ("fma", 3, floats(Fma)),
        ("ddx", 1, floats(DFdx)), ("ddx_coarse", 1, floats(DFdx)), ("ddx_fine", 1, floats(DFdx)),
        ("ddy", 1, floats(DFdy)), ("ddy_coarse", 1, floats(DFdy)), ("ddy_fine", 1, floats(DFdy)),
        ("fwidth", 1, floats(Fwidth)),
        ("min", 2, Each(Min, Scalar::Int)), ("max", 2, Each(Max, Scalar::Int)), ("clamp", 3, Each(Clamp, Scalar::Int)),
        ("length", 1, Like("length")), ("distance", 2, Like("distance")), ("cross", 2, Like("cross")),
        ("normalize", 1, Like("normalize")), ("faceforward", 3, Like("faceforward")),
        ("reflect", 2, Like("reflect")), ("refract", 3, Like("refract")), ("determinant", 1, Like("determinant")),
        ("modf", 2, Like("modf")), ("frexp", 2, Like("frexp")), ("isnan", 1, Like("isnan")), ("isinf", 1, Like("isinf")),
        ("countbits", 1, Like("bitCount")), ("reversebits", 1, Like("bitfieldReverse")),
        ("firstbitlow", 1, Like("findLSB")), ("firstbithigh", 1, Like("findMSB")),
        ("abs", 1, Rewritten), ("sign", 1, Rewritten), ("saturate", 1, Rewritten), ("rcp", 1, Rewritten),
        ("log10", 1, Rewritten), ("isfinite", 1, Rewritten), ("any", 1, Rewritten), ("all", 1, Rewritten),
        ("asfloat", 1, Rewritten), ("asint", 1, Rewritten), ("asuint", 1, Rewritten), ("transpose", 1, Rewritten),
        ("fmod", 2, Rewritten), ("ldexp", 2, Rewritten), ("dot", 2, Rewritten), ("mul", 2, Rewritten), ("mad", 3, Rewritten),
    ]
};

pub fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|row| row.0)
}

fn intrinsic(intrinsic: Intrinsic, arguments: impl Into<Vec<Expr>>, ty: &Type) -> Expr {
    let arguments = arguments.into();
    let span = arguments[0].span;
    Expr::new(ExprKind::Intrinsic(intrinsic, arguments), ty.clone(), span)
}

/// The type that the arguments meet in, if all are numbers.
fn meeting_type(arguments: &[Expr], least: Scalar) -> Option<Type> {
    arguments.iter().try_fold(Type::Scalar(least), |ty, argument| common_type(&ty, &argument.ty, least))
}

impl Checker<Hlsl> {
    pub(super) fn call(&mut self, name: Token, arguments: Vec<Expr>, span: Span) -> Expr {
        let text = self.symbols.name(name.symbol);
        if text.starts_with("__")
            && self.is_built_in(name.span)
            && let Some((function, ty)) = primitive(&text, &arguments)
        {
            return Expr::new(ExprKind::Intrinsic(function, arguments), ty, span);
        }
        let own = self.best_function(name, &arguments, |expr, to| cost(&expr.ty, to));
        let Some(&(_, count, rule)) = FUNCTIONS.iter().find(|row| row.0 == &*text) else {
            return self.common_call(name, &[], arguments, span);
        };
        if let ("any" | "all", [flags]) = (&*text, &arguments[..])
            && *flags.ty.element() == Type::BOOL
            && flags.ty.is_array()
        {
            let function = if &*text == "any" { Intrinsic::Any } else { Intrinsic::All };
            return Expr::new(ExprKind::Intrinsic(function, arguments), Type::BOOL, span);
        }
        let ty = meeting_type(&arguments, Scalar::Int).filter(|_| arguments.len() == count);
        let is_product = &*text == "mul"
            && arguments.len() == 2
            && arguments.iter().all(|argument| argument.ty.scalar().is_some());
        let result = match (own, ty, rule) {
            (Some((cost, id)), ty, _) if cost < RESHAPING || ty.is_none() && !is_product => {
                return self.call_function(id, arguments, span);
            }
            _ if is_product => product(arguments),
            (_, Some(ty), Rule::Each(function, least)) => {
                let ty = ty.with_scalar(ty.scalar().unwrap_or(least).max(least));
                Ok(intrinsic(
                    function,
                    arguments.into_iter().map(|argument| convert(argument, &ty)).collect::<Vec<_>>(),
                    &ty,
                ))
            }
            (_, Some(ty), Rule::Like(function)) => {
                let size =
                    if let Type::Matrix { columns, .. } = ty { columns } else { ty.scalar_count() as u8 };
                return self.common_call(name, &sized_signatures(COMMON, function, size), arguments, span);
            }
            (_, Some(ty), Rule::Rewritten) => rewritten(&text, arguments, &ty),
            (_, None, _) => Err(arguments),
        };
        result.map(|expr| Expr { span, ..expr }).unwrap_or_else(|arguments| {
            let types: Vec<_> = arguments.iter().take(32).map(|argument| type_name(&argument.ty)).collect();
            self.error(
                "no-matching-function",
                span,
                format!("`{text}` does not take `({})`", types.join(", ")),
            )
        })
    }
}

/// Gives the arguments back if they do not fit. `ty` is the type that they meet in.
fn rewritten(name: &str, arguments: Vec<Expr>, ty: &Type) -> Result<Expr, Vec<Expr>> {
    let (floats, span) = (ty.with_scalar(Scalar::Float), arguments[0].span);
    let float = |value| Expr::literal(Literal::Float(value), span);
    let scalar = ty.scalar().unwrap_or(Scalar::Float);
    if (name == "transpose" && ty.size().is_some())
        || (matches!(name, "dot" | "asint" | "asuint" | "sign") && ty.size().is_none())
    {
        return Err(arguments);
    }
    let mut arguments = arguments.into_iter();
    let mut next = |ty: &Type| convert(arguments.next().expect("the arguments were counted"), ty);
    let of_floats = |function, value| intrinsic(function, [value], &floats);
    Ok(match (name, scalar) {
        ("abs", Scalar::Uint) | ("asfloat", Scalar::Float) => next(ty),
        ("abs", _) => intrinsic(Intrinsic::Abs, [next(ty)], ty),
        ("sign", _) => of_floats(Intrinsic::Sign, next(&floats)).converted(&ty.with_scalar(Scalar::Int)),
        ("saturate", _) => intrinsic(Intrinsic::Clamp, [next(&floats), float(0.0), float(1.0)], &floats),
        ("rcp", _) => binary(BinaryOp::Divide, float(1.0), next(&floats), floats),
        ("log10", _) => binary(
            BinaryOp::MultiplyComponents,
            of_floats(Intrinsic::Log2, next(&floats)),
            float(std::f32::consts::LOG10_2),
            floats,
        ),
        ("isfinite", _) => binary(
            BinaryOp::Less,
            of_floats(Intrinsic::Abs, next(&floats)),
            float(f32::INFINITY),
            flags_of(ty),
        ),
        ("any", _) => intrinsic(Intrinsic::Any, [next(&flags_of(ty))], &Type::BOOL),
        ("all", _) => intrinsic(Intrinsic::All, [next(&flags_of(ty))], &Type::BOOL),
        ("asfloat", _) => of_floats(Intrinsic::IntBitsToFloat, next(&ty.with_scalar(Scalar::Int))),
        ("asint" | "asuint", _) => {
            let ints = ty.with_scalar(Scalar::Int);
            let bits = if scalar == Scalar::Float {
                intrinsic(Intrinsic::FloatBitsToInt, [next(ty)], &ints)
            } else {
                next(&ints)
            };
            bits.converted(&ty.with_scalar(if name == "asint" { Scalar::Int } else { Scalar::Uint }))
        }
        ("transpose", _) => {
            let &Type::Matrix { columns, rows } = ty else { unreachable!("only a matrix has no size") };
            intrinsic(Intrinsic::Transpose, [next(ty)], &Type::Matrix { columns: rows, rows: columns })
        }
        ("fmod", _) => binary(BinaryOp::Remainder, next(&floats), next(&floats), floats),
        ("ldexp", _) => binary(
            BinaryOp::MultiplyComponents,
            next(&floats),
            of_floats(Intrinsic::Exp2, next(&floats)),
            floats,
        ),
        ("dot", _) => intrinsic(Intrinsic::Dot, [next(&floats), next(&floats)], &Type::FLOAT)
            .converted(&Type::Scalar(scalar)),
        _ => {
            let scaled = binary(BinaryOp::MultiplyComponents, next(ty), next(ty), ty.clone());
            binary(BinaryOp::Add, scaled, next(ty), ty.clone())
        }
    })
}

/// `mul`. Where the inner sizes differ, the larger operand is cut down.
fn product(mut arguments: Vec<Expr>) -> Result<Expr, Vec<Expr>> {
    // HLSL's rows are the tree's columns.
    let matrix = |rows, columns| shaped(Scalar::Float, rows, columns);
    let vector = |size| Type::of(Scalar::Float, size);
    let [left, right, result] = match (&arguments[0].ty, &arguments[1].ty) {
        (&Type::Matrix { columns: rows, rows: inner }, &Type::Vector(_, size)) => {
            [matrix(rows, inner.min(size)), vector(inner.min(size)), vector(rows)]
        }
        (&Type::Vector(_, size), &Type::Matrix { columns: inner, rows: columns }) => {
            [vector(inner.min(size)), matrix(inner.min(size), columns), vector(columns)]
        }
        (&Type::Matrix { columns: rows, rows: inner }, &Type::Matrix { columns: other, rows: columns }) => {
            [matrix(rows, inner.min(other)), matrix(inner.min(other), columns), matrix(rows, columns)]
        }
        (left, right) => {
            let Some(ty) = common_type(left, right, Scalar::Int) else { return Err(arguments) };
            if matches!((left, right), (Type::Vector(..), Type::Vector(..))) {
                return rewritten("dot", arguments, &ty);
            }
            let (left, right) = (operand(arguments.remove(0), &ty), operand(arguments.remove(0), &ty));
            return Ok(binary(BinaryOp::MultiplyComponents, left, right, ty));
        }
    };
    let (left, right) = (convert(arguments.remove(0), &left), convert(arguments.remove(0), &right));
    Ok(binary(BinaryOp::Multiply, right, left, result))
}

/// What `intrinsics.hlsl` is built on. It passes arguments of the right types.
fn primitive(name: &str, arguments: &[Expr]) -> Option<(Intrinsic, Type)> {
    let texture = |form| Intrinsic::Texture(TextureCall { form, projective: false, offset: false });
    let texel = Type::Vector(Scalar::Float, 4);
    Some(match name {
        "__sample" => (texture(TextureForm::Plain), texel),
        "__sampleLevel" => (texture(TextureForm::Lod), texel),
        "__sampleGrad" => (texture(TextureForm::Grad), texel),
        "__fetch" => (texture(TextureForm::Fetch), texel),
        "__gather" => (texture(TextureForm::Gather), texel),
        "__size" => (texture(TextureForm::Size), Type::Vector(Scalar::Int, 2)),
        "__packHalves" => (Intrinsic::PackHalf2x16, Type::UINT),
        "__unpackHalves" => (Intrinsic::UnpackHalf2x16, Type::Vector(Scalar::Float, 2)),
        "__through" => (Intrinsic::Host(SAMPLED_TEXTURE), arguments.first()?.ty.clone()),
        "__place" => (Intrinsic::Host(SAMPLED_PLACE), arguments.last()?.ty.clone()),
        _ => return None,
    })
}
