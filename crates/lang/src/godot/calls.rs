//! Constructors and calls.

use shadeloom_source::Diagnostic;

use super::Godot;
use super::constants::literal_cost;
use crate::check::{Binding, Checker, Signature, best_signature, intrinsics, is_output, textures};
use crate::lex::Token;
use crate::tree::{
    Direction, Expr, ExprKind, FunctionId, Intrinsic, Literal, SamplerKind, Scalar, Span, TextureForm, Type,
};

pub fn construct(checker: &mut Checker<Godot>, ty: Type, arguments: Vec<Expr>, span: Span) -> Expr {
    let part = Type::Scalar(ty.scalar().unwrap_or(Scalar::Bool));
    let convert = |argument: Expr| match literal_cost(&argument, &part) {
        Some(_) => argument.converted(&part),
        None => argument,
    };
    let arguments: Vec<_> = arguments.into_iter().map(convert).collect();
    match &arguments[..] {
        [Expr { kind: ExprKind::Literal(value), ty: own, .. }] if *own == ty => Expr::literal(*value, span),
        _ if can_construct(&ty, &arguments) => Expr::new(ExprKind::Construct(arguments), ty, span),
        _ => checker.invalid_constructor(&ty, &arguments, span),
    }
}

fn can_construct(ty: &Type, arguments: &[Expr]) -> bool {
    let Some(scalar) = ty.scalar() else { return false };
    match (ty, arguments) {
        (_, [only]) if only.ty == Type::Scalar(scalar) => true,
        (Type::Matrix { .. }, [only]) => matches!(only.ty, Type::Matrix { .. }) && only.ty != *ty,
        (&Type::Matrix { columns, rows }, _) => {
            arguments.len() == usize::from(columns)
                && arguments.iter().all(|column| column.ty == Type::Vector(scalar, rows))
        }
        (_, [only]) => only.ty.size() == ty.size(),
        _ => {
            let size =
                |part: &Expr| part.ty.size().filter(|_| part.ty.scalar() == Some(scalar)).map(usize::from);
            arguments.iter().map(size).sum::<Option<usize>>() == Some(ty.scalar_count())
        }
    }
}

pub fn is_built_in_function(name: &str) -> bool {
    intrinsics::names(intrinsics::COMMON).chain(textures::names()).any(|known| known == name)
}

fn is_cube_array(expr: &Expr) -> bool {
    matches!(expr.ty, Type::Sampler(own) if own.kind == SamplerKind::CubeArray)
}

fn built_in_signatures(name: &str, arguments: &[Expr]) -> Vec<Signature> {
    let Some(call) = textures::call_named(name) else {
        return intrinsics::signatures(intrinsics::COMMON, name, arguments);
    };
    let lacks_cube_arrays =
        matches!(call.form, TextureForm::Gather | TextureForm::QueryLod | TextureForm::QueryLevels);
    let is_lacking = lacks_cube_arrays && arguments.first().is_some_and(is_cube_array);
    textures::signatures(call, if is_lacking { &[] } else { arguments })
}

/// The variable that an argument names: itself, or an element of it if it is an array.
pub fn named_variable(argument: &Expr) -> Option<&Expr> {
    let variable = match &argument.kind {
        ExprKind::Index(base, _) if base.ty.is_array() => base,
        _ => argument,
    };
    matches!(variable.kind, ExprKind::Global(_) | ExprKind::Local(_)).then_some(variable)
}

/// Godot passes no `vector[i]` or `matrix[i]` to be written.
fn is_component_by_index(argument: &Expr) -> bool {
    matches!(&argument.kind, ExprKind::Index(base, _) if !base.ty.is_array())
}

impl Checker<Godot> {
    pub(super) fn call(&mut self, name: Token, arguments: Vec<Expr>, span: Span) -> Expr {
        if let Some(&Binding::Local(id)) = self.binding(name.symbol)
            && self.current_function().is_some_and(|own| id.0 as usize >= self.module[own].parameters.len())
        {
            let message = format!("`{}` is a variable here, not a function", self.text(name));
            return self.error("no-matching-function", span, message);
        }
        if let Some(signature) = self.stage_function(name) {
            self.use_fragment_only(name);
            return self.common_call(name, &[signature], arguments, span);
        }
        let built_in = built_in_signatures(self.text(name), &arguments);
        if let Some((_, signature)) = best_signature(&built_in, &arguments, literal_cost) {
            return self.call_built_in(name, signature, arguments, span);
        }
        let is_overloaded = self.overloads(name.symbol).len() > 1;
        let cost =
            |expr: &Expr, to: &Type| literal_cost(expr, to).filter(|_| !is_overloaded || expr.ty == *to);
        match self.best_function(name, &arguments, cost) {
            Some((_, id)) => self.call_own(id, arguments, span),
            None => self.no_matching_function(name, &built_in, &arguments, span),
        }
    }

