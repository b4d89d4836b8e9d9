//! The steps of one frame, and the targets that last from one to the next.

use std::sync::Arc;

use shadeloom_assets::check_texture_size;
use shadeloom_frame::{
    Attachment, Binding, Blend, BlendFactor, BlendPart, Compare, Dimension, Draw, Format, Frame, Geometry,
    Image, Pass, Sampler, State, Step, Subject, Target, TargetShape, Winding,
};
use shadeloom_ir::Detail;
use shadeloom_lower::settings_to_words;
use shadeloom_scene::View;
use shadeloom_source::{Diagnostic, Limit, Result};

use super::mipmaps::Reducer;
use super::{GlslScene, dimension_of};
use crate::channel::{Channel, Feed};
use crate::inputs::{self, Inputs};
use crate::model::Camera;
use crate::plan::Shader;
use crate::program::{Key, Program, Recipe};
use crate::uniforms::Leaf;

/// A buffer that reads itself counts twice.
pub const BUFFER_PIXELS: Limit = Limit::new("pixels in all the buffers of a GLSL shader", 1 << 27);

#[derive(Default)]
pub(super) struct PassState {
    /// One for each shader, once compiled.
    programs: Vec<Program>,
    /// The first holds the latest colours. A pass that reads itself has a second to draw to.
    colors: Vec<Target>,
    depth: Option<Target>,
    /// For a pass that is read with mipmaps: makes each level from the one before.
    reducer: Option<Reducer>,
}

impl PassState {
    pub fn forget_programs(&mut self) {
        self.programs.clear();
    }
}

impl GlslScene {
    pub(super) fn draw(&mut self, view: &View) -> Result<Frame> {
        let passes = 0..self.plan.passes.len();
        for pass in passes.clone() {
            self.allocate(pass, view)?;
            if self.states[pass].programs.is_empty() {
                let programs = self.plan.passes[pass].shaders.iter().map(|shader| self.compile(pass, shader));
                self.states[pass].programs = programs.collect::<Result<_, _>>()?;
            }
        }
        let buffers = self.states[..passes.end - 1].iter().flat_map(|state| &state.colors);
        BUFFER_PIXELS.check(
            buffers
                .map(|target| target.shape().size.map(u64::from))
                .map(|[width, height]| width * height)
                .sum::<u64>(),
        )?;
        let mut steps = Vec::new();
        for pass in passes.clone() {
            steps.push(Step::Pass(self.pass(pass, view)?));
            let state = &mut self.states[pass];
            state.colors.reverse();
            steps.extend(state.reducer.iter().flat_map(|reducer| reducer.steps(&state.colors[0])));
        }
        Ok(Frame { steps, picture: self.states[passes.end - 1].colors[0].clone() })
    }

    fn is_picture(&self, pass: usize) -> bool {
        pass + 1 == self.plan.passes.len()
    }

    /// The size that the pass's shaders are told.
    fn size_of(&self, pass: usize, view: &View) -> [u32; 2] {
        self.plan.passes[pass].size.of(view.size.map(|side| side / view.supersample))
    }

    /// The passes that read the colours of `pass`, each with how.
    fn readers(&self, pass: usize) -> impl Iterator<Item = (usize, Sampler)> {
        self.shaders().flat_map(move |(reader, shader)| {
            let read = shader.read_samplers().filter(move |&(.., feed)| *feed == Feed::Pass(pass));
            read.map(move |(_, leaf, _)| (reader, shader.channels[&leaf.name].sampler))
        })
    }

