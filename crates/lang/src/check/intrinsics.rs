//! The built-in functions, other than those for textures, that GLSL and Godot have alike.

use super::Signature;
use crate::tree::{Expr, Intrinsic, Scalar, Type};

/// A type in a form. The sized ones all take one size in a call.
#[derive(Clone, Copy)]
pub enum Shape {
    /// Of 1 to 4 components.
    Any(Scalar),
    /// Of 2 to 4 components.
    Vector(Scalar),
    Square,
    Fixed(Scalar, u8),
    Void,
}

pub const FLOATS: Shape = Shape::Any(Scalar::Float);
pub const INTS: Shape = Shape::Any(Scalar::Int);
pub const UINTS: Shape = Shape::Any(Scalar::Uint);
pub const BOOLS: Shape = Shape::Any(Scalar::Bool);
pub const FLOAT: Shape = Shape::Fixed(Scalar::Float, 1);
const INT: Shape = Shape::Fixed(Scalar::Int, 1);
const UINT: Shape = Shape::Fixed(Scalar::Uint, 1);
const BOOL: Shape = Shape::Fixed(Scalar::Bool, 1);
const VEC: Shape = Shape::Vector(Scalar::Float);
const IVEC: Shape = Shape::Vector(Scalar::Int);
const UVEC: Shape = Shape::Vector(Scalar::Uint);
const BVEC: Shape = Shape::Vector(Scalar::Bool);
const VEC2: Shape = Shape::Fixed(Scalar::Float, 2);
const VEC3: Shape = Shape::Fixed(Scalar::Float, 3);
const VEC4: Shape = Shape::Fixed(Scalar::Float, 4);
const MAT: Shape = Shape::Square;

/// Each form is a result, then its parameters. Godot takes the first that fits, so order matters.
pub type Forms = &'static [&'static [Shape]];
pub type Table = &'static [(&'static str, Intrinsic, Forms)];

const ONE: Forms = &[&[FLOATS, FLOATS]];
const TWO: Forms = &[&[FLOATS, FLOATS, FLOATS]];
const SIGNED: Forms = &[&[FLOATS, FLOATS], &[INTS, INTS]];
const MEASURE: Forms = &[&[FLOAT, FLOATS, FLOATS]];
const BOUND: Forms = &[
    &[FLOATS, FLOATS, FLOATS],
    &[VEC, VEC, FLOAT],
    &[INTS, INTS, INTS],
    &[IVEC, IVEC, INT],
    &[UINTS, UINTS, UINTS],
    &[UVEC, UVEC, UINT],
];
const CLAMP: Forms = &[
    &[FLOATS, FLOATS, FLOATS, FLOATS],
    &[VEC, VEC, FLOAT, FLOAT],
    &[INTS, INTS, INTS, INTS],
    &[IVEC, IVEC, INT, INT],
    &[UINTS, UINTS, UINTS, UINTS],
    &[UVEC, UVEC, UINT, UINT],
];
const ORDER: Forms = &[&[BVEC, VEC, VEC], &[BVEC, IVEC, IVEC], &[BVEC, UVEC, UVEC]];
const EQUALITY: Forms = &[&[BVEC, VEC, VEC], &[BVEC, IVEC, IVEC], &[BVEC, UVEC, UVEC], &[BVEC, BVEC, BVEC]];
const BITS: Forms = &[&[INTS, INTS], &[UINTS, UINTS]];
const CARRY: Forms = &[&[UINTS, UINTS, UINTS, UINTS]];

