//! Variables, and reading and writing parts of them.

use shadeloom_ir::{self as ir, ArrayId, BinaryOp, Memory, UnaryOp, Value};
use shadeloom_lang::tree::{Expr, ExprKind, FunctionId, Local, LocalId, Scalar, Span, Type};
use smallvec::SmallVec;

use crate::effects::Root;
use crate::types::{convert, field_offset, ir_type, scalar_of, scalars, unset};
use crate::{ARRAY_MEMORY, Invocation, Result, VARIABLE_SIZE, Values};

/// Up to this size, an array written at a computed index is cheaper as selects than as memory.
const LARGEST_SELECTED_ARRAY: usize = 32;

#[derive(Clone, Copy)]
pub(crate) enum Variable {
    /// The first of them.
    Slots(usize),
    /// With the type of the array's words.
    Memory(ArrayId, ir::Type),
}

enum Whole {
    Variable(Variable),
    Temporary(Values),
}

/// Some of the scalars of a variable or of a computed value.
pub(crate) struct Place<'a> {
    whole: Whole,
    ty: &'a Type,
    start: usize,
    /// Offsets from `start`. `None` is a run of scalars.
    swizzle: Option<SmallVec<u8, 16>>,
    steps: SmallVec<Step, 1>,
}

/// An index known only at run time.
#[derive(Clone, Copy)]
struct Step {
    index: Value,
    count: usize,
    stride: usize,
}

impl<'a> Place<'a> {
    fn new(whole: Whole, ty: &'a Type) -> Self {
        Self { whole, ty, start: 0, swizzle: None, steps: SmallVec::new() }
    }

    pub fn whole(variable: Variable, ty: &'a Type) -> Self {
        Self::new(Whole::Variable(variable), ty)
    }

    fn offset(&self, scalar: usize) -> usize {
        self.start + self.swizzle.as_ref().map_or(scalar, |swizzle| swizzle[scalar].into())
    }

    fn offsets(&self) -> impl Iterator<Item = usize> {
        (0..self.ty.scalar_count()).map(|scalar| self.offset(scalar))
    }

    /// How many scalars an access has to look at.
    pub fn reach(&self) -> u64 {
        let is_memory = matches!(self.whole, Whole::Variable(Variable::Memory(..)));
        let choices: usize = if is_memory { 1 } else { self.steps.iter().map(|step| step.count).product() };
        (self.ty.scalar_count() * choices) as u64
    }
}

impl<'a> Invocation<'a> {
    /// Makes room for a variable, which is unset unless `values` are given.
    pub(crate) fn allocate(
        &mut self,
        root: Root,
        ty: &'a Type,
        values: Option<&[Value]>,
    ) -> Result<Variable> {
        let size = ty.scalar_count();
        VARIABLE_SIZE.check(size)?;
        self.work += size as u64 / 4;
        if size <= LARGEST_SELECTED_ARRAY || !self.is_scattered(root) {
            return Ok(Variable::Slots(match values {
                Some(values) => self.slots.push(values),
                None => self.slots.push(&unset(self.b, ty)),
            }));
        }
        self.array_words += size;
        ARRAY_MEMORY.check(self.array_words)?;
        let are_floats = scalars(ty).iter().all(|&scalar| scalar == Scalar::Float);
        let word = if are_floats { ir::Type::Float } else { ir::Type::Int };
        let variable = Variable::Memory(self.b.array(word, size as u32), word);
        match values {
            Some(values) => self.write(&Place::whole(variable, ty), values),
            // Only the first turn of a loop finds the memory zeroed.
            None if self.open_loops > 0 => self.write(&Place::whole(variable, ty), &unset(self.b, ty)),
            None => {}
        }
        Ok(variable)
    }

    fn is_scattered(&mut self, root: Root) -> bool {
        match root {
            Root::Local(_) => {
                self.frame.function.is_some_and(|function| self.survey.scatters(function, root))
            }
            Root::Global(_) => (0..self.module.functions.len() as u32)
                .any(|function| self.survey.scatters(FunctionId(function), root)),
        }
    }

