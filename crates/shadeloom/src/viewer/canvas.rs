//! The picture, and what the pointer does on it.

use eframe::egui::{
    self, Align2, Color32, FontId, Key, PointerButton, Pos2, Rect, Response, Sense, Stroke, StrokeKind,
    TextureHandle, Ui, Vec2, pos2, vec2,
};
use shadeloom_scene::{Mouse, Orbit};

use super::worker::Drawn;
use super::{Model, shortcut};

const DEGREES_PER_POINT: f32 = 0.35;
const ZOOM_PER_SCROLLED_POINT: f32 = 0.003;
const STEEPEST_PITCH: f32 = 89.9;
const MOST_ZOOM: f32 = 256.0;
const CHECKER_POINTS: f32 = 12.0;

/// How a flat picture is magnified. A scene moves its camera instead.
pub struct Canvas {
    zoom: f32,
    pan: Vec2,
    checker: Option<TextureHandle>,
}

impl Default for Canvas {
    fn default() -> Self {
        Self { zoom: 1.0, pan: Vec2::ZERO, checker: None }
    }
}

/// Where the picture's pixels are on the screen.
#[derive(Clone, Copy)]
struct Placement {
    rect: Rect,
    pixels: Vec2,
}

impl Placement {
    /// In pixels from the top left.
    fn locate(self, point: Pos2) -> Vec2 {
        (point - self.rect.min) / self.rect.size() * self.pixels
    }

    fn pixel_at(self, point: Pos2) -> Option<[u32; 2]> {
        let at = self.locate(point);
        (at.min_elem() >= 0.0 && at.x < self.pixels.x && at.y < self.pixels.y)
            .then_some([at.x as u32, at.y as u32])
    }

    fn rect_of(self, [x, y]: [u32; 2]) -> Rect {
        let size = self.rect.size() / self.pixels;
        Rect::from_min_size(self.rect.min + vec2(x as f32, y as f32) * size, size)
    }
}

impl Canvas {
    /// Returns the pixel to probe, if one was clicked.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        model: &mut Model,
        texture: Option<&TextureHandle>,
        probed: Option<[u32; 2]>,
    ) -> Option<[u32; 2]> {
        let response = ui.allocate_rect(ui.max_rect(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Image, true, "Picture"));
        ui.painter().rect_filled(response.rect, 0.0, ui.visuals().extreme_bg_color);
        let texture = texture?;
        let mouse_use = MouseUse::of(model);
        if shortcut(ui, Key::F) {
            (self.zoom, self.pan, model.wish.scene.camera) = (1.0, Vec2::ZERO, None);
        }
        match current_orbit(model) {
            Some(orbit) => {
                let moved = steer(ui, &response, orbit);
                if moved != orbit {
                    model.wish.set_orbit(moved);
                }
            }
            None => self.magnify(ui, &response, mouse_use == MouseUse::None),
        }
        let pixels = texture.resolution_vec2();
        let size = pixels * (response.rect.size() / pixels).min_elem() * self.zoom;
        let placement =
            Placement { rect: Rect::from_center_size(response.rect.center() + self.pan, size), pixels };
        self.paint(ui, texture, placement, probed);
        if let Some((pixel, drawn)) =
            response.hover_pos().and_then(|at| placement.pixel_at(at)).zip(model.drawn.as_ref())
        {
            read_out(ui, response.rect, drawn, pixel);
        }
        if mouse_use != MouseUse::None {
            follow_pointer(ui, &response, placement, mouse_use, &mut model.wish.mouse);
        }
        let is_probing =
            response.secondary_clicked() || (response.clicked() && mouse_use != MouseUse::Buttons);
        response.interact_pointer_pos().filter(|_| is_probing).and_then(|at| placement.pixel_at(at))
    }

    fn magnify(&mut self, ui: &Ui, response: &Response, any_button_pans: bool) {
        if any_button_pans || !response.dragged_by(PointerButton::Primary) {
            self.pan += response.drag_delta();
        }
        if let Some(pointer) = response.hover_pos() {
            let zoom = (self.zoom * zooming(ui)).clamp(1.0, MOST_ZOOM);
            // The point under the pointer stays there.
            let from_centre = pointer - response.rect.center();
            self.pan = from_centre + (self.pan - from_centre) * (zoom / self.zoom);
            self.zoom = zoom;
        }
        let reach = 0.5 * (self.zoom - 1.0) * response.rect.size();
        self.pan = self.pan.clamp(-reach, reach);
    }

    fn paint(&mut self, ui: &Ui, texture: &TextureHandle, placement: Placement, probed: Option<[u32; 2]>) {
        let checker = self.checker.get_or_insert_with(|| {
            let squares = egui::ColorImage::from_gray([2, 2], &[90, 120, 120, 90]);
            ui.ctx().load_texture("checker", squares, egui::TextureOptions::NEAREST_REPEAT)
        });
        let (painter, rect) = (ui.painter(), placement.rect);
        let up_to = |corner: Vec2| Rect::from_min_size(Pos2::ZERO, corner);
        painter.image(checker.id(), rect, up_to(rect.size() / (2.0 * CHECKER_POINTS)), Color32::WHITE);
        painter.image(texture.id(), rect, up_to(Vec2::ONE), Color32::WHITE);
        if let Some(pixel) = probed {
            for (gap, color) in [(3.0, Color32::WHITE), (4.5, Color32::BLACK)] {
                painter.rect_stroke(
                    placement.rect_of(pixel).expand(gap),
                    1.0,
                    Stroke::new(1.5, color),
                    StrokeKind::Outside,
                );
            }
        }
    }
}

