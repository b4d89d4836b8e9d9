use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use shadeloom_source::Result;

use super::arguments::{DeviceArguments, SceneArguments};
use super::{console, values};
use crate::{Bake, BakedFile, Look, MapKind, Precision};

/// Write the displaced mesh, or the surface's texture maps
#[derive(Args)]
#[command(after_help = "\
Examples:
  shadeloom bake water.tscn -o water.glb --time 2 --subdivide 128
  shadeloom bake water.tscn -o water.glb --frames 30 --fps 15
  shadeloom bake rock.gdshader --mesh plane --maps albedo,normal,height -o rock/ --size 2048")]
pub struct BakeCommand {
    #[command(flatten)]
    scene: SceneArguments,

    /// A .glb or .obj file for the mesh, or a folder for maps of the undisplaced mesh
    #[arg(short, long, value_name = "MESH|FOLDER")]
    output: PathBuf,

    /// The shader's time
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = values::finite, allow_negative_numbers = true)]
    time: f64,

    /// Frames to store as morph targets, from --time on
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    frames: u32,

    /// Frames a second
    #[arg(long, value_name = "F", default_value_t = Bake::default().fps, value_parser = values::frame_rate)]
    fps: f64,

    /// The maps to bake. With a mesh as the output they are written beside it, and fit it
    #[arg(long, value_delimiter = ',', value_parser = map_kinds())]
    maps: Vec<MapKind>,

    /// The maps' size
    #[arg(long, value_name = "WxH", default_value = "1024x1024", value_parser = values::size)]
    size: [u32; 2],

    /// The maps' format: 8-bit PNG, 16-bit PNG or 32-bit float EXR
    #[arg(long, default_value = "8", value_parser = precisions())]
    depth: Precision,

    #[command(flatten)]
    device: DeviceArguments,
}

fn map_kinds() -> impl TypedValueParser<Value = MapKind> {
    PossibleValuesParser::new(MapKind::ALL.map(MapKind::name)).map(|name| {
        MapKind::ALL.into_iter().find(|kind| kind.name() == name).expect("it is a possible value")
    })
}

fn precisions() -> impl TypedValueParser<Value = Precision> {
    PossibleValuesParser::new(["8", "16", "exr"]).map(|name| match name.as_str() {
        "8" => Precision::Eight,
        "16" => Precision::Sixteen,
        _ => Precision::Float,
    })
}

impl BakeCommand {
    pub fn run(self) -> Result<ExitCode> {
        let started = Instant::now();
        let session = self.scene.load(self.scene.options(), Look::default())?;
        let Self { time, frames, fps, maps, size: map_size, depth: precision, .. } = self;
        let files = session.bake(
            &self.output,
            &Bake { time, frames, fps, maps, map_size, precision, device: self.device.device },
        )?;
        console::tell(&session.facts().notes);
        for file in &files {
            console::print(describe(file))?;
            if let BakedFile::Material { warnings, .. } = file {
                console::tell(warnings);
            }
        }
        if self.device.timings {
            console::timing("total", started.elapsed());
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn describe(file: &BakedFile) -> String {
    match file {
        BakedFile::Mesh { path, vertices, triangles } => {
            format!("{}: {vertices} vertices, {triangles} triangles", path.display())
        }
        BakedFile::Material { path, .. } => path.display().to_string(),
        BakedFile::Map { path, range: [low, high], tiles, .. } => {
            let tiling = match tiles {
                [true, true] => "tiles",
                [true, false] => "does not tile along V",
                [false, true] => "does not tile along U",
                [false, false] => "does not tile",
            };
            let scale = if [*low, *high] == [0.0, 1.0] {
                String::new()
            } else {
                format!("; black is {low:.6} and white {high:.6}")
            };
            format!("{}: {tiling}{scale}", path.display())
        }
    }
}
