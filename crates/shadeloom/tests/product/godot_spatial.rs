//! Godot's 3D picture, where there is no reference picture to compare with.

use image::RgbaImage;

use crate::support::{Folder, repository};

const UNLIT_RED: &str =
    "shader_type spatial; render_mode unshaded; void fragment() { ALBEDO = vec3(1.0, 0.0, 0.0); }";
const RED: [u8; 4] = [255, 0, 0, 255];
const CLEAR: [u8; 4] = [76, 76, 76, 255];

/// A scene with a box that is drawn by `a.gdshader`, then `rest`.
fn scene(resources: &str, rest: &str) -> String {
    format!(
        r#"[gd_scene format=3]
[ext_resource type="Shader" path="a.gdshader" id="1"]
[sub_resource type="ShaderMaterial" id="material"]
shader = ExtResource("1")
[sub_resource type="BoxMesh" id="box"]
{resources}
[node name="Root" type="Node3D"]
[node name="Box" type="MeshInstance3D" parent="."]
material_override = SubResource("material")
mesh = SubResource("box")
{rest}
"#
    )
}

fn camera(name: &str, x: f32, extra: &str) -> String {
    format!("[node name=\"{name}\" type=\"Camera3D\" parent=\".\"]\nposition = Vector3({x}, 0, 3)\n{extra}\n")
}

fn draw(shader: &str, scene: &str, options: &[&str]) -> RgbaImage {
    Folder::with(&[("a.gdshader", shader), ("a.tscn", scene)])
        .render(&[&["a.tscn", "--size", "32x32"], options].concat())
}

fn centre(picture: &RgbaImage) -> [u8; 4] {
    picture.get_pixel(picture.width() / 2, picture.height() / 2).0
}

#[test]
fn the_current_camera_is_used_unless_another_is_named() {
    let scene = scene("", &(camera("Near", 0.0, "") + &camera("Away", 20.0, "current = true")));
    assert_eq!(centre(&draw(UNLIT_RED, &scene, &[])), CLEAR);
    assert_eq!(centre(&draw(UNLIT_RED, &scene, &["--camera", "Near"])), RED);
    Folder::with(&[("a.gdshader", UNLIT_RED), ("a.tscn", &scene)])
        .run(&["render", "a.tscn", "--camera", "Box"])
        .failed_with(&["`Box`", "not a camera"]);
}

#[test]
fn a_mesh_is_culled_by_its_box_and_not_by_where_the_shader_puts_it() {
    let shader = format!("{UNLIT_RED} void vertex() {{ VERTEX.x += 20.0; }}");
    let with_margin =
        |margin| scene("", &format!("extra_cull_margin = {margin}\n{}", camera("Eye", 20.0, "")));
    assert_eq!(centre(&draw(&shader, &with_margin(0), &[])), CLEAR);
    assert_eq!(centre(&draw(&shader, &with_margin(20), &[])), RED);
}

#[test]
fn a_transparent_picture_has_straight_alpha() {
    let shader = UNLIT_RED.replace("ALBEDO =", "ALPHA = 0.25; ALBEDO =");
    let picture = draw(&shader, &scene("", &camera("Eye", 0.0, "")), &["--transparent"]);
    assert_eq!(centre(&picture), [255, 0, 0, 64]);
    assert_eq!(picture.get_pixel(0, 0).0[3], 0);
}

#[test]
fn a_bare_shader_is_lit_by_the_preview_sun_and_sky() {
    let folder = Folder::with(&[("a.gdshader", "shader_type spatial;")]);
    let brightness = |options: &[&str]| {
        folder.render(&[&["a.gdshader", "--size", "32x32"], options].concat()).get_pixel(16, 9).0[2]
    };
    let (both, sky, neither) =
        (brightness(&[]), brightness(&["--no-sun"]), brightness(&["--no-sun", "--no-environment"]));
    assert!(both > sky + 20 && sky > neither + 20, "{both}, {sky}, {neither}");
    assert_eq!(neither, CLEAR[2], "white, under the clear colour's light");
}

#[test]
fn what_cannot_be_drawn_is_named_or_skipped() {
    let environment = "[sub_resource type=\"Environment\" id=\"e\"]\nssao_enabled = true";
    for (node, feature) in [
        ("type=\"GPUParticles3D\" parent=\".\"]", "GPUParticles3D"),
        ("type=\"WorldEnvironment\" parent=\".\"]\nenvironment = SubResource(\"e\")", "ambient occlusion"),
    ] {
        let scene = scene(environment, &format!("{}[node name=\"Extra\" {node}", camera("Eye", 0.0, "")));
        Folder::with(&[("a.gdshader", UNLIT_RED), ("a.tscn", &scene)])
            .run(&["render", "a.tscn"])
            .failed_with(&["`Extra`", feature, "a.tscn:"]);
        assert_eq!(centre(&draw(UNLIT_RED, &scene, &["--skip-unsupported"])), RED);
    }
}

#[test]
fn a_cycle_of_next_passes_is_refused() {
    let material = |next: &str| {
        format!(
            "[gd_resource type=\"StandardMaterial3D\" format=3]\n\
             [ext_resource type=\"Material\" path=\"{next}\" id=\"1\"]\n[resource]\nnext_pass = ExtResource(\"1\")\n"
        )
    };
    Folder::with(&[("a.tres", &material("b.tres")), ("b.tres", &material("a.tres"))])
        .run(&["render", "a.tres"])
        .failed_with(&["next_pass", ".tres:"]);
}

