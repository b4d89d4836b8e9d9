use crate::{
    ArrayId, Block, Builder, Carried, Mark, Memory, Merge, Op, Program, Site, Statement, TableId, Value,
};

/// Changes what a [`Rewriter`] copies. `()` changes nothing.
pub trait Rule {
    /// Builds something else for a `Let`, or returns `None` to have it copied.
    fn value(&mut self, _rewriter: &mut Rewriter<'_>, _value: Value) -> Option<Value> {
        None
    }

    /// Builds something else for a statement, binding what it defines, or returns false to have it copied.
    fn statement(&mut self, _rewriter: &mut Rewriter<'_>, _statement: &Statement) -> bool {
        false
    }
}

impl Rule for () {}

/// Copies a program into a builder, where it is folded again. Every pass is one of these with a [`Rule`].
pub struct Rewriter<'a> {
    pub source: &'a Program,
    pub builder: &'a Builder,
    copies: Vec<Option<Value>>,
    replaced: Vec<bool>,
    sites: Vec<Option<Site>>,
    tables: Vec<Option<TableId>>,
    arrays: Vec<Option<ArrayId>>,
    /// For each open loop, which variables it really changes.
    changing: Vec<Vec<bool>>,
}

impl<'a> Rewriter<'a> {
    pub fn new(source: &'a Program, builder: &'a Builder) -> Self {
        Self {
            source,
            builder,
            copies: vec![None; source.values.len()],
            replaced: vec![false; source.values.len()],
            sites: vec![None; source.locations.len() + 1],
            tables: vec![None; source.tables.len()],
            arrays: vec![None; source.arrays.len()],
            changing: Vec::new(),
        }
    }

