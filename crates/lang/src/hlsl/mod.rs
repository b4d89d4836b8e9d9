//! Cg and HLSL, as Unity's compiler reads them.
//!
//! `half` and `fixed` are `float`, and every matrix is of floats.

mod conversions;
mod declarations;
mod expressions;
mod intrinsics;
mod statements;
mod types;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use shadeloom_source::Source;

pub use types::{is_sampler_state, type_name};

use crate::Checked;
use crate::check::{Checker, Dialect, Parsed, Qualifiers, numbers};
use crate::cpp::{self, Preprocessed};
use crate::lex::{Symbol, Token, sym};
use crate::tree::{Block, Expr, FunctionId, Literal, LocalId, Name, Span, Type, UnaryOp};

/// The host call that gives a texture as read through a `SamplerState`, from the two of them.
pub const SAMPLED_TEXTURE: &str = "sampled texture";
/// The host call that gives the coordinates to read at, from a texture, a `SamplerState` and coordinates.
pub const SAMPLED_PLACE: &str = "sampled place";

/// Checks `roots` as one text.
pub fn check(roots: &[Arc<Source>], defines: &[(String, String)], resolver: &cpp::Resolver<'_>) -> Checked {
    let roots = [&[Source::new("<hlsl>/intrinsics.hlsl", include_str!("intrinsics.hlsl"))], roots].concat();
    let Preprocessed { tokens, symbols, sources, diagnostics, .. } =
        cpp::preprocess(&roots, cpp::Options { dialect: cpp::Dialect::Hlsl, defines, resolver });
    let mut checker = Checker::new(Hlsl::default(), tokens, symbols, sources);
    checker.declarations();
    checker.finish(diagnostics)
}

/// The functions and the common types that no source declares.
pub fn built_in_names() -> Vec<&'static str> {
    let types =
        "float2 float3 float4 float3x3 float4x4 half half2 half3 half4 fixed fixed2 fixed3 fixed4 sampler2D";
    intrinsics::names().chain(types.split(' ')).collect()
}

#[derive(Default)]
struct Hlsl {
    /// The first word of each type read since a function's name.
    type_words: Vec<Symbol>,
    /// Those of each function's parameters. They tell a `half` overload from a `float` one.
    spellings: FxHashMap<FunctionId, Vec<Symbol>>,
    /// This function's variables that have outlived their `for`.
    loop_variables: FxHashSet<LocalId>,
}

const RESERVED: [&str; 15] = [
    "static",
    "const",
    "uniform",
    "inline",
    "extern",
    "volatile",
    "row_major",
    "column_major",
    "nointerpolation",
    "noperspective",
    "in",
    "out",
    "inout",
    "typedef",
    "cbuffer",
];

impl Dialect for Hlsl {
    const HAS_NESTED_ARRAYS: bool = true;
    const HAS_EMPTY_STRUCTS: bool = true;

    fn built_in_type(&self, word: &str) -> Option<Type> {
        types::named(word)
    }

    fn spell(ty: &Type) -> String {
        type_name(ty)
    }

    fn is_reserved(&self, word: &str) -> bool {
        RESERVED.contains(&word)
    }

    fn number(checker: &Checker<Self>, token: Token) -> Option<Literal> {
        let text = checker.text(token).trim_end_matches(['l', 'L']);
        // A whole number takes a type that holds it, so `0xffffffff` is not -1.
        match numbers::c_number(text) {
            Some(Literal::Int(wrapped @ ..0)) => Some(Literal::Uint(wrapped as u32)),
            None => text.strip_suffix(['h', 'H']).unwrap_or(text).parse().ok().map(Literal::Float),
            number => number,
        }
    }

    fn built_in_variable(_: &mut Checker<Self>, _: Token) -> Option<Expr> {
        None
    }

