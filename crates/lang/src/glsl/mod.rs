//! GLSL ES 1.00 and 3.00, and desktop GLSL 110 to 330.
//!
//! A shader may use the types and functions of any of these versions, and may define its own function
//! under a built-in name, since files in the wild are written for whichever driver their author had.

mod built_ins;
mod declarations;

use std::sync::Arc;

use shadeloom_source::{Diagnostic, Error, Source};

use crate::Checked;
use crate::check::{Checker, Dialect, Parsed, Qualifiers, numbers};
use crate::cpp::{self, Preprocessed, Version};
use crate::lex::{Token, TokenKind, lex, sym};
use crate::tree::{Block, Expr, Literal, Module, Scalar, Span, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Vertex,
    Fragment,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub stage: Stage,
    /// Whether `iTime` and its kin are there without being declared.
    pub has_shadertoy_inputs: bool,
}

pub fn check(mut preprocessed: Preprocessed, options: Options) -> Checked {
    let conversions = match (preprocessed.is_defined("GL_ES"), preprocessed.version) {
        (false, _) => Conversions::Allowed,
        (true, None) => Conversions::Unportable,
        (true, Some(_)) => Conversions::Refused,
    };
    add_rare_samplers(&mut preprocessed);
    let Preprocessed { tokens, symbols, sources, diagnostics, macros, .. } = preprocessed;
    let mut checker = Checker::new(Glsl { options, conversions, location: 0 }, tokens, symbols, sources);
    checker.module.macros = macros;
    checker.declarations();
    // A library such as LYGIA declares functions that it leaves to the shader.
    checker.require_bodies_only_under(&["main", "mainImage"]);
    checker.finish(diagnostics)
}

/// These types are structs around a plain sampler, defined in GLSL for the shaders that name them.
fn add_rare_samplers(Preprocessed { tokens, symbols, sources, .. }: &mut Preprocessed) {
    const TYPES: [&str; 5] =
        ["sampler1D", "sampler2DRect", "sampler2DShadow", "samplerCubeShadow", "sampler2DArrayShadow"];
    if TYPES.iter().any(|name| symbols.find(name).is_some()) {
        let library = Source::new("<GLSL>/samplers.glsl", include_str!("samplers.glsl"));
        let definitions = lex(library.text(), sources.len() as u32, symbols);
        tokens.splice(0..0, definitions.into_iter().filter(|token| token.kind != TokenKind::End));
        sources.push(library);
    }
}

/// Checks GLSL 330 that is part of the program, such as an engine's lighting.
///
/// # Panics
/// If the text has an error.
pub fn prelude(name: &str, text: &str) -> Arc<Module> {
    let dialect = cpp::Dialect::Glsl(Version { number: 330, is_es: false });
    let resolver = |_: &str, _: &Source| Err(Diagnostic::error("include", "a prelude includes nothing"));
    let source = Source::new(format!("<prelude>/{name}"), text);
    let preprocessed =
        cpp::preprocess(&[source], cpp::Options { dialect, defines: &[], resolver: &resolver });
    let checked = check(preprocessed, Options { stage: Stage::Fragment, has_shadertoy_inputs: false });
    Error::check(&checked.diagnostics).expect("preludes are correct");
    checked.module
}

struct Glsl {
    options: Options,
    conversions: Conversions,
    /// From the `layout` of the declaration being read.
    location: u32,
}

/// What becomes of an int where a float is wanted. GLSL ES has no such conversion.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Conversions {
    Allowed,
    /// The file looks written for a browser, but does not say so.
    Unportable,
    Refused,
}

/// These came with later versions, so older files use them as names.
const LATER_QUALIFIERS: [&str; 7] =
    ["flat", "smooth", "noperspective", "centroid", "invariant", "precise", "layout"];
const QUALIFIERS: [&str; 10] =
    ["const", "in", "out", "inout", "uniform", "varying", "attribute", "lowp", "mediump", "highp"];

impl Dialect for Glsl {
    fn is_reserved(&self, word: &str) -> bool {
        QUALIFIERS.contains(&word) || word == "precision"
    }

    fn number(checker: &Checker<Self>, token: Token) -> Option<Literal> {
        numbers::c_number(checker.text(token))
    }

    fn built_in_variable(checker: &mut Checker<Self>, name: Token) -> Option<Expr> {
        checker.glsl_variable(name)
    }

    fn built_in_names(&self) -> Vec<&'static str> {
        built_ins::names(self.options).collect()
    }

    fn global_declaration(checker: &mut Checker<Self>) -> Parsed<()> {
        checker.global_declaration()
    }

    fn is_qualifier(&self, word: &str) -> bool {
        QUALIFIERS.contains(&word) || LATER_QUALIFIERS.contains(&word)
    }

    fn qualifier(checker: &mut Checker<Self>, qualifiers: &mut Qualifiers) -> Parsed<()> {
        if checker.eat_word("layout") {
            return checker.layout();
        }
        let word = checker.advance();
        checker.module.is_precise |= checker.text(word) == "precise";
        qualifiers.push(word);
        Ok(())
    }

    fn statement(checker: &mut Checker<Self>, block: &mut Block) -> Parsed<()> {
        if checker.eat_word("precision") { checker.precision() } else { checker.common_statement(block) }
    }

    fn conversion_cost(&self, expr: &Expr, to: &Type) -> Option<u32> {
        match (expr.ty.scalar(), to.scalar()) {
            _ if expr.ty == *to => Some(0),
            _ if expr.ty.size() != to.size() || self.conversions == Conversions::Refused => None,
            (Some(Scalar::Int | Scalar::Uint), Some(Scalar::Float)) => Some(1),
            (Some(Scalar::Int), Some(Scalar::Uint)) => Some(1),
            _ => None,
        }
    }

    fn convert(checker: &mut Checker<Self>, expr: Expr, to: &Type) -> Expr {
        if checker.dialect.conversions == Conversions::Unportable && expr.ty != *to {
            let message = format!(
                "WebGL refuses `{}` where `{to}` is wanted; only desktop OpenGL converts it",
                expr.ty
            );
            let warning = Diagnostic::warning("implicit-conversion", message);
            let warning = match checker.float_spelling(&expr).filter(|_| *to == Type::FLOAT) {
                Some(text) => warning.with_replacement(text),
                None => warning.with_help(format!("convert it with `{to}(...)`")),
            };
            checker.report_exactly(expr.span, warning);
        }
        expr.converted(to)
    }

    fn member(checker: &mut Checker<Self>, base: Expr, name: Token) -> Parsed<Expr> {
        match base.ty {
            _ if checker.text(name) == "length" && checker.at(sym::LEFT_PAREN) => checker.length_method(base),
            Type::Scalar(_) if checker.dialect.conversions == Conversions::Allowed => {
                Ok(checker.swizzle(base, name))
            }
            _ => Ok(checker.common_member(base, name)),
        }
    }

    fn call(checker: &mut Checker<Self>, name: Token, mut arguments: Vec<Expr>, span: Span) -> Expr {
        checker.infer_cube_channel(name, &mut arguments);
        let built_in = built_ins::signatures(checker.text(name), &arguments);
        checker.common_call(name, &built_in, arguments, span)
    }
}
