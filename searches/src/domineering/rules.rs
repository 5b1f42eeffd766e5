//! Domineering, plainly.
//!
//! Left puts a domino on two free squares of a column, and Right on two of a row. Who cannot move loses.

mod notation;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::kit::replay::Budget;
use crate::short_games::{Game, Games, Options, Player};

/// The most rows or columns that a user may give.
pub const LONGEST_SIDE: usize = 16;

/// A position: for each row from the top, whether each square is free.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Grid(pub Vec<Vec<bool>>);

/// A row and a column, from 0.
pub type Square = (usize, usize);

impl Grid {
    pub fn empty(rows: usize, cols: usize) -> Self {
        Self(vec![vec![true; cols]; rows])
    }

    pub fn is_free(&self, (row, col): Square) -> bool {
        self.0.get(row).and_then(|row| row.get(col)) == Some(&true)
    }

    pub fn free_squares(&self) -> impl Iterator<Item = Square> {
        let rows = self.0.iter().enumerate();
        let squares = rows.flat_map(|(row, squares)| (0..squares.len()).map(move |col| (row, col)));
        squares.filter(|&square| self.is_free(square))
    }

    /// The two squares of each domino that the player can place.
    pub fn moves(&self, player: Player) -> impl Iterator<Item = [Square; 2]> {
        let domino = move |(row, col)| match player {
            Player::Left => [(row, col), (row + 1, col)],
            Player::Right => [(row, col), (row, col + 1)],
        };
        self.free_squares().map(domino).filter(|domino| self.is_free(domino[1]))
    }

    pub fn after(&self, domino: [Square; 2]) -> Self {
        let mut grid = self.clone();
        domino.into_iter().for_each(|(row, col)| grid.0[row][col] = false);
        grid
    }

    /// With the players exchanged.
    pub fn transposed(&self) -> Self {
        let column = |col| (0..self.0.len()).map(|row| self.is_free((row, col))).collect();
        Self((0..self.0.first().map_or(0, Vec::len)).map(column).collect())
    }

    /// Its canonical form, if the budget has a step for each position on the way.
    pub fn value(&self, games: &Games, budget: &Budget) -> Option<Game> {
        let squares: Vec<Square> = self.free_squares().collect();
        if squares.len() > u64::BITS as usize {
            return None;
        }
        let bit = |square| 1_u64 << squares.partition_point(|&other| other < square);
        let dominoes = Player::BOTH.map(|p| self.moves(p).map(|[a, b]| bit(a) | bit(b)).collect());
        Play { dominoes, games, budget, known: FxHashMap::default() }.value(0)
    }
}

/// Every way to play on one grid. A set of its squares is a word with a bit for each.
struct Play<'a> {
    dominoes: [Vec<u64>; 2],
    games: &'a Games,
    budget: &'a Budget,
    known: FxHashMap<u64, Game>,
}

impl Play<'_> {
    fn value(&mut self, covered: u64) -> Option<Game> {
        if let Some(&value) = self.known.get(&covered) {
            return Some(value);
        } else if !self.budget.spend(1) {
            return None;
        }
        let mut options = [Options::new(), Options::new()];
        for (player, options) in options.iter_mut().enumerate() {
            for index in 0..self.dominoes[player].len() {
                let domino = self.dominoes[player][index];
                if covered & domino == 0 {
                    options.push(self.value(covered | domino)?);
                }
            }
        }
        let value = self.games.of_options(options).ok()?;
        self.known.insert(covered, value);
        Some(value)
    }
}
