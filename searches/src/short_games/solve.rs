//! `nimgrid solve game`: the value of an expression.

use nimgrid_shared::{Explanation, Game, Results};

use super::Games;
use super::report::value_table;
use crate::kit::Result;

/// Either takes some seconds.
const MOST_FORMS: usize = 2_000_000;
const MOST_COMPARISONS: u64 = 100_000_000;

/// Give the canonical form, outcome, stops, mean and temperature of a short partizan game
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  nimgrid solve game '{2|-1/2} + * - {1|0}'
  nimgrid solve game '{4|2||-1}' --thermograph")]
pub struct Solve {
    /// A sum of numbers (3/8), nimbers (*2), arrows (^, v2), switches (+-1) and {Left's|Right's}
    #[arg(allow_hyphen_values = true)]
    expression: String,
    /// Draw its thermograph
    #[arg(long)]
    thermograph: bool,
}

impl Game for Solve {
    const NAME: &'static str = "game";

    fn explain(self, _: &dyn Results) -> Result<Explanation> {
        let games = Games::limited(MOST_FORMS, MOST_COMPARISONS);
        let game = games.parse(&self.expression)?;
        let (mut text, row) = games.describe(game);
        if self.thermograph {
            text += &format!("\n{}", games.thermograph(game).draw());
        }
        Ok(Explanation { text, table: value_table(&[]), rows: vec![row] })
    }
}
