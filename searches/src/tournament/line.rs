//! Sets of up to 512 players: one cache line, and one AVX-512 vector.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// One bit for each player of a band.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub struct Line(pub [u64; 8]);

impl Line {
    pub const BITS: usize = 512;
    pub const EMPTY: Self = Self([0; 8]);
    pub const FULL: Self = Self([u64::MAX; 8]);

    /// The bits `0..count`.
    #[inline(always)]
    pub fn first(count: usize) -> Self {
        let mut line = Self::EMPTY;
        for (index, word) in line.0.iter_mut().enumerate() {
            *word = !u64::MAX.unbounded_shl(count.saturating_sub(64 * index) as u32);
        }
        line
    }

    #[inline(always)]
    pub fn has(&self, bit: usize) -> bool {
        self.0[bit / 64] >> (bit % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, bit: usize) {
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    #[inline(always)]
    pub fn remove(&mut self, bit: usize) {
        self.0[bit / 64] &= !(1 << (bit % 64));
    }

    #[inline(always)]
    pub fn count(self) -> u64 {
        let mut count = 0;
        for word in self.0 {
            count += u64::from(word.count_ones());
        }
        count
    }

    /// The least bit that is set.
    #[inline(always)]
    pub fn least(self) -> Option<usize> {
        let index = self.0.iter().position(|&word| word != 0)?;
        Some(64 * index + self.0[index].trailing_zeros() as usize)
    }

    /// The bits that are set, in ascending order.
    pub fn bits(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || self.least().inspect(|&bit| self.remove(bit)))
    }

    #[inline(always)]
    fn zip(mut self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        for index in 0..8 {
            self.0[index] = operation(self.0[index], other.0[index]);
        }
        self
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for Line {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, u64::$method)
            }
        }
    )*};
}

operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Line {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::FULL
    }
}

/// Fills `columns` with the transpose of `rows`, taking rows past the end to be empty.
#[inline(always)]
pub fn transpose(rows: &[Line], columns: &mut [Line]) {
    for (word, rows) in rows.chunks(64).enumerate() {
        let mut squares = [[0; 8]; 64];
        squares.iter_mut().zip(rows).for_each(|(words, line)| *words = line.0);
        // Eight squares of 64 by 64 bits lie side by side. Each swaps its off-diagonal quarters,
        // then those of each quarter, and so on.
        swap_quarters::<32>(&mut squares);
        swap_quarters::<16>(&mut squares);
        swap_quarters::<8>(&mut squares);
        swap_quarters::<4>(&mut squares);
        swap_quarters::<2>(&mut squares);
        swap_quarters::<1>(&mut squares);
        for (square, columns) in columns.chunks_mut(64).take(8).enumerate() {
            for (line, words) in columns.iter_mut().zip(&squares) {
                line.0[word] = words[square];
            }
        }
    }
}

#[inline(always)]
fn swap_quarters<const SIDE: usize>(squares: &mut [[u64; 8]; 64]) {
    let low_halves = u64::MAX / ((1 << SIDE) + 1);
    for rows in squares.as_flattened_mut().chunks_exact_mut(16 * SIDE) {
        let (upper, lower) = rows.split_at_mut(8 * SIDE);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let change = (*upper >> SIDE ^ *lower) & low_halves;
            *upper ^= change << SIDE;
            *lower ^= change;
        }
    }
}
