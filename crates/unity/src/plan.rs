//! Which passes of a shader are drawn, and what casts its shadow.

use shadeloom_scene::Options;
use shadeloom_source::{Diagnostic, Severity};

use crate::program::{LightMode, Program};
use crate::shaderlab::{Commands, Pass, PassKind, Shader, SubShader, is_unsupported, unsupported};

/// Later queues neither receive shadows nor reach the camera's depth texture.
const LAST_OPAQUE_QUEUE: i32 = 2500;

pub struct Plan {
    pub programs: Vec<Program>,
    pub actions: Vec<Action>,
    pub caster: Option<Caster>,
    /// Whether the `PreviewType` tag asks for a flat mesh.
    pub is_flat: bool,
    pub notes: Vec<Diagnostic>,
}

pub enum Action {
    /// With its place among the programs.
    Draw(usize),
    /// The unmoved mesh, for depth and stencil alone.
    Mask(Commands),
    /// Copies the picture so far to the texture of this name.
    Grab(String),
}

#[derive(Clone, Copy)]
pub enum Caster {
    Program(usize),
    /// The unmoved mesh, as the fallback shader draws it.
    Fallback,
}

pub fn require_built_in_pipeline(subshader: &SubShader) -> Result<(), Diagnostic> {
    let pipeline = match subshader.tags.get("renderpipeline") {
        None | Some("") => return Ok(()),
        Some(name) if name.starts_with("hd") || name.starts_with("highdefinition") => "HDRP",
        Some(name) if name.starts_with("universal") || name.starts_with("lightweight") => "URP",
        Some(_) => "scriptable render pipeline",
    };
    let refusal =
        unsupported(format!("{pipeline} shaders are")).with_help("only the built-in pipeline is drawn");
    Err(refusal.at(subshader.location.clone()))
}

impl Plan {
    pub fn new(shader: &Shader, options: &Options) -> Result<Self, Diagnostic> {
        let subshader = choose_subshader(shader)?;
        let is_flat = subshader.tags.get("previewtype") == Some("plane");
        let mut plan = Self { programs: vec![], actions: vec![], caster: None, is_flat, notes: vec![] };
        for pass in passes_run(subshader) {
            let is_caster = LightMode::of(pass) == LightMode::ShadowCaster;
            if is_caster && plan.caster.is_some() {
                continue;
            }
            match (Program::of(shader, pass), &pass.kind) {
                (Ok(Some(program)), _) => plan.add(program, is_caster),
                (Ok(None), PassKind::Grab(name)) => plan.actions.push(Action::Grab(name.clone())),
                (Ok(None), _) if is_caster => plan.caster = Some(Caster::Fallback),
                (Ok(None), _) => plan.actions.push(Action::Mask(pass.commands.clone())),
                (Err(refusal), _) if options.skip_unsupported && is_unsupported(&refusal) => {
                    plan.notes.push(refusal.with_severity(Severity::Note));
                }
                (Err(fault), _) => return Err(fault),
            }
        }
        if plan.actions.is_empty() && plan.notes.is_empty() {
            plan.caster.ok_or_else(|| nothing_drawn(subshader))?;
            let note = Diagnostic::note(
                "nothing-to-draw",
                "this shader only casts a shadow, so the object is not seen",
            );
            plan.notes.push(note.at(subshader.location.clone()));
        }
        let casts = queue(subshader) <= LAST_OPAQUE_QUEUE;
        plan.caster = plan.caster.or_else(|| plan.fallback_caster(shader)).filter(|_| casts);
        Ok(plan)
    }

    fn add(&mut self, program: Program, is_caster: bool) {
        let number = self.programs.len();
        if is_caster || program.pragmas.surface.as_ref().is_some_and(|surface| surface.has("addshadow")) {
            self.caster.get_or_insert(Caster::Program(number));
        }
        if !is_caster {
            self.actions.push(Action::Draw(number));
        }
        self.programs.push(program);
    }

    /// Unity's own shaders cast shadows, apart from the see-through and unlit ones. A cutout one has
    /// the holes that the first program has.
    fn fallback_caster(&self, shader: &Shader) -> Option<Caster> {
        let name = shader.fallback.as_ref()?.to_lowercase();
        if name.contains("cutout") {
            return self.programs.first().map(|_| Caster::Program(0));
        }
        let casts_none =
            ["transparent", "unlit", "particles", "sprites", "hidden"].iter().any(|kind| name.contains(kind));
        (!casts_none && !name.is_empty()).then_some(Caster::Fallback)
    }

    /// The programs that make the picture, in order.
    pub fn drawn(&self) -> impl Iterator<Item = &Program> {
        self.actions.iter().filter_map(|action| match action {
            Action::Draw(number) => Some(&self.programs[*number]),
            _ => None,
        })
    }
}

fn passes_run(subshader: &SubShader) -> impl Iterator<Item = &Pass> {
    let is_forward = subshader.passes.iter().any(|pass| LightMode::of(pass) == LightMode::ForwardBase);
    subshader.passes.iter().filter(move |pass| match LightMode::of(pass) {
        LightMode::Always | LightMode::ForwardBase | LightMode::ShadowCaster => true,
        LightMode::Vertex => !is_forward,
        _ => false,
    })
}

/// The passes without which there is no picture. Where none could be run, that is all of them.
pub fn needed_passes(shader: &Shader) -> Vec<&Pass> {
    let run: Vec<_> = choose_subshader(shader).into_iter().flat_map(passes_run).collect();
    if run.is_empty() {
        shader.subshaders.iter().flat_map(|subshader| &subshader.passes).collect()
    } else {
        run
    }
}

fn choose_subshader(shader: &Shader) -> Result<&SubShader, Diagnostic> {
    let first = shader.subshaders.first().ok_or_else(|| match &shader.fallback {
        Some(name) => {
            unsupported(format!("a shader with no `SubShader`, which falls back on \"{name}\", is"))
        }
        None => Diagnostic::error("nothing-to-draw", "this shader has no `SubShader`, so it draws nothing"),
    })?;
    let chosen = shader
        .subshaders
        .iter()
        .find(|subshader| require_built_in_pipeline(subshader).is_ok())
        .unwrap_or(first);
    require_built_in_pipeline(chosen).map(|()| chosen)
}

fn nothing_drawn(subshader: &SubShader) -> Diagnostic {
    let refusal = match subshader.passes.first().and_then(|pass| pass.tags.get("lightmode")) {
        Some(mode) if mode.starts_with("universal") => unsupported("URP shaders are"),
        Some(mode) => unsupported(format!("a shader with only passes such as LightMode \"{mode}\" is"))
            .with_help("the passes that are drawn have no LightMode, or Always, ForwardBase or Vertex"),
        None => Diagnostic::error("nothing-to-draw", "this `SubShader` has no pass, so it draws nothing"),
    };
    refusal.at(subshader.location.clone())
}

fn queue(subshader: &SubShader) -> i32 {
    let text: String = subshader.tags.get("queue").unwrap_or("geometry").split_whitespace().collect();
    let (name, offset) =
        text.split_at(text.find(|letter: char| !letter.is_alphabetic()).unwrap_or(text.len()));
    let base: i32 = match name {
        "" => 0,
        "background" => 1000,
        "alphatest" => 2450,
        "transparent" => 3000,
        "overlay" => 4000,
        _ => 2000,
    };
    base.saturating_add(offset.parse().unwrap_or(0))
}
