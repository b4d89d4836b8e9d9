use std::process::ExitCode;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use shadeloom_source::Result;

use super::arguments::SceneArguments;
use super::console;
use crate::{Language, Look};

/// Print code for a function's value and partial derivatives
#[derive(Args)]
#[command(after_help = "\
Examples:
  shadeloom derive water.gdshader --function height
  shadeloom derive water.tres --function height --to gdscript > water_height.gd")]
pub struct Derive {
    #[command(flatten)]
    scene: SceneArguments,

    /// The function to derive
    #[arg(long, value_name = "NAME")]
    function: String,

    /// The language to print
    #[arg(long, default_value = "gdshader", value_parser = languages())]
    to: Language,
}

fn languages() -> impl TypedValueParser<Value = Language> {
    PossibleValuesParser::new(["gdshader", "gdscript"])
        .map(|name| if name == "gdscript" { Language::Gdscript } else { Language::Gdshader })
}

impl Derive {
    pub fn run(self) -> Result<ExitCode> {
        let session = self.scene.load(self.scene.options(), Look::default())?;
        console::print(session.derive(&self.function, self.to)?)?;
        Ok(ExitCode::SUCCESS)
    }
}
