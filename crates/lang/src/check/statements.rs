//! The grammar of statements.

use rustc_hash::FxHashSet;
use shadeloom_source::Diagnostic;

use super::{Checker, Dialect, Parsed, Stop};
use crate::lex::sym;
use crate::tree::{Block, Case, Expr, Literal, Scalar, Span, Statement, StatementKind, Type};

/// Which jumps have somewhere to go.
#[derive(Clone, Copy, Default)]
pub struct Jumps {
    pub can_break: bool,
    pub can_continue: bool,
}

impl<D: Dialect> Checker<D> {
    /// Reads one statement, or skips it if it is broken.
    pub fn statement(&mut self, block: &mut Block) {
        let start = self.position();
        if self.nested(|checker| D::statement(checker, block)).is_err() {
            self.recover(start);
        }
    }

    /// Reads statements and the closing brace after them.
    pub fn block_contents(&mut self, block: &mut Block) -> Parsed<()> {
        while !self.at(sym::RIGHT_BRACE) && !self.at_end() {
            self.statement(block);
            if block.last().is_some_and(|last| self.dialect.ends_block(&last.kind)) {
                return Ok(());
            }
        }
        self.expect(sym::RIGHT_BRACE)
    }

    pub fn common_statement(&mut self, block: &mut Block) -> Parsed<()> {
        let start = self.peek().span;
        let kind = match self.peek().symbol {
            sym::LEFT_BRACE => {
                self.advance();
                let mut inner = Vec::new();
                self.scoped(|checker| checker.block_contents(&mut inner))?;
                StatementKind::Block(inner)
            }
            sym::IF => self.if_statement()?,
            sym::FOR => self.scoped(Self::for_statement)?,
            sym::WHILE => self.while_statement()?,
            sym::DO => self.do_statement()?,
            sym::SWITCH => self.switch_statement()?,
            sym::RETURN => self.return_statement()?,
            sym::BREAK => self.jump(StatementKind::Break, self.jumps.can_break, "a loop or a `switch`")?,
            sym::CONTINUE => self.jump(StatementKind::Continue, self.jumps.can_continue, "a loop")?,
            sym::DISCARD => self.jump(StatementKind::Discard, true, "")?,
            sym::CASE | sym::DEFAULT => {
                let fault = Diagnostic::error("invalid-case", "this label is not directly inside a `switch`");
                return Err(self.refuse_next(fault));
            }
            _ => return self.simple_statement(block),
        };
        block.push(Statement { kind, span: self.since(start) });
        Ok(())
    }

    /// Reads a declaration, an expression or nothing, and a semicolon.
    pub fn simple_statement(&mut self, block: &mut Block) -> Parsed<()> {
        if self.eat(sym::SEMICOLON) {
            Ok(())
        } else if self.at_declaration() {
            self.local_declaration(block)
        } else {
            self.expression_statement(block)
        }
    }

    pub fn expression_statement(&mut self, block: &mut Block) -> Parsed<()> {
        let expr = self.expression()?;
        block.push(Statement { span: expr.span, kind: StatementKind::Expr(expr) });
        self.semicolon()
    }

    /// Reads the statement that an `if` or a loop controls.
    fn body(&mut self) -> Parsed<Block> {
        if self.at(sym::RIGHT_BRACE) || self.at_end() {
            return Err(self.expected("a statement"));
        }
        let mut block = Vec::new();
        self.scoped(|checker| checker.statement(&mut block));
        if let [Statement { kind: StatementKind::Block(inner), .. }] = &mut block[..] {
            return Ok(std::mem::take(inner));
        }
        Ok(block)
    }

