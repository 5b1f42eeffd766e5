//! What a sweep learns about the sets that it covers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use serde::{Deserialize, Serialize};

use super::cube::Cube;

/// The periods of some sets that share their largest move.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Census {
    /// How many sets have each period.
    pub histogram: BTreeMap<u64, u128>,
    /// The first few sets by [`rank`](Leader::rank).
    pub leaders: Vec<Leader>,
}

/// A set with one of the longest periods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leader {
    /// Bit s - 1 stands for the move s.
    pub moves: u64,
    pub period: u64,
    pub preperiod: u64,
}

/// Longer periods come first, and then lesser sums of 2^s.
type Rank = (Reverse<u64>, u64);

impl Leader {
    /// Finds the preperiod: the first heap from which two runs, a period apart, agree for good.
    fn new(moves: u64, period: u64) -> Self {
        let step = |recent: u64| recent << 1 | u64::from(recent & moves == 0);
        let within_reach = u64::MAX >> moves.leading_zeros();
        let (mut behind, mut ahead) = (0, (0..period).fold(0, |recent, _| step(recent)));
        let (mut heaps, mut preperiod) = (0, 0);
        while (behind ^ ahead) & within_reach != 0 {
            (behind, ahead, heaps) = (step(behind), step(ahead), heaps + 1);
            if (behind ^ ahead) & 1 != 0 {
                preperiod = heaps;
            }
        }
        Self { moves, period, preperiod }
    }

    pub fn rank(&self) -> Rank {
        (Reverse(self.period), self.moves)
    }
}

impl Census {
    /// Adds the census of other sets, and keeps `top` leaders.
    pub fn merge(&mut self, other: Self, top: usize) {
        for (period, sets) in other.histogram {
            let count = self.histogram.entry(period).or_default();
            *count = count.saturating_add(sets);
        }
        self.leaders.extend(other.leaders);
        self.leaders.sort_by_key(Leader::rank);
        self.leaders.truncate(top);
    }

    pub fn sets(&self) -> u128 {
        self.histogram.values().copied().fold(0, u128::saturating_add)
    }
}

/// A [`Census`] in the making, laid out for the kernel. It covers one cube, so 64 bits count it.
pub struct Tally {
    short: Box<[u64; Self::SHORT]>,
    long: BTreeMap<u64, u128>,
    /// The last in rank is on top.
    leaders: BinaryHeap<Rank>,
    top: usize,
}

impl Tally {
    /// Periods below this are counted in an array.
    const SHORT: usize = 2048;

    /// A tally of no sets that will keep `top` leaders.
    pub fn new(top: usize) -> Self {
        let short = Box::new([0; Self::SHORT]);
        Self { short, long: BTreeMap::new(), leaders: BinaryHeap::new(), top }
    }

    /// The longest *ordinary* period: one that is short, and can no longer make a set a leader.
    pub fn ordinary(&self) -> u64 {
        let last = self.leaders.peek().filter(|_| self.leaders.len() == self.top);
        last.map_or(0, |&(Reverse(period), _)| period.min(Self::SHORT as u64) - 1)
    }

    /// Counts sets with an [ordinary](Self::ordinary) period. A period of 0 counts for nothing.
    #[inline(always)]
    pub fn add_ordinary(&mut self, period: usize, sets: u64) {
        self.short[period % Self::SHORT] += sets;
    }

    /// Counts the sets of `cube`, which all have this period.
    pub fn add(&mut self, period: u64, cube: Cube) {
        if period < Self::SHORT as u64 {
            self.short[period as usize] += cube.size();
        } else {
            *self.long.entry(period).or_default() += u128::from(cube.size());
        }
        for moves in cube.sets() {
            let rank = (Reverse(period), moves);
            if self.leaders.len() < self.top {
                self.leaders.push(rank);
            } else {
                match self.leaders.peek_mut() {
                    Some(mut last) if rank < *last => *last = rank,
                    _ => break,
                }
            }
        }
    }

    pub fn finish(self) -> Census {
        let short = (0..).zip(self.short.iter().map(|&sets| u128::from(sets))).skip(1);
        let histogram = short.filter(|&(_, sets)| sets > 0).chain(self.long).collect();
        let ranks = self.leaders.into_sorted_vec().into_iter();
        let leaders = ranks.map(|(Reverse(period), moves)| Leader::new(moves, period)).collect();
        Census { histogram, leaders }
    }
}
