//! Listing each polyomino once, and varying one.
//!
//! A shape's *parent* is what is left without its first leaf or, if it has none, without the first
//! square whose loss keeps it connected. Adding each possible square to each shape, and keeping the
//! results whose parent it is, gives each shape with one more square exactly once.

use super::shape::{Bits, Cropped, Shape, Squares, each_bit};

/// The rows of some squares, with two empty ones above and below, and an empty column first.
type Framed = [u32; 20];

/// How many neighbours a square has among some.
fn neighbours(squares: &Framed, row: usize, square: u32) -> u32 {
    let rows = [squares[row - 1], squares[row + 1], squares[row] << 1, squares[row] >> 1];
    rows.into_iter().map(|row| u32::from(row & square != 0)).sum()
}

impl<B: Bits> Shape<B> {
    pub fn one_square() -> Self {
        Squares { bits: B::one(), stride: 2 }.shape().position
    }

    fn framed(self, mut squares: B) -> Framed {
        let mut framed = Framed::default();
        for row in &mut framed[2..2 + self.rows()] {
            *row = (squares.as_() & ((1 << self.cols()) - 1)) << 1;
            squares = squares >> (self.cols() + 1);
        }
        framed
    }

    /// It with each neighbouring square that `is_wanted`, if that fits in the box, in order.
    fn with_a_square(
        self,
        (most_rows, most_cols): (usize, usize),
        is_wanted: impl Fn(&Framed, usize, u32) -> bool,
    ) -> Vec<Self> {
        let (framed, rows) = (self.framed(self.squares().bits), self.rows());
        let mut larger = Vec::with_capacity(32);
        for row in 1..rows + 3 {
            let (here, top) = (framed[row], row.min(2));
            let mut beside = (framed[row - 1] | framed[row + 1] | here << 1 | here >> 1) & !here;
            while beside != 0 {
                let square = 1 << beside.trailing_zeros();
                beside ^= square;
                let word = |at: usize| framed[top + at] | if top + at == row { square } else { 0 };
                let used = ((2 << self.cols()) - 2) | square;
                let cropped = Cropped::new(word, (row + 1).max(rows + 2) - top, used);
                let (rows, cols) = (cropped.rows, cropped.cols);
                let fits = rows.min(cols) <= most_rows && rows.max(cols) <= most_cols;
                if fits && is_wanted(&framed, row, square) {
                    larger.push(cropped.shape().position);
                }
            }
        }
        larger.sort_unstable();
        larger.dedup();
        larger
    }

    /// It less each of these squares whose loss keeps it connected.
    fn without_a_square(self, squares: B) -> impl Iterator<Item = Self> {
        let Squares { bits, stride } = self.squares();
        let rests = each_bit(squares).map(move |square| Squares { bits: bits ^ square, stride });
        let is_connected = |rest: &Squares<B>| {
            each_bit(rest.bits).next().is_some_and(|seed| rest.region_of(seed) == rest.bits)
        };
        rests.filter(is_connected).map(|rest| rest.shape().position)
    }

    /// Those with one more square that fit in a box that is no taller than wide.
    pub fn larger(self, limits: (usize, usize)) -> Vec<Self> {
        self.with_a_square(limits, |_, _, _| true)
    }

    /// Those with one square fewer.
    pub fn smaller(self) -> Vec<Self> {
        self.without_a_square(self.squares().bits).collect()
    }

    fn parent(self) -> Option<Self> {
        let squares = self.squares();
        match each_bit(squares.leaves()).next() {
            Some(leaf) => Some(Squares { bits: squares.bits ^ leaf, ..squares }.shape().position),
            None => self.without_a_square(squares.bits).next(),
        }
    }

    /// Those in the box whose parent it is, in order.
    pub fn children(self, limits: (usize, usize)) -> Vec<Self> {
        let leaves = self.squares().leaves();
        let (count, leaves) = (leaves.count_ones(), self.framed(leaves));
        // The new square must be a leaf, or leave none.
        let mut children = self.with_a_square(limits, |squares, row, square| {
            neighbours(squares, row, square) == 1 || neighbours(&leaves, row, square) == count
        });
        children.retain(|child| child.parent() == Some(self));
        children
    }
}