    pub fn with_jumps<T>(&mut self, jumps: Jumps, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.jumps, jumps);
        let result = read(self);
        self.jumps = outer;
        result
    }

    fn loop_body(&mut self) -> Parsed<Block> {
        self.with_jumps(Jumps { can_break: true, can_continue: true }, Self::body)
    }

    /// Reads `keyword (condition)`.
    fn test(&mut self, condition: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        self.advance();
        self.expect(sym::LEFT_PAREN)?;
        let condition = condition(self)?;
        self.expect(sym::RIGHT_PAREN)?;
        Ok(condition)
    }

    fn if_statement(&mut self) -> Parsed<StatementKind> {
        let (condition, then) = (self.test(Self::condition)?, self.body()?);
        let otherwise = if self.eat(sym::ELSE) { self.body()? } else { Vec::new() };
        Ok(StatementKind::If { condition, then, otherwise })
    }

    fn while_statement(&mut self) -> Parsed<StatementKind> {
        let condition = Some(self.test(D::loop_condition)?);
        Ok(StatementKind::Loop { condition, step: None, body: self.loop_body()?, tests_first: true })
    }

    fn do_statement(&mut self) -> Parsed<StatementKind> {
        self.advance();
        let body = self.loop_body()?;
        if !self.at(sym::WHILE) {
            return Err(self.expected("`while`"));
        }
        let condition = Some(self.test(D::loop_condition)?);
        self.semicolon()?;
        Ok(StatementKind::Loop { condition, step: None, body, tests_first: false })
    }

    fn for_statement(&mut self) -> Parsed<StatementKind> {
        let start = self.advance().span;
        self.expect(sym::LEFT_PAREN)?;
        let mut block = Vec::new();
        D::for_start(self, &mut block)?;
        let condition = if self.at(sym::SEMICOLON) { None } else { Some(D::for_clause(self, true)?) };
        self.expect(sym::SEMICOLON)?;
        let step = if self.at(sym::RIGHT_PAREN) { None } else { Some(D::for_clause(self, false)?) };
        self.expect(sym::RIGHT_PAREN)?;
        let kind = StatementKind::Loop { condition, step, body: self.loop_body()?, tests_first: true };
        block.push(Statement { kind, span: self.since(start) });
        Ok(StatementKind::Block(block))
    }

    /// Reads from `switch` to the opening brace.
    pub fn switch_selector(&mut self) -> Parsed<Expr> {
        self.advance();
        self.expect(sym::LEFT_PAREN)?;
        let selector = self.expression()?;
        let selector = if selector.ty == Type::UINT { selector } else { self.coerce(selector, &Type::INT) };
        self.expect(sym::RIGHT_PAREN)?;
        self.expect(sym::LEFT_BRACE)?;
        Ok(selector)
    }

    fn switch_statement(&mut self) -> Parsed<StatementKind> {
        let selector = self.switch_selector()?;
        let jumps = Jumps { can_break: true, ..self.jumps };
        let cases = self.with_jumps(jumps, |checker| checker.scoped(Self::cases))?;
        Ok(StatementKind::Switch { selector, cases })
    }

    fn cases(&mut self) -> Parsed<Vec<Case>> {
        let (mut cases, mut seen) = (Vec::<Case>::new(), FxHashSet::default());
        while !self.eat(sym::RIGHT_BRACE) {
            let start = self.peek().span;
            let label = if self.eat(sym::DEFAULT) {
                None
            } else if self.eat(sym::CASE) {
                Some(self.case_label()?)
            } else if let Some(case) = cases.last_mut().filter(|_| !self.at_end()) {
                self.statement(&mut case.body);
                continue;
            } else {
                return Err(self.expected("`case`, `default` or `}`"));
            };
            cases.push(self.open_case(label, start, &mut seen)?);
        }
        Ok(cases)
    }

    fn case_label(&mut self) -> Parsed<Literal> {
        let label = self.value()?;
        if let Some(&[value @ (Literal::Int(_) | Literal::Uint(_))]) = D::constant(self, &label).as_deref() {
            return Ok(value);
        }
        if !label.ty.is_unknown() {
            self.error("invalid-case", label.span, "a case's label must be a constant integer");
        }
        Err(Stop)
    }

    /// Reads the colon after a label, which must not be among those `seen`.
    pub fn open_case(
        &mut self,
        label: Option<Literal>,
        start: Span,
        seen: &mut FxHashSet<Option<u32>>,
    ) -> Parsed<Case> {
        let label = label.map(|value| value.to(Scalar::Uint).number() as u32);
        if !seen.insert(label) {
            self.error("invalid-case", self.since(start), "this `switch` already has this label");
        }
        self.expect(sym::COLON)?;
        Ok(Case { label, body: Vec::new() })
    }

    fn return_statement(&mut self) -> Parsed<StatementKind> {
        let start = self.advance().span;
        let result = self.current_function().map_or(Type::Void, |id| self.module[id].result.clone());
        let value = if self.at(sym::SEMICOLON) { None } else { Some(self.expression()?) };
        if value.is_none() && !matches!(result, Type::Void | Type::Unknown) {
            self.error("invalid-return", start, format!("this function must return `{}`", D::spell(&result)));
        }
        let value = value.map(|value| self.coerce(value, &result));
        self.semicolon()?;
        Ok(StatementKind::Return(value))
    }

    fn jump(&mut self, kind: StatementKind, is_allowed: bool, place: &str) -> Parsed<StatementKind> {
        let keyword = self.advance();
        if !is_allowed {
            self.error(
                "misplaced-jump",
                keyword.span,
                format!("`{}` belongs in {place}", self.text(keyword)),
            );
        }
        self.semicolon()?;
        Ok(kind)
    }
}
