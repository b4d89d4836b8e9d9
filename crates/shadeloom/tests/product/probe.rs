//! `probe` and `render --show`.

use serde_json::{Value, json};

use crate::support::{Folder, devices};

const SIZE: [&str; 2] = ["--size", "16x16"];

fn probe(folder: &Folder, file: &str, question: &[&str]) -> (Option<i32>, Vec<Value>) {
    let outcome = folder.run(&[&["probe", file, "--format", "json"], question, &SIZE].concat());
    assert!(!outcome.stderr.contains("error"), "{}", outcome.stderr);
    (outcome.status, outcome.json_lines())
}

fn values<'a>(rows: &'a [Value], name: &str) -> Vec<&'a Value> {
    rows.iter().filter(|row| row["name"] == name).map(|row| &row["value"]).collect()
}

/// `body` starts on line 3, with `x` running from 0 to 15 across the picture.
fn glsl(body: &str) -> String {
    format!("void main() {{\n    float x = floor(gl_FragCoord.x);\n{body}\n}}")
}

fn unity(code: &str) -> String {
    format!(
        "Shader \"Test\" {{ SubShader {{ Pass {{ CGPROGRAM\n#pragma vertex vert\n#pragma fragment frag\n\
         #include \"UnityCG.cginc\"\n{code}\nENDCG }} }} }}"
    )
}

/// The first file is the input. Exactly one fault is found, on the line that says `// here`.
#[track_caller]
fn planted(files: &[(&str, &str)], code: &str) -> Value {
    let (status, faults) = probe(&Folder::with(files), files[0].0, &["--find-nan"]);
    let marked = |&(name, text): &(&str, &str)| {
        Some((name.to_owned(), text.lines().position(|line| line.contains("// here"))? + 1))
    };
    let (file, line) = files.iter().find_map(marked).unwrap();
    assert_eq!((status, faults.len()), (Some(1), 1), "{faults:#?}");
    assert!(faults[0]["file"].as_str().unwrap().ends_with(&file), "{faults:#?}");
    assert_eq!((&faults[0]["line"], &faults[0]["code"]), (&json!(line), &json!(code)), "{faults:#?}");
    faults[0].clone()
}

#[test]
fn a_pixel_lists_its_assignments_through_calls_and_loops() {
    let shader = "float twice(float v) { return 2.0 * v; }
void main() {
    float sum = gl_FragCoord.x;
    for (float i = 0.0; i < gl_FragCoord.y; i += 1.0) {
        sum = twice(sum);
    }
    if (sum < 0.0) { sum = 0.0; }
    gl_FragColor = vec4(sum / 255.0, 0.0, 0.0, 1.0);
}";
    let folder = Folder::with(&[("a.frag", shader)]);
    let (status, rows) = probe(&folder, "a.frag", &["--pixel", "5,13"]);
    assert_eq!(status, Some(0));
    assert_eq!(values(&rows, "sum"), [&json!([5.5]), &json!([11.0]), &json!([22.0]), &json!([44.0])]);
    assert_eq!(values(&rows, "return").len(), 3);
    assert_eq!((&rows[0]["file"], &rows[0]["line"]), (&json!("a.frag"), &json!(3)));
    assert_eq!(folder.render(&["a.frag", "--size", "16x16"])[(5, 13)][0], 44);
    let listing = folder.run(&["probe", "a.frag", "--pixel", "5,13", "--size", "16x16"]).succeeded();
    assert!(
        listing.text().contains("    5 |         sum = twice(sum);\n      :           sum = 11.0\n"),
        "{}",
        listing.text()
    );
}

