//! `shadeloom.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Deserializer};
use shadeloom_scene::MeshChoice;
use shadeloom_source::{Diagnostic, Location, Result, SHADER_BYTES, Source};
use toml::Spanned;

use super::Tolerance;
use crate::commands::arguments::{SceneArguments, ViewArguments};
use crate::commands::values;

pub const FILE_NAME: &str = "shadeloom.toml";
const DEFAULT_SIZE: [u32; 2] = [256, 256];
/// Not zero, where many effects have yet to move.
const DEFAULT_TIME: f64 = 1.0;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    exclude: Vec<Spanned<String>>,
    #[serde(deserialize_with = "size")]
    size: Option<[u32; 2]>,
    times: Option<Vec<f64>>,
    tolerance: Tolerance,
    skip_unsupported: bool,
    include: Vec<PathBuf>,
    case: Vec<Spanned<Entry>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    input: PathBuf,
    name: Option<String>,
    #[serde(default)]
    images: Vec<PathBuf>,
    #[serde(default)]
    set: BTreeMap<String, toml::Value>,
    #[serde(default)]
    define: BTreeMap<String, toml::Value>,
    mesh: Option<String>,
    subdivide: Option<u32>,
    #[serde(default, deserialize_with = "camera")]
    camera: Option<values::Camera>,
    node: Option<String>,
    #[serde(default, deserialize_with = "size")]
    size: Option<[u32; 2]>,
    times: Option<Vec<f64>>,
    tolerance: Option<Tolerance>,
    skip_unsupported: Option<bool>,
}

fn size<'de, D: Deserializer<'de>>(text: D) -> Result<Option<[u32; 2]>, D::Error> {
    values::size(&String::deserialize(text)?).map(Some).map_err(serde::de::Error::custom)
}

fn camera<'de, D: Deserializer<'de>>(text: D) -> Result<Option<values::Camera>, D::Error> {
    values::camera(&String::deserialize(text)?).map(Some).map_err(serde::de::Error::custom)
}

/// How to draw one input, at each of several times.
pub struct Recipe {
    pub name: Option<String>,
    pub scene: SceneArguments,
    pub views: Vec<ViewArguments>,
    pub tolerance: Tolerance,
    pub location: Option<Location>,
}

pub struct Settings {
    /// Paths in the file start from here.
    folder: PathBuf,
    file: File,
    excluded: GlobSet,
    source: std::sync::Arc<Source>,
}

impl Settings {
    /// From the nearest file in or above `folder`. Without one, the defaults.
    pub fn nearest(folder: &Path) -> Result<Self> {
        let found = folder.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file());
        let source = found.map_or_else(
            || Ok(Source::new(folder.join(FILE_NAME), "")),
            |path| Source::read(&path, SHADER_BYTES),
        )?;
        let fault =
            |message: &str, range| Diagnostic::error("bad-settings", message).at(source.location(range));
        let file: File = toml::from_str(source.text())
            .map_err(|cause| fault(cause.message(), cause.span().unwrap_or_default()))?;
        let mut excluded = GlobSetBuilder::new();
        for pattern in &file.exclude {
            let glob =
                GlobBuilder::new(pattern.get_ref().trim_start_matches("./").trim_end_matches('/')).build();
            excluded.add(glob.map_err(|cause| fault(&cause.to_string(), pattern.span()))?);
        }
        let excluded = excluded.build().map_err(|cause| fault(&cause.to_string(), 0..0))?;
        Ok(Self { folder: source.path().with_file_name(""), file, excluded, source })
    }

    pub fn excludes(&self, path: &Path) -> bool {
        path.strip_prefix(&self.folder).is_ok_and(|inside| self.excluded.is_match(inside))
    }

    pub fn named_cases(&self) -> impl Iterator<Item = Recipe> {
        self.file.case.iter().map(|entry| Recipe {
            location: Some(self.source.location(entry.span())),
            ..self.recipe(entry.get_ref())
        })
    }

    pub fn default_case(&self, input: &Path) -> Recipe {
        self.recipe(&Entry { input: input.to_owned(), ..Entry::default() })
    }

    fn recipe(&self, entry: &Entry) -> Recipe {
        let whole = |path: &PathBuf| self.folder.join(path).components().collect::<PathBuf>();
        let pairs = |table: &BTreeMap<String, toml::Value>| {
            table.iter().map(|(name, value)| (name.clone(), self.text_of(value))).collect()
        };
        let scene = SceneArguments {
            input: whole(&entry.input),
            files: entry.images.iter().map(whole).collect(),
            set: pairs(&entry.set),
            defines: pairs(&entry.define),
            mesh: entry.mesh.as_deref().map(|mesh| match mesh.into() {
                MeshChoice::File(path) => MeshChoice::File(whole(&path)),
                named => named,
            }),
            subdivide: entry.subdivide,
            camera: entry.camera.clone(),
            node: entry.node.clone(),
            skip_unsupported: entry.skip_unsupported.unwrap_or(self.file.skip_unsupported),
            include_folders: self.file.include.iter().map(whole).collect(),
            ..SceneArguments::default()
        };
        let size = entry.size.or(self.file.size).or(Some(DEFAULT_SIZE));
        let times = [&entry.times, &self.file.times]
            .into_iter()
            .flatten()
            .find(|times| !times.is_empty())
            .map_or(&[DEFAULT_TIME][..], Vec::as_slice);
        let views =
            times.iter().map(|&time| ViewArguments { size, time, ..ViewArguments::default() }).collect();
        Recipe {
            name: entry.name.clone(),
            scene,
            views,
            tolerance: entry.tolerance.unwrap_or(self.file.tolerance),
            location: None,
        }
    }

    /// As `--set` would be given it.
    fn text_of(&self, value: &toml::Value) -> String {
        match value {
            toml::Value::String(text) if self.folder.join(text).is_file() => {
                self.folder.join(text).display().to_string()
            }
            toml::Value::String(text) => text.clone(),
            toml::Value::Array(items) => {
                items.iter().map(|item| self.text_of(item)).collect::<Vec<_>>().join(",")
            }
            other => other.to_string(),
        }
    }
}
