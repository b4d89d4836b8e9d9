//! Turns checked programs into pipelines.

mod inputs;
mod record;
mod semantics;
mod surface;
mod vertex_fragment;

use std::sync::Arc;

use shadeloom_frame::{Attribute, FragmentInput, Pipeline, PipelineBuilder, VertexInput, marks, srgb};
use shadeloom_ir::{Axis, Builder, Detail, Float, Op, Value, Vector};
use shadeloom_lang::tree::{FunctionId, Module};
use shadeloom_scene::{Options, UniformLayout};
use shadeloom_source::Diagnostic;

pub use inputs::{TIMES, TextureUse, Uniform, is_given_by_engine};

use crate::material::Material;
use crate::pragmas::Named;
use crate::program::Program;
use crate::shaderlab::{Command, Commands};
use crate::world::World;
use inputs::Inputs;

type Result<T> = std::result::Result<T, Diagnostic>;

/// The step of a 24-bit depth buffer, in which `Offset` counts.
const DEPTH_UNIT: f32 = 1.0 / (1 << 24) as f32;

pub struct Compiled {
    pub pipeline: Arc<Pipeline>,
    pub layout: UniformLayout<Uniform>,
    pub textures: Vec<TextureUse>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Picture {
        /// Where nothing reads the alpha that the shader gives, so the pass can draw the final picture.
        is_opaque: bool,
    },
    /// For a shadow map or the camera's depth texture.
    Depth,
}

#[derive(Clone, Copy)]
pub struct Compiler<'a> {
    pub material: &'a Material,
    pub world: &'a World,
    pub options: &'a Options,
}

/// What the two stages give, in OpenGL's conventions.
struct Outputs {
    clip: [Value; 4],
    color: [Value; 4],
    depth: Option<Value>,
}

/// One pipeline in the making.
#[derive(Clone, Copy)]
struct Stages<'a> {
    builders: &'a PipelineBuilder,
    inputs: &'a Inputs<'a>,
    purpose: Purpose,
}

impl Compiler<'_> {
    pub fn program(&self, program: &Program, module: &Module, purpose: Purpose) -> Result<Compiled> {
        self.compile(&program.commands, purpose, |stages| match &program.pragmas.surface {
            Some(surface) => surface::run(stages, module, surface),
            None => vertex_fragment::run(stages, module, program),
        })
    }

    /// Draws the mesh as it is, with no colour.
    pub fn bare_mesh(&self, commands: &Commands, purpose: Purpose) -> Result<Compiled> {
        self.compile(commands, purpose, |stages| {
            let attribute = |attribute| {
                let vertex = &stages.builders.vertex;
                stages.to_world(Vector::new(vertex, &VertexInput::attribute::<3>(vertex, attribute)))
            };
            let clip = stages.place(attribute(Attribute::Position), attribute(Attribute::Normal));
            Ok(Outputs { clip, color: [stages.builders.fragment.float(0.0); 4], depth: None })
        })
    }

    fn compile(
        &self,
        commands: &Commands,
        purpose: Purpose,
        run: impl FnOnce(Stages<'_>) -> Result<Outputs>,
    ) -> Result<Compiled> {
        let detail = if purpose == Purpose::Depth { Detail::default() } else { self.options.detail };
        let (builders, inputs) = (PipelineBuilder::new(detail), Inputs::new(*self));
        let stages = Stages { builders: &builders, inputs: &inputs, purpose };
        let outputs = run(stages)?;
        let [x, y, z, w] = outputs.clip;
        let z = ((Float::new(&builders.vertex, z) + Float::new(&builders.vertex, w)) * 0.5).value;
        let fragment_outputs = stages.apply_commands(commands, &outputs);
        let pipeline = builders.finish([x, y, z, w], &fragment_outputs);
        let (layout, mut textures) = inputs.finish();
        for program in pipeline.vertex.iter().chain([&pipeline.fragment]) {
            note_read_textures(program, &mut textures)?;
        }
        Ok(Compiled { pipeline: Arc::new(pipeline), layout, textures })
    }
}

