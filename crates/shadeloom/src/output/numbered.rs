//! One file for each frame.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use shadeloom_source::Result;

use super::animation::{Pictures, batches};
use super::{Outputs, Timeline, save_still};

/// A file name with a place for the frame's number.
#[derive(Clone, Debug)]
pub struct Pattern {
    folder: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl Pattern {
    /// From a name that holds `%04d`, `%d` or `####`.
    pub fn written_in(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let printf = || {
            let (before, rest) = name.rsplit_once('%')?;
            let (digits, after) = rest.split_once('d')?;
            // In `50%dark.png` it is just a word.
            let is_word = digits.is_empty() && after.starts_with(char::is_alphabetic);
            (!is_word).then_some((
                before,
                if digits.is_empty() { 1 } else { digits.parse::<u8>().ok()?.into() },
                after,
            ))
        };
        let hashes = || {
            let (before, rest) = name.split_at(name.find("##")?);
            let after = rest.trim_start_matches('#');
            Some((before, rest.len() - after.len(), after))
        };
        let (before, digits, after) = printf().or_else(hashes)?;
        Some(Self { folder: path.with_file_name(""), before: before.into(), digits, after: after.into() })
    }

    /// `wave.png` gives `wave_0000.png` and so on.
    pub fn after_stem(path: &Path) -> Self {
        let [stem, ending] =
            [path.file_stem(), path.extension()].map(|part| part.unwrap_or_default().to_string_lossy());
        Self {
            folder: path.with_file_name(""),
            before: format!("{stem}_"),
            digits: 4,
            after: format!(".{ending}"),
        }
    }

    pub fn path(&self, number: u32) -> PathBuf {
        self.folder.join(format!("{}{number:02$}{}", self.before, self.after, self.digits))
    }
}

pub fn write_numbered(
    outputs: &Outputs,
    pattern: &Pattern,
    timeline: &Timeline,
    pictures: Pictures,
) -> Result<()> {
    outputs.create_folder(&pattern.folder)?;
    let mut numbers = timeline.first..;
    for batch in batches(&pictures) {
        let named: Vec<_> = batch.iter().zip(&mut numbers).collect();
        named
            .into_par_iter()
            .try_for_each(|(picture, number)| save_still(outputs, &pattern.path(number), picture))?;
    }
    Ok(())
}
