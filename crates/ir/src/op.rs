use smallvec::SmallVec;

use crate::{ArrayId, TableId, Type, Value};

/// What a value is computed from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of a constant. A `Bool` is 0 or 1.
    Const(u32),
    /// A word that is the same for a whole draw. Never a `Bool`.
    Uniform(u32),
    /// A word that each invocation gets for itself. Never a `Bool`.
    Input(u32),
    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    /// `a * b + c`, rounded once.
    Fma(Value, Value, Value),
    /// Condition, value if true, value if false.
    Select(Value, Value, Value),
    /// Right minus left within the lane's row, or bottom minus top within its column.
    Derivative(Axis, Value),
    /// The word at an index. Taken as unsigned, an index past the end reads the last word.
    Load(Memory, Value),
    /// Gives a [`Type::Texel`].
    Sample(Box<Sample>),
    /// Red, green, blue or alpha of a texel.
    Channel(Value, u8),
    /// A texture's width (axis 0), height (1), depth or layers (2) or number of levels (3).
    TextureSize {
        slot: u32,
        dimension: Dimension,
        axis: u8,
    },
    /// Defined by the `If` or `Loop` that names it.
    Joined,
    /// Its operand, hidden from folding so that a [`Mark`](crate::Mark) can be replaced.
    Opaque(Value),
    /// Zero, from a variable that was never set. Only in programs with traces.
    Unset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    X,
    Y,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    Table(TableId),
    /// An invocation's own array, all zero at the start.
    Array(ArrayId),
    Uniforms {
        first: u32,
        count: u32,
    },
    /// Words that the CPU renderer binds, once it has turned samples into arithmetic. Never empty.
    Buffer(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    D2,
    D2Array,
    D3,
    Cube,
    CubeArray,
}

impl Dimension {
    /// How many coordinates choose a place, the layer (which comes last) included.
    pub fn coordinates(self) -> usize {
        match self {
            Self::D2 => 2,
            Self::D2Array | Self::D3 | Self::Cube => 3,
            Self::CubeArray => 4,
        }
    }
}

/// One read of the texture bound at `slot`, through the sampler bound with it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sample {
    pub slot: u32,
    pub dimension: Dimension,
    /// Floats, or whole texels as ints for [`Level::Fetch`].
    pub coordinates: SmallVec<Value, 4>,
    pub level: Level,
    /// In texels.
    pub offset: [i8; 3],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// From the derivatives of the coordinates. Fragment programs only.
    Automatic {
        bias: Value,
    },
    Exact(Value),
    /// From these derivatives of the coordinates, the layer left out.
    Gradient {
        x: SmallVec<Value, 3>,
        y: SmallVec<Value, 3>,
    },
    /// One unfiltered texel of this (int) level. Outside the texture it is zero.
    Fetch(Value),
    /// One channel of the four texels that a bilinear read of level 0 would mix, in GLSL's order.
    Gather {
        channel: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
    Abs,
    Floor,
    Ceil,
    Trunc,
    /// Halves go to the even neighbour.
    Round,
    Sqrt,
    /// Of a `Bool`.
    Not,
    /// Toward zero. NaN, and anything out of range, gives `i32::MIN`.
    FloatToInt,
    IntToFloat,
    FloatBits,
    BitsToFloat,
    /// The low 16 bits of an int, read as a half float.
    HalfToFloat,
    /// The nearest half float, in the low 16 bits of an int.
    FloatToHalf,
    /// As `FloatToHalf`, rounding toward zero.
    FloatToHalfTruncated,
    // The rest are compound: `maths` defines them from the ones above.
    FloatToUint,
    UintToFloat,
    Fract,
    InverseSqrt,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Tanh,
    Exp,
    Exp2,
    Log,
    Log2,
    // As the functions without the prefix, rounded as Mesa's software renderers round them.
    MesaSin,
    MesaCos,
    MesaExp,
    MesaExp2,
    MesaLog,
    MesaLog2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    /// `if b < a { b } else { a }`, so NaN on either side gives `a`.
    Min,
    /// `if b > a { b } else { a }`.
    Max,
    Less,
    LessEqual,
    Equal,
    /// True when either side is NaN, unlike the other three.
    NotEqual,
    /// Int arithmetic wraps.
    IntAdd,
    IntSub,
    IntMul,
    /// Toward zero. Division by zero gives 0, and `i32::MIN / -1` wraps.
    IntDiv,
    /// Division by zero gives 0.
    UintDiv,
    IntMin,
    IntMax,
    UintMin,
    UintMax,
    IntLess,
    IntEqual,
    /// Of two ints or two `Bool`s, like `Or` and `Xor`.
    And,
    Or,
    Xor,
    /// Shifts use the low five bits of their count.
    ShiftLeft,
    ShiftRightSigned,
    ShiftRightUnsigned,
    // The rest are compound: `maths` defines them from the ones above.
    UintLess,
    /// `a - a / b * b`, so it has the sign of `a`.
    IntRem,
    UintRem,
    /// NaN for a negative base, as on GPUs.
    Pow,
    /// As `Pow`, rounded as Mesa's software renderers round it.
    MesaPow,
    /// The angle of the point (x = `b`, y = `a`).
    Atan2,
}

