//! Keeps a session in step with the user's wish and with the files.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::ColorImage;
use shadeloom_scene::{Mouse, Options, View};
use shadeloom_source::{Diagnostic, Error, Result};

use super::debugger::{Findings, Question};
use super::material;
use super::toolbar::Export;
use super::wish::Wish;
use super::worker::{Drawn, Loaded};
use crate::commands::arguments::ViewArguments;
use crate::output::{Outputs, save_still};
use crate::{Device, Picture, Session};

/// A file that fails to load may be half written, and gets this long to be finished.
const SLOW_SAVE: Duration = Duration::from_millis(40);

pub struct Studio {
    wish: Wish,
    /// The last version of the files that loaded.
    session: Option<Session>,
    /// Why the present version does not.
    load_error: Option<Error>,
    /// What the last load was tried with.
    options: Options,
    device: Option<Device>,
    /// The values that the session has been given.
    given: Vec<(String, String)>,
    /// The frame of a feedback shader that follows what its buffers hold. `None` goes by the time.
    next_frame: Option<u32>,
    last: Option<(Picture, View)>,
}

fn options_of(wish: &Wish) -> Options {
    Options { live_parameters: true, ..wish.scene.options() }
}

impl Studio {
    /// A fault with a line is left for the window to show, since a save can mend it.
    pub fn open(wish: Wish) -> Result<Self> {
        let options = options_of(&wish);
        let (session, load_error) = match wish.scene.load(options.clone(), wish.look.look()) {
            Ok(session) => {
                wish.view.view(&wish.scene, &session)?;
                (Some(session), None)
            }
            Err(error) if error.diagnostics().iter().any(|found| found.location().is_some()) => {
                (None, Some(error))
            }
            Err(error) => return Err(error),
        };
        let given = if session.is_some() { wish.scene.set.clone() } else { Vec::new() };
        Ok(Self { wish, session, load_error, options, device: None, given, next_frame: None, last: None })
    }

    pub fn input(&self) -> &Path {
        &self.wish.scene.input
    }

    pub fn is_broken(&self) -> bool {
        self.load_error.is_some()
    }

    pub fn loaded(&self) -> Option<Loaded> {
        self.session
            .as_ref()
            .map(|session| Loaded { facts: session.facts(), parameters: session.parameters() })
    }

    /// Gives a new picture if it can, and all that is wrong. After a broken save it draws the last good version.
    pub fn draw(&mut self, wish: Option<Wish>, was_saved: bool) -> (Option<Drawn>, Vec<Diagnostic>) {
        if let Some(wish) = wish {
            self.next_frame.take_if(|_| wish.jumps != self.wish.jumps);
            self.wish = wish;
        }
        if was_saved || options_of(&self.wish) != self.options {
            self.options = options_of(&self.wish);
            self.load_error = self.load().err();
            if was_saved && self.is_broken() {
                std::thread::sleep(SLOW_SAVE);
                self.load_error = self.load().err();
            }
        }
        let mut errors: Vec<_> = self.load_error.iter().cloned().collect();
        let mut drawn = None;
        if let Some(mut session) = self.session.take() {
            errors.extend(self.adjust(&mut session));
            drawn = self.render(&mut session).map_err(|error| errors.push(error)).ok();
            self.session = Some(session);
        }
        let mut diagnostics: Vec<_> = errors.iter().flat_map(Error::diagnostics).cloned().collect();
        diagnostics.dedup();
        (drawn, diagnostics)
    }

    fn load(&mut self) -> Result<()> {
        let options = self.options.clone();
        match &mut self.session {
            Some(session) => session.set_options(options)?,
            None => {
                self.session =
                    Some(Session::load_with_look(&self.wish.scene.input, options, self.wish.look.look())?)
            }
        }
        self.restart_feedback();
        Ok(())
    }

    /// Loading empties the buffers, and stepping back to the present could take minutes.
    fn restart_feedback(&mut self) {
        self.next_frame = self.next_frame.map(|_| 0);
    }

