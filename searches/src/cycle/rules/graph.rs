//! Weighted digraphs, with loops and parallel edges.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Payoff, Player};
use crate::kit::input::digraph::{MAX_DENOMINATOR, Names};

/// Vertices are numbered in the order of the file, and so are each vertex's edges.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    pub label: String,
    pub names: Names,
    pub start: u32,
    /// Empty where turns alternate.
    pub owners: Vec<Player>,
    /// Each vertex's first edge, and then the number of edges.
    pub first_edge: Vec<u32>,
    pub targets: Vec<u32>,
    /// The user's weights times `denominator`.
    pub weights: Vec<i128>,
    pub denominator: i128,
    /// The loops that `--dead-ends loop` added, in order.
    pub added_loops: Vec<u32>,
}

impl Graph {
    /// A graph with whole weights and no owners, from (from, to, weight) in the order of the file.
    pub fn new(vertices: usize, edges: &[(u32, u32, i128)]) -> Self {
        let ends = |edge: usize| (edges[edge].0, edges[edge].1);
        Self::of_edges(vertices, edges.len(), ends, |edge| edges[edge].2)
    }

    /// The same from the ends and the weight of each of `edges`.
    pub fn of_edges(
        vertices: usize,
        edges: usize,
        ends: impl Fn(usize) -> (u32, u32),
        weight: impl Fn(usize) -> i128,
    ) -> Self {
        let (first_edge, order) = group_by_key(vertices, (0..edges).map(|edge| ends(edge).0));
        let edges = order.iter().map(|&edge| edge as usize);
        let (targets, weights) = edges.map(|edge| (ends(edge).1, weight(edge))).unzip();
        Self { first_edge, targets, weights, denominator: 1, ..Self::default() }
    }

    pub fn vertices(&self) -> usize {
        self.first_edge.len() - 1
    }

    pub fn edges_from(&self, vertex: usize) -> Range<usize> {
        self.first_edge[vertex] as usize..self.first_edge[vertex + 1] as usize
    }

    pub fn target(&self, edge: usize) -> usize {
        self.targets[edge] as usize
    }

    pub fn name(&self, vertex: usize) -> Cow<'_, str> {
        self.names.of(vertex)
    }

    /// An edge's weight as the user gave it.
    pub fn weight(&self, edge: usize) -> Payoff {
        Payoff::whole(self.weights[edge]).over(self.denominator)
    }

    /// The sum of some edges' weights, as the user gave them.
    pub fn sum(&self, edges: &[u32]) -> Payoff {
        Payoff::whole(edges.iter().map(|&e| self.weights[e as usize]).sum()).over(self.denominator)
    }

    /// Where an edge leads: `b`, or `b #2` for the second of several edges from `from` to `b`.
    pub fn step_name(&self, from: usize, edge: usize) -> Cow<'_, str> {
        let (to, siblings) = (self.target(edge), self.edges_from(from));
        let parallel = |edges: Range<usize>| edges.filter(|&e| self.target(e) == to).count();
        match parallel(siblings.clone()) {
            1 => self.name(to),
            _ => format!("{} #{}", self.name(to), parallel(siblings.start..edge + 1)).into(),
        }
    }

    /// `a -> b -> c`.
    pub fn path_name(&self, mut from: usize, edges: &[u32]) -> String {
        let mut text = self.name(from).into_owned();
        for &edge in edges {
            text += " -> ";
            text += &self.step_name(from, edge as usize);
            from = self.target(edge as usize);
        }
        text
    }

    /// The largest whole weight with which no sum that a solver forms can overflow. The largest are
    /// potentials: up to a few times the weight times the square of the number of positions.
    pub fn weight_limit(vertices: usize) -> i128 {
        (1 << 118) / (vertices.max(1) as i128).pow(2)
    }

    /// Whether a graph from outside can be used without a panic.
    pub fn is_sound(&self) -> bool {
        let Some(vertices) = self.first_edge.len().checked_sub(1) else { return false };
        let limit = Self::weight_limit(vertices);
        (self.start as usize) < vertices
            && self.first_edge[0] == 0
            && self.first_edge.is_sorted()
            && self.first_edge[vertices] as usize == self.targets.len()
            && self.weights.len() == self.targets.len()
            && [0, vertices].contains(&self.owners.len())
            && !matches!(&self.names, Names::Listed(names) if names.len() != vertices)
            && (1..=MAX_DENOMINATOR).contains(&self.denominator)
            && self.targets.iter().all(|&to| (to as usize) < vertices)
            && self.weights.iter().all(|weight| (-limit..=limit).contains(weight))
    }
}

/// Sorts items stably by keys below `groups`. Returns where each group starts, and then the end; and
/// the items' indices.
pub fn group_by_key(
    groups: usize,
    keys: impl Iterator<Item = u32> + Clone,
) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0_u32; groups + 2];
    keys.clone().for_each(|key| starts[key as usize + 2] += 1);
    for group in 2..starts.len() {
        starts[group] += starts[group - 1];
    }
    let mut order = vec![0; starts[groups + 1] as usize];
    for (index, key) in keys.enumerate() {
        let next = &mut starts[key as usize + 1];
        order[*next as usize] = index as u32;
        *next += 1;
    }
    starts.pop();
    (starts, order)
}
