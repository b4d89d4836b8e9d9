use std::io::{BufWriter, Write};

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use rayon::prelude::*;
use shadeloom_source::Result;

use super::Timeline;
use super::animation::{Pictures, batches};
use super::file::OutputFile;
use crate::Picture;

/// Browsers slow a GIF right down when its frames last under two hundredths of a second.
pub const MOST_GIF_FPS: f64 = 50.0;

pub fn write_gif(output: &OutputFile, timeline: &Timeline, pictures: Pictures) -> Result<()> {
    let [width, height] = timeline.size.map(|side| side as u16);
    // Delays are whole hundredths, so round the time of each frame and not its length.
    let hundredths = |frame: u32| (f64::from(frame) * 100.0 / timeline.fps.min(MOST_GIF_FPS)).round();
    let mut delays = (0..).map(|frame| (hundredths(frame + 1) - hundredths(frame)) as u16);
    let mut write = || -> Result<(), EncodingError> {
        let mut encoder = Encoder::new(BufWriter::new(output.file()), width, height, &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        for batch in batches(&pictures) {
            for (frame, delay) in
                batch.par_iter().map(compress).collect::<Vec<_>>().into_iter().zip(&mut delays)
            {
                encoder.write_lzw_pre_encoded_frame(&Frame {
                    delay,
                    dispose: DisposalMethod::Background,
                    ..frame
                })?;
            }
        }
        Ok(encoder.into_inner()?.flush()?)
    };
    write().map_err(|cause| output.fault(cause).into())
}

fn compress(picture: &Picture) -> Frame<'static> {
    const QUANTISER_SPEED: i32 = 20;
    let [width, height] = picture.size().map(|side| side as u16);
    let mut pixels = picture.rgba8().into_owned();
    // A GIF's pixel is either there or not.
    pixels.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| pixel[3] < 128).for_each(|pixel| *pixel = [0; 4]);
    let mut frame = Frame::from_rgba_speed(width, height, &mut pixels, QUANTISER_SPEED);
    frame.make_lzw_pre_encoded();
    frame
}
