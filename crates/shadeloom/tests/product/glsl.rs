//! Book of Shaders, glslViewer and Shadertoy files.

use image::{Rgba, RgbaImage};
use serde_json::json;

use crate::support::{Folder, Tolerance, devices, open, repository};

const RED: Rgba<u8> = Rgba([255, 0, 0, 255]);
const GREEN: Rgba<u8> = Rgba([0, 255, 0, 255]);
const BLUE: Rgba<u8> = Rgba([0, 0, 255, 255]);
const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);

/// With `flag.png`, which is red above blue.
fn folder(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    RgbaImage::from_fn(3, 2, |_, row| if row == 0 { RED } else { BLUE })
        .save(folder.path("flag.png"))
        .unwrap();
    folder
}

fn book(before: &str, condition: &str) -> String {
    format!("{before}\nvoid main() {{ gl_FragColor = ({condition}) ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1); }}")
}

fn toy(color: &str) -> String {
    format!("void mainImage(out vec4 color, vec2 p) {{ color = {color}; }}")
}

#[track_caller]
fn assert_green(folder: &Folder, arguments: &[&str]) {
    let picture = folder.render(&[&["--size", "8x6"], arguments].concat());
    assert!(
        picture.pixels().all(|&pixel| pixel == GREEN),
        "{arguments:?} gave {:?}",
        picture.get_pixel(0, 0)
    );
}

fn shaders_in(folder: &str) -> impl Iterator<Item = std::path::PathBuf> {
    let paths = std::fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "frag"))
}

#[test]
fn pictures_match_mesas() {
    let (folder, texture) = (Folder::new(), repository("cases/glsl/texture.png"));
    for (shader, device) in shaders_in("cases/glsl")
        .flat_map(|shader| devices().iter().map(move |device| (shader.clone(), device)))
    {
        let ours = folder.render(&[
            shader.to_str().unwrap(),
            &texture,
            "--size",
            "256x256",
            "--time",
            "1.25",
            "--device",
            device,
        ]);
        Tolerance::GLSL.assert_close(
            &format!("{} on {device}", shader.display()),
            &ours,
            &open(&shader.with_extension("png")),
        );
    }
}

#[test]
fn faults_reported_against_other_tools_are_absent() {
    let folder = Folder::new();
    for shader in shaders_in("cases/reports") {
        assert_eq!(
            folder.render(&[shader.to_str().unwrap(), "--size", "64x64"])[(32, 32)],
            GREEN,
            "{}",
            shader.display()
        );
    }
}

#[test]
fn the_pattern_examples_are_clean_and_draw_patterns() {
    let folder = Folder::new();
    assert_eq!(
        folder
            .run(&[
                "check",
                &repository("examples/patterns"),
                &repository("examples/life"),
                "--format",
                "json"
            ])
            .succeeded()
            .text(),
        ""
    );
    for shader in shaders_in("examples/patterns") {
        let picture = folder.render(&[shader.to_str().unwrap(), "--size", "64x64"]);
        let edges = (1..64).filter(|&x| picture[(x, 26)][1].abs_diff(picture[(x - 1, 26)][1]) > 15).count();
        assert!(edges >= 4, "{} has {edges} edges", shader.display());
    }
}

