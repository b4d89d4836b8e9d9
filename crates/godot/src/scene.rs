//! A loaded input: its 3D world, and its canvas over that.

use std::any::Any;
use std::path::Path;

use rustc_hash::FxHashSet;
use shadeloom_frame::{Frame, Target};
use shadeloom_scene::{Facts, Options, Parameter, Scene, Setting, View};
use shadeloom_source::{Diagnostic, Result};

use crate::canvas::Canvas;
use crate::context::Context;
use crate::input::{self, Input};
use crate::material::MaterialId;
use crate::omissions;
use crate::spatial::Spatial;

pub struct GodotScene {
    context: Context,
    spatial: Option<Spatial>,
    canvas: Canvas,
    size: Option<[u32; 2]>,
    bare: Option<MaterialId>,
    /// Seconds after which `TIME` starts again.
    rollover: f64,
    picture: Option<Target>,
}

impl GodotScene {
    pub fn load(path: &Path, options: &Options) -> Result<Self> {
        let mut context = Context::new(path, options)?;
        let Input { root, size, bare } = input::read(path, &mut context)?;
        omissions::report(&root, &mut context)?;
        let camera = options.camera.as_deref().and_then(|name| root.find(name).ok());
        let camera_2d =
            camera.filter(|camera| &*camera.class == "Camera2D").map(|camera| camera.path.clone());
        context.options.camera.take_if(|_| camera_2d.is_some());

        let spatial = Spatial::load(&root, &mut context)?;
        if let (None, Some(name)) = (&spatial, &context.options.camera) {
            let message = format!("`{name}` is a {}, not a camera", root.find(name)?.class);
            return Err(Diagnostic::error("unknown-node", message).into());
        }
        let canvas = Canvas::load(root, camera_2d, &mut context)?;
        let rollover =
            context.files.project().settings.float("rendering/limits/time/time_rollover_secs", 3600.0)?;
        Ok(Self { context, spatial, canvas, size, bare, rollover: rollover.max(1.0).into(), picture: None })
    }
}

impl Scene for GodotScene {
    fn parameters(&self) -> Vec<Parameter> {
        let mut names = FxHashSet::default();
        let all = self.context.materials.iter().flat_map(|material| material.parameters());
        all.filter(|parameter| names.insert(parameter.name.clone())).collect()
    }

    fn set(&mut self, name: &str, value: &Setting) -> Result<()> {
        self.context
            .materials
            .iter_mut()
            .try_for_each(|material| material.set(name, value, &self.context.files))
    }

    fn frame(&mut self, view: &View) -> Result<Frame> {
        let view = View { time: view.time % self.rollover, ..*view };
        self.picture.take_if(|picture| picture.shape().size != view.size);
        let picture = self
            .picture
            .get_or_insert_with(|| Target::new(view.size, self.context.options.picture_format))
            .clone();
        let mut steps = match &mut self.spatial {
            Some(spatial) => spatial.steps(&self.context, &view, &picture)?,
            None => Vec::new(),
        };
        steps.extend(self.canvas.steps(&mut self.context, &view, &picture, self.spatial.is_some())?);
        Ok(Frame { steps, picture })
    }

    fn forget_frames(&mut self) {
        self.spatial.iter_mut().for_each(Spatial::forget_frames);
    }

    fn succeed(&mut self, earlier: Box<dyn Scene>) {
        let earlier = (earlier as Box<dyn Any>).downcast::<Self>().ok().and_then(|earlier| earlier.spatial);
        if let Some((spatial, earlier)) = self.spatial.as_mut().zip(earlier) {
            spatial.succeed(earlier);
        }
    }

    fn facts(&self) -> Facts {
        let unbound = self.bare.into_iter().flat_map(|id| self.context[id].unbound_samplers()).map(|name| {
            Diagnostic::note(
                "unbound-texture",
                format!("`{name}` has no texture, so it reads as one flat colour"),
            )
            .with_help(format!("give it one with --set {name}=FILE"))
        });
        Facts {
            files: self.context.files.paths(),
            modules: self.context.modules.clone(),
            notes: self.context.notes.iter().cloned().chain(unbound).collect(),
            has_feedback: false,
            is_animated: self.context.materials.iter().any(|material| material.shader().uses("TIME")),
            size: self.size,
            orbit: self.spatial.as_ref().and_then(Spatial::orbit),
        }
    }
}