pub const COMMON: Table = {
    use Intrinsic::*;
    &[
        ("radians", Radians, ONE),
        ("degrees", Degrees, ONE),
        ("sin", Sin, ONE),
        ("cos", Cos, ONE),
        ("tan", Tan, ONE),
        ("asin", Asin, ONE),
        ("acos", Acos, ONE),
        ("atan", Atan, ONE),
        ("atan", Atan2, TWO),
        ("sinh", Sinh, ONE),
        ("cosh", Cosh, ONE),
        ("tanh", Tanh, ONE),
        ("asinh", Asinh, ONE),
        ("acosh", Acosh, ONE),
        ("atanh", Atanh, ONE),
        ("pow", Pow, TWO),
        ("exp", Exp, ONE),
        ("log", Log, ONE),
        ("exp2", Exp2, ONE),
        ("log2", Log2, ONE),
        ("sqrt", Sqrt, ONE),
        ("inversesqrt", InverseSqrt, ONE),
        ("abs", Abs, SIGNED),
        ("sign", Sign, SIGNED),
        ("floor", Floor, ONE),
        ("trunc", Trunc, ONE),
        ("round", Round, ONE),
        ("roundEven", RoundEven, ONE),
        ("ceil", Ceil, ONE),
        ("fract", Fract, ONE),
        ("mod", Mod, &[&[FLOATS, FLOATS, FLOATS], &[VEC, VEC, FLOAT]]),
        ("modf", Modf, TWO),
        ("min", Min, BOUND),
        ("max", Max, BOUND),
        ("clamp", Clamp, CLAMP),
        ("mix", Mix, &[&[FLOATS, FLOATS, FLOATS, FLOATS], &[VEC, VEC, VEC, FLOAT], &[VEC, VEC, VEC, BVEC]]),
        ("step", Step, &[&[FLOATS, FLOATS, FLOATS], &[VEC, FLOAT, VEC]]),
        ("smoothstep", Smoothstep, &[&[FLOATS, FLOATS, FLOATS, FLOATS], &[VEC, FLOAT, FLOAT, VEC]]),
        ("isnan", IsNan, &[&[BOOLS, FLOATS]]),
        ("isinf", IsInf, &[&[BOOLS, FLOATS]]),
        ("fma", Fma, &[&[FLOATS, FLOATS, FLOATS, FLOATS]]),
        ("ldexp", Ldexp, &[&[FLOATS, FLOATS, INTS]]),
        ("frexp", Frexp, &[&[FLOATS, FLOATS, INTS]]),
        ("floatBitsToInt", FloatBitsToInt, &[&[INTS, FLOATS]]),
        ("floatBitsToUint", FloatBitsToUint, &[&[UINTS, FLOATS]]),
        ("intBitsToFloat", IntBitsToFloat, &[&[FLOATS, INTS]]),
        ("uintBitsToFloat", UintBitsToFloat, &[&[FLOATS, UINTS]]),
        ("length", Length, &[&[FLOAT, FLOATS]]),
        ("distance", Distance, MEASURE),
        ("dot", Dot, MEASURE),
        ("cross", Cross, &[&[VEC3, VEC3, VEC3]]),
        ("normalize", Normalize, ONE),
        ("faceforward", FaceForward, &[&[VEC, VEC, VEC, VEC]]),
        ("reflect", Reflect, &[&[VEC, VEC, VEC]]),
        ("refract", Refract, &[&[VEC, VEC, VEC, FLOAT]]),
        ("matrixCompMult", MatrixCompMult, &[&[MAT, MAT, MAT]]),
        ("outerProduct", OuterProduct, &[&[MAT, VEC, VEC]]),
        ("transpose", Transpose, &[&[MAT, MAT]]),
        ("determinant", Determinant, &[&[FLOAT, MAT]]),
        ("inverse", Inverse, &[&[MAT, MAT]]),
        ("lessThan", LessThan, ORDER),
        ("lessThanEqual", LessThanEqual, ORDER),
        ("greaterThan", GreaterThan, ORDER),
        ("greaterThanEqual", GreaterThanEqual, ORDER),
        ("equal", Equal, EQUALITY),
        ("notEqual", NotEqual, EQUALITY),
        ("any", Any, &[&[BOOL, BVEC]]),
        ("all", All, &[&[BOOL, BVEC]]),
        ("not", Not, &[&[BVEC, BVEC]]),
        ("dFdx", DFdx, ONE),
        ("dFdxCoarse", DFdx, ONE),
        ("dFdxFine", DFdx, ONE),
        ("dFdy", DFdy, ONE),
        ("dFdyCoarse", DFdy, ONE),
        ("dFdyFine", DFdy, ONE),
        ("fwidth", Fwidth, ONE),
        ("fwidthCoarse", Fwidth, ONE),
        ("fwidthFine", Fwidth, ONE),
        ("packHalf2x16", PackHalf2x16, &[&[UINT, VEC2]]),
        ("packUnorm2x16", PackUnorm2x16, &[&[UINT, VEC2]]),
        ("packSnorm2x16", PackSnorm2x16, &[&[UINT, VEC2]]),
        ("packUnorm4x8", PackUnorm4x8, &[&[UINT, VEC4]]),
        ("packSnorm4x8", PackSnorm4x8, &[&[UINT, VEC4]]),
        ("unpackHalf2x16", UnpackHalf2x16, &[&[VEC2, UINT]]),
        ("unpackUnorm2x16", UnpackUnorm2x16, &[&[VEC2, UINT]]),
        ("unpackSnorm2x16", UnpackSnorm2x16, &[&[VEC2, UINT]]),
        ("unpackUnorm4x8", UnpackUnorm4x8, &[&[VEC4, UINT]]),
        ("unpackSnorm4x8", UnpackSnorm4x8, &[&[VEC4, UINT]]),
        ("bitfieldExtract", BitfieldExtract, &[&[INTS, INTS, INT, INT], &[UINTS, UINTS, INT, INT]]),
        (
            "bitfieldInsert",
            BitfieldInsert,
            &[&[INTS, INTS, INTS, INT, INT], &[UINTS, UINTS, UINTS, INT, INT]],
        ),
        ("bitfieldReverse", BitfieldReverse, BITS),
        ("bitCount", BitCount, BITS),
        ("findLSB", FindLsb, BITS),
        ("findMSB", FindMsb, BITS),
        ("uaddCarry", UaddCarry, CARRY),
        ("usubBorrow", UsubBorrow, CARRY),
        ("umulExtended", UmulExtended, &[&[Shape::Void, UINTS, UINTS, UINTS, UINTS]]),
        ("imulExtended", ImulExtended, &[&[Shape::Void, INTS, INTS, INTS, INTS]]),
    ]
};

