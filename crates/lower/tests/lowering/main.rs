//! GLSL is lowered and then run by the scalar evaluator.

mod control_flow;
mod shape;
mod values;

use shadeloom_ir::{Builder, Detail, Program, Type, Value, evaluate_one};
use shadeloom_lang::glsl::prelude;
use shadeloom_lower::{Invocation, Stage};
use shadeloom_source::Diagnostic;

/// The program of the function `f`, which takes one int.
fn lower(text: &str, detail: Detail, argument: impl Fn(&Builder) -> Value) -> Result<Program, Diagnostic> {
    let (module, b) = (prelude("test", text), Builder::new(detail));
    let function = module.function_named("f").unwrap();
    let result = Invocation::new(&module, &b, Stage::Fragment, &mut |_| Ok(None))?
        .call(function, &mut [vec![argument(&b)]])?;
    Ok(b.finish(&result))
}

fn program(text: &str) -> Result<Program, Diagnostic> {
    lower(text, Detail::default(), |b| b.input(0, Type::Int))
}

/// What `f(x)` gives, which must not depend on whether `x` is known early or on whether traces are kept.
#[track_caller]
fn run(text: &str, x: i32) -> Vec<u32> {
    let traced = Detail { traces: true, marks: false };
    let programs = [
        program(text),
        lower(text, Detail::default(), |b| b.int(x)),
        lower(text, traced, |b| b.input(0, Type::Int)),
    ];
    let [plain, known, traced] =
        programs.map(|program| evaluate_one(&program.unwrap(), &[x as u32], &[]).unwrap());
    assert_eq!((&plain, &plain), (&known, &traced), "f({x}) of\n{text}");
    plain
}
