//! Godot 2's material shaders. A stage is bare statements, with uniforms and functions among them.
//!
//! The statements become the function [`MAIN`]. In code that names `DIFFUSE_ALPHA`, `DIFFUSE` is a part
//! of that variable.

mod built_ins;
mod program;

use std::sync::Arc;

use shadeloom_source::{Diagnostic, Source};

use crate::Checked;
use crate::check::{Access, Checker, Dialect, Parsed, numbers};
use crate::lex::{Symbol, Symbols, Token, lex, sym};
use crate::tree::{BinaryOp, Block, Expr, ExprKind, Literal, Scalar, Span, Type};

pub const MAIN: &str = "main code";
/// The render mode of fragment code that writes `DIFFUSE_ALPHA`.
pub const WRITES_ALPHA: &str = "writes alpha";
/// The host call of `texscreen`.
pub const SCREEN: &str = "texscreen";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Vertex,
    Fragment,
    Light,
}

pub fn check(source: &Arc<Source>, stage: Stage) -> Checked {
    let mut symbols = Symbols::default();
    let tokens = program::with_functions_first(lex(source.text(), 0, &mut symbols));
    let mut checker = Checker::new(Godot2 { stage }, tokens, symbols, vec![source.clone()]);
    checker.program();
    checker.finish(Vec::new())
}

/// As Godot 2 spells it.
pub fn type_name(ty: &Type) -> String {
    ty.to_string().replace("sampler2D", "texture").replace("samplerCube", "cubemap")
}

struct Godot2 {
    stage: Stage,
}

impl Dialect for Godot2 {
    const HAS_COMMA_OPERATOR: bool = false;

    fn built_in_type(&self, word: &str) -> Option<Type> {
        Type::named(match word {
            "color" => "vec4",
            "texture" => "sampler2D",
            "cubemap" => "samplerCube",
            "void" | "bool" | "float" | "vec2" | "vec3" | "vec4" | "mat2" | "mat3" | "mat4" => word,
            _ => return None,
        })
    }

    fn spell(ty: &Type) -> String {
        type_name(ty)
    }

    fn is_reserved(&self, word: &str) -> bool {
        word == "uniform"
    }

    /// Every number is a float.
    fn number(checker: &Checker<Self>, token: Token) -> Option<Literal> {
        let text = checker.text(token);
        text.parse()
            .ok()
            .map(Literal::Float)
            .or_else(|| numbers::c_number(text).map(|value| value.to(Scalar::Float)))
    }

    fn built_in_variable(checker: &mut Checker<Self>, name: Token) -> Option<Expr> {
        let (text, stage) = (checker.text(name), checker.dialect.stage);
        let ty = built_ins::variable(text, stage)?;
        let whole = checker.symbols.find("DIFFUSE_ALPHA");
        let Some(symbol) = whole.filter(|_| (text, stage) == ("DIFFUSE", Stage::Fragment)) else {
            return Some(checker.built_in(name, ty, Access::Writable));
        };
        let whole = Token { symbol, ..name };
        let whole = checker.built_in(whole, Type::Vector(Scalar::Float, 4), Access::Writable);
        Some(Expr::new(ExprKind::Swizzle(Box::new(whole), vec![0, 1, 2]), ty, name.span))
    }

