//! Godot projects as people save them, broken ones included, and the options that pick from them.

use image::{Rgba, RgbaImage};

use crate::support::{Folder, Outcome, repository};

const GREEN: [u8; 4] = [0, 255, 0, 255];
const CLEAR_COLOR: [u8; 4] = [76, 76, 76, 255];
const FULL_FRAME: &str = "anchor_right = 1.0\nanchor_bottom = 1.0";

fn canvas(declarations: &str, color: &str) -> String {
    format!("shader_type canvas_item;\n{declarations}\nvoid fragment() {{\n\tCOLOR = {color};\n}}\n")
}

fn scene(sections: &[&str]) -> String {
    format!("[gd_scene format=3]\n\n{}\n", sections.join("\n\n"))
}

/// A full-frame `ColorRect` with the shader that `reference` names.
fn shaded_scene(reference: &str) -> String {
    scene(&[
        &format!("[ext_resource type=\"Shader\" {reference} id=\"1\"]"),
        "[sub_resource type=\"ShaderMaterial\" id=\"m\"]\nshader = ExtResource(\"1\")",
        &format!("[node name=\"Root\" type=\"ColorRect\"]\nmaterial = SubResource(\"m\")\n{FULL_FRAME}"),
    ])
}

fn project(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    folder.write("project.godot", "config_version=5\n");
    folder.write("green.gdshader", canvas("", "vec4(0.0, 1.0, 0.0, 1.0)"));
    folder
}

fn small(folder: &Folder, arguments: &[&str]) -> RgbaImage {
    folder.render(&[arguments, &["--size", "16x16"]].concat())
}

fn middle(folder: &Folder, arguments: &[&str]) -> [u8; 4] {
    small(folder, arguments).get_pixel(8, 8).0
}

fn attempt(folder: &Folder, arguments: &[&str]) -> Outcome {
    folder.run(&[&["render", "--size", "16x16", "--device", "cpu", "-o", "out.png"], arguments].concat())
}

#[test]
fn a_shader_is_found_by_any_spelling_of_its_place() {
    let references = [
        "path=\"res://green.gdshader\"",
        "path=\"res://Green.GDShader\"",
        "path=\"../green.gdshader\"",
        "uid=\"uid://green\" path=\"res://moved.gdshader\"",
        "uid=\"uid://green\" path=\"res://other.gdshader\"",
        "uid=\"uid://unknown\" path=\"res://green.gdshader\"",
    ];
    let folder = project(&[
        ("green.gdshader.uid", "uid://green\n"),
        ("other.gdshader", &canvas("", "vec4(1.0)")),
        ("other.gdshader.uid", "uid://other\n"),
    ]);
    for reference in references {
        folder
            .write("mes scènes/a.tscn", format!("\u{feff}{}", shaded_scene(reference).replace('\n', "\r\n")));
        assert_eq!(middle(&folder, &["mes scènes/a.tscn"]), GREEN, "{reference}");
    }
}

#[test]
fn a_texture_made_unique_is_read_from_its_source_image() {
    let copy = "res://.godot/imported/a-b.png-0123abcd";
    let text = scene(&[
        &format!("[sub_resource type=\"CompressedTexture2D\" id=\"t\"]\nload_path = \"{copy}.ctex\""),
        &format!("[node name=\"Root\" type=\"TextureRect\"]\ntexture = SubResource(\"t\")\n{FULL_FRAME}"),
    ]);
    let import = format!("[remap]\npath.s3tc=\"{copy}.s3tc.ctex\"\n");
    let folder = project(&[("a.tscn", &text), ("art/a-b.png.import", &import)]);
    RgbaImage::from_pixel(2, 2, Rgba(GREEN)).save(folder.path("art/a-b.png")).unwrap();
    assert_eq!(middle(&folder, &["a.tscn"]), GREEN);
}

