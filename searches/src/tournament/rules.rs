//! Partizan subtraction games, as plainly as they can be put.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::kit::MoveSet;

/// Left takes s counters from a heap, for some s in `left`, and Right takes t, for some t in
/// `right`. Who cannot move loses.
#[derive(Clone, Copy, Debug)]
pub struct Rules<'a> {
    pub left: &'a MoveSet,
    pub right: &'a MoveSet,
    /// Whether a move may take more counters than there are, which empties the heap.
    pub overshoot: bool,
}

/// Who wins from a heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Whoever moves second.
    P,
    /// Left, whoever starts.
    L,
    /// Right, whoever starts.
    R,
    /// Whoever moves first.
    N,
}

/// What a pair of sets is, by the part of its outcomes that repeats for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Class {
    /// Only L.
    LeftDominates,
    /// Only R.
    RightDominates,
    /// L or R but not both, and some other outcome.
    Weak,
    /// Both L and R.
    Fair,
    /// Neither L nor R.
    Impartial,
}

impl Rules<'_> {
    /// The outcomes of the first `heaps` heaps, from 0.
    pub fn outcomes(&self, heaps: usize) -> Vec<Outcome> {
        use Outcome::*;
        let mut outcomes = Vec::with_capacity(heaps);
        for heap in 0..heaps {
            // Who starts wins by a move to a heap that is P, or that is theirs whoever starts.
            let can_win = |moves: &MoveSet, theirs: Outcome| {
                let moves = moves.moves().iter().map(|&s| s as usize);
                let mut legal = moves.filter(|&s| s <= heap || (self.overshoot && heap > 0));
                legal.any(|s| [P, theirs].contains(&outcomes[heap.saturating_sub(s)]))
            };
            outcomes.push(match (can_win(self.left, L), can_win(self.right, R)) {
                (false, false) => P,
                (true, false) => L,
                (false, true) => R,
                (true, true) => N,
            });
        }
        outcomes
    }

    /// The largest move of either player. This many outcomes in a row fix all later ones.
    pub fn max_move(&self) -> u32 {
        self.left.max_move().max(self.right.max_move())
    }
}

impl Class {
    /// The class of a pair, by whether its repeating part is constant, has an L, and has an R.
    pub fn of(is_constant: bool, has_l: bool, has_r: bool) -> Self {
        match (has_l, has_r) {
            (true, false) if is_constant => Self::LeftDominates,
            (false, true) if is_constant => Self::RightDominates,
            (true, false) | (false, true) => Self::Weak,
            (true, true) => Self::Fair,
            (false, false) => Self::Impartial,
        }
    }

    /// Whichever of the two dominates, if either does.
    pub fn winner<T>(self, left: T, right: T) -> Option<T> {
        match self {
            Self::LeftDominates => Some(left),
            Self::RightDominates => Some(right),
            Self::Weak | Self::Fair | Self::Impartial => None,
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LeftDominates | Self::RightDominates => "dominated",
            Self::Weak => "weak",
            Self::Fair => "fair",
            Self::Impartial => "impartial",
        })
    }
}
