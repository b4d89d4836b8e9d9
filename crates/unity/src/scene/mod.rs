//! A loaded shader, with its material and the object that it is shown on.

mod draw;
mod frame;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use shadeloom_frame::{Bounds, Frame, Mesh, Subject, Target};
use shadeloom_lang::tree::{Expr, ExprKind, Module, Name};
use shadeloom_scene::{
    Facts, MeshChoice, Options, Orbit, Parameter, ParameterKind, Scene, Setting, View, preview,
};
use shadeloom_source::{Diagnostic, Error, Result, Severity};

use crate::compile::{TIMES, is_given_by_engine};
use crate::material::Material;
use crate::mesh::{self, MIRROR_Z};
use crate::plan::{Action, Plan};
use crate::program::{LightMode, Macros, Program};
use crate::shaderlab::{Command, Property, Shader, is_unsupported};
use crate::state::PassState;
use crate::textures::{MAIN, Textures};
use crate::world::World;
use draw::Pipelines;

const LOW_PITCH: f32 = 12.0;

pub struct UnityScene {
    path: PathBuf,
    options: Options,
    properties: Vec<Property>,
    plan: Plan,
    material: Material,
    textures: Textures,
    world: World,
    mesh: Arc<Mesh>,
    /// Of the mesh, in the world.
    bounds: Bounds,
    subject: Arc<Subject>,
    /// Whether it is drawn as a full-screen effect.
    is_effect: bool,
    /// For each of the plan's programs.
    variants: Vec<Variant>,
    /// Made when a frame needs them.
    pipelines: Option<Pipelines>,
    targets: FxHashMap<String, Target>,
}

/// A program as checked with one set of keywords.
#[derive(Clone)]
struct Variant {
    macros: Macros,
    module: Arc<Module>,
    notes: Vec<Diagnostic>,
    globals_read: FxHashSet<Name>,
}

impl UnityScene {
    pub fn new(path: &Path, shader: Shader, options: &Options) -> Result<Self> {
        preview::refuse_scene_options(options, "a Unity shader")?;
        let plan = Plan::new(&shader, options).map_err(|fault| fault.in_file(path))?;
        let material = Material::new(&shader.properties);
        let is_effect = match &options.mesh {
            Some(choice) => *choice == MeshChoice::from("screen"),
            None => looks_like_effect(&plan, &material, options),
        };
        let choice =
            options.mesh.clone().unwrap_or_else(|| if plan.is_flat { "quad" } else { "sphere" }.into());
        let mesh =
            if is_effect { mesh::screen(options.subdivide) } else { mesh::load(&choice, options.subdivide) }?;
        let is_turned = matches!(choice, MeshChoice::File(_));
        let world = World { is_turned, has_sun: !options.no_sun, has_sky: !options.no_environment };
        let own_bounds = mesh.bounds();
        let subject = Subject {
            name: path.file_name().unwrap_or_default().to_string_lossy().into(),
            cull_box: Some(own_bounds),
            left_handed: true,
            v_runs_up: true,
            ..Subject::default()
        };
        let mut scene = Self {
            path: path.to_owned(),
            options: options.clone(),
            properties: shader.properties,
            plan,
            material,
            textures: Textures::default(),
            world,
            bounds: own_bounds.corners().into_iter().map(|corner| corner * world.turn()).collect(),
            mesh: Arc::new(mesh),
            subject: Arc::new(subject),
            is_effect,
            variants: Vec::new(),
            pipelines: None,
            targets: FxHashMap::default(),
        };
        scene.check_variants()?;
        scene.set_images()?;
        Ok(scene)
    }

    /// Checks the programs whose keywords have changed.
    fn check_variants(&mut self) -> Result<()> {
        let mut variants = Vec::new();
        for (number, program) in self.plan.programs.iter().enumerate() {
            let macros = program.macros(&self.material, &self.options, self.has_shadows());
            let unchanged = self.variants.get(number).filter(|variant| variant.macros == macros).cloned();
            if unchanged.is_none() {
                self.pipelines = None;
            }
            variants.push(unchanged.map_or_else(|| Variant::new(program, macros, &self.options), Ok)?);
        }
        let is_grabbed = |name: &str| {
            self.plan.actions.iter().any(|action| matches!(action, Action::Grab(grabbed) if grabbed == name))
        };
        for variant in &variants {
            self.material
                .add_script_values(&variant.module, |name| is_given_by_engine(name) || is_grabbed(name));
        }
        self.variants = variants;
        Ok(())
    }

    fn has_shadows(&self) -> bool {
        self.world.has_sun && self.plan.caster.is_some() && !self.is_effect
    }

    /// The images after the shader's name go to `_MainTex`, and then to the other textures in order.
    fn set_images(&mut self) -> Result<()> {
        let mut parameters = self.parameters();
        parameters.sort_by_key(|parameter| parameter.name != MAIN);
        let images = self.options.images.clone();
        preview::set_images(self, &parameters, &images)
    }

    /// From the side away from the sun, and low enough to show the horizon unless the mesh is flat.
    fn orbit(&self) -> Orbit {
        let orbit =
            Orbit::framing(self.bounds.corners().into_iter().map(|corner| corner * MIRROR_Z).collect());
        let is_flat = self.bounds.size().y < 0.5 * self.bounds.size().max_element();
        Orbit { yaw: -orbit.yaw, pitch: if is_flat { orbit.pitch } else { LOW_PITCH }, ..orbit }
    }

