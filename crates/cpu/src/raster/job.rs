//! A draw's shaded vertices, and its primitives sorted into bands.

use std::ops::Range;

use rayon::prelude::*;
use shadeloom_frame::{Cull, Draw, Pass, Rect, Topology, Winding};
use shadeloom_lanes::{Bound, Kernel};
use shadeloom_source::Result;

use super::clip::{Corner, Polygon, Projected, SUBPIXELS, Viewport, Visibility};
use super::depth::Tests;
use super::triangle::{Area, SamplePosition, Triangle, sample_positions};
use crate::Listener;
use crate::kernels::{self, Fragment, Kernels, Stage};
use crate::storage::BAND_ROWS;
use crate::vertices::{self, Copies};

/// Primitives that one task sorts.
const BIN_SIZE: usize = 2048;

/// The triangle of a full-frame draw.
const OVER_THE_VIEWPORT: [[f32; 4]; 3] =
    [[-1.0, -1.0, 0.0, 1.0], [3.0, -1.0, 0.0, 1.0], [-1.0, 3.0, 0.0, 1.0]];

/// A draw with its kernels bound.
pub(super) struct Prepared<'a> {
    pub draw: &'a Draw,
    vertex: Option<(&'a Stage<Kernel>, Bound<'a>)>,
    pub fragment: Option<(&'a Fragment, Bound<'a>)>,
    pub listener: Option<Listener<'a>>,
    pub tests: Tests,
    pub samples: &'static [SamplePosition],
    viewport: Viewport,
    /// The pixels of the viewport.
    pub view: Area,
    /// The pixels that it may touch.
    pub scissor: Area,
}

/// Some instances of a draw.
pub(super) struct Job<'a> {
    pub prepared: &'a Prepared<'a>,
    copies: Option<Copies<'a>>,
    /// For each vertex, its clip position and then its varyings.
    outputs: Vec<u32>,
    stride: usize,
    projected: Vec<Projected>,
    bins: Vec<Bin>,
}

/// The vertices of a primitive. A line or a point repeats its first.
pub(super) type Primitive = [u32; 3];

/// Consecutive primitives, listed under each band that they may touch.
#[derive(Default)]
struct Bin {
    first_band: usize,
    /// Where each band's list starts, and where the last one ends.
    starts: Vec<usize>,
    primitives: Vec<Primitive>,
}

impl<'a> Prepared<'a> {
    /// `None` if the draw can touch no pixel.
    pub fn new(
        pass: &Pass,
        draw: &'a Draw,
        kernels: &'a Kernels,
        buffers: &'a [&'a [u32]],
        listener: Option<Listener<'a>>,
    ) -> Option<Self> {
        let Kernels::Raster(kernels) = kernels else { return None };
        let [width, height] = pass.size();
        let whole = Rect { x: 0, y: 0, width, height };
        let viewport = draw.viewport.unwrap_or(whole);
        let view = overlap(&area_of(viewport), &area_of(whole));
        let scissor = overlap(&view, &area_of(draw.scissor.unwrap_or(whole)));
        let bind = |stage: &'a Stage<Kernel>| stage.kernel.bind(&draw.uniforms, buffers);
        (!is_empty(&scissor)).then(|| Self {
            draw,
            vertex: kernels.vertex.as_ref().map(|stage| (stage, bind(stage))),
            fragment: kernels.fragment.as_ref().map(|fragment| (fragment, bind(&fragment.stage))),
            listener,
            tests: Tests::new(pass, &draw.state, kernels.fragment.as_ref()),
            samples: sample_positions(kernels::samples_of(pass)),
            viewport: Viewport::new(viewport, draw.state.depth_clamp),
            view,
            scissor,
        })
    }

    pub fn bounds(&self, triangle: &Triangle, within: &Area) -> Area {
        triangle.bounds(within, self.samples.len() > 1)
    }
}

