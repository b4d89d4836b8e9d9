//! How a mesh's attributes change along the smooth surface that its vertices sample.
//!
//! Each vertex gets a cubic fitted to its neighbours. The fit is over UV where UV is a good chart, which
//! is exact to fourth order on a torus or a sphere, and otherwise over the tangent plane.

use glam::{DMat2, DVec2, DVec3, Vec3};
use rayon::prelude::*;
use shadeloom_frame::{Attribute, Mesh};

/// One float of a vertex: an attribute and a component.
pub type Channel = (Attribute, usize);

pub struct Gradients {
    /// The surface's unit normal at each vertex, on the side of the mesh's own.
    pub normals: Vec<Vec3>,
    /// For each channel asked for, its gradient at each vertex: a vector along the surface.
    pub channels: Vec<Vec<Vec3>>,
}

/// Terms of a cubic in two variables, without the constant.
const TERMS: usize = 9;
const LEAST_NEIGHBOURS: usize = 14;
/// Bounds the work at the hub of a large fan.
const MOST_NEIGHBOURS: usize = 48;

pub fn gradients(mesh: &Mesh, channels: &[Channel]) -> Gradients {
    let surface = Surface::of(mesh);
    let prefers_uv = channels.iter().any(|channel| channel.0 == Attribute::Uv);
    let per_vertex: Vec<Vec<Vec3>> = (0..mesh.vertex_count())
        .into_par_iter()
        .map(|vertex| {
            let around = surface.around(vertex);
            let weights = prefers_uv.then(|| surface.weights_over_uv(vertex, &around)).flatten();
            let weights = weights.or_else(|| surface.weights_over_plane(vertex, &around)).unwrap_or_default();
            let gradient = |&(attribute, component): &Channel| {
                let value = |vertex: usize| f64::from(mesh.get(attribute, vertex)[component]);
                around
                    .iter()
                    .zip(&weights)
                    .map(|(&other, weight)| *weight * (value(other) - value(vertex)))
                    .sum::<DVec3>()
                    .as_vec3()
            };
            channels.iter().map(gradient).collect()
        })
        .collect();
    Gradients {
        normals: surface.normals.iter().map(|normal| normal.as_vec3()).collect(),
        channels: (0..channels.len())
            .map(|channel| per_vertex.iter().map(|all| all[channel]).collect())
            .collect(),
    }
}

fn vector(mesh: &Mesh, attribute: Attribute, vertex: usize) -> DVec3 {
    Vec3::from_slice(&mesh.get(attribute, vertex)).as_dvec3()
}

/// Twice the area of a triangle, along the normal that sees its corners counter-clockwise.
fn area_normal(mesh: &Mesh, corners: &[u32; 3]) -> DVec3 {
    let [a, b, c] = corners.map(|corner| vector(mesh, Attribute::Position, corner as usize));
    (b - a).cross(c - a)
}

/// Whether most of the surface has its corners counter-clockwise about its normals, in right-handed terms.
pub fn is_counter_clockwise(mesh: &Mesh) -> bool {
    let agreement = |corners: &[u32; 3]| {
        area_normal(mesh, corners).dot(vector(mesh, Attribute::Normal, corners[0] as usize))
    };
    mesh.stream(Attribute::Normal).is_none()
        || mesh.indices().as_chunks().0.iter().map(agreement).sum::<f64>() >= 0.0
}

struct Surface<'m> {
    mesh: &'m Mesh,
    /// Those that share a triangle. A seam is an edge, since attributes jump there.
    neighbours: Vec<Vec<usize>>,
    normals: Vec<DVec3>,
}

impl<'m> Surface<'m> {
    fn of(mesh: &'m Mesh) -> Self {
        let mut neighbours = vec![Vec::new(); mesh.vertex_count()];
        let mut face_sums = vec![DVec3::ZERO; mesh.vertex_count()];
        let side = if is_counter_clockwise(mesh) { 1.0 } else { -1.0 };
        for corners in mesh.indices().as_chunks::<3>().0 {
            let area = side * area_normal(mesh, corners);
            for turn in 0..3 {
                let [here, next, last] = [0, 1, 2].map(|step| corners[(turn + step) % 3] as usize);
                neighbours[here].extend([next, last]);
                face_sums[here] += area;
            }
        }
        // A mesh's normals know its curvature better than its faces do, unless an artist has bent them.
        let normal = |(vertex, faces): (usize, &DVec3)| {
            let own = vector(mesh, Attribute::Normal, vertex).normalize_or(DVec3::Z);
            let faces = if faces.length() > 1e-14 { faces.normalize() } else { own };
            if own.dot(faces) > 0.8 && mesh.stream(Attribute::Normal).is_some() { own } else { faces }
        };
        Self { mesh, neighbours, normals: face_sums.iter().enumerate().map(normal).collect() }
    }

    /// Two rings of neighbours, or three where two are too few for a cubic.
    fn around(&self, vertex: usize) -> Vec<usize> {
        let mut found = vec![vertex];
        let mut ring = 0..1;
        for depth in 0..3 {
            if depth == 2 && found.len() > LEAST_NEIGHBOURS {
                break;
            }
            for place in ring.clone() {
                for &other in self.neighbours[found[place]].iter().take(2 * MOST_NEIGHBOURS) {
                    if found.len() <= MOST_NEIGHBOURS && !found.contains(&other) {
                        found.push(other);
                    }
                }
            }
            ring = ring.end..found.len();
        }
        found.split_off(1)
    }

