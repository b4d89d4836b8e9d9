//! Brings pictures, fault words and timestamps to host memory while later frames are drawn.

use shadeloom_frame::{Picture, TargetShape};
use shadeloom_source::{Diagnostic, Result};
use wgpu::{BufferUsages, Features};

use crate::convert;
use crate::device::{Gpu, failure};

/// When the steps began, when they ended, and when the picture had been copied.
const STAMPS: u32 = 3;
const STAMP_BYTES: u64 = 8 * STAMPS as u64;
/// The stamps, then the fault word.
const REPORT_BYTES: u64 = STAMP_BYTES + 8;

/// What one submission writes for the host. It is used again once it has been read.
pub struct Mailbox {
    report: wgpu::Buffer,
    clock: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    pixels: Option<wgpu::Buffer>,
}

pub struct Report {
    pub fault_word: u32,
    /// Of the steps and of the copy, where the device has a clock.
    pub seconds: Option<[f64; 2]>,
}

fn row_bytes(shape: &TargetShape) -> (usize, usize) {
    let used = shape.size[0] as usize * shape.format.texel_bytes();
    (used, used.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize))
}

impl Mailbox {
    pub fn new(gpu: &Gpu) -> Self {
        let clock =
            gpu.has(Features::TIMESTAMP_QUERY | Features::TIMESTAMP_QUERY_INSIDE_ENCODERS).then(|| {
                let descriptor =
                    wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: STAMPS };
                let resolved = gpu.buffer(STAMP_BYTES, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
                (gpu.device.create_query_set(&descriptor), resolved)
            });
        Self { report: gpu.buffer(REPORT_BYTES, BufferUsages::MAP_READ), clock, pixels: None }
    }

    pub fn stamp(&self, commands: &mut wgpu::CommandEncoder, number: u32) {
        if let Some((queries, _)) = &self.clock {
            commands.write_timestamp(queries, number);
        }
    }

    pub fn post_picture(
        &mut self,
        gpu: &Gpu,
        commands: &mut wgpu::CommandEncoder,
        texture: &wgpu::Texture,
        shape: &TargetShape,
    ) {
        let ([width, height], (_, stride)) = (shape.size, row_bytes(shape));
        let bytes = stride as u64 * u64::from(height);
        self.pixels.take_if(|buffer| buffer.size() != bytes);
        let buffer = &*self.pixels.get_or_insert_with(|| gpu.buffer(bytes, BufferUsages::MAP_READ));
        let from = wgpu::TexelCopyTextureInfo {
            aspect: convert::readable_aspect(shape.format),
            ..texture.as_image_copy()
        };
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride as u32), ..Default::default() };
        commands.copy_texture_to_buffer(
            from,
            wgpu::TexelCopyBufferInfo { buffer, layout },
            convert::extent([width, height, 1]),
        );
        // A failure to map shows when the range is asked for.
        commands.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
    }

    /// Also clears the fault word for the next submission.
    pub fn post_report(&self, commands: &mut wgpu::CommandEncoder, fault_buffer: &wgpu::Buffer) {
        if let Some((queries, resolved)) = &self.clock {
            commands.resolve_query_set(queries, 0..STAMPS, resolved, 0);
            commands.copy_buffer_to_buffer(resolved, 0, &self.report, 0, STAMP_BYTES);
        }
        commands.copy_buffer_to_buffer(fault_buffer, 0, &self.report, STAMP_BYTES, 4);
        commands.clear_buffer(fault_buffer, 0, None);
        commands.map_buffer_on_submit(&self.report, wgpu::MapMode::Read, .., drop);
    }

    /// The submission has finished, as for [`open_picture`](Self::open_picture).
    pub fn open_report(&self, gpu: &Gpu) -> Result<Report, Diagnostic> {
        let [began, drawn, copied, fault]: [u64; 4] =
            bytemuck::pod_read_unaligned(&self.report.get_mapped_range(..).map_err(failure)?);
        self.report.unmap();
        let seconds = |ticks: u64| ticks as f64 * f64::from(gpu.queue.get_timestamp_period()) * 1e-9;
        let spans = [drawn.saturating_sub(began), copied.saturating_sub(drawn)];
        Ok(Report { fault_word: fault as u32, seconds: self.clock.is_some().then(|| spans.map(seconds)) })
    }

    pub fn open_picture(
        &self,
        shape: &TargetShape,
        take: &mut dyn FnMut(Picture<'_>) -> Result<()>,
    ) -> Result<()> {
        let buffer = self.pixels.as_ref().expect("a picture was posted");
        let mapped = buffer.get_mapped_range(..).map_err(failure)?;
        let (used, stride) = row_bytes(shape);
        let mut lend = |bytes: &[u8]| take(Picture { size: shape.size, format: shape.format, bytes });
        let taken = if used == stride {
            lend(&mapped)
        } else {
            lend(&mapped.chunks(stride).map(|row| &row[..used]).collect::<Vec<_>>().concat())
        };
        drop(mapped);
        buffer.unmap();
        taken
    }
}
