//! A `ShaderMaterial`: its code and its settings.

use std::sync::Arc;

use shadeloom_frame::{Blend, BlendFactor, BlendOperation, BlendPart, Compare, Cull, State, Winding};
use shadeloom_godot_files::{Files, Resource};
use shadeloom_lang::Checked;
use shadeloom_lang::godot2::{self, Stage};
use shadeloom_lang::tree::Module;
use shadeloom_source::{Diagnostic, Error, Result, Source};

/// Mix, Add, Sub, Mul and PMAlpha.
const BLEND_MODES: [BlendPart; 5] = {
    use BlendFactor::*;
    [
        BlendPart::add(SourceAlpha, OneMinusSourceAlpha),
        BlendPart::add(SourceAlpha, One),
        BlendPart { source: SourceAlpha, destination: One, operation: BlendOperation::ReverseSubtract },
        BlendPart::add(Destination, Zero),
        BlendPart::add(One, OneMinusSourceAlpha),
    ]
};

#[derive(Clone, Copy, PartialEq)]
enum DepthDraw {
    Always,
    OpaqueOnly,
    OpaquePrePass,
    Never,
}

pub struct Material {
    pub vertex: Arc<Module>,
    pub fragment: Arc<Module>,
    pub light: Arc<Module>,
    pub state: State,
    pub is_visible: bool,
    pub is_unshaded: bool,
    /// Whether the nearly opaque pixels fill the depth buffer first.
    pub has_pre_pass: bool,
}

/// The `MaterialShader` that a file's resource is or holds.
pub fn shader_of(resource: &Arc<Resource>, files: &Files) -> Result<Arc<Resource>> {
    let shader = match &*resource.class {
        "ShaderMaterial" => files
            .resource(resource, "shader/shader")?
            .ok_or_else(|| resource.error("this material has no shader"))?,
        _ => resource.clone(),
    };
    if &*shader.class != "MaterialShader" {
        let refusal = shader.unsupported(&format!("Godot 2's {}", shader.class));
        return Err(refusal
            .with_help("give a ShaderMaterial or a MaterialShader, with its code in a `.tres` file")
            .into());
    }
    Ok(shader)
}

/// The vertex, fragment and light code.
pub fn check_stages(shader: &Resource) -> Result<[Checked; 3], Diagnostic> {
    let code = shader.get("_code").map(|code| code.dictionary()).transpose()?.unwrap_or_default();
    let path = shader.location.as_ref().map(|location| location.path().to_owned()).unwrap_or_default();
    let check = |key, stage| {
        let source = code.get(key).map_or_else(|| Ok(Source::new(&path, "")), |text| text.source())?;
        Ok::<_, Diagnostic>(godot2::check(&source, stage))
    };
    Ok([check("vertex", Stage::Vertex)?, check("fragment", Stage::Fragment)?, check("light", Stage::Light)?])
}

impl Material {
    pub fn new(resource: &Arc<Resource>, files: &Files) -> Result<Self> {
        let stages = check_stages(&*shader_of(resource, files)?)?;
        Error::check(stages.iter().flat_map(|stage| &stage.diagnostics))?;
        let [vertex, fragment, light] = stages.map(|stage| stage.module);

        let flag = |name: &str| resource.bool(&format!("flags/{name}"), name == "visible");
        let mode = resource.choice("params/blend_mode", 0, &BLEND_MODES)?;
        let depth_draws =
            [DepthDraw::Always, DepthDraw::OpaqueOnly, DepthDraw::OpaquePrePass, DepthDraw::Never];
        let depth_draw = resource.choice("params/depth_draw", 1, &depth_draws)?;
        let is_blended = mode != BLEND_MODES[0] || fragment.has_render_mode(godot2::WRITES_ALPHA);
        let is_on_top = flag("on_top")?;
        let state = State {
            front: if flag("invert_faces")? { Winding::CounterClockwise } else { Winding::Clockwise },
            cull: if flag("double_sided")? { Cull::None } else { Cull::Back },
            depth_test: if is_on_top { Compare::Always } else { Compare::LessEqual },
            depth_write: depth_draw == DepthDraw::Always
                || depth_draw != DepthDraw::Never && !is_blended && !is_on_top,
            // The picture stays opaque.
            blend: is_blended
                .then_some(Blend { color: mode, alpha: BlendPart::add(BlendFactor::Zero, BlendFactor::One) }),
            ..State::default()
        };
        let has_pre_pass = is_blended && depth_draw == DepthDraw::OpaquePrePass;
        Ok(Self {
            vertex,
            fragment,
            light,
            state,
            is_visible: flag("visible")?,
            is_unshaded: flag("unshaded")?,
            has_pre_pass,
        })
    }

    pub fn stages(&self) -> [&Arc<Module>; 3] {
        [&self.vertex, &self.fragment, &self.light]
    }
}
