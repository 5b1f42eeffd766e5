//! A proof-number search over whole histories, whose leaves are sure wins.
//!
//! No result is carried from one history to another, so superko cannot mislead it.

use serde::{Deserialize, Serialize};

use super::graph::{Graph, Id};
use super::sure_wins::SureWins;
use crate::go::rules::{BLACK, Position, WHITE};

const NEVER: u32 = u32::MAX;

/// A turn, whose children say who must place a stone; or one of those, whose children are turns.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    position: Id,
    is_black: bool,
    /// For each colour, at least how many leaves it must still win.
    work: [u32; 2],
    children: Box<[Node]>,
}

impl Node {
    fn mover(&self) -> usize {
        if self.is_black { BLACK } else { WHITE }
    }

    /// Whether Black gets the target, once that is proved.
    pub fn verdict(&self) -> Option<bool> {
        self.work.contains(&0).then_some(self.work[BLACK] == 0)
    }

    pub fn size(&self) -> usize {
        1 + self.children.iter().map(Self::size).sum::<usize>()
    }

    fn update(&mut self) {
        let (mover, work) =
            (self.mover(), |colour: usize| self.children.iter().map(move |c| c.work[colour]));
        let best = work(mover).min().unwrap_or(NEVER);
        let all = work(1 - mover).fold(0, u32::saturating_add);
        (self.work[mover], self.work[1 - mover]) = (best, all);
        if self.verdict().is_some() {
            self.children = Box::default();
        }
    }
}

/// Whether Black gets a target after some history.
pub struct Proof<'a> {
    graph: &'a Graph,
    target: i32,
    history: Vec<Id>,
    sure: [SureWins; 2],
}

impl<'a> Proof<'a> {
    /// The question, and its root: the turn of `mover` at the last position of `history`.
    pub fn new(graph: &'a Graph, target: i32, history: &[Position], mover: usize) -> (Self, Node) {
        let history = history.iter().map(|&position| graph.id(position)).collect();
        let mut proof = Self { graph, target, history, sure: Default::default() };
        proof.find_sure_wins();
        let last = proof.history.pop().expect("a history starts with the empty board");
        let root = proof.turn(last, mover);
        (proof, root)
    }

    /// Expands the leaf that promises most. It fails only for a tree that it did not make.
    pub fn step(&mut self, turn: &mut Node) -> Option<()> {
        let is_new =
            (turn.position as usize) < self.graph.size() && !self.history.contains(&turn.position);
        is_new.then(|| self.history.push(turn.position))?;
        let mover = turn.mover();
        let placing = turn.children.iter_mut().min_by_key(|child| child.work[mover])?;
        let placer = placing.mover();
        match placing.children.iter_mut().min_by_key(|child| child.work[placer]) {
            Some(next) => self.step(next)?,
            None => {
                self.find_sure_wins();
                let moves = self.moves(turn.position, placer);
                placing.children = moves.map(|next| self.turn(next, 1 - placer)).collect();
            }
        }
        placing.update();
        turn.update();
        self.history.pop().map(drop)
    }

    fn find_sure_wins(&mut self) {
        for (colour, sure) in self.sure.iter_mut().enumerate() {
            sure.find(self.graph, colour, self.target, &self.history);
        }
    }

    fn moves(&self, position: Id, colour: usize) -> impl Iterator<Item = Id> {
        self.graph.next[colour].of(position).iter().copied().filter(|to| !self.history.contains(to))
    }

    /// Who may be made to place a stone on a turn.
    fn placers(&self, position: Id, mover: usize) -> impl Iterator<Item = usize> {
        [mover, 1 - mover]
            .into_iter()
            .take(1 + usize::from(self.graph.suits(position, mover, self.target)))
    }

    fn wins_turn(&self, colour: usize, position: Id, mover: usize) -> bool {
        let wins = |placer| self.sure[colour].wins(position, placer == colour);
        let mut placers = self.placers(position, mover);
        if colour == mover { placers.any(wins) } else { placers.all(wins) }
    }

    fn turn(&self, position: Id, mover: usize) -> Node {
        let leaf = |placer: usize| {
            let (other, mut work) = (1 - placer, [1; 2]);
            let is_open = |&next: &Id| !self.wins_turn(other, next, other);
            work[other] = self.moves(position, placer).filter(is_open).count() as u32;
            if self.sure[placer].wins(position, true) {
                (work[placer], work[other]) = (0, NEVER);
            } else if work[other] == 0 {
                work[placer] = NEVER;
            }
            Node { position, is_black: placer == BLACK, work, children: Box::default() }
        };
        let children = self.placers(position, mover).map(leaf).collect();
        let mut turn = Node { position, is_black: mover == BLACK, work: [1; 2], children };
        turn.update();
        turn
    }
}
