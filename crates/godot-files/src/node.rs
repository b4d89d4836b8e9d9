//! A scene's nodes, with every instanced scene put in its place.

use std::ops::Deref;
use std::sync::Arc;

use shadeloom_source::{Diagnostic, Location};

use crate::Properties;

#[derive(Clone, Debug)]
pub struct Node {
    pub name: Arc<str>,
    /// From the root, as in `World/Water`. The root's is its name.
    pub path: String,
    pub class: Arc<str>,
    pub location: Option<Location>,
    pub properties: Properties,
    pub children: Vec<Node>,
    /// False if the user asked for another part of the scene only.
    pub is_selected: bool,
    /// Why the scene that it instances cannot be drawn.
    pub unsupported: Option<Diagnostic>,
}

/// Which of Godot's base classes a node has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// `Node3D`.
    Spatial,
    Node2D,
    Control,
    /// A viewport or a window: what is under it is drawn somewhere else.
    Viewport,
    Other,
}

impl Node {
    pub fn new(name: &str, class: &str, properties: Properties) -> Self {
        Self {
            name: name.into(),
            path: name.into(),
            class: class.into(),
            location: None,
            properties,
            children: Vec::new(),
            is_selected: true,
            unsupported: None,
        }
    }

    pub fn family(&self) -> Family {
        const SPATIAL: &[&str] =
            &["Decal", "FogVolume", "GridMap", "LightmapGI", "LightmapProbe", "ReflectionProbe", "VoxelGI"];
        const FLAT: &[&str] = &[
            "BackBufferCopy",
            "CanvasGroup",
            "CanvasModulate",
            "ParallaxLayer",
            "TileMap",
            "TileMapLayer",
            "TouchScreenButton",
        ];
        const CONTROL_ENDINGS: &[&str] = &[
            "Control",
            "Container",
            "Rect",
            "Button",
            "Label",
            "Edit",
            "Bar",
            "Slider",
            "Separator",
            "Box",
            "Panel",
            "ItemList",
            "Picker",
            "GraphNode",
            "GraphFrame",
            "GraphElement",
            "Range",
            "VideoStreamPlayer",
        ];
        const VIEWPORT_ENDINGS: &[&str] =
            &["Viewport", "Window", "Dialog", "Popup", "PopupMenu", "PopupPanel"];
        let class = &*self.class;
        let ends_with_any = |endings: &[&str]| endings.iter().any(|ending| class.ends_with(ending));
        match class {
            "NavigationAgent2D" | "NavigationAgent3D" => Family::Other,
            _ if class.ends_with("3D") || SPATIAL.contains(&class) => Family::Spatial,
            _ if class.ends_with("2D") || FLAT.contains(&class) => Family::Node2D,
            _ if ends_with_any(VIEWPORT_ENDINGS) => Family::Viewport,
            _ if ends_with_any(CONTROL_ENDINGS) || class == "Tree" => Family::Control,
            _ => Family::Other,
        }
    }

    /// Itself and all under it, in the order of the scene tree.
    pub fn walk(&self) -> impl Iterator<Item = &Node> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let node = waiting.pop()?;
            waiting.extend(node.children.iter().rev());
            Some(node)
        })
    }

    /// The node with this path, or else the only one with this name.
    pub fn find(&self, wanted: &str) -> Result<&Node, Diagnostic> {
        let below_root = wanted.strip_prefix(&*self.name).and_then(|rest| rest.strip_prefix('/'));
        let with_path = |path: &str| self.walk().find(|node| node.path == path);
        if let Some(node) = with_path(wanted).or_else(|| with_path(below_root?)) {
            return Ok(node);
        }
        match self.walk().filter(|node| &*node.name == wanted).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [] => Err(Diagnostic::error("unknown-node", format!("the scene has no node `{wanted}`"))
                .suggesting(wanted, self.walk().flat_map(|node| [&*node.name, &node.path]))),
            [first, second, ..] => {
                Err(Diagnostic::error("unknown-node", format!("several nodes are named `{wanted}`"))
                    .with_help(format!("give a path, such as `{}` or `{}`", first.path, second.path)))
            }
        }
    }

    /// Leaves only the node that [`find`](Self::find) gives, and those under it, selected. It is made
    /// visible, and so are the nodes above it.
    pub fn select(&mut self, wanted: &str) -> Result<(), Diagnostic> {
        let wanted = std::ptr::from_ref(self.find(wanted)?);
        self.select_only(wanted);
        Ok(())
    }

    fn select_only(&mut self, wanted: *const Node) -> bool {
        self.is_selected = std::ptr::eq(self, wanted);
        let holds_it = self.is_selected
            || self.children.iter_mut().filter_map(|child| child.select_only(wanted).then_some(())).count()
                > 0;
        if holds_it {
            self.properties.set("visible", true);
        }
        holds_it
    }
}

impl Deref for Node {
    type Target = Properties;

    fn deref(&self) -> &Properties {
        &self.properties
    }
}