    pub(crate) fn local_definition(&self, id: LocalId) -> &'a Local {
        &self.module[self.frame.function.expect("locals are in functions")].locals[id.0 as usize]
    }

    fn bring_into_scope(&mut self, id: LocalId, values: Option<&[Value]>) -> Result<Variable> {
        let variable = self.allocate(Root::Local(id), &self.local_definition(id).ty, values)?;
        self.frame.locals[id.0 as usize] = Some(variable);
        self.frame.declared.push(id);
        Ok(variable)
    }

    /// A local that is not in scope yet is brought into it, unset.
    pub(crate) fn local(&mut self, id: LocalId) -> Result<Place<'a>> {
        let variable =
            self.frame.locals[id.0 as usize].map_or_else(|| self.bring_into_scope(id, None), Ok)?;
        Ok(Place::whole(variable, &self.local_definition(id).ty))
    }

    pub(crate) fn declare(&mut self, id: LocalId, values: Option<&[Value]>, span: Span) -> Result {
        let Local { name, ty, span: name_span } = self.local_definition(id);
        // The debugger learns an unset variable's name from its site.
        self.at(if values.is_some() { span } else { *name_span });
        match (self.frame.locals[id.0 as usize], values) {
            (Some(variable), Some(values)) => self.write(&Place::whole(variable, ty), values),
            (Some(_), None) => {}
            (None, _) => _ = self.bring_into_scope(id, values)?,
        }
        if let Some(values) = values {
            self.rounding.share(values);
            self.trace(span, || name.to_string(), ty, values);
        }
        Ok(())
    }

    /// Runs code whose declarations end with it.
    pub(crate) fn scoped<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (height, declared) = (self.slots.height(), self.frame.declared.len());
        let result = run(self)?;
        self.frame.declared.drain(declared..).for_each(|id| self.frame.locals[id.0 as usize] = None);
        self.slots.pop_to(height);
        Ok(result)
    }

    /// Evaluates the indices of `expr`, or all of it if it is not part of a variable.
    pub(crate) fn place(&mut self, expr: &'a Expr) -> Result<Place<'a>> {
        let mut place = match &expr.kind {
            ExprKind::Local(id) => self.local(*id)?,
            ExprKind::Global(id) => self.global(*id),
            ExprKind::Field(whole, field) => {
                let mut place = self.place(whole)?;
                place.start += field_offset(&whole.ty, *field);
                place
            }
            ExprKind::Swizzle(whole, picks) => {
                let mut place = self.place(whole)?;
                let through =
                    |&pick: &u8| place.swizzle.as_ref().map_or(pick, |inner| inner[usize::from(pick)]);
                place.swizzle = Some(picks.iter().map(through).collect());
                place
            }
            ExprKind::Index(whole, index) => {
                let place = self.place(whole)?;
                let value = self.expr(index)?[0];
                self.at(expr.span);
                let index = convert(self.b, value, scalar_of(&index.ty), Scalar::Int);
                self.element(place, index, expr.ty.scalar_count().max(1))
            }
            _ => Place::new(Whole::Temporary(self.expr(expr)?), &expr.ty),
        };
        place.ty = &expr.ty;
        Ok(place)
    }

    fn element(&self, mut place: Place<'a>, mut index: Value, stride: usize) -> Place<'a> {
        let mut count = (place.ty.scalar_count() / stride).max(1);
        if let Some(swizzle) = place.swizzle.take() {
            let picks: Values = swizzle.iter().map(|&pick| self.b.int(pick.into())).collect();
            index = self.b.choose(&picks, index);
            count = swizzle.iter().max().map_or(1, |&last| usize::from(last) + 1);
        }
        match self.b.constant(index) {
            Some(index) => place.start += (index as usize).min(count - 1) * stride,
            None => place.steps.push(Step { index, count, stride }),
        }
        place
    }

    pub(crate) fn read(&self, place: &Place<'a>) -> Values {
        let whole = match place.whole {
            Whole::Temporary(ref values) => values,
            Whole::Variable(Variable::Slots(first)) => self.slots.range(first..self.slots.height()),
            Whole::Variable(Variable::Memory(array, word)) => {
                let load = |(address, scalar): (Value, Scalar)| match ir_type(scalar) {
                    ir::Type::Float if word == ir::Type::Int => {
                        self.b.unary(UnaryOp::BitsToFloat, self.b.load(Memory::Array(array), address, word))
                    }
                    ty => self.b.load(Memory::Array(array), address, ty),
                };
                return self.addresses(place).into_iter().zip(scalars(place.ty)).map(load).collect();
            }
        };
        place.offsets().map(|offset| self.gather(&whole[offset..], &place.steps)).collect()
    }

    fn gather(&self, values: &[Value], steps: &[Step]) -> Value {
        let Some((step, rest)) = steps.split_first() else { return values[0] };
        let choices: Vec<_> =
            (0..step.count).map(|choice| self.gather(&values[choice * step.stride..], rest)).collect();
        self.b.choose(&choices, step.index)
    }

    pub(crate) fn write(&mut self, place: &Place<'a>, values: &[Value]) {
        match place.whole {
            Whole::Temporary(_) => {}
            Whole::Variable(Variable::Slots(first)) if place.steps.is_empty() => {
                self.slots.set_each(place.offsets().map(|offset| first + offset), values);
            }
            Whole::Variable(Variable::Slots(first)) => {
                for (offset, &value) in place.offsets().zip(values) {
                    self.scatter(first + offset, &place.steps, self.b.bool(true), value);
                }
            }
            Whole::Variable(Variable::Memory(array, word)) => {
                for (address, &value) in self.addresses(place).into_iter().zip(values) {
                    let needs_bits = word == ir::Type::Int && self.b.type_of(value) == ir::Type::Float;
                    self.b.store(
                        array,
                        address,
                        if needs_bits { self.b.unary(UnaryOp::FloatBits, value) } else { value },
                    );
                }
            }
        }
    }

    fn scatter(&mut self, slot: usize, steps: &[Step], is_chosen: Value, value: Value) {
        let b = self.b;
        let Some((step, rest)) = steps.split_first() else {
            return self.slots.set(slot, b.select(is_chosen, value, self.slots.get(slot)));
        };
        let index = self.bounded(step);
        for choice in 0..step.count {
            let matches = b.binary(BinaryOp::IntEqual, index, b.int(choice as i32));
            self.scatter(
                slot + choice * step.stride,
                rest,
                b.binary(BinaryOp::And, is_chosen, matches),
                value,
            );
        }
    }

    fn bounded(&self, step: &Step) -> Value {
        self.b.binary(BinaryOp::UintMin, step.index, self.b.int(step.count as i32 - 1))
    }

    fn addresses(&self, place: &Place<'a>) -> Values {
        let first = place.steps.iter().fold(ir::Int::constant(self.b, 0), |sum, step| {
            sum + ir::Int::new(self.b, self.bounded(step)) * step.stride as i32
        });
        place.offsets().map(|offset| (first + offset as i32).value).collect()
    }
}
