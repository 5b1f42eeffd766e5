//! Polyominoes as bits.

use std::hash::Hash;

use num_traits::{AsPrimitive, PrimInt};
use smallvec::SmallVec;

use crate::domineering::rules::{Grid, LONGEST_SIDE};
use crate::kit::Result;
use crate::short_games::bounds::{Sum, Term};
use crate::short_games::{Game, Games, Options, Player};

/// The bits of a shape that hold its width.
const WIDTH_BITS: usize = 5;

/// A word that holds some squares. Narrow ones are much faster.
pub trait Bits: PrimInt + AsPrimitive<u32> + From<u32> + Hash + Send + Sync {
    /// Whether it holds every shape in a box.
    fn holds(rows: usize, cols: usize) -> bool {
        rows.min(cols) * (rows.max(cols) + 1) - 1 + WIDTH_BITS <= 8 * size_of::<Self>()
    }

    /// As a word that holds it.
    #[inline]
    fn cast<Other: Bits>(self) -> Other {
        let words = 0..size_of::<Self>().min(size_of::<Other>()) / 4;
        words.rfold(Other::zero(), |bits, word| bits << 32 | (self >> (32 * word)).as_().into())
    }
}

/// Enough for 16×16.
pub type Wide = bnum::BUint<5>;

impl Bits for u64 {}
impl Bits for u128 {}
impl Bits for Wide {}

/// Some squares, row after row from the low bits, with a blocked one between each two rows.
#[derive(Clone, Copy)]
pub struct Squares<B> {
    pub bits: B,
    pub stride: usize,
}

/// A polyomino that is no taller than wide, and is the least of its images as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape<B>(pub B);

impl<B: Bits> Squares<B> {
    /// The squares that those in `seed` are connected to.
    #[inline]
    pub fn region_of(self, mut seed: B) -> B {
        loop {
            let tall = (seed | seed << self.stride | seed >> self.stride) & self.bits;
            let grown = (tall | tall << 1 | tall >> 1) & self.bits;
            if grown == seed || grown == self.bits {
                return grown;
            }
            seed = grown;
        }
    }

    /// Each region but the lone squares.
    #[inline]
    fn regions(self) -> impl Iterator<Item = Term<Shape<B>>> {
        let Self { bits, stride } = self;
        let mut bits = bits & (bits << 1 | bits >> 1 | bits << stride | bits >> stride);
        std::iter::from_fn(move || {
            let region = Self { bits, stride }.region_of(each_bit(bits).next()?);
            bits = bits ^ region;
            Some(Self { bits: region, stride }.shape())
        })
    }

    /// What is left after each of the player's moves.
    #[inline]
    fn options(self, player: Player) -> impl Iterator<Item = Self> {
        let step = if player == Player::Left { self.stride } else { 1 };
        let starts = each_bit(self.bits & self.bits >> step);
        starts.map(move |start| Self { bits: self.bits ^ start ^ start << step, ..self })
    }

    /// The squares that have exactly one neighbour, or none.
    #[inline]
    pub fn leaves(self) -> B {
        let Self { bits, stride } = self;
        let [a, b, c, d] = [bits << 1, bits >> 1, bits << stride, bits >> stride];
        bits & !(a & b | c & d | (a | b) & (c | d))
    }

    /// The shape of these squares, which are connected.
    #[inline]
    pub fn shape(self) -> Term<Shape<B>> {
        let top = self.bits.trailing_zeros() as u8 / self.stride as u8;
        let bits = self.bits >> (usize::from(top) * self.stride);
        let (mut rest, mut all, mut rows) = (bits, 0, 0);
        while !rest.is_zero() {
            (rest, all, rows) = (rest >> self.stride, all | rest.as_(), rows + 1);
        }
        let row = |row: usize| (bits >> (row * self.stride)).as_();
        Cropped::new(row, rows, all & ((1 << self.stride) - 1)).shape()
    }
}

/// Some squares in the least box that holds them.
pub struct Cropped<Row> {
    /// The word of each row, which may have anything outside the box.
    row: Row,
    pub rows: usize,
    first_col: u32,
    pub cols: usize,
}

impl<Row: Fn(usize) -> u32> Cropped<Row> {
    /// `used` has a bit for each column with a square.
    #[inline]
    pub fn new(row: Row, rows: usize, used: u32) -> Self {
        let first_col = used.trailing_zeros();
        Self { row, rows, first_col, cols: (used >> first_col).ilog2() as usize + 1 }
    }

    /// Its four mirror images, or those of its transpose, which must be no taller than wide.
    #[inline]
    fn mirrors<B: Bits>(&self, is_transposed: bool) -> [Shape<B>; 4] {
        let (rows, cols) =
            if is_transposed { (self.cols, self.rows) } else { (self.rows, self.cols) };
        // The product has a copy of the row for each of its squares, each one place short of a stride on.
        let every = |step: usize| (0..rows).fold(B::zero(), |bits, _| bits << step | B::one());
        let spread = is_transposed.then(|| (every(cols), every(cols + 1)));
        let step = if is_transposed { 1 } else { cols + 1 };
        let (mut down, mut up) = (B::zero(), B::zero());
        for row in 0..self.rows {
            let word: B = ((self.row)(row) >> self.first_col & ((1 << self.cols) - 1)).into();
            let word = spread.map_or(word, |(copies, column)| (word * copies) & column);
            (down, up) = (down | word << (row * step), up << step | word);
        }
        // Reversing the bits turns an image half way round.
        let spare = 8 * size_of::<B>() + 1 - rows * (cols + 1);
        let images = [down, up, down.reverse_bits() >> spare, up.reverse_bits() >> spare];
        images.map(|bits| Shape(bits << WIDTH_BITS | (cols as u32).into()))
    }

