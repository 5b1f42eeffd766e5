//! Finding a position, or all that a move leads to from a slab, among the pieces.

use super::layout::{Layout, Marking, Slab};
use crate::kit::layered::{Place, ValueSlice};
use crate::poset::kernel::{NodeId, Ranks, Source, ranks_of};
use crate::poset::rules::{Elements, Order, Play, PosetError, Shape};

/// Where each position's value lies.
pub struct Index {
    order: Order,
    pub ranks: Ranks,
    pub layout: Layout,
}

/// Each first move with the place that it leads to. No move stands for the whole poset.
pub type Openings = Vec<(Option<u32>, Place)>;

/// The positions that one move leads to from a slab.
pub struct Target {
    node: NodeId,
    pub piece: u32,
    offset: usize,
    starts_empty: bool,
}

impl Index {
    pub fn new(
        shape: &Shape,
        slab_size: u32,
        piece_size: u32,
        marking: Marking,
    ) -> Result<Self, PosetError> {
        let order = shape.order()?;
        let ranks = ranks_of(&order)?;
        let layout = Layout::new(&ranks, order.size(), slab_size, piece_size, marking);
        Ok(Self { order, ranks, layout })
    }

    pub fn locate(&self, position: &Elements) -> Place {
        let (piece, index) = self.layout.locate(self.ranks.rank(position));
        Place { key: piece.into(), size: self.size_of(piece), index }
    }

    pub fn size_of(&self, piece: u32) -> usize {
        self.layout.pieces[piece as usize].size
    }

    /// Where each move at an element that the slab has taken leads.
    pub fn targets(&self, slab: Slab) -> Vec<Target> {
        let (mut id, mut rank) = (Ranks::ROOT, 0);
        let (mut taken, mut forks) = (self.order.none(), Vec::new());
        while id != slab.node {
            let node = self.ranks.node(id);
            if slab.rank < rank + node.skipped {
                id = node.without;
            } else {
                taken.insert(node.first as usize);
                forks.push((node.without, rank));
                (id, rank) = (node.with, rank + node.skipped);
            }
        }
        let target = |(without, rank): (NodeId, u64)| {
            let (node, passed) = self.ranks.follow(without, &taken, self.ranks.node(id).first);
            let (piece, offset) = self.layout.locate(rank + passed);
            Target { node, piece, offset, starts_empty: rank + passed == 0 }
        };
        forks.into_iter().map(target).collect()
    }

    /// The values of some targets, given those of each piece.
    pub fn sources<'a>(
        &self,
        targets: &[Target],
        play: Play,
        values_of: impl Fn(u32) -> ValueSlice<'a>,
    ) -> Vec<Source<'a>> {
        let source = |&Target { node, piece, offset, starts_empty }: &Target| {
            let values =
                values_of(piece).part(offset..offset + self.ranks.node(node).size as usize);
            Source { node, values, skips_first: starts_empty && play == Play::Misere }
        };
        targets.iter().map(source).collect()
    }

    pub fn openings(&self, play: Play) -> Openings {
        let all = self.order.all();
        let options = self.order.options(&all, play);
        let options = options.map(|(element, left)| (Some(element as u32), self.locate(&left)));
        [(None, self.locate(&all))].into_iter().chain(options).collect()
    }
}
