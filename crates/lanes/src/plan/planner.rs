//! Cuts a graph into the plans for each rate.

use rustc_hash::FxHashMap;

use super::{NEVER, Plan, Span, Step, liveness, placement};
use crate::graph::{Graph, Id, Kind, Op, Rate};
use crate::prologue::Prologue;

/// Values that one plan leaves for another, numbered as they are asked for.
#[derive(Default)]
struct Handover {
    nodes: Vec<Id>,
    numbers: FxHashMap<Id, u32>,
}

impl Handover {
    fn number(&mut self, id: Id) -> u32 {
        *self.numbers.entry(id).or_insert_with(|| {
            self.nodes.push(id);
            self.nodes.len() as u32 - 1
        })
    }
}

/// Ask for the body first, then any tables, and the prologue last: each tells the next what it needs.
pub(crate) struct Planner<'g> {
    graph: &'g Graph,
    pool: Handover,
    columns: Handover,
    rows: Handover,
}

impl<'g> Planner<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self { graph, pool: Handover::default(), columns: Handover::default(), rows: Handover::default() }
    }

    /// The work for each lane. Column values are its inputs, and row values its shared words.
    pub fn body(&mut self) -> Plan {
        let is_effect = |id: &Id| matches!(self.graph[*id].op, Op::Output(_) | Op::ArrayStore(_));
        let effects: Vec<_> = (0..self.graph.next_id().0).map(Id).filter(is_effect).collect();
        Writer::new(self, Rate::BODY, &effects).finish()
    }

    /// How many column and row values the body reads.
    pub fn table_values(&self) -> usize {
        self.columns.nodes.len() + self.rows.nodes.len()
    }

    /// The work for each column or row. Its one input is that coordinate.
    pub fn table(&mut self, rate: Rate) -> Plan {
        let wanted = if rate == Rate::COLUMN { &self.columns } else { &self.rows }.nodes.clone();
        let mut writer = Writer::new(self, rate, &wanted);
        for (&id, number) in wanted.iter().zip(0..) {
            let value = writer.value(id);
            writer.push(Op::Output(number), [value, 0, 0], Kind::default());
        }
        writer.finish()
    }

    pub fn prologue(self) -> Prologue {
        let nodes = placement::place(self.graph, Rate::DRAW, &self.pool.nodes).swap_remove(0);
        let place = |id: Id| nodes.binary_search(&id).unwrap_or(0);
        Prologue {
            steps: nodes.iter().map(|&id| (self.graph[id].op, self.graph[id].args.map(place))).collect(),
            pool: self.pool.nodes.iter().map(|&id| place(id)).collect(),
            sources: self.graph.sources.clone(),
        }
    }
}

struct Writer<'p, 'g> {
    planner: &'p mut Planner<'g>,
    graph: &'g Graph,
    rate: Rate,
    plan: Plan,
    /// The step that stands for each node.
    values: Vec<Option<u32>>,
    arrays: Handover,
}

impl<'p, 'g> Writer<'p, 'g> {
    fn new(planner: &'p mut Planner<'g>, rate: Rate, roots: &[Id]) -> Self {
        let graph = planner.graph;
        let contents = placement::place(graph, rate, roots);
        let values = vec![None; graph.nodes.len()];
        let mut writer =
            Self { planner, graph, rate, plan: Plan::default(), values, arrays: Handover::default() };
        // Leaves take no work to make, and coming first they are seen everywhere.
        for &id in contents.iter().flatten() {
            if graph[id].op.arity() == 0 && graph[id].op.has_result() {
                writer.leaf(id);
            }
            graph[id]
                .operands()
                .iter()
                .filter(|&&operand| graph[operand].rate != rate)
                .for_each(|&id| writer.leaf(id));
        }
        writer.region(&contents, 0);
        writer
    }

    fn finish(mut self) -> Plan {
        self.plan.arrays = self.arrays.nodes.iter().map(|array| self.graph.arrays[array.index()]).collect();
        liveness::annotate(&mut self.plan);
        self.plan
    }

    fn push(&mut self, op: Op, args: [u32; 3], kind: Kind) -> u32 {
        // The lanes of a table are different rows, though the body sees one row at a time.
        let kind = Kind { varies: kind.varies || self.rate == Rate::ROW, ..kind };
        self.plan.steps.push(Step {
            op,
            args,
            kind,
            constant: None,
            next_uses: [NEVER; 3],
            first_use: NEVER,
        });
        self.plan.steps.len() as u32 - 1
    }

    fn value(&self, id: Id) -> u32 {
        self.values[id.index()].expect("operands come first")
    }

    fn leaf(&mut self, id: Id) {
        if self.values[id.index()].is_some() {
            return;
        }
        let node = &self.graph[id];
        let op = match (node.op, node.rate) {
            (Op::Input(_), Rate::ROW) if self.rate == Rate::ROW => Op::Input(0),
            (op, rate) if rate == self.rate || op == Op::Undefined => op,
            (_, Rate::COLUMN) => Op::Input(self.planner.columns.number(id)),
            (_, Rate::ROW) => Op::Shared(self.planner.rows.number(id)),
            _ => Op::Pool(self.planner.pool.number(id)),
        };
        let value = self.push(op, [0; 3], node.kind);
        self.plan.steps[value as usize].constant = self.graph.constant(id);
        self.values[id.index()] = Some(value);
    }

    fn region(&mut self, contents: &[Vec<Id>], region: u32) {
        for &id in &contents[region as usize] {
            let node = &self.graph[id];
            let op = match node.op {
                Op::Begin(inner) => {
                    self.span(contents, inner);
                    continue;
                }
                Op::Read => {
                    self.values[id.index()] = Some(self.value(node.args[0]));
                    continue;
                }
                op if op.arity() == 0 => continue,
                Op::ArrayLoad(array) => Op::ArrayLoad(self.arrays.number(Id(array))),
                Op::ArrayStore(array) => Op::ArrayStore(self.arrays.number(Id(array))),
                op => op,
            };
            let args =
                std::array::from_fn(|place| node.operands().get(place).map_or(0, |&id| self.value(id)));
            self.values[id.index()] = Some(self.push(op, args, node.kind));
        }
    }

    fn span(&mut self, contents: &[Vec<Id>], region: u32) {
        let number = self.plan.spans.len();
        let assignments =
            contents[region as usize].iter().map(|&id| &self.graph[id]).filter(|node| node.op == Op::Assign);
        let variables = assignments.map(|node| self.value(node.args[0])).collect();
        let begin = self.push(Op::Begin(number as u32), [0; 3], Kind::default());
        let site = self.graph.regions[region as usize].site;
        self.plan.spans.push(Span { begin, site, variables, ..Span::default() });
        self.region(contents, region);
        self.plan.spans[number].end = self.push(Op::End(number as u32), [0; 3], Kind::default());
    }
}
