//! Arithmetic whose result the languages leave to the GPU.

use shadeloom_source::Diagnostic;

use crate::check::constant;
use crate::tree::{BinaryOp, Expr, ExprKind, Intrinsic, Literal, Module, Storage, UnaryOp};

/// A factor this large lifts the last bits of a sine, on which GPUs differ, into view.
const HASH_FACTOR: f64 = 1000.0;

pub struct Constants {
    /// By global.
    values: Vec<Option<Vec<Literal>>>,
    is_godot: bool,
}

/// Holds every component of a value.
#[derive(Clone, Copy)]
struct Range(f64, f64);

const ANYTHING: Range = Range(f64::NEG_INFINITY, f64::INFINITY);
const POSITIVE: Range = Range(0.0, f64::INFINITY);

impl Range {
    fn around(numbers: impl IntoIterator<Item = f64>) -> Self {
        let nothing = Self(f64::INFINITY, f64::NEG_INFINITY);
        numbers.into_iter().fold(nothing, |range, number| Self(range.0.min(number), range.1.max(number)))
    }

    fn times(self, other: Self) -> Self {
        let products = [self.0 * other.0, self.0 * other.1, self.1 * other.0, self.1 * other.1];
        Self::around(products.map(|product| if product.is_nan() { 0.0 } else { product }))
    }
}

impl Constants {
    pub fn of(module: &Module) -> Self {
        let mut constants = Self { values: Vec::new(), is_godot: module.shader_type.is_some() };
        for global in &module.globals {
            let initialiser =
                global.initialiser.as_ref().filter(|_| matches!(global.storage, Storage::Constant));
            constants.values.push(initialiser.and_then(|value| constants.value(value)));
        }
        constants
    }

    fn value(&self, expr: &Expr) -> Option<Vec<Literal>> {
        constant::evaluate(expr, &|variable| match variable.kind {
            ExprKind::Global(id) => self.values.get(id.0 as usize)?.clone(),
            _ => None,
        })
    }

    pub fn warning(&self, expr: &Expr) -> Option<Diagnostic> {
        let (code, message, help) = match &expr.kind {
            ExprKind::Intrinsic(Intrinsic::Pow, arguments) if self.is_negative(&arguments[0]) => (
                "negative-pow",
                "`pow` of a negative base is undefined: some GPUs give NaN",
                "multiply it out, or take `abs` of the base",
            ),
            ExprKind::Intrinsic(Intrinsic::Smoothstep, arguments)
                if self.exceeds(&arguments[0], &arguments[1]) =>
            {
                (
                    "reversed-smoothstep",
                    "`smoothstep` is undefined when its first edge is above its second",
                    "swap the edges and subtract the result from 1.0",
                )
            }
            ExprKind::Intrinsic(Intrinsic::Fract, arguments) if self.is_magnified_sine(&arguments[0]) => (
                "sin-hash",
                "a hash made from a sine gives different noise on each GPU",
                "use a hash of integers, or a noise texture",
            ),
            ExprKind::Unary(UnaryOp::Negate, inner)
                if self.is_godot && matches!(inner.kind, ExprKind::Unary(UnaryOp::Negate, _)) =>
            {
                ("double-negation", "Godot 4.6 compiles `-(-x)` as `--x`", "remove both signs")
            }
            _ => return None,
        };
        Some(Diagnostic::warning(code, message).with_help(help))
    }

    fn exceeds(&self, left: &Expr, right: &Expr) -> bool {
        let compare = || constant::by_component(BinaryOp::Greater, &self.value(left)?, &self.value(right)?);
        compare().is_some_and(|truths| truths.contains(&Literal::Bool(true)))
    }

    fn is_magnified_sine(&self, expr: &Expr) -> bool {
        let is_sine =
            |expr: &Expr| matches!(expr.kind, ExprKind::Intrinsic(Intrinsic::Sin | Intrinsic::Cos, _));
        let is_large =
            |expr| self.value(expr).into_iter().flatten().any(|part| part.number().abs() >= HASH_FACTOR);
        match &expr.kind {
            ExprKind::Binary(BinaryOp::Multiply | BinaryOp::MultiplyComponents, left, right) => {
                is_sine(left) && is_large(right) || is_sine(right) && is_large(left)
            }
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, left, right) => {
                self.is_magnified_sine(left) || self.is_magnified_sine(right)
            }
            _ => false,
        }
    }

    fn is_negative(&self, expr: &Expr) -> bool {
        let Range(low, high) = self.range(expr);
        low < 0.0 && high <= 0.0
    }

    fn range(&self, expr: &Expr) -> Range {
        use Intrinsic::{Abs, Cos, Distance, Exp, Exp2, Fract, Length, Sin, Smoothstep, Sqrt, Step};
        match &expr.kind {
            ExprKind::Unary(UnaryOp::Negate, operand) => self.range(operand).times(Range(-1.0, -1.0)),
            ExprKind::Binary(op, left, right) if left.ty.size().is_some() && right.ty.size().is_some() => {
                let (left, right) = (self.range(left), self.range(right));
                match op {
                    BinaryOp::Add => Range(left.0 + right.0, left.1 + right.1),
                    BinaryOp::Subtract => Range(left.0 - right.1, left.1 - right.0),
                    BinaryOp::Multiply | BinaryOp::MultiplyComponents => left.times(right),
                    _ => ANYTHING,
                }
            }
            ExprKind::Intrinsic(Sin | Cos, _) => Range(-1.0, 1.0),
            ExprKind::Intrinsic(Fract | Smoothstep | Step, _) => Range(0.0, 1.0),
            ExprKind::Intrinsic(Abs | Distance | Exp | Exp2 | Length | Sqrt, _) => POSITIVE,
            _ => self
                .value(expr)
                .map_or(ANYTHING, |value| Range::around(value.iter().map(|part| part.number()))),
        }
    }
}
