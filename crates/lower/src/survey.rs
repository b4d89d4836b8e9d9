//! What functions do through their calls, found once for each.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use shadeloom_lang::tree::{Expr, ExprKind, FunctionId, GlobalId, Module, Type};

use crate::effects::{Effects, Root};
use crate::trace::is_users;

const HEAVIEST_HASH: u64 = 130;

/// What a function and those that it calls can do. Code behind a false condition counts too.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub read: FxHashSet<GlobalId>,
    pub written: FxHashSet<GlobalId>,
    pub discards: bool,
    /// Whether the user's code has a long loop, as a fractal or a ray marcher does.
    pub iterates: bool,
    pub hashes: bool,
}

impl Usage {
    pub fn of(module: &Module, function: FunctionId) -> Self {
        Survey::new(module).usage(&[function])
    }

    /// As [`of`](Self::of), and also what the initialisers of the globals do before the function runs.
    pub fn with_initialisers(module: &Module, function: FunctionId) -> Self {
        let mut effects =
            Effects::of_expressions(module, module.globals.iter().flat_map(|global| &global.initialiser));
        effects.calls.push(function);
        Survey::new(module).usage_of(&effects)
    }

    fn add(&mut self, effects: &Effects<'_>) {
        let global = |root: Root| if let Root::Global(global) = root { Some(global) } else { None };
        self.read.extend(effects.reads.iter().copied().filter_map(global));
        self.written.extend(effects.targets.iter().filter_map(|target| global(Root::of(target)?)));
        self.discards |= effects.discards;
    }

    /// Whether a global of this name is read.
    pub fn reads(&self, module: &Module, name: &str) -> bool {
        self.read.iter().any(|&global| &*module[global].name == name)
    }

    /// Whether a global of this name is written.
    pub fn writes(&self, module: &Module, name: &str) -> bool {
        self.written.iter().any(|&global| &*module[global].name == name)
    }

    /// Whether a global of this name is read or written.
    pub fn uses(&self, module: &Module, name: &str) -> bool {
        self.reads(module, name) || self.writes(module, name)
    }
}

#[derive(Clone)]
pub(crate) struct Survey<'a> {
    module: &'a Module,
    effects: FxHashMap<FunctionId, Rc<Effects<'a>>>,
    sizes: FxHashMap<FunctionId, u64>,
}

impl<'a> Survey<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, effects: FxHashMap::default(), sizes: FxHashMap::default() }
    }

    fn effects(&mut self, function: FunctionId) -> Rc<Effects<'a>> {
        let module = self.module;
        self.effects
            .entry(function)
            .or_insert_with(|| Rc::new(Effects::of(module, &module[function].body)))
            .clone()
    }

    pub fn usage(&mut self, functions: &[FunctionId]) -> Usage {
        let (mut usage, mut seen, mut pending) = (Usage::default(), FxHashSet::default(), functions.to_vec());
        while let Some(function) = pending.pop() {
            if seen.insert(function) {
                let effects = self.effects(function);
                usage.add(&effects);
                usage.iterates |= effects.has_long_loop && is_users(self.module, self.module[function].span);
                usage.hashes |= self.is_hash(function);
                pending.extend(&effects.calls);
            }
        }
        usage
    }

    pub fn usage_of(&mut self, effects: &Effects<'_>) -> Usage {
        let mut usage = self.usage(&effects.calls);
        usage.add(effects);
        usage
    }

    /// The weight of these functions with all their calls inlined. A chain of calls can be too long to recurse on.
    pub fn inlined_size(&mut self, functions: &[FunctionId]) -> u64 {
        let mut pending: Vec<_> = functions.iter().map(|&function| (function, false)).collect();
        while let Some((function, has_callee_sizes)) = pending.pop() {
            let effects = self.effects(function);
            if has_callee_sizes {
                self.sizes.insert(function, self.total(&effects.calls).saturating_add(effects.weight));
            } else if let Entry::Vacant(size) = self.sizes.entry(function) {
                size.insert(0);
                pending.push((function, true));
                pending.extend(effects.calls.iter().map(|&callee| (callee, false)));
            }
        }
        self.total(functions)
    }

    fn total(&self, functions: &[FunctionId]) -> u64 {
        functions.iter().map(|function| self.sizes[function]).fold(0, u64::saturating_add)
    }

    /// Whether `function` looks like a hash: short, and giving a value made with `fract`.
    pub fn is_hash(&mut self, function: FunctionId) -> bool {
        let effects = self.effects(function);
        effects.takes_fractions
            && effects.weight <= HEAVIEST_HASH
            && self.module[function].result != Type::Void
    }

    /// Whether `function` assigns to an element of `variable` that is chosen at run time.
    pub fn scatters(&mut self, function: FunctionId, variable: Root) -> bool {
        let is_scatter = |target: &&Expr| Root::of(target) == Some(variable) && has_computed_index(target);
        self.effects(function).targets.iter().any(is_scatter)
    }
}

fn has_computed_index(place: &Expr) -> bool {
    match &place.kind {
        ExprKind::Swizzle(whole, _) | ExprKind::Field(whole, _) => has_computed_index(whole),
        ExprKind::Index(whole, index) => {
            !matches!(index.kind, ExprKind::Literal(_)) || has_computed_index(whole)
        }
        _ => false,
    }
}