    /// Uses `new` for an input, a uniform or a `Let` of the source, which is then not copied.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.replaced[old.index()] = true;
        self.bind(old, new);
    }

    /// Records that `new` now stands for `old`.
    pub fn bind(&mut self, old: Value, new: Value) {
        self.copies[old.index()] = Some(new);
    }

    /// What stands for a value that has been copied, or that belongs to no block.
    pub fn get(&self, old: Value) -> Value {
        self.copies[old.index()].unwrap_or_else(|| {
            debug_assert!(self.source[old].op.is_ambient(), "{old:?} is used before it is copied");
            self.builder.emit(self.source[old].op.clone(), self.source[old].ty)
        })
    }

    pub fn get_all(&self, old: &[Value]) -> Vec<Value> {
        old.iter().map(|&value| self.get(value)).collect()
    }

    /// Copies the whole program and returns its outputs.
    pub fn copy(&mut self) -> Vec<Value> {
        self.copy_with(&mut ())
    }

    pub fn copy_with(&mut self, rule: &mut dyn Rule) -> Vec<Value> {
        self.copy_block(&self.source.body, rule);
        if self.builder.detail().marks {
            for mark in &self.source.marks {
                self.builder.keep_mark(Mark { name: mark.name, values: self.get_all(&mark.values) });
            }
        }
        self.get_all(&self.source.outputs)
    }

    pub fn copy_block(&mut self, block: &[Statement], rule: &mut dyn Rule) {
        for statement in block {
            if !rule.statement(self, statement) {
                self.copy_statement(statement, rule);
            }
        }
    }

    pub fn copy_statement(&mut self, statement: &Statement, rule: &mut dyn Rule) {
        let b = self.builder;
        match statement {
            Statement::Let(value) if self.replaced[value.index()] => {}
            &Statement::Let(value) => {
                self.enter_site(self.source[value].site);
                let copy = rule.value(self, value).unwrap_or_else(|| self.copy_value(value));
                self.bind(value, copy);
            }
            Statement::If { condition, then, otherwise, merges } => {
                self.copy_if(*condition, [then, otherwise], merges, rule)
            }
            Statement::Loop { carried, body, site } => self.copy_loop(carried, body, *site, rule),
            Statement::Exit { condition, results } => {
                let changing = self.changing.last().expect("an exit is in a loop");
                let results = results.iter().zip(changing).filter(|(_, changes)| **changes);
                b.exit_if(
                    self.get(*condition),
                    &results.map(|(&value, _)| self.get(value)).collect::<Vec<_>>(),
                );
            }
            &Statement::Store { array, index, value } => {
                b.store(self.array(array), self.get(index), self.get(value))
            }
            &Statement::Discard(condition) => b.discard_if(self.get(condition)),
            Statement::Trace(trace) => {
                self.enter_site(trace.site);
                b.trace(
                    trace.name.clone(),
                    trace.function.clone(),
                    trace.shape.clone(),
                    &self.get_all(&trace.values),
                );
            }
        }
    }

    /// Builds the operation of `value` on the copies of its operands.
    pub fn copy_value(&mut self, value: Value) -> Value {
        let op = self.translate(&self.source[value].op);
        self.builder.emit(op, self.source[value].ty)
    }

    /// An operation of the source, with the builder's values, tables and arrays.
    pub fn translate(&mut self, op: &Op) -> Op {
        match op.map(|operand| self.get(operand)) {
            Op::Load(Memory::Array(array), index) => Op::Load(Memory::Array(self.array(array)), index),
            Op::Load(Memory::Table(TableId(table)), index) => {
                let words = &self.source.tables[table as usize];
                let table =
                    self.tables[table as usize].get_or_insert_with(|| self.builder.table(words.clone()));
                Op::Load(Memory::Table(*table), index)
            }
            op => op,
        }
    }

    pub fn array(&mut self, old: ArrayId) -> ArrayId {
        let (element, length) = self.source.arrays[old.0 as usize];
        *self.arrays[old.0 as usize].get_or_insert_with(|| self.builder.array(element, length))
    }

    /// Makes the builder's later operations come from a site of the source.
    pub fn enter_site(&mut self, old: Site) {
        let copy = || {
            self.source.location(old).map_or(Site::default(), |place| self.builder.add_site(place.clone()))
        };
        self.builder.set_site(*self.sites[old.0 as usize].get_or_insert_with(copy));
    }

    fn copy_if(
        &mut self,
        condition: Value,
        [then, otherwise]: [&Block; 2],
        merges: &[Merge],
        rule: &mut dyn Rule,
    ) {
        let (b, condition) = (self.builder, self.get(condition));
        let mut side = |this: &mut Self, holds: bool| -> Vec<Value> {
            this.copy_block(if holds { then } else { otherwise }, rule);
            merges.iter().map(|merge| this.get(if holds { merge.then } else { merge.otherwise })).collect()
        };
        let results = if let Some(holds) = b.constant(condition) {
            side(self, holds == 1)
        } else {
            b.begin_if(condition);
            let then = side(self, true);
            b.begin_else();
            b.end_if(&then.into_iter().zip(side(self, false)).collect::<Vec<_>>())
        };
        merges.iter().zip(results).for_each(|(merge, result)| self.bind(merge.result, result));
    }

    fn copy_loop(&mut self, carried: &[Carried], body: &Block, site: Site, rule: &mut dyn Rule) {
        let changes = |(place, variable): (usize, &Carried)| {
            let leaves_changed = |step: &Statement| matches!(step, Statement::Exit { results, .. } if results[place] != variable.current);
            variable.next != variable.current || body.iter().any(leaves_changed)
        };
        let changing: Vec<_> = carried.iter().enumerate().map(changes).collect();
        for variable in carried {
            self.bind(variable.current, self.get(variable.initial));
            self.bind(variable.result, self.get(variable.initial));
        }
        let kept: Vec<_> =
            carried.iter().zip(&changing).filter(|(_, changes)| **changes).map(|(kept, _)| kept).collect();
        self.enter_site(site);
        let current =
            self.builder.begin_loop(&kept.iter().map(|kept| self.get(kept.initial)).collect::<Vec<_>>());
        kept.iter().zip(current).for_each(|(kept, current)| self.bind(kept.current, current));
        self.changing.push(changing);
        self.copy_block(body, rule);
        self.changing.pop();
        let results = self.builder.end_loop(&kept.iter().map(|kept| self.get(kept.next)).collect::<Vec<_>>());
        kept.iter().zip(results).for_each(|(kept, result)| self.bind(kept.result, result));
    }
}
