//! Keeps the pixels of targets and textures, and lends them to kernels as buffers.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shadeloom_frame::{Binding, Id, Image, Target, TargetShape, Texture};
use shadeloom_source::Result;

use crate::sampling::{BUFFERS_PER_TEXTURE, Border, Layout, TextureKind, beyond_edge};
use crate::storage::Storage;

/// A copy of an image, laid out for sampling.
struct Texels {
    layout: Layout,
    planes: Vec<Vec<u32>>,
}

struct Held {
    handle: Weak<TargetShape>,
    storage: Storage,
    /// Each with the version that it was made from.
    bordered: FxHashMap<Border, (Id, Texels)>,
}

#[derive(Default)]
pub(crate) struct Images {
    targets: FxHashMap<Id, Held>,
    /// From targets that were dropped since the last submission.
    spare: Vec<Storage>,
    textures: FxHashMap<(Id, Border), (Weak<Texture>, Texels)>,
}

impl Images {
    /// Forgets the images that nobody holds any more.
    pub fn sweep(&mut self) {
        let dropped = self.targets.extract_if(|_, held| held.handle.strong_count() == 0);
        self.spare = dropped.map(|(_, held)| held.storage).collect();
        self.textures.retain(|_, (handle, _)| handle.strong_count() > 0);
    }

    fn held(&mut self, target: &Target) -> Result<&mut Held> {
        let place = match self.targets.entry(target.id()) {
            Entry::Occupied(place) => return Ok(place.into_mut()),
            Entry::Vacant(place) => place,
        };
        let storage = match self.spare.iter().position(|spare| spare.shape == *target.shape()) {
            Some(found) => {
                self.spare[found].reset();
                self.spare.swap_remove(found)
            }
            None => Storage::new(*target.shape())?,
        };
        Ok(place.insert(Held { handle: target.downgrade(), storage, bordered: FxHashMap::default() }))
    }

    pub fn storage(&mut self, target: &Target) -> Result<&mut Storage> {
        Ok(&mut self.held(target)?.storage)
    }

    /// Lends a target's pixels to be changed, along with all the other images.
    pub fn change<T>(
        &mut self,
        target: &Target,
        work: impl FnOnce(&mut Storage, &mut Self) -> Result<T>,
    ) -> Result<T> {
        self.held(target)?;
        let mut held = self.targets.remove(&target.id()).expect("it was just made");
        held.storage.version = Id::unique();
        let result = work(&mut held.storage, self);
        self.targets.insert(target.id(), held);
        result
    }

    /// Readies a binding for [`buffers`](Self::buffers).
    pub fn prepare(&mut self, binding: &Binding) -> Result<()> {
        let border = TextureKind::of(binding).border;
        match &binding.image {
            Image::Texture(texture) => {
                let lay_out = || (Arc::downgrade(texture), Texels::of_texture(texture, border));
                self.textures.entry((texture.id(), border)).or_insert_with(lay_out);
            }
            Image::Target(target) => {
                let Held { storage, bordered, .. } = self.held(target)?;
                storage.settle();
                let is_current =
                    bordered.get(&border).is_some_and(|(version, _)| *version == storage.version);
                if border != Border::None && !is_current {
                    bordered.insert(border, (storage.version, Texels::of_target(storage, border)));
                }
            }
        }
        Ok(())
    }

    /// The pixels of a prepared binding, if it is a target.
    pub fn target_of(&self, binding: &Binding) -> Option<&Storage> {
        let Image::Target(target) = &binding.image else { return None };
        Some(&self.targets[&target.id()].storage)
    }

    /// What kernels that sample these prepared bindings load from.
    pub fn buffers(&self, bindings: &[Binding]) -> Vec<&[u32]> {
        let mut buffers = Vec::new();
        for binding in bindings {
            let border = TextureKind::of(binding).border;
            let end = buffers.len() + BUFFERS_PER_TEXTURE;
            match &binding.image {
                Image::Texture(texture) => self.textures[&(texture.id(), border)].1.lend(&mut buffers),
                Image::Target(target) if border == Border::None => {
                    let storage = &self.targets[&target.id()].storage;
                    buffers.push(storage.layout.header());
                    buffers.extend(storage.planes());
                }
                Image::Target(target) => self.targets[&target.id()].bordered[&border].1.lend(&mut buffers),
            }
            buffers.resize(end, &[0]);
        }
        buffers
    }
}

impl Texels {
    fn of_texture(texture: &Texture, border: Border) -> Self {
        let layout = Layout::new(texture.size(), texture.dimension(), texture.levels().len(), 0);
        let words = texture.format().texel_bytes() / 4;
        Self::new(&layout, words, border, |word, level| {
            let texels = texture.levels()[level].as_chunks().0;
            move |first, row| {
                let texels = texels[first * words..].chunks_exact(words);
                row.iter_mut().zip(texels).for_each(|(to, texel)| *to = u32::from_le_bytes(texel[word]));
            }
        })
    }

    fn of_target(storage: &Storage, border: Border) -> Self {
        let planes: Vec<_> = storage.planes().collect();
        Self::new(&storage.layout, planes.len(), border, |word, level| {
            let texels = &planes[word][storage.layout.start(level)..];
            move |first, row| row.copy_from_slice(&texels[first..][..row.len()])
        })
    }

    /// For a word of a level, `reader` gives a function that fills a row from a texel's index on.
    fn new<Read: Fn(usize, &mut [u32]) + Sync>(
        plain: &Layout,
        words: usize,
        border: Border,
        reader: impl Fn(usize, usize) -> Read,
    ) -> Self {
        let layout = if border == Border::None { plain.clone() } else { plain.with_border() };
        let plane = |word| {
            let mut plane = vec![0; layout.texels()];
            let mut rest = &mut plane[..];
            for level in (0..layout.levels()).rev() {
                let texels = rest.split_off_mut(layout.start(level)..).expect("levels lie in order");
                fill_level(texels, layout.size(level), border, reader(word, level));
            }
            plane
        };
        Self { planes: (0..words).map(plane).collect(), layout }
    }

    fn lend<'a>(&'a self, buffers: &mut Vec<&'a [u32]>) {
        buffers.push(self.layout.header());
        buffers.extend(self.planes.iter().map(Vec::as_slice));
    }
}

fn fill_level(texels: &mut [u32], size: [usize; 3], border: Border, read: impl Fn(usize, &mut [u32]) + Sync) {
    const TEXELS_IN_A_TASK: usize = 1 << 16;
    let [width, height, _] = size;
    let margin = usize::from(border != Border::None);
    let index_of = |x: isize, y: isize, layer: usize| {
        let [x, y, layer] = if border == Border::Cube {
            let [x, y, face] = beyond_edge([x, y], layer % 6, width.min(height));
            [x, y, layer - layer % 6 + face]
        } else {
            [x.rem_euclid(width as isize) as usize, y.rem_euclid(height as isize) as usize, layer]
        };
        (layer * height + y) * width + x
    };
    let rows = texels.par_chunks_mut(width + 2 * margin).with_min_len(TEXELS_IN_A_TASK / width + 1);
    rows.enumerate().for_each(|(number, row)| {
        let (layer, y) =
            (number / (height + 2 * margin), (number % (height + 2 * margin)) as isize - margin as isize);
        let inside = if (0..height as isize).contains(&y) { margin..margin + width } else { 0..0 };
        for place in (0..inside.start).chain(inside.end..row.len()) {
            read(index_of(place as isize - 1, y, layer), &mut row[place..=place]);
        }
        if !inside.is_empty() {
            read((layer * height + y as usize) * width, &mut row[inside]);
        }
    });
}
