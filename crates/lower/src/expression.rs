//! Expressions: the order in which their parts run, and their effects on variables.

use shadeloom_ir::{self as ir, Builder, Value};
use shadeloom_lang::tree::{BinaryOp, Direction, Expr, ExprKind, FunctionId, Literal, Scalar, Span, Type};
use shadeloom_source::Diagnostic;
use smallvec::SmallVec;

use crate::effects::weight;
use crate::operator::{self, Operand, Term};
use crate::place::Place;
use crate::types::{component, convert, convert_all, ir_type, scalar_of, scalars};
use crate::{Invocation, Result, VARIABLE_SIZE, Values};

impl<'a> Invocation<'a> {
    pub(crate) fn expr(&mut self, expr: &'a Expr) -> Result<Values> {
        self.work += weight(expr);
        self.nested(expr.span, |this| this.evaluate(expr))
    }

    fn evaluate(&mut self, expr: &'a Expr) -> Result<Values> {
        let b = self.b;
        match &expr.kind {
            ExprKind::Literal(literal) => Ok([constant(b, *literal)].into()),
            ExprKind::Global(_)
            | ExprKind::Local(_)
            | ExprKind::Swizzle(..)
            | ExprKind::Field(..)
            | ExprKind::Index(..) => {
                let place = self.place(expr)?;
                self.work += place.reach() / 8;
                Ok(self.read(&place))
            }
            ExprKind::Construct(parts) => self.construct(expr, parts),
            ExprKind::Unary(op, operand) => {
                let values = self.expr(operand)?;
                self.at(expr.span);
                Ok(values
                    .into_iter()
                    .map(|value| operator::unary(b, *op, scalar_of(&expr.ty), value))
                    .collect())
            }
            ExprKind::Binary(op, left, right) => self.binary(expr, *op, left, right),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.choice(expr.span, condition, then, otherwise)
            }
            ExprKind::Assign { op, target, value } => self.assign(expr.span, *op, target, value),
            ExprKind::Increment { target, by, gives_old_value } => {
                let place = self.place(target)?;
                self.at(expr.span);
                let (old, scalar) = (self.read(&place), scalar_of(&target.ty));
                let by = convert(b, b.int((*by).into()), Scalar::Int, scalar);
                let new: Values =
                    old.iter().map(|&old| operator::scalar(b, BinaryOp::Add, scalar, old, by)).collect();
                self.store(expr.span, target, &place, &new);
                Ok(if *gives_old_value { old } else { new })
            }
            ExprKind::Call(function, arguments) => self.call_inline(expr.span, *function, arguments),
            ExprKind::Intrinsic(intrinsic, arguments) => self.intrinsic(expr, *intrinsic, arguments),
            ExprKind::Sequence(parts) => parts.iter().try_fold(Values::new(), |_, part| self.expr(part)),
            ExprKind::Invalid => Err(Diagnostic::error("invalid-code", "code with errors cannot be run")),
        }
    }

    fn construct(&mut self, expr: &'a Expr, parts: &'a [Expr]) -> Result<Values> {
        let b = self.b;
        VARIABLE_SIZE.check(expr.ty.scalar_count())?;
        let mut given: SmallVec<(Value, Scalar), 16> = SmallVec::new();
        for part in parts {
            given.extend(self.expr(part)?.into_iter().zip(scalars(&part.ty)));
        }
        self.at(expr.span);
        let source = |place: usize| match (&expr.ty, parts) {
            (&Type::Matrix { rows, .. }, [only])
                if given.len() == 1 || matches!(only.ty, Type::Matrix { .. }) =>
            {
                let (column, row) = (place / usize::from(rows), place % usize::from(rows));
                match only.ty {
                    Type::Matrix { columns, rows } if column < columns.into() && row < rows.into() => {
                        Some(given[column * usize::from(rows) + row])
                    }
                    Type::Matrix { .. } => (column == row).then(|| (b.float(1.0), Scalar::Float)),
                    _ => (column == row).then(|| given[0]),
                }
            }
            _ => given.get(if given.len() == 1 { 0 } else { place }).copied(),
        };
        let scalar = |(place, to)| {
            source(place).map_or_else(|| b.bits(ir_type(to), 0), |(value, from)| convert(b, value, from, to))
        };
        Ok(scalars(&expr.ty).into_iter().enumerate().map(scalar).collect())
    }

    fn binary(&mut self, expr: &'a Expr, op: BinaryOp, left: &'a Expr, right: &'a Expr) -> Result<Values> {
        let b = self.b;
        if self.rounding.is_fused() && operator::is_float_sum(op, &expr.ty) {
            let (left, right) = (self.term(left)?, self.term(right)?);
            self.at(expr.span);
            return Ok(operator::sum(b, op, left, right, expr.ty.scalar_count()));
        }
        let first = self.expr(left)?;
        match op {
            BinaryOp::LogicalAnd if expr.ty.scalar_count() == 1 => {
                self.branch(first[0], |this| this.expr(right), |_| Ok([b.bool(false)].into()))
            }
            BinaryOp::LogicalOr if expr.ty.scalar_count() == 1 => {
                self.branch(first[0], |_| Ok([b.bool(true)].into()), |this| this.expr(right))
            }
            _ => {
                let second = self.expr(right)?;
                self.at(expr.span);
                let (left, right) = (Operand::new(&left.ty, &first), Operand::new(&right.ty, &second));
                Ok(operator::binary(&mut self.rounding, op, left, right, expr.ty.scalar_count()))
            }
        }
    }

    /// One side of a float sum. A product is left unmultiplied, to be fused with the sum.
    fn term(&mut self, expr: &'a Expr) -> Result<Term> {
        match &expr.kind {
            ExprKind::Binary(op @ (BinaryOp::Multiply | BinaryOp::MultiplyComponents), left, right)
                if !operator::is_matrix_product(*op, &left.ty, &right.ty) =>
            {
                Ok(Term::Product(self.expr(left)?, self.expr(right)?))
            }
            _ => self.expr(expr).map(Term::Plain),
        }
    }

    fn choice(
        &mut self,
        span: Span,
        condition: &'a Expr,
        then: &'a Expr,
        otherwise: &'a Expr,
    ) -> Result<Values> {
        let holds = self.expr(condition)?;
        if let [holds] = holds[..] {
            return self.branch(holds, |this| this.expr(then), |this| this.expr(otherwise));
        }
        let (then, otherwise) = (self.expr(then)?, self.expr(otherwise)?);
        self.at(span);
        let choose =
            |place| self.b.select(holds[place], component(&then, place), component(&otherwise, place));
        Ok((0..holds.len()).map(choose).collect())
    }

    fn assign(
        &mut self,
        span: Span,
        op: Option<BinaryOp>,
        target: &'a Expr,
        value: &'a Expr,
    ) -> Result<Values> {
        let (b, size) = (self.b, target.ty.scalar_count());
        let stored = scalar_of(&target.ty);
        let is_shift = matches!(op, Some(BinaryOp::ShiftLeft | BinaryOp::ShiftRight));
        let computed = if is_shift { stored } else { scalar_of(&value.ty) };
        let place = self.place(target)?;
        let new = match op {
            None => {
                let new = self.expr(value)?;
                (0..size).map(|place| component(&new, place)).collect()
            }
            Some(op) if self.rounding.is_fused() && operator::is_float_sum(op, &value.ty) => {
                let term = self.term(value)?;
                self.at(span);
                operator::sum(
                    b,
                    op,
                    Term::Plain(convert_all(b, self.read(&place), stored, computed)),
                    term,
                    size,
                )
            }
            Some(op) => {
                let operand = self.expr(value)?;
                self.at(span);
                let old = convert_all(b, self.read(&place), stored, computed);
                let old = Operand { scalar: computed, ..Operand::new(&target.ty, &old) };
                operator::binary(&mut self.rounding, op, old, Operand::new(&value.ty, &operand), size)
            }
        };
        let new = convert_all(b, new, computed, stored);
        self.store(span, target, &place, &new);
        Ok(new)
    }

    pub(crate) fn store(&mut self, span: Span, target: &Expr, place: &Place<'a>, values: &[Value]) {
        self.work += place.reach() / 8;
        self.write(place, values);
        self.rounding.share(values);
        self.trace_assignment(span, target, values);
    }

    fn call_inline(&mut self, span: Span, id: FunctionId, arguments: &'a [Expr]) -> Result<Values> {
        let (b, function) = (self.b, &self.module[id]);
        let (mut values, mut outputs) = (SmallVec::<Values, 4>::new(), Vec::new());
        for ((argument, parameter), local) in arguments.iter().zip(&function.parameters).zip(&function.locals)
        {
            if parameter.direction == Direction::In {
                values.push(self.expr(argument)?);
                continue;
            }
            let place = self.place(argument)?;
            let old = if parameter.direction == Direction::InOut { self.read(&place) } else { Values::new() };
            outputs.push((values.len(), place));
            values.push(convert_all(b, old, scalar_of(&argument.ty), scalar_of(&local.ty)));
        }
        self.at(span);
        let result = self.inline(id, &mut values)?;
        for (number, place) in outputs {
            let (argument, new) = (&arguments[number], std::mem::take(&mut values[number]));
            let new = convert_all(b, new, scalar_of(&function.locals[number].ty), scalar_of(&argument.ty));
            self.store(argument.span, argument, &place, &new);
        }
        Ok(result)
    }
}

fn constant(b: &Builder, literal: Literal) -> Value {
    match literal {
        Literal::Bool(value) => b.bool(value),
        Literal::Int(value) => b.int(value),
        Literal::Uint(value) => b.bits(ir::Type::Int, value),
        Literal::Float(value) => b.float(value),
    }
}