#[test]
fn a_texture_that_is_named_but_not_read_is_not_overwritten() {
    let unused = "path=\"res://green.gdshader\" id=\"1\"]\n[ext_resource type=\"Texture2D\" path=\"res://out.png\" id=\"2\"]";
    let text = shaded_scene("REFERENCE").replace("REFERENCE id=\"1\"]", unused);
    let folder = project(&[("a.tscn", &text), ("out.png", "precious")]);
    attempt(&folder, &["a.tscn"]).failed_with(&["out.png"]);
    assert_eq!(folder.read("out.png"), "precious");
}

#[test]
fn a_broken_scene_gives_its_file_line_and_cause() {
    let root = "[node name=\"Root\" type=\"Node2D\"]";
    let cases = [
        (scene(&[&format!("{root}\nposition = Vector2(1,")]), "a.tscn:4", "ends where a number"),
        (scene(&[&format!("{root}\nposition = \"here\"")]), "a.tscn:4", "expected a Vector2"),
        (scene(&[&format!("{root}\nposition = Vector2(1, 2, 3)")]), "a.tscn:4", "takes 2 numbers"),
        (scene(&[&format!("{root}\nmaterial = SubResource(\"m\")")]), "a.tscn:4", "has the id `m`"),
        (scene(&[root, "[node name=\"A\" type=\"Node2D\" parent=\"B\"]"]), "a.tscn:5", "no node `B`"),
        (shaded_scene("path=\"res://absent.gdshader\""), "a.tscn:3", "does not exist"),
        (scene(&[]), "a.tscn:1", "no `[node]`"),
        ("RSRC".to_owned(), "a.tscn:1", "not a Godot text file"),
    ];
    for (text, place, cause) in cases {
        attempt(&project(&[("a.tscn", &text)]), &["a.tscn"]).failed_with(&[place, cause]);
    }
}

#[test]
fn an_error_in_embedded_code_points_into_the_scene() {
    let code = "shader_type canvas_item;\n// \\\"quoted\\\"\nvoid fragment() { COLOR = missing; }";
    let text = scene(&[
        &format!("[sub_resource type=\"Shader\" id=\"s\"]\ncode = \"{code}\""),
        "[sub_resource type=\"ShaderMaterial\" id=\"m\"]\nshader = SubResource(\"s\")",
        "[node name=\"Root\" type=\"ColorRect\"]\nmaterial = SubResource(\"m\")",
    ]);
    attempt(&project(&[("a.tscn", &text)]), &["a.tscn"]).failed_with(&["a.tscn:6:27", "missing"]);
}

fn instancing(other: &str, copies: usize) -> String {
    let mut text = scene(&[
        &format!("[ext_resource type=\"PackedScene\" path=\"res://{other}\" id=\"1\"]"),
        &format!("[node name=\"Root\" type=\"Control\"]\n{FULL_FRAME}"),
    ]);
    text.extend(
        (0..copies)
            .map(|copy| format!("[node name=\"Copy{copy}\" parent=\".\" instance=ExtResource(\"1\")]\n")),
    );
    text
}

#[test]
fn cyclic_and_doubling_scenes_are_refused() {
    let folder = project(&[("a.tscn", &instancing("b.tscn", 1)), ("b.tscn", &instancing("a.tscn", 1))]);
    attempt(&folder, &["a.tscn"]).failed_with(&["b.tscn:8", "a.tscn -> b.tscn -> a.tscn"]);
    folder.write("0.tscn", instancing("", 0));
    (1..=40).for_each(|level| {
        _ = folder.write(&format!("{level}.tscn"), instancing(&format!("{}.tscn", level - 1), 2))
    });
    attempt(&folder, &["40.tscn"]).failed_with(&["nodes in a scene"]);
}

