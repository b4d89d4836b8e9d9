//! What happens when files are saved.

use super::{BLUE, Driver, GREEN, RED, painting};
use crate::support::Folder;

#[test]
fn a_broken_save_keeps_the_picture_and_shows_the_error_until_it_is_mended() {
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("a.frag", painting("1, 0, 0")), &[]);
    assert_eq!(driver.color(), Some(RED));

    folder.write("a.frag", painting("0, 1, nothing"));
    driver.until("the error", |driver| driver.shows("a.frag:2:"));
    assert_eq!(driver.color(), Some(RED));

    std::fs::rename(folder.write("a.frag.new", painting("0, 1, 0")), folder.path("a.frag")).unwrap();
    driver.until_color(GREEN);
    assert!(!driver.shows("a.frag:2:"));

    folder.write("a.frag", painting("0, 0, 1"));
    driver.until_color(BLUE);
}

#[test]
fn includes_and_textures_are_watched_even_while_they_are_missing() {
    let shader = "#include \"tint.glsl\"\nuniform sampler2D u_tex0;\n".to_owned()
        + &painting("TINT * texture2D(u_tex0, vec2(0.5)).rgb");
    let folder = Folder::with(&[("a.frag", &shader), ("art/readme", "")]);
    let image = folder.path("art/image.png");
    let paint = |color| image::RgbaImage::from_pixel(1, 1, image::Rgba(color)).save(&image).unwrap();
    paint([255, 255, 0, 255]);
    let mut driver = Driver::open(&folder.path("a.frag"), &[image.to_str().unwrap()]);
    assert!(driver.shows("tint.glsl") && driver.color().is_none());

    folder.write("tint.glsl", "#define TINT vec3(1, 0, 0)");
    driver.until_color(RED);
    folder.write("tint.glsl", "#define TINT vec3(0, 1, 1)");
    driver.until_color(GREEN);
    paint(BLUE);
    driver.until_color(BLUE);
}

#[test]
fn a_set_value_survives_saves_that_keep_remove_and_restore_its_uniform() {
    let with_uniform = |color| "uniform float level;\n".to_owned() + &painting(color);
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("a.frag", with_uniform("level, 0, 0")), &[]);
    driver.set_number("Level", 1.0);
    assert_eq!(driver.color(), Some(RED));

    folder.write("a.frag", with_uniform("0, level, 0"));
    driver.until_color(GREEN);
    folder.write("a.frag", painting("0, 0, 1"));
    driver.until_color(BLUE);
    folder.write("a.frag", with_uniform("level, 0, 0"));
    driver.until_color(RED);
}

#[test]
fn an_endless_loop_is_an_error_that_a_save_mends() {
    let endless = "void main() {\n    float x = 0.0;\n    while (gl_FragCoord.x > -1.0) x = fract(x + 0.3);\n    gl_FragColor = vec4(x);\n}";
    let folder = Folder::new();
    let mut driver = Driver::open(&folder.write("a.frag", painting("1, 0, 0")), &[]);
    folder.write("a.frag", endless);
    driver.until("the error", |driver| driver.shows("endless-loop") && driver.shows("a.frag:3:"));
    assert_eq!(driver.color(), Some(RED));
    folder.write("a.frag", painting("0, 1, 0"));
    driver.until_color(GREEN);
}

#[test]
fn a_feedback_shader_steps_with_the_arrow_key_and_starts_again_after_a_save() {
    let counting = |step| {
        format!(
            "// iChannel0: self\nvoid mainImage(out vec4 c, vec2 p) {{ c = texelFetch(iChannel0, ivec2(p), 0) + {step}; }}"
        )
    };
    let image = "void mainImage(out vec4 c, vec2 p) { c = texelFetch(iChannel0, ivec2(p), 0) / 255.0; }";
    let folder = Folder::with(&[("image.glsl", image), ("buffer-a.glsl", &counting("1.0"))]);
    let mut driver = Driver::open(&folder.path("image.glsl"), &[]);
    let next = driver.color().unwrap()[0] + 1;
    driver.0.key_press(eframe::egui::Key::ArrowRight);
    driver.until_color([next, next, next, 255]);
    folder.write("buffer-a.glsl", counting("50.0"));
    driver.until_color([50, 50, 50, 255]);
}
