//! Parses and checks in one pass, from tokens straight to the typed tree.
//!
//! Every language of the family declares before use, so no untyped tree is needed. What a language does
//! its own way is a method of its [`Dialect`]; the defaults are GLSL's rules, named `common_*` here.
//!
//! A fault of meaning is reported and gives an invalid expression, which matches everything. A fault of
//! syntax gives [`Stop`], and checking resumes at the next statement or declaration.

mod calls;
pub mod constant;
mod cursor;
mod declarations;
mod dialect;
mod expressions;
mod functions;
pub mod intrinsics;
pub mod numbers;
pub mod operators;
mod scopes;
mod selection;
mod statements;
pub mod textures;

use std::sync::Arc;

use shadeloom_source::{Diagnostic, Limit, Source};

pub use calls::{Signature, best_signature, is_output};
pub use declarations::{Declarator, Qualifiers};
pub use dialect::Dialect;
pub use functions::{Header, ParameterDeclaration};
pub use scopes::{Access, Binding};
pub use statements::Jumps;

use crate::Checked;
use crate::lex::{Symbols, Token};
use crate::tree::{Expr, Module, Span};

pub const NESTING: Limit = Limit::new("levels of nested statements and operators", 1000);
pub const TYPE_SCALARS: Limit = Limit::new("numbers in an array or struct", 1 << 20);
pub const STRUCTS: Limit = Limit::new("structs in a shader", 1000);
pub const FIELDS: Limit = Limit::new("fields in a struct", 1000);
pub const OVERLOADS: Limit = Limit::new("functions of one name", 256);
pub const ERRORS: Limit = Limit::new("errors reported for one shader", 100);

/// More would tell nothing new.
pub const MOST_WARNINGS: usize = 100;

/// A fault, already reported, that ends the statement or declaration being read.
#[derive(Debug)]
pub struct Stop;

pub type Parsed<T> = Result<T, Stop>;

pub struct Checker<D> {
    pub dialect: D,
    pub symbols: Symbols,
    pub module: Module,
    pub jumps: Jumps,
    cursor: cursor::Cursor,
    scopes: scopes::Scopes,
    functions: functions::Functions,
    diagnostics: Vec<Diagnostic>,
    /// Faults of operators, kept until their expression ends, which is when Godot finds them.
    deferred: Vec<(Span, Diagnostic)>,
    error_count: usize,
    gave_up: bool,
    depth: usize,
    /// How deep the deepest leaf of the operand being read lies, counting statements around it.
    deepest: usize,
}

impl<D: Dialect> Checker<D> {
    /// `tokens` ends in an `End`.
    pub fn new(dialect: D, tokens: Vec<Token>, symbols: Symbols, sources: Vec<Arc<Source>>) -> Self {
        Self {
            dialect,
            symbols,
            module: Module { sources, ..Module::default() },
            jumps: Jumps::default(),
            cursor: cursor::Cursor::new(tokens),
            scopes: scopes::Scopes::default(),
            functions: functions::Functions::default(),
            diagnostics: Vec::new(),
            deferred: Vec::new(),
            error_count: 0,
            gave_up: false,
            depth: 0,
            deepest: 0,
        }
    }

    /// Reads global declarations to the end of the tokens.
    pub fn declarations(&mut self) {
        while !self.at_end() {
            let start = self.position();
            if D::global_declaration(self).is_err() {
                self.recover(start);
            }
        }
    }

    /// `earlier` are the preprocessor's diagnostics.
    pub fn finish(mut self, mut earlier: Vec<Diagnostic>) -> Checked {
        self.check_call_graph();
        self.module.built_in_names = self.dialect.built_in_names();
        self.module.spelling = Some(D::spell);
        earlier.append(&mut self.diagnostics);
        Checked { module: Arc::new(self.module), diagnostics: earlier }
    }

    pub fn error_count(&self) -> usize {
        self.error_count
    }

    /// Reports an error, and gives the expression that stands for whatever had it.
    pub fn error(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> Expr {
        self.report(span, Diagnostic::error(code, message))
    }

    pub fn report(&mut self, span: Span, mut diagnostic: Diagnostic) -> Expr {
        let mut place = span;
        if D::REPORTS_WHERE_NOTICED {
            let (cause, noticed) = (self.module.location(span), self.module.location(self.previous().span));
            if span.source != self.previous().span.source || cause.line() != noticed.line() {
                place = self.previous().span;
                let help = diagnostic.help().map_or_else(String::new, |help| format!("; {help}"));
                diagnostic = Diagnostic::new(diagnostic.severity(), diagnostic.code(), diagnostic.message())
                    .with_help(format!("the cause starts on line {}{help}", cause.line()));
            }
        }
        self.report_exactly(place, diagnostic);
        Expr::invalid(span)
    }

    /// Reports at `span`, whatever has been read since.
    pub fn report_exactly(&mut self, span: Span, diagnostic: Diagnostic) {
        if self.gave_up || !diagnostic.is_error() && self.diagnostics.len() >= MOST_WARNINGS {
            return;
        }
        self.error_count += usize::from(diagnostic.is_error());
        let location = self.module.location(span);
        if let Err(refusal) = ERRORS.check(self.error_count) {
            self.give_up(refusal.at(location));
        } else {
            let diagnostic = D::explain(self, diagnostic);
            self.diagnostics.push(diagnostic.at(location));
        }
    }

    /// Reports the fault of an operator.
    pub fn defer(&mut self, span: Span, diagnostic: Diagnostic) -> Expr {
        self.deferred.push((span, diagnostic));
        Expr::invalid(span)
    }

    /// Ends the whole check if `count` is past `limit`.
    pub fn within(&mut self, limit: Limit, count: usize) -> Parsed<()> {
        limit.check(count).map_err(|refusal| {
            self.give_up(refusal.at(self.module.location(self.previous().span)));
            Stop
        })
    }

    fn give_up(&mut self, refusal: Diagnostic) {
        if !std::mem::replace(&mut self.gave_up, true) {
            self.diagnostics.push(refusal);
            self.cursor.cut_short();
        }
    }

    /// Runs `read` one level deeper. Every recursion of the parser passes through here.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.within(NESTING, self.depth + 1)?;
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        let result = read(self);
        self.depth -= 1;
        result
    }
}
