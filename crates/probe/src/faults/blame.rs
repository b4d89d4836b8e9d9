//! Rewrites a program so that each value also carries its *blame*: the number of a fault that it
//! depends on, or [`NO_BLAME`].
//!
//! Where faults meet, the lowest number wins. Faults numbered below an input, the *floor*, are ignored,
//! so running again with a higher floor finds the next one, until none is left.

use rustc_hash::FxHashMap;
use shadeloom_frame::FragmentInput;
use shadeloom_ir::{
    ArrayId, Axis, BinaryOp, Block, Bool, Builder, Carried, Float, Int, Memory, Merge, Op, Program, Rewriter,
    Site, Statement, Type, UnaryOp, Value,
};

use super::Cause;
use super::origin::{Origin, UnsetValues, is_finite, is_undefined, makes_non_finite};

pub(super) const NO_BLAME: u32 = i32::MAX as u32;
/// The blame of an unset value until something reads it.
const NOT_YET_READ: i32 = i32::MAX - 1;

/// `None` where no fault can reach.
type Blame<'b> = Option<Int<'b>>;

/// What the rewritten program reads besides the original's inputs.
#[derive(Clone, Copy)]
pub(super) struct Slots {
    pub floor: u32,
    /// The blame of input `n` is in this slot plus `n`, if inputs can have any.
    pub first_blame: Option<u32>,
}

pub(super) struct Blamed {
    /// Outputs the blame of each original output, then that of its discards, then for each original
    /// output whether it is NaN or infinite.
    pub program: Program,
    /// By number, counted from the first that was asked for.
    pub origins: Vec<Origin>,
}

pub(super) fn rewrite(source: &Program, slots: Slots, first_number: u32) -> Blamed {
    let b = Builder::default();
    let mut blamer = Blamer {
        b: &b,
        source,
        copy: Rewriter::new(source, &b),
        slots,
        first_number,
        unset: UnsetValues::of(source),
        blames: FxHashMap::default(),
        arrays: FxHashMap::default(),
        discards: b.array(Type::Int, 1),
        origins: Vec::new(),
    };
    blamer.block(&source.body, None);
    let mut outputs: Vec<_> = source.outputs.iter().map(|&output| blamer.read(output, None)).collect();
    outputs.push(Some(blamer.load(blamer.discards, b.int(0))));
    let mut outputs: Vec<_> = outputs.into_iter().map(|blame| blamer.word(blame)).collect();
    outputs.extend(source.outputs.iter().map(|&output| (!is_finite(&b, blamer.copy.get(output))).value));
    let origins = blamer.origins;
    Blamed { program: b.finish(&outputs), origins }
}

struct Blamer<'b> {
    b: &'b Builder,
    source: &'b Program,
    copy: Rewriter<'b>,
    slots: Slots,
    first_number: u32,
    unset: UnsetValues,
    blames: FxHashMap<Value, Blame<'b>>,
    /// For each array, one that holds the blame of its elements.
    arrays: FxHashMap<ArrayId, ArrayId>,
    discards: ArrayId,
    origins: Vec<Origin>,
}

fn worst<'b>(a: Blame<'b>, b: Blame<'b>) -> Blame<'b> {
    a.zip(b).map(|(a, b)| a.min(b)).or(a).or(b)
}

impl<'b> Blamer<'b> {
    fn word(&self, blame: Blame<'b>) -> Value {
        blame.map_or_else(|| self.b.int(NO_BLAME as i32), |blame| blame.value)
    }

