//! Values with operators, so that code which writes IR reads as plain arithmetic.

use std::array;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Index, Mul, Neg, Not, Shl, Shr, Sub};

use crate::{Axis, BinaryOp, Builder, UnaryOp, Value};

/// A typed value, or a Rust constant that can stand for one.
pub trait Operand<T> {
    fn value_in(self, builder: &Builder) -> Value;
}

macro_rules! typed_value {
    ($(#[$doc:meta])* $name:ident, $constant:ty, $make:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'b> {
            pub builder: &'b Builder,
            pub value: Value,
        }

        impl<'b> $name<'b> {
            pub fn new(builder: &'b Builder, value: Value) -> Self {
                Self { builder, value }
            }

            pub fn constant(builder: &'b Builder, constant: $constant) -> Self {
                Self::new(builder, builder.$make(constant))
            }
        }

        impl Operand<$constant> for $name<'_> {
            fn value_in(self, _: &Builder) -> Value {
                self.value
            }
        }

        impl Operand<$constant> for $constant {
            fn value_in(self, builder: &Builder) -> Value {
                builder.$make(self)
            }
        }
    };
}

typed_value!(Float, f32, float);
typed_value!(
    /// Signed, except where a method says otherwise.
    Int,
    i32,
    int
);
typed_value!(Bool, bool, bool);

macro_rules! methods {
    ($name:ident: $($method:ident = $op:ident -> $result:ident),*) => {
        impl<'b> $name<'b> {$(
            pub fn $method(self) -> $result<'b> {
                $result::new(self.builder, self.builder.unary(UnaryOp::$op, self.value))
            }
        )*}
    };
    ($name:ident with $constant:ty: $($method:ident = $op:ident -> $result:ident),*) => {
        impl<'b> $name<'b> {$(
            pub fn $method(self, other: impl Operand<$constant>) -> $result<'b> {
                $result::new(self.builder, self.builder.binary(BinaryOp::$op, self.value, other.value_in(self.builder)))
            }
        )*}
    };
}

methods!(Float: abs = Abs -> Float, floor = Floor -> Float, ceil = Ceil -> Float, trunc = Trunc -> Float,
    round = Round -> Float, fract = Fract -> Float, sqrt = Sqrt -> Float, inverse_sqrt = InverseSqrt -> Float,
    sin = Sin -> Float, cos = Cos -> Float, acos = Acos -> Float, exp = Exp -> Float, exp2 = Exp2 -> Float,
    log = Log -> Float, log2 = Log2 -> Float, to_int = FloatToInt -> Int, to_bits = FloatBits -> Int);
methods!(Float with f32: min = Min -> Float, max = Max -> Float, pow = Pow -> Float, atan2 = Atan2 -> Float,
    less = Less -> Bool, at_most = LessEqual -> Bool, equals = Equal -> Bool, differs = NotEqual -> Bool);
methods!(Int: to_float = IntToFloat -> Float, bits_to_float = BitsToFloat -> Float, half_to_float = HalfToFloat -> Float);
methods!(Int with i32: min = IntMin -> Int, max = IntMax -> Int, min_unsigned = UintMin -> Int,
    shift_right_unsigned = ShiftRightUnsigned -> Int, less = IntLess -> Bool, less_unsigned = UintLess -> Bool,
    equals = IntEqual -> Bool);

macro_rules! operators {
    ($name:ident with $constant:ty: $($operator:ident $method:ident = $op:ident),*) => {$(
        impl<'b, T: Operand<$constant>> $operator<T> for $name<'b> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                Self::new(self.builder, self.builder.binary(BinaryOp::$op, self.value, other.value_in(self.builder)))
            }
        }

        impl<'b> $operator<$name<'b>> for $constant {
            type Output = $name<'b>;

            fn $method(self, other: $name<'b>) -> $name<'b> {
                $name::constant(other.builder, self).$method(other)
            }
        }
    )*};
}

operators!(Float with f32: Add add = Add, Sub sub = Sub, Mul mul = Mul, Div div = Div);
operators!(Int with i32: Add add = IntAdd, Sub sub = IntSub, Mul mul = IntMul, Div div = IntDiv,
    BitAnd bitand = And, BitOr bitor = Or, BitXor bitxor = Xor, Shl shl = ShiftLeft, Shr shr = ShiftRightSigned);
operators!(Bool with bool: BitAnd bitand = And, BitOr bitor = Or, BitXor bitxor = Xor);

