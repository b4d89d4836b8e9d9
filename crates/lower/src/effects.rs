//! What a piece of code can do, found without running it or following its calls.

use shadeloom_lang::tree::{
    BinaryOp, Direction, Expr, ExprKind, FunctionId, GlobalId, Intrinsic, Literal, LocalId, Module,
    Statement, StatementKind, Storage,
};

use crate::intrinsic::first_out_argument;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Root {
    Local(LocalId),
    Global(GlobalId),
}

impl Root {
    /// The variable that a place is part of.
    pub fn of(place: &Expr) -> Option<Self> {
        match place.root().kind {
            ExprKind::Local(local) => Some(Self::Local(local)),
            ExprKind::Global(global) => Some(Self::Global(global)),
            _ => None,
        }
    }
}

/// The cost of an expression without its operands, in units of about one instruction.
pub(crate) fn weight(expr: &Expr) -> u64 {
    use Intrinsic::*;
    match expr.kind {
        ExprKind::Intrinsic(Texture(_), _) => 60,
        ExprKind::Intrinsic(
            Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Pow | Exp | Log | Exp2 | Log2,
            _,
        ) => 12,
        _ => 1,
    }
}

/// Whether a loop's condition compares with a small number, as `i < 8` does.
fn is_short(module: &Module, condition: &Expr) -> bool {
    const FEW_TURNS: f64 = 16.0;
    let ExprKind::Binary(BinaryOp::Less | BinaryOp::LessEqual, _, end) = &condition.kind else {
        return false;
    };
    let written = match end.kind {
        ExprKind::Global(id) if matches!(module[id].storage, Storage::Constant) => {
            module[id].initialiser.as_ref()
        }
        _ => Some(&**end),
    };
    match written.map(|end| &end.kind) {
        Some(&ExprKind::Literal(Literal::Int(end))) => f64::from(end) <= FEW_TURNS,
        Some(&ExprKind::Literal(Literal::Uint(end))) => f64::from(end) <= FEW_TURNS,
        Some(&ExprKind::Literal(Literal::Float(end))) => f64::from(end) <= FEW_TURNS,
        _ => false,
    }
}

pub(crate) struct Effects<'a> {
    module: &'a Module,
    pub reads: Vec<Root>,
    /// The places that are assigned.
    pub targets: Vec<&'a Expr>,
    /// Once for each call.
    pub calls: Vec<FunctionId>,
    /// Whether a `break` can leave this code, and likewise the next two.
    pub breaks: bool,
    pub continues: bool,
    pub returns: bool,
    pub discards: bool,
    pub takes_fractions: bool,
    /// Whether a loop may turn often enough for rounding errors to grow into sight.
    pub has_long_loop: bool,
    pub weight: u64,
}

impl<'a> Effects<'a> {
    pub fn of(module: &'a Module, block: &'a [Statement]) -> Self {
        let mut effects = Self {
            module,
            reads: Vec::new(),
            targets: Vec::new(),
            calls: Vec::new(),
            breaks: false,
            continues: false,
            returns: false,
            discards: false,
            takes_fractions: false,
            has_long_loop: false,
            weight: 0,
        };
        effects.block(block);
        effects
    }

    pub fn of_expressions(module: &'a Module, exprs: impl IntoIterator<Item = &'a Expr>) -> Self {
        let mut effects = Self::of(module, &[]);
        effects.all(exprs);
        effects
    }

    fn block(&mut self, block: &'a [Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'a Statement) {
        self.weight += 1;
        match &statement.kind {
            StatementKind::Declare { initialiser, .. } => self.all(initialiser),
            StatementKind::Expr(expr) => self.expr(expr),
            StatementKind::Block(block) => self.block(block),
            StatementKind::If { condition, then, otherwise } => {
                self.expr(condition);
                self.block(then);
                self.block(otherwise);
            }
            StatementKind::Loop { condition, step, body, .. } => {
                self.has_long_loop |=
                    !condition.as_ref().is_some_and(|condition| is_short(self.module, condition));
                let outside = (self.breaks, self.continues);
                self.all(condition.iter().chain(step));
                self.block(body);
                (self.breaks, self.continues) = outside;
            }
            StatementKind::Switch { selector, cases } => {
                let outside = self.breaks;
                self.expr(selector);
                cases.iter().for_each(|case| self.block(&case.body));
                self.breaks = outside;
            }
            StatementKind::Break => self.breaks = true,
            StatementKind::Continue => self.continues = true,
            StatementKind::Return(value) => {
                self.returns = true;
                self.all(value);
            }
            StatementKind::Discard => self.discards = true,
        }
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &'a Expr) {
        self.weight += weight(expr);
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Invalid => {}
            ExprKind::Global(_) | ExprKind::Local(_) => self.reads.extend(Root::of(expr)),
            ExprKind::Swizzle(operand, _) | ExprKind::Field(operand, _) | ExprKind::Unary(_, operand) => {
                self.expr(operand);
            }
            ExprKind::Index(left, right) | ExprKind::Binary(_, left, right) => self.all([&**left, right]),
            ExprKind::Construct(parts) | ExprKind::Sequence(parts) => self.all(parts),
            ExprKind::Conditional { condition, then, otherwise } => self.all([&**condition, then, otherwise]),
            ExprKind::Assign { op, target, value } => {
                self.access(target, if op.is_some() { Direction::InOut } else { Direction::Out });
                self.expr(value);
            }
            ExprKind::Increment { target, .. } => self.access(target, Direction::InOut),
            ExprKind::Call(function, arguments) => {
                self.calls.push(*function);
                for (argument, parameter) in arguments.iter().zip(&self.module[*function].parameters) {
                    self.access(argument, parameter.direction);
                }
            }
            ExprKind::Intrinsic(intrinsic, arguments) => {
                let (inputs, outputs) = arguments.split_at(first_out_argument(*intrinsic, arguments.len()));
                self.takes_fractions |= *intrinsic == Intrinsic::Fract;
                self.all(inputs);
                outputs.iter().for_each(|output| self.access(output, Direction::Out));
            }
        }
    }

    fn access(&mut self, place: &'a Expr, direction: Direction) {
        if direction != Direction::In {
            self.targets.push(place);
        }
        if direction == Direction::Out { self.indices(place) } else { self.expr(place) }
    }

    fn indices(&mut self, place: &'a Expr) {
        match &place.kind {
            ExprKind::Swizzle(whole, _) | ExprKind::Field(whole, _) => self.indices(whole),
            ExprKind::Index(whole, index) => {
                self.indices(whole);
                self.expr(index);
            }
            _ => {}
        }
    }
}
