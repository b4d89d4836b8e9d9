//! Shapes made of triangles.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4};
use shadeloom_frame::{Attribute, Mesh, Stream, Topology};
use shadeloom_godot_files::{Files, Node, unsupported};
use shadeloom_source::{Diagnostic, Limit, Result};

use super::item::{Area, Maps, Outline, Shape};
use super::sprite::Picture;

const CORNERS: Limit = Limit::new("corners of a 2D polygon", 1 << 12);

#[derive(Default)]
pub struct Triangles {
    /// Position, UV and colour.
    pub vertices: Vec<(Vec2, Vec2, Vec4)>,
    pub indices: Vec<u32>,
}

impl Triangles {
    pub fn into_shape(self, maps: Maps) -> Result<Shape, Diagnostic> {
        let streams = vec![
            Stream::new(Attribute::Position, self.vertices.iter().map(|vertex| vertex.0.to_array())),
            Stream::new(Attribute::Uv, self.vertices.iter().map(|vertex| vertex.1.to_array())),
            Stream::new(Attribute::Color, self.vertices.iter().map(|vertex| vertex.2.to_array())),
        ];
        let mesh = Mesh::new(Topology::Triangles, streams, self.indices)
            .map_err(|cause| Diagnostic::error("bad-mesh", cause))?;
        Ok(Shape { outline: Outline::Mesh(Arc::new(mesh)), color: Vec4::ONE, maps })
    }
}

fn maps(picture: Option<&Picture>) -> Maps {
    picture.map(|picture| picture.maps.clone()).unwrap_or_default()
}

pub fn mesh(node: &Node, picture: Option<&Picture>, files: &Files) -> Result<Vec<Shape>> {
    let shape = |mesh: &Arc<Mesh>| Shape {
        outline: Outline::Mesh(mesh.clone()),
        color: Vec4::ONE,
        maps: maps(picture),
    };
    Ok(files
        .mesh(node, "mesh")?
        .iter()
        .flat_map(|mesh| &mesh.surfaces)
        .map(|surface| shape(&surface.mesh))
        .collect())
}

pub fn polygon(node: &Node, picture: Option<&Picture>) -> Result<Option<Shape>> {
    if node.bool("invert_enabled", false)? {
        return Err(unsupported("an inverted Polygon2D").into());
    }
    let points = |key| {
        Ok::<Vec<_>, Diagnostic>(
            node.floats(key)?.as_chunks().0.iter().copied().map(Vec2::from_array).collect(),
        )
    };
    let offset = node.vec2("offset", Vec2::ZERO)?;
    let corners: Vec<_> = points("polygon")?.iter().map(|corner| corner + offset).collect();
    let (uvs, colors, color) =
        (points("uv")?, node.floats("vertex_colors")?, node.color("color", Vec4::ONE)?);
    let to_texels = Affine2::from_scale(node.vec2("texture_scale", Vec2::ONE)?)
        * Affine2::from_angle_translation(
            node.float("texture_rotation", 0.0)?,
            node.vec2("texture_offset", Vec2::ZERO)?,
        );
    let vertex = |(place, &corner): (usize, &Vec2)| {
        let texel = to_texels.transform_point2(if uvs.len() == corners.len() { uvs[place] } else { corner });
        let uv = picture.map_or(Vec2::ZERO, |picture| picture.uv(Area::sized(texel)).size);
        (
            corner,
            uv,
            if colors.len() == 4 * corners.len() { Vec4::from_slice(&colors[4 * place..]) } else { color },
        )
    };

    let mut outlines =
        node.array("polygons")?.iter().map(|outline| outline.numbers()).collect::<Result<Vec<_>, _>>()?;
    if outlines.is_empty() {
        let count = corners.len().saturating_sub(node.count("internal_vertex_count", 0)? as usize);
        outlines.push((0..count).map(|place| place as f64).collect());
    }
    let mut indices = Vec::new();
    for outline in outlines {
        CORNERS.check(outline.len())?;
        let outline = outline.into_iter().map(|place| place as usize).filter(|&place| place < corners.len());
        indices.extend(triangulated(outline.collect(), &corners).unwrap_or_default());
    }
    let triangles = Triangles { vertices: corners.iter().enumerate().map(vertex).collect(), indices };
    Ok((!triangles.indices.is_empty()).then(|| triangles.into_shape(maps(picture))).transpose()?)
}

/// Cuts off ears in Godot's order, since colours and UVs show where the cuts are. `None` for an outline
/// that crosses itself, which Godot does not draw either.
fn triangulated(mut ring: Vec<usize>, points: &[Vec2]) -> Option<Vec<u32>> {
    let edges = ring.iter().zip(ring.iter().cycle().skip(1));
    if edges.map(|(&from, &to)| points[from].perp_dot(points[to])).sum::<f32>() <= 0.0 {
        ring.reverse();
    }
    let (mut indices, mut tip, mut misses) = (Vec::new(), ring.len().checked_sub(1)?, 0);
    while ring.len() > 2 {
        let before = if tip < ring.len() { tip } else { 0 };
        tip = (before + 1) % ring.len();
        let ear = [before, tip, (tip + 1) % ring.len()].map(|place| ring[place]);
        let [a, b, c] = ear.map(|corner| points[corner]);
        // After a round with no ear, flat ones and those that touch another corner will do.
        let margin = if misses < ring.len() { -1e-5 } else { 1e-5 };
        let is_inside = |point: Vec2| {
            [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).perp_dot(point - from) > margin)
        };
        if (b - a).perp_dot(c - a) > -margin
            && !ring.iter().any(|corner| !ear.contains(corner) && is_inside(points[*corner]))
        {
            indices.extend(ear.map(|corner| corner as u32));
            ring.remove(tip);
            misses = 0;
        } else if misses > 2 * ring.len() {
            return None;
        } else {
            misses += 1;
        }
    }
    Some(indices)
}
