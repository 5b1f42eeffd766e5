//! Dreidel: how many spins a game lasts, on average.

mod input;
mod kernel;
mod parts;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{Inputs, PartSpec, Registry, Results, RowSink, Search, Table};
use serde::{Deserialize, Serialize};

use self::input::RuleOptions;
use self::parts::Length;
use self::rules::Rules;
use crate::kit::stored::{all_finished, checked};
use crate::kit::{Result, Span};

/// The `dreidel` search.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dreidel {
    rules: Rules,
    dollars: Span,
    exact: bool,
}

/// Find the expected length of a game of Dreidel, with a proved bound or exactly
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  nimgrid run dreidel --players 2 --dollars 1..100 --table growth
  nimgrid run dreidel --players 3 --dollars 1..3 --until last --exact")]
pub struct Options {
    /// What each player starts with
    #[arg(long, value_name = "A..B", allow_hyphen_values = true)]
    dollars: Span,
    #[command(flatten)]
    game: RuleOptions,
}

impl Search for Dreidel {
    const NAME: &'static str = "dreidel";
    const ITEMS: &'static str = "states";

    type Options = Options;

    fn register(registry: &mut Registry) {
        registry.part_replayed_by(report::replay).game::<report::Solve>();
    }

    fn from_options(Options { dollars, game }: Options, _: &mut Inputs) -> Result<Self> {
        Ok(Self { rules: game.rules(), dollars, exact: game.exact })
    }

    fn describe(&self) -> String {
        let exact = if self.exact { " --exact" } else { "" };
        format!("--dollars {} {}{exact}", self.dollars, input::describe(self.rules))
    }

    fn parts(&self) -> Result<Vec<PartSpec>> {
        checked(self.dollars.numbers().map(|dollars| Length {
            rules: self.rules,
            dollars,
            is_exact: self.exact,
        }))
    }

    fn tables(&self) -> Vec<Table> {
        vec![report::lengths(self.exact), report::growth()]
    }

    fn rows(&self, table: &str, results: &dyn Results, sink: &mut RowSink) -> Result<()> {
        let games = all_finished(&results.parts_of(self)?, results)?;
        match table {
            "lengths" => games.iter().map(report::length).try_for_each(sink),
            _ => report::fit(&games).into_iter().try_for_each(sink),
        }
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>> {
        Ok(report::figure(&all_finished(&results.parts_of(self)?, results)?))
    }
}