#[test]
fn the_projects_msaa_smooths_edges() {
    let scene = scene("", &format!("rotation_degrees = Vector3(0, 0, 20)\n{}", camera("Eye", 0.0, "")));
    let partly_covered = |samples: u32| {
        let project = format!("config_version=5\n[rendering]\nanti_aliasing/quality/msaa_3d={samples}\n");
        let folder =
            Folder::with(&[("project.godot", &project), ("a.gdshader", UNLIT_RED), ("a.tscn", &scene)]);
        let picture = folder.render(&["a.tscn", "--size", "32x32"]);
        picture.pixels().filter(|pixel| ![RED, CLEAR].contains(&pixel.0)).count()
    };
    assert_eq!(partly_covered(0), 0);
    assert!(partly_covered(2) > 16);
}

/// Shadow maps and sky light are kept while nothing that they depend on changes.
#[test]
fn later_frames_are_those_that_a_fresh_start_gives() {
    for scene in ["examples/waves/torus.tscn", "cases/godot/environment/sky_real_time.tscn"] {
        let (scene, folder) = (repository(scene), Folder::new());
        let frames = |options: &[&str]| {
            let common = ["render", &scene, "--size", "48x48", "--device", "cpu", "-o", "-"];
            folder.run(&[&common, options].concat()).succeeded().stdout
        };
        let (both, second) = (frames(&["--frames", "2", "--fps", "2"]), frames(&["--time", "0.5"]));
        let (first, later) = both.split_at(second.len());
        assert!(later == second && first != second, "{scene}");
    }
}

#[test]
fn an_extensions_node_with_a_material_is_refused_by_name() {
    let scene = "[gd_scene format=3]\n[sub_resource type=\"BoxMesh\" id=\"1\"]\n[node name=\"Hills\" type=\"Terrain3D\"]\nmesh = SubResource(\"1\")\n";
    Folder::with(&[("a.tscn", scene)])
        .run(&["render", "a.tscn", "--device", "cpu"])
        .failed_with(&["Hills", "Terrain3D"]);
}

#[test]
fn a_reloaded_scene_looks_as_a_freshly_loaded_one_does() {
    use shadeloom::{Device, Options, Session, View};
    let sky = |code| format!("shader_type sky; uniform sampler2D blank : hint_{code} }}");
    let plain_sky = |color| sky(format!("default_white; void sky() {{ COLOR = vec3({color});"));
    let blank_sky = |hint| sky(format!("{hint}; void sky() {{ COLOR = texture(blank, SKY_COORDS).rgb;"));
    let surface = |roughness| {
        format!("shader_type spatial; void fragment() {{ METALLIC = 1.0; ROUGHNESS = {roughness}; }}")
    };
    let world = |setting| {
        let resources = format!(
            r#"[ext_resource type="Shader" path="sky.gdshader" id="2"]
[sub_resource type="ShaderMaterial" id="air"]
shader = ExtResource("2")
[sub_resource type="Sky" id="sky"]
sky_material = SubResource("air")
radiance_size = 0
[sub_resource type="Environment" id="world"]
background_mode = 2
sky = SubResource("sky")
glow_enabled = true
{setting}"#
        );
        let node = "[node name=\"World\" type=\"WorldEnvironment\" parent=\".\"]\nenvironment = SubResource(\"world\")\n";
        scene(&resources, &(camera("Eye", 0.0, "") + node))
    };
    let folder = Folder::with(&[
        ("a.tscn", &world("")),
        ("a.gdshader", &surface("0.0")),
        ("sky.gdshader", &plain_sky("EYEDIR")),
    ]);
    let open = || {
        let mut session = Session::load(folder.path("a.tscn"), Options::default()).unwrap();
        session.use_device(Device::Cpu, None).unwrap();
        session
    };
    let (mut session, view) = (open(), View::new([32, 32]));
    let mut last = session.render(&view).unwrap();
    for (file, text) in [
        ("a.gdshader", surface("0.9")),
        ("sky.gdshader", plain_sky("0.0, 0.5, 0.0")),
        ("a.tscn", world("tonemap_exposure = 0.5")),
        ("sky.gdshader", blank_sky("default_white")),
        ("sky.gdshader", blank_sky("default_black")),
    ] {
        folder.write(file, &text);
        session.reload().unwrap();
        let picture = session.render(&view).unwrap();
        assert!(picture != last && picture == open().render(&view).unwrap(), "after saving {text}");
        last = picture;
    }
    session.use_device(Device::Cpu, Some(1)).unwrap();
    assert_eq!(session.render(&view).unwrap(), last);
}

#[test]
fn the_skys_light_is_drawn_after_a_frame_that_failed_before_it() {
    use shadeloom::{Device, Options, Session, View};
    let shader = "shader_type spatial; uniform float goal = 0.5;
        void vertex() { float x = fract(VERTEX.x); while (x < goal) x = fract(x + 0.3); VERTEX *= x; }";
    let folder = Folder::with(&[("a.gdshader", shader)]);
    let open = || {
        let options = Options { mesh: Some("box".into()), ..Options::default() };
        let mut session = Session::load(folder.path("a.gdshader"), options).unwrap();
        session.use_device(Device::Cpu, None).unwrap();
        session
    };
    let (mut session, view) = (open(), View::new([16, 16]));
    session.set("goal", "2").unwrap();
    assert!(session.render(&view).is_err());
    session.set("goal", "0.5").unwrap();
    assert_eq!(session.render(&view).unwrap(), open().render(&view).unwrap());
}
