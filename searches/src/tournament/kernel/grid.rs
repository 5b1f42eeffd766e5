//! How the pairs are cut into tiles.
//!
//! Players are numbered from 0 and cut into *bands* of equal size. In a pair the lesser player is
//! Left. A *tile* holds the pairs of one band of Rights, its rows, with one band of Lefts, its
//! columns.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::kit::simd::Bits512;

/// Two players by their numbers, with `left < right`. Of two pairs the lesser is the *smaller*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pair {
    pub right: usize,
    pub left: usize,
}

/// The tiles of a tournament.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub players: usize,
    /// The players in a band, at most 512.
    pub side: usize,
}

/// Where a tile is: its two bands, with `left <= right`.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub grid: Grid,
    pub right: usize,
    pub left: usize,
}

impl Grid {
    pub fn pairs(self) -> u64 {
        triangle(self.players.saturating_sub(1))
    }

    pub fn bands(self) -> usize {
        self.players.div_ceil(self.side)
    }

    pub fn tiles(self) -> u64 {
        triangle(self.bands())
    }

    /// The players of a band.
    pub fn band(self, band: usize) -> Range<usize> {
        band * self.side..self.players.min((band + 1) * self.side)
    }

    /// A player's band, and number within it.
    pub fn locate(self, player: usize) -> (usize, usize) {
        (player / self.side, player % self.side)
    }

    /// The tile with this [`key`](Place::key).
    pub fn place(self, key: u64) -> Place {
        let right = ((8 * key + 1).isqrt() as usize - 1) / 2;
        Place { grid: self, right, left: (key - triangle(right)) as usize }
    }

    /// The tiles of one band of Rights, from the first band of Lefts on.
    pub fn places(self, right: usize) -> impl Iterator<Item = Place> {
        (0..=right).map(move |left| Place { grid: self, right, left })
    }
}

impl Place {
    /// The number of the tile's unit and of its block.
    pub fn key(self) -> u64 {
        triangle(self.right) + self.left as u64
    }

    pub fn rows(self) -> usize {
        self.grid.band(self.right).len()
    }

    /// For each row, the columns that make a pair. A tile of a band with itself is a triangle.
    pub fn pairs(self) -> Vec<Bits512> {
        if self.left == self.right {
            (0..self.rows()).map(Bits512::first).collect()
        } else {
            vec![Bits512::first(self.grid.side); self.rows()]
        }
    }

    #[inline(always)]
    pub fn pair(self, row: usize, column: usize) -> Pair {
        Pair { right: self.right * self.grid.side + row, left: self.left * self.grid.side + column }
    }
}

fn triangle(side: usize) -> u64 {
    side as u64 * (side as u64 + 1) / 2
}
