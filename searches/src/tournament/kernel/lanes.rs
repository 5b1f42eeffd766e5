//! Finding the cycles of many pairs with small moves, each in a vector lane.
//!
//! A pair's state is two words: whether each player, moving first, loses from each of the last
//! heaps. A word is at least as wide as the largest move, so the state fixes all that follows.
//! Pairs are played in rounds of growing length. If the state at the start of a round returns in
//! it, the first return is the least period, and every heap of the round is in the repeating part.
//! The other pairs are packed together for the next round.

use std::ops::{BitAnd, BitOr, Not, Shl};

use super::RepeatingPart;
use crate::kit::simd;
use crate::tournament::rules::Class;

/// The pairs that are played side by side: a few vectors, so that none waits on its last step.
const BATCH: usize = 64;
/// The heaps that are played before the first round.
const OPENING: u16 = 32;
const ROUNDS: [u16; 10] = [32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384];
/// A batch with fewer pairs than this is slower than walking them one by one.
const FEW: usize = 4;
/// The steps between looks at the outcomes, which every word holds.
const STRIDE: u16 = 16;

/// The unsigned integer in one lane.
pub trait Word:
    simd::Word
    + Ord
    + From<u16>
    + Into<u64>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
{
}

impl Word for u16 {}
impl Word for u32 {}
impl Word for u64 {}

/// Bit s - 1 of a set is the move s, and bit i of a state is the heap i + 1 below the next.
#[derive(Clone, Copy)]
struct Batch<W> {
    left: [W; BATCH],
    right: [W; BATCH],
    left_loses: [W; BATCH],
    right_loses: [W; BATCH],
}

/// What a round saw in each lane.
struct Round<W> {
    /// The first return, or all ones.
    period: [W; BATCH],
    /// The flags below.
    kind: [u8; BATCH],
}

const HAS_L: u8 = 1;
const HAS_R: u8 = 2;
const CONSTANT: u8 = 4;
const RETURNED: u8 = 8;

/// The cycle of each pair, or `None` if it is left to a walk. `sets(i)` gives the bits of Left's and
/// Right's sets in pair i, which must fit in `W`.
#[inline(always)]
pub fn cycles<W: Word>(
    pairs: usize,
    sets: impl Fn(usize) -> (u64, u64),
    overshoot: bool,
) -> Vec<Option<RepeatingPart>> {
    // Heap 0 is P. A move below zero wins with overshoot, and without is as good as none.
    let start = [if overshoot { !W::ZERO } else { W::from(1) }; BATCH];
    let fresh = Batch { left: start, right: start, left_loses: start, right_loses: start };
    let mut batches = vec![fresh; pairs.div_ceil(BATCH)];
    for (number, batch) in batches.iter_mut().enumerate() {
        for (lane, pair) in (number * BATCH..pairs).take(BATCH).enumerate() {
            let (left, right) = sets(pair);
            (batch.left[lane], batch.right[lane]) =
                (W::truncate(left.into()), W::truncate(right.into()));
        }
        batch.open();
    }

    let classes: [_; 16] = std::array::from_fn(|kind| {
        let is = |flag| kind as u8 & flag != 0;
        is(RETURNED).then(|| Class::of(is(CONSTANT), is(HAS_L), is(HAS_R)))
    });
    let mut cycles = vec![None; pairs];
    let mut live: Vec<u32> = (0..pairs as u32).collect();
    for length in ROUNDS {
        if live.len() < FEW {
            break;
        }
        let mut kept = 0;
        for number in 0..live.len().div_ceil(BATCH) {
            let mut batch = batches[number];
            let round = batch.play(length);
            for (lane, &pair) in live[number * BATCH..].iter().take(BATCH).enumerate() {
                let period = round.period[lane].into();
                let class = classes[usize::from(round.kind[lane]) % classes.len()];
                cycles[pair as usize] = class.map(|class| RepeatingPart { period, class });
            }
            let mut open = 0;
            for lane in 0..BATCH {
                open |= u64::from(round.kind[lane] & RETURNED == 0) << lane;
            }
            open &= u64::MAX >> ((number + 1) * BATCH).saturating_sub(live.len());
            while open != 0 {
                let lane = open.trailing_zeros() as usize;
                batches[kept / BATCH].copy_lane(kept % BATCH, &batch, lane);
                live[kept] = live[number * BATCH + lane];
                (kept, open) = (kept + 1, open & (open - 1));
            }
        }
        live.truncate(kept);
    }
    cycles
}

impl<W: Word> Batch<W> {
    #[inline(always)]
    fn step(&mut self, lane: usize) {
        let (left_loses, right_loses) = (self.left_loses[lane], self.right_loses[lane]);
        let loses = |moves: W, other_loses: W| W::from((moves & other_loses == W::ZERO).into());
        self.left_loses[lane] = left_loses << 1 | loses(self.left[lane], right_loses);
        self.right_loses[lane] = right_loses << 1 | loses(self.right[lane], left_loses);
    }

    #[inline(always)]
    fn open(&mut self) {
        for _ in 0..OPENING {
            for lane in 0..BATCH {
                self.step(lane);
            }
        }
    }

    #[inline(always)]
    fn play(&mut self, length: u16) -> Round<W> {
        let start = *self;
        let mut round = Round { period: [!W::ZERO; BATCH], kind: [0; BATCH] };
        let (mut l, mut r) = ([W::ZERO; BATCH], [W::ZERO; BATCH]);
        for stride in 0..length / STRIDE {
            for step in stride * STRIDE + 1..(stride + 1) * STRIDE + 1 {
                for lane in 0..BATCH {
                    self.step(lane);
                    let is_back = (self.left_loses[lane] == start.left_loses[lane])
                        & (self.right_loses[lane] == start.right_loses[lane]);
                    let period = if is_back { W::from(step) } else { !W::ZERO };
                    round.period[lane] = round.period[lane].min(period);
                }
            }
            for lane in 0..BATCH {
                l[lane] = l[lane] | self.right_loses[lane] & !self.left_loses[lane];
                r[lane] = r[lane] | self.left_loses[lane] & !self.right_loses[lane];
            }
        }
        for lane in 0..BATCH {
            round.kind[lane] = u8::from(l[lane] != W::ZERO) * HAS_L
                + u8::from(r[lane] != W::ZERO) * HAS_R
                + u8::from(round.period[lane] == W::from(1)) * CONSTANT
                + u8::from(round.period[lane] != !W::ZERO) * RETURNED;
        }
        round
    }

    #[inline(always)]
    fn copy_lane(&mut self, lane: usize, other: &Self, from: usize) {
        self.left[lane] = other.left[from];
        self.right[lane] = other.right[from];
        self.left_loses[lane] = other.left_loses[from];
        self.right_loses[lane] = other.right_loses[from];
    }
}