impl<'a> Stages<'a> {
    /// The fragment program's outputs, after the commands that a draw's state cannot express.
    fn apply_commands(&self, commands: &Commands, outputs: &Outputs) -> Vec<Value> {
        let fragment = &self.builders.fragment;
        let setting =
            |command| commands.contains_key(&command).then(|| self.inputs.command(fragment, command));
        let (mut color, mut depth) = (outputs.color, outputs.depth);
        if let Some(is_on) = setting(Command::AlphaToMask) {
            fragment.discard_if((is_on.differs(0.0) & Float::new(fragment, color[3]).less(0.5)).value);
        }
        if let (Some(factor), Some(units), None) =
            (setting(Command::OffsetFactor), setting(Command::OffsetUnits), depth)
        {
            let plain = Float::new(fragment, FragmentInput::Depth.read(fragment));
            let slope = plain.derivative(Axis::X).abs().max(plain.derivative(Axis::Y).abs());
            depth = Some((plain + (factor * slope + units * DEPTH_UNIT)).value);
        }
        match self.purpose {
            Purpose::Picture { is_opaque: true } => color[3] = fragment.float(1.0),
            Purpose::Picture { is_opaque: false } => {}
            Purpose::Depth => color = [fragment.float(0.0); 4],
        }
        color.into_iter().chain(depth).collect()
    }

    /// From the mesh's space to the world's, or back.
    fn to_world<'b>(self, vector: Vector<'b, 3>) -> Vector<'b, 3> {
        vector * Vector::constant(vector[0].builder, self.inputs.world().turn().into())
    }

    /// The clip position of a point in the world. A shadow caster is moved away from the light.
    fn place(&self, position: Vector<'a, 3>, normal: Vector<'a, 3>) -> [Value; 4] {
        let vertex = &self.builders.vertex;
        let project = |point: Vector<'a, 3>| {
            let point = Vector([point[0], point[1], point[2], Float::constant(vertex, 1.0)]);
            self.inputs.transform("unity_MatrixVP", point)
        };
        if self.purpose != Purpose::Depth {
            return project(position).values();
        }
        let bias = self.inputs.vector::<4>(vertex, "unity_LightShadowBias");
        let Vector([x, y, z, w]) = project(position - normal * bias[2]);
        Vector([x, y, z + bias[0], w]).values()
    }

    /// Marks where a vertex has gone, given its place in the world.
    fn mark_vertex(&self, position: Vector<'a, 3>) {
        let vertex = &self.builders.vertex;
        let normal = Vector::new(vertex, &VertexInput::attribute::<3>(vertex, Attribute::Normal));
        vertex.mark(marks::POSITION, &self.to_world(position).values());
        vertex.mark(marks::SHADING_POSITION, &position.values());
        vertex.mark(marks::BASE_NORMAL, &self.to_world(normal).values());
    }
}

fn note_read_textures(program: &shadeloom_ir::Program, textures: &mut [TextureUse]) -> Result<()> {
    for (_, definition) in program.definitions() {
        let (slot, dimension) = match definition.op {
            Op::Sample(ref sample) => (sample.slot, sample.dimension),
            Op::TextureSize { slot, dimension, .. } => (slot, dimension),
            _ => continue,
        };
        let given = textures
            .get_mut(slot as usize)
            .filter(|used| used.dimension == dimension && !used.name.is_empty());
        let unbound =
            || Diagnostic::error("unbound-sampler", "this sampler is never given a texture of its kind");
        given.ok_or_else(|| unbound().at(program.location(definition.site).cloned()))?.is_read = true;
    }
    Ok(())
}

/// Marks a colour of the gamma workflow as the linear one that it stands for.
fn mark_color(builder: &Builder, name: &'static str, color: &[Value]) {
    if builder.detail().marks {
        builder.mark(name, &Vector::<3>::new(builder, color).map(srgb::decode).values());
    }
}

/// The function that a pragma names.
fn function(module: &Module, named: &Named) -> Result<FunctionId> {
    // The last, since the user's may have taken the place of one of ours.
    let place = module.functions.iter().rposition(|function| *function.name == named.name);
    place.map(|place| FunctionId(place as u32)).ok_or_else(|| {
        Diagnostic::error("missing-function", format!("there is no function `{}`", named.name))
            .at(named.location.clone())
            .suggesting(&named.name, module.functions.iter().map(|function| &*function.name))
    })
}
