//! The conventions of glslViewer and of the Book of Shaders, which it grew from.

mod channels;

use std::sync::Arc;

use shadeloom_frame::Topology;
use shadeloom_lang::Checked;
use shadeloom_lang::cpp::Version;
use shadeloom_lang::glsl::Stage;
use shadeloom_lang::tree::Name;
use shadeloom_scene::Options;
use shadeloom_source::{Diagnostic, Limit, Result, SHADER_BYTES, Source};

use crate::compile::{Compiler, Unit, add_pass};
use crate::model::{Model, VARYINGS};
use crate::outline::Outline;
use crate::plan::{Entry, PassPlan, Plan, Shader};
use crate::{ending, file_name};

pub const BUFFERS: Limit = Limit::new("buffer passes in a GLSL shader", 32);

/// The release whose conventions are followed, as its `GLSLVIEWER` macro spells it.
const RELEASE: &str = "352";
const POSTPROCESSING: &str = "POSTPROCESSING";
const BACKGROUND: &str = "BACKGROUND";
const SCENE: &str = "u_scene";
const SCENE_BUFFERS: [&str; 2] = ["u_sceneNormal", "u_scenePosition"];

#[derive(Clone, Copy, PartialEq)]
enum Host {
    /// A browser, so GLSL ES 1.00.
    Book,
    /// Desktop GLSL 110.
    GlslViewer,
}

impl Host {
    /// A file that uses nothing of glslViewer's own is taken for the Book's.
    fn of(source: &Source, options: &Options) -> Self {
        const SIGNS: [&str; 6] =
            ["#include", "#pragma include", "GLSLVIEWER", "PLATFORM_", "DOUBLE_BUFFER_", POSTPROCESSING];
        let is_viewers = options.mesh.is_some()
            || options.vertex_shader.is_some()
            || options.defines.iter().any(|(name, _)| name == "GLSLVIEWER")
            || SIGNS.iter().any(|sign| source.text().contains(sign));
        if is_viewers { Self::GlslViewer } else { Self::Book }
    }

    fn compiler(self, source: &Source, options: &Options) -> Compiler {
        let version = if self == Self::Book {
            Version { number: 100, is_es: true }
        } else {
            Version { number: 110, is_es: false }
        };
        let mut compiler = Compiler {
            has_shadertoy_inputs: source.text().contains("mainImage"),
            ..Compiler::new(version, options)
        };
        if self == Self::Book {
            return compiler;
        }
        let platform = match std::env::consts::OS {
            "windows" => "PLATFORM_WIN",
            "macos" => "PLATFORM_OSX",
            _ => "PLATFORM_LINUX",
        };

        compiler.defines.retain(|(name, _)| name != "GLSLVIEWER");
        compiler.defining("GLSLVIEWER", RELEASE).defining(platform, "")
    }
}

fn stage_of(source: &Source) -> Stage {
    match ending(source.path()).as_str() {
        "vert" | "vs" => Stage::Vertex,
        "glsl" if source.text().contains("gl_Position") && !source.text().contains("gl_Frag") => {
            Stage::Vertex
        }
        _ => Stage::Fragment,
    }
}

/// The macro and the sampler of each buffer that a shader asks after, in the order they are drawn.
fn buffers(unit: &Unit) -> Result<Vec<(Name, String)>, Diagnostic> {
    let mut found = Vec::new();
    for (kind, (prefix, sampler)) in
        [("BUFFER_", "u_buffer"), ("DOUBLE_BUFFER_", "u_doubleBuffer")].into_iter().enumerate()
    {
        for (name, span) in &unit.switches {
            if let Some(number) = name.strip_prefix(prefix).and_then(|digits| digits.parse::<u32>().ok()) {
                found.push(((kind, number), name.clone(), format!("{sampler}{number}")));
                BUFFERS
                    .check(found.len())
                    .map_err(|refusal| refusal.at(unit.checked.module.location(*span)))?;
            }
        }
    }
    found.sort();
    Ok(found.into_iter().map(|(_, name, sampler)| (name, sampler)).collect())
}

/// With no mesh to go by, a file is checked as if one gave each varying that it declares.
pub fn check(source: &Arc<Source>, options: &Options) -> Result<Vec<Checked>, Diagnostic> {
    let outline = Outline::of(source);
    let declared = VARYINGS.iter().filter(|&&(_, _, ty, varying)| outline.has(&[ty, varying, ";"]));
    let compiler = declared
        .fold(Host::of(source, options).compiler(source, options), |compiler, &(_, name, _, varying)| {
            compiler.defining(name, varying)
        });
    let check = |compiler: &Compiler| {
        let unit = compiler.check(std::slice::from_ref(source), stage_of(source));
        // A .glsl file may be a library.
        if ending(source.path()) == "glsl" { unit } else { unit.with_entry(source) }
    };
    let main = check(&compiler);
    let mut passes: Vec<_> = buffers(&main)?.into_iter().map(|(name, _)| name).collect();
    passes.extend(
        [POSTPROCESSING, BACKGROUND].into_iter().filter(|name| main.asks_after(name)).map(Name::from),
    );
    let mut all = vec![main.checked];
    for pass in passes {
        add_pass(&mut all, check(&compiler.clone().defining(&pass, "")).checked);
    }
    Ok(all)
}

