//! Unity shaders.

use image::{Rgba, RgbaImage};

use crate::support::{Folder, devices, repository};

const GREEN: [u8; 3] = [0, 255, 0];
const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
/// With `--no-environment`.
const BACKGROUND: [u8; 3] = [49; 3];
/// The quad, seen squarely. It covers pixels 5 to 26 each way.
const QUAD: [&str; 7] = ["--mesh", "quad", "--camera", "0,0,2", "--no-environment", "--size", "32x32"];

fn shader(properties: &str, body: &str) -> String {
    format!("Shader \"Test\" {{\nProperties {{ {properties} }}\nSubShader {{\n{body}\n}}\n}}\n")
}

/// A pass whose fragment function returns `color`, given `i.pos`, `i.uv`, `i.world` and `i.screen`.
fn pass(commands: &str, declarations: &str, color: &str) -> String {
    format!(
        "Pass {{ {commands}\nCGPROGRAM\n#pragma vertex vert\n#pragma fragment frag\n#include \"UnityCG.cginc\"\n{declarations}\n\
        struct v2f {{ float4 pos : SV_POSITION; float2 uv : TEXCOORD0; float3 world : TEXCOORD1; float4 screen : TEXCOORD2; }};\n\
        void vert(appdata_base v, out v2f o) {{ o.pos = UnityObjectToClipPos(v.vertex); o.uv = v.texcoord;\
        o.world = mul(unity_ObjectToWorld, v.vertex); o.screen = ComputeScreenPos(o.pos); }}\n\
        fixed4 frag(v2f i, fixed side : VFACE) : SV_Target {{ return {color}; }}\nENDCG\n}}"
    )
}

fn surface(pragma: &str, code: &str) -> String {
    format!("CGPROGRAM\n#pragma surface surf {pragma}\n{code}\nENDCG")
}

/// Red, green along the top; blue, white along the bottom.
fn folder_with(shader: &str) -> Folder {
    let folder = Folder::with(&[("a.shader", shader)]);
    let corners = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
    let image = RgbaImage::from_fn(16, 16, |x, y| Rgba(corners[(x / 8 + y / 8 * 2) as usize]));
    image.save(folder.path("corners.png")).unwrap();
    folder
}

fn on_quad(shader: &str, more: &[&str]) -> RgbaImage {
    folder_with(shader).render(&[&["a.shader"], &QUAD[..], more].concat())
}

#[track_caller]
pub fn assert_color(picture: &RgbaImage, [x, y]: [u32; 2], expected: [u8; 3]) {
    let found = picture.get_pixel(x, y);
    assert!((0..3).all(|at| found[at].abs_diff(expected[at]) <= 1), "{found:?} at {x},{y}, not {expected:?}");
}

#[track_caller]
fn assert_centre(shader: &str, more: &[&str], expected: [u8; 3]) {
    assert_color(&on_quad(shader, more), [16, 16], expected);
}

pub fn levels(color: [f32; 3]) -> [u8; 3] {
    color.map(|part| (255.0 * part).round() as u8)
}

pub fn obj_vertices(text: &str) -> Vec<[f64; 3]> {
    let numbers = |line: &str| line.split(' ').map(|word| word.parse().unwrap()).collect::<Vec<_>>();
    text.lines()
        .filter_map(|line| line.strip_prefix("v "))
        .map(|line| numbers(line)[..3].try_into().unwrap())
        .collect()
}

#[test]
fn language_cases_paint_green() {
    let cases = [
        "declarations",
        "functions",
        "intrinsics",
        "loose_conversions",
        "matrices",
        "matrix_rows",
        "operators",
        "rare_forms",
    ];
    for (case, device) in
        cases.into_iter().flat_map(|case| devices().iter().map(move |device| (case, device)))
    {
        let file = repository(&format!("cases/unity/{case}.shader"));
        let picture = Folder::new().render(&[&file, "--size", "16x16", "--time", "1.25", "--device", device]);
        assert_eq!(
            picture.get_pixel(8, 8).0[..3],
            GREEN,
            "{case} on the {device}; red is the line that failed"
        );
    }
}

