//! What is left of a question: the top of its search tree, whose leaves are smaller questions.
//!
//! Where the mover's first move has failed, the others will probably all have to be searched too, so
//! they can be searched at once. Elsewhere only the first is offered, as it may make the rest moot.

use serde::{Deserialize, Serialize};

use super::{Question, Score, favours};
use crate::cycle::value::Player;

/// What a search made of a question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Finding {
    Bound(Score),
    /// It ran out of budget, and left this.
    Tree(Vec<Node>),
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
    /// Not searched yet, and on offer.
    Task,
    /// `best` is the best bound among the moves that are not its children any more.
    Fork { mover: Player, best: Score, has_failed_move: bool },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frontier {
    question: Question,
    nodes: Vec<Node>,
}

impl Frontier {
    pub fn new(question: Question) -> Self {
        Self { question, nodes: vec![Node { depth: 0, by: 0, shape: Shape::Open }] }
    }

    /// Offers up to `most` leaves, in the order in which one thread would search them.
    pub fn choose_tasks(&mut self, mut most: u64) {
        // For each depth on the way here, whether the next node of that depth is worth searching, and
        // whether its later siblings are.
        let mut wanted = vec![(true, false)];
        for node in &mut self.nodes {
            let depth = node.depth as usize;
            wanted.truncate(depth + 1);
            let (is_wanted, later) = wanted[depth];
            wanted[depth].0 = later;
            if let Shape::Fork { has_failed_move, .. } = node.shape {
                wanted.push((is_wanted, is_wanted && has_failed_move));
            } else {
                node.shape = if is_wanted && most > 0 { Shape::Task } else { Shape::Open };
                most -= u64::from(node.shape == Shape::Task);
            }
        }
    }

    pub fn tasks(&self) -> u64 {
        self.nodes.iter().filter(|node| node.shape == Shape::Task).count() as u64
    }

    pub fn task(&self, index: u64) -> Option<Question> {
        let mut tasks = self.nodes.iter().enumerate().filter(|(_, node)| node.shape == Shape::Task);
        let (leaf, _) = tasks.nth(index as usize)?;
        let mut question = self.question.clone();
        for node in &self.nodes[1..=leaf] {
            question.path.truncate(self.question.path.len() + node.depth as usize - 1);
            question.path.push(node.by);
        }
        Some(question)
    }

    /// What is left given some tasks' findings, in the order of the tasks; or else the answer.
    pub fn with(&self, findings: &[(u64, Finding)]) -> Result<Self, Score> {
        let mut pruned = Pruned { threshold: self.question.threshold, ..Pruned::default() };
        let (mut findings, mut tasks) = (findings.iter().peekable(), 0);
        for &node in &self.nodes {
            let is_task = node.shape == Shape::Task;
            match findings.next_if(|(task, _)| is_task && *task == tasks) {
                None => pruned.add(node),
                Some((_, Finding::Bound(bound))) => {
                    if pruned.climb_to(node.depth) {
                        pruned.settle(*bound);
                    }
                }
                Some((_, Finding::Tree(tree))) => {
                    for (index, below) in tree.iter().enumerate() {
                        let by = if index == 0 { node.by } else { below.by };
                        pruned.add(Node { depth: node.depth + below.depth, by, ..*below });
                    }
                }
            }
            tasks += u64::from(is_task);
        }
        pruned.climb_to(0);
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
            if let [Node { shape: Shape::Fork { best, .. }, .. }] = self.nodes[fork..] {
                self.nodes.pop();
                self.settle(best);
            }
        }
        !self.is_cut
    }

    /// Gives the last fork the bound of one of its moves.
    fn settle(&mut self, bound: Score) {
        let Some(&fork) = self.forks.last() else {
            self.answer = Some(bound);
            return;
        };
        if let Shape::Fork { mover, best, has_failed_move } = &mut self.nodes[fork].shape {
            (*best, *has_failed_move) = (mover.best(*best, bound), true);
            if favours(*mover, bound, self.threshold) {
                self.is_cut = true;
                self.nodes.truncate(fork + 1);
            }
        }
    }
}
