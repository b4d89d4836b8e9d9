//! One row of the inspector, with the control that suits the parameter.

use std::path::{Path, PathBuf};

use eframe::egui::{
    Align, Button, Color32, DragValue, Key, Label, Layout, PopupCloseBehavior, Response, RichText,
    ScrollArea, Slider, SliderClamping, TextEdit, Ui, color_picker, containers::menu, ecolor::Hsva, vec2,
};
use shadeloom_lang::tree::Scalar;
use shadeloom_scene::{Parameter, ParameterKind, Setting};

use super::wish::Wish;
use super::{choice, file_name};
use crate::engine::ending;

const LABEL_SHARE: f32 = 0.36;
const RESET_WIDTH: f32 = 18.0;
const NUMBER_WIDTH: f32 = 52.0;
/// Longer arrays would bury the panel; `--set` still reaches them.
const MOST_NUMBERS: usize = 256;
const IMAGE_ENDINGS: [&str; 9] = ["png", "jpg", "jpeg", "webp", "bmp", "tga", "exr", "hdr", "svg"];

/// `wave_height` and `_WaveHeight` both give "Wave Height", as in the engines' editors.
pub fn title(name: &str) -> String {
    let mut title = String::new();
    let mut previous = '_';
    for letter in name.chars() {
        let starts_word = matches!(previous, '_' | ' ') || (previous.is_lowercase() && letter.is_uppercase());
        match letter {
            '_' | ' ' => {}
            _ if starts_word => title.extend([' '].into_iter().chain(letter.to_uppercase())),
            _ => title.push(letter),
        }
        previous = letter;
    }
    title.trim_start().to_owned()
}

/// A label, and controls in a column beside it. Gives the label's response.
pub fn row(ui: &mut Ui, label: impl Into<RichText>, controls: impl FnOnce(&mut Ui)) -> Response {
    let (width, height) = (ui.available_width(), ui.spacing().interact_size.y);
    let column = |ui: &mut Ui, width: f32, fill: Box<dyn FnOnce(&mut Ui) + '_>| {
        ui.allocate_ui_with_layout(vec2(width, height), Layout::left_to_right(Align::Center), |ui| {
            ui.set_width(width);
            ui.spacing_mut().combo_width = width - RESET_WIDTH - ui.spacing().item_spacing.x;
            fill(ui);
        })
    };
    let label = Label::new(label.into()).truncate().show_tooltip_when_elided(false);
    ui.horizontal_top(|ui| {
        let name = column(ui, width * LABEL_SHARE, Box::new(|ui| _ = ui.add(label.selectable(false))));
        column(ui, ui.available_width(), Box::new(controls));
        name.response
    })
    .inner
}

pub fn edit(ui: &mut Ui, parameter: &Parameter, wish: &mut Wish) {
    let set = wish.setting(parameter);
    let before = set.as_ref().unwrap_or(&parameter.value);
    let (mut value, mut is_reset, name) = (before.clone(), false, title(&parameter.name));
    let label = if set.is_some() { RichText::new(&name).strong() } else { RichText::new(&name) };
    let label = ui.push_id(&parameter.name, |ui| {
        row(ui, label, |ui| {
            let width = ui.spacing().combo_width;
            ui.vertical(|ui| {
                ui.set_width(width);
                control(ui, parameter, &name, &mut value, &wish.scene.input);
            });
            if set.is_some() {
                let reset = ui
                    .add(Button::new(RichText::new("↺").monospace().size(16.0)).frame(false))
                    .accessible_name(format!("Reset {name}"));
                is_reset = reset.on_hover_text("Back to the file's value").clicked();
            }
        })
    });
    label.inner.on_hover_ui(|ui| {
        ui.monospace(format!("{} {}", parameter.type_name, parameter.name));
        parameter.documentation.iter().for_each(|text| _ = ui.label(text));
    });
    if is_reset {
        wish.unset(&parameter.name);
    } else if value != *before {
        wish.set(&parameter.name, &value);
    }
}

fn control(ui: &mut Ui, parameter: &Parameter, name: &str, value: &mut Setting, input: &Path) {
    match (&parameter.kind, value) {
        (ParameterKind::Texture(_), value) => texture(ui, name, value, input),
        (kind, Setting::Color(parts)) => {
            color(ui, name, parts, *kind != ParameterKind::Color { has_alpha: false })
        }
        (&ParameterKind::Range { scalar, min, max, step }, Setting::Numbers(numbers)) => {
            ui.spacing_mut().slider_width = ui.available_width() - NUMBER_WIDTH - ui.spacing().item_spacing.x;
            ui.spacing_mut().interact_size.x = NUMBER_WIDTH;
            // The file may hold a value outside the range, as in the engine.
            let slider =
                Slider::new(&mut numbers[0], min..=max).clamping(SliderClamping::Edits).trailing_fill(true);
            let slider = match (scalar, step.filter(|&step| step > 0.0)) {
                (Scalar::Float, step) => slider.step_by(step.unwrap_or(0.0)).max_decimals(4),
                (_, step) => slider.step_by(step.unwrap_or(1.0).round().max(1.0)).fixed_decimals(0),
            };
            ui.add(slider).accessible_name(name);
        }
        (ParameterKind::Choice(labels), Setting::Numbers(numbers)) => {
            choice(ui, name, &mut numbers[0], labels.iter().map(|(label, value)| (f64::from(*value), label)));
        }
        (&ParameterKind::Numbers { scalar, count: ..=MOST_NUMBERS }, Setting::Numbers(numbers)) => {
            grid(ui, name, scalar, numbers, &parameter.type_name);
        }
        _ => _ = ui.weak(&parameter.type_name),
    }
}