impl Shape {
    fn sized(self, size: u8) -> Type {
        match self {
            Self::Any(scalar) => Type::of(scalar, size),
            Self::Vector(scalar) => Type::Vector(scalar, size.max(2)),
            Self::Square => Type::Matrix { columns: size.max(2), rows: size.max(2) },
            Self::Fixed(scalar, size) => Type::of(scalar, size),
            Self::Void => Type::Void,
        }
    }
}

pub fn names(table: Table) -> impl Iterator<Item = &'static str> {
    table.iter().map(|&(name, ..)| name)
}

/// The forms of a function for the widest of these arguments.
pub fn signatures(table: Table, name: &str, arguments: &[Expr]) -> Vec<Signature> {
    let width = |argument: &Expr| match argument.ty {
        Type::Matrix { columns, .. } => Some(columns),
        _ => argument.ty.size(),
    };
    sized_signatures(table, name, arguments.iter().filter_map(width).max().unwrap_or(1))
}

pub fn sized_signatures(table: Table, name: &str, size: u8) -> Vec<Signature> {
    let rows = table.iter().filter(|row| row.0 == name);
    let forms = rows.flat_map(|&(_, intrinsic, forms)| forms.iter().map(move |form| (intrinsic, form)));
    forms
        .map(|(intrinsic, form)| Signature {
            intrinsic,
            parameters: form[1..].iter().map(|shape| shape.sized(size)).collect(),
            result: form[0].sized(size),
        })
        .collect()
}
