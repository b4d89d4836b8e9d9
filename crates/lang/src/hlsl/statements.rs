//! What HLSL's statements have beyond GLSL's.

use super::Hlsl;
use crate::check::{Access, Binding, Checker, Declarator, Parsed};
use crate::lex::{Symbol, sym};
use crate::tree::{Block, Expr, ExprKind, Global, Literal, Span, Statement, StatementKind, Storage, Type};

/// Whether running a block surely can pass its end. Loops and switches are given the benefit of the doubt.
pub fn can_end(block: &[Statement]) -> bool {
    block.iter().all(|statement| match &statement.kind {
        StatementKind::Return(_) | StatementKind::Discard => false,
        StatementKind::Loop { .. } | StatementKind::Switch { .. } => false,
        StatementKind::Block(inner) => can_end(inner),
        StatementKind::If { then, otherwise, .. } => can_end(then) || can_end(otherwise),
        _ => true,
    })
}

impl Checker<Hlsl> {
    pub(super) fn hlsl_statement(&mut self, block: &mut Block) -> Parsed<()> {
        self.skip_attributes()?;
        if self.eat_word("typedef") {
            self.type_alias()
        } else if self.at(sym::FOR) {
            self.leaking_for(block)
        } else if self.at_declaration() || self.text(self.peek()) == "unsigned" {
            self.hlsl_local_declaration(block)
        } else {
            self.common_statement(block)
        }
    }

    /// The variables of a `for` can be used after it, unless they would hide others.
    fn leaking_for(&mut self, block: &mut Block) -> Parsed<()> {
        self.common_statement(block)?;
        let Some(Statement { kind: StatementKind::Block(parts), .. }) = block.pop() else {
            unreachable!("a `for` is a block")
        };
        for part in &parts {
            if let StatementKind::Declare { local, .. } = part.kind {
                let name = self.symbols.intern(&self.local(local).name.clone());
                if self.binding(name).is_none() || self.is_loop_variable(name) {
                    self.bind(name, Binding::Local(local));
                    self.dialect.loop_variables.insert(local);
                }
            }
        }
        block.extend(parts);
        Ok(())
    }

    fn is_loop_variable(&self, name: Symbol) -> bool {
        matches!(self.binding(name), Some(Binding::Local(local)) if self.dialect.loop_variables.contains(local))
    }

    fn hlsl_local_declaration(&mut self, block: &mut Block) -> Parsed<()> {
        let start = self.peek().span;
        let qualifiers = self.qualifiers()?;
        let is_const = qualifiers.has(sym::CONST);
        let is_kept = self.is_static(&qualifiers) && !is_const;
        let ty = self.type_specifier()?;
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        self.declarators(&ty, |checker, declarator| {
            if !checker.is_loop_variable(declarator.name.symbol) {
                checker.require_new(declarator.name);
            }
            if is_kept {
                checker.static_local(declarator, start, block)
            } else {
                checker.local_variable(declarator, is_const, start, block)
            }
        })
    }

    /// It keeps its value from call to call, and is set when it is first reached.
    fn static_local(&mut self, mut declarator: Declarator, start: Span, block: &mut Block) -> Parsed<()> {
        let value = self.optional_initialiser(&mut declarator, false)?;
        let Declarator { name, ty, .. } = declarator;
        let id = self.add_global(name, ty.clone(), Storage::Private, None);
        let Some(value) = value else { return Ok(()) };
        let (span, yes) = (self.since(start), Expr::literal(Literal::Bool(true), start));
        let flag = Global {
            name: "(not yet set)".into(),
            ty: Type::BOOL,
            storage: Storage::Private,
            initialiser: Some(yes),
            span,
        };
        let is_unset =
            Expr::new(ExprKind::Global(self.push_global(flag, Access::Writable)), Type::BOOL, span);
        let assignments = [
            (Expr::new(ExprKind::Global(id), ty, name.span), value),
            (is_unset.clone(), Expr::literal(Literal::Bool(false), span)),
        ];
        let then = assignments.map(|(target, value)| Statement {
            kind: StatementKind::Expr(self.common_assign(sym::ASSIGN, target, value)),
            span,
        });
        block.push(Statement {
            kind: StatementKind::If { condition: is_unset, then: then.into(), otherwise: Vec::new() },
            span,
        });
        Ok(())
    }
}