/// A line for each vector, or for each column of a matrix.
fn grid(ui: &mut Ui, name: &str, scalar: Scalar, numbers: &mut [f64], type_name: &str) {
    let element = type_name.split('[').next().unwrap_or_default();
    let across =
        element.chars().rev().find_map(|letter| letter.to_digit(5)).map_or(4, |digit| digit.max(1) as usize);
    let (across, is_alone) = (across.min(numbers.len()).max(1), numbers.len() == 1);
    ui.spacing_mut().item_spacing.x = 3.0;
    let size = vec2((ui.available_width() + 3.0) / across as f32 - 3.0, ui.spacing().interact_size.y);
    ui.spacing_mut().interact_size.x = size.x;
    for (line, numbers) in numbers.chunks_mut(across).enumerate() {
        ui.horizontal(|ui| {
            for (place, number) in numbers.iter_mut().enumerate() {
                let response = match scalar {
                    Scalar::Bool => {
                        let mut is_on = *number != 0.0;
                        let toggle = ui.checkbox(&mut is_on, "");
                        *number = is_on.into();
                        toggle
                    }
                    _ => ui.add_sized(size, field(scalar, number)),
                };
                response.accessible_name(if is_alone {
                    name.to_owned()
                } else {
                    format!("{name} {}", line * across + place)
                });
            }
        });
    }
}

fn field(scalar: Scalar, number: &mut f64) -> DragValue<'_> {
    let (speed, range) = match scalar {
        Scalar::Float => (0.005 * number.abs().max(1.0), f32::MIN.into()..=f32::MAX.into()),
        Scalar::Int => (0.1, i32::MIN.into()..=i32::MAX.into()),
        Scalar::Uint | Scalar::Bool => (0.1, 0.0..=f64::from(u32::MAX)),
    };
    let field = DragValue::new(number).speed(speed).range(range).clamp_existing_to_range(false);
    if scalar == Scalar::Float {
        field.custom_formatter(|number, _| format!("{:?}", number as f32))
    } else {
        field.max_decimals(0)
    }
}

/// The picker works in 8 bits, so the value is written back only when it is used.
fn color(ui: &mut Ui, name: &str, parts: &mut [f32; 4], has_alpha: bool) {
    let [r, g, b, a] = parts.map(|part| (part * 255.0).round() as u8);
    let mut picked = Hsva::from_srgb([r, g, b]);
    picked.a = parts[3];
    // Grey has no hue, so the picker's own is kept for as long as it gives this colour.
    let kept = ui.data(|data| data.get_temp::<Hsva>(ui.scope_id()));
    let mut picked = kept.filter(|kept| kept.to_srgb() == [r, g, b] && kept.a == parts[3]).unwrap_or(picked);
    ui.spacing_mut().interact_size.x = ui.available_width();
    let alpha = if has_alpha { color_picker::Alpha::OnlyBlend } else { color_picker::Alpha::Opaque };
    let button = color_picker::color_edit_button_hsva(ui, &mut picked, alpha).accessible_name(name);
    if button.on_hover_text(Color32::from_rgba_unmultiplied(r, g, b, a).to_hex()).changed() {
        let [r, g, b] = picked.to_srgb().map(|level| f32::from(level) / 255.0);
        *parts = [r, g, b, picked.a];
        let id = ui.scope_id();
        ui.data_mut(|data| data.insert_temp(id, picked));
    }
}

fn texture(ui: &mut Ui, name: &str, value: &mut Setting, input: &Path) {
    let shown = if let Setting::Image(path) = value { file_name(path) } else { "Default".to_owned() };
    let button = Button::new(shown).truncate().min_size(vec2(ui.available_width(), 0.0));
    let stays_open = menu::MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let (button, list) =
        menu::MenuButton::from_button(button).config(stays_open).ui(ui, |ui| choose_image(ui, input));
    let button = button.accessible_name(name).on_hover_text("Choose an image, or drop one here");
    let dropped = ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
    if let Some(path) = list.and_then(|list| list.inner).or(dropped.filter(|_| button.contains_pointer())) {
        *value = Setting::Image(path);
    }
}

/// A small file browser, which starts in the input's folder.
fn choose_image(ui: &mut Ui, input: &Path) -> Option<PathBuf> {
    let (id, start) = (ui.scope_id().with("place"), input.parent().unwrap_or(Path::new("")));
    let mut place: String = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| start.display().to_string());
    let field = ui.add(TextEdit::singleline(&mut place).hint_text("Folder or file"));
    let folder = PathBuf::from(&place);
    let was_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    let mut chosen = (was_entered && folder.is_file()).then(|| folder.clone());
    ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
        for (is_image, name) in listing(&folder) {
            if ui.button(if is_image { name.clone() } else { format!("{name}/") }).clicked() {
                if is_image {
                    chosen = Some(folder.join(name));
                } else {
                    place = folder.join(name).display().to_string();
                }
            }
        }
    });
    ui.data_mut(|data| data.insert_temp(id, place));
    chosen.inspect(|_| ui.close())
}

/// The names of the folders in `folder`, then of its images, each with whether it is an image.
fn listing(folder: &Path) -> Vec<(bool, String)> {
    let paths =
        Path::new(".").join(folder).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let wanted = paths.filter(|path| IMAGE_ENDINGS.contains(&&*ending(path)) || path.is_dir());
    let mut entries: Vec<_> = wanted.map(|path| (!path.is_dir(), file_name(&path))).collect();
    entries.retain(|(_, name)| !name.starts_with('.'));
    entries.push((false, "..".into()));
    entries.sort();
    entries
}
