//! From clip space to fixed-point pixels.
//!
//! Primitives are cut only at the near and far planes and at a guard band far outside the viewport.
//! The rasteriser's scissor does the rest.

use shadeloom_frame::Rect;
use smallvec::SmallVec;

/// Steps in a pixel.
pub(super) const SUBPIXELS: i32 = 256;
/// In viewports. It keeps coordinates within 2^28 steps, and so products within an `i64`.
const GUARD_BAND: f32 = 64.0;
const LEAST_W: f32 = 1e-30;

const DEPTH_PLANES: u16 = 0b110;
/// The planes that primitives are cut at. The viewport's four sides follow.
const CUTTING_PLANES: usize = 7;
const NOT_FINITE: u16 = 1 << 15;

/// A corner on the screen.
#[derive(Clone, Copy, Default)]
pub(super) struct Corner {
    /// In [`SUBPIXELS`].
    pub x: i32,
    pub y: i32,
    pub depth: f32,
    pub inverse_w: f32,
    /// How much of the primitive's second and third vertices it is made of.
    pub shares: [f32; 2],
}

/// A vertex's place on the screen, which means nothing if the vertex must be cut off.
#[derive(Clone, Copy)]
pub(super) struct Projected {
    x: i32,
    y: i32,
    depth: f32,
    inverse_w: f32,
    /// A bit for each plane that it lies beyond.
    outside: u16,
}

pub(super) type Polygon = SmallVec<Corner, 4>;

/// The clip position, then the shares.
type Point = [f64; 6];
const SHARES: [[f32; 2]; 3] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];

pub(super) enum Visibility {
    Hidden,
    Whole,
    Cut,
}

#[derive(Clone, Copy)]
pub(super) struct Viewport {
    centre: [f32; 2],
    scale: [f32; 2],
    /// The planes that apply.
    planes: u16,
}

/// Positive on the inner side of each plane.
fn distances<T>([x, y, z, w]: [T; 4]) -> [T; CUTTING_PLANES + 4]
where
    T: Copy + From<f32> + std::ops::Add<Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<Output = T>,
{
    let guard = w * T::from(GUARD_BAND);
    [w - T::from(LEAST_W), z, w - z, guard + x, guard - x, guard + y, guard - y, w + x, w - x, w + y, w - y]
}

impl Projected {
    pub fn corner(&self, number: usize) -> Corner {
        Corner { x: self.x, y: self.y, depth: self.depth, inverse_w: self.inverse_w, shares: SHARES[number] }
    }
}

impl Viewport {
    pub fn new(area: Rect, depth_clamp: bool) -> Self {
        let half = [area.width as f32 / 2.0, area.height as f32 / 2.0];
        Self {
            centre: [area.x as f32 + half[0], area.y as f32 + half[1]],
            scale: [half[0], -half[1]],
            planes: if depth_clamp { !DEPTH_PLANES } else { !0 },
        }
    }

    pub fn project(&self, clip: [f32; 4]) -> Projected {
        let beyond =
            distances(clip).iter().rev().fold(0, |bits, &distance| bits << 1 | u16::from(distance < 0.0));
        let is_finite = clip.iter().all(|part| part.is_finite());
        let inverse_w = 1.0 / clip[3];
        let [x, y] = [0, 1].map(|axis| self.snap(clip[axis] * inverse_w, axis));
        let outside = if is_finite { beyond & self.planes } else { NOT_FINITE };
        Projected { x, y, depth: clip[2] * inverse_w, inverse_w, outside }
    }

    fn snap(&self, across: f32, axis: usize) -> i32 {
        // Adding this leaves the nearest whole number in the low bits.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        let pixels = across.clamp(-GUARD_BAND, GUARD_BAND) * self.scale[axis] + self.centre[axis];
        (f64::from(pixels) * f64::from(SUBPIXELS) + ROUNDER).to_bits() as i32
    }

    /// A primitive with a NaN or infinite vertex is hidden.
    pub fn visibility(vertices: [&Projected; 3]) -> Visibility {
        let [a, b, c] = vertices.map(|vertex| vertex.outside);
        if a & b & c != 0 || (a | b | c) & NOT_FINITE != 0 {
            Visibility::Hidden
        } else if (a | b | c).trailing_zeros() >= CUTTING_PLANES as u32 {
            Visibility::Whole
        } else {
            Visibility::Cut
        }
    }

    /// What is left of a triangle, or of a line, inside the cutting planes.
    pub fn cut(&self, positions: &[[f32; 4]]) -> Polygon {
        let point = |(&[x, y, z, w], [second, third]): (&[f32; 4], [f32; 2])| {
            [x, y, z, w, second, third].map(f64::from)
        };
        let mut points: Vec<Point> = positions.iter().zip(SHARES).map(point).collect();
        // The first plane goes last: the others leave almost nothing for it, and it is the least exact.
        for plane in (0..CUTTING_PLANES).rev().filter(|plane| self.planes >> plane & 1 == 1) {
            points = cut_at(plane, &points);
            if positions.len() == 2 {
                points.dedup();
                points.truncate(2);
            }
        }
        let corner = |&[x, y, z, w, second, third]: &Point| {
            let w = w.max(LEAST_W.into());
            Corner {
                x: self.snap((x / w) as f32, 0),
                y: self.snap((y / w) as f32, 1),
                depth: (z / w) as f32,
                inverse_w: (1.0 / w) as f32,
                shares: [second as f32, third as f32],
            }
        };
        points.iter().map(corner).collect()
    }
}

fn cut_at(plane: usize, points: &[Point]) -> Vec<Point> {
    let distance = |&[x, y, z, w, ..]: &Point| distances([x, y, z, w])[plane];
    let mut kept = Vec::with_capacity(points.len() + 1);
    for (from, to) in points.iter().zip(points.iter().cycle().skip(1)) {
        let is_inside = distance(from) >= 0.0;
        if is_inside {
            kept.push(*from);
        }
        if is_inside != (distance(to) >= 0.0) {
            // Always from the inside, so that the two triangles along an edge cut it at the same point.
            let (inner, outer) = if is_inside { (from, to) } else { (to, from) };
            let share = distance(inner) / (distance(inner) - distance(outer));
            kept.push(std::array::from_fn(|part| inner[part] + (outer[part] - inner[part]) * share));
        }
    }
    kept
}
