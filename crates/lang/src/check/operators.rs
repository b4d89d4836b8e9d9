//! GLSL's rules for operators.

use shadeloom_source::Diagnostic;

use super::{Access, Checker, Dialect};
use crate::lex::{Symbol, sym};
use crate::tree::{BinaryOp, Expr, ExprKind, Scalar, Span, Storage, Type, UnaryOp};

/// How tightly a binary operator binds.
pub fn strength(op: Symbol) -> Option<u8> {
    Some(match op {
        sym::OR_OR => 1,
        sym::CARET_CARET => 2,
        sym::AND_AND => 3,
        sym::OR => 4,
        sym::CARET => 5,
        sym::AND => 6,
        sym::EQUAL | sym::NOT_EQUAL => 7,
        sym::LESS | sym::LESS_EQUAL | sym::GREATER | sym::GREATER_EQUAL => 8,
        sym::SHIFT_LEFT | sym::SHIFT_RIGHT => 9,
        sym::PLUS | sym::MINUS => 10,
        sym::STAR | sym::SLASH | sym::PERCENT => 11,
        _ => return None,
    })
}

/// The operation of a binary operator or a compound assignment. `percent` is the language's `%`.
pub fn operation(op: Symbol, percent: BinaryOp) -> Option<BinaryOp> {
    Some(match op {
        sym::PLUS | sym::PLUS_ASSIGN => BinaryOp::Add,
        sym::MINUS | sym::MINUS_ASSIGN => BinaryOp::Subtract,
        sym::STAR | sym::STAR_ASSIGN => BinaryOp::Multiply,
        sym::SLASH | sym::SLASH_ASSIGN => BinaryOp::Divide,
        sym::PERCENT | sym::PERCENT_ASSIGN => percent,
        sym::AND | sym::AND_ASSIGN => BinaryOp::BitAnd,
        sym::OR | sym::OR_ASSIGN => BinaryOp::BitOr,
        sym::CARET | sym::CARET_ASSIGN | sym::CARET_CARET => BinaryOp::BitXor,
        sym::SHIFT_LEFT | sym::SHIFT_LEFT_ASSIGN => BinaryOp::ShiftLeft,
        sym::SHIFT_RIGHT | sym::SHIFT_RIGHT_ASSIGN => BinaryOp::ShiftRight,
        sym::LESS => BinaryOp::Less,
        sym::LESS_EQUAL => BinaryOp::LessEqual,
        sym::GREATER => BinaryOp::Greater,
        sym::GREATER_EQUAL => BinaryOp::GreaterEqual,
        sym::EQUAL => BinaryOp::Equal,
        sym::NOT_EQUAL => BinaryOp::NotEqual,
        sym::AND_AND => BinaryOp::LogicalAnd,
        sym::OR_OR => BinaryOp::LogicalOr,
        _ => return None,
    })
}

pub fn is_numeric(ty: &Type) -> bool {
    ty.scalar().is_some_and(|scalar| scalar != Scalar::Bool)
}

pub fn is_integer(ty: &Type) -> bool {
    matches!(ty.scalar(), Some(Scalar::Int | Scalar::Uint))
}

pub fn is_shift(op: Symbol) -> bool {
    matches!(op, sym::SHIFT_LEFT | sym::SHIFT_RIGHT | sym::SHIFT_LEFT_ASSIGN | sym::SHIFT_RIGHT_ASSIGN)
}

