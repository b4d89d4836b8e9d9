//! Joins the loads of a texture filter: two words side by side, or two such pairs a row apart.

use rustc_hash::FxHashMap;
use shadeloom_ir::BinaryOp::{IntAdd, IntMul};

use crate::graph::Op;
use crate::plan::{Plan, Step};

/// A memory, a value, and the constant that is added to that to make an index.
type Address = (u32, u32, u32);

pub(super) fn join(plan: &mut Plan) {
    // The loads that are still alone, and the first load of each pair that is.
    let (mut singles, mut pairs) = (FxHashMap::default(), FxHashMap::<Address, u32>::default());
    let mut has_joined = false;
    for place in 0..plan.steps.len() as u32 {
        let step = plan.steps[place as usize];
        if matches!(step.op, Op::Begin(_) | Op::End(_)) {
            (singles, pairs) = Default::default();
        }
        let Some((source, base, offset)) = address(plan, &step) else { continue };
        let Some(left) = singles.remove(&(source, base, offset.wrapping_sub(1))) else {
            singles.insert((source, base, offset), place);
            continue;
        };
        has_joined = true;
        let above =
            terms(plan, base).into_iter().flat_map(|[a, b]| [(a, b), (b, a)]).find_map(|(upper, stride)| {
                let key = (source, upper, offset);
                pairs
                    .get(&key)
                    .filter(|&&leader| leader < left && has_varying_row(plan, upper, stride, 3))?;
                Some((pairs.remove(&key)?, stride))
            });
        let mut follow = |companion: u32, leader: u32, number: u8| {
            let step = &mut plan.steps[companion as usize];
            (step.op, step.args) = (Op::Companion(number), [leader, 0, 0]);
        };
        if let Some((leader, stride)) = above {
            follow(left, leader, 2);
            follow(place, leader, 3);
            let leader = &mut plan.steps[leader as usize];
            (leader.op, leader.args[1]) = (Op::LoadSquare(source), stride);
        } else {
            follow(place, left, 1);
            plan.steps[left as usize].op = Op::LoadPair(source);
            pairs.insert((source, base, offset), left);
        }
    }
    if has_joined {
        drop_unused_sums(plan);
    }
}

fn address(plan: &Plan, load: &Step) -> Option<Address> {
    let (Op::Load(source), true) = (load.op, load.kind.varies) else { return None };
    let with_constant = |[base, term]: [u32; 2]| Some((source, base, plan.steps[term as usize].constant?));
    terms(plan, load.args[0]).and_then(with_constant).or(Some((source, load.args[0], 0)))
}

fn terms(plan: &Plan, sum: u32) -> Option<[u32; 2]> {
    let step = &plan.steps[sum as usize];
    (step.op == Op::Binary(IntAdd)).then_some([step.args[0], step.args[1]])
}

/// Whether one of a sum's last terms is a varying multiple of the stride. Within one row, pairs are faster.
fn has_varying_row(plan: &Plan, sum: u32, stride: u32, depth: usize) -> bool {
    let step = &plan.steps[sum as usize];
    let is_in = |term| depth > 0 && has_varying_row(plan, term, stride, depth - 1);
    match terms(plan, sum) {
        Some(terms) => terms.into_iter().any(is_in),
        None => step.op == Op::Binary(IntMul) && step.kind.varies && step.operands().contains(&stride),
    }
}

fn drop_unused_sums(plan: &mut Plan) {
    let (mut is_used, mut kept) = (vec![false; plan.steps.len()], Vec::new());
    for (place, step) in plan.steps.iter().enumerate().rev() {
        if is_used[place] || step.op != Op::Binary(IntAdd) {
            step.operands().iter().for_each(|&operand| is_used[operand as usize] = true);
            kept.push(place as u32);
        }
    }
    kept.reverse();
    plan.reorder(&kept);
}
