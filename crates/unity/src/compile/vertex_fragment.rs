//! Programs with `#pragma vertex` and `#pragma fragment`.

use shadeloom_frame::{Interpolation, marks};
use shadeloom_ir::{Value, Vector};
use shadeloom_lang::tree::{FunctionId, Module};
use shadeloom_lower::Stage;
use shadeloom_source::Diagnostic;

use super::record::floats;
use super::semantics::{Port, Semantic, run_stage};
use super::{Outputs, Result, Stages, function, mark_color};
use crate::eye::{CLIP_ORIGIN, CLIP_TO_WORLD};
use crate::pragmas::Named;
use crate::program::Program;

pub fn run(stages: Stages<'_>, module: &Module, program: &Program) -> Result<Outputs> {
    let entry = |named: &Option<Named>, stage: &str| {
        let missing = || {
            Diagnostic::error(
                "missing-function",
                format!("this program has no `#pragma {stage}` or `#pragma surface`"),
            )
            .at(program.location.clone())
        };
        function(module, named.as_ref().ok_or_else(missing)?)
    };
    let (vertex, fragment) =
        (entry(&program.pragmas.vertex, "vertex")?, entry(&program.pragmas.fragment, "fragment")?);
    let (clip, varyings) = run_vertex(stages, module, vertex)?;

    let builder = &stages.builders.fragment;
    let mut invocation = stages.inputs.invocation(module, builder, Stage::Fragment)?;
    let outputs = run_stage(&mut invocation, module, builder, fragment, |port| {
        port.semantic.fragment_input(stages).unwrap_or_else(|| {
            let interpolation = if port.is_flat { Interpolation::Flat } else { Interpolation::Perspective };
            stages.builders.carry(
                find(&varyings, |semantic| *semantic == port.semantic).unwrap_or_default(),
                interpolation,
            )
        })
    })?;
    let given =
        find(&outputs, |semantic| matches!(semantic.key(), ("SV_TARGET" | "COLOR", 0))).unwrap_or_default();
    let mut color = floats::<4>(builder, given).values();
    if given.len() < 4 {
        color[3] = builder.float(1.0);
    }
    mark_color(builder, marks::ALBEDO, &color);
    builder.mark(marks::ALPHA, &color[3..]);
    let depth = find(&outputs, |semantic| semantic.key().0.trim_start_matches("SV_").starts_with("DEPTH"));
    Ok(Outputs { clip, color, depth: depth.map(|depth| floats::<2>(builder, depth)[0].value) })
}

type Ports = Vec<(Port, Vec<Value>)>;

fn run_vertex(stages: Stages<'_>, module: &Module, id: FunctionId) -> Result<([Value; 4], Ports)> {
    let builder = &stages.builders.vertex;
    let mut invocation = stages.inputs.invocation(module, builder, Stage::Vertex)?;
    let outputs =
        run_stage(&mut invocation, module, builder, id, |port| port.semantic.vertex_input(builder))?;
    // A function that gives nothing at all is valid, and draws nothing.
    let nowhere = outputs.is_empty().then_some(&[][..]);
    let clip = find(&outputs, Semantic::is_position).filter(|clip| clip.len() == 4).or(nowhere).ok_or_else(
        || {
            let message =
                format!("`{}` must give a `float4` with the semantic `SV_POSITION`", module[id].name);
            Diagnostic::error("missing-semantic", message).at(module.location(module[id].span))
        },
    )?;
    let clip = floats::<4>(builder, clip);
    if builder.detail().marks {
        let position =
            stages.inputs.transform(CLIP_TO_WORLD, clip) + stages.inputs.vector(builder, CLIP_ORIGIN);
        stages.mark_vertex(Vector::new(builder, &position.values()));
    }
    Ok((clip.values(), outputs))
}

fn find(ports: &Ports, is_wanted: impl Fn(&Semantic) -> bool) -> Option<&[Value]> {
    ports.iter().find(|(port, _)| is_wanted(&port.semantic)).map(|(_, values)| &values[..])
}
