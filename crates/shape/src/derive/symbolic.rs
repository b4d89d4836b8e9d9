//! A function as IR whose inputs and uniforms stand for names.

use std::f32::consts::{PI, TAU};

use rustc_hash::FxHashMap;
use shadeloom_ir::{Builder, Detail, Op, Program, Rewriter, Value};
use shadeloom_lang::tree::{FunctionId, Global, GlobalId, Module, Scalar, Storage, Type};
use shadeloom_lower::{Invocation, Stage, Usage, ir_types};
use shadeloom_source::Diagnostic;

use super::Language;
use super::names::{self, Names};
use crate::differentiate::{Assignment, Slopes};

/// A parameter or a global. Its scalars are read as consecutive inputs or uniforms, and a sampler's slot
/// is the number that its uniform would have.
pub struct Symbol {
    pub name: String,
    pub ty: Type,
    pub first: u32,
    pub global: Option<GlobalId>,
}

impl Symbol {
    /// Whether there are derivatives with respect to it.
    pub fn is_varied(&self) -> bool {
        matches!(self.ty, Type::Scalar(Scalar::Float) | Type::Vector(Scalar::Float, _))
    }

    pub fn slots(&self) -> std::ops::Range<u32> {
        self.first..self.first + self.ty.scalar_count() as u32
    }
}

pub struct Symbolic {
    /// Outputs the result, then its slope along each float of each varied parameter.
    pub program: Program,
    pub function_name: String,
    pub parameters: Vec<Symbol>,
    pub globals: Vec<Symbol>,
    /// What the user called a value.
    pub wishes: FxHashMap<Value, String>,
    /// Holds every name above, and all that the shader declares.
    pub names: Names,
}

/// Gives parameters and globals their names and slots, from one run of numbers.
struct Symbols {
    names: Names,
    next_slot: u32,
}

impl Symbols {
    fn add(&mut self, name: String, ty: &Type, global: Option<GlobalId>) -> Symbol {
        let symbol = Symbol { name, ty: ty.clone(), first: self.next_slot, global };
        self.next_slot = symbol.slots().end;
        symbol
    }
}

fn read(b: &Builder, symbol: &Symbol) -> Vec<Value> {
    let is_sampler = |ty: &Type| matches!(ty, Type::Sampler(_));
    let holds_samplers =
        is_sampler(&symbol.ty) || matches!(&symbol.ty, Type::Array(element, _) if is_sampler(element));
    let scalar = |(ty, slot)| match symbol.global {
        _ if holds_samplers => b.int(slot as i32),
        Some(_) => b.uniform(slot, ty),
        None => b.input(slot, ty),
    };
    ir_types(&symbol.ty).into_iter().zip(symbol.slots()).map(scalar).collect()
}

/// Other constants become literals.
fn keeps_its_name(module: &Module, id: GlobalId) -> bool {
    match module[id].storage {
        // What another function has left in it is an input of this one.
        Storage::Private => {
            let mut functions = (0..module.functions.len() as u32).map(FunctionId);
            functions.any(|function| Usage::of(module, function).written.contains(&id))
        }
        Storage::Constant => {
            let is_well_known = |words: Vec<u32>| words == [PI.to_bits()] || words == [TAU.to_bits()];
            matches!(module[id].ty, Type::Scalar(Scalar::Float) | Type::Vector(Scalar::Float, _))
                && !shadeloom_lower::default_words(module, id).is_some_and(is_well_known)
        }
        _ => true,
    }
}

impl Symbolic {
    pub fn of(
        module: &Module,
        id: FunctionId,
        language: Language,
        with_slopes: bool,
    ) -> Result<Self, Diagnostic> {
        let function = &module[id];
        let mut symbols = Symbols { names: Names::new(), next_slot: 0 };
        let is_pasted_back = language == Language::Gdshader && module.shader_type.is_some();
        let named =
            (0..module.globals.len() as u32).map(GlobalId).filter(|&global| keeps_its_name(module, global));
        let add_global = |global: GlobalId| {
            let Global { name, ty, .. } = &module[global];
            let name = if is_pasted_back { name.to_string() } else { symbols.names.fresh(name) };
            symbols.add(name, ty, Some(global))
        };
        let globals: Vec<_> = named.map(add_global).collect();
        let function_name = symbols.names.fresh(&function.name);
        let declared = module
            .globals
            .iter()
            .map(|global| &global.name)
            .chain(module.functions.iter().map(|function| &function.name));
        declared
            .chain(module.structs.iter().map(|definition| &definition.name))
            .for_each(|name| symbols.names.reserve(name));
        let add_parameter = |local: &shadeloom_lang::tree::Local| {
            let name = if is_pasted_back { local.name.to_string() } else { symbols.names.fresh(&local.name) };
            symbols.names.reserve(&name);
            symbols.add(name, &local.ty, None)
        };
        let parameters: Vec<_> =
            function.locals[..function.parameters.len()].iter().map(add_parameter).collect();

        let traced = lower(module, id, &globals, &parameters)?;
        let varied: Vec<_> =
            parameters.iter().filter(|parameter| with_slopes && parameter.is_varied()).collect();
        let (program, wishes) = differentiate(&traced, &varied);
        let mut symbolic = Self { program, function_name, parameters, globals, wishes, names: symbols.names };
        for parameter in &symbolic.parameters {
            for name in names::of_scalars(&parameter.name, &parameter.ty).iter().chain([&parameter.name]) {
                symbolic.names.reserve(&format!("d_{name}"));
            }
        }
        Ok(symbolic)
    }

