use std::collections::VecDeque;
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};
use shadeloom_frame::{Attachment, Draw, Geometry, Pass, Picture, Renderer, Step, Target};
use shadeloom_ir::Program;
use shadeloom_lanes::Backend;
use shadeloom_source::{DEEP_STACK_BYTES, Diagnostic, Result, with_deep_stack};

use crate::copy::Copier;
use crate::images::Images;
use crate::kernels::{self, KernelCache, Kernels, Stage};
use crate::sampling::TextureKind;
use crate::storage::{Band, Storage};
use crate::vertices::{self, Copies};
use crate::{Watcher, pixel, raster};

/// Draws on the processor, with no driver.
pub struct CpuRenderer {
    /// `None` for the library's own workers.
    pool: Option<ThreadPool>,
    device: Device,
    queue: VecDeque<Queued>,
}

struct Device {
    images: Images,
    kernels: KernelCache,
    copier: Copier,
    timings: Vec<(&'static str, f64)>,
}

struct Queued {
    target: Target,
    /// A copy, made only if more is drawn before the picture is taken.
    saved: Option<Vec<u32>>,
}

impl CpuRenderer {
    /// `None` shares the threads of [`with_deep_stack`].
    pub fn new(threads: Option<usize>) -> Result<Self> {
        let pool = threads
            .map(|count| ThreadPoolBuilder::new().num_threads(count).stack_size(DEEP_STACK_BYTES).build())
            .transpose()
            .map_err(|cause| Diagnostic::error("threads", format!("cannot start threads: {cause}")))?;
        let kernels = KernelCache::new(Backend::chosen()?);
        let device =
            Device { images: Images::default(), kernels, copier: Copier::default(), timings: Vec::new() };
        Ok(Self { pool, device, queue: VecDeque::new() })
    }

    /// Runs steps as [`submit`](Renderer::submit) does, and shows `watcher` what is shaded.
    pub fn watch(&mut self, steps: &[Step], watcher: &dyn Watcher) -> Result<()> {
        self.run(steps, None, Some(watcher))
    }

    fn run(&mut self, steps: &[Step], read: Option<&Target>, watcher: Option<&dyn Watcher>) -> Result<()> {
        for waiting in self.queue.iter_mut().filter(|waiting| waiting.saved.is_none()) {
            waiting.saved = Some(interleaved(self.device.images.storage(&waiting.target)?));
        }
        install(self.pool.as_ref(), || self.device.run(steps, read, watcher))
    }

    /// Runs a vertex `program` with the mesh, uniforms and textures of `draw`. Returns the bits of every
    /// output of the first vertex, then of the second, and so on, one instance after another.
    pub fn run_vertices(&mut self, program: &Program, draw: &Draw) -> Result<Vec<u32>> {
        let Geometry::Mesh { mesh, instances } = &draw.geometry else { return Ok(Vec::new()) };
        let Device { images, kernels, .. } = &mut self.device;
        install(self.pool.as_ref(), || {
            draw.textures.iter().try_for_each(|binding| images.prepare(binding))?;
            let kinds: Vec<_> = draw.textures.iter().map(TextureKind::of).collect();
            let program = kernels::without_samples(program, &kinds, program.outputs.len());
            let stage = Stage::of(program, kernels.backend)?;
            let buffers = images.buffers(&draw.textures);
            let copies = Copies::all(mesh, instances);
            vertices::shade(&stage, &stage.kernel.bind(&draw.uniforms, &buffers), &copies)
        })
    }
}

impl Renderer for CpuRenderer {
    fn describe(&self) -> String {
        let threads = install(self.pool.as_ref(), rayon::current_num_threads);
        let plural = if threads == 1 { "" } else { "s" };
        format!("CPU, {threads} thread{plural}, {}", self.device.kernels.backend)
    }

    fn submit(&mut self, steps: &[Step], read: Option<&Target>) -> Result<()> {
        self.run(steps, read, None)?;
        self.queue.extend(read.map(|target| Queued { target: target.clone(), saved: None }));
        Ok(())
    }

