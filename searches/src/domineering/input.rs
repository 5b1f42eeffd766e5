//! The flags of `nimgrid run domineering`.

use crate::kit::Span;

/// Count the temperatures of Domineering positions, and hunt for the hottest
#[derive(Debug, clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").required(true).args(["rows", "cells", "explore", "strips"]),
    after_help = "\
Examples:
  nimgrid run domineering --rows 5 --cols 5
  nimgrid run domineering --cells 1..14 --table hottest
  nimgrid run domineering --explore --from '##.#.|##...|....#|#...#|..###'
  nimgrid run domineering --strips 1..7"
)]
pub struct Options {
    /// Every connected position that touches all four sides of a grid with so many rows
    #[arg(long, requires = "cols")]
    pub rows: Option<usize>,
    /// The columns of that grid
    #[arg(long, requires = "rows", conflicts_with_all = ["cells", "explore", "strips"])]
    pub cols: Option<usize>,
    /// Every polyomino with so many cells
    #[arg(long, value_name = "A..B")]
    pub cells: Option<Span>,
    /// Compare the empty 4 x n board with two 2 x n boards, for each n
    #[arg(long, value_name = "A..B")]
    pub strips: Option<Span>,
    /// Vary the hottest positions so far, round after round
    #[arg(long, requires = "from")]
    pub explore: bool,
    #[command(flatten)]
    pub exploring: Exploring,
}

#[derive(Debug, clap::Args)]
#[group(conflicts_with_all = ["rows", "cells", "strips"])]
#[command(next_help_heading = "Exploring")]
pub struct Exploring {
    /// The position to start from, as rows of . and # joined by |
    #[arg(long, value_name = "GRID")]
    pub from: Option<String>,
    /// The most rows and columns of a position
    #[arg(long = "box", value_name = "SIDE", default_value_t = 12)]
    pub side: usize,
    /// The most cells of a position [default: four more than the first has]
    #[arg(long)]
    pub max_cells: Option<usize>,
    /// How many rounds; more of them later carry on from these
    #[arg(long, default_value_t = 20)]
    pub rounds: u32,
    /// The positions tried in a round
    #[arg(long, default_value_t = 1000)]
    pub samples: u32,
    /// The same seed gives the same finds
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}
