use super::{FunctionId, GlobalId, Intrinsic, Literal, LocalId, Span, Type};

pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    /// With no initialiser the variable is unset again each time this is reached.
    Declare {
        local: LocalId,
        initialiser: Option<Expr>,
    },
    Expr(Expr),
    Block(Block),
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    /// `for`, `while` and `do`. A `for` is in a block of its own, after its first clause.
    Loop {
        condition: Option<Expr>,
        step: Option<Expr>,
        body: Block,
        tests_first: bool,
    },
    /// A case runs on into the next unless it breaks.
    Switch {
        selector: Expr,
        cases: Vec<Case>,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    Discard,
}

#[derive(Clone, Debug)]
pub struct Case {
    /// The label's bits, or `None` for `default`.
    pub label: Option<u32>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Global(GlobalId),
    Local(LocalId),
    /// The scalars at these places of a scalar, vector or (flattened) matrix.
    Swizzle(Box<Expr>, Vec<u8>),
    Field(Box<Expr>, usize),
    /// An array's element, a vector's component or a matrix's column.
    Index(Box<Expr>, Box<Expr>),
    /// GLSL's constructors. One scalar fills a vector or a matrix's diagonal, and one matrix is resized
    /// to another. Otherwise the arguments' scalars are taken in order, converted, and spare ones dropped.
    Construct(Vec<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// The operands have one scalar type, shift counts aside. A scalar is repeated to match the other side.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// Runs only the side it takes. With a vector condition, runs both and chooses by component.
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// `target = value`, or `target op= value`. Where the scalar types differ, the target is converted
    /// to the value's for the operation, and the result back.
    Assign {
        op: Option<BinaryOp>,
        target: Box<Expr>,
        value: Box<Expr>,
    },
    Increment {
        target: Box<Expr>,
        by: i8,
        gives_old_value: bool,
    },
    /// An `out` or `inout` argument is a place, whose scalar type may differ from the parameter's.
    Call(FunctionId, Vec<Expr>),
    /// The arguments are in GLSL's order. A scalar stands for a vector where GLSL allows it.
    Intrinsic(Intrinsic, Vec<Expr>),
    /// The comma operator.
    Sequence(Vec<Expr>),
    /// Something that had an error.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    /// Of a bool, or of each component.
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    /// The linear algebra product where a matrix meets a matrix or a vector.
    Multiply,
    /// By component, for matrices too.
    MultiplyComponents,
    Divide,
    /// With the sign of the left side, for floats too (HLSL).
    Remainder,
    /// Of ints, with the sign of the right side: what `%` becomes on Vulkan.
    Modulo,
    /// Comparisons are by component where their type is a vector. `Equal` and `NotEqual` with the
    /// type bool compare whole values.
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    /// Skips the right side where the left decides, like `LogicalOr`.
    LogicalAnd,
    LogicalOr,
    /// On bools these three run both sides.
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        Self { kind, ty, span }
    }

    pub fn literal(value: Literal, span: Span) -> Self {
        Self::new(ExprKind::Literal(value), Type::Scalar(value.scalar()), span)
    }

    pub fn invalid(span: Span) -> Self {
        Self::new(ExprKind::Invalid, Type::Unknown, span)
    }

    /// This value as a `ty`, as that type's constructor would make it.
    #[must_use]
    pub fn converted(self, ty: &Type) -> Self {
        let span = self.span;
        match (&self.kind, ty) {
            _ if self.ty == *ty || self.ty.is_unknown() || ty.is_unknown() => self,
            (ExprKind::Literal(value), Type::Scalar(scalar)) => Self::literal(value.to(*scalar), span),
            _ => Self::new(ExprKind::Construct(vec![self]), ty.clone(), span),
        }
    }

    /// What its swizzles, fields and indices select from.
    pub fn root(&self) -> &Self {
        match &self.kind {
            ExprKind::Swizzle(base, _) | ExprKind::Field(base, _) | ExprKind::Index(base, _) => base.root(),
            _ => self,
        }
    }
}
