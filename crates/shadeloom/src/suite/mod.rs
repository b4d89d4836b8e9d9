//! Picture tests: draw shaders on the CPU and compare them with stored pictures.

mod compare;
mod discover;
mod html;
mod junit;
mod settings;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use shadeloom_source::{Diagnostic, Result, SCENE_BYTES, read_bytes};

use crate::commands::arguments::{SceneArguments, ViewArguments};
use crate::output::{Outputs, save_still};
use crate::{Device, Look, Picture};
pub use compare::{Difference, Tolerance};
pub use discover::discover;
pub use html::html_report;
pub use junit::junit_report;

/// One picture to draw and compare.
#[derive(Clone, Debug)]
pub struct Case {
    /// The input's path as the user would write it, then the case's own name and time if it has them.
    pub name: String,
    pub scene: SceneArguments,
    pub view: ViewArguments,
    pub tolerance: Tolerance,
    pub stored: PathBuf,
}

pub enum Verdict {
    Same,
    /// `--update` wrote the picture.
    Stored,
    Missing {
        drawn: Picture,
    },
    Different {
        stored: Picture,
        drawn: Picture,
        difference: Difference,
    },
    Failed(shadeloom_source::Error),
}

pub struct Outcome<'a> {
    pub case: &'a Case,
    pub verdict: Verdict,
    pub time: Duration,
}

impl Verdict {
    /// What is wrong, in one line. `None` if the test passed.
    pub fn fault(&self) -> Option<String> {
        match self {
            Self::Same | Self::Stored => None,
            Self::Missing { .. } => Some("no picture is stored; run with --update".into()),
            Self::Different { difference, .. } => Some(difference.to_string()),
            Self::Failed(error) => Some(error.diagnostics()[0].message().into()),
        }
    }
}

impl Case {
    /// With `update`, a missing or different picture is stored.
    pub fn run(&self, update: bool) -> Outcome<'_> {
        let started = Instant::now();
        let verdict = self.judge(update).unwrap_or_else(Verdict::Failed);
        Outcome { case: self, verdict, time: started.elapsed() }
    }

    fn judge(&self, update: bool) -> Result<Verdict> {
        let mut session = self.scene.load(self.scene.options(), Look::default())?;
        session.use_device(Device::Cpu, None)?;
        let drawn = session.render(&self.view.view(&self.scene, &session)?)?;
        let stored = self.stored.exists().then(|| read_picture(&self.stored)).transpose();
        let verdict = match if update { stored.unwrap_or_default() } else { stored? } {
            None => Verdict::Missing { drawn },
            Some(stored) => match Difference::beyond(self.tolerance, &stored, &drawn) {
                None => Verdict::Same,
                Some(difference) => Verdict::Different { stored, drawn, difference },
            },
        };
        let (true, Verdict::Missing { drawn } | Verdict::Different { drawn, .. }) = (update, &verdict) else {
            return Ok(verdict);
        };
        let outputs = Outputs::protecting(&session.facts().files);
        outputs.create_folder(&self.stored.with_file_name(""))?;
        save_still(&outputs, &self.stored, drawn)?;
        Ok(Verdict::Stored)
    }
}

fn read_picture(path: &Path) -> Result<Picture> {
    let image = image::load_from_memory(&read_bytes(path, SCENE_BYTES)?).map_err(|cause| {
        Diagnostic::error(
            "unreadable-file",
            format!("cannot read the stored picture {}: {cause}", path.display()),
        )
    })?;
    Ok(Picture::from_rgba8([image.width(), image.height()], image.into_rgba8().into_raw()))
}

/// Makes text safe inside HTML and XML, in content and in quoted attributes.
fn escape(text: &str) -> String {
    let escaped = text.chars().map(|letter| match letter {
        '<' | '>' | '&' | '"' | '\'' | '\n' | '\r' | '\t' => format!("&#{};", u32::from(letter)),
        // XML has no way to hold these.
        '\0'..' ' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.into(),
        _ => letter.into(),
    });
    escaped.collect()
}