    /// Keeps the pass's targets unless their shape has to change.
    fn allocate(&mut self, pass: usize, view: &View) -> Result<(), Diagnostic> {
        let plan = &self.plan.passes[pass];
        let mut shape = match plan.holds_floats {
            _ if self.is_picture(pass) => TargetShape::new(view.size, self.options.picture_format),
            true => TargetShape::new(self.size_of(pass, view), Format::Rgba32Float),
            false => TargetShape::new(self.size_of(pass, view), Format::Rgba8),
        };
        check_texture_size(&shape.size)?;
        if self.readers(pass).any(|(_, sampler)| sampler.mipmaps.is_some()) {
            shape.levels = shape.size[0].max(shape.size[1]).ilog2() + 1;
        }
        let count = if self.readers(pass).any(|(reader, _)| reader == pass) { 2 } else { 1 };
        let has_depth = plan.shaders.iter().any(|shader| shader.vertex.is_some());
        let state = &mut self.states[pass];
        if state.colors.len() != count || *state.colors[0].shape() != shape {
            state.colors = (0..count).map(|_| Target::with_shape(shape)).collect();
            state.depth = has_depth.then(|| Target::new(shape.size, Format::Depth));
            state.reducer = (shape.levels > 1).then(|| Reducer::new(&shape));
        }
        Ok(())
    }

    fn compile(&self, pass: usize, shader: &Shader) -> Result<Program, Diagnostic> {
        let is_picture = self.is_picture(pass);
        let is_regrouped = shader.entries().any(|entry| entry.usage.iterates || entry.usage.hashes);
        let fixed = |leaf: &Leaf| {
            (!self.options.live_parameters && !is_regrouped && Self::is_settable(shader, leaf))
                .then(|| self.numbers(leaf))
        };
        let is_opaque = is_picture && self.plan.is_opaque && !self.options.transparent;
        let detail = Detail { marks: is_picture && self.options.detail.marks, ..self.options.detail };
        Recipe { shader, is_picture, is_opaque, detail, fixed: &fixed }.compile()
    }

    fn pass(&mut self, pass: usize, view: &View) -> Result<Pass, Diagnostic> {
        let count = self.plan.passes[pass].shaders.len();
        let draws =
            (0..count).map(|shader| self.shader_draw(pass, shader, view)).collect::<Result<Vec<_>, _>>()?;
        let state = &self.states[pass];
        let leaves_gaps = state.depth.is_some() || draws[0].pipeline.fragment.discards();
        let is_buffer = self.plan.passes[pass].holds_floats && !self.is_picture(pass);
        let alpha = if is_buffer || self.options.transparent { 0.0 } else { 1.0 };
        Ok(Pass {
            label: if self.is_picture(pass) { "picture" } else { "buffer" },
            color: state.colors.last().map(Attachment::from),
            clear_color: leaves_gaps.then_some([0.0, 0.0, 0.0, alpha]),
            depth: state.depth.as_ref().map(Attachment::from),
            clear_depth: state.depth.is_some().then_some(1.0),
            draws,
        })
    }

    fn shader_draw(&mut self, pass: usize, place: usize, view: &View) -> Result<Draw, Diagnostic> {
        let samplers = self.states[pass].programs[place].samplers.clone();
        let textures = samplers
            .iter()
            .map(|(name, dimension)| self.binding(pass, place, name, *dimension))
            .collect::<Result<_, _>>()?;
        let uniforms = self.uniforms(pass, place, view)?;
        let shaders = &self.plan.passes[pass].shaders;
        let model = self.plan.model.as_ref().filter(|_| shaders[place].vertex.is_some());
        let is_subject = self.is_picture(pass) && place + 1 == shaders.len();
        let subject = is_subject.then(|| {
            Arc::new(Subject { name: self.plan.name.clone(), v_runs_up: true, ..Subject::default() })
        });
        let state = model.map_or_else(State::default, |model| self.mesh_state(pass, model.orbit.is_some()));
        let geometry = model.map_or(Geometry::FullFrame, |model| model.mesh.clone().into());
        Ok(Draw {
            state,
            uniforms,
            textures,
            subject,
            ..Draw::new(self.states[pass].programs[place].pipeline.clone(), geometry)
        })
    }

