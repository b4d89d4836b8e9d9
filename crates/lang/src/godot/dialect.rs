//! Where Godot's rules join the shared checker.

use shadeloom_source::Diagnostic;

use super::{Godot, calls, constants, hints, number};
use crate::check::{Checker, Dialect, Parsed, intrinsics, operators, textures};
use crate::lex::{Symbol, Token};
use crate::tree::{
    BinaryOp, Block, Expr, ExprKind, Literal, SamplerKind, Scalar, Span, StatementKind, Type, UnaryOp,
};

/// Those that are not statements, types or hints.
pub const KEYWORDS: &[&str] = &[
    "shader_type",
    "render_mode",
    "stencil_mode",
    "uniform",
    "group_uniforms",
    "instance",
    "global",
    "varying",
    "flat",
    "smooth",
    "lowp",
    "mediump",
    "highp",
];

impl Dialect for Godot {
    const REPORTS_WHERE_NOTICED: bool = true;
    const HAS_COMMA_OPERATOR: bool = false;
    const STRUCTS_SHARE_NAMES: bool = true;
    const PERCENT: BinaryOp = BinaryOp::Modulo;

    fn built_in_type(&self, word: &str) -> Option<Type> {
        Type::named(word).filter(|ty| match ty {
            Type::Matrix { .. } => !word.contains('x'),
            Type::Sampler(sampler) => {
                sampler.texel == Scalar::Float
                    || matches!(sampler.kind, SamplerKind::D2 | SamplerKind::D2Array | SamplerKind::D3)
            }
            _ => true,
        })
    }

    fn is_reserved(&self, word: &str) -> bool {
        word.len() >= 4 && (KEYWORDS.contains(&word) || hints::hint_names().any(|hint| hint == word))
    }

    fn number(checker: &Checker<Self>, token: Token) -> Option<Literal> {
        let after = checker.peek();
        let next = checker.text(after).chars().next().filter(|_| !after.after_space);
        number::value(checker.text(token), next)
    }

    fn built_in_variable(checker: &mut Checker<Self>, name: Token) -> Option<Expr> {
        checker.stage_variable(name)
    }

    fn built_in_names(&self) -> Vec<&'static str> {
        let types = self.shader_types().iter();
        let variables = types.flat_map(|ty| ty.built_ins()).filter(|known| known.is_seen(true, self.stage));
        let functions = intrinsics::names(intrinsics::COMMON).chain(textures::names());
        variables.map(|known| known.name).chain(functions).collect()
    }

    fn explain(checker: &mut Checker<Self>, diagnostic: Diagnostic) -> Diagnostic {
        if !diagnostic.is_error() || !std::mem::take(&mut checker.dialect.has_misread_switch) {
            return diagnostic;
        }
        diagnostic.with_help(
            "Godot loses count of braces in a `switch` whose last case has no `break`, or that has a `break` \
             or `return` inside an inner block",
        )
    }

    fn global_declaration(checker: &mut Checker<Self>) -> Parsed<()> {
        checker.global_declaration()
    }

    fn is_qualifier(&self, word: &str) -> bool {
        matches!(word, "const" | "lowp" | "mediump" | "highp")
    }

    fn constant(checker: &Checker<Self>, expr: &Expr) -> Option<Vec<Literal>> {
        checker.values(expr)
    }

    fn kept_constant(checker: &Checker<Self>, initialiser: &Expr) -> Option<Vec<Literal>> {
        checker.values(initialiser).filter(|_| checker.variable(initialiser).is_none())
    }

    fn initialiser(checker: &mut Checker<Self>, ty: &Type) -> Parsed<Expr> {
        checker.initialiser(ty)
    }

    fn statement(checker: &mut Checker<Self>, block: &mut Block) -> Parsed<()> {
        checker.godot_statement(block)
    }

    fn ends_block(&self, last: &StatementKind) -> bool {
        self.in_case && matches!(last, StatementKind::Break | StatementKind::Return(_))
    }

    fn loop_condition(checker: &mut Checker<Self>) -> Parsed<Expr> {
        checker.while_condition()
    }

    fn for_start(checker: &mut Checker<Self>, block: &mut Block) -> Parsed<()> {
        checker.for_declaration(block)
    }

    fn for_clause(checker: &mut Checker<Self>, is_condition: bool) -> Parsed<Expr> {
        checker.sequence(if is_condition { Checker::condition } else { Checker::value })
    }

    fn primary(checker: &mut Checker<Self>) -> Parsed<Expr> {
        checker.primary()
    }

    fn finish_expression(checker: &mut Checker<Self>, expr: Expr) -> Expr {
        checker.dialect.evaluates = true;
        constants::fold_negation(expr)
    }

    fn unary(checker: &mut Checker<Self>, op: UnaryOp, operand: Expr, span: Span) -> Expr {
        checker.unary(op, operand, span)
    }

    fn binary(checker: &mut Checker<Self>, op: Symbol, left: Expr, right: Expr) -> Expr {
        checker.binary(op, left, right)
    }

    fn assign(checker: &mut Checker<Self>, op: Symbol, target: Expr, value: Expr) -> Expr {
        checker.assign(op, target, value)
    }

    fn write_fault(checker: &mut Checker<Self>, target: &Expr) -> Option<Diagnostic> {
        checker.write_fault(target)
    }

    fn can_increment(ty: &Type) -> bool {
        operators::is_numeric(ty) && ty.size().is_some()
    }

    fn member(checker: &mut Checker<Self>, base: Expr, name: Token) -> Parsed<Expr> {
        checker.member(base, name)
    }

    fn known_index(_checker: &Checker<Self>, index: &Expr) -> Option<Literal> {
        if let ExprKind::Literal(value) = index.kind { Some(value) } else { None }
    }

    fn index(checker: &mut Checker<Self>, base: Expr, index: Expr) -> Expr {
        checker.check_computed_index(&base, &index);
        checker.common_index(base, index)
    }

    fn construct(checker: &mut Checker<Self>, ty: Type, arguments: Vec<Expr>, span: Span) -> Expr {
        calls::construct(checker, ty, arguments, span)
    }

    fn call(checker: &mut Checker<Self>, name: Token, arguments: Vec<Expr>, span: Span) -> Expr {
        checker.call(name, arguments, span)
    }
}
