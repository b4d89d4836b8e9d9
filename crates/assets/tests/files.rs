//! Meshes and images, from files and by name.

use std::path::Path;

use glam::Vec3;
use shadeloom_assets::{Bitmap, Primitive, Texels, named_mesh, read_mesh};
use shadeloom_frame::{Attribute, Mesh};
use shadeloom_source::Diagnostic;

const CORNERS: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

fn vector(mesh: &Mesh, attribute: Attribute, vertex: u32) -> Vec3 {
    Vec3::from_slice(&mesh.get(attribute, vertex as usize))
}

fn read(name: &str, bytes: &[u8]) -> Result<Mesh, Diagnostic> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read_mesh(&folder.path().join(name))
}

/// Every triangle with an area runs clockwise about its normals, and U grows along its tangents.
fn assert_oriented(name: &str, mesh: &Mesh) {
    for corners in mesh.indices().as_chunks::<3>().0 {
        let [a, b, c] = corners.map(|corner| vector(mesh, Attribute::Position, corner));
        let [normal, tangent] =
            [Attribute::Normal, Attribute::Tangent].map(|it| vector(mesh, it, corners[0]));
        let facing = (c - a).cross(b - a);
        assert!(facing.length() < 1e-6 || facing.normalize().dot(normal) > 0.5, "{name}");
        assert!(normal.dot(tangent).abs() < 1e-3 && tangent.is_normalized(), "{name}");
    }
}

#[test]
fn primitives_face_outwards_and_have_godots_counts() {
    Primitive::NAMES.iter().for_each(|name| assert_oriented(name, &named_mesh(name, Some(8)).unwrap()));
    let count = |name, subdivide| named_mesh(name, subdivide).unwrap().vertex_count();
    let counts = [count("plane", Some(3)), count("box", None), count("sphere", None), count("torus", None)];
    assert_eq!(counts, [25, 24, 65 * 34, 65 * 33]);
}

#[test]
fn a_huge_primitive_is_refused() {
    for name in Primitive::NAMES {
        assert_eq!(named_mesh(name, Some(u32::MAX)).unwrap_err().code(), "limit");
    }
}

/// The triangle [`CORNERS`] in each format.
fn triangle_files() -> Vec<(&'static str, Vec<u8>)> {
    let floats: Vec<u8> = CORNERS.iter().flat_map(|part| part.to_le_bytes()).collect();
    let ply = |format: &str| {
        format!(
            "ply\nformat {format} 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
             element face 1\nproperty list uchar uchar vertex_indices\nend_header\n"
        )
    };
    let json = br#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"buffers":[{"byteLength":36}],
        "bufferViews":[{"buffer":0,"byteLength":36}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3","min":[0,0,0],"max":[1,1,0]}]}"#;
    let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
    vec![
        ("a.OBJ", b"\xef\xbb\xbfv 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nf 1 2 3\r\n".to_vec()),
        ("a.ply", (ply("ascii") + "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n").into_bytes()),
        ("b.ply", [ply("binary_little_endian").as_bytes(), &floats, &[3, 0, 1, 2]].concat()),
        ("a.stl", b"solid\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendsolid".to_vec()),
        ("b.stl", [&[b's'; 80][..], &[1, 0, 0, 0], &[0; 12], &floats, &[0; 2]].concat()),
        (
            "a.glb",
            [&b"glTF\x02\0\0\0\0\0\0\0"[..], &chunk(b"JSON", json), &chunk(b"BIN\0", &floats)].concat(),
        ),
    ]
}

#[test]
fn every_format_gives_the_same_triangle() {
    for (name, bytes) in triangle_files() {
        let mesh = read(name, &bytes).unwrap();
        assert_eq!(mesh.stream(Attribute::Position).unwrap().data, CORNERS, "{name}");
        assert_eq!(vector(&mesh, Attribute::Normal, 0), Vec3::Z, "{name}");
        assert_oriented(name, &mesh);
    }
}

#[test]
fn a_damaged_mesh_file_gives_a_mesh_or_an_error_that_names_it() {
    for (name, bytes) in triangle_files() {
        for place in 0..bytes.len() {
            let changed = [&bytes[..place], b"9", &bytes[place + 1..]].concat();
            for fault in [&bytes[..place], &changed].iter().filter_map(|damaged| read(name, damaged).err()) {
                assert!(fault.message().contains(name), "{fault}");
            }
        }
    }
}

#[test]
fn an_image_is_told_by_its_content() {
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(2, 1, image::Rgb([1, 2, 3]))
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    let decode = |bytes: &[u8]| Bitmap::decode(bytes, Path::new("a.jpg"), 1.0);
    assert_eq!(decode(png.get_ref()).unwrap().texels(), &Texels::Bytes(vec![[1, 2, 3, 255]; 2]));
    assert_eq!(decode(&png.get_ref()[..40]).unwrap_err().code(), "bad-image");
    let huge = br#"<svg xmlns="http://www.w3.org/2000/svg" width="90000" height="90000"/>"#;
    assert_eq!(decode(huge).unwrap_err().code(), "limit");
}

#[test]
fn an_exr_image_keeps_values_past_one() {
    let mut exr = std::io::Cursor::new(Vec::new());
    let bright = image::Rgba32FImage::from_pixel(1, 1, image::Rgba([40.0, 0.5, -1.0, 1.0]));
    bright.write_to(&mut exr, image::ImageFormat::OpenExr).unwrap();
    let bitmap = Bitmap::decode(exr.get_ref(), Path::new("a.exr"), 1.0).unwrap();
    assert_eq!(bitmap.texels(), &Texels::Floats(vec![[40.0, 0.5, -1.0, 1.0]]));
}

#[test]
fn mipmaps_are_rounded_means_down_to_one_texel() {
    let texels = [0, 10, 20, 31, 99].map(|level| [level; 4]);
    let texture = Bitmap::new([5, 1], Texels::Bytes(texels.into())).into_texture(true);
    assert_eq!(texture.levels()[1..], [vec![5, 5, 5, 5, 26, 26, 26, 26], vec![16; 4]]);
}

#[test]
fn a_normal_maps_mipmaps_stay_of_unit_length() {
    let slopes = Bitmap::new([2, 1], Texels::Bytes(vec![[38, 128, 218, 255], [218, 128, 218, 255]]));
    assert_eq!(slopes.clone().into_normal_map(true, true).levels()[1], [128, 128, 255, 255]);
    assert_eq!(slopes.into_normal_map(true, false).levels()[1], [128, 128, 0, 255]);
}
