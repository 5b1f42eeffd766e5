//! What is left of a question: the top of its search tree, whose leaves are smaller questions.

use std::ops::Range;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Question, Score, favours};
use crate::cycle::rules::Player;

/// Deeper forks are not reported as solved, since their paths would take quadratic room.
const REPORTED_DEPTH: usize = 256;

/// A fork that has been solved, with its bound.
pub type Solved = (Question, Score);

/// What a search made of a question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Finding {
    /// With the positions that it cost.
    Bound(#[serde(deserialize_with = "super::read_score")] Score, u64),
    /// It ran out of budget, and left this.
    Tree(#[serde(deserialize_with = "read_tree")] Vec<Node>),
}

/// A tree is a list of these in preorder, so that no depth can overflow the stack.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub depth: u32,
    /// The move that leads here.
    pub by: u32,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// Not searched yet.
    Open,
    /// Of the moves that are not its children any more: their best bound, and what they cost.
    Fork {
        mover: Player,
        #[serde(deserialize_with = "super::read_score")]
        best: Score,
        spent: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frontier {
    question: Question,
    #[serde(deserialize_with = "read_tree")]
    nodes: Vec<Node>,
}

/// Reads a list of nodes, and refuses one that is no tree.
fn read_tree<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Node>, D::Error> {
    let nodes = Vec::<Node>::deserialize(from)?;
    let follows =
        |a: &Node, b: &Node| b.depth > 0 && b.depth - u32::from(a.shape != Shape::Open) <= a.depth;
    let is_tree = nodes.first().is_some_and(|root| root.depth == 0) && nodes.is_sorted_by(follows);
    if is_tree { Ok(nodes) } else { Err(D::Error::custom("a frontier is no tree")) }
}

impl Frontier {
    pub fn new(question: Question) -> Self {
        Self { question, nodes: vec![Node { depth: 0, by: 0, shape: Shape::Open }] }
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// Each move that it names.
    pub fn moves(&self) -> impl Iterator<Item = u32> {
        self.question.path.iter().copied().chain(self.nodes[1..].iter().map(|node| node.by))
    }

    pub fn shares(&self, most: usize, budget: u64) -> Vec<Range<usize>> {
        super::shares::shares(&self.nodes, most, budget as f32)
    }

    /// What is left once `find` has been asked, in order, about each leaf that still matters; or else
    /// the answer. Forks that this solves go to `solved`.
    pub fn with(
        &self,
        solved: &mut Vec<Solved>,
        mut find: impl FnMut(usize, &Question) -> Option<Finding>,
    ) -> Result<Self, Score> {
        let mut pruned = Pruned { threshold: self.question.threshold, ..Pruned::default() };
        let mut question = self.question.clone();
        for (index, &node) in self.nodes.iter().enumerate() {
            if node.depth > 0 {
                question.path.truncate(self.question.path.len() + node.depth as usize - 1);
                question.path.push(node.by);
            }
            let is_wanted = node.shape == Shape::Open && pruned.climb_to(node.depth);
            match is_wanted.then(|| find(index, &question)).flatten() {
                None => pruned.add(node),
                Some(Finding::Bound(bound, cost)) => pruned.settle(bound, cost),
                Some(Finding::Tree(tree)) => {
                    for (index, below) in tree.into_iter().enumerate() {
                        let by = if index == 0 { node.by } else { below.by };
                        pruned.add(Node { depth: node.depth + below.depth, by, ..below });
                    }
                }
            }
        }
        pruned.climb_to(0);
        solved.extend(pruned.solved.into_iter().map(|(below, bound)| {
            let path = [&self.question.path[..], &below].concat();
            (Question { path, ..self.question }, bound)
        }));
        pruned.answer.map_or(Ok(Self { question: self.question.clone(), nodes: pruned.nodes }), Err)
    }
}

/// A tree being copied without what is settled or moot.
#[derive(Default)]
struct Pruned {
    threshold: Score,
    nodes: Vec<Node>,
    /// The indices of the forks above the next node.
    forks: Vec<usize>,
    /// Whether the last of them has found a move that is good enough.
    is_cut: bool,
    answer: Option<Score>,
    solved: Vec<(Vec<u32>, Score)>,
}

impl Pruned {
    fn add(&mut self, node: Node) {
        if self.climb_to(node.depth) {
            if matches!(node.shape, Shape::Fork { .. }) {
                self.forks.push(self.nodes.len());
            }
            self.nodes.push(node);
        }
    }

    /// Leaves the forks at `depth` and below, and says whether a node at that depth still matters.
    fn climb_to(&mut self, depth: u32) -> bool {
        while self.forks.len() > depth as usize
            && let Some(fork) = self.forks.pop()
        {
            self.is_cut = false;
            if let [Node { shape: Shape::Fork { best, spent, .. }, .. }] = self.nodes[fork..] {
                if self.forks.len() < REPORTED_DEPTH {
                    let path = self.forks.iter().chain([&fork]).skip(1).map(|&f| self.nodes[f].by);
                    self.solved.push((path.collect(), best));
                }
                self.nodes.pop();
                self.settle(best, spent);
            }
        }
        !self.is_cut
    }

    /// Gives the last fork the bound of one of its moves.
    fn settle(&mut self, bound: Score, cost: u64) {
        let Some(&fork) = self.forks.last() else {
            self.answer = Some(bound);
            return;
        };
        if let Shape::Fork { mover, best, spent } = &mut self.nodes[fork].shape {
            (*best, *spent) = (mover.best(*best, bound), spent.saturating_add(cost));
            if favours(*mover, bound, self.threshold) {
                self.is_cut = true;
                self.nodes.truncate(fork + 1);
            }
        }
    }
}
