//! Where sums and products of floats are rounded.
//!
//! Most code is fused, which is fastest. A hash or a fractal turns its last bit into another picture, so
//! that code is rounded step by step, and on request in the order that Mesa's compiler gives it.

use rustc_hash::FxHashSet;
use shadeloom_ir::{BinaryOp, Builder, Float, Op, UnaryOp, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Style {
    #[default]
    Fused,
    /// Any regrouping stays within one expression.
    Stepwise,
    /// Regrouping looks into variables too.
    Hash,
}

#[derive(Clone)]
pub(crate) struct Rounding<'b> {
    pub b: &'b Builder,
    pub style: Style,
    pub may_regroup: bool,
    /// Values that may be used more than once, which Mesa does not take apart.
    shared: FxHashSet<Value>,
}

impl<'b> Rounding<'b> {
    pub fn new(b: &'b Builder) -> Self {
        Self { b, style: Style::Fused, may_regroup: false, shared: FxHashSet::default() }
    }

    pub fn is_fused(&self) -> bool {
        self.style == Style::Fused
    }

    pub fn regroups(&self) -> bool {
        self.may_regroup && !self.is_fused()
    }

    pub fn share(&mut self, values: &[Value]) {
        if self.regroups() {
            self.shared.extend(values);
        }
    }

    /// `x * y + z`.
    pub fn mul_add(&self, x: Float<'b>, y: Float<'b>, z: Float<'b>) -> Float<'b> {
        if self.is_fused() { x.mul_add(y, z) } else { self.add(z, self.mul(x, y)) }
    }

    /// Adds the products first to last, as a matrix does with its columns.
    pub fn sum_of_products(&self, pairs: impl Iterator<Item = (Value, Value)>) -> Float<'b> {
        let float = |value| Float::new(self.b, value);
        pairs.fold(Float::constant(self.b, 0.0), |sum, (x, y)| self.mul_add(float(x), float(y), sum))
    }

    pub fn dot(&self, left: &[Value], right: &[Value]) -> Float<'b> {
        let pairs = left.iter().copied().zip(right.iter().copied());
        if self.is_fused() { self.sum_of_products(pairs) } else { self.sum_of_products(pairs.rev()) }
    }

    pub fn mul(&self, x: Float<'b>, y: Float<'b>) -> Float<'b> {
        let (product, factor) = if known(x).is_some() { (y, x) } else { (x, y) };
        let merged = || {
            let [p, q] = self.factors(product)?;
            Some(known(q)? * known(factor)?).filter(|both| both.is_normal()).map(|both| p * both)
        };
        merged().unwrap_or_else(|| x * y)
    }

    pub fn add(&self, x: Float<'b>, y: Float<'b>) -> Float<'b> {
        self.rearranged(x, y).unwrap_or_else(|| x + y)
    }

    pub fn subtract(&self, x: Float<'b>, y: Float<'b>) -> Float<'b> {
        self.regroups().then(|| self.rearranged(x, -y)).flatten().unwrap_or_else(|| x - y)
    }

    /// The sum, if Mesa would write it another way.
    fn rearranged(&self, x: Float<'b>, y: Float<'b>) -> Option<Float<'b>> {
        if !self.regroups() || [x, y].map(known).contains(&Some(0.0)) {
            return None;
        }
        if x.value == y.value {
            return Some(x * 2.0);
        }
        self.factored(x, y).or_else(|| self.regrouped(x, y)).or_else(|| self.regrouped(y, x))
    }

    /// `k * p + k * q` as `k * (p + q)`.
    fn factored(&self, x: Float<'b>, y: Float<'b>) -> Option<Float<'b>> {
        let (left, right) = (self.factors(x)?, self.factors(y)?);
        let (i, j) =
            [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().find(|&(i, j)| left[i].value == right[j].value)?;
        Some(left[i] * (left[1 - i] + right[1 - j]))
    }

    /// Adds `other` to one term of `sum` before the other, so that each product stands beside a plain term.
    fn regrouped(&self, sum: Float<'b>, other: Float<'b>) -> Option<Float<'b>> {
        let [p, q] = self.terms(sum)?;
        if let (Some(first), Some(second)) = (known(q).or(known(p)), known(other)) {
            let term = if known(q).is_some() { p } else { q };
            (first + second).is_finite().then(|| term + (first + second))
        } else if self.shared.contains(&sum.value) {
            None
        } else if is_product(p) && is_product(q) && !is_product(other) {
            Some((p + other) + q)
        } else if known(other).is_some() {
            let (first, last) = if is_product(p) { (q, p) } else { (p, q) };
            Some(self.regrouped(first, other).unwrap_or_else(|| first + other) + last)
        } else {
            None
        }
    }

    fn terms(&self, sum: Float<'b>) -> Option<[Float<'b>; 2]> {
        self.operands(sum, BinaryOp::Add).or_else(|| self.operands(sum, BinaryOp::Sub).map(|[p, q]| [p, -q]))
    }

    fn factors(&self, product: Float<'b>) -> Option<[Float<'b>; 2]> {
        self.operands(product, BinaryOp::Mul)
    }

    /// Outside a hash, a variable may start unset. That is a constant only without traces, so looking into it
    /// would make the debugger round differently from the picture.
    fn operands(&self, result: Float<'b>, wanted: BinaryOp) -> Option<[Float<'b>; 2]> {
        let is_open = self.regroups() && (self.style == Style::Hash || !self.shared.contains(&result.value));
        match is_open.then(|| self.b.op_of(result.value))? {
            Op::Binary(op, x, y) if op == wanted => Some([x, y].map(|operand| Float::new(self.b, operand))),
            _ => None,
        }
    }
}

pub(crate) fn known(x: Float<'_>) -> Option<f32> {
    x.builder.constant(x.value).map(f32::from_bits)
}

fn is_product(x: Float<'_>) -> bool {
    match x.builder.op_of(x.value) {
        Op::Unary(UnaryOp::Neg, inner) => is_product(Float::new(x.builder, inner)),
        op => matches!(op, Op::Binary(BinaryOp::Mul, ..)),
    }
}