    fn receive(&mut self, take: &mut dyn FnMut(Picture<'_>) -> Result<()>) -> Result<()> {
        let Queued { target, saved } = self.queue.pop_front().expect("a picture was queued");
        let storage = self.device.images.storage(&target)?;
        let (size, format) = (storage.shape.size, storage.shape.format);
        let copy = saved.or_else(|| (format.texel_bytes() > 4).then(|| interleaved(storage)));
        let words = copy.as_deref().or(storage.planes().next()).unwrap_or_default();
        take(Picture { size, format, bytes: bytemuck::cast_slice(&words[..picture_words(storage)]) })
    }

    fn queue_length(&self) -> usize {
        1
    }

    fn take_timings(&mut self) -> Vec<(&'static str, f64)> {
        std::mem::take(&mut self.device.timings)
    }
}

fn install<T: Send>(pool: Option<&ThreadPool>, work: impl FnOnce() -> T + Send) -> T {
    match pool {
        Some(pool) => pool.install(work),
        None => with_deep_stack(work),
    }
}

fn picture_words(storage: &Storage) -> usize {
    let [width, height] = storage.shape.size.map(|side| side as usize);
    width * height * storage.shape.format.texel_bytes() / 4
}

/// Level 0, with the words of each pixel side by side.
fn interleaved(storage: &Storage) -> Vec<u32> {
    let words = storage.shape.format.texel_bytes() / 4;
    let mut pixels = vec![0; picture_words(storage)];
    for (word, plane) in storage.planes().take(words).enumerate() {
        pixels.chunks_exact_mut(words).zip(plane).for_each(|(pixel, &value)| pixel[word] = value);
    }
    pixels
}

impl Device {
    fn run(&mut self, steps: &[Step], read: Option<&Target>, watcher: Option<&dyn Watcher>) -> Result<()> {
        self.images.sweep();
        let passes =
            steps.iter().filter_map(|step| if let Step::Pass(pass) = step { Some(pass) } else { None });
        self.timed("compile kernels", |device| device.kernels.prepare(passes, watcher.is_some()))?;
        for step in steps {
            match step {
                Step::Pass(pass) => self.timed(pass.label, |device| device.run_pass(pass, watcher))?,
                Step::Copy { from, to } => self
                    .timed("copy", |Self { copier, images, kernels, .. }| {
                        copier.copy(from, to, images, kernels.backend)
                    })?,
            }
        }
        read.map_or(Ok(()), |target| self.images.storage(target).map(Storage::settle))
    }

    fn timed(&mut self, label: &'static str, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let started = Instant::now();
        work(self)?;
        let seconds = started.elapsed().as_secs_f64();
        match self.timings.iter_mut().find(|(known, _)| *known == label) {
            Some((_, total)) => *total += seconds,
            None => self.timings.push((label, seconds)),
        }
        Ok(())
    }

    fn run_pass(&mut self, pass: &Pass, watcher: Option<&dyn Watcher>) -> Result<()> {
        let Self { images, kernels, .. } = self;
        pass.draws.iter().flat_map(|draw| &draw.textures).try_for_each(|binding| images.prepare(binding))?;
        with_storage(images, pass.color.as_ref(), |color, images| {
            with_storage(images, pass.depth.as_ref(), |depth, images| {
                let mut color = bands(color, pass.color.as_ref(), pass.clear_color);
                let mut depth = bands(depth, pass.depth.as_ref(), pass.clear_depth.map(|depth| [depth; 4]));
                let draws: Vec<_> = pass
                    .draws
                    .iter()
                    .map(|draw| (draw, kernels.get(pass, draw, watcher.is_some())))
                    .collect();
                let is_raster = |(_, kernels): &(_, &Kernels)| matches!(kernels, Kernels::Raster(_));
                draws.chunk_by(|a, b| is_raster(a) && is_raster(b)).try_for_each(|group| match group[0] {
                    (draw, Kernels::Grid(grid)) => grid.draw(draw, images, pass.size(), &mut color),
                    _ => raster::draw(pass, group, images, watcher, &mut color, &mut depth),
                })
            })
        })
    }
}

fn with_storage(
    images: &mut Images,
    attachment: Option<&Attachment>,
    work: impl FnOnce(Option<&mut Storage>, &mut Images) -> Result<()>,
) -> Result<()> {
    match attachment {
        Some(attachment) => images.change(&attachment.target, |storage, images| work(Some(storage), images)),
        None => work(None, images),
    }
}

/// The bands of an attachment, if there is one, cleared if asked.
fn bands<'a>(
    storage: Option<&'a mut Storage>,
    attachment: Option<&Attachment>,
    clear: Option<[f32; 4]>,
) -> Vec<Band<'a>> {
    let Some((storage, attachment)) = storage.zip(attachment) else { return Vec::new() };
    let clear = clear.map(|color| pixel::pack_constant(storage.shape.format, color));
    let mut bands = storage.bands(attachment.level, attachment.layer);
    if let Some(pixel) = clear {
        bands.iter_mut().for_each(|band| band.clear(pixel));
    }
    bands
}
