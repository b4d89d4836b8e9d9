//! A guess at where a program spends its time, for choosing which pixels run together.

use shadeloom_ir::{Memory, Op, Program, Statement};

use super::flow::Flow;

/// What every loop is taken to run for.
const TURNS: f32 = 16.0;

#[derive(Default)]
pub(crate) struct Workload {
    /// Operations in loops that can end at different turns for different invocations.
    pub uneven: f32,
    /// Loads of texels outside those loops.
    pub texels: f32,
}

impl Workload {
    pub fn of(program: &Program) -> Self {
        let (mut workload, mut has_loop) = (Self::default(), false);
        program.walk(|statement| has_loop |= matches!(statement, Statement::Loop { .. }));
        if has_loop {
            workload.add(program, &Flow::of(program, |_| true), &program.body, 1.0, false);
        }
        workload
    }

    fn add(&mut self, program: &Program, flow: &Flow, block: &[Statement], runs: f32, is_uneven: bool) {
        for statement in block {
            match statement {
                Statement::If { then, otherwise, .. } => {
                    self.add(program, flow, then, runs, is_uneven);
                    self.add(program, flow, otherwise, runs, is_uneven);
                }
                Statement::Loop { body, .. } => {
                    let varies = |exit: &_| matches!(*exit, Statement::Exit { condition, .. } if flow.varies(condition));
                    self.add(program, flow, body, runs * TURNS, is_uneven || body.iter().any(varies));
                }
                _ if is_uneven => self.uneven += runs,
                &Statement::Let(value)
                    if flow.varies(value) && matches!(program[value].op, Op::Load(Memory::Buffer(_), _)) =>
                {
                    self.texels += runs;
                }
                _ => {}
            }
        }
    }
}
