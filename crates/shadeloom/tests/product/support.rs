use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use image::RgbaImage;

/// A path from the repository's root, such as `cases/glsl/grid.frag`.
pub fn repository(path: &str) -> String {
    format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The program under test. `SHADELOOM_BINARY` names another build of it.
pub fn binary() -> String {
    std::env::var("SHADELOOM_BINARY").unwrap_or(env!("CARGO_BIN_EXE_shadeloom").into())
}

/// An empty folder to write inputs in and to run commands from.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self::new();
        files.iter().for_each(|(name, text)| _ = folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn picture(&self, name: &str) -> RgbaImage {
        open(&self.path(name))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command.args(arguments).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// The picture of `shadeloom render ARGUMENTS`, on the CPU unless they name a device.
    pub fn render(&self, arguments: &[&str]) -> RgbaImage {
        let device: &[&str] = if arguments.contains(&"--device") { &[] } else { &["--device", "cpu"] };
        self.run(&[&["render", "-o", "rendered.png"], device, arguments].concat()).succeeded();
        self.picture("rendered.png")
    }
}

pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code(),
            stdout: output.stdout,
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.stdout).unwrap()
    }

    pub fn json_lines(&self) -> Vec<serde_json::Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    /// Exit status 1, with each of `words` on standard error.
    #[track_caller]
    pub fn failed_with(self, words: &[&str]) -> Self {
        assert_eq!(self.status, Some(1), "{}", self.stderr);
        for word in words {
            assert!(self.stderr.contains(word), "`{word}` is not in:\n{}", self.stderr);
        }
        self
    }
}

pub fn open(path: &Path) -> RgbaImage {
    image::open(path).unwrap_or_else(|cause| panic!("{}: {cause}", path.display())).into_rgba8()
}

/// Whether tests that need `tool` can run. If not, says so, or fails where `variable` is set.
pub fn is_available(tool: &str, is_present: bool, variable: &str) -> bool {
    if !is_present {
        assert!(std::env::var_os(variable).is_none(), "{variable} is set, but there is no {tool}");
        #[expect(clippy::explicit_write, reason = "the test runner would hide `eprintln!`")]
        writeln!(std::io::stderr(), "note: there is no {tool} here, so the tests that need it are left out")
            .unwrap();
    }
    is_present
}

/// Whether a program is installed. `SHADELOOM_REQUIRE_TOOLS` makes its absence a failure.
pub fn has_program(name: &str) -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let is_present = std::env::split_paths(&folders).any(|folder| folder.join(name).is_file());
    is_available(name, is_present, "SHADELOOM_REQUIRE_TOOLS")
}

/// `cpu`, and `gpu` where there is an adapter. `SHADELOOM_REQUIRE_GPU` makes its absence a failure.
pub fn devices() -> &'static [&'static str] {
    static HAS_GPU: OnceLock<bool> = OnceLock::new();
    let has_gpu = HAS_GPU.get_or_init(|| {
        let folder = Folder::with(&[("a.frag", "void main() { gl_FragColor = vec4(1.0); }")]);
        let outcome = folder.run(&["render", "a.frag", "--size", "2x2", "--device", "gpu"]);
        is_available("GPU adapter", !outcome.stderr.contains("no-device"), "SHADELOOM_REQUIRE_GPU")
    });
    if *has_gpu { &["cpu", "gpu"] } else { &["cpu"] }
}

/// At most `mean` levels off on average, and at most `share` of the pixels off by over `levels`.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    pub mean: f64,
    pub levels: u8,
    pub share: f64,
}

impl Tolerance {
    pub const GLSL: Self = Self { mean: 0.5, levels: 4, share: 0.005 };
    pub const GODOT: Self = Self { mean: 1.0, levels: 4, share: 0.01 };
    /// For shadows, sky light, glow and the like, which depend on the driver.
    pub const FILTERED: Self = Self { mean: 2.5, levels: 16, share: 0.015 };

    /// Compares red, green and blue.
    #[track_caller]
    pub fn assert_close(self, what: &str, ours: &RgbaImage, reference: &RgbaImage) {
        assert_eq!(ours.dimensions(), reference.dimensions(), "{what}");
        let (mut sum, mut far) = (0, 0);
        for (a, b) in ours.pixels().zip(reference.pixels()) {
            let errors = [0, 1, 2].map(|channel| a[channel].abs_diff(b[channel]));
            sum += errors.iter().map(|&error| u64::from(error)).sum::<u64>();
            far += u64::from(errors.iter().any(|&error| error > self.levels));
        }
        let pixels = f64::from(ours.width() * ours.height());
        let (mean, share) = (sum as f64 / (3.0 * pixels), far as f64 / pixels);
        assert!(
            mean <= self.mean && share <= self.share,
            "{what}: mean error {mean:.2}, share {share:.4}; allowed {self:?}"
        );
    }
}
