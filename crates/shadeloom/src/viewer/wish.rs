//! What the user wants to see, and the `render` command that draws the same.

use std::fmt::Display;

use clap::ValueEnum;
use shadeloom_scene::{MeshChoice, Mouse, Orbit, Parameter, Setting, View};

use super::ViewCommand;
use crate::commands::arguments::{LookArguments, SceneArguments, ViewArguments};
use crate::commands::values::Camera;
use crate::{Device, Normals};

#[derive(Clone, Debug, PartialEq)]
pub struct Wish {
    pub scene: SceneArguments,
    pub view: ViewArguments,
    pub look: LookArguments,
    pub device: Device,
    /// The pixels that the window has for a picture with no size of its own.
    pub room: [u32; 2],
    /// Once the pointer has been used, it replaces `--mouse`.
    pub mouse: Option<Mouse>,
    /// Counts jumps in time. Between them, a feedback shader goes on one frame at a time.
    pub jumps: u64,
}

impl Wish {
    pub fn of(command: &ViewCommand) -> Self {
        let ViewCommand { scene, view, look, device, .. } = command.clone();
        Self { scene, view, look, device: device.device, room: [1, 1], mouse: None, jumps: 0 }
    }

    /// What the user has set it to, if that still fits.
    pub fn setting(&self, parameter: &Parameter) -> Option<Setting> {
        let (_, text) = self.scene.set.iter().rfind(|(name, _)| *name == parameter.name)?;
        parameter.parse(text).ok()
    }

    pub fn set(&mut self, name: &str, value: &Setting) {
        self.unset(name);
        self.scene.set.push((name.to_owned(), value.to_string()));
    }

    pub fn unset(&mut self, name: &str) {
        self.scene.set.retain(|(known, _)| known != name);
    }

    pub fn set_orbit(&mut self, Orbit { yaw, pitch, distance, target }: Orbit) {
        self.scene.camera =
            Some(Camera::Orbit { yaw, pitch, distance: Some(distance), target: Some(target) });
    }

    /// For a shell. `drawn` settles what the wish leaves open.
    pub fn command(&self, drawn: &View, parameters: &[Parameter]) -> String {
        let mut line = CommandLine(vec!["shadeloom".into(), "render".into()]);
        let mut scene = self.scene.clone();
        let fits = |name: &str| parameters.iter().any(|it| it.name == name && self.setting(it).is_some());
        scene.set.retain(|(name, _)| fits(name));
        line.scene(&scene);
        line.view(&self.view, drawn);
        let LookArguments { wireframe, normals, show } = &self.look;
        line.switch("wireframe", *wireframe);
        line.option("normals", (*normals != Normals::default()).then(|| spelling(normals)));
        line.option("show", show.as_ref());
        line.option("device", (self.device != Device::default()).then(|| spelling(&self.device)));
        line.0.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
    }
}

struct CommandLine(Vec<String>);

impl CommandLine {
    fn switch(&mut self, name: &str, is_on: bool) {
        self.0.extend(is_on.then(|| format!("--{name}")));
    }

    /// Once for each value.
    fn option(&mut self, name: &str, values: impl IntoIterator<Item = impl Display>) {
        for value in values.into_iter().map(|value| value.to_string()) {
            if value.starts_with('-') {
                self.0.push(format!("--{name}={value}"));
            } else {
                self.0.extend([format!("--{name}"), value]);
            }
        }
    }

    fn scene(&mut self, scene: &SceneArguments) {
        let SceneArguments {
            input,
            files,
            set,
            mesh,
            subdivide,
            camera,
            node,
            transparent,
            skip_unsupported,
            no_sun,
            no_environment,
            include_folders,
            defines,
        } = scene;
        for path in [input].into_iter().chain(files).map(|path| path.display().to_string()) {
            self.0.push(if path.starts_with('-') { format!("./{path}") } else { path });
        }
        let assignment = |(name, value): &(String, String)| format!("{name}={value}");
        self.option("set", set.iter().map(assignment));
        self.option("mesh", mesh.as_ref().map(mesh_text));
        self.option("subdivide", subdivide);
        self.option("camera", camera.as_ref().map(camera_text));
        self.option("node", node);
        self.switch("transparent", *transparent);
        self.switch("skip-unsupported", *skip_unsupported);
        self.switch("no-sun", *no_sun);
        self.switch("no-environment", *no_environment);
        self.option("include", include_folders.iter().map(|folder| folder.display()));
        self.option("define", defines.iter().map(assignment));
    }

    fn view(&mut self, asked: &ViewArguments, drawn: &View) {
        let ViewArguments { size: _, time: _, mouse: _, fps, supersample, date } = asked;
        let [width, height] = drawn.size.map(|side| side / drawn.supersample);
        self.option("size", [format!("{width}x{height}")]);
        self.option("time", Some(drawn.time).filter(|&time| time != 0.0));
        self.option("fps", fps);
        self.option("supersample", supersample);
        let [x, y] = drawn.mouse.position;
        self.option("mouse", (drawn.mouse != Mouse::default()).then(|| format!("{x},{y}")));
        self.option("date", date.map(date_text));
    }
}

pub fn mesh_text(mesh: &MeshChoice) -> String {
    match mesh {
        MeshChoice::Named(name) => name.clone(),
        MeshChoice::File(path) => path.display().to_string(),
    }
}

fn camera_text(camera: &Camera) -> String {
    match camera {
        Camera::Node(name) => name.clone(),
        &Camera::Orbit { yaw, pitch, distance, target } => {
            let numbers =
                [yaw, pitch].into_iter().chain(distance).chain(target.iter().flat_map(|it| it.to_array()));
            numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(",")
        }
    }
}

fn date_text(date: [f32; 4]) -> String {
    let [year, month, day, seconds] = date.map(|part| part as u32);
    format!("{year}-{month:02}-{day:02}T{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

fn spelling(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// For a POSIX shell, or for PowerShell on Windows.
fn quoted(word: &str) -> String {
    let (plain, quote) = if cfg!(windows) { ("-_./=:\\", "''") } else { ("-_./=:,@", r"'\''") };
    if !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || plain.contains(letter)) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', quote))
    }
}
