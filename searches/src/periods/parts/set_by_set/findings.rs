//! What is learnt of some sets, which go by their rank in the source.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::periods::kernel::Periodicity;

/// The most sets that wait for a unit of their own, or are listed as unresolved.
pub const LIST_LIMIT: usize = 1 << 16;
/// The most bytes of trails. A set that is left without one starts again from heap 0.
const TRAIL_BYTES: usize = 4 << 20;

/// The periods of some sets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    /// How many solved sets have each period.
    pub histogram: BTreeMap<u64, u128>,
    /// The first few solved sets: longer periods first, and then lesser ranks.
    pub leaders: Vec<(u64, Periodicity)>,
    /// How many sets are unresolved, and the first of them.
    pub unresolved: u64,
    pub open: Vec<OpenSet>,
    /// The sets that outlasted the quick pass. One more than the limit means too many.
    pub long: Vec<u64>,
}

/// A set that has no known period.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpenSet {
    pub rank: u64,
    /// Where its search stopped.
    pub trail: Option<Vec<u8>>,
    /// The length of its trail, even if dropped, so that the order of merges does not matter.
    bytes: usize,
}

impl OpenSet {
    pub fn new(rank: u64, trail: Option<Vec<u8>>) -> Self {
        Self { rank, bytes: trail.as_ref().map_or(0, Vec::len), trail }
    }
}

impl Findings {
    pub fn add_solved(&mut self, rank: u64, cycle: Periodicity) {
        *self.histogram.entry(cycle.period).or_default() += 1;
        self.leaders.push((rank, cycle));
    }

    pub fn add_unresolved(&mut self, rank: u64, trail: Option<Vec<u8>>) {
        self.unresolved += 1;
        self.open.push(OpenSet::new(rank, trail));
    }

    /// Adds the findings of other sets, and keeps `top` leaders.
    pub fn merge(&mut self, other: Self, top: usize) {
        for (period, sets) in other.histogram {
            let count = self.histogram.entry(period).or_default();
            *count = count.saturating_add(sets);
        }
        self.leaders.extend(other.leaders);
        self.unresolved = self.unresolved.saturating_add(other.unresolved);
        self.open.extend(other.open);
        self.long.extend(other.long);
        self.tidy(top);
    }

    /// Puts the lists in order, and cuts them to their limits.
    pub fn tidy(&mut self, top: usize) {
        self.leaders.sort_by_key(|&(rank, cycle)| (Reverse(cycle.period), rank));
        self.leaders.truncate(top);
        self.long.sort();
        self.long.truncate(LIST_LIMIT + 1);
        self.open.sort_by_key(|set| set.rank);
        self.open.truncate(LIST_LIMIT);
        let mut bytes = 0;
        for set in &mut self.open {
            bytes = set.bytes.saturating_add(bytes);
            set.trail.take_if(|_| bytes > TRAIL_BYTES);
        }
    }

    pub fn has_too_many_long(&self) -> bool {
        self.long.len() > LIST_LIMIT
    }
}