#[test]
fn life_matches_a_plain_simulation_after_100_frames() {
    const SIZE: [u32; 2] = [61, 47];
    let cells = || (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| (x, y)));
    let starts_alive = |(x, y): (u32, u32)| {
        let bits = x.wrapping_mul(2_654_435_761) ^ y.wrapping_mul(2_246_822_519);
        (bits ^ bits >> 15).wrapping_mul(3_266_489_917) >> 30 == 0
    };
    let mut board: Vec<bool> = cells().map(starts_alive).collect();
    for _ in 0..100 {
        let at = |x: u32, y: u32| board[(y % SIZE[1] * SIZE[0] + x % SIZE[0]) as usize];
        let neighbours =
            |x, y| (0..9).filter(|&n| n != 4 && at(x + SIZE[0] - 1 + n % 3, y + SIZE[1] - 1 + n / 3)).count();
        board = cells().map(|(x, y)| matches!((at(x, y), neighbours(x, y)), (true, 2) | (_, 3))).collect();
    }
    assert!(board.iter().filter(|&&lives| lives).count() > 100);
    for device in devices() {
        let picture = Folder::new().render(&[
            &repository("examples/life"),
            "--size",
            "61x47",
            "--fps",
            "50",
            "--time",
            "2",
            "--device",
            device,
        ]);
        assert!(
            cells().map(|(x, y)| picture[(x, SIZE[1] - 1 - y)][0] == 255).eq(board.iter().copied()),
            "on {device}"
        );
    }
}

#[test]
fn the_host_fills_in_its_uniforms() {
    let declared = "uniform vec2 u_resolution, u_mouse; uniform float u_time, u_delta; uniform int u_frame; uniform vec4 u_date; varying vec2 v_texcoord;";
    let on_book = "u_resolution == vec2(8, 6) && u_mouse == vec2(3, 4) && u_time == 2.0 && u_delta == 0.25 && u_frame == 8
        && u_date == vec4(2024, 2, 9, 62) && v_texcoord == gl_FragCoord.xy / u_resolution && dFdy(gl_FragCoord.y) == 1.0";
    let on_toy = "vec4(0, iResolution == vec3(8, 6, 1) && iMouse == vec4(3, 4, 3, -4) && iTime == 2.0 && iFrame == 8
        && iFrameRate == 4.0 && iDate.y == 2.0 && iChannelResolution[0].xy == vec2(3, 2) && p == gl_FragCoord.xy, 0, 0)";
    let folder = folder(&[("a.frag", &book(declared, on_book)), ("b.glsl", &toy(on_toy))]);
    for shader in ["a.frag", "b.glsl"] {
        assert_green(
            &folder,
            &[
                shader,
                "flag.png",
                "--time",
                "2",
                "--fps",
                "4",
                "--mouse",
                "3,4",
                "--date",
                "2024-03-09T00:01:00",
            ],
        );
    }
}

#[test]
fn uniforms_of_every_shape_can_be_set() {
    let declared = "struct Lamp { vec3 tint; bool is_on; }; uniform Lamp lamps[2]; uniform float weights[2]; uniform int kept = 5;
        layout(std140) uniform Block { ivec2 cell; }; uniform float gain; float doubled = 2.0 * gain;";
    let condition = "lamps[1].tint == vec3(1, 0, 1) && lamps[1].is_on && !lamps[0].is_on && weights[1] == 4.0 && kept == 5 && cell.y == -2 && doubled == 3.0";
    let settings = ["lamps[1].tint=#ff00ff", "lamps[1].is_on=true", "weights=3,4", "cell=1,-2", "gain=1.5"]
        .map(|setting| ["--set", setting]);
    assert_green(
        &folder(&[("a.frag", &book(declared, condition))]),
        &[&["a.frag"], settings.as_flattened()].concat(),
    );
}

