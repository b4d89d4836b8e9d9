use std::fs;

use serde_json::Value;

use crate::support::{Folder, Outcome, repository};

/// The code and line of each diagnostic.
fn summary(outcome: &Outcome) -> Vec<String> {
    outcome
        .json_lines()
        .iter()
        .map(|row| format!("{} {}", row["code"].as_str().unwrap(), row["line"]))
        .collect()
}

fn check_json(folder: &Folder, arguments: &[&str]) -> Outcome {
    folder.run(&[&["check", "--format", "json"], arguments].concat())
}

/// Checks a spatial shader whose text starts on line 2.
fn check_spatial(text: &str) -> Outcome {
    check_json(&Folder::with(&[("a.gdshader", &format!("shader_type spatial;\n{text}"))]), &[])
}

fn first_error_line(path: impl AsRef<std::path::Path>) -> Option<usize> {
    let report = shadeloom::check(&[path], &Default::default());
    report.diagnostics.iter().find(|found| found.is_error()).map(|error| error.location().unwrap().line())
}

fn rows(name: &str) -> Vec<[String; 3]> {
    let text = fs::read_to_string(repository(&format!("cases/check/{name}"))).unwrap();
    let columns = |line: &str| line.split('\t').map(String::from).collect::<Vec<_>>().try_into().unwrap();
    text.lines().map(columns).collect()
}

#[test]
fn verdicts_and_lines_are_godots() {
    for [path, _, line] in rows("verdicts.tsv") {
        assert_eq!(first_error_line(repository(&format!("cases/check/{path}"))), line.parse().ok(), "{path}");
    }
}

#[test]
fn godots_oddities_are_followed() {
    let folder = Folder::new();
    for [verdict, line, text] in rows("oddities.tsv") {
        let found = first_error_line(folder.write("a.gdshader", text.replace('⏎', "\n")));
        assert_eq!(found.is_none(), verdict == "ok", "{text}");
        assert!(line.is_empty() || found == line.parse().ok(), "line {found:?}, not {line}: {text}");
    }
}

#[test]
fn a_disputed_shader_is_an_error_that_says_who_rejects_it() {
    for [path, editor, _] in rows("disputed.tsv") {
        let outcome = check_json(&Folder::new(), &[&repository(&format!("cases/check/{path}"))]);
        let judge = if editor == "ok" { "Forward+ renderer rejects" } else { "Godot's editor" };
        assert!(outcome.json_lines()[0]["message"].as_str().unwrap().contains(judge), "{path}");
        assert_eq!(outcome.status, Some(1));
    }
}

#[test]
fn each_fault_gives_one_error_with_its_fix() {
    let outcome = check_spatial(
        "uniform vec4 tint : hint_color;
        void vertex() {
            float height = 1;
            VERTEX.y = heigth * tint.r
            for (int i = 0; i < ; i++) { VERTEX.x += 1.0; }
            VERTEX = (WORLD_MATRIX * vec4(VERTEX, 1.0)).xyz;
        }
        void fragment() { UV = vec2(0.0); }",
    );
    let expected = [
        "invalid-hint 2",
        "type-mismatch 4",
        "unknown-name 5",
        "syntax 6",
        "syntax 6",
        "unknown-name 7",
        "not-assignable 9",
    ];
    assert_eq!(summary(&outcome), expected);
    let rows = outcome.json_lines();
    assert_eq!([0, 1, 5].map(|at| &rows[at]["replacement"]), ["source_color", "1.0", "MODEL_MATRIX"]);
    assert_eq!(rows[2]["help"], "did you mean `height`?");
}

