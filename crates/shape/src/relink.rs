//! Making new programs out of parts of a draw's own.

use shadeloom_frame::{Draw, FragmentInput, Pipeline, PipelineBuilder};
use shadeloom_ir::{Builder, Op, Program, Rewriter, Rule, Statement, Value};

/// Keeps pixels that the shader would drop.
pub struct NoDiscards;

impl Rule for NoDiscards {
    fn statement(&mut self, _: &mut Rewriter<'_>, statement: &Statement) -> bool {
        matches!(statement, Statement::Discard(_))
    }
}

/// The part of `program` that computes `values`.
pub fn slice(program: &Program, values: &[Value]) -> Program {
    let builder = Builder::default();
    let mut rewriter = Rewriter::new(program, &builder);
    rewriter.copy_with(&mut NoDiscards);
    let outputs = rewriter.get_all(values);
    builder.finish(&outputs)
}

/// The part of a draw's vertex program that computes a mark.
pub fn vertex_mark(draw: &Draw, name: &str) -> Option<Program> {
    let program = draw.pipeline.vertex.as_ref()?;
    Some(slice(program, program.mark(name)?))
}

/// Copies the vertex program into `stages` and connects its varyings. Returns the clip position, and the
/// rewriter that will copy the fragment program.
pub fn relink<'a>(pipeline: &'a Pipeline, stages: &'a PipelineBuilder) -> ([Value; 4], Rewriter<'a>) {
    let vertex = pipeline.vertex.as_ref().expect("a surface has a vertex program");
    let outputs = Rewriter::new(vertex, &stages.vertex).copy();
    let (clip, varyings) = outputs.split_first_chunk().expect("a vertex program gives a position");
    let mut fragment = Rewriter::new(&pipeline.fragment, &stages.fragment);
    for (value, definition) in pipeline.fragment.definitions() {
        if let Op::Input(slot) = definition.op
            && let FragmentInput::Varying(number) = FragmentInput::from_slot(slot)
        {
            let number = number as usize;
            fragment.replace(value, stages.carry(&varyings[number..=number], pipeline.varyings[number])[0]);
        }
    }
    (*clip, fragment)
}