    fn built_in_names(&self) -> Vec<&'static str> {
        built_in_names()
    }

    fn global_declaration(checker: &mut Checker<Self>) -> Parsed<()> {
        checker.global_declaration()
    }

    fn is_qualifier(&self, word: &str) -> bool {
        RESERVED[..13].contains(&word)
            || matches!(word, "linear" | "centroid" | "sample" | "precise" | "shared" | "unorm" | "snorm")
    }

    fn qualifier(checker: &mut Checker<Self>, qualifiers: &mut Qualifiers) -> Parsed<()> {
        let word = checker.advance();
        let is_flat = checker.text(word) == "nointerpolation";
        qualifiers.push(if is_flat { Token { symbol: sym::FLAT, ..word } } else { word });
        Ok(())
    }

    fn type_specifier(checker: &mut Checker<Self>) -> Parsed<Type> {
        checker.type_specifier()
    }

    fn semantic(checker: &mut Checker<Self>) -> Parsed<Option<Name>> {
        checker.semantic()
    }

    fn default_argument(checker: &mut Checker<Self>, ty: &Type) -> Parsed<Option<Expr>> {
        checker.eat(sym::ASSIGN).then(|| Self::initialiser(checker, ty)).transpose()
    }

    fn initialiser(checker: &mut Checker<Self>, ty: &Type) -> Parsed<Expr> {
        if checker.at(sym::LEFT_BRACE) {
            checker.braced_initialiser(ty)
        } else {
            checker.common_initialiser(ty)
        }
    }

    fn statement(checker: &mut Checker<Self>, block: &mut Block) -> Parsed<()> {
        checker.hlsl_statement(block)
    }

    fn operand(checker: &mut Checker<Self>) -> Parsed<Expr> {
        if checker.at_cast() { checker.cast() } else { checker.common_operand() }
    }

    fn primary(checker: &mut Checker<Self>) -> Parsed<Expr> {
        checker.swizzled_number().map_or_else(|| checker.common_primary(), Ok)
    }

    fn conversion_cost(&self, expr: &Expr, to: &Type) -> Option<u32> {
        conversions::cost(&expr.ty, to)
    }

    fn convert(_: &mut Checker<Self>, expr: Expr, to: &Type) -> Expr {
        conversions::convert(expr, to)
    }

    fn unary(checker: &mut Checker<Self>, op: UnaryOp, operand: Expr, span: Span) -> Expr {
        checker.unary(op, operand, span)
    }

    fn binary(checker: &mut Checker<Self>, op: Symbol, left: Expr, right: Expr) -> Expr {
        checker.binary(op, left, right)
    }

    fn assign(checker: &mut Checker<Self>, op: Symbol, target: Expr, value: Expr) -> Expr {
        if op == sym::ASSIGN {
            checker.common_assign(op, target, value)
        } else {
            checker.compound_assign(op, target, value)
        }
    }

    fn conditional(checker: &mut Checker<Self>, condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        checker.conditional(condition, then, otherwise)
    }

    fn member(checker: &mut Checker<Self>, base: Expr, name: Token) -> Parsed<Expr> {
        Ok(match base.ty {
            Type::Sampler(_) if checker.at(sym::LEFT_PAREN) => checker.texture_method(base, name)?,
            Type::Scalar(_) => checker.swizzle(base, name),
            Type::Matrix { .. } => checker.matrix_swizzle(base, name),
            Type::Array(_, length) if checker.text(name) == "Length" => {
                Expr::literal(Literal::Uint(length), base.span.to(name.span))
            }
            _ => checker.common_member(base, name),
        })
    }

    fn index(checker: &mut Checker<Self>, base: Expr, index: Expr) -> Expr {
        checker.index(base, index)
    }

    fn construct(checker: &mut Checker<Self>, ty: Type, arguments: Vec<Expr>, span: Span) -> Expr {
        checker.construct(ty, arguments, span)
    }

    fn call(checker: &mut Checker<Self>, name: Token, arguments: Vec<Expr>, span: Span) -> Expr {
        checker.call(name, arguments, span)
    }
}

impl Checker<Hlsl> {
    /// Whether this is in text that is part of the program, and not the user's.
    fn is_built_in(&self, span: Span) -> bool {
        self.module.sources[span.source as usize].is_built_in()
    }
}