#[test]
fn warnings_are_given_where_they_are_true() {
    let cases = [
        ("float a; ALPHA = a;", "unset-variable"),
        ("float a; for (int i = 0; i < 2; i++) { if (UV.x > 0.5) a += 1.0; }", "unset-variable"),
        ("vec3 c; c.xy = UV; ALPHA = c.z;", "unset-variable"),
        ("float a; if (UV.x > 0.5) a = 1.0; else a = 2.0; ALPHA = a;", ""),
        ("float a; for (int i = 0; i < 2; i++) { if (i > 0) ALPHA = a; a = 1.0; }", ""),
        ("float a; ALPHA = modf(UV.x, a) + a;", ""),
        ("ALPHA = pow(sin(TIME) - 1.5, 2.0);", "negative-pow"),
        ("ALPHA = pow(-abs(UV.x), 2.0);", "negative-pow"),
        ("ALPHA = pow(UV.x - 0.5, 2.0);", ""),
        ("ALPHA = smoothstep(0.6, 0.5, UV.x);", "reversed-smoothstep"),
        ("ALPHA = smoothstep(0.5, UV.y, UV.x);", ""),
        ("ALPHA = fract(sin(UV.x) * 43758.5);", "sin-hash"),
        ("ALPHA = fract(sin(UV.x) * 3.0);", ""),
        ("ALPHA = -(-UV.x);", "double-negation"),
        ("ALPHA = -(-1.0);", ""),
        ("float a = 1.0, b = 2.0; ALPHA = SUB(b, a);", "macro-argument"),
        ("float a = 1.0, b = 2.0; ALPHA = SUB(a, b);", ""),
    ];
    for (body, code) in cases {
        let outcome =
            check_spatial(&format!("#define SUB(a, b) (a - b)\nvoid fragment() {{ {body} }}")).succeeded();
        assert_eq!(
            summary(&outcome),
            Vec::from_iter((!code.is_empty()).then(|| format!("{code} 3"))),
            "{body}"
        );
    }
}

#[test]
fn comments_and_options_silence_warnings_but_not_errors() {
    let hash = "ALPHA = fract(sin(UV.x) * 43758.5);";
    let text = format!(
        "void fragment() {{
        {hash} // shadeloom: allow(negative-pow, sin-hash)
        {hash}
        // shadeloom: allow(sin-hash)
        {hash}
        }}"
    );
    assert_eq!(summary(&check_spatial(&text)), ["sin-hash 4"]);
    assert!(summary(&check_spatial(&format!("{text} /* shadeloom: allow-file(sin-hash) */"))).is_empty());
    assert_eq!(
        summary(&check_spatial("const float A = 1; // shadeloom: allow(type-mismatch)")),
        ["type-mismatch 2"]
    );

    let folder = Folder::with(&[("a.gdshader", &format!("shader_type spatial;\n{text}"))]);
    assert_eq!(folder.run(&["check", "--deny-warnings"]).status, Some(1));
    folder.run(&["check", "--deny-warnings", "--allow", "sin-hash"]).succeeded();
}

const SCENE: &str = r#"[gd_scene format=3]

[ext_resource type="Shader" path="res://good.gdshader" id="1"]