impl UnaryOp {
    const WITH_MESAS: [(Self, Self); 6] = {
        use UnaryOp::*;
        [(Sin, MesaSin), (Cos, MesaCos), (Exp, MesaExp), (Exp2, MesaExp2), (Log, MesaLog), (Log2, MesaLog2)]
    };

    /// The same function, to Mesa's last bit where that is known. It costs more.
    #[must_use]
    pub fn like_mesa(self) -> Self {
        Self::WITH_MESAS.into_iter().find(|&(plain, _)| plain == self).map_or(self, |(_, mesas)| mesas)
    }

    /// The function, for tools that do not mind how it is rounded.
    #[must_use]
    pub fn plain(self) -> Self {
        Self::WITH_MESAS.into_iter().find(|&(_, mesas)| mesas == self).map_or(self, |(plain, _)| plain)
    }

    pub fn is_compound(self) -> bool {
        self as u8 >= Self::FloatToUint as u8
    }

    /// The types of the operand and of the result.
    pub fn signature(self) -> (Type, Type) {
        use UnaryOp::*;
        match self {
            Not => (Type::Bool, Type::Bool),
            FloatToInt | FloatToUint | FloatBits | FloatToHalf | FloatToHalfTruncated => {
                (Type::Float, Type::Int)
            }
            IntToFloat | UintToFloat | BitsToFloat | HalfToFloat => (Type::Int, Type::Float),
            _ => (Type::Float, Type::Float),
        }
    }
}

impl BinaryOp {
    /// As [`UnaryOp::plain`].
    #[must_use]
    pub fn plain(self) -> Self {
        if self == Self::MesaPow { Self::Pow } else { self }
    }

    pub fn is_compound(self) -> bool {
        self as u8 >= Self::UintLess as u8
    }

    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | Equal | NotEqual | IntAdd | IntMul | IntEqual | And | Or | Xor)
            || matches!(self, IntMin | IntMax | UintMin | UintMax)
    }

    /// The types of the operands and of the result. `left` decides for the logical operations.
    pub fn signature(self, left: Type) -> (Type, Type) {
        use BinaryOp::*;
        match self {
            Add | Sub | Mul | Div | Min | Max | Pow | MesaPow | Atan2 => (Type::Float, Type::Float),
            Less | LessEqual | Equal | NotEqual => (Type::Float, Type::Bool),
            IntLess | UintLess | IntEqual => (Type::Int, Type::Bool),
            And | Or | Xor if left == Type::Bool => (Type::Bool, Type::Bool),
            _ => (Type::Int, Type::Int),
        }
    }
}

impl Op {
    /// Whether the value belongs to no block.
    pub fn is_ambient(&self) -> bool {
        matches!(self, Self::Const(_) | Self::Uniform(_) | Self::Input(_))
    }

    pub fn operands(&self) -> SmallVec<Value, 4> {
        match self {
            Self::Const(_) | Self::Uniform(_) | Self::Input(_) => SmallVec::new(),
            Self::TextureSize { .. } | Self::Joined | Self::Unset => SmallVec::new(),
            Self::Unary(_, a) | Self::Derivative(_, a) | Self::Load(_, a) => [*a].into(),
            Self::Channel(a, _) | Self::Opaque(a) => [*a].into(),
            Self::Binary(_, a, b) => [*a, *b].into(),
            Self::Fma(a, b, c) | Self::Select(a, b, c) => [*a, *b, *c].into(),
            Self::Sample(sample) => {
                let mut all = sample.coordinates.clone();
                match &sample.level {
                    Level::Automatic { bias: a } | Level::Exact(a) | Level::Fetch(a) => all.push(*a),
                    Level::Gradient { x, y } => all.extend(x.iter().chain(y).copied()),
                    Level::Gather { .. } => {}
                }
                all
            }
        }
    }

    /// The same operation on other operands.
    #[must_use]
    pub fn map(&self, mut new: impl FnMut(Value) -> Value) -> Self {
        let mut op = self.clone();
        let mut change = |value: &mut Value| *value = new(*value);
        match &mut op {
            Self::Const(_) | Self::Uniform(_) | Self::Input(_) => {}
            Self::TextureSize { .. } | Self::Joined | Self::Unset => {}
            Self::Unary(_, a) | Self::Derivative(_, a) | Self::Load(_, a) => change(a),
            Self::Channel(a, _) | Self::Opaque(a) => change(a),
            Self::Binary(_, a, b) => [a, b].into_iter().for_each(change),
            Self::Fma(a, b, c) | Self::Select(a, b, c) => [a, b, c].into_iter().for_each(change),
            Self::Sample(sample) => {
                sample.coordinates.iter_mut().for_each(&mut change);
                match &mut sample.level {
                    Level::Automatic { bias: a } | Level::Exact(a) | Level::Fetch(a) => change(a),
                    Level::Gradient { x, y } => x.iter_mut().chain(y).for_each(change),
                    Level::Gather { .. } => {}
                }
            }
        }
        op
    }
}
