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
                    let texels = Texels::bordered(&storage.layout, storage.planes(), border);
                    bordered.insert(border, (storage.version, texels));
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
        let plane = |word| {
            let mut plane = Vec::with_capacity(layout.texels());
            for level in texture.levels() {
                let texels = level.as_chunks().0.chunks_exact(words);
                plane.extend(texels.map(|texel: &[[u8; 4]]| u32::from_le_bytes(texel[word])));
            }
            plane
        };
        let planes: Vec<_> = (0..words).into_par_iter().map(plane).collect();
        if border == Border::None {
            return Self { layout, planes };
        }
        Self::bordered(&layout, planes.iter().map(Vec::as_slice), border)
    }

    fn bordered<'a>(layout: &Layout, planes: impl Iterator<Item = &'a [u32]>, border: Border) -> Self {
        let wider = layout.with_border();
        let widen = |plane: &[u32]| {
            let mut widened = Vec::with_capacity(wider.texels());
            for level in 0..layout.levels() {
                add_bordered_level(&mut widened, &plane[layout.start(level)..], layout.size(level), border);
            }
            widened
        };
        Self { planes: planes.map(widen).collect(), layout: wider }
    }

    fn lend<'a>(&'a self, buffers: &mut Vec<&'a [u32]>) {
        buffers.push(self.layout.header());
        buffers.extend(self.planes.iter().map(Vec::as_slice));
    }
}

fn add_bordered_level(
    plane: &mut Vec<u32>,
    level: &[u32],
    [width, height, layers]: [usize; 3],
    border: Border,
) {
    let (columns, rows) = (width as isize, height as isize);
    for layer in 0..layers {
        let outside = |x: isize, y: isize| {
            let [x, y, layer] = if border == Border::Cube {
                let [x, y, face] = beyond_edge([x, y], layer % 6, width.min(height));
                [x, y, layer - layer % 6 + face]
            } else {
                [x.rem_euclid(columns) as usize, y.rem_euclid(rows) as usize, layer]
            };
            level[(layer * height + y) * width + x]
        };
        plane.extend((-1..=columns).map(|x| outside(x, -1)));
        for y in 0..rows {
            plane.push(outside(-1, y));
            plane.extend_from_slice(&level[(layer * height + y as usize) * width..][..width]);
            plane.push(outside(columns, y));
        }
        plane.extend((-1..=columns).map(|x| outside(x, rows)));
    }
}