    fn offset(&self, attribute: Attribute, from: usize, to: usize) -> DVec3 {
        vector(self.mesh, attribute, to) - vector(self.mesh, attribute, from)
    }

    /// Weights for which a value's gradient is the weighted sum of its differences to `around`.
    fn weights_over_plane(&self, vertex: usize, around: &[usize]) -> Option<Vec<DVec3>> {
        let normal = self.normals[vertex];
        let (across, along) = normal.any_orthonormal_pair();
        // Where the surface has turned away, the plane is no chart.
        let chart = |&other: &usize| {
            let offset = self.offset(Attribute::Position, vertex, other);
            let is_near = self.normals[other].dot(normal) > 0.5 || self.neighbours[vertex].contains(&other);
            if is_near { DVec2::new(offset.dot(across), offset.dot(along)) } else { DVec2::ZERO }
        };
        let weights = slope_weights(&around.iter().map(chart).collect::<Vec<_>>())?;
        Some(weights.into_iter().map(|weight| weight.x * across + weight.y * along).collect())
    }

    /// As [`weights_over_plane`](Self::weights_over_plane). `None` at a pole or a fold of the UV map.
    fn weights_over_uv(&self, vertex: usize, around: &[usize]) -> Option<Vec<DVec3>> {
        let chart: Vec<_> =
            around.iter().map(|&other| self.offset(Attribute::Uv, vertex, other).truncate()).collect();
        let offsets: Vec<_> =
            around.iter().map(|&other| self.offset(Attribute::Position, vertex, other)).collect();
        let weights = slope_weights(&chart)?;
        let normal = self.normals[vertex];
        let tangent = |axis: usize| {
            weights
                .iter()
                .zip(&offsets)
                .map(|(weight, offset)| weight[axis] * *offset)
                .sum::<DVec3>()
                .reject_from_normalized(normal)
        };
        let (along_u, along_v) = (tangent(0), tangent(1));
        let area = along_u.cross(along_v).dot(normal);
        let is_pole = area.abs() <= 1e-3 * along_u.length_squared().max(along_v.length_squared());
        let mut nearest = around
            .iter()
            .zip(&chart)
            .zip(&offsets)
            .take_while(|((other, _), _)| self.neighbours[vertex].contains(other));
        let is_folded = nearest.any(|((_, uv), offset)| {
            (uv.x * along_u + uv.y * along_v).distance(*offset) > 0.7 * offset.length()
        });
        let (u_gradient, v_gradient) = (along_v.cross(normal) / area, normal.cross(along_u) / area);
        (!is_pole && !is_folded)
            .then(|| weights.iter().map(|weight| weight.x * u_gradient + weight.y * v_gradient).collect())
    }
}

/// Weights for which the weighted sum of values at `points`, less the value at the origin, is the slope at
/// the origin of the cubic that fits best. `None` if the points lie on a line.
fn slope_weights(points: &[DVec2]) -> Option<Vec<DVec2>> {
    // Make the points' spread round and of unit size, so that thin triangles fit as well as fat ones.
    let spread = points.iter().fold(DMat2::ZERO, |sum, &p| sum + DMat2::from_cols(p * p.x, p * p.y))
        * (points.len() as f64).recip();
    let (width, shear) = (spread.x_axis.x.sqrt(), spread.x_axis.y / spread.x_axis.x.sqrt());
    let height = (spread.y_axis.y - shear * shear).sqrt();
    if !(height > 1e-6 * width && width > 1e-6 * height) {
        return None;
    }
    let rounding = DMat2::from_cols(DVec2::new(width, shear), DVec2::new(0.0, height)).inverse();
    let rows: Vec<([f64; TERMS], f64)> = points
        .iter()
        .map(|&point| {
            let DVec2 { x, y } = rounding * point;
            (
                [x, y, x * x, x * y, y * y, x * x * x, x * x * y, x * y * y, y * y * y],
                (x * x + y * y + 0.1).powi(-2),
            )
        })
        .collect();
    // Damping the higher terms leaves a lower-order fit where there are too few points.
    const DAMPING: [f64; TERMS] = [0.0, 0.0, 1e-5, 1e-5, 1e-5, 1e-3, 1e-3, 1e-3, 1e-3];
    let mut system: [[f64; TERMS + 2]; TERMS] = std::array::from_fn(|i| {
        std::array::from_fn(|j| match j {
            TERMS.. => f64::from(i == j - TERMS),
            _ => {
                rows.iter().map(|(terms, weight)| weight * terms[i] * terms[j]).sum::<f64>()
                    + f64::from(i == j) * DAMPING[i]
            }
        })
    });
    solve(&mut system);
    let slope = |terms: &[f64; TERMS], axis: usize| {
        (0..TERMS).map(|i| system[i][TERMS + axis] * terms[i]).sum::<f64>()
    };
    Some(
        rows.iter()
            .map(|(terms, weight)| {
                rounding.transpose() * DVec2::new(slope(terms, 0), slope(terms, 1)) * *weight
            })
            .collect(),
    )
}

/// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
fn solve(system: &mut [[f64; TERMS + 2]; TERMS]) {
    for pivot in 0..TERMS {
        let unit = system[pivot].map(|entry| entry / system[pivot][pivot]);
        for row in system.iter_mut() {
            let factor = row[pivot];
            row.iter_mut().zip(unit).for_each(|(entry, unit)| *entry -= factor * unit);
        }
        system[pivot] = unit;
    }
}
