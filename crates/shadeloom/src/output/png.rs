//! PNG stills, animated PNG and sprite sheets.

use std::fs::File;
use std::io::{BufReader, BufWriter, Write};
use std::path::Path;

use png::{BitDepth, ColorType, Compression, Encoder, EncodingError, Filter};
use shadeloom_frame::TEXTURE_SIDE;
use shadeloom_source::Result;

use super::Timeline;
use super::animation::Pictures;
use super::file::OutputFile;
use super::png_rows::compress_rows;

const SOFTWARE: (&str, &str) = ("Software", "shadeloom");

fn encoder<W: Write>(
    sink: W,
    size: [u32; 2],
    color: ColorType,
    depth: BitDepth,
) -> Result<Encoder<'static, W>, EncodingError> {
    let mut encoder = Encoder::new(sink, size[0], size[1]);
    encoder.set_color(color);
    encoder.set_depth(depth);
    encoder.set_compression(Compression::Fast);
    encoder.set_filter(Filter::Paeth);
    encoder.add_text_chunk(SOFTWARE.0.into(), SOFTWARE.1.into())?;
    Ok(encoder)
}

/// 16-bit samples are big-endian.
pub fn encode_png(
    size: [u32; 2],
    color: ColorType,
    depth: BitDepth,
    samples: &[u8],
) -> Result<Vec<u8>, EncodingError> {
    let mut bytes = Vec::new();
    write_png(&mut bytes, size, color, depth, samples)?;
    Ok(bytes)
}

pub fn write_png(
    sink: impl Write,
    size: [u32; 2],
    color: ColorType,
    depth: BitDepth,
    samples: &[u8],
) -> Result<(), EncodingError> {
    let mut writer = encoder(BufWriter::new(sink), size, color, depth)?.write_header()?;
    let pixel_bytes = color.samples() * depth as usize / 8;
    for piece in compress_rows(samples, size[0] as usize * pixel_bytes, pixel_bytes) {
        writer.write_chunk(png::chunk::IDAT, &piece)?;
    }
    writer.finish()
}

/// Whether shadeloom wrote this file.
pub fn is_our_png(path: &Path) -> bool {
    let reader =
        File::open(path).ok().and_then(|file| png::Decoder::new(BufReader::new(file)).read_info().ok());
    reader.is_some_and(|reader| {
        reader.info().uncompressed_latin1_text.iter().any(|note| (&*note.keyword, &*note.text) == SOFTWARE)
    })
}

pub fn write_apng(output: &OutputFile, timeline: &Timeline, pictures: Pictures) -> Result<()> {
    let write = || {
        let mut encoder =
            encoder(BufWriter::new(output.file()), timeline.size, ColorType::Rgba, BitDepth::Eight)?;
        encoder.set_animated(timeline.count, 0)?;
        // The delay is a fraction of two 16-bit numbers.
        let scale = if timeline.fps < 600.0 { 100.0 } else { 1.0 };
        encoder.set_frame_delay(scale as u16, (timeline.fps * scale).round().max(1.0) as u16)?;
        let mut writer = encoder.write_header()?;
        pictures.into_iter().try_for_each(|picture| writer.write_image_data(&picture.rgba8()))?;
        writer.finish()
    };
    write().map_err(|cause| output.fault(cause).into())
}

/// Holds one row of cells at a time. Cells past the last frame are transparent.
pub fn write_sheet(output: &OutputFile, timeline: &Timeline, pictures: Pictures) -> Result<()> {
    let columns = timeline.columns.unwrap_or_else(|| f64::from(timeline.count).sqrt().ceil() as u32);
    let rows = timeline.count.div_ceil(columns);
    let size = [timeline.size[0].saturating_mul(columns), timeline.size[1].saturating_mul(rows)];
    TEXTURE_SIDE
        .check(size[0].max(size[1]))
        .map_err(|refusal| refusal.with_help("the sheet needs fewer or smaller frames"))?;
    let line_bytes = 4 * timeline.size[0] as usize;
    let write = || {
        let mut writer =
            encoder(BufWriter::new(output.file()), size, ColorType::Rgba, BitDepth::Eight)?.write_header()?;
        let mut stream = writer.stream_writer()?;
        let blank = vec![0; line_bytes];
        for _ in 0..rows {
            let row: Vec<_> = pictures.iter().take(columns as usize).collect();
            let cells: Vec<_> = row.iter().map(|picture| picture.rgba8()).collect();
            for y in 0..timeline.size[1] as usize {
                for column in 0..columns as usize {
                    stream.write_all(
                        cells.get(column).map_or(&blank, |cell| &cell[y * line_bytes..][..line_bytes]),
                    )?;
                }
            }
        }
        stream.finish()?;
        writer.finish()
    };
    write().map_err(|cause| output.fault(cause).into())
}
