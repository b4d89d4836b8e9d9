//! The syntax that `.tscn`, `.tres`, `.import` and `project.godot` share.

use std::ops::Range;
use std::sync::Arc;

use base64::Engine;
use rustc_hash::FxHashMap;
use shadeloom_source::{Diagnostic, Limit, Location, Source};

use crate::{External, Properties, Value, Variant};

const NESTING: Limit = Limit::new("levels of nesting in a scene's value", 256);

type Parsed<T> = Result<T, Diagnostic>;

/// A `[name attribute=value]` heading and the assignments under it.
pub struct Section {
    pub name: String,
    pub location: Location,
    pub attributes: Properties,
    pub properties: Properties,
}

pub struct Parser<'a> {
    source: &'a Arc<Source>,
    text: &'a str,
    at: usize,
    depth: usize,
    /// What `ExtResource(id)` and `SubResource(id)` stand for. A file declares each before using it.
    pub externals: FxHashMap<String, Variant>,
    pub sub_resources: FxHashMap<String, Variant>,
}

/// Reads a settings file. A key is its section's name, a slash and its own name.
pub fn settings(source: &Arc<Source>) -> Parsed<Properties> {
    let mut parser = Parser::new(source);
    let mut settings = parser.assignments()?;
    while parser.eat(b'[') {
        let section = parser.take_while(|byte| byte != b']' && byte != b'\n');
        parser.expect(b']')?;
        for (key, value) in parser.assignments()?.under("") {
            settings.set(&format!("{section}/{key}"), value.clone());
        }
    }
    Ok(settings)
}

/// The text of the string literal at `location`, tied to its place.
pub fn embedded_source(location: &Location) -> Option<Arc<Source>> {
    let mut parser = Parser::new(location.source());
    parser.at = location.range().start + location.text().find('"')?;
    let mut anchors = Vec::new();
    let text = parser.string(&mut |own, theirs| anchors.push((own, theirs))).ok()?;
    Some(Source::embedded(location.source(), text, anchors))
}

