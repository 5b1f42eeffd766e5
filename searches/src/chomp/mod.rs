//! Chomp: who wins each position in a box, and how.

mod board;
mod figure;
mod findings;

mod grundy;
mod lookup;
mod method;
mod notation;
mod oracle;
mod patterns;
mod pieces;
mod register;
mod replay;
mod rules;
mod sieve;
mod solve;
mod stages;
mod tables;
#[cfg(test)]
mod tests;
mod thin;
mod values;
#[allow(unsafe_code)]
mod vector;

use nimgrid_shared::figure::{Figure, Playboard};
use nimgrid_shared::{
    Inputs, Keys, PartSpec, Registry, Results, RowSink, Search, SearchError, Table,
};
use serde::{Deserialize, Serialize};

use self::board::Board;
use self::lookup::Solved;
use self::method::Method;
pub(crate) use self::values::ChompValues;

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

/// Solve every Chomp position in a box, with the winning openings of each rectangle
///
/// A move bites a square and all that lie below it and to its right. The top left square is
/// poisoned, and the player left with it alone loses. Thin boards get a faster method of their own.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  nimgrid run chomp --rows 8 --cols 10
  nimgrid run chomp --rows 3 --cols 1000 --table patterns
  nimgrid run chomp --rows 5 --cols 5 --grundy --table positions")]
pub struct Options {
    /// The most rows in a position
    #[arg(long, value_name = "M")]
    rows: u32,
    /// The most columns in a position
    #[arg(long, value_name = "N")]
    cols: u32,
    /// Find the Sprague-Grundy value of every position, not only who wins
    #[arg(long)]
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

    fn method(&self) -> Result<Method, SearchError> {
        let method = Method::choose(self.board(), self.grundy)?;
        method.estimate()?;
        Ok(method)
    }
}

impl Search for Chomp {
    const NAME: &'static str = "chomp";
    const ITEMS: &'static str = "positions";

    type Options = Options;

    fn register(registry: &mut Registry) {
        registry.part::<thin::Thin>().part::<sieve::Sieve>().part::<grundy::Grundy>();
        registry.game::<solve::Solve>();
    }

    fn from_options(options: Options, _: &mut Inputs) -> Result<Self, SearchError> {
        let Options { rows, cols, grundy } = options;
        Ok(Self { rows, cols, grundy })
    }

    fn describe(&self) -> String {
        let grundy = if self.grundy { " --grundy" } else { "" };
        format!("--rows {} --cols {}{grundy}", self.rows, self.cols)
    }

    fn parts(&self) -> Result<Vec<PartSpec>, SearchError> {
        Ok(vec![self.method()?.spec()?])
    }

    fn tables(&self) -> Vec<Table> {
        tables::of(self.board())
    }

    fn rows(
        &self,
        table: &str,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        tables::rows(self.board(), &self.method()?, table, results, sink)
    }

    fn rows_with(
        &self,
        table: &str,
        keys: &Keys,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        let Some(position) = keys.get("position").filter(|_| table == "positions") else {
            return self.rows(table, results, sink);
        };
        let Some(solved) = Solved::open(self, results)? else { return Ok(()) };
        solved.row(position)?.map_or(Ok(()), sink)
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>, SearchError> {
        let method = self.method()?;
        let findings = method.findings(results)?;
        Ok(findings.map(|findings| figure::openings(self.board(), &method, &findings)))
    }

    fn playboard(
        &self,
        position: Option<&str>,
        results: &dyn Results,
    ) -> Result<Option<Playboard>, SearchError> {
        Solved::open(self, results)?.map(|solved| solved.playboard(position)).transpose()
    }
}
