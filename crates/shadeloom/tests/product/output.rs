//! What `render` writes, and what it leaves alone.

use std::io::{BufReader, Read};
use std::process::Stdio;

use image::AnimationDecoder;
use image::codecs::{gif::GifDecoder, png::PngDecoder};

use crate::support::{Folder, Outcome, binary, has_program};

/// Red is a tenth of the time; green tells top from bottom.
const CLOCK: &str = "shader_type canvas_item;
uniform float blue = 0.0;
void fragment() { COLOR = vec4(TIME / 10.0, step(0.5, UV.y), blue, 1.0); }
";

fn clock() -> Folder {
    Folder::with(&[("clock.gdshader", CLOCK)])
}

fn render(folder: &Folder, words: &str) -> Outcome {
    folder
        .run(&format!("render clock.gdshader --device cpu --size 8x6 {words}").split(' ').collect::<Vec<_>>())
}

fn files(folder: &Folder) -> Vec<String> {
    let mut names: Vec<_> = folder
        .path("")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn raw_frames_come_top_row_first_at_their_times() {
    let frames = render(&clock(), "-o - --frames 3 --fps 0.5 --time 2").succeeded().stdout;
    let corners: Vec<_> =
        frames.chunks(8 * 6 * 4).map(|frame| [&frame[..4], &frame[frame.len() - 4..]].concat()).collect();
    assert_eq!(corners, [51, 102, 153].map(|red| [red, 0, 0, 255, red, 255, 0, 255]));
}

#[test]
fn a_png_of_many_bands_holds_the_raw_pixels_on_any_thread_count() {
    // Noise at the top does not compress, and the rest does.
    let shader = "void mainImage(out vec4 color, vec2 p) {
        uint h = uint(p.x) * 374761393u + uint(p.y) * 668265263u;
        h = (h ^ h >> 13) * 1274126177u;
        color = p.y > 200.0 ? vec4(uvec4(h) >> uvec4(8, 16, 24, 0) & 255u) / 255.0 : vec4(sin(p / 9.0), 0.5, 1.0);
    }";
    let folder = Folder::with(&[("a.frag", shader)]);
    for size in ["777x401", "1x1", "1x300", "16384x9"] {
        let render = |output, threads| {
            let words =
                ["render", "a.frag", "--device", "cpu", "--size", size, "--threads", threads, "-o", output];
            folder.run(&words).succeeded().stdout
        };
        let [raw, ..] = [render("-", "2"), render("one.png", "1"), render("three.png", "3")];
        let [one, three] = ["one.png", "three.png"].map(|name| std::fs::read(folder.path(name)).unwrap());
        assert!(
            one == three && image::load_from_memory(&one).unwrap().into_rgba8().into_raw() == raw,
            "{size}"
        );
    }
}

#[test]
fn gif_and_apng_hold_every_frame_and_its_delay() {
    let folder = clock();
    let open = |name: &str| BufReader::new(std::fs::File::open(folder.path(name)).unwrap());
    render(&folder, "-o a.gif --frames 3 --fps 0.5").succeeded();
    render(&folder, "-o a.apng --frames 3 --fps 0.5").succeeded();
    let gif = GifDecoder::new(open("a.gif")).unwrap().into_frames();
    let apng = PngDecoder::new(open("a.apng")).unwrap().apng().unwrap().into_frames();
    for frames in [gif, apng] {
        let found: Vec<_> = frames
            .map(Result::unwrap)
            .map(|frame| (frame.buffer()[(0, 0)][0], std::time::Duration::from(frame.delay()).as_millis()))
            .collect();
        assert_eq!(found, [(0, 2000), (51, 2000), (102, 2000)]);
    }
}

#[test]
fn a_sheet_has_its_frames_in_rows() {
    let folder = clock();
    render(&folder, "-o a.sheet.png --frames 5 --fps 0.5").succeeded();
    let sheet = folder.picture("a.sheet.png");
    assert_eq!(sheet.dimensions(), (24, 12));
    assert_eq!(
        [(8, 0), (0, 6), (8, 11), (16, 6)].map(|at| sheet[at].0),
        [[51, 0, 0, 255], [153, 0, 0, 255], [204, 255, 0, 255], [0; 4]]
    );
}

#[test]
fn exr_is_linear_and_passes_one() {
    let folder = Folder::with(&[("a.frag", "void main() { gl_FragColor = vec4(0.5, 2.0, 0.0, 1.0); }")]);
    folder
        .run(&["render", "a.frag", "--device", "cpu", "--size", "4", "-o", "a_##.exr", "--frames", "2"])
        .succeeded();
    let [r, g, ..] = image::open(folder.path("a_01.exr")).unwrap().into_rgba32f()[(1, 1)].0;
    assert!((r - 0.214_04).abs() < 1e-4 && (g - 4.953_8).abs() < 1e-3, "{r} {g}");
}

