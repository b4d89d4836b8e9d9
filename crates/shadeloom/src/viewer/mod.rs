//! The live window.
//!
//! The interface edits a [`Wish`], which is the arguments of a `render` command. A worker thread owns
//! the [`Session`](crate::Session), makes it match the latest wish and sends pictures back, so nothing
//! that a shader does can hold the window up.

mod canvas;
mod debugger;
mod inspector;
mod material;
mod parameters;
mod problems;
mod studio;
mod timeline;
mod toolbar;
mod watch;
mod wish;
mod worker;

use std::sync::Arc;

use eframe::egui::{self, CentralPanel, ColorImage, Panel, ScrollArea, TextureHandle, Ui};
use shadeloom_source::{Diagnostic, Result};

use canvas::Canvas;
use debugger::Debugger;
use inspector::Inspector;
use studio::Studio;
use timeline::Timeline;
use toolbar::Toolbar;
use wish::Wish;
use worker::{Answer, Drawn, Loaded, Order, Worker};

pub use crate::commands::view::ViewCommand;

/// Single pixels stay sharp when the picture is enlarged.
const PICTURE_FILTER: egui::TextureOptions =
    egui::TextureOptions { magnification: egui::TextureFilter::Nearest, ..egui::TextureOptions::LINEAR };

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tab {
    Inspector,
    Debugger,
}

/// What the panels share.
struct Model {
    wish: Wish,
    /// The last version of the files that loaded.
    loaded: Option<Loaded>,
    /// The last good picture.
    drawn: Option<Drawn>,
    errors: Vec<Diagnostic>,
    /// Whether the last attempt gave a picture, as the last good version does after a broken save.
    is_drawing: bool,
    is_playing: bool,
    tab: Tab,
    worker: Worker,
}

impl Model {
    fn has_camera(&self) -> bool {
        self.loaded.as_ref().is_some_and(|loaded| loaded.facts.orbit.is_some())
    }
}

pub struct Viewer {
    model: Model,
    sent: Option<Wish>,
    texture: Option<TextureHandle>,
    toolbar: Toolbar,
    timeline: Timeline,
    inspector: Inspector,
    debugger: Debugger,
    canvas: Canvas,
}

impl Viewer {
    /// Fails for what no edit can mend, such as a missing input or an unknown `--set` name.
    pub fn new(command: &ViewCommand, context: &egui::Context) -> Result<Self> {
        set_style(context);
        let wish = Wish::of(command);
        let studio = Studio::open(wish.clone())?;
        let loaded = studio.loaded();
        let worker = Worker::start(studio, command.device.timings, context.clone())?;
        let (is_playing, tab) = (!command.paused, Tab::Inspector);
        Ok(Self {
            toolbar: Toolbar::new(&wish),
            model: Model {
                wish,
                loaded,
                drawn: None,
                errors: Vec::new(),
                is_drawing: false,
                is_playing,
                tab,
                worker,
            },
            sent: None,
            texture: None,
            timeline: Timeline::default(),
            inspector: Inspector::default(),
            debugger: Debugger::default(),
            canvas: Canvas::default(),
        })
    }

    /// The last good picture.
    pub fn picture(&self) -> Option<&Arc<ColorImage>> {
        self.model.drawn.as_ref().map(|drawn| &drawn.image)
    }

    /// Whether something that was asked for has still to be done.
    pub fn is_busy(&self) -> bool {
        self.sent.as_ref() != Some(&self.model.wish) || self.model.worker.is_busy()
    }

    pub fn show(&mut self, ui: &mut Ui) {
        self.take_answers(ui.ctx());
        let model = &mut self.model;
        Panel::top("toolbar").show(ui, |ui| self.toolbar.show(ui, model));
        Panel::bottom("timeline").show(ui, |ui| self.timeline.show(ui, model));
        Panel::right("side").default_size(330.0).size_range(260.0..=900.0).show(ui, |ui| {
            ui.add_space(4.0);
            ui.horizontal(|ui| {
                ui.selectable_value(&mut model.tab, Tab::Inspector, "Inspector");
                ui.selectable_value(&mut model.tab, Tab::Debugger, "Debugger");
            });
            ui.separator();
            match model.tab {
                Tab::Inspector => {
                    _ = ScrollArea::vertical()
                        .auto_shrink(false)
                        .show(ui, |ui| self.inspector.show(ui, model))
                }
                Tab::Debugger => self.debugger.show(ui, model),
            }
        });
        CentralPanel::no_frame().show(ui, |ui| {
            let area = ui.max_rect();
            self.toolbar.choose_size(model, area.size() * ui.pixels_per_point());
            if let Some(pixel) = self.canvas.show(ui, model, self.texture.as_ref(), self.debugger.pixel()) {
                self.debugger.probe_pixel(model, pixel);
            }
            problems::show(ui, model, area);
        });
        if self.sent.as_ref() != Some(&model.wish) {
            model.worker.send(Order::Draw(Box::new(model.wish.clone())));
            self.sent = Some(model.wish.clone());
            ui.ctx().request_repaint_after(timeline::PATIENCE);
        }
        self.debugger.ask(ui, model);
    }

    fn take_answers(&mut self, context: &egui::Context) {
        while let Some(answer) = self.model.worker.answer() {
            match answer {
                Answer::Loaded(loaded) => self.model.loaded = Some(loaded),
                Answer::Drawn(drawn) => {
                    match &mut self.texture {
                        Some(texture) => texture.set(drawn.image.clone(), PICTURE_FILTER),
                        None => {
                            self.texture =
                                Some(context.load_texture("picture", drawn.image.clone(), PICTURE_FILTER))
                        }
                    }
                    self.model.drawn = Some(drawn);
                    self.debugger.picture_changed();
                }
                Answer::Outcome { errors, is_drawing } => {
                    (self.model.errors, self.model.is_drawing) = (errors, is_drawing)
                }
                Answer::Found(findings) => self.debugger.take(findings),
                Answer::Saved(outcome) => self.toolbar.saved(outcome),
            }
        }
    }
}

impl eframe::App for Viewer {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}

/// Dark whatever the desktop is, so that the picture is the brightest thing in the window.
fn set_style(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(180);
        style.visuals.error_fg_color = egui::Color32::from_rgb(255, 120, 110);
    });
}

/// Whether `key` was pressed while no field was being typed in.
fn shortcut(ui: &Ui, key: egui::Key) -> bool {
    !ui.ctx().egui_wants_keyboard_input()
        && ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, key))
}

/// A drop-down list of labelled values.
fn choice<T: PartialEq, Label: AsRef<str>>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    options: impl IntoIterator<Item = (T, Label)>,
) -> egui::Response {
    let options: Vec<_> = options.into_iter().collect();
    let chosen = options.iter().find(|option| option.0 == *value).map_or("Other", |option| option.1.as_ref());
    let list =
        egui::ComboBox::from_id_salt(name).selected_text(chosen.to_owned()).truncate().show_ui(ui, |ui| {
            for (option, label) in options {
                ui.selectable_value(value, option, label.as_ref());
            }
        });
    list.response.accessible_name(name)
}

/// The last part of a path.
fn file_name(path: &std::path::Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
