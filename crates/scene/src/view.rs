use glam::{Affine3A, Mat3, Vec3};
use shadeloom_frame::Bounds;

/// What can change from one frame to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// In drawn pixels.
    pub size: [u32; 2],
    /// Drawn pixels to one pixel of the final picture, each way. A 2D layout is scaled by it.
    pub supersample: u32,
    /// Seconds.
    pub time: f64,
    /// Counted from 0.
    pub frame: u32,
    /// Seconds from one frame to the next.
    pub frame_time: f64,
    pub mouse: Mouse,
    /// Year, month from 1, day, and seconds since midnight, at time 0.
    pub date: [f32; 4],
    /// Replaces the scene's own camera.
    pub orbit: Option<Orbit>,
}

impl View {
    pub fn new(size: [u32; 2]) -> Self {
        Self {
            size,
            supersample: 1,
            time: 0.0,
            frame: 0,
            frame_time: 1.0 / 60.0,
            mouse: Mouse::default(),
            date: [2000.0, 1.0, 1.0, 0.0],
            orbit: None,
        }
    }

    /// The same view at another time, with the frame number that the time falls on.
    #[must_use]
    pub fn at(self, time: f64) -> Self {
        Self { time, frame: (time / self.frame_time).round() as u32, ..self }
    }

    pub fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }
}

/// In pixels of the final picture, from the bottom left, as GLSL shaders expect.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mouse {
    pub position: [f32; 2],
    /// Where the last press began.
    pub pressed_at: [f32; 2],
    pub is_down: bool,
    /// True on the frame of the press only.
    pub is_new_press: bool,
}

/// A camera that looks at a point, in a right-handed world with Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// Degrees about Y. At 0 the camera is on the +Z side, and at 90 on the +X side.
    pub yaw: f32,
    /// Degrees above the horizon.
    pub pitch: f32,
    pub distance: f32,
    pub target: Vec3,
}

impl Orbit {
    /// The vertical field of view, in degrees, of an input that has no camera.
    pub const FIELD_OF_VIEW: f32 = 40.0;

    /// Shows all of `bounds` in a square picture, from a little above and to the right.
    pub fn framing(bounds: Bounds) -> Self {
        let (target, radius) = if bounds.is_empty() {
            (Vec3::ZERO, 1.0)
        } else {
            (bounds.centre(), 0.5 * bounds.size().length())
        };
        let distance = radius.max(1e-3) / libm::sinf(0.5 * Self::FIELD_OF_VIEW.to_radians());
        Self { yaw: 25.0, pitch: 25.0, distance, target }
    }

    /// The orbit of a camera that looks down its -Z, about the point on its axis nearest to `interest`.
    pub fn of_camera(camera_to_world: Affine3A, interest: Vec3) -> Self {
        let eye = Vec3::from(camera_to_world.translation);
        let back = Vec3::from(camera_to_world.matrix3.z_axis).normalize_or(Vec3::Z);
        let distance = (eye - interest).dot(back).max(0.1);
        let (yaw, pitch) = (libm::atan2f(back.x, back.z), libm::asinf(back.y.clamp(-1.0, 1.0)));
        Self { yaw: yaw.to_degrees(), pitch: pitch.to_degrees(), distance, target: eye - distance * back }
    }

    /// For a camera that looks down its -Z.
    pub fn camera_to_world(&self) -> Affine3A {
        let turn =
            Mat3::from_rotation_y(self.yaw.to_radians()) * Mat3::from_rotation_x(-self.pitch.to_radians());
        Affine3A::from_mat3_translation(turn, self.target + self.distance * turn.z_axis)
    }
}
