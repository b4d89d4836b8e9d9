//! Choosing a writer by the output's name, and running it beside the renderer.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};

use shadeloom_frame::{self as frame, Format};
use shadeloom_source::{Diagnostic, Result};

use super::Outputs;
use super::file::{OutputFile, unwritable};
use super::gif::{MOST_GIF_FPS, write_gif};
use super::numbered::{Pattern, write_numbered};
use super::png::{write_apng, write_sheet};
use super::still::{STILL_ENDINGS, save_lent};
use super::video::{Container, write_video};
use crate::Picture;
use crate::engine::ending;

/// The frames to be written.
#[derive(Clone, Copy, Debug)]
pub struct Timeline {
    pub size: [u32; 2],
    pub first: u32,
    pub count: u32,
    pub fps: f64,
    /// Of a sprite sheet.
    pub columns: Option<u32>,
}

/// Ends early if drawing fails.
pub type Pictures = Receiver<Picture>;

/// Takes each picture as it is drawn.
pub type Take<'a> = dyn FnMut(frame::Picture<'_>) -> Result<()> + Send + 'a;

#[derive(Clone, Debug)]
pub enum Destination {
    /// RGBA8 on standard output.
    Raw,
    Still(PathBuf),
    Numbered(Pattern),
    Animation(PathBuf, Animation),
}

#[derive(Clone, Copy, Debug)]
pub enum Animation {
    Gif,
    Apng,
    Sheet,
    Video(Container),
}

impl Destination {
    /// `is_sequence` says whether frames were asked for, and not just one picture.
    pub fn of(path: &Path, is_sequence: bool) -> Result<Self> {
        let animation = match ending(path).as_str() {
            _ if path == Path::new("-") => return Ok(Self::Raw),
            "gif" => Animation::Gif,
            "apng" => Animation::Apng,
            "png" if ending(&path.with_extension("")) == "sheet" => Animation::Sheet,
            "mp4" => Animation::Video(Container::Mp4),
            "webm" => Animation::Video(Container::WebM),
            still if STILL_ENDINGS.contains(&still) => {
                let pattern =
                    Pattern::written_in(path).or_else(|| is_sequence.then(|| Pattern::after_stem(path)));
                return Ok(pattern.map_or_else(|| Self::Still(path.to_owned()), Self::Numbered));
            }
            _ => {
                let help = "use .png, .exr, .jpg, .webp, .gif, .apng, .sheet.png, .mp4 or .webm, or - for raw frames";
                return Err(unwritable(path, "its ending names no known format").with_help(help).into());
            }
        };
        Ok(Self::Animation(path.to_owned(), animation))
    }

    pub fn picture_format(&self) -> Format {
        let is_exr = match self {
            Self::Still(path) => ending(path) == "exr",
            Self::Numbered(pattern) => ending(&pattern.path(0)) == "exr",
            Self::Raw | Self::Animation(..) => false,
        };
        if is_exr { Format::Rgba32Float } else { Format::Rgba8 }
    }

    /// The highest frame rate that the format can play.
    pub fn most_fps(&self) -> f64 {
        if matches!(self, Self::Animation(_, Animation::Gif)) { MOST_GIF_FPS } else { f64::INFINITY }
    }

    /// Writes the pictures that `draw` makes. Encoding runs beside it, a few pictures behind at most.
    pub fn write(
        &self,
        outputs: &Outputs,
        timeline: &Timeline,
        draw: impl FnOnce(&mut Take<'_>) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Raw => {
                let failed = |cause| unwritable(Path::new("standard output"), cause);
                let mut stream = unbuffered_stdout().map_err(failed)?;
                draw(&mut |picture| Ok(stream.write_all(picture.bytes).map_err(failed)?))
            }
            Self::Still(path) => draw(&mut |picture| save_lent(outputs, path, picture)),
            Self::Numbered(pattern) => {
                overlap(draw, |pictures| write_numbered(outputs, pattern, timeline, pictures))
            }
            Self::Animation(path, animation) => {
                let output = outputs.create(path)?;
                overlap(draw, |pictures| animation.write(&output, timeline, pictures))?;
                output.finish()
            }
        }
    }
}

impl Animation {
    fn write(self, output: &OutputFile, timeline: &Timeline, pictures: Pictures) -> Result<()> {
        match self {
            Self::Gif => write_gif(output, timeline, pictures),
            Self::Apng => write_apng(output, timeline, pictures),
            Self::Sheet => write_sheet(output, timeline, pictures),
            Self::Video(container) => write_video(output, container, timeline, pictures),
        }
    }
}

fn overlap(
    draw: impl FnOnce(&mut Take<'_>) -> Result<()>,
    encode: impl FnOnce(Pictures) -> Result<()> + Send,
) -> Result<()> {
    let (sender, pictures) = mpsc::sync_channel(1);
    std::thread::scope(|scope| {
        let encoder = scope.spawn(|| encode(pictures));
        let mut has_encoder_stopped = false;
        let drawn = draw(&mut |picture| {
            has_encoder_stopped = sender.send(picture.into()).is_err();
            if has_encoder_stopped {
                Err(Diagnostic::error("unwritable-file", "the encoder stopped").into())
            } else {
                Ok(())
            }
        });
        drop(sender);
        let encoded = encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        // Whichever side failed first has the cause.
        if has_encoder_stopped { encoded.and(drawn) } else { drawn.and(encoded) }
    })
}

/// Groups pictures so that a group can be compressed in parallel.
pub fn batches(pictures: &Pictures) -> impl Iterator<Item = Vec<Picture>> {
    let length = rayon::current_num_threads().min(8);
    std::iter::repeat_with(move || pictures.iter().take(length).collect::<Vec<_>>())
        .take_while(|batch| !batch.is_empty())
}

/// `io::Stdout` would search every frame for line ends.
fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    handle.map(File::from)
}
