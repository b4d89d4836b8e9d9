//! What a name stands for: for hover, definitions and completion.

use serde_json::{Value, json};
use shadeloom_lang::godot::{SHADER_TYPES, ShaderType};
use shadeloom_lang::tree::{Direction, Expr, ExprKind, Field, Function, Global, Local, Span, Storage, Type};

use crate::document::{Cursor, Document, link, range};

/// The protocol's numbers for kinds of completion.
#[derive(Clone, Copy)]
pub enum Kind {
    Function = 3,
    Field = 5,
    Variable = 6,
    Keyword = 14,
    Constant = 21,
    Struct = 22,
}

pub struct Meaning {
    pub name: String,
    pub kind: Kind,
    /// As it would be declared.
    pub declaration: String,
    pub documentation: Option<String>,
    pub ty: Type,
    pub span: Option<Span>,
}

impl Meaning {
    pub fn word(name: &str, kind: Kind) -> Self {
        Self {
            name: name.into(),
            kind,
            declaration: String::new(),
            documentation: None,
            ty: Type::Unknown,
            span: None,
        }
    }
}

impl Cursor<'_> {
    fn value(&self, prefix: &str, name: &str, ty: &Type, span: Option<Span>) -> Meaning {
        let declaration = format!("{prefix}{} {name}", self.module.spell(ty));
        Meaning { declaration, ty: ty.clone(), span, ..Meaning::word(name, Kind::Variable) }
    }

    fn local(&self, local: &Local) -> Meaning {
        self.value("", &local.name, &local.ty, Some(local.span))
    }

    pub fn field(&self, field: &Field) -> Meaning {
        Meaning { kind: Kind::Field, ..self.value("", &field.name, &field.ty, Some(field.span)) }
    }

    fn global(&self, global: &Global) -> Meaning {
        let (prefix, documentation) = match &global.storage {
            Storage::Constant => ("const ", None),
            Storage::Uniform(uniform) => ("uniform ", uniform.documentation.clone()),
            Storage::Input { .. } => ("in ", None),
            Storage::Output { .. } => ("out ", None),
            Storage::Varying { .. } => ("varying ", None),
            Storage::Private => ("", None),
            Storage::BuiltIn => return self.value("", &global.name, &global.ty, None),
        };
        Meaning { documentation, ..self.value(prefix, &global.name, &global.ty, Some(global.span)) }
    }

    fn callable(&self, function: &Function) -> Meaning {
        let parameters = function.parameters.iter().zip(&function.locals).map(|(parameter, local)| {
            let direction = match parameter.direction {
                Direction::In => "",
                Direction::Out => "out ",
                Direction::InOut => "inout ",
            };
            format!("{direction}{}", self.local(local).declaration)
        });
        self.signature(&function.name, &function.result, parameters, Some(function.span))
    }

    fn signature(
        &self,
        name: &str,
        result: &Type,
        parameters: impl Iterator<Item = String>,
        span: Option<Span>,
    ) -> Meaning {
        let declaration =
            format!("{} {name}({})", self.module.spell(result), parameters.collect::<Vec<_>>().join(", "));
        Meaning { declaration, ty: result.clone(), span, ..Meaning::word(name, Kind::Function) }
    }

    /// The types of Godot shader that this may be: all of them for an include, none in other languages.
    pub fn shader_types(&self) -> &'static [ShaderType] {
        match self.module.shader_type.as_deref().and_then(ShaderType::named) {
            Some(own) => std::slice::from_ref(own),
            None if self.document.source.path().to_string_lossy().contains(".gdshader") => &SHADER_TYPES,
            None => &[],
        }
    }

    fn stage_names(&self) -> Vec<Meaning> {
        let stage = self.function.map(|function| &*function.name);
        let variables = self.shader_types().iter().flat_map(ShaderType::built_ins);
        let variables = variables.filter(|known| known.is_seen(stage.is_some(), stage)).filter_map(|known| {
            let prefix = if known.is_writable { "inout " } else { "in " };
            Some(self.value(prefix, known.name, &Type::named(known.type_name)?, None))
        });
        let functions =
            self.shader_types().iter().flat_map(|ty| ty.functions).map(|(name, result, parameters)| {
                self.signature(name, result, parameters.iter().map(|ty| self.module.spell(ty)), None)
            });
        variables.chain(functions).collect()
    }

    /// Every name that can be used here, those that hide others first.
    pub fn meanings(&self) -> Vec<Meaning> {
        let module = self.module;
        let is_earlier = |span| self.range_of(span).is_none_or(|range| range.start <= self.offset);
        let locals = self.function.into_iter().flat_map(|function| function.locals.iter().rev());
        let is_declared =
            |global: &&Global| self.shader_types().is_empty() || !matches!(global.storage, Storage::BuiltIn);
        let mut all: Vec<_> =
            module.macros.iter().map(|(name, span)| self.definition_line(name, *span)).collect();
        all.extend(locals.filter(|local| is_earlier(local.span)).map(|local| self.local(local)));
        all.extend(module.globals.iter().filter(is_declared).map(|global| self.global(global)));
        all.extend(module.functions.iter().map(|function| self.callable(function)));
        all.extend(module.structs.iter().map(|own| {
            let declaration = format!("struct {}", own.name);
            Meaning { declaration, span: Some(own.span), ..Meaning::word(&own.name, Kind::Struct) }
        }));
        all.extend(self.stage_names());
        all
    }

    fn definition_line(&self, name: &str, span: Span) -> Meaning {
        let location = self.module.location(span);
        let declaration =
            location.source().text()[location.source().line_range(location.line())].trim().to_owned();
        Meaning { declaration, span: Some(span), ..Meaning::word(name, Kind::Constant) }
    }

    /// The word under the cursor. The tree settles overloads and members; a name that is missing from
    /// it, as in a half-typed statement, is looked up by its spelling.
    fn meaning(&self) -> Option<Meaning> {
        let mut innermost = None;
        for statement in self.function.iter().flat_map(|function| &function.body) {
            statement.walk(&mut |expr| {
                if self.is_in(expr.span) {
                    innermost =
                        self.named_by(expr).filter(|found| found.name == self.word()).or(innermost.take());
                }
            });
        }
        innermost.or_else(|| self.meanings().into_iter().find(|meaning| meaning.name == self.word()))
    }

    fn named_by(&self, expr: &Expr) -> Option<Meaning> {
        let is_member = || self.before().ends_with('.');
        match &expr.kind {
            ExprKind::Local(id) => Some(self.local(self.function?.locals.get(id.0 as usize)?)),
            ExprKind::Call(id, _) => Some(self.callable(&self.module[*id])),
            ExprKind::Field(base, place) if is_member() => match &base.ty {
                Type::Struct(own) => Some(self.field(&own.fields[*place])),
                _ => None,
            },
            ExprKind::Swizzle(..) if is_member() => Some(self.value("", self.word(), &expr.ty, None)),
            ExprKind::Intrinsic(_, arguments)
                if self.range_of(expr.span)?.start == self.word_range().start =>
            {
                Some(self.signature(
                    self.word(),
                    &expr.ty,
                    arguments.iter().map(|argument| self.module.spell(&argument.ty)),
                    None,
                ))
            }
            _ => None,
        }
    }
}

pub fn hover(document: &Document, params: &Value) -> Option<Value> {
    let cursor = document.cursor(&params["position"])?;
    let meaning = cursor.meaning()?;
    let text =
        meaning.declaration + &meaning.documentation.map(|text| format!("\n\n{text}")).unwrap_or_default();
    let word = document.source.location(cursor.word_range());
    Some(json!({ "contents": { "kind": "plaintext", "value": text }, "range": range(&word) }))
}

pub fn definition(document: &Document, params: &Value) -> Option<Value> {
    let cursor = document.cursor(&params["position"])?;
    let line = &document.source.text()[document.source.line_range(document.source.line_of(cursor.offset))];
    let location = match line.trim_start().strip_prefix("#include") {
        Some(rest) => {
            let name = rest.split('"').nth(1)?.rsplit(['/', '\\']).next()?;
            cursor.module.sources.iter().find(|source| source.path().ends_with(name))?.location(0..0)
        }
        None => cursor.module.location(cursor.meaning()?.span?),
    };
    (!location.source().is_built_in()).then(|| link(&location))
}
