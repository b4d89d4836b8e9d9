//! The properties of `PrimitiveMesh` and its kinds.

use glam::{Vec2, Vec3};
use shadeloom_assets::{Facing, Primitive};
use shadeloom_frame::{Attribute, Mesh, Stream, Topology, VERTICES};
use shadeloom_source::Result;

use super::octahedron;
use crate::{Files, Resource};

impl Files {
    pub(super) fn primitive_mesh(&self, resource: &Resource) -> Result<Mesh> {
        if &*resource.class == "PointMesh" {
            let origin = Stream::new(Attribute::Position, [[0.0; 3]]);
            return Ok(Mesh::new(Topology::Points, vec![origin], vec![0]).expect("one point is a mesh"));
        }
        let primitive = self.primitive(resource)?;
        let mesh = if resource.bool("add_uv2", false)? {
            let texel =
                self.project().settings.float("rendering/lightmapping/primitive_meshes/texel_size", 0.2)?;
            primitive.mesh_with_uv2(resource.float("uv2_padding", 2.0)? * texel)?
        } else {
            primitive.mesh()?
        };
        Ok(octahedron::stored(&if resource.bool("flip_faces", false)? { inside_out(&mesh) } else { mesh }))
    }

    fn primitive(&self, mesh: &Resource) -> Result<Primitive> {
        let cuts = |side: &str| mesh.count(&format!("subdivide_{side}"), 0);
        let box_cuts =
            || Ok::<_, shadeloom_source::Diagnostic>([cuts("width")?, cuts("height")?, cuts("depth")?]);
        let (radius, segments) = (mesh.float("radius", 0.5)?, mesh.count("radial_segments", 64)?);
        let caps = [mesh.bool("cap_top", true)?, mesh.bool("cap_bottom", true)?];
        Ok(match &*mesh.class {
            class @ ("PlaneMesh" | "QuadMesh") => {
                let (side, facing) = if class == "QuadMesh" { (1.0, 2) } else { (2.0, 1) };
                Primitive::Plane {
                    size: mesh.vec2("size", Vec2::splat(side))?,
                    cuts: [cuts("width")?, cuts("depth")?],
                    centre: mesh.vec3("center_offset", Vec3::ZERO)?,
                    facing: mesh.choice("orientation", facing, &[Facing::X, Facing::Y, Facing::Z])?,
                }
            }
            "BoxMesh" => Primitive::Box { size: mesh.vec3("size", Vec3::ONE)?, cuts: box_cuts()? },
            "PrismMesh" => Primitive::Prism {
                size: mesh.vec3("size", Vec3::ONE)?,
                cuts: box_cuts()?,
                apex: mesh.float("left_to_right", 0.5)?,
            },
            "SphereMesh" => Primitive::Sphere {
                radius,
                height: mesh.float("height", 1.0)?,
                segments,
                rings: mesh.count("rings", 32)?,
                is_half: mesh.bool("is_hemisphere", false)?,
            },
            "CapsuleMesh" => {
                // Each of the two gives way to the other, and the height is set last.
                let height = mesh.float("height", (2.0 * radius).max(2.0))?;
                Primitive::Capsule {
                    radius: radius.min(0.5 * height),
                    height,
                    segments,
                    rings: mesh.count("rings", 8)?,
                }
            }
            "CylinderMesh" => Primitive::Cylinder {
                radii: [mesh.float("top_radius", 0.5)?, mesh.float("bottom_radius", 0.5)?],
                height: mesh.float("height", 2.0)?,
                segments,
                rings: mesh.count("rings", 4)?,
                caps,
            },
            "TorusMesh" => Primitive::Torus {
                radii: [mesh.float("inner_radius", 0.5)?, mesh.float("outer_radius", 1.0)?],
                segments: [mesh.count("rings", 64)?, mesh.count("ring_segments", 32)?],
            },
            "TubeTrailMesh" => {
                let (radii, height) = self.trail_profile(mesh, "section_rings", radius)?;
                Primitive::Tube { radii, height, segments: mesh.count("radial_steps", 8)?, caps }
            }
            "RibbonTrailMesh" => {
                let (widths, height) =
                    self.trail_profile(mesh, "section_segments", mesh.float("size", 1.0)?)?;
                Primitive::Ribbon { widths, height, is_crossed: mesh.choice("shape", 1, &[false, true])? }
            }
            class if class.ends_with("Mesh") => return Err(mesh.unsupported(&format!("a {class}")).into()),
            class => return Err(mesh.error(format!("expected a mesh, found a {class}")).into()),
        })
    }

    /// A trail's thickness at each row, and its length.
    fn trail_profile(&self, mesh: &Resource, rows_key: &str, thickness: f32) -> Result<(Vec<f32>, f32)> {
        let sections = mesh.count("sections", 5)?.max(2);
        let rows = sections.saturating_mul(mesh.count(rows_key, 3)?.max(1));
        VERTICES.check(rows)?;
        let curve = self.curve(mesh, "curve")?;
        let at =
            |row: u32| thickness * curve.as_ref().map_or(1.0, |curve| curve.at(row as f32 / rows as f32));
        Ok(((0..=rows).map(at).collect(), sections as f32 * mesh.float("section_length", 0.2)?))
    }
}

fn inside_out(mesh: &Mesh) -> Mesh {
    let (mut streams, mut indices) = (mesh.streams().to_vec(), mesh.indices().to_vec());
    let normals = streams.iter_mut().filter(|stream| stream.attribute == Attribute::Normal);
    normals.flat_map(|normals| &mut normals.data).for_each(|part| *part = -*part);
    indices.chunks_mut(3).for_each(|corners| corners.swap(0, 1));
    Mesh::new(mesh.topology(), streams, indices).expect("only values have changed")
}
