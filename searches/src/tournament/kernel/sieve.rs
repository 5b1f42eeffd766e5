//! Proving dominance for one Right against 512 Lefts at once, a bit for each.
//!
//! Suppose that a player A wins moving first from each of the last w heaps, where w is the largest
//! move of the pair, and that B loses moving first from each of the last s, for some move s of A.
//! From the next heap every move of B leaves a heap that A wins, and A wins by taking s. So the same
//! holds one heap on, and for ever: A dominates. Most pairs get there within a few times w heaps.

use super::QUICK_MOVE_LIMIT;
use super::roster::Band;
use crate::kit::MoveSet;
use crate::kit::simd::{Bits512, Isa, Register, Task};

/// The place of heap 0 among the heaps, which start that far below zero.
const ZERO: usize = QUICK_MOVE_LIMIT as usize;
const HEAPS: usize = 256;
/// How far a pair is played, as a multiple of its largest move. Later proofs are left to the lanes.
const HEAPS_PER_MOVE: usize = 4;
/// The heaps that are played together, so that each earlier one is loaded once for all of them.
const BLOCK: usize = 4;

/// Some Rights with moves up to [`QUICK_MOVE_LIMIT`], to be played against a band of Lefts.
pub struct Sieve<'a> {
    pub lefts: &'a Band,
    pub rights: &'a [MoveSet],
    pub overshoot: bool,
}

/// The pairs of one Right in which each player is proved to dominate. What it says of a Left with a
/// larger move than all of Right's means nothing.
pub struct Proved {
    pub left: Bits512,
    pub right: Bits512,
}

/// For each heap, the pairs in which each player loses moving first.
struct Heaps<V> {
    left_loses: [V; HEAPS],
    right_loses: [V; HEAPS],
}

impl Task for Sieve<'_> {
    type Output = Vec<Proved>;

    #[inline(always)]
    fn run<I: Isa>(self, _: I) -> Vec<Proved> {
        let (none, all) = (I::Register::splat(0), I::Register::splat(!0));
        let mut holders = [none; ZERO];
        for (&s, &line) in self.lefts.moves.iter().zip(&self.lefts.holders) {
            if s <= QUICK_MOVE_LIMIT {
                holders[s as usize - 1] = line.into();
            }
        }
        // A move below zero wins with overshoot. Without, it is as good as none: it loses.
        let mut start = [if self.overshoot { all } else { none }; HEAPS];
        start[ZERO] = all;
        let mut heaps = Heaps { left_loses: start, right_loses: start };

        let mut proved = Vec::with_capacity(self.rights.len());
        for right in self.rights {
            let width = right.max_move() as usize;
            let end = ZERO + 1 + (HEAPS_PER_MOVE * width).min((HEAPS - ZERO - 1) / BLOCK * BLOCK);
            // With a fixed bound on the moves, the loop over them unrolls into registers.
            match width {
                ..=8 => heaps.play::<8>(&holders, right, end),
                9..=16 => heaps.play::<16>(&holders, right, end),
                17..=32 => heaps.play::<32>(&holders, right, end),
                _ => heaps.play::<64>(&holders, right, end),
            }
            proved.push(heaps.prove(&holders[..width], right, end));
        }
        proved
    }
}

impl<V: Register> Heaps<V> {
    /// Plays the heaps from 1, up to the place `end`. `holders[s - 1]` are the Lefts with the move s.
    #[inline(always)]
    fn play<const WIDTH: usize>(&mut self, holders: &[V; ZERO], right: &MoveSet, end: usize) {
        let (none, all) = (V::splat(0), V::splat(!0));
        let (small, large) =
            right.moves().split_at(right.moves().partition_point(|&t| (t as usize) < BLOCK));
        let mut has = [none; BLOCK];
        for &t in small {
            has[t as usize] = all;
        }
        for first in (ZERO + 1..end).step_by(BLOCK) {
            // First the moves that leave the block, of which the furthest reach only its first heaps,
            let (mut left_wins, mut right_wins) = ([none; BLOCK], [none; BLOCK]);
            let earlier = &self.right_loses[first - WIDTH..first];
            for far in 0..BLOCK - 1 {
                for heap in 0..far + 1 {
                    left_wins[heap] =
                        left_wins[heap] | holders[WIDTH - far + heap - 1] & earlier[far];
                }
            }
            for far in BLOCK - 1..WIDTH {
                for heap in 0..BLOCK {
                    left_wins[heap] =
                        left_wins[heap] | holders[WIDTH - far + heap - 1] & earlier[far];
                }
            }
            for &t in large.iter().rev() {
                let options = &self.left_loses[first - t as usize..][..BLOCK];
                for heap in 0..BLOCK {
                    right_wins[heap] = right_wins[heap] | options[heap];
                }
            }
            // and then, heap by heap, those that may stay inside it.
            let left_loses = &mut self.left_loses[first - BLOCK..][..2 * BLOCK];
            let right_loses = &mut self.right_loses[first..][..BLOCK];
            for heap in 0..BLOCK {
                for s in (1..BLOCK).rev() {
                    right_wins[heap] = right_wins[heap] | has[s] & left_loses[BLOCK + heap - s];
                    if s <= heap {
                        left_wins[heap] = left_wins[heap] | holders[s - 1] & right_loses[heap - s];
                    }
                }
                left_loses[BLOCK + heap] = left_wins[heap] ^ all;
                right_loses[heap] = right_wins[heap] ^ all;
            }
        }
    }

    #[inline(always)]
    fn prove(&self, holders: &[V], right: &MoveSet, end: usize) -> Proved {
        let (none, all) = (V::splat(0), V::splat(!0));
        let (mut left_lost, mut right_lost) = (none, none);
        let (mut right_kept_losing, mut left_keeps_up) = (all, none);
        for (s, &holders) in (1..).zip(holders) {
            left_lost = left_lost | self.left_loses[end - s];
            right_lost = right_lost | self.right_loses[end - s];
            right_kept_losing = right_kept_losing & self.right_loses[end - s];
            left_keeps_up = left_keeps_up | holders & right_kept_losing;
        }
        let mut right_keeps_up = all;
        for &left_loses in &self.left_loses[end - right.moves()[0] as usize..end] {
            right_keeps_up = right_keeps_up & left_loses;
        }
        Proved {
            left: (left_keeps_up & (left_lost ^ all)).into(),
            right: (right_keeps_up & (right_lost ^ all)).into(),
        }
    }
}