#[test]
fn versions_settle_macros_outputs_and_conversions() {
    let modern = "// before\n#version 300 es\nprecision highp float; layout(location = 1) out vec4 other; layout(location = 0) out vec4 shown;
        void main() { other = vec4(1); shown = vec4(0, __VERSION__ == 300 && GL_ES == 1, 0, 1); }";
    let folder = folder(&[
        (
            "book.frag",
            &book("#ifdef GL_ES\nfloat round(float smooth) { return 7.0; }\n#endif", "round(0.2) == 7.0"),
        ),
        ("modern.frag", modern),
        ("old.frag", "#version 120\nvoid main() { float g = 1; gl_FragData[0] = vec4(0, g, 0, 1); }"),
        ("strict.frag", "#version 100\nvoid main() { float g = 1; }"),
        ("loose.frag", "void main() { float g = 1; gl_FragColor = vec4(0, g, 0, 1); }"),
        ("desktop.frag", &book("#ifdef GL_ES\nbroken\n#endif", "true")),
    ]);
    for shader in ["book.frag", "modern.frag", "old.frag", "loose.frag", "desktop.frag"] {
        assert_green(&folder, &[shader]);
    }
    folder.run(&["render", "strict.frag"]).failed_with(&["strict.frag:2", "1.0"]);
    assert_eq!(
        folder.run(&["check", "loose.frag", "--format", "json"]).succeeded().json_lines()[0]["code"],
        "implicit-conversion"
    );
}

#[test]
fn includes_are_found_pasted_once_and_kept_to_shaders() {
    let folder = folder(&[
        (
            "art/a.frag",
            &book(
                "#include \"lygia/one.glsl\"\n#include \"two.glsl\"\n#include \"gone.glsl\"",
                "one() + two() == AMOUNT",
            ),
        ),
        ("lygia/one.glsl", "int one() { return 1; } int hook(); int unused() { return hook(); }"),
        ("hooked.frag", &book("#include \"lygia/one.glsl\"", "unused() == 0")),
        ("more/two.glsl", "#include \"../lygia/one.glsl\"\nint two() { return 2 * one(); }"),
        ("nosy.frag", &book("#include \"secret.txt\"", "true")),
        ("secret.txt", "hunter2"),
    ]);
    assert_green(&folder, &["art/a.frag", "-I", "more", "-D", "AMOUNT=3"]);
    folder.run(&["render", "hooked.frag"]).failed_with(&["`hook`", "no body"]);
    folder.run(&["render", "art/a.frag"]).failed_with(&["two.glsl", "-I"]);
    assert!(
        !folder.run(&["render", "nosy.frag"]).failed_with(&["not a shader file"]).stderr.contains("hunter2")
    );
}

#[test]
fn files_saved_on_windows_give_the_same_picture() {
    let shader = "\u{feff}#version 300 es\n#include \"Lib\\SHADE.glsl\"\n#define ONE \\\n 1.0 // größe\nout vec4 color;
        uniform sampler2D u_flag; // Flag.PNG
        void main() { color = vec4(0, shade() * texture(u_flag, vec2(0.25)).b, 0, ONE); }";
    let library = "\u{feff}float shade() { return 1.0; }\r\n";
    let folder = folder(&[("é a.FRAG", &shader.replace('\n', "\r\n")), ("lib/shade.glsl", library)]);
    assert_green(&folder, &["é a.FRAG"]);
}

#[test]
fn images_bind_in_order_by_name_and_by_comment() {
    let reads = |sampler: &str, v: f32| {
        format!(
            "texture2D({sampler}, vec2(0.5, {v:?})) == vec4(1, 0, 0, 1) && {sampler}Resolution == vec2(3, 2)"
        )
    };
    let declared = |sampler: &str, comment: &str| {
        format!("uniform vec2 {sampler}Resolution;\nuniform sampler2D {sampler}; {comment}")
    };
    let chosen = "texture(u_layers[int(gl_FragCoord.x) & 1], vec2(0.75)).r == float(int(gl_FragCoord.x) & 1) && texture(u_ramp, 0.5).a == 1.0";
    let folder = folder(&[
        ("repeats.frag", &book(&declared("u_tex0", ""), &reads("u_tex0", 1.75))),
        ("clamps.frag", &book(&declared("u_wood", "// flag.png"), &reads("u_wood", 1.25))),
        ("unflipped.frag", &book(&declared("u_wood", ""), &reads("u_wood", 0.25))),
        ("array.frag", &book("uniform sampler2D u_layers[2]; uniform sampler1D u_ramp;", chosen)),
    ]);
    assert_green(&folder, &["repeats.frag", "flag.png"]);
    assert_green(&folder, &["clamps.frag"]);
    assert_green(&folder, &["unflipped.frag", "--set", "u_wood=flag.png", "--set", "u_wood.flip=false"]);
    assert_green(&folder, &["array.frag", "--set", "u_layers[1]=flag.png", "--set", "u_ramp=flag.png"]);
}

