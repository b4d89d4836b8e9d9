//! How each output language spells the IR's operations.

use std::f32::consts::{PI, TAU};

use shadeloom_ir::{BinaryOp, Type, UnaryOp};

use super::Language;

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Choice,
    Logic,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

#[derive(Clone)]
pub struct Expression {
    pub text: String,
    pub binding: Binding,
}

impl Expression {
    pub fn atom(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { binding: if text.starts_with('-') { Binding::Prefix } else { Binding::Atom }, text }
    }

    /// In brackets unless it holds tighter than `binding`.
    fn above(&self, binding: Binding) -> String {
        if self.binding > binding { self.text.clone() } else { format!("({})", self.text) }
    }

    pub fn infix(&self, operator: &str, binding: Binding, right: &Self) -> Self {
        let is_chain = self.binding == binding && binding >= Binding::Sum;
        let left = if is_chain { self.text.clone() } else { self.above(binding) };
        Self { text: format!("{left} {operator} {}", right.above(binding)), binding }
    }

    /// Fills `$a` and `$b`, and `$A` and `$B` with the same made safe beside any operator.
    fn fill(pattern: &str, a: &Self, b: &Self) -> Self {
        let parts = [
            ("$a", a.text.clone()),
            ("$b", b.text.clone()),
            ("$A", a.above(Binding::Prefix)),
            ("$B", b.above(Binding::Prefix)),
        ];
        Self::atom(parts.iter().fold(pattern.to_owned(), |text, (hole, part)| text.replace(hole, part)))
    }
}

pub fn literal(bits: u32, ty: Type) -> String {
    let float = f32::from_bits(bits);
    match ty {
        Type::Bool => (bits == 1).to_string(),
        Type::Int if bits == 0x8000_0000 => "(-2147483647 - 1)".into(),
        Type::Int => (bits as i32).to_string(),
        _ if float == PI => "PI".into(),
        _ if float == TAU => "TAU".into(),
        _ if float.is_nan() => "sqrt(-1.0)".into(),
        _ if float.is_infinite() => format!("({:?} / 0.0)", float.signum()),
        _ => format!("{float:?}"),
    }
}

impl Language {
    fn pick<'a>(self, gdshader: &'a str, gdscript: &'a str) -> &'a str {
        if self == Self::Gdshader { gdshader } else { gdscript }
    }

    pub(super) fn choice(
        self,
        condition: &Expression,
        then: &Expression,
        otherwise: &Expression,
    ) -> Expression {
        let [condition, then, otherwise] =
            [condition, then, otherwise].map(|part| part.above(Binding::Choice));
        let text = match self {
            Self::Gdshader => format!("{condition} ? {then} : {otherwise}"),
            Self::Gdscript => format!("{then} if {condition} else {otherwise}"),
        };
        Expression { text, binding: Binding::Choice }
    }

    /// Fails with what the language lacks.
    pub(super) fn unary(self, op: UnaryOp, a: &Expression) -> Result<Expression, String> {
        use UnaryOp::*;
        let same = format!("{:?}($a)", op.plain()).to_lowercase();
        let pattern = match op {
            Neg => "-$A",
            Not => self.pick("!$A", "(not $A)"),
            Sqrt | Sin | Cos | Tan | Asin | Acos | Atan | Tanh | Exp | Log => &same,
            MesaSin | MesaCos | MesaExp | MesaLog => &same,
            Abs => self.pick(&same, "absf($a)"),
            Floor => self.pick(&same, "floorf($a)"),
            Ceil => self.pick(&same, "ceilf($a)"),
            Trunc => self.pick(&same, "float(int($a))"),
            Round => self.pick("roundEven($a)", "roundf($a)"),
            Fract => self.pick(&same, "fposmod($a, 1.0)"),
            InverseSqrt => self.pick(&same, "(1.0 / sqrt($a))"),
            Exp2 | MesaExp2 => self.pick(&same, "pow(2.0, $a)"),
            Log2 | MesaLog2 => self.pick(&same, "(log($a) / log(2.0))"),
            FloatToInt => "int($a)",
            IntToFloat => "float($a)",
            FloatToUint => self.pick("int(uint($a))", "wrapi(int($a), -0x80000000, 0x80000000)"),
            UintToFloat => self.pick("float(uint($a))", "float($A & 0xffffffff)"),
            FloatBits => {
                self.pick("floatBitsToInt($a)", "PackedFloat32Array([$a]).to_byte_array().decode_s32(0)")
            }
            BitsToFloat => {
                self.pick("intBitsToFloat($a)", "PackedInt32Array([$a]).to_byte_array().decode_float(0)")
            }
            HalfToFloat | FloatToHalf | FloatToHalfTruncated => return Err("it packs half floats".into()),
        };
        Ok(Expression::fill(pattern, a, a))
    }

