use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use shadeloom_scene::{Options, View};
use shadeloom_source::{Diagnostic, Result};

use super::arguments::{DEFAULT_FPS, DeviceArguments, LookArguments, SceneArguments, ViewArguments};
use super::console;
use crate::output::{Destination, Outputs, Timeline, is_our_png, keep_unless_ours};
use crate::{NormalError, Normals, Session};

/// Draw a picture or an animation
#[derive(Args, Clone, Debug, Default)]
#[command(after_help = "\
Examples:
  shadeloom render water.tscn -o water.png --size 1280x720 --time 2.5
  shadeloom render waves.gdshader --mesh torus --set height=0.2 --normals exact
  shadeloom render blur.frag photo.jpg -o blur.gif --frames 50 --fps 25
  shadeloom render fire.shader -o fire.sheet.png --frames 16 --fps 8 --transparent")]
pub struct Render {
    #[command(flatten)]
    pub scene: SceneArguments,

    /// A .png, .exr, .jpg, .webp, .gif, .apng, .sheet.png, .mp4 or .webm file; a name with %04d or #### for
    /// numbered frames; or - for raw RGBA8 frames on standard output [default: the input's name, as a .png here]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,

    /// Take %d and #### in the output's name as they are, as glslViewer's `screenshot` does
    #[arg(long, hide = true, conflicts_with_all = ["frames", "first_frame"])]
    pub literal_output: bool,

    #[command(flatten)]
    pub view: ViewArguments,

    /// How many frames to draw, from --time on [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=10_000_000), help_heading = "Picture")]
    pub frames: Option<u32>,

    /// Start at this frame, to share an animation between machines
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=1_000_000_000), help_heading = "Picture")]
    pub first_frame: Option<u32>,

    /// Frames in each row of a sprite sheet [default: a square sheet]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Picture")]
    pub columns: Option<u32>,

    #[command(flatten)]
    pub look: LookArguments,

    #[command(flatten)]
    pub device: DeviceArguments,
}

impl Render {
    pub fn run(mut self) -> Result<ExitCode> {
        let started = Instant::now();
        let (first, count) = (self.first_frame.unwrap_or(0), self.frames.unwrap_or(1));
        let path = self.output_path()?;
        let destination = match Destination::of(&path, count > 1 || self.first_frame.is_some())? {
            Destination::Numbered(_) if self.literal_output => Destination::Still(path),
            destination => destination,
        };
        let fps = *self.view.fps.get_or_insert(DEFAULT_FPS.min(destination.most_fps()));

        let options = Options { picture_format: destination.picture_format(), ..self.scene.options() };
        let mut session = self.scene.load(options, self.look.look())?;
        let loaded = started.elapsed();
        session.use_device(self.device.device, None)?;
        let opened = started.elapsed();

        let start = self.view.view(&self.scene, &session)?;
        let size = start.size.map(|side| side / start.supersample);
        let views = (first..first + count).map(|number| View {
            time: start.time + f64::from(number) / fps,
            frame: start.frame.saturating_add(number),
            ..start
        });
        let outputs = Outputs::protecting(&session.facts().files);
        destination.write(
            &outputs,
            &Timeline { size, first, count, fps, columns: self.columns },
            |take| {
                let progress = console::progress(count as usize, "frames");
                session.render_each(views, |picture| take(picture).inspect(|()| progress.inc(1)))
            },
        )?;

        console::tell(&session.facts().notes);
        if fps > destination.most_fps() {
            let message = format!(
                "this format plays at most {} frames a second, so it runs slow",
                destination.most_fps()
            );
            console::tell(&[Diagnostic::warning("slow-animation", message)]);
        }
        if self.look.normals == Normals::Error
            && let Some(NormalError { mean, max, pixel: [x, y], uv: [u, v] }) =
                session.normal_error(&start)?
        {
            let line = format!(
                "normal error: mean {mean:.2} degrees, maximum {max:.2} degrees at pixel {x},{y} (UV {u:.3},{v:.3})"
            );
            if matches!(destination, Destination::Raw) {
                console::remark(line)
            } else {
                console::print(line)?
            }
        }
        if self.device.timings {
            print_timings(&mut session, [loaded, opened, started.elapsed()], count)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn output_path(&self) -> Result<PathBuf> {
        if let Some(path) = &self.output {
            return Ok(path.clone());
        }
        let mut name = self.scene.input.file_stem().unwrap_or("picture".as_ref()).to_owned();
        name.push(".png");
        let path = PathBuf::from(name);
        let files = match Destination::of(
            &path,
            self.frames.is_some_and(|count| count > 1) || self.first_frame.is_some(),
        )? {
            Destination::Numbered(pattern) => (self.first_frame.unwrap_or(0)..)
                .take(self.frames.unwrap_or(1) as usize)
                .map(|number| pattern.path(number))
                .collect(),
            _ => vec![path.clone()],
        };
        files.iter().try_for_each(|file| keep_unless_ours(file, is_our_png(file)))?;
        Ok(path)
    }
}

fn print_timings(
    session: &mut Session,
    [loaded, opened, finished]: [Duration; 3],
    frames: u32,
) -> Result<()> {
    let renderer = session.renderer()?;
    console::remark(renderer.describe());
    console::timing("load", loaded);
    console::timing("open device", opened - loaded);
    console::timing("draw and write", finished - opened);
    for (what, seconds) in renderer.take_timings() {
        console::timing(&format!("  {what}"), Duration::from_secs_f64(seconds));
    }
    if frames > 1 {
        console::timing("each frame", (finished - opened) / frames);
    }
    console::timing("total", finished);
    Ok(())
}
