use std::collections::VecDeque;

use shadeloom_frame::{Picture, Renderer, Step, Target, TargetShape};
use shadeloom_source::{Diagnostic, Result};
use wgpu::BufferUsages;

use crate::device::{Gpu, failure};
use crate::encode::{self, Encoder, Suspects};
use crate::pipelines::Pipelines;
use crate::read_back::Mailbox;
use crate::resources::Resources;

/// One picture being drawn, one being copied and one with the caller.
const QUEUE_LENGTH: usize = 3;
/// Submissions with no picture are waited for beyond this many, so that memory stays flat.
const MOST_IN_FLIGHT: usize = 8;

/// Draws with wgpu, on Vulkan, Metal or Direct3D 12.
pub struct GpuRenderer {
    gpu: Gpu,
    pipelines: Pipelines,
    resources: Resources,
    uniform_buffer: wgpu::Buffer,
    fault_buffer: wgpu::Buffer,
    in_flight: VecDeque<Submission>,
    spare_mailboxes: Vec<Mailbox>,
    /// Device seconds spent on steps and on copying pictures.
    seconds: Option<[f64; 2]>,
}

struct Submission {
    index: wgpu::SubmissionIndex,
    mailbox: Mailbox,
    picture: Option<TargetShape>,
    suspects: Suspects,
}

const UNIFORM_USAGE: BufferUsages = BufferUsages::UNIFORM.union(BufferUsages::STORAGE);

impl GpuRenderer {
    /// Opens the fastest adapter. A software one, such as lavapipe, is refused unless it is accepted.
    pub fn new(accept_software: bool) -> Result<Self> {
        let gpu = Gpu::open(accept_software)?;
        Ok(Self {
            pipelines: Pipelines::default(),
            resources: Resources::default(),
            uniform_buffer: gpu.buffer(1 << 16, UNIFORM_USAGE),
            fault_buffer: gpu.buffer_of(&[0u32], BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            in_flight: VecDeque::new(),
            spare_mailboxes: Vec::new(),
            seconds: None,
            gpu,
        })
    }

    fn start(&mut self, steps: &[Step], read: Option<&Target>) -> Result<Submission, Diagnostic> {
        let gpu = &self.gpu;
        let uniform_bytes = encode::uniform_bytes(steps);
        if uniform_bytes > self.uniform_buffer.size() {
            self.uniform_buffer = gpu.buffer(uniform_bytes.next_power_of_two(), UNIFORM_USAGE);
        }
        let mut mailbox = self.spare_mailboxes.pop().unwrap_or_else(|| Mailbox::new(gpu));
        let mut commands = gpu.device.create_command_encoder(&Default::default());
        mailbox.stamp(&mut commands, 0);
        let encoder = Encoder {
            gpu,
            pipelines: &mut self.pipelines,
            resources: &mut self.resources,
            commands: &mut commands,
            uniform_buffer: &self.uniform_buffer,
            fault_buffer: &self.fault_buffer,
            uniforms: Vec::new(),
            suspects: Suspects::default(),
        };
        let suspects = encoder.encode(steps)?;
        mailbox.stamp(&mut commands, 1);
        if let Some(target) = read {
            mailbox.post_picture(gpu, &mut commands, &self.resources.target(gpu, target), target.shape());
        }
        mailbox.stamp(&mut commands, 2);
        mailbox.post_report(&mut commands, &self.fault_buffer);
        let commands = commands.finish();
        gpu.check()?;
        let index = gpu.queue.submit([commands]);
        gpu.check()?;
        Ok(Submission { index, mailbox, picture: read.map(|target| *target.shape()), suspects })
    }

    /// Waits for a submission, and lends its picture to `take` unless it had a fault.
    fn finish(
        &mut self,
        submission: Submission,
        take: &mut dyn FnMut(Picture<'_>) -> Result<()>,
    ) -> Result<()> {
        let Submission { index, mailbox, picture, suspects } = submission;
        self.gpu.wait_for(index)?;
        let report = mailbox.open_report(&self.gpu)?;
        if let Some([drawing, copying]) = report.seconds {
            let sums = self.seconds.get_or_insert_default();
            *sums = [sums[0] + drawing, sums[1] + copying];
        }
        if let Some(fault) = suspects.fault(report.fault_word) {
            return Err(fault.into());
        }
        if let Some(shape) = picture {
            mailbox.open_picture(&shape, take)?;
        }
        self.spare_mailboxes.push(mailbox);
        Ok(())
    }
}

impl Renderer for GpuRenderer {
    fn describe(&self) -> String {
        format!("GPU, {}, {:?}", self.gpu.info.name, self.gpu.info.backend)
    }

    fn submit(&mut self, steps: &[Step], read: Option<&Target>) -> Result<()> {
        self.pipelines.sweep();
        self.resources.sweep();
        if self.in_flight.len() >= MOST_IN_FLIGHT
            && let Some(oldest) = self.in_flight.pop_front_if(|oldest| oldest.picture.is_none())
        {
            self.finish(oldest, &mut |_| Ok(()))?;
        }
        let submission = self.start(steps, read)?;
        self.in_flight.push_back(submission);
        Ok(())
    }

    fn receive(&mut self, take: &mut dyn FnMut(Picture<'_>) -> Result<()>) -> Result<()> {
        // A fault in earlier steps spoils the picture, which still leaves the queue.
        let mut outcome = Ok(());
        while let Some(submission) = self.in_flight.pop_front() {
            let has_picture = submission.picture.is_some();
            outcome = outcome.and_then(|()| self.finish(submission, take));
            if has_picture {
                return outcome;
            }
        }
        outcome.and(Err(failure("no picture was asked for").into()))
    }

    fn queue_length(&self) -> usize {
        QUEUE_LENGTH
    }

    fn take_timings(&mut self) -> Vec<(&'static str, f64)> {
        let compiling = ("gpu compile", std::mem::take(&mut self.pipelines.compile_time).as_secs_f64());
        let on_device = self
            .seconds
            .take()
            .into_iter()
            .flat_map(|sums| ["gpu draw", "gpu read-back"].into_iter().zip(sums));
        std::iter::once(compiling).chain(on_device).collect()
    }
}
