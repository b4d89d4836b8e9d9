//! The scenes in `cases/godot` against the pictures that Godot draws of them.

use std::path::PathBuf;

use crate::support::{Folder, Tolerance, devices, open, repository};

const FILTERED_FEATURES: [&str; 5] =
    ["shadow_enabled = true", "glow_enabled = true", "type=\"Sky\"", "anisotropic", "vram_compressed"];

fn assert_drawn_as_in_godot(group: &str) {
    let files = std::fs::read_dir(repository(&format!("cases/godot/{group}"))).unwrap();
    let is_scene = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "tscn");
    let scenes: Vec<_> = files.map(|file| file.unwrap().path()).filter(is_scene).collect();
    assert!(!scenes.is_empty());
    for scene in scenes {
        let name = scene.to_str().unwrap();
        let text = name.to_owned() + &std::fs::read_to_string(&scene).unwrap();
        let is_filtered = FILTERED_FEATURES.iter().any(|feature| text.contains(feature));
        let tolerance = if is_filtered { Tolerance::FILTERED } else { Tolerance::GODOT };
        // A GPU filters anisotropically in its driver's own way.
        for device in
            devices().iter().filter(|&&device| device == "cpu" || !name.ends_with("anisotropic.tscn"))
        {
            let ours =
                Folder::new().render(&[name, "--size", "256x256", "--time", "1.25", "--device", device]);
            tolerance.assert_close(
                &format!("{name} on the {device}"),
                &ours,
                &open(&scene.with_extension("png")),
            );
        }
    }
}

macro_rules! groups {
    ($($group:ident),*) => {$(
        #[test]
        fn $group() {
            assert_drawn_as_in_godot(stringify!($group));
        }
    )*};
}

groups!(canvas, environment, language, lighting, materials, mesh, seeds, shadows, sky, texture);