#[test]
fn jelly_vertices_follow_its_formula() {
    let (folder, jelly) = (Folder::new(), repository("cases/unity/jelly.shader"));
    let baked = |more: &[&str]| {
        folder.run(&[&["bake", &jelly, "--subdivide", "16", "-o", "jelly.obj"], more].concat()).succeeded();
        // A baked mesh is right-handed.
        obj_vertices(&folder.read("jelly.obj")).into_iter().map(|[x, y, z]| [-x, y, z]).collect::<Vec<_>>()
    };
    let sphere = baked(&["--set", "_Amplitude=0"]);
    assert!(sphere.len() > 250);
    for time in [0.0, 1.25, 7.5] {
        let moved = baked(&["--time", &time.to_string()]);
        assert_eq!(moved.len(), sphere.len());
        for (&[x, y, z], found) in sphere.iter().zip(moved) {
            assert!((x * x + y * y + z * z - 0.25).abs() < 1e-6);
            let square_distance = (x - (1.0 - 0.2 * time)).powi(2) + y * y + z * z + 1.0;
            let height = 0.08 / square_distance.powi(2) * (24.0 * x + time).sin();
            let expected = [x, y, z].map(|part| part + height * part / 0.5);
            assert!(
                (0..3).all(|axis| (found[axis] - expected[axis]).abs() < 1e-5),
                "{found:?}, not {expected:?} at {time}"
            );
        }
    }
}

#[test]
fn spaces_run_as_in_unity() {
    let top_right = |color: &str| {
        on_quad(&shader("", &pass("", "", &format!("float4({color}, 1)"))), &[]).get_pixel(24, 7).0
    };
    assert_eq!(top_right("i.world.xy > 0, _WorldSpaceCameraPos.z == -2"), [255; 4]);
    assert_eq!(top_right("i.uv > 0.8, side > 0"), [255; 4]);
    assert_eq!(
        top_right("i.pos.xy == 24.5, all(abs(i.screen.xy / i.screen.w * 32 - 24.5) < 0.01)"),
        [255; 4]
    );
    assert_eq!(
        top_right("ddx(i.uv.x) > 0, ddy(i.uv.y) > 0, abs(LinearEyeDepth(i.pos.z) - 2) < 0.01"),
        [255; 4]
    );
}

#[test]
fn built_in_meshes_have_unitys_sizes() {
    let folder = folder_with(&shader("", &pass("", "", "1")));
    for (mesh, count, reach) in
        [("plane", 121, [5.0, 0.0, 5.0]), ("cube", 24, [0.5; 3]), ("quad", 4, [0.5, 0.5, 0.0])]
    {
        folder.run(&["bake", "a.shader", "--mesh", mesh, "-o", "mesh.obj"]).succeeded();
        let vertices = obj_vertices(&folder.read("mesh.obj"));
        assert_eq!(vertices.len(), count, "{mesh}");
        for axis in 0..3 {
            let found = vertices.iter().map(|vertex| vertex[axis]).fold(f64::MIN, f64::max);
            assert!((found - reach[axis]).abs() < 1e-4, "{mesh} reaches {found}");
        }
    }
}

#[test]
fn textures_stand_upright_and_tile() {
    let code =
        pass("", "sampler2D _MainTex; float4 _MainTex_ST;", "tex2D(_MainTex, TRANSFORM_TEX(i.uv, _MainTex))");
    let textured = shader("_MainTex (\"\", 2D) = \"white\" {}", &code);
    assert_centre(&textured, &[], [255; 3]);
    let picture = on_quad(&textured, &["--set", "_MainTex=corners.png"]);
    assert_color(&picture, [10, 10], RED);
    assert_color(&picture, [10, 21], BLUE);
    assert_color(&on_quad(&textured, &["corners.png", "--set", "_MainTex_ST=1,1,1.5,0"]), [10, 10], GREEN);
}

