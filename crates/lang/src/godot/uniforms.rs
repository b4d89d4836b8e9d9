//! Uniforms, their groups, and varyings.

use shadeloom_source::Diagnostic;

use super::Godot;
use super::constants::{literal_cost, literal_values};
use crate::check::{Checker, Parsed};
use crate::lex::{Token, sym};
use crate::tree::{Expr, Hint, Scalar, Span, Storage, Type, Uniform, UniformScope};

pub const INSTANCE_UNIFORMS: u32 = 16;

impl Checker<Godot> {
    pub(super) fn uniform(&mut self, scope: UniformScope) -> Parsed<()> {
        let first = self.advance().span;
        if scope == UniformScope::Instance && !self.dialect.is_for(&["spatial", "canvas_item"]) {
            self.error("invalid-uniform", first, "this type of shader has no instance uniforms");
        }
        if scope != UniformScope::Material && !self.eat_word("uniform") {
            return Err(self.expected("`uniform`"));
        }
        if let Some(word) = self.interpolation() {
            self.error("invalid-uniform", word.span, "uniforms are not interpolated");
        }
        self.precision();
        let ty = self.type_unless(|ty| matches!(ty, Type::Void | Type::Struct(_)))?;
        let (name, ty) = self.interface_name(ty)?;
        self.check_scope(scope, name, &ty);
        let group = self.dialect.group.as_deref().map(Into::into);
        let mut uniform =
            Uniform { scope, hints: Vec::new(), group, documentation: self.documentation(first) };
        let default = self.hints_and_default(&ty, &mut uniform);
        let value = default.as_ref().ok().cloned().flatten();
        let id = self.add_global(name, ty, Storage::Uniform(Box::new(uniform)), value);
        self.check_struct_namesake(name, id);
        default.and_then(|_| self.semicolon())
    }

    fn interpolation(&mut self) -> Option<Token> {
        (self.at(sym::FLAT) || self.at(sym::SMOOTH)).then(|| self.advance())
    }

    /// Reads the name of a uniform or varying, with an array's size before or after it.
    fn interface_name(&mut self, element: Type) -> Parsed<(Token, Type)> {
        let ty = self.sized_suffix(element)?;
        let name = self.name()?;
        let is_function =
            !self.overloads(name.symbol).is_empty() && self.stage_named(self.text(name)).is_none();
        self.check_global_is_new(name, is_function);
        Ok((name, self.sized_suffix(ty)?))
    }

    fn check_scope(&mut self, scope: UniformScope, name: Token, ty: &Type) {
        let text = self.text(name);
        let declared = self.dialect.globals.as_ref().map(|all| all.iter().find(|(own, _)| own == text));
        let fault = match (scope, declared) {
            _ if ty.is_unknown() => return,
            (UniformScope::Instance, _) if ty.size().is_none() => {
                Diagnostic::error("invalid-uniform", "an instance uniform is a scalar or a vector")
            }
            (UniformScope::Project, _) if ty.is_array() => {
                Diagnostic::error("invalid-uniform", "a global uniform cannot be an array")
            }
            (UniformScope::Project, None) => {
                let message = format!(
                    "`{text}` is zero unless it is set, as there is no project.godot above this file"
                );
                Diagnostic::warning("no-project", message)
            }
            (UniformScope::Project, Some(None)) => {
                let known = self.dialect.globals.iter().flatten().map(|(own, _)| own.as_str());
                Diagnostic::error("invalid-uniform", format!("project.godot has no shader global `{text}`"))
                    .with_help("add it in Project Settings, under Globals")
                    .suggesting(text, known)
            }
            (UniformScope::Project, Some(Some((_, own)))) if own != ty => {
                Diagnostic::error("invalid-uniform", format!("project.godot declares `{text}` as `{own}`"))
            }
            _ => return,
        };
        self.report_exactly(name.span, fault);
    }

    /// The `/** */` comment that ends just before `first`.
    fn documentation(&self, first: Span) -> Option<String> {
        let before = self.module.sources[first.source as usize].text().get(..first.start as usize)?;
        let (_, comment) = before.trim_end().strip_suffix("*/")?.rsplit_once("/*")?;
        let lines = comment.strip_prefix('*')?.lines().map(|line| line.trim().trim_start_matches('*').trim());
        Some(lines.collect::<Vec<_>>().join("\n").trim().to_owned())
    }

    fn hints_and_default(&mut self, ty: &Type, uniform: &mut Uniform) -> Parsed<Option<Expr>> {
        if self.eat(sym::COLON) {
            self.hints(ty, &mut uniform.hints)?;
        }
        let has_index = uniform.hints.iter().any(|hint| matches!(hint, Hint::InstanceIndex(_)));
        if uniform.scope == UniformScope::Instance && !has_index {
            self.dialect.instance_uniforms += 1;
            if self.dialect.instance_uniforms == INSTANCE_UNIFORMS + 1 {
                let message = format!("a shader has at most {INSTANCE_UNIFORMS} instance uniforms");
                self.report_exactly(self.peek().span, Diagnostic::error("invalid-uniform", message));
            }
        }
        if !self.eat(sym::ASSIGN) {
            return Ok(None);
        }
        if ty.is_array() {
            self.error("invalid-uniform", self.previous().span, "a uniform array cannot have a default");
        }
        let value = self.value()?;
        Ok(Some(if value.ty.is_unknown() || ty.is_array() {
            value
        } else if literal_values(&value).is_none() {
            let fault =
                Diagnostic::error("not-constant", "a uniform's default must be written out in numbers");
            self.report(value.span, fault.with_help("Godot takes no operator, name or call here"))
        } else if literal_cost(&value, ty).is_some() {
            value.converted(ty)
        } else {
            self.coerce(value, ty)
        }))
    }

    pub(super) fn uniform_group(&mut self) -> Parsed<()> {
        self.advance();
        if self.at(sym::SEMICOLON) && self.dialect.group.take().is_some() {
            return self.semicolon();
        }
        let name = self.name()?;
        let mut group = self.text(name).to_owned();
        if self.eat(sym::DOT) {
            let subgroup = self.name()?;
            group = format!("{group}.{}", self.text(subgroup));
        }
        self.dialect.group = Some(group);
        self.semicolon()
    }

    pub(super) fn varying(&mut self) -> Parsed<()> {
        let keyword = self.advance();
        if !self.dialect.is_for(&["spatial", "canvas_item"]) {
            self.error("invalid-varying", keyword.span, "this type of shader has no varyings");
        }
        let interpolation = self.interpolation();
        self.precision();
        let ty = self.type_unless(|ty| ty.scalar().is_none() && !ty.is_unknown())?;
        if let Some(word) = interpolation.filter(|_| ty.scalar() == Some(Scalar::Bool)) {
            self.error("invalid-varying", word.span, "bools are not interpolated");
        }
        let (name, ty) = self.interface_name(ty)?;
        let flat = interpolation.is_some_and(|word| word.symbol == sym::FLAT);
        let id = self.add_global(name, ty, Storage::Varying { flat }, None);
        self.check_struct_namesake(name, id);
        self.dialect.varyings.insert(id, Default::default());
        // After `name[size]`, Godot takes any token for the semicolon.
        if self.previous().symbol == sym::RIGHT_BRACKET {
            self.advance();
            return Ok(());
        }
        self.semicolon()
    }
}
