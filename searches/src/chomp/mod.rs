//! Chomp: who wins each position in a box, and how.

mod input;
mod kernel;
pub mod parts;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use nimgrid_shared::figure::{Figure, Playboard};
use nimgrid_shared::{Inputs, Keys, PartSpec, Registry, Results, RowSink, Search, Table};
use serde::{Deserialize, Serialize};

use self::input::Options;
use self::parts::{Board, Method};
use self::report::{Solved, figure, replay, solve, tables};
use crate::kit::Result;

/// The `chomp` search: every position of at most `rows` rows and `cols` columns.
///
/// ```
/// use nimgrid_searches::Chomp;
/// use nimgrid_shared::{Local, row};
///
/// let summary = Local::default().run(&Chomp::outcomes(2, 3), "summary")?;
/// assert_eq!(summary, [row![9, 3]]);
/// # Ok::<(), nimgrid_shared::SearchError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chomp {
    rows: u32,
    cols: u32,
    #[serde(default)]
    grundy: bool,
}

impl Chomp {
    /// Finds who wins each position in the box.
    pub fn outcomes(rows: u32, cols: u32) -> Self {
        Self { rows, cols, grundy: false }
    }

    /// Finds the Sprague-Grundy value of each position in the box.
    pub fn grundy_values(rows: u32, cols: u32) -> Self {
        Self { rows, cols, grundy: true }
    }

    fn board(&self) -> Board {
        Board { rows: self.rows, cols: self.cols }
    }

    fn solved<'a>(&self, results: &'a dyn Results) -> Result<Option<Solved<'a>>> {
        Solved::open(self.board(), &results.parts_of(self)?, results)
    }
}

impl Search for Chomp {
    const NAME: &'static str = "chomp";
    const ITEMS: &'static str = "positions";

    type Options = Options;

    fn register(registry: &mut Registry) {
        replay::register(registry);
        registry.game::<solve::Solve>();
    }

    fn from_options(options: Options, _: &mut Inputs) -> Result<Self> {
        let Options { rows, cols, grundy } = options;
        Ok(Self { rows, cols, grundy })
    }

    fn describe(&self) -> String {
        let grundy = if self.grundy { " --grundy" } else { "" };
        format!("--rows {} --cols {}{grundy}", self.rows, self.cols)
    }

    fn parts(&self) -> Result<Vec<PartSpec>> {
        let method = Method::choose(self.board(), self.grundy)?;
        method.estimate()?;
        Ok(vec![method.spec()?])
    }

    fn tables(&self) -> Vec<Table> {
        tables::of(self.board())
    }

    fn rows(&self, table: &str, results: &dyn Results, sink: &mut RowSink) -> Result<()> {
        self.solved(results)?.map_or(Ok(()), |solved| tables::rows(&solved, table, sink))
    }

    fn rows_with(
        &self,
        table: &str,
        keys: &Keys,
        results: &dyn Results,
        sink: &mut RowSink,
    ) -> Result<()> {
        let Some(position) = keys.get("position").filter(|_| table == "positions") else {
            return self.rows(table, results, sink);
        };
        let Some(solved) = self.solved(results)? else { return Ok(()) };
        solved.row(position)?.map_or(Ok(()), sink)
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>> {
        self.solved(results)?.map_or(Ok(None), figure::openings)
    }

    fn playboard(
        &self,
        position: Option<&str>,
        results: &dyn Results,
    ) -> Result<Option<Playboard>> {
        self.solved(results)?.map(|solved| solved.playboard(position)).transpose()
    }
}
