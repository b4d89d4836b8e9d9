//! Mesh files: glTF, OBJ, PLY and STL.

mod gltf;
mod gltf_mesh;
mod obj;
mod ply;
mod stl;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use shadeloom_frame::{Attribute, Mesh, Stream, VERTICES};
use shadeloom_source::{Diagnostic, SCENE_BYTES, read_bytes};

/// Why a file cannot be read, as the end of a sentence that names it.
type Parsed<T> = Result<T, String>;

#[derive(Debug, Default)]
pub struct Model {
    pub roots: Vec<ModelNode>,
    pub materials: Vec<ModelMaterial>,
    /// Those that were read beside its own.
    pub files: Vec<PathBuf>,
}

#[derive(Debug, Default)]
pub struct ModelNode {
    pub name: String,
    pub transform: Affine3A,
    pub content: NodeContent,
    pub children: Vec<ModelNode>,
}

#[derive(Debug, Default)]
pub enum NodeContent {
    #[default]
    Nothing,
    Mesh(Vec<Part>),
    /// Stands for a tree of joints. The meshes that they bend are its children, already in the saved pose.
    Skeleton,
    Camera(Lens),
    Light(Lamp),
}

/// Triangles have normals and tangents, which are made where the file has none.
#[derive(Clone, Debug)]
pub struct Part {
    pub mesh: Arc<Mesh>,
    /// In [`Model::materials`].
    pub material: Option<usize>,
}

#[derive(Debug)]
pub struct Lens {
    pub is_orthographic: bool,
    /// The view's height: radians, or metres if orthographic.
    pub height: f32,
    pub near: f32,
    pub far: Option<f32>,
}

#[derive(Debug)]
pub struct Lamp {
    pub kind: LampKind,
    /// Linear.
    pub color: Vec3,
    pub intensity: f32,
    pub range: Option<f32>,
}

#[derive(Debug)]
pub enum LampKind {
    Directional,
    Point,
    /// Radians from the axis.
    Spot {
        inner: f32,
        outer: f32,
    },
}

