use std::rc::Rc;

use shadeloom_source::{Diagnostic, Limit, SHADER_BYTES, Source};

use super::{BUILT_IN_MACROS, File, Macro, Outcome, Preprocessor};
use crate::cpp::INCLUDED_BYTES;
use crate::godot::is_include;
use crate::lex::{Symbol, Token, TokenKind, sym};
use crate::tree::Span;

pub const PARAMETERS: Limit = Limit::new("parameters of a gdshader's macro", 128);

/// Godot's own bound.
const INCLUDE_DEPTH: usize = 25;

pub struct Branch {
    was_taken: bool,
    has_else: bool,
}

/// The name that these tokens start with. Godot reads it up to a space or one of `(),;`.
fn leading_name(tokens: &[Token]) -> Option<Token> {
    let ends = |next: &Token| {
        next.after_space
            || matches!(next.symbol, sym::LEFT_PAREN | sym::RIGHT_PAREN | sym::COMMA | sym::SEMICOLON)
    };
    tokens.first().copied().filter(|first| first.kind == TokenKind::Word && tokens.get(1).is_none_or(ends))
}

impl Preprocessor<'_> {
    pub(super) fn directive(&mut self, file: &mut File) -> Outcome {
        let line = file.directive();
        let Some(name) = leading_name(&line[1..]).filter(|name| !name.after_space) else {
            return Err(
                self.error(line[0].span, "a directive's name must stand straight after `#`, by itself")
            );
        };
        let (rest, span) = (&line[2..], line[0].span.to(name.span));
        match &*self.out.symbols.name(name.symbol) {
            "define" => self.define(rest, span),
            "undef" => self.undefine(rest, span),
            "include" => self.include(rest, span, &file.source),
            word @ ("if" | "ifdef" | "ifndef") => {
                let holds = match word {
                    "if" => self.condition(rest, span)?,
                    _ => self.macros.contains_key(&self.only_name(rest, span)?) == (word == "ifdef"),
                };
                file.branches.push(Branch { was_taken: false, has_else: false });
                self.enter_branch(file, holds, false, span)
            }
            "elif" | "else" if file.branches.last().is_none_or(|branch| branch.has_else) => {
                Err(self.error(span, "this branch has no open `#if`"))
            }
            "elif" => {
                self.condition(rest, span).and_then(|holds| self.enter_branch(file, holds, false, span))
            }
            "else" | "endif" if !rest.is_empty() => {
                Err(self.error(span, "nothing may follow this directive"))
            }
            "else" => self.enter_branch(file, true, true, span),
            "endif" => {
                file.branches.pop().map(drop).ok_or_else(|| self.error(span, "this `#endif` has no `#if`"))
            }
            "error" => {
                let text = file.source.location(span.start as usize..line[line.len() - 1].span.end as usize);
                Err(self.error(span, format!("the shader stops itself: {:.200}", text.text())))
            }
            "pragma" if matches!(rest, [only] if self.text(*only) == "disable_preprocessor") => {
                self.is_disabled = true;
                Ok(())
            }
            "pragma" => Err(self.error(span, "Godot's only pragma is `disable_preprocessor`")),
            other => Err(self.error(span, format!("Godot has no directive `#{other:.60}`"))),
        }
    }

    fn only_name(&self, rest: &[Token], span: Span) -> Outcome<Symbol> {
        match rest {
            [name] if name.kind == TokenKind::Word => Ok(name.symbol),
            _ => Err(self.error(span, "this directive takes one macro's name")),
        }
    }

    fn define(&mut self, rest: &[Token], span: Span) -> Outcome {
        let name =
            leading_name(rest).ok_or_else(|| self.error(span, "expected a macro's name, then a space"))?;
        if self.macros.contains_key(&name.symbol) {
            return Err(self.error(name.span, format!("the macro `{}` is already defined", self.text(name))));
        }
        let (mut parameters, mut body) = (Vec::new(), &rest[1..]);
        let mut goes_on =
            body.first().is_some_and(|first| first.symbol == sym::LEFT_PAREN && !first.after_space);
        body = &body[usize::from(goes_on)..];
        while goes_on {
            match body {
                [parameter, Token { symbol: after @ (sym::COMMA | sym::RIGHT_PAREN), .. }, others @ ..]
                    if parameter.kind == TokenKind::Word =>
                {
                    parameters.push(parameter.symbol);
                    (goes_on, body) = (*after == sym::COMMA, others);
                }
                _ => return Err(self.error(name.span, "a macro's parameters are one or more names")),
            }
        }
        PARAMETERS.check(parameters.len()).map_err(|fault| self.locate(fault, name.span))?;
        if [body.first(), body.last()].into_iter().flatten().any(|edge| edge.symbol == sym::HASH_HASH) {
            return Err(self.error(name.span, "`##` needs something on each side"));
        }
        self.out.macros.push((self.out.symbols.name(name.symbol), name.span));
        self.macros.insert(name.symbol, Rc::new(Macro { parameters, body: body.to_vec() }));
        Ok(())
    }

    fn undefine(&mut self, rest: &[Token], span: Span) -> Outcome {
        let name = self.only_name(rest, span)?;
        if BUILT_IN_MACROS.iter().any(|(built_in, _)| *built_in == &self.out.symbols[name]) {
            return Err(self.error(span, "a built-in macro cannot be undefined"));
        }
        self.macros.remove(&name);
        Ok(())
    }

    fn enter_branch(&self, file: &mut File, holds: bool, is_else: bool, span: Span) -> Outcome {
        let Some(branch) = file.branches.last_mut() else { return Ok(()) };
        let is_taken = holds && !branch.was_taken;
        *branch = Branch { was_taken: branch.was_taken || holds, has_else: is_else };
        if is_taken { Ok(()) } else { self.skip_branch(file, is_else, span) }
    }

    /// Moves to the directive that ends a branch. Godot gives up at any `#` that no name follows.
    fn skip_branch(&self, file: &mut File, is_else: bool, span: Span) -> Outcome {
        let mut depth = 0;
        let mut cause = "this branch has no `#endif`";
        for at in (file.at..file.tokens.len()).filter(|&at| self.has_hash(file.tokens[at])) {
            let name = leading_name(&file.tokens[at + 1..]).filter(|name| !name.starts_line);
            match name.filter(|_| file.tokens[at].symbol == sym::HASH).map(|name| self.text(name)) {
                None => {
                    cause = "Godot's editor cannot skip a branch that holds `##`, or a `#` that starts no directive";
                    break;
                }
                Some(word @ ("elif" | "else" | "endif")) if depth == 0 && (!is_else || word == "endif") => {
                    file.at = at;
                    return Ok(());
                }
                Some("if" | "ifdef" | "ifndef") => depth += 1,
                Some("endif") => depth -= 1,
                Some(_) => {}
            }
        }
        let last_line = file.source.line_of(file.tokens[file.at - 1].span.start as usize);
        let next_line = file.source.line_range(last_line + 1);
        Err(self.error(Span { start: next_line.start as u32, end: next_line.end as u32, ..span }, cause))
    }

    fn include(&mut self, rest: &[Token], span: Span, from: &Source) -> Outcome {
        let refusal = |message: String| self.locate(Diagnostic::error("bad-include", message), span);
        let name = match rest {
            [.., last] if last.kind == TokenKind::String => self.text(*last).trim_matches('"'),
            _ => return Err(refusal("`#include` takes a path in quotes".into())),
        };
        let path = (self.options.resolve)(name, from.path());
        let path = path.ok_or_else(|| refusal(format!("`{name}` does not exist")))?;
        // A link is judged by the file that it leads to.
        let real = path.canonicalize().ok().filter(|real| is_include(&path) && is_include(real));
        let real = real.ok_or_else(|| refusal(format!("`{name}` is not a .gdshaderinc file")))?;
        if self.open_files.iter().any(|open| open.path() == path) {
            return Err(refusal(format!("`{name}` ends up including itself")));
        }
        if self.open_files.len() > INCLUDE_DEPTH {
            return Err(refusal(format!("Godot nests at most {INCLUDE_DEPTH} includes")));
        }
        if !self.included.insert(real) {
            return Ok(());
        }
        let source = Source::read(&path, SHADER_BYTES).map_err(|fault| self.locate(fault, span))?;
        self.budget.included_bytes += source.text().len();
        INCLUDED_BYTES.check(self.budget.included_bytes).map_err(|fault| self.locate(fault, span))?;
        self.file(source).map(drop)
    }
}
