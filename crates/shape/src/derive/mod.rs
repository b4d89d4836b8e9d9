//! Source code for a shader function's value and partial derivatives, with the user's names kept.

mod expression;
mod language;
mod names;
mod printer;
mod symbolic;

use shadeloom_lang::tree::{Direction, Function, FunctionId, Module, Scalar, Storage, Type};
use shadeloom_scene::{Parameter, Setting};
use shadeloom_source::{Diagnostic, Result};

pub use language::Language;
use printer::Printer;
use symbolic::{Symbol, Symbolic};

/// Prints the function of this name, from the first of `modules` that has it. For GDScript, `parameters`
/// give the members their values.
pub fn derive(
    modules: &[&Module],
    name: &str,
    language: Language,
    parameters: &[Parameter],
) -> Result<String> {
    let Some((module, id)) = modules.iter().find_map(|module| Some((*module, module.function_named(name)?)))
    else {
        let known: Vec<_> =
            modules.iter().flat_map(|module| &module.functions).map(|function| &*function.name).collect();
        return Err(Diagnostic::error("unknown-function", format!("there is no function named `{name}`"))
            .suggesting(name, known)
            .into());
    };
    let function = &module[id];
    let refuse = |cause: &str| {
        Diagnostic::error("unsupported", format!("`{name}` cannot be derived: {cause}"))
            .at(module.location(function.span))
    };
    if module.functions.iter().filter(|other| other.name == function.name).count() > 1 {
        return Err(refuse("several functions have this name").into());
    }
    if function.result == Type::Void
        || function.parameters.iter().any(|parameter| parameter.direction != Direction::In)
    {
        return Err(refuse("it must return its result, and have no `out` parameter").into());
    }
    let print = |with_slopes| {
        let symbolic = Symbolic::of(module, id, language, with_slopes)?;
        let text =
            print_function(&symbolic, function, language, with_slopes).map_err(|cause| refuse(&cause))?;
        Ok::<_, Diagnostic>((symbolic, text))
    };
    let (symbolic, derived) = print(true)?;
    let mut parts = vec![declarations(&symbolic, module, id, language, parameters)];
    if language == Language::Gdscript {
        parts.push(print(false)?.1);
    }
    parts.push(derived);
    parts.retain(|part| !part.is_empty());
    Ok(parts.join(if language == Language::Gdscript { "\n\n\n" } else { "\n\n" }))
}

/// The derivatives that a function gives beside its value: a name, a type and the outputs that make it up.
fn derivatives(symbolic: &Symbolic, result: &Type) -> Vec<(String, Type, Vec<usize>)> {
    let width = result.scalar_count();
    let mut firsts = (1..).map(|direction| direction * width);
    let mut found = Vec::new();
    for parameter in symbolic.parameters.iter().filter(|parameter| parameter.is_varied()) {
        let firsts = firsts.by_ref().take(parameter.ty.scalar_count());
        if *result == Type::Scalar(Scalar::Float) {
            found.push((symbolic.derivative_name(&parameter.name), parameter.ty.clone(), firsts.collect()));
        } else {
            let named = |(label, first): (String, usize)| {
                (symbolic.derivative_name(&label), result.clone(), (first..first + width).collect())
            };
            found
                .extend(names::of_scalars(&parameter.name, &parameter.ty).into_iter().zip(firsts).map(named));
        }
    }
    found
}

fn print_function(
    symbolic: &Symbolic,
    function: &Function,
    language: Language,
    with_slopes: bool,
) -> Result<String, String> {
    let (name, result) = (&function.name, &function.result);
    let mut printer = Printer::new(symbolic, language);
    let outputs = printer.body()?;
    let value = language.construct(result, &mut outputs.iter().cloned());
    let derivatives = if with_slopes { derivatives(symbolic, result) } else { Vec::new() };
    let built = derivatives.iter().map(|(name, ty, places)| {
        (name, language.construct(ty, &mut places.iter().map(|&place| outputs[place].clone())))
    });
    let mut parameters: Vec<_> = symbolic
        .parameters
        .iter()
        .map(|parameter| language.declare(&parameter.ty, &parameter.name))
        .collect();
    let listing = derivatives.iter().map(|(name, ..)| &name[..]).collect::<Vec<_>>().join(", ");
    let head = match (language, with_slopes) {
        (Language::Gdshader, _) => {
            built.for_each(|(name, value)| printer.line(format!("{name} = {value};")));
            printer.line(format!("return {value};"));
            parameters.extend(
                derivatives.iter().map(|(name, ty, _)| format!("out {}", language.declare(ty, name))),
            );
            let signature =
                format!("{} {name}_derivatives({})", language.type_name(result), parameters.join(", "));
            return Ok(format!(
                "// Returns {name}(), and sets its partial derivatives: {listing}.\n{signature} {{\n{}}}",
                printer.text
            ));
        }
        (Language::Gdscript, false) => {
            printer.line(format!("return {value}"));
            format!(
                "func {}({}) -> {}:",
                symbolic.function_name,
                parameters.join(", "),
                language.type_name(result)
            )
        }
        (Language::Gdscript, true) => {
            printer.line(format!("return {{\n\t\t\"value\": {value},"));
            built.for_each(|(name, value)| printer.line(format!("\t\"{name}\": {value},")));
            printer.line("}");
            format!(
                "## The value of {name}(), and its partial derivatives: {listing}.\nfunc {name}_derivatives({}) -> Dictionary:",
                parameters.join(", ")
            )
        }
    };
    Ok(format!("{head}\n{}", printer.text.trim_end()))
}

