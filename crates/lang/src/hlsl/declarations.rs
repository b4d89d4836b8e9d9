//! Types, structs, globals and functions.

use shadeloom_source::Diagnostic;

use super::statements::can_end;
use super::types::shaped;
use super::{Hlsl, type_name};
use crate::check::{Access, Binding, Checker, Declarator, Parsed, Qualifiers, TYPE_SCALARS};
use crate::lex::{Token, TokenKind, sym};
use crate::tree::{Expr, ExprKind, Global, Literal, Name, Scalar, Storage, Type};

/// Types of stages and resources that Unity has and that cannot be drawn.
const UNSUPPORTED_TYPES: [&str; 7] = [
    "StructuredBuffer",
    "RW",
    "ByteAddressBuffer",
    "SamplerComparisonState",
    "TextureCubeArray",
    "Texture2DMS",
    "AppendStructuredBuffer",
];

impl Checker<Hlsl> {
    pub(super) fn global_declaration(&mut self) -> Parsed<()> {
        self.skip_attributes()?;
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        if self.eat_word("cbuffer") {
            return self.nested(Self::constant_buffer);
        }
        if self.eat_word("typedef") {
            return self.type_alias();
        }
        if self.text(self.peek()) == "namespace" {
            return Err(self.refuse_next(Diagnostic::error("unsupported", "namespaces are not supported")));
        }
        let qualifiers = self.qualifiers()?;
        let ty = self.type_specifier()?;
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        if self.peek_at(1).symbol == sym::LEFT_PAREN {
            let name = self.name()?;
            return self.hlsl_function(ty, name);
        }
        self.declarators(&ty, |checker, declarator| checker.global_variable(declarator, &qualifiers))
    }

    /// Passes hints such as `[unroll(4)]`.
    pub(super) fn skip_attributes(&mut self) -> Parsed<()> {
        while self.eat(sym::LEFT_BRACKET) {
            while !matches!(self.peek().symbol, sym::RIGHT_BRACKET | sym::SEMICOLON) && !self.at_end() {
                self.advance();
            }
            self.expect(sym::RIGHT_BRACKET)?;
        }
        Ok(())
    }

    fn constant_buffer(&mut self) -> Parsed<()> {
        self.name()?;
        self.semantic()?;
        self.expect(sym::LEFT_BRACE)?;
        while !self.at(sym::RIGHT_BRACE) && !self.at_end() {
            self.global_declaration()?;
        }
        self.expect(sym::RIGHT_BRACE)
    }

    pub(super) fn type_alias(&mut self) -> Parsed<()> {
        self.qualifiers()?;
        let ty = self.type_specifier()?;
        self.declarators(&ty, |checker, Declarator { name, ty, .. }| {
            checker.require_new(name);
            let ty = checker.require_size(ty, name.span);
            checker.bind(name.symbol, Binding::Type(ty));
            Ok(())
        })
    }

    pub(super) fn is_static(&self, qualifiers: &Qualifiers) -> bool {
        self.symbols.find("static").is_some_and(|word| qualifiers.has(word))
    }

    /// Reports a name that the user has already declared. Ours may be declared again, since Unity may
    /// not have had them in the files included so far.
    fn require_new_global(&mut self, name: Token) {
        let is_ours = match self.binding(name.symbol) {
            Some(&Binding::Global(id)) => self.is_built_in(self.module[id].span),
            Some(Binding::Type(Type::Struct(definition))) => self.is_built_in(definition.span),
            _ => false,
        };
        if !is_ours {
            self.require_new(name);
        }
    }

    /// A global is a uniform unless it is `static`. A program may change its own copy of one.
    fn global_variable(&mut self, mut declarator: Declarator, qualifiers: &Qualifiers) -> Parsed<()> {
        let (name, is_static, is_const) =
            (declarator.name, self.is_static(qualifiers), qualifiers.has(sym::CONST));
        self.require_new_global(name);
        let (value, outcome) = match self.optional_initialiser(&mut declarator, is_static && is_const) {
            Ok(value) => (value, Ok(())),
            Err(stop) => (None, Err(stop)),
        };
        if is_static {
            self.add_global(
                name,
                declarator.ty,
                if is_const { Storage::Constant } else { Storage::Private },
                value,
            );
            return outcome;
        }
        if value.is_some() {
            let message =
                format!("Unity ignores this value: without `static`, `{}` is a uniform", self.text(name));
            let help = "write `static` before its type, or give it a property";
            self.report_exactly(
                name.span,
                Diagnostic::warning("ignored-initialiser", message).with_help(help),
            );
        }
        let storage = Storage::Uniform(Box::default());
        let global = Global {
            name: self.symbols.name(name.symbol),
            ty: declarator.ty,
            storage,
            initialiser: None,
            span: name.span,
        };
        let id = self.push_global(global, if is_const { Access::ReadOnly } else { Access::Writable });
        self.bind(name.symbol, Binding::Global(id));
        outcome
    }

    /// A function takes the place of one of ours, and of one that differs only in precision.
    fn hlsl_function(&mut self, result: Type, name: Token) -> Parsed<()> {
        self.dialect.type_words.clear();
        let header = self.header(result, name)?;
        let spelling = std::mem::take(&mut self.dialect.type_words);
        let mut id = self.declare_function(&header)?;
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        if self.is_defined(id) {
            if !self.is_built_in(self.module[id].span) && self.dialect.spellings.get(&id) == Some(&spelling) {
                self.redefinition(name);
            }
            self.hide_function(name.symbol, id);
            id = self.declare_function(&header)?;
        }
        self.dialect.spellings.insert(id, spelling);
        self.dialect.loop_variables.clear();
        self.expect(sym::LEFT_BRACE)?;
        let errors = self.error_count();
        self.define_function(id, header, Self::block_contents)?;
        if self.module[id].result != Type::Void
            && errors == self.error_count()
            && can_end(&self.module[id].body)
        {
            self.error(
                "invalid-return",
                name.span,
                format!("`{}` can reach its end without returning a value", self.text(name)),
            );
        }
        Ok(())
    }