    /// The name of the derivative with respect to `label`.
    pub fn derivative_name(&self, label: &str) -> String {
        let mut name = format!("d_{}", label.trim_start_matches('_'));
        while self.globals.iter().chain(&self.parameters).any(|symbol| symbol.name == name) {
            name.insert(0, 'd');
        }
        name
    }

    pub fn used_globals(&self) -> impl Iterator<Item = &Symbol> {
        let slots = self.program.values.iter().filter_map(|definition| match &definition.op {
            Op::Uniform(slot)
            | Op::TextureSize { slot, .. }
            | Op::Load(shadeloom_ir::Memory::Uniforms { first: slot, .. }, _) => Some(*slot),
            Op::Sample(sample) => Some(sample.slot),
            _ => None,
        });
        let slots: Vec<_> = slots.collect();
        self.globals.iter().filter(move |symbol| slots.iter().any(|slot| symbol.slots().contains(slot)))
    }
}

fn lower(
    module: &Module,
    id: FunctionId,
    globals: &[Symbol],
    parameters: &[Symbol],
) -> Result<Program, Diagnostic> {
    let b = Builder::new(Detail { traces: true, marks: false });
    let symbol_of = |global: &Global| {
        globals.iter().find(|symbol| symbol.global.is_some_and(|id| std::ptr::eq(&module[id], global)))
    };
    let mut invocation = Invocation::new(module, &b, Stage::Fragment, &mut |global| {
        Ok(symbol_of(global).map(|symbol| read(&b, symbol)))
    })?;
    for global in
        module.globals.iter().filter(|global| matches!(global.storage, Storage::Constant | Storage::Private))
    {
        symbol_of(global).inspect(|symbol| invocation.set(&global.name, &read(&b, symbol)));
    }
    let result = invocation
        .call(id, &mut parameters.iter().map(|parameter| read(&b, parameter)).collect::<Vec<_>>())?;
    drop(invocation);
    Ok(b.finish(&result))
}

fn differentiate(traced: &Program, varied: &[&Symbol]) -> (Program, FxHashMap<Value, String>) {
    let b = Builder::default();
    let slots: Vec<_> = varied.iter().flat_map(|parameter| parameter.slots()).collect();
    let seed = |(value, definition): (Value, &shadeloom_ir::Definition)| {
        let own = slots.iter().position(|&slot| definition.op == Op::Input(slot))?;
        Some((value, (0..slots.len()).map(|direction| b.float(f32::from(direction == own))).collect()))
    };
    let mut slopes = Slopes::new(traced, slots.len(), traced.definitions().filter_map(seed).collect(), &[]);
    let mut rewriter = Rewriter::new(traced, &b);
    let mut outputs = rewriter.copy_with(&mut slopes);
    for direction in 0..slots.len() {
        let slope = |&output: &Value| match traced[output].ty {
            shadeloom_ir::Type::Float => slopes.of(&rewriter, output, direction),
            ty => b.bits(ty, 0),
        };
        outputs.extend(traced.outputs.iter().map(slope));
    }
    let (program, find) = b.finish_and_track(&outputs);

    let labels: Vec<_> = match varied {
        [only] if only.slots().len() > 1 => "xyzw".chars().map(String::from).collect(),
        _ => varied.iter().flat_map(|parameter| names::of_scalars(&parameter.name, &parameter.ty)).collect(),
    };
    let mut wishes = FxHashMap::default();
    for Assignment { trace, slopes } in
        slopes.assignments.iter().filter(|assignment| &*assignment.trace.name != "return")
    {
        for ((name, &value), slopes) in
            names::of_components(&trace.name.replace("return.", "result."), trace.values.len())
                .into_iter()
                .zip(&trace.values)
                .zip(slopes)
        {
            let named_slopes =
                slopes.iter().zip(&labels).map(|(&slope, label)| (slope, format!("{name}_d{label}")));
            for (value, wish) in [(value, name.clone())].into_iter().chain(named_slopes) {
                find(value).inspect(|&value| _ = wishes.entry(value).or_insert(wish));
            }
        }
    }
    (program, wishes)
}
