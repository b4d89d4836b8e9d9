//! Shader types as lists of scalars.

use shadeloom_ir::{self as ir, BinaryOp, Builder, Dimension, UnaryOp, Value};
use shadeloom_lang::tree::{SamplerKind, Scalar, Type};
use smallvec::SmallVec;

use crate::Values;

/// The type of each scalar that `ty` flattens to. A sampler is an int.
pub fn scalars(ty: &Type) -> SmallVec<Scalar, 16> {
    match ty {
        Type::Struct(definition) => definition.fields.iter().flat_map(|field| scalars(&field.ty)).collect(),
        Type::Array(element, _) => scalars(element).into_iter().cycle().take(ty.scalar_count()).collect(),
        _ => std::iter::repeat_n(scalar_of(ty), ty.scalar_count()).collect(),
    }
}

/// The IR type of each scalar that `ty` flattens to.
pub fn ir_types(ty: &Type) -> Vec<ir::Type> {
    scalars(ty).into_iter().map(ir_type).collect()
}

pub fn dimension(kind: SamplerKind) -> Dimension {
    match kind {
        SamplerKind::D2 | SamplerKind::External => Dimension::D2,
        SamplerKind::D2Array => Dimension::D2Array,
        SamplerKind::D3 => Dimension::D3,
        SamplerKind::Cube => Dimension::Cube,
        SamplerKind::CubeArray => Dimension::CubeArray,
    }
}

pub(crate) fn ir_type(scalar: Scalar) -> ir::Type {
    match scalar {
        Scalar::Bool => ir::Type::Bool,
        Scalar::Int | Scalar::Uint => ir::Type::Int,
        Scalar::Float => ir::Type::Float,
    }
}

/// What a scalar, vector, matrix or array of them is made of.
pub(crate) fn scalar_of(ty: &Type) -> Scalar {
    match ty {
        Type::Scalar(scalar) | Type::Vector(scalar, _) => *scalar,
        Type::Array(element, _) => scalar_of(element),
        Type::Sampler(_) => Scalar::Int,
        _ => Scalar::Float,
    }
}

/// Where a struct's field starts among its scalars.
pub(crate) fn field_offset(ty: &Type, field: usize) -> usize {
    let Type::Struct(definition) = ty else { return 0 };
    definition.fields[..field].iter().map(|field| field.ty.scalar_count()).sum()
}

pub(crate) fn unset(b: &Builder, ty: &Type) -> Values {
    scalars(ty).into_iter().map(|scalar| b.unset(ir_type(scalar))).collect()
}

/// As a constructor converts one scalar.
pub fn convert(b: &Builder, value: Value, from: Scalar, to: Scalar) -> Value {
    use Scalar::*;
    match (from, to) {
        (Bool, Bool) | (Float, Float) | (Int | Uint, Int | Uint) => value,
        (Bool, Float) => b.select(value, b.float(1.0), b.float(0.0)),
        (Bool, Int | Uint) => b.word(value),
        (Int | Uint, Bool) => b.unary(UnaryOp::Not, b.binary(BinaryOp::IntEqual, value, b.int(0))),
        (Float, Bool) => b.binary(BinaryOp::NotEqual, value, b.float(0.0)),
        (Int, Float) => b.unary(UnaryOp::IntToFloat, value),
        (Uint, Float) => b.unary(UnaryOp::UintToFloat, value),
        (Float, Int) => b.unary(UnaryOp::FloatToInt, value),
        (Float, Uint) => b.unary(UnaryOp::FloatToUint, value),
    }
}

pub(crate) fn convert_all(b: &Builder, mut values: Values, from: Scalar, to: Scalar) -> Values {
    if from != to {
        values.iter_mut().for_each(|value| *value = convert(b, *value, from, to));
    }
    values
}

/// A vector's component, or the scalar that stands for all of them.
pub(crate) fn component(values: &[Value], place: usize) -> Value {
    values[if values.len() == 1 { 0 } else { place }]
}
