use super::{Expr, ExprKind, Statement, StatementKind};

impl Expr {
    /// Visits its direct operands, left to right.
    pub fn each_operand<'a>(&'a self, mut visit: impl FnMut(&'a Self)) {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Global(_) | ExprKind::Local(_) | ExprKind::Invalid => {}
            ExprKind::Swizzle(only, _)
            | ExprKind::Field(only, _)
            | ExprKind::Unary(_, only)
            | ExprKind::Increment { target: only, .. } => visit(only),
            ExprKind::Index(left, right)
            | ExprKind::Binary(_, left, right)
            | ExprKind::Assign { target: left, value: right, .. } => {
                visit(left);
                visit(right);
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                visit(condition);
                visit(then);
                visit(otherwise);
            }
            ExprKind::Construct(all)
            | ExprKind::Call(_, all)
            | ExprKind::Intrinsic(_, all)
            | ExprKind::Sequence(all) => all.iter().for_each(visit),
        }
    }

    /// Visits it, then every expression inside it.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit(self);
        self.each_operand(|operand| operand.walk(visit));
    }
}

impl Statement {
    /// Visits every expression inside it, in the order of the source.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        let mut walk = |exprs: &[Option<&'a Expr>], blocks: &[&'a [Self]]| {
            exprs.iter().flatten().for_each(|expr| expr.walk(visit));
            blocks.iter().copied().flatten().for_each(|statement| statement.walk(visit));
        };
        match &self.kind {
            StatementKind::Declare { initialiser: value, .. } | StatementKind::Return(value) => {
                walk(&[value.as_ref()], &[]);
            }
            StatementKind::Expr(expr) => walk(&[Some(expr)], &[]),
            StatementKind::Block(block) => walk(&[], &[block]),
            StatementKind::If { condition, then, otherwise } => walk(&[Some(condition)], &[then, otherwise]),
            StatementKind::Loop { condition, step, body, .. } => {
                walk(&[condition.as_ref(), step.as_ref()], &[body])
            }
            StatementKind::Switch { selector, cases } => {
                walk(&[Some(selector)], &[]);
                cases.iter().for_each(|case| walk(&[], &[&case.body]));
            }
            StatementKind::Break | StatementKind::Continue | StatementKind::Discard => {}
        }
    }
}
