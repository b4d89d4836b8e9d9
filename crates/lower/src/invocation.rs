//! One run of a shader: its globals, and the calls made on them.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use shadeloom_ir::{Builder, Site, Value};
use shadeloom_lang::tree::{
    Direction, FunctionId, Global, GlobalId, LocalId, Module, SamplerType, Span, Storage, Type,
};
use shadeloom_source::Diagnostic;

use crate::branch::Jump;
use crate::effects::Root;
use crate::place::{Place, Variable};
use crate::rounding::{Rounding, Style};
use crate::slots::Slots;
use crate::survey::Survey;
use crate::trace::is_users;
use crate::types::unset;
use crate::{INLINED_NESTING, INLINED_SIZE, OPERATIONS, Result, VARIABLE_SIZE, Values};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Derivatives are zero, and textures are read at level 0.
    Vertex,
    Fragment,
}

/// Gives the value of a uniform, built-in, input or varying. `None` leaves it to its initialiser, or unset.
pub type Bind<'b> = dyn FnMut(&Global) -> Result<Option<Vec<Value>>> + 'b;

type Host<'a> = dyn Fn(&'static str, &[Vec<Value>]) -> Result<Vec<Value>> + 'a;

/// The globals of one vertex or pixel, as values of a [`Builder`].
///
/// A clone goes on independently, except that the two share large arrays indexed at run time.
/// After an error, neither it nor its builder is of further use.
#[derive(Clone)]
pub struct Invocation<'a> {
    pub(crate) module: &'a Module,
    pub(crate) b: &'a Builder,
    pub(crate) stage: Stage,
    pub(crate) is_y_up: bool,
    pub(crate) host: Option<Rc<Host<'a>>>,
    pub(crate) survey: Survey<'a>,
    pub(crate) rounding: Rounding<'a>,
    /// For all code but hashes.
    usual_style: Style,
    pub(crate) slots: Slots,
    pub(crate) globals: FxHashMap<GlobalId, Variable>,
    pub(crate) frame: Frame,
    /// Every texture slot that a sampler can hold.
    pub(crate) samplers: Vec<(SamplerType, u32)>,
    pub(crate) sites: FxHashMap<Span, Option<Site>>,
    pub(crate) keeps_traces: bool,
    /// The constant `false`.
    pub(crate) never: Value,
    pub(crate) open_branches: usize,
    pub(crate) open_loops: usize,
    pub(crate) array_words: usize,
    /// The weight of all that has been lowered.
    pub(crate) work: u64,
    depth: usize,
    last_called: Option<FunctionId>,
}

/// The function being inlined.
#[derive(Clone, Default)]
pub(crate) struct Frame {
    pub function: Option<FunctionId>,
    pub locals: Vec<Option<Variable>>,
    /// The locals in scope, latest last.
    pub declared: Vec<LocalId>,
    /// The first of its own slots: a flag for each [`Jump`], then the result.
    pub base: usize,
    pub is_in_loop: bool,
    /// The slots that the innermost loop carries, where an exit from it can be emitted.
    pub exit: Option<Rc<[usize]>>,
}

impl<'a> Invocation<'a> {
    /// Sets up the globals: each from `bind`, or else from its initialiser.
    pub fn new(module: &'a Module, builder: &'a Builder, stage: Stage, bind: &mut Bind<'_>) -> Result<Self> {
        let all: Vec<_> = (0..module.globals.len() as u32).map(GlobalId).collect();
        Self::with_globals(module, builder, stage, &all, bind)
    }

    pub(crate) fn with_globals(
        module: &'a Module,
        b: &'a Builder,
        stage: Stage,
        globals: &[GlobalId],
        bind: &mut Bind<'_>,
    ) -> Result<Self> {
        let mut invocation = Self {
            module,
            b,
            stage,
            is_y_up: false,
            host: None,
            rounding: Rounding::new(b),
            usual_style: Style::Fused,
            survey: Survey::new(module),
            slots: Slots::default(),
            globals: FxHashMap::default(),
            frame: Frame::default(),
            samplers: Vec::new(),
            sites: FxHashMap::default(),
            keeps_traces: b.detail().traces,
            never: b.bool(false),
            open_branches: 0,
            open_loops: 0,
            array_words: 0,
            work: 0,
            depth: 0,
            last_called: None,
        };
        invocation.entered(|this| {
            let mut unbound = Vec::new();
            for &id in globals {
                if !this.add_global(id, bind).map_err(|fault| this.locate(fault, module[id].span))? {
                    unbound.push(id);
                }
            }
            unbound.into_iter().try_for_each(|id| this.initialise(id))
        })?;
        Ok(invocation)
    }