#[test]
fn traced_values_are_the_pictures_own_bit_for_bit() {
    use shadeloom::{Device, Format, Number, Options, Session, View};
    let shader = "uniform sampler2D u_tex0;
void main() {
    vec2 p = sin(gl_FragCoord.xy * 12.9898) * 3.7;
    vec2 unset;
    for (int turn = 0; turn < 30; turn++) p = unset + vec2(p.x * p.x - p.y * 0.3, 1.0) * 0.1 + 3.0 * cos(p.yx + 0.2 + 1.0);
    gl_FragColor = texture2D(u_tex0, p) * fract(p.x * 43758.5) + fwidth(p.y) * pow(abs(p.x), 1.7);
}";
    let folder = Folder::with(&[("a.frag", shader)]);
    image::RgbaImage::from_fn(8, 8, |x, y| [x * 31, y * 29, x * y, 255].map(|level| level as u8).into())
        .save(folder.path("t.png"))
        .unwrap();
    let options = Options {
        images: vec![folder.path("t.png")],
        picture_format: Format::Rgba32Float,
        ..Options::default()
    };
    let mut session = Session::load(folder.path("a.frag"), options).unwrap();
    session.use_device(Device::Cpu, None).unwrap();
    let (view, mut pixels) = (View::new([7, 5]), Vec::<[f32; 4]>::new());
    let keep = |picture: shadeloom_frame::Picture<'_>| {
        pixels = bytemuck::pod_collect_to_vec(picture.bytes);
        Ok(())
    };
    session.render_each([view], keep).unwrap();
    for [x, y] in [[0, 0], [3, 2], [6, 4]] {
        let runs = session.probe_pixel(&view, [x, y]).unwrap();
        let drawn = pixels[(y * 7 + x) as usize].map(Number::Float);
        assert_eq!(runs[0].assignments.last().unwrap().value[..3], drawn[..3]);
    }
}

#[test]
fn a_mesh_is_traced_from_a_pixel_to_its_vertices() {
    let shader = "shader_type spatial;
render_mode unshaded;
varying float number;
void vertex() { number = float(VERTEX_ID); }
void fragment() { ALBEDO = vec3(UV, number); }";
    let folder = Folder::with(&[("a.gdshader", shader)]);
    assert_eq!(values(&probe(&folder, "a.gdshader", &["--vertex", "7"]).1, "number"), [&json!([7.0])]);
    assert_eq!(values(&probe(&folder, "a.gdshader", &["--pixel", "8,8"]).1, "ALBEDO").len(), 1);
    assert_eq!(probe(&folder, "a.gdshader", &["--pixel", "0,0"]), (Some(0), Vec::new()));
    folder.run(&["probe", "a.gdshader", "--vertex", "99999"]).failed_with(&["no vertex 99999"]);
    folder
        .run(&["probe", "a.gdshader", "--pixel", "16,0", "--size", "16x16"])
        .failed_with(&["no pixel 16,0"]);
}

#[test]
fn glsl_faults_are_traced_to_their_lines() {
    let find = |body: &str, code| planted(&[("a.frag", &glsl(body))], code);
    let root = find("float r = sqrt(x - 4.0); // here\nr += 1.0;\ngl_FragColor = vec4(r);", "nan");
    assert_eq!(
        [&root["pixels"], &root["pixel"], &root["operands"]],
        [&json!(64), &json!([0, 0]), &json!([-4.0])]
    );
    let in_loop = "float s = 0.0;\nfor (float i = x; i > -1.0; i -= 1.0) {\ns += i / i; // here\n}\ngl_FragColor = vec4(s);";
    assert_eq!(find(in_loop, "nan")["operands"], json!([0.0, 0.0]));
    find("vec3 n = normalize(vec3(0.0)); // here\ngl_FragColor = vec4(max(n, 0.0), 1.0);", "infinity");
    find("float p = pow(x - 4.0, 2.0); // here\ngl_FragColor = vec4(p);", "nan");
    assert_eq!(find("int r = (int(x) - 2) % 4; // here\ngl_FragColor = vec4(r);", "undefined")["pixels"], 32);
    let unset =
        find("float a;\nif (x > 2.0) a = 1.0;\nfloat b = a + 1.0; // here\ngl_FragColor = vec4(b);", "unset");
    assert_eq!((&unset["pixels"], &unset["message"]), (&json!(48), &json!("`a` is read before it is set")));
    let beside = find("float r = log(x); // here\ngl_FragColor = vec4(dFdx(r));", "infinity");
    assert_eq!(beside["pixels"], 32);
    let main = format!("#include \"lib.glsl\"\n{}", glsl("gl_FragColor = vec4(falloff(x));"));
    planted(
        &[("a.frag", &main), ("lib.glsl", "float falloff(float d) {\n    return log(d - 2.5); // here\n}")],
        "nan",
    );
}

