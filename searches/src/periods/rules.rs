//! Subtraction games, as plainly as they can be put.

use serde::{Deserialize, Serialize};

use crate::MoveSet;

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

    /// The values of the heaps 0, 1, 2 and so on, for ever.
    pub fn values(&self, sequence: Sequence) -> Values<'_> {
        let recent = vec![0; (self.moves.max_move() as usize + 1).next_power_of_two()];
        let reached_from = vec![None; self.moves.moves().len() + 1];
        Values { rules: self, sequence, heap: 0, recent, reached_from }
    }
}

/// A sequence being worked out, heap by heap.
#[derive(Clone, Debug)]
pub struct Values<'a> {
    rules: &'a Rules,
    sequence: Sequence,
    /// The next heap.
    heap: u64,
    /// A ring of the latest values, whose length is a power of two.
    recent: Vec<u32>,
    /// For each nim-value, the last heap that had a move to it.
    reached_from: Vec<Option<u64>>,
}

impl Values<'_> {
    /// The value of one of the last max S + 1 heaps.
    pub fn of(&self, heap: u64) -> u32 {
        self.recent[self.slot(heap)]
    }

    /// Works out the value of the next heap.
    pub fn advance(&mut self) -> u32 {
        let heap = self.heap;
        let mut options = self.rules.options(heap);
        let value = match self.sequence {
            Sequence::Outcome => options.any(|(_, left)| self.of(left) == 0).into(),
            Sequence::Nim => {
                for (_, left) in options {
                    let value = self.of(left) as usize;
                    self.reached_from[value] = Some(heap);
                }
                self.reached_from.iter().take_while(|&&from| from == Some(heap)).count() as u32
            }
        };
        let slot = self.slot(heap);
        self.recent[slot] = value;
        self.heap += 1;
        value
    }

    fn slot(&self, heap: u64) -> usize {
        heap as usize & (self.recent.len() - 1)
    }
}

impl Iterator for Values<'_> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        Some(self.advance())
    }
}
