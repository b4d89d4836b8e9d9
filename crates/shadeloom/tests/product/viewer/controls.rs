//! The inspector, the timeline, the pointer, the debugger and the toolbar.

use eframe::egui::accesskit::Role;
use eframe::egui::{OutputCommand, PointerButton};
use egui_kittest::kittest::Queryable;

use super::{BLUE, Driver, GREEN, RED, painting};
use crate::support::Folder;

const PANEL: &str = "shader_type canvas_item;
/** How red it is. */
uniform float red_level : hint_range(0.0, 1.0) = 0.0;
uniform int side : hint_enum(\"Left\", \"Right\") = 0;
group_uniforms extras;
uniform bool is_blue = false;
uniform vec2 shift = vec2(0.0);
uniform vec3 tint : source_color = vec3(1.0);
uniform sampler2D mask : hint_default_white;
void fragment() {
    vec3 color = vec3(red_level, float(side) + shift.y, float(is_blue));
    COLOR = vec4(color * tint * texture(mask, UV).rgb, 1.0);
}";

const WAVES: &str = "shader_type spatial;
uniform float height : hint_range(0.0, 1.0) = 0.1;
void vertex() {
    VERTEX.y += height * sin(6.0 * VERTEX.x + TIME);
}
void fragment() {
    ALBEDO = vec3(UV, 0.5);
}";

fn panel() -> (Folder, Driver) {
    let folder = Folder::with(&[("panel.gdshader", PANEL)]);
    image::RgbaImage::from_pixel(1, 1, image::Rgba(BLUE)).save(folder.path("blue.png")).unwrap();
    let driver = Driver::open(&folder.path("panel.gdshader"), &[]);
    (folder, driver)
}

fn slide(driver: &mut Driver, name: &str, value: f64) {
    driver.0.get_by_role_and_label(Role::Slider, name).set_value_accesskit(value);
    driver.settle();
}

#[test]
fn each_kind_of_uniform_has_a_control_that_changes_the_picture() {
    let (_folder, mut driver) = panel();
    slide(&mut driver, "Red Level", 1.0);
    assert_eq!(driver.color(), Some(RED));
    driver.click("Reset Red Level");
    driver.choose("Side", "Right");
    assert_eq!(driver.color(), Some(GREEN));
    driver.set_number("Shift 1", -0.8);
    driver.click("Is Blue");
    assert_eq!(driver.color(), Some([0, 51, 255, 255]));
    driver.choose("Mask", "blue.png");
    assert_eq!(driver.color(), Some(BLUE));

    driver.click("Extras");
    driver.until("the group to close", |driver| !driver.shows("Is Blue"));
    driver.0.get_all_by_label("Red Level").next().unwrap().hover();
    driver.until("the tip", |driver| driver.shows("How red it is."));
}

#[test]
fn a_saved_material_and_a_saved_picture_give_the_picture_shown() {
    let (folder, mut driver) = panel();
    slide(&mut driver, "Red Level", 0.5);
    driver.click("Is Blue");
    driver.set_number("Shift 1", 0.25);
    for (button, name) in [("Save material…", "first.tres"), ("Save picture…", "shown.png")] {
        driver.click(button);
        driver.enter(folder.path(name).to_str().unwrap());
    }
    assert!(folder.read("first.tres").contains("shader_parameter/shift = Vector2(0, 0.25)"));
    assert_eq!(Some(folder.picture("shown.png")), driver.picture());
    assert_eq!(Some(folder.render(&["first.tres", "--size", "32x32"])), driver.picture());

    let mut driver = Driver::open(&folder.path("first.tres"), &[]);
    slide(&mut driver, "Red Level", 1.0);
    driver.choose("Mask", "blue.png");
    driver.click("Save material…");
    driver.click("Save");
    assert_eq!(driver.color(), Some(BLUE));
    assert_eq!(Some(folder.render(&["first_2.tres", "--size", "32x32"])), driver.picture());

    driver.click("Save picture…");
    driver.enter(folder.path("blue.png").to_str().unwrap());
    driver.click("Replace");
    assert!(driver.shows("it is one of the inputs"));
}

#[test]
fn every_switch_changes_the_picture_and_the_copied_command_draws_the_same() {
    let folder = Folder::with(&[("waves.gdshader", WAVES)]);
    let mut driver = Driver::open(&folder.path("waves.gdshader"), &[]);
    let changes: [&dyn Fn(&mut Driver); 11] = [
        &|driver| driver.choose("Mesh", "Torus"),
        &|driver| slide(driver, "Height", 0.3),
        &|driver| slide(driver, "Time", 1.5),
        &|driver| driver.click("Subdivide"),
        &|driver| driver.choose("Normals", "Exact"),
        &|driver| driver.drag(PointerButton::Primary, [10.0, 10.0], [20.0, 12.0]),
        &|driver| driver.drag(PointerButton::Secondary, [10.0, 10.0], [12.0, 12.0]),
        &|driver| {
            driver.0.hover_at(driver.place_of(16.0, 16.0));
            driver.0.event(eframe::egui::Event::Zoom(1.3));
            driver.settle();
        },
        &|driver| driver.click("Sun"),
        &|driver| driver.click("Wireframe"),
        &|driver| driver.click("Environment"),
    ];
    for (number, change) in changes.iter().enumerate() {
        let before = driver.picture();
        change(&mut driver);
        assert!(driver.picture() != before, "change {number} did nothing");
        driver.widget("Copy command").click();
        driver.0.step();
        let [OutputCommand::CopyText(command)] = &driver.0.output().platform_output.commands[..] else {
            panic!("nothing was copied");
        };
        let words: Vec<_> = command.split(' ').skip(2).map(|word| word.trim_matches('\'')).collect();
        assert!(Some(folder.render(&words)) == driver.picture(), "{command}");
    }
}

#[test]
fn a_surface_is_probed_with_its_exact_normals_and_the_picture_keeps_its_place() {
    let folder = Folder::with(&[("waves.gdshader", WAVES)]);
    let mut driver =
        Driver::open(&folder.path("waves.gdshader"), &["--normals", "exact", "--no-environment"]);
    let area = driver.widget("Picture").rect();
    driver.drag(PointerButton::Primary, [16.0, 16.0], [16.0, 16.0]);
    assert!(driver.shows("ALBEDO = ("));
    driver.click("Probe vertex");
    assert!(driver.shows("VERTEX.y = "));
    assert_eq!(driver.widget("Picture").rect(), area);
}

#[test]
fn time_plays_pauses_steps_and_rewinds_and_a_paused_viewer_rests() {
    let folder = Folder::new();
    let shader = "uniform float u_time;\n".to_owned() + &painting("step(u_time, 0.0), step(0.1, u_time), 0");
    let mut driver = Driver::open(&folder.write("a.frag", shader), &[]);
    assert_eq!(driver.color(), Some(RED));
    driver.widget("Play").click();
    driver.until_color(GREEN);
    driver.click("Pause");
    driver.click("Rewind");
    assert_eq!(driver.color(), Some(RED));
    driver.click("Next frame");
    assert_eq!(driver.color(), Some([0, 0, 0, 255]));
    driver.0.remove_cursor();
    driver.until("rest", |driver| {
        driver.0.output().viewport_output.values().all(|it| it.repaint_delay == std::time::Duration::MAX)
    });
}

#[test]
fn the_pointer_reaches_a_shader_that_reads_it() {
    let shader =
        "void mainImage(out vec4 color, vec2 at) { color = vec4(iMouse.xy, abs(iMouse.z), 255.0) / 255.0; }";
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("a.frag", shader), &[]);
    driver.drag(PointerButton::Primary, [5.0, 9.0], [20.0, 1.0]);
    assert_eq!(driver.color(), Some([20, 30, 5, 255]));
}

