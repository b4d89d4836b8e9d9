//! Writes the present values as a Godot `ShaderMaterial`.

use std::path::{Component, Path, PathBuf};

use shadeloom_godot_files::Project;
use shadeloom_lang::tree::Scalar;
use shadeloom_scene::{Facts, Parameter, ParameterKind, Setting};
use shadeloom_source::{Diagnostic, Result, SCENE_BYTES, Source};

use crate::Session;
use crate::engine::ending;

const HEADER: &str = "[gd_resource type=\"ShaderMaterial\" format=3]";

/// Whether the values can be one material: that of the input, or of a scene's only shader file.
pub fn is_possible(input: &Path, facts: &Facts) -> bool {
    let is_godot = facts.modules.first().is_some_and(|module| module.shader_type.is_some());
    is_godot && (ending(input) == "tres" || only_shader(facts).is_some())
}

fn only_shader(facts: &Facts) -> Option<&Path> {
    let [module] = &facts.modules[..] else { return None };
    module
        .sources
        .first()
        .map(|source| source.path())
        .filter(|path| matches!(&*ending(path), "gdshader" | "shader"))
}

/// The text of a file at `destination`. A `.tres` input is carried over whole, with its own resources.
pub fn text(session: &Session, destination: &Path) -> Result<String> {
    if ending(destination) != "tres" {
        return Err(Diagnostic::error("unwritable-file", "a material's name ends in .tres").into());
    }
    let (facts, is_copy) = (session.facts(), ending(session.path()) == "tres");
    let project = Project::find(destination)?.file.and_then(|file| file.canonicalize().ok());
    let mut externals =
        Externals { root: project.as_deref().and_then(Path::parent), destination, lines: Vec::new() };
    let mut body: Vec<String> = match only_shader(&facts).filter(|_| !is_copy) {
        Some(shader) => vec!["[resource]".into(), format!("shader = {}", externals.add("Shader", shader))],
        None => {
            let source = Source::read(session.path(), SCENE_BYTES)?;
            let lines = source.text().trim_end().lines().skip_while(|line| !line.starts_with('['));
            lines.skip(1).skip_while(|line| line.is_empty()).map(str::to_owned).collect()
        }
    };
    for parameter in session.parameters() {
        let was_set = session.settings().iter().any(|(name, _)| *name == parameter.name);
        if let Some(value) = (was_set || (!is_copy && parameter.value != parameter.default))
            .then(|| variant(&parameter, &mut externals))
            .flatten()
        {
            let key = format!("shader_parameter/{} = ", parameter.name);
            let resource = body.iter().rposition(|line| line.trim() == "[resource]").unwrap_or(0);
            match body[resource..].iter_mut().find(|line| line.starts_with(&key)) {
                Some(line) => *line = key + &value,
                None => body.push(key + &value),
            }
        }
    }
    let parts = [HEADER.to_owned(), externals.lines.join("\n"), body.join("\n")];
    Ok(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n")
}

struct Externals<'a> {
    /// The project's folder, canonical.
    root: Option<&'a Path>,
    destination: &'a Path,
    lines: Vec<String>,
}

impl Externals<'_> {
    /// Gives the reference to the file.
    fn add(&mut self, class: &str, file: &Path) -> String {
        let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        let (prefix, path) = match self.root.and_then(|root| file.strip_prefix(root).ok()) {
            Some(inside) => ("res://", inside.to_owned()),
            None => ("", relative(&file, self.destination)),
        };
        let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
        let path = parts.join("/").replace('\\', "\\\\").replace('"', "\\\"");
        // Made from the path, so that it cannot stand for another file in a material that is carried over.
        let id: String = path.chars().filter(char::is_ascii_alphanumeric).collect();
        let id = format!("{}_{id}", self.lines.len() + 1);
        self.lines.push(format!("[ext_resource type=\"{class}\" path=\"{prefix}{path}\" id=\"{id}\"]"));
        format!("ExtResource(\"{id}\")")
    }
}

/// The way from the folder of `from` to `file`, which is canonical.
fn relative(file: &Path, from: &Path) -> PathBuf {
    let from = std::path::absolute(from).ok();
    let Some(folder) = from.and_then(|from| from.parent()?.canonicalize().ok()) else {
        return file.to_owned();
    };
    let shared = file.iter().zip(&folder).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(file.components().skip(shared)).collect()
}

/// As Godot writes a value of the parameter's type. `None` for a texture with no file.
fn variant(parameter: &Parameter, externals: &mut Externals<'_>) -> Option<String> {
    let numbers = match &parameter.value {
        Setting::OwnTexture => return None,
        Setting::Image(path) => return Some(externals.add("Texture2D", path)),
        Setting::Color(color) => return Some(call("Color", &color.map(f64::from))),
        Setting::Numbers(numbers) => &numbers[..],
    };
    let scalar = match parameter.kind {
        ParameterKind::Numbers { scalar, .. } | ParameterKind::Range { scalar, .. } => scalar,
        _ => Scalar::Int,
    };
    Some(match (parameter.type_name.as_str(), scalar, numbers) {
        (name, Scalar::Float, _) if name.contains('[') => call("PackedFloat32Array", numbers),
        (name, ..) if name.contains('[') => call("PackedInt32Array", numbers),
        (_, Scalar::Bool, &[flag]) => (flag != 0.0).to_string(),
        (_, Scalar::Bool, flags) => flags.iter().rev().fold(0.0, |bits, flag| 2.0 * bits + flag).to_string(),
        (_, Scalar::Float, &[number]) => format!("{:?}", number as f32),
        (_, _, &[number]) => number.to_string(),
        ("mat2", ..) => call("Transform2D", &[numbers, &[0.0, 0.0]].concat()),
        // Unlike the other two, a basis is written row by row.
        ("mat3", ..) => call("Basis", &[0, 3, 6, 1, 4, 7, 2, 5, 8].map(|place| numbers[place])),
        ("mat4", ..) => call("Projection", numbers),
        (_, Scalar::Float, _) => call(&format!("Vector{}", numbers.len()), numbers),
        _ => call(&format!("Vector{}i", numbers.len()), numbers),
    })
}

fn call(class: &str, numbers: &[f64]) -> String {
    format!("{class}({})", Setting::Numbers(numbers.to_vec()).to_string().replace(',', ", "))
}