    fn reads(&self, name: &str) -> bool {
        self.variants.iter().any(|variant| variant.globals_read.contains(name))
    }

    /// For the textures that Unity would take from a script or a camera.
    fn unbound_texture_notes(&self) -> impl Iterator<Item = Diagnostic> {
        let is_property = |name: &str| self.properties.iter().any(|property| property.name == name);
        let unset =
            self.material.parameters.iter().filter(|parameter| parameter.value == Setting::OwnTexture);
        let names = unset.map(|parameter| parameter.name.as_str()).filter(|name| self.reads(name));
        names.filter(move |&name| self.is_effect && name == MAIN || !is_property(name)).map(|name| {
            Diagnostic::note("unbound-texture", format!("`{name}` has no image, so it is one flat colour"))
                .with_help(format!("give one with `--set {name}=FILE`"))
        })
    }
}

impl Variant {
    fn new(program: &Program, macros: Macros, options: &Options) -> Result<Self> {
        let checked = program.check(&macros, options);
        // What follows a missing pipeline's include is noise.
        Error::check(checked.diagnostics.iter().find(|found| is_unsupported(found)))?;
        Error::check(&checked.diagnostics)?;
        let changes_picture =
            checked.diagnostics.into_iter().filter(|found| found.code() == "ignored-initialiser");
        let notes = changes_picture.map(|found| found.with_severity(Severity::Note)).collect();
        Ok(Self { macros, globals_read: globals_read(&checked.module), module: checked.module, notes })
    }
}

/// The globals that the user's own code names.
fn globals_read(module: &Module) -> FxHashSet<Name> {
    let mut names = FxHashSet::default();
    let mut note = |expr: &Expr| {
        if let ExprKind::Global(id) = expr.kind {
            names.insert(module[id].name.clone());
        }
    };
    let own = module
        .functions
        .iter()
        .filter(|function| !module.sources[function.span.source as usize].is_built_in());
    own.flat_map(|function| &function.body).for_each(|statement| statement.walk(&mut note));
    module.globals.iter().flat_map(|global| &global.initialiser).for_each(|value| value.walk(&mut note));
    names
}

/// Whether a shader is one for `Graphics.Blit`: unlit, and either given an image or written as such
/// shaders are.
fn looks_like_effect(plan: &Plan, material: &Material, options: &Options) -> bool {
    let is_written_so = |program: &Program| {
        let state = PassState { commands: &program.commands, material };
        let settings =
            [Command::Cull, Command::ZWrite, Command::ZTest].map(|command| state.number(command, 1.0));
        material.get(MAIN).is_some() && matches!(settings, [0.0, 0.0, 0.0 | 8.0])
            || program.pragmas.vertex.as_ref().is_some_and(|vertex| vertex.name == "vert_img")
    };
    let is_unlit = plan.drawn().all(|program| program.light_mode == LightMode::Always);
    is_unlit && (!options.images.is_empty() || plan.drawn().next().is_some_and(is_written_so))
}

impl Scene for UnityScene {
    fn parameters(&self) -> Vec<Parameter> {
        self.material.parameters.clone()
    }

    fn set(&mut self, name: &str, value: &Setting) -> Result<()> {
        let Some(parameter) = self.material.get(name).cloned() else { return Ok(()) };
        match (value, &parameter.kind) {
            (Setting::Image(path), &ParameterKind::Texture(dimension)) => {
                self.textures.load(
                    name,
                    path,
                    dimension,
                    self.properties.iter().find(|property| property.name == name),
                )?;
            }
            (Setting::OwnTexture, _) => self.textures.forget(name),
            _ if !self.options.live_parameters => self.pipelines = None,
            _ => {}
        }
        self.material.set(name, value);
        self.check_variants().inspect_err(|_| self.material.set(name, &parameter.value))
    }

    fn frame(&mut self, view: &View) -> Result<Frame> {
        self.build_frame(view).map_err(|fault| fault.in_file(&self.path).into())
    }

    fn facts(&self) -> Facts {
        let modules: Vec<_> = self.variants.iter().map(|variant| variant.module.clone()).collect();
        let sources =
            modules.iter().flat_map(|module| &module.sources).filter(|source| !source.is_built_in());
        let mut files: Vec<_> =
            sources.map(|source| source.path().to_owned()).chain([self.path.clone()]).collect();
        files.extend(preview::given_files(&self.material.parameters, &self.options));
        files.sort();
        files.dedup();
        let image = self.textures.image(MAIN).filter(|_| self.is_effect);
        Facts {
            files,
            modules,
            notes: self
                .plan
                .notes
                .iter()
                .chain(self.variants.iter().flat_map(|variant| &variant.notes))
                .cloned()
                .chain(self.unbound_texture_notes())
                .collect(),
            has_feedback: false,
            is_animated: TIMES.iter().any(|name| self.reads(name)),
            size: image.map(|image| [image.size()[0], image.size()[1]]),
            orbit: (!self.is_effect).then(|| self.orbit()),
        }
    }
}
