//! The parts of declarations: qualifiers, types, structs, declarators and initialisers.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Access, Binding, Checker, Dialect, FIELDS, Parsed, STRUCTS, TYPE_SCALARS, operators};
use crate::lex::{Symbol, Token, TokenKind, sym};
use crate::tree::{Block, Expr, Field, Name, Span, Statement, StatementKind, Struct, Type};

/// The words before a declaration's type.
#[derive(Default)]
pub struct Qualifiers(SmallVec<Symbol, 4>);

impl Qualifiers {
    pub fn push(&mut self, word: Token) {
        self.0.push(word.symbol);
    }

    pub fn has(&self, word: Symbol) -> bool {
        self.0.contains(&word)
    }
}

/// A declared name with its whole type, in which an array's length may still be 0.
pub struct Declarator {
    pub name: Token,
    pub ty: Type,
    pub semantic: Option<Name>,
}

impl<D: Dialect> Checker<D> {
    pub fn at_qualifier(&self) -> bool {
        self.dialect.is_qualifier(self.text(self.peek())) && self.binding(self.peek().symbol).is_none()
    }

    pub fn qualifiers(&mut self) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        while self.at_qualifier() {
            D::qualifier(self, &mut qualifiers)?;
        }
        Ok(qualifiers)
    }

    pub fn common_type_specifier(&mut self) -> Parsed<Type> {
        let ty = if self.at(sym::STRUCT) { self.nested(Self::struct_definition)? } else { self.type_name()? };
        self.array_suffix(ty)
    }

    pub fn type_name(&mut self) -> Parsed<Type> {
        let token = self.peek();
        if let Some(ty) = self.type_of_word(token) {
            self.advance();
            Ok(ty)
        } else if self.is_name(token) && self.is_name(self.peek_at(1)) {
            self.advance();
            self.unknown_name(token, "type");
            Ok(Type::Unknown)
        } else {
            Err(self.expected("a type"))
        }
    }

    /// Reads any `[size]` or `[]`, the second giving a length of 0.
    pub fn array_suffix(&mut self, element: Type) -> Parsed<Type> {
        if !self.eat(sym::LEFT_BRACKET) {
            return Ok(element);
        }
        let bracket = self.previous().span;
        let length = if self.at(sym::RIGHT_BRACKET) { Some(0) } else { self.array_length()? };
        self.expect(sym::RIGHT_BRACKET)?;
        let mut element = self.nested(|checker| checker.array_suffix(element))?;
        if element.is_array() && !D::HAS_NESTED_ARRAYS {
            return Ok(self.error("invalid-array", bracket, "an array of arrays is not supported").ty);
        }
        element = self.require_size(element, bracket);
        let ty = length.map_or(Type::Unknown, |length| element.array(length));
        self.within(TYPE_SCALARS, ty.scalar_count())?;
        Ok(ty)
    }

    fn array_length(&mut self) -> Parsed<Option<u32>> {
        let size = self.value()?;
        let value = D::constant(self, &size).filter(|_| operators::is_integer(&size.ty));
        if let Some([length]) = value.as_deref()
            && length.number() > 0.0
        {
            return Ok(Some(length.number() as u32));
        }
        if !size.ty.is_unknown() {
            self.error("invalid-array", size.span, "an array's size must be a constant integer above zero");
        }
        Ok(None)
    }

    /// Reports an array whose length nothing gives.
    pub fn require_size(&mut self, ty: Type, span: Span) -> Type {
        match ty {
            Type::Array(_, 0) => self.error("invalid-array", span, "this array needs a size").ty,
            ty => ty,
        }
    }

    /// Reads from `struct` to the closing brace, and declares the type.
    fn struct_definition(&mut self) -> Parsed<Type> {
        let keyword = self.advance();
        let name = if self.at(sym::LEFT_BRACE) { keyword } else { self.name()? };
        if name != keyword {
            self.require_new(name);
        }
        self.struct_body(name, |checker, fields| {
            let qualifiers = checker.qualifiers()?;
            let ty = D::type_specifier(checker)?;
            let flat = qualifiers.has(sym::FLAT);
            checker.fields(&ty, flat, fields)
        })
    }

    /// Reads a struct's braces, calling `line` for each declaration of fields, and declares the type.
    pub fn struct_body(
        &mut self,
        name: Token,
        mut line: impl FnMut(&mut Self, &mut Vec<Field>) -> Parsed<()>,
    ) -> Parsed<Type> {
        self.expect(sym::LEFT_BRACE)?;
        let (mut fields, mut names, errors) = (Vec::new(), FxHashSet::default(), self.error_count());
        while !self.at(sym::RIGHT_BRACE) && !self.at_end() {
            let (start, known) = (self.position(), fields.len());
            if line(self, &mut fields).is_err() {
                self.recover(start);
            }
            for field in fields[known..].iter().filter(|field| !names.insert(field.name.clone())) {
                self.error("redefinition", field.span, format!("there is already a field `{}`", field.name));
            }
        }
        self.expect(sym::RIGHT_BRACE)?;
        if fields.is_empty() && !D::HAS_EMPTY_STRUCTS && errors == self.error_count() {
            self.error("invalid-type", name.span, "a struct needs at least one field");
        }
        let scalar_count = fields.iter().map(|field| field.ty.scalar_count()).sum();
        self.within(TYPE_SCALARS, scalar_count)?;
        self.within(FIELDS, fields.len())?;
        self.within(STRUCTS, self.module.structs.len() + 1)?;
        let definition =
            Struct { name: self.symbols.name(name.symbol), fields, scalar_count, span: name.span };
        let definition = Arc::new(definition);
        self.module.structs.push(definition.clone());
        if name.symbol != sym::STRUCT {
            self.bind(name.symbol, Binding::Type(Type::Struct(definition.clone())));
        }
        Ok(Type::Struct(definition))
    }

    /// Reads the names of fields of one type, and their semicolon.
    pub fn fields(&mut self, ty: &Type, flat: bool, fields: &mut Vec<Field>) -> Parsed<()> {
        self.declarators(ty, |checker, Declarator { name, ty, semantic }| {
            let ty = checker.require_size(ty, name.span);
            fields.push(Field {
                name: checker.symbols.name(name.symbol),
                ty,
                semantic,
                flat,
                span: name.span,
            });
            Ok(())
        })
    }

    pub fn declarator(&mut self, base: &Type) -> Parsed<Declarator> {
        let name = self.name()?;
        let base = match base.element() {
            Type::Void => self.error("invalid-type", name.span, "nothing can be of the type `void`").ty,
            _ => base.clone(),
        };
        Ok(Declarator { name, ty: self.array_suffix(base)?, semantic: D::semantic(self)? })
    }

    /// Reads `a, b[2], c` and a semicolon. `declare` reads whatever follows each declarator.
    pub fn declarators(
        &mut self,
        base: &Type,
        mut declare: impl FnMut(&mut Self, Declarator) -> Parsed<()>,
    ) -> Parsed<()> {
        loop {
            let declarator = self.declarator(base)?;
            declare(self, declarator)?;
            if !self.eat(sym::COMMA) {
                return self.semicolon();
            }
        }
    }

    /// Reads any `= value`, which settles the length of an array that has none.
    pub fn optional_initialiser(
        &mut self,
        declarator: &mut Declarator,
        is_const: bool,
    ) -> Parsed<Option<Expr>> {
        let span = declarator.name.span;
        if !self.eat(sym::ASSIGN) {
            if is_const {
                self.error("not-constant", span, format!("`{}` needs a value", self.text(declarator.name)));
            }
            declarator.ty = self.require_size(declarator.ty.clone(), span);
            return Ok(None);
        }
        let value = D::initialiser(self, &declarator.ty);
        if matches!(declarator.ty, Type::Array(_, 0)) {
            declarator.ty = value.as_ref().map_or(Type::Unknown, |value| value.ty.clone());
        }
        value.map(Some)
    }

    pub fn common_initialiser(&mut self, ty: &Type) -> Parsed<Expr> {
        let value = self.value()?;
        Ok(self.fit_initialiser(value, ty))
    }

    pub fn fit_initialiser(&mut self, value: Expr, ty: &Type) -> Expr {
        match ty {
            Type::Array(element, 0) if value.ty.is_array() && value.ty.element() == &**element => value,
            _ => self.coerce(value, ty),
        }
    }

    /// Whether the next statement declares something.
    pub fn at_declaration(&self) -> bool {
        let (first, second) = (self.peek(), self.peek_at(1));
        if first.kind != TokenKind::Word {
            return false;
        }
        let misspelt_type = second.kind == TokenKind::Word && !second.starts_line && self.is_name(first);
        self.at_qualifier()
            || first.symbol == sym::STRUCT
            || self.type_of_word(first).map_or(misspelt_type, |_| second.symbol != sym::LEFT_PAREN)
    }

    pub fn local_declaration(&mut self, block: &mut Block) -> Parsed<()> {
        let start = self.peek().span;
        let is_const = self.qualifiers()?.has(sym::CONST);
        let ty = D::type_specifier(self)?;
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        self.declarators(&ty, |checker, declarator| {
            checker.require_new(declarator.name);
            checker.local_variable(declarator, is_const, start, block)
        })
    }

    /// Reads a local's initialiser, if it has one, and declares it even if that is broken.
    pub fn local_variable(
        &mut self,
        mut declarator: Declarator,
        is_const: bool,
        start: Span,
        block: &mut Block,
    ) -> Parsed<()> {
        let initialiser = self.optional_initialiser(&mut declarator, is_const);
        let value = initialiser.as_ref().ok().and_then(Option::as_ref);
        let access = if is_const { self.constant_access(value) } else { Access::Writable };
        let local = self.add_local(declarator.name, declarator.ty, access);
        let kind = StatementKind::Declare { local, initialiser: initialiser? };
        block.push(Statement { kind, span: self.since(start) });
        Ok(())
    }
}
