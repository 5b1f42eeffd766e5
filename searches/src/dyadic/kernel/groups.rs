//! Splitting boxes into groups that do not meet. A set of them is a bit for each.

use crate::dyadic::rules::{Brick, MOST_DIMENSIONS};

pub struct Overlaps<'a> {
    bricks: &'a [Brick],
    dimensions: usize,
    words: usize,
    intervals: usize,
    /// For each axis and interval, the boxes that overlap it on that axis.
    sets: Vec<u64>,
}

impl<'a> Overlaps<'a> {
    pub fn new(bricks: &'a [Brick], dimensions: usize) -> Self {
        let last = bricks.iter().flatten().copied().max().unwrap_or(1);
        let (words, intervals) = (bricks.len().div_ceil(64).max(1), 2_usize << last.ilog2());
        let mut sets = vec![0; dimensions * intervals * words];
        for (axis, around) in sets.chunks_mut(intervals * words).enumerate() {
            for (index, brick) in bricks.iter().enumerate() {
                around[usize::from(brick[axis]) * words + index / 64] |= 1 << (index % 64);
            }
            let mut within = around.to_vec();
            let links = || {
                (2..intervals)
                    .flat_map(|i| (0..words).map(move |w| (i * words + w, i / 2 * words + w)))
            };
            links().for_each(|(half, whole)| around[half] |= around[whole]);
            links().rev().for_each(|(half, whole)| within[whole] |= within[half]);
            around.iter_mut().zip(within).for_each(|(around, within)| *around |= within);
        }
        Self { bricks, dimensions, words, intervals, sets }
    }

    /// Takes from `left` the boxes that meet this one, and adds them to `taken`.
    fn take(&self, brick: &Brick, left: &mut [u64], taken: &mut Vec<Brick>) {
        for (word, left) in left.iter_mut().enumerate().filter(|(_, left)| **left != 0) {
            let set = |axis: usize| {
                self.sets[(axis * self.intervals + usize::from(brick[axis])) * self.words + word]
            };
            let mut met = (0..self.dimensions).fold(*left, |met, axis| met & set(axis));
            *left ^= met;
            while met != 0 {
                taken.push(self.bricks[64 * word + met.trailing_zeros() as usize]);
                met &= met - 1;
            }
        }
    }

    fn set(&self, axis: usize, interval: usize) -> &[u64] {
        &self.sets[(axis * self.intervals + interval) * self.words..][..self.words]
    }

    /// The boxes that cover some point, which few do. It halves the cube again and again, on the longest
    /// axis, and keeps the half that meets the fewest.
    pub fn at_a_scarce_point(&self) -> impl Iterator<Item = &Brick> {
        let (mut left, mut cell) = (self.set(0, 1).to_vec(), [1; MOST_DIMENSIONS]);
        loop {
            let count = |axis, half| {
                left.iter()
                    .zip(self.set(axis, half))
                    .map(|(a, b)| (a & b).count_ones())
                    .sum::<u32>()
            };
            let halves = (0..self.dimensions)
                .flat_map(|axis| [0, 1].map(|half| (axis, 2 * cell[axis] + half)));
            let halves = halves.filter(|&(_, half)| half < self.intervals);
            let ranked = halves.map(|(axis, half)| (half.ilog2(), count(axis, half), axis, half));
            let Some((.., axis, half)) = ranked.filter(|&(_, count, ..)| count > 0).min() else {
                break;
            };
            left.iter_mut().zip(self.set(axis, half)).for_each(|(a, b)| *a &= b);
            cell[axis] = half;
        }
        (0..)
            .zip(self.bricks)
            .filter(move |(at, _)| left[at / 64] >> (at % 64) & 1 == 1)
            .map(|(_, brick)| brick)
    }

    /// The groups of those that do not meet the `placed` one.
    pub fn groups(&self, placed: Option<&Brick>) -> Vec<Vec<Brick>> {
        // Every box overlaps [0, 1].
        let (mut left, mut groups) = (self.set(0, 1).to_vec(), Vec::new());
        placed.inspect(|placed| {
            self.take(placed, &mut left, &mut Vec::with_capacity(self.bricks.len()))
        });
        while let Some(word) = left.iter().position(|&word| word != 0) {
            let (mut group, mut done) = (Vec::with_capacity(64), 0);
            self.take(
                &self.bricks[64 * word + left[word].trailing_zeros() as usize],
                &mut left,
                &mut group,
            );
            while let Some(&brick) = group.get(done) {
                self.take(&brick, &mut left, &mut group);
                done += 1;
            }
            groups.push(group);
        }
        groups
    }
}
