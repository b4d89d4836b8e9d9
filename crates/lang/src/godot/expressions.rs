//! Names, array and struct values, members and initialisers.

use shadeloom_source::Diagnostic;

use super::Godot;
use crate::check::{Binding, Checker, Parsed, Stop};
use crate::lex::{Symbol, Token, TokenKind, sym};
use crate::tree::{Expr, ExprKind, Span, Type};

impl Checker<Godot> {
    pub(super) fn primary(&mut self) -> Parsed<Expr> {
        let (token, next) = (self.peek(), self.peek_at(1).symbol);
        if token.symbol == sym::LEFT_BRACE {
            return self.braced_elements(&Type::Unknown.array(0));
        }
        if token.symbol == sym::SEMICOLON {
            self.error("syntax", self.previous().span, "expected an expression after this");
            return Err(Stop);
        }
        if token.kind != TokenKind::Word {
            return self.common_primary();
        }
        match self.type_of_word(token) {
            Some(Type::Void) => Err(self.expected("an expression")),
            Some(Type::Struct(_)) if next == sym::LEFT_PAREN => self.struct_value(),
            Some(Type::Struct(_)) if matches!(self.binding(token.symbol), Some(Binding::Global(_))) => {
                self.advance();
                let namesake = self.look_up(token);
                Ok(self.use_variable(namesake))
            }
            Some(Type::Struct(_)) if next == sym::LEFT_BRACKET && self.previous().symbol != sym::ASSIGN => {
                Err(self.refuse_struct_array())
            }
            Some(_) if next == sym::LEFT_BRACKET => self.array_value(None),
            _ if next == sym::LEFT_PAREN => {
                if self.dialect.in_constant && !self.overloads(token.symbol).is_empty() {
                    let fault =
                        Diagnostic::error("not-constant", "a constant cannot call the shader's functions");
                    return Err(self.refuse_next(fault));
                }
                self.common_primary()
            }
            _ => {
                let expr = self.common_primary()?;
                Ok(if self.variable(&expr).is_some() { self.use_variable(expr) } else { expr })
            }
        }
    }

    fn use_variable(&mut self, variable: Expr) -> Expr {
        if self.dialect.in_constant && !self.is_const(&variable) {
            let message = format!("`{}` is not a constant", self.text(self.previous()));
            return self.error("not-constant", variable.span, message);
        }
        match variable.kind {
            ExprKind::Global(id) => self.use_varying(id, variable.span),
            _ => self.check_local_name(self.previous()),
        }
        variable
    }

    fn refuse_struct_array(&mut self) -> Stop {
        let fault = Diagnostic::error("invalid-array", "Godot cannot construct an array of structs here");
        self.refuse_next(fault.with_help("write the elements in braces"))
    }

    fn struct_value(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let ty = self.type_name()?;
        let Type::Struct(definition) = &ty else { return Ok(Expr::invalid(start)) };
        let mut values = Vec::new();
        for field in &definition.fields {
            self.expect(if values.is_empty() { sym::LEFT_PAREN } else { sym::COMMA })?;
            let is_constructed = field.ty.is_array() && self.type_of_word(self.peek()).is_some();
            values.push(if is_constructed {
                self.array_value(Some(&field.ty))?
            } else {
                self.common_initialiser(&field.ty)?
            });
        }
        self.expect(sym::RIGHT_PAREN)?;
        Ok(Expr::new(ExprKind::Construct(values), ty, self.since(start)))
    }

    /// Reads `float[2](a, b)`, which must be of the type `wanted` if that is known.
    fn array_value(&mut self, wanted: Option<&Type>) -> Parsed<Expr> {
        let start = self.peek().span;
        let ty = self.value_type()?;
        if !self.at(sym::LEFT_BRACKET) {
            return Err(self.expected("`[`"));
        }
        let ty = self.array_suffix(ty)?;
        self.expect(sym::LEFT_PAREN)?;
        if let Some(wanted) = wanted
            && !ty.is_unknown()
            && ty != *wanted
            && ty != wanted.element().clone().array(0)
        {
            self.error("type-mismatch", self.since(start), format!("expected `{wanted}`, found `{ty}`"));
            return self.elements(&ty, sym::RIGHT_PAREN, start).map(|value| Expr::invalid(value.span));
        }
        self.elements(wanted.unwrap_or(&ty), sym::RIGHT_PAREN, start)
    }

