//! The nim periods of unrelated sets with one largest move: one set in each *bit* of a vector.
//!
//! A heap has the value v if it has no lesser value and no move to a v. So the values are handed
//! out in turn, until the heap has one in every set. If the last max S values of a set were also
//! seen p heaps earlier, the least such p is its period. The sets with none are gathered, and
//! played again for more heaps.

use super::Batch;
use crate::kit::simd::{Lanes, Word, splat};

/// The values that are worked out together, in registers.
const GROUP: usize = 4;
/// The most heaps that a move reaches back.
const RING: usize = Batch::MOVE_LIMIT as usize;
/// Fewer sets than this are not worth another pass.
const FEW: usize = 12;

/// See [`Batch::periods`].
#[inline(always)]
pub fn periods<V: Lanes>(batch: Batch<'_>) -> Vec<u32> {
    let mut periods = vec![0; batch.sets.len()];
    let mut waiting: Vec<usize> = (0..batch.sets.len()).collect();
    let mut board = Board::<V>::new(batch);
    // The last max S heaps repeat earlier ones, so they are no part of preperiod + period.
    let most = (batch.max_steps + batch.max_move - 1) as usize;
    let mut heaps = most.min(5 * batch.max_move as usize);
    loop {
        for places in waiting.chunks(V::LANES * V::Word::BITS as usize) {
            board.deal(places);
            board.play(heaps);
            board.read_periods(places, &mut periods);
        }
        waiting.retain(|&place| periods[place] == 0);
        if waiting.len() < FEW || heaps == most {
            return periods;
        }
        heaps = most.min(heaps * 5 / 2);
    }
}

/// A vector's worth of games. Set number i is bit i / LANES of lane i % LANES.
struct Board<'a, V> {
    batch: Batch<'a>,
    /// The moves that every set has. Sets of nearby ranks share most of theirs.
    common: Vec<usize>,
    /// The other moves that any set has, each with those sets.
    varying: Vec<(usize, V)>,
    /// For each group of values, the last heaps, and the sets in which each has each value.
    rings: Vec<[[V; GROUP]; RING]>,
    /// How many heaps were played.
    heaps: usize,
    /// For each bit of the values' Gray codes, and each heap, the sets in which it is 1.
    codes: Vec<V>,
}

impl<'a, V: Lanes> Board<'a, V> {
    #[inline(always)]
    fn new(batch: Batch<'a>) -> Self {
        let (common, varying, rings, codes) = Default::default();
        Self { batch, common, varying, rings, heaps: 0, codes }
    }

    /// Takes the sets at these places in the batch. Spare bits get the moves common to them all.
    #[inline(always)]
    fn deal(&mut self, places: &[usize]) {
        let mut words = vec![V::Word::default(); places.len().next_multiple_of(V::LANES)];
        let (mut all, mut any) = (u64::MAX, 0);
        for (word, &place) in words.iter_mut().zip(places) {
            let set = self.batch.sets[place];
            (*word, all, any) = (Word::truncate(set.into()), all & set, any | set);
        }
        self.common.clear();
        self.varying.clear();
        for s in (1..=self.batch.max_move as usize).rev() {
            if all >> (s - 1) & 1 == 1 {
                self.common.push(s);
            } else if any >> (s - 1) & 1 == 1 {
                let mut holders = splat::<V>(0);
                for sets in words.chunks_exact(V::LANES).rev() {
                    let has_move = V::load(sets).shr(splat(s as u128 - 1)).and(splat(1));
                    holders = holders.add(holders).or(has_move);
                }
                self.varying.push((s, holders));
            }
        }
    }

    /// Fills `codes`. With overshooting, play starts after heap 0, up to which all values are 0.
    #[inline(always)]
    fn play(&mut self, heaps: usize) {
        let (none, all) = (splat::<V>(0), splat::<V>(u128::MAX));
        // Narrow lanes mean short moves, and then less of each ring needs to stay in the cache.
        let span = RING.min(V::Word::BITS as usize);
        let mut before = [none; GROUP];
        before[0] = if self.batch.overshoot { all } else { none };
        self.rings.clear();
        self.rings.push([before; RING]);
        self.heaps = heaps;
        self.codes.clear();
        self.codes.resize((GROUP.ilog2() as usize + 1) * heaps, none);
        for heap in 0..heaps {
            let (mut free, mut group) = (all, 0);
            // Going on to the next value flips one bit of a Gray code: within a group, a low one.
            let mut low = [none; GROUP.ilog2() as usize];
            loop {
                let ring = &mut self.rings[group];
                let mut barred = [none; GROUP];
                for &s in &self.common {
                    let option = &ring[heap.wrapping_sub(s) % span];
                    for value in 0..GROUP {
                        barred[value] = barred[value].or(option[value]);
                    }
                }
                for &(s, holders) in &self.varying {
                    let option = &ring[heap.wrapping_sub(s) % span];
                    for value in 0..GROUP {
                        barred[value] = barred[value].or(holders.and(option[value]));
                    }
                }
                for value in 0..GROUP {
                    let still_free = free.and(barred[value]);
                    ring[heap % span][value] = free.xor(still_free);
                    free = still_free;
                    if let Some(code) = low.get_mut(value.trailing_ones() as usize) {
                        *code = code.xor(free);
                    }
                }
                if is_zero(free) {
                    break;
                }
                let flipped = (low.len() + group.trailing_ones() as usize) * heaps;
                group += 1;
                if group == self.rings.len() {
                    self.rings.push([[none; GROUP]; RING]);
                    self.codes.resize(self.codes.len().max(flipped + heaps), none);
                }
                self.codes[flipped + heap] = self.codes[flipped + heap].xor(free);
            }
            for ring in &mut self.rings[group + 1..] {
                ring[heap % span] = [none; GROUP];
            }
            for (bit, code) in low.into_iter().enumerate() {
                self.codes[bit * heaps + heap] = code;
            }
        }
    }

    #[inline(always)]
    fn read_periods(&self, places: &[usize], periods: &mut [u32]) {
        let (reach, heaps) = (self.batch.max_move as usize, self.heaps);
        let mut words = vec![V::Word::default(); V::LANES];
        let mut known = splat::<V>(0);
        'periods: for period in 1..=heaps - reach {
            let mut ruled_out = known;
            for code in self.codes.chunks_exact(heaps) {
                for (last, earlier) in
                    code[heaps - reach..].iter().zip(&code[heaps - reach - period..])
                {
                    ruled_out = ruled_out.or(last.xor(*earlier));
                }
                if is_zero(ruled_out.xor(splat(u128::MAX))) {
                    continue 'periods;
                }
            }
            let found = ruled_out.xor(splat(u128::MAX));
            known = known.or(found);
            found.store(&mut words);
            for (lane, &word) in words.iter().enumerate() {
                let mut bits: u128 = word.into();
                while bits != 0 {
                    if let Some(&place) =
                        places.get(bits.trailing_zeros() as usize * V::LANES + lane)
                    {
                        periods[place] = period as u32;
                    }
                    bits &= bits - 1;
                }
            }
        }
    }
}

#[inline(always)]
fn is_zero<V: Lanes>(vector: V) -> bool {
    V::bits(vector.equals(splat(0))) == V::ALL
}
