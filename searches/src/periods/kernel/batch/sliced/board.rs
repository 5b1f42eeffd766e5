//! A vector's worth of games, a bit for each.

use crate::kit::simd::{Lanes, Word, ones, splat};

/// The heaps, or the periods, that are worked out together in registers.
pub const BLOCK: usize = 8;

/// Its lists of heaps start with the window before those that are played.
pub struct Board<V> {
    /// A multiple of [`BLOCK`], up to the bits of a word.
    pub window: usize,
    overshoot: bool,
    /// For each move from 1, the sets that have it.
    pub holders: Vec<V>,
    /// Of the moves that reach past a block, those that every set has. Sets of nearby ranks share most.
    common: Vec<usize>,
    /// The other such moves that any set has.
    varying: Vec<usize>,
    /// For each bit of the values' Gray codes, and each heap, the sets in which it is 1. Each list has
    /// room for a word's bits after the heaps.
    pub codes: Vec<Vec<V>>,
    /// How many of those lists are in use.
    pub bits: usize,
    /// For each heap, the sets in which it has the value that is being handed out.
    valued: Vec<V>,
    /// For each block of the heaps that are played, the sets in which each has no value yet, if any.
    free: Vec<Option<[V; BLOCK]>>,
    /// For each bit of the periods, the sets in which it is 1. A period that was not found is 0.
    pub periods: Vec<V>,
}

impl<V: Lanes> Board<V> {
    const WORD: usize = V::Word::BITS as usize;

    #[inline(always)]
    pub fn new(window: usize, overshoot: bool) -> Self {
        let (common, varying, codes, bits, valued, free) = Default::default();
        let (holders, periods) = (vec![splat(0); Self::WORD], vec![splat(0); Self::WORD]);
        Self { window, overshoot, holders, common, varying, codes, bits, valued, free, periods }
    }

    #[inline(always)]
    fn sort_moves(&mut self) {
        self.common.clear();
        self.varying.clear();
        for s in BLOCK..=self.window {
            if is_zero(not(self.holders[s - 1])) {
                self.common.push(s);
            } else if !is_zero(self.holders[s - 1]) {
                self.varying.push(s);
            }
        }
    }

    /// Fills `codes`. With overshooting, a new game starts after heap 0, up to which all values are 0.
    #[inline(always)]
    pub fn play(&mut self, heaps: usize, is_new: bool) {
        self.sort_moves();
        let (none, old_bits, has_values) = (splat::<V>(0), self.bits, !is_new || self.overshoot);
        self.valued.resize(self.window + heaps, none);
        self.free.clear();
        self.free.resize(heaps / BLOCK, Some([not(none); BLOCK]));
        for code in &mut self.codes[..old_bits] {
            code.resize(heaps + Self::WORD, none);
            code[self.window..][..heaps].fill(none);
        }
        for value in 0_usize.. {
            self.recall(value, old_bits, has_values);
            // Going on to the next value flips one bit of a Gray code.
            let flipped = value.trailing_ones() as usize;
            let is_new_bit = flipped == self.bits;
            if is_new_bit {
                self.codes.resize(self.codes.len().max(flipped + 1), Vec::new());
                self.codes[flipped].clear();
                self.codes[flipped].resize(heaps + Self::WORD, none);
            }
            self.hand_out(flipped, if has_values { self.window } else { 0 });
            if self.free.iter().all(Option::is_none) {
                return;
            }
            self.bits += usize::from(is_new_bit);
        }
    }

    /// Marks the heaps of the first window that have this value. Their codes have so many bits.
    #[inline(always)]
    fn recall(&mut self, value: usize, bits: usize, has_values: bool) {
        let (gray, [none, all]) = (value ^ value >> 1, [splat::<V>(0), splat(u128::MAX)]);
        let (first, bits) = if has_values && gray >> bits == 0 { (all, bits) } else { (none, 0) };
        for heap in (0..self.window).step_by(BLOCK) {
            let mut valued = [first; BLOCK];
            for (bit, code) in self.codes[..bits].iter().enumerate() {
                let (code, unwanted) =
                    (block(code, heap), if gray >> bit & 1 == 1 { none } else { all });
                for i in 0..BLOCK {
                    valued[i] = valued[i].and(code[i].xor(unwanted));
                }
            }
            self.valued[heap..][..BLOCK].copy_from_slice(&valued);
        }
    }

