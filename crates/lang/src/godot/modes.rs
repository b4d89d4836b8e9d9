//! `render_mode` and `stencil_mode`.

use shadeloom_source::Diagnostic;

use super::shader_types::Mode;
use super::{Godot, renamed};
use crate::check::{Checker, Parsed};
use crate::lex::{TokenKind, sym};
use crate::tree::{Name, Span};

/// Godot compares only the start of a flag, and does not look at the character before a choice.
fn matches(&(start, choices): &Mode, name: &str) -> bool {
    let is_choice = |rest: &str| rest.get(1..).is_some_and(|choice| choices.contains(&choice));
    name.strip_prefix(start).is_some_and(|rest| choices.is_empty() || is_choice(rest))
}

fn is_reference(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_digit())
}

impl Checker<Godot> {
    pub(super) fn modes(&mut self, is_stencil: bool) -> Parsed<()> {
        self.advance();
        loop {
            let span = self.peek().span;
            let name: Name = if is_stencil && self.peek().kind == TokenKind::Number {
                self.whole_number("invalid-mode", 255)?.to_string().into()
            } else {
                let token = self.name()?;
                self.symbols.name(token.symbol)
            };
            match self.mode_fault(&name, is_stencil) {
                Some(fault) => _ = self.report(span, fault),
                None => self.chosen_modes(is_stencil).push((name, span)),
            }
            let count = self.chosen_modes(is_stencil).len();
            self.within(super::MODES, count)?;
            if !self.eat(sym::COMMA) {
                return self.semicolon();
            }
        }
    }

    fn chosen_modes(&mut self, is_stencil: bool) -> &mut Vec<(Name, Span)> {
        if is_stencil { &mut self.module.stencil_modes } else { &mut self.module.render_modes }
    }

    fn mode_fault(&mut self, name: &str, is_stencil: bool) -> Option<Diagnostic> {
        let types = self.dialect.shader_types().iter();
        let mut modes = types.flat_map(|ty| if is_stencil { ty.stencil_modes } else { ty.render_modes });
        let mode = modes.find(|mode| matches(mode, name));
        if mode.is_none() && !is_reference(name) {
            return Some(self.unknown_mode(name, is_stencil));
        }
        let clashes = |other: &str| match mode {
            Some(mode) => other == name || !mode.1.is_empty() && matches(mode, other),
            None => is_reference(other),
        };
        let (other, _) = self.chosen_modes(is_stencil).iter().find(|(other, _)| clashes(other))?;
        Some(Diagnostic::error("invalid-mode", format!("`{name}` cannot follow `{other}`")))
    }

    fn unknown_mode(&self, name: &str, is_stencil: bool) -> Diagnostic {
        let types = self.dialect.shader_types().iter();
        let known: Vec<_> = types
            .flat_map(|ty| if is_stencil { ty.stencil_mode_names() } else { ty.render_mode_names() })
            .collect();
        let kind = if is_stencil { "stencil" } else { "render" };
        let fault =
            Diagnostic::error("invalid-mode", format!("this type of shader has no {kind} mode `{name:.60}`"));
        renamed::advise(name, fault)
            .unwrap_or_else(|fault| fault.suggesting(name, known.iter().map(String::as_str)))
    }
}
