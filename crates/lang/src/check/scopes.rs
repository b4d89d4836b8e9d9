//! What each name means at the current place.

use rustc_hash::FxHashMap;
use shadeloom_source::Diagnostic;

use super::{Checker, Dialect};
use crate::lex::{Symbol, Token};
use crate::tree::{Expr, ExprKind, Global, GlobalId, Literal, Local, LocalId, Storage, Type};

#[derive(Clone, Debug)]
pub enum Binding {
    Global(GlobalId),
    Local(LocalId),
    Type(Type),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    Writable,
    ReadOnly,
    /// A constant whose value has been worked out.
    Known(Vec<Literal>),
}

#[derive(Default)]
pub(super) struct Scopes {
    /// Each with the depth of its scope. The global scope's is 0.
    bindings: FxHashMap<Symbol, (Binding, usize)>,
    /// What the names of the open scopes meant before.
    hidden: Vec<(Symbol, Option<(Binding, usize)>)>,
    depth: usize,
    built_ins: FxHashMap<(Symbol, Type), GlobalId>,
    global_access: Vec<Access>,
    locals: Vec<Local>,
    local_access: Vec<Access>,
}

impl<D: Dialect> Checker<D> {
    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.scopes.hidden.len();
        self.scopes.depth += 1;
        let result = read(self);
        self.scopes.depth -= 1;
        for (symbol, before) in self.scopes.hidden.drain(mark..).rev() {
            match before {
                Some(before) => self.scopes.bindings.insert(symbol, before),
                None => self.scopes.bindings.remove(&symbol),
            };
        }
        result
    }

    pub fn binding(&self, symbol: Symbol) -> Option<&Binding> {
        self.scopes.bindings.get(&symbol).map(|(binding, _)| binding)
    }

    /// Whether the innermost scope already has this name.
    pub fn is_declared_here(&self, symbol: Symbol) -> bool {
        self.scopes.bindings.get(&symbol).is_some_and(|&(_, depth)| depth == self.scopes.depth)
    }

    /// Reports a name that the innermost scope already has.
    pub fn require_new(&mut self, name: Token) {
        if self.is_declared_here(name.symbol) {
            self.redefinition(name);
        }
    }

    pub fn redefinition(&mut self, name: Token) {
        let message = format!("`{}` is already declared", self.text(name));
        self.report_exactly(name.span, Diagnostic::error("redefinition", message));
    }

    pub fn bind(&mut self, symbol: Symbol, binding: Binding) {
        let before = self.scopes.bindings.insert(symbol, (binding, self.scopes.depth));
        self.scopes.hidden.push((symbol, before));
    }

    pub fn add_local(&mut self, name: Token, ty: Type, access: Access) -> LocalId {
        let id = LocalId(self.scopes.locals.len() as u32);
        self.scopes.locals.push(Local { name: self.symbols.name(name.symbol), ty, span: name.span });
        self.scopes.local_access.push(access);
        self.bind(name.symbol, Binding::Local(id));
        id
    }

    pub fn local(&self, id: LocalId) -> &Local {
        &self.scopes.locals[id.0 as usize]
    }

    /// The locals of the function that has just been read.
    pub fn take_locals(&mut self) -> Vec<Local> {
        self.scopes.local_access.clear();
        std::mem::take(&mut self.scopes.locals)
    }

    pub fn add_global(
        &mut self,
        name: Token,
        ty: Type,
        storage: Storage,
        initialiser: Option<Expr>,
    ) -> GlobalId {
        let access = match storage {
            Storage::Constant => self.constant_access(initialiser.as_ref()),
            Storage::Uniform(_) | Storage::Input { .. } => Access::ReadOnly,
            _ => Access::Writable,
        };
        let global =
            Global { name: self.symbols.name(name.symbol), ty, storage, initialiser, span: name.span };
        let id = self.push_global(global, access);
        self.bind(name.symbol, Binding::Global(id));
        id
    }

    /// The access of a constant with this initialiser.
    pub fn constant_access(&self, initialiser: Option<&Expr>) -> Access {
        initialiser.and_then(|value| D::kept_constant(self, value)).map_or(Access::ReadOnly, Access::Known)
    }

    /// Adds a global that no name is bound to.
    pub fn push_global(&mut self, global: Global, access: Access) -> GlobalId {
        self.module.globals.push(global);
        self.scopes.global_access.push(access);
        GlobalId(self.module.globals.len() as u32 - 1)
    }

    /// A use of a built-in variable, which joins the module when first named. `access` holds until it
    /// is next named, so stages can differ.
    pub fn built_in(&mut self, name: Token, ty: Type, access: Access) -> Expr {
        let key = (name.symbol, ty.clone());
        let id = self.scopes.built_ins.get(&key).copied().unwrap_or_else(|| {
            let (span, name) = (name.span, self.symbols.name(name.symbol));
            let global = Global { name, ty: ty.clone(), storage: Storage::BuiltIn, initialiser: None, span };
            let id = self.push_global(global, Access::ReadOnly);
            self.scopes.built_ins.insert(key, id);
            id
        });
        self.scopes.global_access[id.0 as usize] = access;
        Expr::new(ExprKind::Global(id), ty, name.span)
    }

    /// The name and access of an expression that is a variable.
    pub fn variable(&self, expr: &Expr) -> Option<(&str, &Access)> {
        match expr.kind {
            ExprKind::Global(id) => Some((&self.module[id].name, &self.scopes.global_access[id.0 as usize])),
            ExprKind::Local(id) => Some((&self.local(id).name, &self.scopes.local_access[id.0 as usize])),
            _ => None,
        }
    }

    /// The variable that a name stands for.
    pub fn look_up(&mut self, name: Token) -> Expr {
        match self.binding(name.symbol) {
            Some(&Binding::Local(id)) => Expr::new(ExprKind::Local(id), self.local(id).ty.clone(), name.span),
            Some(&Binding::Global(id)) => {
                Expr::new(ExprKind::Global(id), self.module[id].ty.clone(), name.span)
            }
            _ => D::built_in_variable(self, name).unwrap_or_else(|| self.unknown_name(name, "variable")),
        }
    }

    /// `kind` is what was wanted: a variable, a function or a type.
    pub fn unknown_name(&mut self, name: Token, kind: &str) -> Expr {
        let diagnostic = self.unknown_name_fault(name, kind);
        self.report(name.span, diagnostic)
    }

    pub(super) fn unknown_name_fault(&self, name: Token, kind: &str) -> Diagnostic {
        let text = self.text(name);
        let declared = self.scopes.bindings.keys().map(|&symbol| &self.symbols[symbol]);
        let functions = self.module.functions.iter().map(|function| &*function.name);
        let built_in: Vec<&str> = self.dialect.built_in_names();
        let known = declared.chain(functions).chain(built_in).filter(|&known| known != text);
        Diagnostic::error("unknown-name", format!("there is no {kind} named `{text:.60}`"))
            .suggesting(text, known)
    }

    /// The type that a token names, built in or declared.
    pub fn type_of_word(&self, token: Token) -> Option<Type> {
        match self.binding(token.symbol) {
            Some(Binding::Type(ty)) => Some(ty.clone()),
            Some(&Binding::Global(id)) if D::STRUCTS_SHARE_NAMES => {
                let namesake = self.module.structs.iter().find(|other| other.name == self.module[id].name);
                namesake.cloned().map(Type::Struct)
            }
            Some(_) => None,
            None => self.dialect.built_in_type(self.text(token)),
        }
    }
}