/// The type of `left op right`, with no conversions.
pub fn result_type(op: Symbol, left: &Type, right: &Type) -> Option<Type> {
    use BinaryOp as Op;
    let bool_if = |allowed: bool| (allowed && left == right).then_some(Type::BOOL);
    match operation(op, Op::Remainder)? {
        _ if matches!(op, sym::AND_AND | sym::OR_OR | sym::CARET_CARET) => bool_if(*left == Type::BOOL),
        Op::Equal | Op::NotEqual => bool_if(!matches!(left.element(), Type::Void | Type::Sampler(_))),
        Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual => {
            bool_if(is_numeric(left) && left.size() == Some(1))
        }
        Op::ShiftLeft | Op::ShiftRight => {
            let fits = right.size() == Some(1) || right.size() == left.size();
            (is_integer(left) && is_integer(right) && fits).then(|| left.clone())
        }
        Op::Multiply => product_type(left, right),
        Op::Add | Op::Subtract | Op::Divide => by_component(left, right),
        _ => by_component(left, right).filter(is_integer),
    }
}

fn by_component(left: &Type, right: &Type) -> Option<Type> {
    match (left, right) {
        _ if !is_numeric(left) || left.scalar() != right.scalar() => None,
        (Type::Scalar(_), wider) | (wider, Type::Scalar(_)) => Some(wider.clone()),
        _ => (left == right).then(|| left.clone()),
    }
}

fn product_type(left: &Type, right: &Type) -> Option<Type> {
    match (left, right) {
        (&Type::Matrix { columns: inner, rows }, &Type::Matrix { columns, rows: other }) => {
            (inner == other).then_some(Type::Matrix { columns, rows })
        }
        (&Type::Matrix { columns: inner, rows: outer }, &Type::Vector(Scalar::Float, size))
        | (&Type::Vector(Scalar::Float, size), &Type::Matrix { columns: outer, rows: inner }) => {
            (inner == size).then_some(Type::Vector(Scalar::Float, outer))
        }
        _ => by_component(left, right),
    }
}

impl<D: Dialect> Checker<D> {
    pub fn common_unary(&mut self, op: UnaryOp, operand: Expr, span: Span) -> Expr {
        let (text, allowed) = match op {
            UnaryOp::Negate => ("-", is_numeric(&operand.ty)),
            UnaryOp::Not => ("!", operand.ty == Type::BOOL),
            UnaryOp::Complement => ("~", is_integer(&operand.ty)),
        };
        if !allowed {
            return self.invalid_operand(text, &operand.ty, span);
        }
        let ty = operand.ty.clone();
        Expr::new(ExprKind::Unary(op, Box::new(operand)), ty, span)
    }

    pub fn invalid_operand(&mut self, op: &str, ty: &Type, span: Span) -> Expr {
        let message = format!("`{op}` cannot be used on `{}`", D::spell(ty));
        self.defer(span, Diagnostic::error("invalid-operands", message))
    }

    pub fn invalid_operands(&mut self, op: Symbol, left: &Expr, right: &Expr) -> Expr {
        let (left_type, right_type) = (D::spell(&left.ty), D::spell(&right.ty));
        let message = format!("`{}` cannot be used on `{left_type}` and `{right_type}`", &self.symbols[op]);
        let fault = Diagnostic::error("invalid-operands", message);
        for (integer, other) in [(right, left), (left, right)] {
            if other.ty.scalar() == Some(Scalar::Float)
                && result_type(op, &Type::FLOAT, &Type::FLOAT).is_some()
                && let Some(text) = self.float_spelling(integer)
            {
                return self.defer(integer.span, fault.with_replacement(text));
            }
        }
        self.defer(left.span.to(right.span), fault)
    }

    /// Gives `expr` the scalar type of `other`, if it converts without being asked.
    fn promote(&mut self, expr: Expr, other: &Type) -> Expr {
        match other.scalar().map(|scalar| expr.ty.with_scalar(scalar)) {
            Some(ty) if ty != expr.ty && self.dialect.conversion_cost(&expr, &ty).is_some() => {
                D::convert(self, expr, &ty)
            }
            _ => expr,
        }
    }

    fn unify(&mut self, left: Expr, right: Expr) -> (Expr, Expr) {
        match left.ty.scalar().cmp(&right.ty.scalar()) {
            std::cmp::Ordering::Equal => (left, right),
            std::cmp::Ordering::Less => (self.promote(left, &right.ty), right),
            std::cmp::Ordering::Greater => {
                let right = self.promote(right, &left.ty);
                (left, right)
            }
        }
    }

