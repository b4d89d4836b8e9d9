//! The docs against the product.

use std::path::Path;

use walkdir::WalkDir;

use crate::support::{Folder, repository};

fn texts_under(folder: &str, ending: &str) -> Vec<(std::path::PathBuf, String)> {
    let paths = WalkDir::new(repository(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.extension().is_some_and(|own| own == ending))
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

#[test]
fn the_limits_page_lists_every_limit() {
    let page = std::fs::read_to_string(repository("docs/limits.md")).unwrap().to_lowercase();
    let mut count = 0;
    for (_, source) in texts_under("crates", "rs").iter().filter(|(path, _)| !path.ends_with("manual.rs")) {
        for declaration in source.split("Limit::new(").skip(1) {
            let what = declaration.split('"').nth(1).unwrap().to_lowercase();
            assert!(page.contains(&format!("| {what} |")), "docs/limits.md lacks `{what}`");
            count += 1;
        }
    }
    assert!(count > 30);
}

#[test]
fn links_between_pages_lead_somewhere() {
    let readme = Path::new(&repository("README.md")).to_owned();
    for (path, text) in texts_under("docs", "md")
        .into_iter()
        .chain([(readme.clone(), std::fs::read_to_string(readme).unwrap())])
    {
        for target in text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(
                target.contains("://") || path.with_file_name(target).exists(),
                "{} links to {target}",
                path.display()
            );
        }
    }
}

#[test]
fn the_guides_commands_run() {
    let shader = std::fs::read_to_string(repository("examples/lesson/swell.gdshader")).unwrap();
    let folder = Folder::with(&[("swell.gdshader", &shader), ("shadeloom.toml", "size = \"16\"")]);
    let guide = std::fs::read_to_string(repository("docs/guide.md")).unwrap();
    let commands = guide
        .lines()
        .filter_map(|line| line.strip_prefix("    ")?.trim_start_matches("$ ").strip_prefix("shadeloom "));
    for command in commands.filter(|command| !command.starts_with("view") && !command.contains("--frames")) {
        let quick =
            if command.starts_with("render") && !command.contains("--size") || command.contains("--maps") {
                " --size 32"
            } else {
                ""
            };
        folder.run(&format!("{command}{quick}").split(' ').collect::<Vec<_>>()).succeeded();
    }
    assert!(folder.path("swell/material.tres").exists());
}