#[test]
fn frames_split_between_processes_equal_those_of_one() {
    let (whole, split) = (clock(), clock());
    render(&whole, "-o f%03d.png --frames 6 --fps 3 --time 1").succeeded();
    if has_program("parallel") {
        let job = "render clock.gdshader --device cpu --size 8x6 -o f%03d.png --frames 2 --fps 3 --time 1 --first-frame {} ::: 0 2 4";
        let mut parallel = std::process::Command::new("parallel");
        Outcome::of(parallel.args(["--quote", &binary()]).args(job.split(' ')).current_dir(split.path("")))
            .succeeded();
    } else {
        ["0", "2", "4"].into_iter().for_each(|first| {
            _ = render(&split, &format!("-o f%03d.png --frames 2 --fps 3 --time 1 --first-frame {first}"))
                .succeeded()
        });
    }
    assert_eq!(files(&whole).len(), 7);
    assert_eq!(files(&whole), files(&split));
    for name in files(&whole) {
        assert_eq!(
            std::fs::read(whole.path(&name)).unwrap(),
            std::fs::read(split.path(&name)).unwrap(),
            "{name}"
        );
    }
}

#[test]
fn videos_play_back_the_frames() {
    if !has_program("ffmpeg") {
        return;
    }
    let folder = clock();
    for name in ["a:b.mp4", "a.webm"] {
        folder
            .run(&[
                "render",
                "clock.gdshader",
                "--device",
                "cpu",
                "--size",
                "33x32",
                "--frames",
                "3",
                "--fps",
                "0.5",
                "-o",
                name,
            ])
            .succeeded();
        let mut ffmpeg = std::process::Command::new("ffmpeg");
        ffmpeg.arg("-i").arg(folder.path(name)).args(["-f", "rawvideo", "-pix_fmt", "rgba", "-"]);
        let reds: Vec<_> =
            Outcome::of(&mut ffmpeg).succeeded().stdout.chunks(34 * 32 * 4).map(|frame| frame[0]).collect();
        assert!(
            reds.len() == 3 && reds.iter().zip([0, 51, 102]).all(|(red, wanted)| red.abs_diff(wanted) <= 3),
            "{name}: {reds:?}"
        );
    }
}

#[test]
fn a_missing_ffmpeg_is_named() {
    let folder = clock();
    Outcome::of(
        folder.command(&["render", "clock.gdshader", "--device", "cpu", "-o", "a.mp4"]).env("PATH", ""),
    )
    .failed_with(&["need ffmpeg"]);
    assert_eq!(files(&folder), ["clock.gdshader"]);
}

#[test]
fn supersampling_averages_in_linear_light() {
    let folder = Folder::with(&[(
        "a.frag",
        "void main() { gl_FragColor = vec4(vec3(step(0.5, fract(gl_FragCoord.x))), 1.0); }",
    )]);
    let picture = folder.render(&["a.frag", "--size", "4x3", "--supersample", "2"]);
    assert_eq!((picture.dimensions(), picture[(1, 1)].0), ((4, 3), [188, 188, 188, 255]));
}

#[test]
fn a_fault_gives_one_message_and_keeps_the_old_output() {
    let folder = clock();
    folder
        .write("broken.gdshader", "shader_type canvas_item;\nvoid fragment() {\n\tCOLOR = vec4(1.0) +;\n}\n");
    folder.write("endless.frag", "void main() {\nfloat v = 0.0;\nwhile (gl_FragCoord.x > -1.0) v = fract(v + 0.3);\ngl_FragColor = vec4(v); }");
    let faults: [(&[&str], &[&str]); 5] = [
        (&["broken.gdshader"], &["broken.gdshader:3:20", "COLOR = vec4(1.0) +;"]),
        (&["absent.gdshader"], &["cannot read absent.gdshader"]),
        (&["clock.gdshader", "--set", "bleu=1"], &["no parameter named `bleu`", "did you mean `blue`"]),
        (&["clock.gdshader", "--set", "blue=1,2"], &["`blue` takes a number"]),
        (&["endless.frag"], &["endless.frag:3:", "does not end"]),
    ];
    for output in ["old.png", "old.gif"] {
        folder.write(output, "precious");
        for (arguments, words) in faults {
            let outcome = folder
                .run(&[&["render", "--device", "cpu", "--size", "4", "-o", output], arguments].concat())
                .failed_with(words);
            assert_eq!(outcome.stderr.matches("error[").count(), 1, "{}", outcome.stderr);
            assert_eq!(folder.read(output), "precious");
        }
    }
    assert!(files(&folder).iter().all(|name| !name.starts_with('.')));
}

