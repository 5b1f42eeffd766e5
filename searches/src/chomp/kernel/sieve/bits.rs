//! One bit for each shape in a box, worked on a mask at a time.

use crate::chomp::kernel::Ranks;
use crate::kit::simd::{BITS, Bits512, Register, WORDS, funnel};

/// A set of shapes, by rank. Bits past the end of the box in use are arbitrary, and there is room
/// for a mask to overrun it.
#[derive(Default)]
pub struct Bits(Vec<u64>);

impl Bits {
    /// Makes this the empty set of a box of width 0, with room to grow to `size` shapes.
    pub fn restart(&mut self, size: usize) {
        self.0.resize(self.0.len().max(size / 64 + 2 * WORDS + 2), 0);
        self.0[0] = 0;
    }

    /// A function that sets bits.
    #[inline(always)]
    pub fn setter(&mut self) -> impl FnMut(usize) {
        let words = &mut self.0[..];
        move |bit| words[bit / 64] |= 1 << (bit % 64)
    }

    /// The mask that starts at a word.
    #[inline(always)]
    pub fn mask<R: Register>(&self, word: usize) -> R {
        Bits512(self.0[word..word + WORDS].as_chunks().0[0]).into()
    }

    /// The mask that starts at any bit.
    #[inline(always)]
    pub fn mask_from_bit<R: Register>(&self, bit: usize) -> R {
        let next = self.mask(bit / 64 + 1);
        self.mask::<R>(bit / 64).funnel(next, bit % 64)
    }

    #[inline(always)]
    pub fn set_mask<R: Register>(&mut self, word: usize, mask: R) {
        self.0[word..word + WORDS].as_chunks_mut().0[0] = mask.into().0;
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
                self.set_mask(to, self.mask_from_bit::<R>(from));
                (from, to) = (from + BITS, to + WORDS);
            }
            end += run.len();
        }
    }
}