    fn stage_function(&self, name: Token) -> Option<Signature> {
        let mut functions = self.dialect.shader_types().iter().flat_map(|ty| ty.functions);
        let (name, result, parameters) = functions.find(|function| function.0 == self.text(name))?;
        let parameters = parameters.iter().cloned().collect();
        Some(Signature { intrinsic: Intrinsic::Host(name), parameters, result: result.clone() })
    }

    fn call_built_in(
        &mut self,
        name: Token,
        signature: &Signature,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Expr {
        match signature.intrinsic {
            Intrinsic::DFdx | Intrinsic::DFdy | Intrinsic::Fwidth => self.use_fragment_only(name),
            _ => self.check_vertex_call(None),
        }
        if let (Intrinsic::Texture(call), Some(component)) = (signature.intrinsic, arguments.get(2))
            && call.form == TextureForm::Gather
            && !matches!(self.values(component).as_deref(), Some([Literal::Int(0..=3)]))
        {
            return self.error(
                "not-constant",
                component.span,
                "the component must be a constant from 0 to 3",
            );
        }
        for (place, argument) in arguments.iter().enumerate() {
            // Godot takes `ldexp`'s exponent for an output too.
            let is_written = is_output(signature.intrinsic, place)
                || signature.intrinsic == Intrinsic::Ldexp && place == 1;
            let root = argument.root();
            let is_own = self.variable(root).is_some() && !self.is_const(root) && !self.is_uniform(root);
            if is_written && (!is_own || self.varying_of(root).is_some() || is_component_by_index(argument)) {
                let message =
                    format!("Godot needs a variable of the function's own for `{}`", self.text(name));
                return self.error("not-assignable", argument.span, message);
            }
        }
        let is_of_cube_array = arguments.first().is_some_and(is_cube_array);
        let call = self.call_intrinsic(signature, arguments, span);
        // Godot's `textureSize` leaves out the number of cubes.
        if is_of_cube_array && call.ty.scalar() == Some(Scalar::Int) {
            call.converted(&Type::Vector(Scalar::Int, 2))
        } else {
            call
        }
    }

    fn call_own(&mut self, id: FunctionId, arguments: Vec<Expr>, span: Span) -> Expr {
        let name = self.module[id].name.clone();
        if self.stage_named(&name).is_some() {
            return self.error("wrong-stage", span, format!("only the engine can call `{name}()`"));
        }
        if self.current_function() == Some(id) {
            return self.error("recursion", span, format!("`{name}` calls itself"));
        }
        self.use_function(id);
        for (place, argument) in arguments.iter().enumerate() {
            if let Some(fault) = self.argument_fault(id, place, argument) {
                return self.report(argument.span, fault);
            }
        }
        self.call_function(id, arguments, span)
    }

    fn argument_fault(&mut self, id: FunctionId, place: usize, argument: &Expr) -> Option<Diagnostic> {
        let is_output = self.module[id].parameters[place].direction != Direction::In;
        if is_output && is_component_by_index(argument) {
            let fault =
                Diagnostic::error("not-assignable", "Godot cannot pass an indexed component to be written");
            return Some(fault.with_help("use a swizzle or a variable"));
        }
        let variable = named_variable(argument)?;
        let is_fixed = matches!(variable.kind, ExprKind::Global(_))
            && (self.is_const(variable) || self.is_uniform(variable));
        if is_fixed && self.is_const_parameter(id, place) {
            let message =
                "Godot cannot pass a uniform, a global constant or an input for a `const` parameter";
            return Some(
                Diagnostic::error("not-constant", message).with_help("remove `const` from the parameter"),
            );
        }
        self.varying_argument_fault(variable, is_output).or_else(|| self.sampler_fault(id, place, variable))
    }
}
