//! Copies between targets, and resolves several samples into one.

use std::collections::hash_map::Entry;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shadeloom_frame::{Attachment, Format, Target};
use shadeloom_ir::{Builder, Int, Program, Type};
use shadeloom_lanes::{self as lanes, Backend, Kernel};
use shadeloom_source::Result;

use crate::images::Images;
use crate::kernels::{BATCH, Stage};
use crate::pixel;
use crate::storage::{Band, words_in};

#[derive(Default)]
pub(crate) struct Copier {
    /// By format and number of samples.
    resolvers: FxHashMap<(Format, u32), Stage<Kernel>>,
}

impl Copier {
    pub fn copy(
        &mut self,
        from: &Attachment,
        to: &Attachment,
        images: &mut Images,
        backend: Backend,
    ) -> Result<()> {
        let shape = *from.target.shape();
        if from.target.id() == to.target.id() {
            let between = Attachment::from(&Target::with_shape(shape));
            let between = Attachment { target: between.target, ..from.clone() };
            self.copy(from, &between, images, backend)?;
            return self.copy(&between, to, images, backend);
        }
        let takes_mean = shape.samples > to.target.shape().samples && !shape.format.is_depth();
        let resolver = takes_mean.then(|| self.resolver(shape.format, shape.samples, backend)).transpose()?;
        images.change(&to.target, |destination, images| {
            let sources = images.storage(&from.target)?.bands(from.level, from.layer);
            let pairs = sources.into_par_iter().zip(destination.bands(to.level, to.layer));
            pairs.try_for_each(|(from, mut to)| {
                let (background, columns) = from.contents();
                to.clear_around(background, columns.clone());
                let (width, pixels) = (to.width, if columns.is_empty() { 0 } else { to.planes[0].len() });
                let mut rows =
                    (0..pixels).step_by(width).map(|start| start + columns.start..start + columns.end);
                rows.try_for_each(|row| {
                    if let Some(resolver) = resolver {
                        return resolve(resolver, &from, &mut to, row);
                    }
                    for (to, from) in to.planes.iter_mut().zip(from.planes.iter().cycle()) {
                        to[row.clone()].copy_from_slice(&from[row.clone()]);
                    }
                    Ok(())
                })
            })
        })
    }

    fn resolver(&mut self, format: Format, samples: u32, backend: Backend) -> Result<&Stage<Kernel>> {
        Ok(match self.resolvers.entry((format, samples)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Stage::of(mean_of_samples(format, samples), backend)?),
        })
    }
}

/// Takes a word from each plane.
fn mean_of_samples(format: Format, samples: u32) -> Program {
    let b = Builder::default();
    let words = words_in(format);
    let planes: Vec<_> =
        (0..words as u32 * samples).map(|slot| Int::new(&b, b.input(slot, Type::Int))).collect();
    let first = pixel::unpack(format, &planes);
    let sum = planes.chunks(words).skip(1).fold(first, |sum, sample| sum + pixel::unpack(format, sample));
    let outputs: Vec<_> = pixel::pack(format, sum / samples as f32).iter().map(|word| word.value).collect();
    b.finish(&outputs)
}

fn resolve(resolver: &Stage<Kernel>, from: &Band<'_>, to: &mut Band<'_>, pixels: Range<usize>) -> Result<()> {
    let bound = resolver.kernel.bind(&[], &[]);
    BATCH.with_borrow_mut(|batch| {
        for start in pixels.clone().step_by(lanes::BATCH) {
            let count = (pixels.end - start).min(lanes::BATCH);
            for (plane, slot) in from.planes.iter().zip(0..) {
                batch.input(slot)[..count].copy_from_slice(&plane[start..][..count]);
            }
            bound.run(batch, count).map_err(|fault| resolver.endless_loop(fault))?;
            for (word, plane) in to.planes.iter_mut().enumerate() {
                plane[start..][..count].copy_from_slice(&batch.output(word)[..count]);
            }
        }
        Ok(())
    })
}
