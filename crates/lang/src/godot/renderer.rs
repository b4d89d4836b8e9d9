//! Shaders that Godot's editor passes, but whose generated GLSL the Forward+ renderer cannot compile.
//!
//! The renderer sees only shaders with no other error, and only the functions that a stage reaches.

use shadeloom_source::Diagnostic;

use super::Godot;
use crate::check::{Checker, Parsed, operators};
use crate::lex::{Symbol, Token};
use crate::tree::{Expr, ExprKind, Scalar, Span, Type};

impl Checker<Godot> {
    pub(super) fn renderer_fault(&mut self, span: Span, cause: String) {
        self.dialect.renderer_faults.push((self.current_function(), span, cause));
    }

    pub(super) fn report_renderer_faults(&mut self) {
        if self.error_count() > 0 {
            return;
        }
        let mut faults = std::mem::take(&mut self.dialect.renderer_faults);
        let reached = self.reached_from(|name| self.stage_named(name).is_some());
        faults.retain(|(function, ..)| function.is_none_or(|id| reached.contains(&id)));
        for id in self.reached_from(|name| name == "vertex") {
            let uses = self.dialect.functions.get(&id).into_iter().flat_map(|uses| &uses.fragment_only);
            faults
                .extend(uses.map(|(name, span)| (None, *span, format!("`{name}` is used from `vertex()`"))));
        }
        faults.sort_by_key(|(_, span, _)| (span.source, span.start));
        for (_, span, cause) in faults {
            let message =
                format!("Godot's editor passes this, but its Forward+ renderer rejects it: {cause}");
            self.report_exactly(span, Diagnostic::error("renderer-rejects", message));
        }
    }

    pub(super) fn while_condition(&mut self) -> Parsed<Expr> {
        let condition = self.value()?;
        if condition.ty != Type::BOOL && !condition.ty.is_unknown() {
            self.renderer_fault(condition.span, format!("the condition is `{}`, not `bool`", condition.ty));
        }
        Ok(condition)
    }

    /// Where it is used, a local is renamed like the built-in of any stage that shares its name.
    pub(super) fn check_local_name(&mut self, name: Token) {
        if self.built_ins_named(name).next().is_some() {
            let cause = format!("the local `{}` is taken for another stage's built-in", self.text(name));
            self.renderer_fault(name.span, cause);
        }
    }

    /// To the editor a cube array's size is an `ivec2`, but to the renderer it is an `ivec3`.
    pub(super) fn check_cube_array_size(&mut self, initialiser: &Expr) {
        if matches!(&initialiser.kind, ExprKind::Construct(parts) if initialiser.ty == Type::Vector(Scalar::Int, 2) && parts[0].ty.size() == Some(3))
        {
            self.renderer_fault(initialiser.span, "the size of a cube array needs `.xy`".into());
        }
    }

    pub(super) fn check_computed_index(&mut self, base: &Expr, index: &Expr) {
        let count = match base.ty {
            Type::Array(_, length) => length,
            Type::Vector(_, count) | Type::Matrix { columns: count, .. } => count.into(),
            _ => return,
        };
        if let Some([value]) = self.evaluate(index).as_deref()
            && !(0.0..f64::from(count)).contains(&value.number())
        {
            self.renderer_fault(index.span, format!("the index {} is outside `{}`", value.number(), base.ty));
        }
    }

    /// The parentheses around an assignment are lost, so `(a = b) > c` becomes `a = b > c`.
    pub(super) fn check_assignment_operands(&mut self, op: Symbol, left: &Expr, right: &Expr) {
        if operators::result_type(op, &left.ty, &right.ty).is_some_and(|ty| ty != left.ty) {
            self.check_bare_assignment(left);
        }
        self.check_bare_assignment(right);
    }

    pub(super) fn check_bare_assignment(&mut self, operand: &Expr) {
        if matches!(operand.kind, ExprKind::Assign { .. }) {
            self.renderer_fault(operand.span, "it drops the parentheses around this assignment".into());
        }
    }
}
