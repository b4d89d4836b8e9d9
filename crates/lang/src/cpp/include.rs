//! `#include`.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use shadeloom_source::{Diagnostic, SHADER_BYTES, SHADER_ENDINGS, Source, ending, find_file};

use super::{Dialect, File, INCLUDE_NESTING, INCLUDED_BYTES, Outcome, Preprocessor};
use crate::lex::{Token, TokenKind, lex, sym};
use crate::tree::Span;

/// Reads the file `name` from the first of `folders` that has it. `None` if none has.
pub fn read_include<'a>(
    name: &str,
    folders: impl IntoIterator<Item = &'a Path>,
) -> Result<Option<Arc<Source>>, Diagnostic> {
    let is_shader = |path: &Path| SHADER_ENDINGS.contains(&ending(path).as_str());
    let relative = name.replace('\\', "/");
    let found = folders.into_iter().find_map(|folder| {
        Some(folder.join(&relative)).filter(|path| path.exists()).or_else(|| find_file(folder, &relative))
    });
    // A link is judged by the file that it leads to.
    if !is_shader(relative.as_ref()) || found.as_deref().is_some_and(|path| !is_shader(&identity(path))) {
        let refusal = Diagnostic::error(
            "bad-include",
            format!("`{name}` is not a shader file, so it cannot be included"),
        );
        return Err(refusal.with_help(format!("an included file ends in .{}", SHADER_ENDINGS.join(", ."))));
    }
    found.map(|path| Source::read(&path, SHADER_BYTES)).transpose()
}

/// The same for every path to one file. Built-in text has only its name.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, rest: &[Token], span: Span) -> Outcome {
        let Some(name) = self.included_name(rest, span)? else {
            self.error(span, "`#include` takes a file's name in quotes");
            return Ok(());
        };
        let source = match (self.options.resolver)(&name, &self.out.sources[span.source as usize]) {
            Ok(source) => source,
            Err(fault) => {
                self.report(fault, span);
                return Ok(());
            }
        };
        // Even an empty file takes time to find.
        self.included_bytes += source.text().len().max(1024);
        self.check(INCLUDED_BYTES, self.included_bytes, span)?;
        let tokens = match self.known_files.get(&identity(source.path())) {
            Some(tokens) if self.once.contains(&tokens[0].span.source) => return Ok(()),
            Some(tokens) => tokens.clone(),
            None => {
                let tokens =
                    Rc::new(lex(source.text(), self.out.sources.len() as u32, &mut self.out.symbols));
                self.remember(&source, &tokens);
                self.out.sources.push(source);
                tokens
            }
        };
        self.grow(tokens.len(), span)?;
        self.check(INCLUDE_NESTING, self.files.len(), span)?;
        self.files.push(File::new(tokens));
        Ok(())
    }

    pub(super) fn remember(&mut self, source: &Source, tokens: &Rc<Vec<Token>>) {
        self.known_files.insert(identity(source.path()), tokens.clone());
        if self.options.dialect != Dialect::Hlsl {
            self.once.insert(tokens[0].span.source);
        }
    }

    fn included_name(&mut self, rest: &[Token], span: Span) -> Outcome<Option<String>> {
        let is_computed = rest.first().is_some_and(|first| first.kind == TokenKind::Word);
        let tokens = if is_computed { self.expand_line(rest, span)? } else { rest.to_vec() };
        Ok(match tokens[..] {
            [quoted, ..] if quoted.kind == TokenKind::String => {
                Some(self.text(quoted).trim_matches('"').to_owned())
            }
            [open, ref name @ .., close] if (open.symbol, close.symbol) == (sym::LESS, sym::GREATER) => {
                Some(self.spell(name.iter().copied()))
            }
            _ => None,
        })
    }
}
