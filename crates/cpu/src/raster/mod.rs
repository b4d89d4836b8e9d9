//! Draws meshes: shades vertices, sorts primitives into bands, then draws each band on one thread.

mod band;
mod clip;
mod depth;
mod interpolate;
mod job;
mod quads;
mod shade;
mod triangle;

pub(crate) use depth::uses_depth;
use job::{Job, Prepared};
use rayon::prelude::*;
use shadeloom_frame::{Draw, Geometry, Pass};
use shadeloom_source::Result;

use crate::images::Images;
use crate::kernels::Kernels;
use crate::storage::Band;
use crate::vertices::Copies;
use crate::{Watched, Watcher};

/// About how many shaded vertices and sorted primitives are held at once.
const ROUND_SIZE: usize = 1 << 18;

/// `color` or `depth` is empty where the pass has no such attachment.
pub(crate) fn draw<'b>(
    pass: &Pass,
    draws: &[(&Draw, &Kernels)],
    images: &Images,
    watcher: Option<&dyn Watcher>,
    color: &mut [Band<'b>],
    depth: &mut [Band<'b>],
) -> Result<()> {
    let buffers: Vec<_> = draws.iter().map(|(draw, _)| images.buffers(&draw.textures)).collect();
    let mut prepared = Vec::new();
    for (&(draw, kernels), buffers) in draws.iter().zip(&buffers) {
        let listener = watcher.map_or(Ok(None), |watcher| watcher.begin(Watched { pass, draw, buffers }))?;
        prepared.extend(Prepared::new(pass, draw, kernels, buffers, listener));
    }
    let mut pieces =
        prepared.iter().flat_map(|draw| pieces(draw.draw).map(move |piece| (draw, piece))).peekable();
    while pieces.peek().is_some() {
        let (mut round, mut size) = (Vec::new(), 0);
        while let Some((draw, piece)) = pieces.next_if(|_| size < ROUND_SIZE) {
            size += piece.as_ref().map_or(1, |copies| cost_of_one(copies) * copies.range.len());
            round.push((draw, piece));
        }
        let jobs: Vec<_> =
            round.into_par_iter().map(|(draw, piece)| Job::new(draw, piece)).collect::<Result<_>>()?;
        let count = color.len().max(depth.len());
        let (mut colors, mut depths) = (color.iter_mut(), depth.iter_mut());
        let bands: Vec<_> = (0..count)
            .map(|number| (number, colors.next(), depths.next()))
            .filter(|&(number, ..)| jobs.iter().any(|job| job.primitives_in(number).next().is_some()))
            .collect();
        let bands = bands.into_par_iter().with_max_len(1);
        bands.try_for_each(|(number, color, depth)| band::draw(number, &jobs, color, depth))?;
    }
    Ok(())
}

fn cost_of_one(copies: &Copies<'_>) -> usize {
    copies.mesh.vertex_count().max(copies.mesh.indices().len() / 6).max(1)
}

/// A draw's instances, in groups that fit a round. A full-frame draw is one piece with no mesh.
fn pieces(draw: &Draw) -> Box<dyn Iterator<Item = Option<Copies<'_>>> + '_> {
    let Geometry::Mesh { mesh, instances } = &draw.geometry else { return Box::new([None].into_iter()) };
    let all = Copies::all(mesh, instances);
    let step = (ROUND_SIZE / cost_of_one(&all)).max(1);
    let piece = move |first: usize| Some(Copies { range: first..(first + step).min(all.range.end), ..all });
    Box::new((0..instances.count as usize).step_by(step).map(piece))
}
