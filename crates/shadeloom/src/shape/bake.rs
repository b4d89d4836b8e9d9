use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageFormat, Rgb32FImage, Rgba32FImage};
use rayon::prelude::*;
use shadeloom_cpu::CpuRenderer;
use shadeloom_frame::{Renderer, TEXTURE_SIDE, TEXTURE_TEXELS};
use shadeloom_scene::View;
use shadeloom_shape::bake::{
    BakedMap, BakedMesh, MATERIAL_HEADER, MapBaker, MapKind, MeshBaker, Precision, Texels, name_of,
    standard_material, surfaces, to_glb, to_obj,
};
use shadeloom_shape::no_surface;
use shadeloom_source::{Diagnostic, Limit, Result, with_deep_stack};

use crate::engine::ending;
use crate::output::{Outputs, encode_png, is_our_png, keep_unless_ours, save_image, unwritable};
use crate::{Device, Session};

const FRAMES: Limit = Limit::new("frames baked into a mesh", 2048);
const POSED_VERTICES: Limit = Limit::new("vertices in all the frames of a baked mesh", 1 << 26);

/// What [`Session::bake`] makes.
#[derive(Clone, Debug)]
pub struct Bake {
    /// The shader's time, in seconds.
    pub time: f64,
    /// With more than one, a `.glb` gets a morph target for each.
    pub frames: u32,
    pub fps: f64,
    pub maps: Vec<MapKind>,
    pub map_size: [u32; 2],
    pub precision: Precision,
    /// Draws the maps. Vertices are always computed on the CPU.
    pub device: Device,
}

impl Default for Bake {
    fn default() -> Self {
        Self {
            time: 0.0,
            frames: 1,
            fps: 30.0,
            maps: Vec::new(),
            map_size: [1024; 2],
            precision: Precision::Eight,
            device: Device::Auto,
        }
    }
}

/// A file that [`Session::bake`] wrote.
#[derive(Clone, Debug, PartialEq)]
pub enum BakedFile {
    Mesh {
        path: PathBuf,
        vertices: usize,
        triangles: usize,
    },
    /// `range` is what a stored 0 and 1 stand for, and `tiles` whether it repeats along U and along V.
    Map {
        path: PathBuf,
        kind: MapKind,
        range: [f32; 2],
        tiles: [bool; 2],
    },
    /// `warnings` say what of the surface the maps leave out.
    Material {
        path: PathBuf,
        warnings: Vec<Diagnostic>,
    },
}

