//! Drawing with the true normal of a displaced surface, and showing how far a shader's own is from it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use shadeloom_frame::{
    Attribute, Draw, Format, FragmentInput, Frame, Geometry, Id, Mesh, Pipeline, PipelineBuilder, Step, marks,
};
use shadeloom_ir::{Bool, Detail, Float, Statement, Vector};
use shadeloom_source::{Diagnostic, Result};

use crate::relink::relink;
use crate::surface::{Surface, Vector3, no_surface, surface_mesh};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// The engine's picture, lit with the true normal.
    Exact,
    /// The angle between the two normals: black at 0 degrees, red at 10, yellow at 20, white from 30.
    PaintError,
    /// Floats: that angle in degrees, U, V, and 1 where there is a surface.
    MeasureError,
    /// The shader's normal, in the engine's shading space, as a colour.
    PaintNormal,
}

const BACKGROUND: [f32; 4] = [0.16, 0.2, 0.28, 1.0];

/// Rewrites frames whose programs have marks, and keeps the rewritten meshes and pipelines.
#[derive(Default)]
pub struct NormalRewriter {
    made: FxHashMap<(Mode, Id, Id), Option<Rewritten>>,
}

#[derive(Clone)]
struct Rewritten {
    pipeline: Arc<Pipeline>,
    mesh: Arc<Mesh>,
}

impl NormalRewriter {
    pub fn apply(&mut self, mode: Mode, frame: &mut Frame, is_transparent: bool) -> Result<()> {
        let mut previous = std::mem::take(&mut self.made);
        let mut rewritten = Vec::new();
        for draw in frame.subjects_mut() {
            let Some(mesh) = surface_mesh(draw) else { continue };
            let key = (mode, draw.pipeline.id(), mesh.id());
            let made = match self.made.get(&key).cloned().or_else(|| previous.remove(&key)) {
                Some(made) => made,
                None => rewrite(mode, draw)?,
            };
            self.made.insert(key, made.clone());
            let (Some(Rewritten { pipeline, mesh }), Geometry::Mesh { instances, .. }) =
                (made, &draw.geometry)
            else {
                continue;
            };
            let new = Draw {
                pipeline,
                geometry: Geometry::Mesh { mesh, instances: instances.clone() },
                ..draw.clone()
            };
            if mode == Mode::Exact {
                *draw = new.clone();
            }
            rewritten.push(new);
        }
        if rewritten.is_empty() {
            return Err(no_surface("that is lit by its normals, for --normals to work on").into());
        }
        match mode {
            Mode::Exact => {}
            Mode::MeasureError => frame.redraw(Format::Rgba32Float, rewritten),
            Mode::PaintError | Mode::PaintNormal => {
                frame.redraw(frame.picture.shape().format, rewritten);
                if let (Some(Step::Pass(pass)), false) = (frame.steps.last_mut(), is_transparent) {
                    pass.clear_color = Some(BACKGROUND);
                }
            }
        }
        Ok(())
    }
}

fn rewrite(mode: Mode, draw: &Draw) -> Result<Option<Rewritten>, Diagnostic> {
    let Some(marked) = draw.pipeline.fragment.mark(marks::SHADING_NORMAL) else { return Ok(None) };
    let Some(surface) = Surface::of(draw)? else { return Ok(None) };
    // The debugger and `--show` work on the rewritten programs.
    let mut traces = false;
    for program in draw.pipeline.vertex.iter().chain([&draw.pipeline.fragment]) {
        program.walk(|statement| traces |= matches!(statement, Statement::Trace(_)));
    }
    let stages = PipelineBuilder::new(Detail { traces, marks: false });
    let b = &stages.fragment;
    let (clip, mut fragment) = relink(&draw.pipeline, &stages);
    let point = surface.at_pixel(&stages);
    let Some(exact) = point.exact_shading_normal() else { return Ok(None) };
    let is_front = Bool::new(b, FragmentInput::FrontFacing.read(b));
    if mode == Mode::Exact {
        let facing = exact * is_front.select(1.0, -1.0);
        marked.iter().zip(facing.values()).for_each(|(&old, new)| fragment.replace(old, new));
    }
    let mut outputs = fragment.copy();
    let own = Vector3::new(b, &fragment.get_all(marked));
    // Engines differ on whether a back face's normal is turned over.
    let agreement = is_front.select(own.dot(exact), own.dot(exact).abs());
    let degrees = own.cross(exact).dot(own.cross(exact)).sqrt().atan2(agreement) * 1f32.to_degrees();
    let color = match mode {
        Mode::Exact => None,
        Mode::PaintError => {
            Some(Vector([0.0, 1.0, 2.0].map(|start| (degrees / 10.0 - start).clamp(0.0, 1.0))))
        }
        Mode::MeasureError => {
            let [u, v] = point.attribute(Attribute::Uv).0;
            Some(Vector([degrees, u, v]))
        }
        Mode::PaintNormal => Some(own.normalize() * 0.5 + 0.5),
    };
    if let Some(Vector([r, g, blue])) = color {
        outputs[..4].copy_from_slice(&Vector([r, g, blue, Float::constant(b, 1.0)]).values());
    }
    Ok(Some(Rewritten { pipeline: Arc::new(stages.finish(clip, &outputs)), mesh: surface.mesh }))
}

/// How far a shader's normals are from the true ones, over the pixels that show a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NormalError {
    /// In degrees, like `max`.
    pub mean: f64,
    pub max: f64,
    /// Where the maximum is, from the top left.
    pub pixel: [u32; 2],
    pub uv: [f32; 2],
}

impl NormalError {
    /// From the pixels of a [`Mode::MeasureError`] picture. `None` if none shows a surface.
    pub fn of(pixels: &[[f32; 4]], width: u32) -> Option<Self> {
        let measured = || pixels.iter().zip(0..).filter(|(pixel, _)| pixel[3] > 0.0 && pixel[0].is_finite());
        let (&[max, u, v, _], place) = measured().max_by(|a, b| a.0[0].total_cmp(&b.0[0]))?;
        let mean = measured().map(|(pixel, _)| f64::from(pixel[0])).sum::<f64>() / measured().count() as f64;
        Some(Self { mean, max: max.into(), pixel: [place % width, place / width], uv: [u, v] })
    }
}
