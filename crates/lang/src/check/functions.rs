//! Declaring and defining functions.

use rustc_hash::FxHashMap;
use shadeloom_source::Diagnostic;

use super::{Access, Checker, Dialect, Jumps, OVERLOADS, Parsed};
use crate::lex::{Symbol, Token, sym};
use crate::tree::{Block, Direction, Expr, Function, FunctionId, Local, Name, Parameter, Span, Type};

/// A function up to its body.
pub struct Header {
    pub name: Token,
    pub result: Type,
    pub result_semantic: Option<Name>,
    pub parameters: Vec<ParameterDeclaration>,
}

pub struct ParameterDeclaration {
    /// With the symbol `NOTHING` if it has no name.
    pub name: Token,
    pub ty: Type,
    pub direction: Direction,
    pub is_const: bool,
    pub semantic: Option<Name>,
    pub default: Option<Expr>,
}

#[derive(Default)]
pub(super) struct Functions {
    overloads: FxHashMap<Symbol, Vec<FunctionId>>,
    facts: Vec<Facts>,
    current: Option<FunctionId>,
}

#[derive(Default)]
struct Facts {
    is_defined: bool,
    /// For the last parameters.
    defaults: Vec<Expr>,
    calls: Vec<(FunctionId, Span)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Never,
    Open,
    Done,
}