    /// As glslViewer draws a mesh: both faces, tested for depth and blended by alpha.
    fn mesh_state(&self, pass: usize, is_solid: bool) -> State {
        let over = |source| BlendPart::add(source, BlendFactor::OneMinusSourceAlpha);
        let blends = is_solid && !self.options.transparent && !self.plan.passes[pass].holds_floats;
        State {
            front: if self.is_picture(pass) { Winding::CounterClockwise } else { Winding::Clockwise },
            depth_test: if is_solid { Compare::Less } else { Compare::Always },
            depth_write: is_solid,
            blend: blends
                .then_some(Blend { color: over(BlendFactor::SourceAlpha), alpha: over(BlendFactor::One) }),
            ..State::default()
        }
    }

    fn binding(
        &mut self,
        pass: usize,
        place: usize,
        name: &str,
        dimension: Dimension,
    ) -> Result<Binding, Diagnostic> {
        let channel = &self.plan.passes[pass].shaders[place].channels[name];
        let target = match channel.feed {
            Feed::Pass(read) => Some(self.states[read].colors[0].clone()),
            Feed::Depth(read) if read != pass => self.states[read].depth.clone(),
            _ => None,
        };
        let image = match target {
            Some(target) if dimension == Dimension::D2 => Image::Target(target),
            Some(_) => {
                return Err(Diagnostic::error(
                    "bad-value",
                    format!("`{name}` is not read as a 2D texture, so it cannot be a buffer"),
                ));
            }
            None => Image::Texture(self.textures.get(channel, dimension)?),
        };
        Ok(Binding { image, sampler: channel.sampler })
    }

    /// Of each of a shader's textures that has a size.
    fn texture_sizes(
        &mut self,
        pass: usize,
        place: usize,
        view: &View,
    ) -> Result<Vec<(String, [u32; 2])>, Diagnostic> {
        let shader = &self.plan.passes[pass].shaders[place];
        let mut sizes = Vec::new();
        for (name, channel @ Channel { feed, .. }) in &shader.channels {
            let size = match *feed {
                Feed::Pass(read) | Feed::Depth(read) => self.size_of(read, view),
                Feed::File(_) => {
                    let [width, height, _] = self.textures.get(channel, dimension_of(shader, name))?.size();
                    [width, height]
                }
                Feed::Nothing | Feed::Absent(_) => continue,
            };
            sizes.push((name.clone(), size));
        }
        Ok(sizes)
    }

    fn uniforms(&mut self, pass: usize, place: usize, view: &View) -> Result<Vec<u32>, Diagnostic> {
        let sizes = self.texture_sizes(pass, place, view)?;
        let texture_size =
            |sampler: &str| sizes.iter().find(|(name, _)| name == sampler).map_or([0, 0], |&(_, size)| size);
        let shader = &self.plan.passes[pass].shaders[place];
        let orbit = self.facts.orbit.map(|own| view.orbit.unwrap_or(own));
        let camera = orbit.map_or(Camera::FLAT, |orbit| Camera::new(orbit, view.aspect()));
        let size = self.size_of(pass, view);
        let inputs = Inputs { view, size, camera, area: self.area(), texture_size: &texture_size };
        let numbers = |name: &str| {
            let settable =
                || shader.leaves().find(|(_, leaf)| leaf.name == name && Self::is_settable(shader, leaf));
            let measured =
                || texture_size(inputs::measured_sampler(name).unwrap_or(name)).map(f64::from).into();
            inputs.get(name).or_else(|| Some(self.numbers(settable()?.1))).unwrap_or_else(measured)
        };
        Ok(self.states[pass].programs[place].uniforms.fill(|key, words| {
            words.copy_from_slice(&match key {
                Key::Named(name, ty) => settings_to_words(ty, &numbers(name)),
                Key::Window => {
                    [size[0] as f32, size[1] as f32, 1.0 / view.supersample as f32].map(f32::to_bits).into()
                }
                Key::ClipToMesh => camera.clip_to_mesh().to_cols_array().map(f32::to_bits).into(),
            });
        }))
    }
}
