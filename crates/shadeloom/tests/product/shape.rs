//! Exact normals, bounds and baking, against shapes that are known in closed form.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use serde_json::Value;

use crate::support::{Folder, Tolerance, devices, repository};

fn spatial(code: &str) -> Folder {
    Folder::with(&[("a.gdshader", &format!("shader_type spatial;\n{code}"))])
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

struct Obj {
    positions: Vec<DVec3>,
    normals: Vec<DVec3>,
    /// With V running down, as the shader saw it.
    uvs: Vec<DVec2>,
    triangles: Vec<[usize; 3]>,
}

fn bake_obj(folder: &Folder, line: &str) -> Obj {
    folder.run(&words(&format!("bake -o a.obj {line}"))).succeeded();
    let text = folder.read("a.obj");
    let rows = |kind: &'static str| {
        let number = |word: &str| word.split('/').next().unwrap().parse::<f64>().unwrap();
        text.lines()
            .filter_map(move |line| line.strip_prefix(kind))
            .map(move |row| row.split(' ').map(number).collect::<Vec<_>>())
    };
    Obj {
        positions: rows("v ").map(|row| DVec3::from_slice(&row)).collect(),
        normals: rows("vn ").map(|row| DVec3::from_slice(&row)).collect(),
        uvs: rows("vt ").map(|row| DVec2::new(row[0], 1.0 - row[1])).collect(),
        triangles: rows("f ").map(|row| [0, 1, 2].map(|corner| row[corner] as usize - 1)).collect(),
    }
}

impl Obj {
    fn face_averaged_normals(&self) -> Vec<DVec3> {
        let mut sums = vec![DVec3::ZERO; self.positions.len()];
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|corner| self.positions[corner]);
            corners.iter().for_each(|&corner| sums[corner] += (b - a).cross(c - a));
        }
        sums
    }
}

/// The angle, in degrees, that 99% of `normals` are within.
fn error_at_99(normals: &[DVec3], truth: &[DVec3]) -> f64 {
    let mut angles: Vec<_> =
        normals.iter().zip(truth).map(|(a, b)| a.cross(*b).length().atan2(a.dot(*b)).to_degrees()).collect();
    angles.sort_by(f64::total_cmp);
    angles[angles.len() * 99 / 100]
}

fn assert_true_normals(mesh: &Obj, truth: &[DVec3]) {
    let (baked, averaged) =
        (error_at_99(&mesh.normals, truth), error_at_99(&mesh.face_averaged_normals(), truth));
    assert!(
        baked < 0.5 && averaged > 5.0 && averaged < 90.0,
        "baked normals are {baked} degrees off, and face averages {averaged}"
    );
}

#[test]
fn a_baked_torus_has_the_closed_form_normals() {
    let folder = spatial(
        "void vertex() { VERTEX += NORMAL * 0.06 * sin(TAU * 12.0 * UV.x + TIME) * sin(TAU * 5.0 * UV.y); }",
    );
    let base = bake_obj(&spatial(""), "a.gdshader --mesh torus");
    let mesh = bake_obj(&folder, "a.gdshader --mesh torus --time 0.7");
    let surface = |uv: DVec2| {
        let (outward, tube) = (DVec3::new(-(TAU * uv.x).sin(), 0.0, -(TAU * uv.x).cos()), TAU * uv.y);
        let normal = -tube.cos() * outward + tube.sin() * DVec3::Y;
        0.75 * outward + normal * (0.25 + 0.06 * (TAU * 12.0 * uv.x + 0.7).sin() * (TAU * 5.0 * uv.y).sin())
    };
    let normal = |(&uv, side): (&DVec2, &DVec3)| {
        let [u, v] = [DVec2::X, DVec2::Y].map(|way| surface(uv + 1e-6 * way) - surface(uv - 1e-6 * way));
        u.cross(v).normalize() * u.cross(v).dot(*side).signum()
    };
    assert!(
        mesh.uvs.iter().zip(&mesh.positions).all(|(&uv, &position)| surface(uv).distance(position) < 2e-5)
    );
    assert_true_normals(&mesh, &mesh.uvs.iter().zip(&base.normals).map(normal).collect::<Vec<_>>());
}

