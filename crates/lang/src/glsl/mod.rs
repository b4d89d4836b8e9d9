//! GLSL ES 1.00 and 3.00, and desktop GLSL 110 to 330.

mod built_ins;
mod declarations;

use std::sync::Arc;

use shadeloom_source::{Diagnostic, Error, Source};

use crate::Checked;
use crate::check::{Checker, Dialect, Parsed, Qualifiers, numbers};
use crate::cpp::{self, Preprocessed, Version};
use crate::lex::{Token, sym};
use crate::tree::{Expr, Literal, Module, Scalar, Span, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Vertex,
    Fragment,
}

pub fn check(preprocessed: Preprocessed, stage: Stage) -> Checked {
    let Preprocessed { tokens, symbols, sources, diagnostics, .. } = preprocessed;
    let mut checker = Checker::new(Glsl { stage }, tokens, symbols, sources);
    checker.declarations();
    checker.finish(diagnostics)
}

/// Checks GLSL 330 that is part of the program, such as an engine's lighting.
///
/// # Panics
/// If the text has an error.
pub fn prelude(name: &str, text: &str) -> Arc<Module> {
    let dialect = cpp::Dialect::Glsl(Version { number: 330, is_es: false });
    let resolver = |_: &str, _: &Source| Err(Diagnostic::error("include", "a prelude includes nothing"));
    let options = cpp::Options { dialect, defines: &[], resolver: &resolver };
    let source = Source::new(format!("<prelude>/{name}"), text);
    let checked = check(cpp::preprocess(&[source], options), Stage::Fragment);
    Error::check(&checked.diagnostics).expect("preludes are correct");
    checked.module
}

struct Glsl {
    stage: Stage,
}

impl Dialect for Glsl {
    fn is_reserved(&self, word: &str) -> bool {
        self.is_qualifier(word) || word == "precision"
    }

    fn number(checker: &Checker<Self>, token: Token) -> Option<Literal> {
        numbers::c_number(checker.text(token))
    }

    fn built_in_variable(checker: &mut Checker<Self>, name: Token) -> Option<Expr> {
        let (ty, access) = built_ins::variable(checker.text(name), checker.dialect.stage)?;
        Some(checker.built_in(name, ty, access))
    }

    fn built_in_names(&self) -> Vec<&'static str> {
        built_ins::names(self.stage).collect()
    }

    fn global_declaration(checker: &mut Checker<Self>) -> Parsed<()> {
        checker.global_declaration()
    }

    fn is_qualifier(&self, word: &str) -> bool {
        matches!(
            word,
            "const"
                | "in"
                | "out"
                | "inout"
                | "uniform"
                | "varying"
                | "attribute"
                | "flat"
                | "smooth"
                | "noperspective"
                | "centroid"
                | "invariant"
                | "layout"
                | "lowp"
                | "mediump"
                | "highp"
        )
    }

    fn qualifier(checker: &mut Checker<Self>, qualifiers: &mut Qualifiers) -> Parsed<()> {
        if checker.eat_word("layout") {
            checker.expect(sym::LEFT_PAREN)?;
            return checker.list(sym::RIGHT_PAREN, Checker::layout_item).map(drop);
        }
        qualifiers.push(checker.advance());
        Ok(())
    }

    fn conversion_cost(&self, expr: &Expr, to: &Type) -> Option<u32> {
        match (expr.ty.scalar(), to.scalar()) {
            _ if expr.ty == *to => Some(0),
            _ if expr.ty.size() != to.size() => None,
            (Some(Scalar::Int | Scalar::Uint), Some(Scalar::Float)) => Some(1),
            (Some(Scalar::Int), Some(Scalar::Uint)) => Some(1),
            _ => None,
        }
    }

    fn call(checker: &mut Checker<Self>, name: Token, arguments: Vec<Expr>, span: Span) -> Expr {
        let built_in = built_ins::signatures(checker.text(name), &arguments);
        checker.common_call(name, &built_in, arguments, span)
    }
}
