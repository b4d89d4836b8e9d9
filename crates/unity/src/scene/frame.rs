//! The steps of one frame: depth and shadows, then the sky and the shader's passes.

use std::sync::Arc;

use shadeloom_frame::{Compare, Draw, Format, Frame, Pass, State, Step, Target};
use shadeloom_scene::{View, preview};
use shadeloom_source::Diagnostic;

use super::UnityScene;
use super::draw::{Drawable, Pipelines, Rendered, Work};
use crate::effects;
use crate::eye::Eye;
use crate::textures::{CAMERA_DEPTH, SHADOWS};

/// Behind the object when there is no sky.
const BACKGROUND: [f32; 4] = [0.192, 0.192, 0.192, 1.0];

/// A frame in the making.
#[derive(Default)]
struct Steps {
    list: Vec<Step>,
    rendered: Rendered,
}

impl UnityScene {
    pub(super) fn build_frame(&mut self, view: &View) -> Result<Frame, Diagnostic> {
        let pipelines = match self.pipelines.take() {
            Some(pipelines) => pipelines,
            None => self.compile()?,
        };
        let frame = self.frame_with(&pipelines, view);
        self.pipelines = Some(pipelines);
        frame
    }

    fn frame_with(&mut self, pipelines: &Pipelines, view: &View) -> Result<Frame, Diagnostic> {
        let eye = if self.is_effect {
            Eye::screen(*view)
        } else {
            Eye::camera(view.orbit.unwrap_or(self.orbit()), *view)
        };
        let mut steps = Steps::default();
        self.add_depth_passes(pipelines, &eye, &mut steps)?;
        let picture = self.target("picture", view.size, self.options.picture_format);
        let color = if pipelines.needs_buffer {
            self.target("buffer", view.size, Format::Rgba16Float)
        } else {
            picture.clone()
        };
        self.add_color_passes(pipelines, &eye, &color, &mut steps)?;
        if pipelines.needs_buffer {
            steps.list.push(Step::Pass(Pass::single(
                "resolve",
                &picture,
                preview::resolve(&color, self.options.transparent),
            )));
        }
        Ok(Frame { steps: steps.list, picture })
    }

    /// The same target as in the last frame, if that still fits.
    fn target(&mut self, name: &str, size: [u32; 2], format: Format) -> Target {
        let target = self.targets.entry(name.to_owned()).or_insert_with(|| Target::new(size, format));
        if (target.shape().size, target.shape().format) != (size, format) {
            *target = Target::new(size, format);
        }
        target.clone()
    }

    /// Draws one of the textures that programs read by name.
    fn render_texture(&mut self, name: &str, size: [u32; 2], format: Format, draw: Draw, steps: &mut Steps) {
        let target = self.target(&format!("texture {name}"), size, format);
        steps.list.push(Step::Pass(Pass::single("texture", &target, draw)));
        steps.rendered.insert(name.to_owned(), target);
    }

    /// As in Unity, the shadow caster also makes the camera's depth, and shadows are found from that.
    fn add_depth_passes(
        &mut self,
        pipelines: &Pipelines,
        camera: &Eye,
        steps: &mut Steps,
    ) -> Result<(), Diagnostic> {
        let (needs_shadows, needs_depth) =
            (self.has_shadows() && pipelines.reads(SHADOWS), pipelines.reads(CAMERA_DEPTH));
        let Some(caster) = pipelines.caster.as_ref().filter(|_| needs_shadows || needs_depth) else {
            return Ok(());
        };
        let (depth, size) = (self.draw_depth("camera depth", caster, camera, steps)?, camera.frame.size);
        if needs_depth {
            self.render_texture(CAMERA_DEPTH, size, Format::R32Float, effects::flip(&depth), steps);
        }
        if needs_shadows {
            let sun = Eye::sun(self.bounds, camera.frame);
            let map = self.draw_depth("shadow map", caster, &sun, steps)?;
            self.render_texture(
                SHADOWS,
                size,
                Format::Rgba8,
                effects::collect_shadows(camera, &depth, &sun, &map),
                steps,
            );
        }
        Ok(())
    }

    fn draw_depth(
        &mut self,
        label: &'static str,
        caster: &Drawable,
        eye: &Eye,
        steps: &mut Steps,
    ) -> Result<Target, Diagnostic> {
        let target = self.target(label, eye.frame.size, Format::Depth);
        let mut draws = self.draws(caster, eye, &Rendered::default())?;
        for Draw { state, .. } in &mut draws {
            let State { front, cull, .. } = *state;
            *state =
                State { front, cull, depth_test: Compare::LessEqual, depth_write: true, ..State::default() };
        }
        steps.list.push(Step::Pass(Pass {
            label,
            depth: Some((&target).into()),
            clear_depth: Some(1.0),
            draws,
            ..Pass::default()
        }));
        Ok(target)
    }

    fn add_color_passes(
        &mut self,
        pipelines: &Pipelines,
        eye: &Eye,
        color: &Target,
        steps: &mut Steps,
    ) -> Result<(), Diagnostic> {
        let depth = self.target(
            "depth",
            eye.frame.size,
            if pipelines.uses_stencil { Format::DepthStencil } else { Format::Depth },
        );
        let blank = Pass {
            label: "forward",
            color: Some(color.into()),
            depth: Some((&depth).into()),
            ..Pass::default()
        };
        let mut pass = Pass { clear_color: Some(self.background()), clear_depth: Some(1.0), ..blank.clone() };
        if self.world.has_sky && !self.is_effect && !self.options.transparent {
            pass.draws.push(effects::sky(eye));
        }
        for step in &pipelines.steps {
            match step {
                Work::Draw(drawable) => {
                    let subject = drawable.is_users.then(|| Arc::clone(&self.subject));
                    let draws = self.draws(drawable, eye, &steps.rendered)?.into_iter();
                    pass.draws.extend(draws.map(|draw| Draw {
                        subject: subject.clone(),
                        state: preview::on_ground(draw.state, self.options.transparent),
                        ..draw
                    }));
                }
                // A named texture is grabbed once a frame.
                Work::Grab(name) if name != "_GrabTexture" && steps.rendered.contains_key(name) => {}
                Work::Grab(name) => {
                    steps.list.push(Step::Pass(std::mem::replace(&mut pass, blank.clone())));
                    self.render_texture(
                        name,
                        eye.frame.size,
                        Format::Rgba16Float,
                        effects::flip(color),
                        steps,
                    );
                }
            }
        }
        steps.list.push(Step::Pass(pass));
        Ok(())
    }

    fn background(&self) -> [f32; 4] {
        match (self.options.transparent, self.is_effect) {
            (true, _) => [0.0; 4],
            (false, true) => [0.0, 0.0, 0.0, 1.0],
            (false, false) => BACKGROUND,
        }
    }
}
