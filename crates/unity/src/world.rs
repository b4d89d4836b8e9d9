//! What stays the same from frame to frame: the object's place, the sun and the ambient light.

use glam::{Mat4, Vec3, Vec4};
use shadeloom_scene::preview::rows;

use crate::sky;

/// Unity's default light is turned by (50, -30, 0) degrees.
pub const TOWARDS_SUN: Vec3 = Vec3::new(0.321_393_8, 0.766_044_4, -0.556_670_4);
const SUN_COLOR: Vec4 = Vec4::new(1.0, 0.956_862_7, 0.839_215_7, 1.0);
/// Sky, equator and ground.
const AMBIENT_COLORS: [Vec3; 3] =
    [Vec3::new(0.212, 0.227, 0.259), Vec3::new(0.114, 0.125, 0.133), Vec3::new(0.047, 0.043, 0.035)];

#[derive(Clone, Copy, Default)]
pub struct World {
    /// Half a turn about Y, which makes an imported model face the camera.
    pub is_turned: bool,
    pub has_sun: bool,
    pub has_sky: bool,
}

impl World {
    /// Scales the mesh's space to the world's, and back.
    pub fn turn(&self) -> Vec3 {
        if self.is_turned { Vec3::new(-1.0, 1.0, -1.0) } else { Vec3::ONE }
    }

    /// The built-in variable of this name, if it is one of the world's.
    pub fn value(&self, name: &str) -> Option<Vec<f32>> {
        let ambient = |color: Vec3| if self.has_sky { color.extend(1.0) } else { Vec4::W };
        let vector = match name {
            "unity_ObjectToWorld" | "unity_WorldToObject" => {
                return Some(rows(Mat4::from_scale(self.turn())));
            }
            "unity_WorldTransformParams" => Vec4::W,
            "unity_LODFade" | "unity_SpecCube0_HDR" | "unity_SpecCube1_HDR" => Vec4::new(1.0, 1.0, 0.0, 0.0),
            "unity_SpecCube0_BoxMin" => Vec4::W,
            "unity_4LightAtten0" => Vec4::ONE,
            "unity_LightAtten" => Vec4::new(-1.0, 1.0, 0.0, 0.0),
            "unity_FogColor" => Vec4::new(0.5, 0.5, 0.5, 1.0),
            "_WorldSpaceLightPos0" => TOWARDS_SUN.extend(0.0),
            "_LightColor0" | "unity_LightColor" if self.has_sun => SUN_COLOR,
            "_LightColor0" | "unity_LightColor" => Vec4::ZERO,
            "glstate_lightmodel_ambient" => 0.5 * ambient(AMBIENT_COLORS[0]),
            "unity_AmbientSky" => ambient(AMBIENT_COLORS[0]),
            "unity_AmbientEquator" => ambient(AMBIENT_COLORS[1]),
            "unity_AmbientGround" => ambient(AMBIENT_COLORS[2]),
            _ => self.harmonic(name.strip_prefix("unity_SH")?)?,
        };
        Some(vector.to_array().into())
    }

    /// Unity's harmonics have terms in z² and x² - y², and y² is half of 1 less those two.
    fn harmonic(&self, name: &str) -> Option<Vec4> {
        let [constant, linear, square] = if self.has_sky { sky::irradiance() } else { [Vec3::ZERO; 3] };
        let channel = || "rgb".find(name.get(1..)?);
        Some(match name.chars().next()? {
            'A' => Vec4::new(0.0, linear[channel()?], 0.0, (constant + 0.5 * square)[channel()?]),
            'B' => Vec4::Z * -0.5 * square[channel()?],
            'C' => (-0.5 * square).extend(1.0),
            _ => return None,
        })
    }
}