#[test]
fn an_unbound_texture_is_black_with_a_note() {
    let folder = folder(&[
        (
            "a.frag",
            "uniform sampler2D u_tex0, u_unread; void main() { gl_FragColor = texture2D(u_tex0, vec2(0.5)); }",
        ),
        ("b.frag", &toy("texture(iChannel1, vec3(p, 1))")),
    ]);
    for (shader, hint) in [("a.frag", "--set u_tex0="), ("b.frag", "--set iChannel1=")] {
        let told = folder
            .run(&["render", shader, "-o", "out.png", "--size", "2x2", "--device", "cpu"])
            .succeeded()
            .stderr;
        assert!(told.contains(hint) && told.matches("unbound-texture").count() == 1, "{told}");
        assert_eq!(folder.picture("out.png")[(0, 0)], BLACK);
    }
}

#[test]
fn glslviewer_passes_run_in_order_and_upright() {
    let shader = "uniform sampler2D u_buffer0; // 4x2
        uniform sampler2D u_doubleBuffer0, u_scene; uniform vec2 u_resolution; varying vec2 v_texcoord;
        void main() {
        #if defined(BUFFER_0)
            gl_FragColor = vec4(u_resolution.x, floor(gl_FragCoord.y), 0, 0);
        #elif defined(DOUBLE_BUFFER_0)
            gl_FragColor = texture2D(u_doubleBuffer0, v_texcoord) + texture2D(u_buffer0, v_texcoord);
        #elif defined(POSTPROCESSING)
            gl_FragColor = texture2D(u_scene, v_texcoord).bgra;
        #else
            gl_FragColor = vec4(texture2D(u_doubleBuffer0, v_texcoord).rg / 255.0, 1, 1);
        #endif
        }";
    for device in devices() {
        let picture = folder(&[("a.frag", shader)])
            .render(&["a.frag", "--size", "8x8", "--fps", "1", "--time", "9", "--device", device]);
        assert_eq!(
            [picture[(0, 0)].0, picture[(0, 7)].0],
            [[255, 10, 40, 255], [255, 0, 40, 255]],
            "on {device}"
        );
    }
}

#[test]
fn a_vertex_shader_draws_a_mesh_through_glslviewers_camera() {
    let vertex = "uniform mat4 u_modelViewProjectionMatrix; attribute vec4 a_position; flat varying float v_id;
        void main() { v_id = a_position.y; gl_Position = u_modelViewProjectionMatrix * (a_position + vec4(0.5, 0, 0, 0)); }";
    let fragment = "flat varying float v_id; uniform sampler2D u_scene; varying vec2 v_texcoord;
        void main() {
        #if defined(BACKGROUND)
            gl_FragColor = vec4(0, 0, 1, 1);
        #elif defined(POSTPROCESSING)
            gl_FragColor = texture2D(u_scene, v_texcoord);
        #else
            gl_FragColor = vec4(0, gl_FrontFacing && v_id == 1.0, 0, 1);
        #endif
        }";
    let direct = fragment.replace("POSTPROCESSING", "NEVER");
    let folder = folder(&[
        ("a.vert", vertex),
        ("post.frag", fragment),
        ("direct.frag", &direct),
        ("a.obj", "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n"),
    ]);
    for (shader, device) in ["post.frag", "direct.frag"]
        .into_iter()
        .flat_map(|shader| devices().iter().map(move |device| (shader, device)))
    {
        let picture = folder.render(&[shader, "a.vert", "a.obj", "--size", "100x100", "--device", device]);
        // One unit is 31.7 pixels, so the corners are at (34, 82), (98, 82) and (66, 18).
        assert_eq!(
            [(38, 80), (66, 23), (31, 80), (50, 30), (66, 84)].map(|place| picture[place]),
            [GREEN, GREEN, BLUE, BLUE, BLUE],
            "{shader} on {device}"
        );
    }
    folder.run(&["render", "direct.frag"]).failed_with(&["v_id", "direct.frag:1"]);
}

