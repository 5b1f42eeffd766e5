//! A graph as the positions of a game: its vertices if they have owners, and otherwise each vertex
//! twice, with Max and then with Min to move.

use std::cell::OnceCell;
use std::ops::Range;

use super::graph::group_by_key;
use super::{Graph, Player};

pub struct Arena<'a> {
    pub graph: &'a Graph,
    /// 1 where turns alternate, and otherwise 0.
    doubled: usize,
    incoming: OnceCell<Incoming>,
}

/// The edges into each vertex, as (source, edge).
struct Incoming {
    first: Vec<u32>,
    edges: Vec<(u32, u32)>,
}

impl<'a> Arena<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, doubled: graph.owners.is_empty().into(), incoming: OnceCell::new() }
    }

    pub fn positions(&self) -> Range<usize> {
        0..self.graph.vertices() << self.doubled
    }

    /// Where turns alternate, Max moves first.
    pub fn start(&self) -> usize {
        (self.graph.start as usize) << self.doubled
    }

    pub fn vertex(&self, position: usize) -> usize {
        position >> self.doubled
    }

    pub fn mover(&self, position: usize) -> Player {
        match self.doubled {
            0 => self.graph.owners[position],
            _ => [Player::Max, Player::Min][position & 1],
        }
    }

    pub fn moves(&self, position: usize) -> Range<usize> {
        self.graph.edges_from(self.vertex(position))
    }

    /// The position after a move.
    pub fn after(&self, position: usize, edge: usize) -> usize {
        self.graph.target(edge) << self.doubled | !position & self.doubled
    }

    /// The position after some moves from the start.
    pub fn after_all(&self, edges: &[u32]) -> usize {
        edges.iter().fold(self.start(), |position, &edge| self.after(position, edge as usize))
    }

    /// Each (position, edge) that leads to `position`.
    pub fn moves_into(&self, position: usize) -> impl Iterator<Item = (usize, usize)> {
        let Incoming { first, edges } = self.incoming.get_or_init(|| self.find_incoming());
        let (vertex, turn) = (self.vertex(position), !position & self.doubled);
        let edges = &edges[first[vertex] as usize..first[vertex + 1] as usize];
        edges
            .iter()
            .map(move |&(from, edge)| ((from as usize) << self.doubled | turn, edge as usize))
    }

    fn find_incoming(&self) -> Incoming {
        let graph = self.graph;
        let sources =
            (0..graph.vertices()).flat_map(|v| graph.edges_from(v).map(move |_| v as u32));
        let sources: Vec<u32> = sources.collect();
        let (first, order) = group_by_key(graph.vertices(), graph.targets.iter().copied());
        Incoming {
            first,
            edges: order.iter().map(|&edge| (sources[edge as usize], edge)).collect(),
        }
    }
}
