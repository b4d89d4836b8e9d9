//! Operators, variables and built-in functions, against values worked out on paper.

use super::run;

/// Each case is a body that returns true when the int `x` is 1. `one` is the same as a float.
#[track_caller]
fn hold(before: &str, cases: &[&str]) {
    const NEAR: &str = "bool near(vec4 a, vec4 b) { return distance(a, b) < 1e-5; }
        bool near(float a, float b) { return near(vec4(a), vec4(b)); }";
    for case in cases {
        let body = if case.contains("return") { (*case).to_owned() } else { format!("return {case};") };
        assert_eq!(
            run(&format!("{NEAR}\n{before}\nbool f(int x) {{ float one = float(x); {body} }}"), 1),
            [1],
            "{case}"
        );
    }
}

#[test]
fn edges_that_glsl_leaves_open_are_mesas() {
    hold(
        "",
        &[
            "smoothstep(one, 0.0, 0.25) == 0.84375",
            "smoothstep(one, one, 2.0) == 1.0 && smoothstep(one, one, 0.0) == 0.0",
            "mod(-one, 3.0) == 2.0 && mod(one, -3.0) == -2.0",
            "pow(-3.0 * one, 2.0) == 9.0 && pow(-2.0 * one, 4.0) == 16.0",
            "mix(1e30, 0.5, one) == 0.5",
            "round(2.5 * one) == 2.0 && sign(one - 1.0) == 0.0 && normalize(-3.0 * one) == -1.0",
            "clamp(sqrt(-one), 0.25, 1.0) == 0.25",
            "-7 % (3 * x) == -1 && 7 / (x - 1) == 0",
        ],
    );
}

#[test]
fn products_are_fused_with_sums_except_in_hashes() {
    let hashes = "float hash(float x) { return fract(x * x - 1.0); } float hash(vec3 p) { return fract(dot(p, vec3(1))); }";
    hold(
        hashes,
        &[
            "float v = one + exp2(-13.0); return v * v - 1.0 == exp2(-12.0) + exp2(-26.0) && hash(v) == exp2(-12.0);",
            "hash(vec3(0.5 * one, 1e9, -1e9)) == 0.5",
        ],
    );
}

#[test]
fn a_mix_of_scaled_values_is_exact_at_its_ends_and_middle() {
    hold(
        "",
        &[
            "float a = 3.0 * one / 256.0, b = 7e8 * one / 256.0; return mix(a, b, one) == b && mix(a, b, one - 1.0) == a && mix(a, 5.0 * one / 256.0, 0.5 * one) == 1.0 / 64.0;",
        ],
    );
}

#[test]
fn matrices_go_column_by_column() {
    hold(
        "",
        &[
            "mat2(1, 2, 3, 4) * vec2(one, 10) == vec2(31, 42) && vec2(one, 10) * mat2(1, 2, 3, 4) == vec2(21, 43)",
            "mat2x3(1, 2, 3, 4, 5, 6) * mat3x2(one, 0, 0, 1, 1, 1) == mat3(1, 2, 3, 4, 5, 6, 5, 7, 9)",
            "transpose(mat2x3(one, 2, 3, 4, 5, 6)) == mat3x2(1, 4, 2, 5, 3, 6)",
            "outerProduct(vec3(one, 2, 3), vec2(1, 10)) == mat2x3(1, 2, 3, 10, 20, 30)",
            "mat3(mat2(one + 1.0)) == mat3(2, 0, 0, 0, 2, 0, 0, 0, 1) && mat2(mat4(one)) == mat2(1)",
            "determinant(mat3(2, 0, one, 1, 3, 2, 1, 1, 4)) == 18.0",
            "mat4 m = mat4(2, 1, 0, 3, one, 4, 1, 0, 5, 0, 3, 1, 0, 2, 1, 6); return near(inverse(m) * (m * vec4(1, 2, 3, 4)), vec4(1, 2, 3, 4));",
            "vec3 v = vec3(one, 2, 3); v.zx *= mat2(0, 1, -1, 0); return v == vec3(-3, 2, 1);",
        ],
    );
}

