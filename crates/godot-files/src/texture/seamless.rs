//! Makes noise tile, as Godot does. The halves of each axis change places, which moves the seam to the
//! middle, and there a surplus strip of noise is faded over it.

/// `levels` fills a box of the sides `whole`, which are no shorter than those of `size`.
pub fn wrapped(mut levels: Vec<u8>, mut whole: [usize; 3], size: [usize; 3]) -> Vec<u8> {
    for axis in 0..3 {
        let stride: usize = whole[..axis].iter().product();
        let lines = levels.chunks(stride * whole[axis]);
        levels = lines.flat_map(|line| wrapped_line(line, stride, size[axis], axis == 2)).collect();
        whole[axis] = size[axis];
    }
    levels
}

/// `line` is a row of pieces, each of `stride` bytes, of which `length` are kept.
fn wrapped_line(line: &[u8], stride: usize, length: usize, is_depth: bool) -> Vec<u8> {
    let (half, surplus) = (length / 2, line.len() / stride - length);
    let mut kept = line[..length * stride].to_vec();
    if length == 1 {
        return kept;
    }
    kept.rotate_left(half * stride);
    for step in 0..surplus {
        let t = ((step as f32 / surplus as f32 - 0.1) / 0.8).clamp(0.0, 1.0);
        let cover = (255.0 * (1.0 - t * t * (3.0 - 2.0 * t))) as u16;
        let over = if is_depth { length + step } else { 2 * half + step };
        for (under, &over) in
            kept[(half + step) % length * stride..][..stride].iter_mut().zip(&line[over * stride..])
        {
            *under = (((cover + 1) * u16::from(over) + (256 - cover) * u16::from(*under)) >> 8) as u8;
        }
    }
    kept
}
