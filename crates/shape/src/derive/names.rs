//! Identifiers for the printed code.

use rustc_hash::{FxHashMap, FxHashSet};
use shadeloom_lang::tree::Type;

/// Keywords of either language, and the functions that printed code calls.
const RESERVED: &str = "abs absf acos and as asin assert atan atan2 await bool break breakpoint case ceil ceilf clamp clampf \
    clampi class class_name const continue cos default discard do E elif else enum exp exp2 extends false flat float floor floorf \
    floori for fposmod fract func global highp if in INF inout instance int inversesqrt is log log2 lowp match max maxf maxi mediump \
    min minf mini name namespace NAN not null or out owner pass PI position pow preload return rotation roundEven roundf scale self \
    signal sin smooth sqrt static struct super switch tan tanh TAU trait transform true trunc uint uniform var varying void when \
    while wrapi yield";

/// Hands out identifiers that differ from all before them.
#[derive(Clone)]
pub struct Names {
    taken: FxHashSet<String>,
    last_number: FxHashMap<String, u32>,
}

impl Names {
    pub fn new() -> Self {
        Self {
            taken: RESERVED.split_whitespace().map(String::from).collect(),
            last_number: FxHashMap::default(),
        }
    }

    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.to_owned());
    }

    /// `wish` as an identifier, with a number after it if it is taken.
    pub fn fresh(&mut self, wish: &str) -> String {
        let words: Vec<_> = wish
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let stem = match words.join("_") {
            stem if stem.is_empty()
                || stem.starts_with("gl_")
                || stem.starts_with(|first: char| first.is_ascii_digit()) =>
            {
                format!("v{stem}")
            }
            stem if wish.starts_with('_') => format!("_{stem}"),
            stem => stem,
        };
        let mut name = stem.clone();
        while !self.taken.insert(name.clone()) {
            let number = self.last_number.entry(stem.clone()).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}

/// A name for each scalar of a float scalar or vector: `t`, or `p_x` and `p_y`.
pub fn of_scalars(name: &str, ty: &Type) -> Vec<String> {
    of_components(name, ty.scalar_count())
}

/// As [`of_scalars`], for what an assignment set. `p.zx` gives `p_z` and `p_x`.
pub fn of_components(name: &str, count: usize) -> Vec<String> {
    let swizzle = name.rsplit_once('.').filter(|(_, letters)| {
        letters.len() == count && letters.chars().all(|letter| "xyzwrgbastpq".contains(letter))
    });
    match (swizzle, count) {
        (_, 1) => vec![name.to_owned()],
        (Some((whole, letters)), _) => letters.chars().map(|letter| format!("{whole}_{letter}")).collect(),
        (None, 2..=4) => "xyzw"[..count].chars().map(|letter| format!("{name}_{letter}")).collect(),
        (None, _) => (0..count).map(|place| format!("{name}_{place}")).collect(),
    }
}
