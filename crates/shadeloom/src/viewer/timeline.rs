//! The bottom bar: playing, pausing and scrubbing, and what a frame costs.

use std::time::Duration;

use eframe::egui::{Align, Button, DragValue, Key, Layout, RichText, Slider, SliderClamping, Ui};

use super::{Model, shortcut};
use crate::commands::arguments::DEFAULT_FPS;

/// Work that takes longer than this is announced.
pub const PATIENCE: Duration = Duration::from_millis(400);
/// The slider spans this many seconds, or a doubling of it.
const SHORTEST_SPAN: f64 = 10.0;

#[derive(Default)]
pub struct Timeline {
    /// The interface's clock when the time last moved on by itself.
    last_tick: Option<f64>,
    doublings: i32,
}

impl Timeline {
    pub fn show(&mut self, ui: &mut Ui, model: &mut Model) {
        let facts = model.loaded.as_ref().map(|loaded| &loaded.facts);
        let has_feedback = facts.is_some_and(|facts| facts.has_feedback);
        let moves = has_feedback || facts.is_some_and(|facts| facts.is_animated);
        // A feedback shader's time is that of the frames it has drawn.
        let stepped = model.drawn.as_ref().filter(|_| has_feedback).map(|drawn| drawn.view.time);
        let mut time = stepped.unwrap_or(model.wish.view.time);
        let (shown, mut is_held) = (time, false);
        ui.add_space(3.0);
        ui.horizontal(|ui| {
            ui.add_enabled_ui(moves, |ui| buttons(ui, model, &mut time));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                status(ui, model);
                ui.add_enabled_ui(moves, |ui| is_held = self.scrubber(ui, &mut time));
            });
        });
        ui.add_space(1.0);
        if time != shown {
            (model.wish.view.time, model.wish.jumps) = (time, model.wish.jumps + 1);
        }
        // After a failed frame the next would fail too, and an endless loop is slow to.
        if moves && model.is_playing && !is_held && model.is_drawing {
            self.tick(ui, model);
        } else {
            self.last_tick = None;
        }
    }

    /// Returns whether it is being dragged or typed in.
    fn scrubber(&mut self, ui: &mut Ui, time: &mut f64) -> bool {
        let field = DragValue::new(time).speed(0.01).fixed_decimals(2).suffix(" s");
        let field = ui.add_sized([64.0, ui.spacing().interact_size.y], field).accessible_name("Seconds");
        ui.spacing_mut().slider_width = ui.available_width().max(20.0);
        let span = SHORTEST_SPAN * 2f64.powi(self.doublings);
        let slider = Slider::new(time, 0.0..=span)
            .clamping(SliderClamping::Never)
            .show_value(false)
            .trailing_fill(true);
        let slider = ui.add(slider).accessible_name("Time");
        if !slider.dragged() && (*time > span || *time == 0.0) {
            self.doublings = (*time / SHORTEST_SPAN).log2().ceil().max(0.0) as i32;
        }
        slider.is_pointer_button_down_on() || field.dragged() || field.has_focus()
    }

    /// Asks for the next frame once the last has come and its time is up.
    fn tick(&mut self, ui: &Ui, model: &mut Model) {
        let (now, frame_time) = (ui.input(|input| input.time), frame_time(model));
        let passed = now - *self.last_tick.get_or_insert(now);
        if model.worker.is_busy() {
            return;
        }
        // A little early is on time, or a display at the same rate would show every other frame.
        if passed >= 0.75 * frame_time {
            model.wish.view.time += passed;
            self.last_tick = Some(now);
        } else {
            ui.ctx().request_repaint_after_secs((frame_time - passed) as f32);
        }
    }
}

fn frame_time(model: &Model) -> f64 {
    model.wish.view.fps.unwrap_or(DEFAULT_FPS).recip()
}

fn buttons(ui: &mut Ui, model: &mut Model, time: &mut f64) {
    let pressed = |ui: &mut Ui, icon: &str, name: &str, key: Key| {
        let button = ui.add_sized([26.0, 20.0], Button::new(icon)).accessible_name(name);
        button.on_hover_text(format!("{name} ({})", key.name())).clicked()
            || (ui.is_enabled() && shortcut(ui, key))
    };
    if pressed(ui, "⏮", "Rewind", Key::Home) {
        *time = 0.0;
    }
    let (icon, name) = if model.is_playing { ("⏸", "Pause") } else { ("▶", "Play") };
    model.is_playing ^= pressed(ui, icon, name, Key::Space);
    for (icon, name, key, frames) in
        [("⏴", "Previous frame", Key::ArrowLeft, -1.0), ("⏵", "Next frame", Key::ArrowRight, 1.0)]
    {
        if pressed(ui, icon, name, key) {
            *time = ((*time / frame_time(model)).round() + frames).max(0.0) * frame_time(model);
            model.is_playing = false;
        }
    }
}

fn status(ui: &mut Ui, model: &Model) {
    let waited = model.worker.waited();
    let text = match &model.drawn {
        _ if waited >= PATIENCE => format!("working for {} s", waited.as_secs()),
        Some(drawn) => {
            let [width, height] = drawn.image.resolution();
            format!("{width}×{height} {:>6.1} ms", drawn.took.as_secs_f64() * 1e3)
        }
        None => String::new(),
    };
    if model.worker.is_busy() {
        ui.ctx().request_repaint_after(PATIENCE);
    }
    // A fixed width keeps the slider still.
    ui.label(RichText::new(format!("{text:>20}")).monospace())
        .on_hover_text("The picture's size, and the time it took to draw");
}