#[test]
fn a_click_lists_the_pixels_values_and_they_lead_to_a_nan() {
    let shader = "void main() {\n    float x = gl_FragCoord.x - 8.5;\n    float root = sqrt(x);\n    gl_FragColor = vec4(0.0, root, 0.0, 1.0);\n}";
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("a.frag", shader), &[]);
    driver.drag(PointerButton::Primary, [24.0, 3.0], [24.0, 3.0]);
    assert!(driver.shows("Pixel 24, 3") && driver.shows("root = 4.0"));

    driver.click("x = 16.0");
    let painted = folder.render(&["a.frag", "--size", "32x32", "--show", "x@2"]);
    assert!(driver.picture() == Some(painted));
    driver.click("Stop");
    assert_eq!(driver.color(), Some(GREEN));

    driver.click("Find NaNs");
    assert!(driver.shows("a.frag:3:"));
    driver.click("Probe it");
    assert!(driver.shows("root = NaN"));
}

#[test]
fn a_saved_material_holds_each_type_as_godot_writes_it() {
    let uniforms = [
        ("bool flag", "true", "flag"),
        ("bvec3 flags", "1,1,0", "flags == bvec3(true, true, false)"),
        ("int count", "-3", "count == -3"),
        ("uvec2 cell", "4,5", "cell == uvec2(4u, 5u)"),
        ("vec4 plane", "1,2,3,4", "plane == vec4(1, 2, 3, 4)"),
        ("vec4 tint : source_color", "#ff000000", "tint == vec4(1, 0, 0, 0)"),
        ("mat2 turn", "1,2,3,4", "turn[0] == vec2(1, 2) && turn[1].y == 4.0"),
        ("mat3 basis", "1,2,3,4,5,6,7,8,9", "basis[1] == vec3(4, 5, 6)"),
        ("mat4 lens", "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16", "lens[2] == vec4(9, 10, 11, 12)"),
        ("float weights[2]", "0.5,2", "weights[1] == 2.0"),
        ("vec2 points[2]", "1,2,3,4", "points[1] == vec2(3, 4)"),
        ("ivec2 cells[2]", "1,2,3,4", "cells[1] == ivec2(3, 4)"),
    ];
    let declarations: String =
        uniforms.iter().map(|(declared, ..)| format!("uniform {declared};\n")).collect();
    let holds = uniforms.map(|(.., test)| test).join(" && ");
    let shader = format!(
        "shader_type canvas_item;\n{declarations}void fragment() {{ COLOR = vec4(0, float({holds}), 0, 1); }}"
    );
    let settings = uniforms
        .map(|(declared, value, _)| format!("--set={}={value}", declared.split([' ', '[']).nth(1).unwrap()));
    let folder = Folder::with(&[("a.gdshader", &shader)]);
    let mut driver = Driver::open(&folder.path("a.gdshader"), &settings.each_ref().map(String::as_str));
    driver.click("Save material…");
    driver.enter(folder.path("a.tres").to_str().unwrap());
    assert_eq!(folder.render(&["a.tres", "--size", "2x2"])[(0, 0)].0, GREEN);
}
