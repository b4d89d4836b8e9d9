use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const GLSL: Dialect = Dialect::Glsl(Version { number: 100, is_es: true });

/// The tokens with spaces between, then each diagnostic with its line.
fn output(dialect: Dialect, text: &str) -> String {
    let resolver = |name: &str, _: &Source| match name {
        "once.glsl" => Ok(Source::new(name, "#pragma once\nonce")),
        "plain.glsl" => Ok(Source::new(name, "plain")),
        "cycle.glsl" => Ok(Source::new(name, "#include \"cycle.glsl\"\nround")),
        _ => Err(Diagnostic::warning("missing", "no such file")),
    };
    let defines = [("GIVEN".to_owned(), "7".to_owned())];
    let out =
        preprocess(&[Source::new("test", text)], Options { dialect, defines: &defines, resolver: &resolver });
    let words =
        out.tokens.iter().map(|token| out.symbols[token.symbol].to_owned()).filter(|word| !word.is_empty());
    let faults = out
        .diagnostics
        .iter()
        .map(|fault| format!("[{}: {}]", fault.location().unwrap().line(), fault.code()));
    words.chain(faults).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(dialect: Dialect, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(output(dialect, text), *expected, "{text}");
    }
}

#[test]
fn macros_expand_as_in_c() {
    check(
        GLSL,
        &[
            ("#define A B\n#define B A\nA B GIVEN", "A B 7"),
            ("#define F(x) x+x\nF(F(1)) F\n(2) F;", "1 + 1 + 1 + 1 2 + 2 F ;"),
            ("#define F (x) x\nF(1)", "( x ) x ( 1 )"),
            ("#define F(a, b) b a\nF((1, 2), ) F(,)", "( 1 , 2 )"),
            ("#define F() 1\nF()", "1"),
            ("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"),
            (
                "#define N 1\n#define P(a, b) a##b\n#define Q(a, b) P(a, b)\nP(x, N) Q(x, N) P(, y) P(y, ) P(,)",
                "xN x1 y y",
            ),
            ("#define T(a, b, c) x a##b##c\nT(1,,3) T(,,3) T(1,2,3)", "x 13 x 3 x 123"),
            ("#define S(x) #x\nS(a  +b)", "\"a +b\""),
            ("#define V(f, ...) f(__VA_ARGS__)\nV(g, 1, 2) V(h)", "g ( 1 , 2 ) h ( )"),
            ("#define M -1\n-M", "- - 1"),
            ("#define L 1 \\\n 2 // c\nL\n#undef L\nL", "1 2 L"),
            ("#define F(x) x\nF(\n#if 0\n1\n#else\n2\n#endif\n)", "2"),
            ("__LINE__\n#line 40 3\n__LINE__ __FILE__", "1 40 3"),
        ],
    );
}

#[test]
fn conditions_choose_one_part() {
    check(
        GLSL,
        &[
            ("#if 1 + 2 * 3 == 7 && !UNKNOWN && (0x10 >> 2) == 04\na\n#else\nb\n#endif", "a"),
            ("#if 0\n#bad '\n#if 1/0\n#else\nx\n#endif\n#elif defined GIVEN\na\n#elif 1/0\n#endif", "a"),
            ("#if 1 || 1/0\na\n#endif\n#if 0 ? 1/0 : -1 < 0\nb\n#endif", "a b"),
            ("#define D defined(GIVEN)\n#if D\na\n#endif", "a"),
            ("#ifdef GL_ES\n__VERSION__\n#endif", "100"),
            ("// first\n#version 330 core\n#ifndef GL_ES\n__VERSION__\n#endif", "330"),
        ],
    );
}

#[test]
fn glsl_includes_each_file_once_and_hlsl_as_asked() {
    let twice =
        "#include \"plain.glsl\"\n#include <plain.glsl>\n#include \"once.glsl\"\n#include \"once.glsl\"";
    check(
        GLSL,
        &[
            (twice, "plain once"),
            ("#pragma include \"cycle.glsl\"", "round"),
            ("#include \"gone.glsl\"\na", "a [1: missing]"),
        ],
    );
    check(Dialect::Hlsl, &[(twice, "plain plain once"), ("#include \"cycle.glsl\"", "[1: limit]")]);
}

#[test]
fn faults_name_their_line() {
    check(
        GLSL,
        &[
            ("\n#if 1\na", "a [2: preprocessor]"),
            ("#endif\n#else", "[1: preprocessor] [2: preprocessor]"),
            ("#if 1.5\n#endif\n#if 1/0\n#endif", "[1: preprocessor] [3: preprocessor]"),
            ("#define F(a) a\nF(1, 2)\nF(", "1 [2: preprocessor] [3: preprocessor]"),
            ("#define A 1\n#define A 1\n#define A 2\n#define GIVEN 0\nA", "2 [3: macro-redefined]"),
            ("#error stop\n#version 123\n#defien", "[1: preprocessor] [2: preprocessor] [3: preprocessor]"),
        ],
    );
    let doubling = format!("#define T(x) x x x x x x x x\n{}1{}", "T(".repeat(20), ")".repeat(20));
    check(GLSL, &[(&doubling, "[2: limit]")]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_mix_of_directives_leaves_plain_code_before_it_alone(
        text in r"(\n#(define|if|elif|else|endif|undef|ifdef|line|include)|[ \n]|[AB(),#1/]|##|defined){0,60}"
    ) {
        let output = output(GLSL, &format!("kept ;\n{text}"));
        prop_assert!(output.starts_with("kept ;"));
    }
}
