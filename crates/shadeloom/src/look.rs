//! Ways of showing a surface other than as its engine would.

use std::collections::HashMap;
use std::sync::Arc;

use shadeloom_frame::{Frame, Geometry, Id, Mesh, Topology};
use shadeloom_ir::Detail;
use shadeloom_shape::normals::{Mode, NormalRewriter};
use shadeloom_source::Result;

/// How a [`Session`](crate::Session) shows surfaces. The default is the engine's own picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    /// Draw the edges of triangles only.
    pub wireframe: bool,
    pub normals: Normals,
    /// Paint this variable instead: `NAME`, or `NAME@LINE` for the value that one line gives it.
    pub show: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Normals {
    /// Light with the normal that the shader gives
    #[default]
    Shader,
    /// Light with the true normal of the displaced surface
    Exact,
    /// Paint the angle between the shader's normal and the true one
    Error,
    /// Paint the shader's normal as a colour
    Color,
}

impl Look {
    /// What the programs must keep for this look.
    pub(crate) fn detail(&self) -> Detail {
        Detail { traces: self.show.is_some(), marks: self.normals != Normals::Shader }
    }
}

/// Applies a look to frames, and keeps what it derives from their meshes and pipelines.
#[derive(Default)]
pub(crate) struct Restyler {
    edges: HashMap<Id, Arc<Mesh>>,
    normals: NormalRewriter,
}

impl Restyler {
    pub fn apply(&mut self, look: &Look, frame: &mut Frame, is_transparent: bool) -> Result<()> {
        let mode = match look.normals {
            Normals::Shader => None,
            Normals::Exact => Some(Mode::Exact),
            Normals::Error => Some(Mode::PaintError),
            Normals::Color => Some(Mode::PaintNormal),
        };
        mode.map(|mode| self.normals.apply(mode, frame, is_transparent)).transpose()?;
        if look.wireframe {
            for draw in frame.subjects_mut() {
                if let Geometry::Mesh { mesh, .. } = &mut draw.geometry
                    && mesh.topology() == Topology::Triangles
                {
                    *mesh = self.edges.entry(mesh.id()).or_insert_with(|| Arc::new(edges_of(mesh))).clone();
                }
            }
        }
        Ok(())
    }
}

fn edges_of(mesh: &Mesh) -> Mesh {
    let sides = mesh.indices().as_chunks().0.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut edges: Vec<_> = sides.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    edges.sort_unstable();
    edges.dedup();
    Mesh::new(Topology::Lines, mesh.streams().to_vec(), edges.into_flattened())
        .expect("the edges of a mesh are a mesh")
}
