//! Mipmaps of a buffer.

use std::sync::Arc;

use shadeloom_frame::{
    Attachment, Binding, Dimension, Draw, Filter, FragmentInput, Geometry, Image, Pass, Pipeline, Sampler,
    Step, Target, TargetShape,
};
use shadeloom_ir::{Builder, Float, Level, Sample, Type};

/// A pass cannot read the target that it draws to, so each level is drawn aside and copied in.
pub struct Reducer {
    pipeline: Arc<Pipeline>,
    /// One for each level after the first.
    scratch: Vec<Target>,
}

impl Reducer {
    pub fn new(shape: &TargetShape) -> Self {
        let b = Builder::default();
        let uniform = |slot| Float::new(&b, b.uniform(slot, Type::Float));
        let coordinates = [(FragmentInput::X, 0), (FragmentInput::Y, 1)]
            .map(|(input, side)| (Float::new(&b, input.read(&b)) / uniform(side)).value);
        let level = Level::Exact(uniform(2).value);
        let color = b.sample(Sample {
            slot: 0,
            dimension: Dimension::D2,
            coordinates: coordinates[..].into(),
            level,
            offset: [0; 3],
        });
        let scratch =
            (1..shape.levels).map(|level| Target::new(shape.level_size(level), shape.format)).collect();
        Self { pipeline: Arc::new(Pipeline::full_frame(b.finish(&color))), scratch }
    }

    pub fn steps(&self, target: &Target) -> Vec<Step> {
        let level = |(scratch, level): (&Target, u32)| {
            let [width, height] = scratch.shape().size;
            let sampler = Sampler { mipmaps: Some(Filter::Nearest), ..Sampler::LINEAR };
            let draw = Draw {
                uniforms: [width, height, level - 1].map(|number| (number as f32).to_bits()).into(),
                textures: vec![Binding { image: Image::Target(target.clone()), sampler }],
                ..Draw::new(self.pipeline.clone(), Geometry::FullFrame)
            };
            let to = Attachment { target: target.clone(), level, layer: 0 };
            [Step::Pass(Pass::single("mipmap", scratch, draw)), Step::Copy { from: scratch.into(), to }]
        };
        self.scratch.iter().zip(1..).flat_map(level).collect()
    }
}