#[test]
fn godot_faults_are_traced_to_their_lines() {
    let find = |shader: &str, code| planted(&[("a.gdshader", shader)], code);
    find("shader_type canvas_item;\nvoid fragment() {\n    COLOR.r = log(UV.x - 0.5); // here\n}", "nan");
    let lit = "shader_type spatial;\nuniform vec3 bend;\nvoid fragment() {\n    NORMAL = normalize(bend); // here\n}";
    find(lit, "infinity");
    let moved =
        find("shader_type spatial;\nvoid vertex() {\n    VERTEX.y += sqrt(VERTEX.x); // here\n}", "nan");
    assert!(moved["vertices"].as_u64().unwrap() > 0 && moved["vertex"].is_u64(), "{moved}");
    let carried =
        "shader_type spatial;\nvarying float v;\nvoid vertex() {\n    v = asin(UV.y * 3.0); // here\n}
void fragment() { ALBEDO = vec3(v); }";
    let carried = find(carried, "nan");
    assert!(carried["pixels"].as_u64().unwrap() > 0 && carried["vertex"].is_u64(), "{carried}");
    let main = "shader_type canvas_item;\n#include \"lib.gdshaderinc\"\nvoid fragment() { COLOR.g = ratio(floor(UV.x)); }";
    planted(
        &[("a.gdshader", main), ("lib.gdshaderinc", "float ratio(float v) {\n    return v / v; // here\n}")],
        "nan",
    );
}

#[test]
fn unity_faults_are_traced_to_their_lines() {
    let code = "float4 vert(float4 p : POSITION) : SV_POSITION { return UnityObjectToClipPos(p); }
float4 frag(float4 p : SV_POSITION) : SV_Target {
    return sqrt(8 - p.x); // here
}";
    planted(&[("a.shader", &unity(code))], "nan");
}

