//! Keeping each worker to the same share of every stage, in a part that has locality.
//!
//! That share is its *home*. It works through its home from the start, and then steals from the far
//! end of the nearest one, whose units read most of the same blocks.

use std::collections::BTreeMap;
use std::ops::Range;

use super::WorkerId;
use super::part::PartRun;
use super::workers::Worker;

/// Divides the units of the current stage by threads, in the order of the workers' seats.
pub fn homes<'a>(
    part: &PartRun,
    workers: impl Iterator<Item = (&'a WorkerId, &'a Worker)>,
) -> BTreeMap<WorkerId, Range<u64>> {
    let mut seats: Vec<_> = workers.map(|(id, w)| (w.seat, *id, w.shown.threads)).collect();
    seats.sort_unstable();
    let units = u128::from(part.stage.as_ref().map_or(0, |stage| stage.units));
    let all: u128 = seats.iter().map(|&(.., threads)| u128::from(threads)).sum();
    let border = |threads: u128| ((2 * units * threads + all) / (2 * all)) as u64;
    let mut before = 0;
    let home = |(_, id, threads): (_, WorkerId, u32)| {
        let start = border(before);
        before += u128::from(threads);
        (id, start..border(before))
    };
    seats.into_iter().map(home).collect()
}

impl PartRun {
    pub fn free_at(&self, home: &Range<u64>) -> u64 {
        self.free_ranges_at(home).map(|range| range.end - range.start).sum()
    }

    /// Takes up to `most` units of a home for one of its `threads`. They leave a quarter for later,
    /// so that a faster worker can have it.
    pub fn take_at(&mut self, home: &Range<u64>, threads: u32, most: u64) -> Option<Range<u64>> {
        let free = self.free_at(home);
        let first = self.free_ranges_at(home).next()?;
        Some(self.take_from(first, most.min((free - free / 4).div_ceil(threads.into()))))
    }

    /// Takes up to `most` units from the end of the free ones that are nearest to a home. Its
    /// `threads` leave half.
    pub fn steal(&mut self, home: &Range<u64>, threads: u32, most: u64) -> Option<Range<u64>> {
        let distance = |range: &&Range<u64>| range.end.abs_diff(home.start.midpoint(home.end));
        let Range { start, end } = *self.free.iter().min_by_key(distance)?;
        let wanted = (end - start).div_ceil(2 * u64::from(threads)).min(most.max(1));
        Some(self.take_from(end - wanted..end, wanted))
    }

    fn free_ranges_at(&self, home: &Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let clip = |range: &Range<u64>| range.start.max(home.start)..range.end.min(home.end);
        self.free.overlapping(home).map(clip).filter(|range| !range.is_empty())
    }
}
