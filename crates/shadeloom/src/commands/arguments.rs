//! The options that several commands share.

use std::path::PathBuf;

use clap::{Args, value_parser};
use shadeloom_scene::{MeshChoice, Mouse, Options, View};
use shadeloom_source::{Diagnostic, Result};

use super::values::{self, Camera};
use crate::engine::ending;
use crate::{Device, Look, Normals, Session};

pub const DEFAULT_FPS: f64 = 60.0;
const DEFAULT_SIZE: [u32; 2] = [512, 512];

/// What to load.
#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct SceneArguments {
    /// A .gdshader, .tres, .tscn, .frag, .fs, .glsl or .shader file, or a Shadertoy's folder or .json export
    pub input: PathBuf,

    /// Images for TEXTURE, u_tex0..., iChannel0... or _MainTex; also a .vert file or a mesh
    #[arg(value_name = "IMAGE")]
    pub files: Vec<PathBuf>,

    /// Set a uniform: numbers (1,0.5), true, #rrggbb, an enum's label or an image file
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::assignment, help_heading = "Scene")]
    pub set: Vec<(String, String)>,

    /// The mesh to draw on: plane, sphere, torus, box, quad..., or an OBJ or glTF file
    #[arg(long, value_name = "NAME|FILE", help_heading = "Scene")]
    pub mesh: Option<MeshChoice>,

    /// How finely a built-in mesh is divided
    #[arg(long, value_name = "N", help_heading = "Scene")]
    pub subdivide: Option<u32>,

    /// A camera node's name, or YAW,PITCH[,DISTANCE[,X,Y,Z]] in degrees about a point
    #[arg(long, value_name = "NAME|ANGLES", value_parser = values::camera, allow_hyphen_values = true, help_heading = "Scene")]
    pub camera: Option<Camera>,

    /// Draw only this node of a scene, and those under it
    #[arg(long, value_name = "NAME", help_heading = "Scene")]
    pub node: Option<String>,

    /// Leave the background transparent
    #[arg(long, help_heading = "Scene")]
    pub transparent: bool,

    /// Leave out what cannot be drawn, instead of failing
    #[arg(long, help_heading = "Scene")]
    pub skip_unsupported: bool,

    /// Turn off the preview sun
    #[arg(long, help_heading = "Scene")]
    pub no_sun: bool,

    /// Turn off the preview sky and its light
    #[arg(long, help_heading = "Scene")]
    pub no_environment: bool,

    /// Look for includes in this folder too
    #[arg(short = 'I', long = "include", value_name = "FOLDER", help_heading = "Scene")]
    pub include_folders: Vec<PathBuf>,

    /// Define a macro, or turn on a Unity keyword
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", value_parser = values::definition, help_heading = "Scene")]
    pub defines: Vec<(String, String)>,
}

impl SceneArguments {
    pub fn options(&self) -> Options {
        let mut options = Options {
            mesh: self.mesh.clone(),
            subdivide: self.subdivide,
            camera: if let Some(Camera::Node(name)) = &self.camera { Some(name.clone()) } else { None },
            node: self.node.clone(),
            transparent: self.transparent,
            skip_unsupported: self.skip_unsupported,
            no_sun: self.no_sun,
            no_environment: self.no_environment,
            include_folders: self.include_folders.clone(),
            defines: self.defines.clone(),
            ..Options::default()
        };
        for file in self.files.iter().cloned() {
            match ending(&file).as_str() {
                "vert" | "vs" => options.vertex_shader = Some(file),
                "obj" | "glb" | "gltf" | "ply" | "stl" => options.mesh = Some(MeshChoice::File(file)),
                _ => options.images.push(file),
            }
        }
        options
    }

    /// Loads the input with `options`, made from [`options`](Self::options), and sets its values.
    pub fn load(&self, options: Options, look: Look) -> Result<Session> {
        let mut session = Session::load_with_look(&self.input, options, look)?;
        self.set.iter().try_for_each(|(name, value)| session.set(name, value))?;
        Ok(session)
    }
}