    /// Returns whether `bind` gave it a value.
    fn add_global(&mut self, id: GlobalId, bind: &mut Bind<'_>) -> Result<bool> {
        let global = &self.module[id];
        if self.keeps_traces {
            self.at(global.span);
        }
        VARIABLE_SIZE.check(global.ty.scalar_count())?;
        let bound =
            if matches!(global.storage, Storage::Constant | Storage::Private) { None } else { bind(global)? };
        if let Some(values) = &bound {
            assert_eq!(values.len(), global.ty.scalar_count(), "scalars bound to `{}`", global.name);
            self.note_samplers(&global.ty, values);
        }
        let variable = self.allocate(Root::Global(id), &global.ty, bound.as_deref())?;
        self.globals.insert(id, variable);
        Ok(bound.is_some())
    }

    fn initialise(&mut self, id: GlobalId) -> Result {
        let global = &self.module[id];
        let Some(initialiser) = &global.initialiser else { return Ok(()) };
        let values = self.expr(initialiser)?;
        self.write(&self.global(id), &values);
        if matches!(global.storage, Storage::Private) {
            self.trace(global.span, || global.name.to_string(), &global.ty, &values);
        }
        Ok(())
    }

    /// Answers [`Intrinsic::Host`](shadeloom_lang::tree::Intrinsic::Host) calls, given their name and arguments.
    #[must_use]
    pub fn with_host(
        mut self,
        host: impl Fn(&'static str, &[Vec<Value>]) -> Result<Vec<Value>> + 'a,
    ) -> Self {
        self.host = Some(Rc::new(host));
        self
    }

    /// Makes `dFdy` run up the target, as in OpenGL, and not down it.
    #[must_use]
    pub fn with_y_up(mut self, is_y_up: bool) -> Self {
        self.is_y_up = is_y_up;
        self
    }

    /// Lets hashes and long loops be regrouped as Mesa regroups them. That treats constants differently, so
    /// the caller must not bind such code's parameters as constants at one time and as uniforms at another.
    #[must_use]
    pub fn with_regrouping(mut self) -> Self {
        self.rounding.may_regroup = !self.module.is_precise;
        self
    }

    /// Runs a function and returns its result. `out` and `inout` arguments are written back; an `out`
    /// argument may be empty, to start unset.
    pub fn call(&mut self, id: FunctionId, arguments: &mut [Vec<Value>]) -> Result<Vec<Value>> {
        let function = &self.module[id];
        assert_eq!(arguments.len(), function.parameters.len(), "arguments of `{}`", function.name);
        let size = self.survey.inlined_size(&[id]);
        INLINED_SIZE.check(size).map_err(|refusal| self.locate(refusal, function.span))?;
        let is_stepwise = self.module.is_precise || self.survey.usage(&[id]).iterates;
        self.usual_style = if is_stepwise { Style::Stepwise } else { Style::Fused };
        let mut values: Vec<Values> =
            arguments.iter().map(|argument| Values::from(argument.as_slice())).collect();
        values.iter().zip(&function.locals).for_each(|(values, local)| self.note_samplers(&local.ty, values));
        let result = self.entered(|this| {
            this.trace_inputs(id);
            this.inline(id, &mut values)
        })?;
        arguments.iter_mut().zip(values).for_each(|(argument, values)| *argument = values.into_vec());
        self.last_called = Some(id);
        Ok(result.into_vec())
    }

    fn entered<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let site = self.b.set_site(Site::default());
        let result = run(self);
        self.b.set_site(site);
        self.slots.forget_history();
        result
    }

    /// The present value of a global, if the module has it. Where stages give one name several types,
    /// it is the one that the function called last uses.
    pub fn get(&self, name: &str) -> Option<Vec<Value>> {
        let mut named = self.globals_named(name);
        if let (2.., Some(function)) = (named.len(), self.last_called) {
            let usage = self.survey.clone().usage(&[function]);
            named.sort_by_key(|id| !usage.read.contains(id) && !usage.written.contains(id));
        }
        named.first().map(|&id| self.get_global(id))
    }

