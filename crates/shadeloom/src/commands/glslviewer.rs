//! glslViewer's command line, translated to ours.

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser};
use shadeloom_source::{Diagnostic, Error, Result};

use super::{Cli, values};
use crate::engine::ending;

/// Run a glslViewer command line as it is
#[derive(Args, Clone, Debug)]
#[command(
    disable_help_flag = true,
    after_help = "\
Options: -w N, -h N, -s N, -DNAME, -IFOLDER, -NAME IMAGE, -vFlip, --headless, -e COMMAND, -E COMMAND, and our --device.
Commands: screenshot,FILE  sequence,FROM,TO[,FPS]  frames,A,B[,FPS]  record,FILE,FROM,TO[,FPS]
          define,KEY[,VALUE]  wait,SECONDS  mouse,X,Y  plane  sphere  UNIFORM,VALUE...
With no command that saves a picture, the viewer opens.

Examples:
  shadeloom glslviewer a.frag --headless -w 800 -h 600 -E screenshot,a.png
  shadeloom glslviewer a.frag photo.jpg --headless -e u_amount,0.5 -E record,a.mp4,0,5"
)]
pub struct GlslViewer {
    /// Files, options and commands, as glslViewer takes them
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

const RECORDING_FPS: f64 = 24.0;
/// These only concern the window or the console.
const IGNORED_FLAGS: [&str; 12] = [
    "f",
    "fullscreen",
    "l",
    "life-coding",
    "ss",
    "screensaver",
    "undecorated",
    "nocursor",
    "noncurses",
    "fullFps",
    "verbose",
    "v",
];
const IGNORED_OPTIONS: [&str; 7] = ["x", "y", "d", "display", "mouse", "major", "minor"];
const IGNORED_COMMANDS: [&str; 9] =
    ["", "update", "reload", "cursor", "fps", "fullFps", "vsync", "error_screen", "max_mem_in_queue"];
/// What glslViewer can draw besides the shader. We never do.
const OVERLAYS: [&str; 10] =
    ["floor", "debug", "axis", "grid", "bboxes", "plot", "sky", "cubemap", "textures", "buffers"];
const UNSUPPORTED_OPTIONS: [&str; 11] =
    ["c", "C", "sh", "video", "a", "audio", "p", "port", "quilt", "quilt_tile", "lenticular"];

/// What has been asked for so far.
#[derive(Default)]
struct Translation {
    shader: Option<String>,
    files: Vec<String>,
    images: usize,
    /// Our options by name. A later one replaces an earlier, but for `set`, `define` and `include`.
    options: Vec<(&'static str, String)>,
    size: [Option<String>; 2],
    is_headless: bool,
    /// Otherwise more commands may come on standard input.
    exits: bool,
    leaves_images_unflipped: bool,
    commands: Vec<String>,
    seconds: f64,
}

impl GlslViewer {
    pub fn run(self) -> Result<ExitCode> {
        if self.words.iter().any(|word| word == "--help" || word == "-help") {
            _ = Cli::command().find_subcommand_mut("glslviewer").map(clap::Command::print_help);
            return Ok(ExitCode::SUCCESS);
        }
        let mut translation = Translation::default();
        let mut words = self.words.iter();
        while let Some(word) = words.next() {
            translation.argument(word, || {
                words.next().cloned().unwrap_or_else(|| misuse(&format!("{word} needs a value")))
            })?;
        }
        let commands = std::mem::take(&mut translation.commands);
        let is_piped = translation.is_headless && !translation.exits && !std::io::stdin().is_terminal();
        let piped =
            is_piped.then(|| std::io::stdin().lines().map_while(std::io::Result::ok)).into_iter().flatten();
        let mut last_render = None;
        for command in commands
            .into_iter()
            .chain(piped)
            .take_while(|command| !matches!(command.trim(), "exit" | "quit" | "q"))
        {
            if let Some(output) = translation.command(&command.trim().split(',').collect::<Vec<_>>())? {
                last_render = Some(translation.run("render", &output)?);
            }
        }
        match (last_render, translation.is_headless) {
            (Some(status), _) => Ok(status),
            (_, true) => {
                misuse("--headless needs a command that saves something, such as -E screenshot,a.png")
            }
            _ => translation.run("view", &[]),
        }
    }
}

fn misuse(message: &str) -> ! {
    Cli::command().error(clap::error::ErrorKind::InvalidValue, message).exit()
}

fn unsupported(what: &str) -> Error {
    Diagnostic::error("unsupported", format!("glslViewer's {what} is not supported")).into()
}

fn number(text: &str) -> f64 {
    values::finite(text).unwrap_or_else(|_| misuse(&format!("`{text}` is not a number")))
}

impl Translation {
    fn option(&mut self, name: &'static str, value: impl ToString) {
        self.options.retain(|&(known, _)| known != name || matches!(name, "set" | "define" | "include"));
        self.options.push((name, value.to_string()));
    }

    /// glslViewer's macros are empty unless a value follows a comma.
    fn define(&mut self, text: &str) {
        let (name, body) = text.split_once([',', '=']).unwrap_or((text, ""));
        self.option("define", format!("{name}={body}"));
    }

