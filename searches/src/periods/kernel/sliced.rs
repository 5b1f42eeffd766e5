//! The nim periods of unrelated sets with one largest move: one set in each *bit* of a vector.
//!
//! A heap has the value v if it has no lesser value and no move to a v. So the values are handed
//! out in turn, each in one pass over the heaps. If the last max S values of a set were also seen
//! p heaps earlier, the least such p is its period. The sets with none are gathered, and played
//! again for more heaps.

use super::batch::Batch;
use super::lanes::{Lanes, Word, splat};

/// The heaps that are worked out together, in registers.
const TILE: usize = 8;
/// Fewer sets than this are not worth another pass.
const FEW: usize = 12;

/// See [`Batch::periods`].
#[inline(always)]
pub fn periods<V: Lanes>(batch: Batch<'_>) -> Vec<u32> {
    let mut periods = vec![0; batch.sets.len()];
    let mut waiting: Vec<usize> = (0..batch.sets.len()).collect();
    let mut board = Board::<V>::new(batch);
    let mut heaps = (5 * batch.max_move as usize).next_multiple_of(TILE);
    while heaps <= 4 * batch.patience as usize {
        for places in waiting.chunks(V::LANES * V::Word::BITS as usize) {
            board.deal(places);
            board.play(heaps);
            board.read_periods(places, &mut periods);
        }
        waiting.retain(|&place| periods[place] == 0);
        if waiting.len() < FEW {
            break;
        }
        heaps = (heaps * 5 / 2).next_multiple_of(TILE);
    }
    periods
}

/// A vector's worth of games. Set number i is bit i / LANES of lane i % LANES.
struct Board<'a, V> {
    batch: Batch<'a>,
    /// Entry s - 1 has the sets with the move s, which is shorter than a tile.
    short: [V; TILE - 1],
    /// The other moves that any set has, each with those sets.
    long: Vec<(usize, V)>,
    /// For each heap, the sets in which it has no value yet.
    free: Vec<V>,
    /// For max S heaps before the first and then each heap, the sets in which it has this value.
    plane: Vec<V>,
    /// For each bit of the values' Gray codes, and each heap, the sets in which it is 1.
    codes: Vec<V>,
}

impl<'a, V: Lanes> Board<'a, V> {
    #[inline(always)]
    fn new(batch: Batch<'a>) -> Self {
        let (short, none) = ([splat(0); TILE - 1], Vec::new());
        Self {
            batch,
            short,
            long: Vec::new(),
            free: none.clone(),
            plane: none.clone(),
            codes: none,
        }
    }

    /// Takes the sets at these places in the batch. Spare bits get sets with no moves.
    #[inline(always)]
    fn deal(&mut self, places: &[usize]) {
        let mut words = vec![V::Word::default(); places.len().next_multiple_of(V::LANES)];
        for (word, &place) in words.iter_mut().zip(places) {
            *word = Word::truncate(self.batch.sets[place].into());
        }
        self.long.clear();
        for s in 1..=self.batch.max_move as usize {
            let mut holders = splat::<V>(0);
            for sets in words.chunks_exact(V::LANES).rev() {
                let has_move = V::load(sets).shr(splat(s as u128 - 1)).and(splat(1));
                holders = holders.add(holders).or(has_move);
            }
            if s < TILE {
                self.short[s - 1] = holders;
            } else if !is_zero(holders) {
                self.long.push((s, holders));
            }
        }
    }

    /// Fills `codes`. With overshooting, play starts after heap 0, up to which all values are 0.
    #[inline(always)]
    fn play(&mut self, heaps: usize) {
        let (reach, all) = (self.batch.max_move as usize, splat::<V>(u128::MAX));
        self.free.clear();
        self.free.resize(heaps, all);
        self.plane.resize(reach + heaps, all);
        self.codes.clear();
        for value in 0_u32.. {
            // Going on to the next value flips one bit of a Gray code.
            let flipped = value.trailing_ones() as usize * heaps;
            self.codes.resize(self.codes.len().max(flipped + heaps), splat(0));
            let before = if value == 0 && self.batch.overshoot { all } else { splat(0) };
            self.plane[..reach].fill(before);
            let (mut recent, mut any_free) = ([before; TILE], splat::<V>(0));
            let (free, codes) =
                (self.free.as_chunks_mut().0, self.codes[flipped..].as_chunks_mut().0);
            for ((free, codes), first) in free.iter_mut().zip(codes).zip((reach..).step_by(TILE)) {
                let [free, codes]: [&mut [V; TILE]; 2] = [free, codes];
                let mut barred = [splat::<V>(0); TILE];
                for &(s, holders) in &self.long {
                    for (barred, option) in barred.iter_mut().zip(&self.plane[first - s..][..TILE])
                    {
                        *barred = barred.or(holders.and(*option));
                    }
                }
                for heap in 0..TILE {
                    let mut barred = barred[heap];
                    for s in (1..TILE).rev() {
                        barred = barred.or(self.short[s - 1].and(recent[(heap + TILE - s) % TILE]));
                    }
                    let still_free = free[heap].and(barred);
                    recent[heap] = free[heap].xor(still_free);
                    (free[heap], codes[heap]) = (still_free, codes[heap].xor(still_free));
                    any_free = any_free.or(still_free);
                }
                self.plane[first..][..TILE].copy_from_slice(&recent);
            }
            if is_zero(any_free) {
                return;
            }
        }
    }

    #[inline(always)]
    fn read_periods(&self, places: &[usize], periods: &mut [u32]) {
        let (reach, heaps) = (self.batch.max_move as usize, self.free.len());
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