    /// Gives the next value to each heap that can have it. So many heaps before those have values.
    #[inline(always)]
    fn hand_out(&mut self, flipped: usize, earlier: usize) {
        let (start, none) = (self.window, splat::<V>(0));
        let short = *block(&self.holders, 0);
        let mut before = *block(&self.valued, start - BLOCK);
        let blocks =
            self.free.iter_mut().zip(self.codes[flipped][start..].as_chunks_mut::<BLOCK>().0);
        for (heap, (open, code)) in (start..).step_by(BLOCK).zip(blocks) {
            let Some(free) = open else {
                before = [none; BLOCK];
                self.valued[heap..][..BLOCK].copy_from_slice(&before);
                continue;
            };
            let (mut barred, mut any_free) = ([none; BLOCK], none);
            let is_legal = |&&s: &&usize| s < earlier + heap - start + BLOCK;
            for &s in self.common.iter().take_while(is_legal) {
                let options = block(&self.valued, heap - s);
                for i in 0..BLOCK {
                    barred[i] = barred[i].or(options[i]);
                }
            }
            for &s in self.varying.iter().take_while(is_legal) {
                let (options, holders) = (block(&self.valued, heap - s), self.holders[s - 1]);
                for i in 0..BLOCK {
                    barred[i] = barred[i].or(holders.and(options[i]));
                }
            }
            for_each!([0 1 2 3 4 5 6 7] as i => {
                for s in (1..BLOCK).rev() {
                    barred[i] = barred[i].or(short[s - 1].and(before[(i + BLOCK - s) % BLOCK]));
                }
                before[i] = free[i].and(not(barred[i]));
                free[i] = free[i].and(barred[i]);
                (code[i], any_free) = (code[i].xor(free[i]), any_free.or(free[i]));
            });
            self.valued[heap..][..BLOCK].copy_from_slice(&before);
            if is_zero(any_free) {
                *open = None;
            }
        }
    }

    /// Fills `periods`, with those up to `longest`, after so many heaps were played.
    #[inline(always)]
    pub fn find_periods(&mut self, heaps: usize, longest: usize) {
        let mut known = splat::<V>(0);
        self.periods.fill(known);
        for least in (1..=longest).step_by(BLOCK) {
            // From the longest period of the block to the least.
            let mut ruled_out = [known; BLOCK];
            for code in &self.codes[..self.bits] {
                for heap in (heaps..heaps + self.window).step_by(BLOCK) {
                    let (recent, earlier) =
                        (block(code, heap), &code[heap + 1 - least - BLOCK..][..2 * BLOCK - 1]);
                    for j in 0..BLOCK {
                        for i in 0..BLOCK {
                            ruled_out[i] = ruled_out[i].or(recent[j].xor(earlier[i + j]));
                        }
                    }
                }
                let mut hopeful = splat::<V>(0);
                for sets in ruled_out {
                    hopeful = hopeful.or(not(sets));
                }
                if is_zero(hopeful) {
                    break;
                }
            }
            for (period, &ruled_out) in (least..).zip(ruled_out.iter().rev()) {
                let found = not(ruled_out.or(known));
                known = known.or(found);
                for bit in ones(period as u64) {
                    self.periods[bit] = self.periods[bit].or(found);
                }
            }
        }
    }
}

#[inline(always)]
fn block<V>(vectors: &[V], start: usize) -> &[V; BLOCK] {
    &vectors[start..start + BLOCK].as_chunks().0[0]
}

#[inline(always)]
fn not<V: Lanes>(vector: V) -> V {
    vector.xor(splat(u128::MAX))
}

#[inline(always)]
pub fn is_zero<V: Lanes>(vector: V) -> bool {
    V::bits(vector.equals(splat(0))) == V::ALL
}