impl Session {
    /// Writes the displaced mesh to a `.glb` or `.obj` file, with any maps and their material beside it.
    /// Any other `output` is a folder, and gets maps and a material for the undisplaced mesh.
    ///
    /// ```
    /// use shadeloom::{Bake, BakedFile, Options, Session};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("ripple.gdshader");
    /// std::fs::write(&path, "shader_type spatial; void vertex() { VERTEX.y = 0.1 * sin(9.0 * VERTEX.x); }")?;
    /// let options = Options { mesh: Some("plane".into()), subdivide: Some(30), ..Options::default() };
    /// let files = Session::load(&path, options)?.bake(&folder.path().join("ripple.glb"), &Bake::default())?;
    /// assert!(matches!(files[..], [BakedFile::Mesh { vertices: 1024, .. }]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bake(&self, output: &Path, bake: &Bake) -> Result<Vec<BakedFile>> {
        let outputs = Outputs::protecting(&self.facts().files);
        let is_mesh = matches!(ending(output).as_str(), "glb" | "obj");
        let wrong = |cause: &str| Err(unwritable(output, cause).into());
        if !is_mesh && bake.maps.is_empty() {
            return wrong("a mesh's name ends in .glb or .obj, and a folder needs --maps");
        }
        if matches!(ending(output).as_str(), "gltf" | "fbx" | "ply" | "stl" | "png" | "exr" | "tres") {
            return wrong("the output is a .glb file, an .obj file or a folder");
        }
        if bake.frames != 1 && ending(output) != "glb" {
            return wrong("only a .glb file holds several frames");
        }
        // Each runs on a renderer of its own, so each needs its own scene.
        let for_mesh = is_mesh.then(|| self.with_marks()).transpose()?;
        let for_maps = (!bake.maps.is_empty()).then(|| self.with_marks()).transpose()?;
        with_deep_stack(|| {
            let mesh = for_mesh.map(|marked| marked.bake_meshes(bake)).transpose()?;
            let names = MapNames::for_output(output, is_mesh);
            let mut files =
                for_maps.map_or(Ok(Vec::new()), |marked| marked.bake_maps(&outputs, &names, bake))?;
            if let Some(meshes) = mesh {
                outputs.write(
                    output,
                    &if ending(output) == "obj" {
                        to_obj(&meshes).into_bytes()
                    } else {
                        to_glb(&meshes, bake.fps)
                    },
                )?;
                let vertices = meshes.iter().map(|mesh| mesh.poses[0].positions.len()).sum();
                let triangles = meshes.iter().map(|mesh| mesh.triangles.len()).sum();
                files.insert(0, BakedFile::Mesh { path: output.to_owned(), vertices, triangles });
            }
            Ok(files)
        })
    }

    fn bake_meshes(mut self, bake: &Bake) -> Result<Vec<BakedMesh>> {
        FRAMES.check(bake.frames)?;
        let mut cpu = CpuRenderer::new(None)?;
        let mut bakers: Vec<MeshBaker> = Vec::new();
        for number in 0..bake.frames.max(1) {
            let view = View { frame_time: bake.fps.recip(), ..View::new([64, 64]) }
                .at(bake.time + f64::from(number) / bake.fps);
            let frame = self.frame_for_vertices(&mut cpu, &view)?;
            let mut draws = surfaces(&frame);
            draws.retain(|draw| {
                shadeloom_shape::surface_mesh(draw).is_some_and(|mesh| !mesh.indices().is_empty())
            });
            draws.sort_by_key(|draw| name_of(draw));
            if number == 0 {
                let vertices: usize = draws
                    .iter()
                    .filter_map(|draw| shadeloom_shape::surface_mesh(draw))
                    .map(|mesh| mesh.vertex_count())
                    .sum();
                POSED_VERTICES.check(vertices * bake.frames as usize)?;
                bakers = draws.iter().map(|draw| MeshBaker::new(draw)).collect::<Result<_>>()?;
            }
            bakers.iter_mut().zip(draws).try_for_each(|(baker, draw)| baker.add_pose(&mut cpu, draw))?;
        }
        if bakers.is_empty() {
            Err(no_surface("to bake").into())
        } else {
            Ok(bakers.into_iter().map(|baker| baker.baked).collect())
        }
    }

    fn bake_maps(mut self, outputs: &Outputs, names: &MapNames, bake: &Bake) -> Result<Vec<BakedFile>> {
        let [width, height] = bake.map_size.map(|side| side.max(1));
        TEXTURE_SIDE.check(width.max(height))?;
        TEXTURE_TEXELS.check(u64::from(width) * u64::from(height))?;
        let mut renderer: Box<dyn Renderer> = bake.device.open(None)?;
        let frame = self.frame_on(&mut *renderer, &View::new([64, 64]).at(bake.time))?;
        renderer.submit(&frame.steps, None)?;
        let draws = surfaces(&frame);
        let mut nodes: Vec<_> = draws.iter().map(|draw| name_of(draw)).collect();
        nodes.sort_unstable();
        nodes.dedup();
        match nodes[..] {
            [] => return Err(no_surface("to bake maps of").into()),
            [_] => {}
            _ => {
                return Err(Diagnostic::error("several-surfaces", "maps are baked for one mesh at a time")
                    .with_help(format!("choose with --node: {}", nodes.join(", ")))
                    .into());
            }
        }
        let mut baker = MapBaker::new(&mut *renderer, &draws, names.is_beside_mesh)?;
        // The material reads its alpha from the albedo.
        let is_wanted = |kind: &MapKind| {
            bake.maps.contains(kind) || *kind == MapKind::Albedo && bake.maps.contains(&MapKind::Alpha)
        };
        let kinds: Vec<_> = MapKind::ALL.into_iter().filter(is_wanted).collect();
        let maps = baker.bake(&kinds, [width, height], bake.precision)?;
        let map_ending = if bake.precision == Precision::Float { "exr" } else { "png" };
        let named: Vec<_> = maps
            .iter()
            .map(|map| (map, format!("{}{}.{map_ending}", names.prefix, map.kind.name())))
            .collect();
        let material = standard_material(&baker, &named);

        if !names.is_beside_mesh {
            outputs.create_folder(&names.folder)?;
        }
        let material_path = names.folder.join(format!("{}material.tres", names.prefix));
        let is_our_material =
            std::fs::read(&material_path).is_ok_and(|text| text.starts_with(MATERIAL_HEADER.as_bytes()));
        for path in named.iter().map(|(_, name)| names.folder.join(name)).chain([material_path.clone()]) {
            outputs.allows(&path)?;
            keep_unless_ours(
                &path,
                if ending(&path) == "png" { is_our_png(&path) } else { is_our_material },
            )?;
        }
        let save = |(map, name): &(&BakedMap, String)| {
            let path = names.folder.join(name);
            save_map(outputs, &path, map, bake.precision)?;
            Ok(BakedFile::Map { path, kind: map.kind, range: map.range, tiles: map.tiles })
        };
        let mut files: Vec<_> = named.par_iter().with_max_len(1).map(save).collect::<Result<_>>()?;
        outputs.write(&material_path, material.as_bytes())?;
        files.push(BakedFile::Material { path: material_path, warnings: left_out(&baker, &kinds) });
        Ok(files)
    }
}

