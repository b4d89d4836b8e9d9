use shadeloom_source::Result;

use crate::{Format, Step, Target};

/// Pixels in host memory: top row first, with no padding.
#[derive(Clone, Copy)]
pub struct Picture<'a> {
    pub size: [u32; 2],
    pub format: Format,
    pub bytes: &'a [u8],
}

/// Runs steps, in the order given, on a CPU or a GPU.
pub trait Renderer: Send {
    /// The device, for people: "CPU, 2 threads, AVX2 JIT".
    fn describe(&self) -> String;

    /// Starts the steps. If `read` is given, its level 0 is then queued for [`receive`](Self::receive).
    /// It has one layer and one sample.
    fn submit(&mut self, steps: &[Step], read: Option<&Target>) -> Result<()>;

    /// Waits for the oldest queued picture and lends it to `take`. A fault in the steps before it, such
    /// as an endless loop, comes out here if `submit` did not report it.
    fn receive(&mut self, take: &mut dyn FnMut(Picture<'_>) -> Result<()>) -> Result<()>;

    /// How many pictures may be queued at once. Keeping that many queued overlaps drawing with copying.
    fn queue_length(&self) -> usize;

    /// Seconds that the device has spent on each kind of work since the last call, for `--timings`.
    fn take_timings(&mut self) -> Vec<(&'static str, f64)>;
}
