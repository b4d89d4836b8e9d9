//! Random nests of loops, switches and jumps, against a direct interpreter.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

#[derive(Clone, Debug)]
enum Code {
    /// Mixes one variable into another.
    Stir(usize, usize),
    /// On a bit of a variable.
    If(usize, u32, Vec<Code>, Vec<Code>),
    For(u32, Vec<Code>),
    Do(u32, Vec<Code>),
    /// On two bits of a variable. The second case is the default.
    Switch(usize, [Vec<Code>; 3]),
    /// A function that has the variables as `inout` parameters.
    Call(Vec<Code>),
    Jump(Jump),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Jump {
    Break,
    Continue,
    Return,
}

const VARIABLES: [&str; 3] = ["v.x", "v.y", "shared"];

fn code() -> impl Strategy<Value = Vec<Code>> {
    let variable = || 0..VARIABLES.len();
    let leaf = prop_oneof![
        4 => (variable(), variable()).prop_map(|(to, from)| Code::Stir(to, from)),
        2 => prop::sample::select(&[Jump::Break, Jump::Continue, Jump::Return][..]).prop_map(Code::Jump),
    ];
    let nested = leaf.prop_recursive(5, 60, 3, move |inner| {
        let block = || vec(inner.clone(), 0..4);
        prop_oneof![
            5 => (variable(), 0..4u32, block(), block()).prop_map(|(on, bit, then, other)| Code::If(on, bit, then, other)),
            3 => (0..4u32, block()).prop_map(|(turns, body)| Code::For(turns, body)),
            1 => (0..4u32, block()).prop_map(|(turns, body)| Code::Do(turns, body)),
            1 => (variable(), [block(), block(), block()]).prop_map(|(on, cases)| Code::Switch(on, cases)),
            1 => block().prop_map(Code::Call),
        ]
    });
    vec(nested, 1..5)
}

/// A jump with nowhere to go is left out, both here and when running.
fn write(block: &[Code], allowed: &[Jump], functions: &mut Vec<String>) -> String {
    let in_loop = [Jump::Break, Jump::Continue, Jump::Return];
    let one = |code: &Code| match code {
        &Code::Stir(to, from) => format!("{0} = {0} * 5 + ({1} >> 1) + 1;", VARIABLES[to], VARIABLES[from]),
        Code::If(on, bit, then, other) => {
            let [then, other] = [then, other].map(|block| write(block, allowed, functions));
            format!("if (({} >> {bit} & 1) == 1) {{ {then} }} else {{ {other} }}", VARIABLES[*on])
        }
        Code::For(turns, body) => {
            format!("for (int i = 0; i < {turns}; i++) {{ v.x += i; {} }}", write(body, &in_loop, functions))
        }
        Code::Do(turns, body) => format!(
            "{{ int i = 0; do {{ v.x += i; {} }} while (++i < {turns}); }}",
            write(body, &in_loop, functions)
        ),
        Code::Switch(on, cases) => {
            let [first, second, third] =
                cases.each_ref().map(|case| write(case, &[allowed, &[Jump::Break]].concat(), functions));
            format!("switch ({} & 3) {{ case 0: {first} default: {second} case 2: {third} }}", VARIABLES[*on])
        }
        Code::Call(body) => {
            let body = write(body, &[Jump::Return], functions);
            functions.push(format!("int g{}(inout ivec2 v) {{ {body} return 7; }}", functions.len()));
            format!("shared ^= g{}(v);", functions.len() - 1)
        }
        Code::Jump(jump) if !allowed.contains(jump) => String::new(),
        Code::Jump(Jump::Return) => "return v.y;".into(),
        Code::Jump(jump) => format!("{jump:?};").to_lowercase(),
    };
    block.iter().map(one).collect::<Vec<_>>().join("\n")
}

/// Fails with the jump that leaves the block.
fn interpret(block: &[Code], allowed: &[Jump], state: &mut [i32; 3]) -> Result<(), Jump> {
    let landing = |outcome: Result<(), Jump>, here| {
        outcome.or_else(|jump| if jump == here { Ok(()) } else { Err(jump) })
    };
    let repeat = |turns: u32, body: &[Code], state: &mut [i32; 3]| {
        let turn = |number: u32| {
            state[0] = state[0].wrapping_add(number as i32);
            landing(interpret(body, &[Jump::Break, Jump::Continue, Jump::Return], state), Jump::Continue)
        };
        landing((0..turns).try_for_each(turn), Jump::Break)
    };
    for code in block {
        match code {
            &Code::Stir(to, from) => {
                state[to] = state[to].wrapping_mul(5).wrapping_add((state[from] >> 1) + 1)
            }
            Code::If(on, bit, then, other) => {
                interpret(if state[*on] >> bit & 1 == 1 { then } else { other }, allowed, state)?
            }
            Code::For(turns, body) => repeat(*turns, body, state)?,
            Code::Do(turns, body) => repeat(1.max(*turns), body, state)?,
            Code::Switch(on, cases) => {
                let (first, allowed) =
                    ([0, 1, 2, 1][(state[*on] & 3) as usize], [allowed, &[Jump::Break]].concat());
                landing(
                    cases[first..].iter().try_for_each(|case| interpret(case, &allowed, state)),
                    Jump::Break,
                )?;
            }
            Code::Call(body) => {
                let result = interpret(body, &[Jump::Return], state).map_or(state[1], |()| 7);
                state[2] ^= result;
            }
            Code::Jump(jump) if allowed.contains(jump) => return Err(*jump),
            Code::Jump(_) => {}
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn jumps_land_where_the_source_says(body in code(), x in 0..4096) {
        let (call, mut functions) = ([Code::Call(body)], Vec::new());
        let statement = write(&call, &[], &mut functions);
        let text = format!(
            "int shared = 3;\n{}\nivec3 f(int x) {{ ivec2 v = ivec2(x, x >> 5); {statement} return ivec3(v, shared); }}",
            functions.join("\n")
        );
        let mut state = [x, x >> 5, 3];
        interpret(&call, &[], &mut state).unwrap();
        prop_assert_eq!(super::run(&text, x), state.map(|value| value as u32), "{}", text);
    }
}
