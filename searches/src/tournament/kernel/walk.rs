//! One pair with moves of any size, heap by heap, in memory that follows its largest move.
//!
//! That many outcomes in a row, a *window*, fix all later ones. So the first return of a window
//! gives the least period, and the heaps since are the repeating part. Brent's method keeps a copy
//! of the window at each power of two, and a rolling hash picks out those worth comparing in full.
//! Both searches here go a slice at a time, and can be saved in between.

use std::task::Poll;

use serde::{Deserialize, Serialize};

use super::RepeatingPart;
use crate::kit::MoveSet;
use crate::tournament::rules::{Class, Rules};

/// An outcome is these two flags, for who loses moving first.
const LEFT_LOSES: u8 = 1;
const RIGHT_LOSES: u8 = 2;
const P: u8 = LEFT_LOSES | RIGHT_LOSES;

const HASH_BASE: u64 = 0x9e37_79b9_7f4a_7c15;

/// The latest outcomes, in a ring whose length is a power of two above the largest move.
#[derive(Clone, Serialize, Deserialize)]
struct Window {
    /// The last heap played.
    heap: u64,
    ring: Vec<u8>,
}

impl Window {
    fn new(rules: Rules<'_>) -> Self {
        // A move below zero wins with overshoot. Without, it is as good as none: it loses.
        let mut ring = vec![if rules.overshoot { P } else { 0 }; Self::length(rules)];
        ring[0] = P;
        Self { heap: 0, ring }
    }

    fn length(rules: Rules<'_>) -> usize {
        (rules.max_move() as usize + 1).next_power_of_two()
    }

    fn fits(&self, rules: Rules<'_>) -> bool {
        self.heap < 1 << 63
            && self.ring.len() == Self::length(rules)
            && self.ring.iter().all(|&outcome| outcome <= P)
    }

    fn slot(&self, back: u32) -> usize {
        self.heap.wrapping_sub(back.into()) as usize & (self.ring.len() - 1)
    }

    /// The outcome this many heaps before the last.
    fn back(&self, back: u32) -> u8 {
        self.ring[self.slot(back)]
    }

    #[inline(always)]
    fn advance(&mut self, rules: Rules<'_>) -> u8 {
        self.heap = self.heap.wrapping_add(1);
        let options = |set: &MoveSet| set.moves().iter().fold(0, |all, &s| all | self.back(s));
        let left_wins = (options(rules.left) & RIGHT_LOSES) >> 1;
        let right_wins = (options(rules.right) & LEFT_LOSES) << 1;
        let (slot, outcome) = (self.slot(0), P ^ left_wins ^ right_wins);
        self.ring[slot] = outcome;
        outcome
    }
}

/// The heaps that make a small part of a millisecond.
fn slice(rules: Rules<'_>) -> u64 {
    (1 << 16) / (4 + rules.left.moves().len() + rules.right.moves().len()) as u64 + 1
}

/// The search for a pair's [`RepeatingPart`].
#[derive(Serialize, Deserialize)]
pub struct CycleWalk {
    window: Window,
    copy: Window,
    /// The hashes of the two.
    hash: u64,
    copy_hash: u64,
    /// Bit i says whether the outcome i came up since the copy.
    seen: u8,
}

impl CycleWalk {
    pub fn new(rules: Rules<'_>) -> Self {
        let window = Window::new(rules);
        let outcomes = (0..rules.max_move()).rev().map(|back| u64::from(window.back(back)));
        let hash =
            outcomes.fold(0, |hash: u64, new| hash.wrapping_mul(HASH_BASE).wrapping_add(new));
        Self { copy: window.clone(), window, hash, copy_hash: hash, seen: 0 }
    }

    /// Whether a walk that was read back can be one of this pair.
    pub fn fits(&self, rules: Rules<'_>) -> bool {
        self.window.fits(rules) && self.copy.fits(rules) && self.copy.heap <= self.window.heap
    }

    /// Once it has found a repeating part: whether that has an L, and whether it has an R.
    pub fn letters(&self) -> [bool; 2] {
        [RIGHT_LOSES, LEFT_LOSES].map(|outcome| self.seen >> outcome & 1 == 1)
    }

    /// Plays one slice. It ends with `None` if no window returns by the heap `max_steps`.
    pub fn advance(&mut self, rules: Rules<'_>, max_steps: u64) -> Poll<Option<RepeatingPart>> {
        let Self { window, copy, hash, copy_hash, seen } = self;
        let width = rules.max_move();
        let oldest_weight = HASH_BASE.wrapping_pow(width);
        for _ in 0..slice(rules).min(max_steps.saturating_sub(window.heap)) {
            let outcome = window.advance(rules);
            let leaving = oldest_weight.wrapping_mul(window.back(width).into());
            *hash =
                hash.wrapping_mul(HASH_BASE).wrapping_add(u64::from(outcome).wrapping_sub(leaving));
            *seen |= 1 << outcome;
            let period = window.heap - copy.heap;
            if hash == copy_hash && (0..width).all(|back| window.back(back) == copy.back(back)) {
                let [has_l, has_r] = self.letters();
                let class = Class::of(period == 1, has_l, has_r);
                return Poll::Ready(Some(RepeatingPart { period, class }));
            }
            if period >= copy.heap {
                (copy.heap, *copy_hash, *seen) = (window.heap, *hash, 0);
                copy.ring.copy_from_slice(&window.ring);
            }
        }
        if window.heap < max_steps { Poll::Pending } else { Poll::Ready(None) }
    }
}

/// The search for a pair's preperiod: two runs, a period apart, until they agree on a whole window.
#[derive(Serialize, Deserialize)]
pub struct PreperiodWalk {
    behind: Window,
    ahead: Window,
    /// One past the last heap at which they differed.
    preperiod: u64,
}

impl PreperiodWalk {
    pub fn new(rules: Rules<'_>) -> Self {
        Self { behind: Window::new(rules), ahead: Window::new(rules), preperiod: 0 }
    }

    /// Whether a walk that was read back can be one of this pair.
    pub fn fits(&self, rules: Rules<'_>) -> bool {
        self.behind.fits(rules) && self.ahead.fits(rules) && self.preperiod <= self.behind.heap
    }

    /// Plays one slice. `period` must be a period of the pair.
    pub fn advance(&mut self, rules: Rules<'_>, period: u64) -> Poll<u64> {
        let Self { behind, ahead, preperiod } = self;
        for _ in 0..slice(rules) {
            if ahead.heap >= period {
                if behind.back(0) != ahead.back(0) {
                    *preperiod = behind.heap + 1;
                }
                if behind.heap + 1 - *preperiod >= rules.max_move().into() {
                    return Poll::Ready(*preperiod);
                }
                behind.advance(rules);
            }
            ahead.advance(rules);
        }
        Poll::Pending
    }
}
