//! Of equally good moves, the first in the file.
//!
//! A move that keeps the value is not always good: it may let the opponent close a worse cycle. It is
//! good exactly when the potentials can be bent to cover it, which is a search for shortest paths.

use std::collections::BinaryHeap;

use super::{Proof, excess};
use crate::cycle::rules::{Arena, Payoff, Player};

/// The work is quadratic, so larger games keep the first move that their potentials already cover.
const MOST_EDGES: usize = 2000;

/// Moves each choice forward until no earlier move could take its place.
pub fn prefer_early_moves(arena: &Arena, proof: &mut Proof) {
    if arena.graph.targets.len() > MOST_EDGES {
        return;
    }
    let [max, min] = [Player::Max, Player::Min].map(|player| {
        let mut potentials = proof.potentials.clone();
        while improve_once(arena, proof, player, &mut potentials) {}
        potentials
    });
    proof.min_potentials = Some(min).filter(|min| *min != max);
    proof.potentials = max;
}

fn improve_once(
    arena: &Arena,
    proof: &mut Proof,
    player: Player,
    potentials: &mut Vec<i128>,
) -> bool {
    let mut changed = false;
    for position in arena.positions().filter(|&position| arena.mover(position) == player) {
        let earlier = arena.moves(position).take(proof.choices[position] as usize).enumerate();
        let mut covered = earlier.filter_map(|(choice, edge)| {
            Some((choice, cover(arena, proof, player, potentials, position, edge)?))
        });
        if let Some((choice, bent)) = covered.next() {
            (proof.choices[position], *potentials, changed) = (choice as u32, bent, true);
        }
    }
    changed
}

/// Potentials that prove `player`'s strategy with `edge` played at `position`, if there are any.
fn cover(
    arena: &Arena,
    proof: &Proof,
    player: Player,
    potentials: &[i128],
    position: usize,
    edge: usize,
) -> Option<Vec<i128>> {
    let (rank, mean, target) =
        (proof.ranks[position], proof.value(position), arena.after(position, edge));
    if proof.ranks[target] != rank || !matches!(mean, Payoff::Finite(_)) {
        return None;
    }
    let slack = |from: usize, edge: usize| {
        let excess = excess(arena.graph.weights[edge], &mean);
        player.gain(excess + potentials[arena.after(from, edge)] - potentials[from])
    };
    let mut bent = potentials.to_vec();
    let mut shortfalls = BinaryHeap::from([(-slack(position, edge), position)]);
    while let Some((shortfall, at)) = shortfalls.pop().filter(|&(shortfall, _)| shortfall > 0) {
        if at == target {
            return None;
        }
        if bent[at] == potentials[at] {
            bent[at] -= player.gain(shortfall);
            let is_played = |&(from, edge): &(usize, usize)| {
                proof.ranks[from] == rank
                    && (arena.mover(from) != player || proof.best_move(arena, from) == Some(edge))
            };
            let before = arena.moves_into(at).filter(is_played);
            shortfalls.extend(before.map(|(from, edge)| (shortfall - slack(from, edge), from)));
        }
    }
    Some(bent)
}
