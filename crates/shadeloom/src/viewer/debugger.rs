//! The side panel that says why a pixel is what it is.

use eframe::egui::{
    Align, Button, Color32, DragValue, Key, Label, Layout, RichText, ScrollArea, Sense, TextEdit, Ui, vec2,
};
use shadeloom_probe::{Assignment, Fault, Number, Run};
use shadeloom_source::{Error, Result};

use super::worker::Order;
use super::{Model, Tab, file_name, problems};

const LONGEST_LINE: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    Pixel([u32; 2]),
    Vertex(u32),
    Faults,
}

pub enum Findings {
    Runs(Result<Vec<Run>>),
    Faults(Result<Vec<Fault>>),
}

/// A line of the listing. All are equally tall, so that only those in sight need be laid out.
enum Row {
    Heading(String),
    Source(Assignment),
    Value(Assignment),
}

#[derive(Default)]
pub struct Debugger {
    question: Option<Question>,
    /// Whether the question has to be put, for the first time or about a new picture.
    is_stale: bool,
    findings: Option<Findings>,
    rows: Vec<Row>,
    typed_variable: String,
    vertex: u32,
}

impl Debugger {
    pub fn pixel(&self) -> Option<[u32; 2]> {
        if let Some(Question::Pixel(pixel)) = self.question { Some(pixel) } else { None }
    }

    pub fn probe_pixel(&mut self, model: &mut Model, pixel: [u32; 2]) {
        self.pose(model, Question::Pixel(pixel));
    }

    /// The answer is about one picture, so time stops.
    fn pose(&mut self, model: &mut Model, question: Question) {
        (self.question, self.is_stale) = (Some(question), true);
        (model.is_playing, model.tab) = (false, Tab::Debugger);
    }

    pub fn picture_changed(&mut self) {
        self.is_stale = true;
    }

    /// Puts the question once the picture has come to rest, so that it never holds up a drag.
    pub fn ask(&mut self, ui: &Ui, model: &mut Model) {
        let is_at_rest = !model.is_playing && !model.worker.is_busy() && ui.ctx().dragged_id().is_none();
        if let Some(question) =
            self.question.filter(|_| self.is_stale && is_at_rest && model.tab == Tab::Debugger)
        {
            model.worker.send(Order::Ask(question));
            self.is_stale = false;
        }
    }

    pub fn take(&mut self, findings: Findings) {
        self.rows = if let Findings::Runs(Ok(runs)) = &findings {
            runs.iter().rev().flat_map(rows).collect()
        } else {
            Vec::new()
        };
        self.findings = Some(findings);
    }

    pub fn show(&mut self, ui: &mut Ui, model: &mut Model) {
        self.variable_field(ui, model);
        ui.horizontal(|ui| {
            if ui
                .button("Find NaNs")
                .on_hover_text("Finds where NaNs, infinities and unset values start")
                .clicked()
            {
                self.pose(model, Question::Faults);
            }
            if model.has_camera() {
                let is_asked = ui.button("Probe vertex").clicked();
                if ui.add(DragValue::new(&mut self.vertex)).accessible_name("Vertex").changed() || is_asked {
                    self.pose(model, Question::Vertex(self.vertex));
                }
            }
        });
        ui.separator();
        let Some(question) = self.question else {
            ui.weak("Click a pixel to see every value that went into it. If the shader reads the mouse button, right-click.");
            return;
        };
        self.title(ui, model, question);
        let mut next_question = None;
        match &self.findings {
            Some(Findings::Runs(Err(error)) | Findings::Faults(Err(error))) => list_errors(ui, error),
            Some(Findings::Runs(Ok(runs))) if runs.is_empty() => {
                _ = ui.weak("No shader of yours draws here.")
            }
            Some(Findings::Runs(Ok(_))) => list_rows(ui, &self.rows, model),
            Some(Findings::Faults(Ok(faults))) if faults.is_empty() => {
                _ = ui.weak("None reaches the picture.")
            }
            Some(Findings::Faults(Ok(faults))) => next_question = list_faults(ui, faults),
            None => {}
        }
        next_question.into_iter().for_each(|question| self.pose(model, question));
    }

