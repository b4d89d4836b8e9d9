//! Sites and traces: what ties the IR back to the user's source.

use shadeloom_ir::{TraceShape, Value};
use shadeloom_lang::tree::{Expr, ExprKind, FunctionId, Global, Module, Scalar, Span, Storage, Type};

use crate::Invocation;
use crate::types::scalar_of;

/// A larger array is traced only where single elements are assigned.
const LARGEST_TRACE: usize = 256;

pub(crate) fn is_users(module: &Module, span: Span) -> bool {
    module.sources.get(span.source as usize).is_some_and(|source| !source.is_built_in())
}

impl Invocation<'_> {
    /// Says that later operations come from `span`. Built-in code keeps the site of its caller.
    pub(crate) fn at(&mut self, span: Span) {
        let site = self.sites.get(&span).copied().unwrap_or_else(|| {
            let site = is_users(self.module, span).then(|| self.b.add_site(self.module.location(span)));
            self.sites.insert(span, site);
            site
        });
        if let Some(site) = site {
            self.b.set_site(site);
        }
    }

    pub(crate) fn trace(&mut self, span: Span, name: impl FnOnce() -> String, ty: &Type, values: &[Value]) {
        if self.keeps_traces && values.len() <= LARGEST_TRACE && is_users(self.module, span) {
            self.at(span);
            self.trace_parts(&name(), ty, values);
        }
    }

    /// Traces, outside any function, what an entry function reads of the engine's globals.
    pub(crate) fn trace_inputs(&mut self, function: FunctionId) {
        if !self.keeps_traces {
            return;
        }
        let mut read: Vec<_> = self.survey.usage(&[function]).read.into_iter().collect();
        read.sort_unstable_by_key(|id| id.0);
        for id in read {
            let Global { name, ty, storage, .. } = &self.module[id];
            if !matches!(storage, Storage::Constant | Storage::Private) {
                self.trace(self.module[function].span, || name.to_string(), ty, &self.get_global(id));
            }
        }
    }

    pub(crate) fn trace_assignment(&mut self, span: Span, target: &Expr, values: &[Value]) {
        if self.keeps_traces {
            let name = self.spelling(target);
            self.trace(span, || name, &target.ty, values);
        }
    }

    /// A struct is traced field by field, since a trace has one kind of scalar.
    fn trace_parts(&self, name: &str, ty: &Type, mut values: &[Value]) {
        let mut part = |name: String, ty: &Type| {
            self.trace_parts(&name, ty, values.split_off(..ty.scalar_count()).unwrap_or_default());
        };
        match ty {
            Type::Struct(definition) => {
                definition.fields.iter().for_each(|field| part(format!("{name}.{}", field.name), &field.ty));
            }
            Type::Array(element, length) if matches!(**element, Type::Struct(_) | Type::Sampler(_)) => {
                (0..*length).for_each(|place| part(format!("{name}[{place}]"), element));
            }
            Type::Sampler(_) | Type::Void | Type::Unknown => {}
            _ => {
                let function = self.frame.function.map(|id| self.module[id].name.clone()).unwrap_or_default();
                let shape = TraceShape {
                    type_name: self.module.spell(ty).into(),
                    unsigned: scalar_of(ty) == Scalar::Uint,
                };
                self.b.trace(name.into(), function, shape, values);
            }
        }
    }

    fn spelling(&self, place: &Expr) -> String {
        let text = |span: Span| self.module.location(span).text().to_owned();
        match &place.kind {
            ExprKind::Local(id) => self.local_definition(*id).name.to_string(),
            ExprKind::Global(id) => self.module[*id].name.to_string(),
            ExprKind::Field(whole, field) if let Type::Struct(definition) = &whole.ty => {
                format!("{}.{}", self.spelling(whole), definition.fields[*field].name)
            }
            ExprKind::Index(whole, index) => format!("{}[{}]", self.spelling(whole), text(index.span)),
            ExprKind::Swizzle(whole, picks) => match text(place.span).rsplit_once('.') {
                Some((_, letters)) => format!("{}.{}", self.spelling(whole), letters.trim()),
                // It came from a macro.
                None => {
                    let letters: String =
                        picks.iter().filter_map(|&pick| "xyzw".chars().nth(pick.into())).collect();
                    format!("{}.{letters}", self.spelling(whole))
                }
            },
            _ => text(place.span),
        }
    }
}
