use std::process::ExitCode;

use clap::Args;
use shadeloom_source::{Diagnostic, Result};

use super::arguments::MacroArguments;
use crate::check::check_source;

/// Serve an editor over standard input and output, by the Language Server Protocol
#[derive(Args)]
pub struct Lsp {
    #[command(flatten)]
    macros: MacroArguments,

    /// Has no effect; some editors always pass it
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    pub fn run(self) -> Result<ExitCode> {
        let options = self.macros.options();
        shadeloom_lsp::serve(&|source| check_source(source, &options))
            .map_err(|cause| Diagnostic::error("editor", format!("lost the editor: {cause}")))?;
        Ok(ExitCode::SUCCESS)
    }
}