    fn variable_field(&mut self, ui: &mut Ui, model: &mut Model) {
        let shown = &mut model.wish.look.show;
        ui.horizontal(|ui| {
            ui.label("Paint");
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let is_stopped = ui.add_enabled(shown.is_some(), Button::new("Stop")).clicked();
                let field =
                    TextEdit::singleline(&mut self.typed_variable).hint_text("variable or variable@line");
                let field = ui.add_sized(ui.available_size(), field).accessible_name("Variable to paint");
                if field.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape)) {
                    *shown = Some(self.typed_variable.trim().to_owned()).filter(|name| !name.is_empty());
                }
                shown.take_if(|_| is_stopped);
                if !field.has_focus() {
                    self.typed_variable = shown.clone().unwrap_or_default();
                }
            });
        });
    }

    fn title(&mut self, ui: &mut Ui, model: &Model, question: Question) {
        ui.horizontal(|ui| {
            ui.strong(match question {
                Question::Pixel([x, y]) => format!("Pixel {x}, {y}"),
                Question::Vertex(vertex) => format!("Vertex {vertex}"),
                Question::Faults => "NaNs and infinities".into(),
            });
            if let Some(Findings::Runs(Ok(runs))) = &self.findings
                && ui.small_button("Copy").on_hover_text("As annotated source").clicked()
            {
                ui.ctx().copy_text(runs.iter().map(Run::to_string).collect::<Vec<_>>().join("\n"));
            }
            if ui.small_button("Close").clicked() {
                (self.question, self.findings) = (None, None);
            }
            if model.is_playing {
                ui.weak("pause to update");
            }
        });
    }
}

fn rows(run: &Run) -> Vec<Row> {
    let fate = if run.discarded { " (discarded)" } else { "" };
    let mut rows = vec![Row::Heading(format!("{}{fate}", run.subject))];
    for (place, input) in run.inputs.iter().enumerate() {
        if !run.inputs[..place]
            .iter()
            .any(|earlier| (&earlier.name, &earlier.value) == (&input.name, &input.value))
        {
            rows.push(Row::Value(input.clone()));
        }
    }
    let mut previous: Option<&Assignment> = None;
    for assignment in &run.assignments {
        let is_same_function = previous.is_some_and(|previous| previous.function == assignment.function);
        if !is_same_function {
            rows.push(Row::Heading(format!(
                "{}() in {}",
                assignment.function,
                file_name(assignment.location.path())
            )));
        }
        if !is_same_function
            || previous.is_some_and(|previous| previous.location.line() != assignment.location.line())
        {
            rows.push(Row::Source(assignment.clone()));
        }
        rows.push(Row::Value(assignment.clone()));
        previous = Some(assignment);
    }
    rows
}

fn list_rows(ui: &mut Ui, rows: &[Row], model: &mut Model) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let height = ui.spacing().interact_size.y;
    ScrollArea::both().auto_shrink(false).show_rows(ui, height, rows.len(), |ui, seen| {
        for row in &rows[seen] {
            ui.horizontal(|ui| match row {
                Row::Heading(text) => _ = ui.strong(text),
                Row::Source(Assignment { location, .. }) => {
                    let (source, line) = (location.source(), location.line());
                    let text: String =
                        source.text()[source.line_range(line)].trim().chars().take(LONGEST_LINE).collect();
                    ui.label(RichText::new(format!("{line:>4} {text}")).monospace().weak());
                }
                Row::Value(assignment) => value_row(ui, assignment, model),
            });
        }
    });
}

fn value_row(ui: &mut Ui, assignment: &Assignment, model: &mut Model) {
    let float = |number: &Number| if let Number::Float(value) = *number { Some(value) } else { None };
    let floats: Vec<f32> = assignment.value.iter().filter_map(float).collect();
    let (swatch, _) = ui.allocate_exact_size(vec2(28.0, 12.0), Sense::hover());
    if let [r, g, b] | [r, g, b, _] = floats[..] {
        let [r, g, b] = [r, g, b].map(|part| (part * 255.0).round() as u8);
        ui.painter().rect_filled(swatch.with_min_x(swatch.right() - 12.0), 2.0, Color32::from_rgb(r, g, b));
    }
    let is_faulty =
        floats.iter().any(|value| !value.is_finite()) || assignment.value.contains(&Number::Unset);
    let color = if is_faulty { ui.visuals().error_fg_color } else { ui.visuals().strong_text_color() };
    let label =
        Label::new(RichText::new(assignment.to_string()).monospace().color(color)).sense(Sense::click());
    if ui
        .add(label.selectable(false))
        .on_hover_text(format!("{}; click to paint it", assignment.type_name))
        .clicked()
    {
        let line = if assignment.function.is_empty() {
            String::new()
        } else {
            format!("@{}", assignment.location.line())
        };
        model.wish.look.show = Some(format!("{}{line}", assignment.name));
    }
}

fn list_errors(ui: &mut Ui, error: &Error) {
    ScrollArea::both()
        .show(ui, |ui| error.diagnostics().iter().for_each(|found| problems::diagnostic(ui, found)));
}

/// Returns the place to probe, if one was picked.
fn list_faults(ui: &mut Ui, faults: &[Fault]) -> Option<Question> {
    let mut picked = None;
    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        for fault in faults {
            problems::diagnostic(ui, &fault.diagnostic());
            let example = fault.pixel.map(Question::Pixel).or(fault.vertex.map(Question::Vertex));
            if example.is_some() && ui.button("Probe it").clicked() {
                picked = example;
            }
            ui.separator();
        }
    });
    picked
}