#[test]
fn an_unwritable_output_is_named() {
    let folder = clock();
    render(&folder, "-o no/such/folder.png").failed_with(&["cannot write no/such/folder.png"]);
    render(&folder, "-o a.xyz").failed_with(&["names no known format"]);
    let locked = folder.write("locked.png", "precious");
    let mut permissions = locked.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&locked, permissions).unwrap();
    render(&folder, "-o locked.png").failed_with(&["read-only"]);
    assert_eq!(folder.read("locked.png"), "precious");
}

#[test]
fn inputs_and_other_peoples_pictures_are_never_overwritten() {
    let folder = clock();
    image::RgbaImage::new(2, 2).save(folder.path("clock.png")).unwrap();
    render(&folder, "clock.png -o ./clock.png").failed_with(&["one of the inputs"]);
    render(&folder, "--time 1").failed_with(&["shadeloom did not make it"]);
    assert_eq!(folder.picture("clock.png").dimensions(), (2, 2));
    render(&folder, "-o clock.png").succeeded();
    render(&folder, "--time 2").succeeded();
    assert_eq!(folder.picture("clock.png")[(0, 0)][0], 51);
}

#[test]
fn wrong_usage_is_exit_2() {
    for words in ["--size 0x4", "--frames 0", "--fps 0", "--time nan", "--set blue", "--no-such-option"] {
        assert_eq!(render(&clock(), words).status, Some(2), "{words}");
    }
}

#[test]
fn a_closed_pipe_ends_the_run() {
    let folder = clock();
    let mut command =
        folder.command(&["render", "clock.gdshader", "--device", "cpu", "--frames", "1000000", "-o", "-"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 16]).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&ended.stderr).contains("cannot write standard output"));
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_file() {
    let folder = clock();
    let mut child = folder
        .command(&["render", "clock.gdshader", "--device", "cpu", "--frames", "1000000", "-o", "a.apng"])
        .spawn()
        .unwrap();
    while files(&folder).len() == 1 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Outcome::of(std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]))
        .succeeded();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(files(&folder), ["clock.gdshader"]);
}

/// A limit on file size fails a write part way, as a full disk does.
#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_old_file() {
    let folder = Folder::with(&[(
        "a.frag",
        "void main() { gl_FragColor = vec4(fract(sin(gl_FragCoord.xyx * gl_FragCoord.yxx) * 999.0), 1.0); }",
    )]);
    for output in ["a.png", "a.gif", "a.apng", "a.sheet.png"] {
        folder.write(output, "precious");
        let script = format!(
            "trap '' XFSZ; ulimit -f 2; exec \"$0\" render a.frag --device cpu --size 64 -o {output}"
        );
        let mut shell = std::process::Command::new("sh");
        Outcome::of(shell.args(["-c", &script, &binary()]).current_dir(folder.path("")))
            .failed_with(&["cannot write"]);
        assert_eq!(folder.read(output), "precious");
    }
    assert_eq!(files(&folder).len(), 5);
}

#[test]
fn completions_and_manual_pages_cover_the_commands() {
    let folder = Folder::new();
    assert!(folder.run(&["completions", "bash"]).succeeded().text().contains("--first-frame"));
    folder.run(&["man", "-o", "man"]).succeeded();
    assert!(folder.read("man/shadeloom-bake.1").contains("morph targets"));
}

#[cfg(unix)]
#[test]
fn a_link_cannot_put_another_file_in_a_message() {
    let scene = "[gd_scene format=3]\n[ext_resource type=\"PackedScene\" path=\"b.tscn\" id=\"1\"]\n[node name=\"A\" instance=ExtResource(\"1\")]\n";
    let folder = Folder::with(&[
        (".env", "TOKEN=hunter2"),
        ("a.tscn", scene),
        ("real.glsl", "void main() { gl_FragColor = vec4(1.0); }"),
    ]);
    for (link, target) in [("b.tscn", ".env"), ("b.gdshader", ".env"), ("fine.frag", "real.glsl")] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    for line in [["render", "a.tscn"], ["render", "b.gdshader"], ["check", "b.gdshader"]] {
        let outcome = folder.run(&line).failed_with(&[]);
        let printed = format!("{}{}", outcome.text(), outcome.stderr);
        assert!(
            printed.contains("a link to a file of another kind") && !printed.contains("hunter2"),
            "{printed}"
        );
    }
    assert_eq!(folder.render(&["fine.frag", "--size", "2"])[(0, 0)].0, [255; 4]);
}
