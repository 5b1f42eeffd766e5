//! Vectors of words, in which each lane has a problem of its own.

/// The unsigned integer in one lane.
pub trait Word: Copy + Default + Into<u128> {
    const BITS: u32;
    const ZERO: Self;

    /// The low bits of `value`.
    fn truncate(value: u128) -> Self;
}

macro_rules! words {
    ($($word:ty),*) => {$(
        impl Word for $word {
            const BITS: u32 = <$word>::BITS;
            const ZERO: Self = 0;

            #[inline(always)]
            fn truncate(value: u128) -> Self {
                value as Self
            }
        }
    )*};
}

words!(u16, u32, u64, u128);

/// A vector of words. Operations act on each lane by itself, and arithmetic wraps.
pub trait Lanes: Copy {
    type Word: Word;
    /// A choice of lanes.
    type Mask: Copy;
    /// A rearrangement of lanes.
    type Order: Copy;

    const LANES: usize;
    /// The [`bits`](Lanes::bits) of all lanes.
    const ALL: u32 = (1 << Self::LANES) - 1;

    fn splat(word: Self::Word) -> Self;
    /// Reads the first `LANES` words.
    fn load(words: &[Self::Word]) -> Self;
    /// Overwrites the first `LANES` words.
    fn store(self, words: &mut [Self::Word]);

    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn add(self, other: Self) -> Self;
    /// A shift by the whole width or more gives zero.
    fn shl(self, counts: Self) -> Self;
    /// A shift by the whole width or more gives zero.
    fn shr(self, counts: Self) -> Self;
    /// Zero gives the whole width or more. Both counts need all but the task's bits to be clear.
    fn leading_zeros(self) -> Self;
    #[inline(always)]
    fn leading_ones(self) -> Self {
        self.xor(splat(u128::MAX)).leading_zeros()
    }

    /// The lanes in which the two have no bit in common.
    fn disjoint(self, other: Self) -> Self::Mask;
    fn equals(self, other: Self) -> Self::Mask;
    /// The lanes of `among` in which the two differ.
    fn differs(self, other: Self, among: Self::Mask) -> Self::Mask;
    /// The lanes of `among` where `self` is the greater. Both must have their top bits clear.
    fn exceeds(self, other: Self, among: Self::Mask) -> Self::Mask;
    /// `other` in the lanes of `mask`, and `self` elsewhere.
    fn replace_where(self, mask: Self::Mask, other: Self) -> Self;
    /// All ones in the lanes of `mask`, if that is how masks are kept. It is then quicker to mask an
    /// operand than to [replace](Lanes::replace_where) a result.
    #[inline(always)]
    fn as_vector(_mask: Self::Mask) -> Option<Self> {
        None
    }
    /// Bit i says whether `mask` has lane i.
    fn bits(mask: Self::Mask) -> u32;

    /// The rearrangement that brings the lanes named by `bits` to the front.
    fn packing(bits: u32) -> Self::Order;
    /// The rearrangement that spreads the front lanes over those named by `bits`.
    fn spreading(bits: u32) -> Self::Order;
    fn rearrange(self, order: Self::Order) -> Self;
}

/// The low bits of `value`, in every lane.
#[inline(always)]
pub fn splat<V: Lanes>(value: u128) -> V {
    V::splat(Word::truncate(value))
}
