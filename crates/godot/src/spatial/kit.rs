//! The targets and effect pipelines that last from frame to frame.

use std::collections::hash_map::Entry;
use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;
use shadeloom_frame::{Attachment, Draw, Format, Geometry, Image, Pass, Pipeline, Step, Target, TargetShape};
use shadeloom_ir::Builder;
use shadeloom_lower::Stage;
use shadeloom_source::Result;

use super::program::{Bits, Feed, Inputs, Linker, PreludeKind, Program};

/// Linear light, as Godot keeps it.
pub const LIGHT_FORMAT: Format = Format::Rgba16Float;

/// A prelude function that gives a pixel's colour, or just its depth.
pub type Effect = (PreludeKind, &'static str);

/// A texture up to this size is known by its texels, since each load makes its own blank ones.
const SMALL_TEXTURE_BYTES: usize = 1024;

type Effects = FxHashMap<(Effect, Vec<Bits>), Program>;

#[derive(Default)]
pub struct Kit {
    targets: FxHashMap<(&'static str, u32), Target>,
    effects: Effects,
    /// Those of the scene before a reload that have not been asked for since.
    inherited_effects: Effects,
    fingerprints: FxHashMap<&'static str, u64>,
}

impl Kit {
    pub fn succeed(&mut self, earlier: Self) {
        *self = Self { effects: Effects::default(), inherited_effects: earlier.effects, ..earlier };
    }

    /// The target of this name and number, made anew if its shape has changed.
    pub fn target(&mut self, name: &'static str, number: u32, shape: TargetShape) -> Target {
        let known = self.targets.get(&(name, number)).filter(|target| *target.shape() == shape);
        let target = known.cloned().unwrap_or_else(|| Target::with_shape(shape));
        self.targets.insert((name, number), target.clone());
        target
    }

    pub fn effect(&mut self, effect: Effect, constants: &[&Inputs], values: &Inputs) -> Result<Draw> {
        let bits = constants.iter().map(|inputs| inputs.bits()).collect();
        let program = match self.effects.entry((effect, bits)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let inherited = self.inherited_effects.remove(unknown.key());
                unknown.insert(inherited.map_or_else(|| compile(effect, constants), Ok)?)
            }
        };
        Ok(program
            .draw(Geometry::FullFrame, Feed { inputs: &[&[values], constants].concat(), ..Feed::default() }))
    }

    /// Fills each level of `chain` but the first with `effect`, which reads the level before.
    pub fn mipmaps(
        &mut self,
        name: &'static str,
        chain: &Target,
        effect: Effect,
        source: &Inputs,
    ) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        for level in 1..chain.shape().levels {
            let size = chain.shape().level_size(level);
            // A pass may not read the target that it draws to.
            let scratch = self.target(name, level, TargetShape::new(size, chain.shape().format));
            let values = source.clone().with("source_level", level - 1).with("tile", [0, size[0]]);
            steps.push(Step::Pass(Pass::single(name, &scratch, self.effect(effect, &[], &values)?)));
            steps.push(Step::Copy { from: (&scratch).into(), to: Attachment { level, ..chain.into() } });
        }
        Ok(steps)
    }

    /// `steps`, or none if they are those last given under this name, whose targets still hold their result.
    pub fn unless_done(&mut self, name: &'static str, steps: Vec<Step>) -> Vec<Step> {
        let mut hasher = DefaultHasher::new();
        steps.iter().for_each(|step| hash_step(step, &mut hasher));
        let fingerprint = hasher.finish();
        if self.fingerprints.insert(name, fingerprint) == Some(fingerprint) { Vec::new() } else { steps }
    }

    pub fn forget_done(&mut self) {
        self.fingerprints.clear();
    }
}

fn compile((kind, function): Effect, constants: &[&Inputs]) -> Result<Program> {
    let (linker, builder) = (Linker::new(None, constants), Builder::default());
    let mut outputs = linker.prelude(kind, &builder, Stage::Fragment)?.call(function)?;
    if outputs.len() == 1 {
        outputs.splice(..0, [builder.float(0.0); 4]);
    }
    Ok(linker.finish(Pipeline::full_frame(builder.finish(&outputs))))
}

fn hash_step(step: &Step, hasher: &mut DefaultHasher) {
    let Step::Pass(pass) = step else { return };
    pass.color.iter().chain(&pass.depth).for_each(|attachment| attachment.target.id().hash(hasher));
    for draw in &pass.draws {
        (draw.pipeline.id(), draw.state, &draw.uniforms, draw.viewport, draw.scissor).hash(hasher);
        if let Geometry::Mesh { mesh, instances } = &draw.geometry {
            (mesh.id(), instances.data.as_ptr()).hash(hasher);
        }
        for binding in &draw.textures {
            binding.sampler.hash(hasher);
            match &binding.image {
                Image::Texture(texture) if texture.levels()[0].len() <= SMALL_TEXTURE_BYTES => {
                    (texture.size(), texture.format(), texture.levels()).hash(hasher)
                }
                Image::Texture(texture) => texture.id().hash(hasher),
                Image::Target(target) => target.id().hash(hasher),
            }
        }
    }
}