/// glTF's material, with linear colours.
#[derive(Debug, Default)]
pub struct ModelMaterial {
    pub name: String,
    pub color: Vec4,
    pub metallic: f32,
    pub roughness: f32,
    pub emission: Vec3,
    pub emission_strength: f32,
    pub normal_scale: f32,
    pub alpha: Alpha,
    pub is_double_sided: bool,
    pub is_unlit: bool,
    /// Whether its textures are read with no smoothing, and whether they stop at their edges.
    pub is_blocky: bool,
    pub is_clamped: bool,
    /// Scale and offset.
    pub uv_transform: Option<[Vec2; 2]>,
    pub color_image: Option<ModelImage>,
    /// Roughness is green and metallic blue.
    pub metallic_roughness_image: Option<ModelImage>,
    pub normal_image: Option<ModelImage>,
    pub occlusion_image: Option<ModelImage>,
    pub emission_image: Option<ModelImage>,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Alpha {
    #[default]
    Opaque,
    Cutoff(f32),
    Blend,
}

/// Not yet decoded.
#[derive(Clone, Debug)]
pub enum ModelImage {
    File(PathBuf),
    Embedded(Arc<[u8]>),
}

/// All the meshes of a file as one, each where its node puts it.
pub fn read_mesh(path: &Path) -> Result<Mesh, Diagnostic> {
    Model::read(path)?.merged().map_err(|cause| broken(path, &cause))
}

fn broken(path: &Path, cause: &str) -> Diagnostic {
    Diagnostic::error("bad-mesh", format!("cannot read the mesh {}: {cause}", path.display()))
}

impl Model {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let bytes = read_bytes(path, SCENE_BYTES)?;
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let folder = path.parent().unwrap_or(path);
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "gltf" | "glb" => gltf::parse(text, folder),
            "obj" => obj::parse(text, folder),
            "ply" => ply::parse(text).map(Self::of_mesh),
            "stl" => stl::parse(text).map(Self::of_mesh),
            _ => Err("its name does not end in .gltf, .glb, .obj, .ply or .stl".into()),
        }
        .map_err(|cause| broken(path, &cause))
    }

    fn of_mesh(mesh: Mesh) -> Self {
        let content = NodeContent::Mesh(vec![Part::new(mesh, None)]);
        Self { roots: vec![ModelNode { content, ..ModelNode::default() }], ..Self::default() }
    }

    /// Lines and points are left out of a model that has triangles.
    fn merged(&self) -> Parsed<Mesh> {
        let mut placed = Vec::new();
        self.roots.iter().for_each(|root| root.gather(Affine3A::IDENTITY, &mut placed));
        let topologies = placed.iter().map(|(_, mesh)| mesh.topology());
        let topology =
            topologies.max_by_key(|topology| topology.corners()).ok_or("it has nothing to draw")?;
        placed.retain(|(_, mesh)| mesh.topology() == topology);
        let size = placed.iter().map(|(_, mesh)| mesh.vertex_count().max(mesh.indices().len() / 8));
        VERTICES.check(size.sum::<usize>()).map_err(|refusal| refusal.message().to_owned())?;

        let all_streams = placed.iter().flat_map(|(_, mesh)| mesh.streams());
        let widths: BTreeMap<_, _> = all_streams.map(|stream| (stream.attribute, stream.width)).collect();
        let mut streams: Vec<_> =
            widths.into_iter().map(|(attribute, width)| Stream { attribute, width, data: vec![] }).collect();
        let mut indices = Vec::new();
        for (transform, mesh) in placed {
            let (first_vertex, first_index) = (streams[0].vertex_count() as u32, indices.len());
            indices.extend(mesh.indices().iter().map(|index| first_vertex + index));
            if transform.matrix3.determinant() < 0.0 {
                indices[first_index..].chunks_mut(topology.corners()).for_each(<[u32]>::reverse);
            }
            for stream in &mut streams {
                let mover = mover(stream.attribute, transform);
                for vertex in 0..mesh.vertex_count() {
                    stream.data.extend(&mover(mesh.get(stream.attribute, vertex))[..stream.width]);
                }
            }
        }
        Mesh::new(topology, streams, indices)
    }
}

/// What `transform` does to a value of `attribute`.
fn mover(attribute: Attribute, transform: Affine3A) -> impl Fn([f32; 4]) -> [f32; 4] {
    let (for_normals, handedness) =
        (transform.matrix3.inverse().transpose(), transform.matrix3.determinant().signum());
    move |value| {
        let xyz = Vec3::from_slice(&value);
        match attribute {
            Attribute::Position => transform.transform_point3(xyz).extend(1.0).into(),
            Attribute::Normal => (for_normals * xyz).normalize_or(xyz).extend(1.0).into(),
            Attribute::Tangent => {
                (transform.matrix3 * xyz).normalize_or(xyz).extend(value[3] * handedness).into()
            }
            _ => value,
        }
    }
}

impl ModelNode {
    fn gather<'a>(&'a self, parent: Affine3A, placed: &mut Vec<(Affine3A, &'a Mesh)>) {
        let transform = parent * self.transform;
        if let NodeContent::Mesh(parts) = &self.content {
            placed.extend(parts.iter().map(|part| (transform, &*part.mesh)));
        }
        self.children.iter().for_each(|child| child.gather(transform, placed));
    }
}

impl Part {
    fn new(mesh: Mesh, material: Option<usize>) -> Self {
        Self { mesh: Arc::new(crate::surface::completed(mesh)), material }
    }
}

/// The clockwise triangles of a polygon whose corners run counter-clockwise.
fn fan(corners: &[u32]) -> impl Iterator<Item = u32> {
    corners.windows(2).skip(1).flat_map(|edge| [corners[0], edge[1], edge[0]])
}