    /// `ty` is the type of the operands.
    pub(super) fn binary(self, op: BinaryOp, a: &Expression, b: &Expression, ty: Type) -> Expression {
        use BinaryOp::*;
        // GDScript's ints have 64 bits, so a result that can pass 32 is wrapped.
        let wrapped = |result: Expression| {
            Expression::fill(self.pick("$a", "wrapi($a, -0x80000000, 0x80000000)"), &result, &result)
        };
        let arithmetic = |operator, binding| match (self, a.infix(operator, binding, b)) {
            (Self::Gdscript, result) if ty == Type::Int => wrapped(result),
            (_, result) => result,
        };
        let unsigned = |pattern: &str| {
            let [a, b] =
                [a, b].map(|side| Expression::fill(self.pick("uint($a)", "($A & 0xffffffff)"), side, side));
            Expression::fill(pattern, &a, &b)
        };
        let pattern = match op {
            Add | IntAdd => return arithmetic("+", Binding::Sum),
            Sub | IntSub => return arithmetic("-", Binding::Sum),
            Mul | IntMul => return arithmetic("*", Binding::Product),
            Div | IntDiv => return a.infix("/", Binding::Product, b),
            Less | IntLess => return a.infix("<", Binding::Comparison, b),
            LessEqual => return a.infix("<=", Binding::Comparison, b),
            Equal | IntEqual => return a.infix("==", Binding::Comparison, b),
            NotEqual => return a.infix("!=", Binding::Comparison, b),
            And if ty == Type::Bool => return a.infix(self.pick("&&", "and"), Binding::Logic, b),
            Or if ty == Type::Bool => return a.infix(self.pick("||", "or"), Binding::Logic, b),
            Xor if ty == Type::Bool => return a.infix("!=", Binding::Comparison, b),
            UintLess => return unsigned("($a < $b)"),
            UintDiv => return wrapped(unsigned(self.pick("int($a / $b)", "$a / $b"))),
            UintRem => return wrapped(unsigned(self.pick("int($a % $b)", "$a % $b"))),
            UintMin => return wrapped(unsigned(self.pick("int(min($a, $b))", "mini($a, $b)"))),
            UintMax => return wrapped(unsigned(self.pick("int(max($a, $b))", "maxi($a, $b)"))),
            ShiftLeft => return wrapped(unsigned(self.pick("int($a << $b)", "$a << ($b & 31)"))),
            ShiftRightUnsigned => return wrapped(unsigned(self.pick("int($a >> $b)", "$a >> ($b & 31)"))),
            ShiftRightSigned => self.pick("($A >> $B)", "floori($A / pow(2.0, $B & 31))"),
            IntRem => "($A - $A / $B * $B)",
            And => "($A & $B)",
            Or => "($A | $B)",
            Xor => "($A ^ $B)",
            Min => self.pick("min($a, $b)", "minf($a, $b)"),
            Max => self.pick("max($a, $b)", "maxf($a, $b)"),
            IntMin => self.pick("min($a, $b)", "mini($a, $b)"),
            IntMax => self.pick("max($a, $b)", "maxi($a, $b)"),
            Pow | MesaPow => "pow($a, $b)",
            Atan2 => self.pick("atan($a, $b)", "atan2($a, $b)"),
        };
        Expression::fill(pattern, a, b)
    }
}
