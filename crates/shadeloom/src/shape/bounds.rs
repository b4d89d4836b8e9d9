use std::ops::RangeInclusive;
use std::path::Path;

use glam::Vec3;
use shadeloom_cpu::CpuRenderer;
use shadeloom_frame::{Bounds, Draw, Frame, Geometry};
use shadeloom_ir::Detail;
use shadeloom_scene::{Options, Orbit, View};
use shadeloom_shape::bake::name_of;
use shadeloom_shape::bounds::Motion;
use shadeloom_shape::no_surface;
use shadeloom_source::{Diagnostic, Location, Result, with_deep_stack};

use crate::Session;

const SAMPLED_TIMES: usize = 1024;

/// Where one node's mesh goes, in the mesh's own space.
#[derive(Clone, Debug, PartialEq)]
pub struct SurfaceBounds {
    pub name: String,
    pub bounds: Bounds,
    pub certainty: Certainty,
    /// The box that sampling found the vertices to fill. `bounds` holds it.
    pub sampled: Bounds,
    /// The box of the mesh before the shader moves it.
    pub undisplaced: Bounds,
}

/// From the most certain to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Interval arithmetic shows that no vertex leaves the box.
    Guaranteed,
    /// Interval arithmetic found no bound, so times were sampled.
    Sampled,
    /// The shape depends on the camera, so times and cameras were sampled.
    SampledFromCameras,
}

impl SurfaceBounds {
    /// How far `bounds` sticks out of the undisplaced box: Godot's `extra_cull_margin`.
    pub fn margin(&self) -> f32 {
        overhang(self.bounds, self.undisplaced)
    }

    fn merge(&mut self, other: &Self) {
        self.bounds = self.bounds.union(other.bounds);
        self.sampled = self.sampled.union(other.sampled);
        self.undisplaced = self.undisplaced.union(other.undisplaced);
        self.certainty = self.certainty.max(other.certainty);
    }
}

fn overhang(bounds: Bounds, frame: Bounds) -> f32 {
    (frame.min - bounds.min).max(bounds.max - frame.max).max_element().max(0.0)
}

impl Session {
    /// The times that [`bounds`](Self::bounds) is usually asked for: an hour, after which Godot's `TIME` wraps.
    pub const ALL_TIMES: RangeInclusive<f32> = 0.0..=3600.0;

    /// For each node, the box that its displaced mesh stays in `over` these seconds.
    pub fn bounds(&self, over: RangeInclusive<f32>) -> Result<Vec<SurfaceBounds>> {
        let mut marked = self.with_marks()?;
        with_deep_stack(|| {
            let mut cpu = CpuRenderer::new(None)?;
            let time = if marked.facts().has_feedback { *over.start() } else { *over.end() };
            let view = View::new([64, 64]).at(time.into());
            let frame = marked.frame_for_vertices(&mut cpu, &view)?;
            let cameras = marked.facts().orbit.into_iter().flat_map(all_round);
            let others: Vec<_> = cameras
                .map(|orbit| marked.frame_for_vertices(&mut cpu, &View { orbit: Some(orbit), ..view }))
                .collect::<Result<_>>()?;
            let mut found: Vec<SurfaceBounds> = Vec::new();
            for draw in frame.subjects() {
                let Some(bounds) = bounds_of(&mut cpu, draw, &others, over.clone(), time)? else { continue };
                match found.iter_mut().find(|known| known.name == bounds.name) {
                    Some(known) => known.merge(&bounds),
                    None => found.push(bounds),
                }
            }
            if found.is_empty() { Err(no_surface("to find the bounds of").into()) } else { Ok(found) }
        })
    }
}

fn all_round(own: Orbit) -> impl Iterator<Item = Orbit> {
    let pitches = [-89.0, -45.0, 0.0, 45.0, 89.0];
    (0..8u8).flat_map(move |step| pitches.map(|pitch| Orbit { yaw: 45.0 * f32::from(step), pitch, ..own }))
}