#[test]
fn an_export_wires_its_buffers_and_samplers() {
    let buffer = |channel: u32, id: &str, filter: &str| json!({"channel": channel, "id": id, "type": "buffer", "sampler": {"filter": filter, "wrap": "clamp"}});
    let image = json!({"channel": 2, "id": 9, "ctype": "texture", "src": "/media/a/flag.png", "sampler": {"vflip": "false"}});
    let pass = |kind: &str, name: &str, code: &str, inputs| json!({"type": kind, "name": name, "code": code, "inputs": inputs, "outputs": [{"id": name}]});
    let verdict = "vec4(0, LAST(iChannel0).x == 4.0 && textureLod(iChannel0, vec2(0), 9.0).y == 4.0 && texture(iChannel2, vec2(0.25)).r == 1.0, 0, 0)";
    let export = json!({"Shader": {"renderpass": [
        pass("image", "Image", &toy(verdict), json!([buffer(0, "Buffer B", "mipmap"), image])),
        pass("buffer", "Buffer B", &toy("vec4(LAST(iChannel1).x, p.x, 0, 0)"), json!([buffer(1, "Buffer A", "nearest")])),
        pass("buffer", "Buffer A", &toy("LAST(iChannel3) + 1.0"), json!([buffer(3, "Buffer B", "nearest")])),
        pass("common", "Common", "#define LAST(channel) texelFetch(channel, ivec2(p), 0)", json!([])),
    ]}});
    let folder = folder(&[("toy.json", &export.to_string()), ("other.json", "{}")]);
    for device in devices() {
        assert_green(&folder, &["toy.json", "--fps", "1", "--time", "3", "--device", device]);
    }
    folder.run(&["render", "other.json"]).failed_with(&["not a Shadertoy export"]);
}

#[test]
fn hashes_and_fractals_are_rounded_as_mesa_rounds_them() {
    for shader in shaders_in("cases/rounding") {
        let name = shader.to_str().unwrap();
        let ours = Folder::new().render(&[name, "--size", "64x64", "--time", "1.25"]);
        Tolerance::GLSL.assert_close(name, &ours, &open(&shader.with_extension("png")));
    }
}

#[test]
fn regrouping_respects_precise_and_the_range_of_floats() {
    let looping = "float spin(float x) { for (int turn = 0; turn < 99; turn++) x = abs(x); return x; }";
    let rounding =
        "bool rounds(float x) { precise float whole = (x + 12582912.0) - 12582912.0; return whole == 2.0; }";
    let folder = folder(&[
        ("a.frag", &book(&format!("{looping}{rounding}"), "rounds(spin(2.0 + gl_FragCoord.x / 99.0))")),
        (
            "b.frag",
            &book(
                &format!("{looping} float small() {{ return spin(gl_FragCoord.x) * 1e-30; }}"),
                "abs(small()) * 1e30 * 1e30 < 1e32",
            ),
        ),
    ]);
    ["a.frag", "b.frag"].into_iter().for_each(|shader| assert_green(&folder, &[shader]));
}