#[test]
fn inline_samplers_wrap_each_axis() {
    let declarations = "Texture2D _MainTex; SamplerState point_clampU_repeatV;";
    let code = pass("", declarations, "_MainTex.Sample(point_clampU_repeatV, float2(1.2, 1.7))");
    assert_centre(&shader("", &code), &["corners.png"], GREEN);
}

#[test]
fn an_effect_fills_the_frame_with_its_image() {
    let declarations = "sampler2D _MainTex; float4 _MainTex_TexelSize;";
    let color = "1 - tex2D(_MainTex, i.uv + float2(_MainTex_TexelSize.x, 0))";
    let folder = folder_with(&shader(
        "_MainTex (\"\", 2D) = \"white\" {}",
        &pass("Cull Off ZWrite Off ZTest Always", declarations, color),
    ));
    for device in devices() {
        let picture = folder.render(&["a.shader", "corners.png", "--device", device]);
        assert_eq!(picture.dimensions(), (16, 16));
        let row: Vec<_> = [6, 7, 15].map(|x| picture.get_pixel(x, 0).0).into();
        assert_eq!(row, [[0, 255, 255, 255], [255, 0, 255, 255], [255, 0, 255, 255]]);
    }
    assert!(
        folder
            .run(&["render", "a.shader", "--device", "cpu"])
            .succeeded()
            .stderr
            .contains("`_MainTex` has no image")
    );
}

#[test]
fn properties_and_script_values_can_be_set() {
    let properties = "_Tint (\"\", Color) = (1, .5, 0, 1) [IntRange] _Count (\"\", Range(0, 9)) = 1";
    let tinted =
        shader(properties, &pass("", "fixed4 _Tint; int _Count; float _Script;", "_Tint / _Count + _Script"));
    assert_centre(&tinted, &[], [255, 128, 0]);
    assert_centre(
        &tinted,
        &["--set", "_Tint=#0080ff", "--set", "_Count=2", "--set", "_Script=0.2"],
        [51, 115, 179],
    );
    folder_with(&tinted).run(&["render", "a.shader", "--set", "_Tnit=1"]).failed_with(&["_Tint"]);
}

#[test]
fn keywords_follow_properties_and_defines() {
    let properties = "[Toggle] _Red (\"\", Float) = 0 [KeywordEnum(None, Full)] _Green (\"\", Float) = 1";
    let mut code = "#pragma shader_feature _RED_ON\n#pragma multi_compile _GREEN_NONE _GREEN_FULL\n#pragma multi_compile BLUE DARK\nstatic float4 c = float4(".to_owned();
    for keyword in ["_RED_ON", "_GREEN_FULL", "BLUE"] {
        code += &format!("\n#ifdef {keyword}\n1,\n#else\n0,\n#endif\n");
    }
    let switched = shader(properties, &pass("", &(code + "1);"), "c"));
    assert_centre(&switched, &[], [0, 255, 255]);
    assert_centre(&switched, &["--set", "_Red=true", "--set", "_Green=None", "-D", "DARK"], RED);
}

#[test]
fn passes_blend_mask_and_test_in_order() {
    let base = pass("", "", "float4(0.5, 0.5, 0.5, 1)");
    for (commands, expected) in [
        ("Blend One One", [1.0, 0.75, 0.5]),
        ("Blend SrcAlpha OneMinusSrcAlpha", [0.75, 0.375, 0.25]),
        ("Blend DstColor Zero", [0.5, 0.125, 0.0]),
        ("BlendOp RevSub Blend One One", [0.0, 0.25, 0.5]),
        ("BlendOp Max Blend One One", [1.0, 0.5, 0.5]),
        ("Blend [_Source] Zero", [0.5, 0.125, 0.0]),
        ("ColorMask GB", [0.5, 0.25, 0.0]),
        ("ZTest Less", [0.5; 3]),
        ("ZTest Less Offset 0, -100", [1.0, 0.25, 0.0]),
        ("Cull Front", [0.5; 3]),
        ("Tags { \"LightMode\" = \"ForwardAdd\" }", [0.5; 3]),
    ] {
        let both = base.clone() + &pass(commands, "", "float4(1, 0.25, 0, 0.5)");
        let picture = on_quad(&shader("_Source (\"\", Int) = 5", &both), &[]);
        assert_color(&picture, [16, 16], levels(expected));
        assert_eq!(picture.get_pixel(16, 16)[3], 255, "{commands}");
    }
}