#[test]
fn a_change_to_one_instance_leaves_the_others_alone() {
    let inner = scene(&[
        "[node name=\"Root\" type=\"Node2D\"]",
        "[node name=\"Box\" type=\"ColorRect\" parent=\".\"]\noffset_right = 8.0\noffset_bottom = 16.0",
    ]);
    let outer = instancing("inner.tscn", 2)
        + "position = Vector2(8, 0)\n[node name=\"Box\" parent=\"Copy1\" index=\"0\"]\ncolor = Color(0, 1, 0, 1)\n";
    let picture = small(&project(&[("inner.tscn", &inner), ("a.tscn", &outer)]), &["a.tscn"]);
    assert_eq!([picture.get_pixel(4, 8).0, picture.get_pixel(12, 8).0], [[255; 4], GREEN]);
}

fn crowded_project() -> Folder {
    let text = scene(&[
        "[ext_resource type=\"Script\" path=\"res://absent.gd\" id=\"1\"]",
        "[ext_resource type=\"Texture2D\" path=\"res://absent.png\" id=\"2\"]",
        "[node name=\"Root\" type=\"Node2D\"]\nscript = ExtResource(\"1\")",
        "[node name=\"Body\" type=\"RigidBody2D\" parent=\".\"]",
        "[node name=\"Sparks\" type=\"GPUParticles2D\" parent=\"Body\"]",
        "[node name=\"Hidden\" type=\"Sprite2D\" parent=\".\"]\nvisible = false\ntexture = ExtResource(\"2\")",
        "[node name=\"Far\" type=\"ColorRect\" parent=\"Body\"]\noffset_left = 900.0\noffset_right = 904.0\n\
         offset_bottom = 4.0\ncolor = Color(0, 1, 0, 1)",
    ]);
    project(&[("a.tscn", &text)])
}

#[test]
fn what_cannot_be_drawn_is_named_unless_skipped() {
    let folder = crowded_project();
    attempt(&folder, &["a.tscn"]).failed_with(&[
        "Body/Sparks",
        "GPUParticles2D",
        "a.tscn:12",
        "--skip-unsupported",
    ]);
    assert!(attempt(&folder, &["a.tscn", "--skip-unsupported"]).succeeded().stderr.contains("Body/Sparks"));
    assert_eq!(folder.picture("out.png").get_pixel(8, 8).0, CLEAR_COLOR);
}

#[test]
fn a_binary_resource_or_viewport_texture_names_its_node() {
    let binary = "[ext_resource type=\"Texture2D\" path=\"res://a.res\" id=\"1\"]";
    let viewport = "[sub_resource type=\"ViewportTexture\" id=\"1\"]";
    for (declaration, kind, cause) in
        [(binary, "Ext", "binary resource"), (viewport, "Sub", "ViewportTexture")]
    {
        let sprite = format!("[node name=\"Hero\" type=\"Sprite2D\"]\ntexture = {kind}Resource(\"1\")");
        let folder = project(&[("a.tscn", &scene(&[declaration, &sprite])), ("a.res", "RSRC")]);
        attempt(&folder, &["a.tscn"]).failed_with(&["`Hero`", cause]);
    }
}

#[test]
fn one_node_is_drawn_alone_and_brought_into_view() {
    let folder = crowded_project();
    for name in ["Far", "Body/Far", "Root/Body/Far"] {
        assert_eq!(middle(&folder, &["a.tscn", "--node", name]), GREEN);
    }
    attempt(&folder, &["a.tscn", "--node", "Fur"]).failed_with(&["did you mean `Far`"]);
    attempt(&folder, &["a.tscn", "--node", "Hidden"]).failed_with(&["absent.png"]);
}

#[test]
fn values_are_set_in_materials_globals_and_instances() {
    let uniforms = "uniform float red;\nglobal uniform float green;\ninstance uniform float blue;";
    let folder = Folder::with(&[
        ("project.godot", "[shader_globals]\ngreen={\n\"type\": \"float\",\n\"value\": 0.4\n}\n"),
        ("a.gdshader", &canvas(uniforms, "vec4(red, green, blue, 1.0)")),
        ("a.tscn", &(shaded_scene("path=\"res://a.gdshader\"") + "instance_shader_parameters/blue = 0.2\n")),
    ]);
    assert_eq!(middle(&folder, &["a.tscn"]), [0, 102, 51, 255]);
    let all = ["a.tscn", "--set", "red=1", "--set", "green=0.2", "--set", "blue=0.8"];
    assert_eq!(middle(&folder, &all), [255, 51, 204, 255]);
}