/// A file whose code for browsers is broken may only ever have been run on a desktop, and is drawn as there.
pub fn plan(source: &Arc<Source>, options: &Options) -> Result<Plan> {
    let host = Host::of(source, options);
    plan_for(host, source, options).or_else(|fault| match host {
        Host::Book if source.text().contains("GL_") => {
            plan_for(Host::GlslViewer, source, options).or(Err(fault))
        }
        _ => Err(fault),
    })
}

fn plan_for(host: Host, source: &Arc<Source>, options: &Options) -> Result<Plan> {
    let built_in = |name: &str, text: &str| Source::new(format!("<glslViewer>/{name}"), text);
    let default_fragment = built_in("default.frag", include_str!("default.frag"));
    let (vertex, fragment) = match (stage_of(source), &options.vertex_shader) {
        (Stage::Vertex, _) => (Some(source.clone()), default_fragment.clone()),
        (_, Some(path)) => (Some(Source::read(path, SHADER_BYTES)?), source.clone()),
        (_, None) => (
            options.mesh.as_ref().map(|_| built_in("default.vert", include_str!("default.vert"))),
            source.clone(),
        ),
    };
    let model = vertex.as_ref().map(|_| Model::new(options)).transpose()?;
    let flat = host.compiler(source, options).defining("MODEL_VERTEX_TEXCOORD", "v_texcoord");
    let solid = model.as_ref().map_or(flat.clone(), |model| host.compiler(source, options).for_model(model));
    let mut planner = Planner {
        flat,
        solid,
        vertex,
        fragment,
        plan: Plan { name: file_name(source.path()), model, ..Plan::default() },
    };
    planner.add_passes(&default_fragment, options)?;
    channels::bind(&mut planner.plan, options)?;
    Ok(planner.plan)
}

struct Planner {
    /// For the passes that cover the frame, and for the one that draws the mesh.
    flat: Compiler,
    solid: Compiler,
    vertex: Option<Arc<Source>>,
    fragment: Arc<Source>,
    plan: Plan,
}

fn unit(compiler: &Compiler, source: &Arc<Source>, stage: Stage) -> Unit {
    compiler.check(std::slice::from_ref(source), stage).with_entry(source)
}

impl Planner {
    fn add_passes(&mut self, default_fragment: &Arc<Source>, options: &Options) -> Result<()> {
        let main = unit(&self.solid, &self.fragment, Stage::Fragment);
        let has_mesh = options.mesh.is_some();
        let (has_background, has_post) =
            (has_mesh && main.asks_after(BACKGROUND), main.asks_after(POSTPROCESSING));
        let buffers = buffers(&main)?;
        // A library may ask after a floor without the shader wanting one.
        if let Some((_, span)) =
            main.switches.iter().find(|(name, span)| has_mesh && &**name == "FLOOR" && span.source == 0)
        {
            self.plan.leave_out("glslViewer's floor", main.checked.module.location(*span), options)?;
        }
        let main = self.with_vertex(main)?;
        self.refuse_point_size(&main, options)?;
        for (name, sampler) in buffers {
            let shader = self.flat_shader(&name)?;
            self.plan.passes.push(PassPlan::buffer(&sampler, shader));
        }
        let background = has_background.then(|| self.flat_shader(BACKGROUND)).transpose()?;
        let post = has_post.then(|| self.flat_shader(POSTPROCESSING)).transpose()?;
        for name in SCENE_BUFFERS.into_iter().filter(|_| has_mesh) {
            if post
                .iter()
                .chain([&main])
                .any(|shader| shader.read_samplers().any(|(_, leaf, _)| leaf.name == name))
            {
                let shader = self.with_vertex(unit(
                    &self.solid.clone().defining(name, ""),
                    default_fragment,
                    Stage::Fragment,
                ))?;
                self.plan.passes.push(PassPlan::buffer(name, shader));
            }
        }
        let mut scene = PassPlan { holds_floats: false, ..PassPlan::buffer(SCENE, main) };
        scene.shaders.splice(0..0, background);
        self.plan.passes.push(scene);
        self.plan.passes.extend(post.map(|shader| PassPlan::buffer(POSTPROCESSING, shader)));
        Ok(())
    }

    /// Points are drawn one pixel wide.
    fn refuse_point_size(&mut self, shader: &Shader, options: &Options) -> Result<(), Diagnostic> {
        let has_points =
            self.plan.model.as_ref().is_some_and(|model| model.mesh.topology() == Topology::Points);
        let Some(Entry { module, .. }) = shader.vertex.as_ref().filter(|_| has_points) else { return Ok(()) };
        module.global_named("gl_PointSize").map_or(Ok(()), |id| {
            self.plan.leave_out("`gl_PointSize`", module.location(module[id].span), options)
        })
    }

    fn entry(&mut self, unit: Unit) -> Result<Entry> {
        Ok(Entry::new(unit.module(&mut self.plan.notes)?)?)
    }

    fn with_vertex(&mut self, fragment: Unit) -> Result<Shader> {
        let vertex = self.vertex.as_ref().map(|source| unit(&self.solid, source, Stage::Vertex));
        Ok(Shader::new(vertex.map(|unit| self.entry(unit)).transpose()?, self.entry(fragment)?))
    }

    fn flat_shader(&mut self, pass: &str) -> Result<Shader> {
        let unit = unit(&self.flat.clone().defining(pass, ""), &self.fragment, Stage::Fragment);
        Ok(Shader::new(None, self.entry(unit)?))
    }
}

impl Compiler {
    fn for_model(self, model: &Model) -> Self {
        model.defines().fold(self, |compiler, (name, body)| compiler.defining(name, body))
    }
}
