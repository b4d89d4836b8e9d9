//! Forward-mode differentiation: copies a program and computes, beside each float, its slopes.
//!
//! Steps (`floor`, comparisons, ints) have slope zero. A screen-space derivative stays what it is, and its
//! slope is the screen-space derivative of its operand's slope.

mod rules;
mod texture;

use rustc_hash::{FxHashMap, FxHashSet};
use shadeloom_frame::Sampler;
use shadeloom_ir::{
    ArrayId, Block, Carried, Float, Memory, Merge, Op, Program, Rewriter, Rule, Site, Statement, Type, Value,
};

/// The [`Rule`] that differentiates along several directions at once.
pub struct Slopes<'a> {
    directions: usize,
    /// By texture slot.
    samplers: &'a [Sampler],
    varied: Varied,
    /// By the source's values. Those that are missing have slope zero.
    known: FxHashMap<Value, Vec<Value>>,
    texels: FxHashMap<Value, Vec<[Value; 4]>>,
    arrays: FxHashMap<(ArrayId, usize), ArrayId>,
    /// For each open loop, the places of the variables that have slopes.
    loops: Vec<Vec<usize>>,
    /// For each assignment in a source with traces: its name, its values and their slopes.
    pub assignments: Vec<Assignment>,
}

pub struct Assignment {
    pub trace: shadeloom_ir::Trace,
    pub slopes: Vec<Vec<Value>>,
}

impl<'a> Slopes<'a> {
    /// `seeds` gives inputs or uniforms of `source` their slope along each of the directions.
    pub fn new(
        source: &Program,
        directions: usize,
        seeds: FxHashMap<Value, Vec<Value>>,
        samplers: &'a [Sampler],
    ) -> Self {
        Self {
            directions,
            samplers,
            varied: Varied::from_seeds(source, seeds.keys().copied()),
            known: seeds,
            texels: FxHashMap::default(),
            arrays: FxHashMap::default(),
            loops: Vec::new(),
            assignments: Vec::new(),
        }
    }

    /// The slope of a value of the source that has been copied.
    pub fn of(&self, rewriter: &Rewriter<'_>, value: Value, direction: usize) -> Value {
        self.known.get(&value).map_or_else(|| rewriter.builder.float(0.0), |slopes| slopes[direction])
    }

    /// The copies of `values`, then the slopes of those at `places`.
    fn with_slopes(&self, rewriter: &Rewriter<'_>, values: &[Value], places: &[usize]) -> Vec<Value> {
        let slopes = places
            .iter()
            .flat_map(|&place| (0..self.directions).map(move |way| self.of(rewriter, values[place], way)));
        rewriter.get_all(values).into_iter().chain(slopes).collect()
    }

    /// The reverse of [`with_slopes`](Self::with_slopes).
    fn bind(&mut self, rewriter: &mut Rewriter<'_>, values: &[Value], places: &[usize], copies: &[Value]) {
        values.iter().zip(copies).for_each(|(&value, &copy)| rewriter.bind(value, copy));
        let mut slopes = copies[values.len()..].iter().copied();
        for &place in places {
            self.known.insert(values[place], slopes.by_ref().take(self.directions).collect());
        }
    }

    fn slope_array(&mut self, rewriter: &Rewriter<'_>, array: ArrayId, direction: usize) -> ArrayId {
        let length = rewriter.source.arrays[array.0 as usize].1;
        *self.arrays.entry((array, direction)).or_insert_with(|| rewriter.builder.array(Type::Float, length))
    }

    fn branch(
        &mut self,
        rewriter: &mut Rewriter<'_>,
        condition: Value,
        blocks: [&Block; 2],
        merges: &[Merge],
    ) {
        let b = rewriter.builder;
        let pick = |part: fn(&Merge) -> Value| merges.iter().map(part).collect::<Vec<_>>();
        let results = pick(|merge| merge.result);
        let places: Vec<_> =
            (0..merges.len()).filter(|&place| self.varied.values.contains(&results[place])).collect();
        b.begin_if(rewriter.get(condition));
        rewriter.copy_block(blocks[0], self);
        let then = self.with_slopes(rewriter, &pick(|merge| merge.then), &places);
        b.begin_else();
        rewriter.copy_block(blocks[1], self);
        let otherwise = self.with_slopes(rewriter, &pick(|merge| merge.otherwise), &places);
        let merged = b.end_if(&then.into_iter().zip(otherwise).collect::<Vec<_>>());
        self.bind(rewriter, &results, &places, &merged);
    }

    fn repeat(&mut self, rewriter: &mut Rewriter<'_>, carried: &[Carried], body: &Block, site: Site) {
        let b = rewriter.builder;
        let pick = |part: fn(&Carried) -> Value| carried.iter().map(part).collect::<Vec<_>>();
        let is_varied = |variable: &Carried| {
            [variable.current, variable.result].iter().any(|value| self.varied.values.contains(value))
        };
        let places: Vec<_> = (0..carried.len()).filter(|&place| is_varied(&carried[place])).collect();
        rewriter.enter_site(site);
        let current = b.begin_loop(&self.with_slopes(rewriter, &pick(|variable| variable.initial), &places));
        self.bind(rewriter, &pick(|variable| variable.current), &places, &current);
        self.loops.push(places.clone());
        rewriter.copy_block(body, self);
        self.loops.pop();
        let results = b.end_loop(&self.with_slopes(rewriter, &pick(|variable| variable.next), &places));
        self.bind(rewriter, &pick(|variable| variable.result), &places, &results);
    }