#[test]
fn a_transparent_picture_has_straight_alpha() {
    let faded = shader("", &pass("Blend SrcAlpha OneMinusSrcAlpha", "", "float4(1, 0, 0, 0.25)"));
    let picture = on_quad(&faded, &["--transparent"]);
    assert_eq!([picture.get_pixel(16, 16).0, picture.get_pixel(0, 0).0], [[255, 0, 0, 64], [0; 4]]);
}

#[test]
fn stencil_and_grab_pass_see_earlier_passes() {
    let upper_half = "float4 upper(float v) { clip(v - 0.5); return float4(1, 0, 0, 1); }";
    let passes = [
        pass("Stencil { Ref 3 Pass Replace }", upper_half, "upper(i.uv.y)"),
        pass("Stencil { Ref 3 Comp NotEqual }", "", "float4(0, 0, 1, 1)"),
        "GrabPass { \"_Behind\" }".into(),
        pass("", "sampler2D _Behind;", "tex2Dproj(_Behind, i.screen).grba"),
    ];
    for device in devices() {
        let picture = on_quad(&shader("", &passes.concat()), &["--device", device]);
        assert_color(&picture, [16, 10], GREEN);
        assert_color(&picture, [16, 22], BLUE);
    }
}

/// The default sun's colour, times the cosine at which it meets the quad.
const SUN_ON_QUAD: [f32; 3] = [0.5567, 0.5567 * 0.9569, 0.5567 * 0.8392];

#[test]
fn surface_shaders_are_lit_by_the_default_sun() {
    let plain = "struct Input { float3 worldPos; };\nvoid surf(Input IN, inout SurfaceOutput o) { o.Albedo = 1; o.Alpha = 0.5; }";
    let lit = |pragma: &str, more: &str| {
        shader("_Cutoff (\"\", Float) = 0.6", &surface(pragma, &format!("{plain}\n{more}")))
    };
    assert_centre(&lit("Lambert", ""), &[], levels(SUN_ON_QUAD));
    assert_centre(&lit("Lambert", ""), &["--no-sun"], [0; 3]);
    assert_centre(&lit("Lambert alpha", ""), &[], levels(SUN_ON_QUAD.map(|part| 0.5 * part + 0.096)));
    assert_centre(&lit("Lambert alphatest:_Cutoff", ""), &[], BACKGROUND);
    let swap = "void swap(Input IN, SurfaceOutput o, inout fixed4 c) { c = c.bgra; }";
    assert_centre(&lit("Lambert finalcolor:swap", swap), &[], levels([2, 1, 0].map(|at| SUN_ON_QUAD[at])));
    let own = "half4 LightingOwn(SurfaceOutput s, half3 light, half3 eye, half atten) { return half4(light.y, -eye.z, atten, 1); }";
    assert_centre(&lit("Own", own), &[], levels([0.766, 1.0, 1.0]));
}

#[test]
fn written_normals_are_in_tangent_space() {
    let code = "struct Input { float3 worldNormal; float lift; INTERNAL_DATA };\n\
        void vert(inout appdata_full v, out Input o) { UNITY_INITIALIZE_OUTPUT(Input, o); o.lift = 0.8; }\n\
        void surf(Input IN, inout SurfaceOutput o) { o.Normal = float3(0, IN.lift, 0.6); o.Albedo.r = 1;\
        o.Emission.gb = WorldNormalVector(IN, o.Normal).yz * float2(1, -1); }";
    let facing = 0.8 * 0.766 + 0.6 * 0.5567;
    assert_centre(&shader("", &surface("Lambert vertex:vert", code)), &[], levels([facing, 0.8, 0.6]));
}

