//! The hints after a uniform's name.

use shadeloom_source::Diagnostic;

use super::uniforms::INSTANCE_UNIFORMS;
use super::{Godot, renamed};
use crate::check::{Checker, Parsed, Stop, operators};
use crate::lex::{TokenKind, sym};
use crate::tree::{Hint, Scalar, Type};

/// A uniform has at most one hint of each kind.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Colour,
    Unconverted,
    Values,
    Index,
    Content,
    Filter,
    Repeat,
}

const HINTS: &[(&str, Kind)] = &[
    ("source_color", Kind::Colour),
    ("color_conversion_disabled", Kind::Unconverted),
    ("hint_range", Kind::Values),
    ("hint_enum", Kind::Values),
    ("instance_index", Kind::Index),
    ("hint_normal", Kind::Content),
    ("hint_default_white", Kind::Content),
    ("hint_default_black", Kind::Content),
    ("hint_default_transparent", Kind::Content),
    ("hint_anisotropy", Kind::Content),
    ("hint_roughness_r", Kind::Content),
    ("hint_roughness_g", Kind::Content),
    ("hint_roughness_b", Kind::Content),
    ("hint_roughness_a", Kind::Content),
    ("hint_roughness_normal", Kind::Content),
    ("hint_roughness_gray", Kind::Content),
    ("hint_screen_texture", Kind::Content),
    ("hint_normal_roughness_texture", Kind::Content),
    ("hint_depth_texture", Kind::Content),
    ("filter_nearest", Kind::Filter),
    ("filter_linear", Kind::Filter),
    ("filter_nearest_mipmap", Kind::Filter),
    ("filter_linear_mipmap", Kind::Filter),
    ("filter_nearest_mipmap_anisotropic", Kind::Filter),
    ("filter_linear_mipmap_anisotropic", Kind::Filter),
    ("repeat_enable", Kind::Repeat),
    ("repeat_disable", Kind::Repeat),
];

pub fn hint_names() -> impl Iterator<Item = &'static str> {
    HINTS.iter().map(|&(name, _)| name)
}

fn suits(name: &str, kind: Kind, ty: &Type) -> bool {
    let is_sampler = matches!(ty.element(), Type::Sampler(_));
    let is_colour = matches!(ty.element(), Type::Vector(Scalar::Float, 3 | 4));
    match kind {
        _ if ty.is_unknown() => true,
        Kind::Colour => is_sampler || is_colour,
        Kind::Unconverted => is_colour,
        Kind::Values => *ty == Type::INT || *ty == Type::FLOAT && name == "hint_range",
        Kind::Index => !ty.is_array(),
        Kind::Content => is_sampler && !ty.is_array(),
        Kind::Filter | Kind::Repeat => is_sampler,
    }
}

impl Checker<Godot> {
    pub(super) fn hints(&mut self, ty: &Type, hints: &mut Vec<Hint>) -> Parsed<()> {
        let mut seen = Vec::new();
        loop {
            let Some(&(name, kind)) = HINTS.iter().find(|hint| hint.0 == self.text(self.peek())) else {
                return Err(self.unknown_hint());
            };
            let span = self.advance().span;
            if let Some(message) = self.hint_fault(name, kind, ty, &seen) {
                self.error("invalid-hint", span, message);
            }
            seen.push((name, kind));
            hints.push(match name {
                "hint_range" => self.range()?,
                "hint_enum" => self.labels()?,
                "instance_index" => self.instance_index()?,
                _ => Hint::Flag(name),
            });
            if !self.eat(sym::COMMA) {
                return Ok(());
            }
        }
    }

    fn unknown_hint(&mut self) -> Stop {
        if self.peek().kind != TokenKind::Word {
            return self.expected("a hint");
        }
        let text = self.text(self.peek());
        let fault = Diagnostic::error("invalid-hint", format!("there is no hint `{text:.60}`"));
        let fault = renamed::advise(text, fault)
            .unwrap_or_else(|fault| fault.suggesting(text, hint_names().collect::<Vec<&str>>()));
        self.refuse_next(fault)
    }

    fn hint_fault(&self, name: &str, kind: Kind, ty: &Type, seen: &[(&str, Kind)]) -> Option<String> {
        let earlier = |kind| seen.iter().find(|hint| hint.1 == kind);
        if !suits(name, kind, ty) {
            Some(format!("`{name}` cannot be used on `{ty}`"))
        } else if let Some((other, _)) = earlier(kind) {
            Some(format!("`{name}` cannot follow `{other}`"))
        } else if kind == Kind::Unconverted && earlier(Kind::Colour).is_none() {
            Some(format!("`{name}` must follow `source_color`"))
        } else {
            let is_3d = matches!(name, "hint_depth_texture" | "hint_normal_roughness_texture");
            (is_3d && !self.dialect.is_for(&["spatial"])).then(|| format!("`{name}` is for spatial shaders"))
        }
    }

    fn range(&mut self) -> Parsed<Hint> {
        self.expect(sym::LEFT_PAREN)?;
        let min = self.range_number()?;
        self.expect(sym::COMMA)?;
        let max = self.range_number()?;
        let step = if self.eat(sym::COMMA) { Some(self.range_number()?) } else { None };
        self.expect(sym::RIGHT_PAREN)?;
        Ok(Hint::Range { min, max, step })
    }

    fn range_number(&mut self) -> Parsed<f32> {
        let value = self.value()?;
        match self.values(&value).as_deref() {
            Some([number]) if operators::is_numeric(&value.ty) => return Ok(number.number() as f32),
            _ if value.ty.is_unknown() => {}
            _ => _ = self.error("not-constant", value.span, "Godot cannot work out a number from this"),
        }
        Ok(0.0)
    }

    fn labels(&mut self) -> Parsed<Hint> {
        self.expect(sym::LEFT_PAREN)?;
        let label = |checker: &mut Self| {
            let token = checker.peek();
            let text = unescaped(checker.text(token)).filter(|_| token.kind == TokenKind::String);
            let text = text.ok_or_else(|| checker.expected("a label in quotes"))?;
            checker.advance();
            Ok(text)
        };
        self.list(sym::RIGHT_PAREN, label).map(Hint::Enum)
    }

    fn instance_index(&mut self) -> Parsed<Hint> {
        self.expect(sym::LEFT_PAREN)?;
        let index = self.whole_number("invalid-hint", INSTANCE_UNIFORMS - 1)?;
        self.expect(sym::RIGHT_PAREN)?;
        Ok(Hint::InstanceIndex(index))
    }

    /// Reads one number token, from 0 to `most`.
    pub(super) fn whole_number(&mut self, code: &'static str, most: u32) -> Parsed<u32> {
        let what = format!("a whole number from 0 to {most}");
        if self.peek().kind != TokenKind::Number {
            return Err(self.expected(&what));
        }
        let number = self.number();
        match self.values(&number).filter(|_| operators::is_integer(&number.ty)).as_deref() {
            Some([value]) if (0.0..=f64::from(most)).contains(&value.number()) => {
                return Ok(value.number() as u32);
            }
            _ if number.ty.is_unknown() => {}
            _ => _ = self.error(code, number.span, format!("expected {what}")),
        }
        Ok(0)
    }
}

/// The text between the quotes. Only a quote and a backslash can be escaped.
fn unescaped(quoted: &str) -> Option<String> {
    let mut letters = quoted.strip_prefix('"')?.strip_suffix('"')?.chars();
    let mut text = String::new();
    while let Some(letter) = letters.next() {
        text.push(if letter == '\\' {
            letters.next().filter(|next| matches!(next, '"' | '\\'))?
        } else {
            letter
        });
    }
    Some(text)
}
