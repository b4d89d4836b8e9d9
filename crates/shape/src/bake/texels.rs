//! Work on a drawn map: padding its islands, and seeing whether it tiles.

use bytemuck::Pod;
use rayon::prelude::*;

/// A map's texels, row by row, with only the channels that it needs.
#[derive(Clone, Debug)]
pub enum Texels {
    Bytes(Vec<u8>),
    Floats(Vec<f32>),
}

/// For each texel that no triangle covers, a nearest one that is covered.
pub struct Padding {
    /// Empty where all are covered.
    sources: Vec<u32>,
}

impl Padding {
    /// `None` if nothing is covered.
    pub fn new(covered: impl Iterator<Item = bool> + Clone, width: usize) -> Option<Self> {
        const UNREACHED: u32 = u32::MAX;
        if covered.clone().all(|is_covered| is_covered) {
            return Some(Self { sources: Vec::new() });
        }
        let mut sources: Vec<_> =
            covered.zip(0..).map(|(is_covered, texel)| if is_covered { texel } else { UNREACHED }).collect();
        let mut queue: std::collections::VecDeque<_> =
            sources.iter().copied().filter(|&source| source != UNREACHED).collect();
        queue.front()?;
        while let Some(texel) = queue.pop_front() {
            let (texel, x) = (texel as usize, texel as usize % width);
            let beside = [
                (x > 0).then(|| texel - 1),
                (x + 1 < width).then_some(texel + 1),
                texel.checked_sub(width),
                Some(texel + width),
            ];
            for next in beside.into_iter().flatten() {
                if sources.get(next) == Some(&UNREACHED) {
                    sources[next] = sources[texel];
                    queue.push_back(next as u32);
                }
            }
        }
        Some(Self { sources })
    }

    /// The first `N` channels of RGBA texels, padded.
    pub fn apply<T: Pod + Send + Sync, const N: usize>(&self, bytes: &[u8]) -> Vec<T> {
        const STRIP: usize = 1 << 14;
        let mut kept = vec![T::zeroed(); bytes.len() / size_of::<[T; 4]>() * N];
        kept.par_chunks_mut(STRIP * N).enumerate().for_each(|(strip, texels)| {
            for (texel, number) in texels.as_chunks_mut::<N>().0.iter_mut().zip(strip * STRIP..) {
                let source = self.sources.get(number).map_or(number, |&source| source as usize);
                bytemuck::cast_slice_mut(texel)
                    .copy_from_slice(&bytes[source * size_of::<[T; 4]>()..][..size_of::<[T; N]>()]);
            }
        });
        kept
    }
}

impl Texels {
    pub fn get(&self, place: usize) -> f32 {
        match self {
            Self::Bytes(bytes) => f32::from(bytes[place]) / 255.0,
            Self::Floats(floats) => floats[place],
        }
    }

    /// Fills the fourth channel from a map of one channel.
    pub fn set_alpha(&mut self, alpha: &Self) {
        fn fill<T: Copy>(texels: &mut [T], alpha: &[T]) {
            texels.iter_mut().skip(3).step_by(4).zip(alpha).for_each(|(texel, &alpha)| *texel = alpha);
        }
        match (self, alpha) {
            (Self::Bytes(texels), Self::Bytes(alpha)) => fill(texels, alpha),
            (Self::Floats(texels), Self::Floats(alpha)) => fill(texels, alpha),
            _ => unreachable!("the maps of one bake have one precision"),
        }
    }

    /// Along U and along V: whether the step from one edge to the opposite one is as small as those beside
    /// it, or is a hard edge that the pattern also has inside.
    pub fn tiles(&self, size: [u32; 2], channels: usize) -> [bool; 2] {
        const LINES: usize = 61;
        const NOISE: f32 = 1.0 / 255.0;
        let [width, height] = size.map(|side| side as usize);
        [(width, channels, height, width * channels), (height, width * channels, width, channels)].map(
            |(length, step, lines, line_step)| {
                let starts: Vec<_> = (0..LINES)
                    .flat_map(|line| {
                        (0..channels).map(move |channel| line * lines / LINES * line_step + channel)
                    })
                    .collect();
                let mean = |of: &dyn Fn(usize) -> f32| {
                    starts.iter().map(|&start| of(start).abs()).sum::<f32>() / starts.len() as f32
                };
                let jump = |start: usize, to: usize| {
                    (self.get(start + to % length * step)
                        - self.get(start + (to + length - 1) % length * step))
                    .abs()
                };
                let seam = mean(&|start| jump(start, 0));
                let beside = mean(&|start| jump(start, 1).max(jump(start, length - 1)));
                let recurs =
                    |place| mean(&|start| jump(start, place) - jump(start, 0)) <= 0.05 * seam + NOISE;
                seam <= 2.0 * beside + NOISE || (1..length).any(recurs)
            },
        )
    }
}