[sub_resource type="Shader" id="inline"]
code = "shader_type canvas_item;
uniform int kind : hint_enum(\"a\", \"b\") = 1.5;
"

[sub_resource type="ShaderMaterial" id="material"]
shader = ExtResource("1")
shader_parameter/speed = 2.0
shader_parameter/sped = 2.0

[node name="Root" type="Node2D"]
"#;

#[test]
fn a_project_is_checked_with_its_scenes_includes_and_globals() {
    let user = "shader_type canvas_item;\n#include \"res://lib/bad.gdshaderinc\"\n";
    let folder = Folder::with(&[
        (
            "project.godot",
            "[shader_globals]\ntint={\n\"type\": \"color\",\n\"value\": Color(1, 1, 1, 1)\n}\n",
        ),
        ("a.gdshader", user),
        ("b.gdshader", user),
        ("lib/bad.gdshaderinc", "\n\nglobal uniform vec3 tint;\n"),
        ("good.gdshader", "shader_type canvas_item;\nglobal uniform vec4 tint;\nuniform float speed;\n"),
        ("level.tscn", SCENE),
        ("pattern.frag", "void main() {\n\tgl_FragColor = shade;\n}\n"),
        ("compute.glsl", "#[compute]\nvoid main() { barrier(); }\n"),
        (".godot/cached.gdshader", "broken"),
        ("ignored/.gdignore", ""),
        ("ignored/old.gdshader", "broken"),
    ]);
    let outcome = check_json(&folder, &["."]);
    assert_eq!(
        summary(&outcome),
        ["invalid-uniform 3", "type-mismatch 7", "unknown-parameter 13", "unknown-name 2"]
    );
    let rows = outcome.json_lines();
    assert_eq!([&rows[0]["file"], &rows[1]["file"]], ["lib/bad.gdshaderinc", "level.tscn"]);
    assert_eq!(rows[1]["column"], 46);
    assert!(folder.run(&["check"]).text().ends_with("checked 5 files: 3 errors, 1 warning\n"));
}

#[test]
fn a_mesh_that_leaves_its_cull_box_is_a_warning() {
    let warnings = |code: &str, setting: &str| {
        let scene = format!(
            "[gd_scene format=3]\n[sub_resource type=\"Shader\" id=\"1\"]\n\
            code = \"shader_type spatial; void vertex() {{ {code} }}\"\n\
            [sub_resource type=\"ShaderMaterial\" id=\"2\"]\nshader = SubResource(\"1\")\n\
            [sub_resource type=\"BoxMesh\" id=\"3\"]\nmaterial = SubResource(\"2\")\n\
            [node name=\"Box\" type=\"MeshInstance3D\"]\nmesh = SubResource(\"3\")\n{setting}\n"
        );
        summary(&check_json(&Folder::with(&[("a.tscn", &scene)]), &[]).succeeded())
    };
    assert_eq!(warnings("VERTEX.y += sin(TIME);", ""), ["leaves-cull-box 8"]);
    assert!(warnings("VERTEX.y += sin(TIME);", "extra_cull_margin = 1.0").is_empty());
    assert!(warnings("VERTEX *= 0.5;", "").is_empty());
    assert!(warnings("UV += TIME;", "").is_empty());
}

#[test]
fn an_include_by_itself_is_checked_as_the_type_that_suits_it() {
    let folder = Folder::with(&[("a.gdshaderinc", "void fragment() {\nCOLOR.rg = VERTEX;\nCOLOR.b = 1;\n}")]);
    assert_eq!(summary(&check_json(&folder, &["a.gdshaderinc"])), ["type-mismatch 3"]);
}

#[test]
fn globals_outside_a_project_are_a_warning() {
    assert_eq!(summary(&check_spatial("global uniform float wind;").succeeded()), ["no-project 2"]);
}

#[test]
fn macros_and_include_folders_come_from_the_command_line() {
    let folder = Folder::with(&[
        ("a.gdshader", "shader_type sky;\n#include \"sizes.gdshaderinc\"\n"),
        ("lib/sizes.gdshaderinc", "uniform float sizes[COUNT];"),
    ]);
    assert_eq!(summary(&check_json(&folder, &[])), ["bad-include 2"]);
    assert_eq!(summary(&check_json(&folder, &["-I", "lib"])), ["unknown-name 1"]);
    check_json(&folder, &["-I", "lib", "-D", "COUNT=4"]).succeeded();
}

#[test]
fn only_shader_files_are_included() {
    let folder = Folder::with(&[
        ("a.gdshader", "shader_type sky;\n#include \"notes.txt\"\n"),
        ("notes.txt", "private"),
    ]);
    let outcome = folder.run(&["check"]);
    assert!(outcome.text().contains("bad-include") && !outcome.text().contains("private"));
}

#[test]
fn a_file_saved_on_windows_gives_the_same_report() {
    let text = "shader_type sky;\n// größe\n#define A \\\n1\nconst float B = A;\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let [plain, saved] =
        [text, &windows].map(|text| check_json(&Folder::with(&[("my é/a.GDShader", text)]), &[]));
    assert_eq!(summary(&plain), ["type-mismatch 5"]);
    assert_eq!(plain.text(), saved.text());
}

#[test]
fn nothing_to_check_is_a_failure() {
    Folder::new().run(&["check"]).failed_with(&["no shader"]);
    assert_eq!(summary(&check_json(&Folder::new(), &["absent.gdshader"])), ["unreadable-file null"]);
}

#[cfg(unix)]
#[test]
fn names_and_messages_stay_text_in_every_format() {
    let name = "a,b\n::error::<script>.gdshader";
    let folder = Folder::with(&[(name, "#error 100% ::warning::\n")]);
    let output = |format| folder.run(&["check", "--format", format]).text().to_owned();
    assert_eq!(
        output("github"),
        "::error file=a%2Cb%0A%3A%3Aerror%3A%3A<script>.gdshader,line=1,col=1,title=preprocessor\
         ::the shader stops itself: #error 100%25 ::warning::\n"
    );
    assert!(output("human").lines().all(|line| !line.trim_start().starts_with("::")));
    assert_eq!(serde_json::from_str::<Value>(&output("json")).unwrap()["file"], name);
    let log: Value = serde_json::from_str(&output("sarif")).unwrap();
    let place = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "a%2Cb%0A%3A%3Aerror%3A%3A%3Cscript%3E.gdshader");
    assert_eq!(place["region"]["startLine"], 1);
}
