use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use shadeloom_source::{Diagnostic, Result, Severity};

use super::arguments::MacroArguments;
use super::console;
use crate::check::formats;

/// Report errors and warnings, as the engine would judge
#[derive(Args)]
#[command(after_help = "\
Examples:
  shadeloom check .
  shadeloom check water.gdshader level.tscn --deny-warnings
  shadeloom check shaders/ --format github --allow sin-hash")]
pub struct Check {
    /// Shaders, materials, scenes, or folders to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    /// How to print what is found
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,

    /// Leave out the warnings with these codes
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<String>,

    #[command(flatten)]
    macros: MacroArguments,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// For people
    #[default]
    Human,
    /// One object on each line
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        let mut report = crate::check(&self.paths, &self.macros.options());
        if report.files == 0 && report.diagnostics.is_empty() {
            return Err(
                Diagnostic::error("no-input", "there is no shader, material or scene to check here").into()
            );
        }
        report
            .diagnostics
            .retain(|found| found.is_error() || !self.allow.iter().any(|code| code == found.code()));
        let found = &report.diagnostics;
        let count = |severity| found.iter().filter(|found| found.severity() == severity).count();
        let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
        match self.format {
            Format::Human => {
                found.iter().try_for_each(|found| console::print_styled(found.render(true) + "\n"))?;
                let counts = [(report.files, "file"), (errors, "error"), (warnings, "warning")];
                let [files, errors, warnings] = counts
                    .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
                console::print(format_args!("checked {files}: {errors}, {warnings}"))?;
            }
            Format::Json => found.iter().map(formats::json).try_for_each(console::print)?,
            Format::Github => found.iter().map(formats::github).try_for_each(console::print)?,
            Format::Sarif => console::print(formats::sarif(found))?,
        }
        let has_failed = errors > 0 || self.deny_warnings && warnings > 0;
        Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}
