//! From linear light to the picture: glow, tonemapping and adjustments.

use glam::Vec4;
use shadeloom_frame::{Pass, Sampler, Step, Target, TargetShape};
use shadeloom_ir::{Builder, UnaryOp, Value};
use shadeloom_lower::Stage;
use shadeloom_source::Result;

use super::kit::{Kit, LIGHT_FORMAT};
use super::program::{Inputs, Linker, PreludeKind};

const GLOW_NAMES: [&str; 7] = ["glow0", "glow1", "glow2", "glow3", "glow4", "glow5", "glow6"];
/// Godot neither glows nor adjusts a smaller picture.
const SMALLEST_GLOWING_SIDE: u32 = 8;

/// Tonemaps `light` in the program that computed it, with the rounding that storing it would have caused.
pub fn develop(linker: &Linker<'_>, builder: &Builder, light: &[Value]) -> Result<Vec<Value>> {
    let stored = |&value: &Value| {
        builder.unary(UnaryOp::HalfToFloat, builder.unary(UnaryOp::FloatToHalfTruncated, value))
    };
    let light = light.iter().map(stored).collect();
    linker.prelude(PreludeKind::Tonemap, builder, Stage::Fragment)?.call_with("develop", &mut [light])
}

/// How the picture shows `light`, if that is the same at every pixel and needs no texture.
pub fn developed_color(constants: &[&Inputs], light: Vec4) -> Result<Option<[f32; 4]>> {
    let builder = Builder::default();
    let color =
        develop(&Linker::new(None, constants), &builder, &light.to_array().map(|part| builder.float(part)))?;
    let parts: Option<Vec<_>> =
        color.into_iter().map(|value| builder.constant(value).map(f32::from_bits)).collect();
    Ok(parts.and_then(|parts| parts.try_into().ok()))
}

/// `glow_weights` is empty where there is no glow.
pub fn steps(
    kit: &mut Kit,
    constants: &[&Inputs],
    glow_weights: &[f32],
    light: &Target,
    picture: &Target,
) -> Result<Vec<Step>> {
    let size = light.shape().size;
    let mut steps = Vec::new();
    let mut values = Inputs::default().with_target("source", light, Sampler::NEAREST);
    if !glow_weights.is_empty() && size[0].min(size[1]) >= SMALLEST_GLOWING_SIDE {
        let mut glow = Glow { kit, constants, steps: &mut steps };
        values = values.with_target("glow", &glow.gather(light, glow_weights)?, Sampler::LINEAR);
    }
    let draw = kit.effect((PreludeKind::Tonemap, "develop_pixel"), constants, &values.with("size", size))?;
    steps.push(Step::Pass(Pass::single("tonemap", picture, draw)));
    Ok(steps)
}

struct Glow<'a> {
    kit: &'a mut Kit,
    constants: &'a [&'a Inputs],
    steps: &'a mut Vec<Step>,
}

impl Glow<'_> {
    /// Blurs ever smaller copies of `light`. They are so smooth that their sum is kept no larger than the
    /// largest of them.
    fn gather(&mut self, light: &Target, weights: &[f32]) -> Result<Target> {
        let mut levels = Inputs::default();
        let (mut source, mut sum_size) = (light.clone(), None);
        for (level, &weight) in (0..).zip(weights) {
            let size = source.shape().level_size(1);
            if size != [1, 1] {
                source = self.level(&source, level, size)?;
            }
            levels = levels.with_target(GLOW_NAMES[level as usize], &source, Sampler::LINEAR);
            sum_size = sum_size.or((weight != 0.0).then_some(source.shape().size));
        }
        let size = sum_size.unwrap_or([1, 1]);
        self.pass("glow_sum", 0, size, &levels.with("size", size))
    }

    fn level(&mut self, larger: &Target, level: u32, size: [u32; 2]) -> Result<Target> {
        let reading = |source: &Target| Inputs::default().with_target("source", source, Sampler::LINEAR);
        let padded = size.map(|side| side + 8);
        let cell_count = padded.map(|side| side.div_ceil(8));
        let shrunk = self.pass("glow_shrink", level, padded, &reading(larger).with("size", size))?;
        let cells = self.pass("glow_cells", level, cell_count, &reading(&shrunk))?;
        let needs = self.pass("glow_needs", level, cell_count, &reading(&cells))?;
        let where_needed = |source| reading(source).with_target("needs", &needs, Sampler::NEAREST);
        let across = self.pass("glow_across", level, [size[0], padded[1]], &where_needed(&shrunk))?;
        self.pass("glow_down", level, size, &where_needed(&across))
    }

    fn pass(
        &mut self,
        function: &'static str,
        level: u32,
        size: [u32; 2],
        values: &Inputs,
    ) -> Result<Target> {
        let target = self.kit.target(function, level, TargetShape::new(size, LIGHT_FORMAT));
        let own = Inputs::default()
            .with("is_first_level", level == 0 && matches!(function, "glow_shrink" | "glow_down"));
        let constants = [&[&own], self.constants].concat();
        let draw = self.kit.effect((PreludeKind::Blur, function), &constants, values)?;
        self.steps.push(Step::Pass(Pass::single("glow", &target, draw)));
        Ok(target)
    }
}