    fn braced_elements(&mut self, ty: &Type) -> Parsed<Expr> {
        let start = self.advance().span;
        self.elements(ty, sym::RIGHT_BRACE, start)
    }

    /// Reads an array's elements. The first settles their type if `ty` does not.
    fn elements(&mut self, ty: &Type, close: Symbol, start: Span) -> Parsed<Expr> {
        let mut element = ty.element().clone();
        let values = self.list(close, |checker| {
            let value = checker.value()?;
            if element.is_unknown() && !value.ty.is_array() {
                element = value.ty.clone();
            }
            if checker.dialect.in_constant && matches!(value.kind, ExprKind::Intrinsic(..)) {
                checker.error("not-constant", value.span, "an element of a constant array cannot be a call");
            }
            Ok(checker.coerce(value, &element))
        })?;
        let (span, length) = (self.since(start), values.len() as u32);
        Ok(match ty {
            _ if element.is_unknown() => match values.iter().find(|value| !value.ty.is_unknown()) {
                Some(array) => self.error("invalid-array", array.span, "an array of arrays is not supported"),
                None => Expr::invalid(span),
            },
            Type::Array(_, wanted @ 1..) if *wanted != length => self.invalid_constructor(ty, &values, span),
            _ => Expr::new(ExprKind::Construct(values), element.array(length), span),
        })
    }

    pub(super) fn initialiser(&mut self, ty: &Type) -> Parsed<Expr> {
        if ty.is_array() {
            return self.array_initialiser(ty);
        }
        self.dialect.evaluates = self.dialect.in_constant;
        let value = self.value()?;
        if self.dialect.in_constant {
            self.check_constant_call(&value);
        }
        self.check_cube_array_size(&value);
        Ok(self.coerce(value, ty))
    }

    fn array_initialiser(&mut self, ty: &Type) -> Parsed<Expr> {
        if self.at(sym::LEFT_BRACE) {
            return self.braced_elements(ty);
        }
        if self.current_function().is_some() && self.is_name(self.peek()) {
            return match self.type_of_word(self.peek()) {
                Some(_) => Err(self.refuse_struct_array()),
                None => self.common_initialiser(ty),
            };
        }
        if matches!(ty, Type::Array(_, 0)) {
            return Err(self.expected("`{`, since the array has no size"));
        }
        let declared = self.dialect.precision;
        if self.precision() != declared {
            let fault = Diagnostic::error("type-mismatch", "the array and its value differ in precision");
            return Err(self.refuse_next(fault));
        }
        self.array_value(Some(ty))
    }

    pub(super) fn member(&mut self, base: Expr, name: Token) -> Parsed<Expr> {
        if !base.ty.is_array() || name.symbol != sym::LENGTH {
            return Ok(self.common_member(base, name));
        }
        let length = self.length_method(base)?;
        if let Some(name) = self.next_variable_in_expression() {
            let message = format!("Godot cannot find `{}` after `.length()`", self.text(name));
            let fault =
                Diagnostic::error("unknown-name", message).with_help("put the `.length()` in parentheses");
            self.report_exactly(name.span, fault);
        }
        // To Godot it is a call, and so neither a literal nor a constant.
        let span = length.span;
        Ok(Expr::new(ExprKind::Sequence(vec![length]), Type::INT, span))
    }

    /// Godot reads all that follows an array's dot, to the end of the expression, as part of the method.
    fn next_variable_in_expression(&self) -> Option<Token> {
        let (mut depth, mut ahead) = (0, 0);
        loop {
            let token = self.peek_at(ahead);
            ahead += 1;
            match token.symbol {
                sym::SEMICOLON | sym::NOTHING => return None,
                sym::RIGHT_PAREN | sym::RIGHT_BRACKET | sym::RIGHT_BRACE | sym::COMMA | sym::COLON
                    if depth == 0 =>
                {
                    return None;
                }
                sym::LEFT_PAREN | sym::LEFT_BRACKET | sym::LEFT_BRACE | sym::QUESTION => depth += 1,
                sym::RIGHT_PAREN | sym::RIGHT_BRACKET | sym::RIGHT_BRACE | sym::COLON => depth -= 1,
                sym::DOT if self.peek_at(ahead).symbol == sym::LENGTH => return None,
                sym::DOT => ahead += 1,
                _ if self.is_name(token) && self.peek_at(ahead).symbol != sym::LEFT_PAREN => {
                    return Some(token);
                }
                _ => {}
            }
        }
    }
}