/// A resource's id, which older formats write as a number.
pub fn id_of(value: &Value) -> Parsed<String> {
    value.text().map(str::to_owned).or_else(|_| value.int().map(|number| number.to_string()))
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Arc<Source>) -> Self {
        let (externals, sub_resources) = Default::default();
        Self { source, text: source.text(), at: 0, depth: 0, externals, sub_resources }
    }

    /// `None` at the end of the file.
    pub fn section(&mut self) -> Parsed<Option<Section>> {
        if self.peek().is_none() {
            return Ok(None);
        }
        let start = self.at;
        self.expect(b'[')?;
        let name = self.word()?.to_owned();
        let mut attributes = Vec::new();
        while !self.eat(b']') {
            let key = self.word().map_err(|_| self.expected("`]`"))?;
            self.expect(b'=')?;
            attributes.push((key.into(), self.value()?));
        }
        let location = self.source.location(start..self.at);
        let attributes = attributes.into_iter().collect();
        Ok(Some(Section { name, location, attributes, properties: self.assignments()? }))
    }

    fn assignments(&mut self) -> Parsed<Properties> {
        let mut assignments = Vec::new();
        while let Some(next) = self.peek().filter(|&next| next != b'[') {
            let key = match next {
                b'"' => self.string(&mut |_, _| ())?.into(),
                _ => self.take_while(|byte| byte != b'=' && byte != b'\n').trim_end().into(),
            };
            if self.take_while(|byte| byte == b' ').is_empty() && self.text[self.at..].starts_with('\n') {
                return Err(self.error(self.at..self.at, format!("expected `=` and a value after `{key}`")));
            }
            self.expect(b'=')?;
            assignments.push((key, self.value()?));
        }
        Ok(assignments.into_iter().collect())
    }

    fn value(&mut self) -> Parsed<Value> {
        self.peek();
        let start = self.at;
        self.depth += 1;
        NESTING.check(self.depth).map_err(|refusal| refusal.at(self.source.location(start..start)))?;
        let variant = self.variant()?;
        self.depth -= 1;
        Ok(Value { variant, location: Some(self.source.location(start..self.at)) })
    }

    fn variant(&mut self) -> Parsed<Variant> {
        match self.peek() {
            Some(b'&' | b'@' | b'^') if self.text[self.at + 1..].starts_with('"') => {
                self.at += 1;
                self.variant()
            }
            Some(b'"') => Ok(Variant::Text(self.string(&mut |_, _| ())?.into())),
            Some(b'[') => Ok(Variant::Array(self.list(b'[', b']', Self::value)?.into())),
            Some(b'{') => Ok(Variant::Dictionary(self.list(b'{', b'}', Self::entry)?.into())),
            Some(b'#') => self.hex_color(),
            Some(b'-' | b'0'..=b'9') => {
                let start = self.at;
                let number = self.number()?;
                Ok(self.text[start..self.at].parse().map_or(Variant::Float(number), Variant::Int))
            }
            _ => self.named(),
        }
    }

    fn entry(&mut self) -> Parsed<(Value, Value)> {
        let key = self.value()?;
        self.expect(b':')?;
        Ok((key, self.value()?))
    }

    /// A value that starts with a word: a constant or a constructor.
    fn named(&mut self) -> Parsed<Variant> {
        let start = self.at;
        let name = self.word().map_err(|_| self.expected("a value"))?;
        Ok(match name {
            "true" | "false" => Variant::Bool(name == "true"),
            "null" | "nil" => Variant::Null,
            "inf" | "inf_neg" | "nan" => {
                self.at = start;
                Variant::Float(self.number()?)
            }
            "ExtResource" | "SubResource" | "Resource" => self.reference(name, start)?,
            "Array" | "Dictionary" | "NodePath" => {
                if self.peek() == Some(b'[') {
                    self.skip_group()?;
                }
                self.list(b'(', b')', Self::value)?.pop().map_or(Variant::Null, |only| only.variant)
            }
            "PackedStringArray" | "PoolStringArray" | "StringArray" => {
                Variant::Array(self.list(b'(', b')', Self::value)?.into())
            }
            "PackedByteArray" | "PoolByteArray" | "ByteArray" => Variant::Bytes(self.bytes()?.into()),
            "Object" | "RID" | "Signal" | "Callable" | "InputEvent" | "Image" => {
                self.skip_group()?;
                Variant::Opaque
            }
            _ => self.numeric(name, start)?,
        })
    }

    fn numeric(&mut self, name: &str, start: usize) -> Parsed<Variant> {
        let count = match name {
            "Vector2" | "Vector2i" => Some(2),
            "Vector3" | "Vector3i" => Some(3),
            "Vector4" | "Vector4i" | "Color" | "Rect2" | "Rect2i" | "Plane" | "Quaternion" | "Quat" => {
                Some(4)
            }
            "Transform2D" | "Matrix32" | "AABB" | "Rect3" => Some(6),
            "Basis" | "Matrix3" => Some(9),
            "Transform3D" | "Transform" => Some(12),
            "Projection" => Some(16),
            _ if name.ends_with("Array") => None,
            _ => return Err(self.error(start..self.at, format!("`{name}` is not a kind of value"))),
        };
        let numbers = self.list(b'(', b')', Self::number)?;
        if let Some(count) = count.filter(|&count| count != numbers.len()) {
            return Err(
                self.error(start..self.at, format!("`{name}` takes {count} numbers, not {}", numbers.len()))
            );
        }
        Ok(if name.contains("Color") {
            Variant::Colors(numbers.into())
        } else {
            Variant::Numbers(numbers.into())
        })
    }

    fn reference(&mut self, kind: &str, start: usize) -> Parsed<Variant> {
        let arguments = self.list(b'(', b')', Self::value)?;
        let last =
            arguments.last().ok_or_else(|| self.error(start..self.at, format!("`{kind}` names nothing")))?;
        let id = id_of(last)?;
        let location = self.source.location(start..self.at);
        let (declared, heading) = match kind {
            "ExtResource" => (&self.externals, "ext_resource"),
            "SubResource" => (&self.sub_resources, "sub_resource"),
            _ => return Ok(Variant::External(Arc::new(External { path: id.into(), uid: None, location }))),
        };
        declared.get(&id).cloned().ok_or_else(|| {
            Diagnostic::error("missing-resource", format!("no `[{heading}]` above this has the id `{id}`"))
                .at(location)
        })
    }

    /// Numbers, or from format 4 on one base64 string.
    fn bytes(&mut self) -> Parsed<Vec<u8>> {
        let start = self.at;
        self.expect(b'(')?;
        if !self.eat(b'"') {
            self.at = start;
            return self.list(b'(', b')', |parser| parser.number().map(|number| number as i64 as u8));
        }
        let encoded = self.take_while(|byte| byte != b'"');
        self.expect(b'"')?;
        self.expect(b')')?;
        let decoded = base64::engine::general_purpose::STANDARD.decode(encoded);
        decoded.map_err(|_| self.error(start..start, "these bytes are not valid base64"))
    }

    fn hex_color(&mut self) -> Parsed<Variant> {
        let start = self.at;
        self.at += 1;
        let digits = self.take_while(|byte| byte.is_ascii_hexdigit());
        let packed = match (digits.len(), u32::from_str_radix(digits, 16)) {
            (6, Ok(rgb)) => rgb << 8 | 0xff,
            (8, Ok(rgba)) => rgba,
            _ => return Err(self.error(start..self.at, "a colour has 6 or 8 hexadecimal digits")),
        };
        Ok(Variant::Colors(packed.to_be_bytes().map(|level| f64::from(level) / 255.0).into()))
    }

    fn number(&mut self) -> Parsed<f64> {
        self.peek();
        let start = self.at;
        match self
            .take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.' | b'_'))
        {
            "inf_neg" => Ok(f64::NEG_INFINITY),
            digits => digits.parse().map_err(|_| {
                self.at = start;
                self.expected("a number")
            }),
        }
    }

    /// `anchor` hears each offset in the result from which it runs in step with the file again.
    fn string(&mut self, anchor: &mut dyn FnMut(usize, usize)) -> Parsed<String> {
        let start = self.at;
        self.expect(b'"')?;
        let mut text = String::new();
        loop {
            anchor(text.len(), self.at);
            text.push_str(self.take_while(|byte| byte != b'"' && byte != b'\\'));
            let mut rest = self.text[self.at..].chars();
            match (rest.next(), rest.next()) {
                (Some('"'), _) => {
                    self.at += 1;
                    return Ok(text);
                }
                (Some(_), Some(escape)) => {
                    self.at += 1 + escape.len_utf8();
                    text.extend(self.escaped(escape)?);
                }
                _ => return Err(self.error(start..start + 1, "the file ends before this string does")),
            }
        }
    }

    fn escaped(&mut self, escape: char) -> Parsed<Option<char>> {
        Ok(match escape {
            'b' => Some('\u{8}'),
            't' => Some('\t'),
            'n' => Some('\n'),
            'f' => Some('\u{c}'),
            // A source has `\n` line ends only.
            'r' => None,
            'u' | 'U' => {
                let end = self.at + if escape == 'u' { 4 } else { 6 };
                let code =
                    self.text.get(self.at..end).and_then(|digits| u32::from_str_radix(digits, 16).ok());
                let code = code.ok_or_else(|| self.expected("hexadecimal digits"))?;
                self.at = end;
                Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
            }
            other => Some(other),
        })
    }

    fn list<T>(
        &mut self,
        open: u8,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(b',') && self.peek() != Some(close) {
                return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
            }
        }
        Ok(items)
    }

    /// Passes over brackets and whatever they hold.
    fn skip_group(&mut self) -> Parsed<()> {
        let mut open = 0usize;
        loop {
            match self.peek() {
                Some(b'"') if open > 0 => drop(self.string(&mut |_, _| ())?),
                Some(b'(' | b'[') => (open, self.at) = (open + 1, self.at + 1),
                Some(b')' | b']') if open > 0 => (open, self.at) = (open - 1, self.at + 1),
                Some(_) if open > 0 => self.at = self.text.ceil_char_boundary(self.at + 1),
                _ => return Err(self.expected(if open > 0 { "`)`" } else { "`(`" })),
            }
            if open == 0 {
                return Ok(());
            }
        }
    }

    fn word(&mut self) -> Parsed<&'a str> {
        self.peek();
        let word = self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if word.is_empty() { Err(self.expected("a name")) } else { Ok(word) }
    }

    /// `is_wanted` gives one answer for all bytes past ASCII, so that no character is cut.
    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'a str {
        let rest = &self.text[self.at..];
        let length = rest.bytes().position(|byte| !is_wanted(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Passes over spaces and comments, to the next byte that means something.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match self.text.as_bytes().get(self.at).copied() {
                Some(0..=b' ') => self.at += 1,
                Some(b';') => _ = self.take_while(|byte| byte != b'\n'),
                next => return next,
            }
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(byte)))) }
    }

    fn expected(&self, wanted: &str) -> Diagnostic {
        match self.text[self.at..].chars().next() {
            Some(found) => self
                .error(self.at..self.at + 1, format!("expected {wanted}, found `{}`", found.escape_debug())),
            None => {
                let end = self.text.trim_end().len();
                self.error(end..end, format!("the file ends where {wanted} should be"))
            }
        }
    }

    fn error(&self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error("scene-syntax", message).at(self.source.location(range))
    }
}
