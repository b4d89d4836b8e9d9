use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Mat4;
use shadeloom_frame::{Draw, Format, Frame, Mesh, Pass, Pipeline, State, Step, Subject, Target};
use shadeloom_godot_files::Files;
use shadeloom_lower::settings_to_words;
use shadeloom_scene::preview::{self, Lens, rows};
use shadeloom_scene::{Facts, Options, Orbit, Parameter, Scene, Setting, UniformLayout, View};
use shadeloom_source::{Diagnostic, Result};

use crate::material::Material;
use crate::program::{BACKGROUND, Compiler, Uniform};
use crate::uniforms::Uniforms;

pub struct Godot2Scene {
    options: Options,
    files: Vec<PathBuf>,
    material: Material,
    uniforms: Uniforms,
    mesh: Arc<Mesh>,
    orbit: Orbit,
    subject: Arc<Subject>,
    /// Made when a frame needs them.
    compiled: Option<Compiled>,
    targets: Option<Targets>,
}

struct Compiled {
    layout: UniformLayout<Uniform>,
    main: Arc<Pipeline>,
    pre_pass: Option<Arc<Pipeline>>,
}

#[derive(Clone)]
struct Targets {
    picture: Target,
    depth: Target,
    /// Drawn to in the picture's place where colours come out premultiplied.
    buffer: Option<Target>,
}

impl Godot2Scene {
    pub fn new(path: &Path, options: &Options) -> Result<Self> {
        preview::refuse_scene_options(options, "a Godot 2 material")?;
        let files = Files::around(path)?;
        let document = files.document(path)?;
        let resource = document
            .resource()
            .ok_or_else(|| shadeloom_godot_files::unsupported("a Godot 2 scene").in_file(path))?;
        let material = Material::new(resource, &files)?;
        let uniforms = Uniforms::new(&material, resource, &files)?;
        let mesh = Arc::new(crate::mesh::load(options)?);
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        let bounds = mesh.bounds();
        let mut scene = Self {
            options: options.clone(),
            files: files.paths(),
            material,
            uniforms,
            mesh,
            orbit: Orbit::framing(bounds),
            subject: Arc::new(Subject { name, cull_box: Some(bounds), ..Subject::default() }),
            compiled: None,
            targets: None,
        };
        let parameters = scene.parameters();
        preview::set_images(&mut scene, &parameters, &options.images)?;
        Ok(scene)
    }

    fn compile(&self) -> Result<Compiled, Diagnostic> {
        let layout = UniformLayout::default();
        let compiler = Compiler {
            material: &self.material,
            uniforms: &self.uniforms,
            options: &self.options,
            layout: &layout,
        };
        let main = Arc::new(compiler.compile(false)?);
        let pre_pass =
            self.material.has_pre_pass.then(|| compiler.compile(true).map(Arc::new)).transpose()?;
        Ok(Compiled { layout, main, pre_pass })
    }

    fn draws(&self, compiled: &Compiled, view: &View) -> Vec<Draw> {
        let orbit = view.orbit.unwrap_or(self.orbit);
        let camera = Mat4::from(orbit.camera_to_world());
        let uniforms = compiled.layout.fill(|uniform, words| {
            let floats = match uniform {
                Uniform::Material(name, ty) => {
                    return words.copy_from_slice(&settings_to_words(ty, &self.uniforms.numbers(name)));
                }
                Uniform::Time => vec![view.time as f32],
                Uniform::Size => view.size.map(|side| side as f32).into(),
                Uniform::View => rows(camera.inverse()),
                Uniform::InverseView => rows(camera),
                Uniform::Projection => rows(Lens::new(orbit, view).projection),
            };
            words.iter_mut().zip(floats).for_each(|(word, float)| *word = float.to_bits());
        });
        let state = preview::on_ground(self.material.state, self.options.transparent);
        let main = Draw {
            state,
            uniforms,
            textures: self.uniforms.bindings(),
            ..Draw::new(compiled.main.clone(), self.mesh.clone().into())
        };
        let state = State { depth_write: true, color_write: [false; 4], blend: None, ..state };
        let pre_pass = compiled.pre_pass.clone().map(|pipeline| Draw { pipeline, state, ..main.clone() });
        pre_pass
            .into_iter()
            .chain([Draw { subject: Some(self.subject.clone()), ..main }])
            .filter(|_| self.material.is_visible)
            .collect()
    }

    fn targets(&mut self, size: [u32; 2]) -> Targets {
        self.targets.take_if(|targets| targets.picture.shape().size != size);
        let is_premultiplied = self.options.transparent && self.material.state.blend.is_some();
        let new = || Targets {
            picture: Target::new(size, self.options.picture_format),
            depth: Target::new(size, Format::Depth),
            buffer: is_premultiplied.then(|| Target::new(size, Format::Rgba16Float)),
        };
        self.targets.get_or_insert_with(new).clone()
    }
}

impl Scene for Godot2Scene {
    fn parameters(&self) -> Vec<Parameter> {
        self.uniforms.parameters.clone()
    }

    fn set(&mut self, name: &str, value: &Setting) -> Result<()> {
        self.compiled.take_if(|_| !self.options.live_parameters);
        Ok(self.uniforms.set(name, value)?)
    }

    fn frame(&mut self, view: &View) -> Result<Frame> {
        let compiled = self.compiled.take().map_or_else(|| self.compile(), Ok)?;
        let draws = self.draws(&compiled, view);
        self.compiled = Some(compiled);
        let Targets { picture, depth, buffer } = self.targets(view.size);
        let [red, green, blue] = BACKGROUND;
        let pass = Pass {
            label: "material",
            color: Some(buffer.as_ref().unwrap_or(&picture).into()),
            clear_color: Some(if self.options.transparent { [0.0; 4] } else { [red, green, blue, 1.0] }),
            depth: Some((&depth).into()),
            clear_depth: Some(1.0),
            draws,
        };
        let resolve = buffer.map(|buffer| Pass::single("resolve", &picture, preview::resolve(&buffer, true)));
        Ok(Frame { steps: [pass].into_iter().chain(resolve).map(Step::Pass).collect(), picture })
    }

    fn facts(&self) -> Facts {
        let stages = self.material.stages();
        Facts {
            files: [self.files.clone(), preview::given_files(&self.uniforms.parameters, &self.options)]
                .concat(),
            modules: stages.map(Arc::clone).into(),
            is_animated: stages.iter().any(|module| module.global_named("TIME").is_some()),
            orbit: Some(self.orbit),
            ..Facts::default()
        }
    }
}
