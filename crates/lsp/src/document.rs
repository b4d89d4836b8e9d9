//! An open file, and places in it. The protocol counts lines from 0 and columns in UTF-16 units.

use std::ops::Range;
use std::sync::Arc;

use serde_json::{Value, json};
use shadeloom_lang::lex::is_word_byte;
use shadeloom_lang::tree::{Function, Module, Span};
use shadeloom_lang::{Checked, lint};
use shadeloom_source::{Diagnostic, Location, Source};

use crate::uri;

pub struct Document {
    pub source: Arc<Source>,
    /// One for each pass or program.
    pub modules: Vec<Arc<Module>>,
    pub diagnostics: Vec<Diagnostic>,
    pub is_changed: bool,
}

/// A place in a document, with the code around it.
pub struct Cursor<'a> {
    pub document: &'a Document,
    pub offset: usize,
    pub module: &'a Module,
    pub function: Option<&'a Function>,
}

impl Document {
    pub fn update(&mut self, results: Vec<Checked>) {
        self.is_changed = false;
        self.diagnostics.clear();
        for found in results.iter().flat_map(lint::diagnostics) {
            if !self.diagnostics.contains(&found) {
                self.diagnostics.push(found);
            }
        }
        // Where a half-typed directive stopped the checker from running, the old names are still of use.
        if results.iter().any(|checked| !checked.module.built_in_names.is_empty()) {
            self.modules = results.into_iter().map(|checked| checked.module).collect();
        }
    }

    pub fn cursor(&self, position: &Value) -> Option<Cursor<'_>> {
        let line =
            self.source.line_range(usize::try_from(position["line"].as_u64()?).ok()?.saturating_add(1));
        let (column, mut units) = (position["character"].as_u64()?, 0);
        let is_past = |&(_, letter): &(usize, char)| {
            units += letter.len_utf16() as u64;
            units > column
        };
        let offset = self.source.text()[line.clone()]
            .char_indices()
            .find(is_past)
            .map_or(line.end, |(at, _)| line.start + at);
        let outside = |module| Cursor { document: self, offset, module, function: None };
        let inside = self.modules.iter().find_map(|module| {
            let cursor = outside(module);
            let function = module.functions.iter().find(|function| cursor.is_in(function.extent))?;
            Some(Cursor { function: Some(function), ..cursor })
        });
        inside.or_else(|| self.modules.first().map(|module| outside(module)))
    }
}

impl<'a> Cursor<'a> {
    /// Where a span lies in this document, if it does.
    pub fn range_of(&self, span: Span) -> Option<Range<usize>> {
        let location = self.module.location(span);
        (location.path() == self.document.source.path()).then(|| location.range())
    }

    pub fn is_in(&self, span: Span) -> bool {
        self.range_of(span).is_some_and(|range| (range.start..=range.end).contains(&self.offset))
    }

    pub fn word_range(&self) -> Range<usize> {
        let (before, after) = self.document.source.text().as_bytes().split_at(self.offset);
        let is_letter = |byte: &&u8| is_word_byte(**byte);
        self.offset - before.iter().rev().take_while(is_letter).count()
            ..self.offset + after.iter().take_while(is_letter).count()
    }

    pub fn word(&self) -> &'a str {
        &self.document.source.text()[self.word_range()]
    }

    /// The text before the word.
    pub fn before(&self) -> &'a str {
        &self.document.source.text()[..self.word_range().start]
    }
}

pub fn range(location: &Location) -> Value {
    let source = location.source();
    let position = |offset| {
        let line = source.line_of(offset);
        let character = source.text()[source.line_range(line).start..offset].encode_utf16().count();
        json!({ "line": line - 1, "character": character })
    };
    json!({ "start": position(location.range().start), "end": position(location.range().end) })
}

pub fn link(location: &Location) -> Value {
    let path = std::path::absolute(location.path()).unwrap_or_else(|_| location.path().to_owned());
    json!({ "uri": uri::from_path(&path), "range": range(location) })
}