#[test]
fn time_wraps_at_the_projects_rollover() {
    let folder = Folder::with(&[("a.gdshader", &canvas("", "vec4(vec3(TIME), 1.0)"))]);
    assert_eq!(middle(&folder, &["a.gdshader", "--time", "3600.2"])[0], 51);
    folder.write("project.godot", "[rendering]\nlimits/time/time_rollover_secs=10.0\n");
    assert_eq!(middle(&folder, &["a.gdshader", "--time", "20.4"])[0], 102);
}

#[test]
fn a_bare_canvas_shader_reads_the_image_or_a_test_picture() {
    let folder = Folder::with(&[
        ("own.gdshader", &canvas("", "texture(TEXTURE, UV).grba")),
        (
            "screen.gdshader",
            &canvas("uniform sampler2D s : hint_screen_texture;", "texture(s, SCREEN_UV).grba"),
        ),
    ]);
    RgbaImage::from_pixel(6, 4, Rgba([255, 0, 0, 255])).save(folder.path("red.png")).unwrap();
    for shader in ["own.gdshader", "screen.gdshader"] {
        assert_eq!(folder.render(&[shader, "red.png"]), RgbaImage::from_pixel(6, 4, Rgba(GREEN)));
        let picture = small(&folder, &[shader]);
        assert_ne!(picture.get_pixel(8, 3), picture.get_pixel(8, 12));
    }
}

#[test]
fn a_transparent_picture_is_not_premultiplied() {
    let folder = Folder::with(&[("a.gdshader", &canvas("", "vec4(1.0, 0.0, 0.0, UV.x < 0.5 ? 0.4 : 0.0)"))]);
    let picture = small(&folder, &["a.gdshader", "--transparent"]);
    assert_eq!([picture.get_pixel(2, 2).0, picture.get_pixel(12, 2).0], [[255, 0, 0, 102], [0; 4]]);
    assert!(small(&folder, &["a.gdshader"]).pixels().all(|pixel| pixel[3] == 255));
}

#[test]
fn supersampling_keeps_the_layout_and_the_pixel_coordinates() {
    let folder = project(&[
        ("a.gdshader", &canvas("", "vec4(step(8.0, FRAGCOORD.x), SCREEN_PIXEL_SIZE.y * 16.0, 0.0, 1.0)")),
        ("a.tscn", &(shaded_scene("path=\"res://a.gdshader\"") + "offset_top = 4.0\n")),
    ]);
    assert_eq!(small(&folder, &["a.tscn", "--supersample", "3"]), small(&folder, &["a.tscn"]));
}

#[test]
fn a_mesh_file_or_name_replaces_the_sphere() {
    let shader = "shader_type spatial;\nrender_mode unshaded;\nvoid fragment() { ALBEDO = vec3(UV, 0.0); }";
    let folder = Folder::with(&[
        ("a.gdshader", shader),
        (
            "quad.obj",
            "v -.5 -.5 0\nv .5 -.5 0\nv .5 .5 0\nv -.5 .5 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n",
        ),
    ]);
    let drawn = |mesh: &str| small(&folder, &["a.gdshader", "--mesh", mesh, "--transparent"]);
    crate::support::Tolerance::GODOT.assert_close("the OBJ quad", &drawn("quad.obj"), &drawn("quad"));
    assert_ne!(drawn("quad"), drawn("sphere"));
    assert!(drawn(&repository("cases/godot/mesh/cards.gltf")).pixels().any(|pixel| pixel[3] == 255));
    attempt(&folder, &["a.gdshader", "--mesh", "tours"]).failed_with(&["did you mean `torus`"]);
}
