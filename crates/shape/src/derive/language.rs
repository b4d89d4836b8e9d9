//! How each output language spells types and values.

use shadeloom_lang::tree::{Scalar, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    Gdshader,
    Gdscript,
}

impl Language {
    pub(super) fn type_name(self, ty: &Type) -> String {
        match (self, ty) {
            (Self::Gdshader, _) => ty.to_string(),
            (_, Type::Scalar(Scalar::Bool)) => "bool".into(),
            (_, Type::Scalar(Scalar::Float)) => "float".into(),
            (_, Type::Scalar(_)) => "int".into(),
            (_, Type::Vector(Scalar::Float, size)) => format!("Vector{size}"),
            (_, Type::Vector(Scalar::Int | Scalar::Uint, size)) => format!("Vector{size}i"),
            (_, Type::Matrix { columns: 3, rows: 3 }) => "Basis".into(),
            (_, Type::Matrix { columns: 4, rows: 4 }) => "Projection".into(),
            (_, Type::Struct(_)) => "Dictionary".into(),
            _ => "Array".into(),
        }
    }

    pub(super) fn declare(self, ty: &Type, name: &str) -> String {
        match (self, ty) {
            (Self::Gdshader, Type::Array(element, length)) => format!("{element} {name}[{length}]"),
            (Self::Gdshader, _) => format!("{ty} {name}"),
            (Self::Gdscript, _) => format!("{name}: {}", self.type_name(ty)),
        }
    }

    /// Builds a value of `ty` from the next scalars.
    pub(super) fn construct(self, ty: &Type, scalars: &mut dyn Iterator<Item = String>) -> String {
        if let Type::Scalar(scalar) = ty {
            let text = scalars.next().unwrap_or_default();
            return match (self, scalar) {
                (Self::Gdshader, Scalar::Uint) => format!("uint({text})"),
                (Self::Gdscript, Scalar::Uint) => format!("(({text}) & 0xffffffff)"),
                // Results hold a bool as an int.
                (_, Scalar::Bool) if text != "true" && text != "false" => format!("bool({text})"),
                _ => text,
            };
        }
        let name = self.type_name(ty);
        let mut part = |(step, ty): (String, Type)| match name.as_str() {
            "Dictionary" => format!("\"{}\": {}", &step[1..], self.construct(&ty, scalars)),
            _ => self.construct(&ty, scalars),
        };
        let parts = self.parts(ty).into_iter().map(&mut part).collect::<Vec<_>>().join(", ");
        match name.as_str() {
            "Dictionary" => format!("{{{parts}}}"),
            "Array" => format!("[{parts}]"),
            _ => format!("{name}({parts})"),
        }
    }

    /// The expression and type of each scalar or sampler in the value that `path` names.
    pub(super) fn leaves(self, path: &str, ty: &Type) -> Vec<(String, Type)> {
        match self.parts(ty) {
            parts if parts.is_empty() => vec![(path.to_owned(), ty.clone())],
            parts => parts.iter().flat_map(|(step, ty)| self.leaves(&format!("{path}{step}"), ty)).collect(),
        }
    }

    /// What follows a value to pick each of its parts, and their types.
    fn parts(self, ty: &Type) -> Vec<(String, Type)> {
        let indexed =
            |count: u32, ty: Type| (0..count).map(|place| (format!("[{place}]"), ty.clone())).collect();
        match *ty {
            Type::Vector(Scalar::Bool, size) => indexed(size.into(), Type::Scalar(Scalar::Bool)),
            Type::Vector(scalar, size) => "xyzw"
                .chars()
                .take(size.into())
                .map(|letter| (format!(".{letter}"), Type::Scalar(scalar)))
                .collect(),
            Type::Matrix { columns, rows } => indexed(columns.into(), Type::Vector(Scalar::Float, rows)),
            Type::Array(ref element, length) => indexed(length, (**element).clone()),
            Type::Struct(ref definition) => {
                definition.fields.iter().map(|field| (format!(".{}", field.name), field.ty.clone())).collect()
            }
            _ => Vec::new(),
        }
    }
}