impl<D: Dialect> Checker<D> {
    pub fn overloads(&self, name: Symbol) -> &[FunctionId] {
        self.functions.overloads.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn parameter_types(&self, id: FunctionId) -> impl Iterator<Item = &Type> {
        let function = &self.module[id];
        function.locals[..function.parameters.len()].iter().map(|local| &local.ty)
    }

    pub(super) fn default_arguments(&self, id: FunctionId) -> &[Expr] {
        &self.functions.facts[id.0 as usize].defaults
    }

    /// The function whose body is being read.
    pub fn current_function(&self) -> Option<FunctionId> {
        self.functions.current
    }

    pub fn is_defined(&self, id: FunctionId) -> bool {
        self.functions.facts[id.0 as usize].is_defined
    }

    pub(super) fn record_call(&mut self, callee: FunctionId, span: Span) {
        if let Some(caller) = self.functions.current {
            self.functions.facts[caller.0 as usize].calls.push((callee, span));
        }
    }

    /// Reads a prototype or a definition, from its opening parenthesis.
    pub fn function(&mut self, result: Type, name: Token) -> Parsed<()> {
        let header = self.header(result, name)?;
        let id = self.declare_function(&header)?;
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        if self.is_defined(id) {
            self.redefinition(name);
        }
        self.expect(sym::LEFT_BRACE)?;
        self.define_function(id, header, Self::block_contents)
    }

    pub fn header(&mut self, result: Type, name: Token) -> Parsed<Header> {
        self.expect(sym::LEFT_PAREN)?;
        if self.at(sym::VOID) && self.peek_at(1).symbol == sym::RIGHT_PAREN {
            self.advance();
        }
        let parameters = if self.eat(sym::RIGHT_PAREN) {
            Vec::new()
        } else {
            self.list(sym::RIGHT_PAREN, Self::parameter)?
        };
        Ok(Header { name, result, result_semantic: D::semantic(self)?, parameters })
    }

    fn parameter(&mut self) -> Parsed<ParameterDeclaration> {
        let qualifiers = self.qualifiers()?;
        let ty = D::type_specifier(self)?;
        let (name, ty, semantic) = if self.at(sym::COMMA) || self.at(sym::RIGHT_PAREN) {
            (Token { symbol: sym::NOTHING, ..self.previous() }, ty, None)
        } else {
            let declarator = self.declarator(&ty)?;
            (declarator.name, declarator.ty, declarator.semantic)
        };
        let ty = self.require_size(ty, name.span);
        let direction = match (qualifiers.has(sym::IN), qualifiers.has(sym::OUT), qualifiers.has(sym::INOUT))
        {
            (true, true, _) | (_, _, true) => Direction::InOut,
            (_, true, _) => Direction::Out,
            _ => Direction::In,
        };
        let default = D::default_argument(self, &ty)?;
        Ok(ParameterDeclaration {
            name,
            ty,
            direction,
            is_const: qualifiers.has(sym::CONST),
            semantic,
            default,
        })
    }

    /// The function with this name and these parameter types, added if it is new.
    pub fn declare_function(&mut self, header: &Header) -> Parsed<FunctionId> {
        let types = || header.parameters.iter().map(|parameter| &parameter.ty);
        let overloads = self.overloads(header.name.symbol);
        if let Some(&id) = overloads.iter().find(|&&id| self.parameter_types(id).eq(types())) {
            if self.module[id].result != header.result && !self.is_defined(id) {
                self.redefinition(header.name);
            }
            return Ok(id);
        }
        self.within(OVERLOADS, overloads.len() + 1)?;
        let id = FunctionId(self.module.functions.len() as u32);
        self.module.functions.push(self.bodiless(header));
        let last_defaults = header.parameters.iter().rev().map_while(|parameter| parameter.default.clone());
        let mut defaults: Vec<_> = last_defaults.collect();
        defaults.reverse();
        self.functions.facts.push(Facts { defaults, ..Facts::default() });
        self.functions.overloads.entry(header.name.symbol).or_default().push(id);
        Ok(id)
    }

    /// Keeps later calls and declarations from finding a function.
    pub fn hide_function(&mut self, name: Symbol, id: FunctionId) {
        self.functions.overloads.entry(name).or_default().retain(|&other| other != id);
    }

    fn bodiless(&self, header: &Header) -> Function {
        let split = |declared: &ParameterDeclaration| {
            let name = self.symbols.name(declared.name.symbol);
            let parameter = Parameter { direction: declared.direction, semantic: declared.semantic.clone() };
            (parameter, Local { name, ty: declared.ty.clone(), span: declared.name.span })
        };
        let (parameters, locals) = header.parameters.iter().map(split).unzip();
        Function {
            name: self.symbols.name(header.name.symbol),
            parameters,
            result: header.result.clone(),
            result_semantic: header.result_semantic.clone(),
            locals,
            body: Vec::new(),
            span: header.name.span,
            extent: header.name.span,
        }
    }

    /// Gives a function the body that `read` reads, with the parameters in scope.
    pub fn define_function(
        &mut self,
        id: FunctionId,
        header: Header,
        read: impl FnOnce(&mut Self, &mut Block) -> Parsed<()>,
    ) -> Parsed<()> {
        let place = id.0 as usize;
        self.module.functions[place] = self.bodiless(&header);
        self.functions.facts[place].is_defined = true;
        self.functions.current = Some(id);
        self.jumps = Jumps::default();
        let mut body = Vec::new();
        let outcome = self.scoped(|checker| {
            for parameter in header.parameters {
                if parameter.name.symbol != sym::NOTHING {
                    checker.require_new(parameter.name);
                }
                let access = if parameter.is_const { Access::ReadOnly } else { Access::Writable };
                checker.add_local(parameter.name, parameter.ty, access);
            }
            read(checker, &mut body)
        });
        self.functions.current = None;
        let last = if outcome.is_ok() { self.previous() } else { self.peek() };
        let locals = self.take_locals();
        let function = &mut self.module.functions[place];
        (function.locals, function.body, function.extent) = (locals, body, header.name.span.to(last.span));
        outcome
    }

    /// Lets a function do without a body unless a function with one of these names comes to call it.
    pub fn require_bodies_only_under(&mut self, entries: &[&str]) {
        let mut pending: Vec<_> =
            entries.iter().filter_map(|name| self.module.function_named(name)).collect();
        let mut is_needed = vec![false; self.functions.facts.len()];
        while let Some(FunctionId(caller)) = pending.pop() {
            if !std::mem::replace(&mut is_needed[caller as usize], true) {
                pending.extend(self.functions.facts[caller as usize].calls.iter().map(|&(callee, _)| callee));
            }
        }
        self.functions
            .facts
            .iter_mut()
            .zip(is_needed)
            .for_each(|(facts, is_needed)| facts.is_defined |= !is_needed);
    }

    /// Reports recursion, and calls of functions that have only a prototype.
    pub(super) fn check_call_graph(&mut self) {
        let mut visits = vec![Visit::Never; self.functions.facts.len()];
        for root in 0..visits.len() {
            let mut path = vec![root];
            while let Some(&caller) = path.last() {
                visits[caller] = Visit::Open;
                let Some((callee, span)) = self.functions.facts[caller].calls.pop() else {
                    visits[caller] = Visit::Done;
                    path.pop();
                    continue;
                };
                let name = &self.module[callee].name;
                let fault = match visits[callee.0 as usize] {
                    _ if !self.is_defined(callee) => {
                        Diagnostic::error("unknown-name", format!("`{name}` is declared but has no body"))
                    }
                    Visit::Open => Diagnostic::error("recursion", format!("`{name}` ends up calling itself")),
                    Visit::Never => {
                        path.push(callee.0 as usize);
                        continue;
                    }
                    Visit::Done => continue,
                };
                self.report_exactly(span, fault);
            }
        }
    }
}
