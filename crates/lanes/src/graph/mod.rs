//! A program for many lanes at once, in which branches have become masks.
//!
//! Arithmetic floats: it belongs nowhere until a plan places it, and equal nodes are one node. Effects and
//! variables are pinned to a [`Region`], and keep the order in which they were made.

mod division;
mod fold;
mod op;

use std::collections::hash_map::Entry;
use std::ops::{BitOr, Index};

use rustc_hash::FxHashMap;
use shadeloom_ir::Site;

pub(crate) use op::{Op, SIGN, Source, TRUE, read};

/// A node. Operands have lower numbers than their users.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(pub u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How often a value must be computed. That of a result is the union of those of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rate(u8);

impl Rate {
    pub const DRAW: Self = Self(0);
    pub const COLUMN: Self = Self(1);
    pub const ROW: Self = Self(2);
    pub const BODY: Self = Self(3);
}

impl BitOr for Rate {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What a node holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Kind {
    pub is_mask: bool,
    /// Whether lanes that run together may differ.
    pub varies: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub op: Op,
    pub args: [Id; 3],
    pub kind: Kind,
    pub rate: Rate,
    /// How many loops it cannot be moved out of.
    pub loops: u16,
    pub pinned: Option<u32>,
}

impl Node {
    pub fn operands(&self) -> &[Id] {
        &self.args[..self.op.arity()]
    }
}

/// The whole body (region 0), a guard or a loop.
///
/// A guard is skipped unless the `Test` before it finds a lane. A loop repeats while its last `Test` does.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Region {
    pub parent: u32,
    pub depth: u32,
    /// How many loops it is or is in.
    pub loops: u16,
    /// Where a loop was written.
    pub site: Option<Site>,
    pub test: Id,
    pub begin: Id,
}

pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    pub regions: Vec<Region>,
    pub sources: Vec<Source>,
    /// The length of each array.
    pub arrays: Vec<u32>,
    /// The `Assign` of each variable.
    pub variables: FxHashMap<Id, Id>,
    /// The cost so far of the nodes that are not hoisted.
    pub work: usize,
    /// The last node that was pinned.
    pub last_pinned: Id,
    region: u32,
    known: FxHashMap<(Op, [Id; 3], bool), Id>,
}

impl Index<Id> for Graph {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Graph {
    pub fn with_capacity(nodes: usize) -> Self {
        let mut graph = Self {
            nodes: Vec::with_capacity(nodes),
            regions: vec![Region::default()],
            sources: Vec::new(),
            arrays: Vec::new(),
            variables: FxHashMap::default(),
            work: 0,
            last_pinned: Id::default(),
            region: 0,
            known: FxHashMap::with_capacity_and_hasher(nodes, Default::default()),
        };
        // Unused operands name node 0, which must not add to a rate or a kind.
        graph.word(0);
        graph
    }

    /// The number that the next node will get.
    pub fn next_id(&self) -> Id {
        Id(self.nodes.len() as u32)
    }

    pub fn leaf(&mut self, op: Op, kind: Kind, rate: Rate) -> Id {
        self.intern(Node { op, args: Default::default(), kind, rate, loops: 0, pinned: None })
    }

    pub fn bits(&mut self, bits: u32, is_mask: bool) -> Id {
        self.leaf(Op::Const(bits), Kind { is_mask, varies: false }, Rate::DRAW)
    }

    pub fn word(&mut self, bits: u32) -> Id {
        self.bits(bits, false)
    }

    pub fn mask(&mut self, holds: bool) -> Id {
        self.bits(if holds { TRUE } else { 0 }, true)
    }

    pub fn undefined(&mut self, is_mask: bool) -> Id {
        self.leaf(Op::Undefined, Kind { is_mask, varies: false }, Rate::DRAW)
    }

    pub fn constant(&self, id: Id) -> Option<u32> {
        if let Op::Const(bits) = self[id].op { Some(bits) } else { None }
    }

    /// A floating node, exactly as given.
    fn float(&mut self, op: Op, args: [Id; 3], is_mask: bool) -> Id {
        let [a, b, c] = args.map(|arg| &self[arg]);
        let kind = Kind { is_mask, varies: a.kind.varies || b.kind.varies || c.kind.varies };
        let (rate, loops) = (a.rate | b.rate | c.rate, a.loops.max(b.loops).max(c.loops));
        self.intern(Node { op, args, kind, rate, loops, pinned: None })
    }

    fn intern(&mut self, node: Node) -> Id {
        let id = self.next_id();
        match self.known.entry((node.op, node.args, node.kind.is_mask)) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(place) => place.insert(id),
        };
        self.push(node)
    }

    fn push(&mut self, node: Node) -> Id {
        if node.rate == Rate::BODY {
            self.work += node.op.cost();
        }
        self.nodes.push(node);
        Id(self.nodes.len() as u32 - 1)
    }

    /// A node that stays at this point of the open region.
    pub fn pin(&mut self, op: Op, operands: &[Id], kind: Kind) -> Id {
        let loops = self.regions[self.region as usize].loops;
        let node =
            Node { op, args: padded(operands), kind, rate: Rate::BODY, loops, pinned: Some(self.region) };
        self.last_pinned = self.push(node);
        self.last_pinned
    }

    pub fn is_in_loop(&self) -> bool {
        self.regions[self.region as usize].loops > 0
    }

    /// Opens a loop if it has a site, or else a guard.
    pub fn open(&mut self, site: Option<Site>) -> u32 {
        let outer = self.regions[self.region as usize];
        let loops = outer.loops + u16::from(site.is_some());
        self.regions.push(Region { parent: self.region, depth: outer.depth + 1, loops, site, ..outer });
        self.region = self.regions.len() as u32 - 1;
        self.region
    }

    /// Goes back to the region around the open one. Until it is [`run`](Self::run), that has no effect.
    pub fn close(&mut self) {
        self.region = self.regions[self.region as usize].parent;
    }

    /// Runs a closed region here, after giving each variable its value at the region's end. Returns what
    /// the variables hold afterwards.
    pub fn run(&mut self, region: u32, test: Id, assignments: &[(Id, Id)]) -> Vec<Id> {
        self.region = region;
        for &(variable, value) in assignments {
            let assign = self.pin(Op::Assign, &[variable, value], self[variable].kind);
            self.variables.insert(variable, assign);
        }
        self.close();
        let begin = self.pin(Op::Begin(region), &[], Kind::default());
        self.regions[region as usize] = Region { test, begin, ..self.regions[region as usize] };
        assignments.iter().map(|&(variable, _)| self.read(variable)).collect()
    }

    pub fn read(&mut self, variable: Id) -> Id {
        self.pin(Op::Read, &[variable], self[variable].kind)
    }
}

fn padded(operands: &[Id]) -> [Id; 3] {
    std::array::from_fn(|place| operands.get(place).copied().unwrap_or_default())
}