    #[inline]
    pub fn shape<B: Bits>(&self) -> Term<Shape<B>> {
        let least = |[a, b, c, d]: [Shape<B>; 4]| a.min(b).min(c.min(d));
        let none = Shape(B::max_value());
        let upright = if self.rows <= self.cols { least(self.mirrors(false)) } else { none };
        let transposed = if self.rows >= self.cols { least(self.mirrors(true)) } else { none };
        Term { position: upright.min(transposed), is_negated: transposed < upright }
    }
}

#[inline]
fn lowest<B: Bits>(bits: B) -> B {
    bits & !(bits - B::one())
}

/// From the lowest.
#[inline]
pub fn each_bit<B: Bits>(mut bits: B) -> impl Iterator<Item = B> {
    std::iter::from_fn(move || {
        let bit = (!bits.is_zero()).then(|| lowest(bits))?;
        bits = bits ^ bit;
        Some(bit)
    })
}

impl<B: Bits> Shape<B> {
    #[inline]
    pub fn squares(self) -> Squares<B> {
        Squares { bits: self.0 >> WIDTH_BITS, stride: self.cols() + 1 }
    }

    pub fn cols(self) -> usize {
        self.0.as_() as usize % (1 << WIDTH_BITS)
    }

    pub fn rows(self) -> usize {
        let Squares { bits, stride } = self.squares();
        (8 * size_of::<B>() - bits.leading_zeros() as usize).div_ceil(stride)
    }

    #[inline]
    pub fn cells(self) -> usize {
        self.squares().bits.count_ones() as usize
    }

    /// The word of one row.
    #[inline]
    pub fn row(self, row: usize) -> u32 {
        let Squares { bits, stride } = self.squares();
        (bits >> (row * stride)).as_() & ((1 << self.cols()) - 1)
    }

    /// Whether a word that was read is a shape that fits in a box.
    pub fn is_in(self, rows: usize, cols: usize) -> bool {
        let used = || (0..self.rows()).fold(0, |used, row| used | self.row(row));
        let squares = self.squares();
        (1..=rows.min(self.cols())).contains(&self.rows())
            && self.cols() <= cols
            && used() == (1 << self.cols()) - 1
            && squares.region_of(lowest(squares.bits)) == squares.bits
    }

    /// How many of its images differ, of those that have its box.
    pub fn images(self) -> u64 {
        let cropped = Cropped {
            row: |row| self.row(row),
            rows: self.rows(),
            first_col: 0,
            cols: self.cols(),
        };
        let keeping = |turn| cropped.mirrors(turn).iter().filter(|&&image| image == self).count();
        match cropped.rows == cropped.cols {
            true => 8 / (keeping(false) + keeping(true)) as u64,
            false => 4 / keeping(false) as u64,
        }
    }

    pub fn grid(self) -> Grid {
        let row = |row| (0..self.cols()).map(|col| self.row(row) >> col & 1 == 1).collect();
        Grid((0..self.rows()).map(row).collect())
    }

    /// The regions after each of the player's moves.
    pub fn options(self, player: Player) -> Vec<Sum<Self>> {
        self.squares().options(player).map(|option| option.regions().collect()).collect()
    }

    /// Its value, from those of smaller shapes.
    #[inline]
    pub fn value(
        self,
        games: &Games,
        mut value_of: impl FnMut(Self) -> Result<Game>,
    ) -> Result<Game> {
        let mut options = [Options::new(), Options::new()];
        let mut regions = SmallVec::<[(Player, usize, Term<Self>); 64]>::new();
        for (player, options) in Player::BOTH.into_iter().zip(&mut options) {
            for option in self.squares().options(player) {
                for region in option.regions() {
                    regions.push((player, options.len(), region));
                }
                options.push(Game::ZERO);
            }
        }
        // In a loop of their own, the look-ups wait for memory side by side.
        let mut values = SmallVec::<[Game; 64]>::new();
        for (_, _, region) in &regions {
            values.push(value_of(region.position)?);
        }
        for (&(player, index, region), &value) in regions.iter().zip(&values) {
            let option = &mut options[player as usize][index];
            *option = games.plus_term(*option, value, region.is_negated)?;
        }
        Ok(games.of_options(options)?)
    }
}

/// The regions of a grid, but for lone squares and any beyond the longest side.
pub fn regions(grid: &Grid) -> Sum<Shape<Wide>> {
    let stride = LONGEST_SIDE + 1;
    let bit = |(row, col)| Wide::ONE << (row * stride + col);
    let squares = grid.free_squares().filter(|&(row, col)| row.max(col) < LONGEST_SIDE);
    let bits = squares.fold(Wide::ZERO, |bits, square| bits | bit(square));
    Squares { bits, stride }.regions().collect()
}
