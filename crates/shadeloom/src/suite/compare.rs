use std::fmt;

use serde::Deserialize;

use crate::Picture;

/// A picture passes if at most `share` of its pixels have a channel more than `levels` off.
/// The default allows no difference, since the CPU's pictures are the same on every machine.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tolerance {
    pub levels: u8,
    #[serde(deserialize_with = "share")]
    pub share: f64,
}

fn share<'de, D: serde::Deserializer<'de>>(number: D) -> Result<f64, D::Error> {
    let share = Some(f64::deserialize(number)?).filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| serde::de::Error::custom("a share is from 0 to 1"))
}

pub enum Difference {
    Size { stored: [u32; 2], drawn: [u32; 2] },
    Pixels { count: usize, share: f64, most_levels: u8, picture: Picture },
}

impl Difference {
    /// `None` if the pictures are within the tolerance.
    pub fn beyond(tolerance: Tolerance, stored: &Picture, drawn: &Picture) -> Option<Self> {
        if stored.size() != drawn.size() {
            return Some(Self::Size { stored: stored.size(), drawn: drawn.size() });
        }
        let (before, after) = (stored.rgba8(), drawn.rgba8());
        let pairs = || before.as_chunks::<4>().0.iter().zip(after.as_chunks::<4>().0);
        let levels_off = |(a, b): (&[u8; 4], &[u8; 4])| {
            (0..4).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap_or(0)
        };
        let count = pairs().filter(|&pair| levels_off(pair) > tolerance.levels).count();
        let share = count as f64 / pairs().len() as f64;
        // Changed pixels run from red to yellow, over a dim copy of the picture.
        let paint = |pair: (&[u8; 4], &[u8; 4])| match levels_off(pair) {
            off if off > tolerance.levels => [255, off.saturating_mul(4), 0, 255],
            _ => [pair.0[1] / 4, pair.0[1] / 4, pair.0[1] / 4, 255],
        };
        (share > tolerance.share).then(|| Self::Pixels {
            count,
            share,
            most_levels: pairs().map(levels_off).max().unwrap_or(0),
            picture: Picture::from_rgba8(drawn.size(), pairs().flat_map(paint).collect()),
        })
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size { stored: [a, b], drawn: [c, d] } => {
                write!(f, "the stored picture is {a}x{b}, and the new one {c}x{d}")
            }
            Self::Pixels { count, share, most_levels, .. } => {
                write!(
                    f,
                    "pixels that differ: {count} ({:.2}%), by up to {most_levels} of 255",
                    share * 100.0
                )
            }
        }
    }
}
