//! What commands print. A closed pipe is an error, never a panic.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use shadeloom_source::{Diagnostic, Result};

/// Shows diagnostics on standard error, in colour on a terminal.
pub fn tell(diagnostics: &[Diagnostic]) {
    diagnostics.iter().for_each(|diagnostic| remark(diagnostic.render(true)));
}

/// A line on standard error.
pub fn remark(line: impl Display) {
    _ = writeln!(anstream::stderr(), "{line}");
}

/// A line on standard output.
pub fn print(line: impl Display) -> Result<()> {
    write_line(std::io::stdout(), line)
}

/// A line on standard output, whose colours are kept only on a terminal.
pub fn print_styled(line: impl Display) -> Result<()> {
    write_line(anstream::stdout(), line)
}

fn write_line(mut output: impl Write, line: impl Display) -> Result<()> {
    writeln!(output, "{line}").map_err(|cause| {
        Diagnostic::error("unwritable-file", format!("cannot write standard output: {cause}")).into()
    })
}

/// Shown only on a terminal, and only for more than one step.
pub fn progress(steps: usize, what: &'static str) -> ProgressBar {
    if steps < 2 {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left")
        .expect("the template is valid");
    ProgressBar::new(steps as u64)
        .with_style(style)
        .with_message(what)
        .with_finish(indicatif::ProgressFinish::AndClear)
}

pub fn timing(what: &str, time: Duration) {
    remark(format_args!("{what:<24}{:>10.2} ms", time.as_secs_f64() * 1e3));
}
