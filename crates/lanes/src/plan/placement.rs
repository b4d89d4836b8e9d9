//! Chooses a region for each floating node: out of every loop that it does not depend on, and otherwise
//! as deep in guards as its uses allow.

use crate::graph::{Graph, Id, Op, Rate};

/// The nodes of each region, in order. Those that are not needed, or are not of this rate, are left out.
pub(super) fn place(graph: &Graph, rate: Rate, roots: &[Id]) -> Vec<Vec<Id>> {
    let needed = needed(graph, rate, roots);
    let mut contents = vec![Vec::new(); graph.regions.len()];
    let mut around_uses: Vec<Option<u32>> = vec![None; graph.nodes.len()];
    for (index, node) in graph.nodes.iter().enumerate().rev().filter(|&(index, _)| needed[index]) {
        let region =
            node.pinned.unwrap_or_else(|| hoisted(graph, around_uses[index].unwrap_or(0), node.loops));
        contents[region as usize].push(Id(index as u32));
        for operand in node.operands() {
            let around = &mut around_uses[operand.index()];
            *around = Some(around.map_or(region, |other| enclosing_both(graph, region, other)));
        }
    }
    contents.iter_mut().for_each(|nodes| nodes.reverse());
    contents
}

fn needed(graph: &Graph, rate: Rate, roots: &[Id]) -> Vec<bool> {
    let mut needed = vec![false; graph.nodes.len()];
    let mut pending = roots.to_vec();
    while let Some(id) = pending.pop() {
        let node = &graph[id];
        if node.rate != rate || std::mem::replace(&mut needed[id.index()], true) {
            continue;
        }
        pending.extend(node.operands());
        match node.op {
            Op::Declare => pending.push(graph.variables[&id]),
            Op::Begin(region) => pending.push(graph.regions[region as usize].test),
            _ => {}
        }
        if let Some(region @ 1..) = node.pinned {
            pending.push(graph.regions[region as usize].begin);
        }
    }
    needed
}

fn hoisted(graph: &Graph, mut region: u32, loops: u16) -> u32 {
    while graph.regions[region as usize].loops > loops {
        region = graph.regions[region as usize].parent;
    }
    region
}

fn enclosing_both(graph: &Graph, mut a: u32, mut b: u32) -> u32 {
    while a != b {
        if graph.regions[a as usize].depth < graph.regions[b as usize].depth {
            std::mem::swap(&mut a, &mut b);
        }
        a = graph.regions[a as usize].parent;
    }
    a
}
