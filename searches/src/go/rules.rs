//! Go, plainly: area scoring, positional superko, no suicide and no komi. Two passes end the game.

use serde::{Deserialize, Serialize};

use crate::kit::replay::Budget;

/// Its points are numbered row by row.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Board {
    pub rows: usize,
    pub cols: usize,
}

/// Black's stones and White's, with a bit for each point. A colour is an index into it.
pub type Position = [u32; 2];

pub const EMPTY: Position = [0, 0];
pub const BLACK: usize = 0;
pub const WHITE: usize = 1;

impl Board {
    pub fn points(self) -> usize {
        self.rows * self.cols
    }

    fn empty_points(self, position: Position) -> u32 {
        ((1 << self.points()) - 1) & !position[BLACK] & !position[WHITE]
    }

    /// The points of `through` that a path within it joins to a neighbour of `from`.
    fn reach(self, from: u32, through: u32) -> u32 {
        let first_col: u32 = (0..self.rows).map(|row| 1 << (row * self.cols)).sum();
        let mut reached = 0;
        loop {
            let all = from | reached;
            let across = (all << 1) & !first_col | (all & !first_col) >> 1;
            let next = through & (across | all << self.cols | all >> self.cols);
            if next == reached {
                return reached;
            }
            reached = next;
        }
    }

    /// The position after a stone is put on a point, unless that is taken or the move is suicide.
    pub fn play(self, mut position: Position, colour: usize, point: usize) -> Option<Position> {
        let is_empty = self.empty_points(position) >> point & 1 == 1;
        position[colour] |= 1 << point;
        position[1 - colour] = self.reach(self.empty_points(position), position[1 - colour]);
        let breathing = self.reach(self.empty_points(position), position[colour]);
        (is_empty && breathing == position[colour]).then_some(position)
    }

    /// Black's stones and the empty points that reach them, less the same for White.
    pub fn score(self, position: Position) -> i32 {
        let area = |stones| (stones | self.reach(stones, self.empty_points(position))).count_ones();
        area(position[BLACK]) as i32 - area(position[WHITE]) as i32
    }

    /// Whether Black gets at least `target` from the last position of `history`, if the budget has a
    /// step for each turn on the way.
    pub fn black_gets(
        self,
        target: i32,
        history: &mut Vec<Position>,
        (colour, follows_a_pass): (usize, bool),
        budget: &Budget,
    ) -> Option<bool> {
        budget.spend(1).then_some(())?;
        let position = *history.last()?;
        let mut gets = match follows_a_pass {
            true => self.score(position) >= target,
            false => self.black_gets(target, history, (1 - colour, true), budget)?,
        };
        for next in (0..self.points()).filter_map(|point| self.play(position, colour, point)) {
            if gets != (colour == BLACK) && !history.contains(&next) {
                history.push(next);
                gets = self.black_gets(target, history, (1 - colour, false), budget)?;
                history.pop();
            }
        }
        Some(gets)
    }
}