    fn built_in_names(&self) -> Vec<&'static str> {
        built_ins::names(self.stage).collect()
    }

    fn global_declaration(checker: &mut Checker<Self>) -> Parsed<()> {
        let result = checker.type_name()?;
        let name = checker.name()?;
        checker.function(result, name)
    }

    fn is_qualifier(&self, _: &str) -> bool {
        false
    }

    fn type_specifier(checker: &mut Checker<Self>) -> Parsed<Type> {
        checker.type_name()
    }

    fn statement(checker: &mut Checker<Self>, block: &mut Block) -> Parsed<()> {
        match checker.peek().symbol {
            sym::UNIFORM => checker.uniform(),
            sym::FOR | sym::WHILE | sym::DO | sym::SWITCH | sym::DISCARD | sym::STRUCT | sym::CONST => {
                let message = format!("Godot 2's language has no `{}`", checker.text(checker.peek()));
                let fault = Diagnostic::error("syntax", message);
                Err(checker.refuse_next(if checker.at(sym::DISCARD) {
                    fault.with_replacement("DISCARD = true")
                } else {
                    fault
                }))
            }
            _ => checker.common_statement(block),
        }
    }

    fn binary(checker: &mut Checker<Self>, op: Symbol, left: Expr, right: Expr) -> Expr {
        if op == sym::STAR && (is_point_for(&left.ty, &right.ty) || is_point_for(&right.ty, &left.ty)) {
            return transformed_point(left, right);
        }
        if matches!(op, sym::PLUS | sym::MINUS)
            && left.ty != right.ty
            && [&left.ty, &right.ty].contains(&&Type::FLOAT)
        {
            let fault =
                Diagnostic::warning("mixed-sum", "Godot 2 adds and subtracts only values of one type");
            checker.report_exactly(
                left.span.to(right.span),
                fault.with_help("make a vector of the number, as in `vec2(x)`"),
            );
        }
        checker.common_binary(op, left, right)
    }

    fn assign(checker: &mut Checker<Self>, op: Symbol, target: Expr, value: Expr) -> Expr {
        let variable = target.root().span;
        if checker.module.location(variable).text() == "DIFFUSE_ALPHA" {
            checker.module.render_modes.push((WRITES_ALPHA.into(), variable));
        }
        if op == sym::STAR_ASSIGN
            && is_point_for(&target.ty, &value.ty)
            && Self::write_fault(checker, &target).is_none()
        {
            return checker.common_assign(sym::ASSIGN, target.clone(), transformed_point(target, value));
        }
        checker.common_assign(op, target, value)
    }

    fn conditional(checker: &mut Checker<Self>, condition: Expr, _: Expr, otherwise: Expr) -> Expr {
        checker.error("syntax", condition.span.to(otherwise.span), "Godot 2's language has no `?:`; use `if`")
    }

    /// A matrix's columns are `x`, `y`, `z` and `w`.
    fn member(checker: &mut Checker<Self>, base: Expr, name: Token) -> Parsed<Expr> {
        let column = ["x", "y", "z", "w"].iter().position(|letter| *letter == checker.text(name));
        Ok(match (&base.ty, column) {
            (Type::Matrix { .. }, Some(column)) => {
                checker.common_index(base, Expr::literal(Literal::Int(column as i32), name.span))
            }
            _ => checker.common_member(base, name),
        })
    }

    fn index(checker: &mut Checker<Self>, base: Expr, index: Expr) -> Expr {
        checker.error(
            "syntax",
            base.span.to(index.span),
            "Godot 2's language has no `[]`; use `.x`, `.y`, `.z` or `.w`",
        )
    }

    fn call(checker: &mut Checker<Self>, name: Token, arguments: Vec<Expr>, span: Span) -> Expr {
        if checker.text(name) == "texpos" {
            return checker.error("unsupported", span, "`texpos` is not supported");
        }
        let built_in = built_ins::signatures(checker.text(name), &arguments);
        checker.common_call(name, &built_in, arguments, span)
    }
}

/// Whether a vector is shorter than a matrix is wide, so that it stands for a point.
fn is_point_for(vector: &Type, matrix: &Type) -> bool {
    matches!((vector, matrix), (Type::Vector(_, size), Type::Matrix { columns, .. }) if size < columns)
}

/// The product of a matrix and a point, which is filled up to end in 1.
fn transformed_point(left: Expr, right: Expr) -> Expr {
    let span = left.span.to(right.span);
    let [point, matrix] =
        if is_point_for(&left.ty, &right.ty) { [&left.ty, &right.ty] } else { [&right.ty, &left.ty] };
    let (result, wide) = (point.clone(), Type::of(Scalar::Float, matrix.scalar_count().isqrt() as u8));
    let [left, right] = [left, right].map(|operand| {
        let Some(size) = operand.ty.size() else { return Box::new(operand) };
        let ending = [0.0, 1.0][2 + usize::from(size) - wide.scalar_count()..].iter();
        let parts =
            [operand].into_iter().chain(ending.map(|&part| Expr::literal(Literal::Float(part), span)));
        Box::new(Expr::new(ExprKind::Construct(parts.collect()), wide.clone(), span))
    });
    Expr::new(ExprKind::Binary(BinaryOp::Multiply, left, right), wide, span).converted(&result)
}
