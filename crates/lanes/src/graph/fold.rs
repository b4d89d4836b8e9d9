//! Makes floating nodes, by way of identities that hold for every input.

use shadeloom_ir::{Axis, BinaryOp, UnaryOp};

use super::{Graph, Id, Op, Rate, SIGN, Source, TRUE, padded, read};

const ONE: u32 = 1.0f32.to_bits();

impl Graph {
    /// Arithmetic as given, or its result if the operands are constants.
    fn computed(&mut self, op: Op, operands: &[Id], is_mask: bool) -> Id {
        let args = padded(operands);
        match args.map(|arg| self.constant(arg)) {
            [Some(a), Some(b), Some(c)] if op.is_arithmetic() => self.bits(op.apply([a, b, c]), is_mask),
            _ => self.float(op, args, is_mask),
        }
    }

    /// The left operand and the constant, if `id` is `op` with a constant on its right.
    fn with_constant(&self, id: Id, op: BinaryOp) -> Option<(Id, u32)> {
        let node = &self[id];
        if node.op == Op::Binary(op) { Some((node.args[0], self.constant(node.args[1])?)) } else { None }
    }

    /// What `id` is, with these bits flipped back.
    fn flipped(&self, id: Id, bits: u32) -> Option<Id> {
        self.with_constant(id, BinaryOp::Xor).filter(|&(_, found)| found == bits).map(|(inner, _)| inner)
    }

    /// Whether the top bit is known to be clear.
    pub fn is_non_negative(&self, id: Id) -> bool {
        let is_masked = |op| self.with_constant(id, op).is_some_and(|(_, bits)| bits < SIGN);
        [BinaryOp::And, BinaryOp::UintMin, BinaryOp::ShiftRightUnsigned].into_iter().any(is_masked)
    }

    pub fn unary(&mut self, op: UnaryOp, a: Id) -> Id {
        match op {
            UnaryOp::Neg => self.binary_with(BinaryOp::Xor, a, SIGN),
            UnaryOp::Abs => self.binary_with(BinaryOp::And, a, !SIGN),
            UnaryOp::Not => self.not(a),
            UnaryOp::FloatBits | UnaryOp::BitsToFloat => a,
            UnaryOp::HalfToFloat
                if self.with_constant(a, BinaryOp::ShiftRightUnsigned).is_none_or(|(_, by)| by < 16) =>
            {
                let half = self.binary_with(BinaryOp::And, a, 0xffff);
                self.computed(Op::Unary(op), &[half], false)
            }
            _ => self.computed(Op::Unary(op), &[a], false),
        }
    }

    pub fn not(&mut self, a: Id) -> Id {
        self.binary_with(BinaryOp::Xor, a, TRUE)
    }

    pub fn and(&mut self, a: Id, b: Id) -> Id {
        self.binary(BinaryOp::And, a, b)
    }

    pub fn binary_with(&mut self, op: BinaryOp, a: Id, bits: u32) -> Id {
        let b = self.bits(bits, self[a].kind.is_mask);
        self.binary(op, a, b)
    }

    pub fn binary(&mut self, op: BinaryOp, a: Id, b: Id) -> Id {
        use BinaryOp::*;
        let rank = |id: Id| (self.constant(id).is_some(), id);
        let (a, b) = if op.is_commutative() && rank(a) > rank(b) { (b, a) } else { (a, b) };
        match op {
            Less | LessEqual | Equal | NotEqual | IntLess | IntEqual => self.compare(op, a, b),
            ShiftLeft | ShiftRightSigned | ShiftRightUnsigned => {
                // Vector units do not wrap the count themselves.
                let count = self.binary_with(And, b, 31);
                if self.constant(count) == Some(0) {
                    a
                } else {
                    self.computed(Op::Binary(op), &[a, count], false)
                }
            }
            IntDiv => self.divide_signed(a, b),
            UintDiv => self.divide_unsigned(a, b),
            _ => {
                let simpler = self.constant(b).and_then(|bits| self.by_constant(op, a, bits));
                let simpler =
                    simpler.or_else(|| self.absorbing_flip(op, a, b)).or_else(|| self.regrouped(op, a, b));
                simpler.unwrap_or_else(|| self.computed(Op::Binary(op), &[a, b], self[a].kind.is_mask))
            }
        }
    }

    /// Sees through a mask that was turned into one of two constants.
    fn compare(&mut self, op: BinaryOp, a: Id, b: Id) -> Id {
        let outcomes = |this: &Self, choice: Id, with: Id, is_left: bool| {
            let [mask, then, otherwise] = (this[choice].op == Op::Select).then_some(this[choice].args)?;
            let (choices, with) = ([this.constant(then)?, this.constant(otherwise)?], this.constant(with)?);
            Some((
                mask,
                choices.map(|bits| if is_left { op.apply(bits, with) } else { op.apply(with, bits) }),
            ))
        };
        match outcomes(self, a, b, true).or_else(|| outcomes(self, b, a, false)) {
            Some((mask, outcomes)) => {
                let [then, otherwise] = outcomes.map(|holds| self.mask(holds == 1));
                self.select(mask, then, otherwise)
            }
            None => self.computed(Op::Compare(op), &[a, b], true),
        }
    }

