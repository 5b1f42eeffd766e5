//! Cheap guesses at which of two sets dominates, and how they fare.

use serde::{Deserialize, Serialize};

use super::roster::Band;
use super::{Pair, Place, Roster, Tile};
use crate::kit::MoveSet;
use crate::kit::simd::{Bits512, VectorPath};

/// The predictors, in the order of a [`Scores`]. They favour the set with more moves, the set with
/// the smaller least move, and the set of which the other is a subset.
pub const NAMES: [&str; 3] = ["more_moves", "smaller_least_move", "subset"];

pub type Scores = [Score; NAMES.len()];

/// How one predictor fared, in the pairs where it has a favourite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    pub correct: u64,
    pub wrong: Misses,
    pub drawn: Misses,
    pub unresolved: u64,
}

/// Pairs in which the favourite did not win.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Misses {
    pub count: u64,
    /// The smallest, and whether its favourite is Right.
    pub smallest: Option<(Pair, bool)>,
}

impl Score {
    pub fn merge(&mut self, other: Self) {
        self.correct = self.correct.saturating_add(other.correct);
        self.wrong.merge(other.wrong);
        self.drawn.merge(other.drawn);
        self.unresolved = self.unresolved.saturating_add(other.unresolved);
    }
}

impl Misses {
    fn merge(&mut self, other: Self) {
        self.count = self.count.saturating_add(other.count);
        self.smallest = self.smallest.into_iter().chain(other.smallest).min();
    }

    /// Adds some pairs of a row. Rows must come in order.
    #[inline(always)]
    fn add(&mut self, place: Place, row: usize, columns: Bits512, for_right: Bits512) {
        self.count += columns.count();
        if self.smallest.is_none() && self.count > 0 {
            let miss = |column| (place.pair(row, column), for_right.has(column));
            self.smallest = columns.least().map(miss);
        }
    }
}

/// Scores the predictors on one tile.
pub fn score(path: VectorPath, roster: &Roster, place: Place, tile: &Tile) -> Scores {
    let (pairs, drawn) = (place.pairs(), &tile.drawn);
    let mut unresolved = vec![Bits512::EMPTY; place.rows()];
    for cell in tile.unresolved() {
        unresolved[cell.row()].insert(cell.column());
    }
    let bits = &roster.bits[place.grid.band(place.right)];
    let mut scores = Scores::default();
    path.counting(
        #[inline(always)]
        || {
            for (row, right) in roster.sets[place.grid.band(place.right)].iter().enumerate() {
                let right_wins = tile.right_wins[row];
                let left_wins = pairs[row] & !right_wins & !drawn[row];
                let favourites = favourites(&roster.bands[place.left], right, bits[row]);
                for (score, (for_left, for_right)) in scores.iter_mut().zip(favourites) {
                    let applies = for_left | for_right;
                    score.correct += (for_left & left_wins | for_right & right_wins).count();
                    let wrong = for_left & right_wins | for_right & left_wins;
                    score.wrong.add(place, row, wrong, for_right);
                    score.drawn.add(place, row, applies & drawn[row] & !unresolved[row], for_right);
                    score.unresolved += (applies & unresolved[row]).count();
                }
            }
        },
    );
    scores
}

/// For each predictor, the Lefts that it favours over `right`, and those over which it favours
/// `right`. Only Lefts that come before `right` count, and none of those contains it.
#[inline(always)]
fn favourites(lefts: &Band, right: &MoveSet, bits: u64) -> [(Bits512, Bits512); NAMES.len()] {
    let Band { moves, holders, bits: their_bits, sizes, least_moves } = lefts;
    let (size, least) = (right.moves().len() as u32, right.moves()[0]);
    let mut have_another_move = Bits512::EMPTY;
    let mut others = their_bits & !bits;
    while others != 0 {
        let smaller = their_bits & (others - 1) & !others;
        have_another_move = have_another_move | holders[smaller.count_ones() as usize];
        others &= others - 1;
    }
    for (s, &holders) in moves.iter().zip(holders).skip(their_bits.count_ones() as usize) {
        if right.moves().binary_search(s).is_err() {
            have_another_move = have_another_move | holders;
        }
    }
    [
        (!sizes.below(size + 1), sizes.below(size)),
        (least_moves.below(least), !least_moves.below(least + 1)),
        (Bits512::EMPTY, !have_another_move),
    ]
}
