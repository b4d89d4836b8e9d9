//! Builds a scene's tree. Instances share their nodes until the end, so that a scene which doubles at
//! every level is refused before it is made.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shadeloom_source::{Diagnostic, Limit, Result};

use crate::parser::Section;
use crate::{Document, Files, Node, Properties, Value};

const NODES: Limit = Limit::new("nodes in a scene, instanced ones included", 1 << 19);
const DEPTH: Limit = Limit::new("levels of nodes, or of scenes within scenes", 256);

#[derive(Clone)]
pub(crate) struct Template {
    /// With no path and no children.
    node: Node,
    children: Vec<Arc<Template>>,
    places: FxHashMap<Arc<str>, usize>,
    /// Among its siblings, where an inherited scene asks for one.
    index: Option<usize>,
    /// Itself and all under it.
    count: usize,
}

impl Template {
    pub fn new(node: Node) -> Self {
        Self { node, children: Vec::new(), places: FxHashMap::default(), index: None, count: 1 }
    }

    pub fn add(&mut self, child: Self) {
        self.count += child.count;
        self.places.insert(child.node.name.clone(), self.children.len());
        self.children.push(Arc::new(child));
    }

    /// The node at `path` below this one. Those on the way to it grow by `growth` nodes.
    fn descend(&mut self, path: &str, growth: usize) -> Option<&mut Self> {
        path.split('/').filter(|name| !matches!(*name, "." | "")).try_fold(self, |parent, name| {
            let place = *parent.places.get(name)?;
            parent.count += growth;
            Some(Arc::make_mut(&mut parent.children[place]))
        })
    }

    fn expand(&self, path: String, depth: usize) -> Result<Node, Diagnostic> {
        DEPTH.check(depth).map_err(|refusal| refusal.at(self.node.location.clone()))?;
        let mut children = Vec::with_capacity(self.children.len());
        for child in &self.children {
            let name = &child.node.name;
            let path = if depth == 0 { name.to_string() } else { format!("{path}/{name}") };
            let place = child.index.unwrap_or(usize::MAX).min(children.len());
            children.insert(place, child.expand(path, depth + 1)?);
        }
        Ok(Node { path, children, ..self.node.clone() })
    }
}

impl Files {
    /// The root of a `.tscn` or glTF file.
    pub fn scene(&self, path: &Path) -> Result<Node> {
        let root = Instancer { files: self, open: Vec::new(), built: FxHashMap::default() }.scene(path)?;
        Ok(root.expand(root.node.name.to_string(), 0)?)
    }
}

struct Instancer<'a> {
    files: &'a Files,
    /// The scenes being built, outermost first.
    open: Vec<PathBuf>,
    built: FxHashMap<PathBuf, Arc<Template>>,
}

impl Instancer<'_> {
    fn scene(&mut self, path: &Path) -> Result<Arc<Template>> {
        let key = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let Some(built) = self.built.get(&key) {
            return Ok(built.clone());
        }
        if let Some(start) = self.open.iter().position(|open| *open == key) {
            let ring = self.open[start..].iter().chain([&key]);
            let names: Vec<_> = ring.filter_map(|path| Some(path.file_name()?.to_string_lossy())).collect();
            let message = format!("a scene instances itself: {}", names.join(" -> "));
            return Err(Diagnostic::error("scene-cycle", message).into());
        }
        DEPTH.check(self.open.len())?;
        self.open.push(key.clone());
        let root = match crate::ending(path).as_str() {
            "gltf" | "glb" | "obj" => self.files.model_scene(path),
            _ => self.files.document(path).and_then(|document| self.text_scene(&document)),
        };
        self.open.pop();
        Ok(self.built.entry(key).or_insert(Arc::new(root?)).clone())
    }

    fn text_scene(&mut self, document: &Document) -> Result<Template> {
        let Some((first, rest)) = document.nodes.split_first() else {
            return Err(Diagnostic::error("bad-resource", "this file is not a scene")
                .at(document.location.clone())
                .into());
        };
        if document.format < 3 {
            let fault = crate::unsupported(&format!("a scene saved by Godot {}", document.format + 1));
            return Err(fault
                .with_help("open the project in Godot 4 to convert it")
                .at(document.location.clone())
                .into());
        }
        let mut root = self.new_node(first)?.ok_or_else(|| first.error("the root node has no `type`"))?;
        for section in rest {
            self.place(&mut root, section)?;
            NODES.check(root.count).map_err(|refusal| refusal.at(section.location.clone()))?;
        }
        Ok(root)
    }

    fn place(&mut self, root: &mut Template, section: &Section) -> Result<()> {
        let parent_path = section.required("parent")?.text()?;
        let Some(node) = self.new_node(section)? else {
            // As in Godot, changes to a node that an instanced scene no longer has are dropped.
            let name = section.required("name")?.text()?;
            if let Some(changed) = root.descend(&format!("{parent_path}/{name}"), 0) {
                changed.node.properties.override_with(&section.properties);
            }
            return Ok(());
        };
        if let Some(parent) = root.descend(parent_path, node.count) {
            parent.add(node);
        } else if let Some(owner) = nearest_instance(root, parent_path) {
            root.descend(owner, 0).expect("the instance was just found").add(node);
        } else {
            return Err(section
                .required("parent")?
                .error(format!("there is no node `{parent_path}` above this"))
                .into());
        }
        Ok(())
    }

    /// `None` for a section that only changes a node of an instanced scene.
    fn new_node(&mut self, section: &Section) -> Result<Option<Template>> {
        let attributes = &section.attributes;
        let mut template = match (attributes.get("instance"), attributes.get("type")) {
            (Some(scene), _) => self.instance(scene)?,
            (None, Some(class)) => Template::new(Node::new("", class.text()?, Properties::default())),
            (None, None) if attributes.get("instance_placeholder").is_some() => {
                Template::new(Node::new("", "InstancePlaceholder", Properties::default()))
            }
            (None, None) => return Ok(None),
        };
        template.node.name = section.required("name")?.text()?.into();
        template.node.location = Some(section.location.clone());
        template.node.properties.override_with(&section.properties);
        template.index = attributes.text("index", "").ok().and_then(|index| index.parse().ok());
        Ok(Some(template))
    }

    fn instance(&mut self, scene: &Value) -> Result<Template> {
        let built = self.files.resolve(scene).and_then(|resource| {
            let file = resource
                .and_then(|resource| resource.file.clone())
                .ok_or_else(|| scene.mismatch("a scene file"))?;
            self.scene(&file)
        });
        match built.map_err(|error| scene.location.iter().fold(error, |error, location| error.at(location))) {
            Ok(template) => Ok(Template::clone(&template)),
            // Whether this matters is known only once the node turns out to be visible.
            Err(error) if crate::is_unsupported(&error) => {
                let unsupported = error.diagnostics().first().cloned();
                Ok(Template::new(Node { unsupported, ..Node::new("", "Node3D", Properties::default()) }))
            }
            Err(error) => Err(error),
        }
    }
}

/// The longest start of `path` that exists, if it is a scene whose nodes could not be read.
fn nearest_instance<'a>(root: &mut Template, path: &'a str) -> Option<&'a str> {
    let starts = path.rmatch_indices('/').map(|(end, _)| &path[..end]).chain(["."]);
    let (start, is_unread) = starts
        .filter_map(|start| Some((start, root.descend(start, 0)?.node.unsupported.is_some())))
        .next()?;
    is_unread.then_some(start)
}