#[test]
fn geometry_and_hyperbolics() {
    hold(
        "",
        &[
            "reflect(vec2(one, -1), vec2(0, 1)) == vec2(1, 1) && faceforward(vec2(0, one), vec2(0, 1), vec2(0, 1)) == vec2(0, -1)",
            "near(refract(vec4(0.6, -0.8 * one, 0, 0), vec4(0, 1, 0, 0), 4.0 / 3.0), vec4(0.8, -0.6, 0, 0))",
            "refract(vec2(0.8, -0.6 * one), vec2(0, 1), 2.0) == vec2(0)",
            "cross(vec3(one, 0, 0), vec3(0, 1, 0)) == vec3(0, 0, 1) && near(atan(one, -1.0), radians(135.0))",
            "near(asinh(sinh(-one)), -1.0) && near(acosh(cosh(one)), 1.0) && near(atanh(tanh(0.5 * one)), 0.5)",
        ],
    );
}

#[test]
fn bits_and_packing() {
    hold(
        "",
        &[
            "bitCount(0xf0f1 * x) == 9 && findLSB(40 * x) == 3 && findMSB(40 * x) == 5 && findMSB(-x) == -1 && findLSB(x - 1) == -1",
            "bitfieldReverse(uint(x)) == 0x80000000u && bitfieldExtract(0xf0 * x, 4, 4) == -1 && bitfieldInsert(x, -1, 4, 2) == 49",
            "uint high, low; umulExtended(0xffffffffu, uint(-x), high, low); return high == 0xfffffffeu && low == 1u;",
            "int high, low; imulExtended(-3, x << 30, high, low); return high == -1 && low == 1 << 30;",
            "uint carry; return uaddCarry(0xffffffffu, uint(x), carry) == 0u && carry == 1u;",
            "packUnorm4x8(vec4(one, 0, 0.2, 9)) == 0xff3300ffu && unpackSnorm2x16(packSnorm2x16(vec2(-one, 1))) == vec2(-1, 1)",
            "packHalf2x16(vec2(one, -2)) == 0xc0003c00u && unpackHalf2x16(0xc0003c00u * uint(x)) == vec2(1, -2)",
            "int e; float whole; return frexp(6.0 * one, e) == 0.75 && ldexp(one, e) == 8.0 && modf(-2.5 * one, whole) == -0.5 && whole == -2.0;",
            "uint(-x) > 5u && uint(-x) >> 31 == 1u && -x >> 31 == -1 && float(uint(-x)) == 4294967296.0",
        ],
    );
}

#[test]
fn indices_stay_inside_their_variables() {
    hold(
        "struct Pair { int count; vec2 place; }; float table[64];",
        &[
            "float a[3] = float[](1.0, 2.0, 3.0); a[x + 90] = 7.0; return a[2] == 7.0 && a[-x] == 7.0 && a[x] == 2.0;",
            "vec4 v = vec4(1, 2, 3, 4); v.wzx[x] = 9.0; return v == vec4(1, 2, 9, 4) && v.yw[x] == 4.0;",
            "mat3 m = mat3(0); m[x][x + 1] = 5.0; return m[1] == vec3(0, 0, 5) && m[2] == vec3(0);",
            "Pair p[40]; p[x].place.y = 2.5; p[x + 1].count = 3; return p[1] == Pair(0, vec2(0, 2.5)) && p[2].count == 3;",
            "for (int i = 0; i < 64; i++) table[i] = float(i * i); return table[x * 9] == 81.0 && table[x * 99] == 3969.0;",
            "float sum = 0.0; for (int i = 0; i < 40 * x; i++) { float a[50]; a[i] = 1.0; sum += a[0]; } return sum == 1.0;",
        ],
    );
}

#[test]
fn effects_happen_once_and_in_order() {
    hold(
        "int calls; bool count() { calls++; return true; } void swap(inout float a, inout float b) { float c = a; a = b; b = c; }",
        &[
            "bool a = x == 1 || count(), b = x == 0 && count(), c = x == 1 && count(); return calls == 1;",
            "(x == 1 ? calls++ : calls--) == 0 && calls == 1",
            "int a[2] = int[](10, 20); int i = x - 1; a[i++] += 5; return i == 1 && a[0] == 15;",
            "vec2 v = vec2(one, 2); swap(v.y, v[x - 1]); return v == vec2(2, 1);",
        ],
    );
}
