//! Euclid's game: a move takes a multiple of one heap from the other, and must leave some of it.
//! Who cannot move loses.

use std::collections::BTreeSet;

/// The pairs of heaps, each up to `side`, from which the player to move loses.
pub fn p_positions(side: u64) -> BTreeSet<(u64, u64)> {
    let mut lost = BTreeSet::new();
    for position in (1..=side).flat_map(|a| (1..=side).map(move |b| (a, b))) {
        if !options(position).any(|option| lost.contains(&option)) {
            lost.insert(position);
        }
    }
    lost
}

fn options((a, b): (u64, u64)) -> impl Iterator<Item = (u64, u64)> {
    let leave = |heap: u64, other: u64| (1..=(heap - 1) / other).map(move |k| heap - k * other);
    leave(a, b).map(move |a| (a, b)).chain(leave(b, a).map(move |b| (a, b)))
}