    fn known(&self, word: Value) -> Blame<'b> {
        (self.b.constant(word) != Some(NO_BLAME)).then(|| Int::new(self.b, word))
    }

    fn only_if(&self, condition: Bool<'b>, blame: Blame<'b>) -> Blame<'b> {
        self.known(condition.select_int(blame?, NO_BLAME as i32).value)
    }

    /// The blame of a value that is only passed along.
    fn of(&self, value: Value) -> Blame<'b> {
        match (&self.source[value].op, self.slots.first_blame) {
            (Op::Input(slot), Some(first)) => Some(Int::new(self.b, self.b.input(first + slot, Type::Int))),
            _ => self.blames.get(&value).copied().flatten(),
        }
    }

    /// The blame of a value that is used, at `site` if that is in the user's code.
    fn read(&mut self, value: Value, site: Option<Site>) -> Blame<'b> {
        let blame = self.of(value)?;
        let Some(origin) = self.unset.read(self.source, value, site) else { return Some(blame) };
        let is_unset = blame.equals(NOT_YET_READ);
        worst(self.only_if(!is_unset, Some(blame)), self.fault(is_unset, origin))
    }

    fn fault(&mut self, happens: Bool<'b>, origin: Origin) -> Blame<'b> {
        let number = Int::constant(self.b, (self.first_number as usize + self.origins.len()) as i32);
        self.origins.push(origin);
        let floor = Int::new(self.b, self.b.input(self.slots.floor, Type::Int));
        self.only_if(happens & !number.less(floor), Some(number))
    }

    /// Arrays start as zero, so they hold blame turned over.
    fn load(&self, array: ArrayId, index: Value) -> Int<'b> {
        Int::new(self.b, self.b.load(Memory::Array(array), index, Type::Int)) ^ NO_BLAME as i32
    }

    fn store(&self, array: ArrayId, index: Value, blame: Blame<'b>) {
        self.b.store(array, index, (Int::new(self.b, self.word(blame)) ^ NO_BLAME as i32).value);
    }

    fn blames_of(&mut self, array: ArrayId) -> ArrayId {
        let length = self.source.arrays[array.0 as usize].1;
        *self.arrays.entry(array).or_insert_with(|| self.b.array(Type::Int, length))
    }

    /// `control` is the blame for being here at all. Returns it as it is at the end of the block.
    fn block(&mut self, block: &Block, mut control: Blame<'b>) -> Blame<'b> {
        for statement in block {
            match statement {
                &Statement::Let(value) => {
                    self.copy.copy_statement(statement, &mut ());
                    let blame = self.computed(value);
                    self.blames.insert(value, blame);
                }
                Statement::If { condition, then, otherwise, merges } => {
                    self.branch(*condition, [then, otherwise], merges, control);
                }
                Statement::Loop { carried, body, site } => self.repeat(carried, body, *site, control),
                Statement::Exit { condition, results } => {
                    control = worst(control, self.read(*condition, None));
                    let leaving = self.loop_values(results, control);
                    self.b.exit_if(self.copy.get(*condition), &leaving);
                }
                &Statement::Store { array, index, value } => {
                    self.copy.copy_statement(statement, &mut ());
                    let blame = worst(worst(self.read(value, None), self.read(index, None)), control);
                    let blames = self.blames_of(array);
                    self.store(blames, self.copy.get(index), blame);
                }
                &Statement::Discard(condition) => {
                    let (earlier, blame) =
                        (self.load(self.discards, self.b.int(0)), self.read(condition, None));
                    self.store(self.discards, self.b.int(0), worst(Some(earlier), worst(blame, control)));
                }
                Statement::Trace(trace) => self.unset.traced(trace),
            }
        }
        control
    }

    fn branch(
        &mut self,
        condition: Value,
        [then, otherwise]: [&Block; 2],
        merges: &[Merge],
        control: Blame<'b>,
    ) {
        let choice = self.read(condition, None);
        let side = |this: &mut Self, block: &Block, pick: fn(&Merge) -> Value| -> Vec<Value> {
            this.block(block, worst(control, choice));
            merges
                .iter()
                .map(pick)
                .flat_map(|value| [this.copy.get(value), this.word(this.of(value))])
                .collect()
        };
        self.b.begin_if(self.copy.get(condition));
        let then = side(self, then, |merge| merge.then);
        self.b.begin_else();
        let pairs: Vec<_> = then.into_iter().zip(side(self, otherwise, |merge| merge.otherwise)).collect();
        for (merge, joined) in merges.iter().zip(self.b.end_if(&pairs).chunks(2)) {
            self.copy.bind(merge.result, joined[0]);
            self.blames.insert(merge.result, worst(self.known(joined[1]), choice));
        }
    }

    /// Each variable's value and blame, and last the blame for the number of turns.
    fn loop_values(&self, values: &[Value], control: Blame<'b>) -> Vec<Value> {
        let pairs = values.iter().flat_map(|&value| [self.copy.get(value), self.word(self.of(value))]);
        pairs.chain([self.word(control)]).collect()
    }

    fn repeat(&mut self, carried: &[Carried], body: &Block, site: Site, control: Blame<'b>) {
        let all = |pick: fn(&Carried) -> Value| carried.iter().map(pick).collect::<Vec<_>>();
        let bind = |this: &mut Self, old: Vec<Value>, new: &[Value], extra: Blame<'b>| {
            for (old, new) in old.into_iter().zip(new.chunks(2)) {
                this.copy.bind(old, new[0]);
                this.blames.insert(old, worst(this.known(new[1]), extra));
            }
        };
        self.copy.enter_site(site);
        let current = self.b.begin_loop(&self.loop_values(&all(|variable| variable.initial), control));
        bind(self, all(|variable| variable.current), &current, None);
        let control = self.block(body, self.known(current[2 * carried.len()]));
        let results = self.b.end_loop(&self.loop_values(&all(|variable| variable.next), control));
        bind(self, all(|variable| variable.result), &results, self.known(results[2 * carried.len()]));
    }

    fn computed(&mut self, value: Value) -> Blame<'b> {
        let (b, definition) = (self.b, &self.source[value]);
        let site = self.source.location(definition.site).map(|_| definition.site);
        let inherited = match definition.op {
            Op::Unset => return Some(Int::constant(b, NOT_YET_READ)),
            Op::Select(condition, then, otherwise) => {
                let chosen = b.select(
                    self.copy.get(condition),
                    self.word(self.of(then)),
                    self.word(self.of(otherwise)),
                );
                return worst(self.known(chosen), self.read(condition, site));
            }
            // `isnan` is the cure, not the fault.
            Op::Binary(BinaryOp::Equal | BinaryOp::NotEqual, x, y) if x == y => return None,
            Op::Binary(op @ (BinaryOp::And | BinaryOp::Or), x, y) if definition.ty == Type::Bool => {
                return self.logical(op, [x, y], site);
            }
            Op::Load(Memory::Array(array), index) => {
                let blames = self.blames_of(array);
                worst(Some(self.load(blames, self.copy.get(index))), self.read(index, site))
            }
            Op::Derivative(axis, of) => self.read(of, site).map(|own| worst_of_pair(own, axis)),
            ref op => op
                .operands()
                .into_iter()
                .fold(None, |all, operand| worst(all, self.passed_on(operand, value, site))),
        };
        let Some(site) = site else { return inherited };
        let op = self.copy.translate(&definition.op);
        let origin = |cause| Origin { value, site, cause, name: None };
        let made = makes_non_finite(b, &op, self.copy.get(value))
            .and_then(|made| self.fault(made, origin(Cause::Nan)));
        let undefined =
            is_undefined(b, &op).and_then(|undefined| self.fault(undefined, origin(Cause::Undefined)));
        worst(inherited, worst(made, undefined))
    }

    /// An infinity is well defined, so its blame ends where the user's code makes something finite of it.
    fn passed_on(&mut self, operand: Value, result: Value, site: Option<Site>) -> Blame<'b> {
        use {BinaryOp::*, UnaryOp::*};
        let blame = self.read(operand, site);
        let can_absorb = match self.source[result].op {
            Op::Unary(op, _) => matches!(op.plain(), Exp | Exp2 | Atan | Tanh | InverseSqrt),
            Op::Binary(op, ..) => {
                matches!(op.plain(), Div | Min | Max | Pow | Atan2 | Less | LessEqual | Equal | NotEqual)
            }
            _ => false,
        };
        if site.is_none() || !can_absorb {
            return blame;
        }
        let is_infinite = Float::new(self.b, self.copy.get(operand)).abs().equals(f32::INFINITY);
        self.only_if(!(is_infinite & is_finite(self.b, self.copy.get(result))), blame)
    }

    /// One side has no blame when the other settles the result alone and is itself clean.
    fn logical(&mut self, op: BinaryOp, sides: [Value; 2], site: Option<Site>) -> Blame<'b> {
        let blames = sides.map(|side| self.read(side, site));
        let settles = [0, 1].map(|side| {
            let value = Bool::new(self.b, self.copy.get(sides[side]));
            (value ^ (op == BinaryOp::And))
                & Int::new(self.b, self.word(blames[side])).equals(NO_BLAME as i32)
        });
        self.only_if(!(settles[0] | settles[1]), worst(blames[0], blames[1]))
    }
}

/// The worse of a lane's blame and its neighbour's along `axis`, which only a derivative can reach.
fn worst_of_pair(own: Int<'_>, axis: Axis) -> Int<'_> {
    const CLEAN: f32 = 8_388_608.0;
    let number = own.to_float().min(CLEAN);
    let place = if axis == Axis::X { FragmentInput::X } else { FragmentInput::Y }.read(own.builder);
    let is_first = (Float::new(own.builder, place).to_int() & 1).equals(0);
    let worst = number.min(number + number.derivative(axis) * is_first.select(1.0, -1.0));
    worst.less(CLEAN).select_int(worst.to_int(), NO_BLAME as i32)
}
