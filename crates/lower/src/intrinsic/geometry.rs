//! Built-in functions of whole vectors and matrices.

use shadeloom_ir::{Float, Value, Vector};
use shadeloom_lang::tree::{BinaryOp, Intrinsic, Scalar, Type};
use smallvec::SmallVec;

use super::componentwise::sign;
use crate::Values;
use crate::operator;
use crate::rounding::Rounding;
use crate::types::{component, scalar_of};

/// `None` for any other function. `first` is the type of the first argument.
pub(super) fn apply(
    rounding: &Rounding<'_>,
    intrinsic: Intrinsic,
    first: &Type,
    arguments: &[Values],
) -> Option<Values> {
    use Intrinsic::*;
    let (b, x) = (rounding.b, &arguments[0]);
    let part = |argument: usize, place: usize| Float::new(b, component(&arguments[argument], place));
    let each = |one: &dyn Fn(usize) -> Value| (0..x.len()).map(one).collect::<Values>();
    let product = |left: usize, right: usize| rounding.dot(&arguments[left], &arguments[right]);
    let rows = if let Type::Matrix { rows, .. } = *first { rows.into() } else { 1 };
    Some(match intrinsic {
        Length => [length(rounding, x)].into(),
        Distance => [length(rounding, &each(&|place| (part(0, place) - part(1, place)).value))].into(),
        Dot if scalar_of(first) != Scalar::Float => {
            let int = |op, x, y| operator::scalar(b, op, Scalar::Int, x, y);
            let terms = x.iter().zip(&arguments[1]).map(|(&x, &y)| int(BinaryOp::Multiply, x, y));
            [terms.fold(b.int(0), |sum, term| int(BinaryOp::Add, sum, term))].into()
        }
        Dot => [product(0, 1).value].into(),
        Cross => Values::from(&Vector::<3>::new(b, x).cross(Vector::new(b, &arguments[1])).values()),
        Normalize if x.len() == 1 => [sign(part(0, 0)).value].into(),
        Normalize => {
            let scale = product(0, 0).inverse_sqrt();
            each(&|place| (part(0, place) * scale).value)
        }
        FaceForward => {
            let is_facing = product(2, 1).less(0.0);
            each(&|place| is_facing.select(part(0, place), -part(0, place)).value)
        }
        Reflect => {
            let along = product(1, 0) * -2.0;
            each(&|place| rounding.mul_add(along, part(1, place), part(0, place)).value)
        }
        Refract => {
            let (cosine, ratio) = (product(1, 0), part(2, 0));
            let squared = 1.0 - ratio * (ratio * (1.0 - cosine * cosine));
            let along = -rounding.mul_add(ratio, cosine, squared.max(0.0).sqrt());
            each(&|place| {
                squared
                    .less(0.0)
                    .select(0.0, rounding.mul_add(along, part(1, place), ratio * part(0, place)))
                    .value
            })
        }
        OuterProduct => (0..arguments[1].len())
            .flat_map(|column| each(&|row| (part(0, row) * part(1, column)).value))
            .collect(),
        Transpose => (0..rows).flat_map(|row| x[row..].iter().step_by(rows).copied()).collect(),
        Determinant => [determinant(rounding, x, rows).value].into(),
        Inverse => {
            let scale = 1.0 / determinant(rounding, x, rows);
            each(&|place| (cofactor(rounding, x, rows, place % rows, place / rows) * scale).value)
        }
        _ => return None,
    })
}

fn length(rounding: &Rounding<'_>, vector: &[Value]) -> Value {
    match *vector {
        [x] => Float::new(rounding.b, x).abs().value,
        _ => rounding.dot(vector, vector).sqrt().value,
    }
}

/// By the first column. The builder merges the minors that repeat.
fn determinant<'b>(rounding: &Rounding<'b>, matrix: &[Value], size: usize) -> Float<'b> {
    let entry = |place: usize| Float::new(rounding.b, matrix[place]);
    match size {
        1 => entry(0),
        // Unfused, so that equal columns give exactly zero.
        2 => entry(0) * entry(3) - entry(2) * entry(1),
        _ => rounding.sum_of_products(
            (0..size).map(|row| (cofactor(rounding, matrix, size, 0, row).value, matrix[row])),
        ),
    }
}

fn cofactor<'b>(
    rounding: &Rounding<'b>,
    matrix: &[Value],
    size: usize,
    column: usize,
    row: usize,
) -> Float<'b> {
    let kept = (0..matrix.len()).filter(|place| place / size != column && place % size != row);
    let minor: SmallVec<Value, 9> = kept.map(|place| matrix[place]).collect();
    let value = determinant(rounding, &minor, size - 1);
    if (column + row).is_multiple_of(2) { value } else { -value }
}
