//! Finds the P-positions of a box, given the shapes that are already known to be won.
//!
//! Take the lengths of the first row in ascending order. Under a first row of length `n`, the rows
//! below are the same problem with one row less, in which a shape is also won if a bite in the
//! first row wins. Such a bite leaves a length `c < n` and cuts the shape below to width `c`. So
//! the shapes won in that way at `n + 1` are those that, cut to width `n`, were won in that way at
//! `n` or were P-positions at `n`. One set carries this from each length to the next, and widening
//! it is a few block copies: see [`Ranks::widening`].
//!
//! The recursion ends at boxes that fit in a mask. There the first shape not yet won is a
//! P-position, since moves lead to lower ranks, and a table gives all that it makes won.

mod bits;
mod leaves;

pub use self::bits::Bits;
pub use self::leaves::{Leaf, leaves};
use super::Ranks;
use crate::kit::simd::{BITS, Isa, Register, WORDS};

/// The sets of the box of one number of rows that is being solved.
#[derive(Default)]
struct Level {
    /// The shapes won by a bite in the rows above.
    won: Bits,
    /// The shapes under the first row that are won by a bite in it.
    carried: Bits,
}

/// Memory that one box after another uses, because fresh pages are slow.
#[derive(Default)]
pub struct Scratch {
    levels: Vec<Level>,
    /// The indices of the P-positions of the last box, in ascending order.
    pub found: Vec<u32>,
}

impl Scratch {
    /// Makes room for a box of `rows` rows, within a board of `most_rows`. Returns the set of its
    /// shapes that are won already, which is empty and has width 0.
    pub fn restart(
        &mut self,
        ranks: &Ranks,
        most_rows: usize,
        rows: usize,
        width: u32,
    ) -> &mut Bits {
        // Every box takes the last level, so that only the last few grow large.
        self.levels.resize_with(most_rows + 1, Level::default);
        for (rows, level) in self.levels[most_rows - rows..].iter_mut().enumerate() {
            level.won.restart(ranks.size(rows, width));
            level.carried.restart(ranks.size(rows.saturating_sub(1), width));
        }
        &mut self.levels[most_rows].won
    }

    /// Solves that box, once the set has been filled in and widened to fit it.
    pub fn solve(
        &mut self,
        isa: impl Isa,
        ranks: &Ranks,
        leaves: &[Leaf],
        rows: usize,
        width: u32,
    ) {
        let Self { levels, found } = self;
        let first = levels.len() - 1 - rows;
        found.clear();
        Kernel { ranks, leaves, levels: &mut levels[first..], found }.descend(isa, rows, width, 0);
    }
}

struct Kernel<'a> {
    ranks: &'a Ranks,
    leaves: &'a [Leaf],
    /// By number of rows.
    levels: &'a mut [Level],
    found: &'a mut Vec<u32>,
}

impl Kernel<'_> {
    /// Solves the box whose `won` is at level `rows`, and whose first shape has the index `base`.
    fn descend(&mut self, isa: impl Isa, rows: usize, width: u32, base: u32) {
        isa.compiled(
            #[inline(always)]
            || self.solve_box(isa, rows, width, base),
        );
    }

    #[inline(always)]
    fn solve_box<I: Isa>(&mut self, isa: I, rows: usize, width: u32, base: u32) {
        let (ranks, leaf) = (self.ranks, &self.leaves[rows]);
        let level = &mut self.levels[rows];
        let head: I::Register = level.won.mask(0);
        if width <= leaf.width {
            return sift(head, ranks.size(rows, width), leaf, base, self.found, |_| ());
        }

        // While the box under the first row fits in a mask, so does the carried set.
        let mut carried = I::Register::splat(0);
        let cut_to = |shape: usize| I::Register::from(leaf.under_first_row[shape]);
        sift(head, leaf.parents.len(), leaf, base, self.found, |shape| {
            carried = carried | cut_to(shape);
        });
        let below = &self.leaves[rows - 1];
        for length in leaf.width + 1..width.min(below.width) + 1 {
            let start = ranks.before(rows, length) as usize;
            let won = carried | level.won.mask_from_bit(start);
            let size = ranks.size(rows - 1, length);
            sift(won, size, below, base + start as u32, self.found, |shape| {
                carried = carried | cut_to(start + shape);
            });
        }
        level.carried.set_mask(0, carried);

        for length in below.width + 1..width + 1 {
            let start = ranks.before(rows, length) as usize;
            let [inner, level] = &mut self.levels[rows - 1..=rows] else { unreachable!() };
            level.carried.widen::<I::Register>(ranks, rows - 1, length - 1);
            for mask in 0..ranks.size(rows - 1, length).div_ceil(BITS) {
                let won: I::Register = level.won.mask_from_bit(start + mask * BITS);
                inner.won.set_mask(mask * WORDS, won | level.carried.mask(mask * WORDS));
            }
            let (known, base) = (self.found.len(), base + start as u32);
            self.descend(isa, rows - 1, length, base);
            if length < width {
                let mut carry = self.levels[rows].carried.setter();
                self.found[known..].iter().for_each(|&index| carry((index - base) as usize));
            }
        }
    }
}

/// Finds the P-positions among the first `size` shapes of a leaf.
#[inline(always)]
fn sift<R: Register>(
    mut won: R,
    size: usize,
    leaf: &Leaf,
    base: u32,
    found: &mut Vec<u32>,
    mut visit: impl FnMut(usize),
) {
    let parents = &leaf.parents[..size];
    loop {
        let shape = won.first_clear();
        let Some(&parents) = parents.get(shape) else { return };
        won = won | parents.into();
        found.push(base + shape as u32);
        visit(shape);
    }
}
