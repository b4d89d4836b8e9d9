//! Where sums and products of floats are rounded.
//!
//! Most code is fused, which is fastest. A hash or a fractal turns its last bit into another picture, so
//! that code is rounded step by step, in the order that Mesa's compiler gives it.

use rustc_hash::FxHashSet;
use shadeloom_ir::{BinaryOp, Builder, Float, Op, UnaryOp, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Style {
    #[default]
    Fused,
    /// Regrouped within one expression.
    Stepwise,
    /// Regrouped across variables too.
    Hash,
}

#[derive(Clone)]
pub(crate) struct Rounding<'b> {
    pub b: &'b Builder,
    pub style: Style,
    /// Values that may be used more than once, which Mesa does not take apart.
    shared: FxHashSet<Value>,
}

impl<'b> Rounding<'b> {
    pub fn new(b: &'b Builder) -> Self {
        Self { b, style: Style::Fused, shared: FxHashSet::default() }
    }

    pub fn is_fused(&self) -> bool {
        self.style == Style::Fused
    }

    pub fn share(&mut self, values: &[Value]) {
        if !self.is_fused() {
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
        let (x, y) = if is_constant(x) { (y, x) } else { (x, y) };
        match self.factors(x) {
            Some([p, q]) if is_constant(y) && is_constant(q) => p * (q * y),
            _ => x * y,
        }
    }

    pub fn add(&self, x: Float<'b>, y: Float<'b>) -> Float<'b> {
        let is_zero = |term: Float<'_>| self.b.constant(term.value).is_some_and(|bits| bits << 1 == 0);
        if self.is_fused() || is_zero(x) || is_zero(y) {
            return x + y;
        }
        if x.value == y.value {
            return x * 2.0;
        }
        self.factored(x, y)
            .or_else(|| self.regrouped(x, y))
            .or_else(|| self.regrouped(y, x))
            .unwrap_or_else(|| x + y)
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
        if is_constant(other) && (is_constant(p) || is_constant(q)) {
            let (term, constant) = if is_constant(q) { (p, q) } else { (q, p) };
            Some(term + (constant + other))
        } else if self.shared.contains(&sum.value) {
            None
        } else if is_product(p) && is_product(q) && !is_product(other) {
            Some((p + other) + q)
        } else if is_constant(other) {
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

    /// Outside a hash, a variable may hold a constant in one build and not in another (with traces, or with
    /// live parameters), so looking into it would round the two differently.
    fn operands(&self, result: Float<'b>, wanted: BinaryOp) -> Option<[Float<'b>; 2]> {
        let is_open = self.style == Style::Hash || (!self.is_fused() && !self.shared.contains(&result.value));
        match is_open.then(|| self.b.op_of(result.value))? {
            Op::Binary(op, x, y) if op == wanted => Some([x, y].map(|operand| Float::new(self.b, operand))),
            _ => None,
        }
    }
}

fn is_constant(x: Float<'_>) -> bool {
    x.builder.constant(x.value).is_some()
}

fn is_product(x: Float<'_>) -> bool {
    match x.builder.op_of(x.value) {
        Op::Unary(UnaryOp::Neg, inner) => is_product(Float::new(x.builder, inner)),
        op => matches!(op, Op::Binary(BinaryOp::Mul, ..)),
    }
}
