//! Go on very small boards, exactly, under superko.

mod kernel;
mod parts;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{Inputs, PartSpec, Registry, Results, RowSink, Search, Table};
use serde::{Deserialize, Serialize};

use self::rules::Board;
use crate::kit::stored::{all_finished, checked};
use crate::kit::{Result, Span};

/// Find the exact score of Go on a very small board, and that after each first move
#[derive(Clone, Debug, Serialize, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
#[command(after_help = "Example:\n  nimgrid run go --rows 1 --cols 1..8 --table openings")]
pub struct Go {
    /// The rows of the board
    #[arg(long, default_value_t = 1)]
    rows: usize,
    /// Its columns
    #[arg(long, value_name = "A..B")]
    cols: Span,
}

impl Search for Go {
    const NAME: &'static str = "go";
    const ITEMS: &'static str = "boards";

    type Options = Self;

    fn register(registry: &mut Registry) {
        registry.part_replayed_by(report::replay).game::<report::Solve>();
    }

    fn from_options(options: Self, _: &mut Inputs) -> Result<Self> {
        Ok(options)
    }

    fn describe(&self) -> String {
        format!("--rows {} --cols {}", self.rows, self.cols)
    }

    fn parts(&self) -> Result<Vec<PartSpec>> {
        checked(self.cols.numbers().map(|cols| Board { rows: self.rows, cols: cols as usize }))
    }

    fn tables(&self) -> Vec<Table> {
        report::tables().into()
    }

    fn rows(&self, table: &str, results: &dyn Results, sink: &mut RowSink) -> Result<()> {
        let boards = all_finished(&results.parts_of(self)?, results)?;
        boards.iter().flat_map(|solved| report::rows(table, solved)).try_for_each(sink)
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>> {
        Ok(report::figure(&all_finished(&results.parts_of(self)?, results)?))
    }
}
