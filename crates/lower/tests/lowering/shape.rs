//! The IR is as small as the source allows, and source that would make it huge is refused.

use shadeloom_ir::{BinaryOp, Op, Program, Statement};

use super::{program, run};

fn count(program: &Program, is_counted: fn(&Statement) -> bool) -> usize {
    let mut count = 0;
    program.walk(|statement| count += usize::from(is_counted(statement)));
    count
}

#[test]
fn a_marching_loop_is_plain_exits_and_a_counter() {
    let program = program(
        "float f(int x) {
            vec3 p = vec3(x, 1, 2);
            for (int i = 0; i < 90; i++) {
                float d = sin(p.x) + p.y;
                if (d < 0.01 || p.x > 20.0) break;
                if (d > 5.0) return d;
                p.x += d;
            }
            return p.x;
        }",
    )
    .unwrap();
    assert_eq!(count(&program, |statement| matches!(statement, Statement::If { .. })), 0, "{program}");
    assert_eq!(count(&program, |statement| matches!(statement, Statement::Exit { .. })), 3, "{program}");
    let Some(Statement::Loop { carried, .. }) =
        program.body.iter().find(|found| matches!(found, Statement::Loop { .. }))
    else {
        panic!("{program}")
    };
    // `p.x`, `i`, whether it returned, and what.
    assert_eq!(carried.len(), 4, "{program}");
    assert!(carried.iter().any(
        |one| matches!(program[one.next].op, Op::Binary(BinaryOp::IntAdd, from, _) if from == one.current)
    ));
}

#[test]
fn only_short_loops_are_unrolled() {
    let loops = |turns: u32| {
        let text = format!(
            "float f(int x) {{ float v = float(x); for (int i = 0; i < {turns}; i++) v = sin(v); return v; }}"
        );
        count(&program(&text).unwrap(), |statement| matches!(statement, Statement::Loop { .. }))
    };
    assert_eq!([0, 8, 500].map(loops), [0, 0, 1]);
}

#[test]
fn many_early_returns_do_not_nest_without_end() {
    let returns: String = (0..3000)
        .map(|case| format!("int v{case} = x - {case}; if (v{case} == 0) return {case} + v0;\n"))
        .collect();
    assert_eq!(run(&format!("int f(int x) {{ {returns} return -1; }}"), 2900), [5800]);
}

#[test]
fn runaway_inlining_is_refused_by_name() {
    let tree: String = (1..=40)
        .map(|level| format!("int g{level}(int x) {{ return g{0}(x) + g{0}(x + 1); }}\n", level - 1))
        .collect();
    let refusal =
        program(&format!("int g0(int x) {{ return x; }}\n{tree} int f(int x) {{ return g40(x); }}"))
            .unwrap_err();
    assert!(refusal.message().contains("once its calls are inlined"), "{refusal}");
}
