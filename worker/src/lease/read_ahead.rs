//! Sending for the blocks of a lease's next units while it solves earlier ones.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use crate::blocks::{Arrival, Blocks, Source};

/// The most units whose blocks are sent for together.
const BATCH_UNITS: u64 = 64;

/// The batch that holds the current unit, and the next.
#[derive(Default)]
pub struct ReadAhead {
    /// Each with the end of its units.
    batches: VecDeque<(u64, Vec<Arc<Arrival>>)>,
}

impl ReadAhead {
    /// `units` are those left of the lease. The blocks on their way take about `bytes` at most.
    pub fn advance(
        &mut self,
        units: Range<u64>,
        reads: impl Fn(u64) -> Vec<u64>,
        (blocks, source): (&Blocks, Source),
        bytes: u64,
    ) {
        self.batches.retain(|&(end, _)| end > units.start);
        let mut next = self.batches.back().map_or(units.start, |&(end, _)| end);
        while self.batches.len() < 2 && next < units.end {
            let (room, last) = (blocks.count_in(bytes / 2), next.saturating_add(BATCH_UNITS));
            let (mut keys, mut seen) = (Vec::new(), HashSet::new());
            while next < units.end.min(last) && keys.len() <= room {
                let lacking = blocks.lacking(source, reads(next));
                keys.extend(lacking.into_iter().filter(|&key| seen.insert(key)));
                next += 1;
            }
            keys.truncate(room);
            self.batches.push_back((next, blocks.expect(source, &keys)));
        }
    }
}