fn area_of(rect: Rect) -> Area {
    let range = |start: u32, length: u32| {
        let [start, end] = [start, start.saturating_add(length)].map(|edge| edge.min(i32::MAX as u32) as i32);
        start..end
    };
    [range(rect.x, rect.width), range(rect.y, rect.height)]
}

pub(super) fn overlap(a: &Area, b: &Area) -> Area {
    [0, 1].map(|axis| a[axis].start.max(b[axis].start)..a[axis].end.min(b[axis].end))
}

pub(super) fn is_empty(area: &Area) -> bool {
    area.iter().any(Range::is_empty)
}

impl<'a> Job<'a> {
    pub fn new(prepared: &'a Prepared<'a>, copies: Option<Copies<'a>>) -> Result<Self> {
        let (outputs, stride) = match (&prepared.vertex, &copies) {
            (Some((stage, bound)), Some(copies)) => {
                (vertices::shade(stage, bound, copies)?, stage.program.outputs.len())
            }
            _ => (bytemuck::cast_slice(&OVER_THE_VIEWPORT).to_vec(), 4),
        };
        let project = |vertex: &[u32]| prepared.viewport.project(position_of(vertex));
        let projected = outputs.par_chunks_exact(stride).with_min_len(BIN_SIZE).map(project).collect();
        let mut job = Self { prepared, copies, outputs, stride, projected, bins: Vec::new() };
        let count = job.copies.as_ref().map_or(1, |copies| primitives_in(copies) * copies.range.len());
        let bin = |number: usize| job.sort(number * BIN_SIZE..count.min((number + 1) * BIN_SIZE));
        job.bins = (0..count.div_ceil(BIN_SIZE)).into_par_iter().map(bin).collect();
        Ok(job)
    }

    /// A vertex's clip position, then its varyings.
    pub fn outputs(&self, vertex: u32) -> &[u32] {
        &self.outputs[vertex as usize * self.stride..][..self.stride]
    }

    /// The number, among all the draw's instances, of its first vertex.
    pub fn first_vertex(&self) -> u32 {
        self.copies.as_ref().map_or(0, |copies| (copies.range.start * copies.mesh.vertex_count()) as u32)
    }

    /// In drawing order.
    pub fn primitives_in(&self, band: usize) -> impl Iterator<Item = &Primitive> {
        self.bins.iter().flat_map(move |bin| {
            let list = band.checked_sub(bin.first_band).and_then(|place| bin.starts.get(place..place + 2));
            list.map_or(&[][..], |list| &bin.primitives[list[0]..list[1]])
        })
    }

    fn sort(&self, numbers: Range<usize>) -> Bin {
        let mut visible = Vec::with_capacity(numbers.len());
        self.each_primitive(numbers, |primitive| {
            let mut bands = 0..0;
            self.each_triangle(primitive, |triangle, _| {
                let bounds = self.prepared.bounds(triangle, &self.prepared.scissor);
                if !is_empty(&bounds) {
                    let touched =
                        bounds[1].start as usize / BAND_ROWS..(bounds[1].end as usize).div_ceil(BAND_ROWS);
                    bands = crate::storage::hull(&bands, &touched);
                }
            });
            if !bands.is_empty() {
                visible.push((primitive, bands));
            }
        });
        Bin::new(&visible)
    }

    fn each_primitive(&self, numbers: Range<usize>, mut visit: impl FnMut(Primitive)) {
        let Some(copies) = &self.copies else { return visit([0, 1, 2]) };
        let (corners, in_one) = (copies.mesh.topology().corners(), primitives_in(copies));
        let indices = copies.mesh.indices();
        let (mut instance, mut number) = (numbers.start / in_one, numbers.start % in_one);
        for _ in numbers {
            let first = (instance * copies.mesh.vertex_count()) as u32;
            visit(
                [0, 1, 2].map(|corner| {
                    first + indices[number * corners + if corner < corners { corner } else { 0 }]
                }),
            );
            (instance, number) =
                if number + 1 == in_one { (instance + 1, 0) } else { (instance, number + 1) };
        }
    }