/// What the shader knows of the mouse.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MouseUse {
    None,
    /// `u_mouse` follows the pointer.
    Position,
    /// `iMouse` follows it while the button is down, so a click is the shader's.
    Buttons,
}

impl MouseUse {
    fn of(model: &Model) -> Self {
        let modules = || model.loaded.iter().flat_map(|loaded| &loaded.facts.modules);
        let names =
            |name: &str| modules().flat_map(|module| &module.globals).any(|global| &*global.name == name);
        match (names("iMouse"), names("u_mouse")) {
            (true, _) => Self::Buttons,
            (false, true) => Self::Position,
            (false, false) => Self::None,
        }
    }
}

fn follow_pointer(
    ui: &Ui,
    response: &Response,
    placement: Placement,
    used: MouseUse,
    mouse: &mut Option<Mouse>,
) {
    let from_bottom_left = |point| {
        let at = placement.locate(point);
        [at.x.floor(), (placement.pixels.y - at.y).floor()]
    };
    let (pointer, press) = ui.input(|input| {
        (input.pointer.latest_pos(), input.pointer.press_origin().filter(|_| input.pointer.primary_down()))
    });
    match (pointer, press.filter(|_| response.is_pointer_button_down_on())) {
        (Some(pointer), Some(press)) => {
            let (position, pressed_at) = (from_bottom_left(pointer), from_bottom_left(press));
            *mouse = Some(Mouse { position, pressed_at, is_down: true, is_new_press: false });
        }
        (Some(pointer), None) if used == MouseUse::Position && response.hovered() => {
            *mouse = Some(Mouse {
                position: from_bottom_left(pointer),
                is_down: false,
                ..mouse.unwrap_or_default()
            });
        }
        _ => mouse.iter_mut().for_each(|mouse| mouse.is_down = false),
    }
}

fn current_orbit(model: &Model) -> Option<Orbit> {
    let own = model.loaded.as_ref()?.facts.orbit?;
    model.wish.scene.camera.as_ref().and_then(|camera| camera.orbit(own)).or(Some(own))
}

/// By how much this frame's scrolling or pinching brings things nearer.
fn zooming(ui: &Ui) -> f32 {
    ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y * ZOOM_PER_SCROLLED_POINT).exp())
}

fn steer(ui: &Ui, response: &Response, mut orbit: Orbit) -> Orbit {
    let drag = response.drag_delta();
    if response.dragged_by(PointerButton::Secondary) || ui.input(|input| input.modifiers.shift) {
        let seen_height = 2.0 * orbit.distance * (0.5 * Orbit::FIELD_OF_VIEW).to_radians().tan();
        let across = glam::vec3(-drag.x, drag.y, 0.0) * seen_height / response.rect.height();
        orbit.target += orbit.camera_to_world().transform_vector3(across);
    } else if drag != Vec2::ZERO {
        orbit.yaw = (orbit.yaw - drag.x * DEGREES_PER_POINT) % 360.0;
        orbit.pitch = (orbit.pitch + drag.y * DEGREES_PER_POINT).clamp(-STEEPEST_PITCH, STEEPEST_PITCH);
    }
    if response.hovered() {
        orbit.distance = (orbit.distance / zooming(ui)).clamp(1e-3, 1e6);
    }
    orbit
}

/// The place and colour of the pixel under the pointer.
fn read_out(ui: &Ui, area: Rect, drawn: &Drawn, [x, y]: [u32; 2]) {
    let [r, g, b, a] = drawn.image[(x as usize, y as usize)].to_srgba_unmultiplied();
    let text = format!("{x}, {y}  #{r:02x}{g:02x}{b:02x}{a:02x}");
    let galley = ui.painter().layout_no_wrap(text, FontId::monospace(12.0), Color32::WHITE);
    let rect = Align2::LEFT_TOP.anchor_size(pos2(area.left() + 12.0, area.top() + 10.0), galley.size());
    ui.painter().rect_filled(rect.expand(4.0), 3.0, Color32::from_black_alpha(170));
    ui.painter().galley(rect.min, galley, Color32::WHITE);
}