#[test]
fn a_rough_dielectric_matches_the_standard_formulas() {
    let code = "struct Input { float3 worldPos; };\nvoid surf(Input IN, inout SurfaceOutputStandard o) { o.Albedo = 0.5; }";
    // Diffuse: 0.5 * 0.7791 * 1.0181 by Burley. Highlight: 0.2209 * sqrt(0.5 / 1.5567) at roughness 1.
    let reflected = 0.3966 + 0.1252;
    assert_centre(
        &shader("", &surface("Standard", code)),
        &[],
        levels(SUN_ON_QUAD.map(|part| part * reflected)),
    );
}

#[test]
fn addshadow_makes_displacement_cast_shadows() {
    let code = "struct Input { float3 worldPos; };\n\
        void wall(inout appdata_full v) { v.vertex.y += 3 * (abs(v.vertex.z) < 0.1); }\n\
        void surf(Input IN, inout SurfaceOutput o) { o.Albedo = 1; }";
    let from_above =
        ["a.shader", "--mesh", "plane", "--camera", "0,89,16", "--no-environment", "--size", "64x64"];
    let sunlit = levels([0.766, 0.766 * 0.9569, 0.766 * 0.8392]);
    for device in devices() {
        for (option, behind_wall) in [("addshadow", [0; 3]), ("", sunlit)] {
            let folder = folder_with(&shader("", &surface(&format!("Lambert vertex:wall {option}"), code)));
            let picture = folder.render(&[&from_above[..], &["--device", device]].concat());
            assert_color(&picture, [32, 23], behind_wall);
            assert_color(&picture, [32, 44], sunlit);
        }
    }
}

#[test]
fn includes_are_found_beside_the_file_and_from_assets() {
    let code = pass(
        "",
        "#include \"near.cginc\"\n#include \"Assets\\Lib\\far.cginc\"",
        "float4(NEAR, FAR, SHARED, 1)",
    );
    let text = shader("", &format!("{code}\nCGINCLUDE\n#define SHARED 0.2\nENDCG")).replace('\n', "\r\n");
    let folder = Folder::with(&[
        ("Assets/My Shaders/a.shader", &format!("\u{feff}{text}")),
        ("Assets/My Shaders/near.cginc", "#define NEAR 1"),
        ("Assets/Lib/far.cginc", "#define FAR 0.4"),
    ]);
    assert_color(
        &folder.render(&[&["Assets/My Shaders/a.shader"], &QUAD[..]].concat()),
        [16, 16],
        [255, 102, 51],
    );
}

#[test]
fn what_cannot_be_drawn_is_refused_by_name() {
    let including =
        |path: &str| pass("", &format!("#include \"Packages/com.unity.{path}/Core.hlsl\""), "Missing()");
    for (body, name) in [
        (pass("", "#pragma geometry geom", "1"), "geometry"),
        (pass("", "#pragma hull hull", "1"), "tessellation"),
        (surface("Lambert tessellate:amount", ""), "tessellation"),
        ("Pass { SetTexture [_MainTex] { combine texture } }".into(), "fixed-function"),
        ("UsePass \"Other/BASE\"".into(), "UsePass"),
        (format!("Tags {{ \"RenderPipeline\" = \"UniversalPipeline\" }} {}", pass("", "", "1")), "URP"),
        (including("render-pipelines.high-definition"), "HDRP"),
        (including("shadergraph"), "Shader Graph"),
        (pass("", "struct Empty {}; struct Pair { Empty a, b; };", "1"), "empty struct"),
        (pass("", "struct A { float a; }; struct B : A { float b; };", "1"), "inherits"),
        (pass("", "namespace Noise {}", "1"), "namespace"),
    ] {
        let folder = folder_with(&shader("", &body));
        folder.run(&["render", "a.shader", "--device", "cpu"]).failed_with(&[name, "a.shader:"]);
        let found = folder.run(&["check", "a.shader", "--format", "json"]).failed_with(&[]).json_lines();
        assert!(found.len() == 1 && found[0]["message"].as_str().unwrap().contains(name), "{found:?}");
    }
}

