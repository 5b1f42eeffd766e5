//! Finds the Grundy values of a box, given those that each shape reaches by a bite above the box.
//!
//! The bites in a row of length `n` are the one that takes its last square, and those of the
//! position that this leaves. So each row keeps, for every shape below it, the set of values that
//! its bites reach. When the row grows, each set gains the value just found for its shape, and the
//! shapes that now fit start from the set of themselves one column narrower: see
//! [`Ranks::widening`]. A position's value is the least that is in none of its rows' sets.

use super::Ranks;
use crate::kit::simd::{WORDS, prefetch};

/// How many positions early to load a long set. Those of a thin board fill gigabytes.
const AHEAD: usize = 6;

/// A set of values for each shape in a box, by rank.
pub struct Sets {
    words: Vec<u64>,
    /// The words in one set.
    stride: usize,
    rows: usize,
    /// The width of the box so far.
    width: u32,
}

impl Sets {
    /// Empty sets of values below `limit`, for a box that may be widened to `width`.
    pub fn new(ranks: &Ranks, rows: usize, width: u32, limit: usize) -> Self {
        let stride = limit / 64 + 1;
        Self { words: vec![0; ranks.size(rows, width) * stride], stride, rows, width: 0 }
    }

    /// Widens the box. Each new shape takes the set of itself cut to the old width.
    #[inline]
    pub fn widen(&mut self, ranks: &Ranks, width: u32) {
        while self.width < width {
            let mut end = ranks.size(self.rows, self.width) * self.stride;
            for run in ranks.widening(self.rows, self.width) {
                self.words.copy_within(run.start * self.stride..run.end * self.stride, end);
                end += run.len() * self.stride;
            }
            self.width += 1;
        }
    }

    /// Adds one value to the set of each shape from the first. They must be below the limit.
    #[inline]
    pub fn insert(&mut self, values: impl Iterator<Item = u16>) {
        for (set, value) in self.words.chunks_exact_mut(self.stride).zip(values) {
            set[usize::from(value / 64)] |= 1 << (value % 64);
        }
    }

    fn restart(&mut self) {
        self.words[..self.stride].fill(0);
        self.width = 0;
    }
}

/// Solves boxes of one number of rows.
pub struct Kernel<'a> {
    ranks: &'a Ranks,
    /// What the bites above the box reach.
    pub above: Sets,
    /// For each shape, how many words at the start of its set in `above` are known to be full.
    full: Vec<u16>,
    /// What the bites in each row of the box reach.
    rows: Vec<Sets>,
}

impl<'a> Kernel<'a> {
    /// A kernel for boxes up to `width` whose values are below `limit`.
    pub fn new(ranks: &'a Ranks, rows: usize, width: u32, limit: usize) -> Self {
        let sets = |rows| Sets::new(ranks, rows, width, limit);
        let full = vec![0; ranks.size(rows, width)];
        Self { ranks, above: sets(rows), full, rows: (0..rows).rev().map(sets).collect() }
    }

    /// The values of the box of this width, by rank. If there are no rows above it, its first shape
    /// is the empty board, which is no position: that gets 0, and nothing can move to it.
    pub fn solve(&mut self, width: u32, is_whole_board: bool) -> Vec<u16> {
        self.above.widen(self.ranks, width);
        let stride = self.above.stride;
        let size = self.ranks.size(self.rows.len(), width);
        let mut values = Vec::with_capacity(size);
        let mut shape = vec![0; self.rows.len()];
        // For each row that is not empty, the index at which it took its present length.
        let mut starts: Vec<usize> = Vec::with_capacity(shape.len());
        for index in 0..size {
            if stride > WORDS {
                self.prefetch(index + AHEAD, values.last().copied().unwrap_or(0));
            }
            let value = self.least_missing(index, &starts);
            values.push(value);
            if index + 1 == size {
                break;
            }

            // Lengthen the last row that can grow, and empty those below it.
            let mut row = starts.len().min(shape.len() - 1);
            while row > 0 && shape[row] == shape[row - 1] {
                shape[row] = 0;
                row -= 1;
            }
            let sets = &mut self.rows[row];
            let start = starts.get(row).copied().unwrap_or_else(|| {
                sets.restart();
                index
            });
            if index > 0 || !is_whole_board {
                sets.insert(values[start..].iter().copied());
            }
            shape[row] += 1;
            sets.widen(self.ranks, shape[row]);
            starts.truncate(row);
            starts.push(index + 1);
        }
        values
    }

    /// The least value that no bite reaches from the shape of this index.
    #[inline(always)]
    fn least_missing(&mut self, index: usize, starts: &[usize]) -> u16 {
        let stride = self.above.stride;
        let above = &self.above.words[index * stride..][..stride];
        let mut word = usize::from(self.full[index]);
        while word < stride - 1 && above[word] == !0 {
            word += 1;
        }
        self.full[index] = word as u16;
        let rows = || {
            let rows = self.rows.iter().zip(starts);
            rows.map(|(sets, start)| &sets.words[(index - start) * stride..][..stride])
        };
        while word + WORDS < stride {
            let mut reached: [u64; WORDS] = above[word..word + WORDS].as_chunks().0[0];
            for set in rows() {
                reached.iter_mut().zip(&set[word..word + WORDS]).for_each(|(a, b)| *a |= b);
            }
            if reached.iter().fold(!0, |all, word| all & word) != !0 {
                word += reached.iter().take_while(|&&word| word == !0).count();
                break;
            }
            word += WORDS;
        }
        loop {
            let reached = rows().fold(above[word], |reached, set| reached | set[word]);
            if reached != !0 || word == stride - 1 {
                return (word * 64 + reached.trailing_ones().min(63) as usize) as u16;
            }
            word += 1;
        }
    }

    /// Starts to load the open part of a set in `above`, as far as a likely value.
    #[inline(always)]
    fn prefetch(&self, index: usize, value: u16) {
        let Some(&full) = self.full.get(index) else { return };
        let set = &self.above.words[index * self.above.stride..][..self.above.stride];
        let likely = set.iter().take(usize::from(value / 64) + 2 * WORDS).skip(full.into());
        likely.step_by(WORDS).for_each(prefetch);
    }
}
