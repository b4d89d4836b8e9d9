//! Where Godot's operators are narrower than GLSL's.

use shadeloom_source::Diagnostic;

use super::Godot;
use crate::check::{Checker, operators};
use crate::lex::{Symbol, sym};
use crate::tree::{Expr, ExprKind, Literal, Scalar, Span, Type, UnaryOp};

fn is_allowed(op: Symbol, left: &Type, right: &Type) -> bool {
    match op {
        sym::CARET_CARET => false,
        sym::AND | sym::OR | sym::CARET => left == right,
        sym::PERCENT => left.size() >= right.size(),
        sym::EQUAL | sym::NOT_EQUAL => !left.is_array(),
        _ => !operators::is_shift(op) || left.scalar() == right.scalar(),
    }
}

impl Checker<Godot> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Expr, span: Span) -> Expr {
        if op == UnaryOp::Negate && matches!(operand.ty, Type::Matrix { .. }) {
            return self.invalid_operand("-", &operand.ty, span);
        }
        self.check_bare_assignment(&operand);
        self.common_unary(op, operand, span)
    }

    pub(super) fn binary(&mut self, op: Symbol, left: Expr, right: Expr) -> Expr {
        let span = left.span.to(right.span);
        if !is_allowed(op, &left.ty, &right.ty) {
            return self.invalid_operands(op, &left, &right);
        }
        if let (sym::EQUAL | sym::NOT_EQUAL, Type::Struct(_), Type::Struct(_)) = (op, &left.ty, &right.ty) {
            if self.dialect.evaluates {
                let fault =
                    Diagnostic::error("godot-crash", "Godot's editor crashes on comparing structs here");
                return self.defer(span, fault.with_help("compare their fields"));
            }
            if left.ty != right.ty {
                self.renderer_fault(span, format!("`{}` is compared with `{}`", left.ty, right.ty));
                return Expr::literal(Literal::Bool(false), span);
            }
        }
        if self.dialect.evaluates && self.divides_by_zero(op, &left, &right) {
            return self
                .defer(span, Diagnostic::error("division-by-zero", "this divides an integer by zero"));
        }
        self.check_assignment_operands(op, &left, &right);
        self.common_binary(op, left, right)
    }

    fn divides_by_zero(&self, op: Symbol, left: &Expr, right: &Expr) -> bool {
        let is_checked = match op {
            sym::SLASH => right.ty.scalar() == Some(Scalar::Int) || [&left.ty, &right.ty] == [&Type::UINT; 2],
            sym::PERCENT => operators::is_integer(&right.ty),
            _ => false,
        };
        is_checked
            && self.values(right).is_some_and(|values| values.iter().any(|value| value.number() == 0.0))
            && self.values(left).is_some()
    }

    pub(super) fn assign(&mut self, op: Symbol, target: Expr, value: Expr) -> Expr {
        if !is_allowed(op, &target.ty, &value.ty) {
            return self.invalid_operands(op, &target, &value);
        }
        // Godot groups a chain of assignments from the left, so the last value meets the first target.
        if let ExprKind::Assign { op: None, target: middle, .. } = &value.kind
            && middle.span.start == value.span.start
            && middle.ty != target.ty
        {
            return self.invalid_operands(sym::ASSIGN, &target, &value);
        }
        if matches!(target.ty, Type::Sampler(_)) {
            self.renderer_fault(target.span, "a sampler is assigned".into());
        }
        self.common_assign(op, target, value)
    }

    pub(super) fn write_fault(&mut self, target: &Expr) -> Option<Diagnostic> {
        let root = target.root();
        let fault = self.common_write_fault(target);
        if root.ty.is_array() {
            // Of an array, Godot asks only whether it is `const`.
            if self.is_uniform(root) {
                self.renderer_fault(target.span, "a uniform array is changed".into());
                return None;
            }
            return fault;
        }
        match root.kind {
            ExprKind::Global(id) if fault.is_none() => self.set_varying(id),
            _ => fault,
        }
    }
}
