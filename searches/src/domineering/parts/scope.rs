//! Which polyominoes a census covers, and what that costs.

use nimgrid_shared::{Estimate, SearchError};
use serde::{Deserialize, Serialize};

use crate::domineering::kernel::{Bits, Shape};
use crate::domineering::rules::LONGEST_SIDE;
use crate::kit::Result;
use crate::kit::wording::two_figures;

const MOST_CELLS: usize = 20;
const MOST_SQUARES: usize = 36;

/// The shapes of a census.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Scope {
    /// Those in a box that is no taller than wide. Only those that touch all its sides are counted.
    Box { rows: usize, cols: usize },
    /// Those of up to so many cells, which are counted by size.
    Cells(usize),
}

impl Scope {
    pub fn cells(self) -> usize {
        match self {
            Self::Box { rows, cols } => rows.saturating_mul(cols),
            Self::Cells(cells) => cells,
        }
    }

    /// The most rows and columns of a shape.
    pub fn limits(self) -> (usize, usize) {
        match self {
            Self::Box { rows, cols } => (rows, cols),
            Self::Cells(cells) => (cells, cells),
        }
    }

    /// The tally of a shape, if it has one, and how many positions it stands for there.
    pub fn tally_of<B: Bits>(self, shape: Shape<B>) -> Option<(usize, u64)> {
        let (rows, cols) = (shape.rows(), shape.cols());
        match self {
            Self::Box { .. } => ((rows, cols) == self.limits()).then(|| (0, shape.images())),
            Self::Cells(_) => Some((shape.cells(), shape.images() << u8::from(rows != cols))),
        }
    }

    /// The natural logarithm of about how many positions it has. Both formulas are fits.
    fn log_positions(self) -> f64 {
        match self {
            Self::Box { rows, cols } => {
                let (rows, cols) = (rows as f64, cols as f64);
                (0.665 * rows * cols - 0.35 * (rows + cols) + 1.2).max(0.0)
            }
            Self::Cells(cells) => (1.402 * cells as f64 - (cells as f64).ln() - 0.9).max(0.0),
        }
    }

    /// Whether 64 bits hold each shape.
    pub fn is_narrow(self) -> bool {
        match self {
            Self::Box { rows, cols } => u64::holds(rows, cols),
            Self::Cells(cells) => u64::holds(cells.div_ceil(2), cells / 2 + 1),
        }
    }

    pub fn estimate(self) -> Result<Estimate> {
        let ((rows, cols), log) = (self.limits(), self.log_positions());
        let positions = two_figures(log / std::f64::consts::LN_10);
        let refusal = match self {
            _ if rows == 0 || rows > cols => "rows, columns and cells count from 1".into(),
            Self::Box { .. } if cols > LONGEST_SIDE => format!("a side is at most {LONGEST_SIDE}"),
            Self::Box { .. } if self.cells() > MOST_SQUARES => format!(
                "the {rows}x{cols} grid has about {positions} positions; the limit is {MOST_SQUARES} squares"
            ),
            Self::Cells(cells) if cells > MOST_CELLS => format!(
                "there are about {positions} polyominoes of up to {cells} cells; the limit is {MOST_CELLS} cells"
            ),
            _ => return Ok(self.cost(log.exp())),
        };
        Err(SearchError::bad_input(refusal))
    }

    fn cost(self, positions: f64) -> Estimate {
        // For each position: nanoseconds, and bytes in memory and on disk.
        let (nanoseconds, memory, disk) = match self {
            Self::Box { rows, cols } if rows == cols => (1000.0, 25.0, 1.5),
            Self::Box { .. } => (2000.0, 50.0, 3.0),
            Self::Cells(_) => (400.0, 0.9, 0.07),
        };
        let memory = (positions * memory) as u64 + (60 << 20);
        Estimate {
            size: positions as u128,
            seconds: positions * nanoseconds * 1e-9,
            memory,
            least_memory: memory,
            disk: (positions * disk) as u64,
        }
    }

    /// Roughly the share of the work that lies in the shapes of up to so many cells.
    pub fn progress(self, cells: usize) -> f64 {
        let work = |size: usize| match self {
            Self::Box { .. } => {
                let all = self.cells() as f64;
                (-2.5 * (size as f64 - 0.68 * all).powi(2) / all).exp()
            }
            Self::Cells(_) => 4_f64.powi(size as i32),
        };
        let up_to = |cells: usize| (1..=cells).map(work).sum::<f64>();
        up_to(cells.min(self.cells())) / up_to(self.cells())
    }
}