    pub(super) fn type_specifier(&mut self) -> Parsed<Type> {
        let has_body = [1, 2].iter().any(|&ahead| self.peek_at(ahead).symbol == sym::LEFT_BRACE);
        if self.eat(sym::STRUCT) && has_body {
            return self.nested(Self::hlsl_struct);
        }
        if self.previous().symbol == sym::STRUCT && self.peek_at(1).symbol == sym::COLON {
            let fault = Diagnostic::error("unsupported", "a struct that inherits is not supported");
            return Err(self.refuse_next(fault));
        }
        let word = self.peek();
        if self.binding(word.symbol).is_none()
            && UNSUPPORTED_TYPES.iter().any(|start| self.text(word).starts_with(start))
        {
            return Err(self.refuse_next(Diagnostic::error(
                "unsupported",
                format!("`{:.60}` is not supported", self.text(word)),
            )));
        }
        self.dialect.type_words.push(word.symbol);
        let is_unsigned = self.eat_word("unsigned");
        let mut ty = self.type_name()?;
        if is_unsigned {
            ty = ty.with_scalar(Scalar::Uint);
        }
        if self.eat(sym::LESS) {
            ty = self.template_arguments(ty)?;
        }
        self.array_suffix(ty)
    }

    /// Reads the rest of `Texture2D<float4>`, `vector<int, 2>` or `matrix<float, 3, 3>`.
    fn template_arguments(&mut self, plain: Type) -> Parsed<Type> {
        self.qualifiers()?;
        let (element, mut sizes) = (self.type_name()?, Vec::new());
        while self.eat(sym::COMMA) {
            match self.number().kind {
                ExprKind::Literal(Literal::Int(size @ 1..=4)) => sizes.push(size as u8),
                _ => return Err(self.expected("a size from 1 to 4 before this")),
            }
        }
        self.expect(sym::GREATER)?;
        Ok(match (&plain, element, &sizes[..]) {
            (Type::Sampler(_), _, []) => plain,
            (Type::Vector(..), Type::Scalar(scalar), &[size]) => Type::of(scalar, size),
            (Type::Matrix { .. }, Type::Scalar(scalar), &[rows, columns]) => shaped(scalar, rows, columns),
            _ => {
                self.error("invalid-type", self.previous().span, "this type does not take these arguments").ty
            }
        })
    }

    fn hlsl_struct(&mut self) -> Parsed<Type> {
        let name = if self.at(sym::LEFT_BRACE) { self.previous() } else { self.name()? };
        self.require_new_global(name);
        self.struct_body(name, |checker, fields| {
            if checker.eat(sym::SEMICOLON) {
                return Ok(());
            }
            let is_flat = checker.qualifiers()?.has(sym::FLAT);
            let ty = checker.type_specifier()?;
            if checker.peek_at(1).symbol == sym::LEFT_PAREN {
                return Err(checker.refuse_next(Diagnostic::error(
                    "unsupported",
                    "functions inside a struct are not supported",
                )));
            }
            // Nothing else would bound the size of structs made of such structs.
            if matches!(ty.element(), Type::Struct(_)) && ty.scalar_count() == 0 {
                return Err(checker.refuse_next(Diagnostic::error(
                    "unsupported",
                    "an empty struct as a field is not supported",
                )));
            }
            checker.fields(&ty, is_flat, fields)
        })
    }

    pub(super) fn semantic(&mut self) -> Parsed<Option<Name>> {
        let mut semantic = None;
        while self.eat(sym::COLON) {
            if self.peek().kind != TokenKind::Word {
                return Err(self.expected("a semantic, such as `TEXCOORD0`"));
            }
            let word = self.advance();
            if self.eat(sym::LEFT_PAREN) {
                // `register` and `packoffset`.
                while !self.at_end() && self.advance().symbol != sym::RIGHT_PAREN {}
            } else {
                semantic = Some(self.symbols.name(word.symbol));
            }
        }
        Ok(semantic)
    }

    /// The numbers in braces fill the variable in order, however they are grouped.
    pub(super) fn braced_initialiser(&mut self, ty: &Type) -> Parsed<Expr> {
        let (start, mut parts) = (self.peek().span, Vec::new());
        self.braced_parts(&mut parts)?;
        let (given, span): (usize, _) =
            (parts.iter().map(|part| part.ty.scalar_count()).sum(), self.since(start));
        self.within(TYPE_SCALARS, given)?;
        let ty = match ty {
            Type::Array(element, 0) => {
                Type::Array(element.clone(), given.div_ceil(element.scalar_count().max(1)).max(1) as u32)
            }
            _ => ty.clone(),
        };
        Ok(if ty.is_unknown() || parts.iter().any(|part| part.ty.is_unknown()) {
            Expr::invalid(span)
        } else if given == ty.scalar_count() {
            Expr::new(ExprKind::Construct(parts), ty, span)
        } else {
            let message =
                format!("`{}` holds {} numbers, but {given} are given", type_name(&ty), ty.scalar_count());
            self.error("invalid-constructor", span, message)
        })
    }

    fn braced_parts(&mut self, parts: &mut Vec<Expr>) -> Parsed<()> {
        self.expect(sym::LEFT_BRACE)?;
        while !self.at(sym::RIGHT_BRACE) {
            if self.at(sym::LEFT_BRACE) {
                self.nested(|checker| checker.braced_parts(parts))?;
            } else {
                parts.push(self.value()?);
            }
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        self.expect(sym::RIGHT_BRACE)
    }
}
