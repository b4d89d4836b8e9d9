//! Godot 2 materials.
//!
//! The camera looks squarely at the cube's +Z face, where u = (1 - x) / 2 and v = (1 - y) / 2. The sun
//! meets that face at a cosine of 0.48, and the ambient light is 0.15.

use image::{Rgba, RgbaImage};

use crate::support::{Folder, devices, repository};
use crate::unity::{assert_color, assert_cut_copies_get_verdicts, levels, obj_vertices};

const LIT: f32 = 0.48 + 0.15;
const BACKGROUND: [f32; 3] = [0.3; 3];
const CENTRE: [u32; 2] = [32, 32];
/// From 5 metres away, a metre on the face is this many of the 65 pixels.
const PIXELS_TO_A_METRE: f32 = 32.5 / (4.0 * 0.36397);

fn seen_from(camera: &str, file: &str, more: &[&str]) -> RgbaImage {
    let folder = Folder::new();
    let halves =
        RgbaImage::from_fn(16, 16, |x, _| Rgba(if x < 8 { [255, 102, 0, 255] } else { [0, 204, 153, 255] }));
    halves.save(folder.path("halves.png")).unwrap();
    folder.render(&[&[file, "--size", "65x65", "--camera", camera], more].concat())
}

fn case(name: &str, more: &[&str]) -> RgbaImage {
    seen_from("0,0,5", &repository(&format!("cases/godot2/{name}.tres")), more)
}

fn material([vertex, fragment, light]: [&str; 3], settings: &str) -> String {
    format!(
        "[gd_resource type=\"ShaderMaterial\" format=1]\n[sub_resource type=\"MaterialShader\" id=1]\n\
        _code = {{ \"vertex\":\"{vertex}\", \"fragment\":\"{fragment}\", \"light\":\"{light}\" }}\n\
        [resource]\nshader/shader = SubResource( 1 )\n{settings}\n"
    )
}

fn own(code: [&str; 3], settings: &str, more: &[&str]) -> RgbaImage {
    let folder = Folder::with(&[("a.tres", &material(code, settings))]);
    seen_from("0,0,5", folder.path("a.tres").to_str().unwrap(), more)
}

#[test]
fn magenta_is_unshaded() {
    for device in devices() {
        let picture = case("magenta", &["--device", device]);
        assert_color(&picture, CENTRE, [255, 0, 255]);
        assert_color(&picture, [2, 32], levels(BACKGROUND));
    }
}

#[test]
fn moved_shifts_the_cube_and_its_uvs() {
    let picture = case("moved", &[]);
    assert_color(&picture, CENTRE, levels([0.8 * LIT, 0.5 * LIT, 0.5 * LIT]));
    assert_color(&picture, [32, 22], levels([0.8 * LIT, (0.5 - 5.0 / PIXELS_TO_A_METRE) * LIT, 0.5 * LIT]));
    assert_color(&picture, [20, 32], levels(BACKGROUND));
    let folder = Folder::new();
    folder.run(&["bake", &repository("cases/godot2/moved.tres"), "-o", "moved.obj"]).succeeded();
    assert!(
        obj_vertices(&folder.read("moved.obj")).iter().all(|[x, ..]| ((x - 0.6).abs() - 1.0).abs() < 1e-5)
    );
}

#[test]
fn n_dot_l_lights_each_face_by_its_cosine() {
    let file = repository("cases/godot2/n_dot_l.tres");
    for (camera, cosine) in [("0,0,5", 0.48), ("90,0,5", 0.36), ("0,80,5", 0.8), ("180,0,5", -0.48)] {
        assert_color(
            &seen_from(camera, &file, &[]),
            CENTRE,
            levels([0.9, 0.6, 0.2].map(|part| part * (cosine + 0.15))),
        );
    }
}

#[test]
fn ramp_light_runs_from_blue_through_black_to_yellow() {
    let file = repository("cases/godot2/ramp_light.tres");
    assert_color(&seen_from("0,0,5", &file, &[]), CENTRE, levels([0.48 + 0.15, 0.48 + 0.15, 0.15]));
    assert_color(&seen_from("180,0,5", &file, &[]), CENTRE, levels([0.15, 0.15, 0.48 + 0.15]));
}

