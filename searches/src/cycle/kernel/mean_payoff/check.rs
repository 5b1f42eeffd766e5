//! Checks a solution in linear time, sharing no code with the solver.
//!
//! Fix a player's strategy. If no move that is then possible makes the value worse for that player,
//! play settles among positions of one value. If each move there also pays that player at least the
//! value plus the drop in potential, then so does each cycle on average, as its drops cancel. So the
//! strategy secures the value; and when both players' do, the value is right.

use super::Proof;
use crate::cycle::rules::{Arena, Payoff, Player};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Flaw {
    #[error("a mean-payoff solution does not fit its graph")]
    Shape,
    #[error("a mean-payoff solution fails its check: {0}'s strategy, at vertex {1}")]
    Strategy(Player, String),
}

pub fn check(arena: &Arena, proof: &Proof) -> Result<(), Flaw> {
    let players = [Player::Max, Player::Min];
    let mut lengths = vec![proof.ranks.len(), proof.choices.len()];
    lengths.extend(players.map(|player| proof.potentials(player).len()));
    if lengths.iter().any(|&length| length != arena.positions().len())
        || !proof.values.is_sorted_by(|a, b| a < b)
        || proof.ranks.iter().any(|&rank| rank as usize >= proof.values.len())
    {
        return Err(Flaw::Shape);
    }
    for player in players {
        if let Some(position) = arena.positions().find(|&p| !is_secure(arena, proof, player, p)) {
            return Err(Flaw::Strategy(player, arena.graph.name(arena.vertex(position)).into()));
        }
    }
    Ok(())
}

fn is_secure(arena: &Arena, proof: &Proof, player: Player, from: usize) -> bool {
    let (value, potential) = (proof.value(from), proof.potentials(player));
    let holds = |edge: usize| {
        let to = arena.after(from, edge);
        if proof.ranks[to] != proof.ranks[from] {
            return player.prefers(&proof.ranks[to], &proof.ranks[from]);
        }
        let Payoff::Finite(mean) = value else {
            // A win must come nearer with each move.
            return potential[to] < potential[from];
        };
        let paid = arena.graph.weights[edge].checked_mul(*mean.denom());
        let owed =
            potential[from].checked_sub(potential[to]).and_then(|d| d.checked_add(*mean.numer()));
        paid.zip(owed).is_some_and(|(paid, owed)| !player.prefers(&owed, &paid))
    };
    match (value, arena.mover(from) == player) {
        (Payoff::MaxIsStuck | Payoff::MinIsStuck, _) if value == Payoff::stuck(player) => true,
        (_, true) => proof.best_move(arena, from).is_some_and(holds),
        (_, false) => arena.moves(from).all(holds),
    }
}