/// What the printed code needs round it. A Godot shader that it is pasted into has all this already.
fn declarations(
    symbolic: &Symbolic,
    module: &Module,
    id: FunctionId,
    language: Language,
    parameters: &[Parameter],
) -> String {
    if language == Language::Gdshader && module.shader_type.is_some() {
        return String::new();
    }
    let mut lines = Vec::new();
    if language == Language::Gdshader {
        let types = symbolic.used_globals().chain(&symbolic.parameters).map(|symbol| &symbol.ty);
        types.chain([&module[id].result]).for_each(|ty| declare_structs(ty, &mut lines));
    }
    for symbol in symbolic.used_globals() {
        let is_constant =
            symbol.global.is_some_and(|global| matches!(module[global].storage, Storage::Constant));
        let declared = language.declare(&symbol.ty, &symbol.name);
        let value =
            || language.construct(&symbol.ty, &mut present_value(symbol, module, parameters).into_iter());
        lines.push(match (language, &symbol.ty) {
            (Language::Gdscript, _) => {
                format!("{} {declared} = {}", if is_constant { "const" } else { "var" }, value())
            }
            _ if is_constant => format!("const {declared} = {};", value()),
            (_, Type::Sampler(_) | Type::Array(..)) => format!("uniform {declared};"),
            _ => format!("uniform {declared} = {};", value()),
        });
    }
    lines.join("\n")
}

fn declare_structs(ty: &Type, lines: &mut Vec<String>) {
    match ty {
        Type::Array(element, _) => declare_structs(element, lines),
        Type::Struct(definition) => {
            definition.fields.iter().for_each(|field| declare_structs(&field.ty, lines));
            let fields: Vec<_> = definition
                .fields
                .iter()
                .map(|field| format!("\t{};\n", Language::Gdshader.declare(&field.ty, &field.name)))
                .collect();
            let text = format!("struct {} {{\n{}}};", definition.name, fields.concat());
            if !lines.contains(&text) {
                lines.push(text);
            }
        }
        _ => {}
    }
}

/// A global's scalars as literals: its material's value, or else its default, or else zero.
fn present_value(symbol: &Symbol, module: &Module, parameters: &[Parameter]) -> Vec<String> {
    let own = symbol
        .global
        .and_then(|global| parameters.iter().find(|parameter| parameter.name == *module[global].name));
    let numbers = match own.map(|parameter| &parameter.value) {
        Some(Setting::Numbers(numbers)) => numbers.clone(),
        Some(&Setting::Color([r, g, b, a]))
            if matches!(module.shader_type.as_deref(), Some("spatial" | "sky")) =>
        {
            [r, g, b].map(shadeloom_frame::srgb::to_linear).into_iter().chain([a]).map(f64::from).collect()
        }
        Some(Setting::Color(color)) => color.map(f64::from).to_vec(),
        _ => Vec::new(),
    };
    let defaults =
        symbol.global.and_then(|global| shadeloom_lower::default_words(module, global)).unwrap_or_default();
    let literal = |(place, ty): (usize, shadeloom_ir::Type)| {
        let given = numbers.get(place).map(|&number| {
            if ty == shadeloom_ir::Type::Float { (number as f32).to_bits() } else { number as i64 as u32 }
        });
        expression::literal(given.or(defaults.get(place).copied()).unwrap_or(0), ty)
    };
    shadeloom_lower::ir_types(&symbol.ty).into_iter().enumerate().map(literal).collect()
}