    pub fn common_binary(&mut self, op: Symbol, left: Expr, right: Expr) -> Expr {
        let (left, right) = if is_shift(op) { (left, right) } else { self.unify(left, right) };
        match result_type(op, &left.ty, &right.ty).zip(operation(op, D::PERCENT)) {
            Some((ty, operation)) => {
                let span = left.span.to(right.span);
                Expr::new(ExprKind::Binary(operation, Box::new(left), Box::new(right)), ty, span)
            }
            None => self.invalid_operands(op, &left, &right),
        }
    }

    pub fn common_assign(&mut self, op: Symbol, target: Expr, value: Expr) -> Expr {
        if let Some(fault) = D::write_fault(self, &target) {
            return self.defer(target.span, fault);
        }
        let value = if op == sym::ASSIGN {
            self.try_coerce(value, &target.ty).unwrap_or_else(|(span, fault)| self.defer(span, fault))
        } else {
            let value = if is_shift(op) { value } else { self.promote(value, &target.ty) };
            if result_type(op, &target.ty, &value.ty).as_ref() != Some(&target.ty) {
                return self.invalid_operands(op, &target, &value);
            }
            value
        };
        let (ty, span) = (target.ty.clone(), target.span.to(value.span));
        let (target, value) = (Box::new(target), Box::new(value));
        Expr::new(ExprKind::Assign { op: operation(op, D::PERCENT), target, value }, ty, span)
    }

    pub(super) fn increment(&mut self, op: Symbol, target: Expr, gives_old_value: bool, span: Span) -> Expr {
        let (text, by) = if op == sym::PLUS_PLUS { ("++", 1) } else { ("--", -1) };
        if !D::can_increment(&target.ty) {
            return self.invalid_operand(text, &target.ty, span);
        }
        if let Some(fault) = D::write_fault(self, &target) {
            return self.defer(span, fault);
        }
        let ty = target.ty.clone();
        Expr::new(ExprKind::Increment { target: Box::new(target), by, gives_old_value }, ty, span)
    }

    pub fn common_conditional(&mut self, condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        let span = condition.span.to(otherwise.span);
        let condition = self.coerce(condition, &Type::BOOL);
        let (then, otherwise) = self.unify(then, otherwise);
        if then.ty != otherwise.ty || matches!(then.ty.element(), Type::Sampler(_)) {
            return self.invalid_operands(sym::COLON, &then, &otherwise);
        }
        let ty = then.ty.clone();
        let [condition, then, otherwise] = [condition, then, otherwise].map(Box::new);
        Expr::new(ExprKind::Conditional { condition, then, otherwise }, ty, span)
    }

    pub fn common_write_fault(&self, target: &Expr) -> Option<Diagnostic> {
        let message = match &target.kind {
            ExprKind::Swizzle(_, places)
                if (1..places.len()).any(|at| places[..at].contains(&places[at])) =>
            {
                "a swizzle that repeats a component cannot be changed".into()
            }
            ExprKind::Swizzle(base, _) | ExprKind::Field(base, _) | ExprKind::Index(base, _) => {
                return self.common_write_fault(base);
            }
            _ => match self.variable(target) {
                Some((_, Access::Writable)) => return None,
                Some((name, _)) => {
                    format!("`{name}` cannot be changed: it is {}", self.read_only_kind(target))
                }
                None => "only a variable or a part of one can be changed".into(),
            },
        };
        Some(Diagnostic::error("not-assignable", message))
    }

    fn read_only_kind(&self, variable: &Expr) -> &'static str {
        let ExprKind::Global(id) = variable.kind else { return "a constant" };
        match self.module[id].storage {
            Storage::Uniform(_) => "a uniform",
            Storage::Constant => "a constant",
            _ => "an input of this stage",
        }
    }
}
