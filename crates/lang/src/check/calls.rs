//! Constructors, and the choice among a function's overloads.

use shadeloom_source::Diagnostic;
use smallvec::SmallVec;

use super::{Checker, Dialect};
use crate::lex::Token;
use crate::tree::{Direction, Expr, ExprKind, FunctionId, Intrinsic, Span, Type};

/// One form of a built-in function.
#[derive(Clone, Debug)]
pub struct Signature {
    pub intrinsic: Intrinsic,
    pub parameters: SmallVec<Type, 4>,
    pub result: Type,
}

/// Whether a built-in function writes to the argument at this place.
pub fn is_output(intrinsic: Intrinsic, place: usize) -> bool {
    match intrinsic {
        Intrinsic::Modf | Intrinsic::Frexp => place == 1,
        Intrinsic::UaddCarry | Intrinsic::UsubBorrow | Intrinsic::UmulExtended | Intrinsic::ImulExtended => {
            place >= 2
        }
        _ => false,
    }
}

impl<D: Dialect> Checker<D> {
    pub fn common_construct(&mut self, ty: Type, arguments: Vec<Expr>, span: Span) -> Expr {
        let (ty, parts): (_, Vec<Type>) = match &ty {
            Type::Struct(definition) => {
                (ty.clone(), definition.fields.iter().map(|field| field.ty.clone()).collect())
            }
            Type::Array(element, length) if *length == 0 || *length as usize == arguments.len() => (
                Type::Array(element.clone(), arguments.len() as u32),
                vec![(**element).clone(); arguments.len()],
            ),
            _ if fills(&ty, &arguments) => return Expr::new(ExprKind::Construct(arguments), ty, span),
            _ => return self.invalid_constructor(&ty, &arguments, span),
        };
        if parts.len() != arguments.len() || parts.is_empty() {
            return self.invalid_constructor(&ty, &arguments, span);
        }
        let arguments =
            arguments.into_iter().zip(&parts).map(|(value, part)| self.coerce(value, part)).collect();
        Expr::new(ExprKind::Construct(arguments), ty, span)
    }

    pub fn invalid_constructor(&mut self, ty: &Type, arguments: &[Expr], span: Span) -> Expr {
        let message = match ty {
            Type::Array(_, 1..) => {
                format!("`{}` cannot be made from {} values", D::spell(ty), arguments.len())
            }
            _ => format!("`{}` cannot be made from {}", D::spell(ty), Self::spell_arguments(arguments)),
        };
        self.error("invalid-constructor", span, message)
    }

    fn spell_arguments(arguments: &[Expr]) -> String {
        Self::spell_list(arguments.iter().map(|argument| &argument.ty))
    }

