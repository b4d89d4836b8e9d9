//! `shadeloom test`.

use crate::support::Folder;

fn tinted(red: &str) -> String {
    format!(
        "shader_type canvas_item;\nuniform float green = 0.0;\nvoid fragment() {{ COLOR = vec4({red}, green, TIME / 5.0, 1.0); }}\n"
    )
}

fn project() -> Folder {
    Folder::with(&[
        ("a.gdshader", &tinted("0.2")),
        ("sub/b.glsl", "#version 330\nout vec4 c; void main() { c = vec4(0.0, 1.0, 0.0, 1.0); }"),
        ("sub/library.glsl", "float twice(float x) { return 2.0 * x; }"),
        ("sub/sparks.gdshader", "shader_type  particles;"),
        ("sub/curve.tres", "[gd_resource type=\"Curve\" format=3]\n[resource]\n"),
        (".hidden/broken.gdshader", "nonsense"),
    ])
}

#[test]
fn pictures_are_missing_then_stored_then_compared() {
    let folder = project();
    let missing = folder.run(&["test"]).failed_with(&[]);
    assert!(
        missing.text().contains("FAILED sub/b.glsl: no picture is stored")
            && missing.text().contains("0 passed, 2 failed")
    );
    assert!(folder.run(&["test", "--update"]).succeeded().text().contains("2 stored"));
    assert_eq!(folder.picture(".shadeloom/a.gdshader.png")[(0, 0)].0, [51, 0, 51, 255]);
    assert_eq!(folder.run(&["test"]).succeeded().text(), "2 passed, 0 failed\n");
    assert!(folder.read("shadeloom-report/report.html").contains("All 2 picture tests pass"));
    assert_eq!(folder.run(&["test", "sub"]).succeeded().text(), "1 passed, 0 failed\n");

    folder.write("a.gdshader", tinted("0.204"));
    assert!(
        folder
            .run(&["test"])
            .failed_with(&[])
            .text()
            .contains("FAILED a.gdshader: pixels that differ: 65536 (100.00%), by up to 1 of 255")
    );
    assert_eq!(
        folder.read("shadeloom-report/report.html").matches("src=\"data:image/png;base64,").count(),
        3
    );
    assert!(folder.read("shadeloom-report/junit.xml").contains(r#"tests="2" failures="1" errors="0""#));
    folder.write("shadeloom.toml", "tolerance = { levels = 1 }");
    folder.run(&["test"]).succeeded();
}

#[test]
fn an_update_keeps_the_picture_of_a_broken_shader() {
    let folder = project();
    folder.run(&["test", "--update"]).succeeded();
    folder.write("a.gdshader", tinted("oops"));
    folder.run(&["test", "--update"]).failed_with(&["a.gdshader:3:"]);
    assert_eq!(folder.picture(".shadeloom/a.gdshader.png")[(0, 0)][0], 51);
}

#[test]
fn settings_name_cases_and_leave_files_out() {
    let settings = "exclude = [\"sub/\"]\nsize = \"4x2\"\n# Größe\n\
        [[case]]\ninput = \"a.gdshader\"\nname = \"grün\"\nset = { green = 1 }\ntimes = [0, 2.5]\n";
    for text in [settings.to_owned(), format!("\u{feff}{}", settings.replace('\n', "\r\n"))] {
        let folder = Folder::with(&[
            ("my café/a.gdshader", &tinted("0.2")),
            ("my café/sub/broken.frag", "?"),
            ("my café/shadeloom.toml", &text),
        ]);
        assert!(folder.run(&["test", "--update", "my café"]).succeeded().text().contains("2 stored"));
        let picture = folder.picture("my café/.shadeloom/a.gdshader.grün@2.5.png");
        assert_eq!((picture.dimensions(), picture[(0, 0)].0), ((4, 2), [51, 255, 128, 255]));
    }
}

#[test]
fn faults_in_the_settings_have_their_line() {
    let case = "[[case]]\ninput = \"a.gdshader\"\n";
    for (text, words) in [
        ("\nsizes = \"4x4\"".to_owned(), ["shadeloom.toml:2:", "unknown field"]),
        ("\n\nsize = \"big\"".to_owned(), ["shadeloom.toml:3:", "width and height"]),
        (case.replace("a.", "gone."), ["shadeloom.toml:1:", "gone.gdshader"]),
        (case.repeat(2), ["shadeloom.toml:3:", "share the picture"]),
    ] {
        let folder = project();
        folder.write("shadeloom.toml", text);
        folder.run(&["test"]).failed_with(&words);
    }
}

#[test]
fn shards_cover_every_case_once() {
    let folder = Folder::with(&[("shadeloom.toml", "size = \"2x2\"")]);
    (0..7).for_each(|number| _ = folder.write(&format!("{number}.gdshader"), tinted("0.5")));
    let counts = ["1/3", "2/3", "3/3"].map(|shard| {
        folder
            .run(&["test", "--update", "--shard", shard])
            .succeeded()
            .text()
            .lines()
            .last()
            .unwrap()
            .to_owned()
    });
    assert_eq!(counts, [3, 2, 2].map(|stored| format!("0 passed, 0 failed, {stored} stored")));
    assert_eq!(folder.run(&["test"]).succeeded().text(), "7 passed, 0 failed\n");
}

#[cfg(unix)]
#[test]
fn names_and_messages_stay_text() {
    let folder =
        Folder::with(&[("<script>&\"\n::error x.gdshader", "shader_type canvas_item;\n]]><script>\u{1}")]);
    let outcome = folder.run(&["test"]).failed_with(&[]);
    assert!(
        outcome.text().lines().chain(outcome.stderr.lines()).all(|line| !line.trim_start().starts_with("::")),
        "{}",
        outcome.stderr
    );
    for report in ["shadeloom-report/report.html", "shadeloom-report/junit.xml"].map(|name| folder.read(name))
    {
        assert!(report.contains("&#60;script&#62;&#38;&#34;&#10;::error x.gdshader"));
        assert!(!report.contains("<script") && !report.contains('\u{1}'));
    }
}