impl Neg for Float<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(self.builder, self.builder.unary(UnaryOp::Neg, self.value))
    }
}

impl Not for Bool<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self::new(self.builder, self.builder.unary(UnaryOp::Not, self.value))
    }
}

impl<'b> Float<'b> {
    fn with(self, other: impl Operand<f32>) -> Self {
        Self::new(self.builder, other.value_in(self.builder))
    }

    /// `self * factor + term`, rounded once.
    pub fn mul_add(self, factor: impl Operand<f32>, term: impl Operand<f32>) -> Self {
        Self::new(self.builder, self.builder.fma(self.value, self.with(factor).value, self.with(term).value))
    }

    pub fn greater(self, other: impl Operand<f32>) -> Bool<'b> {
        self.with(other).less(self)
    }

    pub fn at_least(self, other: impl Operand<f32>) -> Bool<'b> {
        self.with(other).at_most(self)
    }

    /// NaN gives `low`.
    pub fn clamp(self, low: impl Operand<f32>, high: impl Operand<f32>) -> Self {
        self.with(high).min(self.with(low).max(self))
    }

    pub fn mix(self, other: impl Operand<f32>, share: impl Operand<f32>) -> Self {
        (self.with(other) - self).mul_add(share, self)
    }

    pub fn derivative(self, axis: Axis) -> Self {
        Self::new(self.builder, self.builder.derivative(axis, self.value))
    }
}

impl<'b> Bool<'b> {
    fn choose<T>(self, then: impl Operand<T>, otherwise: impl Operand<T>) -> Value {
        self.builder.select(self.value, then.value_in(self.builder), otherwise.value_in(self.builder))
    }

    pub fn select(self, then: impl Operand<f32>, otherwise: impl Operand<f32>) -> Float<'b> {
        Float::new(self.builder, self.choose(then, otherwise))
    }

    pub fn select_int(self, then: impl Operand<i32>, otherwise: impl Operand<i32>) -> Int<'b> {
        Int::new(self.builder, self.choose(then, otherwise))
    }
}

/// `N` floats.
#[derive(Clone, Copy)]
pub struct Vector<'b, const N: usize>(pub [Float<'b>; N]);

impl<'b, const N: usize> Vector<'b, N> {
    /// From the first `N` of `values`.
    pub fn new(builder: &'b Builder, values: &[Value]) -> Self {
        Self(array::from_fn(|place| Float::new(builder, values[place])))
    }

    pub fn constant(builder: &'b Builder, constants: [f32; N]) -> Self {
        Self(constants.map(|constant| Float::constant(builder, constant)))
    }

    pub fn values(self) -> [Value; N] {
        self.0.map(|part| part.value)
    }

    pub fn map(self, change: impl FnMut(Float<'b>) -> Float<'b>) -> Self {
        Self(self.0.map(change))
    }

    pub fn zip(self, other: Self, mut join: impl FnMut(Float<'b>, Float<'b>) -> Float<'b>) -> Self {
        Self(array::from_fn(|place| join(self[place], other[place])))
    }

    pub fn dot(self, other: Self) -> Float<'b> {
        (1..N).fold(self[0] * other[0], |sum, place| self[place].mul_add(other[place], sum))
    }

    /// A matrix, given row by row, times this column.
    pub fn times_rows(self, matrix: &[Value]) -> Self {
        Self(array::from_fn(|row| Self::new(self[0].builder, &matrix[N * row..]).dot(self)))
    }

    pub fn normalize(self) -> Self {
        self * self.dot(self).inverse_sqrt()
    }
}

impl Vector<'_, 3> {
    pub fn cross(self, other: Self) -> Self {
        Self([(1, 2), (2, 0), (0, 1)].map(|(i, j)| self[i] * other[j] - self[j] * other[i]))
    }
}

impl<'b, const N: usize> Index<usize> for Vector<'b, N> {
    type Output = Float<'b>;

    fn index(&self, place: usize) -> &Float<'b> {
        &self.0[place]
    }
}

macro_rules! vector_operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<const N: usize> $operator for Vector<'_, N> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.zip(other, Float::$method)
            }
        }

        impl<const N: usize, T: Operand<f32> + Copy> $operator<T> for Vector<'_, N> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.map(|part| part.$method(other))
            }
        }
    )*};
}

vector_operators!(Add add, Sub sub, Mul mul, Div div);
