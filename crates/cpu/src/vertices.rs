//! Runs a vertex kernel over a mesh.

use std::ops::Range;

use rayon::prelude::*;
use shadeloom_frame::{Instances, Mesh, VertexInput};
use shadeloom_lanes::{self as lanes, Bound, Kernel};
use shadeloom_source::Result;

use crate::kernels::{BATCH, Stage};

/// Some instances of a mesh. Their vertices are numbered one instance after another.
#[derive(Clone)]
pub(crate) struct Copies<'a> {
    pub mesh: &'a Mesh,
    pub instances: &'a Instances,
    pub range: Range<usize>,
}

impl<'a> Copies<'a> {
    pub fn all(mesh: &'a Mesh, instances: &'a Instances) -> Self {
        Self { mesh, instances, range: 0..instances.count as usize }
    }

    pub fn vertex_count(&self) -> usize {
        self.mesh.vertex_count() * self.range.len()
    }

    /// Fills `words` with an input of the vertices from number `first` on.
    pub fn read(&self, input: VertexInput, mut first: usize, mut words: &mut [u32]) {
        let count = self.mesh.vertex_count();
        while !words.is_empty() {
            let (instance, vertex) = (self.range.start + first / count, first % count);
            let (run, rest) = words.split_at_mut(words.len().min(count - vertex));
            self.read_instance(input, instance, vertex, run);
            (first, words) = (first + run.len(), rest);
        }
    }

    fn read_instance(&self, input: VertexInput, instance: usize, first: usize, words: &mut [u32]) {
        match input {
            VertexInput::VertexIndex => {
                words.iter_mut().zip(first as u32..).for_each(|(word, index)| *word = index)
            }
            VertexInput::InstanceIndex => words.fill(instance as u32),
            VertexInput::Instance(place) => {
                let stride = self.instances.data.len() / self.instances.count as usize;
                let own = &self.instances.data[instance * stride..][..stride];
                words.fill(own.get(place as usize).map_or(0, |value| value.to_bits()));
            }
            VertexInput::Attribute(attribute, component) => {
                let component = usize::from(component);
                match self.mesh.stream(attribute).filter(|stream| component < stream.width) {
                    Some(stream) => {
                        let vertices = stream.data[first * stream.width..].chunks_exact(stream.width);
                        words
                            .iter_mut()
                            .zip(vertices)
                            .for_each(|(word, vertex)| *word = vertex[component].to_bits());
                    }
                    None => words.fill(self.mesh.get(attribute, first)[component].to_bits()),
                }
            }
        }
    }
}

/// Every output of the first vertex, then of the second, and so on.
pub(crate) fn shade(stage: &Stage<Kernel>, bound: &Bound<'_>, copies: &Copies<'_>) -> Result<Vec<u32>> {
    let stride = stage.program.outputs.len();
    let mut vertices = vec![0; copies.vertex_count() * stride];
    let batches = vertices.par_chunks_mut(lanes::BATCH * stride.max(1)).enumerate();
    batches.try_for_each(|(number, vertices)| {
        BATCH.with_borrow_mut(|batch| {
            let count = vertices.len() / stride;
            for (slot, input) in stage.vertex_inputs() {
                copies.read(input, number * lanes::BATCH, &mut batch.input(slot)[..count]);
            }
            bound.run(batch, count).map_err(|fault| stage.endless_loop(fault))?;
            for output in 0..stride {
                let words = batch.output(output);
                vertices
                    .chunks_exact_mut(stride)
                    .zip(words)
                    .for_each(|(vertex, &word)| vertex[output] = word);
            }
            Result::<()>::Ok(())
        })
    })?;
    Ok(vertices)
}
