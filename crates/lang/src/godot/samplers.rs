//! Godot compiles a function once, so each sampler parameter must always be sampled one way.

use rustc_hash::FxHashMap;
use shadeloom_source::Diagnostic;

use super::Godot;
use crate::check::Checker;
use crate::tree::{Expr, ExprKind, FunctionId, Global, Hint, Name, Storage, Type};

#[derive(Clone, PartialEq)]
enum Sampling {
    /// The hints that matter, sorted.
    Uniform(Vec<&'static str>),
    BuiltIn(Name),
}

type Parameter = (FunctionId, usize);

#[derive(Default)]
pub struct Samplers {
    settled: FxHashMap<Parameter, Sampling>,
    passed_on: FxHashMap<Parameter, Vec<Parameter>>,
}

impl Samplers {
    /// Returns whether this agrees with every earlier call.
    fn settle(&mut self, parameter: Parameter, sampling: &Sampling) -> bool {
        let mut reached = vec![parameter];
        while let Some(parameter) = reached.pop() {
            match self.settled.get(&parameter) {
                Some(earlier) if earlier != sampling => return false,
                Some(_) => {}
                None => {
                    self.settled.insert(parameter, sampling.clone());
                    reached.extend(self.passed_on.get(&parameter).into_iter().flatten());
                }
            }
        }
        true
    }
}

fn sampling(global: &Global) -> Sampling {
    let Storage::Uniform(uniform) = &global.storage else { return Sampling::BuiltIn(global.name.clone()) };
    let matters =
        |flag: &str| flag.starts_with("filter_") || flag.starts_with("repeat_") || flag.ends_with("_texture");
    let flag = |hint: &Hint| if let Hint::Flag(flag) = hint { Some(*flag) } else { None };
    let mut flags: Vec<_> = uniform.hints.iter().filter_map(flag).filter(|flag| matters(flag)).collect();
    flags.sort_unstable();
    Sampling::Uniform(flags)
}

impl Checker<Godot> {
    pub(super) fn sampler_fault(
        &mut self,
        id: FunctionId,
        place: usize,
        variable: &Expr,
    ) -> Option<Diagnostic> {
        let message = match (variable.ty.element(), &variable.kind) {
            (Type::Sampler(_), ExprKind::Local(own)) => {
                let own = (self.current_function()?, own.0 as usize);
                self.dialect.samplers.passed_on.entry(own).or_default().push((id, place));
                return None;
            }
            (Type::Sampler(_), &ExprKind::Global(global)) => match sampling(&self.module[global]) {
                Sampling::BuiltIn(name) if &*name == "RADIANCE" => {
                    "`RADIANCE` cannot be passed to a function".into()
                }
                sampling if self.dialect.samplers.settle((id, place), &sampling) => return None,
                _ => format!(
                    "`{}` was called before with a texture that is sampled another way",
                    self.module[id].name
                ),
            },
            _ => return None,
        };
        let help = "a sampler parameter takes one built-in, or uniforms with the same filter, repeat and screen hints";
        Some(Diagnostic::error("sampler-argument", message).with_help(help))
    }
}
