//! Errors and notes, laid over the picture so that their coming and going does not resize it.

use eframe::egui::{Align2, Area, Frame, Id, Label, Rect, RichText, ScrollArea, Stroke, Ui, vec2};
use shadeloom_source::Diagnostic;

use super::Model;

const MARGIN: f32 = 10.0;
const MOST_SHOWN: usize = 50;

pub fn show(ui: &Ui, model: &Model, picture_area: Rect) {
    let notes = model.loaded.as_ref().map_or(&[][..], |loaded| &loaded.facts.notes);
    if model.errors.is_empty() && notes.is_empty() {
        return;
    }
    let area = Area::new(Id::unique("problems")).constrain_to(picture_area).fade_in(false);
    area.anchor(Align2::LEFT_BOTTOM, vec2(MARGIN, -MARGIN)).show(ui.ctx(), |ui| {
        let mut frame = Frame::popup(ui.style());
        if !model.errors.is_empty() {
            frame = frame.stroke(Stroke::new(1.0, ui.visuals().error_fg_color));
        }
        frame.show(ui, |ui| {
            let most = vec2(picture_area.width() - 4.0 * MARGIN, 0.45 * picture_area.height());
            ui.set_max_size(most);
            let list = ScrollArea::both().max_height(most.y).min_scrolled_height(most.y);
            list.show(ui, |ui| {
                if model.errors.is_empty() { list_notes(ui, notes) } else { list_errors(ui, model) }
            });
        });
    });
}

fn list_notes(ui: &mut Ui, notes: &[Diagnostic]) {
    for note in notes.iter().take(MOST_SHOWN) {
        ui.add(Label::new(note.message()).extend()).on_hover_ui(|ui| _ = ui.monospace(note.to_string()));
    }
}

fn list_errors(ui: &mut Ui, model: &Model) {
    if model.drawn.is_some() {
        ui.weak("Showing the last good picture");
    }
    model.errors.iter().take(MOST_SHOWN).for_each(|error| diagnostic(ui, error));
}

/// As the terminal shows it, with the first line in colour.
pub fn diagnostic(ui: &mut Ui, diagnostic: &Diagnostic) {
    let text = diagnostic.to_string();
    let (title, rest) = text.split_once('\n').unwrap_or((&text, ""));
    ui.add(Label::new(RichText::new(title).color(ui.visuals().error_fg_color)).wrap());
    if !rest.is_empty() {
        ui.add(Label::new(RichText::new(rest).monospace()).extend());
    }
}
