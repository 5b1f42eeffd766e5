//! The user's side of the search: its flags, its parts and its table.

use nimgrid_shared::{
    Inputs, Part, PartSpec, Registry, Results, RowSink, Search, SearchError, Table, Value, row,
};
use serde::{Deserialize, Serialize};

use crate::square::Square;

/// Count the P-positions of Euclid's game
#[derive(clap::Args)]
#[command(after_help = "Example:\n  euclid run euclid --up-to 10,100,1000")]
pub struct Options {
    /// Each bound on the two heaps
    #[arg(long, value_name = "N,...", required = true, value_delimiter = ',')]
    up_to: Vec<u64>,
}

/// The bounds, in ascending order so that every spelling of them is one job.
#[derive(Serialize, Deserialize)]
pub struct Euclid {
    pub bounds: Vec<u64>,
}

impl Euclid {
    fn squares(&self) -> impl Iterator<Item = Square> {
        self.bounds.iter().map(|&side| Square { side })
    }
}

impl Search for Euclid {
    const NAME: &'static str = "euclid";
    const ITEMS: &'static str = "positions";

    type Options = Options;

    fn register(registry: &mut Registry) {
        registry.part::<Square>();
    }

    fn from_options(Options { mut up_to }: Options, _: &mut Inputs) -> Result<Self, SearchError> {
        up_to.sort_unstable();
        up_to.dedup();
        Ok(Self { bounds: up_to })
    }

    fn describe(&self) -> String {
        let bounds: Vec<String> = self.bounds.iter().map(u64::to_string).collect();
        format!("--up-to {}", bounds.join(","))
    }

    fn parts(&self) -> Result<Vec<PartSpec>, SearchError> {
        self.squares().map(|square| square.estimate().and(PartSpec::of(&square))).collect()
    }

    fn tables(&self) -> Vec<Table> {
        let columns = [
            ("up_to", "the bound on both heaps"),
            ("p_positions", "how many ordered pairs of heaps lose for the player to move"),
            ("share", "their share of all pairs"),
        ];
        vec![Table::new("census", &columns)]
    }

    fn rows(
        &self,
        _table: &str,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        for square in self.squares() {
            if let Some(count) = results.answer(&square)? {
                let share = count as f64 / square.side.pow(2) as f64;
                sink(row![square.side, count, Value::rounded(share, 4)])?;
            }
        }
        Ok(())
    }
}