#[test]
fn what_is_refused_in_a_pass_that_is_not_drawn_is_a_warning() {
    let added = pass("Tags { \"LightMode\" = \"ForwardAdd\" }", "#pragma geometry geom", "1");
    let folder = folder_with(&shader("", &(pass("", "", "1") + &added)));
    let found = folder.run(&["check", "a.shader", "--format", "json"]).succeeded().json_lines();
    assert_eq!([&found[0]["severity"], &found[0]["code"]], ["warning", "unsupported"]);
}

#[test]
fn a_texture_can_be_indexed_by_texel() {
    assert_centre(
        &shader("", &pass("", "Texture2D _MainTex;", "_MainTex[uint2(12, 12)]")),
        &["corners.png"],
        GREEN,
    );
}

#[test]
fn check_gives_the_line_of_each_kind_of_fault() {
    let surf = "struct Input { float x; };\nvoid surf(Input IN, inout SurfaceOutput o) {}";
    for (body, line, code) in [
        ("Cull Sideways".to_owned(), 4, "shaderlab"),
        ("Pass {\nCGPROGRAM\n".to_owned(), 5, "shaderlab"),
        (pass("", "#include \"nowhere.cginc\"", "1"), 9, "missing-include"),
        (pass("", "float3 f() { return float2(1, 2); }", "1"), 9, "type-mismatch"),
        (pass("", "float f(float x) { if (x) return 1; }", "1"), 9, "invalid-return"),
        (pass("", "", "float4(1, 2, 3)"), 12, "invalid-constructor"),
        (pass("", "", "mix(0, 1, 0.5)"), 12, "unknown-name"),
        (pass("Tags { \"LightMode\" = \"ForwardAdd\" }", "", "_Undeclared"), 12, "unknown-name"),
        (pass("", "", "1").replace(": TEXCOORD1", ""), 10, "missing-semantic"),
        (pass("", "float4 f() { sampler2D unset; return tex2D(unset, 0); }", "f()"), 9, "unbound-sampler"),
        (surface("Toon", surf), 5, "missing-function"),
        (surface("Standard", surf), 7, "surface-function"),
    ] {
        let found = folder_with(&shader("", &body))
            .run(&["check", "a.shader", "--format", "json"])
            .failed_with(&[])
            .json_lines();
        assert_eq!(
            (found[0]["line"].as_u64(), found[0]["code"].as_str()),
            (Some(line), Some(code)),
            "{found:?}"
        );
    }
}

#[test]
fn tools_see_the_shaders_own_names_and_types() {
    let (folder, jelly) = (Folder::new(), repository("examples/unity/jelly.shader"));
    let steps = folder
        .run(&["probe", &jelly, "--size", "32x32", "--pixel", "16,16", "--format", "json"])
        .succeeded()
        .json_lines();
    assert!(steps.iter().any(|step| step["name"] == "o.Albedo" && step["type"] == "float3"));
    folder.run(&["bake", &jelly, "--maps", "albedo", "--size", "8x8", "-o", "maps"]).succeeded();
    assert_color(&folder.picture("maps/albedo.png"), [4, 4], levels([0.75, 0.1, 0.25]));
    let lit = |normals| folder.render(&[&jelly, "--size", "32x32", "--time", "0.6", "--normals", normals]);
    assert_ne!(lit("shader"), lit("exact"));
}

/// Checks copies of a file that each have a stretch cut out. Any verdict will do, but there must be one.
pub fn assert_cut_copies_get_verdicts(file: &str) {
    let (text, folder) = (std::fs::read_to_string(repository(file)).unwrap(), Folder::new());
    for number in 0..60 {
        let (start, length) = (number * 7919 % text.len(), 1 + number % 23);
        let cut = [&text[..start], &text[text.len().min(start + length)..]].concat();
        folder.write(&format!("{number}.{}", file.rsplit('.').next().unwrap()), cut);
    }
    let found = folder.run(&["check", ".", "--format", "json"]).failed_with(&[]).json_lines();
    assert!(found.len() > 10 && found.iter().all(|fault| fault["file"].is_string()));
}

#[test]
fn broken_shaders_get_a_verdict() {
    assert_cut_copies_get_verdicts("examples/unity/jelly.shader");
}
