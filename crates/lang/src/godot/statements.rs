//! Where Godot's statements differ from GLSL's.

use rustc_hash::FxHashSet;
use shadeloom_source::Diagnostic;

use super::Godot;
use crate::check::{Binding, Checker, Jumps, Parsed, Stop};
use crate::lex::{Token, TokenKind, sym};
use crate::tree::{Block, Case, Expr, ExprKind, Literal, Statement, StatementKind, Type};

impl Checker<Godot> {
    pub(super) fn godot_statement(&mut self, block: &mut Block) -> Parsed<()> {
        let token = self.peek();
        match token.symbol {
            sym::SWITCH => return self.switch(block),
            sym::RETURN => self.check_return(token),
            sym::DISCARD => {
                self.advance();
                self.use_fragment_only(token);
                block.push(Statement { kind: StatementKind::Discard, span: token.span });
                return self.semicolon();
            }
            sym::STRUCT => return Err(self.expected("a statement")),
            _ if self.at_variables() => return self.variables(block),
            _ => {}
        }
        self.common_statement(block)
    }

    fn check_return(&mut self, keyword: Token) {
        self.dialect.has_returned = true;
        let is_void = self.current_function().is_some_and(|id| self.module[id].result == Type::Void);
        let (span, message) = match self.dialect.stage {
            Some(stage) => (keyword.span, format!("`return` cannot be used in `{stage}()`")),
            None if is_void && self.peek_at(1).symbol != sym::SEMICOLON => {
                (self.peek_at(1).span, "a `void` function returns no value".into())
            }
            None => return,
        };
        self.report_exactly(span, Diagnostic::error("invalid-return", message));
    }

    /// To Godot, a statement that starts with a type is a declaration even if a `(` follows.
    fn at_variables(&self) -> bool {
        self.at_declaration() || self.type_of_word(self.peek()).is_some()
    }

    fn variables(&mut self, block: &mut Block) -> Parsed<()> {
        let start = self.peek().span;
        let is_const = self.eat(sym::CONST);
        self.dialect.precision = self.precision();
        let ty = self.value_type()?;
        let ty = self.array_suffix(ty)?;
        let mut is_first = true;
        let outcome = self.each_name(|checker, name| {
            if !std::mem::take(&mut is_first) && ty.is_array() {
                checker.renderer_fault(
                    name.span,
                    "only the first name gets the size written after the type".into(),
                );
            }
            checker.check_local_is_new(name);
            checker.dialect.in_constant = is_const;
            let declarator = checker.rest_of_declarator(name, &ty)?;
            checker.local_variable(declarator, is_const, start, block)
        });
        self.dialect.in_constant = false;
        outcome
    }

    /// A local can hide another local, but nothing global.
    fn check_local_is_new(&mut self, name: Token) {
        if matches!(self.binding(name.symbol), Some(Binding::Global(_))) || self.seen_built_in(name).is_some()
        {
            self.redefinition(name);
        } else {
            self.require_new(name);
        }
    }

    pub(super) fn for_declaration(&mut self, block: &mut Block) -> Parsed<()> {
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        if self.at_variables() {
            return self.variables(block);
        }
        let start = self.peek().span;
        self.expression_statement(block)?;
        self.error("syntax", self.since(start), "in Godot, a `for` starts with a declaration or nothing");
        Ok(())
    }

    fn switch(&mut self, block: &mut Block) -> Parsed<()> {
        let start = self.peek().span;
        let selector = self.switch_selector()?;
        let was_in_case = std::mem::replace(&mut self.dialect.in_case, true);
        let jumps = Jumps { can_break: true, can_continue: false };
        let cases = self.with_jumps(jumps, |checker| checker.godot_cases(&selector.ty));
        self.dialect.in_case = was_in_case;
        block.push(Statement {
            kind: StatementKind::Switch { selector, cases: cases? },
            span: self.since(start),
        });
        Ok(())
    }

    fn godot_cases(&mut self, ty: &Type) -> Parsed<Vec<Case>> {
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        while cases.is_empty() || self.at_label() {
            let start = self.peek().span;
            if !self.at_label() {
                return Err(self.expected("`case` or `default`"));
            }
            let label = if self.advance().symbol == sym::CASE { Some(self.label(ty)?) } else { None };
            let mut case = self.open_case(label, start, &mut seen)?;
            self.scoped(|checker| checker.case_body(&mut case))?;
            cases.push(case);
        }
        // Godot takes whatever comes next for the closing brace.
        self.dialect.has_misread_switch |= self.advance().symbol != sym::RIGHT_BRACE;
        Ok(cases)
    }

    fn at_label(&self) -> bool {
        self.at(sym::CASE) || self.at(sym::DEFAULT)
    }

    /// A case ends at a `break` or `return`, or at a `}`, which it takes. All but `default` also end at
    /// a label. The blocks inside a case end at such a jump as well, and leave their `}` behind.
    fn case_body(&mut self, case: &mut Case) -> Parsed<()> {
        let is_jump = |last: &Statement| matches!(last.kind, StatementKind::Break | StatementKind::Return(_));
        while !(case.label.is_some() && self.at_label() || case.body.last().is_some_and(is_jump)) {
            if self.at(sym::RIGHT_BRACE) || self.at_end() {
                self.dialect.has_misread_switch |= !matches!(
                    case.body.last(),
                    Some(Statement { kind: StatementKind::Block(inner), .. }) if inner.last().is_some_and(is_jump)
                );
                return self.expect(sym::RIGHT_BRACE);
            }
            self.statement(&mut case.body);
        }
        Ok(())
    }

    /// A label is one number or one constant's name. A minus sign counts only before an `int` number.
    fn label(&mut self, ty: &Type) -> Parsed<Literal> {
        let is_negative = self.eat(sym::MINUS);
        let label = match self.peek().kind {
            TokenKind::Number => self.number(),
            _ if self.is_name(self.peek()) => {
                let name = self.advance();
                self.look_up(name)
            }
            _ => return Err(self.expected("a number or a constant")),
        };
        match (&label.kind, self.values(&label).as_deref()) {
            _ if label.ty.is_unknown() || ty.is_unknown() => {}
            (ExprKind::Literal(Literal::Int(value)), _) if is_negative && *ty == Type::INT => {
                return Ok(Literal::Int(value.wrapping_neg()));
            }
            (_, Some(&[value])) if label.ty == *ty => return Ok(value),
            _ => self.refuse_label(&label, ty),
        }
        Err(Stop)
    }

    fn refuse_label(&mut self, label: &Expr, ty: &Type) {
        if label.ty == *ty && self.is_const(label) {
            let message = "Godot's editor and renderer crash on a label whose value they have not worked out";
            self.report(label.span, Diagnostic::error("godot-crash", message).with_help("write the number"));
        } else {
            self.error("invalid-case", label.span, format!("this label must be a constant `{ty}`"));
        }
    }
}
