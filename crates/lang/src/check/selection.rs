//! Fields, swizzles and indices.

use shadeloom_source::Diagnostic;

use super::{Checker, Dialect, Parsed};
use crate::lex::{Token, sym};
use crate::tree::{Expr, ExprKind, Literal, Scalar, Type};

/// The places that letters such as `xzy` select from `size` components.
fn swizzle_places(letters: &str, size: u8) -> Option<Vec<u8>> {
    if letters.len() > 4 {
        return None;
    }
    ["xyzw", "rgba", "stpq"].iter().find_map(|set| {
        letters.chars().map(|letter| set[..usize::from(size)].find(letter).map(|place| place as u8)).collect()
    })
}

impl<D: Dialect> Checker<D> {
    pub fn common_member(&mut self, base: Expr, name: Token) -> Expr {
        let text = self.text(name);
        match &base.ty {
            Type::Vector(..) => self.swizzle(base, name),
            Type::Struct(definition) => match definition.fields.iter().position(|field| &*field.name == text)
            {
                Some(place) => {
                    let (ty, span) = (definition.fields[place].ty.clone(), base.span.to(name.span));
                    Expr::new(ExprKind::Field(Box::new(base), place), ty, span)
                }
                None => {
                    let fields = definition.fields.iter().map(|field| &*field.name);
                    let fault = self.no_member(&base.ty, name).suggesting(text, fields);
                    self.report(name.span, fault)
                }
            },
            _ => self.report(name.span, self.no_member(&base.ty, name)),
        }
    }

    /// Selects from a scalar or a vector.
    pub fn swizzle(&mut self, base: Expr, name: Token) -> Expr {
        let places = base.ty.size().and_then(|size| swizzle_places(self.text(name), size));
        let Some((places, scalar)) = places.zip(base.ty.scalar()) else {
            return self.report(name.span, self.no_member(&base.ty, name));
        };
        let (ty, span) = (Type::of(scalar, places.len() as u8), base.span.to(name.span));
        Expr::new(ExprKind::Swizzle(Box::new(base), places), ty, span)
    }

    fn no_member(&self, ty: &Type, name: Token) -> Diagnostic {
        Diagnostic::error(
            "invalid-member",
            format!("`{}` has no member `{:.60}`", D::spell(ty), self.text(name)),
        )
    }

    /// Reads the parentheses of `.length()`.
    pub fn length_method(&mut self, base: Expr) -> Parsed<Expr> {
        self.expect(sym::LEFT_PAREN)?;
        self.expect(sym::RIGHT_PAREN)?;
        Ok(match elements(&base.ty) {
            Some((_, count)) => Expr::literal(Literal::Int(count as i32), base.span),
            None => {
                self.error("invalid-member", base.span, format!("`{}` has no length", D::spell(&base.ty)))
            }
        })
    }

    pub fn common_index(&mut self, base: Expr, index: Expr) -> Expr {
        if index.ty != Type::INT && index.ty != Type::UINT {
            let message = format!("an index is an `int` or a `uint`, not a `{}`", D::spell(&index.ty));
            return self.error("invalid-index", index.span, message);
        }
        let Some((ty, count)) = elements(&base.ty) else {
            return self.error(
                "invalid-index",
                base.span,
                format!("`{}` has no elements", D::spell(&base.ty)),
            );
        };
        if let Some(value) = D::known_index(self, &index).map(Literal::number)
            && !(0.0..f64::from(count)).contains(&value)
        {
            let message = format!("the index {value} is outside `{}`", D::spell(&base.ty));
            return self.error("invalid-index", index.span, message);
        }
        let span = base.span.to(index.span);
        Expr::new(ExprKind::Index(Box::new(base), Box::new(index)), ty, span)
    }
}

/// The type and number of the things that an index selects from.
fn elements(ty: &Type) -> Option<(Type, u32)> {
    match ty {
        Type::Vector(scalar, size) => Some((Type::Scalar(*scalar), u32::from(*size))),
        Type::Matrix { columns, rows } => Some((Type::of(Scalar::Float, *rows), u32::from(*columns))),
        Type::Array(element, length) => Some(((**element).clone(), *length)),
        _ => None,
    }
}
