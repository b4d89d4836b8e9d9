//! Global declarations, but for uniforms and modes.

use shadeloom_source::Diagnostic;

use super::{Godot, SHADER_TYPES, ShaderType, calls};
use crate::check::{Binding, Checker, Declarator, Header, ParameterDeclaration, Parsed, Stop};
use crate::lex::{Symbol, Token, sym};
use crate::tree::{Direction, Field, GlobalId, Scalar, Storage, Type, UniformScope};

impl Checker<Godot> {
    pub(super) fn shader_type(&mut self) -> Parsed<()> {
        let names = SHADER_TYPES.each_ref().map(|known| known.name);
        let choices = format!("the types are `{}`", names.join("`, `"));
        if !self.eat_word("shader_type") {
            let fault = Diagnostic::error("shader-type", "a shader starts with its `shader_type`");
            return Err(self.refuse_next(fault.with_help(choices)));
        }
        let name = self.name()?;
        self.dialect.shader_type = ShaderType::named(self.text(name));
        self.module.shader_type = Some(self.symbols.name(name.symbol));
        if self.dialect.shader_type.is_none() {
            let fault = Diagnostic::error(
                "shader-type",
                format!("there is no shader type `{:.60}`", self.text(name)),
            );
            self.report(name.span, fault.with_help(choices).suggesting(self.text(name), names));
        } else if name.span.source != 0 {
            let message = "Godot's editor rejects a `shader_type` that is in an included file";
            self.error("shader-type", name.span, message);
        }
        if !self.eat(sym::SEMICOLON) {
            self.error("syntax", name.span, "expected `;` after the shader's type");
        }
        Ok(())
    }

    pub(super) fn global_declaration(&mut self) -> Parsed<()> {
        self.dialect.in_constant = false;
        match self.text(self.peek()) {
            "render_mode" => self.modes(false),
            "stencil_mode" => self.modes(true),
            "struct" => self.struct_declaration(),
            "uniform" => self.uniform(UniformScope::Material),
            "global" => self.uniform(UniformScope::Project),
            "instance" => self.uniform(UniformScope::Instance),
            "varying" => self.varying(),
            "group_uniforms" => self.uniform_group(),
            "shader_type" => {
                Err(self
                    .refuse_next(Diagnostic::error("shader-type", "`shader_type` comes once, at the start")))
            }
            _ => self.constant_or_function(),
        }
    }

    pub(super) fn precision(&mut self) -> Option<Symbol> {
        matches!(self.peek().symbol, sym::LOWP | sym::MEDIUMP | sym::HIGHP).then(|| self.advance().symbol)
    }

    /// Reads a type's name, which may follow a precision that has just been read.
    pub(super) fn any_type(&mut self) -> Parsed<Type> {
        let has_precision = matches!(self.previous().symbol, sym::LOWP | sym::MEDIUMP | sym::HIGHP);
        let ty = self.type_name()?;
        if has_precision && (ty.scalar() == Some(Scalar::Bool) || matches!(ty, Type::Struct(_))) {
            self.error("invalid-type", self.previous().span, format!("`{ty}` cannot have a precision"));
        }
        Ok(ty)
    }

    /// Reads the name of a type for which `is_refused` does not hold.
    pub(super) fn type_unless(&mut self, is_refused: impl Fn(&Type) -> bool) -> Parsed<Type> {
        let ty = self.any_type()?;
        if is_refused(&ty) {
            return Ok(self
                .error("invalid-type", self.previous().span, format!("`{ty}` cannot be used here"))
                .ty);
        }
        Ok(ty)
    }

    pub(super) fn value_type(&mut self) -> Parsed<Type> {
        self.type_unless(|ty| matches!(ty, Type::Void | Type::Sampler(_)))
    }

    /// Reads any `[size]`, which must be given.
    pub(super) fn sized_suffix(&mut self, element: Type) -> Parsed<Type> {
        let ty = self.array_suffix(element)?;
        Ok(self.require_size(ty, self.previous().span))
    }

    pub(super) fn rest_of_declarator(&mut self, name: Token, base: &Type) -> Parsed<Declarator> {
        Ok(Declarator { name, ty: self.array_suffix(base.clone())?, semantic: None })
    }

    /// Reads names with commas between them, and a semicolon. `declare` reads what follows each.
    pub(super) fn each_name(
        &mut self,
        mut declare: impl FnMut(&mut Self, Token) -> Parsed<()>,
    ) -> Parsed<()> {
        loop {
            let name = self.name()?;
            declare(self, name)?;
            if !self.eat(sym::COMMA) {
                return self.semicolon();
            }
        }
    }

    /// Reports a name that a global variable or any stage's built-in has, or for which `is_taken`.
    pub(super) fn check_global_is_new(&mut self, name: Token, is_taken: bool) {
        if self.built_ins_named(name).next().is_some() {
            let message = format!("`{}` is a built-in variable", self.text(name));
            self.error("redefinition", name.span, message);
        } else if is_taken || matches!(self.binding(name.symbol), Some(Binding::Global(_))) {
            self.redefinition(name);
        }
    }

    fn struct_declaration(&mut self) -> Parsed<()> {
        self.advance();
        let name = self.name()?;
        let namesake = match self.binding(name.symbol) {
            Some(&Binding::Global(id)) if !matches!(self.module[id].storage, Storage::Constant) => Some(id),
            _ => None,
        };
        if namesake.is_none() || self.type_of_word(name).is_some() {
            self.require_new(name);
        }
        self.struct_body(name, Self::field_line)?;
        if let Some(id) = namesake {
            self.bind(name.symbol, Binding::Global(id));
            self.check_struct_namesake(name, id);
        }
        self.semicolon()
    }

