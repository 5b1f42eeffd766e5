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

use nimgrid_shared::{SearchError, Unit};

use super::bits::Bits;
use super::block::PList;
use super::leaves::Leaf;
use crate::chomp::board::Ranks;
use crate::chomp::pieces::{Piece, Pieces};
use crate::chomp::register::{BITS, Register, WORDS};
use crate::chomp::vector::{Isa, Vectorised};

/// The sets of the box of one number of rows that is being solved.
#[derive(Default)]
struct Level {
    /// The shapes won by a bite in the rows above.
    won: Bits,
    /// The shapes under the first row that are won by a bite in it.
    carried: Bits,
}

/// Memory that one piece after another uses, because fresh pages are slow.
#[derive(Default)]
pub(super) struct Scratch {
    levels: Vec<Level>,
    /// The indices of the P-positions of the last piece, in ascending order.
    pub found: Vec<u32>,
}

/// The work of solving one piece.
pub(super) struct Solve<'a> {
    pub pieces: &'a Pieces,
    pub leaves: &'a [Leaf],
    pub piece: &'a Piece,
    pub scratch: &'a mut Scratch,
    pub unit: &'a mut dyn Unit,
}

impl Vectorised for Solve<'_> {
    type Output = Result<(), SearchError>;

    fn with(self, isa: impl Isa) -> Result<(), SearchError> {
        let Self { pieces, leaves, piece, scratch: Scratch { levels, found }, unit } = self;
        let ranks = &pieces.ranks;
        // Every piece's own box takes the last level, so that only the last few grow large.
        levels.resize_with(pieces.rows() + 1, Level::default);
        let levels = &mut levels[piece.top.len()..];
        for (rows, level) in levels.iter_mut().enumerate() {
            level.won.restart(ranks.size(rows, piece.width));
            level.carried.restart(ranks.size(rows.saturating_sub(1), piece.width));
        }
        inherit(isa, pieces, piece, &mut levels[piece.rows].won, unit)?;
        found.clear();
        Kernel { ranks, leaves, levels, found }.descend(isa, piece.rows, piece.width, 0);
        Ok(())
    }
}

/// Marks the shapes of a piece that are won by a bite in its top rows.
fn inherit<I: Isa>(
    isa: I,
    pieces: &Pieces,
    piece: &Piece,
    won: &mut Bits,
    unit: &mut dyn Unit,
) -> Result<(), SearchError> {
    let mut reached = 0;
    let mut widen = |won: &mut Bits, width: u32| {
        for width in std::mem::replace(&mut reached, width)..width {
            isa.run(
                #[inline(always)]
                || won.widen::<I::Register>(&pieces.ranks, piece.rows, width),
            );
        }
    };
    pieces.each_source(piece, super::LARGEST_BLOCK, unit, |source, block| {
        widen(won, source.width);
        let list = PList::new(block, source.size)?;
        isa.run(
            #[inline(always)]
            || list.each(source.range.clone(), won.setter()),
        )
    })?;
    widen(won, piece.width);
    if piece.key == 0 {
        // The empty board is no position.
        won.setter()(0);
    }
    Ok(())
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
        isa.run(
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
        let cut_to = |shape: usize| I::Register::load(&leaf.under_first_row[shape].0);
        sift(head, leaf.parents.len(), leaf, base, self.found, |shape| {
            carried = carried.or(cut_to(shape));
        });
        let below = &self.leaves[rows - 1];
        for length in leaf.width + 1..width.min(below.width) + 1 {
            let start = ranks.before(rows, length) as usize;
            let won = carried.or(level.won.mask_from_bit(start));
            let size = ranks.size(rows - 1, length);
            sift(won, size, below, base + start as u32, self.found, |shape| {
                carried = carried.or(cut_to(start + shape));
            });
        }
        level.carried.set_mask(0, carried);

        for length in below.width + 1..width + 1 {
            let start = ranks.before(rows, length) as usize;
            let [inner, level] = &mut self.levels[rows - 1..=rows] else { unreachable!() };
            level.carried.widen::<I::Register>(ranks, rows - 1, length - 1);
            for mask in 0..ranks.size(rows - 1, length).div_ceil(BITS) {
                let won: I::Register = level.won.mask_from_bit(start + mask * BITS);
                inner.won.set_mask(mask * WORDS, won.or(level.carried.mask(mask * WORDS)));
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
        let Some(parents) = parents.get(shape) else { return };
        won = won.or(R::load(&parents.0));
        found.push(base + shape as u32);
        visit(shape);
    }
}
