use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use rayon::prelude::*;
use shadeloom_source::{Diagnostic, Result, on_one_line};

use super::{console, values};
use crate::output::Outputs;
use crate::suite::{Outcome, Verdict, discover, html_report, junit_report};

const REPORT_FOLDER: &str = "shadeloom-report";

/// Draw every shader, material and scene, and compare it with its stored picture
#[derive(Args)]
#[command(after_help = "\
Examples:
  shadeloom test --update      store the pictures, in a .shadeloom folder beside each input
  shadeloom test               fail if one is missing or different
  shadeloom test --shard 2/4   the second quarter of the tests

An optional shadeloom.toml names cases and what to leave out.")]
pub struct Test {
    /// A file, or a folder to search
    #[arg(default_value = ".")]
    path: PathBuf,

    /// Store the pictures that are missing or different
    #[arg(long)]
    update: bool,

    /// Run only share I of N, counted from 1
    #[arg(long, value_name = "I/N", value_parser = values::shard)]
    shard: Option<[usize; 2]>,

    /// Always write the HTML page and JUnit XML, to this folder [default: shadeloom-report, when a test fails]
    #[arg(long, value_name = "FOLDER")]
    report: Option<PathBuf>,

    /// Leave out what cannot be drawn, instead of failing
    #[arg(long)]
    skip_unsupported: bool,
}

impl Test {
    pub fn run(self) -> Result<ExitCode> {
        let mut cases = discover(&self.path)?;
        if cases.is_empty() {
            return Err(Diagnostic::error(
                "no-tests",
                format!("there is nothing to draw in {}", self.path.display()),
            )
            .into());
        }
        cases.iter_mut().for_each(|case| case.scene.skip_unsupported |= self.skip_unsupported);
        let [index, shards] = self.shard.unwrap_or([1, 1]);
        let ours: Vec<_> = cases.iter().skip(index - 1).step_by(shards).collect();
        let progress = console::progress(ours.len(), "pictures");
        let outcomes: Vec<_> = ours
            .par_iter()
            .with_max_len(1)
            .map(|case| case.run(self.update))
            .inspect(|_| progress.inc(1))
            .collect();
        drop(progress);

        let failed = outcomes.iter().filter(|outcome| outcome.verdict.fault().is_some()).count();
        let folder = self.report.as_deref().unwrap_or(Path::new(REPORT_FOLDER));
        // An earlier run's report must not outlive its failures.
        let page = (failed > 0 || self.report.is_some() || folder.is_dir())
            .then(|| self.write_reports(folder, &outcomes))
            .transpose()?;
        outcomes.iter().try_for_each(print_outcome)?;
        let stored = outcomes.iter().filter(|outcome| matches!(outcome.verdict, Verdict::Stored)).count();
        let stored_part = if self.update { format!(", {stored} stored") } else { String::new() };
        console::print(format!("{} passed, {failed} failed{stored_part}", outcomes.len() - failed - stored))?;
        if let Some(page) = page.filter(|_| failed > 0) {
            console::print(format!("report: {}", page.display()))?;
        }
        Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    /// Returns the page's path.
    fn write_reports(&self, folder: &Path, outcomes: &[Outcome<'_>]) -> Result<PathBuf> {
        let shard = self.shard.map(|[index, shards]| format!("-{index}-of-{shards}")).unwrap_or_default();
        let (outputs, page) = (Outputs::default(), folder.join(format!("report{shard}.html")));
        outputs.create_folder(folder)?;
        outputs.write(&folder.join(format!("junit{shard}.xml")), junit_report(outcomes).as_bytes())?;
        outputs.write(&page, html_report(outcomes).as_bytes())?;
        Ok(page)
    }
}

fn print_outcome(outcome: &Outcome<'_>) -> Result<()> {
    let name = on_one_line(&outcome.case.name);
    match (&outcome.verdict, outcome.verdict.fault()) {
        (Verdict::Stored, _) => console::print(format!("stored {name}")),
        (_, None) => Ok(()),
        (verdict, Some(fault)) => {
            console::print(format!("FAILED {name}: {}", on_one_line(&fault)))?;
            if let Verdict::Failed(error) = verdict {
                console::tell(error.diagnostics());
            }
            Ok(())
        }
    }
}