    /// Gives the session the wish's look, device and values. What fails leaves the rest to be done.
    fn adjust(&mut self, session: &mut Session) -> Vec<Error> {
        let mut outcomes = Vec::new();
        if *session.look() != self.wish.look.look() {
            outcomes.push(session.set_look(self.wish.look.look()));
            self.restart_feedback();
        }
        if self.device != Some(self.wish.device) {
            outcomes.push(
                session.use_device(self.wish.device, None).inspect(|()| self.device = Some(self.wish.device)),
            );
            self.restart_feedback();
        }
        let is_wanted = |name: &String| self.wish.scene.set.iter().any(|(wanted, _)| wanted == name);
        let unwanted: Vec<_> =
            session.settings().iter().map(|(name, _)| name.clone()).filter(|name| !is_wanted(name)).collect();
        for name in unwanted {
            outcomes.push(session.unset(&name));
            self.restart_feedback();
        }
        // A value that an edit has left with no place is kept, in case the edit is undone.
        let (held, wanted) = (session.settings(), &self.wish.scene.set);
        self.given.retain(|given| wanted.contains(given) && held.iter().any(|(name, _)| *name == given.0));
        for parameter in session.parameters() {
            let assignment = wanted.iter().rfind(|(name, _)| *name == parameter.name);
            if let Some(assignment) = assignment.filter(|assignment| !self.given.contains(assignment))
                && let Some(value) = self.wish.setting(&parameter)
            {
                outcomes.push(
                    session
                        .set_value(&parameter.name, value)
                        .inspect(|()| self.given.push(assignment.clone())),
                );
            }
        }
        outcomes.into_iter().filter_map(Result::err).collect()
    }

    fn view(&self, session: &Session) -> Result<View> {
        let (wish, facts) = (&self.wish, session.facts());
        let size = wish.view.size.or(facts.size).or(Some(wish.room));
        let mut scene = wish.scene.clone();
        // An edit may have made the picture flat since the camera was turned.
        scene.camera.take_if(|_| facts.orbit.is_none());
        let mut view = ViewArguments { size, ..wish.view.clone() }.view(&scene, session)?;
        if let Some(mouse) = wish.mouse {
            let was_down = self.last.as_ref().is_some_and(|(_, last)| last.mouse.is_down);
            view.mouse = Mouse { is_new_press: mouse.is_down && !was_down, ..mouse };
        }
        Ok(match self.next_frame {
            Some(frame) if facts.has_feedback => view.at(f64::from(frame) * view.frame_time),
            _ => view,
        })
    }

    fn render(&mut self, session: &mut Session) -> Result<Drawn> {
        let (view, started) = (self.view(session)?, Instant::now());
        let picture = session.render(&view)?;
        let took = started.elapsed();
        let image =
            ColorImage::from_rgba_unmultiplied(picture.size().map(|side| side as usize), &picture.rgba8());
        (self.last, self.next_frame) = (Some((picture, view)), Some(view.frame.saturating_add(1)));
        Ok(Drawn { image: Arc::new(image), view, took, device: session.renderer()?.describe() })
    }

    fn shown(&self) -> Result<(&Session, &Picture, &View)> {
        match (&self.session, &self.last) {
            (Some(session), Some((picture, view))) => Ok((session, picture, view)),
            _ => Err(Diagnostic::error("no-picture", "nothing has been drawn yet").into()),
        }
    }

    pub fn investigate(&self, question: Question) -> Findings {
        let shown = self.shown();
        match question {
            Question::Pixel(pixel) => {
                Findings::Runs(shown.and_then(|(session, _, view)| session.probe_pixel(view, pixel)))
            }
            Question::Vertex(vertex) => {
                Findings::Runs(shown.and_then(|(session, _, view)| session.probe_vertex(view, vertex)))
            }
            Question::Faults => Findings::Faults(shown.and_then(|(session, _, view)| session.find_nan(view))),
        }
    }

    pub fn save(&self, export: Export, path: &Path) -> Result<()> {
        let (session, picture, _) = self.shown()?;
        let outputs = Outputs::protecting(&session.facts().files);
        match export {
            Export::Picture => save_still(&outputs, path, picture),
            Export::Material => outputs.write(path, material::text(session, path)?.as_bytes()),
        }
    }
}
