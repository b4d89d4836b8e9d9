//! The real window, on an X server that keeps its screen in a file.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use super::{GREEN, RED, painting, wait_for};
use crate::support::{Folder, Outcome, devices, has_program};

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A pixel inside the picture. The file is an XWD image, whose header is of big-endian words.
fn screen_color(folder: &Folder) -> [u8; 4] {
    let bytes = std::fs::read(folder.path("Xvfb_screen0")).unwrap();
    let word = |number: usize| u32::from_be_bytes(bytes.as_chunks().0[number]) as usize;
    let (header_bytes, row_bytes, palette_colors) = (word(0), word(12), word(19));
    let pixel = &bytes[header_bytes + 12 * palette_colors + 200 * row_bytes + 4 * 400..];
    [pixel[2], pixel[1], pixel[0], 255]
}

#[test]
fn the_window_follows_a_file_as_it_is_edited_broken_and_mended() {
    if !has_program("Xvfb") || !devices().contains(&"gpu") {
        return;
    }
    let folder = Folder::with(&[("a.frag", &painting("1, 0, 0"))]);
    let mut server = Command::new("Xvfb");
    server.args(["-displayfd", "1", "-screen", "0", "800x600x24", "-fbdir"]).arg(folder.path(""));
    let mut server = Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let display = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let mut view = folder.command(&["view", "a.frag", "--device", "cpu", "--size", "64x64"]);
    view.env("DISPLAY", format!(":{display}")).env_remove("WAYLAND_DISPLAY");
    let _viewer = Running(view.stderr(std::fs::File::create(folder.path("log")).unwrap()).spawn().unwrap());

    wait_for("the first picture", || screen_color(&folder) == RED);
    folder.write("a.frag", painting("0, 1, 0"));
    wait_for("the edit", || screen_color(&folder) == GREEN);
    folder.write("a.frag", painting("1, 0, nothing"));
    wait_for("the error", || folder.read("log").contains("a.frag:2:"));
    assert_eq!(screen_color(&folder), GREEN);
    folder.write("a.frag", painting("1, 0, 0"));
    wait_for("the mended picture", || screen_color(&folder) == RED);
}

#[test]
fn with_no_display_it_points_to_render() {
    let folder = Folder::with(&[("a.frag", &painting("1, 0, 0"))]);
    let view = |input| {
        Outcome::of(folder.command(&["view", input]).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"))
    };
    view("a.frag").failed_with(&["no display", "shadeloom render a.frag"]);
    view("b.frag").failed_with(&["cannot read", "b.frag"]);
}