    fn argument(&mut self, word: &str, mut value: impl FnMut() -> String) -> Result<()> {
        if !word.starts_with('-') {
            self.file(word);
            return Ok(());
        }
        match word.trim_start_matches('-') {
            "w" | "width" => self.size[0] = Some(value()),
            "h" | "height" => self.size[1] = Some(value()),
            "s" | "size" => self.size.fill(Some(value())),
            "headless" => self.is_headless = true,
            "vFlip" => self.leaves_images_unflipped = true,
            "e" | "E" => self.commands.push(value()),
            "D" | "define" => self.define(&value()),
            "I" | "include" => self.option("include", value()),
            "r" | "fps" => self.option("fps", value()),
            "device" => self.option("device", value()),
            "fxaa" | "msaa" => self.option("supersample", 2),
            "nofloor" => self.option("skip-unsupported", ""),
            name if IGNORED_FLAGS.contains(&name) => {}
            name if IGNORED_OPTIONS.contains(&name) => _ = value(),
            name if UNSUPPORTED_OPTIONS.contains(&name) => {
                return Err(unsupported(&format!("option {word}")));
            }
            _ if word.starts_with("-D") => self.define(&word[2..]),
            _ if word.starts_with("-I") => self.option("include", &word[2..]),
            sampler => {
                self.option("set", format!("{sampler}={}", value()));
                self.apply_flip(sampler);
            }
        }
        self.exits |= word == "-E";
        Ok(())
    }

    fn file(&mut self, file: &str) {
        match ending(Path::new(file)).as_str() {
            "frag" | "fs" | "glsl" if self.shader.is_none() => return self.shader = Some(file.to_owned()),
            "vert" | "vs" | "obj" | "ply" | "stl" | "glb" | "gltf" => {}
            _ => {
                self.apply_flip(&format!("u_tex{}", self.images));
                self.images += 1;
            }
        }
        self.files.push(file.to_owned());
    }

    fn apply_flip(&mut self, sampler: &str) {
        if self.leaves_images_unflipped {
            self.option("set", format!("{sampler}.flip=false"));
        }
    }

    /// Obeys a command. For one that saves pictures, gives the options of that render.
    fn command(&mut self, parts: &[&str]) -> Result<Option<Vec<(&'static str, String)>>> {
        match *parts {
            ["screenshot", file] => {
                let time = self.seconds.to_string();
                return Ok(Some(vec![
                    ("output", file.into()),
                    ("literal-output", String::new()),
                    ("time", time),
                ]));
            }
            ["sequence" | "secs", from, to, ref fps @ ..] => {
                return Ok(Some(recording("%05d.png", [from, to], fps, false)));
            }
            ["frames", from, to, ref fps @ ..] => {
                return Ok(Some(recording("%05d.png", [from, to], fps, true)));
            }
            ["record", file, to] => return Ok(Some(recording(file, ["0", to], &[], false))),
            ["record", file, from, to, ref fps @ ..] => {
                return Ok(Some(recording(file, [from, to], fps, false)));
            }
            ["screenshot" | "sequence" | "secs" | "frames" | "record", ..] => {
                misuse(&format!("the command `{}` has the wrong number of parts", parts.join(",")))
            }
            ["define", ref definition @ ..] => self.define(&definition.join(",")),
            ["undefine", name] => self
                .options
                .retain(|(option, value)| *option != "define" || value.split('=').next() != Some(name)),
            ["wait", seconds] => self.seconds += number(seconds),
            ["u_time", seconds] => self.seconds = number(seconds),
            ["mouse" | "u_mouse", x, y] => self.option("mouse", format!("{x},{y}")),
            ["sphere", ..] => self.option("mesh", "sphere"),
            // glslViewer's plane faces the camera.
            ["plane", ref cells @ ..] => {
                self.option("mesh", "quad");
                self.option("subdivide", cells.first().map_or(511.0, |cells| (number(cells) - 1.0).max(0.0)));
            }
            ["floor", "off"] => self.option("skip-unsupported", ""),
            [name, "off"] if OVERLAYS.contains(&name) => {}
            [name, "on" | "toggle"] if OVERLAYS.contains(&name) => {
                return Err(unsupported(&format!("command `{}`", parts.join(","))));
            }
            [name, ..] if IGNORED_COMMANDS.contains(&name) => {}
            [name, ref numbers @ ..] => self.option("set", format!("{name}={}", numbers.join(","))),
            [] => {}
        }
        Ok(None)
    }

    fn run(&self, command: &str, more: &[(&'static str, String)]) -> Result<ExitCode> {
        let [width, height] = self.size.each_ref().map(|side| side.as_deref().unwrap_or("512"));
        let usual = [("size", format!("{width}x{height}")), ("define", "GLSLVIEWER".into())];
        let own = self.options.iter().filter(|(name, _)| more.iter().all(|(other, _)| other != name));
        let options = usual.iter().chain(own).chain(more);
        let options =
            options.map(
                |(name, value)| {
                    if value.is_empty() { format!("--{name}") } else { format!("--{name}={value}") }
                },
            );
        let mut files: Vec<_> = self.shader.iter().chain(&self.files).cloned().collect();
        // With no fragment shader, the vertex shader is the input.
        files.sort_by_key(|file| {
            self.shader.is_none() && !matches!(ending(Path::new(file)).as_str(), "vert" | "vs")
        });
        Cli::parse_from(["shadeloom", command].map(String::from).into_iter().chain(options).chain(files))
            .command
            .run()
    }
}

/// The range is in seconds, or else in frames. Its end is left out, and an empty one starts at 0 instead.
fn recording(file: &str, range: [&str; 2], fps: &[&str], is_in_frames: bool) -> Vec<(&'static str, String)> {
    let fps = fps.first().map_or(RECORDING_FPS, |fps| number(fps));
    let [from, to] = range.map(|end| if is_in_frames { number(end) / fps } else { number(end) });
    let from = if from < to { from } else { 0.0 };
    let frames = ((to - from) * fps - 1e-6).ceil().max(1.0);
    vec![
        ("output", file.into()),
        ("time", from.to_string()),
        ("fps", fps.to_string()),
        ("frames", frames.to_string()),
    ]
}
