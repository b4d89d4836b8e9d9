//! Variables that are read when nothing can have set them. One that is set on any path is let be.

use shadeloom_source::Diagnostic;

use crate::check::is_output;
use crate::tree::{Direction, Expr, ExprKind, Function, LocalId, Module, Span, Statement, StatementKind};

/// One bit for each component of a vector. Anything else is all or nothing.
type Parts = u8;
const WHOLE: Parts = Parts::MAX;

pub fn find(module: &Module, function: &Function, found: &mut Vec<(Span, Diagnostic)>) {
    let mut set = vec![WHOLE; function.locals.len()];
    for (parts, parameter) in set.iter_mut().zip(&function.parameters) {
        *parts = if parameter.direction == Direction::Out { 0 } else { WHOLE };
    }
    let mut walk = Walk { module, function, set, found, is_in_loop: false, may_be_later_turn: false };
    walk.block(&function.body);
}

struct Walk<'a> {
    module: &'a Module,
    function: &'a Function,
    set: Vec<Parts>,
    found: &'a mut Vec<(Span, Diagnostic)>,
    is_in_loop: bool,
    /// This code may be skipped on a loop's first turn, and so see what the rest of the loop sets.
    may_be_later_turn: bool,
}

/// The local, and the parts of it, that an expression stands for.
fn place(expr: &Expr) -> Option<(LocalId, Parts)> {
    match (&expr.kind, &expr.root().kind) {
        (ExprKind::Swizzle(base, places), &ExprKind::Local(id))
            if matches!(base.kind, ExprKind::Local(_)) && base.ty.size().is_some() =>
        {
            Some((id, places.iter().fold(0, |parts, place| parts | 1 << place)))
        }
        (_, &ExprKind::Local(id)) => Some((id, WHOLE)),
        _ => None,
    }
}

impl Walk<'_> {
    fn block(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Declare { initialiser: Some(value), .. }
            | StatementKind::Expr(value)
            | StatementKind::Return(Some(value)) => self.read(value),
            StatementKind::Declare { local, initialiser: None } => self.set[local.0 as usize] = 0,
            StatementKind::Block(block) => self.block(block),
            StatementKind::If { condition, then, otherwise } => {
                self.read(condition);
                self.branch(|walk| [then, otherwise].into_iter().for_each(|block| walk.block(block)));
            }
            StatementKind::Switch { selector, cases } => {
                self.read(selector);
                self.branch(|walk| cases.iter().for_each(|case| walk.block(&case.body)));
            }
            StatementKind::Loop { condition, step, body, tests_first } => {
                let outer = (self.is_in_loop, self.may_be_later_turn);
                self.is_in_loop = true;
                condition.iter().filter(|_| *tests_first).for_each(|condition| self.read(condition));
                self.block(body);
                step.iter().chain(condition).for_each(|clause| self.read(clause));
                (self.is_in_loop, self.may_be_later_turn) = outer;
            }
            StatementKind::Continue => self.may_be_later_turn = true,
            StatementKind::Break | StatementKind::Return(None) | StatementKind::Discard => {}
        }
    }

    fn branch(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.may_be_later_turn;
        self.may_be_later_turn |= self.is_in_loop;
        walk(self);
        self.may_be_later_turn = outer;
    }

    fn read(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Assign { op, target, value } => {
                self.read(value);
                if op.is_some() {
                    self.require(target);
                }
                self.write(target);
            }
            ExprKind::Call(id, arguments) => {
                let parameters = &self.module[*id].parameters;
                self.pass(arguments, |place| parameters[place].direction != Direction::In);
            }
            ExprKind::Intrinsic(intrinsic, arguments) => {
                self.pass(arguments, |place| is_output(*intrinsic, place))
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.read(condition);
                self.branch(|walk| [then, otherwise].into_iter().for_each(|side| walk.read(side)));
            }
            _ if place(expr).is_some() => {
                self.read_indices(expr);
                if !self.may_be_later_turn {
                    self.require(expr);
                }
            }
            _ => expr.each_operand(|operand| self.read(operand)),
        }
    }

    fn pass(&mut self, arguments: &[Expr], is_written: impl Fn(usize) -> bool) {
        for (place, argument) in arguments.iter().enumerate() {
            if is_written(place) { self.write(argument) } else { self.read(argument) }
        }
    }

    fn read_indices(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Index(base, index) => {
                self.read(index);
                self.read_indices(base);
            }
            ExprKind::Swizzle(base, _) | ExprKind::Field(base, _) => self.read_indices(base),
            _ => {}
        }
    }

    fn write(&mut self, target: &Expr) {
        self.read_indices(target);
        if let Some((id, parts)) = place(target) {
            self.set[id.0 as usize] |= parts;
        }
    }

    fn require(&mut self, expr: &Expr) {
        let Some((id, _)) = place(expr).filter(|(id, parts)| self.set[id.0 as usize] & parts == 0) else {
            return;
        };
        self.set[id.0 as usize] = WHOLE;
        let name = &self.function.locals[id.0 as usize].name;
        let warning = Diagnostic::warning("unset-variable", format!("`{name}` is read before it is set"))
            .with_help("it is zero here, but a GPU may leave any value in it");
        self.found.push((expr.span, warning));
    }
}
