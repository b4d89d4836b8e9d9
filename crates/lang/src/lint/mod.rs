//! Warnings about correct code that draws differently from one GPU to the next, or that Godot miscompiles.

mod numeric;
mod unset;

use rustc_hash::FxHashSet;
use shadeloom_source::{Diagnostic, Severity};

use crate::Checked;
use crate::check::MOST_WARNINGS;
use crate::tree::{Module, Span};

/// A shader's diagnostics with its warnings, less those that a comment silences.
pub fn diagnostics(checked: &Checked) -> Vec<Diagnostic> {
    let mut all = checked.diagnostics.clone();
    // A broken statement is missing from the tree, and may have set anything.
    if !all.iter().any(Diagnostic::is_error) {
        all.extend(warnings(&checked.module));
    }
    all.retain(|found| !is_silenced(found));
    all
}

fn warnings(module: &Module) -> Vec<Diagnostic> {
    let mut found: Vec<(Span, Diagnostic)> = Vec::new();
    let constants = numeric::Constants::of(module);
    let is_users = |span: Span| !module.sources[span.source as usize].is_built_in();
    for function in module.functions.iter().filter(|function| is_users(function.span)) {
        unset::find(module, function, &mut found);
        for statement in &function.body {
            statement
                .walk(&mut |expr| found.extend(constants.warning(expr).map(|warning| (expr.span, warning))));
        }
    }
    found.sort_by_key(|(span, _)| (span.source, span.start));
    let mut seen = FxHashSet::default();
    found.retain(|(span, warning)| seen.insert((*span, warning.code())));
    found.into_iter().take(MOST_WARNINGS).map(|(span, warning)| warning.at(module.location(span))).collect()
}

/// `shadeloom: allow(code, ...)` silences its own line and, in a comment by itself, the next.
/// `shadeloom: allow-file(code, ...)` silences its file.
pub fn is_silenced(diagnostic: &Diagnostic) -> bool {
    let Some(location) = diagnostic.location().filter(|_| diagnostic.severity() != Severity::Error) else {
        return false;
    };
    let allows = |text: &str, marker: &str| {
        let mut lists = text.split(marker).skip(1).filter_map(|rest| rest.split_once(')'));
        lists.any(|(codes, _)| codes.split(',').any(|code| code.trim() == diagnostic.code()))
    };
    let source = location.source();
    let line = |number| &source.text()[source.line_range(number)];
    let above = line(location.line() - 1).trim_start();
    allows(line(location.line()), "shadeloom: allow(")
        || above.starts_with(['/', ';']) && allows(above, "shadeloom: allow(")
        || allows(source.text(), "shadeloom: allow-file(")
}
