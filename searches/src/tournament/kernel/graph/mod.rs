//! The graph of dominance: an arc from each set to each that it *beats*.
//!
//! Here a *draw* is any pair without an arc, be it weak, fair, impartial or unresolved.

mod components;
mod cycles;

use std::cmp::Reverse;

use nimgrid_shared::Unit;
use serde::{Deserialize, Serialize};

use super::{Grid, Place, Tile};
use crate::kit::Result;
use crate::kit::simd::{Bits512, transpose};

/// The whole graph as bits, in squares of one band against another.
pub struct Graph {
    grid: Grid,
    /// By band, band, and player of the first: whom of the second it beats.
    beats: Vec<Vec<Vec<Bits512>>>,
    /// Likewise whom it draws with, of the players before it.
    draws: Vec<Vec<Vec<Bits512>>>,
    tallies: Vec<Tally>,
}

/// The pairs of one player.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub wins: u32,
    pub losses: u32,
    /// Those that are weak, fair or impartial.
    pub draws: u32,
    pub unresolved: u32,
}

/// The ranking and the smallest 3-cycles.
#[derive(Debug, Serialize, Deserialize)]
pub struct Standings {
    /// By most wins, then fewest losses, then the order of players.
    pub ranking: Vec<Standing>,
    /// Three players, the least first, of whom each beats the next.
    pub cycles: Vec<[usize; 3]>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Standing {
    pub player: usize,
    pub tally: Tally,
    /// Its strongly connected component. They are numbered from 1 as they first occur in the ranking.
    pub component: u32,
}

impl Graph {
    /// The bytes that the graph of a grid takes.
    pub fn memory(grid: Grid) -> u64 {
        let squares = grid.tiles() + (grid.bands() as u64).pow(2);
        squares * (grid.side * size_of::<Bits512>()) as u64
    }

    /// A graph to which every tile is still to be added, in order of their keys.
    pub fn new(grid: Grid) -> Self {
        let (beats, draws) = (vec![Vec::new(); grid.bands()], vec![Vec::new(); grid.bands()]);
        Self { grid, beats, draws, tallies: vec![Tally::default(); grid.players] }
    }

    /// Counts the losses, once every tile is in.
    pub fn finish(mut self) -> Self {
        for tally in &mut self.tallies {
            tally.losses =
                self.grid.players as u32 - 1 - tally.wins - tally.draws - tally.unresolved;
        }
        self
    }

    #[inline(always)]
    pub fn add(&mut self, place: Place, tile: Tile) {
        let mut drawn_by_left = vec![Bits512::EMPTY; self.grid.band(place.left).len()];
        transpose(&tile.drawn, &mut drawn_by_left);
        for (band, lines) in [(place.right, &tile.drawn), (place.left, &drawn_by_left)] {
            for (tally, line) in self.tallies[self.grid.band(band)].iter_mut().zip(lines) {
                tally.draws += line.count() as u32;
            }
        }
        for cell in tile.unresolved() {
            let pair = place.pair(cell.row(), cell.column());
            for player in [pair.left, pair.right] {
                self.tallies[player].draws -= 1;
                self.tallies[player].unresolved += 1;
            }
        }

        let mut losses = place.pairs();
        for (row, line) in losses.iter_mut().enumerate() {
            *line = *line & !tile.right_wins[row] & !tile.drawn[row];
        }
        let mut left_wins = vec![Bits512::EMPTY; self.grid.band(place.left).len()];
        transpose(&losses, &mut left_wins);
        if place.left == place.right {
            for (line, &right_wins) in left_wins.iter_mut().zip(&tile.right_wins) {
                *line = *line | right_wins;
            }
        } else {
            self.add_square(place.right, tile.right_wins);
        }
        self.add_square(place.left, left_wins);
        self.draws[place.right].push(tile.drawn);
    }

    #[inline(always)]
    fn add_square(&mut self, band: usize, wins: Vec<Bits512>) {
        for (tally, line) in self.tallies[self.grid.band(band)].iter_mut().zip(&wins) {
            tally.wins += line.count() as u32;
        }
        self.beats[band].push(wins);
    }

    /// Whom a player beats, as a set for each band.
    fn beaten_by(&self, player: usize) -> impl Iterator<Item = &Bits512> {
        let (band, row) = self.grid.locate(player);
        self.beats[band].iter().map(move |square| &square[row])
    }

    /// Whom a player loses to, as a set for each band up to its own. Only those before it count.
    fn beating(&self, player: usize) -> impl Iterator<Item = Bits512> {
        let (band, row) = self.grid.locate(player);
        let squares = self.beats[band].iter().zip(&self.draws[band]);
        squares.map(move |(beats, draws)| !(beats[row] | draws[row]))
    }

    fn beats(&self, winner: usize, loser: usize) -> bool {
        let ((band, row), (other, column)) = (self.grid.locate(winner), self.grid.locate(loser));
        self.beats[band][other][row].has(column)
    }

    /// Ranks the players, and finds their components and smallest 3-cycles.
    pub fn standings(&self, unit: &mut dyn Unit) -> Result<Standings> {
        let roots = components::roots(self, unit)?;
        let mut players: Vec<usize> = (0..self.grid.players).collect();
        players.sort_by_key(|&player| {
            (Reverse(self.tallies[player].wins), self.tallies[player].losses)
        });
        let (mut numbers, mut components) = (vec![None; players.len()], 0);
        let standing = |player: usize| {
            let component = *numbers[roots[player]].get_or_insert_with(|| {
                components += 1;
                components
            });
            Standing { player, tally: self.tallies[player], component }
        };
        let ranking = players.into_iter().map(standing).collect();
        Ok(Standings { ranking, cycles: self.smallest_cycles(&roots, unit)? })
    }
}
