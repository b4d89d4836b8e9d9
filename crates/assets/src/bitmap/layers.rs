//! Cube maps, volumes and arrays from one image.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, Vec4};
use shadeloom_frame::{Dimension, Texture};
use shadeloom_source::Diagnostic;

use super::{Bitmap, Texels, layered_texture};

/// The unit direction through a texel of a cube's face.
pub fn cube_direction(face: u32, texel: [u32; 2], side: u32) -> Vec3 {
    let [s, t] = texel.map(|place| (2 * place + 1) as f32 / side as f32 - 1.0);
    let faces = [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]];
    Vec3::from(faces[face as usize]).normalize()
}

impl Bitmap {
    /// Cuts a row or column of squares into layers. A cube map takes six of them, or else takes the
    /// image as a panorama.
    pub fn into_layers(self, dimension: Dimension) -> Result<Vec<Self>, Diagnostic> {
        let [width, height] = self.size;
        let (side, length) = (width.min(height), width.max(height));
        if matches!(dimension, Dimension::Cube | Dimension::CubeArray) && length != 6 * side {
            return Ok((0..6).map(|face| self.panorama_face(face)).collect());
        }
        if !length.is_multiple_of(side) {
            return Err(Diagnostic::error(
                "bad-image",
                "the image of a layered texture must be a row or a column of squares",
            ));
        }
        let corner = |layer| if width > height { [layer * side, 0] } else { [0, layer * side] };
        Ok((0..length / side).map(|layer| self.region(corner(layer), [side; 2])).collect())
    }

    /// A cube map with mipmaps, from a strip of six faces or a panorama.
    pub fn into_cube(self) -> Result<Texture, Diagnostic> {
        Ok(layered_texture(Dimension::Cube, self.into_layers(Dimension::Cube)?, true))
    }

    fn panorama_face(&self, face: u32) -> Self {
        let [width, height] = self.size.map(|side| side as usize);
        let side = (self.size[0] / 4).clamp(1, 2048);
        Self::from_fn([side; 2], matches!(self.texels, Texels::Floats(_)), |column, row| {
            let ray = cube_direction(face, [column, row], side);
            let (u, v) = (0.5 + libm::atan2f(ray.x, ray.z) / TAU, libm::acosf(ray.y) / PI);
            let place = ((v * height as f32) as usize).min(height - 1) * width
                + ((u * width as f32) as usize).min(width - 1);
            match &self.texels {
                Texels::Bytes(texels) => Vec4::from(texels[place].map(f32::from)) / 255.0,
                Texels::Floats(texels) => texels[place].into(),
            }
        })
    }
}