#[test]
fn a_hash_gives_the_same_noise_whether_parameters_are_live_or_not() {
    use shadeloom::{Device, Options, Session, View};
    let hash = "uniform float scale = 1.37;\nfloat hash(float n) { return fract(sin(n * 12.9898 + scale + 0.3) * 43758.5); }";
    let noise = |at| format!("vec4(vec3(hash(({at}.x + {at}.y * 57.0) * scale)), 1.0)");
    let folder = folder(&[
        (
            "a.frag",
            &format!("#version 120\n{hash} void main() {{ gl_FragColor = {}; }}", noise("gl_FragCoord")),
        ),
        (
            "a.gdshader",
            &format!("shader_type canvas_item; {hash} void fragment() {{ COLOR = {}; }}", noise("FRAGCOORD")),
        ),
    ]);
    for shader in ["a.frag", "a.gdshader"] {
        let [live, fixed] = [true, false].map(|live_parameters| {
            let mut session =
                Session::load(folder.path(shader), Options { live_parameters, ..Options::default() })
                    .unwrap();
            session.use_device(Device::Cpu, None).unwrap();
            session.render(&View::new([16, 16])).unwrap()
        });
        assert!(live == fixed && live.pixel(0, 0) != live.pixel(1, 0), "{shader}");
    }
}

#[test]
fn an_image_that_a_tabs_comment_names_is_found_in_any_case_or_said_to_be_missing() {
    let reading = |file| format!("// iChannel0: {file}\n{}", toy("texelFetch(iChannel0, ivec2(0), 0)"));
    let folder =
        folder(&[("a.frag", &reading("gone.png\n// iChannel0: FLAG.png")), ("b.frag", &reading("lost.png"))]);
    assert_eq!(folder.render(&["a.frag", "--size", "2x2"])[(0, 0)], BLUE);
    let told = folder.run(&["render", "b.frag", "--size", "2x2", "--device", "cpu"]).succeeded().stderr;
    assert!(told.contains("lost.png"), "{told}");
}

#[test]
fn tabs_are_wired_by_number_unless_set() {
    let folder = folder(&[
        ("toy/Image.frag", &format!("// iChannel1: the last, was a.png\n{}", toy("texture(iChannel1, p)"))),
        ("toy/Buffer A.frag", &toy("vec4(1, 0, 0, 0)")),
        ("toy/Buffer B.frag", &toy("texture(iChannel0, p).grba")),
    ]);
    assert_green(&folder, &["toy"]);
    assert_eq!(folder.render(&["toy", "--size", "2x2", "--set", "Image.iChannel1=BufferA"])[(0, 0)], RED);
}

#[test]
fn glslviewers_batch_lines_work_as_they_are() {
    let shader = "uniform float u_time, u_blue; uniform sampler2D u_flag;
        void main() { gl_FragColor = vec4(u_time / 255.0, texture2D(u_flag, vec2(0.25)).r * GAIN, u_blue, 1); }";
    let folder = folder(&[("a.frag", shader)]);
    let run = |commands: &str| {
        let line = format!(
            "glslviewer a.frag --device cpu --headless -w 8 -h 6 -DGAIN,0.2 -vFlip -u_flag flag.png -e u_blue,1 {commands}"
        );
        folder.run(&line.split(' ').collect::<Vec<_>>())
    };
    run("-E screenshot,a.png").succeeded();
    assert_eq!(
        (folder.picture("a.png").dimensions(), folder.picture("a.png")[(0, 0)].0),
        ((8, 6), [0, 51, 255, 255])
    );
    run("-E sequence,10,16,0.5").succeeded();
    assert_eq!(["00000.png", "00002.png"].map(|name| folder.picture(name)[(0, 0)][0]), [10, 14]);
    assert!(!folder.path("00003.png").exists());
    run("-e floor,off -e debug,off -E screenshot,50%d.png").succeeded();
    assert_eq!(folder.picture("50%d.png"), folder.picture("a.png"));
    run("-e debug,on -E screenshot,a.png").failed_with(&["`debug,on` is not supported"]);
    run("-e u_bleu,1 -E screenshot,a.png").failed_with(&["u_blue"]);
    run("--video 0 -E screenshot,a.png").failed_with(&["--video"]);
}
