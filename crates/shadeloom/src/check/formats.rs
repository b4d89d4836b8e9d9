//! Diagnostics for other programs to read. Nothing that a file holds or is called can leave its field.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};
use shadeloom_lsp::uri;
use shadeloom_source::{Diagnostic, Location, Severity};

fn path_text(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn end_of(location: &Location) -> Location {
    location.source().location(location.range().end..location.range().end)
}

fn with_help(diagnostic: &Diagnostic) -> String {
    let help = diagnostic.help().map(|help| format!("\nhelp: {help}"));
    diagnostic.message().to_owned() + &help.unwrap_or_default()
}

pub fn json(diagnostic: &Diagnostic) -> String {
    let (start, end) = (diagnostic.location(), diagnostic.location().map(end_of));
    let object = json!({
        "file": diagnostic.file().map(path_text),
        "line": start.map(Location::line),
        "column": start.map(Location::column),
        "end_line": end.as_ref().map(Location::line),
        "end_column": end.as_ref().map(Location::column),
        "severity": diagnostic.severity().name(),
        "code": diagnostic.code(),
        "message": diagnostic.message(),
        "help": diagnostic.help(),
        "replacement": diagnostic.replacement(),
    });
    object.to_string()
}

/// A workflow command, which GitHub Actions shows as an annotation.
pub fn github(diagnostic: &Diagnostic) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let level = match diagnostic.severity() {
        Severity::Note => "notice",
        other => other.name(),
    };
    let file = diagnostic.file().map(|file| format!("file={},", property(&path_text(file))));
    let place = diagnostic.location().map(|start| format!("line={},col={},", start.line(), start.column()));
    let (file, place) = (file.unwrap_or_default(), place.unwrap_or_default());
    format!("::{level} {file}{place}title={}::{}", diagnostic.code(), data(&with_help(diagnostic)))
}

/// A SARIF 2.1.0 log.
pub fn sarif(diagnostics: &[Diagnostic]) -> String {
    let codes: BTreeSet<_> = diagnostics.iter().map(Diagnostic::code).collect();
    let rules: Vec<_> = codes.into_iter().map(|code| json!({ "id": code })).collect();
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "shadeloom", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "columnKind": "unicodeCodePoints",
            "results": diagnostics.iter().map(sarif_result).collect::<Vec<_>>(),
        }],
    });
    format!("{log:#}")
}

fn sarif_result(diagnostic: &Diagnostic) -> Value {
    let mut result = json!({
        "ruleId": diagnostic.code(),
        "level": diagnostic.severity().name(),
        "message": { "text": with_help(diagnostic) },
    });
    let Some(file) = diagnostic.file() else { return result };
    let artifact = json!({ "uri": uri::from_path(file) });
    let mut physical = json!({ "artifactLocation": artifact });
    if let Some(start) = diagnostic.location() {
        let end = end_of(start);
        let region = json!({
            "startLine": start.line(), "startColumn": start.column(), "endLine": end.line(), "endColumn": end.column(),
        });
        if let Some(text) = diagnostic.replacement() {
            let replacement = json!({ "deletedRegion": region, "insertedContent": { "text": text } });
            result["fixes"] = json!([{ "artifactChanges": [{ "artifactLocation": artifact, "replacements": [replacement] }] }]);
        }
        physical["region"] = region;
    }
    result["locations"] = json!([{ "physicalLocation": physical }]);
    result
}
