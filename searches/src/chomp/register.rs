//! The 512 bits that the kernels work on at a time.

/// The bits in a [`Mask`].
pub(super) const BITS: usize = 512;
pub(super) const WORDS: usize = BITS / 64;

/// A cache line of bits, which is also the portable [`Register`].
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Mask(pub [u64; WORDS]);

impl Mask {
    pub fn set(&mut self, bit: usize) {
        self.0[bit / 64] |= 1 << (bit % 64);
    }
}

/// A [`Mask`] in vector registers.
pub(super) trait Register: Copy {
    fn load(words: &[u64; WORDS]) -> Self;
    fn store(self, words: &mut [u64; WORDS]);
    fn or(self, other: Self) -> Self;
    /// Shifts each word right by `shift`, which is below 64, filling it from the word of `next`.
    fn funnel(self, next: Self, shift: usize) -> Self;
    /// The first bit that is clear, or at least [`BITS`] if none is.
    fn first_clear(self) -> usize;
    /// One word in every place.
    fn splat(word: u64) -> Self;
    /// A bit for each word that is not all ones.
    fn open_words(self) -> u8;
}

impl Register for Mask {
    #[inline(always)]
    fn load(words: &[u64; WORDS]) -> Self {
        Self(*words)
    }

    #[inline(always)]
    fn store(self, words: &mut [u64; WORDS]) {
        *words = self.0;
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] | other.0[i]))
    }

    #[inline(always)]
    fn funnel(self, next: Self, shift: usize) -> Self {
        Self(std::array::from_fn(|i| funnel(self.0[i], next.0[i], shift)))
    }

    #[inline(always)]
    fn first_clear(self) -> usize {
        let word = self.open_words().trailing_zeros() as usize;
        word * 64 + self.0[word % WORDS].trailing_ones() as usize
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self([word; WORDS])
    }

    #[inline(always)]
    fn open_words(self) -> u8 {
        (0..WORDS).fold(0, |open, i| open | u8::from(self.0[i] != !0) << i)
    }
}

/// Shifts `word` right by `shift`, which is below 64, filling it from `next`.
#[inline(always)]
pub(super) fn funnel(word: u64, next: u64, shift: usize) -> u64 {
    word >> shift | next << 1 << (63 - shift)
}
