//! Values of a shader's own types, filled in and read by name.

use std::ops::Range;

use shadeloom_ir::{Builder, Value, Vector};
use shadeloom_lang::tree::{Field, Scalar, Type};
use shadeloom_lower::{convert, scalars};

/// `values` as the type `ty`: converted, cut short, or filled up with zeros.
pub fn fit(builder: &Builder, values: &[Value], ty: &Type) -> Vec<Value> {
    let padded = values.iter().copied().chain(std::iter::repeat(builder.float(0.0)));
    let converted = |(value, to)| {
        let from = match builder.type_of(value) {
            shadeloom_ir::Type::Int => Scalar::Int,
            shadeloom_ir::Type::Bool => Scalar::Bool,
            _ => Scalar::Float,
        };
        convert(builder, value, from, to)
    };
    padded.zip(scalars(ty)).map(converted).collect()
}

/// The first `N` of `values` as floats, filled up with zeros.
pub fn floats<'b, const N: usize>(builder: &'b Builder, values: &[Value]) -> Vector<'b, N> {
    Vector::new(builder, &fit(builder, values, &Type::Vector(Scalar::Float, N as u8)))
}

/// A value of a struct.
#[derive(Clone)]
pub struct Record<'a> {
    builder: &'a Builder,
    ty: &'a Type,
    pub values: Vec<Value>,
}

impl<'a> Record<'a> {
    pub fn new(builder: &'a Builder, ty: &'a Type, values: &[Value]) -> Self {
        Self { builder, ty, values: fit(builder, values, ty) }
    }

    pub fn fields(&self) -> &'a [Field] {
        if let Type::Struct(definition) = self.ty { &definition.fields } else { &[] }
    }

    fn find(&self, is_wanted: impl Fn(&Field) -> bool) -> Option<(&'a Field, Range<usize>)> {
        let place = self.fields().iter().position(is_wanted)?;
        let start = self.fields()[..place].iter().map(|field| field.ty.scalar_count()).sum();
        let field = &self.fields()[place];
        Some((field, start..start + field.ty.scalar_count()))
    }

    pub fn get(&self, name: &str) -> Option<&[Value]> {
        self.find(|field| &*field.name == name).map(|(_, range)| &self.values[range])
    }

    /// Zero if there is no such field.
    pub fn vector<const N: usize>(&self, name: &str) -> Vector<'a, N> {
        floats(self.builder, self.get(name).unwrap_or_default())
    }

    /// Does nothing if there is no such field.
    pub fn set(&mut self, name: &str, values: &[Value]) {
        if let Some((field, range)) = self.find(|field| &*field.name == name) {
            self.values[range].copy_from_slice(&fit(self.builder, values, &field.ty));
        }
    }
}
