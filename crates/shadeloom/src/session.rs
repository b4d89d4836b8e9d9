use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use shadeloom_frame::{self as frame, Frame, Pass, Renderer, Step, TEXTURE_SIDE, TEXTURE_TEXELS};
use shadeloom_ir::Detail;
use shadeloom_probe::{Shown, Viewer};
use shadeloom_scene::{Facts, Options, Parameter, Scene, Setting, View};
use shadeloom_source::{Diagnostic, Limit, Result, with_deep_stack};

use crate::engine::Engine;
use crate::look::Restyler;
use crate::{Device, Look, Picture};

const FEEDBACK_FRAMES: Limit =
    Limit::new("frames of a feedback shader stepped to reach one picture", 216_000);

/// A loaded shader, material or scene, with the values set on it and the device that draws it.
pub struct Session {
    path: PathBuf,
    options: Options,
    look: Look,
    settings: Vec<(String, Setting)>,
    scene: Box<dyn Scene>,
    /// The number of the last frame that `scene` has given, if any.
    last_frame: Option<u32>,
    restyler: Restyler,
    /// For [`Look::show`], with what it found in the last picture.
    shown: Option<(Viewer, Shown)>,
    /// Opened on first use.
    renderer: Option<Box<dyn Renderer>>,
}

impl Session {
    /// Reads and checks a `.gdshader`, `.tres`, `.tscn`, `.frag`, `.fs`, `.glsl` or `.shader` file, or a
    /// Shadertoy's folder or `.json` export.
    pub fn load(path: impl AsRef<Path>, options: Options) -> Result<Self> {
        Self::load_with_look(path, options, Look::default())
    }

