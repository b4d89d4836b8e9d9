//! Diagnostics, and the fixes that they offer.

use serde_json::{Value, json};
use shadeloom_source::{Diagnostic, Location, Severity};

use crate::document::{Document, link, range};

pub fn published(document: &Document) -> Vec<Value> {
    document.diagnostics.iter().map(|found| described(document, found)).collect()
}

fn own_location<'a>(document: &Document, found: &'a Diagnostic) -> Option<&'a Location> {
    found.location().filter(|location| location.path() == document.source.path())
}

fn described(document: &Document, found: &Diagnostic) -> Value {
    let help = found.help().map(|help| format!("\n{help}")).unwrap_or_default();
    let severity = match found.severity() {
        Severity::Error => 1,
        Severity::Warning => 2,
        Severity::Note => 3,
    };
    let mut value = json!({ "severity": severity, "code": found.code(), "source": "shadeloom" });
    if let Some(location) = own_location(document, found) {
        value["range"] = range(location);
        value["message"] = format!("{}{help}", found.message()).into();
    } else {
        let place = found.location().map(|location| format!("{location}: ")).unwrap_or_default();
        let related = found
            .location()
            .map(|location| json!({ "location": link(location), "message": found.message() }));
        value["range"] = range(&including_line(document, found));
        value["message"] = format!("{place}{}{help}", found.message()).into();
        value["relatedInformation"] = Vec::from_iter(related).into();
    }
    value
}

/// Where to show a fault in another file: on the `#include` that names it, or else on the first one.
fn including_line(document: &Document, found: &Diagnostic) -> Location {
    let name = found.file().and_then(|file| file.file_name()).unwrap_or_default().to_string_lossy();
    let includes = || {
        (1..)
            .zip(document.source.text().lines())
            .filter(|(_, line)| line.trim_start().starts_with("#include"))
    };
    let line = includes().find(|(_, line)| line.contains(&*name)).or_else(|| includes().next());
    document.source.location(document.source.line_range(line.map_or(1, |(number, _)| number)))
}

/// The replacements that diagnostics offer on the lines asked about.
pub fn fixes(document: &Document, params: &Value) -> Option<Value> {
    let lines = params["range"]["start"]["line"].as_u64()?..=params["range"]["end"]["line"].as_u64()?;
    let uri = params["textDocument"]["uri"].as_str()?;
    let fix = |found: &Diagnostic| {
        let location =
            own_location(document, found).filter(|location| lines.contains(&(location.line() as u64 - 1)))?;
        let text = found.replacement()?;
        Some(json!({
            "title": format!("Write `{text}`"),
            "kind": "quickfix",
            "diagnostics": [described(document, found)],
            "edit": { "changes": { uri: [{ "range": range(location), "newText": text }] } },
        }))
    };
    Some(document.diagnostics.iter().filter_map(fix).collect())
}
