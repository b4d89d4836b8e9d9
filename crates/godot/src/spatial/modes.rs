//! What a spatial shader's render modes and built-ins say about how it is drawn.

use shadeloom_frame::{
    Blend, BlendFactor, BlendPart, Compare, Cull, State, Stencil, StencilOperation, Winding,
};
use shadeloom_lang::tree::{Module, Storage};
use shadeloom_lower::Usage;

use crate::material::{self, Material, SlotImage};

/// Naming the second of a pair turns on the feature of the first.
const COMPANIONS: [(&str, &str); 6] = [
    ("RIM", "RIM_TINT"),
    ("CLEARCOAT", "CLEARCOAT_ROUGHNESS"),
    ("ANISOTROPY", "ANISOTROPY_FLOW"),
    ("NORMAL_MAP", "NORMAL_MAP_DEPTH"),
    ("ALPHA_ANTIALIASING_EDGE", "ALPHA_TEXTURE_COORDINATE"),
    ("POINT_SIZE", "POINT_COORD"),
];

/// Godot turns a feature on when the shader names its built-in anywhere, even in a dead branch.
pub fn uses(module: &Module, built_in: &str) -> bool {
    let is_named = |name: &str| {
        module
            .globals
            .iter()
            .any(|global| &*global.name == name && matches!(global.storage, Storage::BuiltIn))
    };
    is_named(built_in)
        || COMPANIONS.iter().any(|&(feature, companion)| feature == built_in && is_named(companion))
}

/// Which textures of the picture so far a material reads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reads {
    pub screen: bool,
    pub screen_mipmaps: bool,
    pub depth: bool,
    pub normals: bool,
}

impl Reads {
    fn of(material: &Material) -> Self {
        let reads = material.textures().iter().map(|slot| {
            let screen = matches!(slot.image, SlotImage::Screen);
            Self {
                screen,
                screen_mipmaps: screen && slot.sampler.mipmaps.is_some(),
                depth: matches!(slot.image, SlotImage::Depth),
                normals: matches!(slot.image, SlotImage::NormalRoughness),
            }
        });
        reads.fold(Self::default(), Self::or)
    }

    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            screen: self.screen || other.screen,
            screen_mipmaps: self.screen_mipmaps || other.screen_mipmaps,
            depth: self.depth || other.depth,
            normals: self.normals || other.normals,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Modes {
    /// Whether it is drawn after everything opaque, back to front.
    pub is_transparent: bool,
    /// Whether it is drawn in the depth prepass and in shadow maps.
    pub is_solid: bool,
    /// Whether Godot draws its depth with the default material, taking the result to be the same.
    pub has_plain_depth: bool,
    pub writes_depth: bool,
    /// Whether it can be drawn or lit somewhere other than where its mesh is.
    pub is_displaced: bool,
    pub is_lit: bool,
    pub takes_shadows: bool,
    pub scatters: bool,
    pub has_light_function: bool,
    pub reads: Reads,
    /// As in the transparent pass.
    state: State,
}

impl Modes {
    pub fn of(material: &Material) -> Self {
        let module: &Module = material.module();
        let has = |mode| module.has_render_mode(mode);
        let usage = |name| module.function_named(name).map(|id| Usage::of(module, id)).unwrap_or_default();
        let (vertex, fragment) = (usage("vertex"), usage("fragment"));
        let (reads, state) = (Reads::of(material), transparent_state(module));

        let is_cut = uses(module, "ALPHA_SCISSOR_THRESHOLD") || uses(module, "ALPHA_HASH_SCALE");
        let is_feathered = uses(module, "ALPHA_ANTIALIASING_EDGE");
        let has_soft_depth = has("depth_prepass_alpha") || is_feathered;
        let is_blended = (uses(module, "ALPHA") && (!is_cut || is_feathered))
            || (!state.alpha_to_coverage
                && ["blend_add", "blend_sub", "blend_mul", "blend_premul_alpha"].into_iter().any(has))
            || (reads.screen || reads.depth || reads.normals);
        let has_usual_depth = !has("depth_draw_never") && state.depth_test == Compare::GreaterEqual;
        let moves = ["VERTEX", "POSITION", "MODELVIEW_MATRIX", "PROJECTION_MATRIX", "Z_CLIP_SCALE"]
            .into_iter()
            .any(|name| vertex.writes(module, name))
            || uses(module, "POINT_SIZE");
        let has_own_depth = moves
            || fragment.discards
            || fragment.writes(module, "DEPTH")
            || usage("light").discards
            || (is_cut || has_soft_depth)
            || (state.cull != Cull::Back || state.stencil.is_some())
            || (has("world_vertex_coords") || has("wireframe"));
        Self {
            is_transparent: is_blended || !has_usual_depth,
            is_solid: has_usual_depth && (!is_blended || has_soft_depth),
            has_plain_depth: !has_own_depth,
            writes_depth: fragment.writes(module, "DEPTH"),
            is_displaced: moves || has("skip_vertex_transform") || uses(module, "LIGHT_VERTEX"),
            is_lit: !has("unshaded"),
            takes_shadows: !has("unshaded") && !has("shadows_disabled"),
            scatters: !has("unshaded") && uses(module, "SSS_STRENGTH"),
            has_light_function: module.function_named("light").is_some(),
            reads,
            state,
        }
    }

