//! Four heaps or more, in one table.
//!
//! Only positions whose heaps ascend are solved, and the other orders of their heaps get copies. The loser
//! wants the winner to get little, so a move is dropped unseen if the reply alone takes too much.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::cash_nim::rules::{Heaps, nim_sum};
use crate::kit::Result;

/// Visits in order the P-positions whose heaps ascend, and are each between two bounds.
pub fn ascending(
    low: &[u32],
    high: &[u32],
    visit: &mut impl FnMut(&Heaps) -> Result<()>,
) -> Result<()> {
    fn extend(
        heaps: &mut Heaps,
        low: &[u32],
        high: &[u32],
        visit: &mut impl FnMut(&Heaps) -> Result<()>,
    ) -> Result<()> {
        let (place, sum) = (heaps.len(), nim_sum(heaps));
        let (first, last) = (low[place].max(heaps.last().map_or(0, |&heap| heap)), high[place]);
        let is_last = place + 1 == low.len();
        for heap in if is_last { first.max(sum)..=last.min(sum) } else { first..=last } {
            heaps.push(heap);
            if is_last {
                visit(heaps)?
            } else {
                extend(heaps, low, high, visit)?
            }
            heaps.pop();
        }
        Ok(())
    }
    extend(&mut Heaps::new(), low, high, visit)
}

/// Visits each order of some ascending heaps that is within ascending limits.
pub fn orders(heaps: &Heaps, limits: &[u32], visit: &mut impl FnMut(&[u32])) {
    // Those from `place` on ascend.
    fn arrange(heaps: &mut [u32], place: usize, limits: &[u32], visit: &mut impl FnMut(&[u32])) {
        if place + 1 == heaps.len() {
            return visit(heaps);
        }
        arrange(heaps, place + 1, limits, visit);
        let mut last = place;
        while last + 1 < heaps.len() && heaps[last + 1] <= limits[place] {
            last += 1;
            heaps.swap(place, last);
            if heaps[place] != heaps[last] {
                arrange(heaps, place + 1, limits, visit);
            }
        }
        heaps[place..=last].rotate_left(1);
    }
    arrange(&mut heaps.clone(), 0, limits, visit);
}

/// What the winner gets from each P-position. Threads share it.
pub struct Table {
    /// That of the last heap is 0, since the others fix it.
    strides: Vec<usize>,
    winners: Vec<AtomicU32>,
}

impl Table {
    pub fn new(limits: &[u32]) -> Self {
        let (mut strides, mut size) = (vec![0; limits.len()], 1);
        for place in (0..limits.len() - 1).rev() {
            strides[place] = size;
            // An odd length keeps the rows from sharing cache lines' places.
            size *= (limits[place] as usize + 1) | usize::from(limits[place] > 30);
        }
        Self { strides, winners: (0..size).map(|_| AtomicU32::new(0)).collect() }
    }

    fn index(&self, heaps: &[u32]) -> usize {
        heaps.iter().zip(&self.strides).map(|(&heap, stride)| heap as usize * stride).sum()
    }

    pub fn set(&self, heaps: &[u32], winner: u32) {
        self.winners[self.index(heaps)].store(winner, Relaxed);
    }

    /// What the winner gets from a P-position, once all below it are set.
    pub fn solve(&self, heaps: &[u32]) -> u32 {
        let (index, mut best) = (self.index(heaps), heaps.iter().sum::<u32>() / 2);
        // Both moves change their heaps by the same bits, of which both heaps had the highest.
        for bit in
            0..heaps.iter().fold(0, |all, heap| all | heap).checked_ilog2().map_or(0, |top| top + 1)
        {
            let holders: Heaps =
                (0..heaps.len() as u32).filter(|&h| heaps[h as usize] >> bit & 1 == 1).collect();
            for (rank, &loser) in holders.iter().enumerate() {
                let replies =
                    || holders.iter().filter(|&&reply| reply != loser).map(|&reply| reply as usize);
                let first = heaps[holders[usize::from(rank == 0)] as usize];
                let least_take = first % (1 << bit) + 1;
                for take in least_take..least_take + (1 << bit) {
                    if take >= best {
                        break;
                    }
                    let taken =
                        |place: usize| heaps[place] - (heaps[place] ^ first ^ (first - take));
                    let moved =
                        index - taken(loser as usize) as usize * self.strides[loser as usize];
                    let mut most = 0;
                    for reply in replies() {
                        let rest = self.winners
                            [moved - taken(reply) as usize * self.strides[reply]]
                            .load(Relaxed);
                        most = most.max(rest.saturating_add(taken(reply)));
                    }
                    best = best.min(most);
                }
            }
        }
        best
    }
}