#[test]
fn a_baked_sphere_has_the_closed_form_normals() {
    let folder =
        spatial("void vertex() { VERTEX += NORMAL * 0.03 * sin(dot(VERTEX, vec3(26.0, 9.0, 0.0))); }");
    let mesh = bake_obj(&folder, "a.gdshader");
    let normal = |position: &DVec3| {
        let (out, rate) = (position.normalize(), DVec3::new(26.0, 9.0, 0.0));
        let phase = (0.5 * out).dot(rate);
        out * (0.5 + 0.03 * phase.sin()) - 0.5 * 0.03 * phase.cos() * rate.reject_from(out)
    };
    assert_true_normals(&mesh, &mesh.positions.iter().map(normal).collect::<Vec<_>>());
}

#[test]
fn a_height_map_gives_its_bilinear_slope() {
    let folder = spatial(
        "uniform sampler2D heights : filter_linear, repeat_disable;\nvoid vertex() { VERTEX.y += texture(heights, UV).r; }",
    );
    image::GrayImage::from_fn(4, 4, |x, y| [(x * 40 + y * 10) as u8].into())
        .save(folder.path("heights.png"))
        .unwrap();
    let mesh = bake_obj(&folder, "a.gdshader --mesh plane --subdivide 1 --set heights=heights.png");
    // Four texels span two units.
    let truth = DVec3::new(-80.0 / 255.0, 1.0, -20.0 / 255.0).normalize();
    assert!(mesh.normals[4].distance(truth) < 1e-3, "{}", mesh.normals[4]);
}

#[test]
fn unity_meshes_come_out_right_handed() {
    let folder = Folder::with(&[(
        "a.shader",
        "Shader \"a\" { SubShader { CGPROGRAM\n#pragma surface surf Lambert vertex:vert\nstruct Input { float3 worldPos; };
        void vert(inout appdata_full v) { v.vertex.x += 2; }
        void surf(Input i, inout SurfaceOutput o) { o.Albedo = 1; }\nENDCG } }",
    )]);
    let mesh = bake_obj(&folder, "a.shader");
    let outward: Vec<_> = mesh.positions.iter().map(|position| position + 2.0 * DVec3::X).collect();
    assert!(error_at_99(&mesh.normals, &outward) < 0.1);
    assert!(mesh.face_averaged_normals().iter().zip(&outward).all(|(face, out)| face.dot(*out) >= 0.0));
}

#[test]
fn frames_become_morph_targets() {
    let folder = spatial("void vertex() { VERTEX.y += TIME; COLOR = vec4(UV, 0.0, 1.0); }");
    folder
        .run(&words("bake a.gdshader --mesh plane --subdivide 0 --frames 3 --fps 2 --time 1 -o a.glb"))
        .succeeded();
    let bytes = std::fs::read(folder.path("a.glb")).unwrap();
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let root: Value = serde_json::from_slice(&bytes[20..20 + length]).unwrap();
    let primitive = &root["meshes"][0]["primitives"][0];
    let top = |holder: &Value| {
        root["accessors"][holder["POSITION"].as_u64().unwrap() as usize]["max"][1].as_f64().unwrap()
    };
    assert_eq!(top(&primitive["attributes"]), 1.0);
    assert_eq!(primitive["targets"].as_array().unwrap().iter().map(top).collect::<Vec<_>>(), [0.0, 0.5, 1.0]);
    assert!(primitive["attributes"]["COLOR_0"].is_u64());
    assert_eq!(root["animations"][0]["channels"][0]["target"]["path"], "weights");
}

fn normal_error(folder: &Folder, line: &str) -> f64 {
    let outcome = folder
        .run(&words(&format!("render --normals error --size 64 --device cpu -o error.png {line}")))
        .succeeded();
    words(outcome.text())[3].parse().unwrap()
}

