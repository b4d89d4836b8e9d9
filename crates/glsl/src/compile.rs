//! Preprocessing and checking one shader, the way its host would.

use std::path::PathBuf;
use std::sync::Arc;

use shadeloom_lang::Checked;
use shadeloom_lang::cpp::{self, Version};
use shadeloom_lang::glsl::{self, Stage};
use shadeloom_lang::tree::{Direction, Function, Module, Name, Scalar, Span, Type};
use shadeloom_scene::Options;
use shadeloom_source::{Diagnostic, Error, Result, Severity, Source};

use crate::folder_of;

const MISSING_INCLUDE: &str = "missing-include";

/// What a host does to every shader that it compiles.
#[derive(Clone)]
pub struct Compiler {
    /// Of a file with no `#version`.
    pub version: Version,
    pub defines: Vec<(String, String)>,
    pub include_folders: Vec<PathBuf>,
    pub has_shadertoy_inputs: bool,
}

pub struct Unit {
    pub checked: Checked,
    /// The macros that the shader asks after but never defines: what it leaves to its host.
    pub switches: Vec<(Name, Span)>,
}

impl Compiler {
    pub fn new(version: Version, options: &Options) -> Self {
        let (defines, include_folders) = (options.defines.clone(), options.include_folders.clone());
        Self { version, defines, include_folders, has_shadertoy_inputs: false }
    }

    /// The user's own definition of the name wins.
    #[must_use]
    pub fn defining(mut self, name: &str, body: &str) -> Self {
        self.defines.insert(0, (name.to_owned(), body.to_owned()));
        self
    }

    /// Checks `roots` as one text.
    pub fn check(&self, roots: &[Arc<Source>], stage: Stage) -> Unit {
        let resolver = |name: &str, from: &Source| self.include(name, from);
        let options = cpp::Options {
            dialect: cpp::Dialect::Glsl(self.version),
            defines: &self.defines,
            resolver: &resolver,
        };
        let preprocessed = cpp::preprocess(roots, options);
        let switches = preprocessed.switches.clone();
        let mut checked = glsl::check(
            preprocessed,
            glsl::Options { stage, has_shadertoy_inputs: self.has_shadertoy_inputs },
        );
        // glslViewer skips a missing include. If the shader then fails, that is most likely why.
        if checked.diagnostics.iter().any(Diagnostic::is_error) {
            for fault in checked.diagnostics.iter_mut().filter(|fault| fault.code() == MISSING_INCLUDE) {
                *fault = fault.clone().with_severity(Severity::Error);
            }
        }
        Unit { checked, switches }
    }

    fn include(&self, name: &str, from: &Source) -> Result<Arc<Source>, Diagnostic> {
        let beside = folder_of(from.path());
        let is_lygia = name.starts_with("lygia/");
        // glslViewer has LYGIA built in. The nearest thing is a copy anywhere above the shader.
        let absolute = std::path::absolute(from.path()).unwrap_or_default();
        let above = absolute.ancestors().skip(2).filter(|_| is_lygia);
        let folders =
            [beside].into_iter().chain(self.include_folders.iter().map(PathBuf::as_path)).chain(above);
        cpp::read_include(name, folders)?.ok_or_else(|| {
            Diagnostic::warning(MISSING_INCLUDE, format!("cannot find the included file `{name}`")).with_help(
                if is_lygia {
                    "put LYGIA's folder beside or above the shader, or name the folder that holds it with -I"
                } else {
                    "name its folder with -I"
                },
            )
        })
    }
}

impl Unit {
    pub fn asks_after(&self, name: &str) -> bool {
        self.switches.iter().any(|(switch, _)| &**switch == name)
    }

    /// The module, if it can be drawn. Adds to `notes` what the picture's reader should know.
    pub fn module(self, notes: &mut Vec<Diagnostic>) -> Result<Arc<Module>> {
        Error::check(&self.checked.diagnostics)?;
        notes.extend(self.checked.diagnostics.into_iter().filter(|fault| fault.code() == MISSING_INCLUDE));
        Ok(self.checked.module)
    }

    /// Adds an error unless there is a `main`, or a `mainImage` as Shadertoy calls it.
    #[must_use]
    pub fn with_entry(mut self, file: &Arc<Source>) -> Self {
        let Checked { module, diagnostics } = &mut self.checked;
        if module.function_named("main").is_some() || diagnostics.iter().any(Diagnostic::is_error) {
            return self;
        }
        match module.function_named("mainImage").map(|id| &module[id]) {
            None => {
                let fault =
                    Diagnostic::error("no-entry-point", "there is no function `main` or `mainImage` to run");
                diagnostics.push(fault.at(file.location(0..0)));
            }
            Some(function) if !is_image_entry(function) => {
                let fault = Diagnostic::error(
                    "bad-entry-point",
                    "`mainImage` takes `out vec4 fragColor, in vec2 fragCoord`",
                );
                diagnostics.push(fault.at(module.location(function.span)));
            }
            Some(_) => {}
        }
        self
    }
}

fn is_image_entry(function: &Function) -> bool {
    let types = function.locals.iter().take(function.parameters.len()).map(|local| &local.ty);
    types.eq(&[4, 2].map(|size| Type::Vector(Scalar::Float, size)))
        && function.parameters[0].direction != Direction::In
}

/// Adds the outcome of another pass over the same files, without what an earlier one has reported.
pub fn add_pass(all: &mut Vec<Checked>, mut checked: Checked) {
    checked.diagnostics.retain(|found| !all.iter().any(|earlier| earlier.diagnostics.contains(found)));
    all.push(checked);
}
