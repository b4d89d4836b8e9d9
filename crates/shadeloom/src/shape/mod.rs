//! The library's answers about the shape that a shader makes.

mod bake;
mod bounds;

pub use bake::{Bake, BakedFile};
pub use bounds::{Certainty, SurfaceBounds, cull_warnings};
pub use shadeloom_shape::bake::{MapKind, Precision};
pub use shadeloom_shape::derive::Language;
pub use shadeloom_shape::normals::NormalError;

use shadeloom_cpu::CpuRenderer;
use shadeloom_frame::{Draw, Frame, Image, Renderer};
use shadeloom_ir::{Detail, Op};
use shadeloom_scene::{Options, View};
use shadeloom_shape::normals::{Mode, NormalRewriter};
use shadeloom_source::{Result, with_deep_stack};

use crate::{Look, Picture, Session};

impl Session {
    /// How far the shader's normals are from the true ones of its displaced surface, over the pixels of
    /// `view`. `None` if no pixel shows a lit surface.
    pub fn normal_error(&self, view: &View) -> Result<Option<NormalError>> {
        let mut marked = self.with_marks()?;
        let view =
            View { size: view.size.map(|side| side / view.supersample.max(1)), supersample: 1, ..*view };
        with_deep_stack(|| {
            let mut cpu = CpuRenderer::new(None)?;
            let mut frame = marked.frame_on(&mut cpu, &view)?;
            NormalRewriter::default().apply(Mode::MeasureError, &mut frame, true)?;
            cpu.submit(&frame.steps, Some(&frame.picture))?;
            let mut error = None;
            cpu.receive(&mut |angles| {
                error = NormalError::of(Picture::from(angles).floats().as_chunks().0, view.size[0]);
                Ok(())
            })?;
            Ok(error)
        })
    }

    /// Source code for the value and partial derivatives of one of the shader's functions.
    pub fn derive(&self, function: &str, language: Language) -> Result<String> {
        let (facts, parameters) = (self.facts(), self.parameters());
        let modules: Vec<_> = facts.modules.iter().map(|module| &**module).collect();
        with_deep_stack(|| shadeloom_shape::derive::derive(&modules, function, language, &parameters))
    }

    /// The same input with marks in its programs. The preview lights do not change a shape, so they are off.
    fn with_marks(&self) -> Result<Self> {
        let detail = Detail { marks: true, traces: false };
        let options = Options {
            detail,
            no_sun: true,
            no_environment: true,
            live_parameters: false,
            ..self.options().clone()
        };
        let mut marked = Self::load_with_look(self.path(), options, Look::default())?;
        self.settings().iter().try_for_each(|(name, value)| marked.set_value(name, value.clone()))?;
        Ok(marked)
    }

    /// A frame whose vertex programs are ready to run on `cpu`. It is drawn only if they read its targets.
    fn frame_for_vertices(&mut self, cpu: &mut CpuRenderer, view: &View) -> Result<Frame> {
        let frame = self.frame_on(cpu, view)?;
        let reads_target = |draw: &Draw| {
            let values = draw.pipeline.vertex.iter().flat_map(|program| &program.values);
            values.into_iter().any(|value| matches!(&value.op, Op::Sample(sample) if matches!(draw.textures[sample.slot as usize].image, Image::Target(_))))
        };
        if frame.subjects().any(reads_target) {
            cpu.submit(&frame.steps, None)?;
        }
        Ok(frame)
    }
}
