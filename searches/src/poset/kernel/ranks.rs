//! Numbering the down-sets of a poset without gaps.
//!
//! Decide the elements one by one, from the first. Leaving one out rules out all above it, and what
//! matters to the rest is only which elements are still open. Each such set is a node of a decision
//! diagram that knows how many down-sets lie beneath it, so a down-set's rank is a sum along its
//! path. The empty set has rank 0, and every down-set comes after its subsets.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::poset::rules::{Elements, Order};

/// A node's place in its [`Ranks`].
pub type NodeId = u32;

/// The node at which nothing is left to decide.
pub const DECIDED: NodeId = 0;

/// A set of open elements, which stands for all its down-sets.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// The first open element, or `u32::MAX` if there is none.
    pub first: u32,
    pub without: NodeId,
    pub with: NodeId,
    /// How many down-sets there are, or 0 until they are counted.
    pub size: u64,
    /// How many of them lack the first element. They come first.
    pub skipped: u64,
}

/// Why a poset's down-sets were not numbered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    Positions,
    Nodes,
}

pub struct Ranks {
    nodes: Vec<Node>,
    open: IndexSet<Elements, FxBuildHasher>,
}

impl Ranks {
    /// The node at which everything is open.
    pub const ROOT: NodeId = 1;

    /// Stops as soon as either limit is known to be passed. `most_positions` is below 2^62.
    pub fn new(order: &Order, most_positions: u64, most_nodes: usize) -> Result<Self, Overflow> {
        let mut ranks = Self { nodes: Vec::new(), open: IndexSet::default() };
        ranks.intern(order.none());
        ranks.nodes[DECIDED as usize].size = 1;
        let mut stack = vec![(ranks.intern(order.all()), false)];
        while let Some((id, is_split)) = stack.pop() {
            let mut node = ranks.node(id);
            if is_split {
                node.skipped = ranks.node(node.without).size;
                node.size = node.skipped + ranks.node(node.with).size;
            } else if node.size == 0 {
                let mut rest = ranks.open[id as usize].clone();
                rest.remove(node.first as usize);
                node.without = ranks.intern(order.after(&rest, node.first as usize));
                node.with = ranks.intern(rest);
                stack.extend([(id, true), (node.with, false), (node.without, false)]);
            }
            ranks.nodes[id as usize] = node;
            if node.size > most_positions + 1 {
                return Err(Overflow::Positions);
            } else if ranks.nodes.len() > most_nodes {
                return Err(Overflow::Nodes);
            }
        }
        Ok(ranks)
    }

    fn intern(&mut self, open: Elements) -> NodeId {
        let first = open.first().map_or(u32::MAX, |first| first as u32);
        let (id, is_new) = self.open.insert_full(open);
        if is_new {
            self.nodes.push(Node { first, without: DECIDED, with: DECIDED, size: 0, skipped: 0 });
        }
        id as NodeId
    }

    #[inline(always)]
    pub fn node(&self, id: NodeId) -> Node {
        self.nodes[id as usize]
    }

    pub fn nodes(&self) -> usize {
        self.nodes.len()
    }

    /// How many down-sets are not empty.
    pub fn positions(&self) -> u64 {
        self.node(Self::ROOT).size - 1
    }

    /// Whether all that is open at one node is open at another.
    pub fn is_within(&self, inner: NodeId, outer: NodeId) -> bool {
        self.open[inner as usize].is_subset(&self.open[outer as usize])
    }

    pub fn rank(&self, position: &Elements) -> u64 {
        self.follow(Self::ROOT, position, u32::MAX).1
    }

    /// Decides from a node on as `taken` does, up to the element `end`. Returns the node that this
    /// leads to, and how many down-sets it passes.
    #[inline]
    pub fn follow(&self, mut id: NodeId, taken: &Elements, end: u32) -> (NodeId, u64) {
        let mut passed = 0;
        loop {
            let node = self.node(id);
            if node.first >= end {
                return (id, passed);
            } else if taken.contains(node.first as usize) {
                passed += node.skipped;
                id = node.with;
            } else {
                id = node.without;
            }
        }
    }
}
