//! Nodes that draw a mesh.

use std::sync::Arc;

use glam::{Affine3A, Mat3, Mat4, Vec3, Vec4};
use rustc_hash::FxHashMap;
use shadeloom_frame::{Bounds, Id, Instances, Mesh, Stream, Subject, Topology};
use shadeloom_godot_files::{MeshData, MultiMesh, Node, Properties, Value};
use shadeloom_source::{Diagnostic, Result};

use super::materials::{Materials, Pass};
use super::{refuse, sprite};
use crate::context::Context;
use crate::spatial::camera::Eye;
use crate::spatial::light::smoothstep;
use crate::spatial::{modes, space};

/// What is worked out once, however many instances use it.
#[derive(Default)]
pub struct Shared {
    pub materials: Materials,
    boxes: FxHashMap<Id, Bounds>,
}

/// One surface of a mesh with one pass of its material.
pub struct Part {
    pub mesh: Arc<Mesh>,
    pub pass: Pass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Casting {
    Off,
    On,
    BothSides,
    ShadowsOnly,
}

/// The distances from the camera between which an instance is shown. An end of zero is no limit.
#[derive(Clone, Copy, Debug)]
struct VisibleRange {
    ends: [f32; 2],
    margins: [f32; 2],
    /// Whether the margins widen the range, and whether the instance fades across them.
    widens: bool,
    fades: bool,
}

pub struct Instance {
    pub to_world: Affine3A,
    pub parts: Vec<Part>,
    /// A MultiMesh's.
    pub copies: Option<Instances>,
    pub layers: u32,
    /// In the world, like `cull_box`: the box round its vertices, before any shader moves them.
    pub extent: Bounds,
    pub cull_box: Bounds,
    pub subject: Arc<Subject>,
    pub properties: Properties,
    casting: Casting,
    alpha: f32,
    range: VisibleRange,
    sorting_offset: f32,
    sorts_by_box: bool,
}

impl VisibleRange {
    fn load(node: &Properties) -> Result<Self> {
        let distance = |name: &str| node.float(&format!("visibility_range_{name}"), 0.0);
        let (widens, fades) =
            node.choice("visibility_range_fade_mode", 0, &[(false, false), (true, true), (true, false)])?;
        Ok(Self {
            ends: [distance("begin")?, distance("end")?],
            margins: [distance("begin_margin")?, distance("end_margin")?],
            widens,
            fades,
        })
    }

    fn opacity(&self, distance: f32) -> f32 {
        let inside = [distance - self.ends[0], self.ends[1] - distance];
        let side = |side: usize| match self.margins[side] {
            _ if self.ends[side] <= 0.0 => 1.0,
            margin if self.fades => smoothstep(-margin, margin, inside[side]),
            margin => f32::from(inside[side] >= if self.widens { -margin } else { margin }),
        };
        side(0) * side(1)
    }
}

impl Instance {
    /// `None` if it has no mesh.
    pub fn load(
        node: &Node,
        to_world: Affine3A,
        shared: &mut Shared,
        context: &mut Context,
    ) -> Result<Option<Self>> {
        let multimesh = context.files.multimesh(node, "multimesh")?.filter(|multimesh| multimesh.count > 0);
        let mesh = match &multimesh {
            Some(multimesh) => Some(multimesh.mesh.clone()),
            None if &*node.class == "Sprite3D" => sprite::mesh(node, context)?.map(Arc::new),
            None => context.files.mesh(node, "mesh")?,
        };
        let Some(mesh) = mesh.filter(|mesh| !mesh.surfaces.is_empty()) else { return Ok(None) };
        let custom_box =
            node.aabb("custom_aabb")?.or(multimesh.as_ref().and_then(|multimesh| multimesh.custom_aabb));
        let copies = multimesh.map(|multimesh| Instances { count: multimesh.count, data: multimesh.data });
        let has_blend =
            node.under("blend_shapes/").any(|(_, weight)| weight.float().is_ok_and(|weight| weight != 0.0));
        for (is_used, feature) in
            [(node.get("skin").is_some(), "a skeleton's pose"), (has_blend, "a blend shape")]
        {
            if is_used {
                refuse(node, None, feature, context)?;
            }
        }
        let box_of = |mesh: &Arc<Mesh>| *shared.boxes.entry(mesh.id()).or_insert_with(|| mesh.bounds());
        let vertices =
            mesh.surfaces.iter().map(|surface| &surface.mesh).map(box_of).fold(Bounds::EMPTY, Bounds::union);
        let over_copies = |bounds| copies.as_ref().map_or(bounds, |copies| bounds_of_copies(bounds, copies));
        let own_box = custom_box.unwrap_or_else(|| over_copies(mesh.custom_aabb.unwrap_or(vertices)));
        let cull_box = space::grown(own_box, node.float("extra_cull_margin", 0.0)?);
        let subject = Subject {
            name: node.path.clone(),
            location: node.location.clone(),
            cull_box: Some(cull_box),
            to_world,
            ..Subject::default()
        };
        Ok(Some(Self {
            to_world,
            parts: parts(node, &mesh, &mut shared.materials, context)?,
            layers: node.int("layers", 1)? as u32,
            extent: space::moved(over_copies(vertices), to_world),
            cull_box: space::moved(cull_box, to_world),
            copies,
            subject: Arc::new(subject),
            properties: node.properties.clone(),
            casting: node.choice(
                "cast_shadow",
                1,
                &[Casting::Off, Casting::On, Casting::BothSides, Casting::ShadowsOnly],
            )?,
            alpha: (1.0 - node.float("transparency", 0.0)?).clamp(0.0, 1.0),
            range: VisibleRange::load(node)?,
            sorting_offset: node.float("sorting_offset", 0.0)?,
            sorts_by_box: node.bool("sorting_use_aabb_center", true)?,
        }))
    }

