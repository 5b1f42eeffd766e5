//! Finds the P-positions of a box, given the shapes that are already known to be won.
//!
//! Take the lengths of the first row in ascending order. Under a first row of length `n`, the rows
//! below are the same problem with one row less, in which a shape is also won if a bite in the
//! first row wins. Such a bite leaves a length `c < n` and cuts the shape below to width `c`. So
//! the shapes won in that way at `n + 1` are those that, cut to width `n`, were won in that way at
//! `n` or were P-positions at `n`. One set carries this from each length to the next, and widening
//! it is a few block copies: see [`Ranks::widening`].
//!
//! The recursion ends at boxes that fit in a line. There the first shape not yet won is a
//! P-position, since moves lead to lower ranks, and a table gives all that it makes won.

use nimgrid_shared::SearchError;

use super::bits::{Bits, LINE, Line, Register, WORDS};
use super::block::PList;
use super::leaves::Leaf;
use crate::chomp::board::Ranks;
use crate::chomp::pieces::{Piece, Source};

/// The kernel, compiled for one set of instructions. Each method calls its namesake in [`Kernel`].
pub(super) trait Compiled: Copy {
    type Register: Register;

    fn inherit(self, kernel: &mut Kernel, source: &Source, list: &PList)
    -> Result<(), SearchError>;
    fn widen(self, kernel: &mut Kernel, width: u32);
    fn descend(self, kernel: &mut Kernel, rows: usize, width: u32, base: u32);
}

/// The sets of the box of one number of rows that is being solved.
struct Level {
    /// The shapes won by a bite in the rows above.
    won: Bits,
    /// The shapes under the first row that are won by a bite in it.
    carried: Bits,
}

/// The work on one piece.
pub(super) struct Kernel<'a> {
    ranks: &'a Ranks,
    leaves: &'a [Leaf],
    piece: &'a Piece,
    /// By number of rows.
    levels: Vec<Level>,
    /// The width that the outermost `won` has reached.
    width: u32,
    found: Vec<u32>,
}

impl<'a> Kernel<'a> {
    pub fn new(ranks: &'a Ranks, leaves: &'a [Leaf], piece: &'a Piece) -> Self {
        let bits = |rows| Bits::new(ranks.size(rows, piece.width));
        let level = |rows: usize| Level { won: bits(rows), carried: bits(rows.saturating_sub(1)) };
        let levels = (0..=piece.rows).map(level).collect();
        Self { ranks, leaves, piece, levels, width: 0, found: Vec::new() }
    }

    /// The indices of the piece's P-positions in ascending order, once it has inherited from all
    /// its sources.
    pub fn finish(mut self, compiled: impl Compiled) -> Vec<u32> {
        let &Piece { rows, width, key, .. } = self.piece;
        compiled.widen(&mut self, width);
        if key == 0 {
            // The empty board is no position.
            self.levels[rows].won.set(0);
        }
        compiled.descend(&mut self, rows, width, 0);
        self.found
    }

    /// Marks what one bite in the top rows wins. Sources must come narrowest first.
    #[inline(always)]
    pub fn inherit(
        &mut self,
        compiled: impl Compiled,
        source: &Source,
        list: &PList,
    ) -> Result<(), SearchError> {
        compiled.widen(self, source.width);
        let won = &mut self.levels[self.piece.rows].won;
        list.each(source.range.clone(), |index| won.set(index))
    }

    #[inline(always)]
    pub fn widen<R: Register>(&mut self, width: u32) {
        while self.width < width {
            self.levels[self.piece.rows].won.widen::<R>(self.ranks, self.piece.rows, self.width);
            self.width += 1;
        }
    }

    /// Solves the box whose `won` is at level `rows`, and whose first shape has the index `base`.
    #[inline(always)]
    pub fn descend<C: Compiled>(&mut self, compiled: C, rows: usize, width: u32, base: u32) {
        let (ranks, leaf) = (self.ranks, &self.leaves[rows]);
        let level = &mut self.levels[rows];
        let head: C::Register = level.won.line(0);
        if width <= leaf.width {
            return sift(head, ranks.size(rows, width), leaf, base, &mut self.found, |_| ());
        }

        // While the box under the first row fits in a line, so does the carried set.
        let mut carried = C::Register::load(&Line::default().0);
        let cut_to = |shape: usize| C::Register::load(&leaf.under_first_row[shape].0);
        sift(head, leaf.parents.len(), leaf, base, &mut self.found, |shape| {
            carried = carried.or(cut_to(shape));
        });
        let below = &self.leaves[rows - 1];
        for length in leaf.width + 1..width.min(below.width) + 1 {
            let start = ranks.before(rows, length) as usize;
            let won = carried.or(level.won.line_from_bit(start));
            let size = ranks.size(rows - 1, length);
            sift(won, size, below, base + start as u32, &mut self.found, |shape| {
                carried = carried.or(cut_to(start + shape));
            });
        }
        level.carried.set_line(0, carried);

        for length in below.width + 1..width + 1 {
            let start = ranks.before(rows, length) as usize;
            let [inner, level] = &mut self.levels[rows - 1..=rows] else { unreachable!() };
            level.carried.widen::<C::Register>(ranks, rows - 1, length - 1);
            for line in 0..ranks.size(rows - 1, length).div_ceil(LINE) {
                let won: C::Register = level.won.line_from_bit(start + line * LINE);
                inner.won.set_line(line * WORDS, won.or(level.carried.line(line * WORDS)));
            }
            let (known, base) = (self.found.len(), base + start as u32);
            compiled.descend(self, rows - 1, length, base);
            if length < width {
                let carried = &mut self.levels[rows].carried;
                self.found[known..].iter().for_each(|&index| carried.set((index - base) as usize));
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
        let Some(parents) = parents.get(shape) else { return };
        won = won.or(R::load(&parents.0));
        found.push(base + shape as u32);
        visit(shape);
    }
}
