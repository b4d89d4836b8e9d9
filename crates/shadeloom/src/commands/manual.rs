//! Shell completions and manual pages, made from the argument definitions.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory};
use shadeloom_source::Result;

use super::{Cli, console};
use crate::output::Outputs;

/// Print a shell's completion script
#[derive(Args)]
#[command(
    after_help = "Example:\n  shadeloom completions bash > ~/.local/share/bash-completion/completions/shadeloom"
)]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Result<ExitCode> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "shadeloom", &mut script);
        console::print(String::from_utf8_lossy(&script))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Print the manual page, or write one for every command
#[derive(Args)]
#[command(after_help = "Example:\n  shadeloom man -o ~/.local/share/man/man1")]
pub struct Man {
    /// The folder to write the pages to
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

impl Man {
    pub fn run(self) -> Result<ExitCode> {
        let mut root = Cli::command().disable_help_subcommand(true);
        root.build();
        let Some(folder) = self.output else {
            console::print(page(&root).1)?;
            return Ok(ExitCode::SUCCESS);
        };
        let outputs = Outputs::default();
        outputs.create_folder(&folder)?;
        for (name, text) in [&root].into_iter().chain(root.get_subcommands()).map(page) {
            outputs.write(&folder.join(name), text.as_bytes())?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// A page's file name and text.
fn page(command: &clap::Command) -> (String, String) {
    let (man, mut text) = (clap_mangen::Man::new(command.clone()), Vec::new());
    man.render(&mut text).expect("memory can be written");
    (man.get_filename(), String::from_utf8_lossy(&text).into_owned())
}
