//! Built-in functions that read textures.

use shadeloom_ir::{Axis, Builder, Dimension, Float, Int, Level, Sample, Value};
use shadeloom_lang::tree::{Expr, SamplerType, Scalar, TextureCall, TextureForm, Type};
use shadeloom_source::Diagnostic;

use crate::types::{convert_all, dimension, scalar_of};
use crate::{Invocation, Result, Stage, Values};

const LEVELS_AXIS: u8 = 3;

/// A texture function's call, with its texture known.
#[derive(Clone, Copy)]
struct Access<'v> {
    call: TextureCall,
    slot: u32,
    dimension: Dimension,
    /// Those after the sampler.
    arguments: &'v [Values],
    result: &'v Type,
}

impl Invocation<'_> {
    /// A sampler chosen at run time gets a branch for each texture that it can be.
    pub(super) fn texture(
        &self,
        call: TextureCall,
        expr: &Expr,
        inputs: &[Expr],
        values: &[Values],
    ) -> Result<Values> {
        let unknown = || Diagnostic::error("unbound-sampler", "this sampler is never given a texture");
        let Type::Sampler(sampler) = inputs[0].ty else { return Err(unknown()) };
        let (b, chosen) = (self.b, Int::new(self.b, values[0][0]));
        let read = |slot| {
            self.access(Access {
                call,
                slot,
                dimension: dimension(sampler.kind),
                arguments: &values[1..],
                result: &expr.ty,
            })
        };
        let slots = b.constant(chosen.value).map_or_else(|| self.slots_of_type(sampler), |slot| vec![slot]);
        if let [only] = slots[..] {
            return read(only);
        }
        let mut result: Option<Values> = None;
        for slot in slots {
            b.begin_if(chosen.equals(slot as i32).value);
            let found = read(slot)?;
            let before =
                result.unwrap_or_else(|| found.iter().map(|&value| b.bits(b.type_of(value), 0)).collect());
            result = Some(b.end_if(&found.into_iter().zip(before).collect::<Vec<_>>()).into());
        }
        result.ok_or_else(unknown)
    }

    fn slots_of_type(&self, sampler: SamplerType) -> Vec<u32> {
        let mut slots: Vec<_> =
            self.samplers.iter().filter(|(ty, _)| *ty == sampler).map(|&(_, slot)| slot).collect();
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    fn access(&self, access: Access<'_>) -> Result<Values> {
        let b = self.b;
        let Access { call, slot, dimension, arguments, result } = access;
        let first_extra = match call.form {
            TextureForm::Size => return Ok(size(b, access)),
            TextureForm::QueryLevels => return Ok([b.texture_size(slot, dimension, LEVELS_AXIS)].into()),
            TextureForm::QueryLod => return Ok(self.query_level(access)),
            TextureForm::Plain | TextureForm::Gather => 1,
            TextureForm::Lod | TextureForm::Fetch => 2,
            TextureForm::Grad => 3,
        };
        let mut offset = [0; 3];
        if call.offset {
            for (offset, &value) in offset.iter_mut().zip(&arguments[first_extra]) {
                *offset = self.known(value, "a texture offset")?.clamp(i8::MIN.into(), i8::MAX.into()) as i8;
            }
        }
        let last = arguments.get(first_extra + usize::from(call.offset)).map(|argument| argument[0]);
        let level = match call.form {
            TextureForm::Lod => Level::Exact(arguments[1][0]),
            TextureForm::Fetch => Level::Fetch(arguments.get(1).map_or(b.int(0), |level| level[0])),
            TextureForm::Grad => Level::Gradient { x: arguments[1][..].into(), y: arguments[2][..].into() },
            TextureForm::Gather => {
                let channel = last.map_or(Ok(0), |channel| self.known(channel, "the channel to gather"))?;
                Level::Gather { channel: channel.clamp(0, 3) as u8 }
            }
            _ if self.stage == Stage::Vertex => Level::Exact(last.unwrap_or(b.float(0.0))),
            _ => Level::Automatic { bias: last.unwrap_or(b.float(0.0)) },
        };
        let texel = b.sample(Sample { slot, dimension, coordinates: coordinates(b, access), level, offset });
        Ok(convert_all(b, texel.into(), Scalar::Float, scalar_of(result)))
    }

    fn known(&self, value: Value, what: &str) -> Result<i32> {
        let refusal = || Diagnostic::error("not-constant", format!("{what} must be a constant"));
        self.b.constant(value).map(|bits| bits as i32).ok_or_else(refusal)
    }

    /// The level that would be read, and the same before it is held to those that exist.
    fn query_level(&self, Access { slot, dimension, arguments, .. }: Access<'_>) -> Values {
        let b = self.b;
        let side = |axis: u8| Int::new(b, b.texture_size(slot, dimension, axis)).to_float();
        let place = || arguments[0].iter().map(|&value| Float::new(b, value));
        let texels: Vec<_> = if matches!(dimension, Dimension::Cube | Dimension::CubeArray) {
            let major = place().map(Float::abs).fold(Float::constant(b, 0.0), Float::max);
            place().map(|part| part / major * 0.5 * side(0)).collect()
        } else {
            place().zip(0..).map(|(part, axis)| part * side(axis)).collect()
        };
        let [across, down] = [Axis::X, Axis::Y].map(|axis| {
            let slopes: Values = texels.iter().map(|part| self.derivative(axis, part.value).value).collect();
            self.rounding.dot(&slopes, &slopes)
        });
        let level = across.max(down).log2() * 0.5;
        [level.clamp(0.0, side(LEVELS_AXIS) - 1.0).value, level.value].into()
    }
}

fn coordinates(b: &Builder, Access { call, dimension, arguments, .. }: Access<'_>) -> Values {
    let place = &arguments[0];
    let used = place.iter().take(dimension.coordinates()).copied();
    if !call.projective {
        return used.collect();
    }
    let divisor = Float::new(b, place[place.len() - 1]);
    used.map(|part| (Float::new(b, part) / divisor).value).collect()
}

fn size(b: &Builder, Access { slot, dimension, arguments, result, .. }: Access<'_>) -> Values {
    let level = Int::new(b, arguments.first().map_or(b.int(0), |level| level[0]));
    let side = |axis: u8| {
        let full = Int::new(b, b.texture_size(slot, dimension, axis));
        match (axis, dimension) {
            (2, Dimension::CubeArray) => full / 6,
            (2, Dimension::D2Array) => full,
            _ => (full >> level).max(1),
        }
    };
    (0..result.scalar_count() as u8).map(|axis| side(axis).value).collect()
}
