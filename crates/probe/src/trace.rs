//! Follows one pixel or one vertex.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use shadeloom_cpu::{CpuRenderer, Fragments, Listener, Watched, Watcher};
use shadeloom_frame::{Frame, Geometry};
use shadeloom_source::{Diagnostic, Result};

use crate::Run;
use crate::run::Invocation;

/// The runs that make a pixel, lowest surface first, with those that were discarded there. There are
/// none where only the background shows. `frame` is drawn on `renderer`.
pub fn trace_pixel(renderer: &mut CpuRenderer, frame: &Frame, pixel: [u32; 2]) -> Result<Vec<Run>> {
    let [width, height] = frame.picture.shape().size;
    if pixel[0] >= width || pixel[1] >= height {
        let message = format!("there is no pixel {},{} in a picture of {width}x{height}", pixel[0], pixel[1]);
        return Err(Diagnostic::error("bad-option", message)
            .with_help("pixels count from 0,0 at the top left")
            .into());
    }
    let watcher = PixelWatcher { pixel, runs: Mutex::default() };
    renderer.watch(&frame.steps, &watcher)?;
    Ok(watcher.runs.into_inner().expect("no listener panicked"))
}

/// A run for each drawn mesh that has this vertex. Instances are numbered one after another.
pub fn trace_vertex(renderer: &mut CpuRenderer, frame: &Frame, vertex: u32) -> Result<Vec<Run>> {
    let watcher = VertexWatcher { vertex, most: AtomicUsize::new(0), runs: Mutex::default() };
    renderer.watch(&frame.steps, &watcher)?;
    let runs = watcher.runs.into_inner().expect("no listener panicked");
    let message = match watcher.most.into_inner() {
        _ if !runs.is_empty() => return Ok(runs),
        0 => format!("there is no vertex {vertex}: no mesh is drawn"),
        most => format!("there is no vertex {vertex}: the largest mesh has vertices 0 to {}", most - 1),
    };
    Err(Diagnostic::error("bad-option", message).into())
}

struct PixelWatcher {
    pixel: [u32; 2],
    runs: Mutex<Vec<Run>>,
}

impl Watcher for PixelWatcher {
    fn begin<'a>(&'a self, draw: Watched<'a>) -> Result<Option<Listener<'a>>> {
        if draw.draw.subject.is_none() || draw.pass.color.is_none() {
            return Ok(None);
        }
        let corners = match &draw.draw.geometry {
            Geometry::Mesh { mesh, .. } => mesh.topology().corners(),
            Geometry::FullFrame => 0,
        };
        let lane = (self.pixel[0] % 2 + self.pixel[1] % 2 * 2) as usize;
        Ok(Some(Box::new(move |fragments: &Fragments| {
            for (number, quad) in fragments.quads.iter().enumerate() {
                if quad.pixel_of(lane) != self.pixel || quad.covered >> lane & 1 == 0 {
                    continue;
                }
                let program = draw.runnable(&draw.draw.pipeline.fragment);
                let invocation = Invocation::of_lane(&fragments.inputs, 4 * number + lane);
                let run = invocation.record(&draw, &program, quad.vertices[..corners].to_vec())?;
                let discarded = quad.landed >> lane & 1 == 0;
                let mut runs = self.runs.lock().expect("no listener panicked");
                if fragments.is_opaque && !discarded {
                    runs.retain(|hidden| hidden.discarded);
                }
                runs.push(Run { discarded, ..run });
            }
            Ok(())
        })))
    }
}

struct VertexWatcher {
    vertex: u32,
    most: AtomicUsize,
    runs: Mutex<Vec<Run>>,
}

impl Watcher for VertexWatcher {
    fn begin<'a>(&'a self, draw: Watched<'a>) -> Result<Option<Listener<'a>>> {
        let (Some(_), Some(program)) = (&draw.draw.subject, &draw.draw.pipeline.vertex) else {
            return Ok(None);
        };
        self.most.fetch_max(draw.vertex_count(), Ordering::Relaxed);
        if (self.vertex as usize) < draw.vertex_count() {
            let program = draw.runnable(program);
            let invocation = Invocation::of_vertex(&draw, &program, self.vertex as usize);
            let run = invocation.record(&draw, &program, vec![self.vertex])?;
            self.runs.lock().expect("no listener panicked").push(run);
        }
        Ok(None)
    }
}
