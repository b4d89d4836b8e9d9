//! What may be done in which stage: built-in variables, varyings, derivatives and `discard`.

use std::f32::consts;

use rustc_hash::FxHashSet;
use shadeloom_source::Diagnostic;

use super::{BuiltIn, Godot, renamed};
use crate::check::{Access, Checker};
use crate::lex::{Token, sym};
use crate::tree::{Expr, ExprKind, FunctionId, GlobalId, Literal, Name, Scalar, Span, Storage, Type};

#[derive(Clone, Copy, Default)]
pub struct Varying {
    set_in: Option<&'static str>,
}

#[derive(Default)]
pub struct Uses {
    pub calls: Vec<FunctionId>,
    pub const_parameters: Vec<bool>,
    /// Godot looks only at the first thing that a vertex may be unable to do.
    first_restricted: Option<Restricted>,
    /// All the derivatives and the like, which the renderer does look at.
    pub fragment_only: Vec<(Name, Span)>,
    is_cleared_for_vertex: bool,
}

#[derive(Clone)]
struct Restricted {
    name: Name,
    span: Span,
    varying: Option<GlobalId>,
}

impl Checker<Godot> {
    pub(super) fn stage_named(&self, name: &str) -> Option<&'static str> {
        self.dialect.shader_types().iter().flat_map(|ty| ty.stages).copied().find(|&stage| stage == name)
    }

    /// The built-in variables of this name, in any stage.
    pub(super) fn built_ins_named(&self, name: Token) -> impl Iterator<Item = BuiltIn> {
        let name = self.text(name);
        let may_be = name.bytes().all(|byte| !byte.is_ascii_lowercase());
        let types = if may_be { self.dialect.shader_types() } else { &[] };
        types.iter().flat_map(|ty| ty.built_ins()).filter(move |known| known.name == name)
    }

    pub(super) fn seen_built_in(&self, name: Token) -> Option<BuiltIn> {
        let in_function = self.current_function().is_some();
        self.built_ins_named(name).find(|known| known.is_seen(in_function, self.dialect.stage))
    }

    pub(super) fn stage_variable(&mut self, name: Token) -> Option<Expr> {
        let Some(known) = self.seen_built_in(name) else {
            let fault = self.unseen_fault(name)?;
            return Some(self.report(name.span, fault));
        };
        let value = [("PI", consts::PI), ("TAU", consts::TAU), ("E", consts::E)]
            .into_iter()
            .find_map(|(constant, value)| (constant == known.name).then_some(Literal::Float(value)));
        let access = match value {
            // Godot's checker knows these values in spatial shaders alone.
            Some(value) if self.dialect.is_for(&["spatial"]) => Access::Known(vec![value]),
            _ if known.is_writable => Access::Writable,
            _ => Access::ReadOnly,
        };
        let variable = self.built_in(name, Type::named(known.type_name)?, access);
        if let (Some(value), ExprKind::Global(id)) = (value, &variable.kind) {
            self.module.globals[id.0 as usize].initialiser = Some(Expr::literal(value, name.span));
        }
        Some(variable)
    }

    fn unseen_fault(&self, name: Token) -> Option<Diagnostic> {
        let text = self.text(name);
        let stages: Vec<_> = self.built_ins_named(name).flat_map(|known| known.stages()).collect();
        let places = match stages[..] {
            [] => {
                let fault =
                    Diagnostic::error("unknown-name", format!("there is no variable named `{text:.60}`"));
                return renamed::advise(text, fault).ok();
            }
            ["*", ..] => "functions".into(),
            _ => format!("`{}()`", stages.join("()` and `")),
        };
        Some(Diagnostic::error("wrong-stage", format!("`{text}` exists only in {places}")))
    }

    pub(super) fn uses(&mut self) -> Option<&mut Uses> {
        let id = self.current_function()?;
        Some(self.dialect.functions.entry(id).or_default())
    }

    pub(super) fn is_const_parameter(&self, id: FunctionId, place: usize) -> bool {
        self.dialect.functions.get(&id).is_some_and(|uses| uses.const_parameters.get(place) == Some(&true))
    }

    fn restrict(&mut self, name: Name, span: Span, varying: Option<GlobalId>) {
        if let Some(uses) = self.uses() {
            uses.fragment_only.extend(varying.is_none().then(|| (name.clone(), span)));
            uses.first_restricted.get_or_insert(Restricted { name, span, varying });
        }
    }

    /// Notes a derivative, a stage's own function or a `discard`, which has just been read.
    pub(super) fn use_fragment_only(&mut self, name: Token) {
        let text = self.symbols.name(name.symbol);
        let is_supported = match &*text {
            "emit_subparticle" => return,
            "discard" => self.dialect.is_for(&["spatial", "canvas_item"]),
            _ => self.dialect.is_for(&["spatial", "canvas_item", "sky"]),
        };
        if !is_supported {
            self.error("wrong-stage", name.span, format!("`{text}` cannot be used in this type of shader"));
        } else if name.symbol == sym::DISCARD && self.dialect.stage == Some("vertex") {
            self.error("wrong-stage", name.span, "`discard` cannot be used in `vertex()`");
        } else {
            self.restrict(text, self.previous().span, None);
            self.check_vertex_call(None);
        }
    }

    pub(super) fn use_function(&mut self, callee: FunctionId) {
        if let Some(uses) = self.uses() {
            uses.calls.push(callee);
        }
        self.check_vertex_call(Some(callee));
    }

    /// At every call in `vertex()`, Godot looks at the function called, then at `vertex()` so far.
    pub(super) fn check_vertex_call(&mut self, callee: Option<FunctionId>) {
        let Some(vertex) = self.current_function().filter(|_| self.dialect.stage == Some("vertex")) else {
            return;
        };
        let mut reached = self.uncleared(callee);
        reached.push(vertex);
        for id in reached {
            let Some(item) = self.dialect.functions.get(&id).and_then(|uses| uses.first_restricted.clone())
            else {
                continue;
            };
            let fault = match item.varying {
                Some(varying)
                    if self.dialect.varyings.get(&varying).is_none_or(|own| own.set_in == Some("vertex")) =>
                {
                    continue;
                }
                Some(_) => Diagnostic::error(
                    "invalid-varying",
                    format!("`vertex()` has not set `{}` yet", item.name),
                )
                .with_help("assign the whole varying before this"),
                None => Diagnostic::error(
                    "wrong-stage",
                    format!("`{}` cannot be used from `vertex()`", item.name),
                ),
            };
            self.dialect.functions.entry(id).or_default().first_restricted = None;
            self.report_exactly(item.span, fault);
        }
    }

    /// The functions reached from `callee` that have not been looked at, callees first.
    fn uncleared(&mut self, callee: Option<FunctionId>) -> Vec<FunctionId> {
        let (mut order, mut stack) = (Vec::new(), Vec::from_iter(callee.map(|id| (id, false))));
        while let Some((id, is_done)) = stack.pop() {
            let uses = self.dialect.functions.entry(id).or_default();
            if is_done {
                order.push(id);
            } else if !std::mem::replace(&mut uses.is_cleared_for_vertex, true) {
                stack.push((id, true));
                stack.extend(uses.calls.iter().rev().map(|&id| (id, false)));
            }
        }
        order
    }

    /// The functions that these stages run, themselves included.
    pub(super) fn reached_from(&self, is_root: impl Fn(&str) -> bool) -> FxHashSet<FunctionId> {
        let ids = (0..self.module.functions.len() as u32).map(FunctionId);
        let mut stack: Vec<_> = ids.filter(|&id| is_root(&self.module[id].name)).collect();
        let mut reached = FxHashSet::default();
        while let Some(id) = stack.pop() {
            if reached.insert(id) {
                stack.extend(self.dialect.functions.get(&id).into_iter().flat_map(|uses| &uses.calls));
            }
        }
        reached
    }

    pub(super) fn varying_of(&self, variable: &Expr) -> Option<Varying> {
        let ExprKind::Global(id) = variable.kind else { return None };
        self.dialect.varyings.get(&id).copied()
    }

    /// Follows the name of a global, which may be a varying. Godot sees an assignment by looking ahead.
    pub(super) fn use_varying(&mut self, id: GlobalId, span: Span) {
        let Some(&varying) = self.dialect.varyings.get(&id) else { return };
        let name = self.module[id].name.clone();
        self.restrict(name.clone(), span, Some(id));
        let next = self.peek_at(if self.at(sym::LEFT_BRACKET) { 3 } else { 0 }).symbol;
        if (sym::ASSIGN..=sym::SHIFT_RIGHT_ASSIGN).contains(&next) {
            if let Some(fault) = self.set_varying(id) {
                self.report(span, fault);
                self.dialect.varyings.remove(&id);
            }
        } else if varying.set_in.is_none() && self.is_of_bools(id) {
            self.error(
                "invalid-varying",
                span,
                format!("`{name}` holds bools, so `fragment()` must set it first"),
            );
        }
    }

    fn is_of_bools(&self, id: GlobalId) -> bool {
        self.module[id].ty.element().scalar() == Some(Scalar::Bool)
    }

    /// Notes that a global is written. Gives the fault if it is a varying that may not be.
    pub(super) fn set_varying(&mut self, id: GlobalId) -> Option<Diagnostic> {
        let (set_in, name) = (self.dialect.varyings.get(&id)?.set_in, &self.module[id].name);
        let message = match (self.dialect.stage, set_in) {
            (Some("vertex"), None) if self.is_of_bools(id) => {
                format!("`{name}` holds bools, so only `fragment()` can set it")
            }
            (Some(stage @ ("vertex" | "fragment")), _) if set_in.is_none_or(|first| first == stage) => {
                self.dialect.varyings.insert(id, Varying { set_in: Some(stage) });
                return None;
            }
            (Some("vertex" | "fragment"), Some(first)) => format!("`{name}` is already set in `{first}()`"),
            _ => format!("the varying `{name}` can be set only in `vertex()` or `fragment()`"),
        };
        Some(Diagnostic::error("invalid-varying", message))
    }

    pub(super) fn varying_argument_fault(&self, variable: &Expr, is_output: bool) -> Option<Diagnostic> {
        let (set_in, stage) = (self.varying_of(variable)?.set_in, self.dialect.stage);
        let message = if is_output && (set_in.is_none() || set_in != stage) {
            "a varying can be passed to be written only by the stage that has already set it"
        } else if set_in == Some("fragment") && !matches!(stage, Some("fragment" | "light")) {
            "a varying that `fragment()` sets can be passed on only by `fragment()` and `light()`"
        } else {
            return None;
        };
        Some(Diagnostic::error("invalid-varying", message))
    }

    /// What Godot checks of varyings once it has read the whole shader.
    pub(super) fn check_varyings(&mut self) {
        const EDITOR_SLOTS: usize = 31;
        let renderer_slots = self.dialect.shader_type.map_or(EDITOR_SLOTS, |ty| ty.varying_slots);
        let mut slots = 0;
        for id in (0..self.module.globals.len() as u32).map(GlobalId) {
            let global = &self.module[id];
            let Storage::Varying { flat } = global.storage else { continue };
            let (span, before) = (global.span, slots);
            slots += slots_of(&global.ty);
            let is_integer = matches!(global.ty.element().scalar(), Some(Scalar::Int | Scalar::Uint));
            if is_integer
                && !flat
                && self.dialect.varyings.get(&id).is_some_and(|own| own.set_in != Some("fragment"))
            {
                let fault = Diagnostic::error("invalid-varying", "a varying of integers must be `flat`");
                self.report_exactly(span, fault);
            }
            if (before..slots).contains(&EDITOR_SLOTS) {
                let message = format!("the varyings take {slots} slots, more than any renderer has");
                self.report_exactly(span, Diagnostic::error("invalid-varying", message));
            } else if (before..slots).contains(&renderer_slots) {
                self.renderer_fault(span, format!("the varyings take {slots} slots of {renderer_slots}"));
            }
        }
    }
}

fn slots_of(ty: &Type) -> usize {
    match ty {
        Type::Array(element, length) => slots_of(element) * *length as usize,
        Type::Matrix { columns, .. } => usize::from(*columns),
        _ => 1,
    }
}