    pub fn has_stencil(&self) -> bool {
        self.state.stencil.is_some()
    }

    pub fn transparent_state(&self) -> State {
        self.state
    }

    pub fn opaque_state(&self) -> State {
        State { blend: None, alpha_to_coverage: false, depth_write: true, ..self.state }
    }

    pub fn depth_state(&self) -> State {
        State { stencil: None, ..self.opaque_state() }
    }
}

/// The state that culls the other side.
pub fn reversed(state: State) -> State {
    let cull = match state.cull {
        Cull::None => Cull::None,
        Cull::Back => Cull::Front,
        Cull::Front => Cull::Back,
    };
    State { cull, ..state }
}

fn transparent_state(module: &Module) -> State {
    let has = |mode| module.has_render_mode(mode);
    let alpha_to_coverage = has("alpha_to_coverage") || has("alpha_to_coverage_and_one");
    let cull = match () {
        () if has("cull_disabled") || uses(module, "POINT_SIZE") => Cull::None,
        () if has("cull_front") => Cull::Front,
        () => Cull::Back,
    };
    let depth_test = match () {
        () if has("depth_test_disabled") => Compare::Always,
        () if has("depth_test_inverted") => Compare::Less,
        () => Compare::GreaterEqual,
    };
    State {
        front: Winding::Clockwise,
        cull,
        depth_test,
        depth_write: has("depth_draw_always") && depth_test != Compare::Always,
        stencil: stencil(module),
        blend: Some(blend(module, alpha_to_coverage)),
        alpha_to_coverage,
        ..State::default()
    }
}

fn blend(module: &Module, alpha_to_coverage: bool) -> Blend {
    if alpha_to_coverage {
        return Blend { alpha: BlendPart::add(BlendFactor::One, BlendFactor::Zero), ..material::blend(None) };
    }
    material::blend(Some(module))
}

/// In the order of `StandardMaterial3D.stencil_compare`.
pub const STENCIL_TESTS: [(&str, Compare); 7] = [
    ("compare_always", Compare::Always),
    ("compare_less", Compare::Less),
    ("compare_equal", Compare::Equal),
    ("compare_less_or_equal", Compare::LessEqual),
    ("compare_greater", Compare::Greater),
    ("compare_not_equal", Compare::NotEqual),
    ("compare_greater_or_equal", Compare::GreaterEqual),
];

fn stencil(module: &Module) -> Option<Stencil> {
    let has = |mode: &str| module.stencil_modes.iter().any(|(name, _)| &**name == mode);
    let reference: u32 = module.stencil_modes.iter().find_map(|(name, _)| name.parse().ok())?;
    let operation = |mode| if has(mode) { StencilOperation::Replace } else { StencilOperation::Keep };
    Some(Stencil {
        reference: reference as u8,
        test: STENCIL_TESTS.iter().find(|(mode, _)| has(mode)).map_or(Compare::Always, |found| found.1),
        read_mask: if has("read") { u8::MAX } else { 0 },
        write_mask: u8::MAX,
        on_pass: operation("write"),
        on_fail: StencilOperation::Keep,
        on_depth_fail: operation("write_depth_fail"),
    })
}
