//! The sets that have no period yet, a word for each, and their way to and from a board's bits.

use super::board::{Board, is_zero};
use crate::kit::simd::{Lanes, Word, splat};
use crate::periods::kernel::Batch;

/// The lists. After these comes one for each bit of the values' Gray codes, with that of the last window.
const PLACES: usize = 0;
const MOVES: usize = 1;
const WINDOWS: usize = 2;
const MOST_LANES: usize = 16;

pub struct Waiting<V: Lanes> {
    /// As several blocks, these would go back to the system after each batch, and be faulted in again.
    lists: Vec<V::Word>,
    length: usize,
    /// The most bits that any code has had, and had when the pass started.
    bits: usize,
    dealt_bits: usize,
    /// How many sets the pass started with, and how many it has kept. Those take the others' room.
    dealt: usize,
    kept: usize,
}

impl<V: Lanes> Waiting<V> {
    const WORD: usize = V::Word::BITS as usize;
    const BOARD: usize = V::LANES * Self::WORD;

    #[inline(always)]
    pub fn new(Batch { sets, max_move, .. }: Batch<'_>) -> Self {
        // The spare vectors keep the lists from competing for one place in the cache.
        let length = sets.len().next_multiple_of(Self::BOARD) + 5 * V::LANES;
        let mut lists = vec![V::Word::ZERO; (WINDOWS + 1 + max_move.ilog2() as usize) * length];
        let (places, moves) = lists.split_at_mut(MOVES * length);
        for (place, (words, &set)) in (0..).zip(places.iter_mut().zip(moves).zip(sets)) {
            (*words.0, *words.1) = (Word::truncate(place), Word::truncate(set.into()));
        }
        Self { lists, length, bits: 0, dealt_bits: 0, dealt: 0, kept: sets.len() }
    }

    pub fn count(&self) -> usize {
        self.kept
    }

    /// Fills the last board with copies of the last set. Returns the first set of each board.
    #[inline(always)]
    pub fn start_pass(&mut self) -> impl Iterator<Item = usize> + use<V> {
        (self.dealt, self.dealt_bits) = (std::mem::take(&mut self.kept), self.bits);
        for list in self.lists.chunks_mut(self.length) {
            let last = list[self.dealt - 1];
            list[self.dealt..self.dealt.next_multiple_of(Self::BOARD)].fill(last);
        }
        (0..self.dealt).step_by(Self::BOARD)
    }

    /// Turns the words of one board into a vector for each of their bits. Says whether any is set.
    #[inline(always)]
    fn slice(&self, list: usize, first: usize, square: &mut [V]) -> bool {
        let words = self.lists[list * self.length + first..][..Self::BOARD].chunks_exact(V::LANES);
        let mut any = splat::<V>(0);
        for (vector, words) in square.iter_mut().zip(words) {
            *vector = V::load(words);
            any = any.or(*vector);
        }
        if !is_zero(any) {
            transpose(square);
        }
        !is_zero(any)
    }

    #[inline(always)]
    pub fn deal(&self, first: usize, board: &mut Board<V>) {
        self.slice(MOVES, first, &mut board.holders);
        board.bits = 0;
        for bit in 0..self.dealt_bits {
            if self.slice(WINDOWS + bit, first, &mut board.codes[bit]) {
                board.bits = bit + 1;
            }
        }
    }

    /// Notes the periods of a board that has played so many heaps, and keeps the sets with none.
    #[inline(always)]
    pub fn gather(
        &mut self,
        first: usize,
        board: &mut Board<V>,
        heaps: usize,
        periods: &mut [u32],
    ) {
        transpose(&mut board.periods);
        for code in &mut board.codes[..board.bits] {
            code[heaps + board.window..heaps + Self::WORD].fill(splat(0));
            transpose(&mut code[heaps..]);
        }
        self.bits = self.bits.max(board.bits);
        let mut found = [V::Word::ZERO; MOST_LANES];
        for (row, from) in (first..self.dealt).step_by(V::LANES).take(Self::WORD).enumerate() {
            board.periods[row].store(&mut found);
            for (&place, &period) in
                self.lists[PLACES * self.length + from..][..V::LANES].iter().zip(&found)
            {
                periods[place.into() as usize] = period.into() as u32;
            }
            let real = V::ALL >> (from + V::LANES).saturating_sub(self.dealt);
            let open = V::bits(board.periods[row].equals(splat(0))) & real;
            let order = V::packing(open);
            for list in 0..WINDOWS + self.bits {
                let words = &mut self.lists[list * self.length..];
                let vector = match list.checked_sub(WINDOWS) {
                    None => V::load(&words[from..]),
                    Some(bit) if bit < board.bits => board.codes[bit][heaps + row],
                    Some(_) => splat(0),
                };
                vector.rearrange(order).store(&mut words[self.kept..]);
            }
            self.kept += open.count_ones() as usize;
        }
    }
}

/// In each lane, swaps bit i of vector j with bit j of vector i.
#[inline(always)]
fn transpose<V: Lanes>(square: &mut [V]) {
    let square = &mut square[..V::Word::BITS as usize];
    for width in (0..V::Word::BITS.ilog2()).map(|level| 1 << level) {
        let (low, shift) = (splat::<V>(u128::MAX / ((1 << width) + 1)), splat::<V>(width as u128));
        for both in square.chunks_exact_mut(2 * width) {
            let (upper, lower) = both.split_at_mut(width);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let change = upper.shr(shift).xor(*lower).and(low);
                (*upper, *lower) = (upper.xor(change.shl(shift)), lower.xor(change));
            }
        }
    }
}
