//! The top bar: saving, copying, and the picture's size and device.

use std::path::{Path, PathBuf};

use eframe::egui::{self, Align, Button, Id, Key, Layout, Modal, RichText, TextEdit, Ui, Vec2};
use shadeloom_source::Result;

use super::wish::Wish;
use super::worker::Order;
use super::{Model, choice, file_name, material};
use crate::Device;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Export {
    Picture,
    Material,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Size {
    /// The input's own, or else the window's.
    Automatic,
    /// Divided by this each way.
    Window(u32),
    Fixed([u32; 2]),
}

struct Dialog {
    export: Export,
    path: String,
    failure: Option<String>,
}

pub struct Toolbar {
    size: Size,
    /// Offered in the list.
    sizes: Vec<[u32; 2]>,
    dialog: Option<Dialog>,
    /// What was last done.
    notice: String,
}

impl Toolbar {
    pub fn new(wish: &Wish) -> Self {
        let mut sizes = vec![[256, 256], [512, 512], [1280, 720], [1920, 1080]];
        sizes.extend(wish.view.size.filter(|size| !sizes.contains(size)));
        Self {
            size: wish.view.size.map_or(Size::Automatic, Size::Fixed),
            sizes,
            dialog: None,
            notice: String::new(),
        }
    }

    /// `room` is in the screen's pixels.
    pub fn choose_size(&self, model: &mut Model, room: Vec2) {
        model.wish.room = [room.x, room.y].map(|side| (side.round() as u32).max(1));
        model.wish.view.size = match self.size {
            Size::Automatic => None,
            Size::Window(divisor) => Some(model.wish.room.map(|side| side.div_ceil(divisor))),
            Size::Fixed(size) => Some(size),
        };
    }

    pub fn saved(&mut self, outcome: Result<PathBuf>) {
        match (outcome, &mut self.dialog) {
            (Ok(path), _) => (self.notice, self.dialog) = (format!("Saved {}", file_name(&path)), None),
            (Err(error), Some(dialog)) => dialog.failure = Some(error.diagnostics()[0].message().to_owned()),
            (Err(error), None) => error.diagnostics()[0].message().clone_into(&mut self.notice),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, model: &mut Model) {
        ui.add_space(3.0);
        ui.horizontal(|ui| {
            ui.add_enabled_ui(model.drawn.is_some(), |ui| self.actions(ui, model));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.lists(ui, model);
                ui.add(egui::Label::new(RichText::new(&self.notice).weak()).truncate());
            });
        });
        ui.add_space(1.0);
        self.dialog(ui, model);
    }

    fn actions(&mut self, ui: &mut Ui, model: &mut Model) {
        let input = &model.wish.scene.input;
        let stem = PathBuf::from(input.file_stem().unwrap_or_default());
        let dialog = |export, path| Some(Dialog { export, path, failure: None });
        if ui.button("Save picture…").clicked() {
            self.dialog = dialog(Export::Picture, unused_name(&stem, "png"));
            model.is_playing = false;
        }
        let can_save =
            model.loaded.as_ref().is_some_and(|loaded| material::is_possible(input, &loaded.facts));
        let save = ui.add_enabled(can_save, Button::new("Save material…"));
        if save
            .on_disabled_hover_text("For a Godot shader or material, or a scene with one shader file")
            .clicked()
        {
            self.dialog = dialog(Export::Material, unused_name(&input.with_file_name(stem), "tres"));
        }
        if let (Some(drawn), Some(loaded)) = (&model.drawn, &model.loaded) {
            let command = || model.wish.command(&drawn.view, &loaded.parameters);
            if ui.button("Copy command").on_hover_ui(|ui| _ = ui.monospace(command())).clicked() {
                ui.ctx().copy_text(command());
                self.notice = "Copied the render command".into();
            }
        }
    }

    fn lists(&mut self, ui: &mut Ui, model: &mut Model) {
        let devices = [(Device::Auto, "Best device"), (Device::Gpu, "GPU"), (Device::Cpu, "CPU")];
        let list = choice(ui, "Device", &mut model.wish.device, devices);
        if let Some(drawn) = &model.drawn {
            list.on_hover_text(&drawn.device);
        }
        let fitted = [
            (Size::Automatic, "Natural size"),
            (Size::Window(1), "Fill window"),
            (Size::Window(2), "Half detail"),
            (Size::Window(4), "Quarter detail"),
        ];
        let fixed = self
            .sizes
            .iter()
            .map(|&[width, height]| (Size::Fixed([width, height]), format!("{width} × {height}")));
        choice(
            ui,
            "Size",
            &mut self.size,
            fitted.map(|(size, label)| (size, label.to_owned())).into_iter().chain(fixed),
        );
    }

    fn dialog(&mut self, ui: &Ui, model: &mut Model) {
        let Some(dialog) = &mut self.dialog else { return };
        let modal = Modal::new(Id::unique("save")).show(ui.ctx(), |ui| dialog.show(ui, model));
        if modal.inner || modal.should_close() {
            self.dialog = None;
        }
    }
}

impl Dialog {
    /// Returns whether it was cancelled.
    fn show(&mut self, ui: &mut Ui, model: &mut Model) -> bool {
        ui.set_width(420.0);
        let (title, hint) = match self.export {
            Export::Picture => ("Save the picture", "A .png, .jpg, .webp or .exr file."),
            Export::Material => (
                "Save the values as a material",
                "A Godot .tres file. Of a scene's textures, it gets those that you chose here.",
            ),
        };
        ui.heading(title);
        ui.weak(hint);
        let field =
            ui.add(TextEdit::singleline(&mut self.path).hint_text("File name").desired_width(f32::INFINITY));
        let was_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        if let Some(failure) = &self.failure {
            ui.colored_label(ui.visuals().error_fg_color, failure);
        }
        let buttons = ui.horizontal(|ui| {
            // Replacing a file takes a click on a button that says so.
            let exists = Path::new(&self.path).exists();
            if ui.button(if exists { "Replace" } else { "Save" }).clicked() || (was_entered && !exists) {
                model.worker.send(Order::Save(self.export, self.path.clone().into()));
            }
            ui.button("Cancel").clicked()
        });
        buttons.inner
    }
}

fn unused_name(stem: &Path, ending: &str) -> String {
    let stem = stem.display();
    let mut names = (2..).map(|number| format!("{stem}_{number}.{ending}"));
    let is_free = |name: &String| !Path::new(name).exists();
    Some(format!("{stem}.{ending}")).filter(is_free).or_else(|| names.find(is_free)).unwrap_or_default()
}
