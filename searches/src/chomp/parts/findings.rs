//! What every method reports about a board, apart from its blocks.

use serde::{Deserialize, Serialize};

use crate::chomp::kernel::Board;
use crate::kit::{Result, Verdict};

/// Takes row lengths, perhaps with zeros at the end, and the verdict on them.
pub type Visit<'a> = dyn FnMut(&[u32], Verdict) -> Result<()> + 'a;

/// A P-position with rows of exactly two lengths. It is one bite short of just one rectangle, and
/// that bite is a winning opening.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Opening {
    pub rows: u32,
    pub cols: u32,
    pub row: u32,
    pub col: u32,
}

/// The Grundy value of a rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rectangle {
    pub rows: u32,
    pub cols: u32,
    pub grundy: u16,
}

/// What is known of some of a board's positions. Its lists are sorted once it has been merged.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    pub p_positions: u64,
    pub openings: Vec<Opening>,
    pub rectangles: Vec<Rectangle>,
}

impl Findings {
    pub fn merge(&mut self, other: Self) {
        self.p_positions = self.p_positions.saturating_add(other.p_positions);
        self.openings.extend(other.openings);
        self.openings.sort();
        self.rectangles.extend(other.rectangles);
        self.rectangles.sort();
    }

    /// Notes the opening that leads to a P-position, if one does.
    pub fn note_opening(&mut self, shape: &[u32]) {
        let mut runs = runs(shape);
        if let (Some(long), Some(short), None) = (runs.next(), runs.next(), runs.next()) {
            self.openings.push(Opening {
                rows: long.rows + short.rows,
                cols: long.cols,
                row: long.rows + 1,
                col: short.cols + 1,
            });
        }
    }

    /// Notes the Grundy value of a position, if it is a rectangle.
    pub fn note_rectangle(&mut self, shape: &[u32], grundy: u16) {
        let mut runs = runs(shape);
        if let (Some(Board { rows, cols }), None) = (runs.next(), runs.next()) {
            self.rectangles.push(Rectangle { rows, cols, grundy });
        }
    }
}

/// A shape as a stack of rectangles.
fn runs(shape: &[u32]) -> impl Iterator<Item = Board> {
    let runs = shape.chunk_by(|a, b| a == b).take_while(|run| run[0] > 0);
    runs.map(|run| Board { rows: run.len() as u32, cols: run[0] })
}

/// Visits every shape with rows of one or two lengths that adds up to `rows` rows, none longer than
/// `width`, to those in `shape`.
pub fn each_bitten_rectangle(
    shape: &mut Vec<u32>,
    rows: usize,
    width: u32,
    visit: &mut impl FnMut(&[u32]),
) {
    let least = match runs(shape).count() {
        0 => 1,
        count @ (1 | 2) => {
            visit(shape);
            if count == 1 { 1 } else { shape[shape.len() - 1] }
        }
        _ => return,
    };
    if rows > 0 {
        for length in least..=width {
            shape.push(length);
            each_bitten_rectangle(shape, rows - 1, length, visit);
            shape.pop();
        }
    }
}
