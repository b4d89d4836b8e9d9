//! The shape of a stage: its functions, its uniforms and its main code.

use super::{Godot2, MAIN};
use crate::check::{Checker, Dialect, Header, Parsed};
use crate::lex::{Token, TokenKind, sym};
use crate::tree::{ExprKind, Hint, Storage, Type, Uniform};

fn starts_function(tokens: &[Token]) -> bool {
    matches!(tokens, [result, name, open, ..] if [result.kind, name.kind] == [TokenKind::Word; 2]
        && open.symbol == sym::LEFT_PAREN
        && ![result.symbol, name.symbol].iter().any(|word| (sym::IF..=sym::RETURN).contains(word)))
}

/// Functions see none of the main code's variables, so they can be read before it.
pub fn with_functions_first(tokens: Vec<Token>) -> Vec<Token> {
    let (mut functions, mut main) = (Vec::new(), Vec::new());
    let (mut depth, mut is_in_function) = (0_usize, false);
    for (place, &token) in tokens.iter().enumerate() {
        is_in_function |= depth == 0 && starts_function(&tokens[place..]);
        if is_in_function && token.kind != TokenKind::End { &mut functions } else { &mut main }.push(token);
        match token.symbol {
            sym::LEFT_BRACE => depth += 1,
            sym::RIGHT_BRACE => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_in_function &= depth > 0 || !matches!(token.symbol, sym::RIGHT_BRACE | sym::SEMICOLON);
    }
    [functions, main].concat()
}

impl Checker<Godot2> {
    pub(super) fn program(&mut self) {
        while starts_function(&[0, 1, 2].map(|ahead| self.peek_at(ahead))) {
            let start = self.position();
            if Godot2::global_declaration(self).is_err() {
                self.recover(start);
            }
        }
        let name = Token { symbol: self.symbols.intern(MAIN), ..self.peek() };
        let header = Header { name, result: Type::Void, result_semantic: None, parameters: Vec::new() };
        // Each statement recovers from its own faults.
        let _ = self.declare_function(&header).and_then(|id| {
            self.define_function(id, header, |checker, body| {
                while !checker.at_end() {
                    checker.statement(body);
                }
                Ok(())
            })
        });
    }

    pub(super) fn uniform(&mut self) -> Parsed<()> {
        self.advance();
        let is_color = self.text(self.peek()) == "color";
        let ty = self.type_name()?;
        self.declarators(&ty, |checker, mut declarator| {
            checker.require_new(declarator.name);
            let default = checker.optional_initialiser(&mut declarator, false)?.filter(|default| {
                let mut is_constant = true;
                default.walk(&mut |part| {
                    is_constant &= !matches!(part.kind, ExprKind::Global(_) | ExprKind::Local(_))
                });
                if !is_constant {
                    checker.error("not-constant", default.span, "a uniform's default must be a constant");
                }
                is_constant
            });
            let hints = is_color.then_some(Hint::Flag("source_color")).into_iter().collect();
            let storage = Storage::Uniform(Box::new(Uniform { hints, ..Uniform::default() }));
            checker.add_global(declarator.name, declarator.ty, storage, default);
            Ok(())
        })
    }
}
