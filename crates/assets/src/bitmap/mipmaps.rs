//! Textures from bitmaps, with their smaller levels.

use std::array;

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
        let mean = |parts: [u8; 4]| ((parts.map(u16::from).iter().sum::<u16>() + 2) / 4) as u8;
        let levels = chain(bytes, size, mipmaps, is_volume, mean).into_iter().map(Vec::into_flattened);
        Texture::new(dimension, size, Format::Rgba8, levels.collect())
    } else {
        let levels = chain(floats, size, mipmaps, is_volume, |parts| 0.25 * parts.iter().sum::<f32>());
        let levels = levels.into_iter().map(|level| bytemuck::cast_slice(&level).to_vec());
        Texture::new(dimension, size, Format::Rgba32Float, levels.collect())
    }
}

fn chain<T: Copy>(
    top: Vec<[T; 4]>,
    size: [u32; 3],
    mipmaps: bool,
    is_volume: bool,
    mean: impl Fn([T; 4]) -> T + Copy,
) -> Vec<Vec<[T; 4]>> {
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
            let blend = |(a, b): (&[T; 4], &[T; 4])| {
                array::from_fn(|part| mean([a[part], a[part], b[part], b[part]]))
            };
            level = pairs.flat_map(|(near, far)| near.iter().zip(far).map(blend)).collect();
            depth /= 2;
        }
        levels.push(level);
    }
    levels
}

/// An odd last row or column is left out.
fn halve<T: Copy>(layer: &[[T; 4]], width: usize, mean: impl Fn([T; 4]) -> T, halved: &mut Vec<[T; 4]>) {
    let (across, down) = (width.min(2), (2 * width).min(layer.len()));
    for rows in layer.chunks_exact(down) {
        let (upper, lower) = (&rows[..width], &rows[down - width..]);
        halved.extend(upper.chunks_exact(across).zip(lower.chunks_exact(across)).map(|(a, b)| {
            array::from_fn(|part| mean([a[0][part], a[across - 1][part], b[0][part], b[across - 1][part]]))
        }));
    }
}
