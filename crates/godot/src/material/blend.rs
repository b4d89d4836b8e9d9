//! The blend modes that 2D and 3D shaders share.

use shadeloom_frame::BlendFactor::{
    Destination, DestinationAlpha, One, OneMinusSourceAlpha, SourceAlpha, Zero,
};
use shadeloom_frame::{Blend, BlendOperation, BlendPart};
use shadeloom_lang::tree::Module;

/// What a shader's render modes ask for. With no shader it is `blend_mix`.
pub fn blend(module: Option<&Module>) -> Blend {
    let both = |part| Blend { color: part, alpha: part };
    let (added, over) = (BlendPart::add(SourceAlpha, One), BlendPart::add(One, OneMinusSourceAlpha));
    let mut modes = module.into_iter().flat_map(|module| &module.render_modes);
    match modes.find_map(|(mode, _)| mode.strip_prefix("blend_")) {
        Some("add") => both(added),
        Some("sub") => both(BlendPart { operation: BlendOperation::ReverseSubtract, ..added }),
        Some("mul") => {
            Blend { color: BlendPart::add(Destination, Zero), alpha: BlendPart::add(DestinationAlpha, Zero) }
        }
        Some("premul_alpha") => both(over),
        _ => Blend { color: BlendPart::add(SourceAlpha, OneMinusSourceAlpha), alpha: over },
    }
}