#[test]
fn scrolling_texture_repeats_and_moves_with_time() {
    // At the centre u is 0.5, so the texture is read at 1 + TIME.
    for (time, texel) in [("0.25", [1.0, 0.4, 0.0]), ("0.75", [0.0, 0.8, 0.6]), ("3.25", [1.0, 0.4, 0.0])] {
        let picture = case("scrolling_texture", &["--set", "picture=halves.png", "--time", time]);
        assert_color(&picture, CENTRE, levels(texel.map(|part| part * LIT)));
    }
}

#[test]
fn see_through_blends_as_premultiplied() {
    for device in devices() {
        let picture = case("see_through", &["--set", "picture=halves.png", "--device", device]);
        assert_color(&picture, [43, 32], levels([1.0, 0.4, 0.0].map(|part| part * LIT + 0.3)));
        assert_color(&picture, [21, 32], levels([0.0, 0.8, 0.6].map(|part| part * LIT + 0.3 * (1.0 - 0.6))));
    }
}

#[test]
fn blend_modes_mix_add_subtract_and_multiply() {
    for (mode, expected) in [(0, 0.35), (1, 0.5), (2, 0.1), (3, 0.12), (4, 0.55)] {
        let settings = format!("flags/unshaded = true\nparams/blend_mode = {mode}");
        assert_color(
            &own(["", "DIFFUSE = vec3(0.4); DIFFUSE_ALPHA.a = 0.5;", ""], &settings, &[]),
            CENTRE,
            levels([expected; 3]),
        );
    }
}

#[test]
fn stages_share_uniforms_varyings_and_saved_values() {
    let vertex = "uniform float gain = 9; VAR1.x = gain * (WORLD_MATRIX * vec3(1 / 4)).z + WORLD_MATRIX.w.w;";
    let fragment = "uniform color tint; float a = VAR1.x; float half(float x) { return x / 2; }\\n\
        if (a > 1) { SHADE_PARAM = half(a); } else { DISCARD = true; } DIFFUSE = vec3(0); EMISSION = tint.rgb;";
    let light = "uniform float gain; LIGHT = vec3(SHADE_PARAM, gain / 10, 0);";
    let saved = "shader_param/gain = 2.0\nshader_param/tint = Color( 0, 0, 0.4, 1 )";
    assert_color(&own([vertex, fragment, light], saved, &[]), CENTRE, levels([0.75, 0.2, 0.4]));
    assert_color(&own([vertex, fragment, light], saved, &["--set", "gain=-1"]), CENTRE, levels(BACKGROUND));
}

#[test]
fn the_example_ramp_has_bands() {
    let picture = seen_from("0,0,5", &repository("examples/godot2/lookup_ramp.tres"), &[]);
    assert_color(&picture, CENTRE, levels([230.0, 100.0, 70.0].map(|level| 0.85 * (level / 255.0 + 0.15))));
}

#[test]
fn check_points_into_the_stage_that_has_the_fault() {
    for (code, cause) in [
        (["DIFFUSE = vec3(1);", "", ""], "DIFFUSE"),
        (["", "float a = 1;\\nDIFFUSE = UV;", ""], "UV"),
        (["", "", "while (true) {}"], "while"),
    ] {
        let text = material(code, "");
        let found = Folder::with(&[("a.tres", &text)])
            .run(&["check", "a.tres", "--format", "json"])
            .failed_with(&[])
            .json_lines();
        let column = text.lines().nth(2).unwrap().find(cause).unwrap() + 1;
        assert_eq!(
            (found[0]["line"].as_u64(), found[0]["column"].as_u64()),
            (Some(3), Some(column as u64)),
            "{found:?}"
        );
    }
    Folder::new().run(&["check", &repository("cases/godot2")]).succeeded();
}

#[test]
fn other_resources_are_refused_by_name() {
    let folder =
        Folder::with(&[("a.tres", "[gd_resource type=\"CanvasItemShader\" format=1]\n[resource]\n")]);
    folder.run(&["render", "a.tres", "--device", "cpu"]).failed_with(&["CanvasItemShader"]);
}

#[test]
fn broken_materials_get_a_verdict() {
    assert_cut_copies_get_verdicts("examples/godot2/lookup_ramp.tres");
}
