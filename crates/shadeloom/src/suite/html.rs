//! The page that shows each failed test. It holds its pictures, and has no script.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Difference, Outcome, Verdict, escape};
use crate::Picture;
use crate::output::encode_png;

pub fn html_report(outcomes: &[Outcome<'_>]) -> String {
    let sections: Vec<_> = outcomes.iter().filter_map(section).collect();
    let summary = match sections.len() {
        0 => format!("All {} picture tests pass", outcomes.len()),
        failed => format!("{failed} of {} picture tests failed", outcomes.len()),
    };
    let (style, sections) = (include_str!("report.css"), sections.concat());
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{summary}</title>
<style>{style}</style>
<h1>{summary}</h1>
<p>To accept the new pictures, run <code>shadeloom test --update</code>.</p>
{sections}</html>
"#
    )
}

fn section(outcome: &Outcome<'_>) -> Option<String> {
    let fault = escape(&outcome.verdict.fault()?);
    let details = match &outcome.verdict {
        Verdict::Same | Verdict::Stored => return None,
        Verdict::Failed(error) => format!("<pre>{}</pre>", escape(&error.to_string())),
        Verdict::Missing { drawn } => figure("After", drawn),
        Verdict::Different { stored, drawn, difference } => {
            let changes = if let Difference::Pixels { picture, .. } = difference {
                figure("Difference", picture)
            } else {
                String::new()
            };
            figure("Before", stored) + &figure("After", drawn) + &changes
        }
    };
    Some(format!(
        "<section>\n<h2>{}</h2>\n<p>{fault}</p>\n<div>{details}</div>\n</section>\n",
        escape(&outcome.case.name)
    ))
}

fn figure(caption: &str, picture: &Picture) -> String {
    let png = encode_png(picture.size(), png::ColorType::Rgba, png::BitDepth::Eight, &picture.rgba8())
        .expect("memory can be written");
    let data = BASE64_STANDARD.encode(png);
    format!(
        "<figure><img alt=\"{caption}\" src=\"data:image/png;base64,{data}\"><figcaption>{caption}</figcaption></figure>"
    )
}
