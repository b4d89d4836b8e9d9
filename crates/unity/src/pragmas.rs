//! `#pragma` lines. Unity reads them before it preprocesses, so they count inside a false `#if` too.

use std::sync::Arc;

use shadeloom_source::{Diagnostic, Location, Source};

use crate::shaderlab::{comment_length, unsupported};

#[derive(Clone, Debug, Default)]
pub struct Pragmas {
    pub vertex: Option<Named>,
    pub fragment: Option<Named>,
    pub surface: Option<Surface>,
    /// Of each set, one keyword is defined: one that is enabled, or else the first. `_` is none.
    pub keyword_sets: Vec<Vec<String>>,
    /// The shader model, times ten.
    pub target: Option<u32>,
}

/// A function or variable that a pragma names.
#[derive(Clone, Debug)]
pub struct Named {
    pub name: String,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub struct Surface {
    pub function: Named,
    /// With `Lighting` before the name that was written.
    pub lighting: Named,
    options: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transparency {
    Opaque,
    Fade,
    Premultiplied,
    Additive,
}

const FORWARD_BASE: [&str; 3] = ["DIRECTIONAL", "_ LIGHTPROBE_SH", "_ SHADOWS_SCREEN"];

impl Pragmas {
    pub fn read<'s>(texts: impl IntoIterator<Item = &'s Arc<Source>>) -> Result<Self, Diagnostic> {
        let mut pragmas = Self::default();
        for source in texts {
            let (text, mut start) = (without_comments(source.text()), 0);
            for line in text.split_inclusive('\n') {
                let directive = line.trim_start().strip_prefix('#').map(str::trim_start);
                if let Some(rest) = directive.and_then(|directive| directive.strip_prefix("pragma")) {
                    let indent = line.len() - line.trim_start().len();
                    let location = source.location(start + indent..start + line.trim_end().len());
                    let words: Vec<_> = rest.split_whitespace().collect();
                    pragmas.add(&words, &location).map_err(|fault| fault.at(location))?;
                }
                start += line.len();
            }
        }
        Ok(pragmas)
    }

    fn add(&mut self, words: &[&str], location: &Location) -> Result<(), Diagnostic> {
        let named = |name: String| Named { name, location: location.clone() };
        let incomplete = |wanted: &str| Diagnostic::error("pragma", format!("this pragma needs {wanted}"));
        match *words {
            ["vertex", name, ..] => self.vertex = Some(named(name.into())),
            ["fragment", name, ..] => self.fragment = Some(named(name.into())),
            ["vertex" | "fragment"] => return Err(incomplete("a function's name")),
            ["geometry", ..] => return Err(unsupported("geometry shaders are")),
            ["hull" | "domain", ..] => return Err(unsupported("tessellation is")),
            ["surface", function, lighting, ref options @ ..] => {
                if options.iter().any(|option| option.starts_with("tessellate:")) {
                    return Err(unsupported("tessellation is"));
                }
                let (function, lighting) = (named(function.into()), named(format!("Lighting{lighting}")));
                let options = options.iter().map(ToString::to_string).collect();
                self.surface = Some(Surface { function, lighting, options });
                self.add_sets(&FORWARD_BASE);
            }
            ["surface", ..] => return Err(incomplete("a function's name and a lighting model")),
            ["target", model, ..] => self.target = model.parse().ok().map(|model: f32| (10.0 * model) as u32),
            [name, ref keywords @ ..] => self.add_keywords(name, keywords),
            [] => {}
        }
        Ok(())
    }

    fn add_keywords(&mut self, pragma: &str, keywords: &[&str]) {
        if pragma.starts_with("multi_compile_fwdbase") {
            self.add_sets(&FORWARD_BASE);
        } else if pragma.starts_with("multi_compile_fwdadd") || pragma == "multi_compile_lightpass" {
            self.add_sets(&["POINT DIRECTIONAL SPOT POINT_COOKIE DIRECTIONAL_COOKIE"]);
        } else if pragma == "multi_compile_shadowcaster" {
            self.add_sets(&["SHADOWS_DEPTH SHADOWS_CUBE"]);
        } else if pragma.starts_with("shader_feature") && keywords.len() == 1 {
            self.add_sets(&[&format!("_ {}", keywords[0])]);
        } else if (pragma.starts_with("shader_feature") || pragma.starts_with("multi_compile"))
            && !keywords.is_empty()
        {
            self.add_sets(&[&keywords.join(" ")]);
        }
    }

    fn add_sets(&mut self, sets: &[&str]) {
        self.keyword_sets.extend(sets.iter().map(|set| set.split(' ').map(str::to_owned).collect()));
    }
}

impl Surface {
    pub fn has(&self, option: &str) -> bool {
        self.options.iter().any(|given| given == option)
    }

    /// What follows `option:`.
    pub fn named(&self, option: &str) -> Option<Named> {
        let name = self.options.iter().find_map(|given| given.strip_prefix(option)?.strip_prefix(':'))?;
        Some(Named { name: name.to_owned(), location: self.function.location.clone() })
    }

    pub fn is_physically_based(&self) -> bool {
        matches!(self.lighting.name.as_str(), "LightingStandard" | "LightingStandardSpecular")
    }

    pub fn transparency(&self) -> Transparency {
        let of_option = |option: &String| match option.as_str() {
            "alpha" | "alpha:auto" if self.is_physically_based() => Some(Transparency::Premultiplied),
            "alpha" | "alpha:auto" | "alpha:blend" | "alpha:fade" | "decal:blend" => Some(Transparency::Fade),
            "alpha:premul" => Some(Transparency::Premultiplied),
            "decal:add" => Some(Transparency::Additive),
            _ => None,
        };
        self.options.iter().find_map(of_option).unwrap_or(Transparency::Opaque)
    }
}

/// With spaces for comments and line continuations, so that offsets hold.
fn without_comments(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    while let Some(next) = text[kept.len()..].chars().next() {
        let rest = &text[kept.len()..];
        match comment_length(rest).or(rest.starts_with("\\\n").then_some(2)) {
            Some(length) => kept.extend(std::iter::repeat_n(' ', length)),
            None => kept.push(next),
        }
    }
    kept
}