    fn spell_list<'a>(types: impl Iterator<Item = &'a Type>) -> String {
        format!("`({})`", types.take(32).map(D::spell).collect::<Vec<_>>().join(", "))
    }

    /// Calls the function of the shader's, or else the one among `built_in`, that fits best.
    pub fn common_call(
        &mut self,
        name: Token,
        built_in: &[Signature],
        arguments: Vec<Expr>,
        span: Span,
    ) -> Expr {
        let cost = |expr: &Expr, to: &Type| self.dialect.conversion_cost(expr, to);
        let own = self.best_function(name, &arguments, cost);
        match (own, best_signature(built_in, &arguments, cost)) {
            (Some((own_cost, id)), other) if other.is_none_or(|(cost, _)| own_cost <= cost) => {
                self.call_function(id, arguments, span)
            }
            (_, Some((_, signature))) => self.call_intrinsic(signature, arguments, span),
            _ => self.no_matching_function(name, built_in, &arguments, span),
        }
    }

    /// The shader's function of this name whose arguments cost least to convert, with that cost.
    pub fn best_function(
        &self,
        name: Token,
        arguments: &[Expr],
        cost: impl Fn(&Expr, &Type) -> Option<u32>,
    ) -> Option<(u32, FunctionId)> {
        let costed = self.overloads(name.symbol).iter().filter_map(|&id| {
            let count = self.module[id].parameters.len();
            let fits = (count - self.default_arguments(id).len()..=count).contains(&arguments.len());
            let costs = arguments
                .iter()
                .zip(self.parameter_types(id))
                .map(|(argument, ty)| if ty.is_unknown() { Some(0) } else { cost(argument, ty) });
            fits.then(|| costs.sum::<Option<u32>>()).flatten().map(|cost| (cost, id))
        });
        costed.min_by_key(|&(cost, _)| cost)
    }

    pub fn call_function(&mut self, id: FunctionId, arguments: Vec<Expr>, span: Span) -> Expr {
        let missing = self.module[id].parameters.len() - arguments.len();
        let mut passed = Vec::with_capacity(arguments.len() + missing);
        for (place, argument) in arguments.into_iter().enumerate() {
            let function = &self.module[id];
            let is_output = function.parameters[place].direction != Direction::In;
            passed.push(self.pass(argument, &function.locals[place].ty.clone(), is_output));
        }
        let defaults = self.default_arguments(id);
        passed.extend_from_slice(&defaults[defaults.len() - missing..]);
        self.record_call(id, span);
        Expr::new(ExprKind::Call(id, passed), self.module[id].result.clone(), span)
    }

    pub fn call_intrinsic(&mut self, signature: &Signature, arguments: Vec<Expr>, span: Span) -> Expr {
        let pairs = arguments.into_iter().zip(&signature.parameters).enumerate();
        let passed = pairs
            .map(|(place, (argument, ty))| self.pass(argument, ty, is_output(signature.intrinsic, place)));
        Expr::new(ExprKind::Intrinsic(signature.intrinsic, passed.collect()), signature.result.clone(), span)
    }

    fn pass(&mut self, argument: Expr, ty: &Type, is_output: bool) -> Expr {
        if !is_output {
            return if argument.ty == *ty || ty.is_unknown() {
                argument
            } else {
                D::convert(self, argument, ty)
            };
        }
        if let Some(fault) = D::write_fault(self, &argument) {
            self.report(argument.span, fault.with_help("the function writes to this argument"))
        } else if argument.ty.scalar_count() != ty.scalar_count() && !ty.is_unknown() {
            let (span, fault) = self.mismatch(&argument, ty);
            self.report(span, fault)
        } else {
            argument
        }
    }

    pub fn no_matching_function(
        &mut self,
        name: Token,
        built_in: &[Signature],
        arguments: &[Expr],
        span: Span,
    ) -> Expr {
        let own = self.overloads(name.symbol).iter().map(|&id| Self::spell_list(self.parameter_types(id)));
        let built_in = built_in.iter().map(|signature| Self::spell_list(signature.parameters.iter()));
        let mut forms: Vec<_> = own.chain(built_in).take(8).collect();
        forms.dedup();
        if forms.is_empty() {
            return self.unknown_name(name, "function");
        }
        let message = format!("`{}` does not take {}", self.text(name), Self::spell_arguments(arguments));
        let help = format!("it takes {}", forms.join(" or "));
        self.report(span, Diagnostic::error("no-matching-function", message).with_help(help))
    }
}

/// The first of the signatures whose arguments cost least to convert, with that cost.
pub fn best_signature<'a>(
    signatures: &'a [Signature],
    arguments: &[Expr],
    cost: impl Fn(&Expr, &Type) -> Option<u32>,
) -> Option<(u32, &'a Signature)> {
    let fitting = signatures.iter().filter(|signature| signature.parameters.len() == arguments.len());
    let costed = fitting.filter_map(|signature| {
        let costs = arguments.iter().zip(&signature.parameters).map(|(argument, ty)| cost(argument, ty));
        Some((costs.sum::<Option<u32>>()?, signature))
    });
    costed.min_by_key(|&(cost, _)| cost)
}

/// Whether GLSL makes a scalar, vector or matrix from these.
fn fills(ty: &Type, arguments: &[Expr]) -> bool {
    let is_matrix = |ty: &Type| matches!(ty, Type::Matrix { .. });
    if ty.scalar().is_none() || arguments.iter().any(|argument| argument.ty.scalar().is_none()) {
        return false;
    }
    match arguments {
        [] => false,
        [only] if only.ty.size() == Some(1) || is_matrix(ty) && is_matrix(&only.ty) => true,
        [before @ .., last] => {
            let given: usize = before.iter().map(|argument| argument.ty.scalar_count()).sum();
            (given + 1..=given + last.ty.scalar_count()).contains(&ty.scalar_count())
        }
    }
}
