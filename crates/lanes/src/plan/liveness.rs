//! Works out where each value is next needed, so that engines can reuse its place.

use super::Plan;
use crate::graph::Op;

/// The value is not needed again.
pub(crate) const NEVER: u32 = u32::MAX;
/// The variable is assigned before it is read again.
pub(crate) const OVERWRITTEN: u32 = u32::MAX - 1;

pub(super) fn annotate(plan: &mut Plan) {
    let Plan { steps, spans, .. } = plan;
    // A loop's variables are made anew for each turn, as if inside it.
    let mut made_at: Vec<u32> = (0..steps.len() as u32).collect();
    for span in spans.iter() {
        span.variables.iter().for_each(|&variable| made_at[variable as usize] = span.begin);
    }
    let mut next = vec![NEVER; steps.len()];
    let mut open_loops: Vec<usize> = Vec::new();
    for (place, step) in steps.iter_mut().enumerate().rev() {
        step.first_use = next[place];
        match step.op {
            Op::End(span) => {
                let (number, span) = (span as usize, &mut spans[span as usize]);
                open_loops.extend(span.site.map(|_| number));
                for &variable in &span.variables {
                    if next[variable as usize] == NEVER {
                        span.expiring.push(variable);
                        next[variable as usize] = span.end;
                    }
                }
            }
            Op::Begin(span) => {
                let span = &spans[span as usize];
                open_loops.truncate(open_loops.len() - usize::from(span.site.is_some()));
                for &variable in &span.variables {
                    next[variable as usize] = next[variable as usize].min(span.end);
                }
            }
            Op::Assign => step.first_use = std::mem::replace(&mut next[step.args[0] as usize], OVERWRITTEN),
            _ => {}
        }
        let read = step.read_places();
        for operand in read.clone() {
            let value = step.args[operand];
            let after = &mut next[value as usize];
            if *after >= OVERWRITTEN {
                let outside =
                    open_loops.partition_point(|&open| spans[open].begin <= made_at[value as usize]);
                if let Some(&outermost) = open_loops.get(outside) {
                    if *after == NEVER {
                        spans[outermost].expiring.push(value);
                    }
                    *after = spans[outermost].end;
                }
            }
            step.next_uses[operand] = *after;
        }
        read.for_each(|operand| next[step.args[operand] as usize] = place as u32);
    }
}
