//! The bottom bar: playing, pausing and scrubbing, and what a frame costs.

use std::time::Duration;

use eframe::egui::{
    Align, Button, DragValue, Key, Layout, RichText, Shape, Slider, SliderClamping, Ui, vec2,
};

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

/// Part of an icon: where it starts and ends across the button, in points from the middle.
enum Stroke {
    Bar(f32),
    Arrow(f32, f32),
}

/// The built-in fonts have no such icons.
fn icon_button(ui: &mut Ui, name: &str, key: Key, icon: &[Stroke]) -> bool {
    let button = ui.add_sized([26.0, 20.0], Button::new("")).accessible_name(name);
    let color = ui.style().interact(&button).text_color();
    let at = |x, y| button.rect.center() + vec2(x, y);
    for stroke in icon {
        let corners = match *stroke {
            Stroke::Bar(x) => vec![at(x - 1.0, -5.0), at(x + 1.0, -5.0), at(x + 1.0, 5.0), at(x - 1.0, 5.0)],
            Stroke::Arrow(base, tip) => vec![at(base, -5.0), at(tip, 0.0), at(base, 5.0)],
        };
        ui.painter().add(Shape::convex_polygon(corners, color, (0.0, color)));
    }
    button.on_hover_text(format!("{name} ({})", key.name())).clicked()
        || (ui.is_enabled() && shortcut(ui, key))
}

fn buttons(ui: &mut Ui, model: &mut Model, time: &mut f64) {
    use Stroke::{Arrow, Bar};
    if icon_button(ui, "Rewind", Key::Home, &[Bar(-7.0), Arrow(0.0, -6.0), Arrow(7.0, 1.0)]) {
        *time = 0.0;
    }
    let back = icon_button(ui, "Previous frame", Key::ArrowLeft, &[Arrow(1.0, -5.0), Bar(4.0)]);
    model.is_playing ^= if model.is_playing {
        icon_button(ui, "Pause", Key::Space, &[Bar(-2.0), Bar(2.0)])
    } else {
        icon_button(ui, "Play", Key::Space, &[Arrow(-4.0, 5.0)])
    };
    if icon_button(ui, "Next frame", Key::ArrowRight, &[Bar(-4.0), Arrow(-1.0, 5.0)]) || back {
        let frame = (*time / frame_time(model)).round() + if back { -1.0 } else { 1.0 };
        (*time, model.is_playing) = (frame.max(0.0) * frame_time(model), false);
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
