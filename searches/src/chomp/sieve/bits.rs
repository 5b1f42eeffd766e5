//! One bit for each shape in a box, worked on a line at a time.

use crate::chomp::board::Ranks;

/// The bits in a [`Line`].
pub(super) const LINE: usize = 512;
pub(super) const WORDS: usize = LINE / 64;

/// A cache line of bits.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Line(pub [u64; WORDS]);

impl Line {
    pub fn set(&mut self, bit: usize) {
        self.0[bit / 64] |= 1 << (bit % 64);
    }
}

/// A [`Line`] in registers.
pub(super) trait Register: Copy {
    fn load(words: &[u64; WORDS]) -> Self;
    fn store(self, words: &mut [u64; WORDS]);
    fn or(self, other: Self) -> Self;
    /// Shifts each word right by `shift`, which is below 64, filling it from the word of `next`.
    fn funnel(self, next: Self, shift: usize) -> Self;
    /// The first bit that is clear, or at least [`LINE`] if none is.
    fn first_clear(self) -> usize;
}

impl Register for Line {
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
        let open = (0..WORDS).fold(0_u32, |open, i| open | u32::from(self.0[i] != !0) << i);
        let word = open.trailing_zeros() as usize;
        word * 64 + self.0[word % WORDS].trailing_ones() as usize
    }
}

#[inline(always)]
fn funnel(word: u64, next: u64, shift: usize) -> u64 {
    word >> shift | next << 1 << (63 - shift)
}

/// A set of shapes, by rank. Bits past the end of the box in use are arbitrary, and there is room
/// for a line to overrun it.
pub(super) struct Bits(Vec<u64>);

impl Bits {
    pub fn new(size: usize) -> Self {
        Self(vec![0; size / 64 + 2 * WORDS + 2])
    }

    #[inline(always)]
    pub fn set(&mut self, bit: usize) {
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    /// The line that starts at a word.
    #[inline(always)]
    pub fn line<R: Register>(&self, word: usize) -> R {
        R::load(&self.0[word..word + WORDS].as_chunks().0[0])
    }

    /// The line that starts at any bit.
    #[inline(always)]
    pub fn line_from_bit<R: Register>(&self, bit: usize) -> R {
        let next = self.line(bit / 64 + 1);
        self.line::<R>(bit / 64).funnel(next, bit % 64)
    }

    #[inline(always)]
    pub fn set_line<R: Register>(&mut self, word: usize, line: R) {
        line.store(&mut self.0[word..word + WORDS].as_chunks_mut().0[0]);
    }

    /// Widens a box by one column. Each new shape takes the bit of itself without that column.
    #[inline(always)]
    pub fn widen<R: Register>(&mut self, ranks: &Ranks, rows: usize, width: u32) {
        let mut end = ranks.size(rows, width);
        for run in ranks.widening(rows, width) {
            let (word, used) = (end / 64, end % 64);
            let head = funnel(self.0[run.start / 64], self.0[run.start / 64 + 1], run.start % 64);
            self.0[word] = self.0[word] & !(!0 << used) | head << used;
            let (mut from, mut to) = (run.start + 64 - used, word + 1);
            while from < run.end {
                self.set_line(to, self.line_from_bit::<R>(from));
                (from, to) = (from + LINE, to + WORDS);
            }
            end += run.len();
        }
    }
}
