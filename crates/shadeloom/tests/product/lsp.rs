use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use shadeloom_lsp::uri;

use crate::support::Folder;

/// Has one file open, with a cursor in it.
struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
    uri: String,
    position: Value,
    diagnostics: Value,
}

impl Editor {
    fn start(folder: &Folder, name: &str) -> Self {
        let mut server =
            folder.command(&["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let uri = uri::from_path(&folder.path(name));
        let mut editor = Self { server, output, uri, position: Value::Null, diagnostics: Value::Null };
        editor.request("initialize", json!({ "capabilities": {} }));
        editor.notify("initialized", json!({}));
        editor.notify("textDocument/didOpen", json!({ "textDocument": { "uri": editor.uri, "text": "" } }));
        editor
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        let request = Message::from(Request::new(1.into(), method.into(), params));
        request.write(self.server.stdin.as_mut().unwrap()).unwrap();
        loop {
            match Message::read(&mut self.output).unwrap().unwrap() {
                Message::Response(response) => return response.response_result.unwrap(),
                Message::Notification(published) => {
                    self.diagnostics = published.params["diagnostics"].clone()
                }
                Message::Request(_) => {}
            }
        }
    }

    /// Changes the text to `text`, whose `$` is the cursor, and asks something there.
    fn ask(&mut self, what: &str, text: &str) -> Value {
        let before = text.split('$').next().unwrap();
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        self.position = json!({ "line": before.matches('\n').count(), "character": character });
        let document = json!({ "uri": self.uri });
        let changes = json!([{ "text": text.replace('$', "") }]);
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
        let range = json!({ "start": self.position, "end": self.position });
        let params = json!({ "textDocument": document, "position": self.position, "range": range });
        self.request(&format!("textDocument/{what}"), params)
    }

    #[track_caller]
    fn assert_offers(&mut self, text: &str, offered: &[&str], not_offered: &[&str]) {
        let items = self.ask("completion", text);
        let has = |label: &&str| items.as_array().unwrap().iter().any(|item| item["label"] == *label);
        assert!(offered.iter().all(has) && !not_offered.iter().any(has), "{text}: {items}");
    }

    fn hover(&mut self, text: &str) -> Value {
        self.ask("hover", text)["contents"]["value"].take()
    }

    fn quit(mut self) {
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

#[test]
fn diagnostics_follow_the_text_and_offer_fixes() {
    let folder = Folder::with(&[("bad.gdshaderinc", "\nconst int A = 1.5;")]);
    let mut editor = Editor::start(&folder, "a.gdshader");
    let fixes = editor.ask("codeAction", "shader_type sky;\r\n/* 🌊 */ const float A = $1;");
    assert_eq!(editor.diagnostics[0]["code"], "type-mismatch");
    assert_eq!(editor.diagnostics[0]["range"]["start"], editor.position);
    assert_eq!(fixes[0]["edit"]["changes"][&editor.uri][0]["newText"], "1.0");

    editor.hover("shader_type sky;\n\n$#include \"bad.gdshaderinc\"");
    assert_eq!(editor.diagnostics[0]["range"]["start"], editor.position);
    assert_eq!(editor.diagnostics[0]["relatedInformation"][0]["location"]["range"]["start"]["line"], 1);

    editor.hover("shader_type sky;$");
    assert_eq!(editor.diagnostics, json!([]));
    editor.quit();
}

#[test]
fn completion_suits_the_place_in_half_typed_source() {
    let folder = Folder::new();
    let mut editor = Editor::start(&folder, "a.gdshader");
    let head = "shader_type spatial;\nstruct Wave { vec2 way; };\nuniform float speed;\n";
    let mut offers = |rest: &str, offered, not_offered| {
        editor.assert_offers(&format!("{head}{rest}"), offered, not_offered)
    };
    offers(
        "void fragment() { float a; AL$\nfloat b; }",
        &["ALBEDO", "TIME", "speed", "a", "mix"],
        &["POINT_SIZE", "b"],
    );
    offers("void vertex() {\n\tVERTEX.y = sin($", &["POINT_SIZE"], &["ALBEDO"]);
    offers("void f(Wave waves[2]) { waves[1].$ }", &["way"], &["speed"]);
    offers("void f(Wave wave) { wave.way.$", &["x", "xy"], &["z"]);
    offers("render_mode unshaded, $", &["cull_front"], &["light_only", "speed"]);
    offers("uniform sampler2D map : $", &["filter_nearest"], &["speed"]);
    offers("#inc$", &["speed"], &[]);
    editor.quit();
}

#[test]
fn hover_and_definitions_reach_into_includes() {
    let include = "#define SPEED 2.0\nfloat wave(float x) { return x; }\nvec2 wave(vec2 x) { return x; }\n";
    let folder = Folder::with(&[("my lib/wave.gdshaderinc", include)]);
    let mut editor = Editor::start(&folder, "a.gdshader");
    let shader = |body| {
        format!("shader_type spatial;\n#include \"my lib/wave.gdshaderinc\"\nvoid vertex() {{ {body} }}")
    };
    for (body, line) in
        [("UV = wa$ve(UV);", 2), ("UV.x = $wave(1.0);", 1), ("UV *= SPEED$;", 0), ("wave$(", 1)]
    {
        let place = editor.ask("definition", &shader(body));
        assert_eq!(uri::to_path(place["uri"].as_str().unwrap()), folder.path("my lib/wave.gdshaderinc"));
        assert_eq!(place["range"]["start"]["line"], line, "{body}");
    }
    assert_eq!(editor.hover(&shader("UV = wa$ve(UV);")), "vec2 wave(vec2 x)");
    assert_eq!(editor.hover(&shader("UV = VER$TEX.xz;")), "inout vec3 VERTEX");
    assert_eq!(editor.hover(&shader("UV = VERTEX.x$z;")), "vec2 xz");
    assert_eq!(editor.hover(&shader("UV = mi$x(UV, UV, 0.5);")), "vec2 mix(vec2, vec2, float)");
    editor.quit();
}

#[test]
fn glsl_and_unity_files_are_served() {
    let folder = Folder::new();
    let mut editor = Editor::start(&folder, "a.frag");
    editor.assert_offers(
        "uniform float u_time;\nvoid main() { gl_$ }",
        &["gl_FragCoord", "u_time"],
        &["ALBEDO"],
    );
    assert_eq!(editor.diagnostics[0]["code"], "unknown-name");
    editor.quit();

    let mut editor = Editor::start(&folder, "a.shader");
    let shader = "Shader \"A\" { SubShader { Pass {\nCGPROGRAM\n#pragma vertex vert\n#pragma fragment frag
        float4 _Tint;
        float4 vert(float4 at : POSITION) : SV_POSITION { return at; }
        float4 frag() : SV_Target { return _Ti$nt; }\nENDCG\n} } }";
    assert_eq!(editor.hover(shader), "uniform float4 _Tint");
    assert_eq!(editor.ask("definition", shader)["range"]["start"]["line"], 4);
    editor.assert_offers(shader, &["lerp", "_Tint"], &["ALBEDO"]);
    assert_eq!(editor.diagnostics, json!([]));
    for (right, wrong, code) in
        [("_Ti$nt", "$_Tnit", "unknown-name"), ("Pass {", "Pass { Cull $Up", "shaderlab")]
    {
        let text = shader.replace(right, wrong).replace("i$n", "in").replace('\n', "\r\n");
        editor.hover(&text);
        assert_eq!(editor.diagnostics[0]["code"], code);
        assert_eq!(editor.diagnostics[0]["range"]["start"], editor.position);
    }
    editor.quit();
}