/// What changes the meaning of source text, for the commands that draw nothing.
#[derive(Args)]
pub struct MacroArguments {
    /// Look for includes in this folder too
    #[arg(short = 'I', long = "include", value_name = "FOLDER")]
    include_folders: Vec<PathBuf>,

    /// Define a macro, or turn on a Unity keyword
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", value_parser = values::definition)]
    defines: Vec<(String, String)>,
}

impl MacroArguments {
    pub fn options(self) -> Options {
        Options { include_folders: self.include_folders, defines: self.defines, ..Options::default() }
    }
}

/// When, and how large.
#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct ViewArguments {
    /// The picture's size [default: the input's own, else 512x512]
    #[arg(long, value_name = "WxH", value_parser = values::size, help_heading = "Picture")]
    pub size: Option<[u32; 2]>,

    /// The shader's time
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = values::finite, allow_negative_numbers = true, help_heading = "Picture")]
    pub time: f64,

    /// Frames a second, for animations and feedback shaders [default: 60; 50 for a GIF]
    #[arg(long, value_name = "F", value_parser = values::frame_rate, help_heading = "Picture")]
    pub fps: Option<f64>,

    /// Draw N times larger each way, then average
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=16), help_heading = "Picture")]
    pub supersample: Option<u32>,

    /// Hold the mouse down at this pixel, counted from the bottom left (GLSL)
    #[arg(long, value_name = "X,Y", value_parser = values::point, allow_hyphen_values = true, help_heading = "Picture")]
    pub mouse: Option<[f32; 2]>,

    /// The date at time 0 (GLSL) [default: 2000-01-01]
    #[arg(long, value_name = "YYYY-MM-DD[THH:MM:SS]", value_parser = values::date, help_heading = "Picture")]
    pub date: Option<[f32; 4]>,
}

impl ViewArguments {
    /// The view at `--time`.
    pub fn view(&self, scene: &SceneArguments, session: &Session) -> Result<View> {
        let facts = session.facts();
        let supersample = self.supersample.unwrap_or(1);
        let plain = View::new(
            self.size.or(facts.size).unwrap_or(DEFAULT_SIZE).map(|side| side.saturating_mul(supersample)),
        );
        let orbit = match (&scene.camera, facts.orbit) {
            (Some(camera), Some(own)) => camera.orbit(own),
            (Some(Camera::Orbit { .. }), None) => {
                let message =
                    format!("--camera has nothing to turn: {} is a flat picture", scene.input.display());
                return Err(Diagnostic::error("bad-option", message).into());
            }
            _ => None,
        };
        let held = |position| Mouse { position, pressed_at: position, is_down: true, is_new_press: false };
        let view = View {
            supersample,
            frame_time: self.fps.unwrap_or(DEFAULT_FPS).recip(),
            mouse: self.mouse.map(held).unwrap_or_default(),
            date: self.date.unwrap_or(plain.date),
            orbit,
            ..plain
        };
        Ok(view.at(self.time))
    }
}

/// How to show surfaces.
#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct LookArguments {
    /// Draw the edges of triangles only
    #[arg(long, help_heading = "Look")]
    pub wireframe: bool,

    /// Which normals to light with, or to paint
    #[arg(long, value_enum, default_value_t, help_heading = "Look")]
    pub normals: Normals,

    /// Paint a variable, as one line or the last assignment leaves it, and print its range
    #[arg(long, value_name = "NAME[@LINE]", conflicts_with = "normals", help_heading = "Look")]
    pub show: Option<String>,
}

impl LookArguments {
    pub fn look(&self) -> Look {
        Look { wireframe: self.wireframe, normals: self.normals, show: self.show.clone() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum TextFormat {
    /// For people
    #[default]
    #[value(name = "human")]
    Text,
    /// One object on each line
    Json,
}

/// Where to draw.
#[derive(Args, Clone, Debug, Default)]
pub struct DeviceArguments {
    /// What to draw on
    #[arg(long, value_enum, default_value_t, help_heading = "Device")]
    pub device: Device,

    /// Print where the time went
    #[arg(long, help_heading = "Device")]
    pub timings: bool,
}
