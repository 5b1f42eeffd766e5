//! The sets with one largest move, narrowed by size or symmetry, and numbered without listing them.
//!
//! A set is a choice of *slots*. A slot is one smaller move or, in a symmetric space, a move from
//! max S / 2 up together with its mirror image. Sets are ranked by their sum of 2^s, which is the
//! order of their slots read as binary numbers.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::kit::arithmetic::binomial;
use crate::kit::{MoveSet, MoveSetError, Span};

/// A set of sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Space {
    /// From 1 to [`MoveSet::MOVE_LIMIT`].
    pub max_move: u32,
    pub size: Option<Span>,
    pub symmetric: bool,
}

impl Space {
    /// A size range is cut to what can occur, so that equal spaces are equal parts.
    pub fn new(max_move: u32, size: Option<Span>, symmetric: bool) -> Self {
        let most = u64::from(max_move);
        let size = size.filter(|size| size.first() > 1 || size.last() < most);
        let size = size.map(|size| Span::new(size.first(), size.last().min(most)).unwrap_or(size));
        Self { max_move, size, symmetric }
    }

    pub fn is_whole(self) -> bool {
        self.size.is_none() && !self.symmetric
    }

    /// The sizes allowed. Symmetry may rule some out.
    pub fn sizes(self) -> RangeInclusive<u64> {
        let most = u64::from(self.max_move);
        self.size.map_or(1..=most, |size| size.first().max(1)..=size.last().min(most))
    }

    /// How many sets it has, if that is below 2^64.
    pub fn sets(self) -> Option<u64> {
        Some(self.completions(self.slots(), 1)).filter(|&sets| sets < u64::MAX)
    }

    pub fn slots(self) -> u32 {
        if self.symmetric { self.max_move / 2 } else { self.max_move - 1 }
    }

    /// Whether slot 0 is max S / 2, its own mirror image.
    pub fn has_middle(self) -> bool {
        self.symmetric && self.max_move.is_multiple_of(2)
    }

    /// How many moves a slot stands for.
    pub fn weight(self, slot: u32) -> u64 {
        if !self.symmetric || slot == 0 && self.has_middle() { 1 } else { 2 }
    }

    /// The set with these slots.
    pub fn set_of(self, slots: &[u32]) -> Result<MoveSet, MoveSetError> {
        let upper = slots.iter().map(|slot| slot.saturating_add(self.max_move - self.slots()));
        let mirrored =
            upper.clone().filter(|_| self.symmetric).map(|s| self.max_move.saturating_sub(s));
        MoveSet::new(upper.chain(mirrored).chain([self.max_move]))
    }

    /// The set of this rank, from 0.
    pub fn set(self, rank: u64) -> Result<MoveSet, MoveSetError> {
        self.set_of(&self.unrank(rank))
    }

    /// The sets of one or more ranks, with bit s - 1 for the move s, which is at most 64.
    pub fn bits(self, ranks: Range<u64>) -> Vec<u64> {
        let (largest, lowest) = (1 << (self.max_move - 1), self.max_move - self.slots() - 1);
        let bits = move |slots: u64| {
            let upper = slots << lowest;
            let mirrored = upper.reverse_bits().unbounded_shr(65 - self.max_move);
            largest | upper | if self.symmetric { mirrored } else { 0 }
        };
        if self.size.is_none() {
            return ranks.map(bits).collect();
        }
        let mut slots = self.unrank(ranks.start).iter().fold(0, |bits, slot| bits | 1 << slot);
        let later = ranks.skip(1).map(move |_| {
            slots = self.successor(slots);
            slots
        });
        std::iter::once(slots).chain(later).map(bits).collect()
    }

    fn unrank(self, mut rank: u64) -> Vec<u32> {
        if self.size.is_none() {
            return (0..u64::BITS).filter(|slot| rank >> slot & 1 == 1).collect();
        }
        let (mut slots, mut below, mut size) = (Vec::new(), self.slots(), 1);
        // The next slot is the last for which the sets without it, or any above, all come earlier.
        while below > 0 && self.completions(0, size) <= rank {
            let (mut slot, mut too_high) = (0, below);
            while too_high - slot > 1 {
                let middle = slot.midpoint(too_high);
                *if self.completions(middle, size) <= rank { &mut slot } else { &mut too_high } =
                    middle;
            }
            rank -= self.completions(slot, size);
            (below, size) = (slot, size + self.weight(slot));
            slots.push(slot);
        }
        slots
    }

    /// The slots of the next set, which exists.
    #[inline]
    fn successor(self, slots: u64) -> u64 {
        let mut slots = slots + 1;
        let (sizes, middle) = (self.sizes(), u64::from(self.has_middle()));
        loop {
            let size = 1 + u64::from(slots.count_ones()) * self.weight(1) - (slots & middle);
            if size > *sizes.end() {
                slots += 1 << slots.trailing_zeros();
            } else if size < *sizes.start() {
                // Trading the middle for a pair is the least step up in size.
                slots = (slots | (slots + 1)) ^ (slots & middle);
            } else {
                return slots;
            }
        }
    }

    /// In how many ways the first `slots` slots complete a set that has `size` other moves. This
    /// stops at 2^64 - 1.
    fn completions(self, slots: u32, size: u64) -> u64 {
        let middles = u64::from(slots > 0 && self.has_middle());
        let (others, weight, sizes) = (u64::from(slots) - middles, self.weight(1), self.sizes());
        let counts = (size..=size + middles).filter(|size| size <= sizes.end()).flat_map(|size| {
            let fewest = sizes.start().saturating_sub(size).div_ceil(weight);
            fewest..=others.min((sizes.end() - size) / weight)
        });
        let mut terms = counts.map(|count| binomial(others, count));
        terms.try_fold(0_u64, |sum, term| sum.checked_add(term?)).unwrap_or(u64::MAX)
    }
}
