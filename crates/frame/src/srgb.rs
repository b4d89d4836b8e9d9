//! The sRGB transfer function, for one channel.

use shadeloom_ir::Float;

pub fn to_linear(encoded: f32) -> f32 {
    if encoded < 0.04045 { encoded / 12.92 } else { libm::powf((encoded + 0.055) / 1.055, 2.4) }
}

pub fn from_linear(linear: f32) -> f32 {
    if linear < 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 }
}

/// [`to_linear`], in a program.
pub fn decode(encoded: Float<'_>) -> Float<'_> {
    encoded.less(0.04045).select(encoded / 12.92, ((encoded + 0.055) / 1.055).pow(2.4))
}

/// [`from_linear`], in a program.
pub fn encode(linear: Float<'_>) -> Float<'_> {
    linear.less(0.003_130_8).select(linear * 12.92, linear.pow(1.0 / 2.4) * 1.055 - 0.055)
}
