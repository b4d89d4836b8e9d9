//! The JSON that the site exports and its API returns.

use std::path::{Component, Path};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use shadeloom_source::{Diagnostic, Source};

use super::{BUFFERS, CHANNELS, IMAGE, Tab, Tabs, tab_name};
use crate::channel::{Channel, FILTERS, Feed, WRAPS};
use crate::folder_of;

#[derive(Deserialize)]
struct RenderPass {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    name: String,
    code: String,
    #[serde(default)]
    inputs: Vec<Input>,
    #[serde(default)]
    outputs: Vec<Output>,
}

/// The export and the API name two of these fields differently.
#[derive(Deserialize)]
struct Input {
    channel: usize,
    #[serde(default)]
    id: Value,
    #[serde(rename = "type", alias = "ctype")]
    kind: String,
    #[serde(default, alias = "src")]
    filepath: String,
    #[serde(default)]
    sampler: Value,
}

#[derive(Deserialize)]
struct Output {
    id: Value,
}

pub fn read(source: &Arc<Source>) -> Result<Tabs, Diagnostic> {
    let path = source.path();
    let fault = |cause: &dyn std::fmt::Display| {
        Diagnostic::error("bad-export", format!("this is not a Shadertoy export: {cause}")).in_file(path)
    };
    let json: Value = serde_json::from_str(source.text()).map_err(|cause| fault(&cause))?;
    let shaders =
        json.get("shaders").unwrap_or(&json).as_array().map_or(std::slice::from_ref(&json), Vec::as_slice);
    let first = shaders.first().ok_or_else(|| fault(&"it holds no shader"))?;
    let listed = first
        .get("Shader")
        .unwrap_or(first)
        .get("renderpass")
        .ok_or_else(|| fault(&"it has no `renderpass`"))?;
    let all = Vec::<RenderPass>::deserialize(listed).map_err(|cause| fault(&cause))?;

    let of_kind = |kind: &'static str| all.iter().filter(move |pass| pass.kind == kind);
    let mut passes: Vec<_> = of_kind("buffer")
        .zip(BUFFERS)
        .map(|(pass, by_place)| {
            (tab_name(&pass.name).filter(|name| BUFFERS.contains(name)).unwrap_or(by_place), pass)
        })
        .collect();
    passes.sort_by_key(|&(name, _)| name);
    let buffers = passes.clone();
    passes.push((IMAGE, of_kind("image").next().ok_or_else(|| fault(&"it has no Image tab"))?));

    let code =
        |name: &str, pass: &RenderPass| Source::new(format!("{} ({name})", path.display()), &pass.code);
    let tab = |(name, pass): (&'static str, &RenderPass)| {
        let mut channels = [const { None }; CHANNELS];
        for input in pass.inputs.iter().filter(|input| input.channel < CHANNELS) {
            channels[input.channel] = Some(input.channel(input.feed(path, &buffers)?));
        }
        Ok(Tab { name, code: code(name, pass), channels })
    };
    let others = (shaders.len() > 1).then(|| {
        Diagnostic::note(
            "several-shaders",
            format!("the export holds {} shaders; this is the first", shaders.len()),
        )
    });
    Ok(Tabs {
        path: path.to_owned(),
        common: of_kind("common").next().map(|pass| code("Common", pass)),
        passes: passes.into_iter().map(tab).collect::<Result<_, Diagnostic>>()?,
        notes: others.into_iter().collect(),
    })
}

impl Input {
    fn feed(&self, export: &Path, buffers: &[(&str, &RenderPass)]) -> Result<Feed, Diagnostic> {
        let file_name = self.filepath.rsplit('/').next().unwrap_or_default();
        Ok(match self.kind.as_str() {
            "buffer" => {
                let by_id = buffers
                    .iter()
                    .position(|(_, pass)| pass.outputs.iter().any(|output| output.id == self.id));
                let number =
                    file_name.strip_prefix("buffer0").and_then(|rest| rest.get(..1)?.parse::<usize>().ok());
                let by_preview = || {
                    buffers
                        .iter()
                        .position(|&(name, _)| number.and_then(|number| BUFFERS.get(number)) == Some(&name))
                };
                by_id.or_else(by_preview).map_or(Feed::Absent("a buffer that has no tab".into()), Feed::Pass)
            }
            "cubemap" if file_name.starts_with("cubemap0") => {
                return Err(Diagnostic::error("unsupported", "Shadertoy's Cube A tab is not supported")
                    .in_file(export));
            }
            "texture" | "cubemap" => {
                let below: std::path::PathBuf = Path::new(&self.filepath)
                    .components()
                    .filter(|part| matches!(part, Component::Normal(_)))
                    .collect();
                let found = [below.as_path(), Path::new(file_name)]
                    .into_iter()
                    .map(|name| folder_of(export).join(name))
                    .find(|path| path.is_file());
                found.map_or_else(
                    || Feed::Absent(format!("the site's file {file_name}, which is not beside the export")),
                    Feed::File,
                )
            }
            other => Feed::Absent(format!("the site's {other} input")),
        })
    }

    fn channel(&self, feed: Feed) -> Channel {
        let setting = |name: &str| {
            self.sampler
                .get(name)
                .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        let place = |chosen: String, labels: [&str; 3]| {
            labels.iter().position(|&label| label == chosen).map(|place| place as f64)
        };
        let mut channel = Channel::new(feed);
        channel.adjust(|option| match option {
            "filter" => place(setting(option)?, FILTERS.map(|(label, _)| label)),
            "wrap" => place(setting(option)?, WRAPS.map(|(label, _)| label)),
            _ => Some(u8::from(setting("vflip")? == "true").into()),
        });
        channel.sampler.srgb = setting("srgb").is_some_and(|srgb| srgb == "true");
        channel
    }
}
