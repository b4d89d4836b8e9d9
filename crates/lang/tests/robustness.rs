//! Broken and oversized source gives diagnostics, never a panic or an overflowed stack.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shadeloom_lang::{godot, lint};
use shadeloom_source::{Diagnostic, Source, with_deep_stack};

const SAMPLE: &str = r#"shader_type spatial;
#define MIX(a, b) mix(a, b, 0.5)
#if defined(MIX) && CURRENT_RENDERER > 1
render_mode unshaded, cull_front;
#endif
struct Wave { vec2 way; float sizes[2]; };
const int COUNT = 1 + 1;
uniform sampler2D map : source_color, filter_nearest;
uniform int kind : hint_enum("a", "b") = 1;
varying flat int cell;
float height(const Wave wave, sampler2D own, out vec3 slope) {
    slope = texture(own, wave.way).rgb;
    for (int i = 0; i < COUNT; i++) { slope[i] += wave.sizes[i] * float(wave.sizes.length()); }
    switch (kind) { case 0: return MIX(1.0, slope.x); default: break; }
    do { slope = -slope; } while (slope.x < 0.0 ? true : false);
    return pow(slope.y, 2.0);
}
void vertex() { cell = 1; VERTEX.y += height(Wave(UV, {1.0, 2.0}), map, NORMAL); }
void fragment() { if (cell == 1) discard; else ALBEDO = vec3(dFdx(UV), 1); }
"#;

fn check(text: &str) -> Vec<Diagnostic> {
    with_deep_stack(|| {
        lint::diagnostics(&godot::check(&Source::new("a.gdshader", text), &Default::default()))
    })
}

fn codes_of_body(body: &str) -> Vec<&'static str> {
    let text = format!("shader_type canvas_item;\nvoid fragment() {{ float v = 0.0;\n{body}\n}}");
    check(&text).iter().map(Diagnostic::code).collect()
}

#[test]
fn every_unfinished_shader_has_an_error() {
    assert_eq!(check(SAMPLE), []);
    let last_function = SAMPLE.rfind("void").unwrap();
    for end in 0..SAMPLE.trim_end().len() {
        let found = check(&SAMPLE[..end]);
        assert!(end <= last_function || found.iter().any(Diagnostic::is_error), "{}", &SAMPLE[..end]);
    }
}

#[test]
fn depth_is_refused_once() {
    let deep = 20_000;
    let bodies = [
        format!("v = {}v{};", "(".repeat(deep), ")".repeat(deep)),
        format!("v = {}v;", "- ".repeat(deep)),
        format!("v = v{};", " + v".repeat(deep)),
        format!("v = UV{}.x;", ".xy".repeat(deep)),
        format!("v = {}v{};", "(".repeat(200), format!("{})", " + v".repeat(500)).repeat(200)),
        format!("{}v;", "v = ".repeat(deep)),
        format!("v = {}v;", "true ? v : ".repeat(deep)),
        "{".repeat(deep),
        "if (v > 0.0) v = 1.0; else ".repeat(deep),
        "float a[2000000000];".into(),
    ];
    for body in bodies {
        assert_eq!(codes_of_body(&body), ["limit"], "{}", &body[..20]);
    }
    assert!(codes_of_body(&format!("v = {}v{};", "(".repeat(900), ")".repeat(900))).is_empty());
}

#[test]
fn growth_is_refused() {
    let structs: String = (1..40).map(|n| format!("struct S{n} {{ S{0} a; S{0} b; }};\n", n - 1)).collect();
    let macros: String = (10..50).map(|n| format!("#define M{n}(x) M{}(x x)\n", n + 1)).collect();
    for text in [format!("struct S0 {{ float x; }};\n{structs}"), format!("{macros}M10(1)")] {
        assert_eq!(check(&format!("shader_type sky;\n{text}"))[0].code(), "limit");
    }
    assert_eq!(codes_of_body(&"v = 1;\n".repeat(500)).len(), 101);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_fault_of_a_shuffled_shader_has_a_place(moves in prop::collection::vec(any::<(usize, usize)>(), 1..6)) {
        let mut pieces: Vec<_> = SAMPLE.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
        for (from, to) in moves {
            let count = pieces.len();
            pieces[to % count] = pieces[from % count];
        }
        for found in check(&pieces.concat()) {
            prop_assert!(found.location().is_some(), "{found}");
        }
    }
}
