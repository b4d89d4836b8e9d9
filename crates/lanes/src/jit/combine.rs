//! Joins steps that AVX-512 does in one instruction.

use shadeloom_ir::BinaryOp::{And, IntEqual, Or, Xor};

use crate::graph::Op;
use crate::plan::{Plan, Step};

/// The truth tables of three operands.
const OPERAND_TABLES: [u8; 3] = [0xf0, 0xcc, 0xaa];

pub(super) fn combine(plan: &mut Plan) {
    let mut uses = vec![0_u32; plan.steps.len()];
    plan.steps.iter().flat_map(Step::operands).for_each(|&operand| uses[operand as usize] += 1);
    let (mut is_kept, mut stretch_start) = (vec![true; plan.steps.len()], 0);
    for place in 0..plan.steps.len() {
        let step = plan.steps[place];
        if !step.op.is_arithmetic() {
            // Past here, a variable that the inner step reads may hold something else.
            if !matches!(step.op, Op::Load(_)) {
                stretch_start = place;
            }
            continue;
        }
        let with_inner = |side: usize| {
            let inner = *step.operands().get(side)? as usize;
            let is_private = inner > stretch_start && uses[inner] == 1 && plan.steps[inner].kind.varies;
            Some((inner, joined(plan, &step, side).filter(|_| is_private)?))
        };
        if let Some((inner, (op, args))) = with_inner(0).or_else(|| with_inner(1)) {
            plan.steps[place] = Step { op, args, ..step };
            is_kept[inner] = false;
        }
    }
    let kept: Vec<_> = (0..plan.steps.len() as u32).filter(|&place| is_kept[place as usize]).collect();
    plan.reorder(&kept);
}

/// One step for `outer` and the step that is its operand on this side.
fn joined(plan: &Plan, outer: &Step, side: usize) -> Option<(Op, [u32; 3])> {
    let (inner, other) = (&plan.steps[outer.args[side] as usize], outer.args[1 - side]);
    if inner.kind.is_mask {
        return None;
    }
    if (outer.op, inner.op) == (Op::Compare(IntEqual), Op::Binary(And)) {
        return (plan.steps[other as usize].constant == Some(0)).then_some((Op::NoCommonBits, inner.args));
    }
    let [a, b, c] = OPERAND_TABLES;
    let first = logic(inner.op, [a, b])?;
    let table = logic(outer.op, if side == 0 { [first, c] } else { [c, first] })?;
    Some((Op::Logic(table), [inner.args[0], inner.args[1], other]))
}

fn logic(op: Op, [a, b]: [u8; 2]) -> Option<u8> {
    matches!(op, Op::Binary(And | Or | Xor) | Op::AndNot).then(|| op.apply([a.into(), b.into(), 0]) as u8)
}

/// The table that gives the same results when the operands come in this order.
pub(super) fn reordered(table: u8, order: [usize; 3]) -> u8 {
    let entry =
        |row: usize| (0..3).map(|place| (row >> (2 - place) & 1) << (2 - order[place])).sum::<usize>();
    (0..8).map(|row| (table >> entry(row) & 1) << row).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Most machines that run the tests cannot run the instruction.
    #[test]
    fn a_table_follows_its_operands_into_any_order() {
        let function = |[a, b, c]: [u8; 3]| (!a & b) ^ (c & a);
        for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            let mut operands = [0; 3];
            order.into_iter().zip(OPERAND_TABLES).for_each(|(operand, table)| operands[operand] = table);
            assert_eq!(reordered(function(OPERAND_TABLES), order), function(operands), "{order:?}");
        }
    }
}