    fn slope(&mut self, rewriter: &Rewriter<'_>, value: Value, copy: Value, direction: usize) -> Value {
        let b = rewriter.builder;
        match rewriter.source[value].op {
            Op::Channel(texel, channel) => self.texels[&texel][direction][usize::from(channel)],
            Op::Load(Memory::Array(array), index) => b.load(
                Memory::Array(self.slope_array(rewriter, array, direction)),
                rewriter.get(index),
                Type::Float,
            ),
            ref op => {
                let operand = |value| Float::new(b, rewriter.get(value));
                let slope = |value| Float::new(b, self.of(rewriter, value, direction));
                rules::slope(op, Float::new(b, copy), operand, slope).value
            }
        }
    }
}

impl Rule for Slopes<'_> {
    fn value(&mut self, rewriter: &mut Rewriter<'_>, value: Value) -> Option<Value> {
        if !self.varied.values.contains(&value) {
            return None;
        }
        let copy = rewriter.copy_value(value);
        if let Op::Sample(sample) = &rewriter.source[value].op {
            let sampler = self.samplers.get(sample.slot as usize).copied().unwrap_or(Sampler::LINEAR);
            let along = |direction| {
                texture::slope(rewriter, sample, sampler, |value| self.of(rewriter, value, direction))
            };
            self.texels.insert(value, (0..self.directions).map(along).collect());
        } else {
            let slopes =
                (0..self.directions).map(|direction| self.slope(rewriter, value, copy, direction)).collect();
            self.known.insert(value, slopes);
        }
        Some(copy)
    }

    fn statement(&mut self, rewriter: &mut Rewriter<'_>, statement: &Statement) -> bool {
        let b = rewriter.builder;
        match statement {
            Statement::If { condition, then, otherwise, merges } => {
                self.branch(rewriter, *condition, [then, otherwise], merges)
            }
            Statement::Loop { carried, body, site } => self.repeat(rewriter, carried, body, *site),
            Statement::Exit { condition, results } => {
                let places = self.loops.last().expect("an exit is in a loop");
                b.exit_if(rewriter.get(*condition), &self.with_slopes(rewriter, results, places));
            }
            &Statement::Store { array, index, value } if self.varied.arrays.contains(&array) => {
                b.store(rewriter.array(array), rewriter.get(index), rewriter.get(value));
                for way in 0..self.directions {
                    b.store(
                        self.slope_array(rewriter, array, way),
                        rewriter.get(index),
                        self.of(rewriter, value, way),
                    );
                }
            }
            Statement::Trace(trace) => {
                let slopes = trace
                    .values
                    .iter()
                    .map(|value| self.known.get(value).cloned().unwrap_or_default())
                    .collect();
                let trace =
                    shadeloom_ir::Trace { values: rewriter.get_all(&trace.values), ..(**trace).clone() };
                self.assignments.push(Assignment { trace, slopes });
            }
            _ => return false,
        }
        true
    }
}

/// What can change smoothly with the seeds. The rest needs no slopes.
#[derive(Default)]
struct Varied {
    values: FxHashSet<Value>,
    arrays: FxHashSet<ArrayId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Value(Value),
    Array(ArrayId),
}

impl Varied {
    fn from_seeds(program: &Program, seeds: impl Iterator<Item = Value>) -> Self {
        let mut users = flows(program);
        let mut varied = Self::default();
        let mut pending: Vec<_> = seeds.map(Holder::Value).collect();
        while let Some(holder) = pending.pop() {
            match holder {
                Holder::Value(value) if !matches!(program[value].ty, Type::Float | Type::Texel) => continue,
                Holder::Value(value) => varied.values.insert(value),
                Holder::Array(array) => varied.arrays.insert(array),
            };
            pending.extend(users.remove(&holder).unwrap_or_default());
        }
        varied
    }
}

/// For each value or array, those that are computed from it.
fn flows(program: &Program) -> FxHashMap<Holder, Vec<Holder>> {
    let mut users: FxHashMap<Holder, Vec<Holder>> = FxHashMap::default();
    let mut flow = |from: Value, to: Holder| users.entry(Holder::Value(from)).or_default().push(to);
    let mut loads = Vec::new();
    program.walk(|statement| match statement {
        &Statement::Let(value) => match &program[value].op {
            &Op::Load(Memory::Array(array), _) => loads.push((array, value)),
            op => op.operands().into_iter().for_each(|operand| flow(operand, Holder::Value(value))),
        },
        Statement::If { merges, .. } => {
            merges.iter().for_each(|merge| {
                [merge.then, merge.otherwise]
                    .into_iter()
                    .for_each(|side| flow(side, Holder::Value(merge.result)))
            });
        }
        Statement::Loop { carried, body, .. } => {
            for (place, variable) in carried.iter().enumerate() {
                flow(variable.initial, Holder::Value(variable.current));
                flow(variable.next, Holder::Value(variable.current));
                for step in body {
                    if let Statement::Exit { results, .. } = step {
                        flow(results[place], Holder::Value(variable.result));
                    }
                }
            }
        }
        &Statement::Store { array, value, .. } => flow(value, Holder::Array(array)),
        _ => {}
    });
    loads
        .into_iter()
        .for_each(|(array, value)| users.entry(Holder::Array(array)).or_default().push(Holder::Value(value)));
    users
}
