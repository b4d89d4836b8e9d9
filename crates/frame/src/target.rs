use std::sync::{Arc, Weak};

use shadeloom_ir::Dimension;

use crate::{Format, Id};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetShape {
    pub size: [u32; 2],
    pub format: Format,
    /// `D2`, `D2Array` or `Cube`.
    pub dimension: Dimension,
    pub layers: u32,
    pub levels: u32,
    /// 1, 2, 4 or 8. With more than one it can be drawn to and copied from, but not sampled.
    pub samples: u32,
}

impl TargetShape {
    /// One layer, level and sample.
    pub fn new(size: [u32; 2], format: Format) -> Self {
        Self { size, format, dimension: Dimension::D2, layers: 1, levels: 1, samples: 1 }
    }

    pub fn level_size(&self, level: u32) -> [u32; 2] {
        self.size.map(|side| (side >> level).max(1))
    }
}

/// A handle to pixels that a renderer holds. They start as zero and last, from frame to frame, until
/// every clone of the handle is dropped.
#[derive(Clone, Debug)]
pub struct Target {
    id: Id,
    shape: Arc<TargetShape>,
}

impl Target {
    pub fn new(size: [u32; 2], format: Format) -> Self {
        Self::with_shape(TargetShape::new(size, format))
    }

    pub fn with_shape(shape: TargetShape) -> Self {
        Self { id: Id::unique(), shape: Arc::new(shape) }
    }

    pub fn id(&self) -> Id {
        self.id
    }

    pub fn shape(&self) -> &TargetShape {
        &self.shape
    }

    /// Lets a renderer see when the pixels can be freed.
    pub fn downgrade(&self) -> Weak<TargetShape> {
        Arc::downgrade(&self.shape)
    }
}
