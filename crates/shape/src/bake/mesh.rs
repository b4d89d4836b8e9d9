use glam::{Affine3A, Vec2, Vec3, Vec4};
use shadeloom_cpu::CpuRenderer;
use shadeloom_frame::{Attribute, Draw, Geometry, marks};
use shadeloom_ir::{Builder, Program, Rewriter};
use shadeloom_source::{Diagnostic, Result};

use super::name_of;
use crate::gradients::is_counter_clockwise;
use crate::relink::vertex_mark;
use crate::surface::Surface;

/// A displaced mesh in glTF's conventions: right-handed, counter-clockwise, with V running down the image.
#[derive(Clone, Debug)]
pub struct BakedMesh {
    pub name: String,
    /// Where it stands in its scene.
    pub to_world: Affine3A,
    pub triangles: Vec<[u32; 3]>,
    pub uvs: Option<Vec<Vec2>>,
    /// Linear, in the first pose. `None` where all are white.
    pub colors: Option<Vec<Vec4>>,
    /// One for each frame.
    pub poses: Vec<Pose>,
}

#[derive(Clone, Debug)]
pub struct Pose {
    pub positions: Vec<Vec3>,
    /// The true normals of the displaced surface.
    pub normals: Vec<Vec3>,
    /// With the binormal's sign in w.
    pub tangents: Vec<Vec4>,
}

/// Collects the poses of one surface.
pub struct MeshBaker {
    surface: Surface,
    /// Outputs a [`Vertex`].
    program: Program,
    pub baked: BakedMesh,
}

/// Position, normal, tangent with sign, and colour.
type Vertex = [f32; 14];

const MIRROR: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

impl MeshBaker {
    pub fn new(draw: &Draw) -> Result<Self> {
        let subject = draw.subject.clone().unwrap_or_default();
        let refuse = |what: &str| {
            Diagnostic::error("unsupported", format!("`{}` cannot be baked: {what}", subject.name))
                .at(subject.location.clone())
        };
        let surface = Surface::of(draw)?.ok_or_else(|| refuse("it is made of lines or points"))?;
        if matches!(&draw.geometry, Geometry::Mesh { instances, .. } if instances.count != 1) {
            return Err(refuse("it is drawn as many instances").into());
        }
        let mesh = &surface.mesh;
        let is_reversed = is_counter_clockwise(mesh) == subject.left_handed;
        let uv = |vertex| {
            let [u, v, ..] = mesh.get(Attribute::Uv, vertex);
            Vec2::new(u, if subject.v_runs_up { 1.0 - v } else { v })
        };
        let mirror = Affine3A::from_scale(if subject.left_handed { MIRROR } else { Vec3::ONE });
        let baked = BakedMesh {
            name: subject.name.clone(),
            to_world: mirror * subject.to_world * mirror,
            triangles: mesh
                .indices()
                .as_chunks()
                .0
                .iter()
                .map(|&[a, b, c]| if is_reversed { [a, c, b] } else { [a, b, c] })
                .collect(),
            uvs: mesh.stream(Attribute::Uv).map(|_| (0..mesh.vertex_count()).map(uv).collect()),
            colors: None,
            poses: Vec::new(),
        };
        Ok(Self { program: vertex_program(&surface), surface, baked })
    }

    /// Adds the pose of `draw`: the same surface, in a later frame.
    pub fn add_pose(&mut self, cpu: &mut CpuRenderer, draw: &Draw) -> Result<()> {
        let draw = Draw { geometry: self.surface.draw.geometry.clone(), ..draw.clone() };
        let words = cpu.run_vertices(&self.program, &draw)?;
        let vertices: &[Vertex] = bytemuck::cast_slice(&words);
        if let Some(broken) = vertices.iter().position(|vertex| !Vec3::from_slice(vertex).is_finite()) {
            let message = format!("vertex {broken} of `{}` is at NaN or infinity", name_of(&draw));
            return Err(Diagnostic::error("not-finite", message)
                .with_help("`shadeloom probe --find-nan` shows where that starts")
                .into());
        }
        let is_mirrored = draw.subject.as_ref().is_some_and(|subject| subject.left_handed);
        let flip = if is_mirrored { MIRROR.extend(-1.0) } else { Vec4::ONE };
        let vectors = |first: usize| {
            vertices.iter().map(|vertex| Vec3::from_slice(&vertex[first..]) * flip.truncate()).collect()
        };
        let tangents = vertices.iter().map(|vertex| Vec4::from_slice(&vertex[6..]) * flip).collect();
        if self.baked.poses.is_empty() {
            let colors: Vec<_> = vertices
                .iter()
                .map(|vertex| Vec4::from_slice(&vertex[10..]).max(Vec4::ZERO).min(Vec4::ONE))
                .collect();
            self.baked.colors = colors.iter().any(|&color| color != Vec4::ONE).then_some(colors);
        }
        self.baked.poses.push(Pose { positions: vectors(0), normals: vectors(3), tangents });
        Ok(())
    }
}

fn vertex_program(surface: &Surface) -> Program {
    let b = Builder::default();
    let point = surface.at_vertex(&b);
    let (position, frame) = point.displaced(&surface.position);
    let color = match vertex_mark(&surface.draw, marks::COLOR) {
        Some(color) => Rewriter::new(&color, &b).copy(),
        None => point.attribute::<4>(Attribute::Color).values().to_vec(),
    };
    let outputs = [
        &position.values()[..],
        &frame.normal.values(),
        &frame.tangent.values(),
        &[frame.side.value],
        &color,
    ]
    .concat();
    b.finish(&outputs)
}
