//! Godot's primitive meshes, with its vertices and triangles in its order.

mod flat;
mod grid;
mod round;

use glam::{Vec2, Vec3};
use shadeloom_frame::Mesh;
use shadeloom_source::Diagnostic;

use grid::Shape;

/// `cuts` and `rings` count the lines between cells, and `segments` the cells around an axis.
#[derive(Clone, Debug, PartialEq)]
pub enum Primitive {
    Plane {
        size: Vec2,
        cuts: [u32; 2],
        centre: Vec3,
        facing: Facing,
    },
    Box {
        size: Vec3,
        cuts: [u32; 3],
    },
    /// `apex` is how far across the top edge lies, from 0 at the left to 1.
    Prism {
        size: Vec3,
        cuts: [u32; 3],
        apex: f32,
    },
    Sphere {
        radius: f32,
        height: f32,
        segments: u32,
        rings: u32,
        is_half: bool,
    },
    Capsule {
        radius: f32,
        height: f32,
        segments: u32,
        rings: u32,
    },
    /// Top first, in `radii` and `caps`.
    Cylinder {
        radii: [f32; 2],
        height: f32,
        segments: u32,
        rings: u32,
        caps: [bool; 2],
    },
    /// `segments` around the hole, then around the tube.
    Torus {
        radii: [f32; 2],
        segments: [u32; 2],
    },
    /// A radius for each ring, of which there are at least two, from the top.
    Tube {
        radii: Vec<f32>,
        height: f32,
        segments: u32,
        caps: [bool; 2],
    },
    /// A width for each row, of which there are at least two, from the top.
    Ribbon {
        widths: Vec<f32>,
        height: f32,
        is_crossed: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facing {
    X,
    Y,
    Z,
}

/// The mesh for `--mesh NAME` and `--subdivide N`.
pub fn named_mesh(name: &str, subdivide: Option<u32>) -> Result<Mesh, Diagnostic> {
    Primitive::named(name, subdivide)?.mesh()
}

impl Primitive {
    pub const NAMES: [&str; 9] =
        ["sphere", "plane", "quad", "box", "cube", "torus", "cylinder", "capsule", "prism"];

    /// In Godot's default size. Without `subdivide` a plane is cut finely enough to show waves.
    pub fn named(name: &str, subdivide: Option<u32>) -> Result<Self, Diagnostic> {
        let or = |default: u32| subdivide.unwrap_or(default);
        let plane = |side, cuts, facing| Self::Plane {
            size: Vec2::splat(side),
            cuts: [cuts; 2],
            centre: Vec3::ZERO,
            facing,
        };
        let (radius, segments) = (0.5, or(64));
        Ok(match name {
            "sphere" => Self::Sphere { radius, height: 1.0, segments, rings: or(32), is_half: false },
            "plane" => plane(2.0, or(127), Facing::Y),
            "quad" => plane(1.0, or(0), Facing::Z),
            "box" | "cube" => Self::Box { size: Vec3::ONE, cuts: [or(0); 3] },
            "torus" => Self::Torus { radii: [0.5, 1.0], segments: [segments, or(32)] },
            "cylinder" => {
                Self::Cylinder { radii: [radius; 2], height: 2.0, segments, rings: or(4), caps: [true; 2] }
            }
            "capsule" => Self::Capsule { radius, height: 2.0, segments, rings: or(8) },
            "prism" => Self::Prism { size: Vec3::ONE, cuts: [or(0); 3], apex: 0.5 },
            _ => {
                let message =
                    format!("no mesh is named `{name}`; give a file or one of {}", Self::NAMES.join(", "));
                return Err(Diagnostic::error("unknown-mesh", message).suggesting(name, Self::NAMES));
            }
        })
    }

    pub fn mesh(&self) -> Result<Mesh, Diagnostic> {
        Ok(self.shape(0.0)?.into_mesh(false))
    }

    /// With a second set of UVs that overlap nowhere, and whose islands are `padding` metres apart.
    pub fn mesh_with_uv2(&self, padding: f32) -> Result<Mesh, Diagnostic> {
        Ok(self.shape(padding)?.into_mesh(true))
    }

    fn shape(&self, padding: f32) -> Result<Shape, Diagnostic> {
        let mut shape = Shape::new(padding);
        let cells = |cuts: u32| cuts.saturating_add(1);
        match *self {
            Self::Plane { size, cuts, centre, facing } => shape.plane(size, cuts.map(cells), centre, facing),
            Self::Box { size, cuts } => shape.cuboid(size, cuts.map(cells)),
            Self::Prism { size, cuts, apex } => shape.prism(size, cuts.map(cells), apex),
            Self::Sphere { radius, height, segments, rings, is_half } => {
                shape.sphere(radius, height, [segments.max(4), cells(rings.max(1))], is_half)
            }
            Self::Capsule { radius, height, segments, rings } => {
                shape.capsule(radius, height, [segments.max(4), cells(rings)])
            }
            Self::Cylinder { radii, height, segments, rings, caps } => {
                shape.cylinder(radii, height, [segments.max(4), cells(rings)], caps)
            }
            Self::Torus { radii, segments } => shape.torus(radii, segments.map(|count| count.max(3))),
            Self::Tube { ref radii, height, segments, caps } => {
                shape.tube(radii, height, segments.max(3), caps)
            }
            Self::Ribbon { ref widths, height, is_crossed } => shape.ribbon(widths, height, is_crossed),
        }?;
        Ok(shape)
    }
}
