//! Grids as text: the rows joined by `|`, with `.` for a free square and `#` for a blocked one.

use std::fmt;
use std::str::FromStr;

use super::{Grid, LONGEST_SIDE};
use crate::kit::bad_input;
use crate::kit::input::sides;
use crate::kit::wording::quote;

/// Why some text is not a grid.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadGrid {
    #[error("a grid needs a row and a column; write it as 4x5, or as rows such as '#..|...|...'")]
    Empty,
    #[error("row {0}, column {1} of the grid: {2} is not . (free) or # (blocked)")]
    Character(usize, usize, String),
    #[error("row {0} of the grid has length {1}, but row 1 has {2}; fill it out with #")]
    Ragged(usize, usize, usize),
    #[error("the grid is {0}x{1}, and the limit is {LONGEST_SIDE}x{LONGEST_SIDE}")]
    TooLarge(u128, u128),
}

bad_input!(BadGrid);

impl FromStr for Grid {
    type Err = BadGrid;

    /// Rows may also be lines, and `4x5` is an empty grid.
    fn from_str(text: &str) -> Result<Self, BadGrid> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let check = |rows: u128, cols: u128| match rows.max(cols) {
            _ if rows.min(cols) == 0 => Err(BadGrid::Empty),
            longest if longest > LONGEST_SIDE as u128 => Err(BadGrid::TooLarge(rows, cols)),
            _ => Ok(()),
        };
        if let Some((rows, cols)) = sides(text) {
            return check(rows, cols).map(|()| Self::empty(rows as usize, cols as usize));
        }
        let mut rows: Vec<Vec<bool>> = Vec::new();
        for (row, line) in (1..).zip(text.split(['|', '\n'])) {
            let square = |(col, letter): (usize, char)| match letter {
                '.' | '#' => Ok(letter == '.'),
                _ => Err(BadGrid::Character(row, col, quote(&letter.to_string()))),
            };
            rows.push((1..).zip(line.trim().chars()).map(square).collect::<Result<_, _>>()?);
            if rows[row - 1].len() != rows[0].len() {
                return Err(BadGrid::Ragged(row, rows[row - 1].len(), rows[0].len()));
            }
        }
        check(rows.len() as u128, rows[0].len() as u128).map(|()| Self(rows))
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |row: &Vec<bool>| row.iter().map(|&free| if free { '.' } else { '#' }).collect();
        f.write_str(&self.0.iter().map(row).collect::<Vec<String>>().join("|"))
    }
}
