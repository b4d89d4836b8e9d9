//! Draws that cover every pixel with no test, whose kernel writes straight into the target.

use rayon::prelude::*;
use shadeloom_frame::Draw;
use shadeloom_lanes::{GridKernel, Scratch};
use shadeloom_source::Result;
use smallvec::SmallVec;

use crate::images::Images;
use crate::kernels::Stage;
use crate::storage::{BAND_ROWS, Band};

/// Few enough that many threads finish together.
const TASK_ROWS: usize = 4;

pub(crate) fn draw(
    stage: &Stage<GridKernel>,
    draw: &Draw,
    images: &Images,
    [width, height]: [u32; 2],
    bands: &mut [Band<'_>],
) -> Result<()> {
    if !stage.replaces_target() {
        bands.par_iter_mut().for_each(Band::settle);
    }
    let mut tasks: Vec<SmallVec<[&mut [u32]; 4]>> = Vec::new();
    tasks.resize_with((height as usize).div_ceil(TASK_ROWS), SmallVec::new);
    for (band, tasks) in bands.iter_mut().zip(tasks.chunks_mut(BAND_ROWS / TASK_ROWS)) {
        band.mark_replaced();
        for plane in &mut band.planes {
            let pieces = plane.chunks_mut(TASK_ROWS * width as usize);
            tasks.iter_mut().zip(pieces).for_each(|(task, piece)| task.push(piece));
        }
    }
    let buffers = images.buffers(&draw.textures);
    let bound = stage.kernel.bind(&draw.uniforms, &buffers, width, height);
    thread_local!(static SCRATCH: std::cell::RefCell<Scratch> = std::cell::RefCell::default());
    tasks.par_iter_mut().with_max_len(1).enumerate().try_for_each(|(number, planes)| {
        let run = |scratch: &mut Scratch| bound.run(scratch, (number * TASK_ROWS) as u32, 0..width, planes);
        SCRATCH.with_borrow_mut(run).map_err(|fault| stage.endless_loop(fault))
    })
}
