use shadeloom_frame::Renderer;
use shadeloom_source::Result;

/// Where pictures are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Device {
    /// A hardware GPU if there is one, else the CPU
    #[default]
    Auto,
    /// Any Vulkan, Metal or Direct3D 12 adapter, even a software one
    Gpu,
    /// shadeloom's own renderer, which touches no driver
    Cpu,
}

impl Device {
    pub(crate) fn open(self, threads: Option<usize>) -> Result<Box<dyn Renderer>> {
        match self {
            Self::Auto => open_gpu(false).or_else(|_| open_cpu(threads)),
            Self::Gpu => open_gpu(true),
            Self::Cpu => open_cpu(threads),
        }
    }
}

fn open_cpu(threads: Option<usize>) -> Result<Box<dyn Renderer>> {
    Ok(Box::new(shadeloom_cpu::CpuRenderer::new(threads)?))
}

#[cfg(feature = "gpu")]
fn open_gpu(accept_software: bool) -> Result<Box<dyn Renderer>> {
    Ok(Box::new(shadeloom_gpu::GpuRenderer::new(accept_software)?))
}

#[cfg(not(feature = "gpu"))]
fn open_gpu(_accept_software: bool) -> Result<Box<dyn Renderer>> {
    Err(shadeloom_source::Diagnostic::error("no-device", "this build has no GPU renderer").into())
}
