//! PLY, as text or binary. A file with no faces is a cloud of points.

use shadeloom_frame::{Attribute, Mesh, Stream, Topology};

use super::{Parsed, fan};

const CUT_SHORT: &str = "it is cut short";

struct Element<'a> {
    name: &'a str,
    count: usize,
    properties: Vec<Property<'a>>,
}

struct Property<'a> {
    name: &'a str,
    /// The type of a list's length.
    length: Option<&'a str>,
    kind: &'a str,
    values: Vec<f32>,
}

struct Body<'a> {
    format: &'a str,
    rest: &'a [u8],
}

pub fn parse(bytes: &[u8]) -> Parsed<Mesh> {
    let end = bytes.windows(10).position(|word| word == b"end_header").ok_or("it has no PLY header")?;
    let header = String::from_utf8_lossy(&bytes[..end]);
    let (format, mut elements) = declarations(&header)?;
    let mut body =
        Body { format, rest: bytes[end..].splitn(2, |&byte| byte == b'\n').nth(1).ok_or(CUT_SHORT)? };
    let (mut indices, mut corners) = (Vec::new(), Vec::new());
    for element in elements.iter_mut().filter(|element| !element.properties.is_empty()) {
        for _ in 0..element.count {
            for property in &mut element.properties {
                let Some(length) = property.length else {
                    property.values.push(body.number(property.kind)? as f32);
                    continue;
                };
                corners.clear();
                for _ in 0..body.number(length)? as usize {
                    corners.push(body.number(property.kind)? as u32);
                }
                if element.name == "face" && property.name.starts_with("vertex_ind") {
                    indices.extend(fan(&corners));
                }
            }
        }
    }
    let vertices = elements.iter().find(|element| element.name == "vertex").ok_or("it has no vertices")?;
    let streams = streams(vertices);
    match streams.first() {
        Some(first) if indices.is_empty() => {
            let points = (0..first.vertex_count() as u32).collect();
            Mesh::new(Topology::Points, streams, points)
        }
        _ => Mesh::new(Topology::Triangles, streams, indices),
    }
}

fn declarations(header: &str) -> Parsed<(&str, Vec<Element<'_>>)> {
    let (mut format, mut elements) = ("ascii", Vec::new());
    for line in header.lines() {
        let (length, kind, name) = match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["property", "list", length, kind, name] => (Some(length), kind, name),
            ["property", kind, name] => (None, kind, name),
            ["element", name, count] => {
                let count = count.parse().map_err(|_| format!("`{count}` is not a count"))?;
                elements.push(Element { name, count, properties: Vec::new() });
                continue;
            }
            ["format", name, _] => {
                format = name;
                continue;
            }
            _ => continue,
        };
        let element = elements.last_mut().ok_or("a property comes before any element")?;
        element.properties.push(Property { name, length, kind, values: Vec::new() });
    }
    Ok((format, elements))
}

fn streams(vertices: &Element<'_>) -> Vec<Stream> {
    let stream = |attribute: Attribute, spellings: &[&[&str]]| {
        let named =
            |name: &&str| vertices.properties.iter().find(|one| one.name == *name && one.length.is_none());
        let columns: Vec<_> = spellings.iter().find_map(|names| names.iter().map(named).collect())?;
        let value =
            |vertex: usize, place: usize, column: &Property<'_>| match (attribute, column.values[vertex]) {
                (Attribute::Color, level) if matches!(column.kind, "uchar" | "uint8") => level / 255.0,
                (Attribute::Uv, v) if place == 1 => 1.0 - v,
                (_, value) => value,
            };
        let row =
            |vertex| columns.iter().enumerate().map(move |(place, column)| value(vertex, place, column));
        Some(Stream { attribute, width: columns.len(), data: (0..vertices.count).flat_map(row).collect() })
    };
    let streams = [
        stream(Attribute::Position, &[&["x", "y", "z"]]),
        stream(Attribute::Normal, &[&["nx", "ny", "nz"]]),
        stream(
            Attribute::Color,
            &[&["red", "green", "blue", "alpha"], &["red", "green", "blue"], &["r", "g", "b"]],
        ),
        stream(Attribute::Uv, &[&["s", "t"], &["u", "v"], &["texture_u", "texture_v"]]),
    ];
    streams.into_iter().flatten().collect()
}

impl Body<'_> {
    fn number(&mut self, kind: &str) -> Parsed<f64> {
        if self.format == "ascii" {
            let rest = self.rest.trim_ascii_start();
            let word;
            (word, self.rest) =
                rest.split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()));
            let word = String::from_utf8_lossy(word);
            return word.parse().map_err(|_| {
                if word.is_empty() { CUT_SHORT.into() } else { format!("`{word}` is not a number") }
            });
        }
        Ok(match kind {
            "char" | "int8" => i8::from_le_bytes(self.bytes()?).into(),
            "uchar" | "uint8" => u8::from_le_bytes(self.bytes()?).into(),
            "short" | "int16" => i16::from_le_bytes(self.bytes()?).into(),
            "ushort" | "uint16" => u16::from_le_bytes(self.bytes()?).into(),
            "int" | "int32" => i32::from_le_bytes(self.bytes()?).into(),
            "uint" | "uint32" => u32::from_le_bytes(self.bytes()?).into(),
            "float" | "float32" => f32::from_le_bytes(self.bytes()?).into(),
            "double" | "float64" => f64::from_le_bytes(self.bytes()?),
            _ => return Err(format!("`{kind}` is not a type")),
        })
    }

    /// Least significant first.
    fn bytes<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        let (&bytes, rest) = self.rest.split_first_chunk::<N>().ok_or(CUT_SHORT)?;
        self.rest = rest;
        let is_reversed = self.format == "binary_big_endian";
        Ok(std::array::from_fn(|place| bytes[if is_reversed { N - 1 - place } else { place }]))
    }
}
