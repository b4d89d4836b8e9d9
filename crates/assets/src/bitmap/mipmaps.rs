//! Textures from bitmaps, with their smaller levels.

use std::array;

use glam::Vec3;
use shadeloom_frame::{Dimension, Format, Texture};

use super::{Bitmap, Texels};

/// One texture of several layers, faces or slices.
///
/// # Panics
/// If there are none, or they differ in size or in their kind of texel.
pub fn layered_texture(dimension: Dimension, layers: Vec<Bitmap>, mipmaps: bool) -> Texture {
    let size = [layers[0].size[0], layers[0].size[1], layers.len() as u32];
    let (mut bytes, mut floats) = (Vec::new(), Vec::new());
    for layer in layers {
        match layer.texels {
            Texels::Bytes(texels) if bytes.is_empty() => bytes = texels,
            Texels::Bytes(texels) => bytes.extend(texels),
            Texels::Floats(texels) => floats.extend(texels),
        }
    }
    let is_volume = dimension == Dimension::D3;
    if floats.is_empty() {
        let levels =
            chain(bytes, size, mipmaps, is_volume, mean_of_bytes).into_iter().map(Vec::into_flattened);
        Texture::new(dimension, size, Format::Rgba8, levels.collect())
    } else {
        let levels = chain(floats, size, mipmaps, is_volume, mean_of_floats);
        let levels = levels.into_iter().map(|level| bytemuck::cast_slice(&level).to_vec());
        Texture::new(dimension, size, Format::Rgba32Float, levels.collect())
    }
}

impl Bitmap {
    /// With mipmaps whose colours, read as directions, are of unit length again. Without `has_z`, blue is
    /// zero and alpha is one, as in a normal map that is compressed to two channels.
    pub fn into_normal_map(self, mipmaps: bool, has_z: bool) -> Texture {
        let size = [self.size[0], self.size[1], 1];
        let Texels::Bytes(top) = self.texels else { return self.into_texture(mipmaps) };
        let mut levels = chain(top, size, mipmaps, false, |texels| {
            let [x, y, z, alpha] = mean_of_bytes(texels);
            let direction = (Vec3::from([x, y, z].map(f32::from)) - 127.5).normalize();
            (direction * 127.5 + 128.0).extend(alpha.into()).to_array().map(|part| part as u8)
        });
        if !has_z {
            levels.iter_mut().flatten().for_each(|texel| *texel = [texel[0], texel[1], 0, 255]);
        }
        Texture::new(
            Dimension::D2,
            size,
            Format::Rgba8,
            levels.into_iter().map(Vec::into_flattened).collect(),
        )
    }
}

fn mean_of_bytes(texels: [[u8; 4]; 4]) -> [u8; 4] {
    array::from_fn(|part| ((texels.iter().map(|texel| u16::from(texel[part])).sum::<u16>() + 2) / 4) as u8)
}

fn mean_of_floats(texels: [[f32; 4]; 4]) -> [f32; 4] {
    array::from_fn(|part| 0.25 * texels.iter().map(|texel| texel[part]).sum::<f32>())
}

fn chain<T: Copy>(
    top: Vec<T>,
    size: [u32; 3],
    mipmaps: bool,
    is_volume: bool,
    mean: impl Fn([T; 4]) -> T + Copy,
) -> Vec<Vec<T>> {
    let [mut width, mut height, mut depth] = size.map(|side| side as usize);
    let mut levels = vec![top];
    while mipmaps && (width > 1 || height > 1 || (is_volume && depth > 1)) {
        let mut level = Vec::with_capacity(levels[levels.len() - 1].len() / 2);
        for layer in levels[levels.len() - 1].chunks(width * height) {
            halve(layer, width, mean, &mut level);
        }
        (width, height) = ((width / 2).max(1), (height / 2).max(1));
        if is_volume && depth > 1 {
            let pairs = level.chunks_exact(2 * width * height).map(|pair| pair.split_at(width * height));
            let blend = |(&a, &b): (&T, &T)| mean([a, a, b, b]);
            level = pairs.flat_map(|(near, far)| near.iter().zip(far).map(blend)).collect();
            depth /= 2;
        }
        levels.push(level);
    }
    levels
}

/// An odd last row or column is left out.
fn halve<T: Copy>(layer: &[T], width: usize, mean: impl Fn([T; 4]) -> T, halved: &mut Vec<T>) {
    let (across, down) = (width.min(2), (2 * width).min(layer.len()));
    for rows in layer.chunks_exact(down) {
        let (upper, lower) = (&rows[..width], &rows[down - width..]);
        let squares = upper.chunks_exact(across).zip(lower.chunks_exact(across));
        halved.extend(squares.map(|(a, b)| mean([a[0], a[across - 1], b[0], b[across - 1]])));
    }
}