    /// As [`load`](Self::load) followed by [`set_look`](Self::set_look), without reading the files twice.
    pub fn load_with_look(path: impl AsRef<Path>, options: Options, look: Look) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let scene = load_scene(&path, &options, &look)?;
        let (settings, restyler) = (Vec::new(), Restyler::default());
        Ok(Self {
            path,
            options,
            look,
            settings,
            scene,
            last_frame: None,
            restyler,
            shown: None,
            renderer: None,
        })
    }

    /// Reads the files again. Values that were set stay, where they still fit. On failure nothing changes.
    pub fn reload(&mut self) -> Result<()> {
        self.reload_with(self.options.clone(), self.look.clone())
    }

    /// As [`reload`](Self::reload), with other options.
    pub fn set_options(&mut self, options: Options) -> Result<()> {
        self.reload_with(options, self.look.clone())
    }

    pub fn set_look(&mut self, look: Look) -> Result<()> {
        if look.detail() != self.look.detail() {
            return self.reload_with(self.options.clone(), look);
        }
        self.look = look;
        Ok(())
    }

    fn reload_with(&mut self, options: Options, look: Look) -> Result<()> {
        let earlier = std::mem::replace(&mut self.scene, load_scene(&self.path, &options, &look)?);
        self.scene.succeed(earlier);
        (self.options, self.look, self.last_frame, self.restyler) =
            (options, look, None, Restyler::default());
        for (name, value) in std::mem::take(&mut self.settings) {
            // The edit may have removed the parameter or changed its type.
            _ = self.set_value(&name, value);
        }
        Ok(())
    }

    /// Chooses where to draw. Without this call it is [`Device::Auto`], on every core.
    pub fn use_device(&mut self, device: Device, threads: Option<usize>) -> Result<()> {
        self.use_renderer(device.open(threads)?)
    }

    pub(crate) fn use_renderer(&mut self, renderer: Box<dyn Renderer>) -> Result<()> {
        // The scene may count on pixels that the old renderer held.
        if self.last_frame.is_some() {
            self.reload()?;
        }
        self.scene.forget_frames();
        self.renderer = Some(renderer);
        Ok(())
    }

    pub(crate) fn renderer(&mut self) -> Result<&mut dyn Renderer> {
        let renderer = self.take_renderer()?;
        Ok(&mut **self.renderer.insert(renderer))
    }

    fn take_renderer(&mut self) -> Result<Box<dyn Renderer>> {
        self.renderer.take().map_or_else(|| Device::Auto.open(None), Ok)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn look(&self) -> &Look {
        &self.look
    }

    pub fn facts(&self) -> Facts {
        let mut facts = self.scene.facts();
        let set_images = self
            .settings
            .iter()
            .filter_map(|(_, value)| if let Setting::Image(path) = value { Some(path) } else { None });
        for file in [&self.path].into_iter().chain(&self.options.images).chain(set_images) {
            if !facts.files.contains(file) {
                facts.files.push(file.clone());
            }
        }
        facts.notes.extend(self.shown().map(|shown| Diagnostic::note("range", shown.to_string())));
        facts
    }

    /// The range of the variable in the last picture, if that was painted for [`Look::show`].
    pub fn shown(&self) -> Option<&Shown> {
        self.shown.as_ref().map(|(_, shown)| shown)
    }

    /// Everything that can be set, with its current value.
    pub fn parameters(&self) -> Vec<Parameter> {
        self.scene.parameters()
    }

    /// The values set so far.
    pub fn settings(&self) -> &[(String, Setting)] {
        &self.settings
    }

    /// Sets a parameter from text: numbers such as `1,0.5`, `true`, `#rrggbb`, an enum's label, or an
    /// image's path.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let value = self.parameter(name)?.parse(value)?;
        self.set_value(name, value)
    }

    pub fn set_value(&mut self, name: &str, value: Setting) -> Result<()> {
        let value = self.parameter(name)?.accept(value)?;
        with_deep_stack(|| self.scene.set(name, &value))?;
        self.settings.retain(|(known, _)| known != name);
        self.settings.push((name.to_owned(), value));
        Ok(())
    }

    /// Gives a parameter back the value that the files give it.
    pub fn unset(&mut self, name: &str) -> Result<()> {
        self.settings.retain(|(known, _)| known != name);
        self.reload()
    }

    fn parameter(&self, name: &str) -> Result<Parameter> {
        let parameters = self.parameters();
        if let Some(found) = parameters.iter().find(|parameter| parameter.name == name) {
            return Ok(found.clone());
        }
        let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let listing =
            if names.is_empty() { "it has none".into() } else { format!("it has {}", names.join(", ")) };
        let message = format!("{} has no parameter named `{name}`", self.path.display());
        Err(Diagnostic::error("unknown-parameter", message).with_help(listing).suggesting(name, names).into())
    }

    /// Draws one picture. A feedback shader is first stepped up to `view.frame`.
    pub fn render(&mut self, view: &View) -> Result<Picture> {
        let mut picture = None;
        self.render_each([*view], |lent| {
            picture = Some(lent.into());
            Ok(())
        })?;
        Ok(picture.expect("a view gives a picture"))
    }

    /// Draws a picture for each view, and lends each to `take`. On a GPU the next ones are drawn meanwhile.
    pub fn render_each(
        &mut self,
        views: impl IntoIterator<Item = View> + Send,
        mut take: impl FnMut(frame::Picture<'_>) -> Result<()> + Send,
    ) -> Result<()> {
        let mut renderer = self.take_renderer()?;
        // The supersampling of each queued picture.
        let mut queued = VecDeque::new();
        // Showing a variable reads its values back, which cannot overtake queued pictures.
        let queue_length = if self.look.show.is_some() { 1 } else { renderer.queue_length() };
        let outcome = with_deep_stack(|| {
            let mut views = views.into_iter().fuse();
            loop {
                while queued.len() < queue_length
                    && let Some(view) = views.next()
                {
                    let frame = self.frame_on(&mut *renderer, &view)?;
                    renderer.submit(&frame.steps, Some(&frame.picture))?;
                    queued.push_back(view.supersample);
                }
                match queued.pop_front() {
                    None => return Ok(()),
                    Some(1) => renderer.receive(&mut take)?,
                    Some(factor) => {
                        renderer.receive(&mut |large| take(Picture::reduced(large, factor).lend()))?
                    }
                }
            }
        });
        if outcome.is_err() {
            self.scene.forget_frames();
        }
        // After a fault, the pictures behind it must not come out of the next call.
        queued.iter().for_each(|_| _ = renderer.receive(&mut |_| Ok(())));
        self.renderer = Some(renderer);
        outcome
    }

    /// The work for `view`, for the caller to run on `renderer`, which has by then run any earlier
    /// frames that it depends on.
    pub(crate) fn frame_on(&mut self, renderer: &mut dyn Renderer, view: &View) -> Result<Frame> {
        check_size(view)?;
        if self.scene.facts().has_feedback {
            if self.last_frame.is_some_and(|last| last >= view.frame) {
                self.reload()?;
            }
            let first = self.last_frame.map_or(0, |last| last + 1);
            FEEDBACK_FRAMES.check(view.frame - first)?;
            for frame in first..view.frame {
                let time = (view.time - f64::from(view.frame - frame) * view.frame_time).max(0.0);
                let Frame { mut steps, picture } = self.scene.frame(&View { frame, time, ..*view })?;
                // No later frame reads a picture, only the buffers behind it.
                steps.pop_if(|step| matches!(step, Step::Pass(Pass { color: Some(to), .. }) if to.target.id() == picture.id()));
                renderer.submit(&steps, None)?;
            }
        }
        self.last_frame = Some(view.frame);
        let mut frame = self.scene.frame(view)?;
        self.restyler.apply(&self.look, &mut frame, self.options.transparent)?;
        let earlier = self.shown.take().map(|(viewer, _)| viewer);
        let Some(variable) = self.look.show.as_deref().map(str::parse).transpose()? else { return Ok(frame) };
        let mut viewer =
            earlier.filter(|viewer| *viewer.variable() == variable).unwrap_or_else(|| Viewer::new(variable));
        let (frame, shown) = viewer.show(renderer, frame)?;
        self.shown = Some((viewer, shown));
        Ok(frame)
    }
}

fn load_scene(path: &Path, options: &Options, look: &Look) -> Result<Box<dyn Scene>> {
    let (asked, needed) = (options.detail, look.detail());
    let detail = Detail { traces: asked.traces || needed.traces, marks: asked.marks || needed.marks };
    with_deep_stack(|| Engine::of_file(path)?.load(path, &Options { detail, ..options.clone() }))
}

fn check_size(view: &View) -> Result<(), Diagnostic> {
    let [width, height] = view.size;
    if view.supersample == 0
        || view.size.iter().any(|&side| side == 0 || !side.is_multiple_of(view.supersample))
    {
        let message =
            format!("cannot draw {width}x{height} pixels with a supersampling of {}", view.supersample);
        return Err(Diagnostic::error("bad-size", message));
    }
    TEXTURE_SIDE.check(width.max(height))?;
    TEXTURE_TEXELS.check(u64::from(width) * u64::from(height))
}