/// `others` show the same moment, `time`, from other cameras.
fn bounds_of(
    cpu: &mut CpuRenderer,
    draw: &Draw,
    others: &[Frame],
    over: RangeInclusive<f32>,
    time: f32,
) -> Result<Option<SurfaceBounds>> {
    let (Some(motion), Geometry::Mesh { mesh, .. }) = (Motion::of(draw), &draw.geometry) else {
        return Ok(None);
    };
    // Where the engine has wrapped the time inside the range, the shader may have seen anything from zero.
    let over = match motion.shader_time().filter(|&seen| seen != time) {
        Some(seen) if seen >= over.end() - over.start() => seen - (over.end() - over.start())..=seen,
        Some(seen) => over.start().min(0.0)..=time - seen,
        None => over,
    };
    let mut sampled = motion.sampled(cpu, &over, SAMPLED_TIMES)?;
    if sampled.is_empty() {
        let message = format!("no vertex of `{}` has a finite position", name_of(draw));
        return if mesh.vertex_count() == 0 {
            Ok(None)
        } else {
            Err(Diagnostic::error("not-finite", message).into())
        };
    }
    let is_same_surface =
        |other: &&Draw| other.pipeline.id() == draw.pipeline.id() && name_of(other) == name_of(draw);
    let turned =
        others.iter().filter_map(|frame| frame.subjects().find(is_same_surface)).filter_map(Motion::of);
    let turned: Vec<_> = turned.filter(|other| !other.reads_the_same_uniforms(&motion)).collect();
    let (own, tolerance) = (motion.positions(cpu, &[time])?, 1e-3 * sampled.size().max_element());
    let mut follows_camera = false;
    for other in turned.iter().step_by(13) {
        follows_camera |= other
            .positions(cpu, &[time])?
            .iter()
            .zip(&own)
            .any(|(a, b): (&Vec3, _)| a.distance(*b) > tolerance);
    }
    let (bounds, certainty) = if follows_camera {
        sampled = turned
            .iter()
            .try_fold(sampled, |all, other| other.sampled(cpu, &over, 32).map(|more| all.union(more)))?;
        (sampled, Certainty::SampledFromCameras)
    } else {
        motion
            .guaranteed(&over, sampled)
            .map_or((sampled, Certainty::Sampled), |bounds| (bounds, Certainty::Guaranteed))
    };
    Ok(Some(SurfaceBounds {
        name: name_of(draw).to_owned(),
        bounds,
        certainty,
        sampled,
        undisplaced: mesh.bounds(),
    }))
}

/// A warning for each mesh of a scene that is seen to leave the box that its engine culls it by.
/// A scene that cannot be drawn gives none.
pub fn cull_warnings(scene: &Path) -> Vec<Diagnostic> {
    let find = || {
        let options = Options {
            detail: Detail { marks: true, traces: false },
            skip_unsupported: true,
            no_sun: true,
            no_environment: true,
            ..Options::default()
        };
        let mut cpu = CpuRenderer::new(None)?;
        let frame = Session::load(scene, options)?.frame_for_vertices(&mut cpu, &View::new([64, 64]))?;
        let mut warned: Vec<(&str, Diagnostic)> = Vec::new();
        for draw in frame.subjects() {
            let Some((subject, motion)) =
                draw.subject.as_ref().zip(Motion::of(draw).filter(Motion::moves_vertices))
            else {
                continue;
            };
            let Some(cull_box) =
                subject.cull_box.filter(|_| warned.iter().all(|(name, _)| *name != subject.name))
            else {
                continue;
            };
            let excess = overhang(motion.sampled(&mut cpu, &Session::ALL_TIMES, 32)?, cull_box);
            if excess > 0.01 * cull_box.size().max_element() {
                warned.push((
                    &subject.name,
                    leaves_box(&subject.name, excess, subject.location.clone()).in_file(scene),
                ));
            }
        }
        Ok::<_, shadeloom_source::Error>(warned.into_iter().map(|(_, warning)| warning).collect())
    };
    with_deep_stack(find).unwrap_or_default()
}

fn leaves_box(name: &str, excess: f32, location: Option<Location>) -> Diagnostic {
    let message = format!(
        "the shader moves `{name}` at least {excess:.3} outside its cull box, so it can vanish while still in view"
    );
    Diagnostic::warning("leaves-cull-box", message)
        .at(location)
        .with_help("`shadeloom bounds` prints a `custom_aabb` to paste")
}
