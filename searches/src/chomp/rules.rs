//! The rules of Chomp, and the plainest way to solve it.
//!
//! Two players take turns to bite a bar of chocolate whose top left square is poisoned. Taking the
//! poison is not a move, so the player who is left with it alone has no move, and loses.

use std::collections::{HashMap, HashSet};

/// Row lengths, longest first and none zero. The poisoned square counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(Vec<u32>);

/// The bite at a square, counted from (1,1) at the poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    pub row: u32,
    pub col: u32,
}

impl Move {
    /// The same bite with rows and columns exchanged.
    pub fn transposed(self) -> Self {
        Self { row: self.col, col: self.row }
    }
}

impl Position {
    /// The position with these row lengths, which must not increase. Empty rows are dropped.
    pub fn new(lengths: impl IntoIterator<Item = u32>) -> Self {
        Self(lengths.into_iter().take_while(|&length| length > 0).collect())
    }

    pub fn lengths(&self) -> &[u32] {
        &self.0
    }

    /// Any square but the poison may be bitten.
    pub fn moves(&self) -> impl Iterator<Item = Move> {
        let rows = (1..).zip(&self.0);
        rows.flat_map(|(row, &length)| (1..=length).map(move |col| Move { row, col })).skip(1)
    }

    /// A bite removes its square, and all that lie below it, to its right, or both.
    pub fn after(&self, bite: Move) -> Self {
        let rows = (1..).zip(&self.0);
        Self::new(rows.map(|(row, &n)| if row < bite.row { n } else { n.min(bite.col - 1) }))
    }

    /// The same game with rows and columns exchanged.
    pub fn transposed(&self) -> Self {
        Self::new((1..).map(|col| self.0.partition_point(|&length| length >= col) as u32))
    }

    /// The Grundy value of every position that fits inside this one: the least number that is not
    /// the value of a position one move away. The player to move loses exactly where it is 0.
    pub fn grundy_values(&self) -> HashMap<Self, u32> {
        let mut values = HashMap::new();
        for position in self.subpositions() {
            let near: HashSet<u32> = position.moves().map(|m| values[&position.after(m)]).collect();
            let least = (0..).take_while(|value| near.contains(value)).count();
            values.insert(position, least as u32);
        }
        values
    }

    /// Every position that fits inside this one, in lexicographic order, so that each comes after
    /// all those that it can move to.
    fn subpositions(&self) -> impl Iterator<Item = Self> {
        let mut lengths = vec![0; self.0.len()];
        std::iter::from_fn(move || {
            let can_grow =
                |&i: &usize| lengths[i] < self.0[i] && (i == 0 || lengths[i] < lengths[i - 1]);
            let row = (0..lengths.len()).rfind(can_grow)?;
            lengths[row] += 1;
            lengths[row + 1..].fill(0);
            Some(Self::new(lengths.iter().copied()))
        })
    }
}