#[test]
fn godot_2_faults_are_traced_to_their_lines() {
    let material = r#"[gd_resource type="ShaderMaterial" format=1]
[sub_resource type="MaterialShader" id=1]
_code = { "fragment":"float depth = UV.x - 2.0;
DIFFUSE = vec3(sqrt(depth), 0, 0); // here
", "light":"", "vertex":"" }
[resource]
shader/shader = SubResource( 1 )"#;
    planted(&[("a.tres", material)], "nan");
}

#[test]
fn two_faults_in_one_pixel_are_both_found() {
    let shader = glsl("float a = sqrt(x - 2.0);\nfloat b = sqrt(x - 5.0);\ngl_FragColor = vec4(a + b);");
    let (_, faults) = probe(&Folder::with(&[("a.frag", &shader)]), "a.frag", &["--find-nan"]);
    let found: Vec<_> = faults.iter().map(|fault| (fault["line"].clone(), fault["pixels"].clone())).collect();
    assert_eq!(found, [(json!(3), json!(32)), (json!(4), json!(80))]);
}

#[test]
fn faults_that_never_reach_the_output_are_not_reported() {
    for body in [
        "float r = 0.0; if (x > 4.0) { r = sqrt(x - 4.0); } gl_FragColor = vec4(r);",
        "float r = sqrt(x - 4.0); gl_FragColor = vec4(x < 4.0 ? 0.0 : r);",
        "float r = sqrt(x - 4.0); gl_FragColor = vec4(isnan(r) ? 0.0 : r);",
        "float r = 0.0; for (int i = 0; i < 40; i++) r += exp(-1.0 / floor(x * 0.001)); gl_FragColor = vec4(r);",
        "float r = sqrt(x - 4.0); if (x < 4.0) discard; gl_FragColor = vec4(r);",
        "gl_FragColor = vec4(x >= 4.0 && sqrt(x - 4.0) < 2.0);",
        "float unused = log(-x); gl_FragColor = vec4(min(1.0 / x, 1.0));",
        "float a; if (x > 4.0) a = 1.0; else a = 2.0; gl_FragColor = vec4(a);",
        "gl_FragColor = vec4(refract(vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), x), 1.0);",
    ] {
        let found = probe(&Folder::with(&[("a.frag", &glsl(body))]), "a.frag", &["--find-nan"]);
        assert_eq!(found, (Some(0), Vec::new()), "{body}");
    }
}

#[test]
fn a_variable_is_painted_with_negatives_and_nans_told_apart() {
    let shader = glsl(
        "float h = x - 5.0;\nh = x > 14.5 ? sqrt(-x) : h;\nvec2 p = vec2(0.25);\np.y = 1.0;\ngl_FragColor = vec4(1.0);",
    );
    let folder = Folder::with(&[("a.frag", &shader)]);
    for device in devices() {
        let show = |name| folder.render(&["a.frag", "--size", "16x16", "--show", name, "--device", device]);
        let last = show("h");
        assert_eq!(
            [last[(5, 0)].0, last[(7, 0)].0, last[(15, 0)].0],
            [[0, 0, 0, 255], [51, 51, 51, 255], [255, 0, 255, 255]]
        );
        assert!(last[(0, 0)][2] > 2 * last[(0, 0)][0]);
        assert_eq!(show("h@3")[(15, 0)].0, [255; 4]);
        assert_eq!([show("p")[(0, 0)].0, show("p.x")[(0, 0)].0], [[64, 255, 0, 255], [64, 64, 64, 255]]);
    }
    let run = |name| folder.run(&["render", "a.frag", "--size", "16x16", "--device", "cpu", "--show", name]);
    assert!(run("h").succeeded().stderr.contains("-5.0 to 9.0"));
    run("h@5").failed_with(&["line 5", "3, 4"]);
    run("height").failed_with(&["`height`"]);
}

#[test]
fn built_ins_and_vertex_variables_can_be_shown() {
    let shader = "shader_type spatial;\nvoid vertex() { float lift = 0.6; VERTEX *= lift + 0.4; }\nvoid fragment() { ALBEDO.rg = UV; }";
    let folder = Folder::with(&[("a.gdshader", shader)]);
    let show = |name| folder.render(&["a.gdshader", "--size", "16x16", "--show", name]);
    let lift = show("lift");
    assert_eq!([lift[(8, 8)].0, lift[(0, 0)].0], [[153, 153, 153, 255], [0; 4]]);
    assert_eq!(show("UV"), show("ALBEDO"));
}

#[test]
fn nans_are_found_behind_a_zero_uniform_in_a_buffer_and_twice_on_a_line() {
    let times_zero =
        "uniform float z;\nvoid main() { gl_FragColor = vec4(0.5 + z * sqrt(-gl_FragCoord.x)); }";
    let buffered = "uniform sampler2D u_buffer0;\nvoid main() {\n#ifdef BUFFER_0\ngl_FragColor = vec4(sqrt(-gl_FragCoord.x));
        #else\ngl_FragColor = texture2D(u_buffer0, vec2(0.5));\n#endif\n}";
    let twice = "void main() { float x = gl_FragCoord.x - 1.0;\ngl_FragColor = vec4(sqrt(x) + log(-x)); }";
    for (source, line, count) in [(times_zero, 2, 1), (buffered, 4, 1), (twice, 2, 2)] {
        let folder = Folder::with(&[("a.frag", source)]);
        let found = folder
            .run(&["probe", "a.frag", "--size", "2x2", "--find-nan", "--format", "json"])
            .failed_with(&[])
            .json_lines();
        assert_eq!(found.iter().filter(|fault| fault["line"] == line).count(), count, "{found:?}");
    }
}
