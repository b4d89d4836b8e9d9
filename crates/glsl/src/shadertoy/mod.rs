//! Shadertoy's conventions.

mod export;
mod folder;

use std::path::PathBuf;
use std::sync::Arc;

use shadeloom_lang::Checked;
use shadeloom_lang::cpp::Version;
use shadeloom_lang::glsl::Stage;
use shadeloom_scene::Options;
use shadeloom_source::{Diagnostic, Result, Source};

use crate::channel::{Channel, Feed};
use crate::compile::{Compiler, Unit, add_pass};
use crate::outline::Outline;
use crate::plan::{Entry, PassPlan, Plan, Shader};
use crate::{ending, file_name};
pub use folder::holds_tabs;

const COMMON: &str = "Common";
const IMAGE: &str = "Image";
/// In the order they run.
const BUFFERS: [&str; 4] = ["BufferA", "BufferB", "BufferC", "BufferD"];
const CHANNELS: usize = 4;

/// The site calls `mainImage` from a `main` of its own, which matters only if `mainImage` is a macro.
const MAIN: &str = "void main() { vec4 shadertoy_color = vec4(0.0); mainImage(shadertoy_color, gl_FragCoord.xy); gl_FragColor = shadertoy_color; }";

/// The tab that a name such as `Buffer A`, `buf_a` or `image` stands for.
pub fn tab_name(name: &str) -> Option<&'static str> {
    let letters = name.to_lowercase().replace([' ', '-', '_'], "");
    let is_meant =
        |tab: &&str| tab.to_lowercase() == letters || tab.to_lowercase().replace("buffer", "buf") == letters;
    BUFFERS.into_iter().chain([IMAGE, COMMON]).find(is_meant)
}

/// One shader, as the site holds it.
pub struct Tabs {
    path: PathBuf,
    common: Option<Arc<Source>>,
    /// The buffers in order, then Image.
    passes: Vec<Tab>,
    notes: Vec<Diagnostic>,
}

struct Tab {
    name: &'static str,
    code: Arc<Source>,
    channels: [Option<Channel>; CHANNELS],
}

/// `None` if the file is not a Shadertoy's.
pub fn check(source: &Arc<Source>, options: &Options) -> Result<Option<Vec<Checked>>, Diagnostic> {
    if ending(source.path()) == "json" {
        let tabs = export::read(source)?;
        let mut all = Vec::new();
        for tab in &tabs.passes {
            add_pass(&mut all, unit(tabs.common.as_ref(), &tab.code, options).checked);
        }
        return Ok(Some(all));
    }
    if folder::is_common(source.path()) {
        return Ok(Some(vec![
            compiler(options).check(std::slice::from_ref(source), Stage::Fragment).checked,
        ]));
    }
    if !is_pass(source) {
        return Ok(None);
    }
    Ok(Some(vec![unit(folder::common_of(source.path())?.as_ref(), source, options).checked]))
}

/// A file with a `main` of its own is a glslViewer shader, even if that calls `mainImage`.
fn is_pass(source: &Source) -> bool {
    let outline = source.text().contains("mainImage").then(|| Outline::of(source));
    outline.is_some_and(|outline| outline.has(&["mainImage"]) && !outline.has(&["void", "main", "("]))
}

fn compiler(options: &Options) -> Compiler {
    Compiler { has_shadertoy_inputs: true, ..Compiler::new(Version { number: 300, is_es: true }, options) }
        .defining("HW_PERFORMANCE", "1")
}

fn unit(common: Option<&Arc<Source>>, code: &Arc<Source>, options: &Options) -> Unit {
    let mut roots: Vec<_> = common.into_iter().chain([code]).cloned().collect();
    if roots
        .iter()
        .any(|root| root.text().contains("define") && Outline::of(root).has(&["define", "mainImage"]))
    {
        roots.push(Source::new("<Shadertoy>/main", MAIN));
    }
    compiler(options).check(&roots, Stage::Fragment).with_entry(code)
}

impl Tabs {
    /// `None` if the file is not a Shadertoy's. An Image tab brings the tabs beside it.
    pub fn of(source: &Arc<Source>) -> Result<Option<Self>, Diagnostic> {
        if ending(source.path()) == "json" {
            return export::read(source).map(Some);
        }
        is_pass(source).then(|| folder::around(source)).transpose()
    }

    pub fn plan(self, options: &Options) -> Result<Plan> {
        if options.mesh.is_some() || options.vertex_shader.is_some() {
            return Err(Diagnostic::error(
                "bad-option",
                "a Shadertoy shader fills the picture: it takes no mesh or vertex shader",
            )
            .into());
        }
        if options.images.len() > CHANNELS {
            return Err(Diagnostic::error(
                "bad-option",
                format!("a Shadertoy shader takes {CHANNELS} images at most"),
            )
            .into());
        }
        let files = vec![self.path.clone()];
        let mut plan = Plan {
            name: file_name(&self.path),
            is_opaque: true,
            notes: self.notes,
            files,
            ..Plan::default()
        };
        for tab in self.passes {
            let module = unit(self.common.as_ref(), &tab.code, options).module(&mut plan.notes)?;
            let mut shader = Shader::new(None, Entry::new(module)?);
            for (number, own) in tab.channels.into_iter().enumerate() {
                let given = options.images.get(number).map(|image| Channel::new(Feed::File(image.clone())));
                shader.channels.insert(
                    format!("iChannel{number}"),
                    given.or(own).unwrap_or(Channel::new(Feed::Nothing)),
                );
            }
            plan.passes.push(PassPlan::buffer(tab.name, shader));
        }
        Ok(plan)
    }
}
