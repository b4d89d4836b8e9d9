//! `shadeloom derive`. What it prints is pasted into a shader and run.

use crate::support::{Folder, repository};

fn derive(folder: &Folder, input: &str, function: &str, language: &str) -> String {
    folder.run(&["derive", input, "--function", function, "--to", language]).succeeded().text().to_owned()
}

/// Asserts that `code` leaves `error` small at every pixel.
#[track_caller]
fn assert_agrees(declarations: &str, code: &str, set: &[&str]) {
    let shader = format!(
        "shader_type canvas_item;\n{declarations}\nvoid fragment() {{\nfloat error;\n{code}\nCOLOR = vec4(0.0, float(error < 1e-4), 0.0, 1.0);\n}}"
    );
    let folder = Folder::with(&[("a.gdshader", &shader)]);
    let picture = folder.render(&[&["a.gdshader", "--size", "16"], set].concat());
    assert!(picture.pixels().all(|pixel| pixel[1] == 255), "{set:?}\n{shader}");
}

#[test]
fn the_four_waves_get_their_hand_derived_slopes() {
    let path = repository("cases/godot/seeds/waves.gdshader");
    let text = std::fs::read_to_string(&path).unwrap();
    let own = &text[text.find("uniform").unwrap()..text.find("void vertex").unwrap()];
    let printed = derive(&Folder::new(), &path, "wave_at", "gdshader");
    assert!(printed.contains("float rate_x = ") && printed.contains("frequency.x"), "{printed}");
    let code = "PatternSample dx; PatternSample dy; PatternSample wave = wave_at_derivatives(UV, dx, dy);
        error = distance(vec3(wave.height, dx.height, dy.height), vec3(wave_at(UV).height, wave_at(UV).slope));";
    for function in 0..4 {
        assert_agrees(
            &format!("{own}{printed}"),
            code,
            &["--set", &format!("function={function}"), "--set", "frequency=2,3"],
        );
    }
}

const SERIES: &str = "uniform int terms = 5;
uniform bool doubled = true;
uniform float weights[6];
const float DECAY = 0.75;
float series(vec2 p, float t) {
    float sum = 0.0;
    float a = 1.0;
    float b = 2.0;
    for (int i = 0; i < terms; i++) {
        if (i == 4) { break; }
        sum += (a + weights[i]) * DECAY * p.x * p.y;
        float older = a; a = b; b = older;
    }
    uint bits = (uint(terms) * 3000000000u) >> 30u;
    return (doubled ? 2.0 * sum : sum) + float(bits) * t * t;
}
";

#[test]
fn loops_arrays_and_ints_survive_printing() {
    let folder = Folder::with(&[("a.gdshader", &format!("shader_type canvas_item;\n{SERIES}"))]);
    let printed = derive(&folder, "a.gdshader", "series", "gdshader");
    assert!(derive(&folder, "a.gdshader", "series", "gdscript").contains("const DECAY: float = 0.75"));
    assert!(printed.contains("DECAY") && printed.contains("sum_dp_x"), "{printed}");
    // The weights add up to 7, and `bits` is 1.
    let code = "vec2 d_p; float d_t; float value = series_derivatives(UV, 3.0, d_p, d_t);
        error = distance(vec4(value, d_p, d_t), vec4(series(UV, 3.0), 10.5 * UV.yx, 6.0));";
    assert_agrees(&format!("{SERIES}{printed}"), code, &["--set", "weights=0,1,0,0,9,9"]);
}

#[test]
fn other_dialects_come_with_their_declarations() {
    let source = "float gain;\nfloat f(vec2 uv) { return gain * uv.x * uv.x + uv.y; }\nvoid main() { gain = 2.0; gl_FragColor = vec4(1.0); }";
    let printed = derive(&Folder::with(&[("a.frag", source)]), "a.frag", "f", "gdshader");
    assert_agrees(
        &printed,
        "vec2 d; f_derivatives(UV, d); error = distance(d, vec2(6.0 * UV.x, 1.0));",
        &["--set", "gain=3"],
    );
}

#[test]
fn gdscript_has_the_uniforms_as_members() {
    let folder = Folder::with(&[(
        "a.gdshader",
        "shader_type spatial;\nuniform vec2 rate = vec2(2.0, 3.0);\nfloat lift(float x) { float phase = rate.y * x; return sin(phase); }",
    )]);
    let expected = "var rate: Vector2 = Vector2(2.0, 3.0)


func lift(x: float) -> float:
\tvar phase: float = rate.y * x
\treturn sin(phase)


## The value of lift(), and its partial derivatives: d_x.
func lift_derivatives(x: float) -> Dictionary:
\tvar phase: float = rate.y * x
\treturn {
\t\t\"value\": sin(phase),
\t\t\"d_x\": rate.y * cos(phase),
\t}
";
    assert_eq!(derive(&folder, "a.gdshader", "lift", "gdscript"), expected);
}

#[test]
fn what_cannot_be_derived_is_named() {
    let source = "shader_type spatial;\nuniform sampler2D map;\nfloat read(vec2 p) { return texture(map, p).r; }\nvoid put(out float x) { x = 1.0; }";
    let folder = Folder::with(&[("a.gdshader", source)]);
    folder.run(&["derive", "a.gdshader", "--function", "reed"]).failed_with(&["did you mean `read`"]);
    folder
        .run(&["derive", "a.gdshader", "--function", "put"])
        .failed_with(&["a.gdshader:4:", "`out` parameter"]);
    folder
        .run(&["derive", "a.gdshader", "--function", "read", "--to", "gdscript"])
        .failed_with(&["reads a texture"]);
    assert!(derive(&folder, "a.gdshader", "read", "gdshader").contains("textureLod(map, "));
}
