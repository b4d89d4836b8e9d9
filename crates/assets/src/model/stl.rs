//! STL, as text or binary. Its triangles share no corners, so they are shaded flat.

use shadeloom_frame::{Attribute, Mesh, Stream, Topology};

use super::{Parsed, fan};

const HEADER_BYTES: usize = 84;
const TRIANGLE_BYTES: usize = 50;

pub fn parse(bytes: &[u8]) -> Parsed<Mesh> {
    let data = binary_positions(bytes).map_or_else(|| text_positions(bytes), Ok)?;
    if data.is_empty() || !data.len().is_multiple_of(9) {
        return Err("it is cut short, or is not STL".into());
    }
    let corners: Vec<u32> = (0..data.len() as u32 / 3).collect();
    let positions = Stream { attribute: Attribute::Position, width: 3, data };
    Mesh::new(Topology::Triangles, vec![positions], corners.chunks(3).flat_map(fan).collect())
}

/// Binary files may start with `solid` too, so only their length tells them.
fn binary_positions(bytes: &[u8]) -> Option<Vec<f32>> {
    let (header, body) = bytes.split_at_checked(HEADER_BYTES)?;
    let count = u32::from_le_bytes(*header.last_chunk()?) as usize;
    let triangles = body.as_chunks::<TRIANGLE_BYTES>().0;
    let corners = triangles.iter().flat_map(|triangle| triangle[12..48].as_chunks().0);
    (triangles.len() == count).then(|| corners.map(|&bytes| f32::from_le_bytes(bytes)).collect())
}

fn text_positions(bytes: &[u8]) -> Parsed<Vec<f32>> {
    let text = String::from_utf8_lossy(bytes);
    let numbers =
        text.lines().filter_map(|line| line.trim().strip_prefix("vertex")).flat_map(str::split_whitespace);
    numbers.map(|word| word.parse().map_err(|_| format!("`{word}` is not a number"))).collect()
}
