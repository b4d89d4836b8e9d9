use shadeloom_frame::Dimension;

use super::scanner::{Parsed, Scanner};
use super::{Attribute, Property, PropertyKind};

const TYPES: [&str; 11] =
    ["Float", "Int", "Integer", "Range", "Color", "Vector", "2D", "2DArray", "3D", "Cube", "CubeArray"];

impl Scanner<'_> {
    /// The block after `Properties`.
    pub fn properties(&mut self) -> Parsed<Vec<Property>> {
        self.expect('{')?;
        let mut properties = Vec::new();
        while !self.eat('}') {
            super::parser::PROPERTIES.check(properties.len() + 1).map_err(|past| past.at(self.location()))?;
            properties.push(self.property()?);
        }
        Ok(properties)
    }

    fn property(&mut self) -> Parsed<Property> {
        let mut attributes = Vec::new();
        while self.eat('[') {
            attributes.push(attribute(self.text_until(']')?));
        }
        let name = self.word("a property's name or `}`")?.to_owned();
        self.expect('(')?;
        let label = self.string()?.to_owned();
        self.expect(',')?;
        let type_name = self.word("a property's type")?;
        let kind = self.property_kind(type_name)?;
        Ok(Property { name, label, type_name: type_name.to_owned(), kind, attributes })
    }

    fn property_kind(&mut self, type_name: &str) -> Parsed<PropertyKind> {
        Ok(match type_name.to_lowercase().as_str() {
            "float" | "int" => PropertyKind::Float(self.before_default()?.number()?),
            "integer" => PropertyKind::Integer(self.before_default()?.number()?),
            "color" => PropertyKind::Color(self.before_default()?.vector()?),
            "vector" => PropertyKind::Vector(self.before_default()?.vector()?),
            "range" => {
                let [min, max, ..] = self.vector()?;
                PropertyKind::Range { min, max, default: self.before_default()?.number()? }
            }
            "2d" | "rect" | "any" => self.texture(Dimension::D2)?,
            "2darray" => self.texture(Dimension::D2Array)?,
            "3d" => self.texture(Dimension::D3)?,
            "cube" => self.texture(Dimension::Cube)?,
            "cubearray" => self.texture(Dimension::CubeArray)?,
            _ => {
                let unknown = self.error(format!("`{type_name}` is not a type of property"));
                return Err(unknown.suggesting(type_name, TYPES));
            }
        })
    }

    fn before_default(&mut self) -> Parsed<&mut Self> {
        self.expect(')')?;
        self.expect('=')?;
        Ok(self)
    }

    fn texture(&mut self, dimension: Dimension) -> Parsed<PropertyKind> {
        let default = self.before_default()?.string()?.to_lowercase();
        if self.is_at('{') {
            self.skip_block()?;
        }
        Ok(PropertyKind::Texture { dimension, default })
    }

    /// Up to four numbers in brackets. The rest are those of (0, 0, 0, 1).
    pub fn vector(&mut self) -> Parsed<[f32; 4]> {
        self.expect('(')?;
        let mut vector = [self.number()?, 0.0, 0.0, 1.0];
        for part in &mut vector[1..] {
            if self.eat(',') {
                *part = self.number()?;
            }
        }
        self.expect(')')?;
        Ok(vector)
    }
}

fn attribute(text: &str) -> Attribute {
    let (name, arguments) = text.split_once('(').unwrap_or((text, ""));
    let arguments = arguments.trim_end().trim_end_matches(')').split(',').map(str::trim);
    Attribute {
        name: name.trim().to_owned(),
        arguments: arguments.filter(|argument| !argument.is_empty()).map(str::to_owned).collect(),
    }
}
