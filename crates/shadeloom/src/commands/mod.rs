//! The command line. Each command is a thin layer over the library.

pub(crate) mod arguments;
mod bake;
mod bounds;
mod check;
pub(crate) mod console;
mod derive;
mod glslviewer;
mod lsp;
mod manual;
mod probe;
pub(crate) mod render;
mod test;
pub(crate) mod values;
#[cfg(feature = "view")]
pub(crate) mod view;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use shadeloom_source::{Result, set_worker_count, with_deep_stack};

use crate::output::remove_unfinished_files;

/// Runs Godot, GLSL and Unity shaders without the engine
#[derive(Parser)]
#[command(
    name = "shadeloom",
    version,
    after_help = "\
Examples:
  shadeloom render water.tscn -o water.png
  shadeloom check shaders/
  shadeloom view water.gdshader

Exit status: 0 success, 1 something is wrong with the input or the run, 2 wrong usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Threads to work on [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    Render(render::Render),
    Check(check::Check),
    #[cfg(feature = "view")]
    View(view::ViewCommand),
    Bake(bake::BakeCommand),
    Bounds(bounds::BoundsCommand),
    Derive(derive::Derive),
    Test(test::Test),
    Probe(probe::Probe),
    #[command(name = "glslviewer")]
    GlslViewer(glslviewer::GlslViewer),
    Lsp(lsp::Lsp),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Command {
    /// `ExitCode::FAILURE` means that the command has already said what is wrong.
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Render(command) => command.run(),
            Self::Check(command) => command.run(),
            #[cfg(feature = "view")]
            Self::View(command) => command.run(),
            Self::Bake(command) => command.run(),
            Self::Bounds(command) => command.run(),
            Self::Derive(command) => command.run(),
            Self::Test(command) => command.run(),
            Self::Probe(command) => command.run(),
            Self::GlslViewer(command) => command.run(),
            Self::Lsp(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Man(command) => command.run(),
        }
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    // Neither failure stops a command from working.
    _ = ctrlc::set_handler(|| {
        let _no_new_files = remove_unfinished_files();
        std::process::exit(130);
    });
    if let Some(threads) = cli.threads.map(usize::from) {
        set_worker_count(threads);
        // Encoders use the global pool, so that they can run while a worker waits for them.
        _ = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
    }
    let outcome = match cli.command {
        // A window belongs to the main thread.
        #[cfg(feature = "view")]
        command @ Command::View(_) => command.run(),
        command => with_deep_stack(|| command.run()),
    };
    outcome.unwrap_or_else(|error| {
        console::tell(error.diagnostics());
        ExitCode::FAILURE
    })
}
