//! Godot 4.6's shading language, judged as Godot judges it: the same verdict, and the same first line.
//!
//! That takes in Godot's oddities, each noted where it is followed. What its editor passes but its
//! Forward+ renderer cannot compile is an error too; see `renderer`.

mod calls;
mod constants;
mod declarations;
mod dialect;
mod expressions;
mod hints;
mod modes;
mod number;
mod operators;
mod preprocessor;
mod renamed;
mod renderer;
mod samplers;
mod shader_types;
mod stages;
mod statements;
mod uniforms;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shadeloom_source::{Diagnostic, Limit, Source};

pub use dialect::KEYWORDS;
pub use hints::hint_names;
pub use shader_types::{BuiltIn, SHADER_TYPES, ShaderType};

use self::preprocessor::Preprocessed;
use crate::Checked;
use crate::check::Checker;
use crate::lex::Symbol;
use crate::tree::{FunctionId, GlobalId, Module, Span, Type};

pub const MODES: Limit = Limit::new("render or stencil modes in a shader", 100);

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The project's global uniforms. With no project, they are not looked up.
    pub globals: Option<&'a [(String, Type)]>,
    /// Finds the file that a path names when it is written in another file.
    pub resolve: &'a dyn Fn(&str, &Path) -> Option<PathBuf>,
    /// Macro names and bodies.
    pub defines: &'a [(String, String)],
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { globals: None, resolve: &|_, _| None, defines: &[] }
    }
}

/// A `.gdshaderinc` needs no `shader_type`, and is checked as the type that suits it best.
pub fn check(source: &Arc<Source>, options: &Options) -> Checked {
    let text = preprocessor::preprocess(source, options);
    if text.diagnostics.iter().any(Diagnostic::is_error) {
        let module = Module { sources: text.sources, ..Module::default() };
        return Checked { module: Arc::new(module), diagnostics: text.diagnostics };
    }
    if !is_include(source.path()) {
        return check_as(None, text, options);
    }
    let results = SHADER_TYPES.iter().map(|ty| check_as(Some(ty), text.clone(), options));
    let errors = |checked: &Checked| checked.diagnostics.iter().filter(|found| found.is_error()).count();
    results.min_by_key(errors).unwrap_or_default()
}

/// With no `shader_type`, the text must declare one.
fn check_as(shader_type: Option<&'static ShaderType>, text: Preprocessed, options: &Options) -> Checked {
    let globals = options.globals.map(<[_]>::to_vec);
    let godot = Godot { globals, shader_type, evaluates: true, ..Godot::default() };
    let mut checker = Checker::new(godot, text.tokens, text.symbols, text.sources);
    checker.module.macros = text.macros;
    if shader_type.is_none() && checker.shader_type().is_err() && checker.position() > 0 {
        checker.recover(0);
    }
    checker.declarations();
    checker.check_varyings();
    checker.report_renderer_faults();
    checker.finish(text.diagnostics)
}

pub fn is_include(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gdshaderinc"))
}

#[derive(Default)]
struct Godot {
    globals: Option<Vec<(String, Type)>>,
    /// `None` where it is missing or unknown. What any type has is then allowed.
    shader_type: Option<&'static ShaderType>,
    /// The name of the function being read, if it is a stage.
    stage: Option<&'static str>,
    group: Option<String>,
    instance_uniforms: u32,
    varyings: FxHashMap<GlobalId, stages::Varying>,
    functions: FxHashMap<FunctionId, stages::Uses>,
    samplers: samplers::Samplers,
    renderer_faults: Vec<(Option<FunctionId>, Span, String)>,
    /// A constant is being declared.
    in_constant: bool,
    /// Of the declaration being read.
    precision: Option<Symbol>,
    /// Godot works out constant operands now. It does not from the start of a variable's initialiser
    /// to the end of the first expression inside it.
    evaluates: bool,
    in_case: bool,
    /// Godot has paired the braces of a `switch` differently from how they were meant.
    has_misread_switch: bool,
    has_returned: bool,
}

impl Godot {
    fn shader_types(&self) -> &'static [ShaderType] {
        self.shader_type.map_or(&SHADER_TYPES, std::slice::from_ref)
    }

    /// Whether the shader is, or may be, of one of these types.
    fn is_for(&self, names: &[&str]) -> bool {
        self.shader_type.is_none_or(|own| names.contains(&own.name))
    }
}
