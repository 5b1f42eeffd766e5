//! The cycle games, as plainly as they can be put. The kernels are tested against these.
//!
//! Payoffs go to Max, and a player who has no move loses.

mod arena;
mod graph;
mod value;

pub use self::arena::Arena;
pub use self::graph::{Graph, group_by_key};
pub use self::value::{Fraction, Payoff, Player};

/// The best of some outcomes for a player, who loses if there are none.
fn best(player: Player, outcomes: impl Iterator<Item = Payoff>) -> Payoff {
    outcomes.fold(Payoff::stuck(player), |a, b| player.best(a, b))
}

/// First-cycle: the players alternately extend a path, Max first. When a vertex repeats, Max is paid
/// the sum of the cycle. This is the value once the edges `played` are played.
pub fn first_cycle(graph: &Graph, played: &[usize]) -> Payoff {
    let mut path = vec![graph.start as usize];
    path.extend(played.iter().map(|&edge| graph.target(edge)));
    let here = path[played.len()];
    if let Some(first) = path[..played.len()].iter().position(|&vertex| vertex == here) {
        return Payoff::whole(played[first..].iter().map(|&edge| graph.weights[edge]).sum());
    }
    let mover = [Player::Max, Player::Min][played.len() % 2];
    best(mover, graph.edges_from(here).map(|edge| first_cycle(graph, &[played, &[edge]].concat())))
}

/// Mean-payoff: play goes on for ever from `path`, and pays the long-run mean. Positional strategies
/// suffice, so that is the mean of the first cycle of positions (Ehrenfeucht and Mycielski).
/// `allowed` can hold a player to a strategy.
pub fn mean_payoff(
    arena: &Arena,
    path: &[(usize, i128)],
    allowed: &dyn Fn(usize, usize) -> bool,
) -> Payoff {
    let (&(here, sum), before) = path.split_last().unwrap();
    if let Some(first) = before.iter().position(|&(position, _)| position == here) {
        let (sum, length) = (sum - before[first].1, before.len() - first);
        return Payoff::Finite(Fraction::new(sum, length as i128));
    }
    let after = |edge| (arena.after(here, edge), sum + arena.graph.weights[edge]);
    let moves = arena.moves(here).filter(|&edge| allowed(here, edge));
    let outcomes = moves.map(|e| mean_payoff(arena, &[path, &[after(e)]].concat(), allowed));
    best(arena.mover(here), outcomes)
}

/// Repetition: repeating a position draws. So a player wins only by leaving the other without a
/// move; this says whether `player` can force that within `moves` moves.
#[cfg(test)]
pub fn wins_within(arena: &Arena, player: Player, here: usize, moves: u32) -> bool {
    let wins = |edge| moves > 0 && wins_within(arena, player, arena.after(here, edge), moves - 1);
    if arena.mover(here) == player {
        arena.moves(here).any(wins)
    } else {
        arena.moves(here).all(wins)
    }
}

/// The draw length: Max hurries to a repetition or a win, and Min delays. Max is paid minus the
/// number of moves.
pub fn draw_length(arena: &Arena, path: &[usize]) -> Payoff {
    let (&here, before) = path.split_last().unwrap();
    let has_won = arena.mover(here) == Player::Min && arena.moves(here).is_empty();
    if before.contains(&here) || has_won {
        return Payoff::whole(-(before.len() as i128));
    }
    let after = |edge| draw_length(arena, &[path, &[arena.after(here, edge)]].concat());
    best(arena.mover(here), arena.moves(here).map(after))
}
