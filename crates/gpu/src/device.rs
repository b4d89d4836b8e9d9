//! Opens a device and turns its failures into diagnostics.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use shadeloom_source::Diagnostic;
use wgpu::Features;

/// Taken where the adapter has them. A frame that needs a missing one fails with its name.
const WANTED_FEATURES: Features = Features::SUBGROUP
    .union(Features::TIMESTAMP_QUERY)
    .union(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS)
    .union(Features::DEPTH_CLIP_CONTROL)
    .union(Features::DEPTH32FLOAT_STENCIL8)
    .union(Features::FLOAT32_FILTERABLE)
    .union(Features::FLOAT32_BLENDABLE)
    .union(Features::VERTEX_WRITABLE_STORAGE)
    .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);

/// Linux reaches every GPU through one of these.
const DEVICE_FILES: [&str; 3] = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"];

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    pub limits: wgpu::Limits,
    /// The first thing to have gone wrong since the last [`check`](Self::check).
    trouble: Arc<Mutex<Option<String>>>,
}

impl Gpu {
    pub fn open(accept_software: bool) -> Result<Self, Diagnostic> {
        let adapter = find_adapter(accept_software)?;
        let (info, limits) = (adapter.get_info(), adapter.limits());
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & WANTED_FEATURES,
            required_limits: limits.clone(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(failure)?;
        let trouble = Arc::new(Mutex::new(None));
        let noted = trouble.clone();
        let note = move |text: String| {
            noted.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(text);
        };
        let note_loss = note.clone();
        device.set_device_lost_callback(move |_, cause| note_loss(format!("the device was lost: {cause}")));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| note(error.to_string())));
        Ok(Self { device, queue, info, limits, trouble })
    }

    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    pub fn has(&self, features: Features) -> bool {
        self.device.features().contains(features)
    }

    /// Fails if a wgpu call has, since the last check.
    pub fn check(&self) -> Result<(), Diagnostic> {
        match self.trouble.lock().unwrap_or_else(PoisonError::into_inner).take() {
            Some(text) => Err(failure(text)),
            None => Ok(()),
        }
    }

    pub fn wait_for(&self, submission: wgpu::SubmissionIndex) -> Result<(), Diagnostic> {
        let wait =
            || self.device.poll(wgpu::PollType::Wait { submission_index: Some(submission), timeout: None });
        // wgpu has no error for a device that is lost meanwhile, as when the system resets a busy card.
        let waited = catch_unwind(AssertUnwindSafe(wait));
        self.check()?;
        waited.map_err(|_| failure("the device was lost"))?.map(drop).map_err(failure)
    }

    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn buffer_of<T: bytemuck::Pod>(&self, contents: &[T], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let buffer = self.buffer(size_of_val(contents).max(4) as u64, usage);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(contents));
        buffer
    }
}

fn find_adapter(accept_software: bool) -> Result<wgpu::Adapter, Diagnostic> {
    let missing = |what| Diagnostic::error("no-device", what).with_help("use `--device cpu`");
    // Loading the drivers only to refuse the software one takes longer than most pictures do.
    if !accept_software
        && cfg!(target_os = "linux")
        && !DEVICE_FILES.iter().any(|file| Path::new(file).exists())
    {
        return Err(missing("this machine has no GPU"));
    }
    let _quiet = silence_wayland();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = pollster::block_on(instance.request_adapter(&options))
        .map_err(|_| missing("found no GPU with a Vulkan, Metal or Direct3D 12 driver"))?;
    if !accept_software && adapter.get_info().device_type == wgpu::DeviceType::Cpu {
        return Err(missing("the only GPU driver here is a software one"));
    }
    Ok(adapter)
}

/// Mesa's device chooser tries to reach Wayland, which complains on standard error if this variable is unset.
/// Standard error is shut until the result is dropped.
pub fn silence_wayland() -> impl Sized {
    #[cfg(target_os = "linux")]
    {
        // Only one gag can be on at a time.
        static TURN: Mutex<()> = Mutex::new(());
        std::env::var_os("XDG_RUNTIME_DIR").is_none().then(|| {
            let turn = TURN.lock();
            (gag::Gag::stderr(), turn)
        })
    }
}

/// wgpu's reports are indented trees; a diagnostic is one line.
pub fn failure(cause: impl Display) -> Diagnostic {
    let cause = cause.to_string();
    let words: Vec<_> = cause.rsplit("Caused by:").take(1).flat_map(str::split_whitespace).collect();
    Diagnostic::error("gpu", format!("the GPU could not draw this: {}", words.join(" ")))
        .with_help("`--device cpu` needs no driver")
}
