//! A pass's program: its text, the macros that choose its variant, and its check.

use std::sync::Arc;

use shadeloom_lang::{Checked, hlsl};
use shadeloom_scene::Options;
use shadeloom_source::{Diagnostic, Location, Source};

use crate::library;
use crate::material::Material;
use crate::pragmas::{Pragmas, Transparency};
use crate::shaderlab::{Command, Commands, Language, Operand, Pass, PassKind, Shader, unsupported};
use crate::state;

pub type Macros = Vec<(String, String)>;

/// When Unity runs a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightMode {
    Always,
    ForwardBase,
    ForwardAdd,
    /// Lit per vertex, and drawn only where there is no forward pass.
    Vertex,
    ShadowCaster,
    Deferred,
    Meta,
    /// One that the forward renderer never runs.
    Other,
}

#[derive(Clone, Debug)]
pub struct Program {
    /// The shared blocks, then the pass's own.
    texts: Vec<Arc<Source>>,
    pub pragmas: Pragmas,
    pub light_mode: LightMode,
    pub commands: Commands,
    pub location: Location,
}

impl LightMode {
    pub fn of(pass: &Pass) -> Self {
        match pass.tags.get("lightmode").unwrap_or("always") {
            "always" | "srpdefaultunlit" => Self::Always,
            "forwardbase" => Self::ForwardBase,
            "forwardadd" => Self::ForwardAdd,
            "vertex" => Self::Vertex,
            "shadowcaster" => Self::ShadowCaster,
            "deferred" => Self::Deferred,
            "meta" => Self::Meta,
            _ => Self::Other,
        }
    }

    fn macro_name(self) -> Option<&'static str> {
        match self {
            Self::ForwardBase => Some("UNITY_PASS_FORWARDBASE"),
            Self::ForwardAdd => Some("UNITY_PASS_FORWARDADD"),
            Self::ShadowCaster => Some("UNITY_PASS_SHADOWCASTER"),
            Self::Deferred => Some("UNITY_PASS_DEFERRED"),
            Self::Meta => Some("UNITY_PASS_META"),
            Self::Always | Self::Vertex | Self::Other => None,
        }
    }
}

impl Program {
    /// `None` for a `GrabPass`, and for a pass with no program that only fills depth or stencil.
    pub fn of(shader: &Shader, pass: &Pass) -> Result<Option<Self>, Diagnostic> {
        let refused = |what: &str| Err(unsupported(what).at(pass.location.clone()));
        let is_colorless = pass.commands.get(&Command::ColorMask) == Some(&Operand::Number(0.0));
        let code = match &pass.kind {
            PassKind::Program(code) if code.language == Language::Glsl => return refused("`GLSLPROGRAM` is"),
            PassKind::Program(code) => code,
            PassKind::Grab(_) => return Ok(None),
            PassKind::FixedFunction if is_colorless => return Ok(None),
            PassKind::FixedFunction => {
                return refused("fixed-function passes, which have no `CGPROGRAM`, are");
            }
            PassKind::UsePass => return refused("`UsePass` is"),
        };
        let shared = shader.shared_code.iter().filter(|shared| shared.language == code.language);
        let texts: Vec<_> = shared.chain([code]).map(|code| code.text.clone()).collect();
        let pragmas = Pragmas::read(&texts)?;
        let (mut light_mode, mut commands) = (LightMode::of(pass), pass.commands.clone());
        if let Some(surface) = &pragmas.surface {
            light_mode = LightMode::ForwardBase;
            commands.extend(state::of_surface(surface));
        }
        Ok(Some(Self { texts, pragmas, light_mode, commands, location: pass.location.clone() }))
    }

    /// The macros of the variant that Unity would choose for this material.
    pub fn macros(&self, material: &Material, options: &Options, has_shadows: bool) -> Macros {
        let surface = self.pragmas.surface.as_ref();
        let lacks = |option| !surface.is_some_and(|surface| surface.has(option));
        let transparency = surface.map_or(Transparency::Opaque, |surface| surface.transparency());
        let is_lit = self.light_mode == LightMode::ForwardBase;
        let is_shadowed = is_lit && has_shadows && lacks("noshadow") && transparency == Transparency::Opaque;
        let from_scene = [
            ("DIRECTIONAL", true),
            ("LIGHTPROBE_SH", is_lit && lacks("noambient")),
            ("SHADOWS_SCREEN", is_shadowed),
        ];
        let mut enabled = material.keywords();
        enabled.extend(from_scene.iter().filter(|(_, is_on)| *is_on).map(|(keyword, _)| keyword.to_string()));

        let is_given = |keyword: &String| options.defines.iter().any(|(name, _)| name == keyword);
        let open_sets = self.pragmas.keyword_sets.iter().filter(|set| !set.iter().any(is_given));
        let chosen =
            open_sets.map(|set| set.iter().find(|keyword| enabled.contains(keyword)).unwrap_or(&set[0]));
        let flags = chosen
            .map(String::as_str)
            .filter(|keyword| keyword.contains(|letter| letter != '_'))
            .chain(self.light_mode.macro_name())
            .chain((transparency == Transparency::Premultiplied).then_some("_ALPHAPREMULTIPLY_ON"));
        let target = ("SHADER_TARGET".to_owned(), self.pragmas.target.unwrap_or(25).to_string());
        flags
            .map(|name| (name.to_owned(), "1".to_owned()))
            .chain([target])
            .chain(options.defines.clone())
            .collect()
    }

    pub fn check(&self, macros: &Macros, options: &Options) -> Checked {
        let surface = self.pragmas.surface.as_ref();
        let implied = [
            Some("HLSLSupport.cginc"),
            Some("UnityShaderVariables.cginc"),
            surface.map(|_| "Surface.cginc"),
            surface.filter(|surface| surface.is_physically_based()).map(|_| "UnityPBSLighting.cginc"),
        ];
        let roots: Vec<_> =
            implied.into_iter().flatten().filter_map(library::built_in).chain(self.texts.clone()).collect();
        hlsl::check(&roots, macros, &|name, from| library::resolve(name, from, &options.include_folders))
    }
}