    pub fn get_global(&self, id: GlobalId) -> Vec<Value> {
        self.read(&self.global(id)).into_vec()
    }

    /// Sets each global that has this name and as many scalars. There need not be one.
    pub fn set(&mut self, name: &str, values: &[Value]) {
        for id in self.globals_named(name) {
            if self.module[id].ty.scalar_count() == values.len() {
                self.note_samplers(&self.module[id].ty, values);
                self.write(&self.global(id), values);
            }
        }
    }

    fn globals_named(&self, name: &str) -> Vec<GlobalId> {
        let all = self.module.globals.iter().zip(0..);
        all.filter(|(global, _)| &*global.name == name).map(|(_, place)| GlobalId(place)).collect()
    }

    pub(crate) fn global(&self, id: GlobalId) -> Place<'a> {
        Place::whole(self.globals[&id], &self.module[id].ty)
    }

    fn note_samplers(&mut self, ty: &Type, values: &[Value]) {
        match ty {
            &Type::Sampler(sampler) => {
                let slots = values.iter().filter_map(|&value| self.b.constant(value));
                self.samplers.extend(slots.map(|slot| (sampler, slot)));
            }
            Type::Array(element, _) => {
                values.chunks(element.scalar_count().max(1)).for_each(|one| self.note_samplers(element, one));
            }
            Type::Struct(definition) => {
                let mut rest = values;
                for field in &definition.fields {
                    self.note_samplers(
                        &field.ty,
                        rest.split_off(..field.ty.scalar_count()).unwrap_or_default(),
                    );
                }
            }
            _ => {}
        }
    }

    /// Lowers a function's body in place. Afterwards `arguments` holds what the `out` parameters were left with.
    pub(crate) fn inline(&mut self, id: FunctionId, arguments: &mut [Values]) -> Result<Values> {
        let function = &self.module[id];
        VARIABLE_SIZE.check(function.result.scalar_count())?;
        let base = self.slots.push(&[self.never; Jump::ALL.len()]);
        self.slots.push(&unset(self.b, &function.result));
        let frame =
            Frame { function: Some(id), locals: vec![None; function.locals.len()], base, ..Frame::default() };
        let caller = std::mem::replace(&mut self.frame, frame);
        let style = if self.survey.is_hash(id) { Style::Hash } else { self.usual_style };
        let callers_style = std::mem::replace(&mut self.rounding.style, style);
        for (argument, local) in arguments.iter().zip(0..) {
            let span = function.locals[local as usize].span;
            self.declare(LocalId(local), (!argument.is_empty()).then_some(argument), span)?;
        }
        self.statements(&function.body)?;
        for ((argument, parameter), local) in arguments.iter_mut().zip(&function.parameters).zip(0..) {
            if parameter.direction != Direction::In {
                let place = self.local(LocalId(local))?;
                *argument = self.read(&place);
            }
        }
        let result = Values::from(self.slots.range(self.result_slots()));
        self.slots.pop_to(base);
        (self.frame, self.rounding.style) = (caller, callers_style);
        Ok(result)
    }

    pub(crate) fn result_slots(&self) -> std::ops::Range<usize> {
        let first = self.frame.base + Jump::ALL.len();
        first..first + self.frame.function.map_or(0, |id| self.module[id].result.scalar_count())
    }

    /// Runs one level deeper, within the limits, and gives any fault the place `span`.
    pub(crate) fn nested<T>(&mut self, span: Span, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        let result = self.check_limits().and_then(|()| run(self));
        self.depth -= 1;
        result.map_err(|fault| self.locate(fault, span))
    }

    fn check_limits(&self) -> Result {
        INLINED_NESTING.check(self.depth)?;
        INLINED_SIZE.check(self.work)?;
        OPERATIONS.check(self.b.size())
    }

    pub(crate) fn locate(&self, fault: Diagnostic, span: Span) -> Diagnostic {
        if fault.location().is_none() && is_users(self.module, span) {
            fault.at(self.module.location(span))
        } else {
            fault
        }
    }
}
