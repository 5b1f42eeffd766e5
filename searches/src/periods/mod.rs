//! Subtraction sets with long periods.
//!
//! `rules` is the game. A `sweep` cuts the sets with one largest move into `cube`s, and the
//! `kernel` takes a `census` of each. `solve` explains one set of any size, from its `cycle`.

mod census;
mod cube;
mod cycle;
mod kernel;
mod rules;
mod solve;
mod sweep;
mod tables;
#[cfg(test)]
mod tests;

use nimgrid_shared::{Inputs, PartSpec, Registry, Results, RowSink, Search, SearchError, Table};
use serde::{Deserialize, Serialize};

use self::solve::Subtraction;
use self::sweep::Sweep;
use crate::Span;

const DEFAULT_TOP: u64 = 10;

/// The search for subtraction sets whose outcomes have long periods.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Periods {
    max_move: Span,
    #[serde(default = "default_top")]
    top: u64,
}

fn default_top() -> u64 {
    DEFAULT_TOP
}

/// Find the subtraction sets with the longest periods
///
/// A move takes s counters from a heap, for some s in the set S, and who cannot move loses. The
/// sequence of wins and losses is eventually periodic. This finds the period of every set whose
/// largest move is in a range.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Tables: records, histogram, top

Examples:
  nimgrid run periods --max-move 1..30
  nimgrid run periods --max-move 24 --top 20 --table top")]
pub struct Options {
    /// The largest move of a set, from 1 to 64: a range such as 1..30, or one number
    #[arg(long, value_name = "A..B")]
    max_move: Span,

    /// How many sets the top table lists for each largest move, up to 10000
    #[arg(long, value_name = "K", default_value_t = DEFAULT_TOP)]
    top: u64,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
enum ParameterError {
    #[error(
        "--max-move cannot include {0}; give largest moves from 1 to {limit}, as in 1..30",
        limit = Sweep::MOVE_LIMIT
    )]
    MaxMove(u64),
    #[error("--top cannot be {0}; ask for 1 to {limit} sets", limit = Sweep::TOP_LIMIT)]
    Top(u64),
    #[error("periods has no table called '{0}'; try records, histogram, top")]
    Table(String),
}

impl From<ParameterError> for SearchError {
    fn from(error: ParameterError) -> Self {
        Self::bad_input(error)
    }
}

impl Periods {
    /// The search of every set whose largest move is in `max_move`, from 1 to 64, that lists the
    /// `top` longest periods for each.
    pub fn new(max_move: Span, top: u64) -> Result<Self, SearchError> {
        let search = Self { max_move, top };
        search.sweeps()?;
        Ok(search)
    }

    fn sweeps(&self) -> Result<Vec<Sweep>, ParameterError> {
        // The far end goes first, so that a message names a number that the user typed.
        Sweep::new(self.max_move.last(), self.top)?;
        self.max_move.numbers().map(|max_move| Sweep::new(max_move, self.top)).collect()
    }
}

impl Search for Periods {
    const NAME: &'static str = "periods";
    const ITEMS: &'static str = "sets";

    type Options = Options;

    fn register(registry: &mut Registry) {
        registry.part::<Sweep>().game::<Subtraction>();
    }

    fn from_options(options: Options, _inputs: &mut Inputs) -> Result<Self, SearchError> {
        Self::new(options.max_move, options.top)
    }

    fn describe(&self) -> String {
        match self.top {
            DEFAULT_TOP => format!("--max-move {}", self.max_move),
            top => format!("--max-move {} --top {top}", self.max_move),
        }
    }

    fn parts(&self) -> Result<Vec<PartSpec>, SearchError> {
        self.sweeps()?.iter().map(PartSpec::of).collect()
    }

    fn tables(&self) -> Vec<Table> {
        tables::of_sweep()
    }

    fn rows(
        &self,
        table: &str,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        for sweep in self.sweeps()? {
            if let Some(census) = results.answer(&sweep)? {
                tables::sweep_rows(table, sweep.max_move, &census, self.top as usize, sink)?;
            }
        }
        Ok(())
    }
}
