//! How long and how wide the stages of a split search are. This changes only the time taken.
//!
//! A plan is not told how many threads there are, so it counts those that report. Now and then it
//! probes with twice as many shares, to find any that are idle.

use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};

/// A unit's budget is this share of the positions so far, from some milliseconds to about a second.
const BUDGET_SHARE: u64 = 300;
pub const LEAST_BUDGET: u64 = if cfg!(test) { 2 } else { 30_000 };
const MOST_BUDGET: u64 = 3_000_000;
/// One stage in this many is a probe.
const PROBE_STAGES: u64 = 32;
const LEAST_SHARES: usize = if cfg!(test) { 3 } else { 1 };
const MOST_SHARES: usize = 256;

#[derive(Default, Serialize, Deserialize)]
pub struct Pace {
    pub positions: u64,
    stages: u64,
    /// The most threads in one stage, since the last probe and in the stretch before it.
    threads: [usize; 2],
}

impl Pace {
    pub fn budget(&self) -> u64 {
        (self.positions / BUDGET_SHARE).clamp(LEAST_BUDGET, MOST_BUDGET)
    }

    pub fn threads(&self) -> usize {
        self.threads[0].max(self.threads[1]).clamp(LEAST_SHARES, MOST_SHARES)
    }

    pub fn most_shares(&self) -> usize {
        (self.threads() * if self.is_probe() { 2 } else { 1 }).min(MOST_SHARES)
    }

    /// Notes how many threads took part in a stage. A probe that finds more is repeated.
    pub fn count_threads(&mut self, threads: usize) {
        if self.is_probe() {
            self.threads = [0, self.threads[0]];
        }
        self.stages =
            self.stages.saturating_add(u64::from(!self.is_probe() || threads <= self.threads[1]));
        self.threads[0] = self.threads[0].max(threads);
    }

    fn is_probe(&self) -> bool {
        self.stages.is_multiple_of(PROBE_STAGES)
    }
}

/// Tells this thread from all others, on any worker.
pub fn this_thread() -> u64 {
    thread_local!(static ID: u64 = RandomState::new().hash_one(()));
    ID.with(|id| *id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shares_follow_the_threads_up_and_down() {
        let mut pace = Pace::default();
        for threads in [5, 40, 7] {
            for _ in 0..3 * PROBE_STAGES {
                pace.count_threads(pace.most_shares().min(threads));
            }
            assert_eq!(pace.threads(), threads);
        }
    }
}