    /// Godot's editor lets a struct share its name with a uniform or a varying. The renderer does only
    /// where that is a member of the material's buffer.
    pub(super) fn check_struct_namesake(&mut self, name: Token, id: GlobalId) {
        let global = &self.module[id];
        let is_in_buffer =
            matches!(global.storage, Storage::Uniform(_)) && !matches!(global.ty.element(), Type::Sampler(_));
        if !is_in_buffer && self.type_of_word(name).is_some() {
            self.renderer_fault(
                name.span,
                format!("`{}` names both a struct and a variable", self.text(name)),
            );
        }
    }

    fn field_line(&mut self, fields: &mut Vec<Field>) -> Parsed<()> {
        self.precision();
        let ty = self.value_type()?;
        let ty = self.sized_suffix(ty)?;
        self.fields(&ty, false, fields)
    }

    fn constant_or_function(&mut self) -> Parsed<()> {
        let is_const = self.eat(sym::CONST);
        self.dialect.precision = self.precision();
        let ty = self.type_unless(|ty| matches!(ty, Type::Sampler(_)))?;
        let ty = self.array_suffix(ty)?;
        if self.peek_at(1).symbol != sym::LEFT_PAREN && ty != Type::Void {
            return self.each_name(|checker, name| checker.global_constant(name, &ty, is_const));
        }
        let result = self.require_size(ty, self.previous().span);
        let name = self.name()?;
        let is_struct = matches!(self.binding(name.symbol), Some(Binding::Type(_)));
        self.check_global_is_new(name, is_struct || calls::is_built_in_function(self.text(name)));
        self.expect(sym::LEFT_PAREN)?;
        if is_const {
            self.error("invalid-type", name.span, "a function's result cannot be `const`");
        }
        self.function_definition(result, name)
    }

    fn global_constant(&mut self, name: Token, base: &Type, is_const: bool) -> Parsed<()> {
        self.check_global_is_new(name, self.is_declared_here(name.symbol));
        self.dialect.in_constant = true;
        let mut declarator = self.rest_of_declarator(name, base)?;
        if !is_const {
            let fault = Diagnostic::error("not-constant", "Godot has no global variables");
            self.refuse_next(fault.with_help("declare it as `const`, `uniform` or `varying`"));
        } else if !self.at(sym::ASSIGN) {
            self.expected("`=` and the constant's value");
        }
        let (value, outcome) = match self.optional_initialiser(&mut declarator, false) {
            Ok(value) => (value, Ok(())),
            Err(Stop) => (None, Err(Stop)),
        };
        self.add_global(
            name,
            declarator.ty,
            if is_const { Storage::Constant } else { Storage::Private },
            value,
        );
        outcome
    }

    fn function_definition(&mut self, result: Type, name: Token) -> Parsed<()> {
        let mut header = Header { name, result, result_semantic: None, parameters: Vec::new() };
        while !self.eat(sym::RIGHT_PAREN) {
            header.parameters.push(self.godot_parameter()?);
            if !self.at(sym::RIGHT_PAREN) && !self.eat(sym::COMMA) {
                return Err(self.expected("`,` or `)`"));
            }
        }
        let id = self.declare_function(&header)?;
        let stage = self.stage_named(self.text(name));
        if self.is_defined(id) {
            self.error("redefinition", name.span, format!("`{}` already has this form", self.text(name)));
        } else if let Some(stage) =
            stage.filter(|_| header.result != Type::Void || !header.parameters.is_empty())
        {
            self.error(
                "wrong-stage",
                name.span,
                format!("this function must be declared as `void {stage}()`"),
            );
        }
        self.expect(sym::LEFT_BRACE)?;
        self.dialect.functions.entry(id).or_default().const_parameters =
            header.parameters.iter().map(|parameter| parameter.is_const).collect();
        (self.dialect.stage, self.dialect.has_returned) = (stage, false);
        let outcome = self.define_function(id, header, Self::block_contents);
        self.dialect.stage = None;
        if outcome.is_ok() && !self.dialect.has_returned && self.module[id].result != Type::Void {
            let message = format!("`{}` has no `return`", self.text(name));
            self.error("invalid-return", self.previous().span, message);
        }
        outcome
    }

    fn godot_parameter(&mut self) -> Parsed<ParameterDeclaration> {
        let is_const = self.eat(sym::CONST);
        let direction =
            [(sym::IN, Direction::In), (sym::OUT, Direction::Out), (sym::INOUT, Direction::InOut)]
                .into_iter()
                .find(|&(word, _)| self.eat(word))
                .map_or(Direction::In, |(_, direction)| direction);
        if is_const && direction != Direction::In {
            self.error("invalid-type", self.previous().span, "a `const` parameter cannot be written to");
        }
        self.precision();
        let ty = self.type_unless(|ty| {
            *ty == Type::Void || matches!(ty, Type::Sampler(_)) && direction != Direction::In
        })?;
        let ty = self.sized_suffix(ty)?;
        let name = self.name()?;
        self.check_global_is_new(name, false);
        Ok(ParameterDeclaration {
            name,
            ty: self.sized_suffix(ty)?,
            direction,
            is_const,
            semantic: None,
            default: None,
        })
    }
}
