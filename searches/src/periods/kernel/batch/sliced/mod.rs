//! The nim periods of unrelated sets with one largest move: one set in each *bit* of a vector.
//!
//! A heap has the value v if it has no lesser value and no move to a v. So the values are handed
//! out in turn, each to a whole run of heaps, until every heap has one in every set. If the last *window*
//! of a set, max S values or a few more, was also seen p heaps earlier, the least such p is its period.
//! The sets with none are gathered, and go on from their windows.

mod board;
mod waiting;

use self::board::{BLOCK, Board};
use self::waiting::Waiting;
use super::Batch;
use crate::kit::simd::Lanes;

/// A vector plays about so many heaps in the time that one set takes by itself.
const HEAPS_PER_SET: usize = 300;

/// See [`Batch::periods`].
#[inline(always)]
pub fn periods<V: Lanes>(batch: Batch<'_>) -> Vec<u32> {
    let (mut periods, window) =
        (vec![0; batch.sets.len()], (batch.max_move as usize).next_multiple_of(BLOCK));
    let (mut waiting, mut board) =
        (Waiting::<V>::new(batch), Board::<V>::new(window, batch.overshoot));
    // The last window repeats earlier heaps, so it is no part of preperiod + period.
    let (mut played, most) = (0, batch.max_steps as usize + window - 1);
    loop {
        let heaps = played.max(3 * window).min(most - played) / BLOCK * BLOCK;
        let is_worthwhile = heaps <= 8 * window || heaps <= HEAPS_PER_SET * waiting.count();
        if heaps == 0 || waiting.count() == 0 || !is_worthwhile {
            return periods;
        }
        for first in waiting.start_pass() {
            waiting.deal(first, &mut board);
            board.play(heaps, played == 0);
            board.find_periods(
                heaps,
                if played == 0 { heaps.saturating_sub(window) } else { heaps },
            );
            waiting.gather(first, &mut board, heaps, &mut periods);
        }
        played += heaps;
    }
}
