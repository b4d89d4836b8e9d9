//! The uniforms that the hosts fill in, by name. A shader of any convention may use any of them.

use glam::{Mat3, Mat4, Vec3};
use shadeloom_scene::View;

use crate::model::{Camera, FAR, FIELD_OF_VIEW, NEAR};

pub const TIME: [&str; 3] = ["u_time", "iTime", "iGlobalTime"];
const ALSO_MOVING: [&str; 6] = ["u_frame", "iFrame", "u_date", "iDate", "iChannelTime", "u_play"];

pub fn changes_with_time(name: &str) -> bool {
    TIME.contains(&name) || ALSO_MOVING.contains(&name)
}

/// The sampler whose size a uniform of this name holds.
pub fn measured_sampler(name: &str) -> Option<&str> {
    name.strip_suffix("Resolution").filter(|sampler| !matches!(*sampler, "i" | "iChannel"))
}

/// What the host gives a uniform that the user can also set.
pub fn default_of(name: &str, area: f32) -> Option<Vec<f64>> {
    let numbers = match name {
        "u_light" => vec![0.0, 10.0 * area, 10.0 * area],
        "u_lightColor" | "u_model" => vec![1.0; 3],
        "u_lightIntensity" | "u_pixelDensity" => vec![1.0],
        "u_view2d" => Mat3::IDENTITY.to_cols_array().into(),
        // Those of a camera at f/16, 1/125 s and ISO 100, and of daylight.
        "u_cameraExposure" => vec![1.0 / 38400.0],
        "u_cameraEv100" => vec![14.9658],
        "u_cameraAperture" => vec![16.0],
        "u_cameraShutterSpeed" => vec![1.0 / 125.0],
        "u_cameraSensitivity" => vec![100.0],
        "u_iblLuminance" => vec![30000.0 / 38400.0],
        _ => return None,
    };
    Some(numbers.into_iter().map(f64::from).collect())
}

/// What one pass of one frame is told.
pub struct Inputs<'a> {
    pub view: &'a View,
    /// Of the pass, before any supersampling.
    pub size: [u32; 2],
    pub camera: Camera,
    pub area: f32,
    /// Of the texture at a sampler: zero if it has none.
    pub texture_size: &'a dyn Fn(&str) -> [u32; 2],
}

impl Inputs<'_> {
    pub fn is_given(name: &str) -> bool {
        let inputs = Inputs {
            view: &View::new([1, 1]),
            size: [1, 1],
            camera: Camera::FLAT,
            area: 1.0,
            texture_size: &|_| [0, 0],
        };
        inputs.get(name).is_some()
    }

    /// A uniform takes as many of these as it has room for.
    pub fn get(&self, name: &str) -> Option<Vec<f64>> {
        let View { time, frame, frame_time, .. } = *self.view;
        let [width, height] = self.size.map(f64::from);
        let channel_size = |channel: usize| {
            let [width, height] = (self.texture_size)(&format!("iChannel{channel}")).map(f64::from);
            [width, height, 1.0]
        };
        Some(match name {
            _ if TIME.contains(&name) => vec![time],
            "iChannelTime" => vec![time; 4],
            "u_delta" | "iTimeDelta" => vec![frame_time],
            "iFrameRate" => vec![frame_time.recip()],
            "u_frame" | "iFrame" => vec![frame.into()],
            "u_play" => vec![1.0],
            "iSampleRate" => vec![44100.0],
            "u_resolution" | "iResolution" => vec![width, height, 1.0],
            "iChannelResolution" => (0..4).flat_map(channel_size).collect(),
            "u_date" | "iDate" => {
                let [year, month, day, seconds] = self.view.date.map(f64::from);
                vec![year, month - 1.0, day, seconds + time]
            }
            _ => self.mouse(name).or_else(|| self.of_camera(name))?.into_iter().map(f64::from).collect(),
        })
    }

    fn mouse(&self, name: &str) -> Option<Vec<f32>> {
        let mouse = self.view.mouse;
        let signed = |place: f32, is_positive: bool| if is_positive { place } else { 0.0 - place };
        let press =
            [signed(mouse.pressed_at[0], mouse.is_down), signed(mouse.pressed_at[1], mouse.is_new_press)];
        matches!(name, "u_mouse" | "iMouse").then(|| [mouse.position, press].concat())
    }

    fn of_camera(&self, name: &str) -> Option<Vec<f32>> {
        let Camera { orbit, view, projection } = self.camera;
        let matrix = |matrix: Mat4| matrix.to_cols_array().into();
        let point = |point: Vec3| point.to_array().into();
        Some(match name {
            "u_modelMatrix" => matrix(Mat4::IDENTITY),
            "u_viewMatrix" | "gl_ModelViewMatrix" => matrix(view),
            "u_inverseViewMatrix" => matrix(view.inverse()),
            "u_projectionMatrix" | "gl_ProjectionMatrix" => matrix(projection),
            "u_inverseProjectionMatrix" => matrix(projection.inverse()),
            "u_modelViewProjectionMatrix" | "gl_ModelViewProjectionMatrix" => matrix(projection * view),
            "u_normalMatrix" | "gl_NormalMatrix" => Mat3::from_mat4(view).to_cols_array().into(),
            "u_camera" => point(orbit.camera_to_world().translation.into()),
            "u_cameraTarget" => point(orbit.target),
            "u_cameraDistance" => vec![orbit.distance],
            "u_cameraNearClip" => vec![NEAR],
            "u_cameraFarClip" => vec![FAR],
            "u_cameraFov" => vec![FIELD_OF_VIEW],
            "u_area" => vec![self.area],
            _ => return None,
        })
    }
}
