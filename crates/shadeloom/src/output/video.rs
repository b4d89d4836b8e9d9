//! MP4 and WebM, through an installed ffmpeg.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};

use shadeloom_source::{Diagnostic, Result};

use super::Timeline;
use super::animation::Pictures;
use super::file::OutputFile;

#[derive(Clone, Copy, Debug)]
pub enum Container {
    Mp4,
    WebM,
}

impl Container {
    fn arguments(self) -> &'static str {
        match self {
            Self::Mp4 => "-c:v libx264 -crf 16 -pix_fmt yuv420p -movflags +faststart -f mp4",
            Self::WebM => "-c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 4 -row-mt 1 -pix_fmt yuva420p -f webm",
        }
    }
}

/// Players need even sides, and guess the colour matrix unless they are told it.
const CONVERSION: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

pub fn write_video(
    output: &OutputFile,
    container: Container,
    timeline: &Timeline,
    pictures: Pictures,
) -> Result<()> {
    let [width, height] = timeline.size;
    let input =
        format!("-v error -y -f rawvideo -pix_fmt rgba -s {width}x{height} -framerate {} -i -", timeline.fps);
    // The prefix keeps a name with a colon in it from being taken for a protocol.
    let mut destination = OsString::from("file:");
    destination.push(output.working_path());
    let mut ffmpeg = Command::new("ffmpeg")
        .args([&input, CONVERSION, container.arguments()].into_iter().flat_map(str::split_whitespace))
        .arg(destination)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(cannot_start)?;
    let (mut frames, mut messages) = ffmpeg.stdin.take().zip(ffmpeg.stderr.take()).expect("both are pipes");
    let mut complaint = String::new();
    let sent = std::thread::scope(|scope| {
        scope.spawn(|| messages.read_to_string(&mut complaint));
        let sent = pictures.into_iter().try_for_each(|picture| frames.write_all(&picture.rgba8()));
        drop(frames);
        sent
    });
    // ffmpeg can exit with 0 after failing to write the end of a file, but it says so.
    match ffmpeg.wait() {
        Ok(status) if status.success() && sent.is_ok() && complaint.is_empty() => Ok(()),
        _ => Err(output
            .fault(format!("ffmpeg failed: {}", complaint.lines().next().unwrap_or("it gave no reason")))
            .into()),
    }
}

fn cannot_start(cause: io::Error) -> Diagnostic {
    Diagnostic::error("no-ffmpeg", format!("MP4 and WebM need ffmpeg, which could not be started: {cause}"))
        .with_help("install ffmpeg and put it on the PATH, or write a .gif, an .apng or numbered .png files")
}
