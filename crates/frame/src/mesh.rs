use glam::Vec3;
use shadeloom_source::Limit;

use crate::Id;

pub const VERTICES: Limit = Limit::new("vertices in a mesh", 1 << 24);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Attribute {
    Position,
    Normal,
    /// xyz, and the sign of the binormal.
    Tangent,
    Color,
    Uv,
    Uv2,
    /// Numbered from 0 to 31.
    Custom(u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Topology {
    #[default]
    Triangles,
    /// Pairs of indices, drawn one pixel wide.
    Lines,
    /// One pixel each.
    Points,
}

/// One attribute of every vertex.
#[derive(Clone, Debug, PartialEq)]
pub struct Stream {
    pub attribute: Attribute,
    /// Floats per vertex, 1 to 4.
    pub width: usize,
    pub data: Vec<f32>,
}

/// Indexed primitives. It never changes, so renderers cache it by its [`Id`].
#[derive(Clone, Debug)]
pub struct Mesh {
    id: Id,
    topology: Topology,
    streams: Vec<Stream>,
    indices: Vec<u32>,
}

impl Stream {
    pub fn new<const N: usize>(
        attribute: Attribute,
        data: impl IntoIterator<Item = impl Into<[f32; N]>>,
    ) -> Self {
        Self { attribute, width: N, data: data.into_iter().flat_map(Into::into).collect() }
    }

    pub fn vertex_count(&self) -> usize {
        self.data.len() / self.width
    }

    /// One vertex's value. Missing components are those of (0, 0, 0, 1).
    pub fn get(&self, vertex: usize) -> [f32; 4] {
        let mut value = [0.0, 0.0, 0.0, 1.0];
        value[..self.width].copy_from_slice(&self.data[vertex * self.width..][..self.width]);
        value
    }
}

impl Mesh {
    /// Fails, with the cause, unless there are positions, the streams are equally long and the
    /// indices are in range and make whole primitives.
    pub fn new(topology: Topology, streams: Vec<Stream>, indices: Vec<u32>) -> Result<Self, String> {
        let mesh = Self { id: Id::unique(), topology, streams, indices };
        let count = mesh.stream(Attribute::Position).ok_or("the mesh has no positions")?.vertex_count();
        VERTICES.check(count).map_err(|refusal| refusal.message().to_owned())?;
        if let Some(odd) = mesh.streams.iter().find(|stream| stream.data.len() != count * stream.width) {
            return Err(format!(
                "the mesh has {count} positions but {} of {:?}",
                odd.vertex_count(),
                odd.attribute
            ));
        }
        if let Some(index) = mesh.indices.iter().find(|&&index| index as usize >= count) {
            return Err(format!("the mesh has {count} vertices but uses number {index}"));
        }
        if !mesh.indices.len().is_multiple_of(topology.corners()) {
            return Err(format!("the mesh's {} indices do not make whole primitives", mesh.indices.len()));
        }
        Ok(mesh)
    }

    pub fn id(&self) -> Id {
        self.id
    }

    pub fn topology(&self) -> Topology {
        self.topology
    }

    pub fn streams(&self) -> &[Stream] {
        &self.streams
    }

    pub fn stream(&self, attribute: Attribute) -> Option<&Stream> {
        self.streams.iter().find(|stream| stream.attribute == attribute)
    }

    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    pub fn vertex_count(&self) -> usize {
        self.streams[0].vertex_count()
    }

    /// An attribute of one vertex, or its default where the mesh lacks it.
    pub fn get(&self, attribute: Attribute, vertex: usize) -> [f32; 4] {
        self.stream(attribute).map_or(attribute.default_value(), |stream| stream.get(vertex))
    }

    pub fn bounds(&self) -> Bounds {
        (0..self.vertex_count())
            .map(|vertex| Vec3::from_slice(&self.get(Attribute::Position, vertex)))
            .collect()
    }
}

impl Attribute {
    /// What a shader reads when the mesh lacks the attribute.
    pub fn default_value(self) -> [f32; 4] {
        match self {
            Self::Normal => [0.0, 0.0, 1.0, 1.0],
            Self::Tangent => [1.0, 0.0, 0.0, 1.0],
            Self::Color => [1.0; 4],
            _ => [0.0, 0.0, 0.0, 1.0],
        }
    }
}

impl Topology {
    pub fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    pub fn centre(self) -> Vec3 {
        0.5 * (self.min + self.max)
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|i| {
            Vec3::select(glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min)
        })
    }
}

impl FromIterator<Vec3> for Bounds {
    fn from_iter<T: IntoIterator<Item = Vec3>>(points: T) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }
}