    pub fn is_mirrored(&self) -> bool {
        self.to_world.matrix3.determinant() < 0.0
    }

    /// Godot inverts the transform only where its scales differ by more than a tenth.
    pub fn normal_transform(&self) -> Mat3 {
        let basis = Mat3::from(self.to_world.matrix3);
        let scales = Vec3::new(basis.x_axis.length(), basis.y_axis.length(), basis.z_axis.length());
        if scales.min_element() < 0.9 * scales.max_element() { basis.inverse().transpose() } else { basis }
    }

    pub fn is_seen(&self) -> bool {
        self.casting != Casting::ShadowsOnly
    }

    pub fn casts_shadows(&self) -> bool {
        self.casting != Casting::Off
    }

    pub fn casts_both_sides(&self) -> bool {
        self.casting == Casting::BothSides
    }

    /// The value that ALPHA starts with, or `None` if it is out of range.
    pub fn alpha_from(&self, eye: &Eye) -> Option<f32> {
        let opacity = self.range.opacity(eye.position().distance(self.cull_box.centre()));
        (opacity > 0.0).then(|| (opacity * self.alpha * 255.0).floor() / 255.0)
    }

    /// What transparent instances are sorted by.
    pub fn depth_from(&self, eye: &Eye) -> f32 {
        let origin = Vec3::from(self.to_world.translation);
        let depth = if eye.is_orthogonal {
            let nearest = if self.sorts_by_box {
                space::farthest_corner(self.cull_box, -eye.forward())
            } else {
                origin
            };
            (nearest - eye.position()).dot(eye.forward())
        } else {
            eye.position().distance(if self.sorts_by_box { self.cull_box.centre() } else { origin })
        };
        depth - self.sorting_offset
    }
}

fn bounds_of_copies(bounds: Bounds, copies: &Instances) -> Bounds {
    let placed = |floats: &[f32]| {
        let [x, y, z] = [0, 4, 8].map(|first| Vec4::from_slice(&floats[first..]));
        space::moved(bounds, Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose()))
    };
    copies.data.chunks(MultiMesh::FLOATS).map(placed).fold(Bounds::EMPTY, Bounds::union)
}

fn parts(
    node: &Node,
    mesh: &MeshData,
    materials: &mut Materials,
    context: &mut Context,
) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for (number, surface) in mesh.surfaces.iter().enumerate() {
        let slots: [Option<&Value>; 3] = [
            node.get("material_override"),
            node.get(&format!("surface_material_override/{number}")),
            surface.material.as_ref(),
        ];
        let mut passes = materials.passes(slots.into_iter().flatten().next(), context)?;
        if passes.is_empty() {
            passes.push(materials.default_pass(context)?);
        }
        passes.extend(materials.passes(node.get("material_overlay"), context)?);
        for pass in passes {
            let module = context[pass.material].module();
            let mesh = match &surface.mesh {
                mesh if modes::uses(module, "POINT_SIZE") => point_squares(mesh),
                mesh if module.has_render_mode("wireframe") && mesh.topology() == Topology::Triangles => {
                    edges(mesh)
                }
                mesh => Ok(mesh.clone()),
            };
            let mesh =
                mesh.map_err(|cause| Diagnostic::error("bad-mesh", cause).at(node.location.clone()))?;
            parts.push(Part { mesh, pass });
        }
    }
    Ok(parts)
}

/// Four copies of each vertex, which the vertex stage spreads into a square.
fn point_squares(mesh: &Mesh) -> Result<Arc<Mesh>, String> {
    let fourfold = |stream: &Stream| Stream {
        data: stream.data.chunks(stream.width).flat_map(|vertex| vertex.repeat(4)).collect(),
        ..*stream
    };
    let indices = mesh.indices().iter().flat_map(|index| [0, 1, 2, 2, 1, 3].map(|corner| 4 * index + corner));
    Mesh::new(Topology::Triangles, mesh.streams().iter().map(fourfold).collect(), indices.collect())
        .map(Arc::new)
}

fn edges(mesh: &Mesh) -> Result<Arc<Mesh>, String> {
    let indices =
        mesh.indices().chunks(3).flat_map(|triangle| [0, 1, 1, 2, 2, 0].map(|corner| triangle[corner]));
    Mesh::new(Topology::Lines, mesh.streams().to_vec(), indices.collect()).map(Arc::new)
}
