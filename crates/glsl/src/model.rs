//! The mesh that a vertex shader draws, and the camera that sees it.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Mat4, Vec3};
use shadeloom_assets::{named_mesh, read_mesh, with_v_up};
use shadeloom_frame::{Attribute, Mesh, Stream, Topology};
use shadeloom_scene::{MeshChoice, Options, Orbit};
use shadeloom_source::Diagnostic;

pub const NEAR: f32 = 0.01;
pub const FAR: f32 = 1000.0;
/// glslViewer gives 45 to a function that takes radians. This is the same angle: about 58 degrees.
pub const FIELD_OF_VIEW: f32 = 45.0 - 7.0 * TAU;

/// Each attribute, the macro that says a mesh has it, and the type and name of its varying.
pub const VARYINGS: [(Attribute, &str, &str, &str); 4] = [
    (Attribute::Color, "MODEL_VERTEX_COLOR", "vec4", "v_color"),
    (Attribute::Normal, "MODEL_VERTEX_NORMAL", "vec3", "v_normal"),
    (Attribute::Uv, "MODEL_VERTEX_TEXCOORD", "vec2", "v_texcoord"),
    (Attribute::Tangent, "MODEL_VERTEX_TANGENT", "vec4", "v_tangent"),
];

pub struct Model {
    pub mesh: Arc<Mesh>,
    /// `None` for the square that fills the picture.
    pub orbit: Option<Orbit>,
    /// glslViewer's measure of its size.
    pub area: f32,
}

/// In OpenGL's conventions.
#[derive(Clone, Copy)]
pub struct Camera {
    pub orbit: Orbit,
    pub view: Mat4,
    pub projection: Mat4,
}

impl Model {
    /// The mesh that the options name, or else a square for a vertex shader to draw.
    pub fn new(options: &Options) -> Result<Self, Diagnostic> {
        let mesh = match &options.mesh {
            Some(MeshChoice::Named(name)) => named_mesh(name, options.subdivide)?,
            Some(MeshChoice::File(path)) => read_mesh(path)?,
            None => return Ok(Self { mesh: Arc::new(square()), orbit: None, area: 1.0 }),
        };
        let bounds = mesh.bounds();
        let (target, area) = if bounds.is_empty() {
            (Vec3::ZERO, 0.5)
        } else {
            (bounds.centre(), bounds.min.length().max(bounds.max.length()).max(0.5))
        };
        // Seen from the front, a level plane would be a line.
        let pitch = if bounds.size().y == 0.0 { 30.0 } else { 0.0 };
        let orbit = Orbit { yaw: 0.0, pitch, distance: 2.0 * area, target };
        Ok(Self { mesh: Arc::new(for_opengl(&with_v_up(&mesh))), orbit: Some(orbit), area })
    }

    /// The macros that tell a shader what the mesh has.
    pub fn defines(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let primitive = match self.mesh.topology() {
            Topology::Triangles => "MODEL_PRIMITIVE_TRIANGLES",
            Topology::Lines => "MODEL_PRIMITIVE_LINES",
            Topology::Points => "MODEL_PRIMITIVE_POINTS",
        };
        let present = VARYINGS.into_iter().filter(|&(attribute, ..)| self.mesh.stream(attribute).is_some());
        present.map(|(_, name, _, varying)| (name, varying)).chain([(primitive, "")])
    }
}

/// Reversing each clockwise primitive makes it run counter-clockwise, and puts first the corner that
/// OpenGL takes flat varyings from.
fn for_opengl(mesh: &Mesh) -> Mesh {
    let reordered = |corners: &[u32]| match *corners {
        [a, b, c] => vec![b, a, c],
        _ => corners.iter().rev().copied().collect(),
    };
    let indices = mesh.indices().chunks(mesh.topology().corners()).flat_map(reordered).collect();
    Mesh::new(mesh.topology(), mesh.streams().to_vec(), indices).expect("the same corners make a mesh")
}

fn square() -> Mesh {
    let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let positions = corners.map(|[u, v]| [2.0 * u - 1.0, 2.0 * v - 1.0, 0.0]);
    let streams =
        vec![Stream::new::<3>(Attribute::Position, positions), Stream::new::<2>(Attribute::Uv, corners)];
    Mesh::new(Topology::Triangles, streams, vec![0, 1, 2, 2, 3, 0]).expect("a square is a mesh")
}

impl Camera {
    /// A flat picture's: it leaves positions as they are.
    pub const FLAT: Self = Self {
        orbit: Orbit { yaw: 0.0, pitch: 0.0, distance: 2.0, target: Vec3::ZERO },
        view: Mat4::IDENTITY,
        projection: Mat4::IDENTITY,
    };

    pub fn new(orbit: Orbit, aspect: f32) -> Self {
        let zoom = 1.0 / libm::tanf(0.5 * FIELD_OF_VIEW);
        let (slope, offset) = ((FAR + NEAR) / (NEAR - FAR), 2.0 * FAR * NEAR / (NEAR - FAR));
        let columns = [
            [zoom / aspect, 0.0, 0.0, 0.0],
            [0.0, zoom, 0.0, 0.0],
            [0.0, 0.0, slope, -1.0],
            [0.0, 0.0, offset, 0.0],
        ];
        Self {
            orbit,
            view: orbit.camera_to_world().inverse().into(),
            projection: Mat4::from_cols_array_2d(&columns),
        }
    }

    /// Takes the x, y and w of a clip position back to the mesh's space. Its z would be less precise.
    pub fn clip_to_mesh(&self) -> Mat4 {
        if self.projection == Mat4::IDENTITY {
            return Mat4::from_scale(Vec3::new(1.0, 1.0, 0.0));
        }
        let to_view = Vec3::new(self.projection.x_axis.x, self.projection.y_axis.y, -1.0).recip();
        self.view.inverse() * Mat4::from_scale(to_view)
    }
}
