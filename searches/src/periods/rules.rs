//! Subtraction games, as plainly as they can be put.

use serde::{Deserialize, Serialize};

use crate::kit::MoveSet;

/// A move takes s counters from a heap, for some s in `moves`. Who cannot move loses.
#[derive(Clone, Debug)]
pub struct Rules {
    pub moves: MoveSet,
    /// Whether a move may take more counters than there are, which empties the heap.
    pub overshoot: bool,
}

/// A value for each heap. In both, 0 means that the player to move loses: a P-position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Sequence {
    /// 1 if some move leads to a 0, and otherwise 0.
    #[default]
    #[value(help = "Who wins from each heap")]
    Outcome,
    /// The least value to which no move leads.
    #[value(help = "The nim-value of each heap", alias = "grundy")]
    Nim,
}

impl Rules {
    /// Each legal move from `heap`, with the heap that it leaves.
    pub fn options(&self, heap: u64) -> impl Iterator<Item = (u32, u64)> {
        let is_legal = move |&&s: &&u32| u64::from(s) <= heap || (self.overshoot && heap > 0);
        self.moves.moves().iter().filter(is_legal).map(move |&s| (s, heap.saturating_sub(s.into())))
    }

    /// The values of the first `heaps` heaps, from 0.
    pub fn values(&self, sequence: Sequence, heaps: usize) -> Vec<u32> {
        let mut values: Vec<u32> = Vec::with_capacity(heaps);
        // No value is above the number of moves.
        let mut is_reached = vec![false; self.moves.moves().len() + 1];
        for heap in 0..heaps as u64 {
            let mut reached = self.options(heap).map(|(_, left)| values[left as usize]);
            let value = match sequence {
                Sequence::Outcome => reached.any(|value| value == 0).into(),
                Sequence::Nim => {
                    is_reached.fill(false);
                    reached.for_each(|value| is_reached[value as usize] = true);
                    is_reached.iter().take_while(|&&is_reached| is_reached).count() as u32
                }
            };
            values.push(value);
        }
        values
    }
}
