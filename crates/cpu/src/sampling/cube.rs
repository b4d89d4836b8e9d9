//! From a direction to a face of a cube, and back.

use shadeloom_ir::{Bool, Float, Int, Vector};

/// The face that a direction points at.
pub(super) struct Face<'b> {
    is_x: Bool<'b>,
    is_z: Bool<'b>,
    /// 1 or -1.
    sign: Float<'b>,
    /// The direction in the face's own axes: across, down and outward.
    local: [Float<'b>; 3],
}

impl<'b> Face<'b> {
    pub fn of(direction: Vector<'b, 3>) -> Self {
        let [x, y, z] = direction.0.map(Float::abs);
        let (is_z, is_x) = (z.at_least(x.max(y)), x.greater(y));
        let major = is_z.select(direction[2], is_x.select(direction[0], direction[1]));
        let mut face = Self { is_x, is_z, sign: major.less(0.0).select(-1.0, 1.0), local: direction.0 };
        face.local = face.turn(direction);
        face
    }

    fn turn(&self, Vector([x, y, z]): Vector<'b, 3>) -> [Float<'b>; 3] {
        let choose = |on_x, on_y, on_z| self.is_z.select(on_z, self.is_x.select(on_x, on_y));
        let sign = self.sign;
        [choose(-z * sign, x, x * sign), choose(-y, z * sign, -y), choose(x, y, z) * sign]
    }

    pub fn layer(&self) -> Int<'b> {
        self.is_z.select_int(4, self.is_x.select_int(0, 2)) + self.sign.less(0.0).select_int(1, 0)
    }

    /// From 0 to 1.
    pub fn place(&self) -> [Float<'b>; 2] {
        let scale = 0.5 / self.local[2];
        [0, 1].map(|axis| self.local[axis].mul_add(scale, 0.5))
    }

    /// How far [`place`](Self::place) moves for a small change of direction.
    pub fn movement(&self, change: Vector<'b, 3>) -> [Float<'b>; 2] {
        let (change, scale) = (self.turn(change), 0.5 / self.local[2]);
        [0, 1].map(|axis| (change[axis] - self.local[axis] * change[2] * scale * 2.0) * scale)
    }
}

/// For each face, the directions across it, down it and out of it.
const AXES: [[[i64; 3]; 3]; 6] = [
    [[0, 0, -1], [0, -1, 0], [1, 0, 0]],
    [[0, 0, 1], [0, -1, 0], [-1, 0, 0]],
    [[1, 0, 0], [0, 0, 1], [0, 1, 0]],
    [[1, 0, 0], [0, 0, -1], [0, -1, 0]],
    [[1, 0, 0], [0, -1, 0], [0, 0, 1]],
    [[-1, 0, 0], [0, -1, 0], [0, 0, -1]],
];

/// The column, row and face of the texel that adjoins a face just outside its edge.
pub(crate) fn beyond_edge([x, y]: [isize; 2], face: usize, side: usize) -> [usize; 3] {
    // In half texels from the centre of the cube.
    let side = side as i64;
    let local = [2 * x as i64 + 1 - side, 2 * y as i64 + 1 - side, side];
    let point = [0, 1, 2].map(|axis| (0..3).map(|step| AXES[face][step][axis] * local[step]).sum::<i64>());
    let along = |direction: [i64; 3]| (0..3).map(|axis| direction[axis] * point[axis]).sum::<i64>();
    let face = (0..6).max_by_key(|&face| along(AXES[face][2])).unwrap_or(face);
    let [x, y] = [0, 1].map(|step| ((along(AXES[face][step]) + side - 1) / 2).clamp(0, side - 1) as usize);
    [x, y, face]
}
