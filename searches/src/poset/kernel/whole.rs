//! A small poset, solved as one slab.

use serde::{Deserialize, Serialize};

use super::count::small_ranks;
use super::{Kernel, Ranks};
use crate::kit::simd::VectorPath;
use crate::poset::rules::{Order, Play};

/// Its value, the bit of that, and the words that it gathers.
pub const BYTES_PER_POSITION: u64 = 26;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Solved {
    pub positions: u64,
    pub p_positions: u64,
    /// That of the whole poset, where in misère play taking the last element is no move.
    pub value: u32,
    /// The winning first moves, in ascending order.
    pub openings: Vec<u32>,
}

/// Solves the game, unless it has more than `most` positions.
pub fn solve_whole(order: &Order, play: Play, most: u64, path: VectorPath) -> Option<Solved> {
    let (ranks, mut kernel) = (small_ranks(order, most)?, Kernel::default());
    let values = kernel.solve(path, &ranks, Ranks::ROOT, &mut [], play == Play::Misere);
    let all = order.all();
    let winning =
        order.options(&all, play).filter(|(_, left)| values[ranks.rank(left) as usize] == 0);
    Some(Solved {
        positions: ranks.positions(),
        p_positions: values[1..].iter().filter(|&&value| value == 0).count() as u64,
        value: values[ranks.rank(&all) as usize].into(),
        openings: winning.map(|(element, _)| element as u32).collect(),
    })
}
