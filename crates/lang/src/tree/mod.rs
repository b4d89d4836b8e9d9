//! The typed tree: what the checker makes of any dialect, and all that lowering needs.
//!
//! Every conversion is explicit, as a [`ExprKind::Construct`]. Operators mean what they mean in GLSL.
//! HLSL's `floatRxC` is a matrix of R *columns*, so that indexing and constructors keep their order;
//! `mul(a, b)` is then `b * a`.

mod code;
mod intrinsic;
mod types;
mod walk;

use std::sync::Arc;

use shadeloom_source::{Location, Source};

pub use code::{BinaryOp, Block, Case, Expr, ExprKind, Statement, StatementKind, UnaryOp};
pub use intrinsic::{Intrinsic, TextureCall, TextureForm};
pub use types::{Field, Literal, SamplerKind, SamplerType, Scalar, Struct, Type};

pub type Name = Arc<str>;

/// Bytes of one of a module's sources. Code from a macro has the span of the macro's use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub source: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalId(pub u32);

/// Within one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);

/// One checked shader with its includes. It can be lowered if checking found no error.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub sources: Vec<Arc<Source>>,
    pub structs: Vec<Arc<Struct>>,
    /// In the order of their declarations. Built-in variables are here if the code names them.
    pub globals: Vec<Global>,
    /// No function calls itself, even through others.
    pub functions: Vec<Function>,
    /// Godot's `shader_type`.
    pub shader_type: Option<Name>,
    pub render_modes: Vec<(Name, Span)>,
    /// Names, and the reference value as digits.
    pub stencil_modes: Vec<(Name, Span)>,
    /// GLSL's `noperspective` varyings.
    pub screen_linear: Vec<GlobalId>,
    /// Whether anything is declared `precise`, which forbids fusing and regrouping.
    pub is_precise: bool,
    /// Where each macro was defined, for editors.
    pub macros: Vec<(Name, Span)>,
    /// The language's own functions and variables, for editors.
    pub built_in_names: Vec<&'static str>,
    /// How the language writes a type, if the checker ran.
    pub(crate) spelling: Option<fn(&Type) -> String>,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: Name,
    pub ty: Type,
    pub storage: Storage,
    /// For a uniform, its default.
    pub initialiser: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Storage {
    Constant,
    /// A variable that each invocation has for itself.
    Private,
    Uniform(Box<Uniform>),
    /// A built-in variable such as `ALBEDO` or `gl_FragCoord`. One name can stand here with several
    /// types, where stages differ.
    BuiltIn,
    /// GLSL's `in` and `attribute`, and `varying` in a fragment shader.
    Input {
        flat: bool,
    },
    /// GLSL's `out`, and `varying` in a vertex shader.
    Output {
        flat: bool,
    },
    /// Godot's `varying`: set in one stage and read in later ones.
    Varying {
        flat: bool,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Uniform {
    pub scope: UniformScope,
    pub hints: Vec<Hint>,
    /// From `group_uniforms`: `group` or `group.subgroup`.
    pub group: Option<Name>,
    /// The `/** */` comment before it.
    pub documentation: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UniformScope {
    #[default]
    Material,
    Instance,
    Project,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hint {
    Range {
        min: f32,
        max: f32,
        step: Option<f32>,
    },
    /// As written, so a label may end in `:value`.
    Enum(Vec<String>),
    InstanceIndex(u32),
    /// A hint with no arguments, such as `source_color` or `filter_nearest`.
    Flag(&'static str),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    /// The first locals.
    pub parameters: Vec<Parameter>,
    pub result: Type,
    /// HLSL's, such as `SV_Target`.
    pub result_semantic: Option<Name>,
    pub locals: Vec<Local>,
    pub body: Block,
    /// Of its name.
    pub span: Span,
    /// From its name to its closing brace.
    pub extent: Span,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub direction: Direction,
    pub semantic: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: Name,
    pub ty: Type,
    pub span: Span,
}

impl Span {
    /// From this span to the end of `last`, if that is further on in the same source.
    #[must_use]
    pub fn to(self, last: Self) -> Self {
        if last.source == self.source { Self { end: last.end.max(self.end), ..self } } else { self }
    }
}

impl Module {
    pub fn location(&self, span: Span) -> Location {
        self.sources[span.source as usize].location(span.start as usize..span.end as usize)
    }

    /// A type as the shader's language writes it.
    pub fn spell(&self, ty: &Type) -> String {
        self.spelling.unwrap_or(Type::to_string)(ty)
    }

    /// The first function of this name.
    pub fn function_named(&self, name: &str) -> Option<FunctionId> {
        self.functions
            .iter()
            .position(|function| &*function.name == name)
            .map(|place| FunctionId(place as u32))
    }

    pub fn global_named(&self, name: &str) -> Option<GlobalId> {
        self.globals.iter().position(|global| &*global.name == name).map(|place| GlobalId(place as u32))
    }

    pub fn has_render_mode(&self, mode: &str) -> bool {
        self.render_modes.iter().any(|(name, _)| &**name == mode)
    }
}

impl std::ops::Index<GlobalId> for Module {
    type Output = Global;

    fn index(&self, id: GlobalId) -> &Global {
        &self.globals[id.0 as usize]
    }
}

impl std::ops::Index<FunctionId> for Module {
    type Output = Function;

    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }
}