    fn by_constant(&mut self, op: BinaryOp, a: Id, bits: u32) -> Option<Id> {
        use BinaryOp::*;
        match (op, bits) {
            (Add, SIGN) | (Sub, 0) | (Mul | Div, ONE) | (IntMul, 1) | (And | UintMin, TRUE) => Some(a),
            (IntAdd | Or | Xor, 0) => Some(a),
            (And | IntMul | UintMin, 0) | (Or, TRUE) => Some(self.bits(bits, self[a].kind.is_mask)),
            (IntSub, _) => Some(self.binary_with(IntAdd, a, bits.wrapping_neg())),
            (IntMul, _) if bits.is_power_of_two() => Some(self.binary_with(ShiftLeft, a, bits.ilog2())),
            (Div, _) if bits << 9 == 0 && f32::from_bits(bits).is_normal() => {
                let reciprocal = f32::from_bits(bits).recip();
                reciprocal.is_normal().then(|| self.binary_with(Mul, a, reciprocal.to_bits()))
            }
            (Mul | Div, _) => self.flipped(a, SIGN).map(|inner| self.binary_with(op, inner, bits ^ SIGN)),
            (IntAdd | And | Or | Xor, _) => {
                let (inner, first) = self.with_constant(a, op)?;
                Some(self.binary_with(op, inner, op.apply(first, bits)))
            }
            // Hashes of neighbouring cells then share their product.
            (IntMul, _) => {
                let (inner, term) = self.with_constant(a, IntAdd)?;
                let product = self.binary_with(IntMul, inner, bits);
                Some(self.binary_with(IntAdd, product, term.wrapping_mul(bits)))
            }
            _ => None,
        }
    }

    fn regrouped(&mut self, op: BinaryOp, a: Id, b: Id) -> Option<Id> {
        use BinaryOp::*;
        // What is hoisted costs nothing where it is.
        let with_constant = |id: Id, op| self.with_constant(id, op).filter(|_| self[id].rate == Rate::BODY);
        match op {
            // Hashes of neighbouring cells then share their sum.
            IntAdd if self.constant(b).is_none() => {
                let either = with_constant(a, IntAdd).zip(Some(b)).or(with_constant(b, IntAdd).zip(Some(a)));
                let ((inner, term), other) =
                    either.filter(|&((inner, _), other)| self[inner].loops >= self[other].loops)?;
                let sum = self.binary(IntAdd, inner, other);
                Some(self.binary_with(IntAdd, sum, term))
            }
            // Doubling is exact, and a small term cannot undo its overflow.
            Sub => {
                let (inner, _) =
                    with_constant(b, Mul).filter(|&(_, factor)| f32::from_bits(factor) == 2.0)?;
                self.constant(a).filter(|&term| f32::from_bits(term).abs() < 1e30)?;
                let factor = self.word((-2.0f32).to_bits());
                Some(self.fma(inner, factor, a))
            }
            _ => None,
        }
    }

    fn absorbing_flip(&mut self, op: BinaryOp, a: Id, b: Id) -> Option<Id> {
        use BinaryOp::*;
        let either =
            |bits| self.flipped(b, bits).map(|b| (a, b)).or_else(|| Some((b, self.flipped(a, bits)?)));
        match op {
            And | Or if a == b => Some(a),
            And => either(TRUE)
                .map(|(kept, dropped)| self.computed(Op::AndNot, &[dropped, kept], self[a].kind.is_mask)),
            Add => either(SIGN).map(|(kept, taken)| self.binary(Sub, kept, taken)),
            Sub => self.flipped(b, SIGN).map(|b| self.binary(Add, a, b)),
            _ => None,
        }
    }

    pub fn fma(&mut self, a: Id, b: Id, c: Id) -> Id {
        let (a, b) = if self.constant(a).is_some() { (b, a) } else { (a, b) };
        match [a, b].map(|factor| self.constant(factor).map(f32::from_bits)) {
            [_, Some(1.0)] => return self.binary(BinaryOp::Add, a, c),
            [_, Some(-1.0)] => return self.binary(BinaryOp::Sub, c, a),
            [Some(p), Some(q)] if f64::from(p) * f64::from(q) == f64::from(p * q) => {
                return self.binary_with(BinaryOp::Add, c, (p * q).to_bits());
            }
            _ => {}
        }
        let [(a, negate_a), (b, negate_b), (c, negate_term)] =
            [a, b, c].map(|id| self.flipped(id, SIGN).map_or((id, false), |inner| (inner, true)));
        self.computed(Op::Fma { negate_product: negate_a != negate_b, negate_term }, &[a, b, c], false)
    }

    pub fn select(&mut self, mask: Id, then: Id, otherwise: Id) -> Id {
        if let Some(bits) = self.constant(mask) {
            return if bits == TRUE { then } else { otherwise };
        }
        if then == otherwise || self[otherwise].op == Op::Undefined {
            return then;
        }
        if self[then].op == Op::Undefined {
            return otherwise;
        }
        if let Some(opposite) = self.flipped(mask, TRUE) {
            return self.select(opposite, otherwise, then);
        }
        if self[then].kind.is_mask {
            return self.select_masks(mask, then, otherwise);
        }
        self.float(Op::Select, [mask, then, otherwise], false)
    }

    fn select_masks(&mut self, mask: Id, then: Id, otherwise: Id) -> Id {
        let opposite = self.not(mask);
        let (first, second) = match (self.constant(then), self.constant(otherwise)) {
            (Some(TRUE), _) => (mask, otherwise),
            (_, Some(TRUE)) => (opposite, then),
            _ => (self.and(mask, then), self.and(opposite, otherwise)),
        };
        self.binary(BinaryOp::Or, first, second)
    }

    pub fn derivative(&mut self, axis: Axis, a: Id) -> Id {
        if self[a].kind.varies {
            self.computed(Op::Derivative(axis), &[a], false)
        } else {
            self.binary(BinaryOp::Sub, a, a)
        }
    }

    pub fn load(&mut self, source: u32, index: Id) -> Id {
        match (&self.sources[source as usize], self.constant(index)) {
            (Source::Table(words), Some(index)) => self.word(read(words, index)),
            _ => self.computed(Op::Load(source), &[index], false),
        }
    }
}