#[test]
fn on_the_plane_a_bumpiness_of_a_half_is_right_and_of_one_is_wrong() {
    let folder = Folder::new();
    let scene = repository("cases/godot/seeds/plane_average.tscn");
    for function in 0..4 {
        let error = |bumpiness| {
            normal_error(&folder, &format!("{scene} --set function={function} --set bumpiness={bumpiness}"))
        };
        assert!(
            error(0.5) < 0.02 && error(1.0) > 8.0,
            "function {function}: {} and {}",
            error(0.5),
            error(1.0)
        );
    }
}

#[test]
fn exact_normals_mend_a_wrong_bumpiness() {
    let folder = Folder::new();
    let scene = repository("cases/godot/seeds/plane_average.tscn");
    for device in devices() {
        let picture =
            |more: &str| folder.render(&words(&format!("{scene} --size 64 --device {device} {more}")));
        Tolerance::GLSL.assert_close(device, &picture("--set bumpiness=3 --normals exact"), &picture(""));
    }
}

#[test]
fn exact_normals_follow_a_mirrored_and_stretched_node() {
    let scene = "[gd_scene format=3]\n[ext_resource type=\"Shader\" path=\"a.gdshader\" id=\"1\"]
[sub_resource type=\"ShaderMaterial\" id=\"m\"]\nshader = ExtResource(\"1\")\n[sub_resource type=\"SphereMesh\" id=\"s\"]
[node name=\"Ball\" type=\"MeshInstance3D\"]\ntransform = Transform3D(-2, 0, 0, 0, 1, 0, 0, 0, 0.7, 0, 0, 0)
material_override = SubResource(\"m\")\nmesh = SubResource(\"s\")\n";
    let folder = spatial(
        "void vertex() { VERTEX = vec3(-VERTEX.x, VERTEX.y, -VERTEX.z); NORMAL = vec3(-NORMAL.x, NORMAL.y, -NORMAL.z); }",
    );
    folder.write("a.tscn", scene);
    assert!(normal_error(&folder, "a.tscn") < 0.5);
}

fn bounds(folder: &Folder, line: &str) -> (DVec3, DVec3, bool) {
    let found = &folder.run(&words(&format!("bounds --format json {line}"))).succeeded().json_lines()[0];
    let corner = |name: &str| DVec3::from_array([0, 1, 2].map(|axis| found[name][axis].as_f64().unwrap()));
    (corner("min"), corner("max"), found["guaranteed"].as_bool().unwrap())
}

#[test]
fn no_vertex_leaves_a_guaranteed_box_and_it_is_tight() {
    let folder = Folder::new();
    let base = bake_obj(&spatial(""), "a.gdshader --subdivide 8");
    let (low, high, is_guaranteed) = bounds(
        &folder,
        &format!("{} --subdivide 8 --over 0..10", repository("cases/godot/seeds/sphere_jelly.gdshader")),
    );
    let jelly = |rest: DVec3, time: f64| {
        let damping = rest.distance(DVec3::X * (1.0 - 0.2 * time)).powi(4).max(1.0);
        rest + 2.0 * rest * 0.07 * (time + 26.0 * rest.x).sin() / damping
    };
    let positions = (0..10_000)
        .flat_map(|step| base.positions.iter().map(move |&rest| jelly(rest, f64::from(step) / 1000.0)));
    let (least, most) = positions
        .fold((DVec3::MAX, DVec3::MIN), |(least, most), position| (least.min(position), most.max(position)));
    assert!(
        is_guaranteed && low.cmple(least + 1e-5).all() && high.cmpge(most - 1e-5).all(),
        "{low} {high} and {least} {most}"
    );
    assert!((high - low).cmple(1.1 * (most - least)).all(), "{low} {high} and {least} {most}");
}

#[test]
fn a_spike_that_sampling_misses_is_inside_the_guaranteed_box() {
    let folder = spatial("void vertex() { if (abs(TIME - 1234.5) < 0.001) { VERTEX.y += 7.0; } }");
    let (_, high, is_guaranteed) = bounds(&folder, "a.gdshader --mesh plane --subdivide 0");
    assert_eq!((high.y, is_guaranteed), (7.0, true));
    let printed = folder.run(&words("bounds a.gdshader --mesh plane --subdivide 0")).succeeded();
    assert!(
        printed.text().ends_with("custom_aabb = AABB(-1, 0, -1, 2, 7, 2)\nextra_cull_margin = 7.0\n"),
        "{}",
        printed.text()
    );
}

#[test]
fn what_intervals_cannot_bound_is_called_sampled() {
    for code in ["VERTEX.y += tan(TIME);", "VERTEX = mat3(INV_VIEW_MATRIX) * VERTEX;"] {
        let folder = spatial(&format!("void vertex() {{ {code} }}"));
        let (_, high, is_guaranteed) = bounds(&folder, "a.gdshader --mesh plane --subdivide 0");
        assert!(!is_guaranteed && high.y > 0.99, "{code}: {high}");
    }
}

#[test]
fn maps_hold_the_surface_in_their_colour_spaces() {
    let folder = spatial(
        "void vertex() { VERTEX.y += 0.1 * sin(TAU * UV.x); }
        void fragment() { ALBEDO = vec3(0.214041, UV.y, 0.0); ROUGHNESS = 0.2; METALLIC = 1.0; EMISSION = vec3(4.0, 0.0, 0.0); }",
    );
    for device in devices() {
        let line = format!(
            "bake a.gdshader --mesh plane --maps albedo,normal,height,roughness,emission --size 64 --device {device} -o maps"
        );
        let outcome = folder.run(&words(&line)).succeeded();
        let near = |name: &str, at: (u32, u32), wanted: [u8; 3]| {
            let found = folder.picture(&format!("maps/{name}.png"))[at].0;
            assert!(
                (0..3).all(|channel| found[channel].abs_diff(wanted[channel]) <= 2),
                "{name} at {at:?} is {found:?}"
            );
        };
        near("albedo", (5, 63), [128, 254, 0]);
        near("roughness", (5, 5), [51; 3]);
        near("emission", (5, 5), [255, 0, 0]);
        near("height", (16, 5), [254; 3]);
        // The slope at the left edge is 0.1 * TAU over two units.
        near("normal", (0, 5), [89, 128, 249]);
        assert!(
            outcome.text().contains("albedo.png: does not tile along V")
                && outcome.text().contains("normal.png: tiles"),
            "{}",
            outcome.text()
        );
        let material = folder.read("maps/material.tres");
        assert!(
            material.contains("metallic = 1.0") && material.contains("emission_energy_multiplier = 4.0"),
            "{material}"
        );
    }
    folder
        .run(&words("bake a.gdshader --mesh plane --maps height --size 64 --depth exr --device cpu -o maps"))
        .succeeded();
    assert!(
        (image::open(folder.path("maps/height.exr")).unwrap().into_rgb32f()[(48, 5)][0] + 0.1).abs() < 1e-3
    );
    folder
        .run(&words("bake a.gdshader --mesh plane --maps roughness --size 8 --depth 16 --device cpu -o maps"))
        .succeeded();
    assert_eq!(
        image::open(folder.path("maps/roughness.png")).unwrap().as_luma16().unwrap()[(1, 1)].0,
        [13107]
    );
}

#[test]
fn islands_are_padded() {
    let folder = spatial("void fragment() { ALBEDO = vec3(0.0, 1.0, 0.0); }");
    folder.write(
        "island.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.4 0.4\nvt 0.6 0.4\nvt 0.4 0.6\nf 1/1 2/2 3/3\n",
    );
    folder
        .run(&words("bake a.gdshader --mesh island.obj --maps albedo --size 32 --device cpu -o maps"))
        .succeeded();
    assert!(folder.picture("maps/albedo.png").pixels().all(|pixel| pixel.0 == [0, 255, 0, 255]));
}

#[test]
fn a_baked_mesh_with_its_maps_looks_like_the_live_shader() {
    let folder = Folder::new();
    let live = repository("cases/godot/seeds/torus_product.tres");
    folder
        .run(&words(&format!(
            "bake {live} --mesh torus --time 1.25 --maps albedo,normal --size 256 --device cpu -o a.glb"
        )))
        .succeeded();
    let picture = |what: &str| {
        folder
            .render(&words(&format!("{what} --time 1.25 --size 96 --no-environment --camera 20,40,4,0,0,0")))
    };
    Tolerance::FILTERED.assert_close(
        "baked",
        &picture("a_material.tres --mesh a.glb"),
        &picture(&format!("{live} --mesh torus")),
    );
}

#[test]
fn flat_shaders_have_no_shape() {
    let folder = Folder::with(&[("a.gdshader", "shader_type canvas_item;")]);
    for line in
        ["bounds a.gdshader", "bake a.gdshader -o a.glb", "render a.gdshader --normals exact --device cpu"]
    {
        folder.run(&words(line)).failed_with(&["no 3D surface"]);
    }
}

#[test]
fn a_shape_made_through_position_or_the_matrices_counts() {
    let folder = spatial(
        "void vertex() { POSITION = PROJECTION_MATRIX * MODELVIEW_MATRIX * vec4(VERTEX + vec3(0.0, 0.2 * sin(TIME), 0.0), 1.0); }",
    );
    let (low, high, _) = bounds(&folder, "a.gdshader --mesh plane --subdivide 0 --over 0..7");
    assert!((0.199..0.22).contains(&high.y) && (0.199..0.22).contains(&-low.y), "{low} {high}");
    let billboard = spatial(
        "void vertex() { MODELVIEW_MATRIX = mat4(vec4(1, 0, 0, 0), vec4(0, 1, 0, 0), vec4(0, 0, 1, 0), MODELVIEW_MATRIX[3]); }",
    );
    let (_, high, is_guaranteed) = bounds(&billboard, "a.gdshader --mesh quad");
    assert!(!is_guaranteed && high.z > 0.49, "{high}");
}

#[test]
fn bounds_follow_the_rollover() {
    let (_, high, _) = bounds(
        &spatial("void vertex() { VERTEX.y += TIME; }"),
        "a.gdshader --mesh plane --subdivide 0 --over 3700..3710",
    );
    assert!((high.y - 110.0).abs() < 0.01, "{high}");
}

#[test]
fn the_material_keeps_the_shaders_modes_and_replaces_only_its_own_files() {
    let folder = spatial(
        "render_mode unshaded, blend_add;\nvoid fragment() { ALBEDO = vec3(1.0, 0.0, 0.0); ALPHA = 0.25; if (UV.x > 0.5) { discard; } }",
    );
    let bake = |maps: &str| {
        folder
            .run(&words(&format!("bake a.gdshader --mesh plane --size 8 --device cpu -o maps --maps {maps}")))
    };
    bake("albedo").succeeded();
    let material = folder.read("maps/material.tres");
    assert!(
        ["shading_mode = 0", "blend_mode = 1", ", 0.25)"].iter().all(|line| material.contains(line)),
        "{material}"
    );
    bake("alpha").succeeded();
    assert_eq!(
        [1, 6].map(|x| folder.picture("maps/albedo.png")[(x, 1)].0),
        [[255, 0, 0, 64], [255, 0, 0, 0]]
    );
    folder.write("maps/material.tres", "made by hand");
    bake("albedo").failed_with(&["material.tres", "shadeloom did not make it"]);
    assert_eq!(folder.read("maps/material.tres"), "made by hand");
}

#[test]
fn a_hard_edge_tiles_only_if_the_pattern_has_it_inside() {
    for (ramp, verdict) in [("0.0", "albedo.png: tiles"), ("0.6 * UV.x", "does not tile along U")] {
        let folder = spatial(&format!(
            "void fragment() {{ ALBEDO = vec3(0.3 * step(0.5, fract(2.0 * UV.x)) + {ramp}); }}"
        ));
        let outcome = folder
            .run(&words("bake a.gdshader --mesh plane --size 64 --device cpu -o maps --maps albedo"))
            .succeeded();
        assert!(outcome.text().contains(verdict), "{}", outcome.text());
    }
}
