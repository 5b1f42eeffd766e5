//! The players in memory, indexed so that one set meets a whole band at once.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::Grid;
use crate::kit::MoveSet;
use crate::kit::simd::Bits512;

/// The order of players: by the sum of 2^s over their moves. So the largest move never falls, and
/// a set comes after all its subsets.
pub fn order(a: &MoveSet, b: &MoveSet) -> Ordering {
    a.moves().iter().rev().cmp(b.moves().iter().rev())
}

/// Distinct sets, in [`order`].
pub struct Roster {
    pub sets: Vec<MoveSet>,
    /// The [`bits`] of each set.
    pub bits: Vec<u64>,
    pub bands: Vec<Band>,
}

/// The players of one band, by what they have.
pub struct Band {
    /// Each move of any of them, in ascending order.
    pub moves: Vec<u32>,
    /// For each of `moves`, the players that have it.
    pub holders: Vec<Bits512>,
    /// The [`bits`] of `moves`.
    pub bits: u64,
    pub sizes: Ladder,
    pub least_moves: Ladder,
}

/// The players of a band, sorted by a number.
pub struct Ladder {
    /// The numbers that occur, in ascending order.
    rungs: Vec<u32>,
    /// The players below each rung, and then all.
    below: Vec<Bits512>,
}

impl Roster {
    pub fn new(sets: Vec<MoveSet>, grid: Grid) -> Self {
        let bands = sets.chunks(grid.side).map(Band::new).collect();
        Self { bits: sets.iter().map(|set| bits(set.moves())).collect(), bands, sets }
    }
}

impl Band {
    fn new(sets: &[MoveSet]) -> Self {
        let (moves, holders) = group(sets, |set| set.moves().iter().copied());
        let sizes = Ladder::new(sets, |set| set.moves().len() as u32);
        let least_moves = Ladder::new(sets, |set| set.moves()[0]);
        Self { bits: bits(&moves), moves, holders, sizes, least_moves }
    }
}

impl Ladder {
    fn new(sets: &[MoveSet], number: impl Fn(&MoveSet) -> u32) -> Self {
        let (rungs, players) = group(sets, |set| [number(set)]);
        let mut below = vec![Bits512::EMPTY];
        for (rung, players) in players.into_iter().enumerate() {
            below.push(below[rung] | players);
        }
        Self { rungs, below }
    }

    /// The players whose number is less than `number`.
    #[inline(always)]
    pub fn below(&self, number: u32) -> Bits512 {
        self.below[self.rungs.partition_point(|&rung| rung < number)]
    }
}

/// Bit s - 1 says whether s is one of `moves`, up to 64.
fn bits(moves: &[u32]) -> u64 {
    moves.iter().map(|s| 1_u64.unbounded_shl(s - 1)).sum()
}

/// Each key of any of the sets, in ascending order, and for each the sets that have it.
fn group<'a, Keys: IntoIterator<Item = u32>>(
    sets: &'a [MoveSet],
    keys: impl Fn(&'a MoveSet) -> Keys,
) -> (Vec<u32>, Vec<Bits512>) {
    let mut groups = BTreeMap::<u32, Bits512>::new();
    for (player, set) in sets.iter().enumerate() {
        keys(set).into_iter().for_each(|key| groups.entry(key).or_default().insert(player));
    }
    groups.into_iter().unzip()
}
