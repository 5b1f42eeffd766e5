//! The hottest positions that have been seen.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::domineering::rules::Grid;
use crate::short_games::{Dyadic, Game, Games, Player};

/// A position, with the figures of its value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Find {
    pub grid: Grid,
    pub temperature: Dyadic,
    pub stops: [Dyadic; 2],
    pub mean: Dyadic,
}

impl Find {
    pub fn new(grid: Grid, value: Game, games: &Games) -> Self {
        let stops = Player::BOTH.map(|player| games.stop(value, player));
        Self { grid, temperature: games.temperature(value), stops, mean: games.mean(value) }
    }

    pub fn transposed(&self) -> Self {
        let ([left, right], grid) = (self.stops, self.grid.transposed());
        Self { grid, stops: [-right, -left], mean: -self.mean, ..*self }
    }

    pub fn cells(&self) -> usize {
        self.grid.free_squares().count()
    }

    /// The hottest comes first, and of those the smallest.
    pub fn rank(&self) -> impl Ord + use<> {
        (Reverse(self.temperature), self.cells(), self.grid.clone())
    }

    /// For the progress bar.
    pub fn announced(&self) -> nimgrid_shared::Find {
        let ticks = (self.temperature.to_f64() + 1.0) * 2_f64.powi(Dyadic::PLACES as i32);
        let text = format!("temperature {} with {} cells", self.temperature, self.cells());
        nimgrid_shared::Find { score: ticks as u128, text }
    }
}
