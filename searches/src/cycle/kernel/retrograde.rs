//! Who can leave the other without a move, and how soon.
//!
//! Working back from the dead ends in order of distance, a position is won by its mover as soon as
//! one move is, and by the other player once all its moves are. What is never reached is drawn.

use serde::{Deserialize, Serialize};

use crate::cycle::rules::{Arena, Player};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Win {
    pub winner: Player,
    /// The moves to the end, when the winner hurries and the loser delays.
    pub distance: u32,
}

/// The outcome of each position; `None` is a draw.
pub fn wins(arena: &Arena) -> Vec<Option<Win>> {
    let mut wins = vec![None; arena.positions().len()];
    let mut unlost: Vec<u32> = arena.positions().map(|p| arena.moves(p).len() as u32).collect();
    let mut queue: Vec<(usize, Win)> = (arena.positions().filter(|&p| unlost[p] == 0))
        .map(|p| (p, Win { winner: !arena.mover(p), distance: 0 }))
        .collect();
    queue.iter().for_each(|&(position, win)| wins[position] = Some(win));
    let mut next = 0;
    while let Some(&(position, Win { winner, distance })) = queue.get(next) {
        next += 1;
        for (from, _) in arena.moves_into(position) {
            unlost[from] -= 1;
            if wins[from].is_none() && (arena.mover(from) == winner || unlost[from] == 0) {
                let win = Win { winner, distance: distance + 1 };
                wins[from] = Some(win);
                queue.push((from, win));
            }
        }
    }
    wins
}

/// The first move that keeps a position's outcome and distance.
pub fn best_move(arena: &Arena, wins: &[Option<Win>], position: usize) -> Option<usize> {
    let wanted = wins[position].map(|win| Win { distance: win.distance.saturating_sub(1), ..win });
    arena.moves(position).find(|&edge| wins[arena.after(position, edge)] == wanted)
}
