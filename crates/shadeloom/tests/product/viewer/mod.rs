//! The viewer, driven through its real widgets.

mod controls;
mod reloading;
#[cfg(target_os = "linux")]
mod window;

use std::path::Path;
use std::time::Duration;

use clap::Parser;
use eframe::egui::{self, Event, Modifiers, PointerButton, Pos2, Vec2};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, Node};
use image::RgbaImage;
use shadeloom::viewer::{ViewCommand, Viewer};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// Only a failing test waits this long.
fn wait_for(what: &str, mut is_done: impl FnMut() -> bool) {
    for _ in 0..12_000 {
        if is_done() {
            return;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    panic!("gave up waiting for {what}");
}

fn painting(color: &str) -> String {
    format!("void main() {{\n    gl_FragColor = vec4({color}, 1.0);\n}}\n")
}

/// A paused viewer of 32 by 32 pixels, on the CPU.
struct Driver(Harness<'static, Option<Viewer>>);

impl Driver {
    fn open(input: &Path, more: &[&str]) -> Self {
        let words = ["view", input.to_str().unwrap(), "--device", "cpu", "--paused", "--size", "32x32"];
        let command = ViewCommand::parse_from(words.iter().chain(more));
        let show = move |ui: &mut egui::Ui, viewer: &mut Option<Viewer>| {
            viewer.get_or_insert_with(|| Viewer::new(&command, ui.ctx()).unwrap()).show(ui);
        };
        let mut driver =
            Self(Harness::builder().with_size([1000.0, 800.0]).with_step_dt(0.02).build_ui_state(show, None));
        driver.settle();
        driver
    }

    fn viewer(&self) -> &Viewer {
        self.0.state().as_ref().unwrap()
    }

    fn until(&mut self, what: &str, is_done: impl Fn(&Self) -> bool) {
        wait_for(what, || {
            self.0.step();
            is_done(self)
        });
    }

    /// Runs until everything asked for has been shown.
    fn settle(&mut self) {
        for _ in 0..3 {
            self.until("the worker", |driver| !driver.viewer().is_busy());
        }
    }

    fn picture(&self) -> Option<RgbaImage> {
        let image = self.viewer().picture()?;
        let bytes = image.pixels().iter().flat_map(|color| color.to_srgba_unmultiplied()).collect();
        RgbaImage::from_raw(image.width() as u32, image.height() as u32, bytes)
    }

    fn color(&self) -> Option<[u8; 4]> {
        self.picture().map(|picture| picture[(16, 16)].0)
    }

    fn until_color(&mut self, color: [u8; 4]) {
        self.until(&format!("{color:?}"), |driver| driver.color() == Some(color));
    }

    fn shows(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    /// The last widget with this name, since a row's label comes before its control.
    fn widget<'a>(&'a self, name: &'a str) -> Node<'a> {
        self.0.get_all_by_label(name).last().unwrap()
    }

    fn click(&mut self, name: &str) {
        self.widget(name).click();
        self.settle();
    }

    fn choose(&mut self, list: &str, option: &str) {
        self.click(list);
        self.click(option);
    }

    /// Replaces the text of the field that has the keyboard.
    fn enter(&mut self, text: &str) {
        self.0.key_press_modifiers(Modifiers::COMMAND, egui::Key::A);
        self.0.event(Event::Text(text.into()));
        self.0.key_press(egui::Key::Enter);
        self.settle();
    }

    fn set_number(&mut self, name: &str, value: f64) {
        self.widget(name).set_value_accesskit(value);
        self.settle();
    }

    /// The place on the screen of the centre of one of the picture's pixels.
    fn place_of(&self, x: f32, y: f32) -> Pos2 {
        let area = self.widget("Picture").rect();
        area.center() + Vec2::new(x - 15.5, y - 15.5) * area.size().min_elem() / 32.0
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.0.hover_at(pos);
        self.0.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
        self.0.step();
    }

    /// A click, if the two pixels are the same.
    fn drag(&mut self, button: PointerButton, from: [f32; 2], to: [f32; 2]) {
        self.button(self.place_of(from[0], from[1]), button, true);
        self.button(self.place_of(to[0], to[1]), button, false);
        self.settle();
    }
}