fn left_out(baker: &MapBaker<'_>, baked: &[MapKind]) -> Vec<Diagnostic> {
    let varying: Vec<_> = MapKind::ALL
        .into_iter()
        .filter(|kind| !baked.contains(kind) && baker.varies(*kind))
        .map(MapKind::name)
        .collect();
    let unbaked = (!varying.is_empty()).then(|| {
        format!("the material lacks maps for what else varies over the surface: {}", varying.join(", "))
    });
    let cropped = baker
        .leaves_the_unit_square()
        .then(|| "the mesh has UVs outside 0 to 1, where the maps only repeat".to_owned());
    unbaked.into_iter().chain(cropped).map(|message| Diagnostic::warning("partly-baked", message)).collect()
}

struct MapNames {
    folder: PathBuf,
    prefix: String,
    is_beside_mesh: bool,
}

impl MapNames {
    fn for_output(output: &Path, is_mesh: bool) -> Self {
        let (folder, prefix) = match is_mesh {
            true => (
                output.with_file_name(""),
                format!("{}_", output.file_stem().unwrap_or_default().to_string_lossy()),
            ),
            false => (output.to_owned(), String::new()),
        };
        Self { folder, prefix, is_beside_mesh: is_mesh }
    }
}

fn save_map(outputs: &Outputs, path: &Path, map: &BakedMap, precision: Precision) -> Result<()> {
    let [width, height] = map.size;
    let color = [
        png::ColorType::Grayscale,
        png::ColorType::GrayscaleAlpha,
        png::ColorType::Rgb,
        png::ColorType::Rgba,
    ][map.channels - 1];
    let encoded = match (&map.texels, precision) {
        (Texels::Bytes(bytes), _) => encode_png(map.size, color, png::BitDepth::Eight, bytes),
        (Texels::Floats(floats), Precision::Float) => {
            let image: Option<DynamicImage> = match map.channels {
                4 => Rgba32FImage::from_raw(width, height, floats.clone()).map(Into::into),
                3 => Rgb32FImage::from_raw(width, height, floats.clone()).map(Into::into),
                _ => {
                    Rgb32FImage::from_raw(width, height, floats.iter().flat_map(|&gray| [gray; 3]).collect())
                        .map(Into::into)
                }
            };
            return save_image(outputs, path, &image.expect("the map is of its size"), ImageFormat::OpenExr);
        }
        (Texels::Floats(floats), _) => {
            let samples: Vec<_> =
                floats.iter().map(|value| ((value * 65535.0 + 0.5) as u16).to_be_bytes()).collect();
            encode_png(map.size, color, png::BitDepth::Sixteen, samples.as_flattened())
        }
    };
    outputs.write(path, &encoded.map_err(|cause| unwritable(path, cause))?)
}
