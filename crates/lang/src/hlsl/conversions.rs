//! HLSL converts freely: any scalar to any other, a scalar to any shape, and a shape to a smaller one.

use crate::tree::{Expr, ExprKind, Scalar, Type};

/// No conversion that keeps the shape costs this much.
pub const RESHAPING: u32 = 16;

pub fn cost(from: &Type, to: &Type) -> Option<u32> {
    if from == to {
        return Some(0);
    }
    let of_scalars = match (from.scalar()?, to.scalar()?) {
        (from, to) if from == to => 0,
        (Scalar::Float, _) | (_, Scalar::Bool) => 3,
        (Scalar::Int | Scalar::Uint, Scalar::Float) | (Scalar::Bool, Scalar::Uint | Scalar::Float) => 2,
        _ => 1,
    };
    let (given, wanted) = (from.scalar_count() as u32, to.scalar_count() as u32);
    let cut = 4 * RESHAPING + 4 * given.saturating_sub(wanted);
    let of_shapes = match (from, to) {
        _ if from.size().is_some() && from.size() == to.size() => 0,
        (Type::Scalar(_), _) => RESHAPING + wanted,
        (_, Type::Scalar(_)) => cut,
        (Type::Vector(..), Type::Vector(..)) => (given > wanted).then_some(cut)?,
        (Type::Matrix { columns, rows }, Type::Matrix { columns: fewer_columns, rows: fewer_rows }) => {
            (columns >= fewer_columns && rows >= fewer_rows).then_some(cut)?
        }
        (Type::Matrix { columns: 1, .. } | Type::Matrix { rows: 1, .. }, _)
        | (_, Type::Matrix { columns: 1, .. } | Type::Matrix { rows: 1, .. })
            if given > wanted =>
        {
            cut
        }
        _ => (given == wanted).then_some(RESHAPING)?,
    };
    Some(of_scalars + of_shapes)
}

pub fn convert(expr: Expr, to: &Type) -> Expr {
    if !matches!((&expr.ty, to), (Type::Scalar(_), Type::Matrix { .. })) {
        return expr.converted(to);
    }
    // A constructor would fill only the diagonal.
    let (count, span) = (to.scalar_count(), expr.span);
    let repeated = ExprKind::Swizzle(Box::new(expr.converted(&Type::FLOAT)), vec![0; count]);
    Expr::new(repeated, to.clone(), span)
}

/// The type that two operands meet in, made of `least` or something wider.
pub fn common_type(left: &Type, right: &Type, least: Scalar) -> Option<Type> {
    let scalar = left.scalar()?.max(right.scalar()?).max(least);
    match (left, right) {
        (Type::Scalar(_), shape) | (shape, Type::Scalar(_)) => Some(shape.with_scalar(scalar)),
        (Type::Vector(_, size), Type::Vector(_, other)) => Some(Type::Vector(scalar, *size.min(other))),
        (&Type::Matrix { columns, rows }, &Type::Matrix { columns: other_columns, rows: other_rows }) => {
            Some(Type::Matrix { columns: columns.min(other_columns), rows: rows.min(other_rows) })
        }
        _ => (left.scalar_count() == right.scalar_count()).then(|| left.with_scalar(scalar)),
    }
}

/// `expr` as an operand of an operation on `ty`. A scalar stays one, as the operation repeats it.
pub fn operand(expr: Expr, ty: &Type) -> Expr {
    match (&expr.ty, ty.scalar()) {
        (Type::Scalar(_), Some(scalar)) => expr.converted(&Type::Scalar(scalar)),
        _ => convert(expr, ty),
    }
}

/// The bools that stand for each number of `ty`. Those of a matrix are held as an array.
pub fn flags_of(ty: &Type) -> Type {
    ty.size().map_or_else(|| Type::BOOL.array(ty.scalar_count() as u32), |size| Type::of(Scalar::Bool, size))
}