    /// Visits the triangles that are drawn for a primitive, saying whether each faces the front.
    #[inline]
    pub fn each_triangle(&self, primitive: Primitive, mut visit: impl FnMut(&Triangle, bool)) {
        let vertices = primitive.map(|vertex| &self.projected[vertex as usize]);
        let topology = self.copies.as_ref().map(|copies| copies.mesh.topology());
        let has_faces = topology == Some(Topology::Triangles);
        let state = &self.prepared.draw.state;
        let mut offer = |triangle: Triangle| {
            let area = triangle.doubled_area();
            let is_front = !has_faces || (area > 0) == (state.front == Winding::Clockwise);
            let is_culled = has_faces && state.cull == if is_front { Cull::Front } else { Cull::Back };
            if area != 0 && !is_culled {
                visit(&triangle, is_front);
            }
        };
        let corners = || [0, 1, 2].map(|number| vertices[number].corner(number));
        let count = topology.unwrap_or_default().corners();
        let polygon = match Viewport::visibility(vertices) {
            Visibility::Hidden => return,
            Visibility::Whole if count == 3 => return offer(Triangle(corners())),
            Visibility::Whole => Polygon::from(&corners()[..count]),
            Visibility::Cut => self
                .prepared
                .viewport
                .cut(&primitive.map(|vertex| position_of(self.outputs(vertex)))[..count]),
        };
        let polygon = if count == 3 { polygon } else { widened(&polygon, count) };
        for pair in polygon.get(1..).unwrap_or_default().windows(2) {
            offer(Triangle([polygon[0], pair[0], pair[1]]));
        }
    }
}

fn position_of(vertex: &[u32]) -> [f32; 4] {
    std::array::from_fn(|axis| f32::from_bits(vertex[axis]))
}

fn primitives_in(copies: &Copies<'_>) -> usize {
    copies.mesh.indices().len() / copies.mesh.topology().corners()
}

/// A point becomes a square of one pixel, and a line a strip with one pixel in each column or row.
fn widened(corners: &[Corner], expected: usize) -> Polygon {
    const HALF: i32 = SUBPIXELS / 2;
    let moved = |(corner, [x, y]): (Corner, [i32; 2])| Corner { x: corner.x + x, y: corner.y + y, ..corner };
    match *corners {
        [point] if expected == 1 => [[-HALF, -HALF], [HALF, -HALF], [HALF, HALF], [-HALF, HALF]]
            .map(|step| moved((point, step)))
            .into(),
        [from, to] => {
            let is_steep = (to.y - from.y).abs() > (to.x - from.x).abs();
            let [x, y] = if is_steep { [HALF, 0] } else { [0, HALF] };
            [(from, [-x, -y]), (to, [-x, -y]), (to, [x, y]), (from, [x, y])].map(moved).into()
        }
        _ => Polygon::new(),
    }
}

impl Bin {
    fn new(visible: &[(Primitive, Range<usize>)]) -> Self {
        let all = visible.iter().fold(0..0, |all, (_, bands)| crate::storage::hull(&all, bands));
        let mut starts = vec![0; all.len() + 1];
        visible.iter().flat_map(|(_, bands)| bands.clone()).for_each(|band| starts[band - all.start] += 1);
        (1..starts.len()).for_each(|place| starts[place] += starts[place - 1]);
        // Each entry is now where its list ends. Filling from the back moves it to where the list starts.
        let mut primitives = vec![[0; 3]; starts[all.len()]];
        for (primitive, bands) in visible.iter().rev() {
            for start in &mut starts[bands.start - all.start..bands.end - all.start] {
                *start -= 1;
                primitives[*start] = *primitive;
            }
        }
        Self { first_band: all.start, starts, primitives }
    }
}
