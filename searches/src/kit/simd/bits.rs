//! Sets of 512 bits, in memory and in vector registers.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// The bits and the words in a [`Bits512`].
pub const BITS: usize = 512;
pub const WORDS: usize = BITS / 64;

/// A [`Bits512`] in vector registers. The compiler finds the vectors in most loops over those, but
/// not in one that folds many into one.
pub trait Register:
    Copy
    + From<Bits512>
    + Into<Bits512>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    /// Shifts each word right by `shift`, which is below 64, filling it from the word of `next`.
    fn funnel(self, next: Self, shift: usize) -> Self;
    /// A bit for each word that is not all ones.
    fn open_words(self) -> u8;

    inline_always! {
        /// One word in every place.
        fn splat(word: u64) -> Self { Bits512([word; WORDS]).into() }

        /// The first bit that is clear, or at least 512 if none is.
        fn first_clear(self) -> usize {
            let (Bits512(words), word) = (self.into(), self.open_words().trailing_zeros() as usize);
            word * 64 + words[word % WORDS].trailing_ones() as usize
        }
    }
}

/// A cache line of bits, which is also the portable [`Register`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub struct Bits512(pub [u64; WORDS]);

impl Bits512 {
    pub const EMPTY: Self = Self([0; 8]);
    pub const FULL: Self = Self([u64::MAX; 8]);

    /// The bits `0..count`.
    #[inline(always)]
    pub fn first(count: usize) -> Self {
        let mut bits = Self::EMPTY;
        for (index, word) in bits.0.iter_mut().enumerate() {
            *word = !u64::MAX.unbounded_shl(count.saturating_sub(64 * index) as u32);
        }
        bits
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
        impl $trait for Bits512 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, u64::$method)
            }
        }
    )*};
}

operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Bits512 {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::FULL
    }
}

impl Register for Bits512 {
    inline_always! {
        fn funnel(self, next: Self, shift: usize) -> Self {
            Self(std::array::from_fn(|i| funnel(self.0[i], next.0[i], shift)))
        }
        fn open_words(self) -> u8 {
            (0..WORDS).fold(0, |open, i| open | u8::from(self.0[i] != !0) << i)
        }
    }
}

/// Shifts `word` right by `shift`, which is below 64, filling it from `next`.
#[inline(always)]
pub fn funnel(word: u64, next: u64, shift: usize) -> u64 {
    word >> shift | next << 1 << (63 - shift)
}

/// Fills `columns` with the transpose of `rows`, taking rows past the end to be empty.
#[inline(always)]
pub fn transpose(rows: &[Bits512], columns: &mut [Bits512]) {
    for (word, rows) in rows.chunks(64).enumerate() {
        let mut squares = [[0; 8]; 64];
        squares.iter_mut().zip(rows).for_each(|(words, bits)| *words = bits.0);
        // Eight squares of 64 by 64 bits lie side by side. Each swaps its off-diagonal quarters,
        // then those of each quarter, and so on.
        swap_quarters::<32>(&mut squares);
        swap_quarters::<16>(&mut squares);
        swap_quarters::<8>(&mut squares);
        swap_quarters::<4>(&mut squares);
        swap_quarters::<2>(&mut squares);
        swap_quarters::<1>(&mut squares);
        for (square, columns) in columns.chunks_mut(64).take(8).enumerate() {
            for (bits, words) in columns.iter_mut().zip(&squares) {
                bits.0[word] = words[square];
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

/// The places of the ones in a word, from the lowest.
#[inline(always)]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    (0..word.count_ones()).map(move |_| {
        let place = word.trailing_zeros() as usize % 64;
        word &= word - 1;
        place
    })
}
