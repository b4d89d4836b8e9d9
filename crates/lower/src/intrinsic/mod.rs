//! Built-in functions. Where GLSL leaves a result undefined, they give what Mesa gives.

mod bits;
mod componentwise;
mod geometry;
mod texture;

use shadeloom_ir::{Axis, Bool, Float, Value};
use shadeloom_lang::tree::{Expr, Intrinsic};
use shadeloom_source::Diagnostic;
use smallvec::SmallVec;

use crate::types::{component, convert_all, scalar_of};
use crate::{Invocation, Result, Stage, Values};

/// The arguments from this one on are `out`.
pub(crate) fn first_out_argument(intrinsic: Intrinsic, count: usize) -> usize {
    use Intrinsic::*;
    match intrinsic {
        Modf | Frexp => 1,
        UaddCarry | UsubBorrow | UmulExtended | ImulExtended => 2,
        _ => count,
    }
}

impl<'a> Invocation<'a> {
    pub(crate) fn intrinsic(
        &mut self,
        call: &'a Expr,
        intrinsic: Intrinsic,
        arguments: &'a [Expr],
    ) -> Result<Values> {
        use Intrinsic::*;
        let (inputs, outputs) = arguments.split_at(first_out_argument(intrinsic, arguments.len()));
        let values = inputs.iter().map(|input| self.expr(input)).collect::<Result<SmallVec<Values, 4>>>()?;
        self.at(call.span);
        if !outputs.is_empty() {
            return self.with_two_results(intrinsic, &values, outputs);
        }
        let b = self.b;
        let flags = || values[0].iter().map(|&flag| Bool::new(b, flag));
        let derivatives = |axis| {
            values[0]
                .iter()
                .map(move |&value| (axis, value))
                .map(|(axis, value)| self.derivative(axis, value))
        };
        Ok(match intrinsic {
            Texture(form) => return self.texture(form, call, inputs, &values),
            Host(name) => return self.host_call(name, &values),
            DFdx => derivatives(Axis::X).map(|slope| slope.value).collect(),
            DFdy => derivatives(Axis::Y).map(|slope| slope.value).collect(),
            Fwidth => derivatives(Axis::X)
                .zip(derivatives(Axis::Y))
                .map(|(x, y)| (x.abs() + y.abs()).value)
                .collect(),
            Any => [flags().fold(Bool::constant(b, false), |any, flag| any | flag).value].into(),
            All => [flags().fold(Bool::constant(b, true), |all, flag| all & flag).value].into(),
            _ => geometry::apply(&self.rounding, intrinsic, &inputs[0].ty, &values)
                .or_else(|| bits::pack(b, intrinsic, &values[0]))
                .unwrap_or_else(|| {
                    let one = |place| {
                        componentwise::apply(
                            &self.rounding,
                            intrinsic,
                            scalar_of(&inputs[0].ty),
                            &across(&values, place),
                        )
                    };
                    (0..call.ty.scalar_count()).map(one).collect()
                }),
        })
    }

    pub(crate) fn derivative(&self, axis: Axis, value: Value) -> Float<'a> {
        if self.stage == Stage::Vertex {
            return Float::constant(self.b, 0.0);
        }
        let slope = Float::new(self.b, value).derivative(axis);
        if axis == Axis::Y && self.is_y_up { 0.0 - slope } else { slope }
    }

    /// The second result goes to the last argument. The first is returned, unless there is an argument for it too.
    fn with_two_results(
        &mut self,
        intrinsic: Intrinsic,
        values: &[Values],
        outputs: &'a [Expr],
    ) -> Result<Values> {
        let b = self.b;
        let pairs = (0..values[0].len()).map(|place| bits::two_results(b, intrinsic, &across(values, place)));
        let mut results = <[Values; 2]>::from(pairs.unzip()).to_vec();
        for (output, result) in outputs.iter().zip(results.split_off(2 - outputs.len())) {
            let result = convert_all(b, result, bits::second_scalar(intrinsic), scalar_of(&output.ty));
            let place = self.place(output)?;
            self.store(output.span, output, &place, &result);
        }
        Ok(results.pop().unwrap_or_default())
    }

    fn host_call(&self, name: &'static str, values: &[Values]) -> Result<Values> {
        let unsupported = || Diagnostic::error("unsupported", format!("`{name}` is not supported here"));
        let arguments: Vec<_> = values.iter().map(|argument| argument.to_vec()).collect();
        self.host.as_ref().ok_or_else(unsupported)?(name, &arguments).map(Values::from_vec)
    }
}

/// One component of each argument.
fn across(arguments: &[Values], place: usize) -> Values {
    arguments.iter().map(|argument| component(argument, place)).collect()
}
