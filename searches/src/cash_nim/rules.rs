//! Cash Nim, plainly.
//!
//! It is Nim with coins, and each player keeps what they take. The winner of the Nim game makes only
//! winning moves, and among those leaves the loser the fewest coins. The loser takes all that they can.

use std::collections::BTreeMap;

use smallvec::SmallVec;

pub type Heaps = SmallVec<[u32; 4]>;

/// What the loser gets from each P-position, which is the loser's to move from.
pub type Values = BTreeMap<Heaps, u64>;

pub fn nim_sum(heaps: &[u32]) -> u32 {
    heaps.iter().fold(0, |sum, heap| sum ^ heap)
}

pub fn coins(heaps: &[u32]) -> u64 {
    heaps.iter().copied().map(u64::from).sum()
}

fn lowered(heaps: &[u32], place: usize, to: u32) -> Heaps {
    let mut after = Heaps::from(heaps);
    after[place] = to;
    after
}

/// The P-positions that one move reaches.
pub fn winning_moves(heaps: &[u32]) -> impl Iterator<Item = Heaps> {
    let sum = nim_sum(heaps);
    let places = (0..heaps.len()).filter(move |&place| heaps[place] ^ sum < heaps[place]);
    places.map(move |place| lowered(heaps, place, heaps[place] ^ sum))
}

/// What the loser gets, and the position after a best move, if there is a move. `values` has the
/// P-positions below these heaps.
pub fn best_move(heaps: &[u32], values: &Values) -> Option<(u64, Heaps)> {
    if nim_sum(heaps) != 0 {
        return winning_moves(heaps).filter_map(|after| Some((*values.get(&after)?, after))).min();
    }
    let places = 0..heaps.len();
    let moves = places.flat_map(|place| (0..heaps[place]).map(move |to| lowered(heaps, place, to)));
    let gain =
        |after: Heaps| Some((coins(heaps) - coins(&after) + best_move(&after, values)?.0, after));
    moves.filter_map(gain).max()
}

/// Those of all P-positions at or below some heaps.
pub fn values(limits: &[u32]) -> Values {
    let (mut values, mut beginnings) = (Values::new(), vec![Heaps::new()]);
    let Some((&last_limit, limits)) = limits.split_last() else { return values };
    for &limit in limits {
        let longer =
            |heaps: Heaps| (0..=limit).map(move |heap| [&heaps[..], &[heap]].concat().into());
        beginnings = beginnings.into_iter().flat_map(longer).collect();
    }
    for mut heaps in beginnings.into_iter().filter(|heaps| nim_sum(heaps) <= last_limit) {
        heaps.push(nim_sum(&heaps));
        let loser = best_move(&heaps, &values).map_or(0, |best| best.0);
        values.insert(heaps, loser);
    }
    values
}
